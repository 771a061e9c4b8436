//! Whether a model points at the right objects, by our method and by the paper's. The measures'
//! names keep the two apart: "snapped" is ours and "thresholded" is the paper's.

use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::boxes::metrics::{Criterion, best_step, gqa_score};
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_core::boxes::threshold::{Heat, Thresholding};
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::trace::{Step, Trace};

use super::report::Report;

const SWEPT_ALPHAS: [f32; 9] = [1.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0, 50.0];

pub struct Case<'a> {
    pub trace: &'a Trace,
    pub features: &'a FeatureMap,
    pub truth: &'a [Bounds],
    /// Suffixes for the measures that are broken down: "" for all questions, then ", type count" etc.
    pub groups: &'a [String],
}

impl Case<'_> {
    pub fn measure(&self, method: Thresholding, report: &mut Report) {
        let Self { trace, features, truth, groups } = *self;
        let is_snapped = trace.box_method == "snapped";
        for group in groups.iter().filter(|_| is_snapped) {
            report
                .boxes(format!("snapped boxes, strict{group}"), BoxScore::of(&trace.boxes, truth));
        }

        for group in groups.iter().filter(|_| trace.box_method == "segmented") {
            report.boxes(format!("segmented boxes{group}"), BoxScore::of(&trace.boxes, truth));
        }

        // The rest are Khan et al.'s measures, for their models.
        if trace.program.is_some() {
            return;
        }
        let inside = |step: &Step| gqa_score(&step.attention, truth, features.crop.framing);
        let steps = trace.steps.len();
        report.add("GQA grounding score, last step", inside(&trace.steps[steps - 1]), 1);
        let mean = trace.steps.iter().map(inside).sum::<f32>() / steps as f32;
        report.add("GQA grounding score, mean of steps", mean, 1);

        // The no-ops at the end only repeat the last working step's map.
        let working = trace.working_steps();
        let shown = working[..working.len() - 1].iter().chain(trace.steps.last());
        let heats: Vec<_> = shown.clone().map(|step| Heat::new(&step.attention)).collect();
        self.threshold("thresholded boxes", &heats, method, groups, report);
        for alpha in SWEPT_ALPHAS {
            let name = format!("thresholded boxes at α {alpha:02}");
            self.threshold(&name, &heats, Thresholding { alpha, ..method }, &groups[..1], report);
        }
        if is_snapped {
            let heats: Vec<_> = shown.map(|step| Heat::new(&self.at_peaks(step))).collect();
            self.threshold(
                "thresholded boxes, peak cells only",
                &heats,
                method,
                &groups[..1],
                report,
            );
        }
    }

    fn threshold(
        &self,
        name: &str,
        heats: &[Heat],
        method: Thresholding,
        groups: &[String],
        report: &mut Report,
    ) {
        let boxes: Vec<_> =
            heats.iter().map(|heat| heat.boxes(method, self.features.crop.framing)).collect();
        for criterion in Criterion::ALL {
            let steps: Vec<_> =
                boxes.iter().map(|boxes| criterion.score(boxes, self.truth)).collect();
            for (step, score) in [("best", best_step(&steps)), ("last", steps[steps.len() - 1])] {
                for group in groups {
                    report
                        .boxes(format!("{name}, {}, {step} step{group}", criterion.name()), score);
                }
            }
        }
    }

    /// A step's attention with one cell per object, as it is before its features are spread. This shows
    /// how much of the boxes' shape comes from the encoder and not from the reasoner.
    fn at_peaks(&self, step: &Step) -> Vec<Vec<f32>> {
        let mut cells = step.attention.concat();
        for (cell, weight) in cells.iter_mut().enumerate() {
            *weight *= f32::from(self.features.regions.iter().any(|object| object.cell == cell));
        }
        let total = cells.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let rows = cells.chunks(step.attention[0].len());
        rows.map(|row| row.iter().map(|weight| weight / total).collect()).collect()
    }
}
