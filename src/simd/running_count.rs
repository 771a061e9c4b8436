//! For each cell, how much of a density lies before it along an axis: Σ_j d_j σ(u_i − u_j).

use crate::operation::Operation;
use crate::vector::dot;

/// Its inputs are the places u and the density d, `[N]` each. Places must lie within 40 of zero.
pub struct RunningCount;

/// σ(u_i − u_j) = e^u_i / (e^u_i + e^u_j), so N exponentials serve all N² pairs.
fn for_each_cell(places: &[f32], mut visit: impl FnMut(usize, &mut [f32])) {
    let raised = Vec::from_iter(places.iter().map(|place| place.exp()));
    let mut before = vec![0.0; places.len()];
    for (cell, own) in raised.iter().enumerate() {
        before.iter_mut().zip(&raised).for_each(|(share, other)| *share = own / (own + other));
        visit(cell, &mut before);
    }
}

impl Operation<2> for RunningCount {
    fn forward(&mut self, [places, density]: [&[f32]; 2]) -> Vec<f32> {
        let mut counts = Vec::with_capacity(places.len());
        for_each_cell(places, |_, before| counts.push(dot(before, density)));
        counts
    }

    fn backward(self, [places, density]: [&[f32]; 2], gradient: &[f32]) -> [Vec<f32>; 2] {
        let [mut of_places, mut of_density] = [(); 2].map(|()| vec![0.0; places.len()]);
        let total: f32 = gradient.iter().sum();
        for_each_cell(places, |cell, before| {
            // σ(u_j − u_i) = 1 − σ(u_i − u_j)
            of_density[cell] = total - dot(before, gradient);
            before.iter_mut().for_each(|share| *share *= 1.0 - *share);
            of_places[cell] =
                gradient[cell] * dot(before, density) - density[cell] * dot(before, gradient);
        });
        [of_places, of_density]
    }
}
