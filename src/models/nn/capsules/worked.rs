//! One visual capsule of one cell, worked out from the votes for it.

use reasonscope_core::math::row;
use reasonscope_simd::capsules::{
    CAPSULE, EPSILON, INVERSE_TEMPERATURES, ITERATIONS, POSE, VARIANCE_FLOOR,
};
use reasonscope_simd::vector::dot;

use super::model::Capsules;
use crate::image_state::RoutingStep;
use crate::inspection::Hue;
use crate::inspection::worked::{Stage, Table, named, numbered};
use crate::nn::layers::values;

pub struct RoutedCell<'a> {
    pub layer: &'a Capsules,
    /// C poses, then C activation logits.
    pub primary: &'a [f32],
    /// These two are the run's own. `routed` is `[C, CAPSULE]`.
    pub rounds: [RoutingStep<'a>; ITERATIONS],
    pub routed: &'a [f32],
}

impl RoutedCell<'_> {
    /// From primary capsule `i`'s vote to visual capsule `j`'s activation.
    pub fn stages(&self, i: usize, j: usize) -> Vec<Stage> {
        let transforms = values(self.layer.vote_transforms.val());
        vec![
            self.voting(&transforms, i, j),
            self.routing(j),
            self.averaging(&transforms, j),
            self.activating(&transforms, j),
        ]
    }

    /// `[i]`: how much of each primary capsule went to `j` in a round.
    pub fn assigned_to(&self, j: usize, round: usize) -> Vec<f32> {
        self.rounds[round].assigned.iter().skip(j).step_by(self.layer.types()).copied().collect()
    }

    /// `[i, POSE]`
    fn votes_for(&self, transforms: &[f32], j: usize) -> Vec<f32> {
        let c = self.layer.types();
        let entry = |at: usize| {
            let (i, y, x) = (at / POSE, at % POSE / 4, at % 4);
            let transform = row(transforms, i * c + j, c * c);
            (0..4).map(|k| transform[4 * y + k] * self.primary[i * POSE + 4 * k + x]).sum()
        };
        (0..c * POSE).map(entry).collect()
    }

    fn pose(&self, j: usize) -> &[f32] {
        &self.routed[j * CAPSULE..][..POSE]
    }

    fn voting(&self, transforms: &[f32], i: usize, j: usize) -> Stage {
        let (c, votes) = (self.layer.types(), self.votes_for(transforms, j));
        let matrix =
            |symbol, caption, hue, values| Table::new(symbol, caption, hue, values).in_rows_of(4);
        Stage {
            title: "A lower capsule votes",
            about: "A pose is a 4 × 4 matrix. Lower capsule i multiplies its pose by learned weights, to \
                predict the pose of upper capsule j.",
            equations: vec!["V_{ij} = W_{ij} M_{i}"],
            tables: vec![
                matrix("W_{ij}", "weights", Hue::Learned, row(transforms, i * c + j, c * c)),
                matrix("M_{i}", "lower pose", Hue::Image, &self.primary[i * POSE..][..POSE])
                    .after("×"),
                matrix("V_{ij}", "vote", Hue::Image, row(&votes, i, c)).after("="),
            ],
        }
    }

    fn routing(&self, j: usize) -> Stage {
        let shares = Vec::from_iter((0..ITERATIONS).flat_map(|round| self.assigned_to(j, round)));
        let table = Table::new("r_{ij}", "share of each lower capsule i", Hue::Both, &shares);
        Stage {
            title: "Three rounds of routing",
            about: "Each lower capsule has an activation b to give away. In round 1 it gives every upper \
                capsule the same. After that it favors those whose pose μ lies near its own vote. N is the \
                normal distribution.",
            equations: vec!["r_{ij} = b_{i} softmax_{j}(log A_{j} + log N(V_{ij}; μ_{j}, σ_{j}))"],
            tables: vec![
                table
                    .with_columns(numbered("", self.layer.types()))
                    .with_rows(numbered("Round ", ITERATIONS)),
            ],
        }
    }

    fn averaging(&self, transforms: &[f32], j: usize) -> Stage {
        let (types, shares) = (self.layer.types(), self.assigned_to(j, ITERATIONS - 1));
        let total = shares.iter().sum::<f32>() + EPSILON;
        let shares = Vec::from_iter(shares.iter().map(|share| share / total));
        Stage {
            title: "The votes make a pose",
            about: "The upper pose is the average of all the votes for it, each weighed by its fraction of \
                the last round’s shares.",
            equations: vec![
                r"μ_{j} = Σ_{i} f_{i} V_{ij},\quad f_{i} = \frac{r_{ij}}{Σ_{k} r_{kj}}",
            ],
            tables: vec![
                Table::new("f_{i}", "fraction", Hue::Both, &shares).with_rows(numbered("", types)),
                Table::new(
                    "V_{ij}",
                    "votes, a row each",
                    Hue::Image,
                    &self.votes_for(transforms, j),
                )
                .in_rows_of(POSE)
                .after("×"),
                Table::new("μ_{j}", "upper pose", Hue::Image, self.pose(j))
                    .in_rows_of(4)
                    .after("→"),
            ],
        }
    }

    fn activating(&self, transforms: &[f32], j: usize) -> Stage {
        let (c, cost_biases) = (self.layer.types(), values(self.layer.cost_bias.val().sum_dim(1)));
        let cost = |j: usize| {
            let (votes, shares) =
                (self.votes_for(transforms, j), self.assigned_to(j, ITERATIONS - 1));
            let total = shares.iter().sum::<f32>() + EPSILON;
            let log_spread = |(h, mean): (usize, &f32)| {
                let errors =
                    Vec::from_iter(votes.chunks(POSE).map(|vote| (vote[h] - mean).powi(2)));
                (dot(&errors, &shares) / total + VARIANCE_FLOOR).ln() / 2.0
            };
            total * (cost_biases[j] + self.pose(j).iter().enumerate().map(log_spread).sum::<f32>())
        };
        let constants = [
            cost_biases[j],
            values(self.layer.activation_bias.val())[j],
            INVERSE_TEMPERATURES[ITERATIONS - 1],
        ];
        let activations = self.rounds.each_ref().map(|round| round.activations[j]);
        Stage {
            title: "Agreement makes it active",
            about: "σ² is the variance of the votes in each of the 16 entries, plus 0.05. Votes that agree \
                cost little, and a capsule that costs less than the others in its cell becomes active.",
            equations: vec![
                "cost_{j} = (β + Σ_{h} log σ_{jh}) Σ_{i} r_{ij}",
                r"A_{j} = sigmoid(λ (γ + \frac{mean(cost) − cost_{j}}{deviation(cost)}))",
            ],
            tables: vec![
                Table::new(
                    "cost",
                    "of each upper capsule",
                    Hue::Both,
                    &Vec::from_iter((0..c).map(cost)),
                )
                .with_columns(numbered("", c)),
                Table::new("", "constants", Hue::Learned, &constants)
                    .with_columns(named(&["β", "γ", "λ"])),
                Table::new("A_{j}", "activation", Hue::Image, &activations)
                    .with_columns(numbered("Round ", ITERATIONS))
                    .after("→"),
            ],
        }
    }
}
