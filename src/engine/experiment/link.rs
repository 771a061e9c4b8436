//! An experiment as a link spells it. `ask --experiment` takes the same.

use anyhow::{Result, ensure};
use reasonscope_core::boxes::bounds::Bounds;

use super::changes::{Edit, Experiment, Force, MAX_BOXES};
use crate::parameters::{Parameters, index};

impl Experiment {
    pub const PARAMETERS: [&str; 7] = ["drop", "off", "cover", "force", "edit", "g", "guide"];

    pub fn from_link(link: &Parameters) -> Result<Self> {
        let force = |text: &str| {
            let [step, x, y] = numbers(text)?;
            Some(Force { step: (step as usize).checked_sub(1)?, pixel: [x, y] })
        };
        let edit = |text: &str| {
            let (step, argument) = text.split_once('.')?;
            Some(Edit { node: index(step)?, argument: argument.to_owned() })
        };
        let covers = link.list("cover", "like 10.20.80.60", |text| numbers(text).map(Bounds))?;
        ensure!(covers.len() <= MAX_BOXES, "it has over {MAX_BOXES} covers, which is the limit");
        Ok(Self {
            capsules_off: link.list("off", "a list of capsule types", index)?,
            covers,
            dropped_words: link.list("drop", "a list of word numbers", index)?,
            force: link.one("force", "a step and a pixel, like 1.240.160", force)?,
            edits: link.list("edit", "a step and an argument, like 2.blue", edit)?,
            without_guidance: link.one("g", "1", |text| (text == "1").then_some(()))?.is_some(),
            guided_by: link.text("guide").unwrap_or_default().to_owned(),
        })
    }
}

fn numbers<const N: usize>(text: &str) -> Option<[u32; N]> {
    let numbers: Option<Vec<u32>> = text.split('.').map(|number| number.parse().ok()).collect();
    numbers?.try_into().ok()
}
