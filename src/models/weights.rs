//! A weights file: a safetensors file whose metadata says how it was made.

use reasonscope_data::clevr::syllabus::Syllabus;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, anyhow, bail, ensure};
use burn::module::{ModuleMapper, ModuleVisitor, Param};
use burn::prelude::*;
use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::nn::layers::{Initializer, tensor, values};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub model: String,
    /// The sizes that the model is built with.
    pub config: serde_json::Value,
    /// The training options.
    pub recipe: serde_json::Value,
    pub seed: u64,
    pub steps_done: usize,
    pub questions_seen: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capsule_profile: Option<CapsuleProfile>,
    /// What training was told. The first release's files lack this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supervision: Vec<String>,
}

impl Provenance {
    /// Its own steps, and those of every stage that led to it.
    pub fn steps_in_all_stages(&self) -> usize {
        let stages = std::iter::successors(self.recipe.get("from"), |it| it["recipe"].get("from"));
        let earlier: u64 = stages.filter_map(|stage| stage["steps_done"].as_u64()).sum();
        self.steps_done + earlier as usize
    }

    pub fn syllabus(&self) -> Syllabus {
        Syllabus::deserialize(&self.config["syllabus"]).unwrap_or_default()
    }

    /// The record of the encoder that it was trained on, if this repository trained that too.
    pub fn encoder(&self) -> Option<Self> {
        serde_json::from_value(self.recipe.get("encoder")?.clone()).ok()
    }

    /// Whether a model was made with this encoder, or with a program generator of this syllabus.
    pub fn was_made_with(&self, companion: &Self) -> bool {
        match self.encoder() {
            Some(encoder) if encoder.model == companion.model => encoder.is_same_run(companion),
            encoder => encoder.is_some() && self.syllabus() == companion.syllabus(),
        }
    }

    /// Whether the two record the same run, up to the same step.
    pub fn is_same_run(&self, other: &Self) -> bool {
        let run = |it: &Self| (it.seed, it.steps_done, it.questions_seen);
        (&self.model, &self.config, &self.recipe, run(self))
            == (&other.model, &other.config, &other.recipe, run(other))
    }

    /// Tells one run from another, in a message.
    pub fn summary(&self) -> String {
        format!("{} (seed {}, {} steps)", self.model, self.seed, self.steps_done)
    }
}

/// Fitted after training, on held-out questions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// Divides the answers' logits.
    pub temperature: f32,
    pub questions: usize,
}

/// What a model's capsule types have come to stand for, measured after training on held-out scenes.
/// Each row has a name, and a number for each type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapsuleProfile {
    /// The mean activation on objects with each attribute value, and on the floor.
    pub activations: Vec<(String, Vec<f32>)>,
    /// The mean mask of the steps that read a word, weighted by their attention to it.
    pub masks: Vec<(String, Vec<f32>)>,
    pub scenes: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// What messages call it, such as the path that it was read from. It is not stored.
    pub label: Option<String>,
    pub provenance: Provenance,
    tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
    /// A checkpoint is a weights file that also has this.
    pub optimizer: Option<Vec<u8>>,
}

/// Weights by the name of their model.
pub type WeightFiles = HashMap<&'static str, Weights>;

const OPTIMIZER_TENSOR: &str = "optimizer";
const TABLE_TENSOR: &str = "table";

impl Weights {
    pub fn of(module: &impl Module, provenance: Provenance) -> Self {
        let mut weights =
            Self { label: None, provenance, tensors: BTreeMap::new(), optimizer: None };
        module.visit(&mut Walk { path: Vec::new(), state: &mut weights });
        weights
    }

    /// A file that holds one table, with rows of `width` numbers.
    pub fn of_table(model: &str, numbers: Vec<f32>, width: usize, provenance: Provenance) -> Self {
        let table = (TABLE_TENSOR.to_owned(), (vec![numbers.len() / width, width], numbers));
        let provenance = Provenance { model: model.to_owned(), ..provenance };
        Self { label: None, provenance, tensors: [table].into(), optimizer: None }
    }

    /// The numbers of a file that holds one table, and its shape.
    pub fn table(&self, model: &str) -> Result<(Vec<f32>, [usize; 2])> {
        self.expect_model(model)?;
        match self.tensors.get(TABLE_TENSOR).map(|(shape, numbers)| (&shape[..], numbers)) {
            Some((&[rows, columns], numbers)) => Ok((numbers.clone(), [rows, columns])),
            _ => bail!("the weights do not fit the model: its table is missing or misshapen"),
        }
    }

    /// The sizes and options that the model is built with.
    pub fn config<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_value(self.provenance.config.clone())
            .context("the weights file is damaged: the model's sizes cannot be read")
    }

    /// Tells these tensors from those of another checkpoint.
    pub fn fingerprint(&self) -> u32 {
        checksum(self.tensors.values().map(|(_, values)| bytemuck::cast_slice(values)))
    }

    /// The module that `build` makes, with these weights. No random ones are drawn on the way.
    pub(crate) fn load<M: Module>(&self, build: impl FnOnce(&mut Initializer) -> M) -> Result<M> {
        self.load_into(build(&mut Initializer::placeholders()))
    }

    /// Replaces every parameter of `module` with the tensor of the same name and shape.
    pub fn load_into<M: Module>(&self, module: M) -> Result<M> {
        let mut walk = Walk { path: Vec::new(), state: (self, None) };
        let module = module.map(&mut walk);
        let Some((name, wanted)) = walk.state.1 else { return Ok(module) };
        let found =
            self.tensors.get(&name).map_or("missing".to_owned(), |it| format!("{:?}", it.0));
        bail!(
            "the weights do not fit the model: {name} is missing or misshapen (it must be {wanted:?}, and is {found})"
        )
    }

    /// As `larger`, with each of these tensors in the first rows and columns of its namesake. That
    /// starts a model from one with fewer words, answers or modules.
    #[cfg(feature = "train")]
    pub fn grown_into(&self, mut larger: Self) -> Self {
        for (name, (shape, values)) in &mut larger.tensors {
            let Some((own_shape, own)) = self.tensors.get(name) else { continue };
            if own_shape.len() > shape.len() || own_shape.iter().zip(&*shape).any(|(a, b)| a > b) {
                // Loading then names the misfit.
                (*shape, *values) = (own_shape.clone(), own.clone());
                continue;
            }
            let rows = values
                .chunks_mut(shape[shape.len() - 1])
                .zip(own.chunks(own_shape[own_shape.len() - 1]));
            rows.for_each(|(row, own)| row[..own.len()].copy_from_slice(own));
        }
        larger
    }

    /// Rounds every number to seven significant bits, so that the file compresses better.
    pub fn coarsen(&mut self) {
        const LAST_PLACE: u32 = 1 << (f32::MANTISSA_DIGITS - 7);
        for number in self.tensors.values_mut().flat_map(|(_, values)| values) {
            *number = f32::from_bits((number.to_bits() + LAST_PLACE / 2) & !(LAST_PLACE - 1));
        }
    }

    /// Checkpoints keep f32, so that a resumed run goes on exactly. Other files are f16.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut stored: BTreeMap<&str, (Dtype, Vec<usize>, Vec<u8>)> = BTreeMap::new();
        for (name, (shape, values)) in &self.tensors {
            ensure!(values.iter().all(|v| f16::from_f32(*v).is_finite()), "{name} has diverged");
            let (dtype, bytes) = match self.optimizer {
                Some(_) => (Dtype::F32, values.iter().flat_map(|v| v.to_le_bytes()).collect()),
                None => (
                    Dtype::F16,
                    values.iter().flat_map(|&v| f16::from_f32(v).to_le_bytes()).collect(),
                ),
            };
            stored.insert(name, (dtype, shape.clone(), bytes));
        }
        if let Some(state) = &self.optimizer {
            stored.insert(OPTIMIZER_TENSOR, (Dtype::U8, vec![state.len()], state.clone()));
        }
        let header = Header {
            format: FORMAT_VERSION,
            crc32: checksum(stored.values().map(|(.., bytes)| &bytes[..])),
            provenance: self.provenance.clone(),
        };
        let metadata = [(METADATA_KEY.to_owned(), serde_json::to_string(&header)?)];
        let views: Result<Vec<_>> = (stored.iter())
            .map(|(name, (dtype, shape, bytes))| {
                Ok((name, TensorView::new(*dtype, shape.clone(), bytes)?))
            })
            .collect();
        Ok(safetensors::serialize(views?, Some(metadata.into()))?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged =
            |error| anyhow!("the weights file is damaged or is not a weights file ({error})");
        let is_html = infer::text::is_html(bytes);
        ensure!(
            !is_html,
            "it is a web page and not a weights file; a login or a missing file may be the cause"
        );
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(METADATA_KEY));
        let header =
            Header::parse(header.context("the weights file was not made by Reasonscope")?)?;
        let file = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let stored: BTreeMap<_, _> = file.iter().collect();
        ensure!(
            checksum(stored.values().map(TensorView::data)) == header.crc32,
            "the weights file is damaged: its checksum does not match"
        );

        let mut weights = Self {
            label: None,
            provenance: header.provenance,
            tensors: BTreeMap::new(),
            optimizer: None,
        };
        for (name, view) in stored {
            let values = match view.dtype() {
                Dtype::F16 => view
                    .data()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&b| f16::from_le_bytes(b).to_f32())
                    .collect(),
                Dtype::F32 => {
                    view.data().as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect()
                }
                _ if name == OPTIMIZER_TENSOR => {
                    weights.optimizer = Some(view.data().to_vec());
                    continue;
                }
                other => bail!("the weights file stores {name} as {other}, not as floats"),
            };
            weights.tensors.insert(name.to_owned(), (view.shape().to_vec(), values));
        }
        Ok(weights)
    }

    pub fn temperature(&self) -> f32 {
        self.provenance.calibration.map_or(1.0, |calibration| calibration.temperature)
    }

    /// Refuses the weights of another model.
    pub fn expect_model(&self, model: &str) -> Result<()> {
        let found = &self.provenance.model;
        ensure!(found == model, "the weights file holds {found:?} where {model:?} was expected");
        Ok(())
    }
}

const METADATA_KEY: &str = "reasonscope";

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    /// Of the tensors' bytes, in the order of their names.
    crc32: u32,
    #[serde(flatten)]
    provenance: Provenance,
}

impl Header {
    fn parse(json: &str) -> Result<Self> {
        let damaged = "the weights file is damaged: its header cannot be read";
        let header: serde_json::Value = serde_json::from_str(json).context(damaged)?;
        let format = &header["format"];
        ensure!(
            format == FORMAT_VERSION,
            "the weights file has format {format}, and this version reads format {FORMAT_VERSION}"
        );
        let header: Self = serde_json::from_value(header).context(damaged)?;
        ensure!(header.provenance.calibration.is_none_or(|fit| fit.temperature > 0.0), damaged);
        Ok(header)
    }
}

fn checksum<'a>(parts: impl Iterator<Item = &'a [u8]>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    parts.for_each(|part| hasher.update(part));
    hasher.finalize()
}

/// Goes through a module's parameters, knowing each one's dotted name.
struct Walk<State> {
    path: Vec<String>,
    state: State,
}

impl ModuleVisitor for Walk<&mut Weights> {
    fn enter_module(&mut self, name: &str, _: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.state
            .tensors
            .insert(self.path.join("."), (param.dims().to_vec(), values(param.val())));
    }
}

/// The state is the source, and the name and shape of a parameter that it lacks.
impl ModuleMapper for Walk<(&Weights, Option<(String, Vec<usize>)>)> {
    fn enter_module(&mut self, name: &str, _: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let name = self.path.join(".");
        let Some((_, values)) = self.state.0.tensors.get(&name).filter(|(s, _)| *s == param.dims())
        else {
            self.state.1 = Some((name, param.dims().into()));
            return param;
        };
        let loaded = Param::from_tensor(tensor(values.clone(), param.dims(), &param.device()));
        Param::initialized(param.id, loaded.val())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_third_stage_counts_on_from_both_before_it() {
        let recipe = serde_json::json!({"from": {"steps_done": 20, "recipe": {"from": {"steps_done": 300}}}});
        assert_eq!(
            Provenance { steps_done: 1, recipe, ..Default::default() }.steps_in_all_stages(),
            321
        );
    }

    fn layer(seed: u64, inputs: usize) -> burn::nn::Linear {
        Initializer::new(seed, &Device::flex()).linear(inputs, 3, 1.0)
    }

    fn file() -> Vec<u8> {
        Weights::of(&layer(1, 4), Provenance { seed: 7, ..Default::default() }).to_bytes().unwrap()
    }

    fn complaint(bytes: &[u8]) -> String {
        Weights::from_bytes(bytes).unwrap_err().to_string()
    }

    #[test]
    fn weights_survive_to_half_precision() {
        let weights = Weights::from_bytes(&file()).unwrap();
        assert_eq!(weights.provenance.seed, 7);
        let loaded = weights.load_into(layer(2, 4)).unwrap();
        let error: f32 = (loaded.weight.val() - layer(1, 4).weight.val()).abs().max().into_scalar();
        assert!(error < 1e-3);
    }

    #[test]
    fn each_kind_of_damage_is_named() {
        let mut flipped = file();
        *flipped.last_mut().unwrap() ^= 1;
        assert!(complaint(&flipped).contains("checksum"));
        assert!(complaint(&file()[..100]).contains("damaged"));
        assert!(complaint(b"<!doctype html>").contains("not a weights file"));

        let mut newer = file();
        let version = newer.windows(10).position(|w| w == br#"format\":1"#).unwrap() + 9;
        newer[version] = b'2';
        assert!(complaint(&newer).contains("has format 2"));

        let misfit = Weights::from_bytes(&file()).unwrap().load_into(layer(1, 5));
        assert!(misfit.unwrap_err().to_string().contains("weight is missing or misshapen"));
    }
}
