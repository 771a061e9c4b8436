//! Visual capsules with EM routing.

pub mod gpu;
pub mod model;
pub mod parity;
#[cfg(test)]
mod tests;
pub mod worked;
