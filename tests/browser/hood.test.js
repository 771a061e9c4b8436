// Under the hood: a step's equations, shapes and WGSL.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, it } from "node:test";
import { ROOT, answerTo, ask, button, site } from "./harness.js";

/** A kernel's file, from whichever folder of shaders/ has it. */
function shader(kernel) {
  const folder = join(ROOT, "shaders");
  const path = readdirSync(folder, { recursive: true }).find((path) => basename(path) === `${kernel}.wgsl`);
  return readFileSync(join(folder, path), "utf8");
}

describe("under the hood", () => {
  const open = site();

  it("shows every step's equations, its shapes, and its code as it stands in shaders/", async (test) => {
    const page = await open(test);
    await answerTo(page);
    await button(page, "Equations and code").click();
    const hood = page.getByTestId("hood");
    assert.match(await hood.getByRole("row", { name: /embeddings/ }).textContent(), /12 × \d+$/);

    const seen = new Set();
    for (const [model, question] of [
      ["snmn-caps", "How many cubes are left of the cylinder and behind the blue ball?"],
      ["snmn-caps", "How many things are either cubes or spheres?"],
      ["snmn-caps", "Are there more things than cubes?"],
      ["mac-caps", "How many cubes are there?"],
      ["lg-cosatt", "How many cubes are there?"],
    ]) {
      await page.getByLabel("Model", { exact: true }).selectOption(model);
      await ask(page, question);
      await answerTo(page, question);
      for (const [index, step] of (await page.getByTestId("step").all()).entries()) {
        await step.click();
        const title = await hood.getByRole("heading", { name: `step ${index + 1}:` }).textContent();
        const kernel = await hood.getByRole("button", { pressed: true }).textContent();
        assert.equal(await page.getByTestId("wgsl").textContent(), shader(kernel));
        assert.equal(await hood.locator("mark").count(), 1, title);
        assert.ok((await hood.locator("dt").count()) === (await hood.locator("dt:has(math)").count()), title);
        assert.ok((await hood.locator("dt").allTextContents()).every((line) => line.includes("=")), title);
        assert.ok((await hood.locator("td:last-child").allTextContents()).every((shape) => /^\d+( × \d+)*$/.test(shape)), title);
        seen.add(title.split(": ")[1]);
      }
    }
    const modules = ["find", "transform", "filter", "and", "or", "scene", "answer", "compare", "read", "count"];
    assert.deepEqual(modules.filter((module) => !seen.has(module)), []);
  });
});
