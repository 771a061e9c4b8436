// Times the photo model beside onnxruntime-web, in one Chromium. docs/results.md has the figures.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { checkpoint, siteWithEncoder } from "../tests/browser/encoder.js";
import { ROOT, answerTo, button, site, upload } from "../tests/browser/harness.js";
import { instrument } from "../tests/browser/instruments.js";
import { beside, quantile, rounded } from "./figures.js";
import { tower } from "./peer/tower.js";
import { megabytes, watchTasks } from "./watching.js";

const BACKENDS = [{ backend: "gpu", provider: "webgpu" }, { backend: "cpu", provider: "wasm" }];
/** A software adapter takes minutes a photo. With one round, the time includes loading the encoder and compiling its shaders. */
const PHOTO_ROUNDS = Number(process.env.PHOTO_ROUNDS ?? 3);
const QUESTION_ROUNDS = 8;
/** Each on a photo, and then a CLEVR question of the same length. */
const QUESTIONS = [
  ["What color is the cup?", "What color is the cube?"],
  ["Is the spoon to the left of the cup?", "Is the ball to the left of the cube?"],
  ["What is on the table near the cup?", "What is the shape of the red thing?"],
];

/** Runs in a page. */
async function time([probe, method, argument]) {
  const start = performance.now();
  window.result = await window[probe][method](argument);
  return performance.now() - start;
}

/** Runs in a page. */
async function openPeer([provider, patches]) {
  const { InferenceSession, Tensor } = await import(new URL(`ort.${provider}.min.mjs`, location.href));
  const session = await InferenceSession.create("tower.onnx", { executionProviders: [provider], logSeverityLevel: 3 });
  const feeds = { patches: new Tensor(new Float32Array(await (await fetch(patches)).arrayBuffer()), [577, 3072]) };
  window.photo = { tower: () => session.run(feeds).then((results) => session.outputNames.map((name) => results[name].data)) };
}

describe("photos", () => {
  const folder = siteWithEncoder();
  cpSync(join(ROOT, "bench/node_modules/onnxruntime-web/dist"), join(folder, "peer"), { recursive: true });
  writeFileSync(join(folder, "peer/index.html"), "<!doctype html>");
  writeFileSync(join(folder, "peer/tower.onnx"), tower(checkpoint()));
  const open = site({ webgpu: true, host: { folder } });

  it("a visitor’s first photos", async (test) => {
    const [page, rows] = [await open(test), {}];
    await answerTo(page);
    for (const name of ["cat", "coffee", "astronaut"]) {
      await upload(page, readFileSync(join(ROOT, `public/photos/${name}.jpg`)), `${name}.jpg`);
      if (name === "cat") await button(page, "Download 97 MB").click();
      await page.getByText("Reading your photo").waitFor();
      const [longestTask, start] = [await watchTasks(page), performance.now()];
      await page.getByText("Reading your photo").waitFor({ state: "detached" });
      await answerTo(page);
      const times = { "to the answer, ms": rounded(performance.now() - start), "longest task, ms": await longestTask() };
      const [peak, shared] = [await megabytes(page, "VmHWM"), await megabytes(page, "RssFile")];
      rows[name] = { ...times, "the tab’s peak, MB": peak, "less the browser’s code, which tabs share": peak - shared };
    }
    console.table(rows);
  });

  for (const { backend, provider } of BACKENDS) {
    it(`against onnxruntime-web: ${backend}`, async (test) => {
      const prepare = (page) => page.addInitScript(instrument);
      const ours = await open(test, { query: `?scene=1&model=photo&backend=${backend}`, prepare });
      // Another image is chosen at once, so that the page does not load an encoder of its own.
      await button(ours, "Download 97 MB").click();
      await ours.getByRole("button", { name: "Photo: coffee" }).click();
      await answerTo(ours);
      await ours.getByRole("button", { name: "Cancel" }).waitFor({ state: "detached" });
      const attach = async (onGpu) => {
        const { PhotoProbe, Probe } = window.wasmBindings;
        Object.assign(window, { photo: await PhotoProbe.open(onGpu), clevr: await Probe.open("mac-caps", onGpu) });
        return new Uint8Array(window.photo.patches().buffer).toBase64();
      };
      writeFileSync(join(folder, "peer/patches.f32"), Buffer.from(await ours.evaluate(attach, backend === "gpu"), "base64"));

      const asked = [[], []];
      for (const pair of Array(QUESTION_ROUNDS).fill(QUESTIONS).flat()) {
        for (const [place, probe] of ["photo", "clevr"].entries()) asked[place].push(await ours.evaluate(time, [probe, "question", pair[place]]));
      }
      const [photo, clevr] = asked.map((own) => quantile(own, 0.5));
      console.table({ "a later question, ms": { photo: rounded(photo), "mac-caps": rounded(clevr), ratio: rounded(photo / clevr) } });

      const peer = await open(test, { query: "peer/index.html", prepare });
      await peer.evaluate(openPeer, [provider, "patches.f32"]);

      const [pages, laps] = [[ours, peer], [[], []]];
      for (let round = 0; round < PHOTO_ROUNDS; round++) {
        for (const [place, page] of pages.entries()) {
          laps[place].push(await page.evaluate(time, ["photo", "tower"]));
          console.log(`${["Ours", "The peer"][place]} took ${rounded(laps[place][round])} ms`);
        }
      }
      const [got, expected] = await Promise.all(pages.map((page) => page.evaluate(() => window.result.flatMap((part) => [...part]))));
      // The peer has the published weights, and ours are rounded to 8 bits.
      const apart = Math.sqrt(got.reduce((sum, value, index) => sum + (value - expected[index]) ** 2, 0) / expected.reduce((sum, value) => sum + value ** 2, 0));
      assert.ok(got.length === expected.length && apart < 0.05, `they differ by ${apart} of their length`);
      const memory = await Promise.all(pages.map((page) => page.evaluate(() => window.counted.peakGpuBytes / 1e6)));
      console.log(`On the ${backend}, with outputs ${rounded(100 * apart)}% of their length apart:`);
      console.table({ "a photo, ms": beside(laps.map((own) => Math.min(...own))), ...(backend === "gpu" && { "peak GPU memory, MB": beside(memory) }) });
    });
  }
});
