// What the page does with its speed: it follows typing, asks every model, and keeps its thread free.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { answerTo, ask, button, cubeScene, parameter, site, upload } from "./harness.js";

const box = (page) => page.getByRole("textbox", { name: "Question" });
const surveyed = async (page, count = 14) => {
  await page.getByTestId("surveyed-answer").nth(count - 1).waitFor();
  // The coached models come first, and are nearly always right.
  return (await page.getByTestId("surveyed-answer").allTextContents()).slice(0, 7);
};

describe("typing", () => {
  const open = site();

  it("is answered without Enter, warned of after a pause, and undone by one Back", async (test) => {
    const page = await open(test);
    await answerTo(page);
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await box(page).fill("How many");
    await answerTo(page, "How many");
    await box(page).pressSequentially(" cubes");
    assert.equal(await answerTo(page, "How many cubes"), "2");
    await box(page).pressSequentially(" zzz");
    await answerTo(page, "How many cubes zzz");
    assert.equal(parameter(page, "q"), "How many cubes zzz");

    const warning = page.getByText("does not know “zzz”");
    assert.equal(await warning.isVisible(), false);
    await page.clock.resume();
    await warning.waitFor();
    await page.goBack();
    await page.getByTestId("answer").filter({ hasText: "yellow" }).waitFor();
  });

  it("keeps the last answer, without a complaint, when the box is emptied", async (test) => {
    const page = await open(test);
    await answerTo(page);
    await box(page).fill("");
    assert.equal(await answerTo(page), "yellow");
    assert.equal(await page.getByRole("alert").count(), 0);
  });
});

describe("all models", () => {
  const open = site();

  it("are fetched on request, follow the question, and can be chosen", async (test) => {
    const fetched = [];
    const page = await open(test, { prepare: (page) => page.on("request", (request) => fetched.push(request.url())) });
    await answerTo(page);
    assert.ok(!fetched.some((url) => url.includes("iep")));
    await button(page, "All models").click();
    assert.deepEqual(await surveyed(page), Array(7).fill("yellow"));
    await ask(page, "How many cubes are there?");
    assert.deepEqual(await surveyed(page), Array(7).fill("2"));
    await button(page, "IEP").click();
    await answerTo(page);
    assert.deepEqual([parameter(page, "model"), parameter(page, "open")], ["iep", "models"]);
  });

  it("go on past one that cannot be loaded, which gets another try", async (test) => {
    const prepare = (page) => page.route("**/mac.safetensors", (route) => route.fulfill({ status: 503 }), { times: 1 });
    const page = await open(test, { query: "?open=models", prepare });
    await surveyed(page, 13);
    await page.getByText(/Cannot load mac\.safetensors.*503/).waitFor();
    await button(page, "Ask").click();
    assert.deepEqual(await surveyed(page), Array(7).fill("yellow"));
  });
});

describe("the worker", () => {
  const open = site();

  for (const isMissing of [false, true]) {
    it(isMissing ? "is done without, if it cannot start" : "draws scenes and reads uploads", async (test) => {
      const countReplies = () => {
        const { get, set } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
        window.replies = 0;
        const counting = function () {
          window.replies += get.call(this) instanceof ArrayBuffer;
          return get.call(this);
        };
        Object.defineProperty(MessageEvent.prototype, "data", { get: counting, set });
      };
      const prepare = async (page) => {
        await page.addInitScript(countReplies);
        if (isMissing) await page.route("**/worker.js", (route) => route.fulfill({ status: 404 }));
      };
      const page = await open(test, { query: "?q=What color is the largest cube?", prepare });
      await answerTo(page);
      await upload(page, cubeScene("green"));
      assert.equal(await answerTo(page), "green");
      assert.equal(await page.evaluate(() => window.replies === 0), isMissing);
    });
  }
});
