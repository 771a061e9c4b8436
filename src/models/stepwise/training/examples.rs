//! A question, and everything about it that a reasoner is supervised on.

use anyhow::{Context, Result};
use reasonscope_core::input::sentence::Sentence;
use reasonscope_core::input::vocabulary::{QUESTION_TOKENS, Token};
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::VALUES;
use reasonscope_data::clevr::executor::{Objects, objects_at};
use reasonscope_data::clevr::formats::QuestionRecord;
use reasonscope_data::clevr::grammar::{Family, Question, everyday, is_held_out};
use reasonscope_data::clevr::program::{ANSWERS, Answer, Function, Program};
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::syllabus::Syllabus;

use super::layout::{Layout, LayoutStep};
use crate::stepwise::module_kind::{FilterMode, Kind};
use crate::training::word_dropout::with_word_dropout;

/// Simple questions prevail at first, and the full mix arrives after this many steps.
const CURRICULUM_STEPS: f32 = 1500.0;

/// A question as tokens, with its program and its answer.
pub struct TokenizedQuestion {
    /// Each token, and the index of the node that it expresses, where that is known.
    words: Vec<(Token, Option<usize>)>,
    pub program: Program,
    pub answer: usize,
}

/// One question and its targets.
pub struct Example {
    pub tokens: Vec<Token>,
    pub answer: usize,
    pub steps: Vec<StepTarget>,
}

#[derive(Clone)]
pub struct StepTarget {
    pub module: Kind,
    pub filter_mode: Option<FilterMode>,
    /// The places of the words that say what this step does.
    pub phrase: Vec<usize>,
    /// The answers to "how many objects does this step select?", then "how many small ones?" and so
    /// on for each attribute value.
    pub attribute_counts: Option<[u8; 1 + VALUES]>,
}

/// Shares a program out among a model's steps.
#[derive(Clone, Copy)]
pub struct Planner {
    pub layout: Layout,
    pub steps: usize,
}

impl TokenizedQuestion {
    pub fn draw(scene: &Scene, syllabus: Syllabus, step: usize, random: &mut Random) -> Self {
        let progress = (step as f32 / CURRICULUM_STEPS).min(1.0);
        let mix = Family::MIX.map(|(family, share)| match family {
            Family::ZeroHop => (family, share),
            Family::OneHop | Family::SameRelate => (family, share * (0.2 + 0.8 * progress)),
            _ => (family, share * progress),
        });
        let question = match syllabus {
            Syllabus::Clevr => Question::draw(scene, &mix, random),
            Syllabus::Everyday => draw_everyday(scene, &mix, progress, random),
        };
        Self::new(question, syllabus, random)
    }

    pub fn new(question: Question, syllabus: Syllabus, random: &mut Random) -> Self {
        Self {
            words: with_word_dropout(
                question.wording.words(),
                tokens_of(syllabus),
                |_| true,
                random,
            ),
            answer: question
                .answer
                .index()
                .expect("the grammar keeps only answers that models have"),
            program: question.program,
        }
    }

    pub fn tokens(&self) -> Vec<Token> {
        self.words.iter().map(|word| word.0).collect()
    }

    /// A file does not say which words express which node, so its questions give no phrase hints.
    pub fn from_file(record: &QuestionRecord, syllabus: Syllabus) -> Result<Self> {
        let tokens = Sentence::parse(&record.question)?.tokens(tokens_of(syllabus));
        let answer =
            (0..ANSWERS).find(|&index| Answer::from_index(index).to_string() == record.answer);
        Ok(Self {
            words: tokens.into_iter().map(|token| (token, None)).collect(),
            program: record.program()?.context("it has no program")?,
            answer: answer.with_context(|| format!("no model can answer {:?}", record.answer))?,
        })
    }
}

fn tokens_of(syllabus: Syllabus) -> usize {
    if syllabus.is_clevr() { QUESTION_TOKENS } else { syllabus.tokens() }
}

/// From the families, the patterns, or free nesting. `progress` goes from 0 to 1.
fn draw_everyday(
    scene: &Scene,
    mix: &[(Family, f32)],
    progress: f32,
    random: &mut Random,
) -> Question {
    // No step of SNMN or MAC can count along a row.
    let is_in_reach = |question: &Question| {
        let is_beyond =
            |node: &&Program| matches!(node.function, Function::Ordinal(..) | Function::Visible(_));
        !is_held_out(&question.program) && !question.program.nodes().iter().any(is_beyond)
    };
    let is_current = |it: &Question| !everyday::is_superseded(&it.program, &it.wording);
    let mut drawn =
        std::iter::repeat_with(|| match random.pick_place(&[4.0, 7.0 * progress, progress]) {
            0 => Some(Question::draw(scene, mix, random)).filter(is_current),
            1 => everyday::draw(scene, random),
            _ => Question::draw_nested(scene, random).filter(is_in_reach).filter(is_current),
        });
    drawn.find_map(|question| question).expect("the draws never end")
}

impl Example {
    /// None if the question needs more steps than the model has.
    pub fn new(question: &TokenizedQuestion, scene: &Scene, planner: Planner) -> Option<Self> {
        let TokenizedQuestion { words, program, answer } = question;
        let nodes = program.nodes();
        let target = |step: LayoutStep| {
            let covers =
                |node: usize| step.covers.iter().any(|&own| std::ptr::eq(own, nodes[node]));
            let objects = |node| objects_at(node, scene);
            StepTarget {
                module: step.module,
                filter_mode: step.filter_mode(),
                phrase: (0..words.len())
                    .filter(|&word| words[word].1.is_some_and(covers))
                    .collect(),
                attribute_counts: step
                    .result
                    .and_then(objects)
                    .map(|objects| attribute_counts(objects, scene)),
            }
        };
        let idle = StepTarget {
            module: Kind::NoOp,
            filter_mode: None,
            phrase: Vec::new(),
            attribute_counts: None,
        };
        let layout = (planner.layout)(program, planner.steps).into_iter();
        let mut steps = Vec::from_iter(layout.map(|step| step.map_or(idle.clone(), target)));
        (steps.len() <= planner.steps).then(|| {
            steps.resize(planner.steps, idle);
            Self { tokens: question.tokens(), answer: *answer, steps }
        })
    }
}

pub fn attribute_counts(objects: Objects, scene: &Scene) -> [u8; 1 + VALUES] {
    let mut attribute_counts = [0; 1 + VALUES];
    for object in objects.iter() {
        attribute_counts[0] += 1;
        scene.objects[object]
            .values
            .iter()
            .for_each(|&value| attribute_counts[1 + value as usize] += 1);
    }
    attribute_counts
}

/// Many examples about one scene, each with the objects that its answer rests on.
#[cfg(test)]
pub fn drawn(planner: Planner) -> impl Iterator<Item = (Objects, Scene, Example)> {
    let mut random = Random::new(2, 0);
    let scene = reasonscope_data::clevr::sampler::sample_scene(9, &mut random);
    (0..2000).map(move |_| {
        let question = TokenizedQuestion::draw(&scene, Syllabus::Clevr, usize::MAX, &mut random);
        let example = Example::new(&question, &scene, planner).unwrap();
        let outcome = reasonscope_data::clevr::executor::execute(&question.program, &scene);
        (outcome.unwrap().evidence, scene.clone(), example)
    })
}
