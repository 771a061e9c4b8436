//! Small pieces that the panels share.

use leptos::prelude::*;

use crate::chart::Chart;

/// A labelled menu of titles, whose value is a place among them.
pub fn menu(
    label: &'static str,
    titles: impl Fn() -> Vec<String> + Send + Sync + 'static,
    chosen: Signal<usize>,
    choose: impl Fn(usize) + 'static,
) -> AnyView {
    let option = move |(place, title): (usize, String)| {
        view! { <option value=place.to_string() prop:selected=move || chosen.get() == place>{title}</option> }
    };
    let options = move || titles().into_iter().enumerate().map(option).collect_view();
    let change = move |event| event_target_value(&event).parse().into_iter().for_each(&choose);
    view! { <label class="field"><span>{label}</span> <select aria-label=label on:change=change>{options}</select></label> }.into_any()
}

pub fn checkbox(
    label: impl IntoView + 'static,
    is_on: Signal<bool>,
    set: impl Fn(bool) + 'static,
) -> AnyView {
    let change = move |event| set(event_target_checked(&event));
    view! { <label class="check"><input type="checkbox" prop:checked=is_on on:change=change /> <span>{label}</span></label> }.into_any()
}

/// What is no whole number from 0 to 999,999 is put back.
pub fn seed_field(seed: Signal<u32>, set: impl Fn(u32) + 'static) -> AnyView {
    let change = move |event| {
        let typed = event_target_value(&event).parse().ok().filter(|seed| *seed < 1_000_000);
        set(typed.unwrap_or_else(|| seed.get_untracked()));
    };
    view! { <label class="field"><span>"Seed"</span> <input type="number" min="0" max="999999" prop:value=move || seed.get().to_string() on:change=change /></label> }.into_any()
}

pub fn chart(title: &'static str, chart: impl Fn() -> Chart + Send + Sync + 'static) -> AnyView {
    view! { <figure class="chart"><figcaption>{title}</figcaption> <div inner_html=move || chart().svg()></div></figure> }.into_any()
}

pub fn notice(text: impl Fn() -> Option<String> + Send + Sync + 'static) -> AnyView {
    (move || text().map(|text| view! { <p class="notice" role="alert">{text}</p> })).into_any()
}
