//! The image tower as dispatches. Its twin is `tower.rs`.

use anyhow::Result;
use burn::prelude::*;
use reasonscope_core::yield_now::yield_now;
use reasonscope_downloads::quantized::GROUP;
use reasonscope_gpu::declare_kernels;
use reasonscope_gpu::header::Header;
use reasonscope_gpu::product::{Activation, Finish, Operand, Product};
use reasonscope_gpu::runtime::{Buffer, Dispatch, Gpu, Pipeline};
use reasonscope_gpu::source::Kernel;

use super::tower::{Heads, MEANING, PATCH, Tower};
use super::transformer::{Block, Dense, HEAD_WIDTH, NORM_EPSILON, Norm, Weight};
use crate::download::Quantized;
use crate::nn::layers::values;
use crate::pending::Progress;

/// Then a submit has at most two wide layers, or 5.5 GFLOP. A laptop's driver resets a GPU that
/// is busy for two seconds.
const DISPATCHES_A_SUBMIT: usize = 3;
/// Progress is known only by reading something back, which takes Firefox 100 ms.
const SUBMITS_A_READ_BACK: usize = 12;

declare_kernels! {
    NORM = "owl_vit/norm" with [];
    SOFTMAX = "owl_vit/softmax" with [];
}

pub struct GpuTower {
    gpu: Gpu,
    patches: Buffer,
    dispatches: Vec<Dispatch>,
    heads: [Buffer; 4],
}

struct Builder<'a> {
    gpu: &'a Gpu,
    tokens: usize,
    product: Product,
    product_with_bytes: Product,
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
    pub async fn new(gpu: &Gpu, model: Tower) -> Result<Self> {
        let [tokens, width] = model.positions.dims();
        let padded = tokens.next_multiple_of(4);
        let compile = |kernel: &'static Kernel, times_class_token| {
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

            header.flag("TIMES_CLASS_TOKEN", times_class_token);
            kernel.compile(gpu, &header.source)
        };
        let mut builder = Builder {
            gpu,
            tokens,
            product: Product::new(gpu),
            product_with_bytes: Product::with_bytes(gpu, GROUP),
            norm: compile(&NORM, false),
            softmax: compile(&SOFTMAX, false),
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
        for index in 0..model.blocks.count() {
            builder.block(&*model.blocks.get(index).await?, &stream, &scratch).await;
        }
        builder.normalize(&model.last_norm, &stream, first);
        builder.norm = compile(&NORM, true);
        builder.normalize(&model.cell_norm, first, cells);

        let heads = [MEANING, 1, 1, 4].map(|outputs| gpu.buffer(tokens * outputs));
        for (layer, output) in model.heads.iter().zip(&heads) {
            builder.dense(layer, cells, output, Activation::None, None).await;
        }
        builder.dense(&model.box_head[0], cells, first, Activation::Gelu, None).await;
        builder.dense(&model.box_head[1], first, second, Activation::Gelu, None).await;
        builder.dense(&model.box_head[2], second, &heads[3], Activation::None, None).await;
        Ok(Self { gpu: gpu.clone(), patches, dispatches: builder.dispatches, heads })
    }

    /// One photo at a time. `progress` hears the share that is done.
    pub async fn forward(&self, patches: &[f32], progress: Progress<'_>) -> Result<Heads> {
        progress(0.0);
        self.gpu.submit(&[(&self.patches, bytemuck::cast_slice(patches))], &[]);
        let submits = self.dispatches.chunks(DISPATCHES_A_SUBMIT);
        let count = submits.len();
        for (done, dispatches) in (1_usize..).zip(submits) {
            self.gpu.submit(&[], dispatches);
            if done.is_multiple_of(SUBMITS_A_READ_BACK) {
                self.gpu.run(&[], &[], []).await?;
                progress(done as f32 / count as f32);
            }
        }
        self.gpu.run(&[], &[], self.heads.each_ref()).await
    }
}

impl Builder<'_> {
    fn upload(&self, tensor: &Tensor<2>) -> Buffer {
        self.gpu.constant(&values(tensor.clone()))
    }

    fn multiply(&mut self, shape: [usize; 4], operands: [Operand; 3], finish: Finish) {
        self.dispatches.push(self.product.dispatch(shape, operands, finish));
    }

    async fn dense(
        &mut self,
        layer: &Dense,
        input: &Buffer,
        output: &Buffer,
        activation: Activation,
        residual: Option<&Buffer>,
    ) {
        let finish = Finish { activation, residual, ..Finish::default() };
        self.apply(layer, input, (output, [layer.outputs(), 0]), finish).await;
    }

    async fn apply(
        &mut self,
        layer: &Dense,
        input: &Buffer,
        output: Operand<'_>,
        finish: Finish<'_>,
    ) {
        yield_now().await;
        let (product, weight) = match &layer.weight {
            Weight::Floats(weight) => (&self.product, self.upload(weight)),
            Weight::Bytes(Quantized { levels, scales }) => {
                let bytes: [&[u8]; 2] =
                    [bytemuck::cast_slice(levels), bytemuck::cast_slice(scales)];
                (&self.product_with_bytes, self.gpu.constant(&bytes.concat()))
            }
        };
        self.dispatches.push(product.dispatch(
            [1, self.tokens, layer.outputs(), layer.inputs],
            [(input, [layer.inputs, 0]), (&weight, [layer.inputs, 0]), output],
            Finish { bias: Some(&layer.bias), ..finish },
        ));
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
        let (tokens, width) = (self.tokens, block.query.inputs);
        let (heads, padded) = (width / HEAD_WIDTH, tokens.next_multiple_of(4));
        let (by_head, square) = ([width, HEAD_WIDTH], [padded, tokens * padded]);

        self.normalize(&block.attention_norm, stream, normed);
        self.dense(&block.query, normed, queries, Activation::None, None).await;
        self.dense(&block.key, normed, keys, Activation::None, None).await;
        // The values are made transposed, as the product wants them.
        let transposing = Finish { transposes: true, ..Finish::default() };
        self.apply(&block.value, normed, (values, [padded, 0]), transposing).await;
        self.multiply(
            [heads, tokens, tokens, HEAD_WIDTH],
            [(queries, by_head), (keys, by_head), (scores, square)],
            Finish { scale: Some((HEAD_WIDTH as f32).sqrt().recip()), ..Finish::default() },
        );
        self.dispatches.push(self.gpu.bind(&self.softmax, &[scores, shares], heads * tokens));
        let operands =
            [(shares, square), (values, [padded, HEAD_WIDTH * padded]), (queries, by_head)];
        self.multiply([heads, tokens, HEAD_WIDTH, padded], operands, Finish::default());
        self.dense(&block.merge, queries, attended, Activation::None, Some(stream)).await;

        self.normalize(&block.mlp_norm, attended, normed);
        self.dense(&block.widen, normed, hidden, Activation::QuickGelu, None).await;
        self.dense(&block.narrow, hidden, stream, Activation::None, Some(attended)).await;
    }
}
