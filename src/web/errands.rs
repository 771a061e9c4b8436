//! The one task that reads what visitors bring and fetches lessons, in the order asked.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_channel::mpsc::UnboundedReceiver;
use gloo_file::File;
use leptos::prelude::*;

use super::lessons::{self, OWN_LESSON};
use super::state::{Page, Request};
use crate::classroom::layout::Tool;
use crate::classroom::lesson::Lesson;
use crate::classroom::link::Bookmark;
use crate::classroom::scenes_file::Scenes;
use crate::classroom::subject::{Given, Subject, Upload};
use crate::input::limits::Limit;
use crate::input::picture::Picture;

pub enum Errand {
    /// Images, scenes files and lessons, told apart by their names.
    Files(Vec<web_sys::File>),
    /// A scenes file to edit, even if an upload is on show.
    SceneToEdit(web_sys::File),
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
            Errand::SceneToEdit(file) => desk.take_scenes(file.into(), None).await,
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
    fn of(file: &web_sys::File) -> Self {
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
    scenes: Option<Scenes>,
    lessons: HashMap<String, Arc<Lesson>>,
}

impl Desk {
    /// Takes the first file of each kind.
    async fn take_files(&mut self, mut files: Vec<web_sys::File>) -> Result<()> {
        files.sort_by_key(Kind::of);
        files.dedup_by_key(|file| Kind::of(file));
        for file in files {
            let upload = self.page.setup.read_untracked().subject.upload().cloned();
            match Kind::of(&file) {
                Kind::Image => self.take_image(file.into()).await?,
                Kind::Scenes => self.take_scenes(file.into(), upload).await?,
                Kind::Lesson => self.take_lesson(file.into()).await?,
            }
        }
        Ok(())
    }

    async fn take_image(&self, file: File) -> Result<()> {
        let picture = bytes(&file, Limit::IMAGE).await.and_then(|bytes| Picture::decode(&bytes));
        let picture = picture.with_context(|| cannot_read(&file))?;
        let upload = Upload { name: file.name(), picture: picture.into() };
        let named = self.scenes.as_ref().and_then(|scenes| scenes.named_for(&upload));
        let given = named.and_then(|given| given.map_err(|error| self.page.complain(&error)).ok());
        let subject = Subject::Upload(upload, given.unwrap_or(Given::Boxes(Vec::new())));
        self.page.change(|setup| setup.show(subject));
        Ok(())
    }

    /// As the truth about `upload`, or else as a scene to edit.
    async fn take_scenes(&mut self, file: File, upload: Option<Upload>) -> Result<()> {
        let scenes =
            text(&file, Limit::SCENES_IN_A_PAGE).await.and_then(|text| Scenes::read(&text));
        let scenes = self.scenes.insert(scenes.with_context(|| cannot_read(&file))?);
        let subject = match upload {
            Some(upload) => scenes.truth_for(&upload).map(|given| Subject::Upload(upload, given)),
            None => scenes.first().map(|scene| Subject::Made(scene.into())),
        };
        let subject = subject.with_context(|| format!("cannot use “{}”", file.name()))?;
        if subject.upload().is_none() {
            self.page.focus.update(|focus| focus.tool = Tool::Editor);
        }
        self.page.change(|setup| setup.show(subject));
        Ok(())
    }

    async fn take_lesson(&mut self, file: File) -> Result<()> {
        let lesson = text(&file, Limit::LESSON).await.and_then(|text| Lesson::parse(&text));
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

async fn bytes(file: &File, limit: Limit) -> Result<Vec<u8>> {
    limit.check(file.size())?;
    gloo_file::futures::read_as_bytes(file).await.map_err(|error| anyhow!("{error}"))
}

async fn text(file: &File, limit: Limit) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&bytes(file, limit).await?).0.into_owned())
}
