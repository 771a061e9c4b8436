//! The sequence of SNMN modules that a program calls for, which supervises the controller.

use reasonscope_data::clevr::program::{Function, Program};

use crate::stepwise::module_kind::{FilterMode, Kind};

/// Shares a program out among at most so many steps. None is an idle step.
pub type Layout = fn(&Program, usize) -> Vec<Option<LayoutStep<'_>>>;

pub struct LayoutStep<'a> {
    pub module: Kind,
    /// The program's nodes that this step carries out.
    pub covers: Vec<&'a Program>,
    /// The node whose objects the step should leave on the stack, if there is one.
    pub result: Option<&'a Program>,
}

impl LayoutStep<'_> {
    /// For a step that ends by filtering.
    pub fn filter_mode(&self) -> Option<FilterMode> {
        match self.result?.function {
            function if function.picks_one() => Some(FilterMode::Best),
            Function::Exclude(_) | Function::Except => Some(FilterMode::Others),
            _ => (self.module == Kind::Filter).then_some(FilterMode::Fitting),
        }
    }

    /// Takes on the work of the step that follows.
    pub fn absorb(&mut self, next: Self) {
        self.covers.extend(next.covers);
        self.result = next.result;
    }
}

/// Hu et al.'s conversion: post-order, with each run of filters fused into one step.
pub fn layout(program: &Program) -> Vec<LayoutStep<'_>> {
    let mut steps = Vec::new();
    append(program, &mut steps);
    steps
}

fn append<'a>(node: &'a Program, steps: &mut Vec<LayoutStep<'a>>) {
    use Function::*;
    let step = |module, result| LayoutStep { module, covers: vec![node], result };
    let is_simple = |node: &Program| node.function == Scene || node.function.describes();
    let is_plain = |set: &Program| set.nodes().into_iter().all(is_simple);
    let filter_by = |description: &'a Program| LayoutStep {
        covers: [description.nodes(), vec![node]].concat(),
        ..step(Kind::Filter, Some(node))
    };
    match node.function {
        // A comparison looks at its two sets directly, not at their counts or attributes.
        _ if node.function.joins_answers() => {
            node.inputs.iter().for_each(|side| append(&side.inputs[0], steps));
            return steps.push(step(Kind::Compare, None));
        }
        // Transform grades every object by nearness, and Filter keeps the best that fits the words.
        Nearest | Farthest | Midway if is_plain(&node.inputs[1]) => {
            append(&node.inputs[0], steps);
            return steps.extend([step(Kind::Transform, None), filter_by(&node.inputs[1])]);
        }
        // Candidates that take steps of their own come first, and And narrows the grades to them.
        Nearest | Farthest | Midway => {
            node.inputs.iter().rev().for_each(|input| append(input, steps));
            steps.extend([step(Kind::Transform, None), step(Kind::And, None)]);
            return steps.push(step(Kind::Filter, Some(node)));
        }
        Except => {
            append(&node.inputs[0], steps);
            return steps.push(filter_by(&node.inputs[1]));
        }
        _ => node.inputs.iter().for_each(|input| append(input, steps)),
    }
    let module = match (node.function, steps.last_mut()) {
        (Unique, _) => return,
        (function, Some(last)) if function.describes() && is_simple(&node.inputs[0]) => {
            if last.module == Kind::Scene {
                last.module = Kind::Find;
            }
            return last.absorb(step(Kind::Filter, Some(node)));
        }
        (Scene, _) => Kind::Scene,
        (Exclude(_) | Extreme(_) | Superlative(_), _) => Kind::Filter,
        (function, _) if function.describes() => Kind::Filter,
        (Relate(_) | Same(_) | Relation(_) | Between, _) => Kind::Transform,
        (Intersect, _) => Kind::And,
        (Union, _) => Kind::Or,
        _ => return steps.push(step(Kind::Answer, None)),
    };
    steps.push(step(module, Some(node)));
}

#[cfg(test)]
mod tests {
    use reasonscope_data::clevr::attributes::Value::*;
    use reasonscope_data::clevr::program::Function::*;
    use reasonscope_data::clevr::scene::Direction::Left;

    use super::*;

    #[test]
    fn filters_fuse_and_comparisons_swallow_their_counts() {
        let anchor = Program::scene().then(Filter(Red)).then(Filter(Cube)).then(Unique);
        let left = anchor.then(Relate(Left)).then(Filter(Small)).then(Filter(Metal)).then(Count);
        let program = left.join(LessThan, Program::scene().then(Count));
        let modules: Vec<_> = layout(&program).iter().map(|step| step.module.name()).collect();
        assert_eq!(modules, ["find", "transform", "filter", "scene", "compare"]);
    }
}
