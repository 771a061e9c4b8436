//! Fresh questions about encoded images, with everything that SNMN-Caps is supervised on.

use std::sync::LazyLock;

use super::layout::layout;
use crate::input::vocabulary::{Token, UNKNOWN, token};
use crate::models::grid::{FEATURES, GRID, PRESENCE};
use crate::models::snmn::{Kind, Manner, STEPS};
use crate::world::executor::select;
use crate::world::grammar::{Family, Question};
use crate::world::random::Random;
use crate::world::scene::Scene;

/// How many of a grid's cells a lesson reads.
pub const SAMPLED_CELLS: usize = 16;
/// Simple questions prevail at first, and the full mix arrives after this many steps.
const CURRICULUM_STEPS: f32 = 1500.0;

/// One question and its targets. There is no room here for a position, a box or a mask.
pub struct Example {
    pub tokens: Vec<Token>,
    pub answer: usize,
    pub steps: [StepTarget; STEPS],
}

#[derive(Clone)]
pub struct StepTarget {
    pub module: Kind,
    pub manner: Option<Manner>,
    /// The places of the words that say what this step does.
    pub phrase: Vec<usize>,
    /// The answer to "how many objects does this step select?".
    pub count: Option<usize>,
}

impl Example {
    pub fn draw(scene: &Scene, step: usize, random: &mut Random) -> Self {
        let progress = (step as f32 / CURRICULUM_STEPS).min(1.0);
        let mix = Family::MIX.map(|(family, share)| match family {
            Family::ZeroHop => (family, share),
            Family::OneHop | Family::SameRelate => (family, share * (0.2 + 0.8 * progress)),
            _ => (family, share * progress),
        });
        let question = Question::draw(scene, &mix, random);
        let (tokens, nodes_said): (Vec<_>, Vec<_>) = garbled(&question, random).into_iter().unzip();

        let nodes = question.program.nodes();
        let mut layout = layout(&question.program).into_iter();
        let steps = std::array::from_fn(|_| {
            let Some(step) = layout.next() else {
                return StepTarget {
                    module: Kind::NoOp,
                    manner: None,
                    phrase: Vec::new(),
                    count: None,
                };
            };
            let covers =
                |node: usize| step.covers.iter().any(|&own| std::ptr::eq(own, nodes[node]));
            StepTarget {
                module: step.module,
                manner: step.manner(),
                phrase: (0..tokens.len())
                    .filter(|&word| nodes_said[word].is_some_and(covers))
                    .collect(),
                count: step
                    .result
                    .and_then(|node| select(node, scene))
                    .map(|objects| objects.count()),
            }
        });
        let answer =
            question.answer.index().expect("the grammar keeps only answers that models have");
        Self { tokens, answer, steps }
    }
}

/// Unknown-word dropout: a third of the questions gain unknown words, and lose or garble small ones.
fn garbled(question: &Question, random: &mut Random) -> Vec<(Token, Option<usize>)> {
    static SMALL_WORDS: LazyLock<[Token; 11]> = LazyLock::new(|| {
        ["the", "a", "is", "are", "there", "that", "of", "to", "on", "thing", "have"].map(token)
    });
    let rate = if random.chance(0.33) { 0.05 } else { 0.0 };
    let mut words = Vec::new();
    for (word, node) in question.words() {
        let is_small = SMALL_WORDS.contains(&token(word));
        if is_small && !words.is_empty() && random.chance(rate) {
            continue;
        }
        let is_lost = random.chance(if is_small { rate } else { rate / 20.0 });
        words.push(if is_lost { (UNKNOWN, None) } else { (token(word), node) });
        while random.chance(rate) {
            words.push((UNKNOWN, None));
        }
    }
    words
}

/// The cells of a grid in which something peaks, and a random few of the rest: their features, and
/// how many cells each stands for. Modules treat cells alike and one by one, so this estimates the
/// whole grid's sums at a tenth of the cost.
pub fn sample_cells(grid: &[f32], random: &mut Random) -> (Vec<f32>, Vec<f32>) {
    let (mut chosen, empty): (Vec<&[f32]>, Vec<_>) =
        grid.chunks(FEATURES).partition(|cell| cell[PRESENCE] > 0.0);
    chosen.truncate(SAMPLED_CELLS - 2);
    let mut multiplicity = vec![1.0; chosen.len()];
    multiplicity.resize(
        SAMPLED_CELLS,
        (GRID.cells() - chosen.len()) as f32 / (SAMPLED_CELLS - chosen.len()) as f32,
    );
    chosen.resize_with(SAMPLED_CELLS, || random.pick(&empty));
    (chosen.concat(), multiplicity)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::sampler::sample_scene;

    #[test]
    fn every_layout_fits_in_the_steps_and_ends_by_describing() {
        let mut random = Random::new(2, 0);
        let scene = sample_scene(9, &mut random);
        for _ in 0..2000 {
            let example = Example::draw(&scene, usize::MAX, &mut random);
            let last = example.steps.iter().rfind(|step| step.module != Kind::NoOp).unwrap();
            assert!(matches!(last.module, Kind::Answer | Kind::Compare));
        }
    }
}
