// The end of the segmentation head: a pixel's logit is its cell's, refined.
// logits: [cells, 2], refinements: [cells, pixels] -> pixels: [cells, pixels]
// One thread per pixel.

@group(0) @binding(0) var<storage, read> logits: array<vec2f>;
@group(0) @binding(1) var<storage, read> refinements: array<f32>;
@group(0) @binding(2) var<storage, read_write> pixels: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&pixels) {
        pixels[id.x] = logits[id.x * arrayLength(&logits) / arrayLength(&pixels)].x + refinements[id.x];
    }
}
