// Writes an ONNX graph over a safetensors file. A value in the graph is its name.

import protos from "onnx-proto";

const { AttributeProto, ModelProto, TensorProto } = protos.onnx;
export const { FLOAT, FLOAT16, INT32, INT64 } = TensorProto.DataType;

/**
 * @param {string} name
 * @param {number | number[] | string} value
 */
function attribute(name, value) {
  const { INT, INTS, STRING } = AttributeProto.AttributeType;
  if (typeof value === "string") return { name, type: STRING, s: Buffer.from(value) };
  return Array.isArray(value) ? { name, type: INTS, ints: value } : { name, type: INT, i: value };
}

export class Graph {
  #parts = { name: "graph", node: [], initializer: [], input: [] };
  #names = 0;
  #weights = new Map();

  /**
   * @param {Buffer} file
   * @param {{halvesKernels?: boolean}} options Whether to round f32 convolution kernels to f16, as our ResNet does.
   */
  constructor(file, { halvesKernels = false } = {}) {
    this.halvesKernels = halvesKernels;
    const start = 8 + Number(file.readBigUInt64LE());
    this.header = JSON.parse(file.subarray(8, start).toString());
    this.data = file.subarray(start);
  }

  /** @type {(name: string, dims: (number | string)[], elemType?: number) => string} */
  input(name, dims, elemType = FLOAT) {
    const dim = dims.map((size) => (typeof size === "string" ? { dimParam: size } : { dimValue: size }));
    this.#parts.input.push({ name, type: { tensorType: { elemType, shape: { dim } } } });
    return name;
  }

  /** @type {(opType: string, input: (string | number)[], attributes: object, outputs: number) => string[]} */
  node(opType, input, attributes, outputs) {
    const output = Array.from({ length: outputs }, () => `v${this.#names++}`);
    this.#parts.node.push({
      opType,
      input: input.map((value) => (typeof value === "number" ? this.floats([value], []) : value)),
      output,
      attribute: Object.entries(attributes).map(([name, value]) => attribute(name, value)),
    });
    return output;
  }

  /** @type {(opType: string, input: (string | number)[], attributes?: object) => string} */
  op(opType, input, attributes = {}) {
    return this.node(opType, input, attributes, 1)[0];
  }

  /** @type {(tensor: object) => string} */
  #constant(tensor) {
    const name = `v${this.#names++}`;
    this.#parts.initializer.push({ name, ...tensor });
    return name;
  }

  /** @type {(floatData: number[], dims: number[]) => string} */
  floats(floatData, dims) {
    return this.#constant({ dataType: FLOAT, dims, floatData });
  }

  /** @type {(int64Data: number[]) => string} */
  integers(int64Data) {
    return this.#constant({ dataType: INT64, dims: [int64Data.length], int64Data });
  }

  /** For `Gather`, which WebGPU runs only with 32 bits. @type {(int32Data: number[]) => string} */
  indices(int32Data) {
    return this.#constant({ dataType: INT32, dims: [int32Data.length], int32Data });
  }

  /**
   * An f16 weight stays so in the file, as ours does. The runtime folds the cast away when it loads.
   * @type {(name: string) => string}
   */
  weight(name) {
    const { dtype, shape, data_offsets: range } = this.header[name];
    if (!this.#weights.has(name)) {
      const stored = this.#constant({ dataType: dtype === "F16" ? FLOAT16 : FLOAT, dims: shape, rawData: this.data.subarray(...range) });
      const half = dtype === "F16" ? stored : this.halvesKernels && shape.length === 4 && this.op("Cast", [stored], { to: FLOAT16 });
      this.#weights.set(name, half ? this.op("Cast", [half], { to: FLOAT }) : stored);
    }
    return this.#weights.get(name);
  }

  /** @type {(name: string, rows: string) => string} */
  linear(name, rows) {
    return this.op("Gemm", [rows, this.weight(`${name}.weight`), this.weight(`${name}.bias`)]);
  }

  /** @type {(value: string, shape: number[]) => string} */
  reshape(value, shape) {
    return this.op("Reshape", [value, this.integers(shape)]);
  }

  /** @type {(value: string, axis: number, sizes: number[]) => string[]} */
  split(value, axis, sizes) {
    return this.node("Split", [value, this.integers(sizes)], { axis }, sizes.length);
  }

  /** @type {(value: string, axis: number) => string} */
  sum(value, axis) {
    return this.op("ReduceSum", [value, this.integers([axis])]);
  }

  /** @type {(outputs: Record<string, string>) => Uint8Array} */
  save(outputs) {
    const output = Object.entries(outputs).map(([name, value]) => {
      this.#parts.node.push({ opType: "Identity", input: [value], output: [name] });
      return { name, type: { tensorType: { elemType: FLOAT } } };
    });
    return ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph: { ...this.#parts, output } }).finish();
  }
}

/**
 * Operators that take no attributes, as functions.
 * @type {(graph: Graph) => Record<string, (...inputs: (string | number)[]) => string>}
 */
export function operators(graph) {
  const names = ["Add", "Sub", "Mul", "Div", "MatMul", "Relu", "Elu", "Sigmoid", "Tanh", "Log", "Sqrt", "Transpose"];
  return Object.fromEntries(names.map((name) => [name, (...inputs) => graph.op(name, inputs)]));
}
