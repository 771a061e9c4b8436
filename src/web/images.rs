//! Pixels on their way to the screen.

use std::sync::Arc;

use gloo_file::Blob;
use web_sys::Url;

use crate::input::picture::Picture;

const LONGEST_SIDE: u32 = 1440;

/// A picture with an address for its decoded pixels, so that the page shows just what the model
/// was given.
#[derive(Clone)]
pub struct Image {
    pub picture: Arc<Picture>,
    url: Arc<BlobUrl>,
}

impl Image {
    pub fn new(picture: Arc<Picture>) -> Self {
        Self { url: BlobUrl::new(&picture.png(LONGEST_SIDE), "image/png").into(), picture }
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
