//! Where a GPU's time goes, kernel by kernel.

use anyhow::{Context, Result};
use reasonscope_core::input::picture::Picture;
use reasonscope_gpu::timing::Peaks;
use reasonscope_gpu::work::{Stage, Work};

use crate::engine::Engine;

/// All the dispatches of one kernel in one stage.
pub struct KernelTime {
    pub stage: &'static str,
    pub kernel: &'static str,
    pub dispatches: usize,
    pub seconds: f64,
    pub work: Work,
}

/// The GPU's peaks, and a row for each kernel that the model has worked out the floors of.
pub async fn profile(
    engine: &Engine,
    picture: &Picture,
    question: &str,
    repeats: usize,
) -> Result<(Peaks, Vec<KernelTime>)> {
    let gpu = engine.encoder().runtime().gpu.as_ref().context("the shaders are not in use")?;
    // This leaves real inputs in every buffer.
    let trace = engine.ask(&engine.see(picture).await?, question).await?;
    let parsed = engine.reasoner().parse(question, trace.task).await?;
    let mut stages = engine.encoder().network().stages();
    stages.extend(engine.reasoner().stages(&trace, parsed.as_ref()));

    let mut rows = Vec::new();
    for Stage { name: stage, dispatches, workload } in stages {
        let times = gpu.time(&dispatches, repeats).await?;
        for (kernel, work) in workload {
            let own =
                || dispatches.iter().zip(&times).filter(|(dispatch, _)| dispatch.kernel == kernel);
            let seconds = own().map(|(_, seconds)| seconds).sum();
            rows.push(KernelTime { stage, kernel, dispatches: own().count(), seconds, work });
        }
    }
    rows.retain(|row| row.dispatches > 0);
    Ok((gpu.peaks(repeats).await?, rows))
}
