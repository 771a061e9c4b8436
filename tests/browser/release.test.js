// Links, a saved scene and lessons from version 0.1.0. tests/release/README.md has the rules.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { ROOT, alert, answerTo, boxes, button, drop, parameter, saved, site } from "./harness.js";

const read = (name) => readFileSync(join(ROOT, "tests/release/fixtures/page", name), "utf8");
const LINKS = JSON.parse(read("links.json"));
const { gallery: GALLERY, lessons: LESSONS, made: MADE, trace: TRACE_FIELDS } = JSON.parse(read("contents.json"));

const picture = (page) => page.locator(".stage img").first().getAttribute("alt");
const otherAnswer = (page) => page.getByTestId("other-answer").textContent();
const colorScheme = (page) => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);
const lessonPanel = (page) => page.getByRole("complementary", { name: "Lesson" });

/**
 * Goes to a link as Back does, with no new load, and returns the answer. The page writes its state back
 * to the address and leaves out what it does not know, so what stays there has been understood.
 */
async function follow(page, query) {
  await answerTo(page);
  await page.evaluate((query) => {
    history.pushState(null, "", `${query}&unheard-of=1`);
    dispatchEvent(new PopStateEvent("popstate"));
  }, query);
  await page.waitForFunction(() => !location.search.includes("unheard-of"));
  return answerTo(page);
}

function assertKept(page, query) {
  for (const [name, value] of new URLSearchParams(query)) assert.equal(parameter(page, name), value, `${name} in ${query}`);
}

/** Follows one of the release's links, which must open whole. */
async function followWhole(page, name) {
  const answer = await follow(page, LINKS[name]);
  assert.deepEqual(await page.getByRole("alert").allTextContents(), [], name);
  assertKept(page, LINKS[name]);
  return answer;
}

/** Opens a lesson file, and checks each of its pages. */
async function replay(page, name) {
  await drop(page, { [name]: read(name) });
  for (const [index, [, heading]] of [...read(name).matchAll(/^## (.*)/gm)].entries()) {
    if (index > 0) await button(lessonPanel(page), "Next").click();
    await page.locator("aside[aria-busy=false]").getByRole("heading", { name: heading, exact: true }).waitFor();
    await answerTo(page);
    const figures = await lessonPanel(page).locator("output").allTextContents();
    assert.ok(figures.length > 0 && !figures.includes("…"), `${heading}: ${figures}`);
    assert.deepEqual(await lessonPanel(page).locator(".warning").allTextContents(), [], heading);
  }
}

describe("the release", () => {
  const open = site();

  it("opens a link with a scene code, and the scene that was saved from it", async (test) => {
    const page = await open(test, { query: `${LINKS.made}&v=1` });
    const scene = async () => [await picture(page), await boxes(page, "true")];
    assert.equal(await answerTo(page), "cube");
    assertKept(page, LINKS.made);
    assert.deepEqual(await scene(), MADE);
    assert.equal(await colorScheme(page), "dark");
    assert.equal(await page.getByTestId("backend").textContent(), "Running on the CPU");
    assert.equal(await page.getByRole("button", { name: /^Move the/ }).count(), 6);

    const asked = new URLSearchParams(LINKS.made);
    asked.set("scene", "2");
    await follow(page, `?${asked}`);
    await drop(page, { "scene.json": read("scene.json") });
    await page.waitForFunction(() => location.search.includes("scene=made."));
    await answerTo(page);
    assert.equal(await picture(page), MADE[0]);
    const again = JSON.parse(await saved(page, button(page, "Save"))).scenes[0];
    const rounded = (value) => JSON.stringify(value, (_, part) => (typeof part === "number" ? Math.round(1000 * part) : part));
    // The release gave every scene one name, by which any upload of that name was taken for it.
    assert.match(again.image_filename, /^scene_\w+\.png$/);
    for (const [field, value] of Object.entries({ ...JSON.parse(read("scene.json")).scenes[0], image_filename: again.image_filename })) {
      assert.equal(rounded(again[field]), rounded(value), field);
    }
  });

  it("opens links to experiments, boxes and panels", async (test) => {
    const page = await open(test);
    for (const [name, answers] of Object.entries({ drop: ["2", "6"], cover: ["2", "0"], force: ["red", "blue"], edit: ["2 objects", "3 objects"] })) {
      assert.deepEqual([await followWhole(page, name), await otherAnswer(page)], answers, name);
    }
    assert.equal(await followWhole(page, "off"), "2");
    assert.match(await page.getByTestId("finding").textContent(), /type 3.*type 5/);
    await page.getByTestId("capsule").first().waitFor();

    assert.deepEqual([await followWhole(page, "boxes"), await otherAnswer(page)], ["cube", "cube"]);
    assert.deepEqual(await page.locator(".stage .tag").allTextContents(), ["MAC-Caps, step 1", "SNMN, step 1"]);
    assert.deepEqual([await page.getByLabel("Opacity α").inputValue(), await page.getByLabel("Threshold", { exact: true }).inputValue()], ["12", "0.35"]);
    assert.equal(await colorScheme(page), "light");
    await page.getByTestId("hood").first().waitFor();

    assert.equal(await followWhole(page, "models"), "yes");
    await page.getByTestId("surveyed-answer").nth(6).waitFor();
    await button(page, "Share").click();
    const trace = JSON.parse(await saved(page, button(page, "Trace as JSON")));
    assert.deepEqual(TRACE_FIELDS.filter((field) => !(field in trace)), []);
  });

  it("opens links that present or embed, and names those that it cannot open", async (test) => {
    const page = await open(test);
    const typeSize = () => page.evaluate(() => parseFloat(getComputedStyle(document.body).fontSize));
    const parts = [
      page.getByLabel("Compare with"),
      page.getByRole("textbox", { name: "Question" }),
      button(page, "Scene 1"),
      page.getByTestId("step-detail"),
      page.getByTestId("step").first(),
      page.getByRole("region", { name: "In depth" }),
    ];
    const shown = () => Promise.all(parts.map((part) => part.isVisible()));
    await answerTo(page);
    assert.deepEqual(await shown(), parts.map(() => true));
    const normal = await typeSize();
    assert.equal(await followWhole(page, "embed"), "yellow");
    assert.deepEqual(await shown(), parts.map(() => false));
    assert.equal(await followWhole(page, "present"), "yellow");
    assert.ok((await typeSize()) > normal);

    for (const [query, cause] of [["?scene=upload", /upload/], ["?v=999&scene=2", /later version/]]) {
      await follow(page, query);
      assert.match(await alert(page), cause);
      assert.equal(parameter(page, "scene"), "1");
    }
  });

  it("finds each gallery scene, photo and lesson under its name", async (test) => {
    const page = await open(test);
    for (const [scene, description] of Object.entries(GALLERY)) {
      await follow(page, `?scene=${scene}`);
      assert.deepEqual([parameter(page, "scene"), await picture(page)], [scene, description]);
      assert.equal(parameter(page, "model"), scene.startsWith("photo.") ? "photo" : "snmn-caps");
    }
    for (const lesson of LESSONS) {
      await follow(page, `?lesson=${lesson}&page=2`);
      await lessonPanel(page).getByText(/^2 of \d+$/).waitFor();
      await page.waitForFunction((lesson) => location.search.includes(`lesson=${lesson}`), lesson);
      assert.deepEqual(await page.getByRole("alert").allTextContents(), [], lesson);
    }
    assert.equal(await follow(page, LINKS.lesson), "2");
    await page.waitForFunction(() => location.search.includes("lesson=programs"));
    assertKept(page, LINKS.lesson);
  });

  it("replays a lesson that was saved, and one with every figure", async (test) => {
    const page = await open(test);
    await answerTo(page);
    await replay(page, "lesson.md");
    await replay(page, "figures.md");
  });
});
