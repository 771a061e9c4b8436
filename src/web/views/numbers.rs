//! One block of the diagram, up close: what it is, its equations, a worked example, and its code.

use std::sync::Arc;

use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::figure::outlines;
use reasonscope_models::inspection::diagram::{Code, short};
use reasonscope_models::inspection::worked::{Menu, WorkedExample};

use crate::diagram::tables::{hues_of, stages};
use crate::formula::typeset_known;
use crate::lessons::subject::Region;
use crate::runtime::keyboard_focus::{focus_on, keep_keyboard_focus};
use crate::runtime::outcome::Reply;
use crate::runtime::page::Page;
use crate::state::layout::{BlockId, Focus};
use crate::state::text::shape_of;
use crate::views::inspector::listing::folded_code;
use crate::views::lagging::{a_frame_after, settled_outcome};
use crate::views::widgets::pixel_under;
use reasonscope_core::wording::as_sentence;

#[component]
pub fn Numbers(page: Page) -> impl IntoView {
    let wanted = Memo::new(move |_| {
        let Focus { block, picks, .. } = page.focus.get();
        let subject = page.subject().filter(|subject| subject.region == Region::Numbers);
        (page.step(), block, picks, subject.and_then(|subject| subject.stage))
    });
    let (shown, outcome) = (a_frame_after(wanted), settled_outcome(page));
    let cards = move || {
        let (step, block, picks, lit) = shown.get();
        let outcome = outcome.get().filter(|_| !block.is_empty())?;
        keep_keyboard_focus();
        let card = |(place, reply): (usize, &Arc<Reply>)| {
            let example = match reply.worked_example(step, &block, picks) {
                Ok(example) => example.map(|example| worked(page, (place, reply), example, lit)),
                Err(error) => {
                    Some(view! { <p class="warning">{as_sentence(&error)}</p> }.into_any())
                }
            };
            card(page, (place, reply), (step.min(reply.last_step()), block), example)
        };
        Some(outcome.replies.iter().enumerate().filter_map(card).collect_view())
    };
    let is_subject = move || page.is_subject(Region::Numbers) && shown.get().3.is_none();
    let is_behind = move || (shown.get() != wanted.get()).to_string();
    view! { <div id="numbers" class="result" aria-busy=is_behind class:subject=is_subject>{cards}</div> }
}

/// None if the model has no such block.
fn card(
    page: Page,
    (place, reply): (usize, &Arc<Reply>),
    (step, id): (usize, BlockId),
    example: Option<AnyView>,
) -> Option<AnyView> {
    let blocks = reply.blocks(step);
    let (block, hues) =
        (blocks.iter().find(|block| block.spec.id == id.as_str())?, hues_of(blocks));
    let is_own =
        |line: &&(&str, &str)| block.spec.equations.iter().any(|it| line.0.starts_with(it));
    let line = |(equation, meaning): &(&str, &str)| {
        format!("<div><dt>{}</dt><dd>{meaning}</dd></div>", typeset_known(equation, &hues))
    };
    let equations: String =
        reply.explanations[step].equations.iter().filter(is_own).map(line).collect();
    let shape = shape_of(&block.shape);
    let code = block.code.map(|Code { rust, shader }| {
        let rust = folded_code(format!("Rust: {}.rs", rust.name), rust.text);
        (rust, folded_code(format!("Shader: {}.wgsl", shader.name), shader.text))
    });
    let close = move |_| {
        page.focus.write().block = BlockId::new();
        focus_on(format!("block-{place}-{id}"));
    };
    let title = short(block.spec.title);
    let card = view! {
        <section class="card numbers" data-testid="numbers" aria-label=format!("{title} of {}", reply.title)>
            <div class="row">
                <h2 class=format!("of-{}", <&str>::from(block.spec.hue))>{title}</h2>
                <p class="hint">{format!("{}, step {}. Its shape is {shape}: {}.", reply.title, step + 1, block.spec.axes)}</p>
                <button aria-label="Close the block" on:click=close>"×"</button>
            </div>
            <div class="about"><p>{block.spec.about}</p> <dl hidden=equations.is_empty() inner_html=equations.clone()></dl></div>
            {example}
            <div class="code">{code}</div>
        </section>
    };
    Some(card.into_any())
}

fn worked(
    page: Page,
    (place, reply): (usize, &Reply),
    example: WorkedExample,
    lit: Option<usize>,
) -> AnyView {
    let WorkedExample { title, menus, places, stages: parts } = example;
    let size @ [width, height] = reply.encoded.state.framing.size;
    let locator = menus.first().map(|menu| {
        let outline = outlines("chosen", &places[menu.chosen..=menu.chosen]);
        let marks = format!(r#"<svg viewBox="0 0 {width} {height}" aria-hidden="true">{outline}</svg>"#);
        let choose = move |event: leptos::ev::MouseEvent| {
            let Some(pixel) = pixel_under(&event, size) else { return };
            let distance = |bounds: &Bounds| bounds.middle().distance(pixel) as u32;
            page.focus.write().picks[0] = (0..places.len()).min_by_key(|&it| distance(&places[it]));
        };
        view! {
            <span class="frame" on:click=choose><img src=reply.image.url() alt="" /> <span class="marks" inner_html=marks></span></span>
        }
    });
    let menu = |(index, Menu { label, options, chosen }): (usize, Menu)| {
        let option = |(at, name): (usize, &String)| {
            let selected = if at == chosen { " selected" } else { "" };
            format!(r#"<option value="{at}"{selected}>{}</option>"#, html_escape::encode_text(name))
        };
        let options: String = options.iter().enumerate().map(option).collect();
        let choose =
            move |event| page.focus.write().picks[index] = event_target_value(&event).parse().ok();
        view! { <label>{label} <select id=format!("pick-{place}-{index}") inner_html=options on:change=choose></select></label> }
    };
    view! {
        <div class="example">
            {locator}
            <div>
                <h3>{format!("Worked out: {}", title.to_lowercase())}</h3>
                <div class="row">{menus.into_iter().enumerate().map(menu).collect_view()}</div>
            </div>
        </div>
        <ol class="stages" inner_html=stages(&parts, lit)></ol>
    }
    .into_any()
}
