//! The earlier weights and the learning curves in `public/history/`.

use std::sync::LazyLock;

use reasonscope_models::registry;
use serde::Deserialize;

/// Where the site has that folder.
const FOLDER: &str = "lab/history";

pub static PAIRS: LazyLock<Vec<Pair>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../public/history/index.json")).expect("a test reads it")
});

/// Two models as published that were trained alike, without capsules and with.
#[derive(Deserialize)]
pub struct Pair {
    pub title: String,
    pub models: [Run; 2],
    /// The steps at which there are weights, counted through all stages. The last are the shipped ones.
    pub stops: Vec<usize>,
}

#[derive(Deserialize)]
pub struct Run {
    pub name: String,
    /// Each stage that has a curve, and the step at which it began.
    stages: Vec<(String, usize)>,
}

#[derive(Deserialize)]
pub struct CurveFile {
    pub points: Vec<CurvePoint>,
}

/// Means over a hundred training batches.
#[derive(Clone, Deserialize)]
pub struct CurvePoint {
    pub step: usize,
    pub accuracy: f32,
    #[serde(rename = "answer")]
    pub loss: f32,
}

impl Pair {
    pub fn last_step(&self) -> usize {
        self.stops[self.stops.len() - 1]
    }

    /// The address of a run's weights at one of the stops.
    pub fn weights(&self, run: &Run, step: usize) -> String {
        match step == self.last_step() {
            true => registry::site_path(&run.name),
            false => format!("{FOLDER}/{}-{step}.safetensors", run.name),
        }
    }
}

impl Run {
    /// Each curve's address, and what to add to its steps.
    pub fn curves(&self) -> impl Iterator<Item = (String, usize)> {
        self.stages
            .iter()
            .map(|(stage, start)| (format!("{FOLDER}/{}.{stage}.curve.json", self.name), *start))
    }
}

#[cfg(test)]
mod tests {
    use reasonscope_models::weights::Weights;

    use super::*;

    fn read(address: &str) -> Vec<u8> {
        let path = address.replace(FOLDER, "public/history");
        std::fs::read(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    }

    #[test]
    fn the_index_says_what_the_files_do() {
        for (pair, run) in
            PAIRS.iter().flat_map(|pair| pair.models.iter().map(move |run| (pair, run)))
        {
            for &stop in &pair.stops {
                let record =
                    Weights::from_bytes(&read(&pair.weights(run, stop))).unwrap().provenance;
                assert_eq!((&record.model, record.steps_in_all_stages()), (&run.name, stop));
            }
            let ends = run.curves().map(|(address, start)| {
                let CurveFile { points } = serde_json::from_slice(&read(&address)).unwrap();
                start + points[points.len() - 1].step
            });
            let starts = run.curves().skip(1).map(|(_, start)| start);
            assert!(ends.eq(starts.chain([pair.last_step()])), "{}", run.name);
        }
    }
}
