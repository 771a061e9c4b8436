//! A command replaces a file that it wrote itself. Any other needs `--force`.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Args;
use reasonscope_core::input::limits::Limit;
use reasonscope_data::files;

#[derive(Args, Clone, Copy)]
pub struct Replacing {
    /// Replace files that this command did not write
    #[arg(long)]
    force: bool,
}

impl Replacing {
    /// `is_own` tells from a file's bytes whether this command wrote it.
    pub fn check(self, path: &Path, is_own: impl FnOnce(&[u8]) -> bool) -> Result<()> {
        ensure!(
            self.force || !path.exists() || holds(path, is_own),
            "{} is there already, and this command did not write it; give --force to replace it",
            path.display()
        );
        Ok(())
    }
}

/// False for a file that cannot be read.
pub fn holds(path: &Path, test: impl FnOnce(&[u8]) -> bool) -> bool {
    files::read(path, Limit::JSON, |bytes| Ok(test(bytes))).unwrap_or(false)
}

/// The name of the command that made a PNG. It goes in a text chunk just before the file's closing one,
/// where no program that saves the picture anew will leave it.
#[derive(Clone, Copy)]
pub struct PngSignature(pub &'static str);

impl PngSignature {
    const CLOSING_CHUNK: usize = 12;

    fn chunk(self) -> Vec<u8> {
        let body = format!("tEXtSoftware\0reasonscope {}", self.0).into_bytes();
        let [length, checksum] = [body.len() as u32 - 4, crc32fast::hash(&body)];
        [&length.to_be_bytes()[..], &body, &checksum.to_be_bytes()].concat()
    }

    pub fn signed(self, png: &[u8]) -> Vec<u8> {
        let (picture, closing) = png.split_at(png.len() - Self::CLOSING_CHUNK);
        [picture, &self.chunk(), closing].concat()
    }

    pub fn is_on(self, file: &[u8]) -> bool {
        file[..file.len().saturating_sub(Self::CLOSING_CHUNK)].ends_with(&self.chunk())
    }
}
