//! Copies of the tensors that pass between a network's parts, for `ask --tensors`. Only the CPU's
//! networks record them, and only on a thread that has asked for that.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::Result;
use burn::prelude::*;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::nn::layers::values;

const METADATA: (&str, &str) = ("reasonscope tensors", "1");

/// By name: each copy's shape and values, in the order in which they were computed.
type Copies = BTreeMap<&'static str, Vec<(Vec<usize>, Vec<f32>)>>;

#[derive(Default)]
pub struct Recording {
    latest: Copies,
    superseded: Copies,
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

pub(crate) fn record<const D: usize>(name: &'static str, tensor: &Tensor<D>) {
    if cfg!(not(target_arch = "wasm32")) {
        RECORDING.with_borrow_mut(|recording| {
            recording.iter_mut().for_each(|it| it.add(name, &tensor.dims(), values(tensor.clone())))
        });
    }
}

impl Recording {
    pub fn of<T>(run: impl FnOnce() -> T) -> (T, Self) {
        RECORDING.set(Some(Self::default()));
        (run(), RECORDING.take().unwrap_or_default())
    }

    pub fn add(&mut self, name: &'static str, shape: &[usize], values: Vec<f32>) {
        self.latest.entry(name).or_default().push((shape.into(), values));
    }

    /// Whatever this thread records from now on replaces all that had the same name.
    pub fn supersede() {
        RECORDING.with_borrow_mut(|recording| {
            recording.iter_mut().for_each(|it| it.superseded.append(&mut it.latest))
        });
    }

    /// As safetensors. A `#` in a name becomes the copy's number, from 0.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut views = Vec::new();
        for (name, copies) in BTreeMap::from_iter(self.superseded.iter().chain(&self.latest)) {
            for (index, (shape, values)) in copies.iter().enumerate() {
                let name = name.replace('#', &index.to_string());
                views.push((
                    name,
                    TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values))?,
                ));
            }
        }
        Ok(safetensors::serialize(views, Some([(METADATA.0.into(), METADATA.1.into())].into()))?)
    }

    pub fn is_one(file: &[u8]) -> bool {
        let header = safetensors::SafeTensors::read_metadata(file);
        header.is_ok_and(|(_, it)| {
            it.metadata().as_ref().is_some_and(|it| it.contains_key(METADATA.0))
        })
    }
}
