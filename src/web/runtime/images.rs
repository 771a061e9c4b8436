//! Pixels on their way to the screen.

use std::sync::Arc;

use anyhow::{Context, Result};
use gloo_file::Blob;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::input::framing::Framing;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::scene_code;
use web_sys::Url;

use crate::runtime::jobs::Job;
use crate::runtime::network::download;
use crate::runtime::worker;
use crate::state::samples::Sample;
use crate::state::stored_image::StoredImage;

/// A stored image with an address for its decoded pixels, so that the page shows just what the
/// model was given.
#[derive(Clone)]
pub struct Image {
    pub stored: Arc<StoredImage>,
    url: Arc<BlobUrl>,
}

impl Image {
    pub fn new(stored: Arc<StoredImage>) -> Self {
        Self { url: BlobUrl::new(&stored.png, "image/png").into(), stored }
    }

    pub async fn draw(scene: &Scene, width: u32) -> Result<Self> {
        Self::made_by(Job::Draw { scene: scene_code::encode(scene), width }).await
    }

    pub async fn of_sample(sample: &Sample) -> Result<Self> {
        let fetch =
            async || Self::made_by(Job::Decode(download(&sample.path()).await?.into())).await;
        fetch().await.with_context(|| format!("cannot load {}", sample.path()))
    }

    pub async fn covered(&self, covers: &[Bounds], framing: Framing) -> Result<Self> {
        Self::made_by(Job::Cover {
            stored: StoredImage::clone(&self.stored),
            covers: covers.into(),
            framing,
        })
        .await
    }

    async fn made_by(job: Job) -> Result<Self> {
        Ok(Self::new(Arc::new(worker::run(&job, None).await?)))
    }

    /// It stops working when the image's last clone is dropped.
    pub fn url(&self) -> String {
        self.url.0.clone()
    }
}

/// Unlike gloo's, this one may be kept in a signal.
pub struct BlobUrl(pub String);

impl BlobUrl {
    pub fn new(bytes: &[u8], media_type: &str) -> Self {
        let blob = Blob::new_with_options(bytes, Some(media_type));
        Self(Url::create_object_url_with_blob(blob.as_ref()).unwrap_or_default())
    }
}

impl Drop for BlobUrl {
    fn drop(&mut self) {
        Url::revoke_object_url(&self.0).ok();
    }
}
