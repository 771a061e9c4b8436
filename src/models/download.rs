//! How an encoder gets weights that are another project's.

pub use reasonscope_downloads::download::{Download, Piece, RETRY_WAITS, check_status};
pub use reasonscope_downloads::quantized::Quantized;
pub use reasonscope_downloads::tensors::Tensors;

use crate::pending::{Pending, ThreadSafe};

/// Picks tensors by their names.
pub type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Where a front end keeps what it has downloaded.
pub trait Downloads: ThreadSafe {
    /// It is an error if any piece is missing or damaged.
    fn tensors(&self, download: &'static Download) -> Pending<'_, Tensors>;

    /// The same, with the large matrices in 8 bits. A front end that keeps them so needs only the above.
    fn quantized_tensors(&self, download: &'static Download) -> Pending<'_, Tensors> {
        self.tensors(download)
    }

    /// Some of the 8-bit tensors, among them those that are wanted. None from a front end that has
    /// the memory to keep them all.
    fn part<'a>(&'a self, _: &'static Download, _: Wanted<'a>) -> Option<Pending<'a, Tensors>> {
        None
    }
}
