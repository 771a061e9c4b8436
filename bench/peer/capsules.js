// src/models/stepwise/vision.rs and nn/capsules/ as an ONNX graph.
// Inside, a tensor is [i, j, pose, cells].

import { Graph, operators } from "./graph.js";

const POSE = 16;

/** @type {(file: Buffer) => Uint8Array} */
export function capsules(file) {
  const graph = new Graph(file);
  const stem = graph.op("Elu", [graph.linear("vision.stem.0", graph.input("features", [150, 28]))]);
  return graph.save(route(graph, "vision.capsules", stem, 150, 8));
}

/** @type {(graph: Graph, layer: string, stem: string, cells: number, types: number) => Record<string, string>} */
export function route(graph, layer, stem, cells, types) {
  const { Add, Sub, Mul, Div, MatMul, Sigmoid, Log, Sqrt, Transpose } = operators(graph);
  const weight = (name, shape) => graph.reshape(graph.weight(`${layer}.${name}`), shape);
  const meanOfTypes = (value) => graph.op("ReduceMean", [value], { axes: [1] });

  const [poses, logits] = graph.split(Transpose(graph.linear(`${layer}.primary`, stem)), 0, [types * POSE, types]);
  // Its own Sigmoid is off by up to 1e-7, and routing divides by sums of presences that can be as small as that.
  const presence = graph.reshape(graph.op("Reciprocal", [Add(graph.op("Exp", [graph.op("Neg", [logits])]), 1)]), [types, 1, 1, cells]);
  const products = MatMul(weight("vote_transforms", [types, types * 4, 4]), graph.reshape(poses, [types, 4, 4 * cells]));
  const votes = graph.reshape(products, [types, types, POSE, cells]);

  let assigned = Mul(presence, graph.floats(Array(types).fill(1 / types), [1, types, 1, 1]));
  let routed;
  const records = [0.5, 0.6, 0.7].map((inverseTemperature, iteration) => {
    const total = Add(graph.sum(assigned, 0), 1e-6);
    const shares = Div(assigned, total);
    const mean = graph.sum(Mul(votes, shares), 0);
    const errors = Sub(votes, mean);
    const squares = Mul(errors, errors);
    const variance = Add(graph.sum(Mul(squares, shares), 0), 0.05);
    const logSpread = Div(graph.sum(Log(variance), 2), 2);
    const cost = Mul(total, Add(logSpread, graph.sum(weight("cost_bias", [1, types, POSE, 1]), 2)));
    const saving = Sub(meanOfTypes(cost), cost);
    const standardized = Div(saving, Sqrt(Add(meanOfTypes(Mul(saving, saving)), 1e-4)));
    const activation = Sigmoid(Mul(Add(standardized, weight("activation_bias", [1, types, 1, 1])), inverseTemperature));

    const record = graph.op("Concat", [assigned, activation], { axis: 0 });
    if (iteration === 2) {
      routed = graph.op("Concat", [mean, activation], { axis: 2 });
    } else {
      const misfit = graph.sum(Div(squares, Mul(variance, 2)), 2);
      assigned = Mul(graph.op("Softmax", [Sub(Sub(Log(Add(activation, 1e-6)), logSpread), misfit)], { axis: 1 }), presence);
    }
    return record;
  });
  return {
    cells: Transpose(graph.reshape(routed, [-1, cells])),
    routing: graph.op("Transpose", [graph.op("Concat", records, { axis: 2 })], { perm: [3, 2, 0, 1] }),
  };
}
