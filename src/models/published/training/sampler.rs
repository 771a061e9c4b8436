//! Draws batches. Scenes and programs stay inside [`Sampler`], and a loss sees only a [`Batch`].

use burn::prelude::*;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::grammar::Question;
use reasonscope_data::clevr::program::Program;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::syllabus::Syllabus;

use super::batch::Batch;
use super::curriculum::Curriculum;
use super::features::Features;
use crate::stepwise::module_kind::Kind;
use crate::stepwise::training::examples::TokenizedQuestion;
use crate::stepwise::training::layout::layout;

/// A batch asks many questions of each image, so that they share its stem and capsules.
const IMAGES: usize = 4;
const QUESTIONS_PER_IMAGE: usize = 48;

pub struct Sampler {
    pub scenes: Vec<Scene>,
    pub features: Features,
    pub curriculum: Curriculum,
    /// SNMN's T. None for MAC, which is shown no layouts.
    pub layout_steps: Option<usize>,
    /// Scenes and the questions that came with them. If there are none, questions are made up.
    pub given: Vec<(usize, Vec<TokenizedQuestion>)>,
}

impl Sampler {
    pub fn batch(&self, step: usize, random: &mut Random, device: &Device) -> Batch {
        let (allowed, mut scenes) = (self.allowed_scenes(step), Vec::new());
        let (mut words, mut answers, mut layouts) = (Vec::new(), Vec::new(), Vec::new());
        for image in 1..=IMAGES {
            let (scene, given) = match self.given.len() {
                0 => (allowed[random.below(allowed.len())], &[][..]),
                count => {
                    let (scene, given) = &self.given[random.below(count)];
                    (*scene, &given[..])
                }
            };
            scenes.push(scene);
            while words.len() < image * QUESTIONS_PER_IMAGE {
                let question = match given.len() {
                    0 => &TokenizedQuestion::new(
                        self.draw(scene, step, random),
                        Syllabus::Clevr,
                        random,
                    ),
                    count => &given[random.below(count)],
                };
                if let Some(modules) = self.modules(&question.program) {
                    words.push(question.tokens());
                    answers.push(question.answer);
                    layouts.extend(self.layout_steps.map(|_| modules));
                }
            }
        }
        let images = (0..words.len()).map(|question| question / QUESTIONS_PER_IMAGE).collect();
        Batch { features: self.features.of(&scenes, device), images, words, answers, layouts }
    }

    fn draw(&self, scene: usize, step: usize, random: &mut Random) -> Question {
        let (mix, casual) = (self.curriculum.mix(step), self.curriculum.casual_share(step));
        let question = Question::draw_worded(&self.scenes[scene], &mix, casual, random);
        match self.curriculum.drill(step) {
            Some(drill) => drill.apply(question, (&self.scenes[scene], step, casual), random),
            None => question,
        }
    }

    /// Those that are not too crowded for this step, or else the least crowded.
    fn allowed_scenes(&self, step: usize) -> Vec<usize> {
        let counts = self.scenes.iter().map(|scene| scene.objects.len());
        let most = self.curriculum.most_objects(step).max(counts.clone().min().unwrap_or(0));
        counts.enumerate().filter(|(_, count)| *count <= most).map(|(scene, _)| scene).collect()
    }

    /// None if they do not fit in the model's steps.
    pub fn modules(&self, program: &Program) -> Option<Vec<Kind>> {
        let Some(steps) = self.layout_steps else { return Some(Vec::new()) };
        let mut modules = Vec::from_iter(layout(program).iter().map(|step| step.module));
        (modules.len() <= steps).then(|| {
            modules.resize(steps, Kind::NoOp);
            modules
        })
    }
}

#[cfg(test)]
mod tests {
    use half::f16;
    use reasonscope_core::extent::Extent;
    use reasonscope_data::clevr::sampler::sample_scene;

    use super::*;
    use crate::nn::layers::values;
    use crate::published::training::curriculum::FULL_MIX;

    #[test]
    fn a_batch_holds_only_features_words_answers_and_layouts() {
        let (mut random, stored) = (Random::new(1, 0), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        for layout_steps in [Some(9), None] {
            let sampler = Sampler {
                scenes: vec![sample_scene(8, &mut random)],
                features: Features {
                    numbers: stored.map(f16::from_f32).into(),
                    grid: Extent { rows: 1, columns: 3 },
                    channels: 2,
                },
                curriculum: Curriculum { mixes: &[(0, FULL_MIX)], easy_steps: 100, drills: &[] },
                layout_steps,
                given: Vec::new(),
            };
            // With no `..`, this stops compiling if a batch gains a field.
            let Batch { features, images, words, answers, layouts } =
                sampler.batch(0, &mut random, &Device::flex());
            let (words, answers, layouts): (Vec<Vec<usize>>, Vec<usize>, Vec<Vec<Kind>>) =
                (words, answers, layouts);
            let questions = IMAGES * QUESTIONS_PER_IMAGE;
            assert_eq!(
                values(features),
                stored.repeat(IMAGES),
                "the encoder's features, unchanged"
            );
            assert_eq!(images, Vec::from_iter((0..questions).map(|at| at / QUESTIONS_PER_IMAGE)));
            assert_eq!([words.len(), answers.len()], [questions; 2]);
            assert_eq!(layouts.concat().len(), questions * layout_steps.unwrap_or(0));
        }
    }
}
