//! Candidates for a count: of some boxes, none, the best one, the best two, and so on.

use reasonscope_core::boxes::area::Area;
use reasonscope_core::math::sort_by_number;
use reasonscope_data::photos::lexicon::terms::Term;

use super::head::{Candidate, Head};
use crate::encoders::owl_vit::tower::SIDE;
use crate::photo::answers::MOST_COUNTED;
use crate::photo::conclusion::Conclusion;

/// A box that has this IoU with a better one, or this overlap, shows the same thing.
const SAME_THING: [f32; 2] = [0.3, 0.8];

/// A box, with the score that it is ranked by and a second measure.
type Ranked = (Area, [f32; 2]);

/// With a noun alone, all of the encoder's boxes are counted, since small things often have no site.
pub fn head_of(conclusion: &Conclusion) -> Head {
    conclusion.bare_noun().map_or(Head::SiteCount, |_| Head::BoxCount)
}

/// For [that head](head_of).
pub fn candidates(conclusion: &Conclusion) -> Vec<Candidate> {
    let spelled = |count: usize| count.to_string();
    let Some(noun) = conclusion.bare_noun() else { return of_sites(conclusion, spelled) };
    let (encoding, mut kept) = (&conclusion.photo.encoding, Vec::<Ranked>::new());
    let logit = |cell| conclusion.words.logit(noun, encoding, cell);
    let mut cells = Vec::from_iter((0..SIDE * SIDE).map(|cell| (encoding.area(cell), logit(cell))));
    sort_by_number(&mut cells, |(_, logit)| -logit);
    for (area, logit) in cells {
        let [iou, overlap] = SAME_THING;
        if kept.iter().all(|(other, _)| area.iou(*other) < iou && area.overlap(*other) < overlap) {
            kept.push((area, [centered(logit), 0.0]));
        }
    }
    prefixes(kept, spelled)
}

/// By the last step's logits. The second measure is the encoder's logit for the noun that it reads.
pub fn of_sites(conclusion: &Conclusion, spelled: fn(usize) -> String) -> Vec<Candidate> {
    let read = conclusion.steps.last().map_or(&[][..], |step| &step.reads);
    let noun = read.iter().copied().filter(|term| term.is_thing()).find_map(Term::word);
    let sites = conclusion.photo.sites.iter().zip(conclusion.map).map(|(site, logit)| {
        let fit = noun.map_or(site.presence, |word| conclusion.fit(word, site));
        (site.area, [logit.max(-12.0) / 2.0, centered(fit)])
    });
    let mut ranked = Vec::from_iter(sites);
    sort_by_number(&mut ranked, |(_, [score, _])| -score);
    prefixes(ranked, spelled)
}

fn centered(logit: f32) -> f32 {
    logit.max(-8.0) + 3.0
}

/// Whether there is any is one matter. Each further one is weighed against the first.
fn prefixes(mut ranked: Vec<Ranked>, spelled: fn(usize) -> String) -> Vec<Candidate> {
    let (most, (area, [best, second])) = (ranked.len().min(MOST_COUNTED), ranked[0]);
    // The last one's gap is to nothing.
    ranked.push((area, [-6.0, 0.0]));
    let candidate = |count: usize| {
        let (any, further) = (f32::from(count > 0), &ranked[count.min(1)..count]);
        let [scores, seconds] = [0, 1].map(|at| further.iter().map(|it| it.1[at]).sum());
        let (more, gap) =
            (further.len() as f32, ranked[further.len()].1[0] - ranked[further.len() + 1].1[0]);
        Candidate {
            answer: spelled(count),
            areas: ranked[..count].iter().map(|it| it.0).collect(),
            features: vec![
                any,
                any * best,
                any * second,
                any * gap,
                scores,
                seconds,
                more,
                more.ln_1p(),
                more * best,
            ],
        }
    };
    (0..=most).map(candidate).collect()
}
