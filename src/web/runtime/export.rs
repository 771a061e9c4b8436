//! The result as files to take away.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use leptos::prelude::*;
use reasonscope_core::figure::{self, PNG_SCALE, Strip};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlAnchorElement, HtmlCanvasElement, HtmlImageElement};

use crate::runtime::images::BlobUrl;
use crate::runtime::outcome::{Outcome, Reply};
use crate::state::layout::BoxMethod;

const SVG: &str = "image/svg+xml";
/// A browser may ask where to save a file before it reads it.
const TIME_TO_SAVE: std::time::Duration = std::time::Duration::from_secs(60);
const TIME_TO_DECODE: std::time::Duration = std::time::Duration::from_millis(300);

#[derive(Clone, Copy)]
pub enum Export {
    Steps(Format),
    /// At this step.
    Diagram(Format, usize),
    /// The trace of the reply at this place.
    Json(usize),
}

#[derive(Clone, Copy)]
pub enum Format {
    Png,
    Svg,
}

pub async fn export(outcome: &Outcome, method: BoxMethod, what: Export) -> Result<()> {
    let (name, svg, format) = match what {
        Export::Steps(format) => ("steps", steps(outcome, method), format),
        Export::Diagram(format, step) => ("diagram", diagram(outcome, method, step), format),
        Export::Json(place) => {
            let trace = serde_json::to_vec(&outcome.replies[place].trace_with(method))?;
            download("trace.json", &trace, "application/json");
            return Ok(());
        }
    };
    match format {
        Format::Svg => download(&format!("{name}.svg"), svg.as_bytes(), SVG),
        Format::Png => {
            let url = png_url(&svg).await;
            let url = url.map_err(|_| anyhow!("this browser cannot draw the PNG; save the SVG"))?;
            save_as(&format!("{name}.png"), &url);
        }
    }
    Ok(())
}

fn steps(outcome: &Outcome, method: BoxMethod) -> String {
    let traces = Vec::from_iter(outcome.replies.iter().map(|reply| reply.trace_with(method)));
    let strips =
        outcome.replies.iter().zip(&traces).enumerate().map(|(place, (reply, trace))| Strip {
            title: reply.title,
            trace,
            size: reply.image.stored.size(),
            png: &reply.image.stored.png,
            thresholding: method.thresholding(reply.model),
            truth: reply.truth.boxes.as_deref(),
            notes: notes(outcome, place),
        });
    figure::svg(&outcome.config.question, &Vec::from_iter(strips))
}

fn diagram(outcome: &Outcome, method: BoxMethod, step: usize) -> String {
    let url = |reply: &Arc<Reply>| {
        format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&reply.image.stored.png))
    };
    let urls = Vec::from_iter(outcome.replies.iter().map(url));
    let parts = outcome.replies.iter().zip(&urls).zip(["first", "second"]);
    let drawings = parts.map(|((reply, url), id)| reply.drawing([id, url], step, method));
    crate::diagram::svg::file(&outcome.config.question, &Vec::from_iter(drawings))
}

fn notes(outcome: &Outcome, place: usize) -> Vec<String> {
    let experiment = (place == 1 && outcome.has_experiment())
        .then(|| outcome.config.experiment.summary(&outcome.replies[0].trace.words));
    let truth =
        outcome.replies[place].true_answer().map(|it| format!("The true answer is {}.", it.text));
    experiment.into_iter().chain(truth).collect()
}

pub fn download(name: &str, bytes: &[u8], media_type: &str) {
    let url = BlobUrl::new(bytes, media_type);
    save_as(name, &url.0);
    set_timeout(move || drop(url), TIME_TO_SAVE);
}

fn save_as(name: &str, url: &str) {
    if let Ok(anchor) =
        document().create_element("a").map(JsCast::unchecked_into::<HtmlAnchorElement>)
    {
        anchor.set_href(url);
        anchor.set_download(name);
        anchor.click();
    }
}

async fn png_url(svg: &str) -> Result<String, JsValue> {
    let (source, image) = (BlobUrl::new(svg.as_bytes(), SVG), HtmlImageElement::new()?);
    image.set_src(&source.0);
    JsFuture::from(image.decode()).await?;
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    let [width, height] = [image.width(), image.height()].map(|side| side as f32 * PNG_SCALE);
    canvas.set_width(width as u32);
    canvas.set_height(height as u32);
    let context: CanvasRenderingContext2d =
        canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    let draw = || {
        let [width, height] = [width, height].map(f64::from);
        context.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width, height)
    };
    // Older Safari begins to decode the pictures inside an SVG only when it first draws it.
    draw()?;
    let (wake, sleep) = futures_channel::oneshot::channel();
    set_timeout(move || wake.send(()).unwrap_or_default(), TIME_TO_DECODE);
    sleep.await.ok();
    draw()?;
    canvas.to_data_url()
}
