//! Dispatches of shaders/common/product.wgsl, a tiled matrix product.

use burn::prelude::*;

use crate::header::{Header, values};
use crate::runtime::{Buffer, Dispatch, Gpu, Pipeline};
use crate::source;
use crate::source::ACTIVATIONS;

/// "Quick GELU" is x · sigmoid(this × x).
pub const GELU_SLOPE: f32 = 1.702;
const TILE: usize = 64;

/// In the shader's order.
#[derive(Clone, Copy, Default)]
pub enum Activation {
    #[default]
    None,
    QuickGelu,
    Gelu,
}

/// A buffer, with the distances between its rows and between its heads.
pub type Operand<'a> = (&'a Buffer, [usize; 2]);

/// What is done to the product before it is stored.
#[derive(Default)]
pub struct Finish<'a> {
    pub scale: Option<f32>,
    pub bias: Option<&'a Tensor<2>>,
    pub activation: Activation,
    pub residual: Option<&'a Buffer>,
    /// Then the output's rows are the product's columns. It takes no residual.
    pub transposes: bool,
}

pub struct Product {
    gpu: Gpu,
    pipeline: Pipeline,
}

impl Product {
    pub fn new(gpu: &Gpu) -> Self {
        Self::compile(gpu, Header::default(), source!("common/product_floats").text)
    }

    /// Its right operand is in 8 bits: all the levels, and then a scale for each `group` of them.
    pub fn with_bytes(gpu: &Gpu, group: usize) -> Self {
        let mut header = Header::default();
        header.size("GROUP", group);
        Self::compile(gpu, header, source!("common/product_bytes").text)
    }

    fn compile(gpu: &Gpu, mut header: Header, right: &str) -> Self {
        header.number("GELU_SLOPE", GELU_SLOPE);
        let parts = [&header.source, ACTIVATIONS.text, right, source!("common/product").text];
        Self { gpu: gpu.clone(), pipeline: gpu.compile("product", &parts) }
    }

    /// `[rows, depth]` × `[columns, depth]`ᵀ -> `[rows, columns]`, for each head.
    pub fn dispatch(
        &self,
        [heads, rows, columns, depth]: [usize; 4],
        [left, right, output]: [Operand; 3],
        Finish { scale, bias, activation, residual, transposes }: Finish,
    ) -> Dispatch {
        // The shader's `Shape`.
        let sizes = [
            rows,
            columns,
            depth,
            activation as usize,
            bias.is_some().into(),
            residual.is_some().into(),
            transposes.into(),
            scale.unwrap_or(1.0).to_bits() as usize,
        ];
        let fields = [&sizes[..], &left.1, &right.1, &output.1].concat();
        let shape =
            self.gpu.constant(&Vec::from_iter(fields.into_iter().map(|field| field as u32)));
        let bias = bias.map(|bias| self.gpu.constant(&values(bias.clone())));
        let [bias, residual] = [bias.as_ref(), residual].map(|buffer| buffer.unwrap_or(left.0));
        let tiles = heads * rows.div_ceil(TILE) * columns.div_ceil(TILE);
        self.gpu.bind(&self.pipeline, &[&shape, left.0, right.0, bias, residual, output.0], tiles)
    }
}
