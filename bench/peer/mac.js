// src/models/mac/ as an ONNX graph, with the runtime's own LSTM.

import { Graph, INT32, operators } from "./graph.js";

const [CELLS, TYPES, CAPSULE, STEPS, HIDDEN, READ, MEMORY] = [150, 8, 17, 5, 64, 64, 128];
/** How many values each attribute has: size, colour, material, shape. */
const VALUES = [2, 8, 2, 3];

/** @type {(count: number, entry: (index: number) => any) => any[]} */
export const list = (count, entry) => Array.from({ length: count }, (_, index) => entry(index));

/**
 * Scales each row to this length.
 * @type {(graph: Graph, rows: string, length: number) => string}
 */
export function scaled(graph, rows, length) {
  const { Add, Mul, Div, Sqrt } = operators(graph);
  const squares = graph.op("ReduceSumSquare", [rows], { axes: [1] });
  return Div(length === 1 ? rows : Mul(rows, length), Sqrt(Add(squares, 1e-6)));
}

/** @type {(graph: Graph, embeddings: string, hidden: number, encoder?: string) => {states: string, summary: string}} */
export function lstm(graph, embeddings, hidden, encoder = "question") {
  // ONNX has the output gate before the forget gate.
  const order = graph.integers([0, 2, 1, 3].flatMap((gate) => list(hidden, (unit) => gate * hidden + unit)));
  const both = (name, shape) => {
    const rows = (direction) => graph.op("Gather", [graph.op("Transpose", [graph.weight(`${encoder}.directions.${direction}.${name}`)]), order]);
    return graph.reshape(graph.op("Concat", [0, 1].map(rows), { axis: 0 }), [2, ...shape]);
  };
  const bias = graph.op("Pad", [both("from_word.bias", [4 * hidden]), graph.integers([0, 0, 0, 4 * hidden])]);
  const inputs = [graph.reshape(embeddings, [0, 1, -1]), both("from_word.weight", [4 * hidden, -1]), both("from_state", [4 * hidden, -1]), bias];
  const [states, finals] = graph.node("LSTM", inputs, { direction: "bidirectional", hidden_size: hidden }, 2);
  return { states: graph.reshape(states, [-1, 2 * hidden]), summary: graph.reshape(finals, [1, 2 * hidden]) };
}

/** @type {(file: Buffer) => Uint8Array} */
export function mac(file) {
  const graph = new Graph(file);
  const { Add, Sub, Mul, Div, MatMul, Elu, Sigmoid, Tanh, Log, Transpose } = operators(graph);
  const join = (parts) => graph.op("Concat", parts, { axis: 1 });
  const mix = (from, to, gate) => Add(from, Mul(Sub(to, from), gate));
  const [cells, shares] = [graph.input("cells", [CELLS, TYPES * CAPSULE]), graph.input("shares", [CELLS, 1])];

  const embeddings = graph.op("Gather", [graph.weight("question.embedding"), graph.input("tokens", ["words"], INT32)]);
  const { states, summary } = lstm(graph, embeddings, HIDDEN);
  const intents = graph.reshape(graph.linear("control.per_step", Tanh(graph.linear("control.shared", summary))), [STEPS, -1]);
  const wordAttention = graph.op("Softmax", [MatMul(scaled(graph, intents, 10), Transpose(scaled(graph, states, 1)))]);
  const attended = MatMul(wordAttention, join([embeddings, states]));
  const controls = scaled(graph, graph.linear("control.control", attended), Math.sqrt(READ));
  const gates = Sigmoid(graph.linear("control.gates", join([attended, intents])));
  const masks = graph.op("Softmax", [graph.linear("read.mask.1", graph.linear("read.mask.0", controls))]);

  const byType = graph.op("Transpose", [graph.reshape(cells, [CELLS, TYPES, CAPSULE])], { perm: [1, 0, 2] });
  const projected = graph.reshape(MatMul(byType, graph.reshape(graph.weight("read.cell.weight"), [TYPES, CAPSULE, READ])), [TYPES, -1]);
  const perStep = [controls, Mul(masks, TYPES), gates].map((all) => graph.split(all, 0, Array(STEPS).fill(1)));
  const filled = (value) => graph.floats(Array(CELLS).fill(value), [CELLS, 1]);
  let [memory, map, history] = [graph.reshape(graph.weight("first_memory_bias"), [1, MEMORY]), filled(-12), list(STEPS - 1, () => filled(0))];
  const [maps, counts, means] = [[], [], []];
  for (let step = 0; step < STEPS; step++) {
    const [control, mask, ownGates] = perStep.map((all) => all[step]);
    const [acts, wantsBest] = graph.split(ownGates, 1, [1, 1]);
    const seen = Add(graph.reshape(MatMul(mask, projected), [CELLS, READ]), graph.weight("read.cell.bias"));
    const combined = Elu(graph.linear("read.combine", join([Mul(seen, graph.linear("read.memory", memory)), seen, ...history])));
    const score = Mul(graph.linear("read.score", Elu(Mul(graph.linear("read.interact", combined), control))), 3);
    const best = Add(Mul(Sub(score, graph.op("ReduceMax", [score])), 4), 3);
    map = mix(map, mix(score, best, wantsBest), acts);

    // On the CPU its own sigmoid is only right to 1e-7, which shows when a step selects nothing.
    const sure = graph.op("Reciprocal", [Add(graph.op("Exp", [graph.op("Neg", [map])]), 1)]);
    const selected = Mul(Add(sure, 1e-7), shares);
    const count = graph.sum(selected, 0);
    const pooled = graph.reshape(MatMul(graph.reshape(Div(selected, count), [1, CELLS]), cells), [TYPES, CAPSULE]);
    const retrieved = graph.reshape(Mul(pooled, graph.reshape(mask, [TYPES, 1])), [1, -1]);
    memory = mix(memory, scaled(graph, graph.linear("write", join([memory, retrieved])), Math.sqrt(MEMORY)), acts);
    history = [Mul(sure, 4), ...history.slice(0, -1)];
    maps.push(map);
    counts.push(count);
    means.push(pooled);
  }

  const asked = graph.linear("output.question", summary);
  const [product, count] = [Mul(memory, asked), counts.at(-1)];
  const exceeds = (number, thresholds) => Sub(Mul(Sigmoid(Mul(Sub(number, graph.floats(thresholds, [1, thresholds.length])), 4)), 4), 2);
  const countCode = (number) => [exceeds(number, list(10, (whole) => whole + 0.5)), Log(Add(number, 0.1))];

  // src/models/nn/tally.rs
  const tally = Mul(graph.linear("tally.values", graph.reshape(means.at(-1), [1, -1])), count);
  const attributes = VALUES.flatMap((size, attribute) => list(size, () => attribute));
  const areRivals = graph.floats(attributes.flatMap((a) => attributes.map((b) => Number(a === b))), [attributes.length, attributes.length]);
  const kinds = MatMul(Sigmoid(Mul(Sub(tally, 0.5), 8)), areRivals);
  const [first, second] = [counts[1], counts[3]];
  const tallyCode = [
    Mul(tally, 0.5),
    ...[0.5, 1.5, 2.5].map((threshold) => exceeds(tally, [threshold])),
    exceeds(kinds, VALUES.flatMap((size) => list(size, (rank) => rank + 0.5))),
    ...[count, graph.op("Abs", [Sub(first, second)]), Add(first, second)].flatMap(countCode),
    ...[first, second].map((side) => exceeds(side, [0.5])),
  ];
  const inputs = join([memory, asked, product, Mul(memory, product), ...countCode(count), ...counts, ...tallyCode]);
  const logits = graph.linear("output.scores", Elu(graph.linear("output.classifier", inputs)));
  return graph.save({ gates, wordAttention, masks, maps: graph.op("Concat", maps, { axis: 0 }), logits });
}
