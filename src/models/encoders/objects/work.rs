//! The least work that the encoder's kernels must do.

use reasonscope_core::extent::Window;
use reasonscope_data::clevr::attributes::COLORS;
use reasonscope_gpu::work::{Workload, convolution, table};

use super::grid::{FEATURES, GRID, MASK};
use super::model::{BLOCK_WINDOW, COLOR_WINDOW, FINE, HEAD_OUTPUTS, ObjectNetwork, STEM_WINDOWS};

pub fn workload(model: &ObjectNetwork) -> Workload {
    let each_cell = [&model.position, &model.hidden, &model.head, &model.head_position];
    let blocks = model
        .blocks
        .iter()
        .flat_map(|block| [(&block.spread, BLOCK_WINDOW), (&block.mix, Window::pointwise(FINE))]);
    let all = (model.stem.iter().zip(STEM_WINDOWS))
        .chain(blocks)
        .chain(
            each_cell
                .into_iter()
                .chain(&model.foreign)
                .map(|layer| (layer, Window::pointwise(FINE))),
        )
        .chain(model.color.iter().zip([
            COLOR_WINDOW,
            Window::pointwise(MASK),
            Window::pointwise(MASK),
        ]));
    vec![
        ("convolution", all.map(|(layer, window)| convolution(layer, window)).sum()),
        (
            "gather_objects",
            table(FINE.cells() * HEAD_OUTPUTS + MASK.cells() * COLORS + GRID.cells() * FEATURES, 0),
        ),
    ]
}
