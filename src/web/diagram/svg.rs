//! A model's diagram as SVG, for the page and as a file that stands alone.

use glam::Vec2;
use html_escape::encode_double_quoted_attribute;
use reasonscope_core::figure::{OVERLAY_STYLE, escaped};
use reasonscope_models::inspection::diagram::{Block, Picture, short};

use super::layout::{Layout, Rectangle};
pub use super::pictures::Moment;
use super::pictures::{bars, matrix, nothing, text};
use super::program::network;
use super::raster::tiles;
use crate::state::text::shape_of;

/// A block's margins around its picture: at the sides, for its title, and for its legend and shape.
const SIDE: f32 = 7.0;
const ABOVE: f32 = 23.0;
const BELOW: f32 = 32.0;
const MARGIN: f32 = 3.0;

const STYLE: &str = include_str!("../../../public/styles/diagram.css");
/// Drawing programs know no CSS variables, so a file has the light theme's colours written in.
const LIGHT_THEME: [(&str, &str); 10] = [
    ("paper", "#f5f4f0"),
    ("card", "#ffffff"),
    ("ink", "#1b2130"),
    ("muted", "#545c6c"),
    ("line", "#dcdad3"),
    ("attention", "#ffb224"),
    ("highlight", "#ffb224"),
    ("of-image", "#1f62c4"),
    ("of-words", "#05714f"),
    ("of-both", "#9a5200"),
];

pub struct Drawing<'a> {
    pub blocks: &'a [Block],
    pub moment: Moment<'a>,
    /// The model's.
    pub title: &'a str,
    pub image_url: &'a str,
    /// CLEVR's images are dim, and are shown brighter.
    pub is_brightened: bool,
    pub is_upright: bool,
}

/// What a visitor can do with a diagram in the page.
pub enum Controls<'a> {
    None,
    /// Each block is a button, and the one with this id is pressed.
    Buttons(&'a str),
}

impl Drawing<'_> {
    pub fn svg(&self, controls: &Controls) -> String {
        let (Moment { id, size: [columns, rows], .. }, layout) =
            (&self.moment, Layout::new(self.is_upright));
        let [width, height] = (layout.size() + 2.0 * MARGIN).to_array();
        let (mut arrows, mut blocks, mut turn) = (String::new(), String::new(), 0);
        for block in self.blocks {
            // What changes at each step is animated, one block after another.
            let motion = match block.spec.changes_each_step {
                true => format!(r#" class="moves" style="--turn: {turn}""#),
                false => String::new(),
            };
            turn += usize::from(block.spec.changes_each_step);
            for input in self.blocks.iter().filter(|it| block.spec.inputs.contains(&it.spec.id)) {
                let path = layout.arrow(&input.spec, &block.spec);
                arrows += &format!(
                    r#"<g{motion}><path class="wire" d="{path}" marker-end="url(#{id}-head)"/><path class="pulse" d="{path}" pathLength="1"/></g>"#
                );
            }
            blocks += &format!(
                "<g{motion}>{}</g>",
                self.block(block, layout.block(&block.spec), controls)
            );
        }
        let (url, title) = (self.image_url, encode_double_quoted_attribute(self.title));
        let class = if self.is_brightened { "bright" } else { "" };
        let role = if matches!(controls, Controls::None) { "img" } else { "group" };
        format!(
            r#"<svg class="network" role="{role}" aria-label="Diagram of {title}" viewBox="-{MARGIN} -{MARGIN} {width} {height}" width="{width}" height="{height}"><defs>
<image id="{id}-picture" class="{class}" width="{columns}" height="{rows}" preserveAspectRatio="none" xlink:href="{url}"/>
<marker id="{id}-head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="auto"><path class="head" d="M0 0L8 4L0 8z"/></marker>
</defs>{arrows}{blocks}</svg>"#
        )
    }

    fn block(&self, block: &Block, at: Rectangle, controls: &Controls) -> String {
        let (spec, Rectangle { corner, size }) = (&block.spec, at);
        let shape = shape_of(&block.shape);
        let area = Rectangle {
            corner: corner + Vec2::new(SIDE, ABOVE),
            size: size - Vec2::new(2.0 * SIDE, ABOVE + BELOW),
        };
        let cut = |text| if size.x < 200.0 { short(text) } else { text };
        let symbol = String::from_iter(spec.symbols.chars().take(1));
        let labels = [
            text(corner + Vec2::new(SIDE, 16.0), "name", cut(spec.title)),
            text(corner + Vec2::new(size.x - SIDE, 16.0), "symbol end", &symbol),
            text(corner + Vec2::new(SIDE, size.y - 19.0), "label", cut(spec.legend)),
            text(corner + Vec2::new(SIDE, size.y - 7.0), "shape", &shape),
        ];
        // The box alone is the button, so that its name need not repeat all the text on it.
        let (id, title, hue) = (spec.id, cut(spec.title), <&str>::from(spec.hue));
        let (target, button) = match controls {
            Controls::None => Default::default(),
            Controls::Buttons(chosen) => (
                format!(r#" data-block="{id}""#),
                format!(
                    r#" id="{}-{id}" role="button" tabindex="0" aria-label="{title} block" aria-pressed="{}""#,
                    self.moment.id,
                    *chosen == id
                ),
            ),
        };
        format!(
            r#"<g class="block of-{hue}"{target}><rect class="box" {} rx="7"{button}/>{}<g class="values">{}</g></g>"#,
            at.attributes(),
            labels.concat(),
            self.picture(block, area)
        )
    }

    fn picture(&self, block: &Block, area: Rectangle) -> String {
        let (moment, hue) = (&self.moment, block.spec.hue);
        let [_, _, width, height] = moment.trace.frame;
        match &block.picture {
            Picture::Image => moment.image(area, ""),
            Picture::Objects => moment.boxed(area, &moment.trace.objects),
            Picture::Attention => moment.image(area, &moment.overlay),
            Picture::Words => moment.words(area),
            Picture::Program => network(moment, area),
            Picture::Answer => moment.answers(area),
            Picture::Maps(maps) => {
                tiles(maps, moment.grid, hue, area.fitting(Vec2::new(width as f32, height as f32)))
            }
            Picture::Matrix { values, rows } => matrix(area, values, *rows, hue),
            Picture::History { values, steps } => moment.history(area, values, *steps, hue),
            Picture::Bars { weights, names } => bars(area, weights, names),
            Picture::Stack { slots, depth } => moment.stack(area, slots, *depth),
            Picture::Nothing(why) => nothing(area, why),
        }
    }
}

/// A file with one diagram under another, each below a line that says what it is of.
pub fn file(question: &str, drawings: &[Drawing]) -> String {
    let (heading, [width, height]) = (34.0, (Layout::new(false).size() + 32.0).to_array());
    let part = |(index, drawing): (usize, &Drawing)| {
        let Moment { trace, step, .. } = drawing.moment;
        let line =
            format!("{}, step {} of {}", drawing.title, step + 1, trace.working_steps().len());
        format!(
            r#"<g class="network" transform="translate(13 {})">{}{}</g>"#,
            index as f32 * (height + heading) + heading + 10.0,
            text(Vec2::new(MARGIN, -12.0), "best", &line),
            drawing.svg(&Controls::None)
        )
    };
    let written_in = |style: String, (name, color): &(&str, &str)| {
        style.replace(&format!("var(--{name})"), color)
    };
    let (style, height) = (
        LIGHT_THEME.iter().fold(STYLE.to_owned(), written_in),
        drawings.len() as f32 * (height + heading),
    );
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<title>{}</title>
<style>{OVERLAY_STYLE}
{style}</style>
<rect width="{width}" height="{height}" fill="white"/>
{}
</svg>
"#,
        escaped(question),
        String::from_iter(drawings.iter().enumerate().map(part))
    )
}
