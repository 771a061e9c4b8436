// Each experiment reruns the network, and stands beside the original.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { alert, answerTo, boxes, button, drag, onScreen, parameter, saved, site } from "./harness.js";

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

  it("sets G to 1, or guides a program by another sentence, in a model that has guidance", async (test) => {
    const page = await open(test, { query: "?tool=experiment&model=paper-lg-cosatt&q=the things left of the red cylinder" });
    await answerTo(page);
    const masks = () => page.locator(".stage path.mask").evaluateAll((all) => all.map((path) => path.getAttribute("d")));
    assert.equal(await page.locator(".stage path.outline").count(), 1);
    await button(page, "Set G to 1").click();
    await both(page);
    const [usual, unguided] = await masks();
    assert.ok(usual.length > 0 && unguided !== usual && parameter(page, "g") === "1");

    await page.getByLabel("Another sentence").fill("is the <b>ball</b> big");
    await page.keyboard.press("Enter");
    await both(page);
    await page.reload();
    await both(page);
    assert.match(await finding(page), /^Guided the same program by “is the <b>ball<\/b> big”/);
    await page.getByLabel("Model", { exact: true }).selectOption("paper-iep");
    await answerTo(page);
    assert.deepEqual([await page.getByTestId("other-answer").count(), await button(page, "Set G to 1").count()], [0, 0]);
  });

  it("lists the steps that will run, starts at one that selects objects, and refuses a misfit alone", async (test) => {
    const query = "?tool=experiment&model=lg-cosatt&q=What color is the cube right of the red cylinder?&drop=9";
    const page = await open(test, { query: `${query}&force=8.268.178` });
    await answerTo(page);
    assert.match(await alert(page), /No step was forced: there is no step 8/);
    assert.match(await finding(page), /^Dropped “red”\. The/);
    const names = (await page.getByRole("group", { name: "Program of The experiment" }).locator(".module").allTextContents()).map((name) => name.replace(/^\d+/, ""));
    const menu = page.getByLabel("Step to force");
    assert.deepEqual(await menu.locator("option").allTextContents(), names.slice(0, -1).map((name, index) => `step ${index + 1}, ${name}`));
    await page.getByLabel("Object to force it onto").selectOption({ label: "large cyan metal sphere" });
    assert.deepEqual(await both(page), ["yellow", "cyan"]);

    await page.getByLabel("Object to cover").selectOption({ label: "large cyan metal sphere" });
    assert.match(await alert(page), /No step was forced: the large cyan metal sphere is covered/);
  });

  it("stays where it is as it starts, moves, resizes and undoes a cover, and is named in a saved figure", async (test) => {
    const page = await open(test, { query: "?tool=experiment&q=How many cubes are there?" });
    await answerTo(page);
    const place = () => page.getByRole("heading", { name: "Drop a word" }).evaluate((heading) => Math.round(heading.getBoundingClientRect().y + scrollY));
    const cover = async () => (await answerTo(page), parameter(page, "cover")?.split(".").map((side) => 10 * Math.round(side / 10)));
    const before = await place();
    await drag(page, [100, 100], [200, 150]);
    assert.deepEqual([await cover(), await place()], [[100, 100, 100, 50], before]);
    await drag(page, [150, 120], [420, 150]);
    await drag(page, [470, 180], [450, 200]);
    assert.deepEqual(await cover(), [370, 130, 80, 70]);
    await button(page, "Share").click();
    assert.match(String(await saved(page, button(page, "Steps as SVG"))), /Covered a part of the image\..*The true answer is 2\./s);
    await page.keyboard.press("Escape");
    await button(page, "Undo").click();
    assert.deepEqual(await cover(), [370, 130, 100, 50]);
    await page.keyboard.press("Control+z");
    assert.deepEqual(await cover(), [100, 100, 100, 50]);
  });
});
