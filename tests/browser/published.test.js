// The models as published: choosing them, their encoder, their heat maps and their capsules.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { resnet50, untrained } from "./full_size.js";
import { DIST, alert, answerTo, ask, button, parameter, site } from "./harness.js";

const QUESTION = "What color is the big cylinder?";
const about = (model) => `?model=${model}&q=${encodeURIComponent(QUESTION)}`;

describe("as published", () => {
  const open = site();

  it("is a choice beside the architecture, and fetches the ResNet with a progress bar when first made", async (test) => {
    const page = await open(test, { query: about("snmn-caps") });
    await answerTo(page);
    const groups = await page.locator("#model optgroup").evaluateAll((all) => all.map((group) => group.label));
    assert.match(groups.join("\n"), /^Khan et al., 2021: .+\nAkula et al., 2021: .+\n/);

    let fetches = 0;
    await page.route("**/resnet.safetensors", async (route) => {
      fetches++;
      await page.getByLabel("Fetching the image encoder").waitFor();
      await route.continue();
    });
    await button(page, "As published").click();
    assert.equal(await answerTo(page), "red");
    assert.match(await page.getByTestId("coaching").innerText(), /as published: it reads ImageNet features/);
    assert.ok((await page.locator(".stage .heat rect").count()) > 1);
    await page.getByLabel("Model", { exact: true }).selectOption({ label: "MAC" });
    await answerTo(page);
    assert.deepEqual([parameter(page, "model"), fetches], ["paper-mac", 1]);

    await page.getByLabel("Compare with").selectOption("mac");
    await page.getByTestId("other-answer").waitFor();
    assert.deepEqual([await page.locator(".stage .frame").count(), await page.locator(".stage g.heat").count()], [2, 1]);
  });

  it("says what is missing from a site that lacks the ResNet, and the coached models go on", async (test) => {
    const prepare = (page) => page.route("**/resnet.safetensors", (route) => route.fulfill({ status: 404 }));
    const page = await open(test, { query: about("paper-snmn"), prepare });
    assert.match(await alert(page), /ResNet-18.*404/);
    await button(page, "Coached").click();
    assert.equal(await answerTo(page), "red");
  });

  it("offers the coached model for a question outside CLEVR's families", async (test) => {
    const page = await open(test, { query: about("paper-snmn") });
    await answerTo(page);
    assert.equal(await button(page, "Ask the coached model").count(), 0);
    await ask(page, "How many things are not red?");
    await button(page, "Ask the coached model").click();
    await answerTo(page, "How many things are not red?");
    assert.equal(parameter(page, "model"), "snmn");
  });

  it("shows what each capsule type responds to, and each word's mask", async (test) => {
    const page = await open(test, { query: `${about("paper-snmn-caps")}&open=capsules` });
    await page.getByTestId("word-masks").waitFor();
    const row = async (table, name) => (await page.getByTestId(table).locator("tr", { hasText: name }).locator("td").allTextContents()).map(Number);
    const [floor, red] = [await row("capsule-responses", "floor"), await row("word-masks", "red")];
    assert.deepEqual([await page.getByTestId("capsule").count(), floor.length, red.length], [24, 24, 24]);
    assert.ok(Math.abs(red.reduce((sum, weight) => sum + weight) - 1) < 0.1);
  });
});

describe("as published, on WebGPU", () => {
  const files = {};
  const intercept = (request, response) => {
    const file = files[request.url.match(/weights\/(.+)\.safetensors$/)?.[1]];
    return file && response.end(file);
  };
  const open = site({ webgpu: true, host: { intercept, folder: DIST } });

  /** The shipped MAC-Caps misses 0.001 in one row, which docs/results.md reports. This keeps it from growing. */
  const KNOWN_MISSES = { "paper-mac-caps": { "stem: cells": 2e-3 } };

  async function assertShadersMatch(test, model, limits = {}) {
    const page = await open(test, { query: about(model) });
    await answerTo(page);
    assert.match(await page.getByTestId("backend").textContent(), /on WebGPU/);
    await page.getByText("Check the shaders").click();
    await page.getByRole("button", { name: /^Run on/ }).click();
    const rows = page.getByTestId("shader-check").locator("tr");
    await rows.filter({ hasText: "end to end: answer logits" }).waitFor();
    for (const row of await rows.allInnerTexts()) {
      test.diagnostic(`${model}: ${row}`);
      const [check, difference] = row.split("\t");
      assert.ok(Number(difference) < (limits[check] ?? 1e-3), row);
    }
  }

  for (const model of ["paper-snmn", "paper-snmn-caps", "paper-mac", "paper-mac-caps", "paper-lg-cosatt", "paper-iep"]) {
    it(`${model} matches burn`, (test) => assertShadersMatch(test, model, KNOWN_MISSES[model]));
  }

  for (const [model, preset] of [["paper-snmn-caps", "paper-t9"], ["paper-mac-caps", "paper-t12"]]) {
    it(`${model} matches burn at the paper's full size, over ResNet-50`, (test) => {
      Object.assign(files, { [model]: untrained(model, "--preset", preset, "--resnet50"), resnet50: resnet50() });
      return assertShadersMatch(test, model);
    });
  }

  it("LG-NMN matches burn with the paper's 128 channels and grid of 20 × 20", (test) => {
    files["paper-lg-cosatt"] = untrained("paper-lg-cosatt", "--paper-size");
    return assertShadersMatch(test, "paper-lg-cosatt");
  });
});
