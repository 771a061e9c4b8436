//! The chosen step, in words.

use leptos::prelude::*;
use reasonscope_models::explanation::Explanation;

use crate::runtime::keyboard_focus::scroll_to;
use crate::runtime::page::Page;
use crate::state::layout::{Panel, Part};
use crate::views::step_card::{capsule_mask, shaded};

const ABOUT_CAPSULES: &str = "Several capsules describe each cell of the image. \
    The words decide how much each type of capsule counts.";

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
            _ if step.is_softmax => {
                "The attention sums to one, so it always lies somewhere.".to_owned()
            }
            0 => "Nothing is selected.".to_owned(),
            1 => "One object is selected.".to_owned(),
            count => format!("{count} objects are selected."),
        };
        let Explanation { purpose, about_guidance, .. } = *reply.explanations.get(index)?;
        let aside = match about_guidance {
            Some(hint) => view! { <div><h3>"Guidance"</h3> <small>{hint}</small></div> }.into_any(),
            None => view! { <div title=ABOUT_CAPSULES><h3>"Capsules it uses"</h3> {capsule_mask(reply, step, &[])}</div> }.into_any(),
        };
        let titles =
            step.word_attention.iter().map(|w| Some(format!("{:.0}% of the attention", 100.0 * w)));
        let words = reply.trace.words.iter().zip(step.word_shares()).zip(titles);
        let open_inspector = move |_| {
            page.focus.write().panel = Panel::Inspector;
            scroll_to("depths");
        };
        Some(view! {
            <div class="card detail result" data-testid="step-detail">
                <h2 class="module"><b>{index + 1}</b> {step.short_name()} <em>{step.argument.clone()}</em></h2>
                <button class="link" hidden=page.hides(Part::Depth) on:click=open_inspector>"Equations and code"</button>
                <p>{purpose} " " {selected}</p>
                <div>
                    <h3>"Words it reads"</h3>
                    {shaded(words.map(|((word, share), title)| (word.as_str(), share, title)))}
                </div>
                {aside}
            </div>
        })
    }
}
