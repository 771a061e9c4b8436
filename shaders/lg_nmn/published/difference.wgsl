// How two summaries differ, for a module that compares: d = [pooled; count] − [pooled′; count′].
// pooled: [width] and count: [1], twice -> difference: [d; |d|]
// One thread per number of d.

@group(0) @binding(0) var<storage, read> first: array<f32>;
@group(0) @binding(1) var<storage, read> first_count: f32;
@group(0) @binding(2) var<storage, read> second: array<f32>;
@group(0) @binding(3) var<storage, read> second_count: f32;
@group(0) @binding(4) var<storage, read_write> difference: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let width = arrayLength(&first);
    if id.x > width {
        return;
    }
    var gap = first_count - second_count;
    if id.x < width {
        gap = first[id.x] - second[id.x];
    }
    difference[id.x] = gap;
    difference[width + 1u + id.x] = abs(gap);
}
