//! The place where the laboratory draws itself, and what the page tells it.

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use reasonscope_core::wording::as_sentence;

use crate::runtime::keyboard_focus::scroll_to;
use crate::runtime::laboratory::Laboratory;
use crate::runtime::page::{FileTask, Page};
use crate::state::layout::Choice;

#[component]
pub fn LaboratoryPlace(page: Page) -> impl IntoView {
    let (place, laboratory) = (NodeRef::<Div>::new(), RwSignal::new_local(None::<Laboratory>));
    let (panel, failure) = (Memo::new(move |_| page.focus.get().panel), RwSignal::new(None));
    let is_loading = StoredValue::new(false);
    let open = move |files, link| {
        page.enqueue(FileTask::FromLaboratory(files, link));
        scroll_to("top");
    };
    // After a failure, opening a panel tries again.
    Effect::new(move || {
        let (is_wanted, parent) = (panel.get().is_in_laboratory(), place.get());
        let Some(parent) = parent.filter(|_| is_wanted && !is_loading.get_value()) else { return };
        is_loading.set_value(true);
        failure.set(None);
        spawn_local(async move {
            let loaded = Laboratory::load(&parent, open).await;
            is_loading.set_value(loaded.is_ok());
            match loaded {
                Ok(loaded) => laboratory.set(Some(loaded)),
                Err(error) => {
                    failure.set(Some(as_sentence(&error.context("cannot load the laboratory"))))
                }
            }
        });
    });
    Effect::new(move || {
        let Some(laboratory) = laboratory.get() else { return };
        laboratory.show(panel.get().name());
        let own =
            page.own_models.get().into_iter().filter(|model| !model.capabilities.reads_photos);
        own.for_each(|model| laboratory.offer_model(model));
        if !page.for_laboratory.read().is_empty() {
            laboratory.take(page.for_laboratory.write_untracked().drain(..).collect());
        }
    });
    let waiting = move || {
        match failure.get() {
        Some(failure) => view! { <p class="notice" role="alert">{failure}</p> }.into_any(),
        None => view! { <p class="hint" hidden=move || laboratory.read().is_some()>"Fetching the laboratory…"</p> }.into_any(),
    }
    };
    view! { <div class="laboratory" hidden=move || !panel.get().is_in_laboratory()>{waiting} <div node_ref=place></div></div> }
}
