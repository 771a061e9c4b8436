//! What a model's capsule types respond to, and which of them each word asks for.

use std::sync::Arc;

use leptos::prelude::*;
use reasonscope_core::math::largest;
use reasonscope_models::weights::CapsuleProfile;

use crate::runtime::outcome::{Outcome, Reply};
use crate::views::lagging::a_frame_after;

/// A type whose activation varies by less than this stays pale.
const LEAST_RANGE: f32 = 0.15;

type Rows = [(String, Vec<f32>)];

/// A card for each model on show that has a profile. It is drawn anew only for another model.
pub fn profiles(outcome: Memo<Option<Arc<Outcome>>>) -> impl IntoView {
    let models =
        Memo::new(move |_| [0, 1].map(|place| Some(outcome.get()?.replies.get(place)?.model)));
    let drawn = a_frame_after(models);
    move || {
        let is_due = drawn.get() == models.get();
        let mut replies = outcome.get_untracked().filter(|_| is_due)?.replies.clone();
        replies.dedup_by_key(|reply| reply.model);
        let card = |reply: &Arc<Reply>| Some(card(reply.title, reply.capsule_profile.as_ref()?));
        Some(replies.iter().filter_map(card).collect_view())
    }
}

fn card(title: &str, CapsuleProfile { activations, masks, scenes }: &CapsuleProfile) -> AnyView {
    let shade_by_type = |row: usize, kind: usize| {
        let column = || activations.iter().filter_map(|(_, row)| row.get(kind).copied());
        let (lowest, highest) = (column().fold(1.0, f32::min), column().fold(0.0, f32::max));
        (activations[row].1[kind] - lowest) / (highest - lowest).max(LEAST_RANGE)
    };
    let shade_by_word = |row: usize, kind: usize| masks[row].1[kind] / largest(&masks[row].1).1;
    view! {
        <div class="card profile result">
            <div tabindex="0">
                <h3>{format!("{title}: what each type responds to")}</h3>
                <p>{format!("Its mean activation at the middle of such objects, and on bare floor, in {scenes} new scenes. Each column is shaded from its own lowest to its highest.")}</p>
                {table("capsule-responses", activations, &shade_by_type)}
            </div>
            <div tabindex="0">
                <h3>"Which types each word asks for"</h3>
                <p>"The mean mask of the steps that read the word. Each row is shaded from zero to its largest weight."</p>
                {table("word-masks", masks, &shade_by_word)}
            </div>
        </div>
    }
    .into_any()
}

/// A column for each capsule type. `shade` takes a row and a type, and gives a share from 0 to 1.
fn table(id: &'static str, rows: &Rows, shade: &dyn Fn(usize, usize) -> f32) -> AnyView {
    let row = |(index, (name, numbers)): (usize, &(String, Vec<f32>))| {
        let name = html_escape::encode_double_quoted_attribute(name);
        let cell = |(kind, number): (usize, &f32)| {
            let (share, kind) = (shade(index, kind), kind + 1);
            format!(
                r#"<td style="--share: {share:.2}" title="{name}, type {kind}: {number:.2}">{number:.2}</td>"#
            )
        };
        let cells: String = numbers.iter().enumerate().map(cell).collect();
        format!(r#"<tr><th scope="row">{name}</th>{cells}</tr>"#)
    };
    let types = 1..=rows.first().map_or(0, |row| row.1.len());
    let html = format!(
        r#"<thead><tr><th scope="col">Type</th>{}</tr></thead><tbody>{}</tbody>"#,
        String::from_iter(types.map(|kind| format!(r#"<th scope="col">{kind}</th>"#))),
        String::from_iter(rows.iter().enumerate().map(row))
    );
    view! { <table data-testid=id inner_html=html></table> }.into_any()
}
