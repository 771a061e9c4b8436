// Working without the server, and picking up a new release.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, describe, it } from "node:test";
import { DIST, ROOT, alert, answerTo, ask, button, saved, site } from "./harness.js";

/** A copy of dist/ with another title and another name for its wasm. */
function nextRelease(test) {
  const folder = mkdtempSync(join(tmpdir(), "reasonscope-"));
  test.after(() => rmSync(folder, { recursive: true }));
  cpSync(DIST, folder, { recursive: true });
  const wasm = readdirSync(folder).find((name) => name.endsWith(".wasm"));
  renameSync(join(folder, wasm), join(folder, "next.wasm"));
  const html = readFileSync(join(folder, "index.html"), "utf8");
  writeFileSync(join(folder, "index.html"), html.replaceAll(wasm, "next.wasm").replace("<title>", "<title>Next "));
  execFileSync(join(ROOT, "scripts/write_worker.sh"), [folder]);
  return folder;
}

/** The photo encoder has a cache of its own, which outlives releases. */
const releases = (page) => page.evaluate(async () => (await caches.keys()).filter((name) => name.startsWith("reasonscope ")));

describe("offline", () => {
  const host = {};
  const open = site({ host });
  const device = { serviceWorkers: "allow" };
  const status = (page, text) => page.getByTestId("offline").filter({ hasText: text }).waitFor();
  const choose = (page, model) => page.getByLabel("Model", { exact: true }).selectOption(model);
  beforeEach(() => Object.assign(host, { folder: DIST, isDown: false, intercept: undefined }));

  it("works after one visit with the models used, and with all after one click", async (test) => {
    const page = await open(test, { device });
    await status(page, "Works offline, with SNMN-Caps.");
    host.isDown = true;
    await page.goto(new URL("?lesson=what-a-step-is", page.url()).href);
    await page.locator("aside[aria-busy=false]").waitFor();
    await ask(page, "How many cubes are there?");
    assert.equal(await answerTo(page, "How many cubes are there?"), "2");
    assert.match(await page.getByTestId("truth").textContent(), /Right/);
    await choose(page, "mac");
    assert.match(await alert(page), /mac\.safetensors: the server cannot be reached/);

    host.isDown = false;
    await button(page, "Keep them all").click();
    await status(page, "with every model");
    host.isDown = true;
    await page.goto(new URL("?model=mac&versus=lg-cosatt", page.url()).href);
    assert.deepEqual([await answerTo(page), await page.getByTestId("other-answer").textContent()], ["yellow", "yellow"]);
  });

  it("shows a new release at the next visit, and then keeps that one alone, with the same models", async (test) => {
    const page = await open(test, { device, query: "?model=mac" });
    await status(page, "with MAC.");
    const [old] = await releases(page);
    host.folder = nextRelease(test);
    await page.goto(new URL("./", page.url()).href);
    assert.equal(await page.title(), "Next Reasonscope");
    while (await page.evaluate((name) => caches.has(name), old)) await page.waitForTimeout(100);
    assert.equal((await releases(page)).length, 1);

    host.isDown = true;
    await page.goto(new URL("?model=mac", page.url()).href);
    assert.deepEqual([await page.title(), await answerTo(page)], ["Next Reasonscope", "yellow"]);
  });

  it("keeps the old release whole while the new one is only half on the server", async (test) => {
    const page = await open(test, { device });
    await status(page, "Works offline");
    host.folder = nextRelease(test);
    writeFileSync(join(host.folder, "weights/encoder.safetensors"), "cut short");
    const update = async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      while (installing.state === "installing") await new Promise((wake) => (installing.onstatechange = wake));
      return installing.state;
    };
    assert.equal(await page.evaluate(update), "redundant");
    host.isDown = true;
    await page.reload();
    assert.deepEqual([await page.title(), await answerTo(page)], ["Reasonscope", "yellow"]);
  });

  it("keeps the sample photos, and a lesson that was added to the built site, with its file", async (test) => {
    host.folder = nextRelease(test);
    appendFileSync(join(host.folder, "lessons/index.txt"), "my-own\r\n");
    writeFileSync(join(host.folder, "lessons/my-own.md"), "# My own\n## One");
    const page = await open(test, { device });
    await status(page, "Works offline");
    await button(page, "Keep them all").click();
    await status(page, "with every model");
    host.isDown = true;
    await page.goto(new URL("?scene=photo.cat", page.url()).href);
    assert.equal(await answerTo(page), "cat");
    await button(page, "Lessons").click();
    assert.equal(String(await saved(page, page.getByRole("link", { name: "File of “My own”" }))), "# My own\n## One");
  });

  it("loads a model on a network that hangs, after the browser has stopped its worker", async (test) => {
    const page = await open(test, { device, query: "?model=mac" });
    await status(page, "with MAC.");
    await choose(page, "snmn");
    await status(page, "SNMN, MAC.");
    host.intercept = () => true;
    await page.reload();
    await answerTo(page);
    const browser = await page.context().newCDPSession(page);
    await browser.send("ServiceWorker.enable");
    await browser.send("ServiceWorker.stopAllWorkers");
    await choose(page, "mac");
    await page.getByRole("heading", { name: "MAC answers" }).waitFor();
  });
});
