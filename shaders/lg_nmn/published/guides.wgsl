// Every node's guides: g_i = W (f_i ⊙ β) ⊙ β′
// features: [cells, width], gates: [nodes, width + GUIDES] -> guides: [nodes, cells, GUIDES]
// One thread per number.

// [width, GUIDES]
@group(0) @binding(0) var<storage, read> weights: array<f32>;
@group(0) @binding(1) var<storage, read> features: array<f32>;
@group(0) @binding(2) var<storage, read> gates: array<f32>;
@group(0) @binding(3) var<storage, read_write> guides: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&guides) {
        return;
    }
    let width = arrayLength(&weights) / GUIDES;
    let cells = arrayLength(&features) / width;
    let guide = id.x % GUIDES;
    let cell = id.x / GUIDES % cells;
    let own_gates = id.x / GUIDES / cells * (width + GUIDES);
    var sum = 0.0;
    for (var i = 0u; i < width; i++) {
        sum += features[cell * width + i] * gates[own_gates + i] * weights[i * GUIDES + guide];
    }
    guides[id.x] = sum * gates[own_gates + width + guide];
}
