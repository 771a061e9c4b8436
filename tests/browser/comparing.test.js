// Choosing and comparing models, the two kinds of box, and the capsule view.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { answerTo, ask, site } from "./harness.js";

describe("comparing", () => {
  const open = site();
  const choose = async (page, label, model) => {
    await page.getByLabel(label, { exact: true }).selectOption(model);
    return answerTo(page);
  };
  const boxWidth = async (page) => Number(await page.locator(".stage rect.predicted").first().getAttribute("width"));

  it("fetches a model's weights when it is first chosen, and only then", async (test) => {
    const fetched = [];
    const note = (request) => fetched.push(...(request.url().match(/[a-z-]+(?=\.safetensors)/) ?? []));
    const page = await open(test, { prepare: (page) => page.on("request", note) });
    await answerTo(page);
    for (const model of ["mac", "snmn-caps", "mac"]) {
      assert.equal(await choose(page, "Model", model), "yellow");
      assert.equal(new URL(page.url()).searchParams.get("model"), model);
    }
    assert.deepEqual(fetched, ["encoder", "snmn-caps", "mac"]);
    await page.getByRole("button", { name: "Inside the capsules" }).click();
    await page.getByText("This model has no capsules").waitFor();
  });

  it("shows two models with their steps aligned, and keeps them in the address", async (test) => {
    const page = await open(test, { query: "?model=snmn" });
    await answerTo(page);
    await choose(page, "Compare with", "mac-caps");
    await page.reload();
    await ask(page, "How many cubes are left of the yellow cube?");
    const answer = await answerTo(page, "How many cubes are left of the yellow cube?");
    assert.equal(await page.getByTestId("other-answer").textContent(), answer);

    const second = (name) => page.getByRole("list", { name, exact: true }).getByTestId("step").nth(1);
    const [upper, lower] = [second("Steps of SNMN"), second("Steps of MAC-Caps")];
    assert.equal((await upper.boundingBox()).x, (await lower.boundingBox()).x);
    await lower.click();
    assert.equal(await upper.getAttribute("aria-current"), "step");
    assert.deepEqual(await page.locator(".stage .tag").allTextContents(), ["SNMN, step 2", "MAC-Caps, step 2"]);
  });

  it("scores each step against the true evidence, where that is known", async (test) => {
    const page = await open(test, { query: "?tool=boxes" });
    await answerTo(page);
    const scores = await page.getByTestId("grounding").allTextContents();
    assert.deepEqual([scores[0], scores[3]], ["Precision 0% Recall 0%", "Precision 100% Recall 100%"]);
    await ask(page, "What color is the cube?");
    await answerTo(page, "What color is the cube?");
    assert.equal(await page.getByTestId("grounding").count(), 0);
  });

  it("redraws the paper's boxes as the sliders move, and keeps them in the address", async (test) => {
    const page = await open(test, { query: "?tool=boxes" });
    await answerTo(page);
    const snapped = await boxWidth(page);
    await page.getByRole("slider", { name: "Threshold" }).fill("0.1");
    const loose = await boxWidth(page);
    await page.getByRole("slider", { name: "Threshold" }).fill("0.9");
    const tight = await boxWidth(page);
    assert.ok(tight < loose);
    await page.reload();
    await answerTo(page);
    assert.equal(await boxWidth(page), tight);
    await page.getByRole("slider", { name: "Opacity α" }).fill("100");
    assert.equal(await page.locator(".stage rect.predicted").count(), 0);
    await page.getByRole("button", { name: "Snap to objects" }).click();
    assert.equal(await boxWidth(page), snapped);
  });

  it("shows each capsule type's map and mask weight, and three iterations of routing", async (test) => {
    const page = await open(test, { query: "?step=1&open=capsules" });
    await answerTo(page);
    const weights = async () => (await page.getByTestId("capsule").locator("> :last-child").allTextContents()).map(parseFloat);
    const lines = (iteration) => page.getByTestId("routing").nth(iteration).locator("path").evaluateAll((all) => all.map((path) => path.getAttribute("d")));
    const atFind = await weights();
    assert.equal(atFind.length, 8);
    assert.ok(Math.abs(atFind.reduce((a, b) => a + b) - 100) <= 4);
    // Each primary capsule starts by sharing itself evenly.
    const [first, last] = [await lines(0), await lines(2)];
    assert.deepEqual(first.map((path) => path.split("M10 ").length - 1).filter(Boolean), [8]);
    assert.notDeepEqual(last, first);

    await page.getByTestId("capsule").first().locator(".frame").click({ position: { x: 3, y: 3 } });
    assert.equal(await page.locator("rect.chosen").first().getAttribute("x"), "0");
    assert.notDeepEqual(await lines(2), last);
    await page.getByTestId("step").nth(1).click();
    assert.notDeepEqual(await weights(), atFind);
  });
});
