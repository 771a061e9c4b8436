//! The pinned question, and a model's steps on it.

use gloo_file::{Blob, ObjectUrl};
use leptos::prelude::*;
use reasonscope_data::clevr::camera::{HEIGHT, WIDTH};

use crate::work::pin::{ID, Pin, Snapshot};

#[derive(Clone, Copy)]
pub struct Pinned {
    pub pin: RwSignal<Pin>,
    picture: RwSignal<ObjectUrl, LocalStorage>,
}

/// A model's snapshot or its refusal, with the question that it is about.
pub type Shown = Option<(Pin, Result<Snapshot, String>)>;

fn picture_of(pin: &Pin) -> ObjectUrl {
    Blob::new_with_options(&*pin.picture().png(), Some("image/png")).into()
}

impl Pinned {
    pub fn new() -> Self {
        let pin = Pin::new(0);
        Self { picture: RwSignal::new_local(picture_of(&pin)), pin: RwSignal::new(pin) }
    }

    pub fn form(self) -> AnyView {
        let Self { pin, picture } = self;
        let next = move |_| {
            let next = Pin::new(pin.read_untracked().scene + 1);
            picture.set(picture_of(&next));
            pin.set(next);
        };
        let ask = move |event| pin.write().question = event_target_value(&event);
        view! {
            <div class="pin">
                <label class="field"><span>"Pinned question"</span> <input type="text" prop:value=move || pin.read().question.clone() on:change=ask /></label>
                <button on:click=next>"Another scene"</button>
            </div>
        }
        .into_any()
    }

    /// The scene alone, until `shown` is about the pinned question. `id` must be unique in the page.
    pub fn steps(self, id: String, shown: Signal<Shown>) -> AnyView {
        let current =
            Memo::new(move |_| shown.get().filter(|it| it.0 == *self.pin.read()).map(|it| it.1));
        let snapshot = Memo::new(move |_| current.get()?.ok());
        // Frames stay as their marks change, so that the picture does not flicker.
        let count = Memo::new(move |_| snapshot.read().as_ref().map_or(1, |it| it.steps.len()));
        let frame = move |index: usize| {
            let step = move || snapshot.read().as_ref().and_then(|it| it.steps.get(index).cloned());
            let id = format!("{id}-{index}");
            let marks = move || {
                let marks = step().unwrap_or_default().1.replace(ID, &id);
                format!(r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" aria-hidden="true">{marks}</svg>"#)
            };
            view! {
                <li>
                    <span class="frame"><img src=move || self.picture.read().to_string() alt="The pinned scene" /> <span class="marks" inner_html=marks></span></span>
                    {move || step().map(|step| step.0)}
                </li>
            }
        };
        let answer = move || match current.get() {
            None => ().into_any(),
            Some(Err(refusal)) => view! { <p class="notice">{refusal}</p> }.into_any(),
            Some(Ok(Snapshot { answer, verdict, warnings, .. })) => {
                let verdict = verdict.map(|(truth, is_right)| match is_right {
                    true => view! { <span class="is-right">" ✓ Right"</span> }.into_any(),
                    false => view! { <span class="is-wrong">{format!(" ✗ It is {truth}")}</span> }
                        .into_any(),
                });
                view! { <p>"It answers " <strong data-testid="pinned-answer">{answer}</strong> {verdict} " " <span class="hint">{warnings.join(" ")}</span></p> }.into_any()
            }
        };
        view! { <ol class="pinned-steps">{move || (0..count.get()).map(&frame).collect_view()}</ol> {answer} }.into_any()
    }
}
