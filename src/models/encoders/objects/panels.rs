//! Finds the scenes in a figure or a screenshot that holds more than one thing: rectangles of floor.

use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::input::crop::Crop;

use super::familiarity::Patches;
use super::grid::MASK;

/// A panel's share of the picture. A larger floor is the picture's own.
const SHARES: std::ops::Range<f32> = 0.015..0.7;
const ASPECTS: std::ops::Range<f32> = 0.7..2.3;
/// The least share of floor along a panel's rim. Objects may reach the rest.
const LEAST_RIM: f32 = 0.8;

/// From the top left, in reading order.
pub fn panels(whole: &Crop) -> Vec<Bounds> {
    let (patches, framing) = (Patches::of(&whole.levels), whole.framing);
    let floors = MASK.connected((0..MASK.cells()).map(|cell| patches.is_floor(cell)).collect());
    let panel = |cells: &Vec<usize>| {
        let bounds @ Bounds([x, y, columns, rows]) = Bounds::around_cells(cells, MASK);
        let is_on_rim = |cell: &&usize| {
            let (column, row) = ((*cell % MASK.columns) as u32, (*cell / MASK.columns) as u32);
            [x, x + columns - 1].contains(&column) || [y, y + rows - 1].contains(&row)
        };
        let rim = cells.iter().filter(is_on_rim).count() as f32
            / (2 * (columns + rows) - 4).max(1) as f32;
        // A patch is floor only if those to its right and below are too, so a floor ends one further on.
        let placed @ Bounds([.., width, height]) =
            framing.place_cells(Bounds([x, y, columns + 1, rows + 1]), MASK);
        let is_panel = SHARES.contains(&(bounds.area() as f32 / MASK.cells() as f32))
            && ASPECTS.contains(&(width as f32 / height as f32))
            && rim >= LEAST_RIM
            && patches.is_shaded(cells.iter().copied());
        is_panel.then_some(placed)
    };
    floors.iter().filter_map(panel).collect()
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use image::imageops::overlay;
    use image::{Rgb, RgbImage};
    use reasonscope_core::input::framing::Framing;
    use reasonscope_core::input::picture::Picture;
    use reasonscope_core::random::Random;
    use reasonscope_data::clevr::render::sketch;
    use reasonscope_data::clevr::sampler::sample_scene;

    use super::*;

    fn found_in(image: RgbImage) -> Vec<Bounds> {
        let framing = Framing::whole(image.dimensions().into());
        panels(&Crop::new(framing, framing.cut_out(&Picture(image))))
    }

    #[test]
    fn a_figure_has_its_scenes_as_panels_and_a_scene_has_none() {
        let scenes =
            [4, 7, 10].map(|count| sketch(&sample_scene(count, &mut Random::new(0, 0)), 300));
        for paper in [255, 30] {
            let mut figure = RgbImage::from_pixel(1000, 600, Rgb([paper; 3]));
            let places = [[20, 40], [350, 40], [600, 330]];
            for (scene, [x, y]) in scenes.iter().zip(places) {
                overlay(&mut figure, scene, x.into(), y.into());
            }
            let found = found_in(figure);
            assert_eq!(found.len(), 3);
            for (panel, [x, y]) in found.into_iter().zip(places) {
                assert!(panel.iou(Bounds([x, y, 300, 200])) > 0.8, "{panel:?}");
            }
        }
        assert!(scenes.into_iter().all(|scene| found_in(scene).is_empty()));
    }
}
