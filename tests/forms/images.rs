//! One image, in the forms that people bring it in.

use std::io::Cursor;

use image::imageops::{FilterType, replace};
use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use jpeg_encoder::{ColorType, Encoder};

pub struct Form {
    pub name: String,
    pub file: Vec<u8>,
    /// Where the original lies in it, upright: x, y, width and height.
    pub scene: [u32; 4],
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn jpeg(
    image: &RgbImage,
    quality: u8,
    color: ColorType,
    set: impl Fn(&mut Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let inks = |Rgb(light): &Rgb<u8>| {
        let brightest = u32::from(*light.iter().max().unwrap()).max(1);
        let [cyan, magenta, yellow] =
            light.map(|level| (255 - 255 * u32::from(level) / brightest) as u8);
        [cyan, magenta, yellow, 255 - brightest as u8]
    };
    let samples = if color == ColorType::Rgb {
        image.to_vec()
    } else {
        image.pixels().flat_map(inks).collect()
    };
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, quality);
    set(&mut encoder);
    encoder.encode(&samples, image.width() as u16, image.height() as u16, color).unwrap();
    file
}

/// Stored so that this EXIF orientation turns it upright.
fn turned(image: &RgbImage, orientation: u8) -> Vec<u8> {
    let undone = [1, 2, 3, 4, 5, 8, 7, 6][usize::from(orientation) - 1];
    let mut stored = DynamicImage::from(image.clone());
    stored.apply_orientation(Orientation::from_exif(undone).unwrap());
    let exif =
        [b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation][..], &[0; 6]]
            .concat();
    jpeg(&stored.into_rgb8(), 90, ColorType::Rgb, |encoder| {
        encoder.add_app_segment(1, &exif).unwrap()
    })
}

/// With the 256 colours that a GIF of it has.
fn palette_png(gif: &[u8]) -> Vec<u8> {
    let (image, mut palette) = (image::load_from_memory(gif).unwrap().into_rgb8(), Vec::new());
    let mut index_of = |Rgb(color): &Rgb<u8>| {
        palette.iter().position(|known| known == color).unwrap_or_else(|| {
            palette.push(*color);
            palette.len() - 1
        }) as u8
    };
    let indices = Vec::from_iter(image.pixels().map(&mut index_of));
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width(), image.height());
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.concat());
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
    file
}

/// `turns` are the EXIF orientations to try.
pub fn forms(image: &RgbImage, turns: &[u8]) -> Vec<Form> {
    let (original, whole) = (DynamicImage::from(image.clone()), [0, 0, 480, 320]);
    let png = |image: DynamicImage| encoded(image, ImageFormat::Png);
    let resized = |width, height| {
        (png(original.resize_exact(width, height, FilterType::Lanczos3)), [0, 0, width, height])
    };
    let bordered = |level: u8, [x, y, width, height]: [u32; 4]| {
        let mut canvas = RgbImage::from_pixel(width, height, Rgb([level; 3]));
        replace(&mut canvas, image, x.into(), y.into());
        (canvas, [x, y, 480, 320])
    };
    let as_png = |(canvas, scene): (RgbImage, _)| (png(canvas.into()), scene);
    let more_floor = |across: u32, down: u32| {
        let pixel = |x: u32, y: u32| {
            image[(x.saturating_sub(across).min(479), y.saturating_sub(down).min(319))]
        };
        as_png((
            RgbImage::from_fn(480 + 2 * across, 320 + 2 * down, pixel),
            [across, down, 480, 320],
        ))
    };
    let mut cut_out = RgbaImage::from_pixel(560, 400, Rgba([255, 0, 0, 0]));
    replace(&mut cut_out, &original.to_rgba8(), 30, 50);
    let (gif, screenshot) =
        (encoded(original.to_rgba8(), ImageFormat::Gif), bordered(245, [301, 93, 1280, 720]));

    let forms = [
        ("PNG, palette", (palette_png(&gif), whole)),
        ("PNG, 16-bit", (png(original.to_rgb16().into()), whole)),
        ("PNG, transparent margin", (png(cut_out.into()), [30, 50, 480, 320])),
        ("JPEG 75", (jpeg(image, 75, ColorType::Rgb, |_| ()), whole)),
        (
            "JPEG, progressive",
            (jpeg(image, 85, ColorType::Rgb, |encoder| encoder.set_progressive(true)), whole),
        ),
        ("JPEG, CMYK", (jpeg(image, 90, ColorType::Cmyk, |_| ()), whole)),
        ("JPEG, YCCK", (jpeg(image, 90, ColorType::CmykAsYcck, |_| ()), whole)),
        ("WebP", (encoded(image.clone(), ImageFormat::WebP), whole)),
        ("GIF", (gif, whole)),
        ("BMP", (encoded(image.clone(), ImageFormat::Bmp), whole)),
        ("thumbnail, 240 wide", resized(240, 160)),
        ("thumbnail, 160 wide", resized(160, 107)),
        ("enlarged 3 times", resized(1440, 960)),
        ("stretched to 16:9", resized(640, 360)),
        ("stretched to 1:1", resized(400, 400)),
        ("more floor, 16:9", more_floor(44, 0)),
        ("more floor, 1:1", more_floor(0, 80)),
        ("black bars", as_png(bordered(0, [0, 80, 480, 480]))),
        ("gray border", as_png(bordered(128, [60, 25, 555, 435]))),
        ("screenshot as JPEG", (jpeg(&screenshot.0, 85, ColorType::Rgb, |_| ()), screenshot.1)),
    ];
    let turned = turns.iter().map(|&turn| ("JPEG, turned by EXIF", (turned(image, turn), whole)));
    forms
        .into_iter()
        .chain(turned)
        .map(|(name, (file, scene))| Form { name: name.into(), file, scene })
        .collect()
}
