//! Measures how far the shaders are from their burn twins: each kernel alone on burn's inputs, then
//! all of them end to end. A native test runs this, and so does the page, on the visitor's GPU.

pub mod photo;
pub mod programs;
pub mod shared;
pub mod stepwise;

use std::collections::BTreeMap;

use crate::models::grid::Encoding;
use crate::world::scene::Scene;

pub const TOLERANCE: f32 = 1e-3;

/// The largest difference that each check saw. A value that is not finite counts as infinite.
#[derive(Clone, Debug, Default)]
pub struct Differences(pub BTreeMap<&'static str, f32>);

impl Differences {
    /// `got` may come from a buffer with room to spare.
    fn note(&mut self, check: &'static str, got: &[f32], expected: &[f32]) {
        let gaps = expected.iter().enumerate().map(|(index, expected)| {
            got.get(index).map(|got| (got - expected).abs()).filter(|gap| gap.is_finite())
        });
        let largest = self.0.entry(check).or_default();
        *largest = gaps.fold(*largest, |largest, gap| largest.max(gap.unwrap_or(f32::INFINITY)));
    }
}

/// The part of the work that every model's check starts from.
pub struct SharedChecks {
    differences: Differences,
    /// With 0, 5 and 10 objects.
    samples: Vec<Sample>,
}

struct Sample {
    scene: Scene,
    encoding: Encoding,
    gpu_encoding: Encoding,
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::engine::weights::{built_in, built_in_files};
    use crate::engine::{Backend, Engine, Eye};
    use crate::models::config::Model;

    #[test]
    fn the_shaders_match_burn() {
        let eye = block_on(Eye::open(&built_in("encoder").unwrap(), Backend::Gpu))
            .expect("a GPU, or llvmpipe");
        for (model, checks) in Model::all().zip([17, 17, 17, 17, 15, 15, 14, 7]) {
            let engine =
                Engine::with_weights(eye.clone(), model, &built_in_files(model).unwrap()).unwrap();
            let Differences(differences) = block_on(engine.check_shaders()).unwrap();
            println!("{model:?} on {:?}: {differences:#?}", engine.adapter());
            assert_eq!(differences.len(), checks);
            assert!(differences.values().all(|&difference| difference < TOLERANCE));
        }
    }
}
