// Drives the laboratory, for its tests and its benchmark.

import { button } from "./harness.js";

export const run = (page, name = "First run") => page.getByRole("region", { name });

/** Waits for a point at `step` or later, and returns its step, accuracy and box F1. */
export async function pointFrom(card, step) {
  const status = card.getByTestId("run-status").filter({ hasText: /^Step/ });
  for (;;) {
    const [at, , accuracy, boxes] = (await status.textContent()).replace("F1", "").match(/\d+/g).map(Number);
    if (at >= step) return { step: at, accuracy, boxes };
    await card.page().waitForTimeout(100);
  }
}

/** Runs the failure browser to its end, and returns the cells of each row of its totals, by family. */
export async function survey(page) {
  await button(page, "Run").click();
  await page.getByTestId("survey-status").filter({ hasText: /^Finished/ }).waitFor();
  const read = (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent));
  const rows = await page.getByTestId("totals").locator("tbody tr").evaluateAll(read);
  return Object.fromEntries(rows.map(([family, ...cells]) => [family, cells]));
}
