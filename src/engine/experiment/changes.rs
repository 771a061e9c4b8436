//! What is changed for a second run of the network, which stands beside the first.

use anyhow::{Context, Result, ensure};
use glam::Vec2;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_data::clevr::parsed_query::ParsedQuery;

/// The most boxes that can be drawn on an image.
pub const MAX_BOXES: usize = 32;
/// The IoU at which a box is still taken for an object that is partly covered.
const SAME_OBJECT: f32 = 0.3;

/// Capsule types, words and steps count from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Experiment {
    pub capsules_off: Vec<usize>,
    pub covers: Vec<Bounds>,
    pub dropped_words: Vec<usize>,
    pub force: Option<Force>,
    pub edits: Vec<Edit>,
    /// Whether LG-Conv's G is set to 1.
    pub without_guidance: bool,
    /// Another sentence for the guidance to read. Empty for the question itself.
    pub guided_by: String,
}

/// A step's attention, put on the object nearest to a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Force {
    pub step: usize,
    pub pixel: [u32; 2],
}

/// A new argument for a program's node.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub node: usize,
    /// As [`reasonscope_core::trace::Step::argument`] spells it.
    pub argument: String,
}

/// Marks an error as one part of the experiment's: it does not fit the model, the image or the sentence.
#[derive(Clone, Copy, Debug)]
pub enum Misfit {
    Capsules,
    Words,
    Force,
    Edits,
    Guidance,
}

impl std::fmt::Display for Misfit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Capsules => "no capsule was switched off",
            Self::Words => "no word was dropped",
            Self::Force => "no step was forced",
            Self::Edits => "the program was not edited",
            Self::Guidance => "the guidance was not changed",
        })
    }
}

impl Experiment {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn leave_out(&mut self, part: Misfit) {
        match part {
            Misfit::Capsules => self.capsules_off.clear(),
            Misfit::Words => self.dropped_words.clear(),
            Misfit::Force => self.force = None,
            Misfit::Edits => self.edits.clear(),
            Misfit::Guidance => (self.without_guidance, self.guided_by) = Default::default(),
        }
    }

    pub fn only_edits(&self) -> bool {
        *self == Self { edits: self.edits.clone(), ..Self::default() }
    }

    /// "Dropped “red”; covered a part of the image." `words` are the original question's.
    pub fn summary(&self, words: &[String]) -> String {
        let dropped = self.dropped_words.iter().filter_map(|&word| words.get(word));
        let covered = match self.covers.len() {
            0 => None,
            1 => Some("covered a part of the image".to_owned()),
            parts => Some(format!("covered {parts} parts of the image")),
        };
        let changes = (dropped.map(|word| format!("dropped “{word}”")).chain(covered))
            .chain(
                self.force.map(|force| format!("forced step {} onto one object", force.step + 1)),
            )
            .chain(
                self.capsules_off
                    .iter()
                    .map(|kind| format!("switched off capsule type {}", kind + 1)),
            )
            .chain(self.edits.iter().map(|e| format!("gave step {} “{}”", e.node + 1, e.argument)))
            .chain(match (self.without_guidance, &self.guided_by[..]) {
                (true, _) => Some("set G to 1".to_owned()),
                (_, "") => None,
                (_, sentence) => Some(format!("guided the same program by “{sentence}”")),
            });
        let mut summary = Vec::from_iter(changes).join("; ") + ".";
        summary[..1].make_ascii_uppercase();
        summary
    }

    /// The original question's `words`, without the dropped ones.
    pub fn shortened(&self, words: &[String]) -> Result<String> {
        if let Some(missing) = self.dropped_words.iter().find(|&&word| word >= words.len()) {
            anyhow::bail!("the question has no word {}", missing + 1);
        }
        let kept = (0..words.len()).filter(|word| !self.dropped_words.contains(word));
        let kept: Vec<&str> = kept.map(|word| words[word].as_str()).collect();
        ensure!(!kept.is_empty(), "it drops every word");
        Ok(kept.join(" "))
    }
}

impl Force {
    /// Its place among the `objects` that the encoder found.
    pub fn object(self, objects: &[(String, Bounds)]) -> Result<usize> {
        let pixel = Vec2::from(self.pixel.map(|coordinate| coordinate as f32));
        let distances = objects.iter().map(|(_, bounds)| bounds.middle().distance(pixel));
        let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        Ok(nearest.context("the model finds no object to force a step onto")?.0)
    }

    /// The same object's place among those that are `left` once the image is covered.
    pub fn object_among(self, [objects, left]: [&[(String, Bounds)]; 2]) -> Result<usize> {
        let (name, meant) = &objects[self.object(objects)?];
        let overlaps = left.iter().map(|(_, bounds)| bounds.iou(*meant)).enumerate();
        let best = overlaps.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 > SAME_OBJECT);
        Ok(best.with_context(|| format!("the {name} is covered"))?.0)
    }
}

/// The query with the edits made. The sentence stays as it was, and so does the attention to it.
pub fn edited(parsed: &ParsedQuery, edits: &[Edit]) -> Result<ParsedQuery> {
    let mut edited = parsed.clone();
    for Edit { node, argument } in edits {
        let exists = *node < edited.program.nodes().len();
        let alternatives = if exists { edited.program.alternatives(*node) } else { Vec::new() };
        let function = alternatives.into_iter().find(|f| f.argument_text() == *argument);
        let function = function.with_context(|| {
            format!("step {} of this program cannot take “{argument}”", node + 1)
        })?;
        edited.program = edited.program.edited(*node, function);
    }
    Ok(edited)
}
