//! The menu of lessons, and the panel that leads through one.

use anyhow::Context;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::lessons::format::Lesson;
use crate::lessons::phrase::Claim;
use crate::runtime::export::download;
use crate::runtime::keyboard_focus::{bring_subject_into_view, focus_on, scroll_to};
use crate::runtime::network;
use crate::runtime::page::{FileTask, Page};
use crate::state::layout::Panel;
use crate::state::link::Bookmark;
use crate::views::lesson_facts::look_up;
use crate::views::widgets::{close_menu, file_button, menu};

#[component]
pub fn LessonMenu(page: Page) -> impl IntoView {
    menu("lessons", "Lessons", move || {
        let entries = RwSignal::new(Vec::new());
        let list = async move {
            let index = network::lesson_file("index.txt")
                .await
                .context("cannot load the list of lessons")?;
            for name in index.lines().map(str::trim).filter(|name| !name.is_empty()) {
                let entry = match network::lesson(name).await {
                    Ok(Lesson { title, summary, .. }) => [name.to_owned(), title, summary],
                    Err(error) => [name.to_owned(), name.to_owned(), format!("{error:#}")],
                };
                entries.try_update(|entries| entries.push(entry));
            }
            Ok(())
        };
        spawn_local(async move { list.await.unwrap_or_else(|error| page.show_error(&error)) });

        let start = move |task| {
            close_menu("lessons");
            page.enqueue(task);
        };
        let entry = move |[name, title, summary]: [String; 3]| {
            let (file, about_file) = (format!("lessons/{name}.md"), format!("File of “{title}”"));
            // A browser would fetch a link's download past the service worker, and so not offline.
            let own_file = format!("{name}.md");
            let save = move |event: leptos::ev::MouseEvent| {
                event.prevent_default();
                let name = own_file.clone();
                spawn_local(async move {
                    match network::download(&format!("lessons/{name}")).await {
                        Ok(bytes) => download(&name, &bytes, "text/markdown"),
                        Err(error) => page.show_error(&error),
                    }
                });
            };
            let open = move |_| {
                start(FileTask::Lesson {
                    bookmark: Bookmark { name: name.clone(), page: 0 },
                    applies_page: true,
                })
            };
            view! {
                <li>
                    <button on:click=open><strong>{title}</strong> <small>{summary}</small></button>
                    <a href=file download="" aria-label=about_file on:click=save>"File"</a>
                </li>
            }
        };
        view! {
            <ol class="lesson-list">{move || entries.get().into_iter().map(entry).collect_view()}</ol>
            <div class="row">
                <p class="hint">"A lesson is a text file. Save one, change it, and open it here."</p>
                {file_button("Open a lesson file", ".md,.txt", move |file| start(FileTask::Files(vec![file])))}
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
    let is_applied = Memo::new(move |_| *page.config.read() == own.read_value().config);
    let result =
        move || page.lesson_run.get().filter(|it| it.0 == own.read_value().config).map(|it| it.1);
    let has_run = Memo::new(move |_| result().is_some());
    let mode = Memo::new(move |_| page.display.read().mode);
    let is_done = Memo::new(move |was: Option<&bool>| was == Some(&true) || !page.is_busy());
    Effect::new(move || {
        mode.track();
        if has_run.get() && is_done.get() && is_applied.get_untracked() {
            match (own.read_value().subject, own.read_value().focus.panel) {
                (Some(_), _) => bring_subject_into_view(),
                (_, Panel::Closed) => scroll_to("top"),
                (_, Panel::Diagram) => scroll_to("diagram"),
                _ => scroll_to("depths"),
            }
        }
    });
    let figure = move |fact| look_up(fact, &*result()?.ok()?, own.read_value().focus.box_method);

    let text = move || {
        let fill = &mut |_, fact| figure(fact).unwrap_or("…".into());
        own.read_value().text.html(fill).unwrap_or_default()
    };
    let known_mistakes = lesson.mistakes.clone();
    let mistakes = move || {
        let run = result();
        let run =
            run.as_ref().map(|run| run.as_ref().map(|_| &figure as _).map_err(String::as_str));
        let of_run = run.map(|run| own.read_value().mistakes(run)).unwrap_or_default();
        let note = |(line, text): &(usize, String)| view! { <p class="warning">{format!("Line {line}: {text}.")}</p> };
        known_mistakes.iter().chain(&of_run).map(note).collect_view()
    };
    let doubts = move || {
        let is_filled =
            |claim: &Claim| claim.sides.iter().all(|side| side.filled(&figure).is_some());
        let failed =
            own.get_value().claims.into_iter().filter(|it| is_filled(it) && !it.holds(&figure));
        let doubt = |text| view! { <p class="warning">"This page expects " <code>{text}</code> ", and the live run disagrees."</p> };
        failed.map(|claim| doubt(claim.text)).collect_view()
    };
    let turn = move |to: usize, button: &'static str| {
        move |_| {
            page.turn_lesson_to(to);
            focus_on(button.to_owned());
        }
    };
    let onward = match number + 1 < pages {
        true => view! { <button id="onward" class="primary" on:click=turn(number + 1, "onward")>"Next"</button> }.into_any(),
        false => view! { <button id="onward" class="primary" popovertarget="lessons">"More lessons"</button> }.into_any(),
    };

    view! {
        <aside class="card lesson" aria-label="Lesson" aria-busy=move || (!has_run.get()).to_string()>
            <div class="row">
                <h2>{lesson.title.clone()}</h2>
                <button aria-label="Leave the lesson" on:click=move |_| page.lesson.set(None)>"×"</button>
            </div>
            <div class="text" tabindex="0" role="group" aria-label="Text">
                <h3>{own.read_value().heading.clone()}</h3>
                <div class="markdown" inner_html=text></div>
                {mistakes}
                {doubts}
            </div>
            <button class="restore" hidden=is_applied on:click=turn(number, "onward")>"Set this page up again"</button>
            <div class="row">
                <button id="backward" disabled=number == 0 on:click=turn(number.saturating_sub(1), "backward")>"Back"</button>
                <span class="hint">{format!("{} of {pages}", number + 1)}</span>
                {onward}
            </div>
        </aside>
    }
    .into_any()
}
