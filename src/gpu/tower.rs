//! The photo encoder as dispatches. Its twin is `models::photo::tower`.

use anyhow::Result;
use burn::prelude::*;

use super::header::Header;
use super::runtime::{Buffer, Dispatch, Gpu, Pipeline};
use super::sources::{ACTIVATIONS, WORKGROUP};
use crate::models::layers::values;
use crate::models::photo::tower::{Heads, MEANING, PATCH, Tower};
use crate::models::photo::transformer::{Block, Dense, GELU_SLOPE, HEAD_WIDTH, NORM_EPSILON, Norm};
use crate::turns::give_way;

/// Then a submit has at most two wide layers, or 5.5 GFLOP. A laptop's driver resets a GPU that
/// is busy for two seconds.
const DISPATCHES_A_SUBMIT: usize = 3;
const TILE: usize = 64;

/// In the shader's order.
#[derive(Clone, Copy, Default)]
enum Activation {
    #[default]
    None,
    QuickGelu,
    Gelu,
}

pub struct GpuTower {
    gpu: Gpu,
    patches: Buffer,
    dispatches: Vec<Dispatch>,
    heads: [Buffer; 4],
}

/// A buffer, with the distances between its rows and between its heads.
type Operand<'a> = (&'a Buffer, [usize; 2]);

#[derive(Default)]
struct Finish<'a> {
    bias: Option<&'a Tensor<2>>,
    activation: Activation,
    residual: Option<&'a Buffer>,
    /// For the scores of attention.
    is_scaled: bool,
}

struct Builder<'a> {
    gpu: &'a Gpu,
    tokens: usize,
    product: Pipeline,
    norm: Pipeline,
    softmax: Pipeline,
    dispatches: Vec<Dispatch>,
}

/// What every block reuses.
struct Scratch {
    /// Each `[tokens, width]`
    rows: [Buffer; 4],
    /// `[width, padded tokens]`
    values: Buffer,
    /// Each `[heads, tokens, padded tokens]`
    scores: [Buffer; 2],
    hidden: Buffer,
}

impl GpuTower {
    /// Takes the model apart as it is uploaded.
    pub async fn new(gpu: &Gpu, model: Tower) -> Self {
        let [tokens, width] = model.positions.dims();
        let padded = tokens.next_multiple_of(4);
        let compile = |name, kernel, times_class_token| {
            let mut header = Header::default();
            for (name, size) in [
                ("WIDTH", width),
                ("TOKENS", tokens),
                ("PADDED", padded),
                ("WG_SIZE", 32),
                ("WIDEST_INPUT", 1),
            ] {
                header.size(name, size);
            }
            header.number("NORM_EPSILON", NORM_EPSILON);
            header.number("GELU_SLOPE", GELU_SLOPE);
            header.flag("TIMES_CLASS_TOKEN", times_class_token);
            let reductions = if name == "product" { "" } else { WORKGROUP.text };
            gpu.compile(name, &[&header.source, ACTIVATIONS.text, reductions, kernel])
        };
        let norm = include_str!("../../shaders/tower/norm.wgsl");
        let mut builder = Builder {
            gpu,
            tokens,
            product: compile("product", include_str!("../../shaders/tower/product.wgsl"), false),
            norm: compile("norm", norm, false),
            softmax: compile("softmax", include_str!("../../shaders/tower/softmax.wgsl"), false),
            dispatches: Vec::new(),
        };
        let scratch = Scratch {
            rows: [(); 4].map(|()| gpu.buffer(tokens * width)),
            values: gpu.buffer(width * padded),
            scores: [(); 2].map(|()| gpu.buffer(width / HEAD_WIDTH * tokens * padded)),
            hidden: gpu.buffer(4 * tokens * width),
        };
        let (patches, stream) =
            (gpu.buffer(tokens * 3 * PATCH * PATCH), gpu.buffer(tokens * width));
        let [first, second, cells, _] = &scratch.rows;

        builder
            .dense(
                &model.patch,
                &patches,
                first,
                Activation::None,
                Some(&builder.upload(&model.positions)),
            )
            .await;
        builder.normalize(&model.first_norm, first, &stream);
        for block in model.blocks {
            builder.block(&block, &stream, &scratch).await;
        }
        builder.normalize(&model.last_norm, &stream, first);
        builder.norm = compile("norm", norm, true);
        builder.normalize(&model.cell_norm, first, cells);

        let heads = [MEANING, 1, 1, 4].map(|outputs| gpu.buffer(tokens * outputs));
        for (layer, output) in model.heads.iter().zip(&heads) {
            builder.dense(layer, cells, output, Activation::None, None).await;
        }
        builder.dense(&model.box_head[0], cells, first, Activation::Gelu, None).await;
        builder.dense(&model.box_head[1], first, second, Activation::Gelu, None).await;
        builder.dense(&model.box_head[2], second, &heads[3], Activation::None, None).await;
        Self { gpu: gpu.clone(), patches, dispatches: builder.dispatches, heads }
    }

    /// One photo at a time. `progress` hears the share that is done.
    pub async fn forward(&self, patches: &[f32], progress: impl Fn(f32)) -> Result<Heads> {
        let mut inputs = vec![(&self.patches, bytemuck::cast_slice(patches))];
        let submits = self.dispatches.chunks(DISPATCHES_A_SUBMIT);
        let count = submits.len();
        for (done, dispatches) in submits.enumerate() {
            progress(done as f32 / count as f32);
            // Reading something small back waits for the submit, so that the screen gets its turn.
            self.gpu.run(&std::mem::take(&mut inputs), dispatches, [&self.heads[1]]).await?;
        }
        self.gpu.run(&[], &[], self.heads.each_ref()).await
    }
}

impl Builder<'_> {
    fn upload(&self, tensor: &Tensor<2>) -> Buffer {
        self.gpu.constant(&values(tensor.clone()))
    }

    fn multiply(
        &mut self,
        [heads, rows, columns, depth]: [usize; 4],
        operands: [Operand; 3],
        finish: Finish,
    ) {
        let (Finish { bias, activation, residual, is_scaled }, [left, right, output]) =
            (finish, operands);
        let scale = if is_scaled { (HEAD_WIDTH as f32).sqrt().recip() } else { 1.0 };
        // The shader's `Shape`.
        let sizes = [
            rows,
            columns,
            depth,
            activation as usize,
            bias.is_some().into(),
            residual.is_some().into(),
            scale.to_bits() as usize,
        ];
        let shape = Vec::from_iter(
            [&sizes[..], &left.1, &right.1, &output.1]
                .concat()
                .into_iter()
                .map(|field| field as u32),
        );
        let (shape, bias) = (self.gpu.constant(&shape), bias.map(|bias| self.upload(bias)));
        let buffers = [
            &shape,
            left.0,
            right.0,
            bias.as_ref().unwrap_or(left.0),
            residual.unwrap_or(left.0),
            output.0,
        ];
        self.dispatches.push(self.gpu.bind(
            &self.product,
            &buffers,
            heads * rows.div_ceil(TILE) * columns.div_ceil(TILE),
        ));
    }

    async fn dense(
        &mut self,
        layer: &Dense,
        input: &Buffer,
        output: &Buffer,
        activation: Activation,
        residual: Option<&Buffer>,
    ) {
        give_way().await;
        let ([outputs, inputs], weight) = (layer.weight.dims(), self.upload(&layer.weight));
        let operands = [(input, [inputs, 0]), (&weight, [inputs, 0]), (output, [outputs, 0])];
        self.multiply(
            [1, self.tokens, outputs, inputs],
            operands,
            Finish { bias: Some(&layer.bias), activation, residual, is_scaled: false },
        );
    }

    fn normalize(&mut self, norm: &Norm, input: &Buffer, output: &Buffer) {
        let weights = self.upload(&Tensor::cat(vec![norm.gain.clone(), norm.shift.clone()], 1));
        self.dispatches.push(self.gpu.bind(&self.norm, &[&weights, input, output], self.tokens));
    }

    async fn block(&mut self, block: &Block, stream: &Buffer, scratch: &Scratch) {
        let Scratch {
            rows: [normed, queries, keys, attended],
            values,
            scores: [scores, shares],
            hidden,
        } = scratch;
        let (tokens, width) = (self.tokens, block.query.weight.dims()[0]);
        let (heads, padded) = (width / HEAD_WIDTH, tokens.next_multiple_of(4));
        let (by_head, square) = ([width, HEAD_WIDTH], [padded, tokens * padded]);

        self.normalize(&block.attention_norm, stream, normed);
        self.dense(&block.query, normed, queries, Activation::None, None).await;
        self.dense(&block.key, normed, keys, Activation::None, None).await;
        // The values are made transposed, as the product wants them. Shares sum to one, so their
        // bias can be added after they are mixed.
        let weight = self.upload(&block.value.weight);
        self.multiply(
            [1, width, tokens, width],
            [(&weight, [width, 0]), (normed, [width, 0]), (values, [padded, 0])],
            Finish::default(),
        );
        self.multiply(
            [heads, tokens, tokens, HEAD_WIDTH],
            [(queries, by_head), (keys, by_head), (scores, square)],
            Finish { is_scaled: true, ..Finish::default() },
        );
        self.dispatches.push(self.gpu.bind(&self.softmax, &[scores, shares], heads * tokens));
        let operands =
            [(shares, square), (values, [padded, HEAD_WIDTH * padded]), (queries, by_head)];
        self.multiply(
            [heads, tokens, HEAD_WIDTH, padded],
            operands,
            Finish { bias: Some(&block.value.bias), ..Finish::default() },
        );
        self.dense(&block.merge, queries, attended, Activation::None, Some(stream)).await;

        self.normalize(&block.mlp_norm, attended, normed);
        self.dense(&block.widen, normed, hidden, Activation::QuickGelu, None).await;
        self.dense(&block.narrow, hidden, stream, Activation::None, Some(attended)).await;
    }
}
