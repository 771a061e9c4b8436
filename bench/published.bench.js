// Times the ResNet and MAC-Caps as published against onnxruntime-web, at our size and at the paper's.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { resnet50, untrained } from "../tests/browser/full_size.js";
import { answerTo, site } from "../tests/browser/harness.js";
import { instrument } from "../tests/browser/instruments.js";
import { beside } from "./figures.js";
import { publishedMac, stem } from "./peer/published_mac.js";
import { resnet } from "./peer/resnet.js";
import { QUESTIONS, assertAgreement, race } from "./race.js";
import { attachProbe, handOverInputs, shipped, siteWithPeer } from "./site.js";

const MODEL = "paper-mac-caps";
const PROVIDERS = { gpu: "webgpu", cpu: "wasm" };
/** At the paper's size, one round takes minutes on a software adapter. */
const SIZES = {
  "our size, over ResNet-18": [{ gpu: 3, cpu: 18 }, () => ({ resnet: shipped("resnet"), [MODEL]: shipped(MODEL) })],
  "the paper's size, over ResNet-50": [{ gpu: 1, cpu: 18 }, () => ({ resnet50: resnet50(), [MODEL]: untrained(MODEL, "paper-t12") })],
};

for (const [size, [roundsOn, load]] of Object.entries(SIZES)) {
  describe(`as published, at ${size}`, () => {
    const files = load();
    const [encoderWeights, macWeights] = Object.values(files);
    const folder = siteWithPeer(resnet(encoderWeights), stem(macWeights), publishedMac(macWeights));
    Object.entries(files).forEach(([name, file]) => writeFileSync(join(folder, `weights/${name}.safetensors`), file));
    const open = site({ webgpu: true, host: { folder } });

    for (const [backend, rounds] of Object.entries(roundsOn)) {
      it(`against onnxruntime-web: ${backend}`, async (test) => {
        const prepare = (page) => page.addInitScript(instrument);
        const ours = await open(test, { query: "?backend=cpu", prepare });
        await answerTo(ours);
        await attachProbe(ours, MODEL, backend);
        await handOverInputs(ours, folder, { pixels: [224, 224], cells: 196 });
        const peer = await open(test, { query: `peer/index.html?provider=${PROVIDERS[backend]}`, prepare });
        const failure = peer.waitForEvent("pageerror", { timeout: 0 }).then((error) => Promise.reject(error));
        await Promise.race([peer.waitForFunction(() => window.answeredAt, null, { polling: 500, timeout: 0 }), failure]);

        // This also lets the peer compile its shaders for every question that is timed.
        const largest = await assertAgreement([ours, peer], QUESTIONS.slice(0, rounds));
        const table = {};
        for (const [name, method] of [["the ResNet", "encoder"], ["stem and capsules", "capsules"], ["a question", "reasoner"]]) {
          table[`${name}, ms`] = beside((await race([ours, peer], method, rounds, 0)).map((own) => own.median));
        }
        console.log(`At ${size}, on the ${backend}, with outputs at most ${largest.toExponential(1)} apart:`);
        console.table(table);
      });
    }
  });
}
