// Pictures that are more than a scene of CLEVR's solids: figures, and scenes with foreign things.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { answerTo, ask, boxes, button, commandLine, cubeScene, cubeScenesFile, site, upload } from "./harness.js";

const COLOR = "What color is the cube?";

/** A white sheet of 1200 × 800, with a red cube's scene at its top left and a blue one's at its bottom right. */
async function figure(page) {
  const draw = async (scenes) => {
    const sheet = new OffscreenCanvas(1200, 800).getContext("2d");
    sheet.fillStyle = "white";
    sheet.fillRect(0, 0, 1200, 800);
    for (const [index, bytes] of scenes.entries()) {
      sheet.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 60 + 580 * index, 40 + 220 * index);
    }
    return [...new Uint8Array(await (await sheet.canvas.convertToBlob()).arrayBuffer())];
  };
  return Buffer.from(await page.evaluate(draw, ["red", "blue"].map((color) => [...cubeScene(color)])));
}

const verdict = (page, text) => page.locator("[data-testid=answer][data-question]", { hasText: text }).waitFor();

describe("a visitor's own pictures", () => {
  const open = site();

  it("proposes each scene of a figure, crops to one, and goes back", async (test) => {
    const page = await open(test, { query: `?q=${COLOR}` });
    await upload(page, await figure(page));
    const offer = page.getByTestId("crop-offer");
    assert.match(await offer.textContent(), /2 scenes/);
    await button(page, "Next scene").click();
    await button(page, "Crop to the frame").click();
    await offer.waitFor({ state: "detached" });
    await verdict(page, "blue");
    assert.equal(await page.locator(".warning").count(), 0);

    await page.goBack();
    await button(page, "Keep it whole").click();
    await verdict(page, "red");
    assert.match(await page.locator(".warning").textContent(), /read only the first/);
  });

  it("crops any upload by keyboard, and forgets the frame with the image", async (test) => {
    const page = await open(test);
    await upload(page, cubeScene("red"));
    await button(page, "Crop it").click();
    const frame = page.locator(".box-layer.crop rect");
    await frame.press("ArrowLeft");
    assert.deepEqual([await frame.getAttribute("x"), await frame.getAttribute("width")], ["114", "240"]);
    await upload(page, cubeScene("green"));
    await frame.waitFor({ state: "detached" });
    assert.equal(await page.getByTestId("crop-offer").count(), 0);
  });

  it("outlines a cone, counts it as no solid, and says that it cannot tell", async (test) => {
    const file = JSON.parse(cubeScenesFile("red"));
    file.scenes[0].foreign_things = [{ form: "cone", position: [2.4, -1.8], radius: 0.6, rotation: 0, color: [0.1, 0.4, 0.1], is_metal: false }];
    const page = await open(test);
    await upload(page, commandLine(["render", "scenes.json", "--out", "."], { "scenes.json": JSON.stringify(file) }, "scene.png"));
    const question = "How many objects are there?";
    await ask(page, question);
    assert.equal(await answerTo(page, question), "3");
    assert.equal((await boxes(page, "foreign")).length, 1);
    assert.equal(await page.getByRole("heading", { name: "cannot tell" }).count(), 1);
  });
});
