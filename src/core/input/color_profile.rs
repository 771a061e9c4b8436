//! The models know colours as sRGB has them. A phone or a photo editor may save them in another space.
//!
//! This reads the ICC profiles of RGB spaces, which have three curves and a matrix. `moxcms` reads every
//! kind, but does not fit in the page's first download, so it serves only to test this.

use glam::{Mat3, Vec3};
use image::RgbImage;

/// How finely light is told apart on its way back to a level.
const STEPS: usize = 1 << 14;
/// sRGB's red, green and blue, in the profiles' XYZ.
const SRGB: [[f32; 3]; 3] =
    [[0.436_07, 0.222_49, 0.013_92], [0.385_15, 0.716_87, 0.097_08], [0.143_07, 0.060_61, 0.714_1]];

/// None for a profile of any other kind, which leaves the image alone.
pub fn convert_to_srgb(image: &mut RgbImage, profile: &[u8]) -> Option<()> {
    let (mut primaries, mut light_of) = ([[0.0; 3]; 3], [[0.0; 256]; 3]);
    for (channel, letter) in b"rgb".iter().enumerate() {
        let [color, curve] =
            [b"XYZ", b"TRC"].map(|name| tag(profile, &[&[*letter], &name[..]].concat()));
        primaries[channel] = [fixed(color?, 8)?, fixed(color?, 12)?, fixed(color?, 16)?];
        for (level, light) in light_of[channel].iter_mut().enumerate() {
            *light = along(curve?, level as f32 / 255.0)?;
        }
    }
    let matrix = Mat3::from_cols_array_2d(&SRGB).inverse() * Mat3::from_cols_array_2d(&primaries);
    let levels = Vec::from_iter((0..=STEPS).map(|step| level(step as f32 / STEPS as f32)));
    for pixel in image.pixels_mut() {
        let [r, g, b] = pixel.0.map(usize::from);
        let steps =
            matrix * Vec3::new(light_of[0][r], light_of[1][g], light_of[2][b]) * STEPS as f32;
        pixel.0 = steps.to_array().map(|step| levels[((step + 0.5) as usize).min(STEPS)]);
    }
    Some(())
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// A number with 16 bits of fraction.
fn fixed(bytes: &[u8], at: usize) -> Option<f32> {
    Some(word(bytes, at)?.cast_signed() as f32 / 65536.0)
}

/// After a header of 128 bytes comes a count of tags, and then each one's name, place and length.
fn tag<'a>(profile: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let mut entries = profile.get(132..)?.chunks(12).take(word(profile, 128)? as usize);
    profile.get(word(entries.find(|entry| entry.starts_with(name))?, 4)? as usize..)
}

/// A curve is a table, a power, or a power above a straight piece.
fn along(curve: &[u8], x: f32) -> Option<f32> {
    let short = |at: usize| Some(f32::from(u16::from_be_bytes(*curve.get(at..)?.first_chunk()?)));
    let parameter = |index: usize| fixed(curve, 12 + 4 * index);
    Some(match (curve.first_chunk()?, word(curve, 8)?) {
        (b"curv", 0) => x,
        (b"curv", 1) => x.powf(short(12)? / 256.0),
        (b"curv", count @ ..=65536) => {
            let place = x * (count - 1) as f32;
            let [below, above] =
                [place.floor(), place.ceil()].map(|it| short(12 + 2 * it as usize));
            (below? + (above? - below?) * place.fract()) / 65535.0
        }
        (b"para", 0) => x.powf(parameter(0)?),
        (b"para", 0x3_0000 | 0x4_0000) if x < parameter(4)? => parameter(3)? * x,
        (b"para", 0x3_0000 | 0x4_0000) => (parameter(1)? * x + parameter(2)?).powf(parameter(0)?),
        _ => return None,
    })
}

/// sRGB's curve.
fn level(light: f32) -> u8 {
    let share =
        if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (255.0 * share).round() as u8
}

#[cfg(test)]
mod tests {
    use image::codecs::png::PngEncoder;
    use image::{ExtendedColorType, ImageEncoder};
    use moxcms::{ColorProfile, Layout, ToneReprCurve};

    use super::*;
    use crate::input::picture::Picture;

    #[test]
    fn clevrs_colours_come_back_from_other_spaces() {
        let colors =
            [[173, 35, 35], [42, 75, 215], [129, 38, 192], [129, 74, 25], [87; 3]].concat();
        let mut tabled = ColorProfile::new_adobe_rgb();
        let table = ToneReprCurve::Lut((0..256).map(|level| level * level).collect());
        [tabled.red_trc, tabled.green_trc, tabled.blue_trc] = [(); 3].map(|()| Some(table.clone()));
        for (profile, tolerance) in [
            (tabled, 2),
            (ColorProfile::new_srgb(), 0),
            (ColorProfile::new_display_p3(), 2),
            (ColorProfile::new_adobe_rgb(), 2),
            (ColorProfile::new_pro_photo_rgb(), 4),
        ] {
            let (mut stored, mut file) = (colors.clone(), Vec::new());
            let there = ColorProfile::new_srgb();
            let there =
                there.create_transform_8bit(Layout::Rgb, &profile, Layout::Rgb, Default::default());
            there.unwrap().transform(&colors, &mut stored).unwrap();
            let mut encoder = PngEncoder::new(&mut file);
            encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
            encoder.write_image(&stored, 5, 1, ExtendedColorType::Rgb8).unwrap();

            let read = Picture::decode(&file).unwrap().0.into_raw();
            let is_near =
                |got: &[u8]| got.iter().zip(&colors).all(|(a, b)| a.abs_diff(*b) <= tolerance);
            assert!(is_near(&read), "{read:?}");
            assert_eq!(is_near(&stored), tolerance == 0);
            let cut_short = &profile.encode().unwrap()[..200];
            assert_eq!(convert_to_srgb(&mut RgbImage::new(1, 1), cut_short), None);
        }
    }
}
