// Each experiment reruns the network, and stands beside the original.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { answerTo, boxes, button, drag, onScreen, site } from "./harness.js";

const BLUE_BALL = [268, 178];

describe("experiments", () => {
  const open = site();
  const both = async (page) => [await answerTo(page), await page.getByTestId("other-answer").textContent()];
  const finding = (page) => page.getByTestId("finding").textContent();

  it("drops a word, and keeps that in the address", async (test) => {
    const page = await open(test, { query: "?tool=experiment&q=How many yellow things are there?" });
    await answerTo(page);
    await button(page, "yellow").click();
    assert.deepEqual(await both(page), ["2", "6"]);
    await page.reload();
    assert.deepEqual(await both(page), ["2", "6"]);
    assert.match(await finding(page), /Dropped “yellow”\. The answer changed/);
    await button(page, "End the experiment").click();
    await answerTo(page);
    assert.equal(await page.getByTestId("other-answer").count(), 0);
  });

  it("covers a part of the image, by dragging or from the menu", async (test) => {
    const page = await open(test, { query: "?tool=experiment&q=How many cubes are there?" });
    await answerTo(page);
    await drag(page, [375, 130], [445, 195]);
    assert.deepEqual(await both(page), ["2", "1"]);
    await page.getByLabel("Object to cover").selectOption({ label: "small brown metal cube" });
    assert.deepEqual(await both(page), ["2", "0"]);
  });

  it("forces a step onto an object, in each kind of model", async (test) => {
    const page = await open(test, { query: "?tool=experiment&q=What color is the cylinder?&step=1" });
    await answerTo(page);
    await page.mouse.click(...(await onScreen(page, BLUE_BALL)));
    assert.deepEqual(await both(page), ["red", "blue"]);
    assert.notDeepEqual(await boxes(page, "predicted", 1), await boxes(page, "predicted", 0));
    for (const [model, step] of [["mac", "0"], ["lg-cosatt", "1"]]) {
      await page.getByLabel("Model", { exact: true }).selectOption(model);
      await answerTo(page);
      await page.getByLabel("Step to force").selectOption(step);
      await page.getByLabel("Object to force it onto").selectOption({ label: "large cyan metal sphere" });
      assert.deepEqual(await both(page), ["red", "cyan"], model);
    }
  });

  it("switches a capsule type off, which matters if the mask weighs it", async (test) => {
    const page = await open(test, { query: "?tool=experiment&q=How many yellow things are there?" });
    await answerTo(page);
    const types = page.getByRole("group", { name: "Capsule types to switch off" });
    await button(types, "1").click();
    assert.deepEqual(await both(page), ["2", "2"]);
    await button(types, "8").click();
    assert.deepEqual(await both(page), ["2", "1"]);
    assert.match(await finding(page), /type 1; switched off capsule type 8\. The answer changed/);
  });
});
