//! Known cells that are hidden from the machines, to compare them by.

use rand::RngExt;

use super::{LevelValues, Predictor};
use crate::Seed;
use crate::learn::Data;
use crate::learn::train::completed::CompletedRows;
use crate::numeric::dot;
use crate::potts::Layout;

/// The share of the known cells that is hidden, and the most such cells.
const SHARE: f64 = 0.15;
const MOST: f64 = 3000.0;

pub(super) struct HiddenCells<'a> {
    layout: &'a Layout,
    values: LevelValues,
    /// The row and the variable of each cell, in order.
    cells: Vec<(usize, usize)>,
    /// For each unit of each cell: its variable, its true value, and the standard deviation of its column.
    truths: Vec<(usize, f64, f64)>,
}

impl<'a> HiddenCells<'a> {
    /// Hides cells of `rows`, which are those of `data` that have any weight. `level_shares` are the data's.
    pub fn hide(
        data: &Data,
        layout: &'a Layout,
        rows: &mut CompletedRows,
        level_shares: &[f64],
        seed: Seed,
    ) -> Self {
        let (values, mut stream) = (LevelValues::new(layout, data.legend()), seed.stream());
        let spreads = Vec::from_iter(layout.variables.iter().map(|variable| {
            let (shares, numbers) =
                (&level_shares[variable.levels.clone()], &values.0[variable.levels.clone()]);
            let mean = dot::<4>(shares, numbers);
            let variance = match variable.is_one_hot() {
                true => 1.0 - dot::<4>(shares, shares),
                false => {
                    shares.iter().zip(numbers).map(|(share, number)| share * (number - mean).powi(2)).sum()
                }
            };
            if variance > 0.0 { variance.sqrt() } else { 1.0 }
        }));
        let share = SHARE.min(MOST / rows.is_known.iter().filter(|&&is_known| is_known).count() as f64);
        let (mut cells, mut truths) = (Vec::new(), Vec::new());
        let sources = (0..data.len()).filter(|&row| data.weight(row) > 0.0);
        for (row, (is_known, source)) in rows.is_known.chunks_mut(rows.width).zip(sources).enumerate() {
            for (place, is_known) in
                is_known.iter_mut().enumerate().filter(|own| *own.1 && stream.random_bool(share))
            {
                *is_known = false;
                cells.push((row, place));
                let truth = |&unit: &usize| (place, data.value(source, unit).unwrap_or(0.0), spreads[place]);
                truths.extend(layout.variables[place].units.iter().map(truth));
            }
        }
        Self { layout, values, cells, truths }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The error in each unit of each cell, in standard deviations.
    pub fn errors(&self, predictor: Predictor) -> Vec<f64> {
        let mut means = Vec::with_capacity(self.truths.len());
        for cells in self.cells.chunk_by(|a, b| a.0 == b.0) {
            let shares = predictor.level_shares(cells[0].0);
            means.extend(
                cells.iter().flat_map(|cell| self.values.means(&self.layout.variables[cell.1], &shares)),
            );
        }
        means.iter().zip(&self.truths).map(|(mean, (_, truth, spread))| (mean - truth) / spread).collect()
    }

    /// Each column's best share of the second of two predictors with these errors, and the squared error of that blend.
    pub fn blend(&self, first: &[f64], second: &[f64]) -> (Vec<f64>, f64) {
        let units =
            || self.truths.iter().zip(first.iter().zip(second)).map(|(truth, (&a, &b))| (truth.0, a, b - a));
        let [mut gains, mut sizes] = [(); 2].map(|()| vec![0.0; self.layout.variables.len()]);
        for (column, error, change) in units() {
            (gains[column], sizes[column]) =
                (gains[column] - error * change, sizes[column] + change * change);
        }
        // Each column leans on the share of all, since it has few hidden cells of its own.
        let [gain, size] = [&gains, &sizes].map(|own| own.iter().sum::<f64>() / own.len() as f64);
        let shares = gains.iter().zip(&sizes).map(|(own, own_size)| (own + gain) / (own_size + size + 1e-12));
        let shares = Vec::from_iter(shares.map(|share| share.clamp(0.0, 1.0)));
        let error = units().map(|(column, error, change)| (error + shares[column] * change).powi(2)).sum();
        (shares, error)
    }
}
