// Scales each row to a root mean square of one.
// input: [rows, width] -> output: [rows, width]
// One thread per row.

@group(0) @binding(0) var<uniform> width: u32;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) row: vec3u) {
    let end = min((row.x + 1u) * width, arrayLength(&output));
    var squares = 1e-6;
    for (var at = row.x * width; at < end; at++) {
        squares += input[at] * input[at];
    }
    let scale = sqrt(f32(width) / squares);
    for (var at = row.x * width; at < end; at++) {
        output[at] = input[at] * scale;
    }
}
