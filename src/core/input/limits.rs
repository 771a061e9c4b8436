//! How large a file may be. Its size is checked before any of it is read.

use anyhow::{Result, ensure};

/// In megabytes.
#[derive(Clone, Copy)]
pub struct Limit(u64);

impl Limit {
    /// A BMP of 64 megapixels fits.
    pub const IMAGE: Self = Self(300);
    /// CLEVR's training questions have about 700 MB.
    pub const JSON: Self = Self(1000);
    pub const WEIGHTS: Self = Self(1000);
    /// CLEVR's largest scenes file has about 160 MB, and a page has little memory.
    pub const SCENES_IN_A_PAGE: Self = Self(200);
    pub const WEIGHTS_IN_A_PAGE: Self = Self(200);
    pub const LESSON: Self = Self(1);

    pub fn bytes(self) -> u64 {
        self.0 * 1_000_000
    }

    pub fn check(self, bytes: u64) -> Result<()> {
        ensure!(bytes <= self.bytes(), "it is over {} MB, which is the limit", self.0);
        Ok(())
    }
}
