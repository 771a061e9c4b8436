// CoSAtt's second half: lays out what its fusing layer reads, [v; τ; v ⊙ τ; v ⊙ ν].
// cells, attended: [cells, width], gist: [width] -> joined: [cells, 4 × width]
// One thread per number of v.

@group(0) @binding(0) var<storage, read> cells: array<f32>;
@group(0) @binding(1) var<storage, read> attended: array<f32>;
@group(0) @binding(2) var<storage, read> gist: array<f32>;
@group(0) @binding(3) var<storage, read_write> joined: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&cells) {
        return;
    }
    let width = arrayLength(&gist);
    let at = id.x / width * 4u * width + id.x % width;
    joined[at] = cells[id.x];
    joined[at + width] = attended[id.x];
    joined[at + 2u * width] = cells[id.x] * attended[id.x];
    joined[at + 3u * width] = cells[id.x] * gist[id.x % width];
}
