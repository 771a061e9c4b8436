//! The question box and its suggestions.

use leptos::prelude::*;
use reasonscope_core::input::sentence::Task;

use crate::runtime::address;
use crate::runtime::page::Page;
use crate::state::layout::Part;
use crate::views::widgets::{close_menu, menu};

/// After this long without a keystroke, the text counts as finished.
const PAUSE: std::time::Duration = std::time::Duration::from_millis(900);
const GENERAL_EXPRESSIONS: [&str; 2] =
    ["the second metal thing from the left", "everything the same shape as the rightmost thing"];

#[component]
pub fn QuestionForm(page: Page) -> impl IntoView {
    let task = move || page.config.read().task;
    let submit = move |event: leptos::ev::Event| {
        event.prevent_default();
        page.ask(page.draft.get(), task());
    };
    let submit_on_enter = move |event: leptos::ev::KeyboardEvent| {
        if event.key() == "Enter" && !event.is_composing() {
            submit(event.into());
        }
    };
    let mut pause: Option<TimeoutHandle> = None;
    let follow = move |event| {
        page.follow_typing(event_target_value(&event));
        let settle = move || {
            page.is_typing.set(false);
            address::record(page);
        };
        std::mem::replace(&mut pause, set_timeout_with_handle(settle, PAUSE).ok())
            .inspect(TimeoutHandle::clear);
    };
    let overrule = move |event| {
        let task = Task::from_name(&event_target_value(&event));
        if task == Some(Task::Refer) {
            page.choose_a_model_that_refers();
        }
        page.ask(page.draft.get(), task);
    };
    let guess = move || match (page.selection().model.capabilities.task_of)(&page.draft.read()) {
        Task::Refer => "Auto: expression",
        _ => "Auto: question",
    };
    let is_set_to = move |wanted: Option<Task>| move || task() == wanted;
    let suggestion = move |question: &'static str| {
        let choose = move |_| {
            page.ask(question.to_owned(), None);
            close_menu("examples");
        };
        let is_current = move || page.config.read().question == question;
        view! { <button type="button" class="chip" class:current=is_current on:click=choose>{question}</button> }
    };
    let can_refer = move || page.selection().model.capabilities.refers;
    let suggestions = Memo::new(move |_| {
        let expressions = GENERAL_EXPRESSIONS
            .into_iter()
            .filter(|_| page.selection().model.capabilities.runs_programs);
        Vec::from_iter(page.config.read().suggestions().into_iter().chain(expressions))
    });
    let listed = move || {
        view! { <div class="suggestions">{suggestions.get().into_iter().map(suggestion).collect_view()}</div> }.into_any()
    };
    let is_hidden = move || page.hides(Part::Question);

    view! {
        <form hidden=is_hidden on:submit=move |event| submit(event.into())>
            <label for="question">"Question"</label>
            <button type="button" class="link" popovertarget="examples">"Examples"</button>
            <select aria-label="Read as" hidden=move || !can_refer() && task().is_none() on:change=overrule>
                <option value="" prop:selected=is_set_to(None)>{guess}</option>
                <option value="answer" prop:selected=is_set_to(Some(Task::Answer))>"Always a question"</option>
                <option value="refer" prop:selected=is_set_to(Some(Task::Refer))>"Always an expression"</option>
            </select>
            <div class="growing" data-text=page.draft>
                <textarea
                    id="question"
                    rows="1"
                    enterkeyhint="go"
                    placeholder="Ask about the objects"
                    prop:value=page.draft
                    on:input=follow
                    on:keydown=submit_on_enter
                ></textarea>
            </div>
            <button type="submit" class="primary">"Ask"</button>
        </form>
        <p class="asked" data-testid="asked" hidden=move || !is_hidden()>{move || page.config.read().question.clone()}</p>
        {menu("examples", "Questions to try", listed)}
    }
}
