//! Arithmetic on plain lists of numbers.

/// Scores -> probabilities that sum to one. A higher `temperature` makes them more even.
pub fn softmax(scores: &[f32], temperature: f32) -> Vec<f32> {
    // The best score is subtracted first, so that `exp` cannot overflow.
    let best = largest(scores).1;
    let raised = Vec::from_iter(scores.iter().map(|score| ((score - best) / temperature).exp()));
    let total: f32 = raised.iter().sum();
    raised.into_iter().map(|weight| weight / total).collect()
}

/// (index, value). Of equal values, the last.
pub fn largest(values: &[f32]) -> (usize, f32) {
    values.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// Smallest key first. Equal keys keep their order.
///
/// `sort_by` compiles a whole sort for every place that calls it, each a kilobyte of the page's
/// download. These callers share one.
pub fn sort_by_number<T>(items: &mut Vec<T>, key: impl Fn(&T) -> f32) {
    let order = argsort(&Vec::from_iter(items.iter().map(key)));
    let mut unsorted = Vec::from_iter(items.drain(..).map(Some));
    items.extend(order.into_iter().filter_map(|index| unsorted[index].take()));
}

fn argsort(keys: &[f32]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..keys.len());
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    order
}

/// One row of a table that is stored row by row.
pub fn row(table: &[f32], index: usize, rows: usize) -> &[f32] {
    let width = table.len() / rows;
    &table[index * width..][..width]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_keeps_the_order_of_ties() {
        let mut items = vec![('a', 2.0), ('b', -1.0), ('c', 2.0), ('d', 0.5)];
        sort_by_number(&mut items, |item| -item.1);
        assert_eq!(String::from_iter(items.iter().map(|item| item.0)), "acdb");
    }

    #[test]
    fn softmax_takes_huge_scores_and_a_temperature() {
        let shares = softmax(&[1000.0, 1000.0 + 2.0 * 3_f32.ln()], 2.0);
        assert!((shares[0] - 0.25).abs() < 1e-4 && (shares[1] - 0.75).abs() < 1e-4, "{shares:?}");
    }
}
