//! The chosen step, in words.

use leptos::prelude::*;

use super::state::Page;
use super::steps::{capsule_mask, shaded};
use super::widgets::once_drawn;
use crate::classroom::layout::{Depth, Part};
use crate::models::config::Model;
use crate::world::program::Function;

const ABOUT_CAPSULES: &str = "Several capsules describe each cell of the image. \
    The words decide how much each type of capsule counts.";
const ABOUT_GUIDANCE: &str = "Point at an object to see how much it heeds each other one here.";
const ABOUT_NO_GUIDANCE: &str = "IEP has none: each object heeds all others alike.";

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
            0 => "Nothing is selected.".to_owned(),
            1 => "One object is selected.".to_owned(),
            count => format!("{count} objects are selected."),
        };
        let (about, aside) =
            match reply.program.as_ref().map(|program| program.nodes()[index].function) {
                Some(function) => {
                    let hint =
                        if reply.model == Model::Iep { ABOUT_NO_GUIDANCE } else { ABOUT_GUIDANCE };
                    (
                        module_purpose(function),
                        view! { <div><h3>"Guidance"</h3> <small>{hint}</small></div> }.into_any(),
                    )
                }
                None => {
                    let mask = capsule_mask(reply, step);
                    (
                    purpose(&step.module),
                    view! { <div title=ABOUT_CAPSULES><h3>"Capsules it uses"</h3> {mask}</div> }
                        .into_any(),
                )
                }
            };
        let titles =
            step.word_attention.iter().map(|w| Some(format!("{:.0}% of the attention", 100.0 * w)));
        let words = reply.trace.words.iter().zip(step.word_shares()).zip(titles);
        let open_hood = move |_| {
            page.focus.write().depth = Depth::Hood;
            once_drawn("depths".to_owned(), |depths| depths.scroll_into_view());
        };
        Some(view! {
            <div class="card detail result" data-testid="step-detail">
                <h2 class="module"><b>{index + 1}</b> {step.short_name()} <em>{step.argument.clone()}</em></h2>
                <button class="link" hidden=page.hides(Part::Depth) on:click=open_hood>"Equations and code"</button>
                <p>{about} " " {selected}</p>
                <div>
                    <h3>"Words it reads"</h3>
                    {shaded(words.map(|((word, share), title)| (word.as_str(), share, title)))}
                </div>
                {aside}
            </div>
        })
    }
}

fn purpose(module: &str) -> &'static str {
    match module {
        "find" => "Searches the whole image for what the words describe.",
        "transform" => "Moves from the selected object to those related to it.",
        "filter" => "Keeps the part of the selection that fits the words.",
        "and" => "Keeps what the last two selections have in common.",
        "or" => "Joins the last two selections.",
        "scene" => "Selects every object.",
        "answer" => "Reads the answer off the selection.",
        "compare" => "Compares the last two selections.",
        "read" => "Selects what fits the words and the memory, and writes it into the memory.",
        _ => "Leaves everything as it is.",
    }
}

fn module_purpose(function: Function) -> &'static str {
    use Function::*;
    match function {
        Scene => "Selects every object.",
        Filter(_) => "Keeps the selected objects that fit its argument.",
        Exclude(_) => "Drops the selected objects that fit its argument.",
        Visible(_) => "Keeps the selected objects that are, or are not, hidden by another.",
        Unique => "Hands on the one object that “the” promises.",
        Relate(_) => "Moves from the selected object to all on one side of it.",
        Same(_) => "Moves from the selected object to the others that match it.",
        Ordinal(..) => "Counts the selected objects from one side, and keeps one.",
        Extreme(_) => "Keeps the selected object that is farthest to one side.",
        Nearest => "Of its second selection, keeps the object closest to its first.",
        Union => "Joins its two selections.",
        Intersect => "Keeps what its two selections have in common.",
        Count => "Counts the selection.",
        Exist => "Checks whether anything is selected.",
        Query(_) => "Reads an attribute off the selected object.",
        All(_) => "Checks whether every selected object fits its argument.",
        Alike(_) => "Checks whether the selected objects agree in an attribute.",
        Commonest(_) => "Finds the value that most of the selected objects have.",
        Equal(_) => "Compares two objects’ attributes.",
        EqualInteger | LessThan | GreaterThan => "Compares two counts.",
    }
}
