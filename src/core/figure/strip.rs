//! The step strip as an SVG file that stands alone. Its type is monospaced, so text can be laid out
//! without measuring it.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::overlay::{OVERLAY_STYLE, Overlay};
use crate::boxes::bounds::Bounds;
use crate::boxes::score::BoxScore;
use crate::boxes::threshold::Thresholding;
use crate::input::sentence::Task;
use crate::math::largest;
use crate::trace::{Step, Trace};

const MARGIN: f32 = 20.0;
const GAP: f32 = 14.0;
const CARD: [f32; 2] = [240.0, 160.0];
/// The legend needs the width of three cards, and a slide has room for five.
const COLUMNS: std::ops::RangeInclusive<usize> = 3..=5;
const FONT_SIZE: f32 = 13.0;
const HEADING_SIZE: f32 = 18.0;
/// A character's width and a line's height, as shares of the font's size.
const ADVANCE: f32 = 0.602;
const LEADING: f32 = 1.55;
const LINE: f32 = FONT_SIZE * LEADING;

const STYLE: &str =
    "text { font-family: 'DejaVu Sans Mono', Menlo, Consolas, monospace; fill: #1b2130 }
.strong { font-weight: bold }
.muted { fill: #5a6272 }
.word, .weight { fill: #ffb224 }";

const BRIGHTER: &str = r#"<filter id="brighter" color-interpolation-filters="sRGB"><feColorMatrix values="1.35 0 0 0 0  0 1.35 0 0 0  0 0 1.35 0 0  0 0 0 1 0"/></filter>"#;

/// One model's reply.
pub struct Strip<'a> {
    pub title: &'a str,
    pub trace: &'a Trace,
    /// The picture's own width and height, and a copy that may be smaller.
    pub size: [u32; 2],
    pub png: &'a [u8],
    /// How the trace's boxes were drawn, unless they were snapped.
    pub thresholding: Option<Thresholding>,
    pub truth: Option<&'a [Bounds]>,
    /// What the experiment was, and the true answer, where there are such.
    pub notes: Vec<String>,
}

pub fn svg(question: &str, strips: &[Strip]) -> String {
    let steps = strips.iter().map(|strip| strip.trace.working_steps().len()).max().unwrap_or(1);
    let columns = steps.div_ceil(steps.div_ceil(*COLUMNS.end())).max(*COLUMNS.start());
    let inner = columns as f32 * (CARD[0] + GAP) - GAP;
    let mut sheet = Sheet { elements: String::new(), x: MARGIN, y: MARGIN, width: inner };
    sheet.paragraph(question, HEADING_SIZE, "strong");
    for (number, strip) in strips.iter().enumerate() {
        strip.draw(&mut sheet, number, columns);
    }
    let dashed = strips.iter().any(|strip| strip.truth.is_some());
    let dashed = if dashed { " Dashed boxes: the truth." } else { "" };
    let marks = match [false, true].map(|heat| {
        strips.iter().any(|it| it.trace.steps.iter().any(|step| step.is_softmax == heat))
    }) {
        [true, true] => "Dots and warm colours",
        [false, true] => "Warm colours",
        _ => "Dots",
    };
    let legend =
        format!("{marks}: where it looks. Solid boxes: its own.{dashed} Drawn by Reasonscope.");
    sheet.paragraph(&legend, FONT_SIZE, "muted");

    let (width, height) = (inner + 2.0 * MARGIN, (sheet.y + MARGIN).ceil());
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<title>{}</title>
<style>{STYLE}
{OVERLAY_STYLE}</style>
{BRIGHTER}
<rect width="{width}" height="{height}" fill="white"/>
{}</svg>
"#,
        escaped(question),
        sheet.elements
    )
}

/// Whether a file is as [`svg`] writes them. An editor saves its elements differently.
pub fn is_svg_figure(file: &[u8]) -> bool {
    str::from_utf8(file).is_ok_and(|text| text.starts_with("<svg ") && text.contains(BRIGHTER))
}

impl Strip<'_> {
    fn draw(&self, sheet: &mut Sheet, number: usize, columns: usize) {
        let Trace { answer, confidence, task, warnings, .. } = self.trace;
        let verb = if *task == Task::Refer { "finds" } else { "answers" };
        let percent = (100.0 * confidence).floor();
        sheet.y += GAP / 2.0;
        sheet.paragraph(&format!("{} {verb}: {answer} ({percent}%)", self.title), HEADING_SIZE, "");
        self.notes.iter().for_each(|note| sheet.paragraph(note, FONT_SIZE, "strong"));
        warnings.iter().for_each(|warning| sheet.paragraph(&warning.message, FONT_SIZE, "muted"));

        let [width, height] = self.size;
        let png = BASE64_STANDARD.encode(self.png);
        sheet.elements += &format!(
            r#"<defs><image id="image-{number}" width="{width}" height="{height}" preserveAspectRatio="none" filter="url(#brighter)" xlink:href="data:image/png;base64,{png}"/></defs>"#
        );
        let steps = Vec::from_iter(0..self.trace.working_steps().len());
        for row in steps.chunks(columns) {
            let top = sheet.y + GAP / 2.0;
            for (column, &index) in row.iter().enumerate() {
                let x = MARGIN + column as f32 * (CARD[0] + GAP);
                let mut card = Sheet { elements: String::new(), x, y: top, width: CARD[0] };
                self.card(&mut card, number, index);
                sheet.elements += &card.elements;
                sheet.y = sheet.y.max(card.y + GAP / 2.0);
            }
        }
    }

    fn card(&self, card: &mut Sheet, number: usize, index: usize) {
        let (trace, step) = (self.trace, &self.trace.steps[index]);
        let is_last = index + 1 == trace.working_steps().len();
        let truth = self.truth.filter(|_| trace.is_about_evidence(index));
        let overlay = Overlay {
            size: self.size,
            frame: trace.frame,
            step,
            thresholding: self.thresholding,
            mask: trace.mask.as_ref().filter(|_| is_last),
            true_mask: None,
            foreign: &trace.foreign,
            predicted: if is_last { &trace.boxes } else { &step.boxes },
            truth: truth.filter(|_| is_last).unwrap_or_default(),
        };
        let name = format!("{} {} {}", index + 1, step.short_name(), step.argument);
        card.paragraph(&name, FONT_SIZE, "strong");
        card.image(&overlay, number, index);
        if let Some(truth) = truth {
            let [precision, recall] = BoxScore::of(overlay.predicted, truth).percentages();
            card.paragraph(&format!("Precision {precision}, recall {recall}"), FONT_SIZE, "muted");
        }
        if let [first, second] = step.inputs[..] {
            card.paragraph(
                &format!("of steps {} and {}", first + 1, second + 1),
                FONT_SIZE,
                "muted",
            );
        }
        card.words(&step.words_read(&trace.words), FONT_SIZE, "");
        card.capsule_mask(step);
    }
}

/// A column that is filled from the top. `y` is how far it has got.
struct Sheet {
    elements: String,
    x: f32,
    y: f32,
    width: f32,
}

impl Sheet {
    fn paragraph(&mut self, text: &str, size: f32, class: &str) {
        self.words(&Vec::from_iter(text.split_whitespace().map(|word| (word, 0.0))), size, class);
    }

    /// Wraps words, and shades each as strongly as its share.
    fn words(&mut self, words: &[(&str, f32)], size: f32, class: &str) {
        let (advance, leading) = (size * ADVANCE, size * LEADING);
        let room = (self.width / advance) as usize;
        let mut lines: Vec<String> = Vec::new();
        for &(word, share) in words {
            let word = shortened(word, room);
            let length = word.chars().count();
            let used = lines.last().map_or(room, |line| line.chars().count() + 1);
            let start = match lines.last_mut() {
                Some(line) if used + length <= room => {
                    *line += &format!(" {word}");
                    used
                }
                _ => {
                    lines.push(word);
                    0
                }
            };
            if share > 0.0 {
                let x = self.x + start as f32 * advance - 2.0;
                let y = self.y + (lines.len() - 1) as f32 * leading + 1.0;
                let (width, height) = (length as f32 * advance + 4.0, leading - 2.0);
                self.elements += &format!(
                    r#"<rect class="word" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="3" opacity="{share:.2}"/>"#
                );
            }
        }
        for line in lines {
            let (x, y) = (self.x, self.y + 1.1 * size);
            // Consolas is narrower than the other two fonts, and is spaced out to match.
            let length = line.chars().count() as f32 * advance;
            let fit = if line.is_ascii() {
                format!(r#" textLength="{length:.1}""#)
            } else {
                String::new()
            };
            self.elements += &format!(
                "<text class=\"{class}\" x=\"{x}\" y=\"{y:.1}\" font-size=\"{size}\"{fit}>{}</text>\n",
                escaped(&line)
            );
            self.y += leading;
        }
    }

    fn image(&mut self, overlay: &Overlay, number: usize, index: usize) {
        let ([columns, rows], [width, height]) = (overlay.size, CARD);
        let pixel = (columns as f32 / width).max(rows as f32 / height);
        let (x, y, dash) = (self.x, self.y + 2.0, 4.0 * pixel);
        let marks = overlay.svg(&format!("step-{number}-{index}"));
        let marks = marks
            .replace(r#"class="true""#, &format!(r#"class="true" stroke-dasharray="{dash:.2}""#));
        self.elements += &format!(
            r##"<svg x="{x}" y="{y:.1}" width="{width}" height="{height}" viewBox="0 0 {columns} {rows}" stroke-width="{:.2}"><use xlink:href="#image-{number}"/>{marks}</svg>"##,
            1.6 * pixel
        );
        self.y += height + 6.0;
    }

    fn capsule_mask(&mut self, step: &Step) {
        let (mask, strongest) = (&step.capsule_mask, largest(&step.capsule_mask).1);
        let (slot, floor) = (self.width / mask.len() as f32, self.y + 4.0 + LINE);
        for (kind, weight) in mask.iter().enumerate() {
            let (x, height) =
                (self.x + kind as f32 * slot, 1.0 + (LINE - 1.0) * weight / strongest);
            self.elements += &format!(
                r#"<rect class="weight" x="{x:.1}" y="{:.1}" width="{:.1}" height="{height:.1}"/>"#,
                floor - height,
                slot - 3.0
            );
            self.y = floor;
        }
    }
}

/// At most `room` characters of it.
pub fn shortened(word: &str, room: usize) -> String {
    match word.chars().nth(room) {
        Some(_) => word.chars().take(room - 1).chain(['…']).collect(),
        None => word.to_owned(),
    }
}

/// XML has no way to write a control character, so those become spaces.
pub fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    html_escape::encode_text(&text).into_owned()
}
