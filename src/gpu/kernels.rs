//! A list of kernels that share one header, one buffer of weights, and buffers that they name.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use crate::header::Header;
use crate::runtime::{Buffer, Dispatch, Gpu, Pipeline};
use crate::source::Kernel;

/// The largest workgroup that every WebGPU device allows.
pub const THREADS: usize = 256;

/// The `const` lines that stand above each kernel, by the kernel's name.
pub type Constants = BTreeMap<&'static str, String>;

pub struct Kernels {
    pub gpu: Gpu,
    header: String,
    pub constants: Arc<Constants>,
    /// Named as in the shaders, whose opening comments give the shapes.
    pub buffers: BTreeMap<&'static str, Buffer>,
    pub dispatches: Vec<Dispatch>,
}

impl Kernels {
    pub fn new(gpu: &Gpu, mut header: Header, lengths: &[(&'static str, usize)]) -> Self {
        header.size("WIDEST_INPUT", header.widest_input);
        let buffers = lengths.iter().map(|&(name, length)| (name, gpu.buffer(length)));
        let buffers = buffers.chain([("weights", gpu.constant(&header.weights))]).collect();
        Self {
            gpu: gpu.clone(),
            header: header.source,
            constants: Arc::default(),
            buffers,
            dispatches: Vec::new(),
        }
    }

    pub fn compile(&mut self, kernel: &'static Kernel, threads: usize) -> Pipeline {
        let constants = format!("{}const WG_SIZE = {threads}u;\n", self.header);
        let pipeline = kernel.compile(&self.gpu, &constants);
        Arc::make_mut(&mut self.constants).insert(kernel.name(), constants);
        pipeline
    }

    /// Binds the weights, then `buffers`, then the number of the step if there is one.
    pub fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        buffers: &[&str],
        step: Option<usize>,
        workgroups: usize,
    ) {
        let step = step.map(|step| self.gpu.constant(&[step as u32]));
        let named = ["weights"].iter().chain(buffers).map(|name| &self.buffers[name]);
        let bound: Vec<&Buffer> = named.chain(&step).collect();
        self.dispatches.push(self.gpu.bind(pipeline, &bound, workgroups));
    }

    /// Compiles and dispatches a kernel that runs once.
    pub fn add(&mut self, kernel: &'static Kernel, buffers: &[&str], workgroups: usize) {
        let pipeline = self.compile(kernel, THREADS);
        self.dispatch(&pipeline, buffers, None, workgroups);
    }

    /// Writes some buffers, runs every dispatch, and reads some back.
    pub async fn run<const N: usize>(
        &self,
        inputs: &[(&str, &[u8])],
        outputs: [&str; N],
    ) -> Result<[Vec<f32>; N]> {
        let inputs: Vec<_> =
            inputs.iter().map(|&(name, bytes)| (&self.buffers[name], bytes)).collect();
        self.gpu.run(&inputs, &self.dispatches, outputs.map(|name| &self.buffers[name])).await
    }
}
