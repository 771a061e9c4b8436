//! One number of a module's first convolution, worked out from a cell's 3 × 3 window.

use glam::Vec2;
use reasonscope_core::math::{largest, row};
use reasonscope_data::clevr::program::Program;
use reasonscope_simd::guided::{TAPS, neighbours};
use reasonscope_simd::vector::dot;

use super::model::{Engine, Node, Seen};
use crate::inspection::Hue;
use crate::inspection::worked::{Menu, Picks, Stage, Table, WorkedExample, numbered};
use crate::nn::dense::Dense;
use crate::nn::layers::values;
use crate::reasoner::Run;

/// None for a step that has no module. It starts at the cell that the step selects most surely.
pub fn convolution_cell(
    run: &Run,
    (engine, seen, program, nodes): (&Engine, &Seen, &Program, &[Node]),
    [cell, output, input]: Picks,
) -> Option<WorkedExample> {
    let (step, grid, width) = (&run.trace.steps[run.step], run.image.grid, engine.config.width);
    let block = engine.block(program.nodes()[run.step].function)?;
    let inputs = Vec::from_iter(step.inputs.iter().map(|&input| nodes[input].output.clone()));
    let map = values(if inputs.is_empty() { seen.stem.clone() } else { block.merged(&inputs) });
    let name = |cell: usize| {
        format!("row {}, column {}", cell / grid.columns + 1, cell % grid.columns + 1)
    };
    let surest = largest(&step.attention.concat()).0;
    let cell = Menu::new("Cell i", (0..grid.cells()).map(name).collect(), cell, surest);
    let (i, guidance) = (cell.chosen, nodes[run.step].guidance.as_ref());

    // [TAPS, D] and [D, TAPS, D]
    let around = &neighbours(grid)[i * TAPS..][..TAPS];
    let under = |cell: &Option<usize>| {
        cell.map_or(vec![0.0; width], |it| row(&map, it, grid.cells()).into())
    };
    let window = Vec::from_iter(around.iter().flat_map(under));
    let weights = values(block.first.weight.val().transpose());
    let kernel = match guidance {
        Some((_, kernel)) => row(&values(kernel.weights.clone()), i, grid.cells()).into(),
        None => vec![1.0; TAPS],
    };
    let offers = |output: usize| {
        let taps = row(&weights, output, width).chunks(width).zip(window.chunks(width));
        Vec::from_iter(taps.map(|(weights, cell)| dot(weights, cell)))
    };
    let bias = values(block.first.bias_row());
    let sums = Vec::from_iter((0..width).map(|it| bias[it] + dot(&offers(it), &kernel)));
    let output = Menu::new("Output channel", numbered("", width), output, largest(&sums).0);
    let input = Menu::new(
        "Input channel",
        numbered("", width),
        input,
        largest(row(&window, TAPS / 2, TAPS)).0,
    );
    let (c, k) = (output.chosen, input.chosen);

    let square = |symbol, caption, hue, values: &[f32]| {
        Table::new(symbol, caption, hue, values).in_rows_of(3)
    };
    let guided = |values: &[f32]| Vec::from_iter(values.iter().zip(&kernel).map(|(a, b)| a * b));
    let filter = Vec::from_iter(row(&weights, c, width).iter().copied().skip(k).step_by(width));
    let guiding = guidance.map(|(guides, _)| {
        let guides = values(guides.clone());
        let distance = |other: &Option<usize>| {
            let [own, other] = [i, other.unwrap_or(i)].map(|it| row(&guides, it, grid.cells()));
            own.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum()
        };
        Stage {
            title: "The words decide how much each neighbor counts",
            about: "Each cell has a guide, made from the image, the sentence and the module’s argument. G is \
                1 where two guides are equal, falls towards 0 as they move apart, and is 0 beyond the border.",
            equations: vec!["d_{ij} = ‖g_{i} − g_{j}‖²", "G_{ij} = exp(−½ d_{ij})"],
            tables: vec![
                Table::new("g_{i}", "own guide", Hue::Words, row(&guides, i, grid.cells())).in_rows_of(4),
                square("d_{ij}", "distances", Hue::Words, &Vec::from_iter(around.iter().map(distance))),
                square("G_{ij}", "its guidance", Hue::Words, &kernel).after("→"),
            ],
        }
    });
    let adapting = Stage {
        title: "The filter that this cell really uses",
        about: "W is the module’s 3 × 3 filter from one channel to another. It is the same at every cell and \
            for every sentence. G is not, so their product is a new filter each time. In IEP, G is always 1.",
        equations: Vec::new(),
        tables: vec![
            square("W", "weights", Hue::Learned, &filter),
            square("G_{ij}", "guidance", Hue::Words, &kernel).after("×"),
            square("", "guided weights", Hue::Both, &guided(&filter)).after("="),
        ],
    };
    let summing = Stage {
        title: "All neighbors add up",
        about: "A neighbor’s offer is its channels times their weights, summed. An ordinary convolution \
            would add the nine offers as they are.",
        equations: vec!["s_{j} = W · x_{j}", "y_{i} = b + Σ_{j} G_{ij} s_{j}"],
        tables: vec![
            square("s_{j}", "offers", Hue::Image, &offers(c)),
            square("", "products", Hue::Both, &guided(&offers(c))).after("× G ="),
            Table::new("b", "bias", Hue::Learned, &bias[c..=c]).after("+"),
            Table::new("y_{i}", "sum", Hue::Both, &sums[c..=c]).after("→"),
        ],
    };
    let place = |cell: usize| {
        let (middle, size) =
            (Vec2::from(grid.center(cell)), Vec2::new(grid.columns as f32, grid.rows as f32));
        run.image.framing.place([-1.0, 1.0].map(|side| (middle + side / size + 1.0) / 2.0))
    };
    Some(WorkedExample {
        title: "One number of the module’s first convolution",
        menus: vec![cell, output, input],
        places: (0..grid.cells()).map(place).collect(),
        stages: guiding.into_iter().chain([adapting, summing]).collect(),
    })
}
