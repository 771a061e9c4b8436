//! The large image, with whatever is drawn on it.

use leptos::prelude::*;

use crate::lessons::subject::Region;
use crate::runtime::outcome::Reply;
use crate::runtime::page::{Page, RunState};
use crate::state::image_source::{Annotation, ImageSource};
use crate::state::layout::Tool;
use crate::views::box_tool::{BoxKind, BoxLayer};
use crate::views::editor::handles::Handles;
use crate::views::editor::history::Editor;
use crate::views::editor::preview::Preview;
use crate::views::guidance::guidance_view;

/// What the pointer does on the first image.
#[derive(Clone, Copy, PartialEq)]
enum Pointer {
    Explores,
    MovesObjects,
    Draws(BoxKind),
}

#[component]
pub fn Stage(page: Page, editor: Editor) -> impl IntoView {
    let pointer = Memo::new(move |_| match (page.focus.get().tool, &page.config.read().source) {
        _ if page.crop().is_some() => Pointer::Draws(BoxKind::Crop),
        (Tool::Editor, ImageSource::Gallery(_) | ImageSource::Edited(_)) => Pointer::MovesObjects,
        (Tool::Experiment, _) => Pointer::Draws(BoxKind::Cover),
        (Tool::Boxes, ImageSource::Upload(_, Annotation::Boxes(_))) => {
            Pointer::Draws(BoxKind::Truth)
        }
        _ => Pointer::Explores,
    });
    let layer = move || match pointer.get() {
        Pointer::Explores => ().into_any(),
        Pointer::MovesObjects => view! { <Preview page /> <Handles editor /> }.into_any(),
        Pointer::Draws(kind) => view! { <BoxLayer page kind /> }.into_any(),
    };
    let description = Memo::new(move |_| page.config.read().source.description());

    // `place` is 0 for the chosen model and 1 for the reply beside it.
    let frame = move |place: usize| {
        let reply = move || page.outcome_for_image()?.replies.get(place).cloned();
        let url = Memo::new(move |_| {
            // The image before stays only while a quick run replaces it.
            let (source, image) = page.image.get()?;
            let is_due = page.state.get() == RunState::Loading
                || source.has_pixels_of(&page.config.read().source);
            reply().map(|reply| reply.image.url()).or_else(|| is_due.then(|| image.url()))
        });
        let is_vacant =
            move || place == 1 && reply().is_none() && !page.config.read().has_two_runs();
        let chosen = RwSignal::new(None);
        let marks = move || {
            let (reply, step) = (reply()?, page.step());
            if place == 0 && pointer.get() == Pointer::Draws(BoxKind::Crop) {
                return None;
            }
            let overlay = reply.overlay(&format!("stage-{place}"), step, page.box_method());
            let is_free = place == 1 || pointer.get() == Pointer::Explores;
            let guidance = is_free.then(|| guidance_view(&reply, step, chosen));
            let tag = format!("{}, step {}", reply.title, step.min(reply.last_step()) + 1);
            Some(
                view! { <span class="marks" inner_html=overlay></span> {guidance} <span class="tag">{tag}</span> },
            )
        };
        view! {
            <div class="frame" class:vacant=is_vacant>
                {move || url.get().map(|url| view! { <img src=url alt=description draggable="false" /> })}
                {marks}
                {move || is_vacant().then(|| view! { <span class="tag">"An experiment will show here"</span> })}
                {(place == 0).then_some(layer)}
            </div>
        }
    };
    let has_two_frames = Memo::new(move |_| page.has_two_frames());
    let shows_truth = move || {
        let has_them =
            |reply: &Reply| reply.truth.boxes.is_some() && page.step() >= reply.last_step();
        page.outcome.get().is_some_and(|outcome| outcome.replies.iter().any(|it| has_them(it)))
    };
    let shows_true_mask = move || {
        page.outcome.get().is_some_and(|it| it.replies.iter().any(|it| it.true_mask().is_some()))
    };
    let shows_foreign = move || {
        page.outcome
            .get()
            .is_some_and(|it| it.replies.iter().any(|it| !it.trace.foreign.is_empty()))
    };
    let box_name = move || if page.shows_thresholded() { "Paper’s boxes" } else { "Its boxes" };

    view! {
        <figure class="stage" class:subject=move || page.is_subject(Region::Image)>
            {frame(0)}
            {move || has_two_frames.get().then(|| frame(1))}
            <figcaption hidden=move || page.outcome.read().is_none() && !page.is_busy()>
                <span class="key cell" class:heat=move || page.selection().model.capabilities.only_thresholds()>"Where it looks"</span>
                <span class="key predicted">{box_name}</span>
                <span class="key true" hidden=move || !shows_truth()>{move || if shows_true_mask() { "True boxes and outlines" } else { "True boxes" }}</span>
                <span class="key foreign" hidden=move || !shows_foreign()>"Not a known solid"</span>
            </figcaption>
        </figure>
    }
}
