// Ground truth for an uploaded image.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { alert, answerTo, ask, boxes, button, cubeScene, cubeScenesFile, drag, drop, site } from "./harness.js";

describe("truth for uploads", () => {
  const open = site();
  const query = "?q=What color is the cube?";
  const image = { "scene.png": cubeScene("red") };
  const truth = async (page) => {
    await answerTo(page);
    return page.getByTestId("truth").textContent();
  };

  it("comes from a scenes file, which the model never sees", async (test) => {
    const page = await open(test, { query });
    await drop(page, { "scenes.json": cubeScenesFile("red"), ...image });
    assert.equal(await truth(page), "✓ Right. Boxes that match: 1 of 1");
    // As Windows saves it, and at odds with the image.
    await drop(page, { "SCENES.JSON": Buffer.from(`\ufeff${cubeScenesFile("blue")}\r\n`, "utf16le") });
    assert.equal(await truth(page), "✗ Wrong: the true answer is blue");
    assert.equal(await answerTo(page), "red");
  });

  it("can be drawn, by pointer or by keyboard", async (test) => {
    const page = await open(test, { query: `${query}&tool=boxes` });
    await drop(page, image);
    assert.match(await truth(page), /No ground truth/);
    const [[x, y, width, height]] = await boxes(page, "predicted");
    await drag(page, [x + 3, y - 2], [x + width, y + height + 2]);
    assert.equal(await truth(page), "Boxes that match yours: 1 of 1");
    assert.equal(await page.getByTestId("grounding").last().textContent(), "Precision 100% Recall 100%");

    await button(page, "Add a true box").press("Enter");
    await page.locator("rect:focus").waitFor();
    await answerTo(page);
    const added = (await boxes(page, "true"))[1];
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Shift+ArrowDown");
    assert.equal(await truth(page), "Boxes that match yours: 1 of 2");
    assert.deepEqual((await boxes(page, "true"))[1], [added[0] - 6, added[1], added[2], added[3] + 6]);
    await page.keyboard.press("Delete");
    assert.equal(await truth(page), "Boxes that match yours: 1 of 1");
  });

  it("names what is wrong with a scenes file, and stays on the default view", async (test) => {
    const page = await open(test);
    await answerTo(page);
    const whole = cubeScenesFile("red");
    for (const [text, cause] of [
      [whole.slice(0, 90), /not a CLEVR scenes file/],
      ['{"scenes": []}', /no scenes in it/],
      [whole.replace("red", "<i>mauve</i>"), /<i>mauve<\/i>/],
      [whole.replace("[0,0,0.7]", "[1e30,0,0.7]"), /floor|far|outside/],
    ]) {
      await drop(page, { "scenes.json": text });
      assert.equal(await answerTo(page), "yellow");
      assert.match(await alert(page), cause);
    }
  });

  it("judges the answer and the boxes apart, and draws the true boxes at the last step alone", async (test) => {
    const page = await open(test, { query: "?model=lg-cosatt&q=the spheres&boxes=thresholded&threshold=0.9&tool=boxes" });
    assert.match(await truth(page), /^✓ Right answer\. ✗ Boxes that match: [0-2] of/);
    assert.match(await page.getByTestId("grounding").textContent(), /Precision .* Recall/);
    await page.getByLabel("Model", { exact: true }).selectOption("snmn");
    await ask(page, "What color is the cube right of the cylinder?");
    await answerTo(page);
    assert.equal((await boxes(page, "true")).length, 1);
    await page.getByTestId("step").first().click();
    assert.equal((await boxes(page, "true")).length, 0);
  });
});
