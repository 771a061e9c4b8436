// Times the built page against onnxruntime-web, in one Chromium. `./run bench` runs this, and
// docs/results.md explains it. It fails only if the two disagree about a number.

import { describe, it } from "node:test";
import { button, downloads, site } from "../tests/browser/harness.js";
import { instrument } from "../tests/browser/instruments.js";
import { beside, quantile, rounded } from "./figures.js";
import { capsules } from "./peer/capsules.js";
import { encoder } from "./peer/encoder.js";
import { mac } from "./peer/mac.js";
import { assertAgreement, race } from "./race.js";
import { attachProbe, handOverInputs, shipped, siteWithPeer } from "./site.js";

const MODELS = ["snmn-caps", "snmn", "mac-caps", "mac", "lg-cosatt", "lg-bisatt", "iep"];
const BACKENDS = [{ backend: "gpu", provider: "webgpu", rounds: 24 }, { backend: "cpu", provider: "wasm", rounds: 96 }];
const COLD_STARTS = 3;

describe("speed", () => {
  const [encoderWeights, macWeights] = ["encoder", "mac-caps"].map(shipped);
  const folder = siteWithPeer(encoder(encoderWeights), capsules(macWeights), mac(macWeights));
  const open = site({ webgpu: true, host: { folder } });

  /** Opens a page with nothing cached, and waits for its first answer. */
  async function start(test, query) {
    let download;
    const prepare = (page) => ((download = downloads(page)), page.addInitScript(instrument));
    const page = await open(test, { query, prepare });
    const coldStart = await (await page.waitForFunction(() => window.answeredAt, null, { polling: 100 })).jsonValue();
    return { page, coldStart, megabytes: (await download()) / 1e6 };
  }

  const peakGpuMegabytes = async (page) => rounded((await page.evaluate(() => window.counted.peakGpuBytes)) / 1e6);

  for (const { backend, provider, rounds } of BACKENDS) {
    it(`against onnxruntime-web: ${backend}`, async (test) => {
      const queries = [`?model=mac-caps&backend=${backend}`, `peer/index.html?provider=${provider}`];
      const ours = await start(test, queries[0]);
      const memory = [await peakGpuMegabytes(ours.page)];
      await attachProbe(ours.page, "mac-caps", backend);
      await handOverInputs(ours.page, folder, { pixels: [160, 240], cells: 150 });
      const peer = await start(test, queries[1]);
      const pages = [ours.page, peer.page];

      const largest = await assertAgreement(pages);
      const [encoding, layer, reasoning] = [await race(pages, "encoder", rounds / 2), await race(pages, "capsules", rounds / 2), await race(pages, "reasoner", rounds)];
      const coldStarts = [[], []];
      for (let round = 0; round < 2 * COLD_STARTS; round++) {
        const { page, coldStart } = await start(test, queries[round % 2]);
        coldStarts[round % 2].push(coldStart);
        await page.close();
      }
      const rows = {
        "encoder, ms": encoding.map((own) => own.median),
        "capsule layer, ms": layer.map((own) => own.median),
        "an image: both, ms": encoding.map((own, place) => own.median + layer[place].median),
        "a question: MAC, ms": reasoning.map((own) => own.median),
        "… 95th percentile, ms": reasoning.map((own) => own.p95),
        "… dispatches": reasoning.map((own) => own.dispatches),
        "cold start, ms": coldStarts.map((own) => quantile(own, 0.5)),
        "download, MB": [ours.megabytes, peer.megabytes],
        "peak GPU memory, MB": [...memory, await peakGpuMegabytes(peer.page)],
      };
      const adapter = await ours.page.evaluate(async () => (await navigator.gpu.requestAdapter()).info.architecture);
      console.log(`On ${backend === "gpu" ? adapter : "the CPU"}, with outputs at most ${largest.toExponential(1)} apart:`);
      console.table(Object.fromEntries(Object.entries(rows).filter(([, [own]]) => own > 0).map(([name, pair]) => [name, beside(pair)])));
    });

    it(`every model: ${backend}`, async (test) => {
      const table = {};
      for (const model of MODELS) {
        const { page, coldStart, megabytes } = await start(test, `?model=${model}&backend=${backend}`);
        const memory = await peakGpuMegabytes(page);
        await attachProbe(page, model, backend);
        const [[image], [question]] = [await race([page], "image", rounds / 4), await race([page], "question", rounds)];
        const row = { MB: megabytes, "cold start": coldStart, image: image.median, question: question.median, p95: question.p95, dispatches: question.dispatches, "GPU MB": memory };
        table[model] = Object.fromEntries(Object.entries(row).map(([name, value]) => [name, rounded(value)]));
        await page.close();
      }
      console.table(table);
    });

    it(`the main thread in use: ${backend}`, async (test) => {
      const { page } = await start(test, `?backend=${backend}`);
      const longest = (since) => Math.max(0, ...window.counted.longTasks.filter((task) => task.startTime > since).map((task) => task.duration));
      await page.waitForTimeout(300);
      const table = { arriving: { "longest task, ms": (await page.evaluate(longest, 0)) || "under 50" } };
      const photo = async () => {
        const canvas = new OffscreenCanvas(6000, 4000);
        canvas.getContext("2d").drawImage(document.querySelector(".stage img"), 0, 0, 6000, 4000);
        const blob = await canvas.convertToBlob({ type: "image/jpeg" });
        window.photo = new DataTransfer();
        window.photo.items.add(new File([blob], "photo.jpg"));
      };
      await page.evaluate(photo);
      const dropPhoto = () => document.body.dispatchEvent(new DragEvent("drop", { dataTransfer: window.photo, bubbles: true }));
      const actions = {
        "typing, with a typo": () => page.getByRole("textbox", { name: "Question" }).pressSequentially(" and teh smal cube", { delay: 80 }),
        "another scene": () => button(page, "Scene 4").click(),
        "another step": () => page.getByTestId("step").first().click(),
        "a worked capsule": () => button(page, "Capsules block").click(),
        "the article's figures": async () => {
          for (const figure of await page.locator(".live.of-diagram").all()) await figure.scrollIntoViewIfNeeded().then(() => figure.locator("svg").first().waitFor());
        },
        "another model": () => page.getByLabel("Model", { exact: true }).selectOption("lg-cosatt"),
        "all models": async () => (await button(page, "All models").click(), page.getByTestId("surveyed-answer").nth(10).waitFor()),
        "inside the capsules": async () => (await page.getByLabel("Model", { exact: true }).selectOption("mac-caps"), button(page, "Inside the capsules").click()),
        "under the hood": () => button(page, "Under the hood").click(),
        "the paper's boxes": async () => (await button(page, "Boxes and truth").click(), button(page, "Paper’s boxes").click()),
        "a 24-megapixel photo": () => page.evaluate(dropPhoto),
      };
      for (const [name, act] of Object.entries(actions)) {
        const since = await page.evaluate(() => performance.now());
        await act();
        await page.locator("[data-testid=answer][data-question]").waitFor();
        await page.waitForTimeout(300);
        table[name] = { "longest task, ms": (await page.evaluate(longest, since)) || "under 50" };
      }
      console.table(table);
      console.log(`Peak GPU memory with every model loaded: ${await peakGpuMegabytes(page)} MB`);
    });
  }
});
