//! The question box and its suggestions.

use leptos::prelude::*;

use super::gallery;
use super::link::Source;
use super::state::{Page, Request};
use crate::input::sentence::Task;

/// These make sense about any image.
const GENERAL_QUESTIONS: [&str; 4] = [
    "How many things are there?",
    "What color is the leftmost object?",
    "Are there more cubes than spheres?",
    "How many shiny things are not cylinders?",
];

const GENERAL_EXPRESSIONS: [&str; 2] =
    ["the second metal thing from the left", "everything the same shape as the rightmost thing"];

#[component]
pub fn QuestionForm(page: Page) -> impl IntoView {
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        page.request(Request::Ask(page.draft.get(), page.task.get()));
    };
    let overrule = move |event| {
        let task = Task::from_name(&event_target_value(&event));
        page.task.set(task);
        if task == Some(Task::Refer) {
            page.choose_a_model_that_refers();
        }
        page.request(Request::Ask(page.draft.get(), task));
    };
    let guess = move || match Task::of(&page.draft.read()) {
        Task::Answer => "Automatic: a question",
        Task::Refer => "Automatic: an expression",
    };
    let is_set_to = move |task: Option<Task>| move || page.task.get() == task;
    let suggestion = move |question: &'static str| {
        let choose = move |_| {
            page.suggest(question.to_owned());
            page.request(Request::Ask(question.to_owned(), None));
        };
        let is_current = move || {
            page.outcome_for_image().is_some_and(|outcome| outcome.inquiry.text == question)
        };
        view! { <button class="chip" class:current=is_current on:click=choose>{question}</button> }
    };
    let suggestions = move || {
        let questions = match page.image.get().map(|image| image.source) {
            Some(Source::Gallery(index)) => {
                gallery::questions(index).map(|q| q.question.as_str()).collect()
            }
            _ => GENERAL_QUESTIONS.to_vec(),
        };
        let expressions =
            GENERAL_EXPRESSIONS.into_iter().filter(|_| page.lineup.get().model.runs_programs());
        questions.into_iter().chain(expressions).map(suggestion).collect_view()
    };

    view! {
        <form on:submit=submit>
            <label for="question">"Question"</label>
            <select aria-label="Read as" on:change=overrule>
                <option value="" prop:selected=is_set_to(None)>{guess}</option>
                <option value="answer" prop:selected=is_set_to(Some(Task::Answer))>"Always a question"</option>
                <option value="refer" prop:selected=is_set_to(Some(Task::Refer))>"Always an expression"</option>
            </select>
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
