//! The answer, how sure the network is, and whether it is right.

use leptos::prelude::*;

use super::state::{Outcome, Page, percent};
use crate::grounding::score::BoxScore;

const ANSWERS_LISTED: usize = 4;

#[component]
pub fn AnswerCard(page: Page) -> impl IntoView {
    let outcome = move || page.outcome.get();
    let answered_question = move || {
        page.outcome_for_image()
            .filter(|_| !page.busy.get())
            .map(|outcome| outcome.question.clone())
    };
    let warnings = move || {
        let warnings = outcome().map(|outcome| outcome.trace.warnings.clone()).unwrap_or_default();
        warnings
            .into_iter()
            .map(|warning| view! { <p class="warning">{warning.message}</p> })
            .collect_view()
    };
    let heading = move || match (outcome(), page.busy.get()) {
        (None, true) => "Loading the network…",
        (None, false) => "No answer yet",
        (Some(_), _) => "The network answers",
    };

    view! {
        <div class="card answer result" aria-live="polite">
            <div>
                <h2>{heading}</h2>
                <p class="verdict" data-testid="answer" data-question=answered_question>
                    {move || outcome().map(|outcome| outcome.trace.answer.clone())}
                </p>
                {move || outcome().map(|outcome| against_truth(&outcome))}
            </div>
            <ol class="scores" aria-label="Confidence in the likeliest answers">
                {move || outcome().map(|outcome| likeliest(&outcome))}
            </ol>
            {warnings}
        </div>
    }
}

fn likeliest(outcome: &Outcome) -> impl IntoView + use<> {
    let mut scores: Vec<_> = outcome.trace.scores.clone().into_iter().collect();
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

fn against_truth(outcome: &Outcome) -> impl IntoView + use<> {
    let (class, text) = match &outcome.truth {
        None => ("truth", "No ground truth here: judge by eye".to_owned()),
        Some(truth) if truth.answer != outcome.trace.answer => {
            ("truth wrong", format!("✗ Wrong: the true answer is {}", truth.answer))
        }
        Some(truth) => (
            "truth right",
            match BoxScore::of(&outcome.trace.boxes, &truth.boxes) {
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
