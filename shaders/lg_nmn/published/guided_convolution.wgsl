// LG-Conv, and what follows it: relu((b + Σ_j G_ij · W[j − i] · x_j + addend) × (1 + γ) + β)
// input: [cells, inputs], kernels: [nodes, cells, 9] -> output: [cells, outputs]
// One thread makes eight channels of four cells. G only scales the inputs as they are loaded, so this costs
// hardly more than an ordinary convolution.

struct Settings {
    rows: u32,
    columns: u32,
    // Whose G to use.
    node: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
// [9 × inputs + 1, outputs / 4], padded with zeros to four inputs and eight outputs. The last row is the bias.
@group(0) @binding(1) var<storage, read> weights: array<vec4f>;
@group(0) @binding(2) var<storage, read> input: array<f32>;
@group(0) @binding(3) var<storage, read> kernels: array<f32>;
@group(0) @binding(4) var<storage, read> addend: array<f32>;
// Each is [2 × outputs]: its part of γ, and then of β.
@group(0) @binding(5) var<storage, read> from_argument: array<f32>;
@group(0) @binding(6) var<storage, read> from_summary: array<f32>;
@group(0) @binding(7) var<storage, read_write> output: array<f32>;

// What lies under one tap of four cells' windows.
struct Taps {
    starts: vec4u,
    // G, or 0 beyond the border.
    guidance: vec4f,
}

fn taps(cells: vec4u, tap: u32, inputs: u32) -> Taps {
    // Before the first row or column these wrap round, and so also lie past the last.
    let rows = cells / settings.columns + tap / 3u - 1u;
    let columns = cells % settings.columns + tap % 3u - 1u;
    let inside = vec4u(rows < vec4u(settings.rows)) * vec4u(columns < vec4u(settings.columns));
    let at = (settings.node * settings.rows * settings.columns + cells) * 9u + tap;
    let guidance = vec4f(kernels[at.x], kernels[at.y], kernels[at.z], kernels[at.w]);
    return Taps((rows * settings.columns + columns) * inputs * inside, guidance * vec4f(inside));
}

// Column c is `channels` times cell c's number.
fn outer(channels: vec4f, cells: vec4f) -> mat4x4f {
    return mat4x4f(channels * cells.x, channels * cells.y, channels * cells.z, channels * cells.w);
}

fn store(tile: mat4x4f, bias: vec4f, first_cell: u32, first_channel: u32, outputs: u32) {
    for (var channel = first_channel; channel < min(first_channel + 4u, outputs); channel++) {
        let scale = 1.0 + from_argument[channel] + from_summary[channel];
        let shift = from_argument[outputs + channel] + from_summary[outputs + channel];
        for (var cell = first_cell; cell < min(first_cell + 4u, settings.rows * settings.columns); cell++) {
            let sum = (tile[cell - first_cell] + bias)[channel - first_channel] + addend[cell * outputs + channel];
            output[cell * outputs + channel] = max(sum * scale + shift, 0.0);
        }
    }
}

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let count = settings.rows * settings.columns;
    let inputs = arrayLength(&input) / count;
    let outputs = arrayLength(&output) / count;
    let octets = (outputs + 7u) / 8u;
    let cell = id.x / octets * 4u;
    if cell >= count {
        return;
    }

    // This thread's low four channels, and its high four.
    var low = mat4x4f();
    var high = mat4x4f();
    let tap_length = (inputs + 3u) / 4u * 8u * octets;
    let own = id.x % octets * 2u;
    for (var tap = 0u; tap < 9u; tap++) {
        let under = taps(min(cell + vec4u(0u, 1u, 2u, 3u), vec4u(count - 1u)), tap, inputs);
        for (var channel = 0u; channel < inputs; channel++) {
            let at = under.starts + channel;
            let guided = under.guidance * vec4f(input[at.x], input[at.y], input[at.z], input[at.w]);
            let row = tap * tap_length + channel * 2u * octets + own;
            low += outer(weights[row], guided);
            high += outer(weights[row + 1u], guided);
        }
    }
    store(low, weights[9u * tap_length + own], cell, 4u * own, outputs);
    store(high, weights[9u * tap_length + own + 1u], cell, 4u * own + 4u, outputs);
}
