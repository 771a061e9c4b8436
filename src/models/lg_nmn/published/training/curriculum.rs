//! Which sentences a run is given, as it goes on. Expressions come first, and short ones before long ones,
//! because an expression has a target in every cell and a question only one.

use reasonscope_core::random::Random;
use reasonscope_data::clevr::grammar::Family::{self, *};

#[derive(Clone, Copy)]
pub enum Source {
    Question(Family),
    /// An expression that names some objects as a question of that family would.
    Phrase(Family),
    /// An expression of one filter.
    Filter,
    /// An expression with one ordinal, and no relation.
    Ordinal,
    /// Any of CLEVR-Ref+'s.
    RefPlus,
}

/// The steps that the table's columns stand for. In between, everything changes evenly.
const STEPS: [usize; 5] = [0, 200, 700, 2000, 5000];

const SHARES: [(Source, [f32; 5]); 18] = [
    (Source::Filter, [60.0, 50.0, 15.0, 6.0, 3.0]),
    (Source::Phrase(ZeroHop), [10.0, 15.0, 10.0, 5.0, 3.0]),
    (Source::Phrase(OneHop), [0.0, 8.0, 16.0, 9.0, 6.0]),
    (Source::Phrase(TwoHop), [0.0, 0.0, 1.0, 3.0, 2.0]),
    (Source::Phrase(SameRelate), [0.0, 0.0, 14.0, 9.0, 6.0]),
    (Source::Phrase(SingleAnd), [0.0, 0.0, 2.0, 2.0, 2.0]),
    (Source::Phrase(SingleOr), [0.0, 0.0, 4.0, 3.0, 2.0]),
    (Source::Ordinal, [0.0, 0.0, 14.0, 14.0, 10.0]),
    (Source::RefPlus, [0.0, 0.0, 2.0, 6.0, 12.0]),
    (Source::Question(ZeroHop), [30.0, 30.0, 18.0, 12.0, 9.0]),
    (Source::Question(OneHop), [0.0, 0.0, 3.0, 6.0, 7.0]),
    (Source::Question(TwoHop), [0.0, 0.0, 0.0, 2.0, 4.0]),
    (Source::Question(ThreeHop), [0.0, 0.0, 0.0, 1.0, 3.0]),
    (Source::Question(SingleAnd), [0.0, 0.0, 0.5, 2.0, 4.0]),
    (Source::Question(SingleOr), [0.0, 0.0, 1.5, 4.0, 6.0]),
    (Source::Question(SameRelate), [0.0, 0.0, 2.0, 6.0, 9.0]),
    (Source::Question(Comparison), [0.0, 0.0, 6.0, 9.0, 8.0]),
    (Source::Question(CompareInteger), [0.0, 0.0, 4.0, 6.0, 6.0]),
];

/// A sentence is the shortest of about so many.
const DRAWS: [f32; 5] = [2.0, 3.0, 3.0, 2.0, 1.3];

fn at(step: usize, row: [f32; 5]) -> f32 {
    let next = STEPS.partition_point(|start| *start <= step);
    let Some(end) = STEPS.get(next) else { return row[next - 1] };
    let progress = (step - STEPS[next - 1]) as f32 / (end - STEPS[next - 1]) as f32;
    row[next - 1] + (row[next] - row[next - 1]) * progress
}

/// The next sentence's source, and how many to draw from it.
pub fn choose(step: usize, random: &mut Random) -> (Source, usize) {
    let source = random.pick_weighted(&SHARES.map(|(source, row)| (source, at(step, row))));
    (source, (at(step, DRAWS) + random.between(0.0, 1.0)) as usize)
}
