import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { fetchEncoder, keepAsReleased, servingEncoder, siteWithEncoder } from "./encoder.js";
import { DIST, ROOT, alert, answerTo, ask, boxes, button, parameter, site, upload } from "./harness.js";

const CAT = readFileSync(join(ROOT, "public/photos/cat.jpg"));

async function reply(page, question) {
  await ask(page, question);
  return answerTo(page, question);
}

describe("sample photos", () => {
  const open = site({ webgpu: true });

  it("are answered live with no download, and bring their own model", async (test) => {
    const page = await open(test);
    await button(page, "Photo: cat").click();
    assert.equal(await answerTo(page, "What animal is this?"), "cat");
    assert.match(await page.getByTestId("backend").textContent(), /on WebGPU/);
    assert.deepEqual([await reply(page, "Is there a bus?"), await reply(page, "Is there a cat?")], ["no", "yes"]);
    assert.equal((await boxes(page, "predicted")).length, 1);
    assert.deepEqual([parameter(page, "scene"), parameter(page, "model")], ["photo.cat", "photo"]);
    await page.getByText("Stefan van der Walt").waitFor();

    await reply(page, "Is there a snarkle?");
    assert.equal(await page.getByTestId("read-as").locator("s").textContent(), "snarkle");
    await button(page, "Scene 2").click();
    await answerTo(page);
    assert.equal(parameter(page, "model"), "snmn-caps");
  });

  it("say when they cannot tell, with no percentage", async (test) => {
    const page = await open(test, { query: "?scene=photo.cat" });
    for (const [question, heading] of [["Is the cat sleeping?", /cannot tell/], ["What breed is the cat?", /cannot tell/], ["What color is the bus?", /cannot tell/], ["Where is the cat?", /answers/]]) {
      await reply(page, question);
      assert.match(await page.locator(".answer h2").textContent(), heading, question);
      assert.equal(await page.locator(".scores").isVisible(), question.startsWith("Where"), question);
    }
  });

  it("have capsules, equations and experiments", async (test) => {
    const page = await open(test, { query: "?scene=photo.coffee&open=capsules&tool=experiment&q=Is the spoon left or right of the cup?" });
    assert.equal(await answerTo(page), "right");
    assert.equal(await page.getByTestId("capsule").count(), 8);
    await button(page, "Under the hood").click();
    await button(page, "photo_cues").click();

    await reply(page, "the spoon");
    await page.getByLabel("Object to force it onto").selectOption("0");
    await page.getByTestId("finding").waitFor();
    assert.notDeepEqual(await boxes(page, "predicted", 1), await boxes(page, "predicted", 0));

    await page.getByLabel("Object to cover").selectOption("0");
    await button(page, "Not now").click();
    assert.equal(await answerTo(page, "the spoon"), "1 object");
  });
});

describe("a visitor’s photo", () => {
  const status = (status, body) => (reply) => Object.assign(reply, { status, body });
  const cutShort = (reply, response) => {
    reply.isHeld = true;
    response.writeHead(206, { "content-length": reply.body.length }).write(reply.body.subarray(0, 99), () => response.destroy());
  };
  /** What to do to each of the next replies. */
  const faults = [];
  let requests = 0;
  const intercept = servingEncoder((reply, number, response) => ((requests = number), faults.shift()?.(reply, response)));
  const open = site({ host: { folder: DIST, intercept } });

  it("is read by the real encoder, after a download that is agreed to and fails in every way", async (test) => {
    const page = await open(test);
    await upload(page, CAT, "cat.jpg");
    await button(page, "Download 358 MB").waitFor();
    assert.equal(requests, 0);

    const damage = (reply) => (reply.body[99] ^= 1);
    for (const [fault, cause] of [[status(403, ""), /answered 403/], [status(429, ""), /too many requests.*Wait/], [status(200, "<!doctype html>"), /sent a page in its place/], [damage, /piece 1 is damaged/], [cutShort, /interrupted/]]) {
      faults.push(fault, fault, fault);
      await fetchEncoder(page);
      await page.getByRole("alert").filter({ hasText: cause }).waitFor();
      assert.match(await alert(page), /^The photo encoder could not be fetched/);
    }
    // A piece that fails only twice needs no help.
    faults.push(undefined, cutShort, damage, undefined, undefined, (reply) => (reply.isHeld = true));
    await fetchEncoder(page);
    await page.getByText("24 of 358 MB").waitFor();
    while (faults.length > 0) await page.waitForTimeout(50);
    await button(page, "Cancel").click();
    await button(page, "Download the other 334 MB").waitFor();

    await button(page, "Scene 1").click();
    assert.equal(await reply(page, "Is there a cube?"), "yes");

    await page.reload();
    await upload(page, CAT, "cat.jpg");
    await ask(page, "What animal is this?");
    await fetchEncoder(page);
    await page.getByRole("heading", { name: "Photo model answers" }).waitFor();
    assert.equal(await answerTo(page, "What animal is this?"), "cat");
    assert.equal(requests, 43 + 5 * 3 + 3);

    await page.getByText("takes 97 MB").waitFor();
    await button(page, "Remove it").click();
    await button(page, "Remove it").waitFor({ state: "hidden" });
  });

  it("is read with the copy that the first release kept, which shrinks", async (test) => {
    const page = await open(test);
    await keepAsReleased(page);
    await page.reload();
    await page.getByText("takes 358 MB").waitFor();
    const before = requests;
    await upload(page, CAT, "cat.jpg");
    await ask(page, "What animal is this?");
    await button(page, "Use the photo model").click();
    await page.getByRole("heading", { name: "Photo model answers" }).waitFor();
    await page.getByText("takes 97 MB").waitFor();
    assert.deepEqual([await answerTo(page, "What animal is this?"), requests], ["cat", before]);
  });
});

describe("a site with its own copy of the encoder", () => {
  const folder = siteWithEncoder();
  const open = site({ webgpu: true, host: { folder } });

  it("has it in small pieces, under 100 MB in all", () => {
    const sizes = readdirSync(join(folder, "photo-encoder")).map((name) => statSync(join(folder, "photo-encoder", name)).size);
    assert.ok(sizes.length === 43 && Math.max(...sizes) < 5e6 && sizes.reduce((sum, size) => sum + size) < 100e6, `${sizes}`);
  });

  it("reads a photo in a worker, which can be cancelled and keeps no other question waiting", async (test) => {
    // The reading cannot end while its worker's script is held back.
    let [release, isHeld] = [undefined, false];
    const held = new Promise((resolve) => (release = resolve));
    const prepare = (page) => page.route("**/worker.js", async (route) => (isHeld && (await held), route.continue().catch(() => {})));
    const page = await open(test, { prepare });
    const reading = page.getByText("Reading your photo");
    await upload(page, CAT, "cat.jpg");
    await ask(page, "What animal is this?");
    await page.getByText(/from this site.*400 MB of memory/).waitFor();
    isHeld = true;
    await button(page, "Download 97 MB").click();
    await reading.waitFor();
    await button(page, "Cancel").click();
    await reading.waitFor({ state: "detached" });
    await button(page, "Use the photo model").click();
    await reading.waitFor();

    await button(page, "Photo: coffee").click();
    assert.equal(await reply(page, "Is there a spoon?"), "yes");
    assert.ok(await reading.isVisible());
    release();
    await reading.waitFor({ state: "detached" });
    assert.equal(await answerTo(page, "Is there a spoon?"), "yes");
    await upload(page, CAT, "cat.jpg");
    await ask(page, "What animal is this?");
    await button(page, "Use the photo model").click();
    await page.getByRole("heading", { name: "Photo model answers" }).waitFor();
    assert.equal(await answerTo(page, "What animal is this?"), "cat");
  });

  it("fetches again a piece that was damaged on the device", async (test) => {
    const page = await open(test, { query: "?backend=cpu" });
    const name = readdirSync(join(folder, "photo-encoder")).sort()[1];
    await page.evaluate(async (name) => (await caches.open("reasonscope-photo-encoder")).put(`/reasonscope-photo-encoder/${name}`, new Response("rust")), name);
    await upload(page, CAT, "cat.jpg");
    await ask(page, "What animal is this?");
    await button(page, "Download the other 95 MB").click();
    await button(page, "Download the other 3 MB").click();
    await page.getByRole("heading", { name: "Photo model answers" }).waitFor();
    assert.equal(await answerTo(page, "What animal is this?"), "cat");
  });
});
