//! Asynchronous methods for traits that are used as `dyn`.

use std::pin::Pin;

use anyhow::Result;

/// A result that is still to come. Make one with `Box::pin(async move { … })`.
#[cfg(not(target_arch = "wasm32"))]
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;
/// A result that is still to come. Make one with `Box::pin(async move { … })`.
#[cfg(target_arch = "wasm32")]
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// `Send + Sync`, except in a browser, where a GPU is neither.
#[cfg(not(target_arch = "wasm32"))]
pub trait ThreadSafe: Send + Sync {}
#[cfg(not(target_arch = "wasm32"))]
impl<T: Send + Sync> ThreadSafe for T {}
/// `Send + Sync`, except in a browser, where a GPU is neither.
#[cfg(target_arch = "wasm32")]
pub trait ThreadSafe {}
#[cfg(target_arch = "wasm32")]
impl<T> ThreadSafe for T {}

/// Is told what share of a long job is done, from 0 to 1.
#[cfg(not(target_arch = "wasm32"))]
pub type Progress<'a> = &'a (dyn Fn(f32) + Sync);
/// Is told what share of a long job is done, from 0 to 1.
#[cfg(target_arch = "wasm32")]
pub type Progress<'a> = &'a dyn Fn(f32);
