//! The address bar and the browser's history. Each new set-up or lesson page is an entry. A change
//! of step or of panel rewrites the entry that it is made in, and so does each further keystroke.

use std::collections::VecDeque;

use anyhow::anyhow;
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::errands::Errand;
use super::state::{Page, Request};
use crate::classroom::layout::{BoxMethod, Focus, Mode};
use crate::classroom::link::{Bookmark, Link, Query};
use crate::classroom::setup::Setup;
use crate::classroom::subject::Subject;

/// Back finds this many uploads, or states of their truth, again.
const UPLOADS_KEPT: usize = 8;

#[derive(Default)]
pub struct Trail {
    /// What the current entry is about. None until the page has written to it.
    entry: Option<(Setup, Option<Bookmark>)>,
    /// Whether its question was still being typed.
    is_unfinished: bool,
    /// Each under a random number, which its entries hold as their state.
    uploads: VecDeque<(f64, Subject)>,
}

impl Trail {
    fn ticket_for(&mut self, subject: &Subject) -> JsValue {
        if subject.upload().is_none() {
            return JsValue::NULL;
        }
        if let Some((ticket, _)) = self.uploads.iter().find(|(_, kept)| kept == subject) {
            return (*ticket).into();
        }
        self.uploads.truncate(UPLOADS_KEPT - 1);
        self.uploads.push_front((js_sys::Math::random(), subject.clone()));
        self.uploads[0].0.into()
    }
}

/// Opens the address now and after every Back or Forward, and keeps it current.
pub fn follow(page: Page) {
    open(page);
    window_event_listener(ev::popstate, move |_| open(page));
    // Browsers limit how often an address may change, so a slider records it only when let go.
    let focus = Memo::new(move |_| Focus { box_method: BoxMethod::default(), ..page.focus.get() });
    Effect::new(move || {
        focus.with(|_| ());
        page.frame.track();
        page.lesson.track();
        record(page);
    });
}

fn open(page: Page) {
    let query = Query::new(&window().location().search().unwrap_or_default());
    let ticket =
        window().history().and_then(|history| history.state()).ok().and_then(|s| s.as_f64());
    page.trail.update_value(|trail| trail.entry = None);
    let upload = page.trail.with_value(|trail| {
        trail.uploads.iter().find(|kept| Some(kept.0) == ticket).map(|kept| kept.1.clone())
    });
    page.request(Request::Answer);
    if query.is_about_an_upload() && upload.is_none() {
        page.complain(&anyhow!(
            "this link is about an uploaded image, which stayed on its owner’s device"
        ));
    }
    let link = query.link(upload).unwrap_or_else(|error| {
        page.complain(&error.context("this link cannot be opened"));
        Link { frame: query.frame().unwrap_or_default(), ..Link::default() }
    });
    if link.frame.avoids_gpu != page.frame.read_untracked().avoids_gpu {
        page.request(Request::Restart);
    }
    page.frame.set(link.frame);
    page.open(link.setup, link.focus);
    page.lesson.set(None);
    if let Some(bookmark) = link.lesson {
        page.send_for(Errand::Lesson { bookmark, sets_up: !query.has_question() });
    }
}

/// What is on screen. None before the first answer.
pub fn link(page: Page) -> Option<Link> {
    Some(Link {
        setup: page.outcome.get()?.setup.clone(),
        focus: page.focus.get(),
        frame: page.frame.get(),
        lesson: page.lesson.get().map(|(bookmark, _)| bookmark),
    })
}

pub fn whole(link: &Link) -> String {
    let address = window().location().href().unwrap_or_default();
    format!("{}?{}", address.split(['?', '#']).next().unwrap_or_default(), link.query())
}

/// Does nothing while the page is busy, since the session records each result as it shows it.
pub fn record(page: Page) {
    let Some(link) = untrack(|| link(page).filter(|_| !page.busy.get())) else { return };
    let (mut trail, address) = (page.trail.write_value(), whole(&link));
    let state = trail.ticket_for(&link.setup.subject);
    let entry = (link.setup, link.lesson);
    // A frame shares its history with the page around it.
    let differs = trail.entry.as_ref().is_some_and(|before| *before != entry);
    let is_new = link.frame.mode != Mode::Embed && differs && !trail.is_unfinished;
    trail.is_unfinished = page.is_typing.get_untracked() && (differs || trail.is_unfinished);
    trail.entry = Some(entry);
    // Browsers refuse this in sandboxed frames, where the page works on without it.
    drop(window().history().and_then(|history| match is_new {
        true => history.push_state_with_url(&state, "", Some(&address)),
        false => history.replace_state_with_url(&state, "", Some(&address)),
    }));
}
