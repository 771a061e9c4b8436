// The scene editor, by mouse, touch and keyboard.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { alert, answerTo, boxes, button, cubeScenesFile, drag, drop, onScreen, saved, site } from "./harness.js";

// In the first gallery scene.
const YELLOW_CUBE = [410, 162];
const EMPTY_FLOOR = [110, 230];

describe("the scene editor", () => {
  const open = site();
  const query = "?tool=editor&q=How many things are left of the blue ball?";
  const handles = (page) => page.getByRole("button", { name: /^Move the/ });
  const verdict = async (page) => [await answerTo(page), await page.getByTestId("truth").textContent()];

  it("previews a drag, then answers anew, and undoes the whole drag at once", async (test) => {
    const page = await open(test, { query });
    assert.equal(await answerTo(page), "3");
    await drag(page, YELLOW_CUBE, EMPTY_FLOOR, async () => {
      // The sketch shows something yellow under the pointer.
      const isYellowAt = ([x, y]) => {
        const canvas = document.querySelector("[data-testid=preview]:not([hidden])");
        const [red, , blue] = canvas?.getContext("2d").getImageData((x / 480) * canvas.width, (y / 320) * canvas.height, 1, 1).data ?? [];
        return red > 1.5 * blue;
      };
      await page.waitForFunction(isYellowAt, EMPTY_FLOOR);
      assert.equal(await page.getByTestId("answer").getAttribute("data-question"), null);
    });
    assert.deepEqual(await verdict(page), ["4", "✓ Right. Boxes that match: 4 of 4"]);
    const [x, y] = EMPTY_FLOOR;
    assert.ok((await boxes(page, "true")).some(([left, top, width, height]) => left < x && x < left + width && top < y && y < top + height));

    await page.keyboard.press("Control+z");
    assert.equal(await answerTo(page), "3");
    await button(page, "Redo").click();
    assert.equal(await answerTo(page), "4");
    const moved = await boxes(page, "true");
    await page.reload();
    assert.equal(await answerTo(page), "4");
    assert.deepEqual(await boxes(page, "true"), moved);
  });

  it("follows a finger on a phone", async (test) => {
    const page = await open(test, { query, device: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true } });
    await answerTo(page);
    const screen = await page.context().newCDPSession(page);
    for (const [type, pixel] of [["touchStart", YELLOW_CUBE], ["touchMove", [300, 260]], ["touchMove", EMPTY_FLOOR], ["touchEnd"]]) {
      const touchPoints = pixel ? [await onScreen(page, pixel)].map(([x, y]) => ({ x, y })) : [];
      await screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await page.getByTestId("answer").filter({ hasText: "4" }).waitFor();
    assert.match(await page.getByTestId("truth").textContent(), /Right/);
  });

  it("moves, restyles and deletes by keyboard", async (test) => {
    const page = await open(test, { query: "?tool=editor" });
    await answerTo(page);
    const [[before]] = await boxes(page, "true");
    await button(page, "Move the small yellow metal cube").press("ArrowLeft");
    await answerTo(page);
    assert.ok((await boxes(page, "true"))[0][0] < before);
    await page.getByLabel("Its color").press("p");
    assert.deepEqual(await verdict(page), ["purple", "✓ Right. Boxes that match: 1 of 1"]);
    await button(page, "Move the small purple metal cube").press("Delete");
    assert.match((await verdict(page))[1], /No true answer/);
    assert.equal(await handles(page).count(), 5);
    assert.match(await page.locator(":focus").getAttribute("aria-label"), /^Move the/);
  });

  it("adds objects up to the limit, makes a random scene, and opens what it saved", async (test) => {
    const page = await open(test, { query: "?tool=editor&scene=2" });
    await answerTo(page);
    await button(page, "Add an object").click();
    await answerTo(page);
    assert.equal(await handles(page).count(), 10);
    await button(page, "Add an object").click();
    assert.match(await alert(page), /10|ten/);

    const picture = () => page.locator(".stage img").getAttribute("alt");
    const [own, file] = [await picture(), await saved(page, button(page, "Save"))];
    await button(page, "Random scene").click();
    await answerTo(page);
    assert.notEqual(await picture(), own);
    await drop(page, { "scene.json": file });
    await answerTo(page);
    assert.equal(await picture(), own);
  });

  it("keeps the chosen object on the way to its menus, and undoes the opening of a scene", async (test) => {
    const page = await open(test, { query: "?tool=editor" });
    await answerTo(page);
    await handles(page).nth(1).focus();
    const name = await handles(page).nth(1).getAttribute("aria-label");
    while ((await page.locator(":focus").getAttribute("aria-label")) !== "Its color") await page.keyboard.press("Tab");
    assert.equal(`Move the ${await page.getByLabel("Object", { exact: true }).locator("option:checked").textContent()}`, name);

    await drop(page, { "scene.json": cubeScenesFile("red") });
    await answerTo(page);
    assert.equal(await handles(page).count(), 3);
    await button(page, "Undo").click();
    assert.deepEqual([await answerTo(page), await handles(page).count()], ["yellow", 6]);
  });

  it("does not blame the model for a hidden object, which can be dragged out again", async (test) => {
    const page = await open(test, { query: "?q=How many things are there?" });
    await answerTo(page);
    const file = JSON.parse(cubeScenesFile("red"));
    file.scenes[0].objects[1]["3d_coords"] = [-1.1, 0.95, 0.35];
    await drop(page, { "scene.json": JSON.stringify(file) });
    assert.deepEqual(await verdict(page), ["2", "Not judged, as the small gray metal sphere is hidden. The true answer is 3"]);
    await drag(page, [240, 113], EMPTY_FLOOR);
    assert.deepEqual(await verdict(page), ["3", "✓ Right. Boxes that match: 3 of 3"]);
  });
});
