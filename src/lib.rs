//! Watch a neural network reason about an image.
//!
//! ```no_run
//! use reasonscope::{Backend, Engine, Picture};
//!
//! # async fn example() -> anyhow::Result<()> {
//! let engine = Engine::new("snmn-caps", Backend::Auto).await?;
//! let sight = engine.see(&Picture::decode(&std::fs::read("scene.png")?)?).await?;
//! let trace = engine.ask(&sight, "What color is the cube?").await?;
//! println!("{}", trace.answer);
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]
// The page and the library use only part of `world` and `models`. The rest is for training.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(any(test, feature = "web"))]
#[cfg_attr(
    not(feature = "web"),
    allow(dead_code, unused_imports, reason = "native builds only test it")
)]
mod classroom;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod data_folder;
mod engine;
#[cfg(feature = "cli")]
mod evaluate;
mod figure;
#[cfg(feature = "cli")]
mod files;
mod gpu;
mod grounding;
mod input;
mod models;
#[cfg(feature = "cli")]
mod photo_data;
#[cfg(test)]
mod properties;
mod trace;
#[cfg(feature = "cli")]
mod train;
mod truth;
mod turns;
#[cfg(feature = "web")]
mod web;
mod world;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use engine::{Backend, Engine, Sight};
pub use input::picture::Picture;
pub use input::sentence::Task;
pub use input::spelling::Correction;
pub use trace::{Mask, Step, Trace, Warning};
#[cfg(feature = "web")]
#[doc(hidden)]
pub use web::run_page;
pub use world::bounds::Bounds;
