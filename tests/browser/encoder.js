// Serves the photo encoder, which `reasonscope fetch photo` has downloaded, as huggingface.co would, or as a site’s own copy.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { DIST, ROOT, button } from "./harness.js";

const CACHE = process.env.REASONSCOPE_CACHE ?? join(homedir(), ".cache/reasonscope");
/** As in src/models/encoders/owl_vit/. */
const [IMAGE_TOWER_START, FILE_BYTES] = [259_968_132, 611_411_076];

/** A fetched file, with zeros between its first piece and the rest, which begin at `restStart`. */
export function fetched(name, restStart, length) {
  const folder = join(CACHE, `${name}-encoder`);
  const [front, ...rest] = readdirSync(folder).sort().map((piece) => readFileSync(join(folder, piece)));
  return Buffer.concat([front, Buffer.alloc(restStart - front.length), ...rest], length);
}

/** model.safetensors, with zeros where the text tower would be. */
export const checkpoint = () => fetched("photo", IMAGE_TOWER_START, FILE_BYTES);

/** For a host's `intercept`. `tamper` may change the reply to the request with a given number, from 1. */
export function servingEncoder(tamper = () => {}) {
  let [file, requests] = [undefined, 0];
  return (request, response) => {
    if (!request.url.endsWith("/mirror/model.safetensors")) return false;
    const [start, last] = request.headers.range.match(/\d+/g).map(Number);
    const reply = { status: 206, body: Buffer.from((file ??= checkpoint()).subarray(start, last + 1)) };
    tamper(reply, ++requests, response);
    if (!reply.isHeld) response.writeHead(reply.status).end(reply.body);
    return true;
  };
}

/** Agrees to the download, from the test's own server. */
export async function fetchEncoder(page) {
  const details = page.getByTestId("photo-offer").locator("details");
  if ((await details.getAttribute("open")) === null) await details.locator("summary").click();
  await page.getByLabel("The encoder’s address").fill(new URL("mirror", page.url()).href);
  await button(page, "Fetch").click();
}

/** A copy of the built page as `./run build --with-photo-encoder` makes it, which lasts for the suite. @type {() => string} */
export function siteWithEncoder() {
  const folder = mkdtempSync(join(tmpdir(), "reasonscope-"));
  after(() => rmSync(folder, { recursive: true }));
  cpSync(DIST, folder, { recursive: true });
  const env = { ...process.env, REASONSCOPE_CACHE: CACHE, CARGO_TARGET_DIR: join(CACHE, "target-page") };
  execFileSync(join(ROOT, "scripts/add_photo_encoder.sh"), [folder], { env });
  return folder;
}

/** Fills the browser’s storage as release 0.1.0 did. The host must be `servingEncoder`. */
export function keepAsReleased(page) {
  const folder = join(CACHE, "photo-encoder");
  const pieces = readdirSync(folder).sort().map((name) => [name, readFileSync(join(folder, name)).length]);
  const keep = async ([pieces, secondStart]) => {
    const cache = await caches.open("reasonscope-photo-encoder");
    let start = 0;
    for (const [name, length] of pieces) {
      const piece = await fetch("mirror/model.safetensors", { headers: { range: `bytes=${start}-${start + length - 1}` } });
      await cache.put(`/reasonscope-photo-encoder/${name}`, new Response(await piece.blob()));
      start = start === 0 ? secondStart : start + length;
    }
  };
  return page.evaluate(keep, [pieces, IMAGE_TOWER_START]);
}
