//! Crops an upload, and proposes to where it is a figure with scenes in it.

use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;

use crate::runtime::keyboard_focus::focus_on;
use crate::runtime::page::{FileTask, Page};

/// Starts from the first panel, or else from the middle of the image.
pub fn crop_button(page: Page) -> impl IntoView {
    let start = move |_| {
        let size = page.config.read().source.upload().map(|upload| upload.stored.size());
        let middle = size.map(|size| Bounds([1, 1, 2, 2]).scaled([4, 4], size));
        focus_on("box-0".to_owned());
        page.set_crop(page.panels().first().copied().or(middle));
    };
    view! { <button on:click=start>"Crop it"</button> }
}

#[component]
pub fn CropOffer(page: Page) -> impl IntoView {
    let is_shown = Memo::new(move |_| page.crop().is_some());
    let accept = move |_| {
        let upload = page.config.read().source.upload().cloned();
        if let Some((upload, bounds)) = upload.zip(page.crop()) {
            page.enqueue(FileTask::Crop(upload, bounds));
        }
    };
    let next = move |_| {
        let panels = page.panels();
        let place = panels.iter().position(|&panel| Some(panel) == page.crop());
        page.set_crop(panels.get(place.map_or(0, |place| (place + 1) % panels.len())).copied());
    };
    let finding = move || match page.panels().len() {
        0 => "Choose a part of your image.".to_owned(),
        1 => "This image seems to have a scene in one part of it.".to_owned(),
        count => format!("This image seems to have {count} scenes in it."),
    };
    move || {
        is_shown.get().then(|| view! {
            <div class="card offer" data-testid="crop-offer">
                <p><strong>{finding}</strong> " Drag the frame or its dot, or draw another. Back undoes a crop."</p>
                <div class="row">
                    <button class="primary" on:click=accept>"Crop to the frame"</button>
                    <button hidden=move || page.panels().get(1).is_none() on:click=next>"Next scene"</button>
                    <button on:click=move |_| page.set_crop(None)>"Keep it whole"</button>
                </div>
            </div>
        })
    }
}
