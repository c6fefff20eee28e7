//! The symmetric weight matrix, stored by rows, sparse or dense.

/// One off-diagonal entry. Repeats and both orientations add.
pub(crate) type Link = (u32, u32, f64);

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Couplings {
    /// Where each row begins in `weights`, and where the last one ends.
    starts: Vec<usize>,
    /// The column of each weight, rising along a row. Dense rows share the one list `0..n`.
    columns: Vec<u32>,
    weights: Vec<f64>,
    dense: bool,
    links: usize,
}

/// One row's entries. A dense row includes its zeros.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub columns: &'a [u32],
    pub weights: &'a [f64],
}

impl<'a> Row<'a> {
    /// The non-zero entries, as column and weight.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        let entries = self.columns.iter().zip(self.weights);
        entries.filter_map(|(&column, &weight)| (weight != 0.0).then_some((column as usize, weight)))
    }

    /// The weight in `column`.
    #[inline(always)]
    pub fn weight(self, column: usize) -> f64 {
        self.columns.binary_search(&(column as u32)).map_or(0.0, |place| self.weights[place])
    }

    /// The entries past column `unit`.
    #[inline(always)]
    pub fn after(self, unit: usize) -> Self {
        let from = self.columns.partition_point(|&column| column as usize <= unit);
        Row { columns: &self.columns[from..], weights: &self.weights[from..] }
    }

    /// The sum and the largest of the weights' magnitudes.
    pub fn magnitudes(self) -> (f64, f64) {
        let (mut sums, mut peaks) = ([0.0; 4], [0.0; 4]);
        let mut take = |strand: usize, weight: f64| {
            sums[strand] += weight.abs();
            peaks[strand] = if weight.abs() > peaks[strand] { weight.abs() } else { peaks[strand] };
        };
        let (chunks, rest) = self.weights.as_chunks::<4>();
        for chunk in chunks {
            (0..4).for_each(|strand| take(strand, chunk[strand]));
        }
        rest.iter().for_each(|&weight| take(0, weight));
        (sums.iter().sum(), peaks.into_iter().fold(0.0, f64::max))
    }
}

impl Couplings {
    pub fn from_links(size: usize, links: Vec<Link>) -> Self {
        // From two fifths full, whole rows are quicker to build and to read than indexed ones.
        if size > 16 && links.len() * 5 >= size * size {
            Self::dense(size, links)
        } else {
            Self::sparse(size, links)
        }
    }

    fn dense(size: usize, links: Vec<Link>) -> Self {
        const TILE: usize = 32;
        let mut weights = vec![0.0; size * size];
        for (i, j, weight) in links {
            weights[i.min(j) as usize * size + i.max(j) as usize] += weight;
        }
        let mut links = 0;
        for top in (0..size).step_by(TILE) {
            for j in top..size {
                for i in top..j.min(top + TILE) {
                    weights[j * size + i] = weights[i * size + j];
                    links += usize::from(weights[i * size + j] != 0.0);
                }
            }
        }
        let starts = (0..=size).map(|row| row * size).collect();
        Self { starts, columns: (0..size as u32).collect(), weights, dense: true, links }
    }

    fn sparse(size: usize, links: Vec<Link>) -> Self {
        let mut starts = vec![0usize; size + 1];
        for &(i, j, _) in &links {
            starts[i as usize] += 1;
            starts[j as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let (mut columns, mut weights) = (vec![0; total], vec![0.0; total]);
        for (i, j, weight) in links.into_iter().rev() {
            for (row, column) in [(i, j), (j, i)] {
                let start = &mut starts[row as usize];
                *start -= 1;
                (columns[*start], weights[*start]) = (column, weight);
            }
        }
        let mut kept = 0;
        let mut row: Vec<(u32, f64)> = Vec::new();
        for unit in 0..size {
            if starts[unit] == starts[unit + 1] {
                starts[unit] = kept;
                continue;
            }
            row.clear();
            row.extend((starts[unit]..starts[unit + 1]).map(|at| (columns[at], weights[at])));
            // A stable sort adds repeats in the same order in both rows, which keeps them equal.
            row.sort_by_key(|entry| entry.0);
            starts[unit] = kept;
            for repeats in row.chunk_by(|a, b| a.0 == b.0) {
                let weight: f64 = repeats.iter().map(|entry| entry.1).sum();
                if weight != 0.0 {
                    (columns[kept], weights[kept]) = (repeats[0].0, weight);
                    kept += 1;
                }
            }
        }
        starts[size] = kept;
        columns.truncate(kept);
        weights.truncate(kept);
        Self { starts, columns, weights, dense: false, links: kept / 2 }
    }

    #[inline(always)]
    pub fn row(&self, unit: usize) -> Row<'_> {
        let span = self.starts[unit]..self.starts[unit + 1];
        let columns = if self.dense { &self.columns[..] } else { &self.columns[span.clone()] };
        Row { columns, weights: &self.weights[span] }
    }

    /// Adds `factor` times row `unit` to `totals`.
    #[inline(always)]
    pub fn add_row(&self, unit: usize, factor: f64, totals: &mut [f64]) {
        let row = self.row(unit);
        if self.dense {
            totals.iter_mut().zip(row.weights).for_each(|(total, weight)| *total += factor * weight);
        } else {
            for (&column, weight) in row.columns.iter().zip(row.weights) {
                totals[column as usize] += factor * weight;
            }
        }
    }

    /// Every stored weight: each link twice, and a dense matrix's zeros.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    pub fn scale(&mut self, factor: f64) {
        self.weights.iter_mut().for_each(|weight| *weight *= factor);
    }

    pub fn is_dense(&self) -> bool {
        self.dense
    }

    pub fn links(&self) -> usize {
        self.links
    }
}
