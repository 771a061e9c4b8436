//! A run's buttons, its settings, and its steps on the pinned question.

use leptos::prelude::*;
use reasonscope_core::wording::listed;
use reasonscope_data::clevr::grammar::Exercise;
use reasonscope_models::architecture::Architecture;
use reasonscope_models::registry::twin;
use serde_json::json;
use strum::{EnumMessage, VariantArray};

use super::run::Run;
use crate::browser::files::save;
use crate::browser::host::Host;
use crate::views::widgets::{checkbox, menu, notice, seed_field};
use crate::work::settings::{LENGTHS, trainable};

#[component]
pub fn RunCard(host: Host, run: Run, number: usize) -> impl IntoView {
    let name = ["First run", "Second run"][number];
    let action = move || match (run.is_playing.get(), run.has_begun()) {
        (true, _) => "Pause",
        (false, true) if !run.is_finished() => "Resume",
        _ => "Play",
    };
    let toggle = move |_| if run.is_playing.get() { run.is_playing.set(false) } else { run.play() };
    let cannot_play = move || run.is_finished() || run.settings.read().exercises.is_empty();
    let has_no_weights = move || run.points.read().is_empty();
    let question_it = move |_| {
        let pin = run.pinned.pin.get();
        run.with_file(move |file| host.open(&[file], Some(&pin.scene()), &pin.question, &[]));
    };
    let status = move || match run.points.read().last() {
        None if run.has_begun() => "Drawing and encoding the scenes…".to_owned(),
        None if run.settings.read().exercises.is_empty() => {
            "Choose at least one kind of question.".to_owned()
        }
        None => "Not started.".to_owned(),
        Some(point) => format!(
            "Step {} of {}: {:.0}% right, box F1 {:.0}%.{}",
            point.step,
            run.settings.read().steps,
            100.0 * point.accuracy,
            100.0 * point.box_f1,
            if run.is_finished() { " Finished." } else { "" }
        ),
    };

    view! {
        <section class=format!("card run run-{number}") aria-label=name>
            <div class="row">
                <h3 class="legend">{name}</h3>
                <button class="primary" disabled=cannot_play on:click=toggle>{action}</button>
                <button disabled=move || !run.has_begun() on:click=move |_| run.reset()>"Reset"</button>
                <button disabled=has_no_weights on:click=question_it>"Question it"</button>
                <button disabled=has_no_weights on:click=move |_| run.with_file(save)>"Save the weights"</button>
            </div>
            <p data-testid="run-status">{status}</p>
            {notice(move || run.failure.get())}
            {run.pinned.steps(format!("run-{number}"), run.shown.into())}
            <SettingsForm run />
        </section>
    }
}

#[component]
fn SettingsForm(run: Run) -> impl IntoView {
    let settings = run.settings;
    let model = move || settings.read().architecture().expect("it comes from the registry");
    let choose = move |model: &'static Architecture, has_capsules: bool| {
        settings.write().model = twin(model, has_capsules).unwrap_or(model).name().into();
    };
    let plain = || Vec::from_iter(trainable().filter(|model| !model.capabilities.has_capsules));
    let network = Signal::derive(move || {
        plain().into_iter().position(|it| Some(it) == twin(model(), false)).unwrap_or(0)
    });
    let has_capsules = Signal::derive(move || model().capabilities.has_capsules);
    let length = Signal::derive(move || {
        LENGTHS.iter().position(|it| *it == settings.read().steps).unwrap_or(0)
    });
    let exercise = move |&exercise: &Exercise| {
        let is_on = Signal::derive(move || settings.read().exercises.contains(&exercise));
        let label =
            view! { {exercise.get_message()} ": " <i>{exercise.get_detailed_message()}</i> };
        checkbox(label, is_on, move |is_on| {
            let chosen = &mut settings.write().exercises;
            let is_wanted =
                |it: &Exercise| if *it == exercise { is_on } else { chosen.contains(it) };
            *chosen = Exercise::VARIANTS.iter().copied().filter(is_wanted).collect();
        })
    };
    let told = move || {
        let targets = model().weights.supervision(&json!({ "hints": settings.read().is_coached }));
        format!(
            "It is told only: {}.{}",
            listed(targets, "and"),
            if run.has_begun() { " Reset to change these." } else { "" }
        )
    };

    view! {
        <fieldset disabled=move || run.has_begun()>
            <div class="fields">
                {menu("Network", move || plain().iter().map(|it| it.title.to_owned()).collect(), network, move |place| choose(plain()[place], has_capsules.get()))}
                {menu("Steps", || LENGTHS.map(|it| it.to_string()).into(), length, move |place| settings.write().steps = LENGTHS[place])}
                {seed_field(Signal::derive(move || settings.read().seed), move |seed| settings.write().seed = seed)}
                {checkbox("Capsules", has_capsules, move |is_on| choose(model(), is_on))}
                {checkbox("Coaching", Signal::derive(move || settings.read().is_coached), move |is_on| settings.write().is_coached = is_on)}
            </div>
            <div role="group" aria-label="Kinds of question" class="kinds">{Exercise::VARIANTS.iter().map(exercise).collect_view()}</div>
        </fieldset>
        <p class="hint">{told}</p>
    }
}
