//! Trains an execution engine on true programs.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::sigmoid;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::VALUES;
use reasonscope_data::clevr::program::Answer;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::syllabus::Syllabus;
use serde_json::json;

use super::image::Image;
use super::losses::{order_loss, selection_loss, value_loss};
use super::utterances::Utterance;
use crate::encoders::objects::grid::{ATTRIBUTES, GRID_LENGTH};
use crate::encoders::objects::training_grids::training_grids;
use crate::lg_nmn::config::LgConfig;
use crate::lg_nmn::model::{LgNmn, Request};
use crate::lg_nmn::sites::Sites;
use crate::nn::layers::{indices, tensor};
use crate::nn::tally::tally_loss;
use crate::training::losses::{cross_entropy, marks};
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{self, Job};
use crate::training::word_dropout::with_word_dropout;
use crate::weights::Provenance;

const PROGRAMS: usize = 64;
const PROGRAMS_PER_IMAGE: usize = 2;
/// How often a sentence about another scene is tried, to teach that "left of the green cube" is
/// nothing where there is no green cube.
const STRAY_CHANCE: f32 = 0.2;
/// How often a batch has an empty floor, which no data set does.
const EMPTY_CHANCE: f32 = 0.3;
/// Other objects are only noise to an untrained module, so it drives G towards zero, where G's gradient
/// vanishes. This penalty on large guidance vectors keeps G up until lowering it pays.
const GUIDE_PENALTY: f32 = 5e-4;

pub fn start<'a>(request: &recipe::Request<'a>, provenance: &mut Provenance) -> Result<Job<'a>> {
    let ablation = serde_json::from_value(json!(request.ablation))?;
    let (variant, config) =
        (request.name.parse()?, LgConfig { ablation, ..LgConfig::of(request.syllabus) });
    provenance.config = json!(config);
    let (scenes, grids) = training_grids(request, provenance)?;
    Ok(request.job(LgObjective::new(scenes, &grids), |init| LgNmn::new(variant, config, init)))
}

pub struct LgObjective {
    /// Fewest sites first.
    images: Vec<Image>,
    /// A floor with nothing on it.
    empty: Image,
}

impl LgObjective {
    /// `grids` is `[scenes, GRID.cells(), FEATURES]`.
    pub fn new(scenes: Vec<Scene>, grids: &[f32]) -> Self {
        let images = scenes.into_iter().zip(grids.chunks(GRID_LENGTH));
        let mut images: Vec<Image> = images.map(|(scene, grid)| Image::new(scene, grid)).collect();
        images.sort_by_key(|image| image.objects.len());
        let empty = Image::new(Scene { objects: Vec::new(), ..images[0].scene.clone() }, &[]);
        Self { images, empty }
    }

    /// Images with about as many sites each, so that little work goes on padding.
    fn draw_images(&self, random: &mut Random) -> Vec<&Image> {
        let quarter = self.images.len().div_ceil(4);
        let start = random.below(4) * quarter;
        let draw = |_| &self.images[(start + random.below(quarter)) % self.images.len()];
        (0..PROGRAMS / PROGRAMS_PER_IMAGE).map(draw).collect()
    }
}

impl Objective for LgObjective {
    type Model = LgNmn;
    const BATCHES_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &'static [&'static str] =
        &["bias", "embedding", "places", "probe", "scores", "modulation", "tally"];

    fn losses(
        &self,
        model: &LgNmn,
        _: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses> {
        let (mut images, syllabus) = (self.draw_images(random), model.config.syllabus);
        if syllabus == Syllabus::Everyday && random.chance(EMPTY_CHANCE) {
            images[0] = &self.empty;
        }
        let draw = |index: usize| {
            let image = index / PROGRAMS_PER_IMAGE;
            let (scene, other) = (&images[image].scene, &images[random.below(images.len())].scene);
            let stray =
                random.chance(STRAY_CHANCE).then(|| Utterance::draw(other, syllabus, random));
            let utterance = stray.filter(|said| said.loses_its_way_in(scene));
            let utterance = utterance.unwrap_or_else(|| Utterance::draw(scene, syllabus, random));
            let words =
                with_word_dropout(utterance.wording.words(), syllabus.tokens(), |_| true, random);
            (image, words.into_iter().map(|(token, _)| token).collect(), utterance)
        };
        let drawn: Vec<(usize, Vec<Token>, Utterance)> = (0..PROGRAMS).map(draw).collect();
        let requests = drawn.iter().map(|(image, query, said)| Request {
            image: *image,
            program: &said.program,
            query,
        });
        let sites =
            Sites::new(&Vec::from_iter(images.iter().map(|image| &image.sites[..])), device);
        let forward = model.forward(&sites, &requests.collect::<Vec<_>>());

        let answers =
            drawn.iter().map(|(.., said)| Vec::from_iter(said.answer.and_then(|a| a.index())));
        let (answer_loss, right) =
            cross_entropy(forward.answer_logits, marks(answers, Answer::count(syllabus), device));
        let questions = drawn.iter().filter(|(.., said)| said.answer.is_some()).count();

        let nodes = drawn.iter().flat_map(|(image, _, said)| {
            said.program.nodes().into_iter().map(|node| (*image, (node, images[*image])))
        });
        let (owners, nodes): (Vec<_>, Vec<_>) = nodes.unzip();
        let present = sites.present.clone().select(0, indices(owners, device));
        let tally = forward.tally.map(|tally| {
            let ends = drawn.iter().scan(0, |end, (.., said)| {
                *end += said.program.nodes().len();
                Some(*end - 1)
            });
            let selected = sigmoid(forward.selections.clone()) * present.clone();
            let features = sites.features.select(0, indices(drawn.iter().map(|it| it.0), device));
            let by_value =
                features.narrow(2, ATTRIBUTES, VALUES) * selected.select(0, indices(ends, device));
            // An expression's last module has nothing to answer.
            let asks = drawn.iter().map(|(.., said)| said.answer.is_some().into()).collect();
            let asks = tensor(asks, [PROGRAMS, 1, 1], device);
            ("tally", tally_loss(tally * asks.clone(), by_value.sum_dim(1) * asks))
        });
        let mut sums = vec![(
            "selections",
            0.25,
            (selection_loss(forward.selections, &nodes) * present.clone()).sum(),
        )];
        let values = value_loss(&model.value_probe, forward.maps, present.clone(), &nodes);
        sums.extend(values.map(|sum| ("values", 0.1, sum)));
        sums.extend(
            forward
                .guides
                .map(|guides| ("guides", GUIDE_PENALTY, (guides.square() * present).sum())),
        );

        let mut losses =
            vec![("answer", answer_loss), ("order", order_loss(forward.places, &images))];
        losses.extend(tally);
        losses.extend(
            sums.into_iter().map(|(name, weight, sum)| (name, sum * (weight / PROGRAMS as f32))),
        );
        let figures = vec![("accuracy", right * PROGRAMS as f32 / questions.max(1) as f32)];
        Ok(Losses { losses, figures, questions: PROGRAMS })
    }
}
