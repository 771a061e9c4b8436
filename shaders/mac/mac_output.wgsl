// MAC's output unit: scores the answers from the last memory, the question, the steps' counts and
// the last selection's tally.
// memories: [STEPS, MEMORY], summary: [CONTEXT], counts: [STEPS], maps -> answer_logits: [ANSWERS]
// One workgroup.

@group(0) @binding(2) var<storage, read> memories: array<f32>;
@group(0) @binding(3) var<storage, read> summary: array<f32>;
@group(0) @binding(4) var<storage, read> counts: array<f32>;
@group(0) @binding(5) var<storage, read> maps: array<f32>;
@group(0) @binding(6) var<storage, read_write> answer_logits: array<f32>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(local_invocation_index) thread: u32) {
    let count = counts[STEPS - 1u];
    if TALLY_CODE > 0u {
        pool_selection(thread, maps[(STEPS - 1u) * CELLS + min(thread, CELLS - 1u)], 0u);
        take_tally(thread, count);
    }
    for (var i = thread; i < CONTEXT; i += WG_SIZE) {
        sh_input[i] = summary[i];
    }
    apply(thread, OUTPUT_QUESTION);

    for (var i = thread; i < MEMORY; i += WG_SIZE) {
        let memory = memories[(STEPS - 1u) * MEMORY + i];
        let asked = sh_output[i];
        sh_input[i] = memory;
        sh_input[MEMORY + i] = asked;
        sh_input[2u * MEMORY + i] = memory * asked;
        sh_input[3u * MEMORY + i] = memory * memory * asked;
    }
    if thread < COUNT_CODE {
        sh_input[4u * MEMORY + thread] = count_code(count, thread);
    }
    if thread < STEPS {
        sh_input[4u * MEMORY + COUNT_CODE + thread] = counts[thread];
    }
    if thread < TALLY_CODE {
        let sides = vec2f(counts[STEPS / 2u - 1u], counts[STEPS - 2u]);
        sh_input[4u * MEMORY + COUNT_CODE + STEPS + thread] = tally_code(thread, count, sides);
    }
    apply(thread, CLASSIFIER);
    feed(thread, CLASSIFIER.outputs, ELU);
    if thread < SCORES.outputs {
        answer_logits[thread] = affine(SCORES, thread);
    }
}
