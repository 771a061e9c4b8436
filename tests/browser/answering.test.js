// The whole path, from an upload to an answer, with WebGPU and without.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { answerTo, ask, cubeScene, site, upload } from "./harness.js";

const QUESTION = "What color is the cube?";

for (const webgpu of [true, false]) {
  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    const open = site({ webgpu });

    it("answers about an uploaded image, and says where it ran", async (test) => {
      const page = await open(test);
      assert.equal(await answerTo(page), "yellow");
      assert.match(await page.getByTestId("backend").textContent(), webgpu ? /on WebGPU/ : /on the CPU: no WebGPU/);

      await upload(page, cubeScene("red"));
      await ask(page, QUESTION);
      assert.equal(await answerTo(page, QUESTION), "red");
      assert.equal(await page.getByTestId("step").count(), 2);
      await upload(page, cubeScene("blue"));
      assert.equal(await answerTo(page, QUESTION), "blue");
    });

    it("takes an image and questions while the weights still load", async (test) => {
      let release;
      const held = new Promise((resolve) => (release = resolve));
      const prepare = (page) => page.route("**/weights/*", (route) => held.then(() => route.continue()));
      const page = await open(test, { prepare });
      await upload(page, cubeScene("green"));
      await ask(page, "How many balls are there?");
      await ask(page, QUESTION);
      assert.equal(await page.getByTestId("answer").getAttribute("data-question"), null);
      release();
      assert.equal(await answerTo(page), "green");
    });
  });
}
