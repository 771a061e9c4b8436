//! Which phrase of a question each of MAC's steps is hinted to read.
//!
//! MAC has no stack. So that it knows where to find the two sides of an "and", an "or" or a
//! comparison, the first side has the first half of the steps, the second side the second half, and
//! the last step joins them.

use reasonscope_data::clevr::program::{Function, Program};

use crate::stepwise::module_kind::{FilterMode, Kind};
use crate::stepwise::training::layout::{LayoutStep, layout};

/// Exactly `steps` steps, with None where MAC should idle.
pub fn mac_layout(program: &Program, steps: usize) -> Vec<Option<LayoutStep<'_>>> {
    let mut phrases: Vec<LayoutStep> = Vec::new();
    for mut step in layout(program).into_iter().flat_map(with_exception_apart) {
        match (step.module, phrases.last_mut()) {
            (Kind::Answer, _) => {}
            // One read can apply a relation and a description together.
            (Kind::Filter, Some(last))
                if step.filter_mode() == Some(FilterMode::Fitting) || last.result.is_none() =>
            {
                last.absorb(step)
            }
            (module, _) => {
                // A comparison selects both its sides.
                step.result =
                    if module == Kind::Compare { Some(step.covers[0]) } else { step.result };
                phrases.push(step);
            }
        }
    }

    let second_side =
        phrases.iter().rposition(|step| matches!(step.module, Kind::Find | Kind::Scene));
    let join = phrases
        .iter()
        .rposition(|step| matches!(step.module, Kind::And | Kind::Or | Kind::Compare));
    let (Some(second_side), Some(join)) = (second_side, join) else { return fit(phrases, steps) };
    // In "between the cube and the ball", the "and" ends the second side, and "between" comes last.
    let join = join + usize::from(join + 1 < phrases.len());
    let (joining, second) = (phrases.split_off(join), phrases.split_off(second_side.min(join)));
    let parts = [(phrases, steps / 2), (second, (steps - 1) / 2), (joining, 1)];
    parts.into_iter().flat_map(|(phrases, steps)| fit(phrases, steps)).collect()
}

/// One read is bad at "all but the red cube". So MAC finds that cube as a second side, and then leaves it out.
fn with_exception_apart(step: LayoutStep<'_>) -> Vec<LayoutStep<'_>> {
    let Some(node) = step.result.filter(|node| node.function == Function::Except) else {
        return vec![step];
    };
    let mut steps = layout(&node.inputs[1]);
    steps.push(LayoutStep { module: Kind::And, covers: vec![node], ..step });
    steps
}

/// Of too many phrases, an "or" shares a step with the one before it, and then the first two share
/// one. Too few are followed by idle steps.
fn fit(mut phrases: Vec<LayoutStep<'_>>, steps: usize) -> Vec<Option<LayoutStep<'_>>> {
    while phrases.len() > steps {
        let or = phrases.iter().skip(1).position(|step| step.module == Kind::Or).unwrap_or(0);
        let next = phrases.remove(or + 1);
        phrases[or].absorb(next);
    }
    let mut fitted: Vec<_> = phrases.into_iter().map(Some).collect();
    fitted.resize_with(steps, || None);
    fitted
}

#[cfg(test)]
mod tests {
    use reasonscope_data::clevr::attributes::Value::*;
    use reasonscope_data::clevr::program::Function::*;
    use reasonscope_data::clevr::scene::Direction::Left;

    use super::*;

    #[test]
    fn each_side_keeps_to_its_half_of_the_steps() {
        let left = Program::scene().then(Filter(Red)).then(Unique).then(Relate(Left));
        let program =
            Program::scene().join(Union, left.then(Filter(Cube))).then(Filter(Metal)).then(Count);
        let results = |steps| -> Vec<_> {
            let layout = mac_layout(&program, steps).into_iter();
            layout.map(|step| Some(step?.result?.function)).collect()
        };
        let [all, red, cube, metal] = [Scene, Filter(Red), Filter(Cube), Filter(Metal)].map(Some);
        assert_eq!(results(5), [all, None, red, cube, metal]);
        assert_eq!(results(4), [all, None, cube, metal]);
    }
}
