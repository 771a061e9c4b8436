// How fast the laboratory's default run learns, and how the failure browser scales. With
// REASONSCOPE_CHECK_SET, it also holds the browser's totals on that set against the command line's.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { ROOT, answerTo, button, site } from "../tests/browser/harness.js";
import { pointFrom, run, survey } from "../tests/browser/laboratory.js";
import { rounded } from "./figures.js";
import { megabytes, watchTasks } from "./watching.js";

const open = site();

it("the default run", async (test) => {
  const page = await open(test, { query: "?open=train" });
  await answerTo(page);
  await button(run(page), "Play").waitFor();
  const [longestTask, start, points] = [await watchTasks(page), performance.now(), []];
  await button(run(page), "Play").click();
  while (!(await run(page).getByText("Finished").count())) {
    const point = await pointFrom(run(page), (points.at(-1)?.step ?? -1) + 1);
    points.push({ ...point, seconds: rounded((performance.now() - start) / 1000), MB: await megabytes(page) });
  }
  console.table(points);
  console.log(`The longest task over 50 ms took ${await longestTask()} ms.`);
  assert.ok(points[0].accuracy < 50 && points.at(-1).accuracy > 85 && points.at(-1).boxes >= 2 * points[0].boxes);
});

it("the failure browser, on fresh scenes", async (test) => {
  const page = await open(test, { query: "?open=failures" });
  await answerTo(page);
  const rows = [];
  for (const questions of ["2000", "20000"]) {
    await page.getByRole("combobox", { name: "Questions" }).selectOption(questions);
    const [longestTask, start, samples] = [await watchTasks(page), performance.now(), []];
    const sampling = setInterval(() => samples.push(megabytes(page)), 2000);
    page.setDefaultTimeout(0);
    await survey(page);
    clearInterval(sampling);
    const seconds = rounded((performance.now() - start) / 1000);
    rows.push({ questions, seconds, ratio: rounded(seconds / (rows[0]?.seconds ?? seconds)), "peak MB": Math.max(...(await Promise.all(samples))), "longest task, ms": await longestTask() });
  }
  console.table(rows);
});

it("the failure browser, on the check set", { skip: !process.env.REASONSCOPE_CHECK_SET }, async (test) => {
  const path = (...names) => join(process.env.REASONSCOPE_CHECK_SET, "clevr", ...names);
  const page = await open(test, { query: "?open=failures" });
  await page.getByLabel("Data").selectOption("Your files");
  await page.getByLabel("Add files").setInputFiles([path("scenes.json"), path("questions.json"), ...readdirSync(path("images")).map((name) => path("images", name))]);
  const start = performance.now();
  const { All: totals } = await survey(page);
  console.log(`${totals[0]} questions took ${rounded((performance.now() - start) / 1000)} s: accuracy ${totals[1]}, box F1 ${totals[2]}.`);
  const flags = ["eval", "--json", "--backend", "cpu", "--scenes", path("scenes.json"), "--images", path("images"), "--questions", path("questions.json")];
  const report = JSON.parse(execFileSync(join(ROOT, "target/release/reasonscope"), flags));
  assert.deepEqual(totals, [String(report.accuracy.of), ...[report.accuracy, report["snapped boxes, strict: F1"]].map(({ percent }) => percent.toFixed(1))]);
});
