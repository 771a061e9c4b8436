//! Where a data set keeps its files: as `generate` writes them, or as CLEVR is published.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub struct DataFolder {
    pub scenes: PathBuf,
    pub images: PathBuf,
    pub questions: PathBuf,
}

impl DataFolder {
    pub fn generated(folder: &Path) -> Self {
        Self {
            scenes: folder.join("scenes.json"),
            images: folder.join("images"),
            questions: folder.join("questions.json"),
        }
    }

    /// `split` chooses among the parts of CLEVR. A generated folder has only one. CLEVR's test part
    /// has no scenes file.
    pub fn find(folder: &Path, split: &str) -> Result<Self> {
        let clevr = Self {
            scenes: folder.join(format!("scenes/CLEVR_{split}_scenes.json")),
            images: folder.join("images").join(split),
            questions: folder.join(format!("questions/CLEVR_{split}_questions.json")),
        };
        let is_there =
            |data: &Self| data.scenes.exists() || (split == "test" && data.questions.exists());
        [Self::generated(folder), clevr].into_iter().find(is_there).with_context(|| {
            let published = match split {
                "test" => "questions/CLEVR_test_questions.json".to_owned(),
                _ => format!("scenes/CLEVR_{split}_scenes.json"),
            };
            format!("{} has neither scenes.json nor {published}", folder.display())
        })
    }
}
