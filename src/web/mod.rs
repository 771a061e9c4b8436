//! The page. `session` does the work and the other files show it; they meet in `state::Page`.

mod answer;
mod app;
mod capsules;
mod choices;
mod edits;
mod gallery;
mod guidance;
mod images;
mod inquiry;
mod link;
mod networks;
mod outcome;
mod overlay;
mod program_tree;
mod question;
mod session;
mod stage;
mod state;
mod step_detail;
mod steps;
mod under_the_hood;

/// Takes over the document.
pub fn run_page() {
    console_error_panic_hook::set_once();
    if let Some(placeholder) = leptos::prelude::document().get_element_by_id("loading") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(app::App);
}
