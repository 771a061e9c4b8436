// LG-NMN in the page: the program tree, guidance, edits, contrasts and referring expressions.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { answerTo, ask, site } from "./harness.js";

describe("programs", () => {
  const open = site();
  const query = "?model=lg-cosatt";
  const other = (page) => page.getByTestId("other-answer");

  it("shows the program as a tree, and the guidance kernel under the pointer", async (test) => {
    const page = await open(test, { query: `${query}&q=Are there more spheres than cubes?` });
    assert.equal(await answerTo(page), "yes");
    assert.equal(await page.locator(".tree .fork > .branch").count(), 2);
    assert.equal(await page.getByTestId("step").count(), 7);
    assert.match(await page.getByTestId("step").nth(1).textContent(), /filter\s*spheres/);

    const objects = page.getByTestId("guided-object");
    assert.equal(await page.getByTestId("guidance-kernel").count(), 0);
    await objects.last().hover();
    const weights = await page.getByTestId("guidance-kernel").locator("text").allTextContents();
    assert.equal(weights.length, (await objects.count()) - 1);
    assert.ok(weights.every((weight) => weight >= 0 && weight <= 1));
  });

  it("runs an edited program beside the original, and keeps the edit in the address", async (test) => {
    const page = await open(test, { query: `${query}&q=How many cubes are there?` });
    await answerTo(page);
    await page.getByLabel("Argument of step 2").selectOption("sphere");
    await answerTo(page);
    await page.reload();
    assert.equal(await answerTo(page), "2");
    assert.equal(await other(page).textContent(), "3");
    assert.match(await page.getByTestId("truth").nth(1).textContent(), /Right/);
    await page.getByRole("button", { name: "End the experiment" }).click();
    await answerTo(page);
    assert.equal(await other(page).count(), 0);
  });

  it("finds a contrast pair for an expression", async (test) => {
    const page = await open(test, { query: `${query}&q=the second metal thing from the left` });
    assert.equal(await answerTo(page), "1 object");
    await page.getByRole("button", { name: "Show a contrast" }).click();
    await answerTo(page);
    const masks = await page.locator(".stage .mask").evaluateAll((paths) => paths.map((path) => path.getAttribute("d")));
    assert.ok(masks.length === 2 && masks.every(Boolean) && masks[0] !== masks[1]);
    assert.equal(await page.locator(".tree .edited").count(), 2);
  });

  it("tells an expression from a question, and can be overruled", async (test) => {
    const page = await open(test);
    await ask(page, "the cubes");
    await page.getByRole("button", { name: "Use LG-NMN" }).click();
    assert.equal(await answerTo(page, "the cubes"), "2 objects");
    await ask(page, "green cylinders?");
    assert.notEqual(await answerTo(page, "green cylinders?"), "nothing");
    await page.getByLabel("Read as").selectOption("refer");
    assert.equal(await answerTo(page), "nothing");
    assert.match(await page.locator(".warning").textContent(), /nothing that matches/);
    assert.equal(new URL(page.url()).searchParams.get("task"), "refer");
  });

  it("refuses a program past the length limit, and offers the last result", async (test) => {
    const page = await open(test, { query });
    await answerTo(page);
    await ask(page, `${"the big red metal cube left of ".repeat(7)}the ball`);
    assert.match(await page.getByRole("alert").textContent(), /limit is 32 modules/);
    await page.getByRole("button", { name: "Back to the last answer" }).click();
    assert.equal(await answerTo(page), "yellow");
  });
});
