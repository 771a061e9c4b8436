// Finds the longest task on the page's main thread during each thing that a visitor does. `npm run bench`,
// after `./run build`. It reports, and sets no limit.
//
// A software GPU competes with that thread for the processor, so tasks are timed by the thread's own clock too.
// With TRACES set to a folder, each recording is kept there for a browser's profiler.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { answerTo, button, cubeScene, site } from "./harness.js";

const QUESTION = "How many cubes are left of the small sphere?";

/** In the browser, which is quicker at it: 24 megapixels of a scene, with a camera's noise. */
async function largePhoto(page) {
  const draw = async (bytes) => {
    const pen = new OffscreenCanvas(6000, 4000).getContext("2d");
    const noise = new ImageData(Uint8ClampedArray.from({ length: 4e6 }, (_, at) => (at % 4 === 3 ? 40 : 255 * Math.random())), 1000);
    for (const layer of [new Blob([new Uint8Array(bytes)]), noise]) pen.drawImage(await createImageBitmap(layer), 0, 0, 6000, 4000);
    return new Uint8Array(await (await pen.canvas.convertToBlob({ type: "image/jpeg" })).arrayBuffer()).toBase64();
  };
  return Buffer.from(await page.evaluate(draw, [...cubeScene("red")]), "base64");
}

/** Records the page until the returned function is called, which describes its longest task. */
async function watch(page, name) {
  const browser = page.context().browser();
  await browser.startTracing(page, { categories: ["toplevel", "devtools.timeline"] });
  return async () => {
    await page.waitForTimeout(500);
    const trace = await browser.stopTracing();
    if (process.env.TRACES) writeFileSync(`${process.env.TRACES}/${name}.json`, trace);
    const events = JSON.parse(trace).traceEvents;
    // The trace also has the worker, and the processes that draw the browser's own controls.
    const { pid } = events.find((event) => event.name === "FunctionCall" && event.args.data.url?.startsWith("http"));
    const { tid } = events.find((event) => event.pid === pid && event.args?.name === "CrRendererMain");
    const tasks = events.filter((event) => event.tid === tid && event.name === "ThreadControllerImpl::RunTask");
    const [own, wall] = ["tdur", "dur"].map((clock) => Math.max(...tasks.map((task) => task[clock] ?? 0)) / 1000);
    return `${name}: ${own.toFixed(0)} ms by the thread's clock, ${wall.toFixed(0)} ms by the wall's`;
  };
}

describe("the main thread on WebGPU", () => {
  const open = site({ webgpu: true });

  it("through a visit", async (test) => {
    let longest;
    const page = await open(test, { prepare: async (page) => (longest = await watch(page, "arriving")) });
    await answerTo(page);
    test.diagnostic(await longest());
    const during = async (name, act) => {
      const longest = await watch(page, name);
      await act();
      await answerTo(page);
      test.diagnostic(await longest());
    };
    const choose = (model) => page.getByLabel("Model", { exact: true }).selectOption(model);

    await during("typing", async () => {
      await page.getByRole("textbox", { name: "Question" }).fill("");
      await page.keyboard.type(`${QUESTION}\n`, { delay: 50 });
    });
    await during("stepping", () => page.getByTestId("step").first().click());
    await during("a worked example", () => button(page, "Capsules block").click());
    await button(page, "Close the block").click();
    await during("the code", () => button(page, "Equations and code").click());
    await during("the capsules", () => button(page, "Inside the capsules").click());
    await during("the capsules of paper-snmn-caps", () => button(page, "As published").click());
    await during("the capsules of paper-mac-caps", () => choose("paper-mac-caps"));
    await button(page, "Inside the capsules").click();
    for (const model of ["paper-iep", "paper-lg-cosatt"]) await during(model, () => choose(model));
    await during("lg-cosatt", () => button(page, "Coached").click());
    await during("mac-caps", () => choose("mac-caps"));
    await during("all models", async () => {
      await button(page, "All models").click();
      await page.getByText("Asking…").last().waitFor({ state: "detached" });
    });
    await button(page, "All models").click();
    // From a file, since Playwright would use the main thread to hand over bytes.
    const photo = join(mkdtempSync(join(tmpdir(), "reasonscope-")), "photo.jpg");
    test.after(() => rmSync(dirname(photo), { recursive: true }));
    writeFileSync(photo, await largePhoto(page));
    await during("a large photo", () => page.locator("input[type=file]").first().setInputFiles(photo));
  });
});
