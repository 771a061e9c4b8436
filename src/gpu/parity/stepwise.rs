//! SNMN's and MAC's kernels: each alone on burn's inputs, then all of them end to end.

use anyhow::Result;
use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::softmax;
use bytemuck::cast_slice;

use super::{Differences, Sample, SharedChecks};
use crate::gpu::kernels::{Kernels, cells_buffer, question_buffer};
use crate::gpu::{GpuReasoner, mac, snmn};
use crate::grounding::objects::find_objects;
use crate::grounding::spread::{SpreadGrid, spread};
use crate::input::sentence::{MAX_WORDS, Sentence};
use crate::input::vocabulary::Token;
use crate::models::cells::Cells;
use crate::models::forcing::Forced;
use crate::models::grid::{Encoding, GRID};
use crate::models::layers::{tensor, values};
use crate::models::mac::Mac;
use crate::models::reasoner::{Activations, Given, Reasoner};
use crate::models::snmn::{Kind, Snmn};
use crate::world::grammar::{Family, Question};
use crate::world::random::Random;

/// For each dispatch in turn: its kernel, the buffers that it writes, and the step whose row it
/// writes if it does not write them all.
type Schedule = Vec<(&'static str, Vec<&'static str>, Option<usize>)>;
/// What burn says that some buffers should hold.
type Expected = Vec<(&'static str, Vec<f32>)>;

pub async fn compare(
    shared: &SharedChecks,
    reasoner: &Reasoner,
    gpu_reasoner: &GpuReasoner,
) -> Result<Differences> {
    let (samples, differences) = (&shared.samples, shared.differences.clone());
    let mut parity = Parity { samples, reasoner, gpu_reasoner, differences };
    parity.question_kernels().await?;
    parity.saturated_lstm().await?;
    parity.end_to_end().await?;
    Ok(parity.differences)
}

struct Parity<'a> {
    samples: &'a [Sample],
    reasoner: &'a Reasoner,
    gpu_reasoner: &'a GpuReasoner,
    differences: Differences,
}

impl Parity<'_> {
    async fn question_kernels(&mut self) -> Result<()> {
        let question =
            "are there more cubes left of the red ball than things behind the leftmost cylinder";
        let tokens = Sentence::parse(question)?.tokens(self.reasoner.config().tokens);
        let grid = spread_grid(&self.samples[2].encoding);
        let seen = self.reasoner.see(&grid.features).cells;

        let (schedule, mut expected) = match self.reasoner {
            Reasoner::Snmn(model) => snmn_inside(model, &tokens),
            Reasoner::Mac(model) => {
                mac_inside(model, &Cells::of_image(&seen, &grid.shares), &tokens)
            }
        };
        let encoded = self.reasoner.parts().2.forward(std::slice::from_ref(&tokens));
        let given = Given { seen: &seen, shares: &grid.shares, ..Default::default() };
        let activations = self.reasoner.reason(&given, &tokens);
        expected.extend([
            ("cells", cells_buffer(&given)),
            ("states", values(encoded.states)),
            ("summary", values(encoded.summary)),
            ("choices", activations.choices),
            ("word_attention", activations.word_attention),
            ("masks", activations.capsule_masks),
            ("maps", activations.maps),
            ("answer_logits", activations.answer_logits),
        ]);

        let Kernels { gpu, buffers, dispatches, .. } = &self.gpu_reasoner.per_question;
        let question = question_buffer(&tokens);
        let schedule = [("lstm", vec!["states", "summary"], None)].into_iter().chain(schedule);
        for (dispatch, (kernel, outputs, step)) in dispatches.chunks(1).zip(schedule) {
            for (name, right) in expected.iter().filter(|(name, _)| outputs.contains(name)) {
                // Every buffer starts out right, except for what this dispatch must write.
                let mut blanked = right.clone();
                let row = right.len() / self.reasoner.config().steps;
                blanked[step.map_or(0..right.len(), |step| step * row..(step + 1) * row)]
                    .fill(f32::NAN);
                let mut inputs: Vec<_> = expected
                    .iter()
                    .map(|(name, values)| (&buffers[name], cast_slice(values)))
                    .collect();
                inputs.extend([
                    (&buffers["question"], cast_slice(&question)),
                    (&buffers[name], cast_slice(&blanked)),
                ]);
                let [got] = gpu.run(&inputs, dispatch, [&buffers[name]]).await?;
                self.differences.note(kernel, &got, right);
            }
        }
        Ok(())
    }

    async fn saturated_lstm(&mut self) -> Result<()> {
        let gpu = &self.gpu_reasoner.per_question.gpu;
        let mut question = self.reasoner.parts().2.clone();
        question.embedding = Param::from_tensor(question.embedding.val() * 1e5);
        let expected = values(question.forward(&[vec![3, 14]]).states);
        let Kernels { buffers, dispatches, .. } = match self.reasoner {
            Reasoner::Snmn(model) => snmn::kernels(gpu, &Snmn { question, ..*model.clone() }),
            Reasoner::Mac(model) => mac::kernels(gpu, &Mac { question, ..*model.clone() }),
        };
        let tokens = question_buffer(&[3, 14]);
        let inputs = [(&buffers["question"], cast_slice(&tokens))];
        let [got] = gpu.run(&inputs, &dispatches[..1], [&buffers["states"]]).await?;
        self.differences.note("lstm, saturated", &got, &expected);
        Ok(())
    }

    async fn end_to_end(&mut self) -> Result<()> {
        for Sample { scene, encoding, gpu_encoding } in self.samples {
            let (grid, gpu_grid) = (spread_grid(encoding), spread_grid(gpu_encoding));
            let (seen, gpu_seen) = (
                self.reasoner.see(&grid.features),
                self.gpu_reasoner.see(&gpu_grid.features).await?,
            );
            self.differences.note("end to end: cells", &gpu_seen.cells, &seen.cells);

            let mut random = Random::new(4, 0);
            let generated: Vec<_> = (0..6)
                .map(|_| Question::draw(scene, &Family::MIX, &mut random).wording.text())
                .collect();
            let questions = generated.into_iter().chain(["cube".into(), "red ".repeat(MAX_WORDS)]);
            let forced = Forced::new(1, (0..GRID.cells()).map(|cell| cell == 70));
            for (index, question) in questions.enumerate() {
                let forced = (index == 0).then_some(&forced);
                let tokens = Sentence::parse(&question)?.tokens(self.reasoner.config().tokens);
                let given = Given { seen: &seen.cells, shares: &grid.shares, forced, cues: None };
                let gpu_given = Given { seen: &gpu_seen.cells, shares: &gpu_grid.shares, ..given };
                let got = self.gpu_reasoner.reason(&gpu_given, &tokens).await?;
                self.differences.note_reasoning(
                    got,
                    self.reasoner.reason(&given, &tokens),
                    GRID.cells(),
                );
            }
        }
        Ok(())
    }
}

impl Differences {
    pub(super) fn note_reasoning(&mut self, got: Activations, expected: Activations, cells: usize) {
        self.note("end to end: modules or gates", &got.choices, &expected.choices);
        self.note("end to end: word attention", &got.word_attention, &expected.word_attention);
        self.note("end to end: capsule masks", &got.capsule_masks, &expected.capsule_masks);
        self.note(
            "end to end: attention",
            &attention(got.maps, cells),
            &attention(expected.maps, cells),
        );
        self.note("end to end: answer logits", &got.answer_logits, &expected.answer_logits);
    }
}

fn spread_grid(encoding: &Encoding) -> SpreadGrid {
    spread(&encoding.grid, &find_objects(encoding))
}

fn attention(maps: Vec<f32>, cells: usize) -> Vec<f32> {
    let (ones, rows) = (vec![1.0; cells], maps.len() / cells);
    let maps = tensor(maps, [1, rows, cells], &Device::flex());
    values(Cells::of_image(&ones, &ones).select(maps).attention)
}

fn snmn_inside(model: &Snmn, tokens: &[Token]) -> (Schedule, Expected) {
    let plan = model.controller.forward(&model.question.forward(&[tokens.into()]));
    let [answer_query, compare_query] = [Kind::Answer, Kind::Compare].map(|kind| {
        let weights = softmax(plan.module_logits.clone(), 2).narrow(2, kind as usize, 1);
        (plan.queries.clone() * weights.clone()).sum_dim(1) / (weights.sum_dim(1) + 1e-6)
    });
    let queries = Tensor::cat(vec![plan.queries, answer_query, compare_query], 1);
    let probes =
        Tensor::cat(model.lenses().map(|lens| model.probe(lens, queries.clone())).into(), 2);
    let schedule = vec![
        ("controller", vec!["choices", "word_attention", "queries"], None),
        ("lenses", vec!["masks", "probes"], None),
        ("stack_machine", vec!["maps"], None),
        ("conclude", vec!["answer_logits"], None),
    ];
    (schedule, vec![("queries", values(queries)), ("probes", values(probes))])
}

fn mac_inside(model: &Mac, cells: &Cells, tokens: &[Token]) -> (Schedule, Expected) {
    let reasoning = model.reason(cells, &[tokens.into()], None);
    let mut schedule =
        vec![("mac_control", vec!["word_attention", "controls", "choices", "masks"], None)];
    for step in (0..model.config.steps).map(Some) {
        schedule.push(("mac_read", vec!["scores"], step));
        schedule.push(("mac_write", vec!["maps", "memories", "counts"], step));
    }
    schedule.push(("mac_output", vec!["answer_logits"], None));
    let expected = vec![
        ("controls", values(reasoning.plan.controls)),
        ("scores", values(reasoning.scores)),
        ("memories", values(reasoning.memories)),
        ("counts", values(cells.select(reasoning.maps.flatten(1, 2)).count)),
    ];
    (schedule, expected)
}
