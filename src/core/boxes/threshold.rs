//! Khan et al.'s way from attention to boxes: enlarge the map, scale it by an opacity α, keep what
//! passes a threshold, and box each connected region.

use std::ops::Range;

use glam::Vec2;

use super::bounds::Bounds;
use crate::input::framing::Framing;
use crate::math::sort_by_number;
use crate::trace::Trace;

/// Attention is enlarged to the size of CLEVR's images.
const WIDTH: u32 = 480;
const HEIGHT: u32 = 320;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholding {
    /// A map only reaches full opacity if its peak is this many times an even map's.
    pub alpha: f32,
    pub threshold: f32,
}

impl Thresholding {
    pub const ALPHAS: std::ops::RangeInclusive<f32> = 1.0..=100.0;
    pub const THRESHOLDS: std::ops::RangeInclusive<f32> = 0.05..=0.95;
    pub const PAPERS_THRESHOLD: f32 = 0.5;

    /// Where no value is given, α is `usual_alpha`, which depends on the model, and the threshold is
    /// the paper's.
    pub fn new(usual_alpha: f32, alpha: Option<f32>, threshold: Option<f32>) -> Self {
        Self {
            alpha: alpha.unwrap_or(usual_alpha),
            threshold: threshold.unwrap_or(Self::PAPERS_THRESHOLD),
        }
    }

    /// Replaces a trace's snapped boxes. The evidence is then the last step's boxes.
    pub fn redraw_boxes(self, trace: &mut Trace, framing: Framing) {
        for step in &mut trace.steps {
            step.boxes = Heat::new(&step.attention).boxes(self, framing);
        }
        trace.boxes = trace.steps.last().map(|step| step.boxes.clone()).unwrap_or_default();
        trace.box_method = "thresholded".to_owned();
    }

    /// The attention that counts as fully opaque, in a map of `cells` cells that peaks at `peak`.
    pub fn opaque_at(self, peak: f32, cells: usize) -> f32 {
        peak.max(self.alpha / cells as f32)
    }
}

/// Attention enlarged to CLEVR's 480 × 320 pixels. Other images' boxes are scaled from that.
pub struct Heat {
    pixels: Vec<Vec<f32>>,
    /// Of each row of pixels.
    peaks: Vec<f32>,
    cells: usize,
}

impl Heat {
    /// Bicubic, with half-pixel centres and mirrored borders, and no higher than the highest cell.
    pub fn new(attention: &[Vec<f32>]) -> Self {
        let highest = attention.iter().flatten().copied().fold(0.0, f32::max);
        let across: Vec<_> = taps(attention[0].len(), WIDTH).collect();
        let widen = |row: &Vec<f32>| -> Vec<f32> {
            across
                .iter()
                .map(|taps| taps.iter().map(|&(cell, weight)| row[cell] * weight).sum())
                .collect()
        };
        let wide: Vec<_> = attention.iter().map(widen).collect();
        let blend = |taps: [(usize, f32); 4]| {
            let mut row = vec![0.0; WIDTH as usize];
            for (source, weight) in taps {
                row.iter_mut().zip(&wide[source]).for_each(|(sum, value)| *sum += weight * value);
            }
            row
        };
        let pixels: Vec<_> = taps(attention.len(), HEIGHT).map(blend).collect();
        let peaks = pixels.iter().map(|row| row.iter().copied().fold(0.0, f32::max).min(highest));
        Self { peaks: peaks.collect(), pixels, cells: attention.len() * attention[0].len() }
    }

    /// Hottest first.
    pub fn boxes(&self, method: Thresholding, framing: Framing) -> Vec<Bounds> {
        let peak = self.peaks.iter().copied().fold(0.0, f32::max);
        let level = method.threshold * method.opaque_at(peak, self.cells);
        let mut regions: Vec<Region> = Vec::new();
        for (y, row) in self.pixels.iter().enumerate().filter(|(y, _)| self.peaks[*y] >= level) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| (*a >= level) == (*b >= level)) {
                if run[0] >= level {
                    let own = Region {
                        runs: vec![(y, x..x + run.len())],
                        peak: run.iter().copied().fold(0.0, f32::max),
                    };
                    let touched: Vec<_> =
                        regions.extract_if(.., |region| region.touches(&own.runs[0])).collect();
                    regions.push(touched.into_iter().fold(own, Region::join));
                }
                x += run.len();
            }
        }
        sort_by_number(&mut regions, |region| -region.peak);
        let share = |corner: Vec2| corner / Vec2::new(WIDTH as f32, HEIGHT as f32);
        regions.iter().map(|region| framing.place(region.bounds().corners().map(share))).collect()
    }
}

/// For each of `pixels` in a line, the four nearest of `cells` and their Catmull-Rom weights.
fn taps(cells: usize, pixels: u32) -> impl Iterator<Item = [(usize, f32); 4]> {
    (0..pixels).map(move |pixel| {
        let place = (pixel as f32 + 0.5) * cells as f32 / pixels as f32 - 0.5;
        [-1.0, 0.0, 1.0, 2.0].map(|offset| {
            let cell = place.floor() + offset;
            let weight = match (place - cell).abs() {
                near @ ..1.0 => (1.5 * near - 2.5) * near * near + 1.0,
                far => ((2.5 - 0.5 * far) * far - 4.0) * far + 2.0,
            };
            let last = (cells - 1) as f32;
            ((last - (last - cell.abs()).abs()) as usize, weight)
        })
    })
}

/// A row, and a stretch of its columns.
type Run = (usize, Range<usize>);

struct Region {
    runs: Vec<Run>,
    peak: f32,
}

impl Region {
    /// Whether it reaches a run from the row above. Corners count as touching.
    fn touches(&self, (row, columns): &Run) -> bool {
        let mut above = self.runs.iter().filter(|(y, _)| y + 1 == *row);
        above.any(|(_, own)| own.start <= columns.end && columns.start <= own.end)
    }

    fn join(self, mut other: Self) -> Self {
        other.runs.extend(self.runs);
        Self { runs: other.runs, peak: self.peak.max(other.peak) }
    }

    fn bounds(&self) -> Bounds {
        let ends = self
            .runs
            .iter()
            .flat_map(|(y, run)| [run.start, run.end - 1].map(|x| (x as u32, *y as u32)));
        Bounds::around(ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Framing = Framing::whole([WIDTH, HEIGHT]);

    /// A 10 × 15 map with these (row, column, weight)s.
    fn heat(cells: &[(usize, usize, f32)]) -> Heat {
        let mut map = vec![vec![0.0; 15]; 10];
        cells.iter().for_each(|&(row, column, weight)| map[row][column] = weight);
        Heat::new(&map)
    }

    fn method(alpha: f32, threshold: f32) -> Thresholding {
        Thresholding { alpha, threshold }
    }

    #[test]
    fn one_cell_gives_a_box_a_little_larger_than_itself() {
        // The kernel falls to a half 0.545 cells, or 17.4 pixels, from the centre at (112, 80).
        let heat = heat(&[(2, 3, 1.0)]);
        assert_eq!(heat.boxes(method(1.0, 0.5), SIZE), [Bounds([95, 63, 34, 34])]);
        assert_eq!(
            heat.boxes(method(1.0, 0.5), Framing::whole([960, 640])),
            [Bounds([190, 126, 68, 68])]
        );
    }

    #[test]
    fn the_threshold_is_a_share_of_the_peak_and_the_hottest_box_is_first() {
        let heat = heat(&[(1, 1, 0.25), (7, 12, 0.75)]);
        assert_eq!(heat.boxes(method(1.0, 0.5), SIZE).len(), 1);
        let both = heat.boxes(method(1.0, 0.3), SIZE);
        assert!(both.len() == 2 && both[0].0[0] > both[1].0[0]);
    }

    #[test]
    fn alpha_empties_a_map_whose_peak_is_under_half_alpha_times_even() {
        let even = Heat::new(&vec![vec![1.0 / 150.0; 15]; 10]);
        assert_eq!(even.boxes(method(1.9, 0.5), SIZE), [Bounds([0, 0, WIDTH, HEIGHT])]);
        assert_eq!(even.boxes(method(2.1, 0.5), SIZE), []);
    }

    #[test]
    fn arms_that_meet_lower_down_are_one_region() {
        let cup =
            [(2, 2), (3, 2), (4, 2), (4, 3), (4, 4), (3, 4), (2, 4)].map(|(y, x)| (y, x, 0.1));
        assert_eq!(heat(&cup).boxes(method(1.0, 0.5), SIZE).len(), 1);
    }

    #[test]
    fn corners_touch() {
        let region = Region { runs: vec![(0, 2..4)], peak: 1.0 };
        assert_eq!(
            [4..6, 0..2, 5..6].map(|columns| region.touches(&(1, columns))),
            [true, true, false]
        );
    }
}
