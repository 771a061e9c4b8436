//! A run's learning curve: the means of its figures over every hundred steps.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use reasonscope_data::files;
use reasonscope_train::trainer::Figures;
use serde_json::{Value, json};

const FORMAT_VERSION: u32 = 1;
const STEPS_PER_POINT: usize = 100;
const FIRST_COLUMNS: [&str; 2] = ["step", "questions"];

#[derive(Default)]
pub struct Curve {
    points: Vec<Value>,
    /// Since the last point.
    totals: Figures,
    steps: usize,
}

impl Curve {
    /// What a file holds up to a step. Runs of the first release wrote none.
    pub fn resumed(path: &Path, steps_done: usize) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let file: Value = files::read_json(path)?;
        ensure!(
            file["format"] == FORMAT_VERSION,
            "{} is not a learning curve of format {FORMAT_VERSION}",
            path.display()
        );
        let points = file["points"].as_array().into_iter().flatten();
        let done = points.filter(|point| point["step"].as_u64() <= Some(steps_done as u64));
        Ok(Self { points: done.cloned().collect(), ..Self::default() })
    }

    /// `step` and `questions` count from the start, with this step included. Returns the point that
    /// this step completes, if it does.
    pub fn add(&mut self, step: usize, questions: u64, figures: &Figures) -> Option<&mut Value> {
        figures.iter().for_each(|(name, value)| *self.totals.entry(name).or_default() += value);
        self.steps += 1;
        if !step.is_multiple_of(STEPS_PER_POINT) {
            return None;
        }
        let (mut point, steps) =
            (json!({ "step": step, "questions": questions }), std::mem::take(&mut self.steps));
        for (name, total) in std::mem::take(&mut self.totals) {
            point[name] = rounded(f64::from(total) / steps as f64);
        }
        self.points.push(point);
        self.points.last_mut()
    }

    pub fn check_log_is_ours(path: &Path) -> Result<()> {
        let is_ours =
            !path.exists() || files::read_text(path)?.starts_with(&FIRST_COLUMNS.join(","));
        ensure!(is_ours, "{} is not a training log; move it, or use another --out", path.display());
        Ok(())
    }

    /// The same points as CSV, a row each.
    pub fn write_log(&self, path: &Path) -> Result<()> {
        let names = self.points.iter().filter_map(Value::as_object).flat_map(|point| point.keys());
        let figures =
            BTreeSet::from_iter(names.map(String::as_str).filter(|it| !FIRST_COLUMNS.contains(it)));
        let columns = Vec::from_iter(FIRST_COLUMNS.into_iter().chain(figures));
        let mut log = csv::Writer::from_writer(Vec::new());
        log.write_record(&columns)?;
        for point in &self.points {
            let cell =
                |name: &&str| point[name].as_number().map_or(String::new(), |n| n.to_string());
            log.write_record(columns.iter().map(cell))?;
        }
        files::write_atomically(path, &log.into_inner()?)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        files::write_json(path, &json!({ "format": FORMAT_VERSION, "points": self.points }))
    }
}

pub fn rounded(figure: f64) -> Value {
    json!((figure * 1e4).round() / 1e4)
}
