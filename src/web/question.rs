//! The question box and its suggestions.

use leptos::prelude::*;

use super::gallery;
use super::link::Source;
use super::state::{Page, Request};

/// These make sense about any image.
const GENERAL_QUESTIONS: [&str; 4] = [
    "How many things are there?",
    "What color is the leftmost object?",
    "Are there more cubes than spheres?",
    "How many shiny things are not cylinders?",
];

#[component]
pub fn QuestionForm(page: Page) -> impl IntoView {
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        page.request(Request::Ask(page.draft.get()));
    };
    let suggestion = move |question: &'static str| {
        let choose = move |_| {
            page.draft.set(question.to_owned());
            page.request(Request::Ask(question.to_owned()));
        };
        let is_current =
            move || page.outcome_for_image().is_some_and(|outcome| outcome.question == question);
        view! { <button class="chip" class:current=is_current on:click=choose>{question}</button> }
    };
    let suggestions = move || {
        let questions = match page.image.get().map(|image| image.source) {
            Some(Source::Gallery(index)) => {
                gallery::questions(index).map(|q| q.question.as_str()).collect()
            }
            _ => GENERAL_QUESTIONS.to_vec(),
        };
        questions.into_iter().map(suggestion).collect_view()
    };

    view! {
        <form on:submit=submit>
            <label for="question">"Question"</label>
            <input
                id="question"
                type="text"
                autocomplete="off"
                placeholder="Ask about colors, shapes, sizes, materials and places"
                bind:value=page.draft
            />
            <button type="submit" class="primary">"Ask"</button>
        </form>
        <div class="suggestions" role="group" aria-label="Suggestions">{suggestions}</div>
    }
}
