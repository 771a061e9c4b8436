//! The photo encoder on a backend.

use anyhow::Result;

use crate::gpu::{Gpu, GpuTower};
use crate::input::square::Square;
use crate::models::photo::checkpoint::Tensors;
use crate::models::photo::tower::{Heads, PhotoEncoding, Sizes, Tower, patches};

/// Its weights are large, so they are kept on one side only.
pub enum PhotoEye {
    Cpu(Box<Tower>),
    Gpu(Box<GpuTower>),
}

impl PhotoEye {
    pub async fn open(mut tensors: Tensors, gpu: Option<&Gpu>) -> Result<Self> {
        let tower = Tower::load(&mut tensors, Sizes::BASE)?;
        Ok(match gpu {
            Some(gpu) => Self::Gpu(GpuTower::new(gpu, tower).await.into()),
            None => Self::Cpu(tower.into()),
        })
    }

    /// One photo at a time on a GPU. `progress` hears the share that is done.
    pub async fn encode(&self, square: &Square, progress: impl Fn(f32)) -> Result<PhotoEncoding> {
        Ok(PhotoEncoding::from_heads(&self.heads(patches(square), progress).await?))
    }

    pub async fn heads(&self, patches: Vec<f32>, progress: impl Fn(f32)) -> Result<Heads> {
        match self {
            Self::Cpu(tower) => Ok(tower.forward(patches, progress).await),
            Self::Gpu(tower) => tower.forward(&patches, progress).await,
        }
    }
}
