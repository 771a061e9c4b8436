// How much each cell draws on each of its neighbours: G_ij = exp(−½ ‖g_i − g_j‖²), and 0 beyond the border.
// guides: [nodes, cells, GUIDES] -> kernels: [nodes, cells, 9]
// One thread per number.

struct Grid {
    rows: u32,
    columns: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<storage, read> guides: array<f32>;
@group(0) @binding(2) var<storage, read_write> kernels: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let own = id.x / 9u;
    let tap = id.x % 9u;
    let cell = own % (grid.rows * grid.columns);
    // Before the first row or column these wrap round, and so also lie past the last.
    let row = cell / grid.columns + tap / 3u - 1u;
    let column = cell % grid.columns + tap % 3u - 1u;
    if id.x >= arrayLength(&kernels) || row >= grid.rows || column >= grid.columns {
        return;
    }
    let other = own - cell + row * grid.columns + column;
    var squares = 0.0;
    for (var guide = 0u; guide < GUIDES; guide++) {
        let gap = guides[own * GUIDES + guide] - guides[other * GUIDES + guide];
        squares += gap * gap;
    }
    kernels[id.x] = exp(max(-0.5 * squares, -30.0));
}
