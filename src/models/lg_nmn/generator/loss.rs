//! Trains the program generator: on made-up sentences with their programs and, by REINFORCE, on
//! questions that have only answers.

use anyhow::Result;
use burn::prelude::*;
use reasonscope_core::input::sentence;
use reasonscope_core::input::sentence::Sentence;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::executor::execute;
use reasonscope_data::clevr::scene::Scene;

use super::likelihood::Parsed;
use super::model::GeneratorNetwork;
use super::transcript::transcribe;
use crate::lg_nmn::training::utterances::Utterance;
use crate::nn::layers::{tensor, values};
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{Flag, Job, Recipe, Request, USUAL_RATE};
use crate::weights::Provenance;

const SENTENCES: usize = 32;
const ANSWERED_QUESTIONS: usize = 4;
/// Programs sampled for each question. Their mean reward is the baseline.
const SAMPLES: usize = 6;
/// Below one, so that a generator that is sure of a wrong program still tries others.
const SAMPLING_SHARPNESS: f32 = 0.6;

pub struct GeneratorObjective {
    pub scenes: Vec<Scene>,
    /// If there are any, each batch adds REINFORCE on a few of them.
    pub answered: Vec<AnsweredQuestion>,
}

pub struct AnsweredQuestion {
    pub tokens: Vec<Token>,
    pub scene: Scene,
    pub answer: String,
}

pub const RECIPE: Recipe =
    Recipe { steps: 6_000, rate: USUAL_RATE, flags: &[Flag::Reinforce], start };

fn start<'a>(request: &Request<'a>, provenance: &mut Provenance) -> Result<Job<'a>> {
    let (syllabus, mut answered) = (request.syllabus, Vec::new());
    if !syllabus.is_clevr() {
        provenance.config = serde_json::json!({ "syllabus": syllabus });
    }
    for (scene, record) in request.data.answered_questions()? {
        let tokens = Sentence::parse(&record.question)?.tokens(syllabus.tokens());
        answered.push(AnsweredQuestion { tokens, scene, answer: record.answer });
    }
    provenance.recipe["reinforced_questions"] = answered.len().into();
    let objective = GeneratorObjective { scenes: request.scenes(provenance)?, answered };
    Ok(request.job(objective, |init| GeneratorNetwork::new(syllabus, init)))
}

impl Objective for GeneratorObjective {
    type Model = GeneratorNetwork;
    const BATCHES_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &'static [&'static str] = &["bias", "embedding", "scores", "cues"];

    fn losses(
        &self,
        model: &GeneratorNetwork,
        _: usize,
        random: &mut Random,
        _: &Device,
    ) -> Result<Losses> {
        let draw = |_| {
            let scene = &self.scenes[random.below(self.scenes.len())];
            transcribe(&Utterance::draw(scene, model.syllabus, random), model.syllabus, random)
        };
        let batch: Vec<Parsed> = (0..SENTENCES).map(draw).collect();
        let likelihoods = model.likelihoods(&batch);
        let mut steps = values(likelihoods.clone()).into_iter();
        let is_sure =
            |parsed: &&Parsed| steps.by_ref().take(parsed.choices.len()).sum::<f32>().exp() > 0.5;
        let mut losses = Losses {
            figures: vec![(
                "programs right",
                batch.iter().filter(is_sure).count() as f32 / SENTENCES as f32,
            )],
            losses: vec![("program", likelihoods.sum().neg() / SENTENCES as f32)],
            questions: SENTENCES,
        };
        if !self.answered.is_empty() {
            let (loss, reward) = self.reinforce(model, random);
            losses.losses.push(("policy", loss));
            losses.figures.push(("reward", reward));
            losses.questions += ANSWERED_QUESTIONS;
        }
        Ok(losses)
    }
}

impl GeneratorObjective {
    /// Eq. 4 of Akula et al. A program's reward is 1 if it gives the right answer on the scene.
    /// Returns the loss and the mean reward.
    fn reinforce(&self, model: &GeneratorNetwork, random: &mut Random) -> (Tensor<1>, f32) {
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
                let is_right = outcome.is_some_and(|o| o.text(scene) == *answer);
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
