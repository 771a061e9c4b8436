//! The whole page: which parts it has, and where they stand.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::runtime::page::{Page, RunState};
use crate::runtime::{address, file_queue, session};
use crate::state::layout::{Choice, Panel, Part};
use crate::views::all_models::AllModels;
use crate::views::answer::{AnswerCard, RunStatus};
use crate::views::capsules::CapsuleView;
use crate::views::editor::history::Editor;
use crate::views::footer::Footer;
use crate::views::header::Header;
use crate::views::inspector::Inspector;
use crate::views::lesson_panel::{LessonMenu, LessonPanel};
use crate::views::listeners;
use crate::views::model_choice::ModelNote;
use crate::views::photo_offer::PhotoOffer;
use crate::views::question::QuestionForm;
use crate::views::share::ShareMenu;
use crate::views::stage::Stage;
use crate::views::step_detail::StepDetail;
use crate::views::steps::StepStrip;
use crate::views::tools::Tools;

#[component]
pub fn App() -> impl IntoView {
    let (page, requests, tasks) = Page::new();
    let editor = Editor::new(page);
    address::follow(page);
    spawn_local(session::run(page, requests));
    spawn_local(file_queue::run(page, tasks, Box::new(move |scene| editor.open(scene))));
    listeners::keys(page, editor);
    let is_dragging = listeners::dropped_and_pasted_files(page);

    let classes = move || {
        page.display.with(|display| format!("app {} {}", display.mode.name(), display.theme.name()))
    };
    let notice =
        move || page.notice.get().map(|text| view! { <p class="notice" role="alert">{text}</p> });

    view! {
        <div class=classes>
            <Header page />
            <div class="columns">
                <LessonPanel page />
                <main class:dragging=is_dragging class:busy=move || page.is_busy() data-delayed=move || page.state.get() == RunState::Delayed class:unanswerable=page.encoder.is_needed class:photo=move || page.selection().model.capabilities.reads_photos class:comparing=move || page.has_two_frames()>
                    <div class="result-grid">
                        <section class="picture" aria-label="Image">
                            <Stage page editor />
                            <Tools page editor />
                        </section>
                        <section class="dialogue" aria-label="Dialogue">
                            <QuestionForm page />
                            {notice}
                            <RunStatus page />
                            <PhotoOffer page />
                            <AnswerCard page />
                            <StepDetail page />
                        </section>
                        <StepStrip page />
                        <ModelNote page />
                        <Panels page />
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
fn Panels(page: Page) -> impl IntoView {
    let open = Memo::new(move |_| page.focus.get().panel);
    let buttons = Panel::all().filter(|panel| *panel != Panel::Closed).map(|panel| {
        let toggle = move |_| {
            let panel = if open.get() == panel { Panel::Closed } else { panel };
            page.focus.update(|focus| focus.panel = panel);
        };
        view! { <button aria-expanded=move || (open.get() == panel).to_string() on:click=toggle>{panel.title()}</button> }
    });
    let panel = move || match open.get() {
        Panel::Closed => ().into_any(),
        Panel::Models => view! { <AllModels page /> }.into_any(),
        Panel::Capsules => view! { <CapsuleView page /> }.into_any(),
        Panel::Inspector => view! { <Inspector page /> }.into_any(),
    };
    view! {
        <section id="depths" aria-label="In depth" hidden=move || page.hides(Part::Depth)>
            <div class="tabs">{buttons.collect_view()}</div>
            {panel}
        </section>
    }
}
