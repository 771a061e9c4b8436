//! What the photo encoder made of a picture, and the way from its sites back to pixels.

use std::sync::Arc;

use glam::Vec2;

use crate::grounding::evidence::Quota;
use crate::input::framing::Framing;
use crate::input::lexicon::{Word, spellings};
use crate::input::square::Square;
use crate::models::layers::Extent;
use crate::models::photo::cues;
use crate::models::photo::sites::{Site, find_sites};
use crate::models::photo::tower::{PhotoEncoding, SIDE};
use crate::models::photo::words::Words;
use crate::models::reasoner::largest;
use crate::trace::attention_rows;
use crate::world::area::Area;
use crate::world::bounds::Bounds;

/// The logit from which a site is listed as an object: a chance of 12%.
const LISTED: f32 = -2.0;
const MOST_LISTED: usize = 32;
/// Under this logit, a chance of 2%, a word fits nothing.
const ABSENT: f32 = -3.9;

pub struct PhotoView {
    pub(super) encoding: Arc<PhotoEncoding>,
    pub(super) sites: Vec<Site>,
    /// From [`cues::of_pairs`].
    pub(super) pairs: Vec<f32>,
    /// The first sites, which are the likeliest, with a name for each.
    pub objects: Vec<(&'static str, Bounds)>,
    /// `[sites, GRID.cells()]`: how much a cell shows of a site, from 0 to 1.
    footprints: Vec<Vec<f32>>,
    /// The site that each cell shows best: a likely one, and a small one before a large one.
    #[allow(dead_code, reason = "only the page shows it")]
    pub site_at: Vec<usize>,
    framing: Framing,
}

impl PhotoView {
    pub const GRID: Extent = Extent { rows: SIDE, columns: SIDE };

    pub async fn new(
        encoding: Arc<PhotoEncoding>,
        square: &Square,
        size: [u32; 2],
        words: &Words,
    ) -> Self {
        let (sites, framing) = (find_sites(&encoding, square, words).await, Framing::whole(size));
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
            pairs: cues::of_pairs(&areas),
            footprints,
            encoding,
            sites,
            framing,
        }
    }

    pub(super) fn has(&self, word: Word, words: &Words) -> bool {
        self.sites.iter().any(|site| site.fit(word, &self.encoding, words) > ABSENT)
    }

    /// How surely each site is selected -> rows of cells that together sum to one.
    pub fn attention(&self, selection: &[f32]) -> Vec<Vec<f32>> {
        let mut cells = vec![0.0_f32; Self::GRID.cells()];
        for (footprint, selected) in self.footprints.iter().zip(selection) {
            cells
                .iter_mut()
                .zip(footprint)
                .for_each(|(cell, share)| *cell = cell.max(share * selected));
        }
        attention_rows(&cells, SIDE)
    }

    pub fn boxes(&self, selection: &[f32], quota: Quota) -> Vec<Bounds> {
        let sites = quota.take(self.sites.iter().zip(selection.iter().copied()));
        sites.into_iter().map(|site| self.framing.place([site.area.from, site.area.to])).collect()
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
