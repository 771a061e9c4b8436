//! The parts of a step's card, which the strip and the program tree share.

use std::sync::Arc;

use leptos::prelude::*;
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_core::math::largest;
use reasonscope_core::trace::Step;

use crate::runtime::outcome::Reply;
use crate::runtime::page::Page;
use crate::state::layout::Tool;

/// A step's name, its image and its words, with `extras` below.
pub fn step_button(
    page: Page,
    reply: &Arc<Reply>,
    [place, index]: [usize; 2],
    extras: AnyView,
) -> impl IntoView + use<> {
    let (step, shown) = (reply.step(index), Arc::clone(reply));
    let id = move || format!("step-{place}-{index}");
    let method = Memo::new(move |_| page.box_method());
    let word = |(word, share): (&str, f32)| {
        view! { <span style=format!("--share: {share}")>{word.to_owned()}</span> " " }
    };
    let words = step.words_read(&reply.trace.words).into_iter().map(word).collect_view();
    // Where every step is of one kind, only its words tell it from the others.
    let is_like_the_rest =
        reply.trace.steps.iter().all(|it| it.module == step.module || !it.reads_words);
    let name = match is_like_the_rest && step.reads_words && reply.program().is_none() {
        true => reply.step_in_words(index),
        false => step.short_name(),
    };
    view! {
        <button
            id=id()
            data-testid="step"
            aria-current=move || (page.step() == index).then_some("step")
            on:click=move |_| page.go_to_step(index)
        >
            <span class="module"><b>{index + 1}</b> <span>{name}</span></span>
            <span class="frame">
                <img src=reply.image.url() alt="" />
                <span class="marks" inner_html=move || shown.overlay(&id(), index, method.get())></span>
            </span>
            <span class="words">{words}</span>
            {extras}
        </button>
    }
}

/// `off` are the types that an experiment has switched off.
pub fn capsule_mask(reply: &Reply, step: &Step, off: &[usize]) -> impl IntoView + use<> {
    let strongest = largest(&step.capsule_mask).1;
    let bar = |(number, weight): (usize, &f32)| {
        let title = format!("Capsule type {number}: {:.0}%", 100.0 * weight);
        view! { <i class:off=off.contains(&(number - 1)) style=format!("--share: {}", weight / strongest) title=title></i> }
    };
    let absent = match step.reads_words {
        false => Some("needs no words"),
        true => (!reply.model.capabilities.has_capsules).then_some("has no capsules"),
    };
    let bars = (1..).zip(&step.capsule_mask).map(bar).collect_view();
    view! { <span class="capsules" class:of-types=absent.is_none()>{bars} {absent}</span> }
}

/// Scores would puzzle a newcomer, so they wait for a second reply or for the panel about boxes.
pub fn scores_steps(page: Page) -> bool {
    page.focus.get().tool == Tool::Boxes || page.is_comparing()
}

pub fn box_score(page: Page, reply: &Arc<Reply>, index: usize) -> AnyView {
    let reply = Arc::clone(reply);
    let score = move || reply.score(index, page.box_method()).filter(|_| scores_steps(page));
    (move || score().map(precision_and_recall)).into_any()
}

fn precision_and_recall(score: BoxScore) -> impl IntoView {
    let (BoxScore { matched, predicted, expected }, [precision, recall]) =
        (score, score.percentages());
    let about =
        format!("Boxes at this step: {predicted}. True boxes: {expected}. Matches: {matched}.");
    view! {
        <span class="grounding" data-testid="grounding" title=about>
            <span>"Precision " <b>{precision}</b></span> " "
            <span>"Recall " <b>{recall}</b></span>
        </span>
    }
}
