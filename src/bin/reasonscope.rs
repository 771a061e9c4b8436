//! The command line.

/// Training makes and drops large tensors all the time, which the system allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    reasonscope::run_command_line()
}
