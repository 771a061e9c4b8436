// Runs a program's modules in order. Each is a residual block of two LG-Convs.
// stem: [N, WIDTH], places, kernels -> maps: [nodes, N, WIDTH], selections: [nodes, N]
// One workgroup runs them all, so a program of any length is one dispatch.

@group(0) @binding(1) var<storage, read> program: Program;
@group(0) @binding(2) var<storage, read> stem: array<f32>;
@group(0) @binding(3) var<storage, read> places: array<f32>;
@group(0) @binding(4) var<storage, read> kernels: array<f32>;
@group(0) @binding(5) var<storage, read_write> maps: array<f32>;
@group(0) @binding(6) var<storage, read_write> selections: array<f32>;

// A scale and a shift for the merged map, and another pair for the hidden one.
var<workgroup> sh_modulation: array<f32, 4u * WIDTH>;

// Joins the stem with the node's inputs, at one site.
fn merge(node: u32, site: u32, channel: u32) -> f32 {
    let layer = program.nodes[node].merge;
    var sum = weights[layer.start + layer.inputs * WIDTH + channel];
    for (var i = 0u; i < layer.inputs; i++) {
        var value = stem[site * WIDTH + i % WIDTH];
        if i >= WIDTH {
            let input = program.nodes[node].inputs[i / WIDTH - 1u];
            value = maps[(input * site_count() + site) * WIDTH + i % WIDTH];
        }
        sum += value * weights[layer.start + i * WIDTH + channel];
    }
    return sum;
}

fn modulated(value: f32, pair: u32, channel: u32) -> f32 {
    let scale = 2u * pair * WIDTH + channel;
    return max(value * sh_modulation[scale] + sh_modulation[scale + WIDTH], 0.0);
}

// In ablation C1, `kernels` holds the guides, and they scale the hidden map of plain convolutions.
fn gain(node: u32, site: u32, channel: u32) -> f32 {
    if !HAS_GAINS || program.is_guided == 0u {
        return 1.0;
    }
    var sum = weights[GAINS.start + GAINS.inputs * WIDTH + channel];
    for (var k = 0u; k < GAINS.inputs; k++) {
        sum += kernels[(node * site_count() + site) * GAINS.inputs + k] * weights[GAINS.start + k * WIDTH + channel];
    }
    return 2.0 * sigmoid(sum);
}

// Moves a site's output along the probe's direction, until the probe reads `gap` more.
fn steer(start: u32, gap: f32) {
    var squares = 0.0;
    for (var channel = 0u; channel < WIDTH; channel++) {
        squares += weights[PROBE.start + channel] * weights[PROBE.start + channel];
    }
    for (var channel = 0u; channel < WIDTH; channel++) {
        maps[start + channel] += gap / squares * weights[PROBE.start + channel];
    }
}

// Scales a site's output to a root mean square of one, and probes it.
fn finish(node: u32, site: u32) {
    let start = (node * site_count() + site) * WIDTH;
    var squares = 1e-6;
    for (var channel = 0u; channel < WIDTH; channel++) {
        squares += maps[start + channel] * maps[start + channel];
    }
    var probed = weights[PROBE.start + WIDTH];
    for (var channel = 0u; channel < WIDTH; channel++) {
        maps[start + channel] *= sqrt(f32(WIDTH) / squares);
        probed += maps[start + channel] * weights[PROBE.start + channel];
    }
    if program.forced_node == f32(node) {
        let wanted = program.forced_logits[site] / PROBE_SCALE;
        steer(start, wanted - probed);
        probed = wanted;
    }
    selections[node * site_count() + site] = PROBE_SCALE * probed;
}

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(local_invocation_index) thread: u32) {
    let sites = site_count();
    let channel = thread % WIDTH;
    for (var node = 0u; node < program.length; node++) {
        pass_on(thread, WIDTH, argument(node, channel));
        if thread < 4u * WIDTH {
            sh_modulation[thread] = affine(program.nodes[node].modulation, thread);
        }
        workgroupBarrier();

        // The output starts as the merged map, which is the residual.
        let output = node * sites * WIDTH;
        for (var at = thread; at < sites * WIDTH; at += WG_SIZE) {
            sh_map[at] = modulated(merge(node, at / WIDTH, channel), 0u, channel);
            maps[output + at] = sh_map[at];
        }
        workgroupBarrier();

        // A thread past the last site repeats it, and writes nothing.
        var hidden: array<f32, MAX_SITES / SITES_AT_ONCE>;
        for (var first = 0u; first < sites; first += SITES_AT_ONCE) {
            let site = min(first + thread / WIDTH, sites - 1u);
            let sum = lg_conv(thread, node, site, program.nodes[node].first);
            hidden[first / SITES_AT_ONCE] = modulated(sum, 1u, channel) * gain(node, site, channel);
        }
        for (var at = thread; at < sites * WIDTH; at += WG_SIZE) {
            sh_map[at] = hidden[at / WG_SIZE];
        }
        workgroupBarrier();
        for (var first = 0u; first < sites; first += SITES_AT_ONCE) {
            let site = first + thread / WIDTH;
            let sum = lg_conv(thread, node, min(site, sites - 1u), program.nodes[node].second);
            if site < sites {
                maps[output + site * WIDTH + channel] += sum;
            }
        }
        storageBarrier();
        if thread < sites {
            finish(node, thread);
        }
        storageBarrier();
    }
}
