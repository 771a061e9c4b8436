//! What is drawn inside a block.

use glam::Vec2;
use html_escape::encode_text;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::extent::Extent;
use reasonscope_core::figure::{outlines, shortened};
use reasonscope_core::math::{largest, sort_by_number};
use reasonscope_core::trace::Trace;
use reasonscope_models::inspection::Hue;
use reasonscope_models::inspection::diagram::stretched;

use super::layout::Rectangle;
use super::raster::tiles;

/// A character's width in the monospaced font, and at most in the other, as a share of its size.
pub const ADVANCE: f32 = 0.602;
const ANSWERS_SHOWN: usize = 3;

/// One step of a run, as the pictures need it.
pub struct Moment<'a> {
    /// It begins every id in the SVG, and must be unique in the page.
    pub id: &'a str,
    pub trace: &'a Trace,
    pub step: usize,
    /// The image's.
    pub size: [u32; 2],
    pub grid: Extent,
    /// The step's attention and boxes, in the image's pixels.
    pub overlay: String,
    /// A guess has no probabilities worth showing.
    pub is_guess: bool,
}

pub fn text(at: Vec2, class: &str, words: &str) -> String {
    format!(
        r#"<text class="{class}" x="{:.1}" y="{:.1}">{}</text>"#,
        at.x,
        at.y,
        encode_text(words)
    )
}

pub fn rect(at: Rectangle, class: &str) -> String {
    format!(r#"<rect class="{class}" {} rx="2"/>"#, at.attributes())
}

/// The `index`th of `count` equal rows.
fn strip(area: Rectangle, index: usize, count: usize) -> Rectangle {
    let size = area.size / Vec2::new(1.0, count as f32);
    Rectangle { corner: area.corner + Vec2::Y * size * index as f32, size }
}

impl Moment<'_> {
    /// With `marks` laid over it.
    pub fn image(&self, area: Rectangle, marks: &str) -> String {
        let (id, [width, height]) = (self.id, self.size);
        let at = area.fitting(Vec2::new(width as f32, height as f32)).attributes();
        format!(
            r##"<svg {at} viewBox="0 0 {width} {height}"><use xlink:href="#{id}-picture"/>{marks}</svg>"##
        )
    }

    pub fn boxed(&self, area: Rectangle, boxes: &[Bounds]) -> String {
        self.image(area, &outlines("predicted", boxes))
    }

    /// In the largest type that has room for them all.
    pub fn words(&self, area: Rectangle) -> String {
        let sizes = (4..=13).rev().map(|size| size as f32);
        let mut layouts = sizes.map(|size| (size, self.words_in(area, size)));
        let fitting = layouts.find(|(size, (_, height))| *height <= area.size.y || *size == 4.0);
        fitting.map(|(_, (svg, _))| svg).unwrap_or_default()
    }

    fn words_in(&self, area: Rectangle, size: f32) -> (String, f32) {
        let (step, cell) = (&self.trace.steps[self.step], Vec2::new(ADVANCE, 1.4) * size);
        let (room, mut column, mut line, mut svg) =
            ((area.size.x / cell.x) as usize, 0, 0, String::new());
        let weights = step.word_attention.iter().zip(step.word_shares());
        for (word, (weight, share)) in self.trace.words.iter().zip(weights) {
            let word = shortened(word, room);
            let length = word.chars().count();
            if column + length > room {
                (column, line) = (0, line + 1);
            }
            let corner = area.corner + cell * Vec2::new(column as f32, line as f32);
            let shade = Rectangle {
                corner: corner - Vec2::X * 1.5,
                size: cell * Vec2::new(length as f32, 0.94) + Vec2::X * 3.0,
            };
            svg += &format!(
                r#"<g font-size="{size}"><title>{:.0}% of the attention</title><g opacity="{share:.2}">{}</g>{}</g>"#,
                100.0 * weight,
                rect(shade, "read"),
                text(corner + Vec2::Y * size, "word", &word)
            );
            column += length + 1;
        }
        (svg, (line + 1) as f32 * cell.y)
    }

    /// Faint until the last step.
    pub fn answers(&self, area: Rectangle) -> String {
        let mut scores = Vec::from_iter(&self.trace.scores);
        sort_by_number(&mut scores, |(_, score)| -**score);
        let line = |(rank, (answer, score)): (usize, (&String, &f32))| {
            let Rectangle { corner, size } = strip(area, rank, ANSWERS_SHOWN);
            let (class, room) = if rank == 0 { ("best", 9) } else { ("label", 12) };
            let name = text(corner + Vec2::Y * 16.0, class, &shortened(answer, room));
            let bar = |share: f32| Rectangle {
                corner: corner + Vec2::Y * 22.0,
                size: Vec2::new(share * size.x, 5.0),
            };
            let percent = format!("{:.0}%", (100.0 * score).floor());
            let percent = text(corner + Vec2::new(size.x, 16.0), "label end", &percent);
            match self.is_guess {
                true => name,
                false => name + &percent + &rect(bar(1.0), "slot") + &rect(bar(*score), "weight"),
            }
        };
        if self.step + 1 < self.trace.working_steps().len() {
            return nothing(area, "not yet");
        }
        let shown = if self.is_guess { 1 } else { ANSWERS_SHOWN };
        scores.into_iter().take(shown).enumerate().map(line).collect()
    }

    pub fn history(&self, area: Rectangle, values: &[f32], steps: usize, hue: Hue) -> String {
        let (done, width) = (self.step + 1, values.len() / steps);
        let filled =
            Rectangle { size: area.size * Vec2::new(1.0, done as f32 / steps as f32), ..area };
        rect(area, "slot")
            + &matrix(filled, &stretched(values)[..done * width], done, hue)
            + &rect(strip(area, self.step, steps), "current")
    }

    pub fn stack(&self, area: Rectangle, slots: &[Vec<f32>], depth: usize) -> String {
        let slot = |(index, map): (usize, &Vec<f32>)| {
            let Rectangle { corner, size } = strip(area, slots.len() - 1 - index, slots.len());
            let at = Rectangle {
                corner: corner + Vec2::Y,
                size: size * Vec2::new(0.55, 1.0) - Vec2::Y * 3.0,
            };
            let drawn = match index < depth {
                true => tiles(std::slice::from_ref(map), self.grid, Hue::Both, at),
                false => rect(at, "slot"),
            };
            let pointer = if index + 1 == depth { "← top" } else { "" };
            drawn + &text(corner + size * Vec2::new(0.6, 0.6), "label pointer", pointer)
        };
        slots.iter().enumerate().map(slot).collect()
    }
}

pub fn matrix(area: Rectangle, values: &[f32], rows: usize, hue: Hue) -> String {
    tiles(&[values.into()], Extent { rows, columns: values.len() / rows }, hue, area)
}

/// Upright, and as high as the largest allows, unless they have names.
pub fn bars(area: Rectangle, weights: &[f32], names: &[&str]) -> String {
    let (count, (best, most)) = (weights.len(), largest(weights));
    let upright = |index: usize| {
        let slot = area.size / Vec2::new(count as f32, 1.0);
        let bar = |share: f32| Rectangle {
            corner: area.corner + slot * Vec2::new(index as f32 + 0.08, 1.0 - share),
            size: slot * Vec2::new(0.84, share),
        };
        let title = format!("<title>Type {}: {:.0}%</title>", index + 1, 100.0 * weights[index]);
        format!(
            "<g>{title}{}{}</g>",
            rect(bar(1.0), "slot"),
            rect(bar(weights[index] / most), "weight")
        )
    };
    let named = |index: usize| {
        let Rectangle { corner, size } = strip(area, index, count);
        let bar = |share: f32| Rectangle {
            corner: corner + size * Vec2::new(0.58, 0.2),
            size: size * Vec2::new(0.42 * share, 0.6),
        };
        let class = if index == best { "label pointer" } else { "label" };
        text(corner + Vec2::Y * 0.8 * size, class, names[index])
            + &rect(bar(1.0), "slot")
            + &rect(bar(weights[index]), "weight")
    };
    (0..count).map(|index| if names.is_empty() { upright(index) } else { named(index) }).collect()
}

pub fn nothing(area: Rectangle, why: &str) -> String {
    rect(area, "slot") + &text(area.corner + area.size / 2.0 + Vec2::Y * 3.0, "label middle", why)
}
