//! Temperature scaling (Guo et al., 2017): one number divides the logits, so that confidence
//! matches accuracy. It changes no answer.

use anyhow::{Result, ensure};
use reasonscope_core::input::sentence::Task;
use reasonscope_data::clevr::formats::QuestionRecord;
use reasonscope_models::warnings::OUTSIDE_CLEVR;
use reasonscope_models::weights::Calibration;

use super::candidate::Candidate;

/// In twentieths.
const TEMPERATURES: std::ops::RangeInclusive<u8> = 5..=80;

/// The temperature with the least log loss. The candidate must not have one yet.
/// Questions of a family that the model says it never learned are left out.
pub fn fit(candidate: Candidate, questions: &[QuestionRecord]) -> Result<Calibration> {
    let temperatures = || TEMPERATURES.map(|twentieths| f32::from(twentieths) / 20.0);
    let items = questions.iter().map(|question| (question.image_filename.as_str(), question));
    let losses = candidate.take(items, |image, question, report| {
        let attempt =
            candidate.attempt(&image.encoded, (&question.question, Task::Answer), None)?;
        let Some((trace, _)) = attempt else { return Ok(()) };
        if trace.warnings.iter().any(|warning| warning.kind == OUTSIDE_CLEVR) {
            return Ok(());
        }
        // A name or a list has a score only if the model selected the right objects.
        let Some(right) = trace.scores.get(&question.answer) else { return Ok(()) };
        for temperature in temperatures() {
            let scaled = |score: &f32| {
                f64::from(score.max(f32::MIN_POSITIVE)).powf(temperature.recip().into())
            };
            let loss = (trace.scores.values().map(scaled).sum::<f64>() / scaled(right)).ln();
            report.add(&temperature.to_string(), loss, 1);
        }
        Ok(())
    })?;
    let loss = |temperature: &f32| losses.percent(&temperature.to_string());
    let temperature = temperatures().min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(1.0);
    let questions = losses.cases(&temperature.to_string());
    ensure!(questions > 0, "the file has no questions that the model can answer");
    Ok(Calibration { temperature, questions })
}
