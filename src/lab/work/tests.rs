use reasonscope_engine::built_in;
use serde::de::DeserializeOwned;

use super::pin::Snapshot;
use super::training::Point;
use super::*;
use crate::results::Row;

impl WorkerState {
    fn with(files: &[&str]) -> Self {
        let mut state = Self::default();
        for name in files {
            let file = built_in::weights(name).unwrap().to_bytes().unwrap();
            state.perform(Job::KeepWeights(name.to_string()), &file).unwrap();
        }
        state
    }

    fn run<T: DeserializeOwned>(&mut self, job: Job, file: &[u8]) -> T {
        serde_json::from_value(self.perform(job, file).unwrap()).unwrap()
    }
}

#[test]
fn the_default_run_learns_to_answer_and_where_to_look_from_answers_alone() {
    let (mut state, settings) = (WorkerState::with(&["encoder"]), Settings::default());
    let first: Point = state.run(Job::StartTraining(settings.clone()), &[]);
    let mut last = first;
    while last.step < settings.steps {
        last = state.run::<(usize, Option<Point>)>(Job::Train, &[]).1.unwrap_or(last);
    }
    assert!(first.accuracy < 0.5 && last.accuracy > 0.85, "{first:?} {last:?}");
    assert!(last.box_f1 > 2.0 * first.box_f1, "{first:?} {last:?}");

    let snapshot: Snapshot = state.run(Job::ShowTraining(Pin::new(0)), &[]);
    assert_eq!(snapshot.verdict, Some((snapshot.answer.clone(), true)));
    let (_, file): (usize, Vec<u8>) = state.run(Job::SaveTraining, &[]);
    let saved = reasonscope_engine::Checkpoint::from_bytes("saved", &file).unwrap();
    assert_eq!(saved.supervision(), ["answers"]);
}

#[test]
fn a_fresh_scene_gets_a_row_for_each_question() {
    let mut state = WorkerState::with(&["encoder", "snmn-caps"]);
    state.run::<()>(Job::LoadModel, &[]);
    let rows: Vec<Row> = state.run(Job::Answer(Case::fresh(1, 3, false).into()), &[]);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.place)), Vec::from_iter(30..40));
    assert!(rows.iter().filter(|row| row.replies[0].is_right == Some(true)).count() >= 8);
    assert!(rows.iter().all(|row| row.replies[0].boxes.is_some()));
}

#[test]
fn questions_about_missing_images_are_counted_and_left_out() {
    let line =
        |image: &str| json!({ "image_filename": image, "question": "Is it red?" }).to_string();
    let file = format!("\u{feff}{}\r\n{}\r\n\r\n", line("a.png"), line("b.png"));
    let read = |image: &str| Job::ReadCases { is_json_lines: true, images: vec![image.into()] };
    let (cases, left_out): (Vec<Case>, usize) =
        WorkerState::default().run(read("b.png"), file.as_bytes());
    assert_eq!(
        (cases.len(), &*cases[0].image, cases[0].questions[0].0, left_out),
        (1, "b.png", 1, 1)
    );
    let error = WorkerState::default().perform(read("c.png"), file.as_bytes()).unwrap_err();
    assert!(error.to_string().contains("none of its 2 questions"), "{error}");
}
