//! The command line: one file a command, and the files, downloads and progress bars that they share.

mod ask;
mod bench;
mod calibrate;
mod curve;
mod dataset;
mod encode;
mod eval;
mod experiments;
mod fetch;
mod figure;
mod generate;
mod generated_sets;
mod held_out;
mod json_lines;
mod model_options;
mod photo_features;
mod progress;
mod render;
mod replacing;
mod stepwise_options;
mod test_set;
mod threshold_options;
mod train;
mod training_data;
mod weights_files;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

/// Watch a neural network reason about an image.
#[derive(Parser)]
#[command(name = "reasonscope", version)]
enum Command {
    /// Answer a question or resolve a referring expression, or a file of them
    Ask(ask::Options),
    /// Download the photo model's encoder
    Fetch(fetch::Options),
    /// Store what the photo encoder makes of a photo, as the page's samples need
    Encode(encode::Options),
    /// Draw the scenes of a CLEVR scenes file
    Render(render::Options),
    /// Make a data set: scenes, images, questions and referring expressions
    Generate(generate::Options),
    /// Train the encoder, the program generator or a model
    Train(train::Options),
    /// Fit a model's confidence to its accuracy on held-out questions
    Calibrate(calibrate::Options),
    /// Measure the encoder or a model
    Eval(eval::Options),
    /// Time a model on the CPU and the GPU, and each kernel against its floor
    Bench(bench::Options),
}

/// Runs the command that the process was started with.
pub fn run_command_line() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Ask(options) => ask::run(&options),
        Command::Fetch(options) => fetch::run(&options),
        Command::Encode(options) => encode::run(&options),
        Command::Render(options) => render::run(&options),
        Command::Generate(options) => generate::run(&options),
        Command::Train(options) => train::run(&options),
        Command::Calibrate(options) => calibrate::run(&options),
        Command::Eval(options) => eval::run(&options),
        Command::Bench(options) => bench::run(&options),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // A reader that stops early, like `head`, needs no explanation.
    if error.downcast_ref::<std::io::Error>().is_none_or(|io| io.kind() != ErrorKind::BrokenPipe) {
        eprintln!("error: {error:#}");
    }
    ExitCode::FAILURE
}
