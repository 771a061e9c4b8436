//! The modules that have weights. Maps hold logits: a cell is selected where its logit is positive.
//!
//! Shapes: I images, Q questions on each, N cells, D = C × CAPSULE channels.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{sigmoid, softmax};

use crate::models::capsules::CAPSULE;
use crate::models::layers::{Initializer, tensor, unit};
use crate::models::question::EMBEDDING;

pub const MEMORY: usize = 128;
/// A count is coded as "more than ½?", "more than 1½?" and so on, and its logarithm.
pub const COUNT_CODE: usize = 11;
/// Two counts are coded as their difference: above -½? above ½? and its size.
pub const DIFFERENCE_CODE: usize = 3;

/// A normalised match lies in a narrow range. This widens it, so that the weights need not.
pub const LOGIT_SCALE: f32 = 2.0;
/// Empty until shown otherwise.
pub const LOGIT_OFFSET: f32 = -4.0;
/// How hard Transform pushes away the object that it starts from.
pub const ANCHOR_PENALTY: f32 = 30.0;
/// A superlative gives the best cell this logit, and multiplies the others' distance from it.
pub const SUPERLATIVE_LOGIT: f32 = 3.0;
pub const SUPERLATIVE_STEEPNESS: f32 = 4.0;
/// Answer and Compare scale what they see to this length, to weigh as much as their other inputs.
pub const SEEN_LENGTH: f32 = 6.0;

/// The visual capsules of some images.
pub struct Cells {
    /// `[I, N, D]`
    features: Tensor<3>,
    /// `[I, D, N]`
    squares: Tensor<3>,
    /// `[I, 1, N]`: how many of the grid's cells each stands for. Training samples the empty ones.
    multiplicity: Tensor<3>,
}

/// What a map selects.
pub struct Selection {
    /// `[I, Q, N]`, summing to one.
    pub attention: Tensor<3>,
    /// `[I, Q, 1]`: how many cells are selected, and so how many objects.
    pub count: Tensor<3>,
}

impl Cells {
    pub fn new(features: Tensor<3>, multiplicity: Tensor<3>) -> Self {
        Self { squares: features.clone().square().swap_dims(1, 2), features, multiplicity }
    }

    pub fn dims(&self) -> [usize; 3] {
        self.features.dims()
    }

    pub fn select(&self, map: Tensor<3>) -> Selection {
        // The floor keeps attention defined when nothing at all is selected.
        let selected = (sigmoid(map) + 1e-7) * self.multiplicity.clone();
        let count = selected.clone().sum_dim(2);
        Selection { attention: selected / count.clone(), count }
    }

    /// `[I, Q, D]`: the mean of the selected cells.
    fn pool(&self, selection: &Selection) -> Tensor<3> {
        selection.attention.clone().matmul(self.features.clone())
    }
}

/// `w · unit(k ⊙ probe)` for every cell `k`, as two products, without ever forming `k ⊙ probe`.
#[derive(Module, Debug)]
pub struct Matcher {
    /// `[D]`
    pub readout: Param<Tensor<1>>,
}

impl Matcher {
    pub fn new(channels: usize, init: &mut Initializer) -> Self {
        Self { readout: init.noise([channels], 1.0) }
    }

    /// `[I, Q, D]` -> `[I, Q, N]`
    pub fn forward(&self, cells: &Cells, probe: Tensor<3>) -> Tensor<3> {
        let weighted = probe.clone() * (self.readout.val() * LOGIT_SCALE).unsqueeze();
        let length = (probe.square().matmul(cells.squares.clone()) + 1e-6).sqrt();
        weighted.matmul(cells.features.clone().swap_dims(1, 2)) / length + LOGIT_OFFSET
    }
}

/// Turns a step's words into what to look for, and in which capsule types.
#[derive(Module, Debug)]
pub struct Lens {
    pub text: Linear,
    pub mask: Linear,
}

impl Lens {
    fn new(types: usize, init: &mut Initializer) -> Self {
        Self {
            text: init.linear(EMBEDDING, types * CAPSULE, 1.0),
            mask: init.linear(EMBEDDING, types, 0.3),
        }
    }

    /// The soft capsule mask: `[I, Q, EMBEDDING]` -> `[I, Q, C]`
    pub fn capsule_mask(&self, query: Tensor<3>) -> Tensor<3> {
        softmax(self.mask.forward(query), 2)
    }

    /// `[I, Q, D]`. Masking the probe is the same as masking the capsules that it multiplies.
    pub fn probe(&self, query: Tensor<3>) -> Tensor<3> {
        let mask = self.capsule_mask(query.clone());
        let [images, questions, types] = mask.dims();
        let text = self.text.forward(query).reshape([images, questions, types, CAPSULE]);
        (text * (mask * types as f32).unsqueeze_dim(3)).flatten(2, 3)
    }
}

/// Selects the cells that fit the words. Filter uses it too.
#[derive(Module, Debug)]
pub struct Find {
    pub lens: Lens,
    pub matcher: Matcher,
    /// Which [`Manner`](super::Manner) of filtering the words ask for.
    pub manner: Linear,
}

impl Find {
    pub fn new(types: usize, init: &mut Initializer) -> Self {
        Self {
            lens: Lens::new(types, init),
            matcher: Matcher::new(types * CAPSULE, init),
            manner: init.biased_linear(EMBEDDING, vec![2.0, 0.0, 0.0], 0.1),
        }
    }

    pub fn forward(&self, cells: &Cells, query: Tensor<3>) -> Tensor<3> {
        self.matcher.forward(cells, self.lens.probe(query))
    }

    /// The Filter module: narrows `input` by `found`, in a blend of the three manners.
    pub fn filter(&self, input: Tensor<3>, found: Tensor<3>, query: Tensor<3>) -> Tensor<3> {
        let fitting = input.clone().min_pair(found.clone());
        let best = (fitting.clone() - fitting.clone().max_dim(2)) * SUPERLATIVE_STEEPNESS
            + SUPERLATIVE_LOGIT;
        let outputs = Tensor::stack::<4>(vec![fitting, best, input.min_pair(found.neg())], 2);
        (outputs * softmax(self.manner.forward(query), 2).unsqueeze_dim(3))
            .sum_dim(2)
            .squeeze_dim(2)
    }
}

/// Selects the cells that stand in the words' relation to the selected object.
#[derive(Module, Debug)]
pub struct Transform {
    pub lens: Lens,
    pub anchor: Linear,
    pub matcher: Matcher,
}

impl Transform {
    pub fn new(types: usize, init: &mut Initializer) -> Self {
        let channels = types * CAPSULE;
        Self {
            lens: Lens::new(types, init),
            anchor: init.biased_linear(channels, vec![0.5; channels], 1.0),
            matcher: Matcher::new(channels, init),
        }
    }

    pub fn forward(&self, cells: &Cells, query: Tensor<3>, input: Tensor<3>) -> Tensor<3> {
        let anchor = cells.select(input);
        let probe = self.lens.probe(query) * self.anchor.forward(cells.pool(&anchor));
        // Nothing is left of itself, or the same colour as itself.
        let own_share = anchor.attention / cells.multiplicity.clone();
        self.matcher.forward(cells, probe) - own_share * ANCHOR_PENALTY
    }
}

/// Answer and Compare: describe one selection, or two, in the memory that the classifier reads.
#[derive(Module, Debug)]
pub struct Describe {
    pub lens: Lens,
    pub subject: Linear,
    pub memory: Linear,
}

impl Describe {
    /// `code` is [`COUNT_CODE`] for Answer and [`DIFFERENCE_CODE`] for Compare.
    pub fn new(types: usize, code: usize, init: &mut Initializer) -> Self {
        let channels = types * CAPSULE;
        Self {
            lens: Lens::new(types, init),
            subject: init.linear(channels, channels, 1.0),
            memory: init.linear(EMBEDDING + channels + code, MEMORY, 1.0),
        }
    }

    /// `[I, Q, MEMORY]`
    pub fn answer(&self, cells: &Cells, query: Tensor<3>, map: Tensor<3>) -> Tensor<3> {
        let selection = cells.select(map);
        let halves = (0..COUNT_CODE - 1).map(|whole| whole as f32 + 0.5).collect();
        let code =
            vec![exceeds(selection.count.clone(), halves), (selection.count.clone() + 0.1).log()];
        self.remember(query, self.subject.forward(cells.pool(&selection)), code)
    }

    /// `[I, Q, MEMORY]`
    pub fn compare(&self, cells: &Cells, query: Tensor<3>, maps: [Tensor<3>; 2]) -> Tensor<3> {
        let [first, second] = maps.map(|map| cells.select(map));
        let both =
            self.subject.forward(cells.pool(&first)) * self.subject.forward(cells.pool(&second));
        let difference = first.count - second.count;
        let size = difference.clone() / (difference.clone().abs() + 2.0);
        self.remember(query, both, vec![exceeds(difference, vec![-0.5, 0.5]), size])
    }

    fn remember(&self, query: Tensor<3>, seen: Tensor<3>, code: Vec<Tensor<3>>) -> Tensor<3> {
        let seen = unit(self.lens.probe(query.clone()) * seen) * SEEN_LENGTH;
        self.memory.forward(Tensor::cat([vec![query, seen], code].concat(), 2))
    }
}

/// `[I, Q, 1]` -> `[I, Q, thresholds]`: near 2 above each threshold and near -2 below it.
fn exceeds(number: Tensor<3>, thresholds: Vec<f32>) -> Tensor<3> {
    let count = thresholds.len();
    let thresholds = tensor(thresholds, [1, 1, count], &number.device());
    sigmoid((number - thresholds) * 4.0) * 4.0 - 2.0
}
