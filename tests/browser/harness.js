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
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SUB_PATH = "/course/demo/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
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

/** Sets up a server and a browser around a suite. Returns a function that opens the page. */
export function site({ webgpu }) {
  let browser;
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    const name = path.slice(SUB_PATH.length) || "index.html";
    const file = path.startsWith(SUB_PATH) && (await readFile(join(ROOT, "dist", name)).catch(() => null));
    response.writeHead(file ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(file || undefined);
  });
  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: webgpu ? WEBGPU_FLAGS : [] });
  });
  after(async () => {
    await browser?.close();
    server.close();
  });

  /** `prepare` gets the page before it loads. Any script error or panic fails the test. */
  return async (test, { query = "", prepare } = {}) => {
    const page = await browser.newPage();
    page.setDefaultTimeout(180_000);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    test.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    await prepare?.(page);
    await page.goto(`http://127.0.0.1:${server.address().port}${SUB_PATH}${query}`);
    return page;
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

/** A PNG of a scene that is in no gallery: a large cube of `color`, between two small gray balls. */
export function cubeScene(color) {
  const folder = mkdtempSync(join(tmpdir(), "reasonscope-"));
  const ball = { size: "small", color: "gray", material: "metal", shape: "sphere" };
  const objects = [
    { size: "large", color, material: "rubber", shape: "cube", rotation: 0.4, "3d_coords": [0, 0, 0.7] },
    { ...ball, "3d_coords": [-1, -2.5, 0.35] },
    { ...ball, "3d_coords": [2.5, 1, 0.35] },
  ];
  const scenes = join(folder, "scenes.json");
  writeFileSync(scenes, JSON.stringify({ scenes: [{ image_filename: "scene.png", objects }] }));
  execFileSync(join(ROOT, "target/release/reasonscope"), ["render", scenes, "--out", folder]);
  const png = readFileSync(join(folder, "scene.png"));
  rmSync(folder, { recursive: true });
  return png;
}
