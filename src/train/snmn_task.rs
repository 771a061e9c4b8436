//! Trains SNMN-Caps on answers and layouts, over the frozen encoder's grids.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::log_softmax;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

use super::augment::augment;
use super::dataset::Dataset;
use super::progress;
use super::snmn_batch::{Example, SAMPLED_CELLS, StepTarget, sample_cells};
use super::trainer::{Lesson, Task};
use crate::models::encoder::{Encoder, PIXELS};
use crate::models::grid::FEATURES;
use crate::models::layers::{tensor, values};
use crate::models::snmn::modules::Cells;
use crate::models::snmn::{MANNERS, MODULES, Reasoning, STEPS, SnmnCaps};
use crate::world::program::ANSWERS;
use crate::world::random::Random;
use crate::world::scene::Scene;

/// A lesson asks several questions of each image, so that they share its capsules.
const IMAGES: usize = 8;
const QUESTIONS_PER_IMAGE: usize = 8;
const QUESTIONS: usize = IMAGES * QUESTIONS_PER_IMAGE;

pub struct SnmnTask {
    scenes: Vec<Scene>,
    grids: Vec<Vec<f32>>,
    /// Whether to add the two per-step losses that the paper does not have.
    hints: bool,
}

impl SnmnTask {
    /// Encodes every image once, on the CPU.
    pub fn new(data: Dataset, encoder: &Encoder, hints: bool, seed: u64) -> Result<Self> {
        let encode = |index: usize| {
            let pixels =
                augment(data.picture(index)?, false, &mut Random::new(!seed, index as u64))?;
            Ok(values(encoder.forward(tensor(pixels, [PIXELS.cells(), 3], &Device::flex())).0))
        };
        let bar = progress::bar(data.scenes.len(), "encoding");
        let grids = (0..data.scenes.len())
            .into_par_iter()
            .progress_with(bar)
            .map(encode)
            .collect::<Result<_>>()?;
        Ok(Self { scenes: data.scenes, grids, hints })
    }
}

impl Task for SnmnTask {
    type Model = SnmnCaps;
    const LESSONS_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &[&str] = &[
        "bias",
        "embedding",
        "readout",
        "vote_transforms",
        "mask",
        "manner",
        "module_choice",
        "scores",
    ];

    fn lesson(
        &self,
        model: &SnmnCaps,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Lesson> {
        let (mut features, mut multiplicity, mut examples) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..IMAGES {
            let image = random.below(self.scenes.len());
            let sample = sample_cells(&self.grids[image], random);
            features.extend(sample.0);
            multiplicity.extend(sample.1);
            examples.extend(
                (0..QUESTIONS_PER_IMAGE).map(|_| Example::draw(&self.scenes[image], step, random)),
            );
        }
        let capsules = model.see(tensor(features, [IMAGES * SAMPLED_CELLS, FEATURES], device));
        let capsules = capsules.reshape([IMAGES as isize, SAMPLED_CELLS as isize, -1]);
        let cells = Cells::new(capsules, tensor(multiplicity, [IMAGES, 1, SAMPLED_CELLS], device));

        let targets: Vec<&StepTarget> =
            examples.iter().flat_map(|example| &example.steps).collect();
        let layout = marks(targets.iter().map(|target| [target.module as usize]), MODULES, device);
        let answers = marks(examples.iter().map(|example| [example.answer]), ANSWERS, device);
        let questions: Vec<_> = examples.iter().map(|example| example.tokens.clone()).collect();
        let reasoning = model.reason(
            &cells,
            &questions,
            Some(layout.clone().reshape([QUESTIONS, STEPS, MODULES])),
        );

        let (answer_loss, accuracy) =
            cross_entropy(reasoning.answer_logits.clone().flatten(0, 1), answers);
        let (layout_loss, layout_accuracy) =
            cross_entropy(reasoning.plan.module_logits.clone().flatten(0, 1), layout);
        let manners = marks(
            targets.iter().map(|t| Vec::from_iter(t.manner.map(|m| m as usize))),
            MANNERS,
            device,
        );
        let (manner_loss, _) = cross_entropy(
            model.find.manner.forward(reasoning.plan.queries.clone().flatten(0, 1)),
            manners,
        );
        let mut losses =
            vec![("answer", answer_loss), ("layout", (layout_loss + manner_loss) * 2.0)];
        if self.hints {
            losses.push(("phrases", phrase_loss(&reasoning, &targets) * 0.3));
            losses.push(("step counts", step_count_loss(&reasoning, &cells, &targets) * 0.5));
        }
        let attention = reasoning.plan.word_attention.detach();
        let entropy =
            (attention.clone() * (attention + 1e-9).log()).sum_dim(2).mean().neg().into_scalar();
        let figures = vec![
            ("accuracy", accuracy),
            ("modules right", layout_accuracy),
            ("word entropy", entropy),
        ];
        Ok(Lesson { losses, figures, questions: QUESTIONS })
    }
}

/// `[rows, width]`: ones at each row's places.
fn marks<Places: AsRef<[usize]>>(
    rows: impl ExactSizeIterator<Item = Places>,
    width: usize,
    device: &Device,
) -> Tensor<2> {
    let shape = [rows.len(), width];
    let mut marks = vec![0.0; rows.len() * width];
    for (row, places) in rows.enumerate() {
        places.as_ref().iter().for_each(|place| marks[row * width + place] = 1.0);
    }
    tensor(marks, shape, device)
}

/// The mean loss and the accuracy of `[rows, classes]` logits against one-hot rows.
/// A row of zeros adds no loss.
fn cross_entropy(logits: Tensor<2>, truth: Tensor<2>) -> (Tensor<1>, f32) {
    let accuracy = truth.clone().gather(1, logits.clone().argmax(1)).mean().into_scalar();
    ((log_softmax(logits, 1) * truth).sum_dim(1).mean().neg(), accuracy)
}

/// Each step's word attention should fall within its phrase, in whatever proportions.
fn phrase_loss(reasoning: &Reasoning, targets: &[&StepTarget]) -> Tensor<1> {
    let attention = reasoning.plan.word_attention.clone().flatten::<2>(0, 1);
    let phrases = marks(
        targets.iter().map(|target| &target.phrase),
        attention.dims()[1],
        &attention.device(),
    );
    let has_phrase = phrases.clone().max_dim(1);
    (((attention * phrases).sum_dim(1) + 1e-6).log() * has_phrase).sum().neg() / QUESTIONS as f32
}

/// Each step should select the right number of objects. It is not told which.
fn step_count_loss(reasoning: &Reasoning, cells: &Cells, targets: &[&StepTarget]) -> Tensor<1> {
    let counted = cells.select(reasoning.maps.clone().flatten(1, 2)).count.reshape([targets.len()]);
    let per_step = |value: fn(&&StepTarget) -> f32| {
        tensor(targets.iter().map(value).collect(), [targets.len()], &counted.device())
    };
    let truth = per_step(|target| target.count.unwrap_or(0) as f32);
    let is_known = per_step(|target| target.count.is_some().into());
    // Poisson deviance, shifted so that the encoder's rare misses cost little.
    let (counted, truth) = (counted + 0.02, truth + 0.02);
    let deviance =
        counted.clone() - truth.clone() - truth.clone() * (counted.clone() / truth.clone()).log();
    ((deviance + (counted - truth).abs() * 0.3) * is_known).sum() / QUESTIONS as f32
}
