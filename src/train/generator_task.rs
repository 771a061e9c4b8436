//! Trains the program generator: on made-up sentences with their programs and, by REINFORCE, on
//! questions that have only answers.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use burn::prelude::*;

use super::trainer::{Lesson, Task};
use super::transcript::transcribe;
use super::utterances::Utterance;
use crate::files;
use crate::input::sentence::{self, Sentence};
use crate::input::vocabulary::{TOKENS, Token};
use crate::models::generator::{Generator, Parsed};
use crate::models::layers::{tensor, values};
use crate::world::clevr::{QuestionFile, SceneFile};
use crate::world::executor::execute;
use crate::world::random::Random;
use crate::world::scene::Scene;

const SENTENCES: usize = 32;
const ANSWERED_QUESTIONS: usize = 4;
/// Programs sampled for each question. Their mean reward is the baseline.
const SAMPLES: usize = 6;
/// Below one, so that a generator that is sure of a wrong program still tries others.
const SAMPLING_SHARPNESS: f32 = 0.6;

pub struct GeneratorTask {
    pub scenes: Vec<Scene>,
    /// If there are any, each lesson adds REINFORCE on a few of them.
    pub answered: Vec<AnsweredQuestion>,
}

pub struct AnsweredQuestion {
    pub tokens: Vec<Token>,
    pub scene: Scene,
    pub answer: String,
}

/// Those of a file's questions that have a scene.
pub fn answered_questions(questions: &Path, scenes: &Path) -> Result<Vec<AnsweredQuestion>> {
    let records = files::read_json::<SceneFile>(scenes)?.scenes;
    let scene_of: HashMap<_, _> =
        records.iter().map(|scene| (&scene.image_filename, scene)).collect();
    let mut answered = Vec::new();
    for record in files::read_json::<QuestionFile>(questions)?.questions {
        if let Some(scene) = scene_of.get(&record.image_filename) {
            let tokens = Sentence::parse(&record.question)?.tokens(TOKENS);
            answered.push(AnsweredQuestion {
                tokens,
                scene: scene.scene()?,
                answer: record.answer,
            });
        }
    }
    ensure!(
        !answered.is_empty(),
        "no question of {} has a scene in {}",
        questions.display(),
        scenes.display()
    );
    Ok(answered)
}

impl Task for GeneratorTask {
    type Model = Generator;
    const LESSONS_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &[&str] = &["bias", "embedding", "scores", "cues"];

    fn lesson(
        &self,
        model: &Generator,
        _: usize,
        random: &mut Random,
        _: &Device,
    ) -> Result<Lesson> {
        let draw = |_| {
            let scene = &self.scenes[random.below(self.scenes.len())];
            transcribe(&Utterance::draw(scene, random), random)
        };
        let batch: Vec<Parsed> = (0..SENTENCES).map(draw).collect();
        let likelihoods = model.likelihoods(&batch);
        let mut steps = values(likelihoods.clone()).into_iter();
        let is_sure =
            |parsed: &&Parsed| steps.by_ref().take(parsed.choices.len()).sum::<f32>().exp() > 0.5;
        let mut lesson = Lesson {
            figures: vec![(
                "programs right",
                batch.iter().filter(is_sure).count() as f32 / SENTENCES as f32,
            )],
            losses: vec![("program", likelihoods.sum().neg() / SENTENCES as f32)],
            questions: SENTENCES,
        };
        if !self.answered.is_empty() {
            let (loss, reward) = self.reinforce(model, random);
            lesson.losses.push(("policy", loss));
            lesson.figures.push(("reward", reward));
            lesson.questions += ANSWERED_QUESTIONS;
        }
        Ok(lesson)
    }
}

impl GeneratorTask {
    /// Eq. 4 of Akula et al. A program's reward is 1 if it gives the right answer on the scene.
    /// Returns the loss and the mean reward.
    fn reinforce(&self, model: &Generator, random: &mut Random) -> (Tensor<1>, f32) {
        let (mut batch, mut advantages, mut mean_reward) = (Vec::new(), Vec::new(), 0.0);
        for _ in 0..ANSWERED_QUESTIONS {
            let AnsweredQuestion { tokens, scene, answer } =
                &self.answered[random.below(self.answered.len())];
            let task = sentence::Task::Answer;
            let samples = [(); SAMPLES].map(|()| {
                let decoding = model.decode(task, tokens, |chances| {
                    random.pick_place(&Vec::from_iter(
                        chances.iter().map(|p| p.powf(SAMPLING_SHARPNESS)),
                    ))
                });
                let outcome = decoding.program().and_then(|built| execute(&built.program, scene));
                let is_right = outcome.is_some_and(|o| o.answer.to_string() == *answer);
                (decoding.choices, f32::from(is_right))
            });
            let baseline = samples.iter().map(|(_, reward)| reward).sum::<f32>() / SAMPLES as f32;
            mean_reward += baseline / ANSWERED_QUESTIONS as f32;
            for (choices, reward) in samples {
                advantages.extend(vec![reward - baseline; choices.len()]);
                batch.push(Parsed { task, tokens: tokens.clone(), choices });
            }
        }
        let likelihoods = model.likelihoods(&batch);
        let advantages = tensor(advantages, likelihoods.dims(), &likelihoods.device());
        ((likelihoods * advantages).sum().neg() / (SENTENCES * SAMPLES) as f32, mean_reward)
    }
}
