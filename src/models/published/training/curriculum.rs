//! How a run's examples get harder as it goes on.

use reasonscope_data::clevr::grammar::Family;

use super::drill::Drill;

/// About CLEVR's own mix.
pub const FULL_MIX: [f32; 9] = [8.0, 9.0, 8.0, 9.0, 7.0, 10.0, 20.0, 13.0, 12.0];
/// How much of the coached models' everyday wording these get in the end.
const CASUAL_SHARE: f32 = 0.3;
/// How many objects a scene may have, at first and in the end.
const OBJECTS: [usize; 2] = [3, 10];
/// How many it may have at a drill's height.
const DRILL_OBJECTS: usize = 4;

#[derive(Clone, Copy)]
pub struct Curriculum {
    /// Training steps, each with the families' shares there. In between, the shares change evenly. Their
    /// order is: no hop, one, two, three, "and", "or", "the same … as", two objects compared, two counts.
    pub mixes: &'static [(usize, [f32; 9])],
    /// Over this many steps, crowded scenes and everyday wording come in.
    pub easy_steps: usize,
    pub drills: &'static [Drill],
}

impl Curriculum {
    pub fn mix(self, step: usize) -> [(Family, f32); 9] {
        let next = self.mixes.partition_point(|(start, _)| *start <= step);
        let [(from, before), (to, after)] =
            [next - 1, next.min(self.mixes.len() - 1)].map(|at| self.mixes[at]);
        let progress = if to > from { (step - from) as f32 / (to - from) as f32 } else { 0.0 };
        std::array::from_fn(|at| {
            (Family::MIX[at].0, before[at] + (after[at] - before[at]) * progress)
        })
    }

    pub fn most_objects(self, step: usize) -> usize {
        let grown = |from: usize, share: f32| from + ((OBJECTS[1] - from) as f32 * share) as usize;
        let in_drill =
            grown(DRILL_OBJECTS, 1.0 - self.drill(step).map_or(0.0, |drill| drill.strength(step)));
        grown(OBJECTS[0], self.difficulty(step)).min(in_drill)
    }

    pub fn casual_share(self, step: usize) -> f32 {
        CASUAL_SHARE * self.difficulty(step)
    }

    fn difficulty(self, step: usize) -> f32 {
        if step < self.easy_steps { step as f32 / self.easy_steps as f32 } else { 1.0 }
    }

    pub fn drill(self, step: usize) -> Option<Drill> {
        self.drills.iter().copied().find(|drill| drill.strength(step) > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_goes_evenly_from_its_easy_start_to_the_full_mix() {
        let curriculum =
            Curriculum { mixes: &[(0, [0.0; 9]), (100, FULL_MIX)], easy_steps: 100, drills: &[] };
        let at = |step| {
            (
                curriculum.mix(step)[0].1,
                curriculum.most_objects(step),
                curriculum.casual_share(step),
            )
        };
        assert_eq!(
            [0, 50, 100, 900].map(at),
            [(0.0, 3, 0.0), (4.0, 6, 0.15), (8.0, 10, 0.3), (8.0, 10, 0.3)]
        );
    }

    #[test]
    fn a_drill_keeps_scenes_small_until_it_fades() {
        let drills = &[Drill { family: Family::OneHop, steps: [50, 200, 300] }];
        let curriculum = Curriculum { mixes: &[(0, FULL_MIX)], easy_steps: 10, drills };
        let at = |step| (curriculum.most_objects(step), drills[0].strength(step));
        assert_eq!(
            [20, 100, 200, 250, 300].map(at),
            [(10, 0.0), (4, 1.0), (4, 1.0), (7, 0.5), (10, 0.0)]
        );
    }
}
