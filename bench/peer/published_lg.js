// src/models/lg_nmn/published/ as ONNX graphs, for CoSAtt and the ten-module program of its parity.rs.
// ONNX has no LG-Conv, so that is a gather and a matrix product. The plain convolutions are the runtime's
// own, and the segmentation head takes all modules' outputs as one batch.

import { Graph, INT32, operators } from "./graph.js";
import { list, lstm, scaled } from "./mac.js";
import { configOf, positionCode } from "./published_mac.js";

const [TAPS, GUIDES, ANSWERS, NUMBERS] = [9, 8, 28, 11];

/** Each has its block, its rows of the tables of arguments, and its inputs. inventory.rs gives the numbers. */
const MODULES = [
  { name: "filter red", block: 9, rows: [11, 13], inputs: ["scene"] },
  { name: "filter cube", block: 11, rows: [23, 24], inputs: ["filter red"] },
  { name: "relate left", block: 12, rows: [27, 28], inputs: ["filter cube"] },
  { name: "count", block: 3, rows: [3], inputs: ["relate left"] },
  { name: "filter metal", block: 10, rows: [20, 22], inputs: ["scene"] },
  { name: "second from right", block: 25, rows: [44, 47, 55], inputs: ["filter metal"] },
  { name: "same size", block: 13, rows: [32], inputs: ["second from right"] },
  { name: "filter sphere", block: 11, rows: [23, 25], inputs: ["same size"] },
  { name: "count again", block: 3, rows: [3], inputs: ["filter sphere"] },
  { name: "greater than", block: 7, rows: [7], inputs: ["count", "count again"] },
];
/** For each of the program's nodes, its map: 0 is the scene's, and `unique` repeats its input's. */
const NODES = [0, 1, 2, 2, 3, 4, 0, 5, 6, 6, 7, 8, 9, 10];

/**
 * `[maps × cells, inputs]` -> `[maps × cells, outputs]`
 * @type {(graph: Graph, name: string, maps: string) => string}
 */
function convolve(graph, name, maps) {
  const [rows, outputs] = graph.header[`${name}.weight`].shape;
  const turned = (value, perm) => graph.op("Transpose", [value], { perm });
  const kernel = turned(graph.reshape(graph.weight(`${name}.weight`), [3, 3, -1, outputs]), [3, 2, 0, 1]);
  const images = turned(graph.reshape(maps, [-1, ...configOf(graph).grid, rows / TAPS]), [0, 3, 1, 2]);
  const convolved = graph.op("Conv", [images, kernel, graph.weight(`${name}.bias`)], { kernel_shape: [3, 3], pads: [1, 1, 1, 1] });
  return graph.reshape(turned(convolved, [0, 2, 3, 1]), [-1, outputs]);
}

/** @type {(file: Buffer) => Uint8Array} */
export function stem(file) {
  const graph = new Graph(file);
  const { Add, Sub, Mul, MatMul, Elu, Relu } = operators(graph);
  const { grid, features, width } = configOf(graph);
  const position = (name) => MatMul(positionCode(graph, grid), graph.weight(name));
  const standardized = Mul(Sub(graph.input("features", [grid[0] * grid[1], features]), graph.weight("stem.mean")), graph.weight("stem.scale"));
  const wide = Elu(Add(graph.linear("stem.layers.0.convolution", standardized), position("stem.layers.0.position")));
  const map = scaled(graph, Relu(Add(convolve(graph, "narrowing", wide), position("position"))), Math.sqrt(width));
  const scene = Relu(Add(map, convolve(graph, "blocks.0.second", Relu(convolve(graph, "blocks.0.first", map)))));
  const parts = [scene, graph.linear("segmenter.outlines", wide), Relu(convolve(graph, "guidance.filters", map))];
  return graph.save({ cells: graph.op("Concat", parts, { axis: 1 }) });
}

/** Each cell's window, as cells and as 1 inside the grid or 0 beyond it. @type {(graph: Graph) => {cells: string, inside: string}} */
function windows(graph) {
  const [rows, columns] = configOf(graph).grid;
  const under = list(rows * columns * TAPS, (at) => {
    const [cell, tap] = [Math.floor(at / TAPS), at % TAPS];
    const [row, column] = [Math.floor(cell / columns) + Math.floor(tap / 3) - 1, (cell % columns) + (tap % 3) - 1];
    return row >= 0 && row < rows && column >= 0 && column < columns ? row * columns + column : -1;
  });
  return { cells: graph.indices(under.map((cell) => Math.max(cell, 0))), inside: graph.floats(under.map((cell) => Number(cell >= 0)), [under.length, 1]) };
}

/** The sum of each module's rows of a table. @type {(graph: Graph, name: string) => string} */
function lookUp(graph, name) {
  const [count] = graph.header[name].shape;
  const marks = MODULES.flatMap(({ rows }) => list(count, (row) => Number(rows.includes(row))));
  return graph.op("MatMul", [graph.floats(marks, [MODULES.length, count]), graph.weight(name)]);
}

/** Each module's `[cells × TAPS, 1]`. @type {(graph: Graph, cells: string, around: {cells: string, inside: string}) => string[]} */
function guidanceKernels(graph, cells, around) {
  const { Sub, Mul, MatMul, Relu, Sigmoid, Transpose } = operators(graph);
  const { guidance: { width }, grid } = configOf(graph);
  const [count, scale] = [MODULES.length, 1 / Math.sqrt(width)];
  const embeddings = graph.op("Gather", [graph.weight("guidance.sentence.embedding"), graph.input("tokens", ["words"], INT32)]);
  const { states, summary } = lstm(graph, embeddings, width, "guidance.sentence");
  const words = graph.linear("guidance.co_attention.words", states);
  const read = MatMul(graph.op("Softmax", [MatMul(cells, Transpose(Mul(words, scale)))]), words);
  const agreement = Mul(cells, read);
  const gist = MatMul(graph.op("Softmax", [Mul(graph.reshape(graph.sum(agreement, 1), [1, -1]), scale)]), cells);
  const features = Relu(graph.linear("guidance.co_attention.fuse", graph.op("Concat", [cells, read, agreement, Mul(cells, gist)], { axis: 1 })));

  const text = graph.op("Concat", [graph.op("Tile", [summary, graph.integers([count, 1])]), lookUp(graph, "guidance.argument_embedding")], { axis: 1 });
  const [ofRows, ofColumns] = graph.split(Sigmoid(graph.linear("guidance.gates", text)), 1, [width, GUIDES]);
  const gated = Mul(Mul(graph.reshape(ofRows, [count, width, 1]), graph.reshape(ofColumns, [count, 1, GUIDES])), graph.weight("guidance.guide"));
  const guides = MatMul(features, gated);
  const others = graph.reshape(graph.op("Gather", [guides, around.cells], { axis: 1 }), [-1, TAPS, GUIDES]);
  const squares = graph.op("ReduceSumSquare", [Sub(others, graph.reshape(guides, [-1, 1, GUIDES]))], { axes: [2] });
  const all = Mul(graph.reshape(graph.op("Exp", [Mul(squares, -0.5)]), [count, grid[0] * grid[1] * TAPS, 1]), around.inside);
  return list(count, (module) => graph.reshape(graph.op("Gather", [all, graph.indices([module])]), [-1, 1]));
}

/** summary.rs @type {(graph: Graph, map: string) => {pooled: string, density: string, count: string}} */
function summarize(graph, map) {
  const { Mul, MatMul, Sigmoid, Transpose } = operators(graph);
  const [selection, share] = graph.split(Transpose(graph.linear("readout.layer", map)), 0, [1, 1]);
  const density = Mul(Sigmoid(selection), Sigmoid(share));
  return { pooled: MatMul(graph.op("Softmax", [selection]), map), density, count: graph.sum(density, 1) };
}

/** @type {(graph: Graph, name: string, map: string) => string} */
function countsAround(graph, name, map) {
  const { Add, Sub, Mul, MatMul, Sigmoid, Tanh, Transpose } = operators(graph);
  const [[rows, columns], { density, count }] = [configOf(graph).grid, summarize(graph, map)];
  const centers = list(rows * columns, (cell) => [(2 * (cell % columns) + 1) / columns - 1, (2 * Math.floor(cell / columns) + 1) / rows - 1]);
  const places = Mul(Add(graph.floats(centers.flat(), [rows * columns, 2]), Mul(Tanh(Mul(graph.linear(`${name}.moves`, map), 2)), 0.5)), 24);
  const along = (place) => MatMul(Sigmoid(Sub(place, Transpose(place))), Transpose(density));
  const before = graph.op("Concat", graph.split(places, 1, [1, 1]).map(along), { axis: 1 });
  return graph.linear(`${name}.counts`, graph.op("Concat", [before, Sub(count, before)], { axis: 1 }));
}

/** @type {(graph: Graph, root: string) => string} */
function classify(graph, root) {
  const { Add, Sub, Mul, Relu, Sigmoid, Log, Sqrt } = operators(graph);
  const { pooled, count } = summarize(graph, root);
  const row = (length, entry) => graph.floats(list(length, entry), [1, length]);
  const exceeds = Sub(Mul(Sigmoid(Mul(Sub(count, row(NUMBERS - 1, (whole) => whole + 0.5)), 4)), 4), 2);
  const summary = graph.op("Concat", [pooled, graph.op("ReduceMean", [root], { axes: [0] }), exceeds, Log(Add(count, 0.1))], { axis: 1 });
  const gaps = Sub(count, row(ANSWERS, (answer) => answer));
  const penalties = Mul(Sqrt(Add(Mul(gaps, gaps), 0.25)), row(ANSWERS, (answer) => (answer < NUMBERS ? 4 : 0)));
  return Sub(graph.linear("classifier.scores", Relu(graph.linear("classifier.hidden", summary))), penalties);
}

/** @type {(file: Buffer) => Uint8Array} */
export function tenModules(file) {
  const graph = new Graph(file);
  const { Add, Sub, Mul, Relu } = operators(graph);
  const { grid, width, guidance } = configOf(graph);
  const [count, around] = [grid[0] * grid[1], windows(graph)];
  const join = (parts, axis = 1) => graph.op("Concat", parts, { axis });
  const has = (layer) => `${layer}.weight` in graph.header;
  const [scene, outlines, seen] = graph.split(graph.input("cells", [count, 2 * width + guidance.width]), 1, [width, width, guidance.width]);
  const [kernels, films] = [guidanceKernels(graph, seen, around), lookUp(graph, "film_embedding")];

  const maps = new Map([["scene", scene]]);
  for (const [index, module] of MODULES.entries()) {
    const [name, inputs] = [`blocks.${module.block}`, module.inputs.map((input) => maps.get(input))];
    const guided = (layer, map) => graph.linear(`${name}.${layer}`, graph.reshape(Mul(graph.op("Gather", [map, around.cells]), kernels[index]), [count, -1]));
    const x = inputs.length === 2 ? Relu(graph.linear(`${name}.merge`, join(inputs))) : inputs[0];
    let film = graph.op("Gather", [films, graph.indices([index])]);
    if (has(`${name}.summary`)) {
      const summaries = inputs.map((input) => summarize(graph, input));
      const difference = inputs.length === 2 && Sub(...summaries.map((it) => join([it.pooled, it.count])));
      film = Add(film, graph.linear(`${name}.summary`, difference ? join([difference, graph.op("Abs", [difference])]) : summaries[0].pooled));
    }
    const [gamma, beta] = graph.split(film, 1, [width, width]);
    const sums = has(`${name}.order.moves`) ? Add(guided("first", x), countsAround(graph, `${name}.order`, x)) : guided("first", x);
    maps.set(module.name, Relu(Add(x, guided("second", Relu(Add(Mul(sums, Add(gamma, 1)), beta))))));
  }

  // On WebGPU, one of its shaders cannot read a buffer for each of eleven maps.
  const outputs = [...maps.values()];
  const all = join([join(outputs.slice(0, 6), 0), join(outputs.slice(6), 0)], 0);
  const hidden = Relu(Add(graph.reshape(convolve(graph, "segmenter.hidden", all), [-1, count, width]), outlines));
  const [selections] = graph.split(graph.linear("readout.layer", all), 1, [1, 1]);
  const pixels = Add(graph.linear("segmenter.pixel_scores", graph.reshape(hidden, [-1, width])), selections);
  return graph.save({ pixels: graph.op("Gather", [graph.reshape(pixels, [maps.size, -1]), graph.indices(NODES)]), logits: classify(graph, outputs.at(-1)) });
}
