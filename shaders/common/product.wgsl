// output = activation(scale × left · rightᵀ + bias) + residual: a dense layer, or one half of attention.
// left: [rows, depth], right: [columns, depth] -> output: [rows, columns], for each of several heads
// A workgroup makes a tile of 64 × 64, and each of its threads 8 × 8. The workgroup loads a slab of
// both operands once, and all its threads read that.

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
// How deep a slab is, in vectors of four.
const SLAB = 8u;
const QUICK_GELU = 1u;
const GELU = 2u;

// [SLAB, TILE]
var<workgroup> sh_left: array<vec4f, SLAB * TILE>;
var<workgroup> sh_right: array<vec4f, SLAB * TILE>;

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

// Four rows of the slab, as columns.
fn from_left(at: u32) -> mat4x4f {
    return mat4x4f(sh_left[at], sh_left[at + 1u], sh_left[at + 2u], sh_left[at + 3u]);
}

fn from_right(at: u32) -> mat4x4f {
    return transpose(mat4x4f(sh_right[at], sh_right[at + 1u], sh_right[at + 2u], sh_right[at + 3u]));
}

@compute @workgroup_size(TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tiles = (vec2u(shape.rows, shape.columns) + TILE - 1u) / TILE;
    let head = group.x / (tiles.x * tiles.y);
    let corner = vec2u(group.x / tiles.y % tiles.x, group.x % tiles.y) * TILE;
    let own = vec2u(thread / 8u, thread % 8u) * 8u;

    // The four quarters of this thread's 8 × 8. A matrix here holds rows as its columns.
    var sums: array<mat4x4f, 4>;
    for (var start = 0u; 4u * start < shape.depth; start += SLAB) {
        // Neighbouring threads load neighbouring vectors. Past the last row, it is repeated.
        for (var entry = thread; entry < SLAB * TILE; entry += TILE) {
            let rows = min(corner + entry / SLAB, vec2u(shape.rows, shape.columns) - 1u);
            let along = start + entry % SLAB;
            let at = entry % SLAB * TILE + entry / SLAB;
            sh_left[at] = vec4f();
            sh_right[at] = vec4f();
            if 4u * along < shape.depth {
                sh_left[at] = left[(head * shape.left.head + rows.x * shape.left.row) / 4u + along];
                sh_right[at] = read_right((head * shape.right.head + rows.y * shape.right.row) / 4u + along);
            }
        }
        workgroupBarrier();
        for (var layer = 0u; layer < SLAB * TILE; layer += TILE) {
            let upper = from_left(layer + own.x);
            let lower = from_left(layer + own.x + 4u);
            let first = from_right(layer + own.y);
            let second = from_right(layer + own.y + 4u);
            sums[0] += first * upper;
            sums[1] += second * upper;
            sums[2] += first * lower;
            sums[3] += second * lower;
        }
        workgroupBarrier();
    }
    let first = corner + own;
    store(sums[0], head, first.x, first.y);
    store(sums[1], head, first.x, first.y + 4u);
    store(sums[2], head, first.x + 4u, first.y);
    store(sums[3], head, first.x + 4u, first.y + 4u);
}
