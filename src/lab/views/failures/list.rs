//! The rows that fit a filter, a page at a time.

use leptos::prelude::*;
use reasonscope_core::wording::as_sentence;
use strum::{EnumMessage, VariantArray};

use super::survey::Survey;
use crate::browser::files::{file, save};
use crate::browser::host::Host;
use crate::results::{Filter, Reply, Results, Row};

const ROWS_PER_PAGE: usize = 20;

#[derive(Clone, PartialEq)]
pub struct Selection {
    pub filter: Filter,
    pub family: Option<String>,
    /// A model, and a cell of its confusion table.
    pub cell: Option<(usize, [usize; 2])>,
    pub page: usize,
}

impl Default for Selection {
    fn default() -> Self {
        Self { filter: Filter::Wrong, family: None, cell: None, page: 0 }
    }
}

impl Selection {
    fn rows<'a>(&self, results: &'a Results) -> impl Iterator<Item = &'a Row> {
        results.rows.iter().filter(move |row| {
            self.filter.keeps(row)
                && self.family.as_ref().is_none_or(|family| *family == row.family)
                && self.cell.is_none_or(|(model, cell)| {
                    model < row.replies.len() && results.cell(row, model) == Some(cell)
                })
        })
    }

    /// What narrows it besides its filter.
    fn narrowing(&self, results: &Results) -> Option<String> {
        let cell = self.cell.map(|(_, cell)| cell.map(|class| &results.classes[class]));
        let cell = cell.map(|[truth, answer]| format!("true “{truth}”, answered “{answer}”"));
        Some(Vec::from_iter(self.family.clone().into_iter().chain(cell)).join("; "))
            .filter(|text| !text.is_empty())
    }
}

#[component]
pub fn List(host: Host, survey: Survey, selection: RwSignal<Selection>) -> impl IntoView {
    let filter = move |&filter: &Filter| {
        let count = move || {
            survey.read(|results| Selection { filter, ..selection.get() }.rows(results).count())
        };
        view! {
            <button
                class="toggle"
                hidden=move || filter == Filter::Disagreeing && survey.read(|it| it.models.len() < 2)
                aria-pressed=move || (selection.read().filter == filter).to_string()
                on:click=move |_| selection.set(Selection { filter, page: 0, ..selection.get() })
            >
                {filter.get_message()} " (" {count} ")"
            </button>
        }
    };
    let narrowing = move || {
        let widen = move |_| {
            selection.set(Selection { filter: selection.get().filter, ..Selection::default() })
        };
        survey
            .read(|it| selection.read().narrowing(it))
            .map(|text| view! { <button on:click=widen>{format!("Only {text} ×")}</button> })
    };
    let export = move |_| match survey.read(Results::csv) {
        Ok(csv) => save(file("results.csv", &csv)),
        Err(error) => survey.failure.set(Some(as_sentence(&error))),
    };

    // The table is drawn again only when other rows are on show, so that a click is never lost.
    let on_show = Memo::new(move |_| {
        let selection = selection.get();
        survey.read(|it| {
            Vec::from_iter(
                selection
                    .rows(it)
                    .skip(selection.page * ROWS_PER_PAGE)
                    .take(ROWS_PER_PAGE)
                    .cloned(),
            )
        })
    });
    let line = move |row: Row| {
        let (own, replies) = (row.clone(), row.replies.iter().map(reply_cells).collect_view());
        let open = move |_| {
            survey.failure.set(survey.open(host, &own).err().map(|error| as_sentence(&error)))
        };
        view! {
            <tr>
                <td><button class="link" title="Show its steps" on:click=open>{row.question}</button> <small>{row.image}</small></td>
                <td>{row.truth}</td>
                {replies}
            </tr>
        }
    };
    let models = Memo::new(move |_| survey.read(|it| it.models.clone()));
    let heading =
        |title: String| view! { <th scope="col">{title}</th> <th scope="col">"Box F1"</th> };
    let pages = Memo::new(move |_| {
        survey.read(|it| selection.read().rows(it).count().div_ceil(ROWS_PER_PAGE).max(1))
    });
    let page = move || selection.read().page;

    view! {
        <div class="row" role="group" aria-label="Which questions">
            {Filter::VARIANTS.iter().map(filter).collect_view()}
            {narrowing}
            <button class="export" on:click=export>"Export all as CSV"</button>
        </div>
        <div class="scrolls card" tabindex="0" role="group" aria-label="Questions">
            <table class="questions" data-testid="rows">
                <thead><tr><th scope="col">"Question"</th> <th scope="col">"Truth"</th> {move || models.get().into_iter().map(heading).collect_view()}</tr></thead>
                <tbody>{move || on_show.get().into_iter().map(line).collect_view()}</tbody>
            </table>
            <p class="hint" hidden=move || !on_show.read().is_empty()>"No question fits."</p>
        </div>
        <div class="row">
            <button disabled=move || page() == 0 on:click=move |_| selection.write().page -= 1>"Previous"</button>
            <button disabled={move || page() + 1 >= pages.get()} on:click=move |_| selection.write().page += 1>"Next"</button>
            <span class="hint">{move || format!("Page {} of {}. Choose a question to see its steps.", page() + 1, pages.get())}</span>
        </div>
    }
}

fn reply_cells(Reply { answer, is_right, boxes }: &Reply) -> AnyView {
    let (class, mark) = match is_right {
        Some(true) => ("is-right", "✓ "),
        Some(false) => ("is-wrong", "✗ "),
        None => ("", ""),
    };
    let answer = format!("{mark}{}", answer.as_deref().unwrap_or("(refused)"));
    let boxes = boxes
        .filter(|it| it.predicted + it.expected > 0)
        .map_or("–".into(), |it| format!("{:.0}", 100.0 * it.f1()));
    view! { <td class=class>{answer}</td> <td>{boxes}</td> }.into_any()
}
