//! Changes to what a network is given, for experiments. The network then runs as it always does.

use anyhow::{Result, ensure};

use super::Sight;
use crate::grounding::spread::sources;
use crate::models::capsules::CAPSULE;
use crate::models::forcing::Forced;
use crate::models::lg_nmn::sites::MAX_SITES;
#[cfg(feature = "web")]
use crate::models::{grid::GRID, layers::Extent, reasoner::row};
use crate::world::attributes::full_name;
use crate::world::bounds::Bounds;

impl Sight {
    /// C, or zero for a model without capsules.
    pub(crate) fn capsule_types(&self) -> usize {
        usize::from(self.model.has_capsules()) * self.seen.cells.len()
            / (self.shares.len().max(1) * CAPSULE)
    }

    /// What the encoder found, by name.
    pub(crate) fn objects(&self) -> Vec<(String, Bounds)> {
        match &self.photo {
            Some(photo) => {
                photo.objects.iter().map(|&(name, bounds)| (name.to_owned(), bounds)).collect()
            }
            None => self
                .view
                .objects
                .iter()
                .map(|object| (full_name(object.values), object.bounds(self.view.framing)))
                .collect(),
        }
    }

    /// The cells of the attention maps.
    #[cfg(feature = "web")]
    pub(crate) fn grid(&self) -> Extent {
        if self.photo.is_some() { super::photo::PhotoView::GRID } else { GRID }
    }

    /// `[ITERATIONS, C + 1, C]`: how routing went in one of those cells.
    #[cfg(feature = "web")]
    pub(crate) fn routing_at(&self, cell: usize) -> &[f32] {
        let place = self.photo.as_ref().map_or(cell, |photo| photo.site_at[cell]);
        row(&self.seen.routing, place, self.shares.len())
    }

    /// Zeroes one type's pose and activation in every cell.
    pub(crate) fn switch_off_capsule(&mut self, kind: usize) -> Result<()> {
        let types = self.capsule_types();
        ensure!(kind < types, "{} has no capsule type {}", self.model.title(), kind + 1);
        let capsules = self.seen.cells.chunks_mut(CAPSULE);
        capsules.skip(kind).step_by(types).for_each(|capsule| capsule.fill(0.0));
        Ok(())
    }

    /// Makes `step` select one of [`Self::objects`], and nothing else.
    pub(crate) fn force(&mut self, step: usize, object: usize) {
        let objects = &self.view.objects;
        self.forced = Some(if self.model.runs_programs() {
            Forced::new(step, (0..objects.len().min(MAX_SITES)).map(|site| site == object))
        } else if self.photo.is_some() {
            Forced::new(step, (0..self.shares.len()).map(|site| site == object))
        } else {
            Forced::new(step, sources(objects).into_iter().map(|peak| peak == objects[object].cell))
        });
    }
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use crate::engine::{Backend, Engine};
    use crate::input::picture::Picture;
    use crate::models::config::Model;
    use crate::world::attributes::Value::*;
    use crate::world::camera::WIDTH;
    use crate::world::render::render;
    use crate::world::testing::scene_of;

    fn picture() -> Picture {
        let objects = [
            ([Large, Red, Metal, Cube], [-2.0, 0.0]),
            ([Small, Green, Rubber, Sphere], [0.5, 1.5]),
            ([Large, Blue, Rubber, Cylinder], [2.0, -1.0]),
        ];
        Picture(render(&scene_of(&objects), WIDTH))
    }

    #[test]
    fn every_model_answers_about_the_object_that_it_is_forced_onto() {
        let picture = picture();
        for model in Model::CLEVR {
            let engine = block_on(Engine::new(model.name(), Backend::Cpu)).unwrap();
            let mut sight = block_on(engine.see(&picture)).unwrap();
            let blue = sight.view.objects.iter().position(|o| o.values.contains(&Blue)).unwrap();
            let step = if model.runs_programs() { 2 } else { 0 };
            sight.force(step, blue);
            let trace = block_on(engine.ask(&sight, "What color is the cube?")).unwrap();
            assert_eq!(trace.steps[step].boxes, [trace.objects[blue]], "{model:?}");
            assert_eq!(trace.answer, "blue", "{model:?}");
        }
    }

    #[test]
    fn a_capsule_type_is_switched_off_in_every_cell_and_no_other_is() {
        let engine = block_on(Engine::new("snmn-caps", Backend::Cpu)).unwrap();
        let mut sight = block_on(engine.see(&picture())).unwrap();
        sight.switch_off_capsule(2).unwrap();
        for (index, capsule) in sight.seen.cells.chunks(super::CAPSULE).enumerate() {
            assert_eq!(capsule.iter().all(|&value| value == 0.0), index % 8 == 2);
        }
        assert!(sight.switch_off_capsule(8).is_err());
    }
}
