// The end of the classifier: each number's score falls with its distance from the count.
// scores: [answers], count: [1] -> logits: [answers]
// One thread per answer. The first NUMBERS answers are 0, 1, 2 and so on.

@group(0) @binding(0) var<storage, read> scores: array<f32>;
@group(0) @binding(1) var<storage, read> count: f32;
@group(0) @binding(2) var<storage, read_write> logits: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&logits) {
        let gap = count - f32(id.x);
        logits[id.x] = scores[id.x] - f32(id.x < NUMBERS) * COUNT_SLOPE * sqrt(gap * gap + COUNT_ROUNDING);
    }
}
