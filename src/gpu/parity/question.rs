//! A reasoner's per-question kernels, each alone on burn's inputs.

use anyhow::Result;
use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::softmax;
use bytemuck::cast_slice;

use super::{Parity, scene_and_pixels};
use crate::gpu::kernels::{Kernels, question_buffer};
use crate::gpu::{mac, snmn};
use crate::input::sentence::Sentence;
use crate::input::vocabulary::Token;
use crate::models::cells::Cells;
use crate::models::layers::values;
use crate::models::mac::Mac;
use crate::models::reasoner::Reasoner;
use crate::models::snmn::{Kind, Snmn};

/// For each dispatch in turn: its kernel, the buffers that it writes, and the step whose row it
/// writes if it does not write them all.
type Schedule = Vec<(&'static str, Vec<&'static str>, Option<usize>)>;
/// What burn says that some buffers should hold.
type Expected = Vec<(&'static str, Vec<f32>)>;

impl Parity<'_> {
    pub(super) async fn question_kernels(&mut self) -> Result<()> {
        let question =
            "are there more cubes left of the red ball than things behind the leftmost cylinder";
        let tokens = Sentence::parse(question)?.tokens(self.reasoner.config().tokens);
        let grid = super::spread_grid(&self.encoder.encode(&scene_and_pixels(8).1));
        let seen = self.reasoner.see(&grid.features).cells;

        let (schedule, mut expected) = match self.reasoner {
            Reasoner::Snmn(model) => snmn_inside(model, &tokens),
            Reasoner::Mac(model) => {
                mac_inside(model, &Cells::of_image(&seen, &grid.shares), &tokens)
            }
        };
        let encoded = self.reasoner.parts().2.forward(std::slice::from_ref(&tokens));
        let activations = self.reasoner.reason(&seen, &grid.shares, &tokens);
        expected.extend([
            ("cells", [seen, grid.shares].concat()),
            ("states", values(encoded.states)),
            ("summary", values(encoded.summary)),
            ("choices", activations.choices),
            ("word_attention", activations.word_attention),
            ("masks", activations.capsule_masks),
            ("maps", activations.maps),
            ("answer_logits", activations.answer_logits),
        ]);

        let Kernels { buffers, dispatches, .. } = &self.gpu_reasoner.per_question;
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
                let [got] = self.gpu.run(&inputs, dispatch, [&buffers[name]]).await?;
                self.note(kernel, &got, right);
            }
        }
        Ok(())
    }

    pub(super) async fn saturated_lstm(&mut self) -> Result<()> {
        let mut question = self.reasoner.parts().2.clone();
        question.embedding = Param::from_tensor(question.embedding.val() * 1e5);
        let expected = values(question.forward(&[vec![3, 14]]).states);
        let Kernels { buffers, dispatches, .. } = match self.reasoner {
            Reasoner::Snmn(model) => snmn::kernels(self.gpu, &Snmn { question, ..*model.clone() }),
            Reasoner::Mac(model) => mac::kernels(self.gpu, &Mac { question, ..*model.clone() }),
        };
        let tokens = question_buffer(&[3, 14]);
        let inputs = [(&buffers["question"], cast_slice(&tokens))];
        let [got] = self.gpu.run(&inputs, &dispatches[..1], [&buffers["states"]]).await?;
        self.note("lstm, saturated", &got, &expected);
        Ok(())
    }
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
