//! The shared shader functions, on the inputs where GPUs are known to differ.

use pollster::block_on;

use crate::kernels::THREADS;
use crate::runtime::Gpu;
use crate::source::{ACTIVATIONS, REDUCTIONS, WORKGROUP};

/// Evaluates WGSL that may use `x`: this thread's entry of `row`, or `padding` beyond it.
fn evaluate(gpu: &Gpu, expression: &str, row: &[f32], padding: &str) -> Vec<f32> {
    let main = format!(
        "const WG_SIZE = {THREADS}u; const WIDEST_INPUT = 1u;
        @group(0) @binding(1) var<storage, read_write> results: array<f32>;
        @compute @workgroup_size(WG_SIZE)
        fn main(@builtin(local_invocation_index) thread: u32) {{
            let x = select({padding}, weights[thread], thread < arrayLength(&weights));
            results[thread] = {expression};
        }}"
    );

    let (pipeline, results) = (
        gpu.compile("edges", &[ACTIVATIONS.text, REDUCTIONS.text, WORKGROUP.text, &main]),
        gpu.buffer(THREADS),
    );
    let dispatch = gpu.bind(&pipeline, &[&gpu.constant(row), &results], 1);
    let [results] = block_on(gpu.run(&[], &[dispatch], [&results])).unwrap();
    results
}

#[test]
fn activations_saturate_and_reductions_take_any_length_and_scale() {
    let gpu = block_on(Gpu::open(true)).expect("a GPU, or llvmpipe");
    let check = |expression, row: &[f32], padding, expected: &[f32]| {
        let got = evaluate(&gpu, expression, row, padding);
        assert!(
            got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
            "{expression} of {row:?}: {got:?}"
        );
    };
    let extremes = [-1000.0, -100.0, -44.0, 0.0, 44.0, 100.0, 1000.0];
    check("safe_tanh(x)", &extremes, "0.0", &extremes.map(f32::tanh));
    check("sigmoid(x)", &extremes, "0.0", &extremes.map(|x| (1.0 + x.tanh()) / 2.0));
    for length in [1, 63, 65, THREADS] {
        check("sum_across(thread, x)", &vec![2.0; length], "0.0", &[2.0 * length as f32; THREADS]);
    }
    let softmax = "softmax_across(thread, x)";
    check(softmax, &[1000.0, 1001.0], "NOTHING", &[0.268_941, 0.731_059, 0.0]);
    check(softmax, &[-1e20, -1e20], "NOTHING", &[0.5, 0.5, 0.0]);
    check(softmax, &[-1e30], "NOTHING", &[1.0 / THREADS as f32; THREADS]);
}
