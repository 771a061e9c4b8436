//! The objects that the reasoner chooses among. Many of the tower's cells box the same thing, so
//! cells whose boxes agree make one site, and the sites that look most like something are kept.

use reasonscope_core::boxes::area::Area;
use reasonscope_core::extent::Extent;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::math::{largest, row, sort_by_number};
use reasonscope_data::photos::lexicon::{BASIC_COLORS, Kind, Word};

use super::colors;
use super::features::PhotoFeatures;
use super::words::Words;
use crate::encoders::owl_vit::tower::SIDE;

pub const SITES: Extent = Extent { rows: 1, columns: 96 };
/// Its box, how much it is like anything and like each kind of thing, and its pixels' colours.
pub const FEATURES: usize = 7 + 2 + Kind::BOXED + BASIC_COLORS.len();
const SAME_BOX_IOU: f32 = 0.7;

#[derive(Clone)]
pub struct Site {
    pub area: Area,
    /// Of the tower's grid. The first gave the box.
    pub cells: Vec<usize>,
    /// For each kind: the best of a thing's logits with their priors, or the mean logit of an attribute's.
    pub kinds: Vec<f32>,
    /// The logit of the best word for any thing.
    pub presence: f32,
    colors: colors::Histogram,
}

/// Always `SITES.cells()` of them, the likeliest first. `logits` are [`Words::logits`].
pub fn find_sites(
    photo: &PhotoFeatures,
    logits: &[Vec<f32>],
    crop: &Crop,
    words: &Words,
) -> Vec<Site> {
    let mut by_cell = vec![(Vec::new(), f32::MIN); SIDE * SIDE];
    for (&kind, logits) in Kind::ALL.iter().zip(logits) {
        let priors = Vec::from_iter(kind.words().map(|word| words.prior(word)));
        for ((kinds, presence), logits) in by_cell.iter_mut().zip(logits.chunks(priors.len())) {
            kinds.push(match kind.is_attribute() {
                true => logits.iter().sum::<f32>() / logits.len() as f32,
                false => logits
                    .iter()
                    .zip(&priors)
                    .map(|(logit, prior)| logit + prior)
                    .fold(f32::MIN, f32::max),
            });
            *presence =
                logits.iter().copied().filter(|_| kind.has_boxes()).fold(*presence, f32::max);
        }
    }
    let site_of = |(cell, (kinds, presence))| {
        let area = photo.area(cell);
        Site { area, cells: vec![cell], presence, kinds, colors: Default::default() }
    };
    let mut candidates = Vec::from_iter(by_cell.into_iter().enumerate().map(site_of));
    sort_by_number(&mut candidates, |candidate| -candidate.salience());

    let mut sites: Vec<Site> = Vec::new();
    for (left, candidate) in (0..candidates.len()).rev().zip(candidates) {
        let can_be_spared = sites.len() + left >= SITES.cells();
        match sites
            .iter_mut()
            .find(|site| can_be_spared && site.area.iou(candidate.area) > SAME_BOX_IOU)
        {
            Some(site) => {
                site.cells.extend(candidate.cells);
                site.kinds
                    .iter_mut()
                    .zip(candidate.kinds)
                    .take(Kind::BOXED)
                    .for_each(|(best, own)| *best = best.max(own));
            }
            None => sites.push(candidate),
        }
    }
    sites.truncate(SITES.cells());
    for site in &mut sites {
        site.colors = colors::histogram(crop, site.area);
    }
    sites
}

/// Puts a logit on a scale of about one.
pub fn scaled(logit: f32) -> f32 {
    ((logit + 3.5) / 2.0).max(-3.0)
}

impl Site {
    /// How much it is like something that people name, as a logit.
    pub fn salience(&self) -> f32 {
        largest(&self.kinds[..Kind::BOXED]).1
    }

    /// For a thing, the logit at the best of its cells. For an attribute, how much better the word
    /// fits than others of its kind.
    pub fn fit(&self, word: Word, photo: &PhotoFeatures, words: &Words) -> f32 {
        match Kind::of(word) {
            kind if kind.is_attribute() => {
                words.logit(word, photo, self.cells[0]) - self.kinds[kind as usize]
            }
            _ => self
                .cells
                .iter()
                .map(|&cell| words.logit(word, photo, cell))
                .fold(f32::MIN, f32::max),
        }
    }

    /// `[nouns]`: the same for every noun at once, from [`Words::logits`].
    pub fn noun_fits(&self, logits: &[Vec<f32>]) -> Vec<f32> {
        let mut fits = vec![f32::MIN; Kind::Place.words().end];
        for &cell in &self.cells {
            let own = logits.iter().flat_map(|kind| row(kind, cell, SIDE * SIDE));
            fits.iter_mut().zip(own).for_each(|(fit, logit)| *fit = fit.max(*logit));
        }
        fits
    }

    #[cfg(feature = "train")]
    pub fn moved_to(&self, area: Area) -> Self {
        Self { area, ..self.clone() }
    }

    /// The word for a thing that fits it best.
    pub fn name(&self, photo: &PhotoFeatures, words: &Words) -> Word {
        let candidates = Kind::ALL[largest(&self.kinds[..Kind::BOXED]).0].words();
        let scores = candidates
            .clone()
            .map(|word| words.logit(word, photo, self.cells[0]) + words.prior(word));
        candidates.start + largest(&Vec::from_iter(scores)).0
    }

    /// The share of its pixels that have a colour. Zero for other words.
    pub fn share_colored(&self, word: Word) -> f32 {
        colors::share(&self.colors, word)
    }

    /// `[FEATURES]`. None of them says which thing it is.
    pub fn features(&self) -> impl Iterator<Item = f32> {
        let (middle, sides) = ((self.area.middle() - 0.5) * 5.0, self.area.sides() * 3.0 - 1.0);
        let place = [
            middle.x,
            middle.y,
            (middle.x * 3.0).tanh(),
            middle.x.abs() - 1.0,
            sides.x,
            sides.y,
            self.area.size().ln() / 2.0 + 2.0,
        ];
        let salience = self.salience();
        let kinds =
            self.kinds[..Kind::BOXED].iter().map(move |logit| 2.0 * (logit - salience).exp());
        let colors = self.colors.iter().map(|share| 4.0 * share.sqrt() - 1.0);
        place.into_iter().chain([self.presence, salience].map(scaled)).chain(kinds).chain(colors)
    }
}
