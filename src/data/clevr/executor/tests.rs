use super::*;
use crate::clevr::attributes::Attribute;
use crate::clevr::attributes::Value::*;
use crate::clevr::function::Visibility;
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
        (&[Filter(Sphere), Unique, Relate(Left), Unique, Query(Attribute::Size)], "large", &[0]),
        (&[Filter(Blue), Unique, Same(Attribute::Shape), Count], "1", &[0]),
        (&[Exclude(Metal), Count], "2", &[1, 2]),
        (&[Extreme(Front), Unique, Query(Attribute::Color)], "blue", &[2]),
        (&[Filter(Small), All(Rubber)], "yes", &[1, 2]),
        (&[Filter(Cube), Alike(Attribute::Color)], "no", &[0, 2]),
        (&[Commonest(Attribute::Shape)], "cube", &[0, 1, 2]),
    ];
    for (functions, answer, evidence) in cases {
        assert_eq!(run(&chain(functions)), Some((answer.into(), evidence.into())), "{functions:?}");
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

#[test]
fn everyday_chains_give_their_answers() {
    use crate::clevr::function::{Comparison, Relation as Standing, Superlative as Utmost};
    let cases: [(&[Function], &str); 12] = [
        (&[Filter(Cube), CountIs(Comparison::MoreThan, 1)], "yes"),
        (&[Filter(Sphere), CountIs(Comparison::MoreThan, 1)], "no"),
        (&[Kinds(Attribute::Color)], "2"),
        (&[Filter(Cube), Distinct(Attribute::Color)], "yes"),
        (&[Rarest(Attribute::Material)], "metal"),
        (&[Filter(Red), Majority(Attribute::Shape)], "the same number"),
        (&[Occurring(Attribute::Color, 2)], "red"),
        (&[Absent, Count], "0"),
        (&[Filter(Metal), Unique, Side(Left)], "left"),
        (&[Filter(Metal), Unique, Relation(Standing::Smaller), Count], "2"),
        (&[Filter(Cube), Superlative(Utmost::Smallest), Unique, Query(Attribute::Color)], "blue"),
        (&[Filter(Cube), Between, Count], "0"),
    ];
    for (functions, answer) in cases {
        assert_eq!(run(&chain(functions)).unwrap().0, answer, "{functions:?}");
    }
}

#[test]
fn everyday_functions_of_two_inputs_read_both() {
    let (cubes, spheres) = (chain(&[Filter(Cube)]), chain(&[Filter(Sphere)]));
    let answer = |program: Program| run(&program).unwrap();
    let [two, one] = [&cubes, &spheres].map(|set| set.clone().then(Count));
    assert_eq!(answer(one.join(Difference, two)), ("1".into(), vec![0, 1, 2]));
    assert_eq!(answer(cubes.clone().join(Except, chain(&[Filter(Red)])).then(Count)).1, [2]);
    assert_eq!(answer(cubes.clone().join(Midway, Program::scene()).then(Count)).1, [1]);
    assert_eq!(answer(spheres.join(Farthest, cubes).then(Count)).1, [0]);
}
