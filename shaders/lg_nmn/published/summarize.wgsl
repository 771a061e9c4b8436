// Pools a map: the mean of its selected cells, the mean of them all, and how many objects are selected.
// map: [cells, width], logits: [cells, 2] -> pooled: [width], mean: [width], count: [1]
// One thread per channel. A cell's two logits are its selection, and its share of an object.

@group(0) @binding(0) var<storage, read> map: array<f32>;
@group(0) @binding(1) var<storage, read> logits: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> pooled: array<f32>;
@group(0) @binding(3) var<storage, read_write> mean: array<f32>;
@group(0) @binding(4) var<storage, read_write> count: f32;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let width = arrayLength(&pooled);
    let cells = arrayLength(&logits);
    if id.x >= width {
        return;
    }
    var best = logits[0].x;
    var objects = 0.0;
    for (var cell = 0u; cell < cells; cell++) {
        best = max(best, logits[cell].x);
        objects += sigmoid(logits[cell].x) * sigmoid(logits[cell].y);
    }
    var sums = vec3f();
    for (var cell = 0u; cell < cells; cell++) {
        let weight = exp(max(logits[cell].x - best, -30.0));
        let number = map[cell * width + id.x];
        sums += vec3f(weight * number, weight, number);
    }
    pooled[id.x] = sums.x / sums.y;
    mean[id.x] = sums.z / f32(cells);
    if id.x == 0u {
        count = objects;
    }
}
