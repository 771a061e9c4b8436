//! The strip of reasoning steps.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;

use super::outcome::{Outcome, Reply};
use super::overlay::overlay;
use super::program_tree::{contrast_buttons, program_tree};
use super::state::Page;
use crate::grounding::score::BoxScore;
use crate::models::reasoner::largest;
use crate::trace::Step;

const PLAYBACK_PACE: Duration = Duration::from_millis(1500);

#[component]
pub fn StepStrip(page: Page) -> impl IntoView {
    play_when_asked(page);
    let toggle_playback = move |_| {
        if !page.playing.get() && page.step.get() == page.last_step() {
            page.step.set(0);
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
            _ => "Each model has a row.".to_owned(),
        };
        let scored = (first.true_boxes().filter(|_| first.program.is_none()))
            .map_or("", |_| "Each step’s boxes are scored against the answer’s true evidence.");
        Some(format!("{used} Click a step, or use the arrow keys. {scored}"))
    };

    view! {
        <section class="steps result" aria-label="Reasoning steps">
            <div class="toolbar">
                <h2>"How it got there"</h2>
                <p>{guidance}</p>
                {contrast_buttons(page)}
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
    let (reply, url) = (&outcome.replies[place], outcome.image.url.clone());
    let (step, shown) = (reply.step(index), StoredValue::new(Arc::clone(reply)));
    let marks = move || {
        overlay(&format!("step-{place}-{index}"), &shown.read_value(), index, page.box_method.get())
    };
    let score = move || {
        let reply = shown.read_value();
        Some(precision_and_recall(BoxScore::of(
            &reply.boxes(index, page.box_method.get()),
            reply.true_boxes()?,
        )))
    };
    view! {
        <li>
            <button
                data-testid="step"
                aria-current=move || (page.step.get() == index).then_some("step")
                on:click=move |_| page.go_to_step(index)
            >
                <span class="module"><b>{index + 1}</b> {step.module.clone()}</span>
                <span class="frame"><img src=url alt="" /> {marks}</span>
                {score}
                {words(&reply.trace.words, step, true)}
                {capsule_mask(reply, step)}
            </button>
        </li>
    }
}

fn precision_and_recall(BoxScore { matched, predicted, expected }: BoxScore) -> impl IntoView {
    let share = |whole: usize| {
        (100 * matched).checked_div(whole).map_or("–".to_owned(), |n| format!("{n}%"))
    };
    let about =
        format!("Boxes at this step: {predicted}. True evidence: {expected}. Matches: {matched}.");
    view! {
        <span class="grounding" data-testid="grounding" title=about>
            <span>"Precision " <b>{share(predicted)}</b></span> " "
            <span>"Recall " <b>{share(expected)}</b></span>
        </span>
    }
}

/// The question, shaded by attention. `only_read` leaves out the words that get next to none.
pub fn words(words: &[String], step: &Step, only_read: bool) -> impl IntoView + use<> {
    let strongest = largest(&step.word_attention).1;
    let shares = step
        .word_attention
        .iter()
        .map(|weight| (weight, if step.reads_words { weight / strongest } else { 0.0 }));
    let shown = words.iter().zip(shares).filter(|(_, (_, share))| !only_read || *share > 0.12);
    let word = |(word, (weight, share)): (&String, (&f32, f32))| {
        let title = format!("{:.0}% of the attention", 100.0 * weight);
        view! { <span style=format!("--share: {share}") title=title>{word.clone()}</span> " " }
    };
    view! { <span class="words">{shown.map(word).collect_view()}</span> }
}

pub fn capsule_mask(reply: &Reply, step: &Step) -> impl IntoView + use<> {
    let strongest = largest(&step.capsule_mask).1;
    let bar = |(number, weight): (usize, &f32)| {
        let title = format!("Capsule type {number}: {:.0}%", 100.0 * weight);
        view! { <i style=format!("--share: {}", weight / strongest) title=title></i> }
    };
    let absent = match step.reads_words {
        false => Some("needs no words"),
        true => (!reply.model.has_capsules()).then_some("has no capsules"),
    };
    let bars = (1..).zip(&step.capsule_mask).map(bar).collect_view();
    view! { <span class="capsules">{bars} {absent}</span> }
}
