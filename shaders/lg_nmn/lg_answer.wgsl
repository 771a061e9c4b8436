// The classifier. It reads the root's mean over all sites, its mean over the selected ones, and
// how many those are. With a tally, it also reads that and the root's argument.
// maps: [nodes, N, WIDTH], selections: [nodes, N] -> answer_logits: [ANSWERS]

@group(0) @binding(1) var<storage, read> program: Program;
@group(0) @binding(2) var<storage, read> maps: array<f32>;
@group(0) @binding(3) var<storage, read> selections: array<f32>;
@group(0) @binding(4) var<storage, read_write> answer_logits: array<f32>;

fn count_of(node: u32) -> f32 {
    var count = 0.0;
    for (var site = 0u; site < program.objects; site++) {
        count += sigmoid(selections[node * site_count() + site]);
    }
    return count;
}

// The counts of a node's first input and its last, or else its own.
fn sides_of(node: u32) -> vec2f {
    let arity = program.nodes[node].arity;
    if arity == 0u {
        return vec2f(count_of(node));
    }
    return vec2f(count_of(program.nodes[node].inputs[0]), count_of(program.nodes[node].inputs[arity - 1u]));
}

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(local_invocation_index) thread: u32) {
    let root = (program.length - 1u) * site_count();
    // All sites, and the selected ones.
    var sums = vec2f();
    var counts = vec2f();
    for (var site = 0u; site < program.objects; site++) {
        let shares = vec2f(1.0, sigmoid(selections[root + site]));
        sums += shares * maps[(root + site) * WIDTH + thread % WIDTH];
        counts += shares;
    }
    let means = sums / (counts + POOLING_FLOOR);
    pass_on(thread, WIDTH, means.y);
    take_tally(thread, counts.y + POOLING_FLOOR);

    // Thread i brings the classifier's input i.
    let starts = 2u * WIDTH + vec3u(0u, COUNT_CODE, COUNT_CODE + TALLY_CODE);
    var summary = means[min(thread / WIDTH, 1u)];
    if thread >= starts.z {
        summary = argument(program.length - 1u, (thread - starts.z) % WIDTH);
    } else if thread >= starts.y {
        summary = tally_code(thread - starts.y, counts.y, sides_of(program.length - 1u));
    } else if thread >= starts.x {
        summary = count_code(counts.y, thread - starts.x);
    }
    pass_on(thread, CLASSIFIER.inputs, summary);
    pass_on(thread, CLASSIFIER.outputs, max(own_output(thread, CLASSIFIER), 0.0));
    if thread < SCORES.outputs {
        answer_logits[thread] = affine(SCORES, thread);
    }
}
