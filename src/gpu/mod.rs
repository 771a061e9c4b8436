//! The networks in hand-written WGSL, on wgpu. The same code runs natively and in a browser.

mod capsules;
mod convolution;
mod encoder;
mod header;
#[cfg(any(test, feature = "web"))]
pub mod parity;
mod runtime;
mod snmn;

use anyhow::Result;

use self::convolution::{Activation, Layers, pointwise};
pub use self::runtime::Gpu;
use self::runtime::{Buffer, Dispatch};
use crate::input::vocabulary::Token;
use crate::models::Network;
use crate::models::encoder::PIXELS;
use crate::models::grid::{Encoding, GRID};
use crate::models::snmn::Activations;

const ACTIVATIONS: &str = include_str!("../../shaders/shared/activations.wgsl");

/// [`Network`]'s twin, with its weights uploaded and its kernels compiled.
pub struct GpuNetwork {
    pub gpu: Gpu,
    pixels: Buffer,
    per_image: Vec<Dispatch>,
    /// The grid, the mask and the capsules.
    seen: [Buffer; 3],
    reasoner: snmn::Reasoner,
}

impl GpuNetwork {
    pub fn new(gpu: Gpu, Network { encoder, reasoner }: &Network) -> Self {
        let pixels = gpu.buffer(PIXELS.cells() * 3);
        let mut layers = Layers::new(&gpu);
        let head = encoder::trunk(&mut layers, encoder, &pixels);
        let mask = encoder::color_mask(&mut layers, encoder, &pixels);
        let grid = encoder::gather_objects(&mut layers, &head, &mask);
        let stem = layers.convolve(&reasoner.stem, pointwise(GRID), Activation::Elu, &grid, None);
        let primary = layers.convolve(
            &reasoner.capsules.primary,
            pointwise(GRID),
            Activation::None,
            &stem,
            None,
        );
        let capsules = capsules::route(&mut layers, &reasoner.capsules, &primary, GRID.cells());
        let (per_image, reasoner) = (layers.dispatches, snmn::Reasoner::new(&gpu, reasoner));
        Self { gpu, pixels, per_image, seen: [grid, mask, capsules], reasoner }
    }

    pub async fn see(&self, pixels: &[f32]) -> Result<(Encoding, Vec<f32>)> {
        let inputs = [(&self.pixels, bytemuck::cast_slice(pixels))];
        let [grid, mask, capsules] =
            self.gpu.run(&inputs, &self.per_image, self.seen.each_ref()).await?;
        Ok((Encoding { grid, mask }, capsules))
    }

    pub async fn reason(&self, capsules: &[f32], tokens: &[Token]) -> Result<Activations> {
        self.reasoner.reason(&self.gpu, capsules, tokens).await
    }
}
