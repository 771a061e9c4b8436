//! The answer, how sure the network is, and whether it is right.

use leptos::prelude::*;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::math::sort_by_number;
use reasonscope_core::trace::{Trace, Warning};
use reasonscope_core::wording::listed;
use reasonscope_data::clevr::reading::rewording;
use reasonscope_data::clevr::truth::{TrueAnswer, Truth};
use reasonscope_engine::experiment::Experiment;
use reasonscope_models::warnings::OUTSIDE_CLEVR;

use crate::runtime::outcome::{Reply, finds_other_objects};
use crate::runtime::page::{Page, Request, RunState};
use crate::state::layout::BoxMethod;
use crate::state::models::referring_model;
use crate::views::widgets::percent;

const ANSWERS_LISTED: usize = 3;
/// In letters. A name or a list that is longer gets smaller type.
const LONGEST_HEADLINE: usize = 16;

#[component]
pub fn AnswerCard(page: Page) -> impl IntoView {
    let is_comparing = Memo::new(move |_| page.is_comparing());
    view! {
        <div class="card answer result" aria-live="polite" aria-busy=move || page.is_typing.get().to_string()>
            {move || read_as(&page.outcome.get()?.replies[0].trace)}
            {move || warnings(page, None)}
            {move || other_wording(page)}
            {prediction(page, 0)}
            {move || is_comparing.get().then(|| prediction(page, 1))}
            {move || experiment_note(page)}
        </div>
    }
}

/// Those of the reply at `place` alone, or for None those that every reply has.
fn warnings(page: Page, place: Option<usize>) -> Option<impl IntoView> {
    // The offer of the photo model says so, and the rest follow from it.
    let outcome = page.outcome.get().filter(|_| !page.offers_photo_model())?;
    let is_shared = |warning| outcome.replies.iter().all(|it| it.trace.warnings.contains(warning));
    let reply = outcome.replies.get(place.unwrap_or(0))?;
    // The heading already says that it cannot tell.
    let is_news = |warning: &&Warning| warning.kind != "low-confidence" || !reply.is_a_guess();
    let own = reply.trace.warnings.iter().filter(is_news);
    let shown = own.filter(|warning| is_shared(warning) == place.is_none());
    Some(shown.map(|warning| warning_note(page, warning.clone())).collect_view())
}

/// A question to ask instead of one that the model could not follow.
fn other_wording(page: Page) -> Option<impl IntoView> {
    let outcome = page.current_outcome().filter(|_| !page.offers_photo_model())?;
    let reply = &outcome.replies[0];
    let can_help = reply.misses_the_question() && !reply.model.capabilities.reads_photos;
    let question = can_help.then(|| rewording(&outcome.config.question, reply.trace.task))??;
    let label = format!("Ask instead: {question}");
    Some(view! {
        <p class="rewording"><button on:click=move |_| page.ask(question.clone(), None)>{label}</button></p>
    })
}

/// What to do about a run that is slow, or has failed.
#[component]
pub fn RunStatus(page: Page) -> impl IntoView {
    let state = Memo::new(move |_| page.state.get());
    let models = move || listed(page.running().models().iter().map(|it| it.title), "and");
    move || {
        let is_late = state.get() == RunState::Delayed && page.last_answered.read().is_some();
        let has_failed = state.get() == RunState::Failed && !page.encoder.is_needed.get();
        (is_late || has_failed).then(|| view! {
            <p class="row hint" data-testid="run-status">
                <span hidden=has_failed>"Waiting for " {models} "…"</span>
                <button hidden=is_late on:click=move |_| page.request(Request::Answer)>"Try again"</button>
                <button hidden=page.last_answered.read().is_none() on:click=move |_| page.cancel()>"Back to the last answer"</button>
            </p>
        })
    }
}

/// The sentence with its corrected and unknown words marked, if it has any.
fn read_as(trace: &Trace) -> Option<impl IntoView + use<>> {
    if trace.corrections.is_empty() && trace.unknown_words.is_empty() {
        return None;
    }
    let mark = |(place, word): (usize, &String)| {
        let word = word.clone();
        let marked = match trace.corrections.iter().find(|correction| correction.word == place) {
            Some(correction) => {
                view! { <ins title=format!("Typed as “{}”", correction.typed)>{word}</ins> }
                    .into_any()
            }
            None if trace.unknown_words.contains(&place) => {
                view! { <s title="Unknown, and skipped">{word}</s> }.into_any()
            }
            None => word.into_any(),
        };
        (" ", marked)
    };
    let words = trace.words.iter().enumerate().map(mark).collect_view();
    Some(view! { <p class="read-as" data-testid="read-as">"The model read:" {words}</p> })
}

fn experiment_note(page: Page) -> Option<impl IntoView> {
    let outcome = page.outcome.get().filter(|outcome| outcome.has_experiment())?;
    let [before, after] = [0, 1].map(|place| &outcome.replies[place].trace);
    let finding = if before.answer != after.answer {
        "The answer changed."
    } else if finds_other_objects(before, after) {
        "It finds other objects."
    } else {
        "The answer stayed the same."
    };
    let undo = move |_| page.experiment(|experiment| *experiment = Experiment::default());
    Some(view! {
        <p class="row finding" data-testid="finding">
            <span>{outcome.config.experiment.summary(&before.words)} " " <strong>{finding}</strong></span>
            <button on:click=undo>"End the experiment"</button>
        </p>
    })
}

fn warning_note(page: Page, warning: Warning) -> impl IntoView {
    let offers_a_way_out = warning.kind == "not-a-question"
        && !page.config.read_untracked().selection.model.capabilities.refers;
    let way_out = offers_a_way_out.then(|| {
        // Without the variant that follows in brackets.
        let family = referring_model().title.split(" (").next().unwrap_or_default();
        view! { " " <button on:click=move |_| page.choose_a_model_that_refers()>{format!("Use {family}")}</button> }
    });
    let coached = (warning.kind == OUTSIDE_CLEVR).then(|| {
        view! { " " <button on:click=move |_| page.choose(page.selection().coached())>"Ask the coached model"</button> }
    });
    view! { <p class="warning">{warning.message} {way_out} {coached}</p> }
}

/// `place` is 0 for the chosen model and 1 for the one beside it.
fn prediction(page: Page, place: usize) -> impl IntoView {
    let reply = move || page.outcome.get()?.replies.get(place).cloned();
    let is_long = move || reply().is_some_and(|reply| reply.trace.answer.len() > LONGEST_HEADLINE);
    let answered_question = move || page.current_outcome().map(|it| it.config.question.clone());
    let heading = move || match (reply(), page.is_busy()) {
        (None, true) => "Loading the network…".to_owned(),
        (None, false) => "No answer yet".to_owned(),
        (Some(reply), _) if reply.is_a_guess() => {
            format!("{} cannot tell, and guesses", reply.title)
        }
        (Some(reply), _) if reply.trace.task == Task::Refer => format!("{} finds", reply.title),
        (Some(reply), _) => format!("{} answers", reply.title),
    };
    let truth = move || {
        let (class, text) = against_truth(&*reply()?, page.box_method());
        Some(view! { <p class=class data-testid="truth">{text}</p> })
    };
    // Two replies often share one reading, which then stands once, under the second.
    let reading = move || {
        let outcome = page.outcome.get()?;
        let of =
            |place: usize| outcome.replies.get(place)?.truth.judgement.as_ref()?.reading.clone();
        let reading = of(place).filter(|_| of(place) != of(place + 1))?;
        let is_news =
            reading != outcome.config.question && !outcome.config.is_suggested_for_clevr();
        Some(
            view! { <details class="reading" open=is_news><summary>"The question that was judged"</summary><p data-testid="reading">{reading}</p></details> },
        )
    };

    view! {
        <div class:guess=move || reply().is_some_and(|reply| reply.is_a_guess())>
            <h2>{heading}</h2>
            <p class="verdict" class:long=is_long data-testid=["answer", "other-answer"][place] data-question=answered_question>
                {move || reply().map(|reply| reply.trace.answer.clone())}
            </p>
            {truth}
        </div>
        <ol class="scores" aria-label="Confidence in the likeliest answers">
            {move || reply().map(|reply| likeliest(&reply))}
        </ol>
        {move || warnings(page, Some(place))}
        {reading}
    }
}

fn likeliest(reply: &Reply) -> impl IntoView + use<> {
    let mut scores: Vec<_> = reply.trace.scores.clone().into_iter().collect();
    sort_by_number(&mut scores, |(_, score)| -score);
    let row = |(answer, score): (String, f32)| {
        view! {
            <li>
                <span title=answer.clone()>{answer.clone()}</span>
                <span class="bar" style=format!("--share: {score}")></span>
                <span>{percent(score)}</span>
            </li>
        }
    };
    scores.into_iter().take(ANSWERS_LISTED).map(row).collect_view()
}

/// A class for its style, and a text.
pub fn against_truth(reply: &Reply, method: BoxMethod) -> (&'static str, String) {
    let score = reply.score(reply.last_step(), method);
    let (matched, most) = score.map_or((0, 0), |s| (s.matched, s.predicted.max(s.expected)));
    match reply.truth.judgement.as_ref().map(|judgement| &judgement.truth) {
        None if score.is_some() => {
            ("truth", format!("Boxes that match yours: {matched} of {most}"))
        }
        None => (
            "truth",
            "No ground truth here: judge by eye. An upload can be given one under “Boxes and truth”".to_owned(),
        ),
        Some(Truth::Doubtful(reason)) => {
            ("truth", format!("Not judged: {reason}"))
        }
        Some(Truth::Misfit(reason)) => ("truth", format!("No true answer in this scene: {reason}")),
        Some(Truth::Known(TrueAnswer { text: answer, .. })) => match (reply.is_right(), &reply.hidden_object) {
            (Some(true), _) if most == 0 => ("truth right", "✓ Right, with nothing to point at".to_owned()),
            (Some(true), _) if matched == most => {
                ("truth right", format!("✓ Right. Boxes that match: {matched} of {most}"))
            }
            (Some(true), _) => {
                ("truth", format!("✓ Right answer. ✗ Boxes that match: {matched} of {most}"))
            }
            (_, Some(name)) => {
                ("truth", format!("Not judged, as the {name} is hidden. The true answer is {answer}"))
            }
            _ if *answer == reply.trace.answer => {
                ("truth wrong", format!("✗ Wrong objects. Boxes that match: {matched} of {most}"))
            }
            _ => ("truth wrong", format!("✗ Wrong: the true answer is {answer}")),
        },
    }
}
