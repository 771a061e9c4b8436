//! Where a GPU's time goes, kernel by kernel.

use anyhow::{Context, Result, bail};

use super::{Engine, Mind};
use crate::gpu::timing::Peaks;
use crate::gpu::work::{self, Work};
use crate::input::picture::Picture;
use crate::input::sentence::{Sentence, Task};

/// All the dispatches of one kernel in one stage.
pub struct KernelTime {
    pub stage: &'static str,
    pub kernel: &'static str,
    pub dispatches: usize,
    pub seconds: f64,
    pub work: Work,
}

impl Engine {
    pub(crate) async fn profile(
        &self,
        picture: &Picture,
        question: &str,
        repeats: usize,
    ) -> Result<(Peaks, Vec<KernelTime>)> {
        let unused = "the shaders are not in use";
        let encoder = self.eye.shaders.as_ref().context(unused)?;
        // This leaves real inputs in every buffer.
        let sight = self.see(picture).await?;
        let words = self.ask(&sight, question).await?.words.len();

        let mut stages =
            vec![("encoder", encoder.dispatches(), work::of_encoder(&self.eye.encoder))];
        match &self.mind {
            Mind::Photo(_) => bail!("the photo model's kernels have no floors worked out"),
            Mind::Stepwise(mind) => {
                let [per_image, per_question] = mind.shaders.as_ref().context(unused)?.dispatches();
                stages.push(("stem", per_image, work::of_vision(mind.reasoner.parts().1)));
                stages.push(("question", per_question, work::of_question(&mind.reasoner, words)));
            }
            Mind::Modular(mind) => {
                let reading =
                    mind.reader.read(Sentence::parse(question)?, Task::of(question)).await?;
                let (symbols, sites) =
                    (reading.word_attention.iter().flatten().count(), sight.view.objects.len());
                let writing = work::of_generator(&mind.reader.generator, words, symbols);
                stages.push((
                    "generator",
                    mind.reader.shaders.as_ref().context(unused)?.dispatches(),
                    writing,
                ));
                let running = work::of_program(&mind.network, &reading.program, words, sites);
                stages.push((
                    "program",
                    mind.shaders.as_ref().context(unused)?.dispatches(),
                    running,
                ));
            }
        }

        let mut rows = Vec::new();
        for (stage, dispatches, workload) in stages {
            let times = encoder.gpu.time(dispatches, repeats).await?;
            for (kernel, work) in workload {
                let own = || {
                    dispatches.iter().zip(&times).filter(|(dispatch, _)| dispatch.kernel == kernel)
                };
                let seconds = own().map(|(_, seconds)| seconds).sum();
                rows.push(KernelTime { stage, kernel, dispatches: own().count(), seconds, work });
            }
        }
        rows.retain(|row| row.dispatches > 0);
        Ok((encoder.gpu.peaks(repeats).await?, rows))
    }
}
