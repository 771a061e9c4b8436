//! The tabs under the image, and the two panels that are small enough to live here.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::runtime::images::{BlobUrl, Image};
use crate::runtime::page::{FileTask, Page};
use crate::state::gallery;
use crate::state::image_source::{Annotation, ImageSource};
use crate::state::layout::{Choice, Part, Tool};
use crate::state::samples::{SAMPLES, Sample};
use crate::views::box_choice::BoxChoice;
use crate::views::box_tool::{BoxKind, box_buttons};
use crate::views::crop::crop_button;
use crate::views::editor::history::Editor;
use crate::views::editor::panel::EditorPanel;
use crate::views::experiments::ExperimentPanel;
use crate::views::widgets::{chosen_files, file_button};

const THUMBNAIL_WIDTH: u32 = 132;

#[component]
pub fn Tools(page: Page, editor: Editor) -> impl IntoView {
    let open = Memo::new(move |_| page.focus.get().tool);
    let tabs = Tool::all().map(|tool| {
        let choose = move |_| page.focus.update(|focus| focus.tool = tool);
        view! { <button aria-expanded=move || (open.get() == tool).to_string() on:click=choose>{tool.title()}</button> }
    });
    let panel = move || match open.get() {
        Tool::Images => ().into_any(),
        Tool::Editor => view! { <EditorPanel editor /> }.into_any(),
        Tool::Experiment => view! { <ExperimentPanel page /> }.into_any(),
        Tool::Boxes => {
            view! { <div class="panel"><BoxChoice page /> <TruthChoice page /></div> }.into_any()
        }
    };
    view! {
        <div class="tools" hidden=move || page.hides(Part::Tools)>
            <div class="tabs">{tabs.collect_view()}</div>
            // Always there, since scripts rely on its file input being the first.
            <div hidden=move || open.get() != Tool::Images><Gallery page /></div>
            {panel}
        </div>
    }
}

#[component]
fn Gallery(page: Page) -> impl IntoView {
    let thumbnails = RwSignal::new(Vec::<Image>::new());
    // The large image is drawn first.
    let has_image = Memo::new(move |_| page.image.read().is_some());
    Effect::new(move || {
        if has_image.get() {
            spawn_local(async move {
                for scene in gallery::SCENES.iter() {
                    let Ok(image) = Image::draw(scene, THUMBNAIL_WIDTH).await else { return };
                    thumbnails.write().push(image);
                }
            });
        }
    });
    let thumbnail = move |source: ImageSource, label: String, url: Memo<Option<String>>| {
        let own = source.clone();
        let choose = move |_| {
            page.show(own.clone());
            page.ask(own.suggestions()[0].to_owned(), None);
        };
        view! {
            <button aria-label=label aria-pressed=move || (page.config.read().source == source).to_string() on:click=choose>
                {move || url.get().map(|url| view! { <img src=url alt="" /> })}
            </button>
        }
    };
    let scene = move |index: usize| {
        let url = Memo::new(move |_| thumbnails.read().get(index).map(Image::url));
        thumbnail(ImageSource::Gallery(index), format!("Scene {}", index + 1), url)
    };
    // The first answer does not wait for these.
    let photo = move |(index, sample): (usize, &'static Sample)| {
        let url = Memo::new(move |_| {
            page.last_answered.read().is_some().then(|| sample.thumbnail_path())
        });
        thumbnail(ImageSource::Sample(index), format!("Photo: {}", sample.name), url)
    };
    let credit =
        move || Some(view! { <p class="hint">{page.config.read().source.sample()?.credit}</p> });
    let upload = move |event| page.enqueue(FileTask::Files(chosen_files(&event)));
    let own_image = move |file: web_sys::File| {
        let (name, url) = (
            file.name(),
            BlobUrl(web_sys::Url::create_object_url_with_blob(&file).unwrap_or_default()),
        );
        let (label, address) = (name.clone(), url.0.clone());
        on_cleanup(move || drop(url));
        let is_shown = move || page.config.read().source.upload().is_some_and(|it| it.name == name);
        view! {
            <button aria-label=label.clone() title=label aria-pressed=move || is_shown().to_string() on:click=move |_| page.enqueue(FileTask::Image(file.clone()))>
                <img src=address alt="" loading="lazy" />
            </button>
        }
    };
    view! {
        <div class="gallery" role="group" aria-label="Choose an image">
            {(0..gallery::SCENES.len()).map(scene).collect_view()}
            {SAMPLES.iter().enumerate().map(photo).collect_view()}
            <label class="upload file">
                <input type="file" accept="image/*,.json,.jsonl,.safetensors,.checkpoint" multiple on:change=upload />
                <strong>"Upload an image"</strong>
                <small>"or drop or paste one"</small>
            </label>
        </div>
        <div class="gallery own" role="group" aria-label="Your images" hidden=move || page.own_images.read().is_empty()>
            {move || page.own_images.get().into_iter().map(own_image).collect_view()}
        </div>
        <p class="hint" hidden=move || page.config.read().source.upload().is_none()>
            "Your image stays on this device, and the link leaves it out. " {crop_button(page)}
        </p>
        {credit}
    }
}

#[component]
fn TruthChoice(page: Page) -> impl IntoView {
    // None for a scene of the page's own.
    let has_scene = Memo::new(move |_| {
        page.config.with(|config| config.source.upload().map(|_| config.source.scene().is_some()))
    });
    let forget = move |_| {
        page.change(|config| {
            if let ImageSource::Upload(_, annotation) = &mut config.source {
                *annotation = Annotation::Boxes(Vec::new());
            }
        })
    };
    let take = move |file| page.enqueue(FileTask::Files(vec![file]));
    move || {
        match has_scene.get() {
        None => view! {
            <p class="hint">
                "The gallery’s rendered scenes are known, so their true boxes are exact. For an image of your own, "
                "you can draw them here or bring a scenes file."
            </p>
        }
        .into_any(),
        Some(true) => view! {
            <div class="row">
                <p class="hint">"The truth comes from your scenes file."</p>
                <button on:click=forget>"Forget it"</button>
            </div>
        }
        .into_any(),
        Some(false) => view! {
            <p class="hint">"Drag on the image to box what the answer should rest on, or bring a CLEVR scenes file."</p>
            <div class="row">
                {file_button("Use a scenes file", ".json", take)}
                {box_buttons(page, BoxKind::Truth)}
            </div>
        }
        .into_any(),
    }
    }
}
