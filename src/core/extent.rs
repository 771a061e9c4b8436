//! The size of a grid, and how a convolution slides over one.

/// The size of a grid whose cells are stored row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// How many cells there are from top to bottom.
    pub rows: usize,
    /// How many there are from left to right.
    pub columns: usize,
}

impl Extent {
    /// How many cells there are in all.
    pub const fn cells(self) -> usize {
        self.rows * self.columns
    }

    #[doc(hidden)]
    pub const fn shrunk(self, stride: usize) -> Self {
        Self { rows: self.rows / stride, columns: self.columns / stride }
    }

    /// As [`shrunk`](Self::shrunk), but a part of a cell counts as one.
    #[doc(hidden)]
    pub const fn strided(self, stride: usize) -> Self {
        Self { rows: self.rows.div_ceil(stride), columns: self.columns.div_ceil(stride) }
    }

    /// A cell's centre as (x, y), each from -1 to 1 across the grid.
    pub fn center(self, cell: usize) -> [f32; 2] {
        let along = |index: usize, count: usize| (2 * index + 1) as f32 / count as f32 - 1.0;
        [along(cell % self.columns, self.columns), along(cell / self.columns, self.rows)]
    }

    /// The cells of each group of marked ones, by flood fill. Cells that only share a corner are apart.
    #[doc(hidden)]
    pub fn connected(self, mut is_marked: Vec<bool>) -> Vec<Vec<usize>> {
        let (mut groups, width) = (Vec::new(), self.columns);
        while let Some(first) = is_marked.iter().position(|it| *it) {
            let (mut group, mut waiting) = (Vec::new(), vec![first]);
            while let Some(cell) = waiting.pop() {
                if is_marked.get_mut(cell).is_some_and(std::mem::take) {
                    group.push(cell);
                    waiting.extend([cell.wrapping_sub(width), cell + width]);
                    waiting.extend((cell % width > 0).then(|| cell - 1));
                    waiting.extend((cell % width + 1 < width).then_some(cell + 1));
                }
            }
            groups.push(group);
        }
        groups
    }
}

/// How a convolution slides over its input. Each output cell is centred on the `stride × stride`
/// input cells that it replaces, and the border is repeated outwards.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub input: Extent,
    pub size: usize,
    pub stride: usize,
}

impl Window {
    /// The window of a layer that reads each cell alone.
    pub const fn pointwise(input: Extent) -> Self {
        Self { input, size: 1, stride: 1 }
    }

    pub const fn output(self) -> Extent {
        self.input.shrunk(self.stride)
    }

    /// `[output cells, size²]`: the input cells that each output cell reads.
    pub fn sources(self) -> Vec<usize> {
        let taps = |position: usize, limit: usize| {
            let doubled_start = (2 * position + 1) * self.stride;
            (0..self.size).map(move |tap| {
                ((doubled_start + 2 * tap).saturating_sub(self.size) / 2).min(limit - 1)
            })
        };
        let mut sources = Vec::with_capacity(self.output().cells() * self.size * self.size);
        for row in 0..self.output().rows {
            for column in 0..self.output().columns {
                for y in taps(row, self.input.rows) {
                    let xs = taps(column, self.input.columns);
                    sources.extend(xs.map(|x| y * self.input.columns + x));
                }
            }
        }
        sources
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_are_centred_and_repeat_the_border() {
        let sources =
            Window { input: Extent { rows: 2, columns: 4 }, size: 4, stride: 2 }.sources();
        assert_eq!(sources[..16], [0, 0, 1, 2, 0, 0, 1, 2, 4, 4, 5, 6, 4, 4, 5, 6]);
        assert_eq!(sources[16..20], [1, 2, 3, 3]);
    }
}
