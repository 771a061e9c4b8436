// Ablation C1: the guides scale a module's hidden channels, in place of its taps. h ⊙ 2σ(W g + b)
// hidden: [cells, width], logits: [nodes, cells, width] -> scaled: [cells, width]
// One thread per number.

@group(0) @binding(0) var<uniform> node: u32;
@group(0) @binding(1) var<storage, read> hidden: array<f32>;
@group(0) @binding(2) var<storage, read> logits: array<f32>;
@group(0) @binding(3) var<storage, read_write> scaled: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&scaled) {
        scaled[id.x] = hidden[id.x] * 2.0 * sigmoid(logits[node * arrayLength(&scaled) + id.x]);
    }
}
