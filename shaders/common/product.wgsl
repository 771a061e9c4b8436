// output = activation(scale × left · rightᵀ + bias) + residual: a dense layer, or one half of attention.
// left: [rows, depth], right: [columns, depth] -> output: [rows, columns], for each of several heads
// A workgroup makes a tile of 64 × 64, and each of its threads 8 × 8. The depth is a multiple of four.

// Where an operand's rows lie, in numbers. For `left` and `right`, both are multiples of four.
struct Strides {
    row: u32,
    head: u32,
}

struct Shape {
    rows: u32,
    columns: u32,
    depth: u32,
    activation: u32,
    has_bias: u32,
    has_residual: u32,
    transposes: u32,
    scale: f32,
    left: Strides,
    right: Strides,
    output: Strides,
}

@group(0) @binding(0) var<storage, read> shape: Shape;
@group(0) @binding(1) var<storage, read> left: array<vec4f>;
// Binding 2 is `right`, which product_floats.wgsl or product_bytes.wgsl reads.
// Both are laid out as the output is. The bias has one row.
@group(0) @binding(3) var<storage, read> bias: array<f32>;
@group(0) @binding(4) var<storage, read> residual: array<f32>;
@group(0) @binding(5) var<storage, read_write> output: array<f32>;

const TILE = 64u;
const QUICK_GELU = 1u;
const GELU = 2u;

// The error function is Abramowitz and Stegun's formula 7.1.26.
fn gelu(x: f32) -> f32 {
    let t = 1.0 / (1.0 + 0.2316419 * abs(x));
    let series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return max(x, 0.0) - 0.5 * abs(x) * series * exp(-0.5 * min(x * x, 160.0));
}

fn store(sums: mat4x4f, head: u32, first_row: u32, first_column: u32) {
    for (var row = first_row; row < min(first_row + 4u, shape.rows); row++) {
        for (var column = first_column; column < min(first_column + 4u, shape.columns); column++) {
            let across = head * shape.output.head + column;
            var value = shape.scale * sums[row - first_row][column - first_column];
            if shape.has_bias == 1u {
                value += bias[across];
            }
            if shape.activation == QUICK_GELU {
                value *= sigmoid(GELU_SLOPE * value);
            } else if shape.activation == GELU {
                value = gelu(value);
            }
            if shape.has_residual == 1u {
                value += residual[row * shape.output.row + across];
            }
            if shape.transposes == 1u {
                output[column * shape.output.row + row] = value;
            } else {
                output[row * shape.output.row + across] = value;
            }
        }
    }
}

// Where four rows of an operand begin, in vectors. Past the last row, it is repeated.
fn starts(first: u32, rows: u32, head: u32, strides: Strides) -> vec4u {
    return (head * strides.head + min(first + vec4u(0u, 1u, 2u, 3u), vec4u(rows - 1u)) * strides.row) / 4u;
}

// A vector from each of four rows, as columns.
fn from_left(at: vec4u) -> mat4x4f {
    return mat4x4f(left[at.x], left[at.y], left[at.z], left[at.w]);
}

fn from_right(at: vec4u) -> mat4x4f {
    return transpose(mat4x4f(read_right(at.x), read_right(at.y), read_right(at.z), read_right(at.w)));
}

@compute @workgroup_size(TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tiles = (vec2u(shape.rows, shape.columns) + TILE - 1u) / TILE;
    let head = group.x / (tiles.x * tiles.y);
    let corner = vec2u(group.x / tiles.y % tiles.x, group.x % tiles.y) * TILE + vec2u(thread / 8u, thread % 8u) * 8u;
    if corner.x >= shape.rows || corner.y >= shape.columns {
        return;
    }
    let upper_rows = starts(corner.x, shape.rows, head, shape.left);
    let lower_rows = starts(corner.x + 4u, shape.rows, head, shape.left);
    let first_columns = starts(corner.y, shape.columns, head, shape.right);
    let second_columns = starts(corner.y + 4u, shape.columns, head, shape.right);

    // The four quarters of this thread's 8 × 8. A matrix here holds rows as its columns.
    var sums: array<mat4x4f, 4>;
    let vectors = shape.depth / 4u;
    for (var along = 0u; along < vectors; along++) {
        let upper = from_left(upper_rows + along);
        let lower = from_left(lower_rows + along);
        let first = from_right(first_columns + along);
        let second = from_right(second_columns + along);
        sums[0] += first * upper;
        sums[1] += second * upper;
        sums[2] += first * lower;
        sums[3] += second * lower;
    }
    store(sums[0], head, corner.x, corner.y);
    store(sums[1], head, corner.x, corner.y + 4u);
    store(sums[2], head, corner.x + 4u, corner.y);
    store(sums[3], head, corner.x + 4u, corner.y + 4u);
}
