//! The layers that any [`Graph`] can use: dense ones, and convolutions with zero padding.

use burn::nn::Linear;
use reasonscope_core::extent::Extent;

pub use crate::convolution::Activation;
use crate::declare_kernels;
use crate::graph::{Graph, Launch, length};
use crate::header::matrix_and_bias;
use crate::runtime::Buffer;
use crate::source::ACTIVATIONS;

declare_kernels! {
    DENSE = "common/dense" needs [ACTIVATIONS];
    PADDED_CONVOLUTION = "common/padded_convolution" needs [ACTIVATIONS];
}

/// `[extent.cells(), pitch]`. A convolution's input must have a pitch that is a multiple of four.
#[derive(Clone)]
pub struct Map {
    pub buffer: Buffer,
    pub extent: Extent,
}

impl Map {
    /// How far apart its cells lie: their channels, and any zeros after those.
    pub fn pitch(&self) -> usize {
        length(&self.buffer) / self.extent.cells()
    }
}

/// Rows of `width` numbers, each lengthened with zeros to a multiple of `multiple`.
pub fn padded_rows(numbers: &[f32], width: usize, multiple: usize) -> Vec<f32> {
    let (pitch, rows) = (width.next_multiple_of(multiple), numbers.chunks(width));
    let mut padded = vec![0.0; rows.len() * pitch];
    padded.chunks_mut(pitch).zip(rows).for_each(|(room, row)| room[..width].copy_from_slice(row));
    padded
}

/// A convolution's weights, as its kernel reads them.
#[derive(Clone)]
pub struct Filters {
    /// `[size², inputs padded to 4, outputs padded to 8]`, and then the bias.
    pub buffer: Buffer,
    pub size: usize,
    pub stride: usize,
    /// The pitch of its output.
    pub pitch: usize,
}

impl Graph {
    /// From `[size² × inputs + 1, outputs]`, with the bias last. Its output suits another convolution.
    pub fn filters(&self, matrix: &[f32], outputs: usize, [size, stride]: [usize; 2]) -> Filters {
        let (octets, rows) = (outputs.next_multiple_of(8), padded_rows(matrix, outputs, 8));
        let (taps, bias) = rows.split_at(rows.len() - octets);
        let taps = padded_rows(taps, taps.len() / (size * size), 4 * octets);
        let buffer = self.gpu.constant(&[&taps, bias].concat());
        Filters { buffer, size, stride, pitch: outputs.next_multiple_of(4) }
    }

    /// activation(filters ∗ input + addend). The addend is laid out as the output is.
    pub fn convolve(
        &mut self,
        filters: &Filters,
        input: &Map,
        addend: Option<&Buffer>,
        activation: Activation,
    ) -> Map {
        let (&Filters { size, stride, pitch, .. }, Extent { rows, columns }) =
            (filters, input.extent);
        let (extent, adds) = (input.extent.strided(stride), addend.is_some().into());
        let settings = self.settings([
            rows,
            columns,
            input.pitch(),
            pitch,
            size,
            stride,
            activation as usize,
            adds,
        ]);
        let inputs = [&settings, &filters.buffer, &input.buffer, addend.unwrap_or(&input.buffer)];
        let threads = Launch::Threads(extent.cells().div_ceil(8) * pitch.div_ceil(8));
        let [buffer] = self.add(&PADDED_CONVOLUTION, &inputs, [extent.cells() * pitch], threads);
        self.multiplied(extent.cells() * size * size * input.pitch() * pitch);
        Map { buffer, extent }
    }

    /// A dense layer's weights, as its kernel reads them.
    pub fn weights(&self, layer: &Linear) -> DenseWeights {
        let [inputs, outputs] = layer.weight.dims();
        let buffer = self.gpu.constant(&padded_rows(&matrix_and_bias(layer), outputs, 4));
        DenseWeights { buffer, inputs, outputs }
    }

    /// activation(layer(a)) for each row a of a matrix, or activation(layer([a; b])) with one vector b.
    pub fn dense(
        &mut self,
        layer: &DenseWeights,
        parts: &[&Buffer],
        activation: Activation,
    ) -> Buffer {
        let (first, second) = (parts[0], parts[parts.len() - 1]);
        let from_first =
            if parts.len() == 1 { layer.inputs } else { layer.inputs - length(second) };
        let rows = length(first) / from_first;
        let settings =
            self.settings([from_first, layer.inputs, layer.outputs, activation as usize]);
        let threads = Launch::Threads(rows * layer.outputs.div_ceil(4));
        let [output] = self.add(
            &DENSE,
            &[&settings, &layer.buffer, first, second],
            [rows * layer.outputs],
            threads,
        );
        self.multiplied(rows * layer.inputs * layer.outputs);
        output
    }

    /// The same, for a layer that is used once.
    pub fn linear(&mut self, layer: &Linear, parts: &[&Buffer], activation: Activation) -> Buffer {
        self.dense(&self.weights(layer), parts, activation)
    }
}

pub struct DenseWeights {
    /// `[inputs + 1, outputs padded to 4]`, with the bias last.
    buffer: Buffer,
    inputs: usize,
    outputs: usize,
}
