//! A whole scene as text for a link: a version byte, the scene in postcard's format and a CRC-32,
//! all in URL-safe base 64. A link that was cut short fails the check.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use glam::{Vec2, Vec3A};
use serde::{Deserialize, Serialize};

use super::attributes::Attribute;
use super::camera::Camera;
use super::render::Look;
use super::scene::{Object, Scene};

const VERSION: u8 = 1;

/// The order of these fields, and of [`Look`]'s, is the format.
#[derive(Serialize, Deserialize)]
struct Code {
    version: u8,
    camera: Vec3A,
    right: Vec2,
    look: Look,
    /// Each value's rank, the position and the rotation.
    objects: Vec<([u8; 4], Vec2, f32)>,
}

pub fn encode(scene: &Scene) -> String {
    let pack = |o: &Object| (o.values.map(|value| value.rank() as u8), o.position, o.rotation);
    let code = Code {
        version: VERSION,
        camera: scene.camera.position,
        right: scene.right,
        look: scene.look.clone(),
        objects: scene.objects.iter().map(pack).collect(),
    };
    let mut bytes = postcard::to_allocvec(&code).expect("numbers can be written to memory");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

pub fn decode(text: &str) -> Result<Scene> {
    let damaged = "its scene is damaged or cut short";
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok().context(damaged)?;
    let (body, check) = bytes.split_last_chunk().context(damaged)?;
    ensure!(crc32fast::hash(body) == u32::from_le_bytes(*check), damaged);
    ensure!(body.first() == Some(&VERSION), "its scene is from a later version of Reasonscope");
    let code: Code = postcard::from_bytes(body).ok().context(damaged)?;

    let unpack = |(ranks, position, rotation): ([u8; 4], Vec2, f32)| {
        let [size, color, material, shape] =
            Attribute::ALL.map(|a| a.values().get(usize::from(ranks[a as usize])).copied());
        Some(Object { values: [size?, color?, material?, shape?], position, rotation })
    };
    let objects = code.objects.into_iter().map(unpack).collect::<Option<_>>().context(damaged)?;
    Scene {
        objects,
        foreign: Vec::new(),
        right: code.right,
        camera: Camera::at(code.camera),
        look: code.look,
    }
    .checked()
}
