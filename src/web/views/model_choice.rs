//! Choosing an architecture, how it was trained, and a second model to stand beside it.

use leptos::prelude::*;
use reasonscope_engine::experiment::Experiment;
use reasonscope_models::registry::{self, default_model, relative};

use crate::runtime::keyboard_focus::scroll_to;
use crate::runtime::page::Page;
use crate::state::layout::{Mode, Part};
use crate::state::models::{Model, architectures, by_paper};
use crate::state::own_models;

#[component]
pub fn ModelChoice(page: Page) -> impl IntoView {
    let chosen = |event: leptos::ev::Event| own_models::model(&event_target_value(&event)).ok();
    let lead = move |model: Model| page.choose(page.selection().led_by(model));
    // An architecture keeps the way of training that is on show, where it has that.
    let as_now = move |model: Model| {
        relative(model, page.selection().model.capabilities.as_published).unwrap_or(model)
    };
    let training = move |as_published: bool, name: &'static str, about: &'static str| {
        let model = move || relative(page.selection().model, as_published);
        let is_pressed = move || (model() == Some(page.selection().model)).to_string();
        view! {
            <button aria-pressed=is_pressed title=about disabled=move || model().is_none() on:click=move |_| model().into_iter().for_each(lead)>
                {name}
            </button>
        }
    };
    let choose_second = move |event| {
        page.experiment(|experiment| *experiment = Experiment::default());
        page.choose(page.selection().beside(chosen(event)));
    };
    let has_experiment = move || !page.config.read().experiment.is_empty();

    view! {
        <div class="models" hidden=move || page.hides(Part::Models)>
            <label for="model">"Model"</label>
            <select id="model" on:change=move |event| lead(chosen(event).unwrap_or_else(default_model))>
                {options(page, architectures().collect(), Callback::new(as_now), Signal::derive(move || Some(page.selection().model)), Signal::default())}
            </select>
            <div class="switch" role="group" aria-label="How it was trained">
                {training(true, "As published", "ImageNet features, and no help but the paper’s")}
                {training(false, "Coached", "Detected objects, and a target for each step")}
            </div>
            <label for="versus">"Compare with"</label>
            <select id="versus" on:change=choose_second>
                <option value="" prop:selected=move || !page.config.read().has_two_runs()>"None"</option>
                {move || has_experiment().then(|| view! { <option disabled prop:selected=true>"The experiment"</option> })}
                {options(page, registry::models().collect(), Callback::new(|model| model), Signal::derive(move || page.running().versus), Signal::derive(move || Some(page.selection().model)))}
            </select>
        </div>
    }
}

/// An option for each of `models`, grouped by paper, and for the visitor's own. `meant` gives the model that
/// choosing one loads.
fn options(
    page: Page,
    models: Vec<Model>,
    meant: Callback<Model, Model>,
    current: Signal<Option<Model>>,
    barred: Signal<Option<Model>>,
) -> AnyView {
    let option = move |model: Model| {
        let is_current = move || current.get() == Some(meant.run(model));
        view! { <option value=move || meant.run(model).name() title=model.summary prop:selected=is_current disabled=move || barred.get() == Some(model)>{model.title}</option> }
    };
    let group = |models: Vec<Model>| {
        let label = format!("{}: {}", models[0].paper.citation, models[0].paper.summary);
        view! { <optgroup label=label>{models.into_iter().map(option).collect_view()}</optgroup> }
    };
    let own = move || {
        let own = Some(page.own_models.get()).filter(|own| !own.is_empty())?;
        Some(
            view! { <optgroup label="Your files">{own.into_iter().map(option).collect_view()}</optgroup> },
        )
    };
    (by_paper(models.into_iter()).into_iter().map(group).collect_view(), own).into_any()
}

/// A line on each model on show, and how much help it has had. The footer says more.
#[component]
pub fn ModelNote(page: Page) -> impl IntoView {
    let note = |model: Model| {
        if own_models::base(model) != model {
            return view! { <p><strong>{model.title} ". "</strong> {model.summary}</p> }.into_any();
        }
        let (training, meaning) = match model.capabilities.as_published {
            true => {
                ("as published", ": it reads ImageNet features, and nothing told it where to look.")
            }
            false => (
                "coached",
                ": it reads detected objects, and in training each step has its own target.",
            ),
        };
        let title = relative(model, false).unwrap_or(model).title;
        view! { <p><strong>{title} ". "</strong> {format!("{} This one is ", model.summary)} <strong>{training}</strong> {meaning} " " <a href=model.paper.url target="_blank" rel="noopener">{model.paper.citation}</a></p> }.into_any()
    };
    let notes = move || page.running().models().into_iter().map(note).collect_view();
    view! {
        <div class="hint coaching" data-testid="coaching">
            {notes}
            <button class="link" hidden=move || page.display.read().mode != Mode::Normal on:click=|_| scroll_to("article")>
                "How it works, and whether the papers were right ↓"
            </button>
        </div>
    }
}
