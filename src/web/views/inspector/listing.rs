//! The WGSL of a step's kernels, just as it is compiled.

use leptos::prelude::*;
use reasonscope_models::explanation::{Explanation, KernelUse};

use crate::runtime::keyboard_focus::once_drawn;

pub fn listing(explanation: &Explanation) -> impl IntoView + use<> {
    let (parts, constants) = (explanation.kernels.clone(), explanation.constants.clone());
    let chosen = RwSignal::new(parts.iter().position(|part| part.is_main).unwrap_or(0));
    let tabs = parts.iter().enumerate().map(|(index, part)| {
        let is_chosen = move || (chosen.get() == index).to_string();
        view! { <button aria-pressed=is_chosen on:click=move |_| chosen.set(index)>{part.kernel.name()}</button> }
    });
    let tabs = tabs.collect_view();
    let heading = match constants.is_empty() {
        true => {
            "Its shaders, in the WebGPU Shading Language (WGSL). This run used the same layers on the CPU"
        }
        false => "The shaders that ran, in the WebGPU Shading Language (WGSL)",
    };
    let files = move || {
        let KernelUse { kernel, marked, .. } = parts[chosen.get()];
        once_drawn("marked-code".to_owned(), |mark| {
            let Some(code) = mark.parent_element() else { return };
            let offset = mark.get_bounding_client_rect().y() - code.get_bounding_client_rect().y();
            code.set_scroll_top(code.scroll_top() + offset as i32 - 40);
        });
        let shared =
            kernel.shared().map(|source| folded_code(format!("{}.wgsl", source.name), source.text));
        let constants = constants
            .get(kernel.name())
            .map(|text| folded_code("constants, written from Rust".to_owned(), text));
        view! {
            <div data-testid="wgsl">{code(kernel.own.text, marked)}</div>
            <p class="hint">"These stand above it when it is compiled:"</p>
            {constants}
            {shared.collect_view()}
        }
        .into_any()
    };
    view! {
        <div>
            <h3>{heading}</h3>
            <div class="row kernels" role="group" aria-label="Kernels, in the order that they run">{tabs}</div>
            {files}
        </div>
    }
}

/// It is drawn only once it is opened, and without a Rust file's tests.
pub fn folded_code(title: String, text: &str) -> AnyView {
    let text = text.split("#[cfg(test)]").next().unwrap_or_default().to_owned();
    let is_opened = RwSignal::new(false);
    let listing = move || is_opened.get().then(|| code(&text, ""));
    view! { <details on:toggle=move |_| is_opened.set(true)><summary>{title}</summary>{listing}</details> }.into_any()
}

/// Marks the line that starts with `marked`, and if that opens a function, the whole function.
fn code(text: &str, marked: &str) -> AnyView {
    let start = text.find(marked).filter(|_| !marked.is_empty());
    let (before, mark, after) = start.map_or((text, "", ""), |start| {
        let closer = if marked.starts_with("fn ") { "\n}" } else { ";" };
        let end = text[start..].find(closer).map_or(text.len(), |end| start + end + closer.len());
        (&text[..start], &text[start..end], &text[end..])
    });
    let mark = start.map(|_| view! { <mark id="marked-code">{with_comments_dimmed(mark)}</mark> });
    view! { <pre tabindex="0">{with_comments_dimmed(before)}{mark}{with_comments_dimmed(after)}</pre> }.into_any()
}

fn with_comments_dimmed(text: &str) -> impl IntoView + use<> {
    let line = |line: &str| {
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        view! { <span>{code.to_owned()}</span> <i>{comment.to_owned()}</i> }
    };
    text.split_inclusive('\n').map(line).collect_view()
}
