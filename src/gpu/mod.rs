//! The networks in hand-written WGSL, on wgpu. The same code runs natively and in a browser.

mod capsules;
mod convolution;
#[cfg(test)]
mod edges;
mod encoder;
mod generator;
mod header;
mod kernels;
mod lg_nmn;
mod mac;
#[cfg(any(test, feature = "web"))]
pub mod parity;
mod phrases;
mod reasoner;
mod runtime;
mod snmn;
pub mod sources;
#[cfg(feature = "cli")]
pub mod timing;
mod tower;
#[cfg(feature = "cli")]
pub mod work;

pub use self::encoder::GpuEncoder;
pub use self::generator::GpuGenerator;
#[cfg(feature = "web")]
pub use self::kernels::Constants;
pub use self::lg_nmn::GpuLgNmn;
pub use self::reasoner::GpuReasoner;
pub use self::runtime::Gpu;
pub use self::tower::GpuTower;
