//! A program as a tree of modules, each with its heat map, its words and an argument to edit.

use std::sync::Arc;

use leptos::prelude::*;

use super::edits::Edit;
use super::outcome::Outcome;
use super::overlay::overlay;
use super::state::{Page, Request};
use super::steps::words;
use crate::world::attributes::Attribute;

pub fn program_tree(page: Page, outcome: &Arc<Outcome>, place: usize) -> impl IntoView + use<> {
    let reply = &outcome.replies[place];
    view! {
        <div class="tree" role="group" aria-label=format!("Program of {}", reply.title)>
            {branch(page, outcome, place, reply.last_step())}
        </div>
    }
}

/// The run of modules that ends at `end`, after the two branches that feed it, if there are any.
fn branch(page: Page, outcome: &Arc<Outcome>, place: usize, end: usize) -> AnyView {
    let steps = &outcome.replies[place].trace.steps;
    let start = (0..=end).rfind(|&node| steps[node].inputs.len() != 1).unwrap_or(0);
    let feeders = &steps[start].inputs;
    let fork = (!feeders.is_empty()).then(|| {
        let branches = feeders.iter().map(|&input| branch(page, outcome, place, input));
        view! { <div class="fork">{branches.collect_view()}</div> }
    });
    let modules = (start..=end).map(|node| module(page, outcome, place, node)).collect_view();
    view! { <div class="branch">{fork} <ol>{modules}</ol></div> }.into_any()
}

fn module(page: Page, outcome: &Arc<Outcome>, place: usize, node: usize) -> impl IntoView + use<> {
    let (reply, url) = (&outcome.replies[place], outcome.image.url.clone());
    let (step, shown) = (reply.step(node), Arc::clone(reply));
    let marks =
        move || overlay(&format!("step-{place}-{node}"), &shown, node, page.box_method.get());

    // Edits go to the chosen model's program, and once there are some, to its edited twin.
    let is_editable = place == usize::from(outcome.is_edited());
    let alternatives = reply.program.iter().flat_map(|program| program.alternatives(node));
    let arguments: Vec<String> = alternatives.map(|function| function.argument_text()).collect();
    let argument = if is_editable && arguments.len() > 1 {
        let options = arguments.into_iter().map(|argument| {
            view! { <option selected=argument == step.argument>{argument.clone()}</option> }
        });
        let edit = move |event| {
            page.request(Request::Edit(Edit { node, argument: event_target_value(&event) }))
        };
        let name = format!("Argument of step {}", node + 1);
        view! { <select aria-label=name on:change=edit>{options.collect_view()}</select> }
            .into_any()
    } else {
        view! { <span class="argument">{step.argument.clone()}</span> }.into_any()
    };
    let differs = outcome.is_edited()
        && outcome.replies[0].step(node).argument != outcome.replies[1].step(node).argument;

    view! {
        <li class:edited=differs>
            <button
                data-testid="step"
                aria-current=move || (page.step.get() == node).then_some("step")
                on:click=move |_| page.go_to_step(node)
            >
                <span class="module"><b>{node + 1}</b> {short_name(&step.module)}</span>
                <span class="frame"><img src=url alt="" /> {marks}</span>
                {words(&reply.trace.words, step, true)}
            </button>
            {argument}
        </li>
    }
}

/// A function's name without what its argument already says: "filter", "ordinal", "less than".
pub fn short_name(function: &str) -> String {
    let parts = function.split('_').filter(|part| Attribute::ALL.iter().all(|a| a.name() != *part));
    Vec::from_iter(parts).join(" ").replace("filter ", "")
}

/// Ways to make and to undo a contrast pair.
pub fn contrast_buttons(page: Page) -> impl IntoView {
    move || {
        let outcome = page.outcome.get().filter(|outcome| outcome.replies[0].program.is_some())?;
        Some(match outcome.is_edited() {
            true => view! { <button on:click=move |_| page.request(Request::UndoEdits)>"Undo edits"</button> }.into_any(),
            false => {
                let about = "Finds one argument whose change alters the result, and shows both results";
                let find = move |_| page.request(Request::FindContrast);
                view! { <button title=about on:click=find>"Show a contrast"</button> }.into_any()
            }
        })
    }
}
