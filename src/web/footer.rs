//! The small print: where the networks run, what they were taught, and how to check them.

use leptos::prelude::*;

use super::offline::Offline;
use super::photo::KeptEncoder;
use super::state::{Page, Request, Runner};
use super::widgets::options;
use crate::classroom::layout::{Choice, Mode, Theme};
use crate::engine::{Backend, TOLERANCE};

#[component]
fn BackendSwitch(page: Page) -> impl IntoView {
    let in_use = move || match page.runner.get() {
        Runner::Loading => None,
        Runner::Gpu { .. } => Some(Backend::Gpu),
        Runner::Cpu { .. } => Some(Backend::Cpu),
    };
    let choice = move |backend: Backend, name: &'static str| {
        view! {
            <button
                aria-pressed=move || (in_use() == Some(backend)).to_string()
                on:click=move |_| {
                    page.frame.write().avoids_gpu = backend == Backend::Cpu;
                    page.request(Request::Restart);
                }
            >
                {name}
            </button>
        }
    };
    let status = move || match page.runner.get() {
        Runner::Loading => "Starting…".to_owned(),
        Runner::Gpu { .. } => "Running on WebGPU".to_owned(),
        Runner::Cpu { because: None } => "Running on the CPU".to_owned(),
        Runner::Cpu { because: Some(reason) } => format!("Running on the CPU: {reason}"),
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

#[component]
pub fn Footer(page: Page) -> impl IntoView {
    let themes = Theme::ALL.iter().map(|&(_, name, title)| (name.into(), title.into())).collect();
    let theme = Signal::derive(move || page.frame.read().theme.name().to_owned());
    let choose_theme = move |event| {
        page.frame.write().theme =
            Theme::from_name(&event_target_value(&event)).unwrap_or_default();
    };
    let shows_trace = RwSignal::new(false);
    let trace = move || {
        let outcome = page.outcome.get().filter(|_| shows_trace.get())?;
        serde_json::to_string(&outcome.replies[0].trace).ok()
    };
    let adapter = move || match page.runner.get() {
        Runner::Gpu { adapter } if adapter.is_empty() => Some("this GPU".to_owned()),
        Runner::Gpu { adapter } => Some(adapter),
        _ => None,
    };
    let row = |(check, difference): (&'static str, f32)| {
        let verdict = if difference < TOLERANCE { "agrees" } else { "differs" };
        view! { <tr><th>{check}</th><td>{format!("{difference:.1e}")}</td><td>{verdict}</td></tr> }
    };
    let rows = move || Some(page.shader_check.get()?.1.0.into_iter().map(row).collect_view());
    let checked = move || Some(page.shader_check.get()?.0.title());

    view! {
        <footer hidden=move || page.frame.read().mode != Mode::Normal>
            <div class="settings">
                <BackendSwitch page />
                <Offline page />
                <KeptEncoder page />
                <label class="row">"Colors" <select on:change=choose_theme>{options(themes, theme)}</select></label>
            </div>
            <p>
                "The networks run on this device. All but the photo model were trained on rendered scenes of cubes, spheres and cylinders "
                "and know no other world. SNMN and MAC, each with and without capsules (Khan et al., 2021), learned "
                "from answers, and from each step’s phrase and what it should count. They were never shown a position. "
                "With that much help, they find the right objects as well without capsules as with them."
            </p>
            <p>
                "LG-NMN (Akula et al., 2021) and its baseline IEP write a program, and assemble a network from it. "
                "They were shown positions: which objects each module should select, and in what order objects stand."
            </p>
            <p>
                "The photo model is MAC-Caps over OWL-ViT (Minderer et al., 2022). That encoder was pre-trained with boxes, and "
                "the reasoner was shown boxes too, so it is outside Khan et al.’s claim that answers alone teach where to look."
            </p>
            <details on:toggle=move |event| shows_trace.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
                <summary>"This answer as JSON"</summary>
                <pre data-testid="trace" tabindex="0">{trace}</pre>
            </details>
            <details>
                <summary>"Check the shaders"</summary>
                <p>"Runs each of the model’s WGSL kernels beside its twin on the CPU, and lists the largest differences."</p>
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
