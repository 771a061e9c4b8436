//! The things whose attribute a question may be asking for: the sites that the last step prefers, and the
//! boxes that best fit its noun, since small things often have no site.

use reasonscope_core::boxes::area::Area;
use reasonscope_core::math::{largest, sort_by_number};
use reasonscope_data::photos::lexicon::Word;

use crate::encoders::owl_vit::tower::SIDE;
use crate::photo::conclusion::Conclusion;

/// So many come from the sites, and so many from the noun.
const OF_EACH: usize = 6;
/// A site that the last step scores farther below the best one counts as this far.
pub const MOST_SHORTFALL: f32 = 8.0;

pub struct Subject {
    /// Of the tower's grid.
    pub cell: usize,
    pub area: Area,
    /// What says that it is the one: the noun's logit, and how far the last step scores it below the best.
    /// That counts twice if the question says more than the noun.
    pub features: [f32; 3],
}

/// The last noun that the steps read.
fn noun(conclusion: &Conclusion) -> Option<Word> {
    let last = conclusion.steps.iter().rev().flat_map(|step| &step.reads).find(|it| it.is_thing());
    last.and_then(|term| term.word())
}

pub fn subjects(conclusion: &Conclusion) -> Vec<Subject> {
    let Conclusion { photo, words, .. } = conclusion;
    let noun = noun(conclusion).filter(|_| !conclusion.is_forced);
    let logit = |cell| noun.map_or(0.0, |noun| words.logit(noun, &photo.encoding, cell));
    let (logits, shortfalls) =
        (Vec::from_iter((0..SIDE * SIDE).map(logit)), conclusion.shortfalls());
    let best = |measures: &[f32], sign: f32| {
        let mut places = Vec::from_iter(0..measures.len());
        sort_by_number(&mut places, |&place| sign * measures[place]);
        places.into_iter().take(OF_EACH)
    };

    let of_site = |site: usize| {
        let cells = &photo.sites[site].cells;
        let better =
            |best: usize, &cell: &usize| if logits[cell] > logits[best] { cell } else { best };
        (cells.iter().fold(cells[0], better), site)
    };
    let mut pairs = Vec::from_iter(best(&shortfalls, 1.0).map(of_site));
    for cell in best(&logits, -1.0).filter(|_| noun.is_some()) {
        let fits = photo.sites.iter().map(|site| site.area.iou(photo.encoding.area(cell)));
        if pairs.iter().all(|pair| pair.0 != cell) {
            pairs.push((cell, largest(&Vec::from_iter(fits)).0));
        }
    }
    let says_more = f32::from(conclusion.bare_noun().is_none());
    let subject = |(cell, site): (usize, usize)| {
        let shortfall = shortfalls[site].min(MOST_SHORTFALL);
        let features = [logits[cell], shortfall, says_more * shortfall];
        Subject { cell, area: photo.encoding.area(cell), features }
    };
    pairs.into_iter().map(subject).collect()
}
