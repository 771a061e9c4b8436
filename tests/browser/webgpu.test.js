// The shaders as Chromium compiles them, and what happens when the GPU fails.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { answerTo, ask, site } from "./harness.js";

const TOLERANCE = 1e-3;

describe("WebGPU", () => {
  const open = site({ webgpu: true });
  const backend = (page) => page.getByTestId("backend").textContent();

  for (const model of ["snmn-caps", "snmn", "mac-caps", "mac"]) {
    it(`matches burn for ${model}, kernel by kernel and end to end`, async (test) => {
      const page = await open(test, { query: `?model=${model}` });
      await answerTo(page);
      await page.getByText("Check the shaders").click();
      await page.getByRole("button", { name: /^Run on/ }).click();
      await answerTo(page);
      const rows = await page.getByTestId("shader-check").locator("tr").allInnerTexts();
      assert.equal(rows.length, 17);
      for (const row of rows) {
        test.diagnostic(row);
        assert.ok(Number(row.split("\t")[1]) < TOLERANCE, row);
      }
    });
  }

  it("has a switch to the CPU, which gives the same trace", async (test) => {
    const page = await open(test, { query: "?scene=2" });
    await page.getByText("This answer as JSON").click();
    const numbers = async () => {
      await answerTo(page);
      const { scores, steps } = JSON.parse(await page.getByTestId("trace").filter({ hasText: "steps" }).textContent());
      return [Object.values(scores), steps.map((step) => [step.attention, step.word_attention])].flat(4);
    };
    const onGpu = await numbers();
    assert.match(await backend(page), /on WebGPU/);
    await page.getByRole("button", { name: "CPU", exact: true }).click();
    const onCpu = await numbers();
    assert.match(await backend(page), /on the CPU$/);
    assert.equal(onCpu.length, onGpu.length);
    assert.ok(onGpu.every((value, index) => Math.abs(value - onCpu[index]) < TOLERANCE));
  });

  it("goes on with the CPU when the device is lost", async (test) => {
    const keepDevice = () => {
      const { requestDevice } = GPUAdapter.prototype;
      GPUAdapter.prototype.requestDevice = async function (...options) {
        return (window.device = await requestDevice.apply(this, options));
      };
    };
    const page = await open(test, { prepare: (page) => page.addInitScript(keepDevice) });
    await answerTo(page);
    await page.evaluate(() => window.device.destroy());
    await ask(page, "How many cubes are there?");
    assert.equal(await answerTo(page, "How many cubes are there?"), "2");
    assert.match(await backend(page), /on the CPU: the GPU/);
  });

  it("uses the CPU in a browser that has no WebGPU at all", async (test) => {
    const page = await open(test, { prepare: (page) => page.addInitScript(() => delete Navigator.prototype.gpu) });
    assert.equal(await answerTo(page), "yellow");
    assert.match(await backend(page), /on the CPU/);
  });
});
