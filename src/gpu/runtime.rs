//! The little of wgpu that the models need: buffers, dispatches, and one submit with one read-back.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytemuck::Pod;
pub use wgpu::Buffer;
use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

#[derive(Clone)]
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    /// Locked, so that no other thread's inputs come between a run's inputs and its submit.
    pub(crate) queue: Arc<Mutex<wgpu::Queue>>,
    /// By their whole source, so that models compile a kernel that they share once.
    pipelines: Arc<Mutex<HashMap<String, wgpu::ComputePipeline>>>,
    /// Read-back buffers that no run is using.
    spare: Arc<Mutex<Vec<Buffer>>>,
    /// The first error that the device reported, outside a browser.
    fault: Arc<OnceLock<String>>,
    /// Each run has a number, which its commands copy from this buffer to the end of what is read back.
    /// If the device refuses them, an earlier number is still there.
    receipt: Buffer,
    runs: Arc<AtomicU32>,
    pub adapter_name: String,
}

/// A compiled kernel.
pub struct Pipeline {
    name: &'static str,
    compiled: wgpu::ComputePipeline,
}

/// A kernel bound to its buffers. It is made once and run many times.
#[derive(Clone)]
pub struct Dispatch {
    pub kernel: &'static str,
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: u32,
}

impl Dispatch {
    pub(crate) fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(self.workgroups, 1, 1);
    }
}

/// Nothing that we lock is left half changed by a panic.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    /// Asks for nothing beyond WebGPU's default limits.
    pub async fn open(accept_software: bool) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        // A browser chooses for itself, and knows whether it is on a battery.
        let power_preference = match cfg!(target_arch = "wasm32") {
            true => wgpu::PowerPreference::None,
            false => wgpu::PowerPreference::HighPerformance,
        };
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = instance.request_adapter(&options).await;
        let adapter = adapter.ok().context("no WebGPU adapter is available")?;
        let info = adapter.get_info();
        ensure!(
            accept_software || info.device_type != wgpu::DeviceType::Cpu,
            "the only GPU is emulated"
        );
        // `bench` times kernels, where it can.
        let wanted = if cfg!(not(target_arch = "wasm32")) {
            wgpu::Features::TIMESTAMP_QUERY
        } else {
            wgpu::Features::empty()
        };
        let required_features = adapter.features() & wanted;
        let request = adapter
            .request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() })
            .await;
        let (device, queue) =
            request.map_err(|error| anyhow!("the GPU refused to start: {error}"))?;

        let fault = Arc::new(OnceLock::new());
        // Natively, wgpu would otherwise panic on an error. In a browser it may panic in the handler
        // (wgpu issue 9914), which Safari never calls (10269).
        if cfg!(not(target_arch = "wasm32")) {
            let noted = Arc::clone(&fault);
            device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
                noted.get_or_init(|| error.to_string());
            }));
        }
        let receipt = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage: Usage::COPY_SRC | Usage::COPY_DST,
            mapped_at_creation: false,
        });
        Ok(Self {
            device,
            queue: Mutex::new(queue).into(),
            pipelines: Arc::default(),
            spare: Arc::default(),
            fault,
            receipt,
            runs: Arc::default(),
            adapter_name: info.name,
        })
    }

    /// Outside a browser, a shader that does not compile shows here at once.
    pub fn has_failed(&self) -> bool {
        self.fault.get().is_some()
    }

    /// Room for `length` four-byte numbers.
    pub fn buffer(&self, length: usize) -> Buffer {
        self.buffer_for(4 * length as u64, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    pub(crate) fn buffer_for(&self, size: u64, usage: Usage) -> Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn constant<T: Pod>(&self, values: &[T]) -> Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(values),
            usage: Usage::STORAGE | Usage::UNIFORM,
        })
    }

    /// Compiles the parts, joined in order, as one shader. A browser does so in the background.
    pub fn compile(&self, name: &'static str, parts: &[&str]) -> Pipeline {
        let compile = |source: &String| {
            let (label, source) = (Some(name), wgpu::ShaderSource::Wgsl(source.into()));
            let module =
                self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        };
        let compiled =
            locked(&self.pipelines).entry(parts.join("\n")).or_insert_with_key(compile).clone();
        Pipeline { name, compiled }
    }

    /// `buffers` go to bindings 0, 1, 2 and so on.
    pub fn bind(&self, pipeline: &Pipeline, buffers: &[&Buffer], workgroups: usize) -> Dispatch {
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let layout = &pipeline.compiled.get_bind_group_layout(0);
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        Dispatch {
            kernel: pipeline.name,
            pipeline: pipeline.compiled.clone(),
            bindings,
            workgroups: workgroups as u32,
        }
    }

    fn commands(&self, dispatches: &[Dispatch]) -> wgpu::CommandEncoder {
        let mut commands = self.device.create_command_encoder(&Default::default());
        let mut pass = commands.begin_compute_pass(&Default::default());
        dispatches.iter().for_each(|dispatch| dispatch.record(&mut pass));
        drop(pass);
        commands
    }

    /// As [`run`](Self::run), without waiting. A later run waits for this one too.
    pub fn submit(&self, inputs: &[(&Buffer, &[u8])], dispatches: &[Dispatch]) {
        let queue = locked(&self.queue);
        inputs.iter().for_each(|(buffer, bytes)| queue.write_buffer(buffer, 0, bytes));
        queue.submit([self.commands(dispatches).finish()]);
    }

    /// Writes `inputs`, runs the dispatches in order, and returns what `outputs` then hold.
    /// Everything is submitted before the first wait, so overlapping calls do not disturb each other.
    pub async fn run<const N: usize>(
        &self,
        inputs: &[(&Buffer, &[u8])],
        dispatches: &[Dispatch],
        outputs: [&Buffer; N],
    ) -> Result<[Vec<f32>; N]> {
        let read = self.run_and_read(inputs, dispatches, &outputs).await?;
        Ok(read.try_into().expect("there is a result for each output"))
    }

    /// As [`run`](Self::run), for any number of outputs.
    pub async fn run_and_read(
        &self,
        inputs: &[(&Buffer, &[u8])],
        dispatches: &[Dispatch],
        outputs: &[&Buffer],
    ) -> Result<Vec<Vec<f32>>> {
        let mut commands = self.commands(dispatches);
        let staging = self.staging(outputs.iter().map(|output| output.size()).sum::<u64>() + 4);
        let mut end = 0;
        let ranges = Vec::from_iter(outputs.iter().map(|output| {
            let start = end;
            end += output.size();
            commands.copy_buffer_to_buffer(output, 0, &staging, start, output.size());
            start as usize..end as usize
        }));
        commands.copy_buffer_to_buffer(&self.receipt, 0, &staging, end, 4);
        let number = (self.runs.fetch_add(1, Ordering::Relaxed) + 1).to_le_bytes();
        {
            let queue = locked(&self.queue);
            queue.write_buffer(&self.receipt, 0, &number);
            inputs.iter().for_each(|(buffer, bytes)| queue.write_buffer(buffer, 0, bytes));
            queue.submit([commands.finish()]);
        }

        let read = self.read(staging).await;
        if let Some(fault) = self.fault.get() {
            bail!("the GPU reported an error: {fault}");
        }
        let bytes = read.context("the GPU stopped responding")?;
        ensure!(bytes.ends_with(&number), "the GPU refused to run the shaders");
        Ok(ranges.into_iter().map(|range| bytemuck::pod_collect_to_vec(&bytes[range])).collect())
    }

    pub(crate) fn staging(&self, size: u64) -> Buffer {
        let spare = locked(&self.spare).extract_if(.., |buffer| buffer.size() == size).next();
        spare.unwrap_or_else(|| self.buffer_for(size, Usage::MAP_READ | Usage::COPY_DST))
    }

    pub(crate) async fn read(&self, staging: Buffer) -> Option<Vec<u8>> {
        let (sender, mapped) = futures_channel::oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., |result| drop(sender.send(result)));
        // Natively this waits. In a browser it returns at once, and the event loop does the rest.
        self.device.poll(wgpu::PollType::wait_indefinitely()).ok()?;
        mapped.await.ok()?.ok()?;
        let bytes = staging.get_mapped_range(..).ok()?.to_vec();
        staging.unmap();
        locked(&self.spare).push(staging);
        Some(bytes)
    }
}
