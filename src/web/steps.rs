//! The strip of reasoning steps, and the chosen one in detail.

use std::time::Duration;

use leptos::prelude::*;

use super::overlay::overlay;
use super::state::{Outcome, Page};
use crate::trace::Step;

const PLAYBACK_PACE: Duration = Duration::from_millis(1500);
const ABOUT_CAPSULES: &str = "Several capsules describe each cell of the image. \
    The words decide how much each type of capsule counts.";

#[component]
pub fn StepStrip(page: Page) -> impl IntoView {
    play_when_asked(page);
    let toggle_playback = move |_| {
        if !page.playing.get() && page.step.get() == page.last_step() {
            page.step.set(0);
        }
        page.playing.update(|playing| *playing = !*playing);
    };
    let cards = move || {
        let outcome = page.outcome.get()?;
        Some((0..=page.last_step()).map(|index| card(page, &outcome, index)).collect_view())
    };
    let idle_steps = move || {
        let total = page.outcome.get()?.trace.steps.len();
        let used = page.last_step() + 1;
        Some(format!("It needed {used} of its {total} steps. Click one, or use the arrow keys."))
    };

    view! {
        <section class="steps result" aria-label="Reasoning steps">
            <div class="toolbar">
                <h2>"How it got there"</h2>
                <p>{idle_steps}</p>
                <button aria-label="Previous step" on:click=move |_| page.move_by(-1)>"←"</button>
                <button class="play" on:click=toggle_playback>
                    {move || if page.playing.get() { "Pause" } else { "Play" }}
                </button>
                <button aria-label="Next step" on:click=move |_| page.move_by(1)>"→"</button>
            </div>
            <ol>{cards}</ol>
        </section>
    }
}

fn play_when_asked(page: Page) {
    Effect::new(move || {
        let (step, last) = (page.step.get(), page.last_step());
        if !page.playing.get() {
            return;
        }
        let advance = move || {
            page.step.set((step + 1).min(last));
            page.playing.set(step + 1 < last);
        };
        if let Ok(timer) = set_timeout_with_handle(advance, PLAYBACK_PACE) {
            on_cleanup(move || timer.clear());
        }
    });
}

fn card(page: Page, outcome: &Outcome, index: usize) -> impl IntoView + use<> {
    let step = &outcome.trace.steps[index];
    view! {
        <li>
            <button
                data-testid="step"
                aria-current=move || (page.step.get() == index).then_some("step")
                on:click=move |_| page.go_to_step(index)
            >
                <span class="module"><b>{index + 1}</b> {step.module.clone()}</span>
                <span class="frame">
                    <img src=outcome.image.url.clone() alt="" />
                    {overlay(&format!("step-{index}"), outcome.image.size, step, &step.boxes, &[])}
                </span>
                {words(&outcome.trace.words, step, true)}
                {capsule_mask(step)}
            </button>
        </li>
    }
}

#[component]
pub fn StepDetail(page: Page) -> impl IntoView {
    move || {
        let (outcome, index) = (page.outcome.get()?, page.step.get());
        let step = outcome.trace.steps.get(index)?;
        let selected = match step.boxes.len() {
            0 => "Nothing is selected.".to_owned(),
            1 => "One object is selected.".to_owned(),
            count => format!("{count} objects are selected."),
        };
        Some(view! {
            <div class="card detail result" data-testid="step-detail">
                <h2 class="module"><b>{index + 1}</b> {step.module.clone()}</h2>
                <p>{purpose(&step.module)} " " {selected}</p>
                <div>
                    <h3>"Words it reads"</h3>
                    {words(&outcome.trace.words, step, false)}
                </div>
                <div title=ABOUT_CAPSULES>
                    <h3>"Capsules it uses"</h3>
                    {capsule_mask(step)}
                </div>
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
        _ => "Leaves everything as it is.",
    }
}

/// The question, shaded by attention. `only_read` leaves out the words that get next to none.
fn words(words: &[String], step: &Step, only_read: bool) -> impl IntoView + use<> {
    // The controller attends to words at every step, but only modules with a mask are handed them.
    let is_used = !step.capsule_mask.is_empty();
    let strongest = step.word_attention.iter().copied().fold(0.0, f32::max);
    let shares = step
        .word_attention
        .iter()
        .map(|weight| (weight, if is_used { weight / strongest } else { 0.0 }));
    let shown = words.iter().zip(shares).filter(|(_, (_, share))| !only_read || *share > 0.12);
    let word = |(word, (weight, share)): (&String, (&f32, f32))| {
        let title = format!("{:.0}% of the attention", 100.0 * weight);
        view! { <span style=format!("--share: {share}") title=title>{word.clone()}</span> " " }
    };
    view! { <span class="words">{shown.map(word).collect_view()}</span> }
}

fn capsule_mask(step: &Step) -> impl IntoView + use<> {
    let strongest = step.capsule_mask.iter().copied().fold(0.0, f32::max);
    let bar = |(number, weight): (usize, &f32)| {
        let title = format!("Capsule type {number}: {:.0}%", 100.0 * weight);
        view! { <i style=format!("--share: {}", weight / strongest) title=title></i> }
    };
    let absent = step.capsule_mask.is_empty().then_some("needs no words or mask");
    let bars = (1..).zip(&step.capsule_mask).map(bar).collect_view();
    view! { <span class="capsules">{bars} {absent}</span> }
}
