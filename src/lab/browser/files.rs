//! Fetching, making and saving files.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gloo_file::ObjectUrl;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{File, HtmlAnchorElement, RequestCache};

/// A browser may ask where to save a file before it reads it.
const TIME_TO_SAVE: Duration = Duration::from_secs(60);

pub async fn fetch(address: &str) -> Result<Vec<u8>> {
    let fetch = async || {
        let request = gloo_net::http::Request::get(address).cache(RequestCache::NoCache);
        let response = request.send().await.ok().context("the server cannot be reached")?;
        ensure!(response.ok(), "the server answered {}", response.status());
        Ok(response.binary().await?)
    };
    fetch().await.with_context(|| format!("cannot load {address}"))
}

pub fn file(name: &str, bytes: &[u8]) -> File {
    AsRef::<File>::as_ref(&gloo_file::File::new(name, bytes)).clone()
}

pub fn save(file: File) {
    let (name, url) = (file.name(), ObjectUrl::from(gloo_file::File::from(file)));
    if let Ok(anchor) =
        document().create_element("a").map(JsCast::unchecked_into::<HtmlAnchorElement>)
    {
        anchor.set_href(&url);
        anchor.set_download(&name);
        anchor.click();
    }
    set_timeout(move || drop(url), TIME_TO_SAVE);
}
