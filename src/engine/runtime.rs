//! Where the networks run.

use anyhow::Result;
use reasonscope_gpu::runtime::Gpu;

/// Where the networks run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one that compiles the shaders, else the CPU.
    Auto,
    /// The WGSL shaders, on any adapter, even one emulated in software.
    Gpu,
    /// The burn models.
    Cpu,
}

/// A backend that has started. Any number of encoders and engines can share one.
#[derive(Clone)]
pub struct Runtime {
    /// None on the CPU.
    pub(crate) gpu: Option<Gpu>,
    /// Whether the CPU would do as well.
    #[cfg_attr(
        target_arch = "wasm32",
        expect(dead_code, reason = "the page falls back by itself")
    )]
    pub(crate) is_automatic: bool,
}

impl Runtime {
    pub const CPU: Self = Self { gpu: None, is_automatic: false };

    pub async fn open(backend: Backend) -> Result<Self> {
        let gpu = match backend {
            Backend::Auto => Gpu::open(false).await.ok(),
            Backend::Gpu => Some(Gpu::open(true).await?),
            Backend::Cpu => None,
        };
        Ok(Self { gpu, is_automatic: backend == Backend::Auto })
    }

    /// Loads again on the CPU if a GPU that nobody insisted on cannot compile the shaders.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn load<T>(&self, load: impl Fn(&Self) -> Result<T>) -> Result<T> {
        let loaded = load(self);
        let has_failed = self.gpu.as_ref().is_some_and(Gpu::has_failed);
        if has_failed && self.is_automatic { load(&Self::CPU) } else { loaded }
    }

    /// The GPU's name, or None on the CPU. Browsers may give an empty name.
    pub fn adapter(&self) -> Option<&str> {
        self.gpu.as_ref().map(|gpu| gpu.adapter_name.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_automatic_choice_gives_way_to_the_cpu_when_a_shader_fails() {
        let is_on_gpu = |(is_automatic, shader)| {
            let runtime = pollster::block_on(Runtime::open(Backend::Gpu)).unwrap();
            let loaded = Runtime { is_automatic, ..runtime }
                .load(|runtime| Ok(runtime.gpu.as_ref().map(|gpu| gpu.compile("test", &[shader]))));
            loaded.unwrap().is_some()
        };
        let sound = "@compute @workgroup_size(1) fn main() {}";
        assert_eq!([(true, sound), (true, "?"), (false, "?")].map(is_on_gpu), [true, false, true]);
    }
}
