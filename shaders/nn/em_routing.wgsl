// EM routing from primary to visual capsules: M-step, E-step, M-step, E-step, M-step.
// primary: [cells, TYPES poses, then TYPES activation logits] -> capsules: [cells, TYPES, POSE + 1]
// routing: [cells, 3, TYPES + 1, TYPES] records each iteration's assignments, then its activations.
// One workgroup per cell. Below, i is a primary capsule and j a visual one, and a pose is four rows
// of four. Votes are recomputed where needed, since many types' votes would not fit in a workgroup.

@group(0) @binding(0) var<storage, read> weights: array<vec4f>;
@group(0) @binding(1) var<storage, read> primary: array<f32>;
@group(0) @binding(2) var<storage, read_write> capsules: array<f32>;
@group(0) @binding(3) var<storage, read_write> routing: array<f32>;

const WG_SIZE = 64u;
const POSE = 16u;
const CHANNELS = TYPES * (POSE + 1u);
const EPSILON = 1e-6;

// A matrix here holds a pose's rows as its columns.
var<workgroup> sh_poses: array<mat4x4f, TYPES>;
var<workgroup> sh_presence: array<f32, TYPES>;
// [i, j]: how much of primary capsule i goes to visual capsule j, times i's activation.
var<workgroup> sh_assigned: array<f32, TYPES * TYPES>;
// [j, row]
var<workgroup> sh_mean: array<vec4f, TYPES * 4u>;
var<workgroup> sh_variance: array<vec4f, TYPES * 4u>;
var<workgroup> sh_log_spread: array<f32, TYPES>;
var<workgroup> sh_cost: array<f32, TYPES>;
var<workgroup> sh_activation: array<f32, TYPES>;

fn row_at(at: u32) -> vec4f {
    return vec4f(primary[at], primary[at + 1u], primary[at + 2u], primary[at + 3u]);
}

// One row of the product W[i, j] · pose.
fn vote(pose: mat4x4f, i: u32, j: u32, row: u32) -> vec4f {
    return pose * weights[VOTE_TRANSFORMS / 4u + (i * TYPES + j) * 4u + row];
}

fn sum(row: vec4f) -> f32 {
    return dot(row, vec4f(1.0));
}

fn total_assigned(j: u32) -> f32 {
    var total = EPSILON;
    for (var i = 0u; i < TYPES; i++) {
        total += sh_assigned[i * TYPES + j];
    }
    return total;
}

// M-step, first part: the Gaussian of the votes for one row of capsule j.
fn fit_gaussian(j: u32, row: u32) {
    var votes: array<vec4f, TYPES>;
    var mean = vec4f();
    for (var i = 0u; i < TYPES; i++) {
        votes[i] = vote(sh_poses[i], i, j, row);
        mean += sh_assigned[i * TYPES + j] * votes[i];
    }
    let total = total_assigned(j);
    mean /= total;
    var squares = vec4f();
    for (var i = 0u; i < TYPES; i++) {
        // Multiplied out, because pow is undefined for a negative base.
        let error = votes[i] - mean;
        squares += sh_assigned[i * TYPES + j] * error * error;
    }
    sh_mean[j * 4u + row] = mean;
    sh_variance[j * 4u + row] = squares / total + VARIANCE_FLOOR;
}

// Second part: what it costs to describe j's votes by that Gaussian.
fn price(j: u32) {
    var log_spread = 0.0;
    var bias = 0.0;
    for (var row = j * 4u; row < j * 4u + 4u; row++) {
        log_spread += sum(log(sh_variance[row])) / 2.0;
        bias += sum(weights[COST_BIAS / 4u + row]);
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
    sh_activation[j] = sigmoid(inverse_temperature * (saving + weights[ACTIVATION_BIAS / 4u + j / 4u][j % 4u]));
}

// E-step, first part: the log likelihood of i's vote under j's Gaussian.
fn likelihood(i: u32, j: u32) -> f32 {
    let pose = sh_poses[i];
    var score = log(sh_activation[j] + EPSILON) - sh_log_spread[j];
    for (var row = 0u; row < 4u; row++) {
        let error = vote(pose, i, j, row) - sh_mean[j * 4u + row];
        score -= sum(error * error / (2.0 * sh_variance[j * 4u + row]));
    }
    return score;
}

// Second part: a softmax over j turns row i of `sh_assigned` from scores into shares.
fn reassign(i: u32) {
    var best = -1e30;
    for (var j = 0u; j < TYPES; j++) {
        best = max(best, sh_assigned[i * TYPES + j]);
    }
    var total = 0.0;
    for (var j = 0u; j < TYPES; j++) {
        total += exp(sh_assigned[i * TYPES + j] - best);
    }
    for (var j = 0u; j < TYPES; j++) {
        sh_assigned[i * TYPES + j] = exp(sh_assigned[i * TYPES + j] - best) / total * sh_presence[i];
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
    let start = cell.x * CHANNELS;
    if thread < TYPES {
        let at = start + thread * POSE;
        sh_poses[thread] = mat4x4f(row_at(at), row_at(at + 4u), row_at(at + 8u), row_at(at + 12u));
        sh_presence[thread] = sigmoid(primary[start + TYPES * POSE + thread]);
    }
    workgroupBarrier();

    // The scores start out as zeros, so the first E-step shares each capsule evenly.
    for (var iteration = 0u; iteration < 3u; iteration++) {
        for (var pair = thread; iteration > 0u && pair < TYPES * TYPES; pair += WG_SIZE) {
            sh_assigned[pair] = likelihood(pair / TYPES, pair % TYPES);
        }
        workgroupBarrier();
        if thread < TYPES {
            reassign(thread);
        }
        workgroupBarrier();
        for (var row = thread; row < TYPES * 4u; row += WG_SIZE) {
            fit_gaussian(row / 4u, row % 4u);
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
        let pose = sh_mean[j * 4u + min(h / 4u, 3u)][h % 4u];
        capsules[start + channel] = select(pose, sh_activation[j], h == POSE);
    }
}
