// The tables that test each paper's claim, with intervals.

import { interval, percentOf } from "./bootstrap.mjs";
import { PROGRAMS, STEPWISE, asPublished, cases, markdown, stored } from "./measurements.mjs";

/** The paper's figures are in the order of STEPWISE. Its MAC has T = 4. @type {[label: string, measure: string, paper: number[]][]} */
export const CAPSULE_CLAIM = [
  ["Accuracy", "accuracy", [96.2, 96.7, 97.7, 96.8]],
  ["IoU F1, last step", "thresholded boxes, IOU, last step: F1", [33.0, 41.2]],
  ["IoU F1, best step", "thresholded boxes, IOU, best step: F1", [42.1, 51.2, 19.7, 29.7]],
  ["Overlap F1, best step", "thresholded boxes, Overlap, best step: F1", [59.1, 75.9, 34.6, 57.2]],
  ["GQA grounding score, last step", "GQA grounding score, last step", []],
];

/** In the order of PROGRAMS. */
export const CLOSURE_IN_PAPER = [59.8, 86.1, 88.0];
/** @type {[label: string, set: string, measure: string, paper: number[]][]} */
const GUIDANCE_CLAIM = [
  ["CLEVR accuracy ({n})", "questions", "accuracy", []],
  ["CLOSURE accuracy ({n})", "closure", "accuracy", CLOSURE_IN_PAPER],
  ["… with true programs", "closure-true", "accuracy", []],
  ["CLEVR-Ref+ mask IoU", "expressions", "mask IoU", [78.2, 83.5, 84.3]],
  ["… exact boxes, F-Ref ({n})", "expressions", "exact boxes, F-Ref", []],
  ["… exact boxes, S-Ref ({n})", "expressions", "exact boxes, S-Ref", []],
  ["C3 exact boxes, unseen combinations ({n})", "c3", "exact boxes, unseen combinations", []],
  ["C3 exact boxes, contrasts ({n})", "c3", "exact boxes, contrasts", []],
];

/** A score with its interval, less that of `baseline` if there is one. Each is every image's part and whole. @type {(counts: number[][], baseline?: number[][]) => string} */
function cell(counts, baseline) {
  const figure = (/** @type {number[]} */ images) => percentOf(counts, images) - (baseline ? percentOf(baseline, images) : 0);
  const [value, low, high] = interval(figure, counts.length).map((number) => number.toFixed(1).replace("-0.0", "0.0").replace("-", "−"));
  return `${value} (${low} to ${high})`;
}

/** @type {(figures: number[], between: string) => string} */
const inPaper = (figures, between) => figures.map((figure) => figure.toFixed(1)).join(between) || "–";

/** A plain model beside its capsule twin. `first` is its place in STEPWISE. @type {(first: number) => string} */
export function capsuleClaim(first) {
  const twins = Object.entries(asPublished(STEPWISE)).slice(first, first + 2);
  const rows = CAPSULE_CLAIM.map(([label, measure, paper]) => {
    const [plain, capsules] = twins.map(([model]) => stored(model, "images", measure));
    return [label, cell(plain), cell(capsules), cell(capsules, plain), inPaper(paper.slice(first, first + 2), " → ")];
  });
  return markdown(["As published", ...twins.map(([, title]) => title), "Gain from capsules", "The paper"], rows);
}

/** @type {() => string} */
export function guidanceClaim() {
  const rows = GUIDANCE_CLAIM.map(([label, set, measure, paper]) => {
    const [iep, ...guided] = Object.keys(asPublished(PROGRAMS)).map((model) => stored(model, set, measure));
    const cells = [cell(iep), ...guided.map((counts) => cell(counts)), ...guided.map((counts) => cell(counts, iep))];
    return [label.replace("{n}", cases("paper-iep", set, measure)), ...cells, inPaper(paper, ", ")];
  });
  return markdown(["As published", ...Object.values(PROGRAMS), "BiSAtt less IEP", "CoSAtt less IEP", "The paper"], rows);
}

/** @type {() => string} */
export function withoutGuidance() {
  const [, ...guided] = Object.entries(asPublished(PROGRAMS));
  const measures = [["CLEVR accuracy", "questions", "accuracy"], ["CLEVR-Ref+ mask IoU", "expressions", "mask IoU"]];
  const rows = measures.map(([label, set, measure]) => [
    label,
    ...guided.flatMap(([model]) => {
      const unguided = stored(model, `${set}-unguided`, measure);
      return [cell(unguided), cell(unguided, stored(model, set, measure))];
    }),
  ]);
  return markdown(["With G set to 1", ...guided.flatMap(([, title]) => [title, "Its change"])], rows);
}

/** @type {[label: string, set: string, measure: string][]} */
const ABLATION_MEASURES = [
  ["CLEVR accuracy", "questions", "accuracy"],
  ["CLOSURE accuracy", "closure", "accuracy"],
  ["CLEVR-Ref+ mask IoU", "expressions", "mask IoU"],
];

/** Shared modules with no G, between IEP and CoSAtt. @type {() => string} */
export function guidanceControl() {
  const rows = ABLATION_MEASURES.map(([label, set, measure]) => {
    const [iep, control, guided] = ["paper-iep", "ablations/control", "paper-lg-cosatt"].map((run) => stored(run, set, measure));
    return [label, cell(control), cell(control, iep), cell(guided, control)];
  });
  return markdown(["As published", "Shared modules, no G", "That less IEP", "CoSAtt less that"], rows);
}

/** The paper's figures are for CLOSURE and CLEVR-Ref+. @type {[run: string, label: string, paper: number[]][]} */
const ABLATIONS = [
  ["c1", "C1: plain convolutions, scaled by the guidance", [62.1, 77.8]],
  ["c2", "C2: the argument alone", [61.5, 75.2]],
  ["c3", "C3: no image", [80.2, 79.9]],
  ["c4", "C4: no sentence", [78.8, 76.2]],
  ["c5", "C5: no argument", [82.1, 80.9]],
  ["no-guidance", "`--no-guidance`", []],
  ["no-argument-scaling", "`--no-argument-scaling`", []],
];
const WHOLE_IN_PAPER = [88.0, 84.3];

/** Short runs, each less the one with nothing taken away. @type {() => string} */
export function guidanceAblations() {
  const scores = (/** @type {string} */ run) => ABLATION_MEASURES.map(([, set, measure]) => stored(`ablations/${run}`, set, measure));
  const whole = scores("none");
  const rows = ABLATIONS.map(([run, label, paper]) => [
    label,
    ...scores(run).map((counts, index) => cell(counts, whole[index])),
    inPaper(paper.map((figure, index) => figure - WHOLE_IN_PAPER[index]), ", ").replaceAll("-", "−"),
  ]);
  return markdown(
    ["Ablation", ...ABLATION_MEASURES.map(([label]) => label), "The paper: CLOSURE, Ref+"],
    [["None", ...whole.map((counts) => cell(counts)), inPaper(WHOLE_IN_PAPER, ", ")], ...rows],
  );
}
