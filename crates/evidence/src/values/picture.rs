//! How large a tensor's errors are, and where they lie.

/// The smallest `f64` is about 10^-324, and the largest about 10^308.
const LOWEST_DECADE: i32 = -324;
const DECADES: usize = 633;
const MOST_ROWS: u64 = 32;
const MOST_COLUMNS: u64 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// The largest absolute error.
    pub error: f64,
    pub mismatches: u64,
}

/// A tensor as a table in the order of its storage, cut into a bounded number of cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The table's rows and columns.
    pub size: [u64; 2],
    /// Those of one cell.
    pub step: [u64; 2],
    /// Row by row.
    pub cells: Vec<Cell>,
    /// How many errors were within the tolerance, and how many were not.
    decades: Vec<[u64; 2]>,
}

impl Picture {
    /// Rows of `width` elements. A single row is wrapped.
    pub fn new(elements: u64, width: u64) -> Self {
        let width = if width < elements { width } else { (2 * elements).isqrt() }.max(1);
        let size = [elements.div_ceil(width).max(1), width];
        let step = [size[0].div_ceil(MOST_ROWS), size[1].div_ceil(MOST_COLUMNS)];
        let cells = size[0].div_ceil(step[0]) * size[1].div_ceil(step[1]);
        let cells = vec![Cell::default(); cells as usize];
        Self { size, step, cells, decades: vec![[0; 2]; DECADES] }
    }

    pub fn cells_in_a_row(&self) -> usize {
        self.size[1].div_ceil(self.step[1]) as usize
    }

    pub fn add(&mut self, position: u64, error: f64, is_mismatch: bool) {
        let (row, column) = (position / self.size[1], position % self.size[1]);
        let row_start = (row / self.step[0]) as usize * self.cells_in_a_row();
        let cell = &mut self.cells[row_start + (column / self.step[1]) as usize];
        cell.error = cell.error.max(error);
        cell.mismatches += u64::from(is_mismatch);
        if error > 0.0 && error.is_finite() {
            let decade = error.log10().floor() as i32 - LOWEST_DECADE;
            self.decades[decade as usize][usize::from(is_mismatch)] += 1;
        }
    }

    /// Adds another part of the same tensor.
    pub fn merge(&mut self, other: &Self) {
        for (cell, other) in self.cells.iter_mut().zip(&other.cells) {
            cell.error = cell.error.max(other.error);
            cell.mismatches += other.mismatches;
        }
        let counts = self.decades.as_flattened_mut().iter_mut();
        counts.zip(other.decades.as_flattened()).for_each(|(count, more)| *count += more);
    }

    /// Each power of ten that has errors, with the count of those that matched and did not.
    pub fn decades(&self) -> impl Iterator<Item = (i32, [u64; 2])> {
        (LOWEST_DECADE..).zip(self.decades.iter().copied()).filter(|(_, counts)| *counts != [0; 2])
    }
}
