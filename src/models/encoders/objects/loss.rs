//! Trains the encoder on every "how many …?" about an image, on which objects stand left of and
//! behind which, and on where anything foreign is.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::log_sigmoid;
use reasonscope_core::extent::Window;
use reasonscope_core::input::picture::normalize;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::{Attribute, COLORS, Description, Value};
use reasonscope_data::clevr::scene::{Direction, Scene};

use super::augmented::{augmented, with_foreign};
use super::grid::PIXELS;
use super::model::{COLOR_WINDOW, FINE, ObjectNetwork, Readings, color_mask, neighborhood_sum};
use crate::nn::convolution::Convolve;
use crate::nn::layers::{indices, tensor, values};
use crate::training::data::TrainingData;
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{Job, Recipe, Request};
use crate::weights::Provenance;

/// A kind of object is a colour and one of the 12 builds: size × material × shape.
const BUILDS: usize = 12;
const KINDS: usize = COLORS * BUILDS;
/// An object fits this many of the 324 descriptions.
const DESCRIPTIONS_PER_OBJECT: f32 = 16.0;
/// The colour head learns from a quarter of the patches that it will later be run on.
const COLOR_SAMPLES: Window = Window { stride: 4, ..COLOR_WINDOW };

/// All that the loss knows of a scene.
struct Answers {
    /// How many objects of each kind there are.
    counts: [f32; KINDS],
    /// The kinds of which there is exactly one, so that a question can name them.
    nameable: Vec<usize>,
    /// `[2, nameable, nameable]`: is the one right of the other? Is it behind? +1, -1, or 0 for itself.
    relations: Vec<f32>,
}

impl Answers {
    fn about(scene: &Scene, mirrored: bool) -> Self {
        let kinds: Vec<usize> =
            scene.objects.iter().map(|object| kind_of(&object.values)).collect();
        let mut counts = [0.0; KINDS];
        kinds.iter().for_each(|&kind| counts[kind] += 1.0);
        let named: Vec<usize> = (0..kinds.len()).filter(|&i| counts[kinds[i]] == 1.0).collect();

        let mut relations = Vec::new();
        for direction in
            [if mirrored { Direction::Left } else { Direction::Right }, Direction::Behind]
        {
            let lies = |one, other| f32::from(scene.lies(one, direction, other));
            for &one in &named {
                relations.extend(named.iter().map(|&other| lies(one, other) - lies(other, one)));
            }
        }
        Self { counts, nameable: named.iter().map(|&i| kinds[i]).collect(), relations }
    }
}

fn kind_of(values: &[Value; 4]) -> usize {
    let [size, color, material, shape] = values.map(Value::rank);
    color * BUILDS + (size * 2 + material) * 3 + shape
}

pub const RECIPE: Recipe = Recipe { steps: 18_000, rate: 0.003, flags: &[], start };

fn start<'a>(request: &Request<'a>, provenance: &mut Provenance) -> Result<Job<'a>> {
    let objective = EncoderObjective::new(request.scenes(provenance)?, request.data);
    let syllabus = request.syllabus;
    if !syllabus.is_clevr() {
        provenance.config = serde_json::json!({ "syllabus": syllabus });
        provenance.supervision.push("where foreign things and markings are".into());
    }
    Ok(request.job(objective, |init| ObjectNetwork::new(syllabus, init)))
}

struct EncoderObjective<'a> {
    scenes: Vec<Scene>,
    data: &'a dyn TrainingData,
    /// `[KINDS, 324]`: 1 where a kind fits a description.
    fits: Vec<f32>,
    /// Not on varied scenes, where a foreign thing or a patch of floor can have any colour. That blurs
    /// the masks, so such a stage leaves the colour head as it is.
    teaches_colors: bool,
}

impl<'a> EncoderObjective<'a> {
    fn new(scenes: Vec<Scene>, data: &'a dyn TrainingData) -> Self {
        let descriptions = Description::all();
        let mut fits = vec![0.0; KINDS * descriptions.len()];
        for full in &descriptions {
            let Ok(kind) = <[Value; 4]>::try_from(full.values().collect::<Vec<_>>()) else {
                continue;
            };
            for (index, description) in descriptions.iter().enumerate() {
                fits[kind_of(&kind) * descriptions.len() + index] = description.fits(&kind).into();
            }
        }
        let teaches_colors = scenes.iter().all(|scene| scene.foreign.is_empty());
        Self { scenes, data, fits, teaches_colors }
    }

    fn descriptions(&self) -> usize {
        self.fits.len() / KINDS
    }

    /// Poisson deviance, plus absolute error, over every "how many …?" at once.
    fn counting_loss(&self, counted: Tensor<2>, answers: &Answers) -> Tensor<1> {
        let fits = tensor(self.fits.clone(), [KINDS, self.descriptions()], &counted.device());
        let truth =
            tensor(answers.counts.into(), [1, KINDS], &counted.device()).matmul(fits.clone());
        let counted = counted.reshape([1, KINDS]).matmul(fits);
        let error = counted.clone() - truth.clone();
        let deviance = error.clone() - truth.clone() * ((counted + 1e-4) / (truth + 1e-4)).log();
        (deviance + error.abs() * 0.3).sum() / DESCRIPTIONS_PER_OBJECT
    }
}

impl Objective for EncoderObjective<'_> {
    type Model = ObjectNetwork;
    const BATCHES_PER_STEP: usize = 12;
    const ADAM_PARAMETERS: &'static [&'static str] =
        &["bias", "position", "head", "color", "foreign"];

    fn losses(
        &self,
        encoder: &ObjectNetwork,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses> {
        let (index, mirrored) = (random.below(self.scenes.len()), random.chance(0.3));
        let answers = Answers::about(&self.scenes[index], mirrored);
        let picture = self.data.picture(index)?;
        let (pixels, foreign) = match encoder.foreign {
            Some(_) => with_foreign(picture, &self.scenes[index], mirrored, random)?,
            None => (augmented(picture, mirrored, random)?, Vec::new()),
        };
        let pixels = tensor(pixels, [PIXELS.cells(), 3], device);

        let evidence = encoder.color_evidence(tinted(COLOR_SAMPLES.gather(pixels.clone()), random));
        let (head, foreign_logits) = encoder.trunk(pixels);
        let readings = Readings::new(head);
        let by_color = readings.of(Attribute::Color) * readings.density.clone(); // [COLORS, cells]
        let by_build = outer(
            outer(readings.of(Attribute::Size), readings.of(Attribute::Material)),
            readings.of(Attribute::Shape),
        );
        let counted = by_color.clone().matmul(by_build.clone().transpose()); // [COLORS, BUILDS]

        let is_right = |(count, truth): (&f32, f32)| count.round() == truth;
        let all_right = values(counted.clone()).iter().zip(answers.counts).all(is_right);
        let color_counts = tensor(answers.counts.into(), [COLORS, BUILDS], device).sum_dim(1);
        // Peaks can be asked to sharpen only once there are some.
        let warmed_up = (step as f32 / 1000.0).min(1.0);
        let mut losses = vec![
            ("counts", self.counting_loss(counted, &answers)),
            (
                "anchor",
                anchor_loss(
                    by_color.clone(),
                    color_mask(evidence.clone().detach()),
                    color_counts.clone(),
                ) * 0.15,
            ),
            ("spread", spread_loss(readings.density) * (0.4 * warmed_up)),
            ("relations", relation_loss(by_color, by_build, readings.place, &answers) * warmed_up),
        ];
        if self.teaches_colors {
            losses.insert(1, ("colors", color_evidence_loss(evidence, color_counts)));
        }
        losses
            .extend(foreign_logits.map(|logits| ("foreign", foreign_loss(logits, foreign) * 0.12)));
        Ok(Losses {
            losses,
            figures: vec![("all counts right", all_right.into())],
            questions: self.descriptions()
                + answers.relations.iter().filter(|&&r| r != 0.0).count(),
        })
    }
}

/// `[a, cells]`, `[b, cells]` -> `[a × b, cells]`
fn outer(first: Tensor<2>, second: Tensor<2>) -> Tensor<2> {
    (first.unsqueeze_dim::<3>(1) * second.unsqueeze_dim(0)).flatten(0, 1)
}

/// Gives each patch its own colour cast, so that the faint glow that an object throws on the floor
/// proves nothing, and stays out of the mask.
fn tinted(patches: Tensor<2>, random: &mut Random) -> Tensor<2> {
    let [count, width] = patches.dims();
    let mut gains = Vec::with_capacity(count * width);
    for _ in 0..count {
        let cast = [(); 3].map(|()| random.jitter(0.14));
        let mean = cast.iter().sum::<f32>() / 3.0;
        gains.extend(cast.iter().cycle().take(width).map(|channel| 1.0 + channel - mean));
    }
    let gains = tensor(gains, [count, width], &patches.device());
    (patches - normalize(0.0)) * gains + normalize(0.0)
}

/// Each patch, alone, answers "is there anything red in this image?" for each colour, starting from
/// the odds that the number of objects gives. Reported relative to those odds, so zero is chance.
fn color_evidence_loss(evidence: Tensor<2>, color_counts: Tensor<2>) -> Tensor<1> {
    let objects = color_counts.clone().sum().into_scalar::<f32>().max(1.0);
    let absent = (1.0 - 1.0 / COLORS as f32).powf(objects);
    let prior = ((1.0 - absent) / absent).ln();
    let signs = color_counts.clamp_max(1.0).transpose() * 2.0 - 1.0; // [1, COLORS]
    let gain = log_sigmoid((evidence + prior) * signs.clone()) - log_sigmoid(signs * prior);
    gain.sum_dim(1).mean().neg() * 10.0
}

/// Draws each colour's density onto pixels of that colour; counts alone let it drift beside them.
fn anchor_loss(by_color: Tensor<2>, mask: Tensor<2>, color_counts: Tensor<2>) -> Tensor<1> {
    let blocks = Window { input: COLOR_SAMPLES.output(), size: 2, stride: 2 }.gather(mask);
    let cover =
        blocks.reshape([FINE.cells(), 4, COLORS]).mean_dim(1).squeeze_dim::<2>(1).transpose();
    let missed = (by_color.clone() * (cover.neg() + 1.0)).sum_dim(1) / (by_color.sum_dim(1) + 1e-3);
    (missed * color_counts).sum()
}

/// Binary cross-entropy, summed over the cells.
fn foreign_loss(logits: Tensor<2>, truth: Vec<f32>) -> Tensor<1> {
    let truth = tensor(truth, logits.dims(), &logits.device());
    (logits.clone() * (truth.neg() + 1.0) - log_sigmoid(logits)).sum()
}

/// Zero when every bit of density lies in a 3 × 3 neighbourhood that holds exactly one object.
fn spread_loss(density: Tensor<2>) -> Tensor<1> {
    ((neighborhood_sum(density.clone()) - 1.0).square() * density).sum()
}

/// Reads each nameable object's place where its density is, and asks which way each pair lies.
fn relation_loss(
    by_color: Tensor<2>,
    by_build: Tensor<2>,
    place: Tensor<2>,
    answers: &Answers,
) -> Tensor<1> {
    let (named, device) = (answers.nameable.len(), place.device());
    if named < 2 {
        return Tensor::zeros([1], &device);
    }
    let rows = |row_of: fn(&usize) -> usize| indices(answers.nameable.iter().map(row_of), &device);
    let density = by_color.detach().select(0, rows(|kind| kind / BUILDS))
        * by_build.detach().select(0, rows(|kind| kind % BUILDS)); // [named, cells]
    let places = place.matmul((density.clone() / (density.sum_dim(1) + 1e-6)).transpose()); // [2, named]

    let offsets = places.clone().unsqueeze_dim::<3>(2) - places.clone().unsqueeze_dim(1);
    let relations = tensor(answers.relations.clone(), [2, named, named], &device);
    let surprise = log_sigmoid(offsets * relations.clone() * 12.0).neg() * relations.abs();
    // Relations leave the origin and scale free; the second term settles them.
    surprise.sum() / named as f32 * 0.5 + places.square().sum() * 0.002
}
