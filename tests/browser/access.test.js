// Small and large screens, light and dark, the keyboard, and axe-core's rules.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import axe from "axe-core";
import { answerTo, button, site } from "./harness.js";

const PHONE = { width: 360, height: 740 };
const PROJECTOR = { width: 1920, height: 1080 };

describe("access", () => {
  const open = site();

  async function assertUsable(page, view) {
    await answerTo(page);
    const audit = async () => {
      // A result is dimmed until it is current.
      await Promise.all(document.getAnimations().map((animation) => animation.finished));
      const { violations } = await window.axe.run({ resultTypes: ["violations"] });
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    };
    assert.deepEqual(await page.evaluate(audit), [], view);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth), 0, view);
  }

  for (const [viewport, colorScheme] of [[PHONE, "light"], [PROJECTOR, "dark"]]) {
    it(`has no serious finding and no sideways scrolling, ${viewport.width} pixels wide and ${colorScheme}`, async (test) => {
      const page = await open(test, { device: { viewport, colorScheme }, prepare: (page) => page.addInitScript(axe.source) });
      await assertUsable(page, "the first screen");
      await page.locator("[data-block=capsules]").click();
      await assertUsable(page, "a worked example");
      await button(page, "Close the block").click();
      for (const clicks of [["Edit the scene", "Inside the capsules"], ["Boxes and truth", "Under the hood"], ["Experiment", "red", "Add a cover", "Under the hood"], ["Share"], ["Close", "Lessons"]]) {
        for (const name of clicks) await button(page, name).click();
        await assertUsable(page, clicks.join(", "));
      }
      await page.getByRole("button", { name: /Programs/ }).click();
      await page.locator("aside[aria-busy=false]").waitFor();
      await assertUsable(page, "a lesson with a program");
      if (viewport === PHONE) return;
      await button(page, "Present").click();
      await assertUsable(page, "presenting");
    });
  }

  it("follows the system's colours unless told otherwise, and dashes the true boxes", async (test) => {
    const page = await open(test, { device: { colorScheme: "dark" } });
    await answerTo(page);
    const style = (selector, name) => page.locator(selector).first().evaluate((element, name) => getComputedStyle(element)[name], name);
    const lightness = async () => Number((await style("body", "backgroundColor")).match(/\d+/)[0]);
    assert.ok((await lightness()) < 50);
    await page.getByLabel("Colors").selectOption("light");
    assert.ok((await lightness()) > 200);
    assert.equal(await style(".stage rect.predicted", "strokeDasharray"), "none");
    assert.notEqual(await style(".stage rect.true", "strokeDasharray"), "none");
  });

  it("reaches every control with Tab, and shows where the focus is", async (test) => {
    const page = await open(test, { query: "?tool=editor&open=capsules" });
    await answerTo(page);
    // Of the objects' handles, only the chosen one is a stop. The editor's first menu chooses another.
    // The article's figures gain controls as they come into view.
    const controls = page.locator(":is(button, select, input, summary, a, [role=button]):visible:not(:disabled, .handle[aria-pressed=false], .live *)");
    const count = await controls.count();
    const markFocused = () => {
      const focused = document.activeElement;
      if (getComputedStyle(focused.closest(".file") ?? focused).outlineStyle !== "none") focused.dataset.reached = "";
    };
    for (let press = 0; press < count + 25; press++) {
      await page.keyboard.press("Tab");
      await page.evaluate(markFocused);
    }
    assert.ok(count > 30);
    assert.deepEqual(await controls.evaluateAll((all) => all.filter((one) => !("reached" in one.dataset)).map((one) => one.outerHTML)), []);
  });
});
