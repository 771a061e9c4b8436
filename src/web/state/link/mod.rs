//! The page's state as the query of its address. docs/reference.md lists the parameters. This is
//! version 1 of the format, which is what a link without `v` means.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_core::input::sentence::Task;
use reasonscope_data::clevr::scene_code;
use reasonscope_engine::experiment::Experiment;
use reasonscope_engine::parameters::{Parameters, index};
use reasonscope_models::inspection::worked::Picks;

use crate::state::gallery;
use crate::state::image_source::ImageSource;
use crate::state::layout::{BoxMethod, Choice, DisplayOptions, Focus};
use crate::state::own_models;
use crate::state::run_config::{ModelSelection, RunConfig};
use crate::state::samples::SAMPLES;

#[derive(Clone, Default, PartialEq)]
pub struct Link {
    pub config: RunConfig,
    pub focus: Focus,
    pub display: DisplayOptions,
    pub lesson: Option<Bookmark>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    /// The lesson's file, without folder or extension.
    pub name: String,
    /// From 0.
    pub page: usize,
}

pub struct Query(Parameters);

impl Query {
    /// From a whole address, or from what follows its `?`.
    pub fn new(address: &str) -> Self {
        Self(Parameters::new(address))
    }

    /// The names that a link does not have, as when a `&` in its question was not written `%26`.
    pub fn unknown_names(&self) -> impl Iterator<Item = &str> {
        let known = Link::default().parameters().map(|(name, _)| name);
        self.0.names().filter(move |name| *name != "v" && !known.contains(name))
    }

    pub fn is_about_an_upload(&self) -> bool {
        self.0.text("scene") == Some("upload")
    }

    pub fn is_about_lost_weights(&self) -> bool {
        ["model", "versus"]
            .into_iter()
            .filter_map(|name| self.0.text(name))
            .any(own_models::is_lost)
    }

    pub fn has_model(&self) -> bool {
        self.0.text("model").is_some()
    }

    /// If it does not, a lesson that it names supplies the configuration.
    pub fn has_question(&self) -> bool {
        self.0.text("q").is_some()
    }

    /// `upload` is the image that the link was made on, if the page still has it.
    pub fn link(&self, upload: Option<ImageSource>) -> Result<Link> {
        let is_known = self.0.text("v").is_none_or(|version| version == "1");
        ensure!(is_known, "it is from a later version of Reasonscope");
        let page = self.0.one("page", "a number from 1", index)?.unwrap_or(0);
        let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c));
        let lesson =
            self.0.one("lesson", "the name of a lesson", |name| Some(name).filter(is_plain))?;
        Ok(Link {
            config: self.config(upload)?,
            focus: self.focus()?,
            display: self.display()?,
            lesson: lesson.map(|name| Bookmark { name: name.to_owned(), page }),
        })
    }

    pub fn display(&self) -> Result<DisplayOptions> {
        Ok(DisplayOptions {
            mode: self.choice("mode")?,
            hidden: self.0.list("hide", "a list of the page’s parts", Choice::from_name)?,
            theme: self.choice("theme")?,
            avoids_gpu: self.0.text("backend") == Some("cpu"),
        })
    }

    fn config(&self, upload: Option<ImageSource>) -> Result<RunConfig> {
        let has_lost_its_image = self.is_about_an_upload() && upload.is_none();
        let mut config = RunConfig::about(match self.0.text("scene") {
            None => ImageSource::Gallery(0),
            Some("upload") => upload.unwrap_or(ImageSource::Gallery(0)),
            Some(scene) => match (scene.strip_prefix("made."), index(scene)) {
                (Some(code), _) => ImageSource::Edited(scene_code::decode(code)?.into()),
                (_, Some(index)) if index < gallery::SCENES.len() => ImageSource::Gallery(index),
                _ => {
                    let sample = SAMPLES
                        .iter()
                        .position(|sample| Some(sample.name) == scene.strip_prefix("photo."));
                    ImageSource::Sample(
                        sample.context("it names a scene that the gallery does not have")?,
                    )
                }
            },
        });
        let task = self.0.one("task", "answer or refer", Task::from_name)?;
        config.ask(self.0.text("q").unwrap_or(&config.question).to_owned(), task)?;
        let model = |name| self.0.text(name).map(own_models::model).transpose();
        let first = model("model")?.unwrap_or(config.selection.model);
        config.selection = ModelSelection::only(first).beside(model("versus")?);
        if !has_lost_its_image {
            config.experiment = Experiment::from_link(&self.0)?;
        }
        Ok(config)
    }

    fn focus(&self) -> Result<Focus> {
        let number = |name, range: RangeInclusive<f32>| {
            let expected = format!("from {} to {}", range.start(), range.end());
            self.0.one(name, &expected, |text| text.parse().ok().filter(|n| range.contains(n)))
        };
        Ok(Focus {
            step: self.0.one("step", "a number from 1", index)?,
            box_method: BoxMethod {
                is_thresholded: self.0.text("boxes") == Some("thresholded"),
                alpha: number("alpha", Thresholding::ALPHAS)?,
                threshold: number("threshold", Thresholding::THRESHOLDS)?,
            },
            tool: self.choice("tool")?,
            panel: self.choice("open")?,
            block: self
                .0
                .one("block", "a block’s name", |name| name.parse().ok())?
                .unwrap_or_default(),
            picks: self
                .0
                .one("pick", "up to three numbers, like 37.8.2", picks)?
                .unwrap_or_default(),
        })
    }

    fn choice<T: Choice + Default>(&self, name: &str) -> Result<T> {
        let names = Vec::from_iter(T::all().map(T::name)).join(", ");
        Ok(self.0.one(name, &format!("one of {names}"), T::from_name)?.unwrap_or_default())
    }
}

/// A number may be left out.
fn picks(text: &str) -> Option<Picks> {
    let mut picks = Picks::default();
    for (place, number) in text.split('.').enumerate().filter(|(_, number)| !number.is_empty()) {
        *picks.get_mut(place)? = Some(index(number)?);
    }
    Some(picks)
}

impl Link {
    /// Without the `?`. What has its default value is left out.
    pub fn query(&self) -> String {
        let given = self.parameters().into_iter().filter(|(_, value)| !value.is_empty());
        form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
    }

    fn parameters(&self) -> [(&'static str, String); 26] {
        let Self { config, focus, display, lesson } = self;
        let (
            Experiment {
                capsules_off,
                covers,
                dropped_words,
                force,
                edits,
                without_guidance,
                guided_by,
            },
            boxes,
        ) = (&config.experiment, focus.box_method);
        let counted = |index: &usize| (index + 1).to_string();
        let picks = focus.picks.map(|pick| joined(&pick, counted)).join(".");
        let scene = match &config.source {
            ImageSource::Gallery(index) => counted(index),
            ImageSource::Edited(scene) => format!("made.{}", scene_code::encode(scene)),
            ImageSource::Sample(index) => format!("photo.{}", SAMPLES[*index].name),
            ImageSource::Upload(..) => "upload".to_owned(),
        };
        [
            ("lesson", joined(lesson, |lesson| lesson.name.clone())),
            ("page", joined(lesson, |lesson| counted(&lesson.page))),
            ("scene", scene),
            ("q", config.question.clone()),
            ("task", joined(config.task, |task| task.name().into())),
            ("model", config.selection.model.name().into()),
            ("versus", joined(config.selection.versus, |model| model.name().into())),
            ("off", joined(capsules_off, counted)),
            ("cover", joined(covers, |cover| cover.0.map(|n| n.to_string()).join("."))),
            ("drop", joined(dropped_words, counted)),
            ("force", joined(force, |f| format!("{}.{}.{}", f.step + 1, f.pixel[0], f.pixel[1]))),
            ("edit", joined(edits, |edit| format!("{}.{}", edit.node + 1, edit.argument))),
            ("g", joined(without_guidance.then_some("1"), String::from)),
            ("guide", guided_by.clone()),
            ("step", joined(&focus.step, counted)),
            ("boxes", joined(boxes.is_thresholded.then_some("thresholded"), String::from)),
            ("alpha", joined(boxes.alpha, |alpha| alpha.to_string())),
            ("threshold", joined(boxes.threshold, |threshold| threshold.to_string())),
            ("tool", unless_default(focus.tool)),
            ("open", unless_default(focus.panel)),
            ("block", focus.block.to_string()),
            ("pick", picks.trim_end_matches('.').to_owned()),
            ("mode", unless_default(display.mode)),
            ("hide", joined(&display.hidden, |part| part.name().into())),
            ("theme", unless_default(display.theme)),
            ("backend", joined(display.avoids_gpu.then_some("cpu"), String::from)),
        ]
    }
}

fn joined<T>(items: impl IntoIterator<Item = T>, spell: impl Fn(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(spell)).join(",")
}

fn unless_default<T: Choice + Default>(choice: T) -> String {
    if choice == T::default() { String::new() } else { choice.name().to_owned() }
}

#[cfg(test)]
mod tests;
