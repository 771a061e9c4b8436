// Whatever the page shows belongs to the image, question and models on screen.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { alert, answerTo, button, cubeScene, cubeScenesFile, drop, parameter, site, upload } from "./harness.js";

const choose = (page, model) => page.getByLabel("Model", { exact: true }).selectOption(model);
const chosen = (page, menu) => page.locator(`#${menu} option:checked`).textContent();
const question = (page) => page.getByRole("textbox", { name: "Question" }).inputValue();

describe("a run that fails or stalls", () => {
  const open = site();

  it("leaves no answer, link or file of the run before, and can be tried again", async (test) => {
    const page = await open(test, { prepare: (page) => page.route("**/mac.safetensors", (route) => route.fulfill({ status: 503 })) });
    await answerTo(page);
    await choose(page, "mac");
    await button(page, "Scene 4").click();
    await button(page, "Try again").waitFor();
    assert.match(await alert(page), /mac\.safetensors.*503/);
    assert.deepEqual([await page.getByTestId("answer").textContent(), await page.getByTestId("truth").count(), await page.getByTestId("step").count()], ["", 0, 0]);
    await button(page, "Share").click();
    assert.equal(await page.getByLabel("Link", { exact: true }).inputValue(), page.url());
    assert.deepEqual([parameter(page, "scene"), parameter(page, "model"), await button(page, "Steps as SVG").isDisabled()], ["4", "mac", true]);
    await page.keyboard.press("Escape");
    await page.unrouteAll();
    await button(page, "Try again").click();
    await answerTo(page, await question(page));
  });

  it("says that it is waiting, and gives way to another model or to the last answer", async (test) => {
    const page = await open(test, { prepare: (page) => page.route("**/mac.safetensors", () => {}) });
    await answerTo(page);
    for (const leave of [() => button(page, "Back to the last answer").click(), () => choose(page, "snmn-caps")]) {
      await choose(page, "mac");
      await page.getByText("Waiting for MAC…").waitFor();
      assert.equal(await page.getByTestId("answer").textContent(), "");
      await leave();
      assert.deepEqual([await answerTo(page), await chosen(page, "model")], ["yellow", "SNMN-Caps"]);
    }
  });

  it("keeps the first model's answer while the second stalls, but not once the first is changed", async (test) => {
    const page = await open(test, { prepare: (page) => page.route(/\/(mac|snmn)\.safetensors/, () => {}) });
    await answerTo(page);
    await page.getByLabel("Compare with").selectOption("mac");
    await page.getByText(/^Waiting for/).waitFor();
    assert.equal(await page.getByTestId("answer").textContent(), "yellow");
    // With no timer left to admit a second delay, only the change itself can take that answer away.
    await page.evaluate(() => (window.setTimeout = () => 0));
    await choose(page, "snmn");
    await page.getByTestId("step").first().waitFor({ state: "detached" });
    assert.equal(await page.getByTestId("answer").textContent(), "");
  });
});

describe("what a change leaves behind", () => {
  const open = site();

  it("asks an upload a general question, with the models from before a sample photo", async (test) => {
    const page = await open(test, { query: "?model=mac&versus=snmn" });
    await button(page, "Photo: cat").click();
    await answerTo(page, "What animal is this?");
    await upload(page, cubeScene("red"));
    assert.equal(await answerTo(page, "How many things are there?"), "3");
    assert.deepEqual([await chosen(page, "model"), await chosen(page, "versus")], ["MAC", "SNMN"]);
  });

  it("dismisses the offer of the photo model, and then gives the warning that it stood for", async (test) => {
    const page = await open(test);
    await upload(page, await page.screenshot());
    await button(page, "Not now").click();
    await page.locator(".answer .warning").first().waitFor();
    assert.equal(await page.getByTestId("photo-offer").count(), 0);
  });

  it("puts each run's own warning under its own answer, and shows the experiment's capsules and equations", async (test) => {
    const page = await open(test, { query: "?q=What color is the weird cylinder?&drop=5&off=3&versus=mac&open=capsules" });
    await answerTo(page);
    const order = await page.locator(".answer").locator(".verdict, .warning").allTextContents();
    assert.deepEqual(order.map((text) => text.includes("weird")), [false, true, false]);
    const capsules = page.getByRole("region", { name: "Capsules of The experiment" }).getByTestId("capsule");
    assert.deepEqual([await capsules.nth(2).textContent(), await capsules.nth(2).locator("g").isVisible()], ["3off", false]);
    assert.equal(await chosen(page, "versus"), "The experiment");
    await button(page, "Under the hood").click();
    assert.match(await page.getByTestId("hood").last().locator("h2").textContent(), /^The experiment, step/);
    await page.getByLabel("Compare with").selectOption("mac");
    await page.getByRole("heading", { name: "MAC cannot tell" }).waitFor();
  });

  it("forgets “Always an expression” with its model, and compares no model with itself", async (test) => {
    const page = await open(test, { query: "?model=lg-cosatt&versus=lg-cosatt&task=refer" });
    await answerTo(page);
    assert.equal(await page.getByTestId("other-answer").count(), 0);
    await choose(page, "mac");
    assert.deepEqual([await answerTo(page), parameter(page, "task")], ["yellow", null]);
    assert.ok(await page.locator("#versus option[value=mac]").evaluate((option) => option.disabled));
  });

  it("keeps an upload, its truth and a lesson file through a reload, but not in a link", async (test) => {
    const page = await open(test);
    await answerTo(page);
    await drop(page, { "mine.md": "# Mine\n## One\nlink: ?q=What color is the cube?\nHello." });
    await answerTo(page, "What color is the cube?");
    await drop(page, { "mine.png": cubeScene("red"), "truth.json": cubeScenesFile("red") });
    assert.equal(await answerTo(page), "red");
    assert.match(await alert(page), /“truth\.json” describes “scene\.png”.*“mine\.png”/);
    await page.reload();
    assert.deepEqual([await answerTo(page), await page.getByRole("alert").count()], ["red", 0]);
    assert.match(await page.getByTestId("truth").textContent(), /✓ Right/);
    await page.getByText("Hello.").waitFor();
    assert.match(await alert(await open(test, { query: new URL(page.url()).search })), /which no link holds/);
  });
});
