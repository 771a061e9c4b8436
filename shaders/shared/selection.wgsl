// Turns a map of logits into attention, a count and a mean capsule vector. Thread n owns cell n.

@group(0) @binding(1) var<storage, read> capsules: array<f32>; // [CELLS, CHANNELS]

var<workgroup> sh_attention: array<f32, WG_SIZE>;

// Fills `sh_attention`, leaves the mean of the selected cells in `sh_input`, and returns how many
// cells are selected.
fn pool_selection(thread: u32, logit: f32) -> f32 {
    let selected = select(0.0, sigmoid(logit) + 1e-7, thread < CELLS);
    let count = sum_across(thread, selected);
    sh_attention[thread] = selected / count;
    workgroupBarrier();
    for (var channel = thread; channel < CHANNELS; channel += WG_SIZE) {
        var mean = 0.0;
        for (var cell = 0u; cell < CELLS; cell++) {
            mean += sh_attention[cell] * capsules[cell * CHANNELS + channel];
        }
        sh_input[channel] = mean;
    }
    workgroupBarrier();
    return count;
}
