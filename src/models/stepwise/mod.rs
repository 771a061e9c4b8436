//! What SNMN and MAC have in common. Both read a question with an LSTM, read cells through a stem and
//! perhaps capsules, and select cells in a fixed number of steps.

pub mod cells;
pub mod config;
pub mod cues;
pub mod diagram;
pub mod explain;
mod gpu;
pub mod kernels;
pub mod module_kind;
pub mod network;
pub mod parity;
pub mod reasoner;
pub mod replay;
pub mod runner;
#[cfg(feature = "train")]
pub mod training;
pub mod vision;
#[cfg(not(target_arch = "wasm32"))]
mod work;
mod worked;
