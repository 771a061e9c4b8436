//! The failure browser: what to run, and how far it has come.

mod brought;
mod list;
mod survey;
mod tables;

use leptos::prelude::*;
use web_sys::HtmlInputElement;

use self::brought::Brought;
pub use self::brought::bring;
use self::list::{List, Selection};
use self::survey::{Source, Survey};
use self::tables::{ConfusionTable, FamilyTable};
use crate::browser::host::Host;
use crate::views::widgets::{menu, notice, seed_field};

const AMOUNTS: [usize; 4] = [200, 2000, 20_000, 100_000];
const SOURCES: [&str; 3] =
    ["Fresh scenes, CLEVR’s questions", "Fresh scenes, everyday questions", "Your files"];
const OWN_FILES: usize = 2;

#[component]
pub fn Failures(host: Host) -> impl IntoView {
    let survey = Survey::new();
    let [first, second, source, amount] = [0; 4].map(RwSignal::new);
    let seed = RwSignal::new(1);
    Effect::new(move || {
        if !host.files.read().is_empty() {
            source.set(OWN_FILES);
        }
    });
    let titles = move || Vec::from_iter(host.models.read().iter().map(|model| model.title.clone()));
    let start = move |_| {
        let places = [Some(first.get()), usize::checked_sub(second.get(), 1)];
        let models =
            places.into_iter().flatten().map(|place| host.models.read()[place].clone()).collect();
        survey.start(
            models,
            match source.get() {
                OWN_FILES => Source::Files(Brought::sort(&host.files.read())),
                kind => Source::Fresh {
                    seed: seed.get(),
                    questions: AMOUNTS[amount.get()],
                    is_everyday: kind == 1,
                },
            },
        );
    };
    let choose_files = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let list = input.files();
        bring(
            host,
            list.iter()
                .flat_map(|list| (0..list.length()).filter_map(|index| list.get(index)))
                .collect(),
        );
        input.set_value("");
    };
    let source_fields = move || {
        match source.get() {
        OWN_FILES => view! {
            <label class="button file"><input type="file" multiple on:change=choose_files /> "Add files"</label>
            <button disabled=move || host.files.read().is_empty() on:click=move |_| host.files.set(Vec::new())>"Forget them"</button>
        }.into_any(),
        _ => view! {
            {menu("Questions", || AMOUNTS.map(|it| it.to_string()).into(), amount.into(), move |it| amount.set(it))}
            {seed_field(seed.into(), move |it| seed.set(it))}
        }.into_any(),
    }
    };
    let has_results = Memo::new(move |_| survey.read(|results| !results.rows.is_empty()));
    let results = move || {
        has_results.get().then(|| {
            let selection = RwSignal::new(Selection::default());
            view! {
                <div class="totals"><FamilyTable survey selection /> <ConfusionTable survey selection /></div>
                <List host survey selection />
            }
        })
    };

    view! {
        <p>"Run one model or two over many questions, and see where they go wrong."</p>
        <fieldset class="fields" disabled=survey.is_running>
            {menu("Model to test", titles, first.into(), move |it| first.set(it))}
            {menu("Second model", move || [vec!["None".into()], titles()].concat(), second.into(), move |it| second.set(it))}
            {menu("Data", || SOURCES.map(String::from).into(), source.into(), move |it| source.set(it))}
            {source_fields}
        </fieldset>
        <p class="hint" hidden=move || source.get() != OWN_FILES>{move || Brought::sort(&host.files.read()).summary()}</p>
        <div class="row">
            <button class="primary" disabled=survey.is_running on:click=start>"Run"</button>
            <button disabled=move || !survey.is_running.get() on:click=move |_| survey.cancel()>"Cancel"</button>
            <progress aria-label="Questions answered" hidden=move || !survey.is_running.get() value=move || survey.read(|it| it.rows.len()) max=move || survey.expected.get().max(1)></progress>
            <span data-testid="survey-status">{move || survey.status()}</span>
        </div>
        {notice(move || survey.failure.get())}
        {results}
    }
}
