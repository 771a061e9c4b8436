//! The laboratory: training in the page, a slider through training, and a failure browser.
//!
//! `work` runs in workers, and `views` in the page. Only `views` and `browser` need a browser.

#[cfg(target_arch = "wasm32")]
mod browser;
pub mod chart;
pub mod history;
pub mod results;
#[cfg(target_arch = "wasm32")]
mod views;
pub mod work;

#[cfg(target_arch = "wasm32")]
pub fn start() {
    console_error_panic_hook::set_once();
}
