// Serves dist/ as a plain static host would, from a sub-path, and drives Chromium over it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** The built page. The benchmark names one that was built with its probes. */
export const DIST = process.env.REASONSCOPE_DIST ?? join(ROOT, "dist");
const SUB_PATH = "/course/demo/";
// Our own server, under a name that browsers do not trust as they do localhost.
const CLASSROOM = "classroom.test";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
// Without these, Chromium offers no adapter, and the page must fall back to the CPU.
const WEBGPU_FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

/**
 * A server that is not yet listening, and the path of its page. Whoever passes the `host` may change its
 * `folder`, or set it `isDown`, at any time. Its `intercept` sees each request first, and returns whether it
 * has dealt with it.
 */
export function staticHost(host) {
  const server = createServer(async (request, response) => {
    if (host.isDown) return request.destroy();
    if (host.intercept?.(request, response)) return;
    const path = new URL(request.url, "http://localhost").pathname;
    const name = path.slice(SUB_PATH.length) || "index.html";
    const file = path.startsWith(SUB_PATH) && (await readFile(join(host.folder, name)).catch(() => null));
    response.writeHead(file ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(file || undefined);
  });
  return { server, path: SUB_PATH };
}

/** Sets up a server and a browser around a suite. Returns a function that opens the page. */
export function site({ webgpu = false, host = { folder: DIST } } = {}) {
  let browser;
  const { server } = staticHost(host);
  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: [...(webgpu ? WEBGPU_FLAGS : []), `--host-resolver-rules=MAP ${CLASSROOM} 127.0.0.1`, "--no-proxy-server"] });
  });
  after(async () => {
    await browser?.close();
    server.close();
    server.closeAllConnections();
  });

  /**
   * `prepare` gets the page before it loads, and `device` holds Playwright's context options. Unless it asks for
   * motion, the steps do not play on arrival.
   * Any script error, panic or request to another host fails the test.
   */
  return async (test, { query = "", prepare, device, isInsecure, allowsErrors } = {}) => {
    const origin = `http://${isInsecure ? CLASSROOM : "127.0.0.1"}:${server.address().port}`;
    const page = await browser.newPage({ serviceWorkers: "block", reducedMotion: "reduce", viewport: { width: 1440, height: 900 }, ...device });
    page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 180_000));
    const errors = [];
    page.on("pageerror", (error) => allowsErrors || errors.push(error.message));
    page.context().on("request", (request) => new URL(request.url()).origin === origin || errors.push(request.url()));
    test.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    await prepare?.(page);
    await page.goto(`${origin}${SUB_PATH}${query}`);
    return page;
  };
}

/** Watches a page from now on. Returns a function that adds up the files fetched so far, gzipped. */
export function downloads(page) {
  const urls = new Set();
  page.on("response", (response) => response.url().startsWith("blob:") || urls.add(response.url()));
  return async () => {
    const files = await Promise.all([...urls].map(async (url) => (await fetch(url)).arrayBuffer()));
    return files.reduce((sum, file) => sum + gzipSync(file).length, 0);
  };
}

export async function ask(page, question) {
  const box = page.getByRole("textbox", { name: "Question" });
  await box.fill(question);
  await box.press("Enter");
}

/** Waits for the answer to `question`, or to any question if there is none, and returns it. */
export async function answerTo(page, question) {
  const which = question === undefined ? "" : `=${JSON.stringify(question)}`;
  return page.locator(`[data-testid=answer][data-question${which}]`).textContent();
}

export async function upload(page, buffer, name = "scene.png") {
  await page.locator("input[type=file]").first().setInputFiles({ name, mimeType: "image/png", buffer });
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const alert = (page) => page.getByRole("alert").textContent();
export const parameter = (page, name) => new URL(page.url()).searchParams.get(name);

/** Drops files, given as `{name: content}`, on the page. */
export function drop(page, files) {
  const send = (files) => {
    const dataTransfer = new DataTransfer();
    files.forEach(([name, bytes]) => dataTransfer.items.add(new File([new Uint8Array(bytes)], name)));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  };
  return page.evaluate(send, Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]));
}

/** Where a pixel of a 480 × 320 image is on the screen. */
export async function onScreen(page, [x, y]) {
  const frame = page.locator(".stage .frame").first();
  await frame.scrollIntoViewIfNeeded();
  const { x: left, y: top, width, height } = await frame.boundingBox();
  return [left + (x / 480) * width, top + (y / 320) * height];
}

/** Drags from one pixel of the image to another. `whileHeld` runs before the button is let go. */
export async function drag(page, from, to, whileHeld) {
  await page.mouse.move(...(await onScreen(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await onScreen(page, to)), { steps: 4 });
  await whileHeld?.();
  await page.mouse.up();
}

/** The large image's `predicted` or `true` boxes. */
export function boxes(page, kind, place = 0) {
  const read = (rects) => rects.map((rect) => ["x", "y", "width", "height"].map((side) => Number(rect.getAttribute(side))));
  return page.locator(".stage .frame").nth(place).locator(`rect.${kind}`).evaluateAll(read);
}

/** The bytes of the file that clicking `control` saves. */
export async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await download.path());
}

/** Runs the command line in a fresh folder that holds `files`, and returns the file `result`. */
export function commandLine(args, files, result) {
  const cwd = mkdtempSync(join(tmpdir(), "reasonscope-"));
  Object.entries(files).forEach(([name, content]) => writeFileSync(join(cwd, name), content));
  execFileSync(join(ROOT, "target/release/reasonscope"), args, { cwd, stdio: "pipe" });
  const bytes = readFileSync(join(cwd, result));
  rmSync(cwd, { recursive: true });
  return bytes;
}

/** A scenes file whose scene is in no gallery: a large cube of `color`, between two small gray balls. */
export function cubeScenesFile(color) {
  const ball = { size: "small", color: "gray", material: "metal", shape: "sphere" };
  const objects = [
    { size: "large", color, material: "rubber", shape: "cube", rotation: 0.4, "3d_coords": [0, 0, 0.7] },
    { ...ball, "3d_coords": [-1, -2.5, 0.35] },
    { ...ball, "3d_coords": [2.5, 1, 0.35] },
  ];
  return JSON.stringify({ scenes: [{ image_filename: "scene.png", objects }] });
}

/** A PNG of that scene. */
export function cubeScene(color) {
  return commandLine(["render", "scenes.json", "--out", "."], { "scenes.json": cubeScenesFile(color) }, "scene.png");
}
