// Writes the tables in README.md, docs/results.md and the page's article from the measurements in docs/results/.
// A table stands between `<!-- table: NAME -->` and `<!-- end of table -->`, and one figure in `<data value="MODEL MEASURE">`.
//
//   node scripts/results_tables.mjs           rewrites the tables
//   node scripts/results_tables.mjs --check   changes nothing, and fails if a table is stale
//   node scripts/results_tables.mjs --trim    shortens `eval --json` from standard input, for results.sh

import { readFileSync, writeFileSync } from "node:fs";
import { CAPSULE_CLAIM, CLOSURE_IN_PAPER, capsuleClaim, guidanceAblations, guidanceClaim, guidanceControl, withoutGuidance } from "./claims.mjs";
import { PROGRAMS, STEPWISE, asPublished, cases, markdown, percent, trimmed } from "./measurements.mjs";

/** @typedef {Record<string, string>} Models Titles by name. */
/**
 * A row of a table that has a column for each model. `{n}` in the label becomes the number of cases.
 * The last entry holds the papers' figures, by model.
 * @typedef {[label: string, set: string, measure: string, paper?: Record<string, number>]} Row
 */

const ROOT = new URL("../", import.meta.url);
const PAGES = ["README.md", "docs/results.md", "public/article.html"];
const MARKED_TABLE = /(<!-- table: (\S+) -->\n)[^]*?(<!-- end of table -->)/g;
const MARKED_FIGURE = /(<data value="(\S+) (\S+)">)[^<]*/g;
/** The set and the measure that the article means by a short name. @type {Record<string, [string, string]>} */
const QUOTED = {
  accuracy: ["questions", "accuracy"],
  best: ["questions", "thresholded boxes, IOU, best step: F1"],
  closure: ["closure", "accuracy"],
  masks: ["expressions", "mask IoU"],
  unguided: ["questions-unguided", "accuracy"],
};

/** The everyday kinds of question, by their names in `unseen.json`. */
const KINDS = {
  "a-or-b": "A or B",
  numbers: "Numbers",
  "bigger-smaller": "Bigger, smaller",
  "closer-farther": "Closer, farther",
  "both-neither": "Both, neither",
  "different-values": "Different values",
  "part-of-picture": "Part of the picture",
  exceptions: "Exceptions",
  "between-two": "Between",
  "nearest-farthest": "Nearest to, farthest from",
  "most-least": "Most, least",
  "sums-differences": "Sums and differences",
  "absent-things": "Things that are not there",
};

const CLEVR = { ...STEPWISE, ...PROGRAMS };
const PUBLISHED = asPublished(STEPWISE);

/** @type {(title: string, models: Models, rows: Row[]) => string} */
function byModel(title, models, rows) {
  const names = Object.keys(models);
  const cells = rows.map(([label, set, measure, paper = {}]) => [
    label.replace("{n}", cases(names.at(-1) ?? "", set, measure)),
    ...names.map((model) => {
      if (set === "expressions" && model in STEPWISE) return "–";
      return percent(model, set, measure) + (model in paper ? ` (${paper[model].toFixed(1)})` : "");
    }),
  ]);
  return markdown([title, ...Object.values(models)], cells);
}

/** @type {(models: Models, ...figures: number[]) => Record<string, number>} */
const published = (models, ...figures) => Object.fromEntries(Object.keys(models).map((name, i) => [name, figures[i]]));

/**
 * Bars in an HTML table. Each group has a name, and a figure for each of `models`. Those after the first have the paper's idea.
 * @type {(caption: string, models: string[], groups: [string, (string | number)[]][]) => string}
 */
function chart(caption, models, groups) {
  const body = groups.map(([group, figures]) => {
    const rows = figures.map(Number).map((figure, index) => {
      const heading = index === 0 ? `<th scope="rowgroup" rowspan="${figures.length}">${group}</th>` : "";
      const bar = `<i style="--share: ${(figure / 100).toFixed(3)}"></i>${figure.toFixed(1)}`;
      return `<tr${index > 0 ? ' class="new"' : ""}>${heading}<th scope="row">${models[index]}</th><td>${bar}</td></tr>`;
    });
    return `<tbody>${rows.join("")}</tbody>\n`;
  });
  return `<table class="chart"><caption>${caption}</caption>\n${body.join("")}</table>\n`;
}

/** `first` is as for `capsuleClaim`. @type {(first: number) => string} */
function groundingChart(first) {
  const twins = Object.entries(STEPWISE).slice(first, first + 2);
  const ours = (/** @type {string} */ prefix) => twins.map(([model]) => percent(prefix + model, ...QUOTED.best));
  const paper = CAPSULE_CLAIM.find(([, measure]) => measure === QUOTED.best[1])[2].slice(first, first + 2);
  return chart(`Grounding by ${twins[0][1]}: F1 of the boxes at its best step`, ["No capsules", "Capsules"], [
    ["The paper", paper],
    ["Ours, as&nbsp;published", ours("paper-")],
    ["Ours, coached", ours("")],
  ]);
}

/** @type {Record<string, () => string>} */
const TABLES = {
  chart: () =>
    groundingChart(0) +
    groundingChart(2) +
    chart("New combinations: % right on CLOSURE", ["IEP", "BiSAtt", "CoSAtt"], [
      ["The paper", CLOSURE_IN_PAPER],
      ["Ours, as&nbsp;published", Object.keys(asPublished(PROGRAMS)).map((model) => percent(model, ...QUOTED.closure))],
      ["Ours, coached", Object.keys(PROGRAMS).map((model) => percent(model, ...QUOTED.closure))],
    ]),
  headline: () =>
    byModel("% right", CLEVR, [
      ["CLEVR questions on original images", "questions", "accuracy"],
      ["Everyday kinds of question, in new wording", "unseen", "accuracy"],
      ["Questions that people wrote (CLEVR-Humans)", "humans", "accuracy"],
      ["Known ideas in new combinations (CLOSURE)", "closure", "accuracy"],
      ["Finding the objects that a phrase describes (CLEVR-Ref+)", "expressions", "exact boxes, F-Ref"],
    ]),
  "published-headline": () =>
    byModel("As published, %", PUBLISHED, [
      ["CLEVR questions on original images, answered rightly", "questions", "accuracy"],
      ["Boxes that match the evidence (IoU F1, best step)", "questions", "thresholded boxes, IOU, best step: F1"],
    ]),
  "snmn-claim": () => capsuleClaim(0),
  "mac-claim": () => capsuleClaim(2),
  "guidance-headline": () =>
    byModel("As published, %", asPublished(PROGRAMS), [
      ["CLEVR questions on original images, answered rightly", "questions", "accuracy"],
      ["Known ideas in new combinations (CLOSURE), answered rightly", "closure", "accuracy"],
      ["Masks that match a phrase's objects (CLEVR-Ref+, IoU)", "expressions", "mask IoU"],
    ]),
  "guidance-claim": guidanceClaim,
  "without-guidance": withoutGuidance,
  "guidance-control": guidanceControl,
  "guidance-ablations": guidanceAblations,
  "published-types": () =>
    byModel(
      "Accuracy",
      PUBLISHED,
      [["An attribute", "query_attribute"], ["Is there …?", "exist"], ["How many …?", "count"], ["Two attributes compared", "compare_attribute"], ["Two counts compared", "compare_number"]].map(
        ([label, type]) => /** @type {Row} */ ([`${label} ({n})`, "questions", `accuracy, type ${type}`]),
      ),
    ),
  answers: () =>
    byModel("Accuracy", CLEVR, [
      ["CLEVR questions, original images ({n})", "questions", "accuracy",
        { ...published(STEPWISE, 96.2, 96.7, 98.0, 98.0), "lg-bisatt": 99.2, "lg-cosatt": 99.2 }],
      ["CLEVR validation questions, our renders ({n})", "validation", "accuracy"],
      ["CLEVR-Humans, our renders ({n})", "humans", "accuracy"],
      ["Everyday questions, original images ({n})", "everyday", "accuracy"],
      ["… with a name, place or list in any wording that the checker accepts", "everyday", "right in any wording"],
      ["CLOSURE, original images ({n})", "closure", "accuracy", published(PROGRAMS, ...CLOSURE_IN_PAPER)],
    ]),
  kinds: () =>
    byModel("Accuracy in new wording", CLEVR, [
      ["All ({n})", "unseen", "accuracy"],
      ...Object.entries(KINDS).map(([kind, label]) => /** @type {Row} */ ([label, "unseen", `accuracy, template ${kind}`])),
    ]),
  snapped: () =>
    byModel("Snapped boxes", CLEVR, [
      ["Precision", "questions", "snapped boxes, strict: precision"],
      ["Recall", "questions", "snapped boxes, strict: recall"],
      ["F1", "questions", "snapped boxes, strict: F1"],
    ]),
  thresholded: () =>
    byModel("Thresholded boxes", STEPWISE, [
      ["IoU F1, last step", "questions", "thresholded boxes, IOU, last step: F1", published(STEPWISE, 33.0, 41.2, 6.7, 17.4)],
      ["… without spreading", "questions", "thresholded boxes, peak cells only, IOU, last step: F1"],
      ["IoU F1, best step", "questions", "thresholded boxes, IOU, best step: F1", published(STEPWISE, 42.1, 51.2, 16.4, 36.1)],
      ["… without spreading", "questions", "thresholded boxes, peak cells only, IOU, best step: F1"],
      ["Overlap F1, last step", "questions", "thresholded boxes, Overlap, last step: F1", published(STEPWISE, 49.6, 65.4, 17.3, 37.2)],
      ["Overlap F1, best step", "questions", "thresholded boxes, Overlap, best step: F1", published(STEPWISE, 59.1, 75.9, 38.2, 60.3)],
      ...["01", "07", "20", "50"].map(
        (alpha) => /** @type {Row} */ ([`IoU F1, last step, α = ${Number(alpha)}`, "questions", `thresholded boxes at α ${alpha}, IOU, last step: F1`]),
      ),
      ["GQA grounding score, last step", "questions", "GQA grounding score, last step"],
    ]),
  expressions: () =>
    byModel("Exact boxes", PROGRAMS, [
      ["CLEVR-Ref+, original images: F-Ref ({n})", "expressions", "exact boxes, F-Ref", published(PROGRAMS, 78.2, 83.5, 84.3)],
      ["… S-Ref ({n})", "expressions", "exact boxes, S-Ref", published(PROGRAMS, 51.5, 59.7, 63.3)],
      ["… mask IoU, in place of exact boxes", "expressions", "mask IoU"],
    ]),
  encoder: () =>
    markdown(
      ["Object encoder", "Original images"],
      [
        ["Box F1 of all objects", "object boxes: F1"],
        ["Every count right", "every count right"],
        ["… after JPEG at quality 80, without chroma subsampling", "every count right, JPEG 80"],
        ["… at half size", "every count right, half size"],
        ["… with 5% cut off each side", "every count right, 5% off each side"],
      ].map(([label, measure]) => [label, percent("snmn-caps", "encoder", measure)]),
    ),
  wild: () =>
    byModel("Answers", CLEVR, [
      ["Pictures of solids: right ({n})", "wild-solids", "accuracy"],
      ["… without a warning", "wild-solids", "without a warning"],
      ["All pictures: wrong and without a warning ({n})", "wild", "wrong without a warning"],
    ]),
  truth: () =>
    markdown(
      ["Questions", "A verdict is shown", "It agrees with the file's answer", "… where that is one word"],
      [["CLEVR", "questions"], ["CLOSURE", "closure"], ["Everyday", "everyday"], ["New wording", "unseen"], ["CLEVR-Humans", "humans"]].map(([label, set]) => [
        `${label} (${cases("lg-cosatt", set, "accuracy")})`,
        ...["ground truth shown", "ground truth right when shown", "ground truth right when shown, one-word answers"].map((measure) => percent("lg-cosatt", set, measure)),
      ]),
    ),
  warnings: () =>
    byModel("Answers", CLEVR, [
      ["CLEVR-Humans: without a warning", "humans", "without a warning"],
      ["… accuracy of those", "humans", "right when without a warning"],
      ["Everyday: without a warning", "everyday", "without a warning"],
      ["… accuracy of those", "everyday", "right when without a warning"],
      ["… wrong and without a warning, of all", "everyday", "wrong without a warning"],
      ["… the same, where any wording that the checker accepts is right", "everyday", "wrong in any wording, without a warning"],
      ["New wording: without a warning", "unseen", "without a warning"],
      ["… wrong and without a warning, of all", "unseen", "wrong without a warning"],
    ]),
};

/** @type {(isCheck: boolean) => void} */
function updatePages(isCheck) {
  const missing = new Set(Object.keys(TABLES));
  for (const page of PAGES) {
    const old = readFileSync(new URL(page, ROOT), "utf8");
    const quoted = old.replace(MARKED_FIGURE, (_, start, model, name) => start + percent(model, ...QUOTED[name]));
    const fresh = quoted.replace(MARKED_TABLE, (_, start, name, end) => {
      if (!Object.hasOwn(TABLES, name)) throw new Error(`${page} asks for an unknown table, "${name}"`);
      missing.delete(name);
      return `${start}\n${TABLES[name]()}\n${end}`;
    });
    if (fresh === old) continue;
    if (isCheck) throw new Error(`${page} is stale; run node scripts/results_tables.mjs`);
    writeFileSync(new URL(page, ROOT), fresh);
  }
  // Otherwise a table whose marker is damaged would pass the check for ever.
  if (missing.size > 0) throw new Error(`no page has markers for: ${[...missing].join(", ")}`);
}

try {
  const mode = process.argv.slice(2).join(" ");
  if (mode === "--trim") process.stdout.write(trimmed(JSON.parse(readFileSync(0, "utf8"))));
  else if (mode === "--check" || mode === "") updatePages(mode === "--check");
  else throw new Error("usage: node scripts/results_tables.mjs [--check | --trim]");
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
