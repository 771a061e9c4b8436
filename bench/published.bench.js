// Times the ResNet, MAC-Caps and LG-NMN as published against onnxruntime-web.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { resnet50, untrained } from "../tests/browser/full_size.js";
import { answerTo, site } from "../tests/browser/harness.js";
import { instrument } from "../tests/browser/instruments.js";
import { beside } from "./figures.js";
import { stem as lgStem, tenModules } from "./peer/published_lg.js";
import { publishedMac, stem } from "./peer/published_mac.js";
import { resnet } from "./peer/resnet.js";
import { QUESTIONS, assertAgreement, race } from "./race.js";
import { attachProbe, handOverInputs, shipped, siteWithPeer } from "./site.js";

const PROVIDERS = { gpu: "webgpu", cpu: "wasm" };
const MAC = {
  model: "paper-mac-caps",
  graphs: (weights) => [stem(weights), publishedMac(weights)],
  stages: [["the ResNet", "encoder"], ["stem and capsules", "capsules"], ["a question", "reasoner"]],
};
const LG_NMN = {
  model: "paper-lg-cosatt",
  graphs: (weights) => [lgStem(weights), tenModules(weights)],
  stages: [["the stem", "capsules"], ["ten modules", "reasoner"]],
};
/** At the paper's size, one round takes minutes on a software adapter. */
const CASES = {
  "MAC-Caps at our size, over ResNet-18": [MAC, { gpu: 3, cpu: 18 }, (model) => ({ resnet: shipped("resnet"), [model]: shipped(model) })],
  "MAC-Caps at the paper's size, over ResNet-50": [MAC, { gpu: 1, cpu: 18 }, (model) => ({ resnet50: resnet50(), [model]: untrained(model, "--preset", "paper-t12", "--resnet50") })],
  "LG-NMN at our size": [LG_NMN, { gpu: 6, cpu: 18 }, (model) => ({ resnet: shipped("resnet"), [model]: shipped(model) })],
};

for (const [size, [{ model, graphs, stages }, roundsOn, load]] of Object.entries(CASES)) {
  describe(`as published, ${size}`, () => {
    const files = load(model);
    const [encoderWeights, modelWeights] = Object.values(files);
    const folder = siteWithPeer(resnet(encoderWeights), ...graphs(modelWeights));
    Object.entries(files).forEach(([name, file]) => writeFileSync(join(folder, `weights/${name}.safetensors`), file));
    const open = site({ webgpu: true, host: { folder } });

    for (const [backend, rounds] of Object.entries(roundsOn)) {
      it(`against onnxruntime-web: ${backend}`, async (test) => {
        const prepare = (page) => page.addInitScript(instrument);
        const ours = await open(test, { query: "?backend=cpu", prepare });
        await answerTo(ours);
        await attachProbe(ours, model, backend);
        await handOverInputs(ours, folder, { pixels: [224, 224], cells: 196 });
        const peer = await open(test, { query: `peer/index.html?provider=${PROVIDERS[backend]}`, prepare });
        const failure = peer.waitForEvent("pageerror", { timeout: 0 }).then((error) => Promise.reject(error));
        await Promise.race([peer.waitForFunction(() => window.answeredAt, null, { polling: 500, timeout: 0 }), failure]);

        // This also lets the peer compile its shaders for every question that is timed.
        const largest = await assertAgreement([ours, peer], QUESTIONS.slice(0, rounds));
        const table = {};
        for (const [name, method] of stages) {
          table[`${name}, ms`] = beside((await race([ours, peer], method, rounds, 0)).map((own) => own.median));
        }
        console.log(`${size}, on the ${backend}, with outputs at most ${largest.toExponential(1)} apart:`);
        console.table(table);
      });
    }
  });
}
