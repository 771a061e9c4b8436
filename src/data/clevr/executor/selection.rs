//! The objects that a program picks out of a scene.

use std::iter::once;

use reasonscope_core::math::sort_by_number;

use crate::clevr::attributes::Value;
use crate::clevr::function::{Relation, Superlative, Visibility};
use crate::clevr::objects::Objects;
use crate::clevr::places::{NEAREST_MARGIN, PARTIALLY_HIDDEN, Places, Sense, distance_from_side};
use crate::clevr::program::{Function, Program};
use crate::clevr::render::hidden_share;
use crate::clevr::scene::{Direction, Scene};

/// For a set-valued or object-valued program. A superlative keeps all that tie, or nearly do.
pub fn select(program: &Program, scene: &Scene) -> Option<Objects> {
    use Function::*;
    let (everything, places) =
        (Objects::all(scene.objects.len()), Places { scene, sense: Sense::Usual });
    let input = |index: usize| select(program.inputs.get(index)?, scene);
    let has = |index: usize, value: Value| scene.objects[index].values.contains(&value);
    let related = |holds: &dyn Fn(usize, usize) -> bool| {
        let anchor = input(0)?.only()?;
        Some(everything.keep(|index| index != anchor && holds(index, anchor)))
    };
    Some(match program.function {
        Scene => everything,
        Filter(value) => input(0)?.keep(|index| has(index, value)),
        Exclude(value) => input(0)?.keep(|index| !has(index, value)),
        Part(side) => input(0)?.keep(|index| places.is_in_part(index, side)),
        Hidden => input(0)?.keep(|index| places.is_hidden(index)),
        Absent => input(0)?.keep(|_| false),
        Unique => input(0).filter(|objects| objects.count() == 1)?,
        Union => input(0)? | input(1)?,
        Intersect => input(0)? & input(1)?,
        Except => input(0)? - input(1)?,
        Relate(direction) => related(&|index, anchor| scene.lies(index, direction, anchor))?,
        Same(of) => related(&|index, anchor| has(index, scene.objects[anchor].value(of)))?,
        Relation(relation) => related(&|index, anchor| stands(places, index, relation, anchor))?,
        Extreme(direction) => {
            let set = input(0)?;
            set.keep(|index| set.iter().all(|other| !scene.lies(other, direction, index)))
        }
        Superlative(superlative) => utmost(places, superlative, input(0)?),
        Nearest | Farthest => {
            let (anchor, sign) = (input(0)?, if program.function == Nearest { 1.0 } else { -1.0 });
            let from = anchor.only()?;
            (input(1)? - anchor).least(NEAREST_MARGIN, |index| sign * places.distance(index, from))
        }
        Between => {
            let ends = input(0)?;
            let pair = ends.pair()?;
            (everything - ends).keep(|index| places.is_between(index, pair))
        }
        Midway => {
            let ends = input(0)?;
            let pair @ [a, b] = ends.pair()?;
            let detour = |index| places.distance(index, a) + places.distance(index, b);
            let best = (input(1)? - ends).least(NEAREST_MARGIN, detour);
            best.keep(|index| Places { sense: Sense::Loose, ..places }.is_between(index, pair))
        }
        Ordinal(rank, direction) => {
            let mut members: Vec<usize> = input(0)?.iter().collect();
            sort_by_number(&mut members, |&index| distance_from_side(scene, index, direction));
            everything.keep(|index| members.get(usize::from(rank) - 1) == Some(&index))
        }
        Visible(wanted) => {
            let set = input(0)?;
            let classes: Option<Vec<_>> =
                set.iter().map(|i| Some((i, visibility(scene, i)?))).collect();
            let classes = classes?;
            set.keep(|index| classes.contains(&(index, wanted)))
        }
        _ => return None,
    })
}

fn stands(places: Places, object: usize, relation: Relation, anchor: usize) -> bool {
    let radius = |index: usize| places.scene.objects[index].radius();
    let is_left = |index| places.is_in_part(index, Direction::Left);
    match relation {
        Relation::Larger => radius(object) > radius(anchor),
        Relation::Smaller => radius(object) < radius(anchor),
        Relation::Beside => places.is_beside(object, anchor, &[]),
        Relation::Touching => places.is_touching(object, anchor),
        Relation::Hiding => places.is_hidden_by(anchor, once(object)),
        Relation::HiddenBy => places.is_hidden_by(object, once(anchor)),
        Relation::SameSide => is_left(object) == is_left(anchor),
    }
}

/// Of two objects of one size, the larger is the one that looks a tenth larger.
fn utmost(places: Places, superlative: Superlative, set: Objects) -> Objects {
    let size = |i: usize| 10.0 * places.scene.objects[i].radius() + places.seen_radius(i).ln();
    match superlative {
        Superlative::Largest => set.least(0.1, |index| -size(index)),
        Superlative::Smallest => set.least(0.1, size),
        Superlative::Middle => set.least(20.0, |index| places.seen_at(index).length()),
    }
}

fn visibility(scene: &Scene, object: usize) -> Option<Visibility> {
    match hidden_share(scene, object, 0..scene.objects.len()) {
        0.0 => Some(Visibility::Fully),
        share => (share >= PARTIALLY_HIDDEN).then_some(Visibility::Partially),
    }
}
