//! Attention and boxes, as SVG elements in the image's own pixels. They hold numbers and no text.

use crate::boxes::bounds::Bounds;
use crate::boxes::threshold::Thresholding;
use crate::math::largest;
use crate::trace::{Mask, Step};

/// Fainter cells are not drawn.
const FAINTEST: f32 = 0.02;
/// The radii of the light around an attended cell and of the dot on it, in cell widths.
const LIGHT_RADIUS: f32 = 1.35;
const DOT_RADIUS: f32 = 0.11;
/// A heat map's red, green, blue and opacity, from no attention to the most.
const HEAT: [[f32; 4]; 5] = [
    [0.03, 0.04, 0.12, 0.35],
    [0.45, 0.1, 0.55, 0.45],
    [0.9, 0.25, 0.3, 0.5],
    [1.0, 0.6, 0.1, 0.55],
    [1.0, 0.95, 0.5, 0.6],
];

/// For a file. The page has its own, in `public/styles/image.css`.
pub const OVERLAY_STYLE: &str = ".veil { fill: #080b14; opacity: 0.4 }
.cell { fill: #ffb224 }
.mask { fill: #ffb224; opacity: 0.35 }
.predicted { fill: none; stroke: #4cc3ff }
.foreign { fill: none; stroke: #ff5c8a; stroke-dasharray: 1 2 }
.outline { fill: none; stroke: white; stroke-width: 0.5 }
.true { fill: none; stroke: white }";

pub struct Overlay<'a> {
    pub size: [u32; 2],
    /// As in the trace.
    pub frame: [i32; 4],
    pub step: &'a Step,
    pub thresholding: Option<Thresholding>,
    pub mask: Option<&'a Mask>,
    /// It covers the whole image.
    pub true_mask: Option<&'a Mask>,
    pub foreign: &'a [Bounds],
    pub predicted: &'a [Bounds],
    pub truth: &'a [Bounds],
}

impl Overlay<'_> {
    /// `id` must be unique in the document.
    pub fn svg(&self, id: &str) -> String {
        let attention = if self.step.is_softmax { self.heat_map(id) } else { self.spotlights(id) };
        let true_mask =
            self.true_mask.map(|mask| mask_outline(mask, self.size)).unwrap_or_default();
        attention
            + &true_mask
            + &outlines("foreign", self.foreign)
            + &outlines("predicted", self.predicted)
            + &outlines("true", self.truth)
    }

    /// Dims the image except around the attended cells, and marks those cells.
    fn spotlights(&self, id: &str) -> String {
        let [width, height] = self.size;
        let lights = self.circles(LIGHT_RADIUS, &format!(r#"fill="url(#{id}-glow)""#));
        let dots = self.step.mask.is_none().then(|| self.circles(DOT_RADIUS, r#"class="cell""#));
        let dots = dots.unwrap_or_default();
        let mask = self.step.mask.as_ref().or(self.mask);
        let mask = mask.map(|mask| mask_path(mask, self.frame)).unwrap_or_default();
        let whole = format!(r#"width="{width}" height="{height}""#);
        format!(
            r#"<radialGradient id="{id}-glow"><stop offset="0.5"/><stop offset="1" stop-opacity="0"/></radialGradient>
<mask id="{id}-veil"><rect {whole} fill="white"/>{lights}</mask>
<rect class="veil" {whole} mask="url(#{id}-veil)"/>{mask}{dots}"#
        )
    }

    /// Each cell as a square whose opacity is its strength. A filter blurs the squares, and then looks
    /// each pixel's opacity up in a ramp of colours.
    fn heat_map(&self, id: &str) -> String {
        let (rows, columns) = (self.step.attention.len(), self.step.attention[0].len());
        let square = |(cell, strength): (usize, f32)| {
            let (x, y) = (cell % columns, cell / columns);
            format!(r#"<rect x="{x}" y="{y}" width="1" height="1" opacity="{strength:.2}"/>"#)
        };
        let squares: String = self.strengths().map(square).collect();
        let ramp = |(channel, name): (usize, char)| {
            let levels = HEAT.map(|color| color[channel].to_string()).join(" ");
            format!(r#"<feFunc{name} type="table" tableValues="{levels}"/>"#)
        };
        let ramp: String = "RGBA".chars().enumerate().map(ramp).collect();
        let [left, top, width, height] = self.frame;
        let [across, down] = [width as f32 / columns as f32, height as f32 / rows as f32];
        format!(
            r#"<filter id="{id}-heat" filterUnits="userSpaceOnUse" x="0" y="0" width="{columns}" height="{rows}" color-interpolation-filters="sRGB">
<feGaussianBlur stdDeviation="0.3"/><feColorMatrix values="0 0 0 1 0  0 0 0 1 0  0 0 0 1 0  0 0 0 1 0"/><feComponentTransfer>{ramp}</feComponentTransfer></filter>
<g class="heat" transform="translate({left} {top}) scale({across} {down})" filter="url(#{id}-heat)" shape-rendering="crispEdges"><rect width="{columns}" height="{rows}" opacity="0.004"/>{squares}</g>"#
        )
    }

    /// The cells that are worth drawing, each with its strength, from 0 to 1.
    fn strengths(&self) -> impl Iterator<Item = (usize, f32)> {
        let weights = self.step.attention.concat();
        // With the paper's boxes a cell has the paper's opacity. With ours it is as bright as it is
        // surely selected, so a step that selects nothing stays dark.
        let peak = largest(&weights).1;
        let brightest = match self.thresholding {
            Some(thresholding) => thresholding.opaque_at(peak, weights.len()),
            None => peak / self.step.selected.min(1.0),
        };
        let strengths = weights.into_iter().map(move |weight| weight / brightest).enumerate();
        strengths.filter(|(_, strength)| *strength > FAINTEST)
    }

    fn circles(&self, radius: f32, attributes: &str) -> String {
        let (attention, columns) = (&self.step.attention, self.step.attention[0].len());
        let [left, top, width, height] = self.frame.map(|pixels| pixels as f32);
        let (cell_width, cell_height) = (width / columns as f32, height / attention.len() as f32);
        let circle = |(cell, strength): (usize, f32)| {
            let x = left + ((cell % columns) as f32 + 0.5) * cell_width;
            let y = top + ((cell / columns) as f32 + 0.5) * cell_height;
            let r = radius * cell_width;
            format!(
                r#"<circle {attributes} cx="{x:.1}" cy="{y:.1}" r="{r:.1}" opacity="{strength:.2}"/>"#
            )
        };
        self.strengths().map(circle).collect()
    }
}

pub fn outlines(class: &str, boxes: &[Bounds]) -> String {
    let outline = |Bounds([x, y, width, height]): &Bounds| {
        format!(r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}"/>"#)
    };
    boxes.iter().map(outline).collect()
}

/// One rectangle for each stretch of object in each row.
fn mask_path(mask: &Mask, [left, top, width, height]: [i32; 4]) -> String {
    let mut path = String::new();
    for (y, row) in mask.cells().chunks(mask.width).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            if run[0] {
                path += &format!("M{x} {y}h{0}v1h-{0}z", run.len());
            }
            x += run.len();
        }
    }
    let [across, down] = [width as f32 / mask.width as f32, height as f32 / mask.height as f32];
    format!(
        r#"<path class="mask" transform="translate({left} {top}) scale({across} {down})" d="{path}"/>"#
    )
}

/// A stroke for each side of a cell that parts object from background.
fn mask_outline(mask: &Mask, [width, height]: [u32; 2]) -> String {
    let (cells, mut path) = (mask.cells(), String::new());
    for (at, is_object) in cells.iter().enumerate() {
        let (x, y) = (at % mask.width, at / mask.width);
        for (before, stroke) in [(1, 'v'), (mask.width, 'h')] {
            if x > 0 && y > 0 && cells[at - before] != *is_object {
                path += &format!("M{x} {y}{stroke}1");
            }
        }
    }
    let [across, down] = [width as f32 / mask.width as f32, height as f32 / mask.height as f32];
    format!(r#"<path class="outline" transform="scale({across} {down})" d="{path}"/>"#)
}
