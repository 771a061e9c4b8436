//! The laboratory's wasm module. The page and the workers call what the library exports.

fn main() {
    #[cfg(target_arch = "wasm32")]
    reasonscope_lab::start();
}
