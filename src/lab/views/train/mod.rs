//! The panel in which one run, or two, learn while the visitor watches.

mod card;
mod run;

use leptos::prelude::*;

use self::card::RunCard;
use self::run::Run;
use crate::browser::host::Host;
use crate::chart::Chart;
use crate::views::pinned::Pinned;
use crate::views::widgets::chart;
use crate::work::training::{Point, QUESTIONS_PER_SCENE, TRAINING_SCENES, UNSEEN_SCENES};

#[component]
pub fn Train(host: Host) -> impl IntoView {
    let pinned = Pinned::new();
    let (runs, has_second) = ([Run::new(pinned), Run::new(pinned)], RwSignal::new(false));
    let curves = move |title, is_share, value: fn(&Point) -> Option<f32>| {
        chart(title, move || {
            let shown = &runs[..1 + usize::from(has_second.get())];
            let curve = |run: &Run| {
                run.points.read().iter().filter_map(|it| Some((it.step, value(it)?))).collect()
            };
            let last_step =
                shown.iter().map(|run| run.settings.read().steps).max().unwrap_or_default();
            Chart { curves: shown.iter().map(curve).collect(), last_step, is_share, marked: None }
        })
    };
    let toggle_second = move |_| {
        let [first, second] = runs;
        second.reset();
        // It starts out as a comparison that is worth making.
        second.settings.set(first.settings.get());
        second.settings.update(|settings| settings.is_coached ^= true);
        has_second.set(!has_second.get());
    };
    let method = format!(
        "It reads the object encoder’s features of {TRAINING_SCENES} rendered scenes, whose colors, shapes, sizes and materials are swapped \
        at random, and gets 128 new questions a step. Accuracy and box F1 are measured on {} questions about {UNSEEN_SCENES} other scenes.",
        UNSEEN_SCENES * QUESTIONS_PER_SCENE
    );

    view! {
        <p>"Press Play, and a small network learns on this device. It is never shown where the objects in a question are."</p>
        <div class="charts">
            {curves("Loss in training, by step", false, |point| point.loss)}
            {curves("Accuracy on unseen scenes", true, |point| Some(point.accuracy))}
            {curves("Box F1 on unseen scenes", true, |point| Some(point.box_f1))}
        </div>
        {pinned.form()}
        <div class="runs">
            <RunCard host run=runs[0] number=0 />
            {move || has_second.get().then(|| view! { <RunCard host run=runs[1] number=1 /> })}
        </div>
        <div class="row">
            <button on:click=toggle_second>{move || if has_second.get() { "Remove the second run" } else { "Add a second run" }}</button>
        </div>
        <p class="hint">{method}</p>
    }
}
