//! The photo model on a backend, and its activations as a [`Trace`].

#[cfg(not(target_arch = "wasm32"))]
pub mod cache;
mod eye;
mod view;
mod warnings;

use std::sync::Arc;

use anyhow::{Context, Result};
use async_lock::Mutex;

use super::stepwise::Stepwise;
use super::verdict::{Verdict, probabilities};
use super::{Sight, View};
use crate::gpu::Gpu;
use crate::grounding::evidence::Quota;
use crate::input::lexicon::terms::{self, Term};
use crate::input::sentence::Task;
use crate::input::square::Square;
use crate::models::config::Model;
use crate::models::mac::control::{ACTS, GATES, SUPERLATIVE};
use crate::models::photo::answers::Namer;
use crate::models::photo::checkpoint::Tensors;
use crate::models::photo::cues::{self, CueTables};
use crate::models::photo::sites::Site;
use crate::models::photo::tower::PhotoEncoding;
use crate::models::photo::words::{self, Words};
use crate::models::reasoner::largest;
use crate::models::weights::WeightFiles;
use crate::trace::{Step, Trace};
pub use eye::PhotoEye;
pub use view::PhotoView;

/// A trace lists this many of the likeliest answers.
const SCORES_KEPT: usize = 20;
/// An expression that selects nothing surely still refers to a site that it selects this much.
const FAINT_REFERENT: f32 = 0.1;

pub struct PhotoMind {
    pub(super) stepwise: Stepwise,
    pub words: Words,
    pub gpu: Option<Gpu>,
    /// It takes one photo at a time, and is opened only when a photo needs it.
    eye: Mutex<Option<PhotoEye>>,
}

impl PhotoMind {
    pub fn new(files: &WeightFiles, gpu: Option<&Gpu>) -> Result<Self> {
        Ok(Self {
            stepwise: Stepwise::new(Model::Photo, &files[Model::Photo.name()], gpu)?,
            words: Words::load(&files[words::NAME])?,
            gpu: gpu.cloned(),
            eye: Mutex::default(),
        })
    }

    /// Unless it is open.
    pub async fn open_eye(&self, read: impl AsyncFnOnce() -> Result<Tensors>) -> Result<()> {
        let mut eye = self.eye.lock().await;
        if eye.is_none() {
            *eye = Some(PhotoEye::open(read().await?, self.gpu.as_ref()).await?);
        }
        Ok(())
    }

    /// `progress` hears the share that is done.
    pub async fn encode(&self, square: &Square, progress: impl Fn(f32)) -> Result<PhotoEncoding> {
        self.eye
            .lock()
            .await
            .as_ref()
            .context("the photo encoder is not open")?
            .encode(square, progress)
            .await
    }

    /// `size` is that of the picture that the square was made from.
    pub async fn take_in(
        &self,
        encoding: Arc<PhotoEncoding>,
        square: &Square,
        size: [u32; 2],
    ) -> Result<Sight> {
        let photo = PhotoView::new(encoding, square, size, &self.words).await;
        let seen = self
            .stepwise
            .stem(&Vec::from_iter(photo.sites.iter().flat_map(Site::features)))
            .await?;
        let shares = vec![1.0; photo.sites.len()];
        Ok(Sight {
            model: Model::Photo,
            view: View::empty(size),
            photo: Some(photo.into()),
            seen,
            shares,
            forced: None,
        })
    }

    pub async fn answer(&self, sight: &Sight, text: &str, task: Task) -> Result<Trace> {
        let photo = sight.photo.as_deref().context("the photo model has not seen this image")?;
        let (sentence, terms) = terms::parse(text)?;
        let of_term = |&term: &Term| {
            cues::of_term(term, &photo.sites, (&photo.encoding, &self.words), || 0.0)
        };
        let cues =
            CueTables { words: terms.iter().flat_map(of_term).collect(), pairs: &photo.pairs };
        let tokens = Vec::from_iter(terms.iter().map(|term| term.token()));
        let activations = self.stepwise.reason(sight, &tokens, Some(&cues)).await?;
        let gates = activations.choices.as_chunks::<GATES>().0;
        let (steps, selections): (Vec<Step>, Vec<_>) =
            (0..gates.len()).map(|index| self.stepwise.step(&activations, index, sight)).unzip();

        let selection = &selections[selections.len() - 1];
        let verdict = match task {
            Task::Answer => {
                let namer = Namer {
                    sites: &photo.sites,
                    photo: &photo.encoding,
                    words: &self.words,
                    selection,
                };
                let classes = probabilities(&activations.answer_logits, self.stepwise.temperature);
                verdict_on(namer.answers(&classes, &sentence.words, &terms))
            }
            Task::Refer => referents(selection),
        };
        let compared = if task == Task::Answer {
            compared_steps(&verdict.answer, gates, &steps, &terms)
        } else {
            Vec::new()
        };
        let mut boxes = match &compared[..] {
            [] => photo.boxes(selection, verdict.quota),
            steps => steps
                .iter()
                .flat_map(|&step| photo.boxes(&selections[step], Quota::Exactly(1)))
                .collect(),
        };
        boxes.dedup();
        let mut trace = Trace {
            model: Model::Photo.name().to_owned(),
            task,
            answer: verdict.answer,
            confidence: verdict.confidence,
            scores: verdict.scores,
            program: None,
            steps,
            boxes,
            box_method: "snapped".to_owned(),
            mask: None,
            objects: photo.objects.iter().map(|(_, bounds)| *bounds).collect(),
            frame: sight.view.framing.window,
            warnings: Vec::new(),
            unknown_words: (0..terms.len()).filter(|&word| terms[word] == Term::Unknown).collect(),
            corrections: sentence.corrections,
            words: sentence.words,
        };
        trace.warnings = warnings::about(&trace, &terms, |word| photo.has(word, &self.words));
        Ok(trace)
    }
}

/// "Is the cup left of the plate?" rests on the things that it names, whatever the answer. These are
/// the steps that picked them, and none for a question that is about what its last step finds.
fn compared_steps(
    answer: &str,
    gates: &[[f32; GATES]],
    steps: &[Step],
    terms: &[Term],
) -> Vec<usize> {
    let acting = Vec::from_iter((0..gates.len()).filter(|&step| gates[step][ACTS] > 0.5));
    let picks_one = |step: &usize| gates[*step][SUPERLATIVE] > 0.5;
    let reads_a_noun = |step: &usize| {
        steps[*step]
            .word_attention
            .iter()
            .zip(terms)
            .any(|(share, term)| term.is_thing() && *share > 0.1)
    };
    let searches = acting.last().is_none_or(|last| reads_a_noun(last) && !picks_one(last));
    if searches || !["yes", "no", "left", "right", "front", "behind"].contains(&answer) {
        return Vec::new();
    }
    acting.into_iter().rev().filter(picks_one).take(2).collect()
}

/// From answers with their probabilities, the likeliest first.
fn verdict_on(answers: Vec<(String, f32)>) -> Verdict {
    let (answer, confidence) = answers[0].clone();
    let quota = match answer.parse() {
        Ok(count) => Quota::Exactly(count),
        Err(_) if answer == "no" => Quota::Exactly(0),
        Err(_) => Quota::AtLeastOne,
    };
    // Of two senses with one spelling, the likelier stands.
    Verdict {
        answer,
        confidence,
        scores: answers.into_iter().take(SCORES_KEPT).rev().collect(),
        quota,
    }
}

fn referents(selection: &[f32]) -> Verdict {
    let best = largest(selection).1;
    // The faint referent is counted as if it were just selected.
    let boost = if (FAINT_REFERENT..=0.5).contains(&best) { 0.501 / best } else { 1.0 };
    let verdict = Verdict::of_expression(selection.iter().map(|selected| selected * boost));
    Verdict {
        quota: Quota::Exactly(selection.iter().filter(|&selected| selected * boost > 0.5).count()),
        ..verdict
    }
}
