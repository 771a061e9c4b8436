//! Scores predicted boxes against true ones, matched one to one.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::bounds::Bounds;

pub const MATCH_AT: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoxScore {
    pub matched: usize,
    pub predicted: usize,
    pub expected: usize,
}

impl BoxScore {
    /// Each prediction in turn takes the best true box that is still free.
    pub fn of(predicted: &[Bounds], expected: &[Bounds]) -> Self {
        let mut free = expected.to_vec();
        for prediction in predicted {
            let overlaps = free.iter().map(|truth| prediction.iou(*truth)).enumerate();
            let best =
                overlaps.filter(|(_, iou)| *iou >= MATCH_AT).max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((index, _)) = best {
                free.swap_remove(index);
            }
        }
        Self {
            matched: expected.len() - free.len(),
            predicted: predicted.len(),
            expected: expected.len(),
        }
    }

    /// The numerator and denominator of precision, of recall and of F1.
    pub fn fractions(self) -> [(usize, usize); 3] {
        let Self { matched, predicted, expected } = self;
        [(matched, predicted), (matched, expected), (2 * matched, predicted + expected)]
    }

    /// Precision and recall in percent. Each is a dash if there is nothing to take a share of.
    pub fn percentages(self) -> [String; 2] {
        let [precision, recall, _] = self.fractions();
        [precision, recall].map(|(part, whole)| {
            (100 * part + whole / 2)
                .checked_div(whole)
                .map_or("–".to_owned(), |n| format!("{n}%"))
        })
    }

    /// Whether every box has a match.
    pub fn is_exact(self) -> bool {
        self.matched == self.predicted.max(self.expected)
    }

    /// The share of all boxes, predicted and true, that have a match.
    pub fn f1(self) -> f32 {
        let [_, _, (part, whole)] = self.fractions();
        part as f32 / whole.max(1) as f32
    }
}

impl AddAssign for BoxScore {
    fn add_assign(&mut self, other: Self) {
        self.matched += other.matched;
        self.predicted += other.predicted;
        self.expected += other.expected;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_are_rounded() {
        assert_eq!(BoxScore { matched: 2, predicted: 3, expected: 0 }.percentages(), ["67%", "–"]);
    }

    #[test]
    fn a_true_box_is_matched_only_once() {
        let (here, nearly_here, elsewhere) = ([0, 0, 10, 10], [1, 0, 10, 10], [50, 0, 10, 10]);
        let score = BoxScore::of(&[here, nearly_here].map(Bounds), &[here, elsewhere].map(Bounds));
        assert_eq!(score, BoxScore { matched: 1, predicted: 2, expected: 2 });
    }

    #[test]
    fn scores_add_up_before_they_are_divided() {
        let mut total = BoxScore { matched: 1, predicted: 2, expected: 1 };
        total += BoxScore { matched: 2, predicted: 2, expected: 5 };
        assert_eq!(total.fractions(), [(3, 4), (3, 6), (6, 10)]);
        assert_eq!((total.percentages().join(" "), total.f1()), ("75% 50%".to_owned(), 0.6));
    }
}
