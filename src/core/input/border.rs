//! Finds the scene in a screenshot: the rectangle that a plain border surrounds.

use std::ops::Range;

use image::{Rgb, RgbImage};

use crate::boxes::bounds::Bounds;

/// An outline inside a margin inside a window, say.
const NESTED_BORDERS: usize = 4;
/// A line is judged by this many of its pixels.
const SAMPLES: usize = 200;
/// A border that differs from the scene by more levels than this rings in a JPEG. One that differs
/// less is flat even there, and must be told from the floor by every level.
const STARK: u8 = 40;
/// A floor changes by no more levels than this from one line to the next.
const LEAST_STEP: u8 = 3;
const SMALLEST_SCENE: u32 = 32;

/// The columns, and the rows.
type Area = [Range<u32>; 2];

/// The whole image, if it has no border.
pub fn scene_in(image: &RgbImage) -> Bounds {
    let whole = [0..image.width(), 0..image.height()];
    let areas = std::iter::successors(Some(whole), |area| inside_border(image, area));
    let [columns, rows] = areas.take(1 + NESTED_BORDERS).last().unwrap_or_default();
    Bounds([columns.start, rows.start, columns.len() as u32, rows.len() as u32])
}

fn inside_border(image: &RgbImage, area: &Area) -> Option<Area> {
    let mut outermost = [0, 1]
        .into_iter()
        .flat_map(|axis| [area[axis].start, area[axis].end - 1].map(|at| (axis, at)));
    outermost.find_map(|(axis, at)| {
        let pixels = Vec::from_iter(line(image, area, axis, at));
        let color = pixels[pixels.len() / 2];
        let tolerance = tolerance(image, area, color)?;
        let is_plain =
            share(pixels.iter().map(|&pixel| distance(pixel, color) <= tolerance / 2)) > 0.98;
        is_plain
            .then(|| inside(image, area, color, tolerance))
            .flatten()
            .filter(|inner| sides_cut(area, inner) > usize::from(is_floor_gray(color)))
    })
}

/// A border of this colour on one side alone is the far floor, which is very evenly lit.
fn is_floor_gray(color: Rgb<u8>) -> bool {
    (60..160).contains(&color[1]) && distance(color, Rgb([color[1]; 3])) < 8
}

fn sides_cut(area: &Area, inner: &Area) -> usize {
    let ends = |area: &Area| [area[0].start, area[0].end, area[1].start, area[1].end];
    ends(area).into_iter().zip(ends(inner)).filter(|(outer, inner)| outer != inner).count()
}

/// How far a pixel may be from `color`, and still be border. None if the area is all that colour.
fn tolerance(image: &RgbImage, area: &Area, color: Rgb<u8>) -> Option<u8> {
    let pixels = spaced(&area[1]).step_by(8).flat_map(|row| line(image, area, 1, row));
    let mut contrasts =
        Vec::from_iter(pixels.map(|pixel| distance(pixel, color)).filter(|d| *d > LEAST_STEP));
    contrasts.sort_unstable();
    contrasts.get(contrasts.len() / 2).map(|&median| if median > STARK { median / 4 } else { 0 })
}

/// The largest block of lines that mostly differ from `color`. Text in a border makes smaller ones.
fn inside(image: &RgbImage, area: &Area, color: Rgb<u8>, tolerance: u8) -> Option<Area> {
    let mut inner = area.clone();
    for axis in [1, 0, 1] {
        let differing =
            |at: u32, by: u8| share(line(image, &inner, axis, at).map(|p| distance(p, color) > by));
        let shares = Vec::from_iter(area[axis].clone().map(|at| differing(at, tolerance)));
        let most = shares.iter().copied().fold(0.0, f32::max);
        let block = longest_run(&Vec::from_iter(shares.iter().map(|share| *share > most / 3.0)))?;
        // A border ends all at once. A floor that fades from a plain colour does not.
        let (last, offset) = (shares.len() - 1, area[axis].start);
        let is_edge = |inward: usize, outward: usize| {
            shares[outward] < most / 8.0
                && differing(offset + inward.min(last) as u32, tolerance.max(LEAST_STEP))
                    > most / 4.0
        };
        let starts = is_edge(block.start + 1, block.start.saturating_sub(2));
        let ends = is_edge(block.end.saturating_sub(2), (block.end + 1).min(last));
        let [start, end] =
            [if starts { block.start } else { 0 }, if ends { block.end } else { last + 1 }];
        inner[axis] = offset + start as u32..offset + end as u32;
    }
    // A lone shape on a plain ground leaves the corners of its box empty.
    let within = spaced(&inner[1]).flat_map(|row| line(image, &inner, 1, row));
    let is_filled = share(within.map(|pixel| distance(pixel, color) > tolerance)) > 0.6;
    (is_filled && inner.iter().all(|side| side.len() as u32 >= SMALLEST_SCENE)).then_some(inner)
}

/// Pixels of the column (axis 0) or row (axis 1) `at`.
fn line(image: &RgbImage, area: &Area, axis: usize, at: u32) -> impl Iterator<Item = Rgb<u8>> {
    spaced(&area[1 - axis]).map(move |along| image[[(at, along), (along, at)][axis]])
}

fn spaced(range: &Range<u32>) -> impl Iterator<Item = u32> + use<> {
    range.clone().step_by(range.len().div_ceil(SAMPLES))
}

fn distance(Rgb(a): Rgb<u8>, Rgb(b): Rgb<u8>) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

fn share(flags: impl Iterator<Item = bool>) -> f32 {
    let (set, all) = flags.fold((0.0, 0.0), |(set, all), flag| (set + f32::from(flag), all + 1.0));
    set / all
}

fn longest_run(flags: &[bool]) -> Option<Range<usize>> {
    let runs = flags.chunk_by(|a, b| a == b).scan(0, |end, run| {
        *end += run.len();
        Some(*end - run.len()..*end)
    });
    runs.filter(|run| flags[run.start]).max_by_key(Range::len)
}
