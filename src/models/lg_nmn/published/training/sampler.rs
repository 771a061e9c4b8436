//! Draws examples. Scenes stay inside [`Sampler`], and a loss sees only an [`Image`].

use burn::prelude::*;
use reasonscope_core::input::sentence::MAX_WORDS;
use reasonscope_core::input::vocabulary::CLEVR_TOKENS;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::Attribute;
use reasonscope_data::clevr::executor::Objects;
use reasonscope_data::clevr::grammar::{Expression, Family, Question, Wording, is_held_out};
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_data::clevr::render::objects_seen;
use reasonscope_data::clevr::scene::Scene;

use super::curriculum::{Source, choose};
use crate::encoders::resnet::training_features::copying_of;
use crate::lg_nmn::published::heads::{mask_extent, pixels_of_patches};
use crate::published::training::features::Features;
use crate::training::word_dropout::with_word_dropout;

/// They share the image's stem.
const EXAMPLES_PER_IMAGE: usize = 8;
/// How much of the coached models' everyday wording the questions get.
const CASUAL_SHARE: f32 = 0.3;
/// ImageNet's features say least of colour, and it has the most values.
const FILTERED: [(Attribute, f32); 4] = [
    (Attribute::Color, 6.0),
    (Attribute::Shape, 2.0),
    (Attribute::Material, 1.3),
    (Attribute::Size, 0.7),
];
/// So now and then several questions are drawn, for one that asks for a colour or matches two.
const COLOR_TRIES: [usize; 3] = [1, 1, 4];

pub struct Sampler {
    pub scenes: Vec<Scene>,
    pub features: Features,
}

/// All that an engine is shown in training.
pub struct Image {
    /// `[N, features]`, from the frozen encoder.
    pub features: Tensor<2>,
    pub examples: Vec<Example>,
}

pub struct Example {
    pub program: Program,
    pub words: Vec<Token>,
    /// Of the program's root. Its other nodes have none.
    pub target: Target,
}

pub enum Target {
    Answer(usize),
    /// `[N, PATCH²]`: 1 where a referent shows, and otherwise 0.
    Mask(Vec<f32>),
}

struct Drawn {
    program: Program,
    wording: Wording,
    result: Outcome,
}

enum Outcome {
    Answer(usize),
    Referents(Objects),
}

impl Sampler {
    pub fn image(&self, step: usize, random: &mut Random, device: &Device) -> Image {
        let index = random.below(self.scenes.len());
        let (scene, copy) = (&self.scenes[index], copying_of(index));
        let grid = self.features.grid;
        let places = pixels_of_patches(grid).map(|it| copy.source(mask_extent(grid), it));
        let seen = objects_seen(scene, places);
        let mask = |referents: Objects| {
            seen.iter().map(|it| it.is_some_and(|it| referents.contains(it)).into()).collect()
        };
        let example = || {
            let (source, draws) = choose(step, random);
            let drawn = (0..draws).filter_map(|_| draw(source, scene, random));
            let Drawn { program, wording, result } =
                drawn.min_by_key(|it| it.program.nodes().len())?;
            let words = with_word_dropout(wording.words(), CLEVR_TOKENS, |_| true, random);
            Some(Example {
                program,
                words: words.into_iter().map(|(token, _)| token).collect(),
                target: match result {
                    Outcome::Answer(answer) => Target::Answer(answer),
                    Outcome::Referents(referents) => Target::Mask(mask(referents)),
                },
            })
        };
        Image {
            examples: std::iter::repeat_with(example).flatten().take(EXAMPLES_PER_IMAGE).collect(),
            features: self.features.of(&[index], device),
        }
    }
}

/// Never one that a generalisation test holds out.
fn draw(source: Source, scene: &Scene, random: &mut Random) -> Option<Drawn> {
    // Every scene allows a question with no hop.
    let mut question = |family: Family| {
        let (mix, tries) = ([(family, 1.0), (Family::ZeroHop, 0.1)], random.pick(&COLOR_TRIES));
        let drawn = (0..tries).map(|_| Question::draw_worded(scene, &mix, CASUAL_SHARE, random));
        drawn.max_by_key(|question| is_about_color(&question.program)).expect("there is a try")
    };
    let drawn = match source {
        Source::Question(family) => {
            let Question { program, answer, wording } = question(family);
            Drawn { program, wording, result: Outcome::Answer(answer.index()?) }
        }
        Source::Phrase(family) => {
            part_of(&question(family).program, |part| Family::of(part) == family, scene, random)?
        }
        Source::Filter => {
            let object = scene.objects.get(random.below(scene.objects.len().max(1)))?;
            let value = object.value(random.pick_weighted(&FILTERED));
            Expression::of(Program::scene().then(Function::Filter(value)), scene, random)?.into()
        }
        Source::Ordinal => {
            let is_wanted = |part: &Program| {
                matches!(part.function, Function::Ordinal(..))
                    && Family::of(part) == Family::ZeroHop
            };
            part_of(&Expression::draw(scene, random)?.program, is_wanted, scene, random)?
        }
        Source::RefPlus => Expression::draw(scene, random)?.into(),
    };
    (drawn.wording.words().count() <= MAX_WORDS && !is_held_out(&drawn.program)).then_some(drawn)
}

fn is_about_color(program: &Program) -> bool {
    let wanted = [Function::Query, Function::Same].map(|of| of(Attribute::Color));
    program.nodes().iter().any(|node| wanted.contains(&node.function))
}

/// An expression for some set of objects that a program names.
fn part_of(
    program: &Program,
    is_wanted: impl Fn(&Program) -> bool,
    scene: &Scene,
    random: &mut Random,
) -> Option<Drawn> {
    let mut parts = program.nodes();
    parts.retain(|part| !part.function.answers() && part.function != Function::Unique);
    parts
        .retain(|part| is_wanted(part) && (part.function != Function::Scene || random.chance(0.1)));
    let part = *parts.get(random.below(parts.len().max(1)))?;
    Expression::of(part.clone(), scene, random).map(Drawn::from)
}

impl From<Expression> for Drawn {
    fn from(Expression { program, referents, wording }: Expression) -> Self {
        Self { program, wording, result: Outcome::Referents(referents) }
    }
}
