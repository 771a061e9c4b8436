//! Under the hood of the step on show: its equations, its tensors' shapes, and its WGSL.

mod equations;
mod listing;

use leptos::prelude::*;

use self::equations::{Sheet, sheet};
use super::outcome::Reply;
use super::state::Page;

#[component]
pub fn Hood(page: Page) -> impl IntoView {
    move || {
        let (outcome, step) = (page.outcome.get()?, page.step());
        let shown = if outcome.has_experiment() { 1 } else { 2 };
        Some(outcome.replies.iter().take(shown).map(|reply| section(reply, step)).collect_view())
    }
}

fn section(reply: &Reply, index: usize) -> AnyView {
    let index = index.min(reply.last_step());
    let Sheet { lines, tensors, kernels } = sheet(reply, index);
    // A program's places are the objects, and the other models' sizes already have an N.
    let sizes = [
        &reply.anatomy.sizes[..],
        &[('N', reply.trace.objects.len()), ('S', reply.trace.words.len())],
    ]
    .concat();

    let line = |(equation, meaning): (&str, &'static str)| {
        view! { <div><dt inner_html=typeset(equation)></dt> <dd>{meaning}</dd></div> }
    };
    let tensor = |(symbol, meaning, axes): (&str, &'static str, &str)| {
        let size =
            |axis: char| sizes.iter().find(|size| size.0 == axis).map(|size| size.1.to_string());
        let shape = Vec::from_iter(axes.chars().filter_map(size)).join(" × ");
        view! { <tr><th scope="row" inner_html=typeset(symbol)></th><td>{meaning}</td><td>{shape}</td></tr> }
    };
    let title = format!("{}, step {}: {}", reply.title, index + 1, reply.step(index).short_name());
    view! {
        <div class="card hood result" data-testid="hood">
            <h2>{title}</h2>
            <div>
                <h3>"Its equations"</h3>
                <dl>{lines.into_iter().map(line).collect_view()}</dl>
                <p class="hint">"Each W is a layer of its own, with a bias. σ is the sigmoid, ⊙ multiplies entry by entry, and [a; b] joins vectors."</p>
                <h3>"Its tensors"</h3>
                <table><tbody>{tensors.into_iter().map(tensor).collect_view()}</tbody></table>
            </div>
            {listing::listing(kernels, reply.anatomy.constants.clone())}
        </div>
    }
    .into_any()
}

/// `x_{t}` -> HTML. Only the constants in `equations` come through here.
fn typeset(equation: &str) -> String {
    equation.replace("_{", "<sub>").replace('}', "</sub>")
}
