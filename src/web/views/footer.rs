//! The footer: where the networks run, what they were taught, and how to check them.

use leptos::prelude::*;
use reasonscope_engine::{Backend, TOLERANCE};
use reasonscope_models::registry;

use crate::runtime::page::{BackendStatus, Page, Request};
use crate::state::layout::{Choice, Mode, Theme};
use crate::state::models::Model;
use crate::views::offline::Offline;
use crate::views::photo_offer::KeptEncoder;
use crate::views::widgets::options;

#[component]
fn BackendSwitch(page: Page) -> impl IntoView {
    let in_use = move || match page.backend.get() {
        BackendStatus::Loading => None,
        BackendStatus::Gpu { .. } => Some(Backend::Gpu),
        BackendStatus::Cpu { .. } => Some(Backend::Cpu),
    };
    let choice = move |backend: Backend, name: &'static str| {
        view! {
            <button
                aria-pressed=move || (in_use() == Some(backend)).to_string()
                on:click=move |_| {
                    page.display.write().avoids_gpu = backend == Backend::Cpu;
                    page.request(Request::Restart);
                }
            >
                {name}
            </button>
        }
    };
    let status = move || match page.backend.get() {
        BackendStatus::Loading => "Starting…".to_owned(),
        BackendStatus::Gpu { .. } => "Running on WebGPU".to_owned(),
        BackendStatus::Cpu { because: None } => "Running on the CPU".to_owned(),
        BackendStatus::Cpu { because: Some(reason) } => format!("Running on the CPU: {reason}"),
    };
    view! {
        <div class="row">
            <span data-testid="backend">{status}</span>
            <div class="switch" role="group" aria-label="Run on">
                {choice(Backend::Gpu, "WebGPU")} {choice(Backend::Cpu, "CPU")}
            </div>
        </div>
    }
}

/// One paragraph for each text that the registry has, with its paper. Related models share a text.
fn about_the_models() -> AnyView {
    let is_first_with_text =
        |model: &Model| registry::models().find(|other| other.about == model.about) == Some(*model);
    let paragraph = |model: Model| {
        view! { <p>{model.about} " " <a href=model.paper.url target="_blank" rel="noopener">{format!("Paper: {}", model.paper.citation)}</a></p> }
    };
    registry::models().filter(is_first_with_text).map(paragraph).collect_view().into_any()
}

#[component]
pub fn Footer(page: Page) -> impl IntoView {
    let themes = Theme::all().map(|theme| (theme.name().into(), theme.title().into())).collect();
    let theme = Signal::derive(move || page.display.read().theme.name().to_owned());
    let choose_theme = move |event| {
        page.display.write().theme =
            Theme::from_name(&event_target_value(&event)).unwrap_or_default();
    };
    let shows_trace = RwSignal::new(false);
    let trace = move || {
        let outcome = page.outcome.get().filter(|_| shows_trace.get())?;
        serde_json::to_string(&outcome.replies[0].trace).ok()
    };
    let adapter = move || match page.backend.get() {
        BackendStatus::Gpu { adapter } if adapter.is_empty() => Some("this GPU".to_owned()),
        BackendStatus::Gpu { adapter } => Some(adapter),
        _ => None,
    };
    let row = |(check, difference): (&'static str, f32)| {
        let verdict = if difference < TOLERANCE { "agrees" } else { "differs" };
        view! { <tr><th>{check}</th><td>{format!("{difference:.1e}")}</td><td>{verdict}</td></tr> }
    };
    let rows = move || Some(page.shader_check.get()?.1.0.into_iter().map(row).collect_view());
    let checked = move || Some(page.shader_check.get()?.0.title);

    view! {
        <footer hidden=move || page.display.read().mode != Mode::Normal>
            <div class="settings">
                <span>"The networks run on this device."</span>
                <BackendSwitch page />
                <Offline page />
                <KeptEncoder page />
                <label class="row">"Colors" <select on:change=choose_theme>{options(themes, theme)}</select></label>
            </div>
            <details>
                <summary>"How each model was trained"</summary>
                {about_the_models()}
            </details>
            <details on:toggle=move |event| shows_trace.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
                <summary>"This answer as JSON"</summary>
                <pre data-testid="trace" tabindex="0">{trace}</pre>
            </details>
            <details>
                <summary>"Check the shaders"</summary>
                <p>"Runs each of the model’s WGSL kernels beside the same layer on the CPU, and lists the largest differences."</p>
                <button
                    disabled=move || adapter().is_none()
                    on:click=move |_| page.request(Request::CheckShaders)
                >
                    {move || adapter().map_or("Needs WebGPU".into(), |name| format!("Run on {name}"))}
                </button>
                <table data-testid="shader-check"><caption>{checked}</caption><tbody>{rows}</tbody></table>
            </details>
        </footer>
    }
}
