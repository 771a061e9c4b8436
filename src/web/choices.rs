//! Choosing the models, and how their attention becomes boxes.

use std::ops::RangeInclusive;

use leptos::prelude::*;

use super::link;
use super::state::{BoxMethod, Lineup, Page};
use crate::grounding::threshold::Thresholding;
use crate::models::config::Model;

#[component]
pub fn ModelChoice(page: Page) -> impl IntoView {
    let chosen = |event: leptos::ev::Event| Model::from_name(&event_target_value(&event)).ok();
    let options = move |current: fn(Lineup) -> Option<Model>| {
        Model::ALL.map(|model| {
            let is_current = move || current(page.lineup.get()) == Some(model);
            view! { <option value=model.name() prop:selected=is_current>{model.title()}</option> }
        })
    };
    let choose_first =
        move |event| page.choose(page.lineup.get().led_by(chosen(event).unwrap_or_default()));
    let choose_second =
        move |event| page.choose(Lineup { versus: chosen(event), ..page.lineup.get() });

    view! {
        <div class="models">
            <label for="model">"Model"</label>
            <select id="model" on:change=choose_first>{options(|lineup| Some(lineup.model))}</select>
            <label for="versus">"Compare with"</label>
            <select id="versus" on:change=choose_second>
                <option value="" prop:selected=move || page.lineup.get().versus.is_none()>"None"</option>
                {options(|lineup| lineup.versus)}
            </select>
        </div>
    }
}

#[component]
pub fn BoxChoice(page: Page) -> impl IntoView {
    let method = page.box_method;
    let button = move |is_thresholded: bool, name: &'static str, about: &'static str| {
        let choose = move |_| {
            method.set(BoxMethod { is_thresholded, ..Default::default() });
            link::write_box_method(method.get());
        };
        let is_pressed = move || (method.get().is_thresholded == is_thresholded).to_string();
        view! { <button aria-pressed=is_pressed title=about on:click=choose>{name}</button> }
    };
    // The address is written once a drag ends, since browsers limit how often it may change.
    let slider = move |name: &'static str,
                       (range, step): (RangeInclusive<f32>, f32),
                       get: fn(Thresholding) -> f32,
                       set: fn(&mut BoxMethod, Option<f32>)| {
        // Until it is moved, two models may each have a value of their own.
        let values = move || {
            let BoxMethod { alpha, threshold, .. } = method.get();
            let value = |model| get(Thresholding::new(model, alpha, threshold)).to_string();
            let mut values: Vec<_> = page.lineup.get().models().into_iter().map(value).collect();
            values.dedup();
            values
        };
        let slide = move |event| {
            method.update(|method| {
                method.is_thresholded = true;
                set(method, event_target_value(&event).parse().ok());
            })
        };
        view! {
            <label class:idle=move || !method.get().is_thresholded>
                {name}
                <input
                    type="range"
                    aria-label=name
                    min=*range.start()
                    max=*range.end()
                    step=step
                    prop:value=move || values().swap_remove(0)
                    on:input=slide
                    on:change=move |_| link::write_box_method(method.get())
                />
                <span>{move || values().join(" and ")}</span>
            </label>
        }
    };

    view! {
        <div class="box-choice">
            <div class="switch" role="group" aria-label="How attention becomes boxes">
                {button(false, "Snap to objects", "Ours: box each object that the encoder found and the step selects")}
                {button(true, "Paper’s boxes", "Khan et al.: enlarge the attention, threshold it, and box each region")}
            </div>
            {slider("Opacity α", (Thresholding::ALPHAS, 1.0), |now| now.alpha, |method, to| method.alpha = to)}
            {slider("Threshold", (Thresholding::THRESHOLDS, 0.05), |now| now.threshold, |method, to| method.threshold = to)}
        </div>
    }
}
