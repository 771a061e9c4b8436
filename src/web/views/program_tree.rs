//! A program as a tree of modules, each with its heat map, its words and an argument to edit.

use std::sync::Arc;

use leptos::prelude::*;
use reasonscope_engine::experiment::Edit;

use crate::runtime::outcome::Outcome;
use crate::runtime::page::{Page, Request};
use crate::views::step_card::{box_score, step_button};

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
    let (reply, step) = (&outcome.replies[place], outcome.replies[place].step(node));

    // Edits go to the chosen model's program, and in an experiment to that run's.
    let is_editable = place == usize::from(outcome.has_experiment());
    let alternatives = reply.program().into_iter().flat_map(|program| program.alternatives(node));
    let arguments: Vec<String> = alternatives.map(|function| function.argument_text()).collect();
    let argument = if is_editable && arguments.len() > 1 {
        let options = arguments.into_iter().map(|argument| {
            view! { <option prop:selected=argument == step.argument>{argument.clone()}</option> }
        });
        let edit = move |event| {
            page.experiment(|experiment| {
                experiment.edits.retain(|earlier| earlier.node != node);
                experiment.edits.push(Edit { node, argument: event_target_value(&event) });
            })
        };
        let name = format!("Argument of step {}", node + 1);
        view! { <select id=format!("argument-{node}") aria-label=name on:change=edit>{options.collect_view()}</select> }
            .into_any()
    } else {
        view! { <span class="argument">{step.argument.clone()}</span> }.into_any()
    };
    let is_edited = outcome.config.experiment.edits.iter().any(|edit| edit.node == node);
    let letters = format!("--letters: {}", step.argument.len().max(step.short_name().len()));

    view! { <li class:edited=is_edited style=letters>{step_button(page, reply, [place, node], box_score(page, reply, node))} {argument}</li> }
}

pub fn contrast_button(page: Page) -> impl IntoView {
    let is_hidden = move || {
        page.outcome.get().is_none_or(|o| o.replies[0].program().is_none() || o.has_experiment())
    };
    let about = "Finds one argument whose change alters the result, and shows both results";
    let find = move |_| page.request(Request::FindContrast);
    view! { <button class="contrast" hidden=is_hidden title=about on:click=find>"Show a contrast"</button> }
}
