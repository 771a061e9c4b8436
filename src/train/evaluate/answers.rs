//! How often a model answers rightly, and whether it points at the right objects.

use anyhow::{Context, Result, ensure};
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::attributes::Value;
use reasonscope_data::clevr::executor::execute;
use reasonscope_data::clevr::formats::{AnswerBoxes, QuestionRecord};
use reasonscope_data::clevr::grammar::Family;
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_data::clevr::reading::judge;
use reasonscope_data::clevr::truth::Truth;

use super::candidate::{Candidate, KnownScene, TestImage};
use super::grounding::Case;
use super::prediction::Prediction;
use super::report::Report;

pub struct Benchmark<'a> {
    pub candidate: Candidate<'a>,
    /// The true boxes. Without them, they follow from each question's program.
    pub boxes: Option<AnswerBoxes>,
    pub thresholding: Thresholding,
}

impl Benchmark<'_> {
    pub fn measure(&self, questions: &[QuestionRecord]) -> Result<Report> {
        self.take(questions, measure_question)
    }

    /// A report that has only the predictions, if the set keeps them. It is several times as quick.
    pub fn predict(&self, questions: &[QuestionRecord]) -> Result<Report> {
        self.take(questions, |_, _, _, _| ())
    }

    fn take(
        &self,
        questions: &[QuestionRecord],
        measure: fn(&Answered, &TestImage, Thresholding, &mut Report),
    ) -> Result<Report> {
        ensure!(!questions.is_empty(), "the file has no questions");
        let items = questions.iter().enumerate().map(|item| (item.1.image_filename.as_str(), item));
        self.candidate.take(items, |image, &(place, question), report| {
            let answered = self.answer(image, place, question);
            let answered =
                answered.with_context(|| format!("in the question {:?}", question.question))?;
            measure(&answered, image, self.thresholding, report);
            if self.candidate.set.keeps_predictions {
                self.keep(answered, image, place, report);
            }
            Ok(())
        })
    }

    fn answer<'a>(
        &self,
        TestImage { encoded, known, .. }: &TestImage,
        place: usize,
        question: &'a QuestionRecord,
    ) -> Result<Answered<'a>> {
        let (index, program) = (question.question_index.unwrap_or(place), question.program()?);
        let sentence = (question.question.as_str(), Task::Answer);
        let (trace, reading) = self.candidate.attempt(encoded, sentence, program.as_ref())?.unzip();
        let true_boxes = match &self.boxes {
            Some(file) => Some(
                file.of(index)
                    .with_context(|| format!("the boxes file has no question {index}"))?,
            ),
            None => program.as_ref().zip(known.as_ref()).and_then(|(program, known)| {
                let evidence = execute(program, &known.scene)?.evidence;
                Some(evidence.iter().map(|object| known.boxes[object]).collect())
            }),
        };
        Ok(Answered { question, program, trace, reading: reading.flatten(), true_boxes })
    }

    fn keep(&self, mut answered: Answered, image: &TestImage, place: usize, report: &mut Report) {
        if let Some(trace) = answered.trace.as_mut().filter(|it| it.box_method == "thresholded") {
            self.thresholding.redraw_boxes(trace, image.encoded.state.framing);
        }
        let (Answered { question, trace, true_boxes, .. }, (truth, is_right)) =
            (&answered, answered.verdict().unzip());
        let prediction = Prediction {
            id: question.id.clone().unwrap_or(question.question_index.unwrap_or(place).into()),
            image: &question.image_filename,
            text: &question.question,
            trace: trace.as_ref(),
            boxes: trace.as_ref().map_or(&[], |trace| &trace.boxes),
            truth,
            is_right,
            true_boxes: true_boxes.as_deref(),
        };
        report.keep(place, &prediction);
    }
}

struct Answered<'a> {
    question: &'a QuestionRecord,
    /// The file's.
    program: Option<Program>,
    /// None if the model refused the sentence.
    trace: Option<Trace>,
    /// The program that the model wrote.
    reading: Option<ParsedQuery>,
    true_boxes: Option<Vec<Bounds>>,
}

impl Answered<'_> {
    /// The file's answer, if it has one, and whether the model gave it.
    fn verdict(&self) -> Option<(&str, bool)> {
        let truth = Some(self.question.answer.as_str()).filter(|answer| !answer.is_empty())?;
        Some((truth, self.trace.as_ref().is_some_and(|it| it.answer == truth)))
    }
}

/// Each measure leaves out a question whose files lack what it needs.
fn measure_question(
    answered @ Answered { question, program, trace, reading, true_boxes }: &Answered,
    TestImage { features, known, .. }: &TestImage,
    thresholding: Thresholding,
    report: &mut Report,
) {
    let groups = groups_of(program.as_ref());
    report.count("taken for a question", Task::of(&question.question) == Task::Answer);
    if let Some((truth, is_right)) = answered.verdict() {
        measure_accuracy(question, &groups, is_right, report);
        if let Some(trace) = trace {
            measure_doubt(trace, is_right, report);
        }
        if let Some(KnownScene { scene, .. }) = known {
            let gives_truth =
                |program| execute(program, scene).is_some_and(|it| it.text(scene) == truth);
            if let Some(program) = program {
                report.count("executor agrees with the file", gives_truth(program));
            }
            if let Some(reading) = reading {
                report.count("reading right, by the executor", gives_truth(&reading.program));
            }
            let checked = judge(&question.question, Task::Answer, scene).truth;
            measure_ground_truth(&checked, truth, trace.as_ref(), report);
        }
    }
    if let Some((trace, truth)) = trace.as_ref().zip(true_boxes.as_ref()) {
        Case { trace, features, truth, groups: &groups }.measure(thresholding, report);
    }
}

/// What the names of a question's measures end with: "" for all questions, then ", family …" and ", type …".
fn groups_of(program: Option<&Program>) -> Vec<String> {
    let kinds = program.into_iter().flat_map(|program| {
        [
            format!(", family {}", Family::of(program).name()),
            format!(", type {}", question_type(program)),
        ]
    });
    [String::new()].into_iter().chain(kinds).collect()
}

fn measure_accuracy(
    question: &QuestionRecord,
    groups: &[String],
    is_right: bool,
    report: &mut Report,
) {
    let answer = format!(", answer {}", answer_type(&question.answer));
    let template = question.template_filename.as_deref().map(|name| name.trim_end_matches(".json"));
    let template = template.map(|name| format!(", template {name}"));
    for group in groups.iter().chain([&answer]).chain(&template) {
        report.count(&format!("accuracy{group}"), is_right);
    }
}

/// Whether the page would give a verdict, and would accept the file's answer. A name, a place or a list
/// can be put in many ways, so the model's answer is also held against what the checker accepts.
fn measure_ground_truth(truth: &Truth, answer: &str, trace: Option<&Trace>, report: &mut Report) {
    let is_shown = matches!(truth, Truth::Known(_));
    let accepts = |answer: &str| matches!(truth, Truth::Known(truth) if truth.accepts(answer));
    report.count("ground truth shown", is_shown);
    report.add("ground truth right when shown", accepts(answer), is_shown.into());
    if !answer.contains(' ') {
        report.add(
            "ground truth right when shown, one-word answers",
            accepts(answer),
            is_shown.into(),
        );
    }
    let is_right =
        trace.is_some_and(|it| it.answer == answer || answer.contains(' ') && accepts(&it.answer));
    report.count("right in any wording", is_right);
    report.count(
        "wrong in any wording, without a warning",
        !is_right && trace.is_some_and(|it| it.warnings.is_empty()),
    );
}

/// Whether warnings and confidence mean what they say.
fn measure_doubt(trace: &Trace, is_right: bool, report: &mut Report) {
    let is_unwarned = trace.warnings.is_empty();
    report.count("without a warning", is_unwarned);
    report.add("right when without a warning", is_right && is_unwarned, is_unwarned.into());
    report.count("wrong without a warning", !is_right && is_unwarned);
    let band = match trace.confidence {
        ..0.8 => "0 to 80",
        ..0.95 => "80 to 95",
        ..0.99 => "95 to 99",
        _ => "99 to 100",
    };
    report.add("confidence: mean", trace.confidence, 1);
    report.add(&format!("confidence {band}: mean"), trace.confidence, 1);
    report.count(&format!("confidence {band}: accuracy"), is_right);
}

/// CLEVR's five types of question, and "other" for our own endings.
fn question_type(program: &Program) -> &'static str {
    match program.function {
        Function::Count => "count",
        Function::Exist => "exist",
        Function::Query(_) => "query_attribute",
        Function::Equal(_) => "compare_attribute",
        Function::EqualInteger | Function::LessThan | Function::GreaterThan => "compare_number",
        _ => "other",
    }
}

fn answer_type(answer: &str) -> &'static str {
    match Value::from_name(answer) {
        Some(value) => value.attribute().name(),
        None if matches!(answer, "yes" | "no") => "yes or no",
        None if answer.parse::<usize>().is_ok() => "number",
        None => "other",
    }
}
