//! A slider through the training of a pair of models as published.

use anyhow::Result;
use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use leptos::prelude::*;
use leptos::task::spawn_local;
use reasonscope_core::wording::as_sentence;
use reasonscope_models::registry;

use crate::browser::files::{fetch, file};
use crate::browser::host::{Host, ModelFiles};
use crate::browser::worker::Worker;
use crate::chart::Chart;
use crate::history::{CurveFile, CurvePoint, PAIRS, Pair, Run};
use crate::views::pinned::{Pinned, Shown};
use crate::views::widgets::{chart, menu, notice};
use crate::work::Job;

/// Places among the pairs, and among that pair's stops.
#[derive(Clone, Copy, Default, PartialEq)]
struct Position {
    pair: usize,
    stop: usize,
}

impl Position {
    fn pair(self) -> &'static Pair {
        &PAIRS[self.pair]
    }

    fn step(self) -> usize {
        self.pair().stops[self.stop]
    }
}

#[derive(Clone, Copy)]
struct State {
    pinned: Pinned,
    position: RwSignal<Position>,
    /// Each comes with what it belongs to.
    curves: RwSignal<Option<(usize, Vec<Vec<CurvePoint>>)>>,
    shown: RwSignal<Option<(Position, Vec<Shown>)>>,
    failure: RwSignal<Option<String>>,
}

/// One worker, and the addresses of the weights that it has loaded, in their order.
struct Loaded(Worker, Vec<String>);

impl State {
    /// Catches up with the position and the pin each time that it is woken.
    async fn follow(self, mut wakings: UnboundedReceiver<()>) {
        let mut loaded = None;
        while wakings.recv().await.is_ok() {
            while wakings.try_recv().is_ok() {}
            self.failure.set(None);
            if let Err(error) = self.catch_up(&mut loaded).await {
                loaded.take().iter().for_each(|Loaded(worker, _)| worker.stop());
                self.failure.set(Some(as_sentence(&error)));
            }
        }
    }

    async fn catch_up(self, loaded: &mut Option<Loaded>) -> Result<()> {
        let (position, pin) = (self.position.get_untracked(), self.pinned.pin.get_untracked());
        let runs = &position.pair().models;
        if self.curves.read_untracked().as_ref().is_none_or(|curves| curves.0 != position.pair) {
            let curves = vec![curve(&runs[0]).await?, curve(&runs[1]).await?];
            self.curves.set(Some((position.pair, curves)));
        }
        let Loaded(worker, addresses) = match loaded {
            Some(loaded) => loaded,
            none => none.insert(Loaded(Worker::start()?, Vec::new())),
        };
        let mut shown = Vec::new();
        for run in runs {
            let (own, shipped) =
                (position.pair().weights(run, position.step()), registry::site_path(&run.name));
            let model = addresses.iter().position(|it| *it == own).unwrap_or(addresses.len());
            if model == addresses.len() {
                let mut files = ModelFiles::shipped(registry::model(&run.name)?).addresses;
                files.retain(|address| *address != shipped);
                worker.load_model(&[files, vec![own.clone()]].concat()).await?;
                addresses.push(own);
            }
            let snapshot = worker.run(&Job::Show { model, pin: pin.clone() }, None).await;
            shown.push(Some((pin.clone(), snapshot.map_err(|error| as_sentence(&error)))));
        }
        self.shown.set(Some((position, shown)));
        Ok(())
    }

    async fn open_in_page(self, host: Host) -> Result<()> {
        let (position, pin, mut files) =
            (self.position.get_untracked(), self.pinned.pin.get_untracked(), Vec::new());
        for run in &position.pair().models {
            let bytes = fetch(&position.pair().weights(run, position.step())).await?;
            files.push(file(&format!("{}-step{}.safetensors", run.name, position.step()), &bytes));
        }
        host.open(&files, Some(&pin.scene()), &pin.question, &[]);
        Ok(())
    }
}

/// Through all its stages.
async fn curve(run: &Run) -> Result<Vec<CurvePoint>> {
    let mut all = Vec::new();
    for (address, start) in run.curves() {
        let CurveFile { points } = serde_json::from_slice(&fetch(&address).await?)?;
        all.extend(
            points.into_iter().map(|point| CurvePoint { step: start + point.step, ..point }),
        );
    }
    Ok(all)
}

#[component]
pub fn ThroughTraining(host: Host) -> impl IntoView {
    let state @ State { pinned, position, curves, shown, failure } = State {
        pinned: Pinned::new(),
        position: RwSignal::default(),
        curves: RwSignal::default(),
        shown: RwSignal::default(),
        failure: RwSignal::default(),
    };
    let (wake, wakings) = unbounded();
    spawn_local(state.follow(wakings));
    Effect::new(move || {
        position.track();
        pinned.pin.track();
        wake.unbounded_send(()).ok();
    });

    let curves = move |title, is_share, value: fn(&CurvePoint) -> f32| {
        chart(title, move || {
            let (at, curves) = (position.get(), curves.read());
            let own = curves.iter().filter(|it| it.0 == at.pair).flat_map(|it| &it.1);
            let curves =
                own.map(|points| points.iter().map(|it| (it.step, value(it))).collect()).collect();
            Chart { curves, last_step: at.pair().last_step(), is_share, marked: Some(at.step()) }
        })
    };
    let card = move |place: usize| {
        let title = move || {
            registry::model(&position.get().pair().models[place].name).map_or("", |it| it.title)
        };
        let own = Signal::derive(move || {
            shown.get().filter(|it| it.0 == position.get())?.1.swap_remove(place)
        });
        let is_waiting = move || {
            own.get().is_none_or(|it| it.0 != *pinned.pin.read()) && failure.read().is_none()
        };
        view! {
            <section class=format!("card run run-{place}") aria-label=title>
                <h3 class="legend">{title}</h3>
                {pinned.steps(format!("history-{place}"), own)}
                {move || is_waiting().then(|| view! { <p class="hint">"Loading…"</p> })}
            </section>
        }
    };
    let where_it_is =
        move || format!("Step {} of {}", position.get().step(), position.get().pair().last_step());
    let slide =
        move |event| position.write().stop = event_target_value(&event).parse().unwrap_or_default();
    let question_them = move |_| {
        spawn_local(async move {
            failure.set(state.open_in_page(host).await.err().map(|error| as_sentence(&error)))
        })
    };

    view! {
        <p>"Slide through the training of the models as published, without capsules and with. Each stop runs the weights that were saved at that step."</p>
        <div class="fields">
            {menu("Pair", || PAIRS.iter().map(|it| it.title.clone()).collect(), Signal::derive(move || position.get().pair), move |pair| position.set(Position { pair, stop: 0 }))}
            <label class="field slider">
                <span>{where_it_is}</span>
                <input type="range" aria-label="Training step" aria-valuetext=where_it_is min="0" max=move || position.get().pair().stops.len() - 1 prop:value=move || position.get().stop.to_string() on:input=slide />
            </label>
            <button on:click=question_them>"Question these two"</button>
        </div>
        {notice(move || failure.get())}
        <div class="charts">
            {curves("Loss in training, by step", false, |point| point.loss)}
            {curves("Accuracy in training", true, |point| point.accuracy)}
        </div>
        {pinned.form()}
        <div class="runs">{card(0)} {card(1)}</div>
        <p class="hint">"The curves are measured on the training batches, so they drop where the questions get harder. A curve that starts late has no record of its first stage."</p>
    }
}
