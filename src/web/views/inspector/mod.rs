//! "Under the hood", for the step on show: its equations, its tensors' shapes, and its WGSL.

pub mod listing;

use leptos::prelude::*;
use reasonscope_models::explanation::TensorNote;

use crate::diagram::tables::hues_of;
use crate::formula::typeset_known;
use crate::runtime::outcome::Reply;
use crate::runtime::page::Page;
use crate::state::text::shape_of;
use crate::views::lagging::settled_outcome;

#[component]
pub fn Inspector(page: Page) -> impl IntoView {
    let outcome = settled_outcome(page);
    move || {
        let (outcome, step) = (outcome.get()?, page.step());
        Some(outcome.replies.iter().map(|reply| section(reply, step)).collect_view())
    }
}

fn section(reply: &Reply, index: usize) -> AnyView {
    let index = index.min(reply.last_step());
    let (explanation, hues) = (&reply.explanations[index], hues_of(reply.blocks(index)));
    let typeset = |equation| typeset_known(equation, &hues);

    let line = |(equation, meaning): (&'static str, &'static str)| {
        view! { <div><dt inner_html=typeset(equation)></dt> <dd>{meaning}</dd></div> }
    };
    let tensor = |(symbol, meaning, axes): TensorNote| {
        let shape = shape_of(&explanation.shape(axes));
        view! { <tr><th scope="row" inner_html=typeset(symbol)></th><td>{meaning}</td><td>{shape}</td></tr> }
    };
    let title = format!("{}, step {}: {}", reply.title, index + 1, reply.step(index).short_name());
    view! {
        <div class="card hood result" data-testid="hood">
            <h2>{title}</h2>
            <div>
                <h3>"Its equations"</h3>
                <dl>{explanation.equations.iter().copied().map(line).collect_view()}</dl>
                <p class="hint">"Each W is a layer of its own, with a bias. σ is the sigmoid, ⊙ multiplies entry by entry, and [a; b] joins vectors."</p>
                <h3>"Its tensors"</h3>
                <table><tbody>{explanation.tensors.iter().copied().map(tensor).collect_view()}</tbody></table>
            </div>
            {listing::listing(explanation)}
        </div>
    }
    .into_any()
}
