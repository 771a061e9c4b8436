//! The experiments. Each reruns the network, and its result stands beside the original.

use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_engine::experiment::Experiment;

use crate::runtime::page::Page;
use crate::state::models::titles_with_capsules;
use crate::views::box_tool::{BoxKind, box_buttons};
use crate::views::widgets::options;

/// A cover for an object reaches this share of the object's size beyond its box.
const COVER_MARGIN: u32 = 8;

#[component]
pub fn ExperimentPanel(page: Page) -> impl IntoView {
    let original = move || Some(page.outcome.get()?.replies[0].clone());
    let words = Memo::new(move |_| original().map(|r| r.trace.words.clone()).unwrap_or_default());
    let types = Memo::new(move |_| original().map_or(0, |reply| reply.encoded.state.capsule_types));
    let objects = Memo::new(move |_| {
        original().map(|reply| reply.encoded.state.objects.clone()).unwrap_or_default()
    });
    // A model as published knows of no objects.
    let has_no_objects = move || page.selection().model.capabilities.as_published;
    let is_guided = move || page.selection().model.capabilities.is_guided;
    let lacks_guidance = move || !is_guided();
    let object_menu = move |nothing: &'static str, current: Signal<String>| {
        move || {
            let listed = objects.get().into_iter().enumerate();
            let listed = listed.map(|(index, (name, _))| (index.to_string(), name));
            options(
                [(String::new(), nothing.to_owned())].into_iter().chain(listed).collect(),
                current,
            )
        }
    };
    let chosen = move |event: &leptos::ev::Event| -> Option<Bounds> {
        Some(objects.read().get(event_target_value(event).parse::<usize>().ok()?)?.1)
    };

    let word_switches = move || switches(page, words.get(), |e| &mut e.dropped_words);
    let capsule_switches = move || {
        match types.get() {
        0 => view! { <span class="hint">{format!("This model has none. {} do.", titles_with_capsules())}</span> }
            .into_any(),
        types => switches(page, (1..=types).map(|kind| kind.to_string()).collect(), |e| {
            &mut e.capsules_off
        }),
    }
    };
    let cover = move |event| {
        if let Some(Bounds([x, y, width, height])) = chosen(&event) {
            let (across, down) = (width / COVER_MARGIN, height / COVER_MARGIN);
            let (x, y) = (x.saturating_sub(across), y.saturating_sub(down));
            BoxKind::Cover.add(page, Bounds([x, y, width + 2 * across, height + 2 * down]));
        }
    };
    // The menu goes back to its first entry after each choice.
    let no_object = Signal::derive(move || page.config.with(|_| String::new()));

    let force = move || page.config.read().experiment.force;
    let forced_step = move || force().map_or(page.step_to_force(), |force| force.step);
    let forced_object = Signal::derive(move || {
        let object = || force()?.object(&original()?.encoded.state.objects).ok();
        object().map(|object| object.to_string()).unwrap_or_default()
    });
    let step_menu = move || {
        // Dropping a word changes which steps there are.
        let reply = page.outcome.get()?.latest_run().clone();
        let steps = reply.forceable_steps().into_iter();
        let steps = steps
            .map(|i| (i.to_string(), format!("step {}, {}", i + 1, reply.step(i).short_name())));
        Some(options(steps.collect(), Signal::derive(move || forced_step().to_string())))
    };
    let choose_step = move |event| {
        page.go_to_step(event_target_value(&event).parse().unwrap_or_default());
        if let Some(force) = force() {
            page.force_onto(Some(force.pixel));
        }
    };
    let choose_object = move |event| {
        page.go_to_step(forced_step());
        page.force_onto(chosen(&event).map(|bounds| bounds.middle().as_uvec2().into()));
    };

    view! {
        <div class="panel experiments">
            <h2>"Drop a word"</h2>
            <div class="row" role="group" aria-label="Words to drop">{word_switches}</div>
            <h2>"Cover a part"</h2>
            <div class="row">
                <select aria-label="Object to cover" hidden=has_no_objects on:change=cover>{object_menu("Choose an object", no_object)}</select>
                {box_buttons(page, BoxKind::Cover)}
            </div>
            <h2 hidden=has_no_objects>"Force a look"</h2>
            <div class="row" hidden=has_no_objects>
                <select aria-label="Step to force" on:change=choose_step>{step_menu}</select>
                "onto"
                <select aria-label="Object to force it onto" on:change=choose_object>
                    {object_menu("whatever it likes", forced_object)}
                </select>
            </div>
            <h2 hidden=lacks_guidance>"Change the guidance"</h2>
            <div class="row" hidden=lacks_guidance>{guidance_controls(page)}</div>
            <h2 hidden=is_guided>"Switch off a capsule"</h2>
            <div class="row" hidden=is_guided role="group" aria-label="Capsule types to switch off">{capsule_switches}</div>
            <p class="hint">
                "On the image, drag to cover a part"
                <span hidden=has_no_objects>", or click an object to force the step on show onto it"</span> "."
            </p>
        </div>
    }
}

/// The two exclude each other: with G at 1, no sentence guides anything.
fn guidance_controls(page: Page) -> impl IntoView {
    let is_off = move || page.config.read().experiment.without_guidance;
    let set = move |without_guidance: bool, guided_by: String| {
        page.experiment(|it| (it.without_guidance, it.guided_by) = (without_guidance, guided_by))
    };
    view! {
        <button class="toggle" aria-pressed=move || is_off().to_string() on:click=move |_| set(!is_off(), String::new())>"Set G to 1"</button>
        "or"
        <input
            type="text" class="sentence" aria-label="Another sentence to guide the same program"
            placeholder="guide it by another sentence"
            prop:value=move || page.config.read().experiment.guided_by.clone()
            on:change=move |event| set(false, event_target_value(&event).trim().to_owned())
        />
    }
}

/// A button for each name. Pressing one puts its index on a list in the experiment.
fn switches(
    page: Page,
    names: Vec<String>,
    list: fn(&mut Experiment) -> &mut Vec<usize>,
) -> AnyView {
    let switch = |(index, name): (usize, String)| {
        let is_off = move || list(&mut page.config.read().experiment.clone()).contains(&index);
        let toggle = move |_| {
            let was_off = is_off();
            page.experiment(|experiment| {
                list(experiment).retain(|&other| other != index);
                list(experiment).extend((!was_off).then_some(index));
            })
        };
        view! { <button class="struck" aria-pressed=move || is_off().to_string() on:click=toggle>{name}</button> }
    };
    names.into_iter().enumerate().map(switch).collect_view().into_any()
}
