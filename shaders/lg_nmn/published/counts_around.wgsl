// For an ordinal: how many selected objects lie left of each cell, above it, right of it and below it.
// logits: [cells, 2], moves: [cells, 2] -> counts: [cells, 4]
// One thread per cell.

struct Grid {
    rows: u32,
    columns: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<storage, read> logits: array<vec2f>;
@group(0) @binding(2) var<storage, read> moves: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> counts: array<vec4f>;

fn place(cell: u32) -> vec2f {
    let center = (vec2f(vec2u(cell % grid.columns, cell / grid.columns)) + 0.5) / vec2f(vec2u(grid.columns, grid.rows));
    let asked = moves[cell] / FARTHEST_MOVE;
    return (2.0 * center - 1.0 + FARTHEST_MOVE * vec2f(safe_tanh(asked.x), safe_tanh(asked.y))) * ORDER_SHARPNESS;
}

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&counts) {
        return;
    }
    let own = place(id.x);
    var sums = vec4f();
    for (var other = 0u; other < arrayLength(&counts); other++) {
        let lead = own - place(other);
        let before = vec2f(sigmoid(lead.x), sigmoid(lead.y));
        sums += sigmoid(logits[other].x) * sigmoid(logits[other].y) * vec4f(before, 1.0 - before);
    }
    counts[id.x] = sums;
}
