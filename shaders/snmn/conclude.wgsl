// Runs Answer and Compare on the final stack, blends their memories, and scores the answers.
// maps: [STEPS + 1, CELLS], with the controller's and projections' outputs -> answer_logits: [ANSWERS]
// One workgroup.

@group(0) @binding(2) var<storage, read> module_weights: array<f32>;
@group(0) @binding(3) var<storage, read> queries: array<f32>;
@group(0) @binding(4) var<storage, read> probes: array<f32>;
@group(0) @binding(5) var<storage, read> maps: array<f32>;
@group(0) @binding(6) var<storage, read> summary: array<f32>;
@group(0) @binding(7) var<storage, read_write> answer_logits: array<f32>;

// A memory layer reads the query, then what was seen, then a code of the counts.
const CODE = EMBEDDING + CHANNELS;

// The probe, times a view of each selection looked at so far.
var<workgroup> sh_seen: array<f32, CHANNELS>;
// The blend of the two modules' memories.
var<workgroup> sh_memory: array<f32, MEMORY>;

// `closing` is 0 for Answer and 1 for Compare, whose queries follow the steps' own.
fn load_probe(thread: u32, closing: u32) {
    let start = ((STEPS + closing) * PROJECTIONS + 2u + closing) * CHANNELS;
    for (var channel = thread; channel < CHANNELS; channel += WG_SIZE) {
        sh_seen[channel] = probes[start + channel];
    }
}

// Multiplies a view of one row of `maps` into `sh_seen`, and returns its count.
fn look_at(thread: u32, row: u32, subject: Layer) -> f32 {
    let count = pool_selection(thread, maps[row * CELLS + min(thread, CELLS - 1u)], 0u);
    for (var channel = thread; channel < CHANNELS; channel += WG_SIZE) {
        sh_seen[channel] *= affine(subject, channel);
    }
    return count;
}

// Adds a `share` of one module's memory to the blend. Thread i brings entry i of the count code.
fn remember(thread: u32, closing: u32, memory: Layer, code: f32, share: f32) {
    var squares = 0.0;
    for (var channel = thread; channel < CHANNELS; channel += WG_SIZE) {
        squares += sh_seen[channel] * sh_seen[channel];
    }
    let scale = SEEN_LENGTH / sqrt(sum_across(thread, squares) + 1e-6);
    for (var i = thread; i < EMBEDDING; i += WG_SIZE) {
        sh_input[i] = queries[(STEPS + closing) * EMBEDDING + i];
    }
    for (var channel = thread; channel < CHANNELS; channel += WG_SIZE) {
        sh_input[EMBEDDING + channel] = sh_seen[channel] * scale;
    }
    if CODE + thread < memory.inputs {
        sh_input[CODE + thread] = code;
    }
    apply(thread, memory);
    for (var i = thread; i < MEMORY; i += WG_SIZE) {
        sh_memory[i] += share * sh_output[i];
    }
}

fn answer(thread: u32, share: f32) {
    load_probe(thread, 0u);
    let count = look_at(thread, STEPS - 1u, ANSWER_SUBJECT);
    remember(thread, 0u, ANSWER_MEMORY, count_code(count, thread), share);
}

// Returns the counts of its two sides, and takes the tally of the second, which is the top of the stack.
fn compare(thread: u32, share: f32) -> vec2f {
    load_probe(thread, 1u);
    let first = look_at(thread, STEPS, COMPARE_SUBJECT);
    let second = look_at(thread, STEPS - 1u, COMPARE_SUBJECT);
    take_tally(thread, second);
    let difference = first - second;
    let size = difference / (abs(difference) + 2.0);
    let code = vec3f(exceeds(difference, -0.5), exceeds(difference, 0.5), size);
    remember(thread, 1u, COMPARE_MEMORY, code[min(thread, 2u)], share);
    return vec2f(first, second);
}

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(local_invocation_index) thread: u32) {
    var chosen = vec2f(1e-6);
    for (var step = 0u; step < STEPS; step++) {
        chosen += vec2f(module_weights[step * MODULES + ANSWER], module_weights[step * MODULES + COMPARE]);
    }
    answer(thread, chosen.x / (chosen.x + chosen.y));
    let compares = chosen.y / (chosen.x + chosen.y);
    let sides = compare(thread, compares);
    if thread < TALLY_CODE {
        sh_input[CONTEXT + MEMORY + thread] = tally_code(thread, sides.y, sides * compares);
    }
    for (var i = thread; i < CONTEXT; i += WG_SIZE) {
        sh_input[i] = summary[i];
    }
    for (var i = thread; i < MEMORY; i += WG_SIZE) {
        sh_input[CONTEXT + i] = sh_memory[i];
    }
    apply(thread, CLASSIFIER);
    feed(thread, CLASSIFIER.outputs, ELU);
    if thread < SCORES.outputs {
        answer_logits[thread] = affine(SCORES, thread);
    }
}
