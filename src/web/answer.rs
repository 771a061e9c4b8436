//! The answer, how sure the network is, and whether it is right.

use leptos::prelude::*;

use super::outcome::{Outcome, Reply};
use super::state::{BoxMethod, Page, percent};
use crate::grounding::score::BoxScore;

const ANSWERS_LISTED: usize = 4;

#[component]
pub fn AnswerCard(page: Page) -> impl IntoView {
    let is_comparing = Memo::new(move |_| page.is_comparing());
    // The models share an encoder and a vocabulary, and so their warnings.
    let warnings = move || {
        let warnings = page.outcome.get()?.replies[0].trace.warnings.clone().into_iter();
        Some(
            warnings
                .map(|warning| view! { <p class="warning">{warning.message}</p> })
                .collect_view(),
        )
    };
    view! {
        <div class="card answer result" aria-live="polite">
            {verdict(page, 0)}
            {move || is_comparing.get().then(|| verdict(page, 1))}
            {warnings}
        </div>
    }
}

/// `place` is 0 for the chosen model and 1 for the one beside it.
fn verdict(page: Page, place: usize) -> impl IntoView {
    let reply = move || page.outcome.get()?.replies.get(place).cloned();
    let answered_question = move || {
        page.outcome_for_image()
            .filter(|_| !page.busy.get())
            .map(|outcome| outcome.question.clone())
    };
    let heading = move || match (reply(), page.busy.get()) {
        (None, true) => "Loading the network…".to_owned(),
        (None, false) => "No answer yet".to_owned(),
        (Some(reply), _) => format!("{} answers", reply.model.title()),
    };
    let truth =
        move || Some(against_truth(&*page.outcome.get()?, &*reply()?, page.box_method.get()));

    view! {
        <div>
            <h2>{heading}</h2>
            <p class="verdict" data-testid=["answer", "other-answer"][place] data-question=answered_question>
                {move || reply().map(|reply| reply.trace.answer.clone())}
            </p>
            {truth}
        </div>
        <ol class="scores" aria-label="Confidence in the likeliest answers">
            {move || reply().map(|reply| likeliest(&reply))}
        </ol>
    }
}

fn likeliest(reply: &Reply) -> impl IntoView + use<> {
    let mut scores: Vec<_> = reply.trace.scores.clone().into_iter().collect();
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let row = |(answer, score): (String, f32)| {
        view! {
            <li>
                <span>{answer}</span>
                <span class="bar" style=format!("--share: {score}")></span>
                <span>{percent(score)}</span>
            </li>
        }
    };
    scores.into_iter().take(ANSWERS_LISTED).map(row).collect_view()
}

fn against_truth(outcome: &Outcome, reply: &Reply, method: BoxMethod) -> impl IntoView + use<> {
    let (class, text) = match &outcome.truth {
        None => ("truth", "No ground truth here: judge by eye".to_owned()),
        Some(truth) if truth.answer != reply.trace.answer => {
            ("truth wrong", format!("✗ Wrong: the true answer is {}", truth.answer))
        }
        Some(truth) => (
            "truth right",
            match BoxScore::of(&reply.boxes(reply.last_step(), method), &truth.boxes) {
                BoxScore { predicted: 0, expected: 0, .. } => {
                    "✓ Right, with nothing to point at".to_owned()
                }
                BoxScore { matched, predicted, expected } => {
                    format!("✓ Right. Boxes that match: {matched} of {}", predicted.max(expected))
                }
            },
        ),
    };
    view! { <p class=class>{text}</p> }
}
