//! The address bar and the browser's history. Each new configuration or lesson page is an entry. A
//! change of step or of panel rewrites the entry that it is made in, and so does each further
//! keystroke.

use anyhow::anyhow;
use leptos::ev;
use leptos::prelude::*;

use crate::runtime::page::{FileTask, Page, Request};
use crate::runtime::steps::play_on_arrival;
use crate::state::layout::{BoxMethod, Focus, Mode};
use crate::state::link::{Link, Query};

/// Opens the address now and after every Back or Forward, and keeps it current.
pub fn follow(page: Page) {
    open(page);
    // A link with a question was made from a view, which it must bring back as it was.
    if !Query::new(&window().location().search().unwrap_or_default()).has_question() {
        play_on_arrival(page);
    }
    window_event_listener(ev::popstate, move |_| open(page));
    // Browsers limit how often an address may change, so a slider records it only when let go.
    let focus = Memo::new(move |_| Focus { box_method: BoxMethod::default(), ..page.focus.get() });
    Effect::new(move || {
        focus.with(|_| ());
        page.display.track();
        page.lesson.track();
        page.playing.track();
        record(page);
    });
}

/// Follows a link to this page, such as `?scene=2`, with no new load.
pub fn go_to(page: Page, query: &str) {
    match Query::new(query).link(None) {
        Ok(Link { lesson: Some(bookmark), .. }) => {
            page.enqueue(FileTask::Lesson { bookmark, applies_page: true })
        }
        Ok(Link { config, focus, .. }) => page.open(config, focus),
        Err(error) => page.show_error(&error.context("this link cannot be opened")),
    }
}

fn open(page: Page) {
    let query = Query::new(&window().location().search().unwrap_or_default());
    let key = window().history().and_then(|history| history.state()).ok().and_then(|s| s.as_f64());
    page.history_state.update_value(|history_state| history_state.entry = None);
    let upload = key.and_then(|key| page.history_state.write_value().upload(key));
    page.request(Request::Answer);
    if query.is_about_an_upload() && upload.is_none() {
        page.show_error(&anyhow!(
            "this link is about an uploaded image, which no link holds; upload it here"
        ));
    }
    if query.is_about_lost_weights() {
        page.show_error(&anyhow!(
            "this link is about a weights file, which no link holds; the shipped model stands in until you drop the file here"
        ));
    }
    let link = query.link(upload).unwrap_or_else(|error| {
        page.show_error(&error.context("this link cannot be opened"));
        Link { display: query.display().unwrap_or_default(), ..Link::default() }
    });
    if link.display.avoids_gpu != page.display.read_untracked().avoids_gpu {
        page.request(Request::Restart);
    }
    page.display.set(link.display);
    page.open(link.config, link.focus);
    page.lesson.set(None);
    if let Some(bookmark) = link.lesson {
        page.enqueue(FileTask::Lesson { bookmark, applies_page: !query.has_question() });
    }
}

/// To the image, question and models on screen, whether or not they have their answer.
pub fn link(page: Page) -> Link {
    Link {
        config: page.config.get(),
        focus: page.focus.get(),
        display: page.display.get(),
        lesson: page.lesson.get().map(|(bookmark, _)| bookmark),
    }
}

pub fn whole(link: &Link) -> String {
    let address = window().location().href().unwrap_or_default();
    format!("{}?{}", address.split(['?', '#']).next().unwrap_or_default(), link.query())
}

/// Does nothing while the page is busy, since the session records each result as it shows it, nor while
/// the steps play.
pub fn record(page: Page) {
    let is_at_rest = || !page.is_busy() && !page.playing.get();
    let Some(link) = untrack(|| is_at_rest().then(|| link(page))) else { return };
    let (mut history_state, address) = (page.history_state.write_value(), whole(&link));
    let state = history_state.key_for(&link.config.source);
    let entry = (link.config, link.lesson);
    // A frame shares its history with the page around it.
    let differs = history_state.entry.as_ref().is_some_and(|before| *before != entry);
    let is_new = link.display.mode != Mode::Embed && differs && !history_state.is_unfinished;
    history_state.is_unfinished =
        page.is_typing.get_untracked() && (differs || history_state.is_unfinished);
    history_state.entry = Some(entry);
    // Browsers refuse this in sandboxed frames, where the page works on without it.
    drop(window().history().and_then(|history| match is_new {
        true => history.push_state_with_url(&state, "", Some(&address)),
        false => history.replace_state_with_url(&state, "", Some(&address)),
    }));
}
