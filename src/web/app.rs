//! The page's frame: which parts it has, and where they stand.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::answer::AnswerCard;
use super::capsules::CapsuleView;
use super::editor::Editor;
use super::footer::Footer;
use super::header::Header;
use super::hood::Hood;
use super::lessons::{LessonMenu, LessonPanel};
use super::photo::PhotoOffer;
use super::question::QuestionForm;
use super::share::ShareMenu;
use super::stage::Stage;
use super::state::Page;
use super::step_detail::StepDetail;
use super::steps::StepStrip;
use super::survey::AllModels;
use super::tools::Tools;
use super::{address, errands, listeners, session};
use crate::classroom::layout::{Choice, Depth, Part};
use crate::input::spelling;
use crate::models::config::Model;
use crate::turns::give_way;

#[component]
pub fn App() -> impl IntoView {
    let (page, requests, errands) = Page::new();
    let editor = Editor::new(page);
    address::follow(page);
    spawn_local(session::run(page, requests));
    spawn_local(errands::run(page, errands));
    spawn_local(spelling::prepare(give_way));
    listeners::keys(page, editor);
    let is_dragging = listeners::dropped_and_pasted_files(page);

    let classes = move || {
        page.frame.with(|frame| format!("app {} {}", frame.mode.name(), frame.theme.name()))
    };
    let notice =
        move || page.notice.get().map(|text| view! { <p class="notice" role="alert">{text}</p> });

    view! {
        <div class=classes>
            <Header page />
            <div class="columns">
                <LessonPanel page />
                <main class:dragging=is_dragging class:busy=page.busy class:unanswerable=page.photo.needs_encoder class:photo=move || page.lineup().model == Model::Photo class:comparing=move || page.is_comparing()>
                    <div class="result-grid">
                        <section class="picture" aria-label="Image">
                            <Stage page editor />
                            <Tools page editor />
                        </section>
                        <section class="dialogue" aria-label="Dialogue">
                            <QuestionForm page />
                            {notice}
                            <PhotoOffer page />
                            <AnswerCard page />
                            <StepDetail page />
                        </section>
                        <StepStrip page />
                        <Depths page />
                    </div>
                </main>
            </div>
            <Footer page />
            <LessonMenu page />
            <ShareMenu page />
        </div>
    }
}

/// What a newcomer can do without, behind one click.
#[component]
fn Depths(page: Page) -> impl IntoView {
    let open = Memo::new(move |_| page.focus.get().depth);
    let buttons = Depth::ALL[1..].iter().map(|&(depth, _, title)| {
        let toggle = move |_| {
            let depth = if open.get() == depth { Depth::Closed } else { depth };
            page.focus.update(|focus| focus.depth = depth);
        };
        view! { <button aria-expanded=move || (open.get() == depth).to_string() on:click=toggle>{title}</button> }
    });
    let panel = move || match open.get() {
        Depth::Closed => ().into_any(),
        Depth::Models => view! { <AllModels page /> }.into_any(),
        Depth::Capsules => view! { <CapsuleView page /> }.into_any(),
        Depth::Hood => view! { <Hood page /> }.into_any(),
    };
    view! {
        <section id="depths" aria-label="In depth" hidden=move || page.hides(Part::Depth)>
            <div class="tabs">{buttons.collect_view()}</div>
            {panel}
        </section>
    }
}
