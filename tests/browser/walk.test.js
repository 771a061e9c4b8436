// A seeded random walk through the page, on a network that fails and is slow. Whatever it shows is checked
// against a calm page that is simply given the same link.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { DIST, answerTo, button, cubeScene, site, upload } from "./harness.js";

const ACTIONS = 300;
/** Long enough for the page to admit the delay. */
const SLOW_MS = 2000;
const MODELS = ["snmn-caps", "snmn", "mac-caps", "mac", "lg-cosatt", "lg-bisatt", "iep"];
const QUESTIONS = ["How many cubes are there?", "What color is the cube?", "Is there a red thing?", "How many things are there?", "the spheres"];

/** Numbers below a limit, from Park and Miller's generator. */
const seeded = (state) => (limit) => (state = (state * 48271) % 2147483647) % limit;

/** Everything is read in one task, so that it is of one moment. */
function look() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const { dataset, textContent } = document.querySelector("[data-testid=answer]");
  return {
    isBusy: document.querySelector("main").classList.contains("busy"),
    hasAnswer: textContent !== "",
    answered: dataset.question,
    menus: {
      q: document.getElementById("question").value,
      model: document.getElementById("model").value,
      scene: all(".gallery [aria-pressed=true]").map((it) => it.ariaLabel.replace("Scene ", ""))[0] ?? "upload",
    },
    result: texts(".answer h2, .verdict, .truth, .finding, .steps .module"),
    link: location.search,
  };
}

describe("a random walk", () => {
  const host = { folder: DIST };
  const [open, openCalm] = [site({ host }), site()];

  it(`never shows another state's answer, verdict or link in ${ACTIONS} actions`, async (test) => {
    const [below, faultBelow] = [seeded(17), seeded(18)];
    const pick = (list) => list[below(list.length)];
    const page = await open(test);
    await answerTo(page);
    host.intercept = ({ url }, response) => {
      const [file] = url.match(/weights\/.*/) ?? [];
      const fault = file && ["fails", "is slow"][faultBelow(4)];
      if (fault === "fails") setTimeout(() => response.writeHead(503).end(), faultBelow(200));
      if (fault === "is slow") setTimeout(() => response.end(readFileSync(join(DIST, file))), SLOW_MS);
      return Boolean(fault);
    };

    const uploads = Object.fromEntries(["red", "blue"].map((color) => [color, cubeScene(color)]));
    const calm = { gallery: await openCalm(test) };
    for (const [color, png] of Object.entries(uploads)) {
      await upload((calm[color] = await openCalm(test)), png);
      await answerTo(calm[color], "How many things are there?");
    }
    const expected = async (image, link) => {
      const go = (link) => (history.replaceState(history.state, "", link), dispatchEvent(new PopStateEvent("popstate")));
      await calm[image].evaluate(go, link);
      await answerTo(calm[image]);
      return (await calm[image].evaluate(look)).result;
    };
    /** By the picture itself: the colour of the cube in its middle. */
    const shownUpload = async () => {
      const context = new OffscreenCanvas(480, 320).getContext("2d");
      context.drawImage(await createImageBitmap(await (await fetch(document.querySelector(".stage img").src)).blob()), 0, 0);
      const [red, , blue] = context.getImageData(240, 130, 1, 1).data;
      return red > blue ? "red" : "blue";
    };

    const click = (locator) => locator.evaluateAll((found) => found[0]?.click());
    const tool = (name) => click(button(page, name));
    const actions = {
      scene: async () => (await tool("Images"), click(button(page, `Scene ${1 + below(6)}`))),
      upload: () => upload(page, pick(Object.values(uploads))),
      question: () => page.locator("#question").fill(pick(QUESTIONS)).then(() => page.keyboard.press("Enter")),
      model: () => page.locator("#model").selectOption(pick(MODELS)),
      versus: async () => {
        const first = await page.locator("#model").inputValue();
        await page.locator("#versus").selectOption(pick(["", ...MODELS.filter((model) => model !== first)]));
      },
      experiment: async () => (await tool("Experiment"), click(page.locator(".struck").nth(below(12)))),
      cover: async () => (await tool("Experiment"), tool("Add a cover")),
      back: async () => {
        const goBack = () => navigation.canGoBack && navigation.back().finished.then(() => {}, () => {});
        // An entry from before a reload may load the page anew, which ends the script that asked for it.
        await page.evaluate(goBack).catch((error) => assert.match(error.message, /context was destroyed/));
        await page.locator("main").waitFor();
      },
      cancel: () => tool("Back to the last answer"),
      // Weights are fetched once a visit.
      reload: () => below(3) === 0 && page.reload().then(() => page.locator("main").waitFor()),
    };

    const [taken, seen] = [[], { answers: 0, failures: 0, waits: 0 }];
    while (taken.length < ACTIONS) {
      taken.push(pick(Object.keys(actions)));
      await actions[taken.at(-1)]();
      // Every third action follows the last at once.
      if (below(3) === 0) continue;
      await page.locator("main:not(.busy), main[data-delayed]").waitFor();
      const { isBusy, hasAnswer, answered, menus, result, link } = await page.evaluate(look);
      const where = `after ${taken.length} actions, ending ${taken.slice(-5)}, at ${link}`;
      if (isBusy) {
        seen.waits++;
        const [title] = await page.locator("#model option:checked").allTextContents();
        assert.ok(!hasAnswer || result[0].startsWith(title), where);
        continue;
      }
      const inLink = Object.fromEntries(Object.keys(menus).map((name) => [name, new URLSearchParams(link).get(name)]));
      assert.deepEqual(inLink, menus, where);
      seen[hasAnswer ? "answers" : "failures"]++;
      if (!hasAnswer) {
        assert.deepEqual([...new Set(result)], ["No answer yet", ""], where);
        continue;
      }
      assert.equal(answered, menus.q, where);
      const calmResult = await expected(menus.scene === "upload" ? await page.evaluate(shownUpload) : "gallery", link);
      assert.deepEqual(result, calmResult, where);
    }
    test.diagnostic(JSON.stringify(seen));
    assert.ok(seen.answers >= 25 && seen.failures > 0 && seen.waits > 0, JSON.stringify(seen));
  });
});
