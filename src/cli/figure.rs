//! A figure as a file. The font is built in, so a PNG looks the same on every machine.

use std::path::Path;

use anyhow::{Context, Result, bail};
use dejavu::sans_mono;
use reasonscope_core::figure::{PNG_SCALE, is_svg_figure};
use reasonscope_data::files;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use crate::replacing::{PngSignature, Replacing};

const SIGNATURE: PngSignature = PngSignature("ask");

pub fn save(path: &Path, svg: &str, replacing: Replacing) -> Result<()> {
    let file = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => svg.into(),
        Some("png") => SIGNATURE.signed(&png(svg)?),
        _ => bail!("a figure's name must end in .png or .svg, and {} does not", path.display()),
    };
    replacing.check(path, |file| SIGNATURE.is_on(file) || is_svg_figure(file))?;
    files::write_atomically(path, &file)
}

/// DejaVu Sans Mono, whatever is asked for. Key 0 is regular, and 1 bold.
struct BuiltInFont;

impl FontResolver for BuiltInFont {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey((font.weight() > 500).into()))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, FontKey(key): FontKey) -> Option<FontData> {
        Some(FontData::new(if key == 0 { sans_mono::regular() } else { sans_mono::bold() }, 0))
    }
}

fn png(svg: &str) -> Result<Vec<u8>> {
    let resolvers = Resolvers { font: &BuiltInFont, ..Default::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers)?;
    let size = tree.size().to_int_size().scale_by(PNG_SCALE);
    let mut pixels = size
        .and_then(|size| Pixmap::new(size.width(), size.height()))
        .context("the figure is too large")?;
    resvg::render(&tree, Transform::from_scale(PNG_SCALE, PNG_SCALE), &mut pixels.as_mut());
    Ok(pixels.encode_png()?)
}
