//! The strip of reasoning steps.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;

use crate::runtime::outcome::Outcome;
use crate::runtime::page::Page;
use crate::state::layout::Part;
use crate::views::program_tree::{contrast_button, program_tree};
use crate::views::step_card::{box_score, capsule_mask, scores_steps, step_button};

const PLAYBACK_PACE: Duration = Duration::from_millis(1500);

#[component]
pub fn StepStrip(page: Page) -> impl IntoView {
    play_when_asked(page);
    let toggle_playback = move |_| {
        if !page.playing.get() && page.step() == page.last_step() {
            page.show_step(0);
        }
        page.playing.update(|playing| *playing = !*playing);
    };
    let rows = move || {
        let outcome = page.outcome.get()?;
        Some((0..outcome.replies.len()).map(|place| row(page, &outcome, place)).collect_view())
    };
    let guidance = move || {
        let outcome = page.outcome.get()?;
        let first = &outcome.replies[0];
        let used = match &outcome.replies[..] {
            _ if first.program.is_some() => {
                "Change an argument to run the program again.".to_owned()
            }
            [_] => format!(
                "It finished after {} of its {} steps.",
                first.last_step() + 1,
                first.trace.steps.len()
            ),
            _ => "Each run has a row.".to_owned(),
        };
        let scored =
            (first.truth.boxes.as_ref().filter(|_| scores_steps(page) && first.program.is_none()))
                .map_or("", |_| "Scores are against the answer’s true boxes.");
        Some(format!("{used} Click a step, or use the arrow keys. {scored}"))
    };

    view! {
        <section class="steps result" aria-label="Reasoning steps" hidden=move || page.hides(Part::Steps)>
            <div class="toolbar">
                <h2>"How it got there"</h2>
                <p>{guidance}</p>
                {contrast_button(page)}
                <button aria-label="Previous step" on:click=move |_| page.move_by(-1)>"←"</button>
                <button class="play" on:click=toggle_playback>
                    {move || if page.playing.get() { "Pause" } else { "Play" }}
                </button>
                <button aria-label="Next step" on:click=move |_| page.move_by(1)>"→"</button>
            </div>
            <div class="rows">{rows}</div>
        </section>
    }
}

fn play_when_asked(page: Page) {
    Effect::new(move || {
        let (step, last) = (page.step(), page.last_step());
        if !page.playing.get() {
            return;
        }
        let advance = move || {
            page.show_step((step + 1).min(last));
            page.playing.set(step + 1 < last);
        };
        if let Ok(timer) = set_timeout_with_handle(advance, PLAYBACK_PACE) {
            on_cleanup(move || timer.clear());
        }
    });
}

fn row(page: Page, outcome: &Arc<Outcome>, place: usize) -> impl IntoView + use<> {
    let reply = &outcome.replies[place];
    let steps = if reply.program.is_some() {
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
