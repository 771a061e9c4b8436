//! The sizes and options that an as-published execution engine is built with.

use anyhow::{Result, ensure};
use reasonscope_core::extent::Extent;
use serde::{Deserialize, Serialize};

use crate::lg_nmn::config::Ablation;
use crate::published::config::{LONGEST_SIDE, WIDEST_LAYER};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    /// The encoder's rows and columns, and its channels.
    pub grid: [usize; 2],
    pub features: usize,
    /// The width of the stem's first layer.
    pub stem: usize,
    /// D: the channels of the maps that modules exchange.
    pub width: usize,
    /// Whether a module serves all of its arguments. In IEP each has a module of its own.
    pub shares_modules: bool,
    /// Whether the argument scales and shifts a shared module's hidden channels.
    pub argument_scales: bool,
    pub guidance: Option<GuidanceConfig>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GuidanceConfig {
    /// CoSAtt if so, and otherwise BiSAtt.
    pub co_attends: bool,
    /// E: the width of its features, of a word, and of each direction of its LSTM.
    pub width: usize,
    /// How much of the vocabulary it knows.
    pub tokens: usize,
    pub ablation: Option<Ablation>,
}

impl Config {
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.grid.iter().all(|side| (1..=LONGEST_SIDE).contains(side)),
            "a grid is 1 to {LONGEST_SIDE} cells a side"
        );
        let of_guidance = self.guidance.iter().flat_map(|it| [it.width, it.tokens]);
        let mut widths = [self.features, self.stem, self.width].into_iter().chain(of_guidance);
        ensure!(
            widths.all(|width| (1..=WIDEST_LAYER).contains(&width)),
            "a model's layers are 1 to 1,024 wide"
        );
        Ok(())
    }

    pub fn extent(&self) -> Extent {
        Extent { rows: self.grid[0], columns: self.grid[1] }
    }
}
