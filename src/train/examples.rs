//! A question, and everything about it that a reasoner is supervised on.

use anyhow::{Context, Result};

use super::garble::garbled;
use super::layout::{LayoutStep, layout};
use super::mac_layout::mac_layout;
use crate::input::sentence::Sentence;
use crate::input::vocabulary::{QUESTION_TOKENS, Token};
use crate::models::config::Model;
use crate::models::snmn::{Kind, Manner};
use crate::world::attributes::VALUES;
use crate::world::clevr::QuestionRecord;
use crate::world::executor::{Objects, objects_at};
use crate::world::grammar::{Family, Question};
use crate::world::program::{ANSWERS, Answer, Program};
use crate::world::random::Random;
use crate::world::scene::Scene;

/// Simple questions prevail at first, and the full mix arrives after this many steps.
const CURRICULUM_STEPS: f32 = 1500.0;

/// A question as tokens, with its program and its answer.
pub struct Worded {
    /// Each token, and the index of the node that it expresses, where that is known.
    words: Vec<(Token, Option<usize>)>,
    program: Program,
    answer: usize,
}

/// One question and its targets. There is no room here for a position, a box or a mask.
pub struct Example {
    pub tokens: Vec<Token>,
    pub answer: usize,
    pub steps: Vec<StepTarget>,
}

#[derive(Clone)]
pub struct StepTarget {
    pub module: Kind,
    pub manner: Option<Manner>,
    /// The places of the words that say what this step does.
    pub phrase: Vec<usize>,
    /// The answers to "how many objects does this step select?", then "how many small ones?" and so
    /// on for each attribute value.
    pub tally: Option<[u8; 1 + VALUES]>,
}

/// Shares a program out among a model's steps.
#[derive(Clone, Copy)]
pub struct Planner {
    pub model: Model,
    pub steps: usize,
}

impl Worded {
    pub fn draw(scene: &Scene, step: usize, random: &mut Random) -> Self {
        let progress = (step as f32 / CURRICULUM_STEPS).min(1.0);
        let mix = Family::MIX.map(|(family, share)| match family {
            Family::ZeroHop => (family, share),
            Family::OneHop | Family::SameRelate => (family, share * (0.2 + 0.8 * progress)),
            _ => (family, share * progress),
        });
        let question = Question::draw(scene, &mix, random);
        Self {
            words: garbled(question.wording.words(), |_| true, random),
            answer: question
                .answer
                .index()
                .expect("the grammar keeps only answers that models have"),
            program: question.program,
        }
    }

    /// A file does not say which words express which node, so its questions give no phrase hints.
    pub fn from_file(record: &QuestionRecord) -> Result<Self> {
        let tokens = Sentence::parse(&record.question)?.tokens(QUESTION_TOKENS);
        let answer =
            (0..ANSWERS).find(|&index| Answer::from_index(index).to_string() == record.answer);
        Ok(Self {
            words: tokens.into_iter().map(|token| (token, None)).collect(),
            program: record.program()?.context("it has no program")?,
            answer: answer.with_context(|| format!("no model can answer {:?}", record.answer))?,
        })
    }
}

impl Example {
    /// None if the question needs more steps than the model has.
    pub fn new(question: &Worded, scene: &Scene, planner: Planner) -> Option<Self> {
        let Worded { words, program, answer } = question;
        let nodes = program.nodes();
        let target = |step: LayoutStep| {
            let covers =
                |node: usize| step.covers.iter().any(|&own| std::ptr::eq(own, nodes[node]));
            let objects = |node| objects_at(node, scene);
            StepTarget {
                module: step.module,
                manner: step.manner(),
                phrase: (0..words.len())
                    .filter(|&word| words[word].1.is_some_and(covers))
                    .collect(),
                tally: step.result.and_then(objects).map(|objects| tally(objects, scene)),
            }
        };
        let idle = StepTarget { module: Kind::NoOp, manner: None, phrase: Vec::new(), tally: None };
        let mut steps: Vec<_> = if planner.model.is_mac() {
            let layout = mac_layout(program, planner.steps).into_iter();
            layout.map(|step| step.map_or(idle.clone(), target)).collect()
        } else {
            layout(program).into_iter().map(target).collect()
        };
        (steps.len() <= planner.steps).then(|| {
            steps.resize(planner.steps, idle);
            Self { tokens: words.iter().map(|word| word.0).collect(), answer: *answer, steps }
        })
    }
}

fn tally(objects: Objects, scene: &Scene) -> [u8; 1 + VALUES] {
    let mut tally = [0; 1 + VALUES];
    for object in objects.iter() {
        tally[0] += 1;
        scene.objects[object].values.iter().for_each(|&value| tally[1 + value as usize] += 1);
    }
    tally
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::executor::execute;
    use crate::world::sampler::sample_scene;

    fn examples(model: Model, steps: usize) -> impl Iterator<Item = (Objects, Scene, Example)> {
        let mut random = Random::new(2, 0);
        let scene = sample_scene(9, &mut random);
        (0..2000).map(move |_| {
            let question = Worded::draw(&scene, usize::MAX, &mut random);
            let example = Example::new(&question, &scene, Planner { model, steps }).unwrap();
            (execute(&question.program, &scene).unwrap().evidence, scene.clone(), example)
        })
    }

    fn last_step(example: &Example) -> &StepTarget {
        example.steps.iter().rfind(|step| step.module != Kind::NoOp).unwrap()
    }

    #[test]
    fn every_layout_fits_in_nine_steps_and_ends_by_describing() {
        for (.., example) in examples(Model::Snmn, 9) {
            assert!(matches!(last_step(&example).module, Kind::Answer | Kind::Compare));
        }
    }

    #[test]
    fn macs_last_sub_question_is_about_the_evidence() {
        for (evidence, scene, example) in
            [4, 5, 12].into_iter().flat_map(|steps| examples(Model::Mac, steps))
        {
            assert_eq!(last_step(&example).tally, Some(tally(evidence, &scene)));
        }
    }
}
