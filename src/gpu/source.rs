//! WGSL files. A kernel is both compiled and shown from these.

use crate::runtime::{Gpu, Pipeline};

pub struct Source {
    /// Its path under `shaders/`, without `.wgsl`.
    pub name: &'static str,
    pub text: &'static str,
}

/// The [`Source`] of a file under `shaders/`.
#[macro_export]
macro_rules! source {
    ($name:literal) => {
        $crate::source::Source {
            name: $name,
            text: include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../../shaders/",
                $name,
                ".wgsl"
            )),
        }
    };
}

pub static ACTIVATIONS: Source = source!("common/activations");
pub static REDUCTIONS: Source = source!("common/reductions");
pub static WORKGROUP: Source = source!("common/workgroup");

/// A file with a `main`, and the files whose functions it calls.
pub struct Kernel {
    pub own: Source,
    pub needs: &'static [&'static Source],
}

impl Kernel {
    /// Its file's name, without the folder.
    pub fn name(&self) -> &'static str {
        self.own.name.rsplit('/').next().unwrap_or(self.own.name)
    }

    /// What stands between the constants and the kernel's own file.
    pub fn shared(&self) -> impl Iterator<Item = &'static Source> {
        self.needs.iter().copied()
    }

    /// `constants` stands above its files.
    pub fn compile(&'static self, gpu: &Gpu, constants: &str) -> Pipeline {
        let files = self.shared().chain([&self.own]).map(|source| source.text);
        gpu.compile(self.name(), &Vec::from_iter([constants].into_iter().chain(files)))
    }
}

/// Declares [`Kernel`]s: `POOL = "published/pool" needs [REDUCTIONS];`. One that is declared `with`
/// some files also gets the activations, the reductions and `workgroup.wgsl`.
#[macro_export]
macro_rules! declare_kernels {
    ($($kernel:ident = $name:literal needs [$($needs:path),*];)*) => {$(
        pub static $kernel: $crate::source::Kernel =
            $crate::source::Kernel { own: $crate::source!($name), needs: &[$(&$needs),*] };
    )*};
    ($($kernel:ident = $name:literal with [$($needs:ident),*];)*) => {
        $crate::declare_kernels! {$(
            $kernel = $name needs [
                $crate::source::ACTIVATIONS, $crate::source::REDUCTIONS, $crate::source::WORKGROUP $(, $needs)*
            ];
        )*}
    };
}
