// MAC's read unit, for one step: how well each cell fits the control, given the memory.
// cells, controls: [STEPS, READ], the earlier steps' maps -> row `step` of scores: [STEPS, CELLS]
// One workgroup per cell. Thread i computes entry i of every layer.

@group(0) @binding(4) var<storage, read> controls: array<f32>;
@group(0) @binding(5) var<storage, read> maps: array<f32>;
@group(0) @binding(6) var<storage, read_write> scores: array<f32>;
@group(0) @binding(7) var<uniform> step: u32;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let cell = group.x;
    for (var i = thread; i < MEMORY; i += WG_SIZE) {
        sh_input[i] = memory_before(step, i);
    }
    workgroupBarrier();
    let memory = own_output(thread, READ_MEMORY);
    workgroupBarrier();

    for (var channel = thread; channel < CHANNELS; channel += WG_SIZE) {
        sh_input[channel] = cells.features[cell * CHANNELS + channel] * mask_of(step, channel);
    }
    workgroupBarrier();
    let projected = own_output(thread, READ_CELL);
    workgroupBarrier();

    // The cell times the memory, the cell itself, and whether earlier steps selected it, latest first.
    if thread < READ {
        sh_input[thread] = projected * memory;
        sh_input[READ + thread] = projected;
    }
    for (var ago = thread; ago < STEPS - 1u; ago += WG_SIZE) {
        sh_input[2u * READ + ago] = 0.0;
        if ago < step {
            sh_input[2u * READ + ago] = HISTORY_SCALE * sigmoid(maps[(step - 1u - ago) * CELLS + cell]);
        }
    }
    workgroupBarrier();
    pass_on(thread, READ, elu(own_output(thread, COMBINE)));
    let control = controls[step * READ + min(thread, READ - 1u)];
    pass_on(thread, READ, elu(own_output(thread, INTERACT) * control));
    if thread == 0u {
        scores[step * CELLS + cell] = LOGIT_SCALE * affine(SCORE, 0u);
    }
}
