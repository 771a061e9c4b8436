//! A photo's sites, and the way from them back to pixels.

use glam::Vec2;
use reasonscope_core::boxes::area::Area;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::extent::Extent;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::math::largest;
use reasonscope_data::photos::lexicon::{Word, spellings};

use super::features::PhotoFeatures;
use super::sites::{Site, find_sites};
use super::words::Words;
use super::{colors, cues};
use crate::encoders::owl_vit::tower::SIDE;

/// The logit from which a site is listed as an object: a chance of 12%.
const LISTED: f32 = -2.0;
const MOST_LISTED: usize = 32;
/// Under this logit, a chance of 2%, a word fits nothing.
const ABSENT: f32 = -3.9;

pub struct PhotoSites {
    pub(super) encoding: PhotoFeatures,
    pub(super) sites: Vec<Site>,
    /// `[sites, nouns]`: how well each noun fits.
    pub(super) names: Vec<Vec<f32>>,
    /// Of the box that each cell proposes.
    pub(super) colors: Vec<colors::Histogram>,
    /// From [`cues::of_pairs`].
    pub(super) pairs: Vec<f32>,
    /// The first sites, which are the likeliest, with a name for each.
    pub objects: Vec<(&'static str, Bounds)>,
    /// `[sites, GRID.cells()]`: how much a cell shows of a site, from 0 to 1.
    footprints: Vec<Vec<f32>>,
    /// The site that each cell shows best: a likely one, and a small one before a large one.
    pub site_at: Vec<usize>,
    framing: Framing,
}

impl PhotoSites {
    pub const GRID: Extent = Extent { rows: SIDE, columns: SIDE };

    pub async fn new(encoding: PhotoFeatures, crop: &Crop, words: &Words) -> Self {
        let logits = words.logits(&encoding).await;
        let (sites, framing) = (find_sites(&encoding, &logits, crop, words), crop.framing);
        let areas = Vec::from_iter(sites.iter().map(|site| site.area));
        let listed = sites.iter().take(MOST_LISTED).take_while(|site| site.salience() > LISTED);
        let object = |site: &Site| {
            (
                &*spellings()[site.name(&encoding, words)],
                framing.place([site.area.from, site.area.to]),
            )
        };
        let footprints = Vec::from_iter(areas.iter().copied().map(footprint));
        let site_at = |cell: usize| {
            let claims = sites.iter().zip(&footprints).map(|(site, footprint)| {
                footprint[cell] * site.salience().exp() / site.area.size().sqrt()
            });
            largest(&Vec::from_iter(claims)).0
        };
        Self {
            site_at: (0..Self::GRID.cells()).map(site_at).collect(),
            objects: listed.map(object).collect(),
            names: sites.iter().map(|site| site.noun_fits(&logits)).collect(),
            colors: (0..SIDE * SIDE).map(|it| colors::histogram(crop, encoding.area(it))).collect(),
            pairs: cues::of_pairs(&areas),
            footprints,
            encoding,
            sites,
            framing,
        }
    }

    /// A noun's logit at the site that it fits best.
    pub(super) fn best_fit(&self, noun: Word) -> f32 {
        self.names.iter().map(|fits| fits[noun]).fold(f32::MIN, f32::max)
    }

    pub(super) fn has(&self, noun: Word) -> bool {
        self.best_fit(noun) > ABSENT
    }

    /// How surely each site is selected -> how surely each cell is.
    pub fn attention(&self, selection: &[f32]) -> Vec<f32> {
        let mut cells = vec![0.0_f32; Self::GRID.cells()];
        for (footprint, selected) in self.footprints.iter().zip(selection) {
            cells
                .iter_mut()
                .zip(footprint)
                .for_each(|(cell, share)| *cell = cell.max(share * selected));
        }
        cells
    }

    pub fn areas(&self, sites: Vec<usize>) -> Vec<Area> {
        sites.into_iter().map(|site| self.sites[site].area).collect()
    }

    pub fn boxes(&self, areas: &[Area]) -> Vec<Bounds> {
        areas.iter().map(|area| self.framing.place([area.from, area.to])).collect()
    }
}

/// The cells that an area covers, fading towards its corners, which seldom show the thing.
fn footprint(area: Area) -> Vec<f32> {
    let side = 1.0 / SIDE as f32;
    let share = |cell: usize| {
        let from = Vec2::new((cell % SIDE) as f32, (cell / SIDE) as f32) * side;
        let own = Area { from, to: from + side };
        let offset = (own.middle() - area.middle()) / area.sides().max(Vec2::splat(2.0 * side));
        own.shared(area) * (-2.0 * offset.length_squared()).exp()
    };
    let shares = Vec::from_iter((0..SIDE * SIDE).map(share));
    let most = largest(&shares).1.max(f32::MIN_POSITIVE);
    shares.into_iter().map(|share| share / most).collect()
}
