//! The whole page: which parts it has, and where they stand.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::lessons::subject::Region;
use crate::runtime::keyboard_focus::scroll_to;
use crate::runtime::page::{Page, RunState};
use crate::runtime::{address, file_queue, session};
use crate::state::layout::{Choice, DisplayOptions, Panel, Part};
use crate::views::all_models::AllModels;
use crate::views::answer::{AnswerCard, RunStatus};
use crate::views::article::Article;
use crate::views::capsules::CapsuleView;
use crate::views::crop::CropOffer;
use crate::views::editor::history::Editor;
use crate::views::footer::Footer;
use crate::views::header::Header;
use crate::views::inspector::Inspector;
use crate::views::laboratory::LaboratoryPlace;
use crate::views::lesson_panel::{LessonMenu, LessonPanel};
use crate::views::listeners;
use crate::views::model_choice::ModelNote;
use crate::views::numbers::Numbers;
use crate::views::photo_offer::PhotoOffer;
use crate::views::question::QuestionForm;
use crate::views::share::ShareMenu;
use crate::views::stage::Stage;
use crate::views::steps::Reasoning;
use crate::views::tools::Tools;

#[component]
pub fn App() -> impl IntoView {
    let (page, requests, tasks) = Page::new();
    let editor = Editor::new(page);
    address::follow(page);
    spawn_local(session::run(page, requests));
    spawn_local(file_queue::run(page, tasks, Box::new(move |scene| editor.open(scene))));
    listeners::keys(page, editor);
    listeners::links(page);
    let is_dragging = listeners::dropped_and_pasted_files(page);

    // The styles could find these with `:has`, but would then be worked out afresh after every change.
    Effect::new(move || {
        let DisplayOptions { mode, theme, .. } = *page.display.read();
        let taught = if page.lesson.read().is_some() { "taught" } else { "" };
        if let Some(root) = document().document_element() {
            root.set_class_name(&[mode.name(), theme.name(), taught].join(" "));
        }
    });
    let notice =
        move || page.notice.get().map(|text| view! { <p class="notice" role="alert">{text}</p> });

    // The reasoning then has the page's width, under the image and the answer.
    let is_wide = move || {
        page.has_two_frames()
            || page.lesson.read().is_some()
            || page.focus.get().panel == Panel::Diagram
    };

    view! {
        <div>
            <Header page />
            <div class="columns">
                <LessonPanel page />
                <main class:dragging=is_dragging class:busy=move || page.is_busy() data-delayed=move || page.state.get() == RunState::Delayed class:unanswerable=page.encoder.is_needed class:photo=move || page.selection().model.capabilities.reads_photos class:comparing=move || page.has_two_frames()>
                    <div class="result-grid" class:wide=is_wide data-subject=move || page.subject().map(|it| it.region.name())>
                        <div class="side">
                            <section class="picture" aria-label="Image" class:subject=move || page.is_subject(Region::Tools)>
                                <Stage page editor />
                                <Tools page editor />
                            </section>
                            <ModelNote page />
                        </div>
                        <div class="work">
                            <section class="dialogue" aria-label="Dialogue" class:subject=move || page.is_subject(Region::Answer)>
                                <QuestionForm page />
                                {notice}
                                <RunStatus page />
                                <CropOffer page />
                                <PhotoOffer page />
                                <AnswerCard page />
                            </section>
                            <Reasoning page />
                        </div>
                        <Numbers page />
                        <Panels page />
                    </div>
                </main>
            </div>
            <Footer page />
            <Article page />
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
            if panel == Panel::Diagram {
                scroll_to("diagram");
            } else if panel.is_in_laboratory() {
                scroll_to("depths");
            }
        };
        view! { <button aria-expanded=move || (open.get() == panel).to_string() on:click=toggle>{panel.title()}</button> }
    });
    let panel = move || match open.get() {
        Panel::Closed | Panel::Diagram | Panel::Train | Panel::History | Panel::Failures => {
            ().into_any()
        }
        Panel::Models => view! { <AllModels page /> }.into_any(),
        Panel::Capsules => view! { <CapsuleView page /> }.into_any(),
        Panel::Inspector => view! { <Inspector page /> }.into_any(),
    };
    view! {
        <section id="depths" aria-label="In depth" hidden=move || page.hides(Part::Depth)>
            <div class="tabs">{buttons.collect_view()}</div>
            <div class="opened" class:subject=move || page.is_subject(Region::Panel)>{panel} <LaboratoryPlace page /></div>
        </section>
    }
}
