//! Which modules and arguments an engine has: those of CLEVR and CLEVR-Ref+. Weights depend on their order.

use std::sync::LazyLock;

use burn::prelude::*;
use reasonscope_data::clevr::program::Function;

use crate::nn::layers::tensor;

/// `unique` changes nothing, so it has no module. Nor have the functions that only our own grammar uses.
pub fn has_module(function: Function) -> bool {
    use Function::*;
    function.syllabus().is_clevr()
        && !matches!(
            function,
            Unique | Exclude(_) | Extreme(_) | Nearest | All(_) | Alike(_) | Commonest(_)
        )
}

struct Entry {
    function: Function,
    /// Its place among the shared modules.
    shared: usize,
    /// Its rows in a table of arguments: one for its module, and one for each word of its argument.
    rows: Vec<usize>,
}

static INVENTORY: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    fn place<T: PartialEq>(known: &mut Vec<T>, item: T) -> usize {
        known.iter().position(|other| *other == item).unwrap_or_else(|| {
            known.push(item);
            known.len() - 1
        })
    }
    let (mut names, mut words) = (Vec::new(), Vec::new());
    let entry = |function: Function| {
        let (name, spelled) = function.spelling();
        let shared = place(&mut names, name);
        let own = function.argument().into_iter().filter(|_| !spelled.is_empty());
        let rows = [""].into_iter().chain(own).map(|word| place(&mut words, (shared, word)));
        Entry { function, shared, rows: rows.collect() }
    };
    Function::all().filter(|function| has_module(*function)).map(entry).collect()
});

/// One function of each module.
pub fn modules(are_shared: bool) -> Vec<Function> {
    let mut modules = Vec::new();
    for Entry { function, shared, .. } in INVENTORY.iter() {
        modules.extend((!are_shared || *shared == modules.len()).then_some(*function));
    }
    modules
}

/// A function's place among the [`modules`].
pub fn module_of(function: Function, are_shared: bool) -> Option<usize> {
    let place = INVENTORY.iter().position(|entry| entry.function == function)?;
    Some(if are_shared { INVENTORY[place].shared } else { place })
}

/// How many rows a table of arguments has.
pub fn argument_rows() -> usize {
    INVENTORY.iter().flat_map(|entry| &entry.rows).max().map_or(0, |last| last + 1)
}

/// `[functions, width]`: for each, the sum of its rows of a table of arguments.
pub fn look_up(table: Tensor<2>, functions: &[Function]) -> Tensor<2> {
    let shape @ [_, rows] = [functions.len(), table.dims()[0]];
    let mut marks = vec![0.0; functions.len() * rows];
    for (marks, function) in marks.chunks_mut(rows).zip(functions) {
        let entry = INVENTORY.iter().filter(|entry| entry.function == *function);
        entry.flat_map(|entry| &entry.rows).for_each(|&row| marks[row] = 1.0);
    }
    tensor(marks, shape, &table.device()).matmul(table)
}
