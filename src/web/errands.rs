//! The one task that reads what visitors bring and fetches lessons, in the order asked.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail, ensure};
use futures_channel::mpsc::UnboundedReceiver;
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use web_sys::File;

use super::jobs::{Fallible, Job};
use super::lessons::{self, OWN_LESSON};
use super::state::{Page, Request};
use super::workshop;
use crate::classroom::layout::Tool;
use crate::classroom::lesson::Lesson;
use crate::classroom::link::Bookmark;
use crate::classroom::scene_code;
use crate::classroom::subject::{Given, Subject, Upload};
use crate::input::limits::Limit;

pub enum Errand {
    /// Images, scenes files and lessons, told apart by their names.
    Files(Vec<File>),
    /// A scenes file to edit, even if an upload is on show.
    SceneToEdit(File),
    Lesson {
        bookmark: Bookmark,
        sets_up: bool,
    },
}

pub async fn run(page: Page, mut errands: UnboundedReceiver<Errand>) {
    let mut desk = Desk { page, scenes: None, lessons: HashMap::new() };
    while let Ok(errand) = errands.recv().await {
        let done = match errand {
            Errand::Files(files) => desk.take_files(files).await,
            Errand::SceneToEdit(file) => desk.take_scenes(file, None).await,
            Errand::Lesson { bookmark, sets_up } => desk.open_lesson(bookmark, sets_up).await,
        };
        done.unwrap_or_else(|error| page.complain(&error));
        page.errands_left.update_value(|left| *left -= 1);
        page.request(Request::Answer);
    }
}

/// In the order in which files that come together are taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Image,
    Scenes,
    Lesson,
}

impl Kind {
    fn of(file: &File) -> Self {
        match file.name().to_lowercase().rsplit('.').next() {
            Some("json") => Self::Scenes,
            Some("md" | "txt") => Self::Lesson,
            _ => Self::Image,
        }
    }
}

struct Desk {
    page: Page,
    /// The last scenes file. It also serves for the images that come after it.
    scenes: Option<File>,
    lessons: HashMap<String, Arc<Lesson>>,
}

impl Desk {
    /// Takes the first file of each kind.
    async fn take_files(&mut self, mut files: Vec<File>) -> Result<()> {
        files.sort_by_key(Kind::of);
        files.dedup_by_key(|file| Kind::of(file));
        for file in files {
            let upload = self.page.setup.read_untracked().subject.upload().cloned();
            match Kind::of(&file) {
                Kind::Image => self.take_image(file).await?,
                Kind::Scenes => self.take_scenes(file, upload).await?,
                Kind::Lesson => self.take_lesson(file).await?,
            }
        }
        Ok(())
    }

    async fn take_image(&self, file: File) -> Result<()> {
        let print = read(&file, Limit::IMAGE, Job::ReadImage).await?;
        let upload = Upload { name: file.name(), print: Arc::new(print) };
        let named = match &self.scenes {
            Some(scenes) => {
                truth_in(scenes, &upload, false).await.unwrap_or_else(|error| Some(Err(error)))
            }
            None => None,
        };
        let given = named.and_then(|given| given.map_err(|error| self.page.complain(&error)).ok());
        let subject = Subject::Upload(upload, given.unwrap_or(Given::Boxes(Vec::new())));
        self.page.change(|setup| setup.show(subject));
        Ok(())
    }

    /// As the truth about `upload`, or else as a scene to edit.
    async fn take_scenes(&mut self, file: File, upload: Option<Upload>) -> Result<()> {
        let subject = match upload {
            Some(upload) => {
                let given =
                    truth_in(&file, &upload, true).await?.context("it has no such scene")?;
                given.map(|given| Subject::Upload(upload, given))
            }
            None => {
                let code: Fallible<String> =
                    read(&file, Limit::SCENES_IN_A_PAGE, Job::ReadFirstScene).await?;
                code.map_err(Error::msg)
                    .and_then(|code| Ok(Subject::Made(scene_code::decode(&code)?.into())))
            }
        };
        self.scenes = Some(file.clone());
        let subject = subject.with_context(|| format!("cannot use “{}”", file.name()))?;
        if subject.upload().is_none() {
            self.page.focus.update(|focus| focus.tool = Tool::Editor);
        }
        self.page.change(|setup| setup.show(subject));
        Ok(())
    }

    async fn take_lesson(&mut self, file: File) -> Result<()> {
        Limit::LESSON.check(file.size() as u64).with_context(|| cannot_read(&file))?;
        let bytes = workshop::bytes(&file).await;
        let lesson = bytes.and_then(|bytes| Lesson::parse(&encoding_rs::UTF_8.decode(&bytes).0));
        self.lessons.insert(OWN_LESSON.into(), lesson.with_context(|| cannot_read(&file))?.into());
        self.open_lesson(Bookmark { name: OWN_LESSON.into(), page: 0 }, true).await
    }

    async fn open_lesson(&mut self, bookmark: Bookmark, sets_up: bool) -> Result<()> {
        let lesson = match self.lessons.get(&bookmark.name) {
            Some(lesson) => Arc::clone(lesson),
            None if bookmark.name == OWN_LESSON => {
                bail!("this link’s lesson is a file that stayed on its owner’s device")
            }
            None => lessons::fetch(&bookmark.name).await?.into(),
        };
        self.lessons.insert(bookmark.name.clone(), Arc::clone(&lesson));
        let (number, pages) = (bookmark.page, lesson.pages.len());
        ensure!(number < pages, "this link is to page {} of a lesson that has {pages}", number + 1);
        self.page.lesson.set(Some((bookmark, lesson)));
        if sets_up {
            lessons::turn_to(self.page, number);
        }
        Ok(())
    }
}

fn cannot_read(file: &File) -> String {
    format!("cannot read “{}”", file.name())
}

async fn read<T: DeserializeOwned>(file: &File, limit: Limit, job: Job) -> Result<T> {
    limit.check(file.size() as u64).with_context(|| cannot_read(file))?;
    workshop::run(&job, Some(file)).await.with_context(|| cannot_read(file))
}

/// The outer error is about the file, and the inner one about its scene for this image.
async fn truth_in(scenes: &File, upload: &Upload, is_meant: bool) -> Result<Option<Result<Given>>> {
    let job = Job::ReadTruth {
        image_name: upload.name.clone(),
        scene_in_image: upload.print.scene(),
        is_meant,
    };
    let truth: Option<Fallible<(String, _)>> = read(scenes, Limit::SCENES_IN_A_PAGE, job).await?;
    Ok(truth.map(|truth| {
        let (code, boxes) = truth.map_err(Error::msg)?;
        Ok(Given::Scene(scene_code::decode(&code)?.into(), boxes))
    }))
}
