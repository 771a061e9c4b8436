//! The page. Imports run one way: `views` -> `runtime` -> `lessons`, `diagram` -> `state`, `formula`.
//! Only the first two need a browser.

pub mod diagram;
pub mod formula;
pub mod lessons;
#[cfg(target_arch = "wasm32")]
mod runtime;
pub mod state;
#[cfg(target_arch = "wasm32")]
mod views;

/// Takes over the document. The worker runs this same module, and has no document.
#[cfg(target_arch = "wasm32")]
pub fn run_page() {
    console_error_panic_hook::set_once();
    if web_sys::window().is_none() {
        return;
    }
    if let Some(placeholder) = leptos::prelude::document().get_element_by_id("loading") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(views::app::App);
}
