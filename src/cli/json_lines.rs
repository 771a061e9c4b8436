//! Files with one JSON value a line.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use reasonscope_data::files;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::replacing::Replacing;

/// The lines that are not blank, each with its number.
pub fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let parse = |(number, line)| {
        serde_json::from_str(line)
            .with_context(|| format!("cannot read line {number} of {}", path.display()))
    };
    numbered(&files::read_text(path)?).map(parse).collect()
}

/// Before the work is done. A command knows its own file by the `format` and the `field` of every line.
pub fn check_writable(path: &Path, field: &str, replacing: Replacing) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "cannot write {}: its folder is missing",
        path.display()
    );
    replacing.check(path, |file| {
        let is_own = |line: Value| line["format"].is_u64() && line.get(field).is_some();
        serde_json::Deserializer::from_slice(file).into_iter().all(|line| line.is_ok_and(is_own))
    })
}

pub fn write(path: &Path, lines: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
    let mut text = String::new();
    lines.into_iter().for_each(|line| text.extend([line.as_ref(), "\n"]));
    files::write_atomically(path, text.as_bytes())
}
