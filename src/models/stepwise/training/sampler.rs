//! Draws the batches that SNMN and MAC are trained on. Scenes stay inside [`Sampler`]; a loss sees only a [`Batch`].

use anyhow::{Result, ensure};
use burn::prelude::*;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::VALUES;
use reasonscope_data::clevr::grammar::Exercise;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::syllabus::Syllabus;

use super::examples::{Example, Planner, StepTarget, TokenizedQuestion};
use super::relabelling::relabel;
use crate::encoders::objects::grid::{ATTRIBUTES, FEATURES, GRID, GRID_LENGTH, PRESENCE};
use crate::nn::layers::tensor;
use crate::stepwise::cells::{Cells, Selection};
use crate::stepwise::config::Config;
use crate::stepwise::vision::Vision;

/// A batch asks several questions of each image, so that they share its capsules.
const IMAGES: usize = 8;
const QUESTIONS_PER_IMAGE: usize = 8;
pub const QUESTIONS: usize = IMAGES * QUESTIONS_PER_IMAGE;

pub struct Sampler {
    scenes: Vec<Scene>,
    /// `[scenes, GRID.cells(), FEATURES]`
    grids: Vec<f32>,
    /// Scenes and the questions that came with them. If there are none, questions are made up.
    given: Vec<(usize, Vec<TokenizedQuestion>)>,
    /// If there are any, made-up questions are of these alone, and every scene is relabelled.
    exercises: Vec<Exercise>,
    syllabus: Syllabus,
    planner: Planner,
}

/// The network's inputs, and its targets.
pub struct Batch {
    /// `[IMAGES, cells, FEATURES]`, from the frozen encoder.
    pub grids: Tensor<3>,
    shares: Tensor<3>,
    pub examples: Vec<Example>,
}

impl Sampler {
    pub fn new(scenes: Vec<Scene>, grids: Vec<f32>, syllabus: Syllabus, planner: Planner) -> Self {
        Self { scenes, grids, given: Vec::new(), exercises: Vec::new(), syllabus, planner }
    }

    pub fn keep_to_exercises(&mut self, exercises: &[Exercise]) {
        self.exercises = exercises.into();
    }

    /// Asks these questions, where they fit in the model's steps, and no others.
    pub fn keep_to(&mut self, questions: Vec<(usize, TokenizedQuestion)>) -> Result<()> {
        self.given = (0..self.scenes.len()).map(|scene| (scene, Vec::new())).collect();
        for (scene, question) in questions {
            if Example::new(&question, &self.scenes[scene], self.planner).is_some() {
                self.given[scene].1.push(question);
            }
        }
        self.given.retain(|(_, questions)| !questions.is_empty());
        ensure!(
            !self.given.is_empty(),
            "the folder has no questions that fit in the model's steps"
        );
        Ok(())
    }

    /// Reads about `cells` cells of each grid, if the model allows it.
    pub fn batch(
        &self,
        config: &Config,
        cells: usize,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Batch {
        let (mut features, mut shares, mut examples) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..IMAGES {
            let (image, given) = match self.given.len() {
                0 => (random.below(self.scenes.len()), &[][..]),
                count => {
                    let (image, given) = &self.given[random.below(count)];
                    (*image, &given[..])
                }
            };
            let grid = &self.grids[image * GRID_LENGTH..][..GRID_LENGTH];
            let mut sample = match config.reads_cells_alone() {
                true => sample_cells(grid, cells, random),
                false => (grid.to_vec(), vec![1.0; GRID.cells()]),
            };
            let relabelled = (!self.exercises.is_empty())
                .then(|| relabel(&self.scenes[image], &mut sample.0, random));
            features.extend(sample.0);
            shares.extend(sample.1);

            let scene = relabelled.as_ref().unwrap_or(&self.scenes[image]);
            let drawn = std::iter::repeat_with(|| match given.len() {
                0 => {
                    let question = match &self.exercises[..] {
                        [] => TokenizedQuestion::draw(scene, self.syllabus, step, random),
                        kinds => TokenizedQuestion::new(
                            random.pick(kinds).draw(scene, random),
                            self.syllabus,
                            random,
                        ),
                    };
                    Example::new(&question, scene, self.planner)
                }
                count => Example::new(&given[random.below(count)], scene, self.planner),
            });
            examples.extend(drawn.flatten().take(QUESTIONS_PER_IMAGE));
        }
        let cells = shares.len() / IMAGES;
        Batch {
            grids: tensor(features, [IMAGES, cells, FEATURES], device),
            shares: tensor(shares, [IMAGES, 1, cells], device),
            examples,
        }
    }
}

impl Batch {
    pub fn cells(&self, vision: &Vision) -> Cells {
        Cells::new(vision.forward(self.grids.clone()), self.shares.clone())
    }

    /// `[I, Q, VALUES]`: the encoder's probabilities of each value, summed over a selection.
    pub fn by_value(&self, selection: &Selection) -> Tensor<3> {
        let attributes = self.grids.clone().narrow(2, ATTRIBUTES, VALUES);
        selection.attention.clone().matmul(attributes) * selection.count.clone()
    }

    pub fn questions(&self) -> Vec<Vec<Token>> {
        self.examples.iter().map(|example| example.tokens.clone()).collect()
    }

    /// Every step of every question.
    pub fn steps(&self) -> Vec<&StepTarget> {
        self.examples.iter().flat_map(|example| &example.steps).collect()
    }
}

/// The cells of a grid in which something peaks, and a random few of the rest: their features, and
/// how many cells each stands for. Reasoners treat cells alike and one by one, so this estimates the
/// whole grid's sums at a tenth of the cost.
fn sample_cells(grid: &[f32], count: usize, random: &mut Random) -> (Vec<f32>, Vec<f32>) {
    let (mut chosen, empty): (Vec<&[f32]>, Vec<_>) =
        grid.chunks(FEATURES).partition(|cell| cell[PRESENCE] > 0.0);
    chosen.truncate(count - 2);
    let mut shares = vec![1.0; chosen.len()];
    shares.resize(count, (GRID.cells() - chosen.len()) as f32 / (count - chosen.len()) as f32);
    chosen.resize_with(count, || random.pick(&empty));
    (chosen.concat(), shares)
}
