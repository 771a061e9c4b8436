// Replays every lesson on the shipped weights, and opens lessons that a teacher has changed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { ROOT, alert, answerTo, ask, button, drop, parameter, saved, site } from "./harness.js";

const read = (file) => readFileSync(join(ROOT, "public/lessons", file), "utf8");
const NAMES = read("index.txt").trim().split("\n");

/** Nor may any of it be scrolled out of a part of itself. A page with no subject shows the top of its panel. */
function isSubjectInView() {
  const subject = document.querySelector(".subject") ?? document.querySelector("#depths > .tabs");
  const { top, bottom, right } = subject.getBoundingClientRect();
  const isCut = [...subject.querySelectorAll(".rows, .tables")].some((part) => part.scrollWidth > part.clientWidth + 1);
  return top >= 0 && bottom <= innerHeight && right <= innerWidth && !isCut;
}

describe("lessons", () => {
  const open = site();
  const panel = (page) => page.getByRole("complementary", { name: "Lesson" });
  const reach = async (page, heading) => {
    await page.locator("aside[aria-busy=false]").getByRole("heading", { name: heading, exact: true }).waitFor();
    await answerTo(page);
  };

  for (const [number, name] of NAMES.entries()) {
    it(`${name}: every figure is there, every claim holds, and the subject is in view on a projector`, async (test) => {
      const pages = read(`${name}.md`).split("\n## ").slice(1);
      assert.match(pages.at(-1), /^Try/);
      const page = await open(test, { query: "?mode=present", device: { viewport: { width: 1280, height: 720 } } });
      await button(page, "Lessons").click();
      await page.getByRole("dialog").getByRole("listitem").nth(number).getByRole("button").click();
      for (const text of pages) {
        const [heading] = text.split("\n");
        assert.match(text, /^claim:/m, `“${heading}” has no claim to check`);
        await reach(page, heading);
        assert.deepEqual(await panel(page).locator(".warning").allTextContents(), [], heading);
        assert.ok(!(await panel(page).locator("output").allTextContents()).includes("…"), heading);
        assert.equal(await page.getByRole("alert").count(), 0, heading);
        await page.waitForFunction(isSubjectInView);
        await panel(page).getByRole("button", { name: /Next|More lessons/ }).click();
      }
      await page.getByRole("dialog", { name: "Lessons" }).waitFor();
    });
  }

  it("opens from a link, lets the visitor wander, and goes Back a page", async (test) => {
    const page = await open(test, { query: `?lesson=${NAMES[0]}&page=2` });
    await answerTo(page);
    await panel(page).locator("output").first().filter({ hasNotText: "…" }).waitFor();
    const text = () => panel(page).getByRole("group").textContent();
    const second = await text();
    await button(page, "Next").click();
    await answerTo(page);
    assert.equal(parameter(page, "page"), "3");
    await page.goBack();
    await panel(page).filter({ hasText: second }).waitFor();
    await ask(page, "Is there a cube?");
    assert.equal(await answerTo(page, "Is there a cube?"), "yes");
    assert.equal(await text(), second);
    await button(page, "Set this page up again").click();
    assert.equal(await answerTo(page), "yellow");
  });

  it("takes a teacher's copy, fills it from the live run, and flags a claim that fails", async (test) => {
    const page = await open(test);
    await button(page, "Lessons").click();
    const original = String(await saved(page, page.getByRole("dialog").getByRole("link").first()));
    await page.keyboard.press("Escape");
    const own = "## Mine\nlink: ?scene=6&q=How many spheres are there?\nclaim: {answer} = 7\n\nIt counts {answer} <b>balls</b>.\n\n## ";
    await drop(page, { "mine.md": `\ufeff${original.replace("## ", own).replaceAll("\n", "\r\n")}` });
    await reach(page, "Mine");
    assert.equal(await panel(page).locator("p").first().textContent(), "It counts 2 <b>balls</b>.");
    assert.match(await panel(page).locator(".warning").textContent(), /expects \{answer\} = 7/);

    await drop(page, { "mine.md": "# Mine\n## One\n{anser}" });
    assert.match(await alert(page), /mine\.md.*line 3: \{anser\} is not a figure/);
  });

  it("takes Markdown with a picture beside the lessons, and dims all but its subject until the visitor wanders", async (test) => {
    const page = await open(test);
    await page.route("**/lessons/dot.svg", (route) => route.fulfill({ contentType: "image/svg+xml", body: '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>' }));
    await answerTo(page);
    await drop(page, { "mine.md": "# Mine\n## One\nfocus: steps\n*So* $\\alpha_i$ ![A dot](dot.svg) <img src=x> [more](https://example.org)" });
    await reach(page, "One");
    const text = panel(page).locator(".markdown");
    assert.deepEqual(await Promise.all(["em", "msub", "img", "a[target]"].map((tag) => text.locator(tag).count())), [1, 1, 1, 1]);
    await page.waitForFunction(() => document.querySelector(".markdown img").naturalWidth === 9);
    const filters = () => page.locator(".dialogue, .steps").evaluateAll((all) => all.map((it) => getComputedStyle(it).filter));
    assert.deepEqual(await filters(), ["grayscale(1)", "none"]);
    assert.equal(await page.locator(".subject q").textContent(), await page.getByRole("textbox", { name: "Question" }).inputValue());
    await button(page, "Scene 2").evaluate((it) => it.click());
    await answerTo(page);
    assert.deepEqual(await filters(), ["none", "none"]);
  });

  it("asks for a higher recall where a slider gives one", async (test) => {
    const page = await open(test, { query: "?lesson=right-for-the-wrong-reason&page=5" });
    await reach(page, "Try it");
    const recall = async () => parseInt(await page.getByTestId("grounding").last().locator("b").last().textContent());
    const before = await recall();
    await page.getByRole("slider", { name: "Threshold" }).fill("0.7");
    assert.ok((await recall()) > before);
  });

  it("has its figures after a reload on another scene", async (test) => {
    const page = await open(test, { query: "?lesson=what-a-step-is&page=2" });
    const text = () => page.locator("aside[aria-busy=false]").getByRole("group").textContent();
    const before = await text();
    await button(page, "Scene 2").click();
    await answerTo(page);
    const picture = await page.locator(".stage img").getAttribute("alt");
    await page.reload();
    assert.deepEqual([await text(), await page.locator(".stage img").getAttribute("alt")], [before, picture]);
  });

  it("names the line of a mistake that shows only in a run", async (test) => {
    const page = await open(test);
    const notes = () => panel(page).locator(".warning").allTextContents();
    await answerTo(page);
    await drop(page, { "mine.md": "# Mine\n## One\nclaim: {answer} == {truth}\n{step9.words}\n## Two\nlink: ?off=9" });
    await reach(page, "One");
    assert.deepEqual(await notes(), ["Line 4: {step9.words} is not in this page’s run."]);
    await button(page, "Next").click();
    await reach(page, "Two");
    assert.match(String(await notes()), /^Line 6: .*no capsule type 9/);
  });

  it("turns its pages by a clicker, whatever has the focus", async (test) => {
    const page = await open(test, { query: `?lesson=${NAMES[0]}&mode=present` });
    for (const [number, control] of [[2, "#question"], [3, "#model"]]) {
      await answerTo(page);
      await page.locator(control).press("PageDown");
      await panel(page).getByText(new RegExp(`^${number} of`)).waitFor();
    }
    assert.equal(await page.locator("#model").inputValue(), "snmn-caps");
  });

  it("is embedded with the panels that it opens and its question, and leaves its host where it is", async (test) => {
    const page = await open(test, { query: `?lesson=${NAMES.find((name) => read(`${name}.md`).includes("open=capsules"))}` });
    await answerTo(page);
    await button(page, "Share").click();
    await page.getByLabel("Text box and suggestions").uncheck();
    const code = await page.getByLabel("Embed code").inputValue();
    await page.route("**/host.html", (route) => route.fulfill({ contentType: "text/html", body: `<div style="height: 600px"></div>${code}<div style="height: 2000px"></div>` }));
    await page.goto(new URL("host.html", page.url()).href);
    const frame = page.frameLocator("iframe");
    await frame.locator("aside[aria-busy=false]").waitFor();
    await answerTo(frame);
    assert.deepEqual([await frame.getByTestId("asked").isVisible(), await frame.locator("#depths").isVisible(), await page.evaluate(() => scrollY)], [true, true, 0]);
  });
});
