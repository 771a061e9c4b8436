// A convolution, an activation and an optional residual. With a 1 × 1 window it is a linear layer.
// input: [rows, columns, inputs] -> output: [rows / stride, columns / stride, outputs]
// One thread makes four channels of one output cell. The input's border is repeated outwards.

struct Shape {
    rows: u32,
    columns: u32,
    inputs: u32,
    outputs: u32,
    size: u32,
    stride: u32,
    activation: u32,
    has_residual: u32,
}

@group(0) @binding(0) var<uniform> shape: Shape;
// [size × size × inputs + 1, outputs / 4]. The last row is the bias.
@group(0) @binding(1) var<storage, read> weights: array<vec4f>;
@group(0) @binding(2) var<storage, read> input: array<f32>;
@group(0) @binding(3) var<storage, read> residual: array<f32>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

const RELU = 1u;
const ELU = 2u;
const COLOR_MASK = 3u;

fn activate(x: f32) -> f32 {
    switch shape.activation {
        case RELU: { return max(x, 0.0); }
        case ELU: { return elu(x); }
        case COLOR_MASK: { return sigmoid((x - MASK_THRESHOLD) * MASK_SHARPNESS); }
        default: { return x; }
    }
}

// The input row or column under a tap of the window that is centred on output `position`.
fn source(position: u32, tap: u32, limit: u32) -> u32 {
    let doubled = (2u * position + 1u) * shape.stride + 2u * tap;
    return min((max(doubled, shape.size) - shape.size) / 2u, limit - 1u);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let quads = (shape.outputs + 3u) / 4u;
    let cell = id.x / quads;
    let quad = id.x % quads;
    let columns = shape.columns / shape.stride;
    if cell >= columns * (shape.rows / shape.stride) {
        return;
    }

    var sum = vec4f();
    var weight = quad;
    for (var tap_y = 0u; tap_y < shape.size; tap_y++) {
        let y = source(cell / columns, tap_y, shape.rows);
        for (var tap_x = 0u; tap_x < shape.size; tap_x++) {
            let start = (y * shape.columns + source(cell % columns, tap_x, shape.columns)) * shape.inputs;
            for (var channel = 0u; channel < shape.inputs; channel++) {
                sum += input[start + channel] * weights[weight];
                weight += quads;
            }
        }
    }
    sum += weights[weight];

    for (var lane = 0u; lane < min(4u, shape.outputs - quad * 4u); lane++) {
        let at = cell * shape.outputs + quad * 4u + lane;
        var value = activate(sum[lane]);
        if shape.has_residual == 1u {
            value += residual[at];
        }
        output[at] = value;
    }
}
