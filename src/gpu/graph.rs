//! A list of dispatches, each of which makes new buffers from earlier ones.
//!
//! Its kernels take their sizes from their buffers' lengths, and spread over as many workgroups as
//! those call for. So each is compiled once, and serves layers of any width.

use std::sync::Arc;

use crate::header::Header;
use crate::kernels::Constants;
use crate::runtime::{Buffer, Dispatch, Gpu};
use crate::source::Kernel;
use crate::work::{Stage, Work, Workload};

/// How many threads a workgroup has, unless its kernel says otherwise.
pub const WG_SIZE: usize = 64;

pub struct Graph {
    pub gpu: Gpu,
    pub dispatches: Vec<Dispatch>,
    pub constants: Arc<Constants>,
    workload: Workload,
    /// Every dispatch's outputs.
    made: Vec<Buffer>,
}

/// How much of the GPU a dispatch takes.
pub enum Launch {
    Threads(usize),
    Workgroups(usize),
}

/// How many numbers a buffer holds.
pub fn length(buffer: &Buffer) -> usize {
    buffer.size() as usize / 4
}

impl Graph {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            dispatches: Vec::new(),
            constants: Arc::default(),
            workload: Vec::new(),
            made: Vec::new(),
        }
    }

    /// With the same constants, and no dispatches yet.
    pub fn fresh(&self) -> Self {
        Self { constants: Arc::clone(&self.constants), ..Self::new(&self.gpu) }
    }

    /// Frees its buffers now. A browser would otherwise wait until it collects garbage.
    pub fn release(&self) {
        self.made.iter().for_each(Buffer::destroy);
    }

    /// Gives a kernel its `const` lines, before its first use.
    pub fn define(&mut self, kernel: &'static Kernel, mut header: Header) {
        header.size("WG_SIZE", WG_SIZE);
        Arc::make_mut(&mut self.constants).insert(kernel.name(), header.source);
    }

    /// A kernel's `Settings`, field by field.
    pub fn settings<const N: usize>(&self, fields: [usize; N]) -> Buffer {
        self.gpu.constant(&fields.map(|field| field as u32))
    }

    /// Appends a dispatch, bound to `inputs` and then to new buffers of these lengths.
    pub fn add<const N: usize>(
        &mut self,
        kernel: &'static Kernel,
        inputs: &[&Buffer],
        lengths: [usize; N],
        launch: Launch,
    ) -> [Buffer; N] {
        if !self.constants.contains_key(kernel.name()) {
            self.define(kernel, Header::default());
        }
        let pipeline = kernel.compile(&self.gpu, &self.constants[kernel.name()]);

        let outputs = lengths.map(|length| self.gpu.buffer(length));
        let buffers = Vec::from_iter(inputs.iter().copied().chain(&outputs));
        let workgroups = match launch {
            Launch::Threads(threads) => threads.div_ceil(WG_SIZE),
            Launch::Workgroups(workgroups) => workgroups,
        };
        self.dispatches.push(self.gpu.bind(&pipeline, &buffers, workgroups));
        self.count(Work { multiply_adds: 0, numbers: buffers.into_iter().map(length).sum() });
        self.made.extend(outputs.iter().cloned());
        outputs
    }

    /// Notes the arithmetic of the last dispatch, for `reasonscope bench`.
    pub fn multiplied(&mut self, multiply_adds: usize) {
        self.count(Work { multiply_adds, numbers: 0 });
    }

    /// Adds to the work of the last dispatch's kernel.
    pub fn count(&mut self, work: Work) {
        let kernel = self.dispatches[self.dispatches.len() - 1].kernel;
        match self.workload.iter_mut().find(|row| row.0 == kernel) {
            Some(row) => row.1 = row.1 + work,
            None => self.workload.push((kernel, work)),
        }
    }

    pub fn stage(&self, name: &'static str) -> Stage<'_> {
        Stage { name, dispatches: (&self.dispatches).into(), workload: self.workload.clone() }
    }

    pub fn into_stage(self, name: &'static str) -> Stage<'static> {
        Stage { name, dispatches: self.dispatches.into(), workload: self.workload }
    }
}
