//! A program being written: the choices so far, the slots still open, and which words are read.

use reasonscope_core::input::sentence::Task;
use reasonscope_data::clevr::symbols::{SYMBOLS, Slot};

/// Offsets between words are told apart from this far back to this far ahead.
pub const BACK: usize = 6;
pub const AHEAD: usize = 12;
pub const OFFSETS: usize = BACK + AHEAD + 1;
/// Three offsets, and two flags.
pub const CUES: usize = 3 * OFFSETS + 2;

/// One step of the decoder: a word, and what it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub word: usize,
    /// An index into [`SYMBOLS`].
    pub symbol: usize,
}

#[cfg(any(test, feature = "train"))]
impl Choice {
    pub fn new(word: usize, symbol: reasonscope_data::clevr::symbols::Symbol) -> Self {
        Self { word, symbol: SYMBOLS.iter().position(|s| *s == symbol).expect("it is a symbol") }
    }
}

/// Places count words from 1 here. Place 0 is before the sentence.
pub struct Parse {
    pub choices: Vec<Choice>,
    /// A stack. Each slot has the place of the word that opened it.
    open: Vec<(Slot, usize)>,
}

impl Parse {
    pub fn new(task: Task) -> Self {
        Self { choices: Vec::new(), open: vec![(first_slot(task), 0)] }
    }

    /// None once the program is complete.
    pub fn slot(&self) -> Option<Slot> {
        self.open.last().map(|(slot, _)| *slot)
    }

    pub fn choose(&mut self, choice: Choice) {
        let opened = self.open.pop().and_then(|(slot, _)| slot.filled_by(SYMBOLS[choice.symbol]));
        let opened = opened.expect("only symbols that fit are chosen").iter().rev();
        self.open.extend(opened.map(|&slot| (slot, choice.word + 1)));
        self.choices.push(choice);
    }

    /// Where a word stands: its offsets from the last word chosen, from the word that opened the
    /// slot and from the nearest read word before it; whether it is read; and whether reaching it
    /// passes over a read word.
    pub fn cues(&self, word: usize) -> [f32; CUES] {
        let (place, read) = (word + 1, || self.choices.iter().map(|choice| choice.word + 1));
        let last = read().next_back().unwrap_or(0);
        let opener = self.open.last().map_or(0, |(_, opener)| *opener);
        let before = read().filter(|&other| other < place).max().unwrap_or(0);
        let mut cues = [0.0; CUES];
        for (table, from) in [last, opener, before].into_iter().enumerate() {
            cues[table * OFFSETS + (place + BACK).saturating_sub(from).min(OFFSETS - 1)] = 1.0;
        }
        cues[CUES - 2] = read().any(|other| other == place).into();
        cues[CUES - 1] = (before > last).into();
        cues
    }
}

pub fn first_slot(task: Task) -> Slot {
    match task {
        Task::Refer => Slot::Expression,
        _ => Slot::Question,
    }
}
