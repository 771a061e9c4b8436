// Lays two maps side by side, for a module with two inputs.
// first, second: [cells, width] -> joined: [cells, 2 × width]
// One thread per number of each.

@group(0) @binding(0) var<uniform> width: u32;
@group(0) @binding(1) var<storage, read> first: array<f32>;
@group(0) @binding(2) var<storage, read> second: array<f32>;
@group(0) @binding(3) var<storage, read_write> joined: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&first) {
        let at = id.x + id.x / width * width;
        joined[at] = first[id.x];
        joined[at + width] = second[id.x];
    }
}
