//! The colours inside a box, straight from the pixels.

use glam::{Vec2, Vec3A};
use reasonscope_core::boxes::area::Area;
use reasonscope_core::input::crop::Crop;
use reasonscope_data::photos::lexicon::{BASIC_COLORS, Kind, Word, spellings};

use crate::encoders::owl_vit::tower::PIXELS;

const SAMPLES_ACROSS: usize = 14;

/// Shares that sum to one.
pub type Histogram = [f32; BASIC_COLORS.len()];

/// Zero for a word that is no basic colour.
pub fn share(histogram: &Histogram, word: Word) -> f32 {
    let is_named = |name: &&str| Kind::of(word) == Kind::Color && *name == spellings()[word];
    BASIC_COLORS.iter().position(is_named).map_or(0.0, |bin| histogram[bin])
}

/// The middle of the box counts most, since its corners show the background.
pub fn histogram(crop: &Crop, area: Area) -> Histogram {
    let mut shares = [0.0; BASIC_COLORS.len()];
    for sample in 0..SAMPLES_ACROSS.pow(2) {
        let within =
            (Vec2::new((sample % SAMPLES_ACROSS) as f32, (sample / SAMPLES_ACROSS) as f32) + 0.5)
                / SAMPLES_ACROSS as f32;
        let pixel = ((area.from + within * area.sides()) * PIXELS.columns as f32)
            .as_usizevec2()
            .min(glam::USizeVec2::splat(PIXELS.columns - 1));
        let name = name_of(Vec3A::from(crop.pixel(pixel.x, pixel.y).map(f32::from)) / 255.0);
        shares[BASIC_COLORS.iter().position(|own| *own == name).unwrap_or(0)] +=
            (-7.0 * (within - 0.5).length_squared()).exp();
    }
    let total: f32 = shares.iter().sum();
    shares.map(|share| share / total)
}

fn name_of(color: Vec3A) -> &'static str {
    let (value, chroma) = (color.max_element(), color.max_element() - color.min_element());
    let saturation = chroma / value.max(0.01);
    let hue = (3_f32.sqrt() * (color.y - color.z))
        .atan2(2.0 * color.x - color.y - color.z)
        .to_degrees()
        .rem_euclid(360.0);
    let is_neutral = chroma < 0.07 || saturation < 0.17;
    match hue {
        _ if value < 0.16 || is_neutral && value < 0.27 => "black",
        _ if is_neutral => {
            if value > 0.7 {
                "white"
            } else {
                "gray"
            }
        }
        ..14.0 | 340.0.. if saturation > 0.52 => "red",
        ..14.0 | 315.0.. => {
            if value > 0.5 || hue > 300.0 && saturation > 0.4 {
                "pink"
            } else {
                "brown"
            }
        }
        ..40.0 => {
            if value > 0.62 && saturation > 0.6 {
                "orange"
            } else {
                "brown"
            }
        }
        ..66.0 => {
            if value > 0.55 && saturation > 0.38 {
                "yellow"
            } else if hue < 52.0 {
                "brown"
            } else {
                "green"
            }
        }
        ..175.0 => "green",
        ..252.0 => "blue",
        _ => "purple",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_colors_get_their_names() {
        let levels = [
            [240, 240, 235],
            [20, 20, 25],
            [120, 120, 125],
            [110, 70, 40],
            [200, 30, 30],
            [240, 130, 20],
            [230, 210, 40],
            [50, 140, 60],
            [40, 80, 190],
            [120, 50, 160],
            [240, 150, 190],
        ];
        assert_eq!(
            levels.map(|levels: [u8; 3]| name_of(Vec3A::from(levels.map(f32::from)) / 255.0)),
            BASIC_COLORS
        );
    }
}
