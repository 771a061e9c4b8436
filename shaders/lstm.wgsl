// Reads the question with a bidirectional LSTM.
// question -> states: [words, 2 × HIDDEN], summary: [2 × HIDDEN]
// One workgroup per direction. Each thread computes one of the 4 × HIDDEN gate values.

@group(0) @binding(2) var<storage, read_write> states: array<f32>;
@group(0) @binding(3) var<storage, read_write> summary: array<f32>;

const_assert 4u * HIDDEN == WG_SIZE;

var<workgroup> sh_state: array<f32, HIDDEN>;
var<workgroup> sh_gates: array<f32, WG_SIZE>;

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(workgroup_id) direction: vec3u, @builtin(local_invocation_index) thread: u32) {
    let backwards = direction.x == 1u;
    var from_word = FORWARD_FROM_WORD;
    var from_state = FORWARD_FROM_STATE;
    if backwards {
        from_word = BACKWARD_FROM_WORD;
        from_state = BACKWARD_FROM_STATE;
    }

    var cell = 0.0;
    for (var time = 0u; time < question.words; time++) {
        let word = select(time, question.words - 1u - time, backwards);
        if thread < EMBEDDING {
            sh_input[thread] = embedding(word, thread);
        }
        workgroupBarrier();

        var gate = affine(from_word, thread);
        for (var unit = 0u; unit < HIDDEN; unit++) {
            gate += sh_state[unit] * weights[from_state + unit * 4u * HIDDEN + thread];
        }
        sh_gates[thread] = gate;
        workgroupBarrier();

        if thread < HIDDEN {
            let input = sigmoid(sh_gates[thread]);
            let forget = sigmoid(sh_gates[HIDDEN + thread]);
            let output = sigmoid(sh_gates[2u * HIDDEN + thread]);
            cell = forget * cell + input * safe_tanh(sh_gates[3u * HIDDEN + thread]);
            sh_state[thread] = output * safe_tanh(cell);
            states[(2u * word + direction.x) * HIDDEN + thread] = sh_state[thread];
        }
    }
    if thread < HIDDEN {
        summary[direction.x * HIDDEN + thread] = sh_state[thread];
    }
}
