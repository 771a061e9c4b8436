//! The parts of a picture that the encoder may read, and its choice among them.

use anyhow::{Context, Result};
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::input::picture::Picture;

use super::familiarity::Patches;
use super::features::Detection;
use super::grid::Encoding;
use super::panels::panels;
use super::warnings::about_panels;
use crate::pending::Pending;

/// For a camera that stands farther off than any in training.
const ZOOM: f32 = 1.6;
/// A panel with one of these warnings is only a patch of gray, such as a pavement.
const NO_SCENE: [&str; 2] = ["unfamiliar-image", "no-objects"];

/// The whole scene comes first. A figure's first panel follows, or else the scene's other framings
/// and a closer look.
pub fn crops(picture: &Picture) -> Vec<Crop> {
    let (mut crops, uncut) =
        (framed(picture, Framing::candidates(picture)), Framing::whole(picture.size()));
    // Cutting off a border keeps only the largest block, and so can lose a figure's other scenes.
    let sheet = (crops[0].framing != uncut).then(|| cut(picture, uncut));
    if let Some(sheet) = sheet.filter(|sheet| panels(sheet).len() > 1) {
        crops = vec![sheet];
    }
    match panels(&crops[0]).first() {
        Some(&panel) => drop(crops.splice(1.., framed(picture, Framing::of_part(picture, panel)))),
        None => crops.push(cut(picture, crops[0].framing.zoomed(ZOOM))),
    }
    crops
}

fn cut(picture: &Picture, framing: Framing) -> Crop {
    Crop::new(framing, framing.cut_out(picture))
}

/// The first, and each other one that loses nothing but floor.
fn framed(picture: &Picture, framings: Vec<Framing>) -> Vec<Crop> {
    let whole = cut(picture, framings[0]);
    let patches = Patches::of(&whole.levels);
    let others =
        framings[1..].iter().filter(|&&other| patches.loses_only_floor(framings[0], other));
    [whole].into_iter().chain(others.map(|&other| cut(picture, other))).collect()
}

/// The features of the crop that makes the most sense. `encode` runs the network.
pub async fn choose<'a>(
    crops: &'a [Crop],
    encode: impl Fn(&'a Crop) -> Pending<'a, Encoding>,
) -> Result<FeatureMap> {
    let whole = crops.first().context("the picture is empty")?;
    let is_panel = |crop: &&Crop| crop.framing.scene != whole.framing.scene;
    let is_closer = |crop: &&Crop| crop.framing == whole.framing.zoomed(ZOOM);

    let panel = most_natural(crops.iter().filter(is_panel).collect(), &encode).await?;
    if let Some(mut features) =
        panel.filter(|it| it.warnings.iter().all(|it| !NO_SCENE.contains(&&*it.kind)))
    {
        features.panels = panels(whole);
        features.warnings.push(about_panels(features.panels.len()));
        return Ok(features);
    }
    let usual = crops.iter().filter(|crop| !is_panel(crop) && !is_closer(crop)).collect();
    let usual = most_natural(usual, &encode).await?.context("the picture is empty")?;

    // Solids that are too small to make out look foreign. What is foreign still does from closer.
    let holds_all = |crop: &&Crop| {
        let found = usual.regions.iter().map(|region| &region.bounds).chain(&usual.foreign);
        let is_inside = |corner| (crop.framing.share_of(corner) - 0.5).abs().max_element() < 0.5;
        !usual.foreign.is_empty() && found.copied().flat_map(Bounds::corners).all(is_inside)
    };
    let closer =
        most_natural(crops.iter().filter(is_closer).filter(holds_all).collect(), &encode).await?;
    Ok(closer.filter(|it| it.regions.len() > usual.regions.len()).unwrap_or(usual))
}

async fn most_natural<'a>(
    crops: Vec<&'a Crop>,
    encode: &impl Fn(&'a Crop) -> Pending<'a, Encoding>,
) -> Result<Option<FeatureMap>> {
    let mut detections = Vec::new();
    for crop in crops {
        detections.push(Detection::new(crop, encode(crop).await?));
    }
    Ok(detections
        .into_iter()
        .min_by(|a, b| a.misfit().total_cmp(&b.misfit()))
        .map(Detection::into_features))
}
