//! What a model was taught. That settles how many words, functions and answers it has.

use reasonscope_core::input::vocabulary::{CLEVR_TOKENS, TOKENS};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syllabus {
    /// CLEVR's families and CLEVR-Ref+'s expressions, with negation, extremes, nearness and groups.
    /// A weights file that names no syllabus has this one.
    #[default]
    Clevr,
    /// Also the kinds of question in `grammar/everyday/`. An encoder is also taught to flag foreign things.
    Everyday,
}

impl Syllabus {
    pub fn is_clevr(&self) -> bool {
        *self == Self::Clevr
    }

    pub fn tokens(self) -> usize {
        if self.is_clevr() { CLEVR_TOKENS } else { TOKENS }
    }
}
