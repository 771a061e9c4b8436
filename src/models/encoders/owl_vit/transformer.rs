//! The transformer of CLIP (Radford et al., 2021), which both of OWL-ViT's towers are. It is never
//! trained here.

use anyhow::{Result, ensure};
use burn::prelude::*;
use reasonscope_core::yield_now::yield_now;
use reasonscope_gpu::product::GELU_SLOPE;
use reasonscope_simd::{quantized, vector};

use crate::download::{Quantized, Tensors};
use crate::nn::dense::product;
use crate::nn::fused::activation::softmax;
use crate::nn::fused::operation::computed;
use crate::nn::layers::{in_one_pass, tensor};

pub const HEAD_WIDTH: usize = 64;
pub const NORM_EPSILON: f32 = 1e-5;

/// Where a tower's tensors come from: a download, or for the shaders' check a random number generator.
pub trait Source {
    /// `[rows, columns]`. The shape is the expected one.
    fn tensor(&mut self, name: &str, shape: [usize; 2]) -> Result<Tensor<2>>;

    /// The same, for a layer's matrix.
    fn weight(&mut self, name: &str, shape: [usize; 2]) -> Result<Weight>;
}

impl Source for Tensors {
    fn tensor(&mut self, name: &str, expected: [usize; 2]) -> Result<Tensor<2>> {
        let (values, shape) = self.take(name)?;
        ensure!(shape == expected, "its {name} is misshapen");
        Ok(tensor(values, shape, &Device::flex()))
    }

    fn weight(&mut self, name: &str, shape @ [rows, columns]: [usize; 2]) -> Result<Weight> {
        let Some(quantized) = self.take_quantized(name) else {
            return self.tensor(name, shape).map(|floats| Weight::Floats(floats.into()));
        };
        ensure!(quantized.levels.len() == rows * columns, "its {name} is misshapen");
        Ok(Weight::Bytes(quantized))
    }
}

/// `[outputs, inputs]`
pub enum Weight {
    Floats(Box<Tensor<2>>),
    Bytes(Quantized),
}

pub struct Dense {
    pub weight: Weight,
    /// `[1, outputs]`
    pub bias: Tensor<2>,
    pub inputs: usize,
}

impl Dense {
    pub fn load(
        source: &mut impl Source,
        name: &str,
        [inputs, outputs]: [usize; 2],
    ) -> Result<Self> {
        Ok(Self {
            weight: source.weight(&format!("{name}.weight"), [outputs, inputs])?,
            bias: source.tensor(&format!("{name}.bias"), [1, outputs])?,
            inputs,
        })
    }

    pub fn outputs(&self) -> usize {
        self.bias.dims()[1]
    }

    /// It first pauses, for a page that could start no worker.
    pub async fn forward(&self, rows: &Tensor<2>) -> Tensor<2> {
        yield_now().await;
        let (rows, bias) = (rows.clone(), self.bias.clone());
        let shape = [rows.dims()[0], self.outputs()];
        match &self.weight {
            Weight::Floats(weight) => rows.matmul(Tensor::clone(weight).transpose()) + bias,
            Weight::Bytes(Quantized { levels, scales }) => {
                computed([rows, bias], shape, |[rows, bias]| {
                    quantized::dense(rows, levels, scales, bias)
                })
            }
        }
    }
}

pub struct Norm {
    /// Both `[1, width]`
    pub gain: Tensor<2>,
    pub shift: Tensor<2>,
}

impl Norm {
    pub fn load(source: &mut impl Source, name: &str, width: usize) -> Result<Self> {
        Ok(Self {
            gain: source.tensor(&format!("{name}.weight"), [1, width])?,
            shift: source.tensor(&format!("{name}.bias"), [1, width])?,
        })
    }

    pub fn forward(&self, rows: Tensor<2>) -> Tensor<2> {
        let centered = rows.clone() - rows.mean_dim(1);
        let spread = (centered.clone().square().mean_dim(1) + NORM_EPSILON).sqrt();
        centered / spread * self.gain.clone() + self.shift.clone()
    }
}

/// `x + attention(norm(x))`, then `x + mlp(norm(x))`.
pub struct Block {
    pub attention_norm: Norm,
    pub query: Dense,
    pub key: Dense,
    pub value: Dense,
    pub merge: Dense,
    pub mlp_norm: Norm,
    pub widen: Dense,
    pub narrow: Dense,
}

impl Block {
    /// What the names of a block's tensors begin with.
    pub fn prefix(tower: &str, index: usize) -> String {
        format!("{tower}.encoder.layers.{index}.")
    }

    pub fn load(source: &mut impl Source, prefix: &str, width: usize) -> Result<Self> {
        let name = |part: &str| format!("{prefix}{part}");
        Ok(Self {
            attention_norm: Norm::load(source, &name("layer_norm1"), width)?,
            query: Dense::load(source, &name("self_attn.q_proj"), [width; 2])?,
            key: Dense::load(source, &name("self_attn.k_proj"), [width; 2])?,
            value: Dense::load(source, &name("self_attn.v_proj"), [width; 2])?,
            merge: Dense::load(source, &name("self_attn.out_proj"), [width; 2])?,
            mlp_norm: Norm::load(source, &name("layer_norm2"), width)?,
            widen: Dense::load(source, &name("mlp.fc1"), [width, 4 * width])?,
            narrow: Dense::load(source, &name("mlp.fc2"), [4 * width, width])?,
        })
    }

    /// `[tokens, width]` -> the same. `barred` is `[tokens, tokens]`, and is added to the scores.
    pub async fn forward(&self, tokens: Tensor<2>, barred: Option<&Tensor<2>>) -> Tensor<2> {
        let normed = self.attention_norm.forward(tokens.clone());
        let queries = self.query.forward(&normed).await / (HEAD_WIDTH as f32).sqrt();
        let (keys, values) = (self.key.forward(&normed).await, self.value.forward(&normed).await);
        let mut heads = Vec::new();
        for start in (0..tokens.dims()[1]).step_by(HEAD_WIDTH) {
            yield_now().await;
            let [query, key, value] = [&queries, &keys, &values]
                .map(|all| all.clone().narrow(1, start, HEAD_WIDTH).unsqueeze());
            let scores = product(query, key.swap_dims(1, 2)).squeeze_dim(0);
            let scores = barred.into_iter().fold(scores, |scores, barred| scores + barred.clone());
            heads.push(product(softmax(scores).unsqueeze(), value).squeeze_dim(0));
        }
        let tokens = tokens + self.merge.forward(&Tensor::cat(heads, 1)).await;

        let wide = self.widen.forward(&self.mlp_norm.forward(tokens.clone())).await;
        let hidden = in_one_pass(wide, |numbers| vector::swish(numbers, GELU_SLOPE));
        tokens + self.narrow.forward(&hidden).await
    }
}
