//! The page's state in its address: `?scene=2&q=…&step=3&model=snmn-caps&versus=snmn`
//! `&boxes=thresholded&alpha=7&threshold=0.5&backend=cpu&task=refer&edit=2.blue,5.left`.
//! This is version 1 of the format, which is what a link without `v` means.

use std::ops::RangeInclusive;

use leptos::prelude::window;
use web_sys::UrlSearchParams;

use super::edits::Edit;
use super::gallery;
use super::inquiry::Inquiry;
use super::state::{BoxMethod, Lineup};
use crate::engine::Backend;
use crate::grounding::threshold::Thresholding;
use crate::input::sentence::Task;
use crate::models::config::Model;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// Counted from 0 here, and from 1 in links.
    Gallery(usize),
    Upload,
}

impl Source {
    /// Its place in the gallery, if its scene is known.
    pub fn scene(self) -> Option<usize> {
        if let Self::Gallery(index) = self { Some(index) } else { None }
    }
}

pub struct Link {
    pub scene: usize,
    pub question: Option<String>,
    pub task: Option<Task>,
    pub edits: Vec<Edit>,
    pub step: Option<usize>,
    pub lineup: Lineup,
    pub box_method: BoxMethod,
    pub backend: Backend,
    /// What could not be restored.
    pub complaint: Option<String>,
}

fn parameters() -> Option<UrlSearchParams> {
    UrlSearchParams::new_with_str(&window().location().search().ok()?).ok()
}

impl Link {
    pub fn read() -> Self {
        let get = |name: &str| parameters()?.get(name);
        let index = |text: &String| text.parse::<usize>().ok()?.checked_sub(1);
        let mut link = Self {
            scene: 0,
            question: get("q"),
            task: get("task").and_then(|name| Task::from_name(&name)),
            edits: Vec::new(),
            step: get("step").as_ref().and_then(index),
            lineup: Lineup::default(),
            box_method: BoxMethod::default(),
            backend: if get("backend").as_deref() == Some("cpu") {
                Backend::Cpu
            } else {
                Backend::Gpu
            },
            complaint: None,
        };
        if let Some(scene) = get("scene") {
            match index(&scene).filter(|&scene| scene < gallery::len()) {
                Some(scene) => link.scene = scene,
                None if scene == "upload" => link.complain(
                    "this link is about an uploaded image, which stayed on its owner's device",
                ),
                None => link.complain("this link names a scene that the gallery does not have"),
            }
        }
        for edit in get("edit").iter().flat_map(|edits| edits.split(',')) {
            let parts =
                edit.split_once('.').and_then(|(step, to)| Some((index(&step.to_owned())?, to)));
            match parts {
                Some((node, argument)) => {
                    link.edits.push(Edit { node, argument: argument.to_owned() })
                }
                None => {
                    link.complain("this link’s edit is not a step and an argument, like 2.blue")
                }
            }
        }
        let [model, versus] = ["model", "versus"].map(|name| {
            Model::from_name(&get(name)?).map_err(|error| link.complain(&error.to_string())).ok()
        });
        link.lineup = Lineup { model: model.unwrap_or_default(), versus };
        link.box_method = BoxMethod {
            is_thresholded: get("boxes").as_deref() == Some("thresholded"),
            alpha: link.number("alpha", Thresholding::ALPHAS),
            threshold: link.number("threshold", Thresholding::THRESHOLDS),
        };
        link
    }

    fn number(&mut self, name: &str, range: RangeInclusive<f32>) -> Option<f32> {
        let number = parameters()?.get(name)?.parse().ok().filter(|number| range.contains(number));
        if number.is_none() {
            self.complain(&format!(
                "this link’s {name} is not from {} to {}",
                range.start(),
                range.end()
            ));
        }
        number
    }

    fn complain(&mut self, complaint: &str) {
        self.complaint = Some(complaint.to_owned());
    }
}

pub fn write_scene(source: Source) {
    match source {
        Source::Gallery(index) => write("scene", Some(&(index + 1).to_string())),
        Source::Upload => write("scene", Some("upload")),
    }
}

pub fn write_inquiry(Inquiry { text, task, edits }: &Inquiry) {
    let edits: Vec<_> =
        edits.iter().map(|edit| format!("{}.{}", edit.node + 1, edit.argument)).collect();
    write("q", Some(text));
    write("task", task.map(Task::name));
    write("edit", (!edits.is_empty()).then(|| edits.join(",")).as_deref());
}

pub fn write_box_method(method: BoxMethod) {
    write("boxes", method.is_thresholded.then_some("thresholded"));
    write("alpha", method.alpha.map(|alpha| alpha.to_string()).as_deref());
    write("threshold", method.threshold.map(|threshold| threshold.to_string()).as_deref());
}

/// Sets or removes one parameter, without adding to the history.
pub fn write(name: &str, value: Option<&str>) {
    let Some(parameters) = parameters().filter(|now| now.get(name).as_deref() != value) else {
        return;
    };
    match value {
        Some(value) => parameters.set(name, value),
        None => parameters.delete(name),
    }
    let address = format!("?{}", parameters.to_string());
    // Browsers refuse this in sandboxed frames, where the page works on without it.
    drop(window().history().and_then(|history| {
        history.replace_state_with_url(&wasm_bindgen::JsValue::NULL, "", Some(&address))
    }));
}
