// What the page does, whichever backend it runs on.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { alert, answerTo, ask, cubeScene, downloads, site, upload } from "./harness.js";

describe("the page", () => {
  const open = site();
  const shownStep = (page) => page.getByTestId("step-detail").locator("h2").textContent();

  it("downloads under 3 MB gzipped up to the first answer, with every image that it then shows", async (test) => {
    let total;
    const page = await open(test, { prepare: (page) => (total = downloads(page)) });
    await answerTo(page);
    const hasEveryImage = () => [...document.querySelectorAll(".gallery button")].every((button) => button.querySelector("img")?.naturalWidth);
    await page.waitForFunction(hasEveryImage);
    await page.waitForLoadState("networkidle");
    const bytes = await total();
    test.diagnostic(`${bytes} bytes gzipped`);
    assert.ok(bytes > 1e6 && bytes < 3_000_000, `${bytes} bytes`);
  });

  it("says that the default model is coached, and ships no benchmark probes", async (test) => {
    const page = await open(test);
    await answerTo(page);
    assert.match(await page.getByTestId("coaching").innerText(), /coached: it reads detected objects/);
    assert.doesNotMatch(await page.locator("body").textContent(), /never shown a position|answers alone/);
    assert.deepEqual(await page.evaluate(() => Object.keys(window.wasmBindings).filter((name) => name.endsWith("Probe"))), []);
  });

  it("gives the ground truth for a typed question, or says why there is none", async (test) => {
    const page = await open(test);
    const boxes = (kind) => page.locator(`.stage svg rect.${kind}`).count();
    const truthFor = async (question) => {
      await ask(page, question);
      await answerTo(page, question);
      return page.getByTestId("truth").textContent();
    };
    assert.match(await truthFor("How many cubes are there?"), /Right/);
    assert.equal(await page.getByTestId("reading").textContent(), "How many cubes are there?");
    assert.deepEqual([await boxes("predicted"), await boxes("true")], [2, 2]);
    assert.match(await truthFor("What color is the cube?"), /“the cube” could be any of 2 objects/);
    assert.match(await truthFor("How many giraffes are there?"), /Not judged: .* “giraffes”/);
    assert.equal(await boxes("true"), 0);

    await upload(page, cubeScene("red"));
    assert.match(await truthFor("How many cubes are there?"), /judge by eye/);
  });

  it("answers and judges everyday questions, with names, places and lists", async (test) => {
    const page = await open(test);
    for (const [question, answer] of [
      ["Is there more than one cylinder?", "no"],
      ["which ball is shiny", "the large cyan sphere"],
      ["What's in the picture?", "three spheres, two cubes and a cylinder"],
      ["How many colours are there?", "5"],
      ["Is the cylinder brown or red?", "red"],
    ]) {
      await ask(page, question);
      assert.equal(await answerTo(page, question), answer);
      assert.match(await page.getByTestId("truth").textContent(), /✓ Right/, question);
    }
    await ask(page, "Where is the cylinder?");
    assert.match(await answerTo(page, "Where is the cylinder?"), /^at the back/);
  });

  it("cannot tell what it was never taught, judges the guess exactly, and offers a question that works", async (test) => {
    const page = await open(test, { query: "?model=paper-snmn" });
    const question = "Is there more than one cylinder?";
    await ask(page, question);
    const guess = await answerTo(page, question);
    assert.equal(await page.getByRole("heading", { name: "cannot tell" }).count(), 1);
    assert.equal(await page.locator(".answer .scores").isVisible(), false);
    assert.match(await page.getByTestId("truth").textContent(), guess === "no" ? /Right/ : /the true answer is no$/);
    assert.equal(await page.getByTestId("reading").innerText(), "Is the number of cylinders greater than 1?");

    await page.getByRole("button", { name: "Ask instead" }).click();
    assert.equal(await answerTo(page, "How many cylinders are there?"), "1");
    assert.equal(await page.locator(".answer .scores").isVisible(), true);
  });

  it("goes through the steps by click, by arrow key and by playing", async (test) => {
    const page = await open(test);
    await answerTo(page);
    assert.equal(await shownStep(page), "4answer");
    await page.getByTestId("step").first().click();
    assert.equal(await shownStep(page), "1find");
    await page.keyboard.press("ArrowRight");
    assert.equal(await shownStep(page), "2transform");
    await page.getByRole("button", { name: "Play" }).click();
    await page.getByTestId("step-detail").getByText("answer", { exact: false }).first().waitFor();
    await page.getByRole("button", { name: "Play" }).waitFor();
    assert.equal(await shownStep(page), "4answer");
  });

  for (const way of ["drop", "paste"]) {
    it(`takes an image by ${way}`, async (test) => {
      const page = await open(test, { query: "?q=What color is the large cube?" });
      await answerTo(page);
      const send = ([way, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "scene.png"));
        const event = way === "drop" ? new DragEvent(way, { dataTransfer: data, bubbles: true }) : new ClipboardEvent(way, { clipboardData: data, bubbles: true });
        document.body.dispatchEvent(event);
      };
      await page.evaluate(send, [way, [...cubeScene("purple")]]);
      assert.equal(await answerTo(page), "purple");
    });
  }

  it("keeps the last good result after an unreadable image or an empty question", async (test) => {
    const page = await open(test);
    await answerTo(page);
    await upload(page, Buffer.from("not a picture"), "notes.png");
    assert.match(await alert(page), /notes\.png.*not an image/);
    assert.equal(await answerTo(page), "yellow");
    await ask(page, "  ? ");
    assert.equal(await answerTo(page), "yellow");
    assert.match(await alert(page), /question is empty/);
    assert.equal(await page.getByTestId("step").count(), 4);
  });

  it("names damaged weights, and recovers once they are whole", async (test) => {
    const damage = async (route) => {
      const body = await (await route.fetch()).body();
      body[body.length - 9] ^= 1;
      await route.fulfill({ body });
    };
    const page = await open(test, { prepare: (page) => page.route("**/snmn-caps.safetensors", damage, { times: 1 }) });
    assert.match(await alert(page), /snmn-caps\.safetensors: the weights file is damaged/);
    await ask(page, "Is there a cube?");
    assert.equal(await answerTo(page), "yes");
    assert.equal(await page.getByRole("alert").count(), 0);
  });
});
