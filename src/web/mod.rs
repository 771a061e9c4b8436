//! The page. `session` runs the networks, `errands` reads files, and the other modules show and
//! change what is on screen. They all meet in `state::Page`.

mod address;
mod answer;
mod app;
mod box_tool;
mod capsules;
mod choices;
mod editor;
mod errands;
mod experiments;
mod export;
mod facts;
mod footer;
mod guidance;
mod header;
mod hood;
mod images;
mod jobs;
mod lessons;
mod listeners;
mod networks;
mod offline;
mod outcome;
mod photo;
mod probe;
mod program_tree;
mod question;
mod replies;
mod session;
mod share;
mod stage;
mod state;
mod step_detail;
mod steps;
mod survey;
mod tools;
mod widgets;
mod workshop;

/// Takes over the document. In the `workshop` there is none.
pub fn run_page() {
    console_error_panic_hook::set_once();
    if web_sys::window().is_none() {
        return;
    }
    if let Some(placeholder) = leptos::prelude::document().get_element_by_id("loading") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(app::App);
}
