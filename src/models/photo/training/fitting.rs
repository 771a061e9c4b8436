//! Fits one head of the read-out, by gradient descent on all its examples at once.

use reasonscope_simd::vector::add_scaled;

use crate::photo::readout::head::{Candidate, probabilities};

const STEPS: usize = 400;
/// Adam's, at first. It falls to zero.
const RATE: f32 = 0.15;
/// Times each weight's square, beside the mean loss.
const PENALTY: f32 = 0.001;

pub struct Example {
    pub candidates: Vec<Candidate>,
    /// Several candidates may have it.
    pub answer: String,
    pub weight: f32,
}

/// The weights that make the right answers likeliest. They are zeros if there are no examples.
pub fn fit(width: usize, examples: &[Example]) -> Vec<f32> {
    let total: f32 = examples.iter().map(|example| example.weight).sum();
    let [mut weights, mut means, mut squares] = [(); 3].map(|()| vec![0.0_f32; width]);
    for step in 1..=STEPS {
        let mut gradient = Vec::from_iter(weights.iter().map(|weight| 2.0 * PENALTY * weight));
        for Example { candidates, answer, weight } in examples {
            let pairs = candidates.iter().zip(probabilities(&weights, candidates));
            let pairs = Vec::from_iter(
                pairs.map(|(it, share)| (it, share, f32::from(it.answer == *answer))),
            );
            let right = pairs.iter().map(|(_, share, is_right)| share * is_right).sum::<f32>();
            for (candidate, share, is_right) in pairs.into_iter().filter(|_| right > 1e-20) {
                let error = share - share * is_right / right;
                add_scaled(&mut gradient, error * weight / total, &candidate.features);
            }
        }
        let rate = RATE * (1.0 - step as f32 / STEPS as f32);
        for (at, slope) in gradient.into_iter().enumerate() {
            means[at] += 0.1 * (slope - means[at]);
            squares[at] += (slope * slope - squares[at]) / step.min(100) as f32;
            weights[at] -= rate * means[at] / (squares[at].sqrt() + 1e-8);
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_that_is_right_three_times_in_four_gets_that_probability() {
        let candidates = || {
            let pairs = [("a", 1.0), ("a", 1.0), ("b", 0.0)].into_iter();
            Vec::from_iter(pairs.map(|(answer, feature)| Candidate {
                answer: answer.into(),
                areas: vec![],
                features: vec![feature],
            }))
        };
        let examples = [("a", 3.0), ("b", 1.0), ("no candidate", 1.0)].map(|(answer, weight)| {
            Example { candidates: candidates(), answer: answer.into(), weight }
        });
        let shares = probabilities(&fit(1, &examples), &candidates());
        assert!((shares[2] - 0.25).abs() < 0.01, "{shares:?}");
    }
}
