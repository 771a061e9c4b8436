// EM routing from primary to visual capsules: M-step, E-step, M-step, E-step, M-step.
// primary: [cells, TYPES poses, then TYPES activation logits] -> capsules: [cells, TYPES, POSE + 1]
// routing: [cells, 3, TYPES + 1, TYPES] records each iteration's assignments, then its activations.
// One workgroup per cell. Votes are recomputed where needed: four products cost less than the
// TYPES² × POSE floats that would hold them. Below, i is a primary capsule and j a visual one.

@group(0) @binding(0) var<storage, read> weights: array<f32>;
@group(0) @binding(1) var<storage, read> primary: array<f32>;
@group(0) @binding(2) var<storage, read_write> capsules: array<f32>;
@group(0) @binding(3) var<storage, read_write> routing: array<f32>;

const WG_SIZE = 64u;
const POSE = 16u;
const CHANNELS = TYPES * (POSE + 1u);
const EPSILON = 1e-6;

var<workgroup> sh_primary: array<f32, CHANNELS>;
// [i, j]: how much of primary capsule i goes to visual capsule j, times i's activation.
var<workgroup> sh_assigned: array<f32, TYPES * TYPES>;
var<workgroup> sh_mean: array<f32, TYPES * POSE>;
var<workgroup> sh_variance: array<f32, TYPES * POSE>;
var<workgroup> sh_log_spread: array<f32, TYPES>;
var<workgroup> sh_cost: array<f32, TYPES>;
var<workgroup> sh_activation: array<f32, TYPES>;

// Entry h of the 4 × 4 product W[i, j] · pose[i].
fn vote(i: u32, j: u32, h: u32) -> f32 {
    let row = VOTE_TRANSFORMS + (i * TYPES + j) * POSE + h / 4u * 4u;
    var sum = 0.0;
    for (var k = 0u; k < 4u; k++) {
        sum += weights[row + k] * sh_primary[i * POSE + k * 4u + h % 4u];
    }
    return sum;
}

fn primary_activation(i: u32) -> f32 {
    return sigmoid(sh_primary[TYPES * POSE + i]);
}

fn total_assigned(j: u32) -> f32 {
    var total = EPSILON;
    for (var i = 0u; i < TYPES; i++) {
        total += sh_assigned[i * TYPES + j];
    }
    return total;
}

// M-step, first part: the Gaussian of the votes for entry h of capsule j.
fn fit_gaussian(j: u32, h: u32) {
    let total = total_assigned(j);
    var mean = 0.0;
    for (var i = 0u; i < TYPES; i++) {
        mean += sh_assigned[i * TYPES + j] / total * vote(i, j, h);
    }
    var variance = VARIANCE_FLOOR;
    for (var i = 0u; i < TYPES; i++) {
        // Multiplied out, because pow is undefined for a negative base.
        let error = vote(i, j, h) - mean;
        variance += sh_assigned[i * TYPES + j] / total * error * error;
    }
    sh_mean[j * POSE + h] = mean;
    sh_variance[j * POSE + h] = variance;
}

// Second part: what it costs to describe j's votes by that Gaussian.
fn price(j: u32) {
    var log_spread = 0.0;
    var bias = 0.0;
    for (var h = 0u; h < POSE; h++) {
        log_spread += log(sh_variance[j * POSE + h]) / 2.0;
        bias += weights[COST_BIAS + j * POSE + h];
    }
    sh_log_spread[j] = log_spread;
    sh_cost[j] = total_assigned(j) * (log_spread + bias);
}

// Third part: a capsule is active when it costs less than the cell's others.
fn activate(j: u32, inverse_temperature: f32) {
    var mean = 0.0;
    for (var other = 0u; other < TYPES; other++) {
        mean += sh_cost[other] / f32(TYPES);
    }
    var variance = 1e-4;
    for (var other = 0u; other < TYPES; other++) {
        variance += (sh_cost[other] - mean) * (sh_cost[other] - mean) / f32(TYPES);
    }
    let saving = (mean - sh_cost[j]) / sqrt(variance);
    sh_activation[j] = sigmoid(inverse_temperature * (saving + weights[ACTIVATION_BIAS + j]));
}

// E-step: a softmax over j of the log likelihood of i's vote.
fn reassign(i: u32) {
    var scores: array<f32, TYPES>;
    var best = -1e30;
    for (var j = 0u; j < TYPES; j++) {
        scores[j] = log(sh_activation[j] + EPSILON) - sh_log_spread[j];
        for (var h = 0u; h < POSE; h++) {
            let error = vote(i, j, h) - sh_mean[j * POSE + h];
            scores[j] -= error * error / (2.0 * sh_variance[j * POSE + h]);
        }
        best = max(best, scores[j]);
    }
    var sum = 0.0;
    for (var j = 0u; j < TYPES; j++) {
        sum += exp(scores[j] - best);
    }
    for (var j = 0u; j < TYPES; j++) {
        sh_assigned[i * TYPES + j] = exp(scores[j] - best) / sum * primary_activation(i);
    }
}

// Writes column j of one of the tables in `routing`.
fn record(table: u32, j: u32) {
    let start = table * (TYPES + 1u) * TYPES + j;
    for (var i = 0u; i < TYPES; i++) {
        routing[start + i * TYPES] = sh_assigned[i * TYPES + j];
    }
    routing[start + TYPES * TYPES] = sh_activation[j];
}

@compute @workgroup_size(WG_SIZE)
fn main(@builtin(workgroup_id) cell: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var channel = thread; channel < CHANNELS; channel += WG_SIZE) {
        sh_primary[channel] = primary[cell.x * CHANNELS + channel];
    }
    workgroupBarrier();

    for (var iteration = 0u; iteration < 3u; iteration++) {
        if iteration == 0u {
            for (var pair = thread; pair < TYPES * TYPES; pair += WG_SIZE) {
                sh_assigned[pair] = primary_activation(pair / TYPES) / f32(TYPES);
            }
        } else if thread < TYPES {
            reassign(thread);
        }
        workgroupBarrier();
        for (var entry = thread; entry < TYPES * POSE; entry += WG_SIZE) {
            fit_gaussian(entry / POSE, entry % POSE);
        }
        workgroupBarrier();
        if thread < TYPES {
            price(thread);
        }
        workgroupBarrier();
        if thread < TYPES {
            activate(thread, 0.5 + 0.1 * f32(iteration));
            record(cell.x * 3u + iteration, thread);
        }
        workgroupBarrier();
    }

    for (var channel = thread; channel < CHANNELS; channel += WG_SIZE) {
        let j = channel / (POSE + 1u);
        let h = channel % (POSE + 1u);
        let pose = sh_mean[j * POSE + min(h, POSE - 1u)];
        capsules[cell.x * CHANNELS + channel] = select(pose, sh_activation[j], h == POSE);
    }
}
