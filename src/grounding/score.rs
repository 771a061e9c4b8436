//! Scores predicted boxes against true ones, matched one to one.

use crate::world::bounds::Bounds;

pub const MATCH_AT: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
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

    /// Precision and recall in percent. Each is a dash if there is nothing to take a share of.
    pub fn percentages(self) -> [String; 2] {
        [self.predicted, self.expected].map(|whole| {
            (100 * self.matched).checked_div(whole).map_or("–".to_owned(), |n| format!("{n}%"))
        })
    }

    /// The share of all boxes, predicted and true, that have a match.
    pub fn f1(self) -> f32 {
        2.0 * self.matched as f32 / (self.predicted + self.expected).max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_true_box_is_matched_only_once() {
        let (here, nearly_here, elsewhere) = ([0, 0, 10, 10], [1, 0, 10, 10], [50, 0, 10, 10]);
        let score = BoxScore::of(&[here, nearly_here].map(Bounds), &[here, elsewhere].map(Bounds));
        assert_eq!(score, BoxScore { matched: 1, predicted: 2, expected: 2 });
    }
}
