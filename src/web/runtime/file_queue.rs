//! The one task that reads what visitors bring and fetches lessons, in the order asked.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Error, Result, ensure};
use futures_channel::mpsc::UnboundedReceiver;
use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::input::limits::Limit;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::scene_code;
use serde::de::DeserializeOwned;
use web_sys::File;

use crate::lessons::format::{Lesson, OWN_LESSON};
use crate::runtime::jobs::{Fallible, Job};
use crate::runtime::keyboard_focus::scroll_to;
use crate::runtime::own_weights::{BroughtWeights, adopt};
use crate::runtime::page::{FileTask, Page, Request};
use crate::runtime::{network, tab_storage, worker};
use crate::state::image_source::{Annotation, ImageSource, Upload};
use crate::state::layout::{Focus, Panel, Tool};
use crate::state::link::{Bookmark, Query};
use crate::state::own_models;
use crate::state::run_config::ModelSelection;
use crate::state::stored_image::StoredImage;
use crate::state::text;

/// `edit` opens a scene in the editor.
pub async fn run(page: Page, mut tasks: UnboundedReceiver<FileTask>, edit: Box<dyn Fn(Scene)>) {
    let mut queue = FileQueue { page, edit, scenes: None, lessons: HashMap::new() };
    while let Ok(task) = tasks.recv().await {
        let done = match task {
            FileTask::Files(files) if queue.is_a_data_set(&files) => queue.pass_on(files).await,
            FileTask::Files(files) => queue.take_files(files).await,
            FileTask::FromLaboratory(files, link) => queue.open(files, &link).await,
            FileTask::Image(file) => queue.take_image(file).await,
            FileTask::SceneToEdit(file) => queue.take_scenes(file, None).await,
            FileTask::Crop(upload, bounds) => queue.crop(upload, bounds).await,
            FileTask::Lesson { bookmark, applies_page } => {
                queue.open_lesson(bookmark, applies_page).await
            }
        };
        done.unwrap_or_else(|error| page.show_error(&error));
        page.queued_files.update_value(|left| *left -= 1);
        page.request(Request::Answer);
    }
}

const MOST_IMAGES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Image,
    Scenes,
    Lesson,
    Weights,
    Questions,
}

impl Kind {
    fn of(file: &File) -> Self {
        let name = file.name().to_lowercase();
        match name.rsplit('.').next() {
            Some("jsonl") => Self::Questions,
            Some("json") if name.contains("question") => Self::Questions,
            Some("safetensors" | "checkpoint" | "pt" | "pth" | "ckpt" | "bin" | "onnx") => {
                Self::Weights
            }
            Some("json") => Self::Scenes,
            Some("md" | "txt") => Self::Lesson,
            _ => Self::Image,
        }
    }
}

struct FileQueue {
    page: Page,
    edit: Box<dyn Fn(Scene)>,
    /// The last scenes file. It also serves for the images that come after it.
    scenes: Option<File>,
    lessons: HashMap<String, Arc<Lesson>>,
}

impl FileQueue {
    /// Whether the files are for the failure browser: it is open, or there are questions among them.
    fn is_a_data_set(&self, files: &[File]) -> bool {
        let has = |kind| files.iter().any(|file| Kind::of(file) == kind);
        let is_open = self.page.focus.get_untracked().panel == Panel::Failures;
        has(Kind::Questions)
            || is_open && (has(Kind::Scenes) || files.len() > 1 && has(Kind::Image))
    }

    async fn pass_on(&mut self, files: Vec<File>) -> Result<()> {
        let is_data = |file: &File| !matches!(Kind::of(file), Kind::Weights | Kind::Lesson);
        let (data, rest): (Vec<_>, _) = files.into_iter().partition(is_data);
        self.page.for_laboratory.write().extend(data);
        self.page.focus.update(|focus| focus.panel = Panel::Failures);
        scroll_to("depths");
        self.take_files(rest).await
    }

    /// Takes all the weights, and the first file of each other kind. Several images become a gallery.
    async fn take_files(&mut self, files: Vec<File>) -> Result<()> {
        let all =
            |kind| Vec::from_iter(files.iter().filter(|file| Kind::of(file) == kind).cloned());
        let images = all(Kind::Image);
        ensure!(
            images.len() <= MOST_IMAGES,
            "a gallery has at most {MOST_IMAGES} images; for more, use the failure browser"
        );
        if images.len() > 1 {
            self.page.own_images.set(images.clone());
            self.page.focus.update(|focus| focus.tool = Tool::Images);
        }
        if let Some(file) = images.into_iter().next() {
            self.take_image(file).await?;
        }
        if let Some(file) = all(Kind::Scenes).into_iter().next() {
            let upload = self.page.config.read_untracked().source.upload().cloned();
            self.take_scenes(file, upload).await?;
        }
        if let Some(file) = all(Kind::Lesson).into_iter().next() {
            self.take_lesson(file).await?;
        }
        self.take_weights(all(Kind::Weights)).await
    }

    async fn open(&mut self, files: Vec<File>, link: &str) -> Result<()> {
        // A row's scene must not take the place of the visitor's own scenes file.
        let (scenes, query) = (self.scenes.take(), Query::new(link));
        let taken = self.take_files(files).await;
        self.scenes = scenes;
        taken?;
        let now = self.page.config.get_untracked();
        let mut config = query.link(Some(now.source))?.config;
        if !query.has_model() {
            config.selection = now.selection;
        }
        self.page.open(
            config,
            Focus { panel: self.page.focus.get_untracked().panel, ..Focus::default() },
        );
        Ok(())
    }

    /// Shows the first model among them, beside the second if there is one.
    async fn take_weights(&self, files: Vec<File>) -> Result<()> {
        let mut brought = Vec::new();
        for file in &files {
            Limit::WEIGHTS_IN_A_PAGE
                .check(file.size() as u64)
                .with_context(|| cannot_read(file))?;
            let weights = worker::bytes(file)
                .await
                .and_then(|bytes| BroughtWeights::read(file.name(), &bytes));
            brought.push(weights.with_context(|| cannot_read(file))?);
        }
        if !brought.is_empty() {
            let models = adopt(brought, self.page.encoder).await;
            self.page.own_models.set(own_models::all());
            let models = models?;
            self.page.choose(ModelSelection::only(models[0]).beside(models.get(1).copied()));
        }
        Ok(())
    }

    async fn take_image(&self, file: File) -> Result<()> {
        let stored = read(&file, Limit::IMAGE, Job::ReadImage).await?;
        let upload = Upload { name: file.name(), stored: Arc::new(stored) };
        let named = match &self.scenes {
            Some(scenes) => {
                self.truth_in(scenes, &upload, false).await.unwrap_or_else(|error| Some(Err(error)))
            }
            None => None,
        };
        let annotation = named
            .and_then(|annotation| annotation.map_err(|error| self.page.show_error(&error)).ok());
        let source =
            ImageSource::Upload(upload, annotation.unwrap_or(Annotation::Boxes(Vec::new())));
        self.page.show(source);
        Ok(())
    }

    async fn crop(&self, Upload { name, stored }: Upload, bounds: Bounds) -> Result<()> {
        let job = Job::Part { stored: StoredImage::clone(&stored), bounds };
        let part = Upload { name, stored: Arc::new(worker::run(&job, None).await?) };
        self.page.show(ImageSource::Upload(part, Annotation::Boxes(Vec::new())));
        Ok(())
    }

    /// As the truth about `upload`, or else as a scene to edit.
    async fn take_scenes(&mut self, file: File, upload: Option<Upload>) -> Result<()> {
        let cannot_use = || format!("cannot use “{}”", file.name());
        if let Some(upload) = upload {
            let annotation = self.truth_in(&file, &upload, true).await?;
            self.scenes = Some(file.clone());
            let annotation = annotation.context("it has no such scene").flatten();
            self.page.show(ImageSource::Upload(upload, annotation.with_context(cannot_use)?));
            return Ok(());
        }
        let code: Fallible<String> =
            read(&file, Limit::SCENES_IN_A_PAGE, Job::ReadFirstScene).await?;
        self.scenes = Some(file.clone());
        let scene = code.map_err(Error::msg).and_then(|code| scene_code::decode(&code));
        (self.edit)(scene.with_context(cannot_use)?);
        self.page.focus.update(|focus| focus.tool = Tool::Editor);
        Ok(())
    }

    /// The outer error is about the file, and the inner one about its scene for this image.
    async fn truth_in(
        &self,
        scenes: &File,
        upload: &Upload,
        is_meant: bool,
    ) -> Result<Option<Result<Annotation>>> {
        let (image_name, scene_in_image) = (upload.name.clone(), upload.stored.scene());
        let job = Job::ReadTruth { image_name, scene_in_image, is_meant };
        let truth: Option<Fallible<(String, _, Option<String>)>> =
            read(scenes, Limit::SCENES_IN_A_PAGE, job).await?;
        Ok(truth.map(|truth| {
            let (code, boxes, other_name) = truth.map_err(Error::msg)?;
            if let Some(other) = other_name {
                let (file, own) = (scenes.name(), &upload.name);
                let doubt = format!(
                    "“{file}” describes “{other}”. It is taken as the truth about “{own}”."
                );
                self.page.notice.set(Some(doubt));
            }
            Ok(Annotation::Scene(scene_code::decode(&code)?.into(), boxes))
        }))
    }

    async fn take_lesson(&mut self, file: File) -> Result<()> {
        Limit::LESSON.check(file.size() as u64).with_context(|| cannot_read(&file))?;
        let bytes = worker::bytes(&file).await.with_context(|| cannot_read(&file))?;
        let text = text::decode(&bytes);
        let lesson = Lesson::parse(&text).with_context(|| cannot_read(&file))?;
        self.lessons.insert(OWN_LESSON.into(), lesson.into());
        tab_storage::keep_lesson(&text);
        self.open_lesson(Bookmark { name: OWN_LESSON.into(), page: 0 }, true).await
    }

    async fn open_lesson(&mut self, bookmark: Bookmark, applies_page: bool) -> Result<()> {
        let lesson = match self.lessons.get(&bookmark.name) {
            Some(lesson) => Arc::clone(lesson),
            None if bookmark.name == OWN_LESSON => {
                let missing =
                    "this link is to a lesson file, which no link holds; open the file here";
                Lesson::parse(&tab_storage::lesson().context(missing)?)?.into()
            }
            None => network::lesson(&bookmark.name).await?.into(),
        };
        self.lessons.insert(bookmark.name.clone(), Arc::clone(&lesson));
        let (number, pages) = (bookmark.page, lesson.pages.len());
        ensure!(number < pages, "this link is to page {} of a lesson that has {pages}", number + 1);
        self.page.lesson.set(Some((bookmark, lesson)));
        if applies_page {
            self.page.turn_lesson_to(number);
        }
        Ok(())
    }
}

fn cannot_read(file: &File) -> String {
    format!("cannot read “{}”", file.name())
}

async fn read<T: DeserializeOwned>(file: &File, limit: Limit, job: Job) -> Result<T> {
    limit.check(file.size() as u64).with_context(|| cannot_read(file))?;
    worker::run(&job, Some(file.as_ref())).await.with_context(|| cannot_read(file))
}
