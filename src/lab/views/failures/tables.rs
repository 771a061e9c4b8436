//! The totals by family, and the confusion table. Choosing a part of either narrows the list.

use leptos::prelude::*;

use super::list::Selection;
use super::survey::Survey;
use crate::results::{Filter, Results, Tally};
use crate::views::widgets::menu;

#[component]
pub fn FamilyTable(survey: Survey, selection: RwSignal<Selection>) -> impl IntoView {
    let line = move |family: Option<String>, tallies: &[Tally]| {
        let name = family.as_deref().unwrap_or("All").replace('_', " ");
        let choose = move |_| {
            selection.set(Selection { family: family.clone(), page: 0, ..selection.get() })
        };
        let figures = tallies
            .iter()
            .flat_map(|it| it.percentages())
            .map(|figure| view! { <td>{figure}</td> });
        view! { <tr><th scope="row"><button class="link" on:click=choose>{name}</button></th> <td>{tallies[0].questions}</td> {figures.collect_view()}</tr> }.into_any()
    };
    let table = move |results: &Results| {
        let titles = results
            .models
            .iter()
            .map(|title| view! { <th scope="colgroup" colspan="2">{title.clone()}</th> });
        let measures = results
            .models
            .iter()
            .map(|_| view! { <th scope="col">"Accuracy"</th> <th scope="col">"Box F1"</th> });
        let families =
            results.by_family.iter().map(|(family, tallies)| line(Some(family.clone()), tallies));
        view! {
            <thead>
                <tr><td colspan="2"></td> {titles.collect_view()}</tr>
                <tr><th scope="col">"Family"</th> <th scope="col">"Questions"</th> {measures.collect_view()}</tr>
            </thead>
            <tbody>{line(None, &results.total)} {families.collect_view()}</tbody>
        }
    };
    view! {
        <div class="scrolls card" tabindex="0" role="group" aria-label="Totals">
            <table class="families" data-testid="totals"><caption>"By family, in percent"</caption> {move || survey.read(table)}</table>
        </div>
    }
}

#[component]
pub fn ConfusionTable(survey: Survey, selection: RwSignal<Selection>) -> impl IntoView {
    let chosen = RwSignal::new(0);
    let titles = Memo::new(move |_| survey.read(|it| it.models.clone()));
    let table = move |results: &Results| {
        let model = chosen.get().min(results.models.len() - 1);
        let (classes, counts) = (results.classes_of(model), &results.confusions[model]);
        let name = |class: usize| results.classes[class].clone();
        let cell = |cell @ [truth, answer]: [usize; 2]| {
            let choose = move |_| {
                selection.set(Selection {
                    filter: Filter::All,
                    cell: Some((model, cell)),
                    ..Selection::default()
                })
            };
            let count = counts.get(&cell).map(|&count| {
                let label = format!("True {}, answered {}: {count}", name(truth), name(answer));
                view! { <button class:mistaken=truth != answer aria-label=label.clone() title=label on:click=choose>{count}</button> }
            });
            view! { <td>{count}</td> }
        };
        let line = |&truth: &usize| {
            view! { <tr><th scope="row">{name(truth)}</th> {classes.iter().map(|&answer| cell([truth, answer])).collect_view()}</tr> }
        };
        view! {
            <thead><tr><td></td> {classes.iter().map(|&it| view! { <th scope="col"><span>{name(it)}</span></th> }).collect_view()}</tr></thead>
            <tbody>{classes.iter().map(line).collect_view()}</tbody>
        }
    };
    view! {
        <div class="scrolls card" tabindex="0" role="group" aria-label="Confusion">
            <div hidden={move || titles.read().len() < 2}>{menu("Confusion of", move || titles.get(), chosen.into(), move |it| chosen.set(it))}</div>
            <table class="confusion" data-testid="confusion"><caption>"Confusion: true answers down, the model’s across"</caption> {move || survey.read(table)}</table>
        </div>
    }
}
