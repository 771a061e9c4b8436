//! Answers that put boxes and names into words: where a thing is, and what is in the picture.

use reasonscope_core::boxes::area::Area;
use reasonscope_core::math::{largest, softmax};
use reasonscope_core::wording::listed;
use reasonscope_data::photos::lexicon::terms::Term;
use reasonscope_data::photos::lexicon::{Kind, Word, spellings};

use super::answer::{Answer, Form};
use super::head::{Candidate, either, probabilities};
use crate::photo::conclusion::Conclusion;
use crate::photo::sites::scaled;

const MOST_LISTED: usize = 6;

/// Of the last step's best site, with that site's share of the attention.
pub fn place(conclusion: &Conclusion) -> Answer {
    let (site, share) = largest(&softmax(conclusion.map, 1.0));
    let area = conclusion.photo.sites[site].area;
    Answer { text: in_words(area), probability: share, areas: vec![area], form: Form::Side }
}

/// By the fifths of the photo in which its middle lies.
fn in_words(area: Area) -> String {
    let part = |at: f32| usize::from(at > 0.4) + usize::from(at > 0.6);
    let across = ["on the left", "in the middle", "on the right"][part(area.middle().x)];
    match area.middle().y {
        ..0.3 => format!("{across}, at the top"),
        0.7.. => format!("{across}, at the bottom"),
        _ => across.to_owned(),
    }
}

/// Whether the question asks what there is to see, and names nothing itself.
pub fn asks_for_contents(conclusion: &Conclusion) -> bool {
    let is_narrow =
        conclusion.terms.iter().any(|it| !matches!(it, Term::Grammar(_) | Term::Filler))
            || conclusion
                .has("left right top bottom middle center centre front weather place location")
            || conclusion.has("color colour colors colours");
    !is_narrow
        && (conclusion.has("describe") || conclusion.has("what") && conclusion.has("in see there"))
}

/// The different names of the likeliest sites, each with its box and the candidates for whether such a thing is there.
pub fn sightings(conclusion: &Conclusion) -> Vec<(Word, Area, Vec<Candidate>)> {
    let (Conclusion { photo, words, .. }, mut seen) = (conclusion, Vec::<(Word, _, _)>::new());
    for site in photo.sites.iter().take(photo.objects.len().max(1)) {
        let word = site.name(&photo.encoding, words);
        if seen.is_empty() || Kind::of(word) != Kind::Part && seen.iter().all(|it| it.0 != word) {
            let features = vec![1.0, scaled(photo.best_fit(word)), site.area.size().sqrt()];
            seen.push((word, site.area, either(features)));
        }
    }
    seen
}

/// Those that are more likely there than not, with the mean of their chances. `weights` are the presence head's.
pub fn contents(conclusion: &Conclusion, weights: &[f32]) -> Answer {
    let (mut names, mut areas, mut total) = (Vec::new(), Vec::new(), 0.0);
    for (word, area, candidates) in sightings(conclusion) {
        let chance = probabilities(weights, &candidates)[0];
        if names.is_empty() || chance > 0.5 && names.len() < MOST_LISTED {
            names.push(&*spellings()[word]);
            areas.push(area);
            total += chance;
        }
    }
    let probability = total / names.len() as f32;
    Answer { text: listed(names, "and"), probability, areas, form: Form::List }
}
