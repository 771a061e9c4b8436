//! Finds the scenes in a figure or a screenshot that holds more than one thing: rectangles of floor.

use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::math::sort_by_number;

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
    // The face of a gray cube is a shaded gray rectangle too.
    let stands_on_a_floor = |own: Bounds, size: usize| {
        let mut larger = floors.iter().filter(|other| other.len() > size);
        larger.any(|other| {
            let [from, to] = Bounds::around_cells(other, MASK).corners();
            own.middle().cmpgt(from).all()
                && own.middle().cmplt(to).all()
                && patches.is_shaded(other.iter().copied())
        })
    };
    let panel = |cells: &Vec<usize>| {
        let bounds @ Bounds([x, y, columns, rows]) = Bounds::around_cells(cells, MASK);
        // The outermost patches may straddle the panel's edge, so those just inside will do.
        let is_floor =
            |column: u32, row: u32| patches.is_floor((row * MASK.columns as u32 + column) as usize);
        let ends = |first: u32, count: u32| {
            [[0, 1], [count - 1, count - 2]].map(|pair| pair.map(|at| first + at))
        };
        let across = (x..x + columns)
            .flat_map(|u| ends(y, rows).map(|pair| pair.iter().any(|&v| is_floor(u, v))));
        let down = (y..y + rows)
            .flat_map(|v| ends(x, columns).map(|pair| pair.iter().any(|&u| is_floor(u, v))));
        let rim =
            || across.chain(down).filter(|it| *it).count() as f32 / (2 * (columns + rows)) as f32;
        // A patch is floor only if those to its right and below are too, so a floor ends one further on.
        let placed @ Bounds([.., width, height]) =
            framing.place_cells(Bounds([x, y, columns + 1, rows + 1]), MASK);
        let is_panel = SHARES.contains(&(bounds.area() as f32 / MASK.cells() as f32))
            && ASPECTS.contains(&(width as f32 / height as f32))
            && columns.min(rows) > 2
            && rim() >= LEAST_RIM
            && patches.is_shaded(cells.iter().copied())
            && !stands_on_a_floor(bounds, cells.len());
        is_panel.then_some(placed)
    };
    let mut panels = Vec::from_iter(floors.iter().filter_map(panel));
    // Panels that stand in one row start at about one height.
    let row = panels.first().map_or(1, |first| first.0[3] / 2 + 1);
    let top = panels.first().map_or(0, |first| first.0[1]);
    sort_by_number(&mut panels, |Bounds([x, y, ..])| {
        (y.abs_diff(top) / row * framing.size[0] + x) as f32
    });
    panels
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use image::imageops::overlay;
    use image::{Rgb, RgbImage};
    use reasonscope_core::input::framing::Framing;
    use reasonscope_core::input::picture::Picture;
    use reasonscope_core::random::Random;
    use reasonscope_data::clevr::attributes::{Attribute, Value};
    use reasonscope_data::clevr::render::sketch;
    use reasonscope_data::clevr::sampler::sample_scene;

    use super::*;

    fn found_in(image: RgbImage) -> Vec<Bounds> {
        let framing = Framing::whole(image.dimensions().into());
        panels(&Crop::new(framing, framing.cut_out(&Picture(image))))
    }

    #[test]
    fn a_figure_has_its_scenes_as_panels() {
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
    }

    #[test]
    fn a_scene_has_none_even_with_large_gray_solids() {
        for index in 0..40 {
            let mut scene = sample_scene(1 + index % 10, &mut Random::new(1, index as u64));
            scene
                .objects
                .iter_mut()
                .for_each(|object| object.values[Attribute::Color as usize] = Value::Gray);
            assert_eq!(found_in(sketch(&scene, 240)), [], "{index}");
        }
    }
}
