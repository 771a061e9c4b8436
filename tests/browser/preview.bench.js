// Times the editor's preview against the full render and answer, on the CPU. `npm run bench`, after
// `./run build`. It reports, and sets no limit.

import { describe, it } from "node:test";
import { answerTo, onScreen, site } from "./harness.js";

const MOVES = 120;

describe("a drag in the scene editor", () => {
  const open = site();

  for (const [scene, objects, start, slowdown] of [[1, 6, [410, 162], 1], [4, 10, [186, 218], 1], [4, 10, [186, 218], 4]]) {
    it(`with ${objects} objects, on a CPU slowed ${slowdown}×`, async (test) => {
      const page = await open(test, { query: `?tool=editor&scene=${scene}` });
      await answerTo(page);
      await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: slowdown });
      // From the pointer's event until the browser has painted the frame that follows it.
      await page.evaluate(() => {
        window.times = [];
        const afterPaint = (act) => requestAnimationFrame(() => setTimeout(act));
        addEventListener("pointermove", (event) => event.buttons && afterPaint(() => window.times.push(performance.now() - event.timeStamp)), true);
      });
      await page.mouse.move(...(await onScreen(page, start)));
      await page.mouse.down();
      for (let move = 1; move <= MOVES; move++) {
        await page.mouse.move(...(await onScreen(page, [260 + 70 * Math.sin(move / 9), 275])));
        await page.waitForFunction((count) => window.times.length >= count, move);
      }
      const times = (await page.evaluate(() => window.times)).sort((a, b) => a - b);
      const width = await page.getByTestId("preview").getAttribute("width");
      const released = performance.now();
      await page.mouse.up();
      await answerTo(page);
      const [median, high, full] = [times[MOVES / 2], times[MOVES * 0.95], performance.now() - released];
      test.diagnostic(`a frame: median ${median.toFixed(0)} ms, 95th percentile ${high.toFixed(0)} ms, slowest ${times.at(-1).toFixed(0)} ms, ${width} pixels wide`);
      test.diagnostic(`the full render and answer: ${full.toFixed(0)} ms, ${(full / median).toFixed(0)}× a frame`);
    });
  }
});
