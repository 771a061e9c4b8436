//! Runs a program on a scene. This is the ground truth; no model's answer comes from here.

use reasonscope_core::math::sort_by_number;

use super::attributes::{Attribute, Value};
use super::function::Visibility;
pub use super::objects::Objects;
use super::program::{Answer, Function, Program};
use super::render::hidden_share;
use super::scene::{Direction, Scene};

/// "The nearest" is clear only if the runner-up is this much farther away.
pub(super) const NEAREST_MARGIN: f32 = 0.3;
/// CLEVR-Ref+ calls an object partially visible when this much of its box is hidden. It says
/// nothing of one that is hidden less.
pub(super) const PARTIALLY_HIDDEN: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub answer: Answer,
    /// The objects that the answer rests on, as in CLEVR-Answers: down each branch from the root,
    /// the first node that gives objects.
    pub evidence: Objects,
}

/// None if the program does not fit the scene ("the cube" when there are two) or is ill-typed.
pub fn execute(program: &Program, scene: &Scene) -> Option<Outcome> {
    use Function::*;
    if let [first, second] = &program.inputs[..] {
        let (first, second) = (execute(first, scene)?, execute(second, scene)?);
        let truth = match (program.function, first.answer, second.answer) {
            (Equal(_), Answer::Value(a), Answer::Value(b)) => a == b,
            (EqualInteger, Answer::Number(a), Answer::Number(b)) => a == b,
            (LessThan, Answer::Number(a), Answer::Number(b)) => a < b,
            (GreaterThan, Answer::Number(a), Answer::Number(b)) => a > b,
            _ => return None,
        };
        let evidence = first.evidence | second.evidence;
        return Some(Outcome { answer: Answer::Truth(truth), evidence });
    }

    let evidence = select(program.inputs.first()?, scene)?;
    let count_of = |value: Value| evidence.keep(|index| has(scene, index, value)).count();
    let is_shared = |value: &Value| count_of(*value) == evidence.count();
    let answer = match program.function {
        Count => Answer::Number(evidence.count()),
        Exist => Answer::Truth(evidence.count() > 0),
        Query(attribute) => Answer::Value(scene.objects[evidence.only()?].value(attribute)),
        All(value) if evidence.count() > 0 => Answer::Truth(is_shared(&value)),
        Alike(of) if evidence.count() > 1 => Answer::Truth(of.values().iter().any(is_shared)),
        Commonest(attribute) => Answer::Value(commonest(attribute, count_of)?),
        _ => return None,
    };
    Some(Outcome { answer, evidence })
}

/// The objects that a set-valued or object-valued program picks out.
pub fn select(program: &Program, scene: &Scene) -> Option<Objects> {
    use Function::*;
    let everything = Objects::all(scene.objects.len());
    let input = |index: usize| select(program.inputs.get(index)?, scene);
    Some(match program.function {
        Scene => everything,
        Filter(value) => input(0)?.keep(|index| has(scene, index, value)),
        Exclude(value) => input(0)?.keep(|index| !has(scene, index, value)),
        Unique => input(0).filter(|objects| objects.count() == 1)?,
        Union => input(0)? | input(1)?,
        Intersect => input(0)? & input(1)?,
        Relate(direction) => {
            let anchor = input(0)?.only()?;
            everything.keep(|index| scene.lies(index, direction, anchor))
        }
        Same(attribute) => {
            let anchor = input(0)?.only()?;
            let value = scene.objects[anchor].value(attribute);
            everything.keep(|index| index != anchor && has(scene, index, value))
        }
        Extreme(direction) => {
            let set = input(0)?;
            set.keep(|index| set.iter().all(|other| !scene.lies(other, direction, index)))
        }
        Nearest => {
            let anchor = input(0)?.only()?;
            let others = input(1)?.keep(|index| index != anchor);
            let distance =
                |i: usize| scene.objects[i].position.distance(scene.objects[anchor].position);
            others
                .keep(|i| others.iter().all(|other| distance(i) < distance(other) + NEAREST_MARGIN))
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

/// The objects that any node stands for: those it picks out, or those its answer rests on.
pub fn objects_at(node: &Program, scene: &Scene) -> Option<Objects> {
    select(node, scene).or_else(|| Some(execute(node, scene)?.evidence))
}

/// Ordinals go by what the camera sees: the column in the image, or the depth.
pub(super) fn distance_from_side(scene: &Scene, object: usize, side: Direction) -> f32 {
    let seen = scene.camera.project(scene.objects[object].center());
    match side {
        Direction::Left => seen.x,
        Direction::Right => -seen.x,
        Direction::Front => seen.z,
        Direction::Behind => -seen.z,
    }
}

fn visibility(scene: &Scene, object: usize) -> Option<Visibility> {
    match hidden_share(scene, object, 0..scene.objects.len()) {
        0.0 => Some(Visibility::Fully),
        share => (share >= PARTIALLY_HIDDEN).then_some(Visibility::Partially),
    }
}

fn has(scene: &Scene, index: usize, value: Value) -> bool {
    scene.objects[index].value(value.attribute()) == value
}

/// None on a tie.
fn commonest(attribute: Attribute, count_of: impl Fn(Value) -> usize) -> Option<Value> {
    let values = attribute.values();
    let beats_the_rest =
        |value: &Value| values.iter().all(|v| v == value || count_of(*v) < count_of(*value));
    values.iter().copied().find(beats_the_rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clevr::attributes::Value::*;
    use crate::clevr::program::Function;
    use crate::clevr::program::Function::*;
    use crate::clevr::scene::Direction::*;
    use crate::clevr::testing::scene_of;

    fn chain(functions: &[Function]) -> Program {
        functions.iter().fold(Program::scene(), |program, &function| program.then(function))
    }

    /// The answer and evidence on three objects that stand left to right, the last one in front.
    fn run(program: &Program) -> Option<(String, Vec<usize>)> {
        let scene = scene_of(&[
            ([Large, Red, Metal, Cube], [-2.0, 0.0]),
            ([Small, Red, Rubber, Sphere], [1.0, 1.0]),
            ([Small, Blue, Rubber, Cube], [2.5, -1.0]),
        ]);
        execute(program, &scene).map(|o| (o.answer.to_string(), o.evidence.iter().collect()))
    }

    #[test]
    fn chains_give_their_answers_and_evidence() {
        let cases: [(&[Function], &str, &[usize]); 9] = [
            (&[Filter(Red), Count], "2", &[0, 1]),
            (&[Filter(Green), Exist], "no", &[]),
            (
                &[Filter(Sphere), Unique, Relate(Left), Unique, Query(Attribute::Size)],
                "large",
                &[0],
            ),
            (&[Filter(Blue), Unique, Same(Attribute::Shape), Count], "1", &[0]),
            (&[Exclude(Metal), Count], "2", &[1, 2]),
            (&[Extreme(Front), Unique, Query(Attribute::Color)], "blue", &[2]),
            (&[Filter(Small), All(Rubber)], "yes", &[1, 2]),
            (&[Filter(Cube), Alike(Attribute::Color)], "no", &[0, 2]),
            (&[Commonest(Attribute::Shape)], "cube", &[0, 1, 2]),
        ];
        for (functions, answer, evidence) in cases {
            assert_eq!(
                run(&chain(functions)),
                Some((answer.into(), evidence.into())),
                "{functions:?}"
            );
        }
    }

    #[test]
    fn a_comparison_rests_on_both_sides() {
        let program = chain(&[Filter(Sphere), Count]).join(LessThan, chain(&[Filter(Cube), Count]));
        assert_eq!(run(&program), Some(("yes".into(), vec![0, 1, 2])));
    }

    #[test]
    fn the_nearest_object_is_never_the_anchor() {
        let nearest = chain(&[Filter(Blue), Unique]).join(Nearest, Program::scene());
        assert_eq!(run(&nearest.then(Count)), Some(("1".into(), vec![1])));
    }

    #[test]
    fn ordinals_count_from_a_side_and_run_out() {
        let picked = |functions: &[Function]| run(&chain(functions).then(Count)).unwrap().1;
        assert_eq!(picked(&[Ordinal(2, Left)]), [1]);
        assert_eq!(picked(&[Filter(Red), Ordinal(1, Right)]), [1]);
        assert_eq!(picked(&[Ordinal(2, Front)]), [0]);
        assert_eq!(picked(&[Filter(Cube), Ordinal(3, Left)]), [0; 0]);
    }

    #[test]
    fn an_object_behind_a_large_one_is_partially_visible() {
        let scene = scene_of(&[
            ([Large, Red, Rubber, Cube], [0.0, 0.0]),
            ([Large, Blue, Metal, Sphere], [0.5, 1.8]),
            ([Small, Gray, Metal, Sphere], [-2.5, 0.5]),
        ]);
        let class = |how| Vec::from_iter(select(&chain(&[Visible(how)]), &scene).unwrap().iter());
        assert_eq!(Visibility::ALL.map(class), [vec![0, 2], vec![1]]);
    }

    #[test]
    fn ambiguous_and_ill_typed_programs_have_no_answer() {
        assert_eq!(run(&chain(&[Filter(Cube), Unique, Query(Attribute::Color)])), None);
        assert_eq!(run(&chain(&[Count, Count])), None);
        assert_eq!(run(&chain(&[Filter(Red)])), None);
    }
}
