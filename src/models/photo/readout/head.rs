//! A head of the read-out: a softmax over candidate answers, whose scores are linear in a few features.

use reasonscope_core::boxes::area::Area;
use reasonscope_core::math::softmax;
use reasonscope_simd::vector::dot;

#[derive(Clone, Copy, PartialEq)]
pub enum Head {
    Name,
    Color,
    Activity,
    Attribute,
    Choice,
    BoxCount,
    SiteCount,
    Referents,
    Presence,
    Confidence,
}

impl Head {
    /// With its name in a weights file, and its number of features.
    pub const ALL: [(Self, &str, usize); 10] = [
        (Self::Name, "name", 14),
        (Self::Color, "color", 7),
        (Self::Activity, "activity", 7),
        (Self::Attribute, "attribute", 7),
        (Self::Choice, "choice", 5),
        (Self::BoxCount, "box_count", 9),
        (Self::SiteCount, "site_count", 9),
        (Self::Referents, "referents", 9),
        (Self::Presence, "presence", 3),
        (Self::Confidence, "confidence", 12),
    ];
}

pub struct Candidate {
    pub answer: String,
    /// The boxes that the answer would rest on.
    pub areas: Vec<Area>,
    pub features: Vec<f32>,
}

/// For a head that says whether something is so: the answers "true" and "false", in that order.
pub fn either(features: Vec<f32>) -> Vec<Candidate> {
    let pairs = [("true", features.clone()), ("false", vec![0.0; features.len()])];
    pairs
        .map(|(answer, features)| Candidate { answer: answer.into(), areas: vec![], features })
        .into()
}

pub fn probabilities(weights: &[f32], candidates: &[Candidate]) -> Vec<f32> {
    softmax(&Vec::from_iter(candidates.iter().map(|it| dot(weights, &it.features))), 1.0)
}
