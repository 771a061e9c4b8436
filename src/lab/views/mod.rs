//! The laboratory's three panels. They stay in the page while hidden, so their work goes on.

mod failures;
mod pinned;
mod through_training;
mod train;
mod widgets;

use js_sys::Function;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{File, HtmlElement};

use self::failures::Failures;
use self::through_training::ThroughTraining;
use self::train::Train;
use crate::browser::host::{Host, ModelFiles};

/// What the page holds of the laboratory.
#[wasm_bindgen]
pub struct Laboratory(Host);

#[wasm_bindgen]
impl Laboratory {
    /// `open` takes files and a link, for the page to show.
    #[wasm_bindgen(constructor)]
    pub fn new(parent: HtmlElement, open: Function) -> Self {
        let host = Host::new(open);
        let panel = move |name: &'static str, content: fn(Host) -> AnyView| {
            let was_opened =
                Memo::new(move |before| before == Some(&true) || *host.panel.read() == name);
            let content = move || was_opened.get().then(|| untrack(|| content(host)));
            view! { <div class="lab-panel" hidden=move || *host.panel.read() != name>{content}</div> }
        };
        let panels = move || {
            view! {
                <style>{include_str!("../../../public/styles/laboratory.css")}</style>
                {panel("train", |host| view! { <Train host /> }.into_any())}
                {panel("history", |host| view! { <ThroughTraining host /> }.into_any())}
                {panel("failures", |host| view! { <Failures host /> }.into_any())}
            }
        };
        leptos::mount::mount_to(parent, panels).forget();
        Self(host)
    }

    pub fn show(&self, panel: String) {
        self.0.panel.set(panel);
    }

    /// One of the visitor's own models.
    pub fn offer(&self, name: String, title: String, addresses: Vec<String>) {
        if self.0.models.read_untracked().iter().all(|model| model.name != name) {
            self.0.models.write().push(ModelFiles { name, title, addresses });
        }
    }

    /// Files for the failure browser.
    pub fn take(&self, files: Vec<File>) {
        failures::bring(self.0, files);
    }
}
