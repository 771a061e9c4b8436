//! The menu of lessons, and the panel that leads through one.

use std::sync::Arc;

use anyhow::{Context, Result};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::errands::Errand;
use super::facts::look_up;
use super::networks::download;
use super::outcome::Outcome;
use super::state::Page;
use super::widgets::{close_menu, file_button, focus_on, menu, once_drawn};
use crate::classroom::layout::Depth;
use crate::classroom::lesson::{Lesson, LessonPage, Phrase, Piece};
use crate::classroom::link::Bookmark;

/// What links call a lesson that was opened from the visitor's device.
pub const OWN_LESSON: &str = "upload";

async fn fetch_text(file: &str) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&download(&format!("lessons/{file}")).await?).0.into_owned())
}

pub async fn fetch(name: &str) -> Result<Lesson> {
    let lesson = fetch_text(&format!("{name}.md")).await.and_then(|text| Lesson::parse(&text));
    lesson.with_context(|| format!("cannot load the lesson “{name}”"))
}

/// Sets the page up as that page of the open lesson says, if there is one.
pub fn turn_to(page: Page, number: usize) {
    let Some((bookmark, lesson)) = page.lesson.get_untracked() else { return };
    let Some(LessonPage { setup, focus, .. }) = lesson.pages.get(number).cloned() else { return };
    page.open(setup, focus);
    page.lesson.set(Some((Bookmark { page: number, ..bookmark }, lesson)));
}

#[component]
pub fn LessonMenu(page: Page) -> impl IntoView {
    menu("lessons", "Lessons", move || {
        let entries = RwSignal::new(Vec::new());
        let list = async move {
            let index = fetch_text("index.txt").await.context("cannot load the list of lessons")?;
            for name in index.lines().map(str::trim).filter(|name| !name.is_empty()) {
                let entry = match fetch(name).await {
                    Ok(Lesson { title, summary, .. }) => [name.to_owned(), title, summary],
                    Err(error) => [name.to_owned(), name.to_owned(), format!("{error:#}")],
                };
                entries.try_update(|entries| entries.push(entry));
            }
            Ok(())
        };
        spawn_local(async move { list.await.unwrap_or_else(|error| page.complain(&error)) });

        let start = move |errand| {
            close_menu("lessons");
            page.send_for(errand);
        };
        let entry = move |[name, title, summary]: [String; 3]| {
            let (file, about_file) = (format!("lessons/{name}.md"), format!("File of “{title}”"));
            let open = move |_| {
                start(Errand::Lesson {
                    bookmark: Bookmark { name: name.clone(), page: 0 },
                    sets_up: true,
                })
            };
            view! {
                <li>
                    <button on:click=open><strong>{title}</strong> <small>{summary}</small></button>
                    <a href=file download="" aria-label=about_file>"File"</a>
                </li>
            }
        };
        view! {
            <ol class="lesson-list">{move || entries.get().into_iter().map(entry).collect_view()}</ol>
            <div class="row">
                <p class="hint">"A lesson is a text file. Save one, change it, and open it here."</p>
                {file_button("Open a lesson file", ".md,.txt", move |file| start(Errand::Files(vec![file])))}
            </div>
        }
        .into_any()
    })
}

#[component]
pub fn LessonPanel(page: Page) -> impl IntoView {
    move || page.lesson.get().map(|(bookmark, lesson)| panel(page, &lesson, bookmark.page))
}

fn panel(page: Page, lesson: &Lesson, number: usize) -> AnyView {
    let (pages, own) = (lesson.pages.len(), StoredValue::new(lesson.pages[number].clone()));
    let is_set_up = Memo::new(move |_| *page.setup.read() == own.read_value().setup);
    // The figures stay those of this page's own run while the visitor tries other things.
    let run = RwSignal::new(None::<Arc<Outcome>>);
    Effect::new(move || {
        let outcome = page.outcome.get().filter(|outcome| outcome.setup == own.read_value().setup);
        if outcome.is_some() && run.read_untracked().is_none() {
            run.set(outcome);
            let shown =
                if own.read_value().focus.depth == Depth::Closed { "top" } else { "depths" };
            once_drawn(shown.to_owned(), |element| element.scroll_into_view());
        }
    });
    let figure = move |fact| look_up(fact, &*run.get()?, own.read_value().focus.box_method);

    let paragraph = move |Phrase(pieces): &Phrase| {
        let piece = |piece: &Piece| {
            match piece.clone() {
            Piece::Text(text) => text.into_any(),
            Piece::Figure(fact) => view! { <output aria-live="off">{move || figure(fact).unwrap_or("…".into())}</output> }.into_any(),
        }
        };
        view! { <p>{pieces.iter().map(piece).collect_view()}</p> }
    };
    let doubts = move || {
        run.get()?;
        let failed = own.get_value().claims.into_iter().filter(|claim| !claim.holds(&figure));
        let doubt = |text| view! { <p class="warning">"This page expects " <code>{text}</code> ", and the live run disagrees."</p> };
        Some(failed.map(|claim| doubt(claim.text)).collect_view())
    };
    let turn = move |to: usize, button: &'static str| {
        move |_| {
            turn_to(page, to);
            focus_on(button.to_owned());
        }
    };
    let onward = match number + 1 < pages {
        true => view! { <button id="onward" class="primary" on:click=turn(number + 1, "onward")>"Next"</button> }.into_any(),
        false => view! { <button id="onward" class="primary" popovertarget="lessons">"More lessons"</button> }.into_any(),
    };

    view! {
        <aside class="card lesson" aria-label="Lesson" aria-busy=move || (run.read().is_none() && is_set_up.get()).to_string()>
            <div class="row">
                <h2>{lesson.title.clone()}</h2>
                <button aria-label="Leave the lesson" on:click=move |_| page.lesson.set(None)>"×"</button>
            </div>
            <div class="text" tabindex="0" role="group" aria-label="Text">
                <h3>{own.read_value().heading.clone()}</h3>
                {own.read_value().paragraphs.iter().map(paragraph).collect_view()}
                {doubts}
            </div>
            <button class="restore" hidden=is_set_up on:click=turn(number, "onward")>"Set this page up again"</button>
            <div class="row">
                <button id="backward" disabled=number == 0 on:click=turn(number.saturating_sub(1), "backward")>"Back"</button>
                <span class="hint">{format!("{} of {pages}", number + 1)}</span>
                {onward}
            </div>
        </aside>
    }
    .into_any()
}
