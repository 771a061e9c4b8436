// src/models/published/stem.rs and mac/published/ as ONNX graphs. They take the same shortcuts as ours:
// each capsule type's part of the keys is worked out once, and the memory is folded into a matrix.

import { route } from "./capsules.js";
import { Graph, INT32, operators } from "./graph.js";
import { list, lstm, scaled } from "./mac.js";

const CAPSULE = 17;

/** @type {(graph: Graph) => any} */
export const configOf = (graph) => JSON.parse(graph.header.__metadata__.reasonscope).config;

/** `[cells, 14]` @type {(graph: Graph, grid: number[]) => string} */
export function positionCode(graph, [rows, columns]) {
  const code = (index, count) => {
    const x = (2 * index + 1) / count - 1;
    return [2 * x, ...[1, 2, 4].flatMap((turns) => [Math.sin(Math.PI * turns * x), Math.cos(Math.PI * turns * x)])];
  };
  const cells = list(rows * columns, (cell) => [...code(cell % columns, columns), ...code(Math.floor(cell / columns), rows)]);
  return graph.floats(cells.flat(), [rows * columns, 14]);
}

/** @type {(file: Buffer) => Uint8Array} */
export function stem(file) {
  const graph = new Graph(file);
  const { Add, Sub, Mul, MatMul, Elu, Transpose } = operators(graph);
  const { grid, features, stem: layers, capsules } = configOf(graph);
  const cells = grid[0] * grid[1];
  let map = Mul(Sub(graph.input("features", [cells, features]), graph.weight("stem.mean")), graph.weight("stem.scale"));
  for (const [index, { window, width, reads_position: readsPosition }] of layers.entries()) {
    const name = `stem.layers.${index}`;
    const kernel = graph.op("Transpose", [graph.reshape(graph.weight(`${name}.convolution.weight`), [window, window, -1, width])], { perm: [3, 2, 0, 1] });
    const inputs = [graph.reshape(Transpose(map), [1, -1, ...grid]), kernel, graph.weight(`${name}.convolution.bias`)];
    map = Transpose(graph.reshape(graph.op("Conv", inputs, { kernel_shape: [window, window], pads: Array(4).fill(window >> 1) }), [width, cells]));
    map = Elu(readsPosition ? Add(map, MatMul(positionCode(graph, grid), graph.weight(`${name}.position`))) : map);
  }
  return graph.save(route(graph, "stem.capsules", map, cells, capsules.types));
}

/** @type {(file: Buffer) => Uint8Array} */
export function publishedMac(file) {
  const graph = new Graph(file);
  const { Add, Mul, Div, MatMul, Elu, Tanh, Transpose } = operators(graph);
  const { grid, steps, hidden, read, capsules: { types }, logit_bound: bound } = configOf(graph);
  const [count, channels] = [grid[0] * grid[1], types * CAPSULE];
  const softmax = (rows) => graph.op("Softmax", [rows]);
  const join = (parts, axis = 1) => graph.op("Concat", parts, { axis });
  // On WebGPU, one of its shaders cannot write a buffer for each of twelve steps.
  const rowsOf = (all) => (steps > 8 ? graph.split(all, 0, [steps / 2, steps / 2]) : [all])
    .flatMap((part, _, parts) => graph.split(part, 0, Array(steps / parts.length).fill(1)));

  const cells = scaled(graph, graph.input("cells", [count, channels]), Math.sqrt(channels));
  const { states, summary } = lstm(graph, graph.op("Gather", [graph.weight("question.embedding"), graph.input("tokens", ["words"], INT32)]), hidden);
  const intents = graph.reshape(graph.linear("per_step", Tanh(graph.linear("from_question", summary))), [steps, -1]);
  const wordAttention = softmax(MatMul(scaled(graph, intents, 10), Transpose(scaled(graph, states, 1))));
  const attended = MatMul(wordAttention, states);
  const controls = scaled(graph, read === 2 * hidden ? attended : graph.linear("narrowing", attended), Math.sqrt(read));
  const masks = softmax(graph.linear("mask.1", graph.linear("mask.0", controls)));

  const byType = graph.op("Transpose", [graph.reshape(cells, [count, types, CAPSULE])], { perm: [1, 0, 2] });
  const parts = graph.reshape(MatMul(byType, graph.reshape(graph.weight("read.from_cell.weight"), [types, CAPSULE, read])), [types, -1]);
  const [ofProduct, ofKey] = graph.split(graph.weight("read.first.weight"), 0, [read, read]);
  const perStep = [controls, Mul(masks, types)].map(rowsOf);
  let memory = graph.weight("first_memory");
  const maps = list(steps, (step) => {
    const [control, mask] = perStep.map((all) => all[step]);
    const keys = Add(graph.reshape(MatMul(mask, parts), [count, read]), graph.weight("read.from_cell.bias"));
    const folded = Add(Mul(graph.reshape(graph.linear("read.from_memory", memory), [read, 1]), ofProduct), ofKey);
    const interaction = graph.linear("read.second", Elu(graph.op("Gemm", [keys, folded, graph.weight("read.first.bias")])));
    const scores = graph.reshape(MatMul(Elu(Mul(interaction, control)), Transpose(graph.weight("read.readout"))), [1, count]);
    const map = Mul(Tanh(Div(scores, bound)), bound);
    const retrieved = Mul(graph.reshape(MatMul(softmax(map), cells), [types, CAPSULE]), graph.reshape(mask, [types, 1]));
    memory = graph.linear("write", join([memory, graph.reshape(retrieved, [1, channels])]));
    return map;
  });
  const logits = graph.linear("scores", Elu(graph.linear("classifier", join([memory, graph.linear("question_to_memory", summary)]))));
  return graph.save({ wordAttention, masks, maps: join(maps, 0), logits });
}
