//! MAC's dispatches for one question.

use reasonscope_gpu::declare_kernels;
use reasonscope_gpu::graph::{Graph, Launch, length};
use reasonscope_gpu::graph_layers::{Activation, Filters, Map, padded_rows};
use reasonscope_gpu::header::{Header, matrix_and_bias};
use reasonscope_gpu::runtime::Buffer;
use reasonscope_gpu::source::ACTIVATIONS;

use super::model::Mac;
use crate::nn::layers::values;
use crate::published::kernels::{Outputs, QuestionGraph, unit_rms};

declare_kernels! {
    KEY_PARTS = "mac/published/key_parts" needs [];
    MASKED_KEYS = "mac/published/masked_keys" needs [];
    FOLD_MEMORY = "mac/published/fold_memory" needs [];
    READ_LOGITS = "mac/published/read_logits" needs [ACTIVATIONS];
}

pub fn dispatch(model: &Mac, asked: &mut QuestionGraph) -> Outputs {
    let (config, mut outputs) = (&model.config, Outputs::default());
    let [word_attention, controls, masks] = control(model, asked);
    let cells = unit_rms(&mut asked.graph, &asked.cells, config.channels());
    let read = GpuRead::new(model, &mut asked.graph, &cells);
    let [from_memory, write] =
        [&model.read.from_memory, &model.write].map(|it| asked.graph.weights(it));

    let mut memory = asked.graph.gpu.constant(&values(model.first_memory.val()));
    for step in 0..config.steps {
        let projected = asked.graph.dense(&from_memory, &[&memory], Activation::None);
        let logits = read.logits(&mut asked.graph, step, [&masks, &projected, &controls]);
        let retrieved = asked.pool(&logits, &cells, &masks, [config.types(), step]);
        memory = asked.graph.dense(&write, &[&memory, &retrieved], Activation::None);
        outputs.maps.push(logits);
    }
    let question =
        asked.graph.linear(&model.question_to_memory, &[&asked.summary], Activation::None);
    let hidden = asked.graph.linear(&model.classifier, &[&memory, &question], Activation::Elu);
    outputs.answer_logits.push(asked.graph.linear(&model.scores, &[&hidden], Activation::None));
    outputs.word_attention.push(word_attention);
    outputs.masks.extend(config.capsules.map(|_| masks));
    outputs
}

/// The control unit does not read the memory, so all steps are done at once. Returns their word
/// attention, controls and masks.
fn control(model: &Mac, asked: &mut QuestionGraph) -> [Buffer; 3] {
    let (config, gpu) = (&model.config, asked.graph.gpu.clone());
    let ones = |count| gpu.constant(&vec![1.0_f32; count]);
    let question = asked.graph.linear(&model.from_question, &[&asked.summary], Activation::Tanh);
    let intents = asked.graph.linear(&model.per_step, &[&question], Activation::None);
    let [word_attention, mut controls] =
        asked.attend_to_words(&intents, &ones(config.context()), &asked.states.clone());
    if let Some(layer) = &model.narrowing {
        controls = asked.graph.linear(layer, &[&controls], Activation::None);
    }
    let controls = unit_rms(&mut asked.graph, &controls, config.read);
    if model.mask.is_empty() {
        return [word_attention, controls, ones(config.steps)];
    }
    let logits = model
        .mask
        .iter()
        .fold(controls.clone(), |x, layer| asked.graph.linear(layer, &[&x], Activation::None));
    [word_attention, controls, asked.choose(&logits, config.types(), config.has_hard_mask())]
}

/// The read unit's weights, and the parts of L(k).
struct GpuRead<'a> {
    model: &'a Mac,
    parts: Buffer,
    key_bias: Buffer,
    /// The first layer's halves.
    of_product: Filters,
    of_key: Filters,
    second: Filters,
    readout: Buffer,
}

impl<'a> GpuRead<'a> {
    fn new(model: &'a Mac, graph: &mut Graph, cells: &Buffer) -> Self {
        let (config, unit, gpu) = (&model.config, &model.read, graph.gpu.clone());
        let (read, keys) = (config.read, config.cells() * config.read.next_multiple_of(4));
        let mut header = Header::default();
        header.number("LOGIT_BOUND", config.logit_bound);
        graph.define(&READ_LOGITS, header);

        let from_cell = padded_rows(&matrix_and_bias(&unit.from_cell), read, 4);
        let (matrix, bias) = from_cell.split_at(config.channels() * read.next_multiple_of(4));
        let inputs =
            [&graph.settings([config.cells(), config.types()]), &gpu.constant(matrix), cells];
        let [parts] =
            graph.add(&KEY_PARTS, &inputs, [config.types() * keys], Launch::Threads(keys / 4));
        graph.multiplied(config.channels() * keys);

        let first = matrix_and_bias(&unit.first);
        let filters = |matrix: &[f32]| graph.filters(matrix, read, [1, 1]);
        Self {
            model,
            parts,
            key_bias: gpu.constant(bias),
            of_product: filters(&[&first[..read * read], &vec![0.0; read]].concat()),
            of_key: filters(&first[read * read..]),
            second: filters(&matrix_and_bias(&unit.second)),
            readout: gpu.constant(&values(unit.readout.val())),
        }
    }

    /// One step's `[N]` logits, from every step's masks, its own m', and every step's controls.
    fn logits(
        &self,
        graph: &mut Graph,
        step: usize,
        [masks, memory, controls]: [&Buffer; 3],
    ) -> Buffer {
        let (config, step) = (&self.model.config, graph.settings([step]));
        let count = length(&self.parts) / config.types();
        let inputs = [&step, &self.key_bias, &self.parts, masks];
        let [keys] = graph.add(&MASKED_KEYS, &inputs, [count], Launch::Threads(count / 4));
        graph.multiplied(length(&self.parts));

        let (quads, count) =
            (graph.settings([config.read.div_ceil(8) * 2]), length(&self.of_key.buffer));
        let inputs = [&quads, &self.of_product.buffer, &self.of_key.buffer, memory];
        let [buffer] = graph.add(&FOLD_MEMORY, &inputs, [count], Launch::Threads(count / 4));
        let (first, keys) =
            (Filters { buffer, ..self.of_key }, Map { buffer: keys, extent: config.extent() });
        let hidden = graph.convolve(&first, &keys, None, Activation::Elu);
        let interaction = graph.convolve(&self.second, &hidden, None, Activation::None);

        let inputs = [&step, &self.readout, &interaction.buffer, controls];
        let [logits] =
            graph.add(&READ_LOGITS, &inputs, [config.cells()], Launch::Threads(config.cells()));
        logits
    }
}
