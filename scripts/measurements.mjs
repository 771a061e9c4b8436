// The files in docs/results/: what is kept of `eval --json`, and how a figure is read back.

import { readFileSync } from "node:fs";

/** @typedef {Record<string, {percent: number, of: number}>} Report What `eval --json` prints. */
/** @typedef {Record<string, string>} Models Titles by name. */

export const STEPWISE = { snmn: "SNMN", "snmn-caps": "SNMN-Caps", mac: "MAC", "mac-caps": "MAC-Caps" };
export const PROGRAMS = { iep: "IEP", "lg-bisatt": "LG BiSAtt", "lg-cosatt": "LG CoSAtt" };

/** Most of a report is box scores for each kind of question and each α. The tables need few of them. */
const UNUSED_MEASURE = /^(thresholded|snapped) boxes.*, (family|type) |^thresholded boxes at α (?!.*IOU, last step: F1)/;
/** These get intervals, so they are kept for each image. */
const MEASURES_BY_IMAGE = [
  "accuracy",
  "thresholded boxes, IOU, last step: F1",
  "thresholded boxes, IOU, best step: F1",
  "thresholded boxes, Overlap, best step: F1",
  "GQA grounding score, last step",
  "mask IoU",
  ...["F-Ref", "S-Ref", "contrasts", "unseen combinations"].map((group) => `exact boxes, ${group}`),
];

/** @type {(models: Models) => Models} */
export const asPublished = (models) => Object.fromEntries(Object.entries(models).map(([name, title]) => [`paper-${name}`, title]));

/** One total, or every image's part and whole. @type {(model: string, set: string, measure: string) => Report[string] | number[][]} */
export function stored(model, set, measure) {
  const path = `docs/results/${model}/${set}.json`;
  const entry = JSON.parse(readFileSync(new URL(`../${path}`, import.meta.url), "utf8"))[measure];
  if (!entry) throw new Error(`${path} has no measure "${measure}"`);
  return entry;
}

/** @type {(model: string, set: string, measure: string) => Report[string]} */
function total(model, set, measure) {
  const entry = stored(model, set, measure);
  if (!Array.isArray(entry)) return entry;
  const [part, of] = [0, 1].map((side) => entry.reduce((sum, image) => sum + image[side], 0));
  return { percent: (100 * part) / of, of };
}

/** @type {(model: string, set: string, measure: string) => string} */
export function percent(model, set, measure) {
  const value = total(model, set, measure).percent;
  // `eval` rounds an exact tie to the even digit, and toFixed rounds it up. They differ only at .25.
  return (value % 1 === 0.25 ? value - 0.05 : value).toFixed(1);
}

/** @type {(model: string, set: string, measure: string) => string} */
export const cases = (model, set, measure) => total(model, set, measure).of.toLocaleString("en-US");

/** @type {(heading: string[], rows: string[][]) => string} */
export function markdown(heading, rows) {
  const line = (/** @type {string[]} */ cells) => `| ${cells.join(" | ")} |\n`;
  return `${line(heading)}|${"---|".repeat(heading.length)}\n${rows.map(line).join("")}`;
}

/** One measure a line, so that a new measurement gives a readable diff. @type {(report: Report | Record<string, Report>) => string} */
export function trimmed(report) {
  const entries = Object.values(report);
  const counts = (/** @type {string} */ measure) =>
    entries.map(({ [measure]: { percent = 0, of = 0 } = {} }) => [Math.round(percent * of) / 100, of]);
  const has = (/** @type {string} */ measure) => entries.some((entry) => measure in entry);
  const kept = has("percent")
    ? Object.entries(report).filter(([measure]) => !UNUSED_MEASURE.test(measure))
    : MEASURES_BY_IMAGE.filter(has).map((measure) => [measure, counts(measure)]);
  return `{\n${kept.map(([measure, entry]) => `  ${JSON.stringify(measure)}: ${JSON.stringify(entry)}`).join(",\n")}\n}\n`;
}
