//! Work that would freeze the page: drawing scenes and reading visitors' files. It keeps no state,
//! and `workshop` has it done on another thread.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::classroom::print::Print;
use crate::classroom::scene_code;
use crate::classroom::scenes_file::Scenes;
use crate::input::framing::Framing;
use crate::input::picture::Picture;
use crate::input::square::Square;
use crate::world::bounds::Bounds;
use crate::world::render::render;

/// An error crosses between threads as its message.
pub type Fallible<T> = Result<T, String>;

/// Scenes cross as [`scene_code`]s. The last three jobs come with a file.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Gives a [`Square`] of a [`Print`]'s PNG.
    Square(ByteBuf),
    /// Gives a [`Print`], as the next three do.
    Decode(ByteBuf),
    Draw {
        scene: String,
        width: u32,
    },
    Cover {
        print: Print,
        covers: Vec<Bounds>,
        framing: Framing,
    },
    ReadImage,
    /// Gives a [`Fallible`] scene. The job itself fails only if this is no scenes file.
    ReadFirstScene,
    /// Gives the same with its boxes, or None if the file is neither meant for the image nor names it.
    ReadTruth {
        image_name: String,
        scene_in_image: Bounds,
        is_meant: bool,
    },
}

/// A job in postcard's format -> its [`Fallible`] result in the same.
#[wasm_bindgen]
pub fn perform(job: &[u8], file: &[u8]) -> Vec<u8> {
    let job = postcard::from_bytes(job).expect("both threads run the same code");
    let scenes = || Scenes::read(&encoding_rs::UTF_8.decode(file).0);
    match job {
        Job::Square(png) => packed(Picture::decode(&png).map(|picture| Square::of(&picture))),
        Job::Decode(image) => packed(Picture::decode(&image).map(|picture| Print::of(&picture))),
        Job::Draw { scene, width } => packed(
            scene_code::decode(&scene).map(|scene| Print::of(&Picture(render(&scene, width)))),
        ),
        Job::Cover { print, covers, framing } => packed(print.covered(&covers, framing)),
        Job::ReadImage => packed(Picture::decode(file).map(|picture| Print::of(&picture))),
        Job::ReadFirstScene => packed(
            scenes().map(|scenes| worded(scenes.first().map(|scene| scene_code::encode(&scene)))),
        ),
        Job::ReadTruth { image_name, scene_in_image, is_meant } => packed(scenes().map(|scenes| {
            let truth = scenes.truth_for(&image_name, scene_in_image, is_meant)?;
            Some(worded(truth.map(|(scene, boxes)| (scene_code::encode(&scene), boxes))))
        })),
    }
}

fn worded<T>(result: Result<T>) -> Fallible<T> {
    result.map_err(|error| format!("{error:#}"))
}

fn packed(result: Result<impl Serialize>) -> Vec<u8> {
    postcard::to_allocvec(&worded(result)).expect("a result is plain data")
}
