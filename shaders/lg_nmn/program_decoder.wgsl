// Writes a program: at each step it attends to one word, and names a symbol that fits the open slot.
// states, first_slot -> choices: [steps, 3] (word, symbol, probability), word_attention: [steps, words]
// One workgroup runs the whole loop, so the program needs only one read-back.

@group(0) @binding(3) var<storage, read> first_slot: u32;
// Scratch: each word's part of how it suits a step. [words, HIDDEN]
@group(0) @binding(4) var<storage, read_write> keys: array<f32>;
@group(0) @binding(5) var<storage, read_write> choices: array<f32>;
@group(0) @binding(6) var<storage, read_write> word_attention: array<f32>;

const GATES = 4u * DECODER;
const_assert GATES <= WG_SIZE && SYMBOLS <= WG_SIZE;

// A slot that waits for a symbol, and the place of the word that opened it. Places count from 1.
struct Open {
    slot: u32,
    opener: u32,
}

var<workgroup> sh_stack: array<Open, MAX_SYMBOLS + 1u>;
var<workgroup> sh_depth: u32;
var<workgroup> sh_is_read: array<u32, MAX_WORDS + 1u>;
var<workgroup> sh_state: array<f32, DECODER>;
var<workgroup> sh_gates: array<f32, WG_SIZE>;
var<workgroup> sh_query: array<f32, HIDDEN>;

// The rows of FROM_CUES that say where a word stands, and whether the two flags are set.
struct Cues {
    rows: vec3u,
    flags: vec2f,
}

fn cues_of(word: u32, last: u32, opener: u32) -> Cues {
    let place = word + 1u;
    var before = word;
    while before > 0u && sh_is_read[before] == 0u {
        before--;
    }
    let origins = vec3u(last, opener, before);
    let offsets = min(max(vec3u(place + BACK), origins) - origins, vec3u(OFFSETS - 1u));
    return Cues(vec3u(0u, 1u, 2u) * OFFSETS + offsets, vec2f(f32(sh_is_read[place]), f32(before > last)));
}

// One entry of how a word suits this step.
fn fit(word: u32, cues: Cues, entry: u32) -> f32 {
    let column = FROM_CUES.start + entry;
    var sum = keys[word * HIDDEN + entry] + sh_query[entry] + weights[column + FROM_CUES.inputs * HIDDEN];
    for (var cue = 0u; cue < 3u; cue++) {
        sum += weights[column + cues.rows[cue] * HIDDEN];
    }
    for (var flag = 0u; flag < 2u; flag++) {
        sum += cues.flags[flag] * weights[column + (3u * OFFSETS + flag) * HIDDEN];
    }
    return max(sum, 0.0);
}

// GRAMMAR is [slots, SYMBOLS, 3]: how many slots the symbol opens (-1 if it may not stand there),
// and which.
fn grammar(slot: u32, symbol: u32, entry: u32) -> f32 {
    return weights[GRAMMAR + (slot * SYMBOLS + symbol) * 3u + entry];
}

// The thread with the largest probability, and that probability.
fn likeliest(thread: u32, probability: f32) -> vec2f {
    let top = max_across(thread, probability);
    return vec2f(max_across(thread, select(0.0, f32(thread), probability == top)), top);
}

// Moves the LSTM on by one slot, and returns this thread's new cell.
fn remember(thread: u32, slot: u32, cell: f32) -> f32 {
    pass_on(thread, DECODER, weights[SLOT_EMBEDDINGS + slot * DECODER + thread % DECODER]);
    var gate = affine(DECODER_FROM_SLOT, thread % GATES);
    for (var unit = 0u; unit < DECODER; unit++) {
        gate += sh_state[unit] * weights[DECODER_FROM_STATE + unit * GATES + thread % GATES];
    }
    sh_gates[thread] = gate;
    workgroupBarrier();
    let unit = thread % DECODER;
    let next = sigmoid(sh_gates[DECODER + unit]) * cell
        + sigmoid(sh_gates[unit]) * safe_tanh(sh_gates[3u * DECODER + unit]);
    let state = sigmoid(sh_gates[2u * DECODER + unit]) * safe_tanh(next);
    if thread < DECODER {
        sh_state[thread] = state;
    }
    pass_on(thread, DECODER, state);
    return next;
}

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(local_invocation_index) thread: u32) {
    var maximum = NOTHING;
    for (var word = 0u; word < question.words; word++) {
        let state = word_state(word, thread % EMBEDDING);
        maximum = max(maximum, state);
        pass_on(thread, EMBEDDING, state);
        if thread < HIDDEN {
            keys[word * HIDDEN + thread] = affine(FROM_WORD, thread);
        }
    }
    // The first step also reads the whole sentence, if the generator has a layer for that.
    pass_on(thread, EMBEDDING, maximum);
    let of_sentence = own_output(thread, FROM_SENTENCE);
    if thread == 0u {
        sh_stack[0] = Open(first_slot, 0u);
        sh_depth = 1u;
    }
    storageBarrier();

    var cell = 0.0;
    var last = 0u;
    for (var step = 0u; step < MAX_SYMBOLS; step++) {
        let depth = workgroupUniformLoad(&sh_depth);
        if depth == 0u {
            break;
        }
        let open = sh_stack[depth - 1u];
        cell = remember(thread, open.slot, cell);
        if thread < HIDDEN {
            sh_query[thread] = affine(FROM_STATE, thread) + select(0.0, of_sentence, step == 0u);
        }
        workgroupBarrier();

        // Thread s scores word s.
        var score = NOTHING;
        if thread < question.words {
            let cues = cues_of(thread, last, open.opener);
            score = 0.0;
            for (var entry = 0u; entry < HIDDEN; entry++) {
                score += fit(thread, cues, entry) * weights[WORD_SCORES.start + entry];
            }
        }
        let attention = softmax_across(thread, score);
        if thread < question.words {
            word_attention[step * question.words + thread] = attention;
        }
        let best_word = likeliest(thread, attention);
        let word = u32(best_word.x);

        // Thread k scores symbol k, from the chosen word.
        if thread < HIDDEN {
            sh_input[thread] = fit(word, cues_of(word, last, open.opener), thread);
        }
        if thread < EMBEDDING {
            sh_input[HIDDEN + thread] = word_state(word, thread);
        }
        workgroupBarrier();
        pass_on(thread, HIDDEN, max(own_output(thread, MEANING), 0.0));
        score = NOTHING;
        if thread < SYMBOLS && grammar(open.slot, thread, 0u) >= 0.0 {
            score = affine(SYMBOL_SCORES, thread);
        }
        let best_symbol = likeliest(thread, softmax_across(thread, score));

        last = word + 1u;
        if thread == 0u {
            let symbol = u32(best_symbol.x);
            let opened = u32(grammar(open.slot, symbol, 0u));
            for (var i = 0u; i < opened; i++) {
                sh_stack[depth - 1u + i] = Open(u32(grammar(open.slot, symbol, opened - i)), last);
            }
            sh_depth = depth - 1u + opened;
            sh_is_read[last] = 1u;
            choices[3u * step] = best_word.x;
            choices[3u * step + 1u] = best_symbol.x;
            choices[3u * step + 2u] = best_word.y * best_symbol.y;
        }
    }
}
