// A visitor's own weights, and several images at once.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { ROOT, answerTo, ask, button, cubeScene, drop, parameter, site } from "./harness.js";
import { survey } from "./laboratory.js";

const read = (path) => readFileSync(join(ROOT, `${path}.safetensors`));
const bring = (page, files) => page.locator("input[type=file]").first().setInputFiles(Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: "" })));
const chosen = (page, title) => page.locator("#model option:checked", { hasText: title }).waitFor({ state: "attached" });

describe("own weights in the shaders", () => {
  const open = site({ webgpu: true });

  it("join the menu under their name, on their own encoder, beside a shipped model", async (test) => {
    const page = await open(test);
    await answerTo(page);
    await bring(page, { "<i>old.safetensors": read("tests/release/fixtures/shipped/snmn-caps") });
    await chosen(page, "<i>old");
    await page.locator("#versus").selectOption("snmn-caps");
    await ask(page, "How many cubes are there?");
    assert.equal(await answerTo(page, "How many cubes are there?"), await page.getByTestId("other-answer").textContent());
    assert.equal(await page.getByTestId("backend").textContent(), "Running on WebGPU");
    assert.match(await page.getByTestId("coaching").textContent(), /<i>old\. SNMN-Caps from a file/);
  });
});

describe("own files", () => {
  const open = site();

  it("get a message that names the cause, and leave the menu alone", async (test) => {
    const page = await open(test);
    await answerTo(page);
    const mac = read("weights/mac");
    const reshaped = Buffer.from(mac.toString("latin1").replace('\\"memory\\":128', '\\"memory\\":127'), "latin1");
    for (const [files, cause] of [
      [{ "cut.safetensors": mac.subarray(0, 50_000) }, /cut\.safetensors.*damaged/],
      [{ "torch.pt": Buffer.from("PK not ours") }, /torch\.pt.*not a weights file/],
      [{ "eyes.safetensors": read("weights/encoder") }, /eyes\.safetensors.*only part of a model/],
      [{ "odd.safetensors": reshaped }, /odd\.safetensors.*misshapen \(it must be \[/],
      [{ "new.safetensors": mac, "old.safetensors": read("weights/release-1/encoder") }, /new\.safetensors.*trained on another encoder/],
    ]) {
      await bring(page, files);
      await page.getByRole("alert").filter({ hasText: cause }).waitFor();
    }
    assert.equal(await page.locator("optgroup[label='Your files']").count(), 0);
  });

  it("reach the failure browser, and give way to the shipped model after a reload", async (test) => {
    const page = await open(test, { query: "?open=failures" });
    await answerTo(page);
    await bring(page, { "mine.safetensors": read("weights/mac") });
    await chosen(page, "mine");
    await page.getByLabel("Model to test").selectOption("mine");
    await page.getByLabel("Second model").selectOption("MAC");
    const [, ...figures] = (await survey(page)).All;
    assert.deepEqual(figures.slice(0, 2), figures.slice(2));

    assert.match(parameter(page, "model"), /^own\.mac\./);
    await page.reload();
    await page.getByRole("alert").filter({ hasText: "no link holds" }).waitFor();
    await answerTo(page);
    assert.equal(await page.locator("#model").inputValue(), "mac");
  });

  it("become a gallery, if they are several images", async (test) => {
    const page = await open(test, { query: "?q=What color is the cube?" });
    const shown = (name) => page.locator(`[aria-label="${name}"][aria-pressed=true]`).waitFor();
    await answerTo(page);
    await drop(page, { "a.png": cubeScene("red"), "b.png": cubeScene("green") });
    await shown("a.png");
    assert.equal(await answerTo(page), "red");
    await button(page, "b.png").click();
    await shown("b.png");
    assert.equal(await answerTo(page), "green");
  });
});
