//! The object encoder as dispatches.

use anyhow::Result;
use burn::nn::Linear;
use reasonscope_core::extent::Window;
use reasonscope_data::clevr::attributes::{Attribute, COLORS};
use reasonscope_gpu::convolution::Activation::Relu;
use reasonscope_gpu::convolution::{Activation, Layers};
use reasonscope_gpu::header::Header;
use reasonscope_gpu::runtime::{Buffer, Dispatch, Gpu};
use reasonscope_gpu::source;
use reasonscope_gpu::source::ACTIVATIONS;

use super::grid;
use super::grid::{Encoding, GRID, MASK, PIXELS};
use super::model::{
    BLOCK_WINDOW, COLOR_WINDOW, FINE, HEAD_OUTPUTS, MASK_SHARPNESS, MASK_THRESHOLD, ObjectNetwork,
    STEM_WINDOWS, position_code,
};

pub struct GpuEncoder {
    pub gpu: Gpu,
    pixels: Buffer,
    pub dispatches: Vec<Dispatch>,
    grid: Buffer,
    mask: Buffer,
    foreign: Buffer,
}

impl GpuEncoder {
    pub fn new(gpu: Gpu, encoder: &ObjectNetwork) -> Self {
        let (pixels, mut layers) = (gpu.buffer(PIXELS.cells() * 3), Layers::new(&gpu));
        let [head, foreign] = trunk(&mut layers, encoder, &pixels);
        let mask = color_mask(&mut layers, encoder, &pixels);
        let grid = gather_objects(&mut layers, &head, &mask);
        Self { dispatches: layers.dispatches, gpu, pixels, grid, mask, foreign }
    }

    pub async fn encode(&self, pixels: &[f32]) -> Result<Encoding> {
        let inputs = [(&self.pixels, bytemuck::cast_slice(pixels))];
        let [grid, mask, foreign] = self
            .gpu
            .run(&inputs, &self.dispatches, [&self.grid, &self.mask, &self.foreign])
            .await?;
        Ok(Encoding { grid, mask, foreign })
    }
}

/// Pixels -> `[FINE.cells(), HEAD_OUTPUTS]`, and each cell's probability of something foreign.
fn trunk(layers: &mut Layers, encoder: &ObjectNetwork, pixels: &Buffer) -> [Buffer; 2] {
    let (code, each_cell) = (layers.gpu.constant(&position_code()), Window::pointwise(FINE));
    let mut map = pixels.clone();
    for (layer, window) in encoder.stem.iter().zip(STEM_WINDOWS) {
        map = layers.convolve(layer, window, Relu, &map, None);
    }
    map = layers.convolve(&encoder.position, each_cell, Activation::None, &code, Some(&map));
    for block in &encoder.blocks {
        let spread = layers.convolve(&block.spread, BLOCK_WINDOW, Relu, &map, None);
        map = layers.convolve(&block.mix, each_cell, Activation::None, &spread, Some(&map));
    }
    let hidden = layers.convolve(&encoder.hidden, each_cell, Relu, &map, None);
    let head = layers.convolve(&encoder.head, each_cell, Activation::None, &hidden, None);
    let head =
        layers.convolve(&encoder.head_position, each_cell, Activation::None, &code, Some(&head));
    let foreign = match &encoder.foreign {
        Some(layer) => layers.convolve(layer, each_cell, Activation::Sigmoid, &hidden, None),
        None => layers.gpu.buffer(FINE.cells()),
    };
    [head, foreign]
}

/// Pixels -> `[MASK.cells(), COLORS]`
pub fn color_mask(layers: &mut Layers, encoder: &ObjectNetwork, pixels: &Buffer) -> Buffer {
    let patches = layers.convolve(&encoder.color[0], COLOR_WINDOW, Relu, pixels, None);
    let hidden = layers.convolve(&encoder.color[1], Window::pointwise(MASK), Relu, &patches, None);
    // The mask's threshold and sharpness are folded into the last layer.
    let Linear { weight, bias } = encoder.color[2].clone();
    let last = Linear {
        weight: weight.map(|weight| weight * MASK_SHARPNESS),
        bias: bias.map(|bias| bias.map(|bias| (bias - MASK_THRESHOLD) * MASK_SHARPNESS)),
    };
    layers.convolve(&last, Window::pointwise(MASK), Activation::Sigmoid, &hidden, None)
}

/// The trunk's output and the mask -> `[GRID.cells(), FEATURES]`
pub fn gather_objects(layers: &mut Layers, head: &Buffer, mask: &Buffer) -> Buffer {
    let mut header = Header::default();
    header.size("FINE_ROWS", FINE.rows);
    header.size("FINE_COLUMNS", FINE.columns);
    header.size("HEAD_OUTPUTS", HEAD_OUTPUTS);
    header.size("COLORS", COLORS);
    header.size("PRESENCE", grid::PRESENCE);
    for attribute in Attribute::ALL {
        header.size(&attribute.name().to_uppercase(), grid::ATTRIBUTES + attribute.range().start);
    }
    header.size("PLACE", grid::PLACE);
    header.size("CENTER", grid::CENTER);
    header.size("LOCAL_COLORS", grid::LOCAL_COLORS);
    header.size("FEATURES", grid::FEATURES);
    header.number("PRESENCE_SHARPNESS", grid::PRESENCE_SHARPNESS);

    let (gpu, kernel) = (layers.gpu, source!("objects/gather_objects").text);
    let pipeline = gpu.compile("gather_objects", &[&header.source, ACTIVATIONS.text, kernel]);
    let grid = gpu.buffer(GRID.cells() * grid::FEATURES);
    layers.dispatches.push(gpu.bind(&pipeline, &[head, mask, &grid], GRID.cells().div_ceil(64)));
    grid
}
