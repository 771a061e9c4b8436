//! Spreads each object's features from the cell where it peaks to all the cells that show it, as a
//! deep encoder's would be. Attention can then cover an object, where it could only be a dot.

use reasonscope_core::feature_map::Region;

use super::grid::{FEATURES, GRID};

/// How much of a cell an object must cover to claim it.
const MIN_COVERAGE: f32 = 0.4;

/// What a reasoner reads.
pub struct SpreadGrid {
    /// `[GRID.cells(), FEATURES]`
    pub features: Vec<f32>,
    /// `[GRID.cells()]`: the cells of one object share a count of one, so it counts
    /// as it did in training, which reads one cell per object.
    pub shares: Vec<f32>,
}

/// For each cell: where the object that it shows peaks, or else the cell itself.
pub fn sources(objects: &[Region]) -> Vec<usize> {
    let source_of = |cell: usize| {
        let claims = objects.iter().map(|object| {
            (object.cell, if object.cell == cell { f32::INFINITY } else { object.coverage[cell] })
        });
        let strongest =
            claims.filter(|claim| claim.1 >= MIN_COVERAGE).max_by(|a, b| a.1.total_cmp(&b.1));
        strongest.map_or(cell, |(peak, _)| peak)
    };
    (0..GRID.cells()).map(source_of).collect()
}

pub fn spread(grid: &[f32], objects: &[Region]) -> SpreadGrid {
    let sources = sources(objects);
    let copies = |source: &usize| sources.iter().filter(|other| *other == source).count() as f32;
    SpreadGrid {
        features: sources
            .iter()
            .flat_map(|source| &grid[source * FEATURES..][..FEATURES])
            .copied()
            .collect(),
        shares: sources.iter().map(|source| copies(source).recip()).collect(),
    }
}

#[cfg(test)]
mod tests {
    use reasonscope_core::input::framing::Framing;
    use reasonscope_data::clevr::attributes::{COLORS, Value};

    use super::*;
    use crate::encoders::objects::grid::{ATTRIBUTES, CENTER, Encoding, MASK, PRESENCE};
    use crate::encoders::objects::regions::find_objects;

    #[test]
    fn the_cells_that_show_an_object_copy_it_and_count_as_one() {
        // A large red thing peaks in cell (5, 7), and its mask covers that cell and the next.
        let peak = 5 * GRID.columns + 7;
        let mut grid = vec![0.0; GRID.cells() * FEATURES];
        for feature in
            [PRESENCE, ATTRIBUTES + Value::Large as usize, ATTRIBUTES + Value::Red as usize]
        {
            grid[peak * FEATURES + feature] = 1.0;
        }
        grid[peak * FEATURES + CENTER..][..2].copy_from_slice(&GRID.center(peak));
        let mut mask = vec![0.0; MASK.cells() * COLORS];
        for (row, column) in (40..48).flat_map(|row| (56..72).map(move |column| (row, column))) {
            mask[(row * MASK.columns + column) * COLORS + Value::Red.rank()] = 1.0;
        }

        let encoding = Encoding { grid, mask, foreign: Vec::new() };
        let region = find_objects(&encoding)[0].region(Framing::whole([480, 320]));
        let SpreadGrid { features, shares } = spread(&encoding.grid, &[region]);
        let showing: Vec<_> =
            (0..GRID.cells()).filter(|cell| features[cell * FEATURES + PRESENCE] > 0.0).collect();
        assert_eq!(showing, [peak, peak + 1]);
        assert_eq!(shares[peak - 1..peak + 3], [1.0, 0.5, 0.5, 1.0]);
    }
}
