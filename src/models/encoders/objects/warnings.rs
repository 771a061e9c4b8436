//! Reasons to doubt any answer about an image.

use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::trace::Warning;

use super::familiarity::Patches;
use super::grid::PIXELS;
use super::regions::FoundObject;

/// Below this width in pixels, small objects begin to be missed.
const LEAST_WIDTH: i32 = 150;
/// The models count no higher.
const MOST_OBJECTS: usize = 10;

/// `objects` is None for an encoder that finds none.
pub fn about_image(
    framing: Framing,
    patches: &Patches,
    objects: Option<&[FoundObject]>,
) -> Vec<Warning> {
    let unfamiliar = "This does not look like the model’s world of solids on a gray floor, so the answer means little.";
    let is_familiar = patches.is_familiar(objects);
    let doubts = [
        (!is_familiar, "unfamiliar-image", unfamiliar),
        (
            objects.is_some_and(<[_]>::is_empty),
            "no-objects",
            "The model found no cubes, spheres or cylinders in this image.",
        ),
        (
            is_familiar && patches.is_colorless(),
            "no-color",
            "The image has no color, which the model needs to tell objects apart.",
        ),
        (
            framing.window[2] < LEAST_WIDTH,
            "small-image",
            "The image is so small that the model may miss objects. Use one at least 240 pixels wide.",
        ),
        (
            is_familiar && objects.is_some_and(|objects| objects.len() > MOST_OBJECTS),
            "too-many-objects",
            "The model finds more than ten objects, and was taught on ten at most.",
        ),
    ];
    doubts
        .into_iter()
        .filter(|doubt| doubt.0)
        .map(|(_, kind, message)| Warning::new(kind, message))
        .collect()
}

/// The same doubts about another encoder's crop, as far as they need no objects.
pub fn about_crop(crop: &Crop) -> Vec<Warning> {
    let own = crop.extent();
    let nearest = |pixel: usize| {
        let (x, y) = (pixel % PIXELS.columns, pixel / PIXELS.columns);
        crop.pixel(x * own.columns / PIXELS.columns, y * own.rows / PIXELS.rows)
    };
    about_image(
        crop.framing,
        &Patches::of(&Vec::from_iter((0..PIXELS.cells()).flat_map(nearest))),
        None,
    )
}

pub fn about_foreign() -> Warning {
    let message = "Something here does not look like a cube, a sphere or a cylinder. The model outlines it, and cannot answer about it.";
    Warning::new("foreign-thing", message)
}

pub fn about_panels(count: usize) -> Warning {
    let message = match count {
        1 => "The model read only the part of this image that looks like a scene.".to_owned(),
        _ => format!("This image seems to hold {count} scenes, and the model read only the first."),
    };
    Warning::new("panels", message)
}
