// Training in the page, the slider through training, and the failure browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import axe from "axe-core";
import { ROOT, alert, answerTo, button, drop, parameter, saved, site } from "./harness.js";
import { pointFrom, run, survey } from "./laboratory.js";

const folder = mkdtempSync(join(tmpdir(), "reasonscope-"));
after(() => rmSync(folder, { recursive: true }));
const command = (...args) => execFileSync(join(ROOT, "target/release/reasonscope"), args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
const json = (...args) => JSON.parse(command(...args, "--backend", "cpu", "--json"));

describe("the laboratory", () => {
  const open = site();

  it("is not fetched until it is opened, and can be fetched again after a failure", async (test) => {
    const asked = [];
    const page = await open(test, { prepare: (page) => page.on("request", (request) => asked.push(request.url())) });
    await answerTo(page);
    assert.deepEqual(asked.filter((url) => url.includes("/lab/")), []);
    await page.route("**/lab/*.wasm", (route) => route.abort(), { times: 1 });
    await button(page, "Laboratory").click();
    assert.match(await alert(page), /^Cannot load the laboratory/);
    await button(page, "Through training").click();
    await page.getByRole("slider", { name: "Training step" }).waitFor();
  });

  it("trains, pauses, and hands its weights to the page and to the command line", async (test) => {
    const page = await open(test, { query: "?open=train" });
    const card = run(page);
    await card.getByLabel("Coaching").check();
    await button(card, "Play").click();
    const first = await pointFrom(card, 0);
    const later = await pointFrom(card, 200);
    assert.ok(later.accuracy > first.accuracy + 20 && later.boxes > first.boxes, JSON.stringify([first, later]));
    await button(card, "Pause").click();
    writeFileSync(join(folder, "trained.safetensors"), await saved(page, button(card, "Save the weights")));

    const question = await page.getByLabel("Pinned question").inputValue();
    await button(card, "Question it").click();
    await answerTo(page, question);
    assert.match(parameter(page, "model"), /^own\.mac\./);
    assert.match(await page.locator("#model option:checked").textContent(), /^small-mac-coached-seed1-step\d+$/);
    await page.getByText("This answer as JSON").click();
    const inPage = JSON.parse(await page.getByTestId("trace").filter({ hasText: "{" }).textContent());
    const bytes = await page.locator(".stage img").evaluate(async ({ src }) => [...new Uint8Array(await (await fetch(src)).arrayBuffer())]);
    writeFileSync(join(folder, "pinned.png"), Buffer.from(bytes));
    const native = json("ask", "pinned.png", question, "--model", "mac", "--weights", "trained.safetensors");
    assert.equal(inPage.answer, native.answer);
    assert.ok(Math.abs(inPage.confidence - native.confidence) < 1e-3);

    await button(card, "Resume").click();
    await pointFrom(card, later.step + 200);
    await button(card, "Reset").click();
    assert.equal(await card.getByTestId("run-status").textContent(), "Not started.");
    assert.equal(await card.getByTestId("pinned-answer").count(), 0);
  });

  it("runs a second network beside the first, with the same figures for the same settings", async (test) => {
    const page = await open(test, { query: "?open=train" });
    await run(page).getByLabel("Network").selectOption("SNMN");
    await run(page).getByLabel("Capsules").check();
    await button(page, "Add a second run").click();
    const cards = [run(page), run(page, "Second run")];
    await cards[1].getByLabel("Coaching").uncheck();
    for (const card of cards) await button(card, "Play").click();
    for (const card of cards) await pointFrom(card, 75);
    const curves = await page.locator(".chart").first().locator("polyline").evaluateAll((all) => all.map((it) => it.getAttribute("points").split(" ").slice(0, 3)));
    assert.equal(curves.length, 2);
    assert.deepEqual(curves[0], curves[1]);
  });

  it("slides through the published pairs' training", async (test) => {
    const page = await open(test, { query: "?open=history" });
    const maps = async () => {
      await run(page, "SNMN-Caps (as published)").getByTestId("pinned-answer").waitFor();
      return page.locator(".pinned-steps").last().innerHTML();
    };
    const early = await maps();
    assert.equal(await page.locator(".chart polyline").count(), 4);
    await page.getByRole("slider", { name: "Training step" }).fill("1");
    await page.getByText("Step 2000 of 5600").waitFor();
    assert.notEqual(await maps(), early);
    await button(page, "Question these two").click();
    await page.getByTestId("other-answer").waitFor();
    assert.deepEqual(await page.locator("#model option:checked, #versus option:checked").allTextContents(), ["paper-snmn-step2000", "paper-snmn-caps-step2000"]);
  });

  it("has eval's totals on dropped files, opens a row, and exports its text as text", async (test) => {
    command("generate", "--out", "set", "--scenes", "6", "--seed", "4");
    const file = JSON.parse(readFileSync(join(folder, "set/questions.json")));
    Object.assign(file.questions[3], { question: "=1+1 cubes <b>?</b>", answer: "purple" });
    writeFileSync(join(folder, "set/questions.json"), JSON.stringify(file));
    const paths = ["scenes.json", "questions.json", "question2bboxes.json", ...readdirSync(join(folder, "set/images")).map((name) => `images/${name}`)];

    const page = await open(test);
    await answerTo(page);
    await page.locator("input[type=file]").first().setInputFiles(paths.map((path) => join(folder, "set", path)));
    await page.getByText(/Images: 6\./).waitFor();
    await page.getByLabel("Second model").selectOption("MAC");
    const totals = await survey(page);
    for (const [family, ending] of [["All", ""], ["zero hop", ", family zero_hop"]]) {
      const reports = ["snmn-caps", "mac"].map((model) => json("eval", "--data", "set", "--model", model));
      const figures = reports.flatMap((it) => [it[`accuracy${ending}`], it[`snapped boxes, strict${ending}: F1`]]);
      assert.deepEqual(totals[family], [String(figures[0].of), ...figures.map(({ percent }) => percent.toFixed(1))]);
    }

    const csv = String(await saved(page, button(page, "Export all as CSV"))).trim().split("\n");
    assert.equal(csv.length, 61);
    assert.match(csv[4], /^3,scene_000000\.png,'=1\+1 cubes <b>\?<\/b>,/);
    await button(page, file.questions[3].question).click();
    await answerTo(page, file.questions[3].question);
    assert.deepEqual(["scene", "model", "versus"].map((name) => parameter(page, name)), ["upload", "snmn-caps", "mac"]);
  });

  it("names a file that it cannot read", async (test) => {
    const page = await open(test, { query: "?open=failures" });
    await button(page, "Run").waitFor();
    await drop(page, { "my questions.json": "[1, 2" });
    await page.getByText(/my questions\.json/).waitFor();
    await button(page, "Run").click();
    assert.match(await alert(page), /“my questions\.json”: it is not a CLEVR questions file/);
  });

  it("can be cancelled on fresh scenes, and narrows its list by a cell of the confusion table", async (test) => {
    const page = await open(test, { query: "?open=failures", device: { viewport: { width: 360, height: 740 } }, prepare: (page) => page.addInitScript(axe.source) });
    await page.getByRole("combobox", { name: "Questions" }).selectOption("20000");
    await button(page, "Run").click();
    await page.getByTestId("confusion").waitFor();
    await button(page, "Cancel").click();
    assert.match(await page.getByTestId("survey-status").textContent(), /^Stopped after \d+0 of 20000/);
    const cell = page.getByTestId("confusion").getByRole("button").first();
    const [, truth, count] = (await cell.getAttribute("aria-label")).match(/^True (\w+), .*: (\d+)$/);
    await cell.click();
    const truths = await page.getByTestId("rows").locator("tbody td:nth-child(2)").allTextContents();
    assert.deepEqual(truths, Array(Math.min(count, 20)).fill(truth));

    const row = page.getByTestId("rows").locator("tbody tr").first();
    await row.getByRole("button").click();
    assert.equal(`${await answerTo(page, await row.getByRole("button").textContent())}`, (await row.locator("td").nth(2).textContent()).slice(2));

    for (const tab of [undefined, "Train your own", "Through training"]) {
      if (tab) await button(page, tab).click();
      const { violations } = await page.evaluate(() => window.axe.run("#depths", { resultTypes: ["violations"] }));
      assert.deepEqual(violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth), 0, tab);
    }
  });
});
