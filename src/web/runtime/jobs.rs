//! Work that would freeze the page: drawing scenes and reading visitors' files. It keeps no state,
//! and `worker` has it done on another thread.

use anyhow::Result;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::input::picture::Picture;
use reasonscope_data::clevr::render::render;
use reasonscope_data::clevr::scene_code;
use reasonscope_models::download::Tensors;
use reasonscope_models::registry;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::state::models::photo_download;
use crate::state::scenes_file::Scenes;
use crate::state::stored_image::StoredImage;
use crate::state::text;

/// An error crosses between threads as its message.
pub type Fallible<T> = Result<T, String>;

/// Scenes cross as [`scene_code`]s. The last four jobs come with a file.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Gives the crops that an encoder reads of a [`StoredImage`]'s PNG.
    Crop {
        encoder: String,
        png: ByteBuf,
    },
    /// Gives a [`StoredImage`], as the next four do.
    Decode(ByteBuf),
    Draw {
        scene: String,
        width: u32,
    },
    Cover {
        stored: StoredImage,
        covers: Vec<Bounds>,
        framing: Framing,
    },
    Part {
        stored: StoredImage,
        bounds: Bounds,
    },
    ReadImage,
    /// Gives the bytes of the photo encoder's piece that lies at `start`, in 8 bits.
    Quantize {
        start: u64,
        contents: ByteBuf,
    },
    /// Gives a [`Fallible`] scene. The job itself fails only if this is no scenes file.
    ReadFirstScene,
    /// Gives the same with its boxes and any other image that it names, or None if the file is neither meant for the image nor names
    /// it.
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
    let scenes = || Scenes::read(&text::decode(file));
    match job {
        Job::Crop { encoder, png } => serialized(
            registry::encoder(&encoder)
                .and_then(|encoder| Ok((encoder.crops)(&Picture::decode(&png)?))),
        ),
        Job::Decode(image) => {
            serialized(Picture::decode(&image).map(|picture| StoredImage::of(&picture)))
        }
        Job::Draw { scene, width } => serialized(
            scene_code::decode(&scene)
                .map(|scene| StoredImage::of(&Picture(render(&scene, width)))),
        ),
        Job::Cover { stored, covers, framing } => serialized(stored.covered(&covers, framing)),
        Job::Part { stored, bounds } => serialized(stored.part(bounds)),
        Job::ReadImage => {
            serialized(Picture::decode(file).map(|picture| StoredImage::of(&picture)))
        }
        Job::Quantize { start, contents } => serialized(quantized(start, &contents, file)),
        Job::ReadFirstScene => serialized(scenes().map(|scenes| {
            with_error_as_text(scenes.first().map(|scene| scene_code::encode(&scene)))
        })),
        Job::ReadTruth { image_name, scene_in_image, is_meant } => {
            serialized(scenes().map(|scenes| {
                let truth = scenes.truth_for(&image_name, scene_in_image, is_meant)?;
                Some(with_error_as_text(
                    truth.map(|it| (scene_code::encode(&it.scene), it.boxes, it.other_name)),
                ))
            }))
        }
    }
}

fn quantized(start: u64, contents: &[u8], original: &[u8]) -> Result<ByteBuf> {
    let pieces = photo_download().pieces();
    let piece = pieces.iter().find(|it| it.bytes().start == start).expect("it is one of them");
    piece.check(original)?;
    Tensors::quantize(contents, start, original).map(ByteBuf::from)
}

pub fn with_error_as_text<T>(result: Result<T>) -> Fallible<T> {
    result.map_err(|error| format!("{error:#}"))
}

pub fn serialized<T: Serialize>(result: Result<T>) -> Vec<u8> {
    postcard::to_allocvec(&with_error_as_text(result)).expect("a result is plain data")
}
