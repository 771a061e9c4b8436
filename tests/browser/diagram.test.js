// The diagram, its worked examples, the first screen and the article.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { ROOT, answerTo, ask, button, parameter, saved, site } from "./harness.js";
import { instrument } from "./instruments.js";

const block = (page, id) => page.locator(`[data-block=${id}]`);
const blockIds = (page) => page.locator("[data-block]").evaluateAll((all) => all.map((it) => it.dataset.block).join(" "));
const sum = (numbers) => numbers.reduce((a, b) => a + b);
const dot = (left, right) => sum(left.map((value, index) => value * right[index]));

/** The rows of each table on screen, by its caption. */
async function tables(page) {
  await page.locator("#numbers[aria-busy=false]").getByTestId("stage").first().waitFor();
  const numbers = (row) => [...row.querySelectorAll("td")].map((cell) => Number(cell.textContent.replace("−", "-")));
  const read = `Object.fromEntries([...document.querySelectorAll("[data-table]")].map((it) => [it.dataset.table, [...it.tBodies[0].rows].map(${numbers})]))`;
  return page.evaluate(read);
}

/** The screen has three decimals, and a sum of products adds up their errors. */
function assertClose(got, shown, what, slack = 0.02) {
  const [left, right] = [got, shown].map((numbers) => [numbers].flat(2));
  assert.equal(left.length, right.length, what);
  left.forEach((value, index) => assert.ok(Math.abs(value - right[index]) <= slack * Math.max(1, Math.abs(value)), `${what}: ${left} against ${right}`));
}

async function assertCapsuleAddsUp(page) {
  const shown = await tables(page);
  const [j, i] = await Promise.all([/^Upper capsule/, /^Lower capsule/].map(async (label) => Number(await page.getByLabel(label).inputValue())));
  const vote = shown.weights.map((row) => [0, 1, 2, 3].map((column) => dot(row, shown["lower pose"].map((it) => it[column]))));
  const [votes, fractions, shares] = [shown["votes, a row each"], shown.fraction.flat(), shown["share of each lower capsule i"][2]];
  assertClose([vote.flat(), vote.flat()], [shown.vote.flat(), votes[i]], "the vote");

  const pose = votes[0].map((_, entry) => dot(fractions, votes.map((row) => row[entry])));
  assertClose(pose, shown["upper pose"], "the pose");
  assertClose(fractions.map((fraction) => fraction * sum(shares)), shares, "the shares");
  const [[costs], [[beta, gamma, lambda]]] = [shown["of each upper capsule"], shown.constants];
  const spreads = pose.map((mean, entry) => Math.log(0.05 + dot(fractions, votes.map((row) => (row[entry] - mean) ** 2))) / 2);
  assertClose((beta + sum(spreads)) * sum(shares), costs[j], "the cost", 0.15);
  const savings = costs.map((cost) => sum(costs) / costs.length - cost);
  const activation = 1 / (1 + Math.exp(-lambda * (gamma + savings[j] / Math.sqrt(dot(savings, savings) / costs.length))));
  assertClose(activation, shown.activation[0][2], "the activation", 0.003);

  const [mask] = shown.mask;
  assertClose(mask.length * mask[j], shown.factor, "the factor");
  const masked = [...pose, activation].map((value) => shown.factor[0][0] * value);
  assertClose(masked, shown["masked capsule"], "the masked capsule", 0.05);
  const [[gain, length, offset, bound]] = shown["scale and offset"];
  const [terms] = shown["each type’s term"];
  assertClose((gain / length) * dot(shown["masked capsule"].flat(), shown.probe.flat().map((p, at) => p * shown.readout.flat()[at])), terms[j], "the term");
  const score = offset + sum(terms);
  assertClose(bound ? bound * Math.tanh(score / bound) : score, shown["in the step’s map"][0][0], "the score");
}

for (const webgpu of [true, false]) {
  describe(`worked examples ${webgpu ? "on WebGPU" : "on the CPU"}`, () => {
    const open = site({ webgpu });

    it("have the numbers of one capsule cell, and cost no dispatch", async (test) => {
      const page = await open(test, { query: "?step=1", prepare: (page) => page.addInitScript(instrument) });
      await answerTo(page);
      assert.match(await page.getByTestId("backend").textContent(), webgpu ? /on WebGPU/ : /on the CPU/);
      const dispatches = () => page.evaluate(() => window.counted.dispatches);
      const before = await dispatches();
      await block(page, "capsules").click();
      await assertCapsuleAddsUp(page);
      await page.getByLabel(/^Upper capsule/).selectOption("1");
      await assertCapsuleAddsUp(page);
      assert.equal(await dispatches(), before);
      if (webgpu) return;
      await button(page, "As published").click();
      await answerTo(page);
      await page.getByTestId("step").first().click();
      await assertCapsuleAddsUp(page);
    });

    it("have the numbers of one LG-Conv cell", async (test) => {
      const page = await open(test, { query: "?model=lg-cosatt&q=How many other things are the same color as the small ball?&step=5&block=module&pick=2.3.7" });
      const shown = await tables(page);
      const [offers, guidance] = [shown.offers.flat(), shown.guidance.flat()];
      assertClose(dot(shown.weights.flat(), shown.neighbor.flat()), offers[2], "the offer");
      const gaps = shown["own guide"].flat().map((value, at) => value - shown["neighbor’s guide"].flat()[at]);
      assertClose(Math.exp(-dot(gaps, gaps) / 2), guidance[2], "the guidance", 0.005);
      assertClose(shown.bias[0][0] + dot(offers, guidance), shown.sum, "the sum");
      assert.ok(Math.min(...guidance) < 0.5 && Math.max(...offers.map(Math.abs)) > 0.1, "guidance matters here");
    });

    if (webgpu) return;
    it("have W, G and their product for any cell of LG-NMN as published", async (test) => {
      const page = await open(test, { query: "?model=paper-lg-cosatt&q=the cubes&step=2&block=guidance&pick=.3.7" });
      const shown = await tables(page);
      const [weights, guidance, offers] = [shown.weights, shown.guidance, shown.offers].map((table) => table.flat());
      assertClose(shown.distances.flat().map((distance) => Math.exp(-distance / 2)), guidance, "the guidance", 0.005);
      assertClose(weights.map((weight, tap) => weight * guidance[tap]), shown["guided weights"].flat(), "the product");
      assertClose(shown.bias[0][0] + dot(offers, guidance), shown.sum, "the sum");
      assert.ok(weights.length === 9 && guidance[4] === 1 && Math.min(...guidance) < 0.9, "guidance matters here");
    });
  });
}

describe("the diagram", () => {
  const open = site();

  it("has each model's own blocks, and opens every one of them", async (test) => {
    const page = await open(test, { query: "?open=diagram" });
    for (const [model, ids] of Object.entries({
      snmn: "image features cells words lstm query modules map stack answer",
      "mac-caps": "image features capsules words lstm query mask read map memory answer",
      iep: "image objects features words program guidance module map answer",
    })) {
      await page.getByLabel("Model", { exact: true }).selectOption(model);
      await answerTo(page);
      assert.equal(await blockIds(page), ids);
      for (const id of ids.split(" ")) {
        await block(page, id).click();
        const title = await block(page, id).locator(".name").textContent();
        await page.getByTestId("numbers").getByRole("heading", { name: title.split(",")[0], exact: true }).waitFor();
      }
    }
    await button(page, "Photo: cat").click();
    await answerTo(page, "What animal is this?");
    await block(page, "mask").click();
    await page.getByTestId("stage").nth(5).waitFor();
  });

  it("works by keyboard, keeps its state in the link, and leads to the code", async (test) => {
    const page = await open(test, { query: "?step=1" });
    await answerTo(page);
    const stack = () => block(page, "stack").innerHTML();
    const first = await stack();
    await button(page, "LSTM block").focus();
    for (const key of ["Tab", "Enter", "ArrowRight"]) await page.keyboard.press(key);
    await page.locator("[data-block=query] [aria-pressed=true]:focus").waitFor();
    assert.notEqual(await stack(), first);
    await page.reload();
    const shown = await tables(page);
    assert.deepEqual([parameter(page, "block"), parameter(page, "step")], ["query", "2"]);
    const raised = shown.likeness.flat().map((cosine) => Math.exp(10 * cosine));
    assertClose(raised.map((it) => it / sum(raised)), shown.attention, "the attention");
    assert.ok((await page.getByTestId("numbers").locator("math .of-words").count()) > 2);
    await page.getByText("Rust: snmn/controller.rs").click();
    assert.equal(await page.getByTestId("numbers").locator("pre").textContent(), readFileSync(join(ROOT, "src/models/snmn/controller.rs"), "utf8"));
  });

  it("is saved as SVG and PNG, with text as text", async (test) => {
    const page = await open(test, { query: "?versus=lg-cosatt" });
    const question = "Is there a <b>cube</b> & a ball?";
    await ask(page, question);
    await answerTo(page, question);
    await button(page, "Share").click();
    const svg = String(await saved(page, button(page, "Diagram as SVG")));
    const inspect = (svg) => {
      const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
      return [parsed.querySelector("title").textContent, ...[".block", "b, parsererror"].map((it) => parsed.querySelectorAll(it).length)];
    };
    assert.deepEqual(await page.evaluate(inspect, svg), [question, 20, 0]);
    assert.doesNotMatch(svg, /blob:|var\(/);
    const png = await saved(page, button(page, "Diagram as PNG"));
    assert.equal(png.readUInt32BE(16), 2 * Number(svg.match(/width="(\d+)"/)[1]));
  });
});

describe("the first screen", () => {
  const open = site();

  it("has the image, the question, the answer and, largest, the reasoning, at 1280 × 720", async (test) => {
    const page = await open(test, { device: { viewport: { width: 1280, height: 720 } } });
    for (const training of ["Coached", "As published"]) {
      await button(page, training).click();
      for (const index of [0, 2, 4]) {
        const [model] = await page.getByLabel("Model", { exact: true }).selectOption({ index });
        await answerTo(page);
        const places = await Promise.all([".reasoning", ".stage", ".dialogue", ".upload"].map((part) => page.locator(part).boundingBox()));
        assert.ok(places.every(({ y, height }) => y + height <= 720), `${model}: ${JSON.stringify(places)}`);
        const [reasoning, ...others] = places.map(({ width, height }) => width * height);
        assert.ok(reasoning > sum(others), model);
      }
    }
  });

  it("has the answer on a phone, and controls that a finger can hit", async (test) => {
    const page = await open(test, { device: { viewport: { width: 390, height: 844 } } });
    await answerTo(page);
    const { y, height } = await page.getByTestId("truth").boundingBox();
    assert.ok(y + height < 844);
    const tooLow = (all) => all.filter((it) => it.getBoundingClientRect().height < 44).map((it) => it.outerHTML);
    assert.deepEqual(await page.locator(":is(button, select, summary, input, textarea):visible").evaluateAll(tooLow), []);
  });

  it("plays the steps once, unless motion is reduced or a link says what to show", async (test) => {
    const page = await open(test, { device: { reducedMotion: "no-preference" } });
    for (const step of [1, 2, 3, 4]) await page.locator(".stage .tag", { hasText: `step ${step}` }).waitFor();
    await button(page, "Play").waitFor();
    assert.ok((await page.locator(".flowing .pulse").count()) > 0);
    await page.reload();
    for (const still of [page, await open(test)]) {
      await answerTo(still);
      assert.deepEqual([await still.locator(".stage .tag").textContent(), await button(still, "Play").count()], ["SNMN-Caps, step 4", 1]);
    }
  });
});

describe("the article", () => {
  const open = site();

  it("runs its figures as they come into view, leaves the tool as it was, and opens one there", async (test) => {
    const page = await open(test, { query: "?scene=6" });
    await answerTo(page);
    // The article is drawn after the answer.
    await page.getByTestId("live-figure").first().waitFor({ state: "attached" });
    const figures = await page.getByTestId("live-figure").all();
    assert.equal(figures.length, 5);
    for (const figure of figures) {
      await figure.scrollIntoViewIfNeeded();
      await figure.getByRole("button", { name: /fetches/ }).evaluateAll((offers) => offers[0]?.click());
      await figure.locator("svg").first().waitFor();
    }
    assert.deepEqual([await answerTo(page), parameter(page, "scene")], ["cube", "6"]);
    assert.doesNotMatch(await page.locator("article").textContent(), /\$|\\/);
    await page.getByRole("link", { name: "work one such sum through" }).click();
    await page.getByTestId("stage").first().waitFor();
    await answerTo(page);
    assert.deepEqual([parameter(page, "model"), parameter(page, "block")], ["lg-cosatt", "module"]);
  });
});
