//! The reasoning: the strip of steps, and under it the chosen one in words and in the diagram.

use std::sync::Arc;

use leptos::prelude::*;

use crate::lessons::subject::Region;
use crate::runtime::outcome::Outcome;
use crate::runtime::page::Page;
use crate::runtime::steps::play_when_asked;
use crate::state::layout::{Panel, Part};
use crate::views::diagram::Diagram;
use crate::views::program_tree::{contrast_button, program_tree};
use crate::views::step_card::{box_score, capsule_mask, scores_steps, step_button};
use crate::views::step_detail::StepDetail;

#[component]
pub fn Reasoning(page: Page) -> impl IntoView {
    play_when_asked(page);
    let rows = move || {
        let outcome = page.outcome.get()?;
        Some((0..outcome.replies.len()).map(|place| row(page, &outcome, place)).collect_view())
    };
    let guidance = move || {
        let outcome = page.outcome.get()?;
        let first = &outcome.replies[0];
        Some(match first.program() {
            Some(_) => "Change an argument to run the program again.",
            None if scores_steps(page) && first.truth.boxes.is_some() => {
                "Each step’s boxes are scored against the answer’s true ones."
            }
            None => "Choose a step, or a block to see its numbers.",
        })
    };
    // A lesson that turns to the steps may scroll the question box away.
    let question = move || {
        let outcome = page.outcome.get().filter(|_| page.is_subject(Region::Steps))?;
        Some(view! { <q>{outcome.config.question.clone()}</q> })
    };
    let is_hidden = move || page.hides(Part::Steps);
    let is_empty = move || {
        let is_left_out =
            is_hidden() && page.hides(Part::Detail) && page.focus.get().panel != Panel::Diagram;
        is_left_out || (page.outcome.read().is_none() && !page.is_busy())
    };

    view! {
        <section class="reasoning card result" aria-label="Reasoning" hidden=is_empty>
            <div class="steps" hidden=is_hidden class:subject=move || page.is_subject(Region::Steps)>
                <div class="toolbar">
                    <h2>"How it got there"</h2>
                    <p>{guidance}</p>
                    {contrast_button(page)}
                    <button aria-label="Previous step" on:click=move |_| page.move_by(-1)>"←"</button>
                    <button class="play" on:click=move |_| page.play_or_pause()>
                        {move || if page.playing.get() { "Pause" } else { "Play" }}
                    </button>
                    <button aria-label="Next step" on:click=move |_| page.move_by(1)>"→"</button>
                </div>
                {question}
                <div class="rows">{rows}</div>
            </div>
            <StepDetail page />
            <Diagram page />
        </section>
    }
}

fn row(page: Page, outcome: &Arc<Outcome>, place: usize) -> impl IntoView + use<> {
    let reply = &outcome.replies[place];
    let steps = if reply.program().is_some() {
        program_tree(page, outcome, place).into_any()
    } else {
        let cards = (0..=reply.last_step()).map(|index| card(page, outcome, place, index));
        view! { <ol aria-label=format!("Steps of {}", reply.title)>{cards.collect_view()}</ol> }
            .into_any()
    };
    view! { <h3>{reply.title}</h3> {steps} }
}

fn card(page: Page, outcome: &Arc<Outcome>, place: usize, index: usize) -> impl IntoView + use<> {
    let reply = &outcome.replies[place];
    let mask = capsule_mask(reply, reply.step(index), outcome.capsules_off(place));
    let extras = view! { {box_score(page, reply, index)} {mask} }.into_any();
    view! { <li>{step_button(page, reply, [place, index], extras)}</li> }
}
