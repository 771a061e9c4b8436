//! Reading and writing files, with errors that name the file.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs::UTF_8;
use image::{ImageFormat, RgbImage};
use reasonscope_core::input::limits::Limit;
use reasonscope_core::input::picture::Picture;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::clevr::formats::SceneFile;

pub fn read<T>(path: &Path, limit: Limit, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let cannot_read = || format!("cannot read {}", path.display());
    let file = fs_err::File::open(path)?;
    let size = file.metadata()?.len();
    limit.check(size).with_context(cannot_read)?;
    // A pipe has no size, so what arrives is checked too.
    let mut bytes = Vec::with_capacity(size as usize);
    let size = file.take(limit.bytes() + 1).read_to_end(&mut bytes)? as u64;
    limit.check(size).and_then(|()| parse(&bytes)).with_context(cannot_read)
}

pub fn read_text(path: &Path) -> Result<String> {
    read(path, Limit::JSON, |bytes| Ok(UTF_8.decode(bytes).0.into_owned()))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    read(path, Limit::JSON, parse_json)
}

/// The text may be UTF-8, or UTF-16 with a byte order mark, as Windows writes it.
fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(serde_json::from_str(&UTF_8.decode(bytes).0)?)
}

pub fn read_scenes(path: &Path) -> Result<SceneFile> {
    read(path, Limit::JSON, parse_scenes)
}

pub fn parse_scenes(bytes: &[u8]) -> Result<SceneFile> {
    SceneFile::parse(&UTF_8.decode(bytes).0)?.with_distinct_names()
}

pub fn read_picture(path: &Path) -> Result<Picture> {
    read(path, Limit::IMAGE, Picture::decode)
}

pub fn create_folder(path: &Path) -> Result<()> {
    Ok(fs_err::create_dir_all(path)?)
}

pub fn png(image: &RgbImage) -> Result<Vec<u8>> {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomically(path, &serde_json::to_vec(value)?)
}

/// The file is either as it was or wholly new, even if the program is killed.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<_> {
        // Created as any other file is, because tempfile's own are readable only by their owner.
        let mut file = tempfile::Builder::new()
            .suffix(".unfinished")
            .make_in(path.parent().unwrap_or(path), |path| std::fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path)?)
    };
    write().map(drop).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_at_once_leave_one_whole_file_with_ordinary_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [path, ordinary] = ["atomic", "ordinary"].map(|name| folder.path().join(name));
        std::thread::scope(|scope| {
            for writer in 0..8 {
                let path = &path;
                scope.spawn(move || write_atomically(path, &[writer; 100_000]).unwrap());
            }
        });
        let bytes = fs_err::read(&path).unwrap();
        assert!(bytes == [bytes[0]; 100_000]);
        assert_eq!(fs_err::read_dir(folder.path()).unwrap().count(), 1);

        fs_err::write(&ordinary, "").unwrap();
        let permissions = |path| fs_err::metadata(path).unwrap().permissions();
        assert_eq!(permissions(&path), permissions(&ordinary));
    }

    #[test]
    fn an_error_names_its_file_once() {
        let folder = tempfile::tempdir().unwrap();
        let (broken, missing) = (folder.path().join("file"), folder.path().join("missing/file"));
        fs_err::write(&broken, "{").unwrap();
        for (path, result) in [
            (&broken, read_json(&broken)),
            (&broken, create_folder(&broken)),
            (&missing, read_json(&missing)),
            (&missing, write_json(&missing, &0)),
        ] {
            let message = format!("{:#}", result.unwrap_err());
            assert_eq!(message.matches(path.to_str().unwrap()).count(), 1, "{message}");
        }
    }
}
