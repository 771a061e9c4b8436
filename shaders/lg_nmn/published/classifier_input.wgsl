// Lays out what the classifier reads: the two means, and the count in its code.
// pooled, mean: [width], count: [1] -> joined: [2 × width + COUNT_CODE]
// One thread per number.

@group(0) @binding(0) var<storage, read> pooled: array<f32>;
@group(0) @binding(1) var<storage, read> mean: array<f32>;
@group(0) @binding(2) var<storage, read> count: f32;
@group(0) @binding(3) var<storage, read_write> joined: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let width = arrayLength(&pooled);
    if id.x < width {
        joined[id.x] = pooled[id.x];
    } else if id.x < 2u * width {
        joined[id.x] = mean[id.x - width];
    } else if id.x < arrayLength(&joined) {
        joined[id.x] = count_code(count, id.x - 2u * width);
    }
}
