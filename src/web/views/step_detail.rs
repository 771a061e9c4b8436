//! The chosen step, in words.

use leptos::prelude::*;
use reasonscope_models::explanation::Explanation;

use crate::runtime::keyboard_focus::scroll_to;
use crate::runtime::page::Page;
use crate::state::layout::{Panel, Part};

#[component]
pub fn StepDetail(page: Page) -> impl IntoView {
    move || {
        let (outcome, index) = (page.outcome.get()?, page.step());
        if page.hides(Part::Detail) {
            return None;
        }
        let [reply] = &outcome.replies[..] else { return None };
        let step = reply.trace.steps.get(index)?;
        let selected = match step.boxes.len() {
            _ if step.is_softmax => String::new(),
            0 => "Nothing is selected.".to_owned(),
            1 => "One object is selected.".to_owned(),
            count => format!("{count} objects are selected."),
        };
        let Explanation { purpose, about_guidance, .. } = *reply.explanations.get(index)?;
        let open_inspector = move |_| {
            page.focus.write().panel = Panel::Inspector;
            scroll_to("depths");
        };
        Some(view! {
            <div class="detail" data-testid="step-detail">
                <h2 class="module"><b>{index + 1}</b> <span>{step.short_name()}</span> <em>{step.argument.clone()}</em></h2>
                <p>{purpose} " " {selected} " " <small>{about_guidance}</small></p>
                <button class="link" hidden=page.hides(Part::Depth) on:click=open_inspector>"Equations and code"</button>
            </div>
        })
    }
}
