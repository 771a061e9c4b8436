//! From a mask to one box for each object. The network knows of no objects, so these are our rules.

use glam::Vec2;
use reasonscope_core::extent::Extent;
use reasonscope_core::math::sort_by_number;

use super::execution::Segmentation;
use super::heads::{PATCH, mask_extent, pixels_of_patches};
use crate::nn::selection::selection;

/// A patch of fewer pixels is a speck. A small, distant object has about ten.
const FEWEST_PIXELS: usize = 4;
const SPLITTING_ROUNDS: usize = 8;

pub struct Region {
    /// The middles of its pixels, as (column, row).
    pixels: Vec<Vec2>,
    /// The probability of its surest pixel. Those at its edge are always in doubt.
    pub sureness: f32,
}

impl Region {
    /// Its top left and bottom right, as shares of the mask's width and height.
    pub fn corners(&self, Extent { rows, columns }: Extent) -> [Vec2; 2] {
        let [first, last] = [Vec2::min, Vec2::max]
            .map(|keep| self.pixels.iter().copied().fold(self.pixels[0], keep));
        [first - 0.5, last + 0.5].map(|corner| corner / Vec2::new(columns as f32, rows as f32))
    }
}

impl Segmentation {
    /// Each pixel's probability, row by row.
    pub fn probabilities(&self, grid: Extent) -> Vec<f32> {
        let mut rows = vec![0.0; self.pixels.len()];
        pixels_of_patches(grid).zip(selection(&self.pixels)).for_each(|(at, it)| rows[at] = it);
        rows
    }

    /// The mask's connected patches, surest first. Objects often touch in a picture, so a patch is split
    /// into as many parts as the network counts in it.
    pub fn regions(&self, grid: Extent) -> Vec<Region> {
        let (probabilities, extent) = (self.probabilities(grid), mask_extent(grid));
        let patches = extent.connected(probabilities.iter().map(|it| *it > 0.5).collect());
        let middles =
            |patch: &Vec<usize>| Vec::from_iter(patch.iter().map(|&it| middle_of(it, extent)));
        let mut patches = Vec::from_iter(patches.iter().map(middles));
        patches.retain(|pixels| pixels.len() >= FEWEST_PIXELS);

        let mut counts = vec![0.0; patches.len()];
        for (cell, shares) in selection(&self.cells).chunks(2).enumerate() {
            let middle = middle_of(cell, grid) * PATCH as f32;
            let is_near = |pixel: &Vec2| (*pixel - middle).abs().max_element() < PATCH as f32;
            let near = patches.iter().map(|pixels| pixels.iter().filter(|it| is_near(it)).count());
            if let Some((patch, 1..)) = near.enumerate().max_by_key(|(_, near)| *near) {
                counts[patch] += shares[0] * shares[1];
            }
        }

        let parts = patches.into_iter().zip(counts).flat_map(|(pixels, count)| {
            let most = pixels.len() / FEWEST_PIXELS;
            split(pixels, (f32::round(count) as usize).clamp(1, most))
        });
        let region = |pixels: Vec<Vec2>| {
            let of = |it: &Vec2| probabilities[it.y as usize * extent.columns + it.x as usize];
            Region { sureness: pixels.iter().map(of).fold(0.0, f32::max), pixels }
        };
        let mut regions = Vec::from_iter(parts.map(region));
        sort_by_number(&mut regions, |region| -region.sureness);
        regions
    }
}

fn middle_of(index: usize, extent: Extent) -> Vec2 {
    Vec2::new((index % extent.columns) as f32, (index / extent.columns) as f32) + 0.5
}

/// k-means, from pixels that lie far apart.
fn split(pixels: Vec<Vec2>, count: usize) -> Vec<Vec<Vec2>> {
    let nearest = |centers: &[Vec2], pixel: Vec2| {
        let distances = centers.iter().map(|center| center.distance(pixel)).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    };
    let mut centers = vec![pixels[0]];
    while centers.len() < count {
        let gap = |pixel: &&Vec2| nearest(&centers, **pixel).1.to_bits();
        centers.push(*pixels.iter().max_by_key(gap).expect("a patch has pixels"));
    }
    let mut parts = Vec::new();
    for _ in 0..SPLITTING_ROUNDS {
        parts = vec![Vec::new(); centers.len()];
        pixels.iter().for_each(|&pixel| parts[nearest(&centers, pixel).0].push(pixel));
        parts.retain(|part| !part.is_empty());
        centers = parts.iter().map(|part| part.iter().sum::<Vec2>() / part.len() as f32).collect();
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRID: Extent = Extent { rows: 2, columns: 4 };

    /// The boxes, in cells, when these cells are selected and each stands for so much of an object.
    fn boxes(selected: &[usize], share: f32) -> Vec<[f32; 4]> {
        let logit = |cell: usize| if selected.contains(&cell) { 20.0 } else { -20.0 };
        let segmentation = Segmentation {
            cells: (0..8).flat_map(|cell| [logit(cell), (share / (1.0 - share)).ln()]).collect(),
            pixels: (0..8).flat_map(|cell| [logit(cell); PATCH * PATCH]).collect(),
        };
        let in_cells = |region: Region| {
            let [from, to] = region.corners(mask_extent(GRID)).map(|it| it * Vec2::new(4.0, 2.0));
            [from.x, from.y, to.x, to.y]
        };
        let mut boxes = Vec::from_iter(segmentation.regions(GRID).into_iter().map(in_cells));
        boxes.sort_by(|a, b| a[0].total_cmp(&b[0]));
        boxes
    }

    #[test]
    fn a_patch_ends_at_the_border_and_is_split_by_its_count() {
        assert_eq!(boxes(&[3, 4], 0.9), [[0.0, 1.0, 1.0, 2.0], [3.0, 0.0, 4.0, 1.0]]);
        assert_eq!(boxes(&[0, 1, 2, 3], 0.25), [[0.0, 0.0, 4.0, 1.0]]);
        assert_eq!(boxes(&[0, 1, 2, 3], 0.5).len(), 2);
        assert_eq!(boxes(&[], 0.9).len(), 0);
    }
}
