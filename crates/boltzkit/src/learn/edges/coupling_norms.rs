//! Direct coupling analysis (Ekeberg and others, 2013): a pair's score is the Frobenius norm of its
//! couplings in a pseudolikelihood fit, with the average-product correction (Dunn, Wahl and Gloor, 2008).

use super::Edge;
use super::significance::{normal_score, select};
use super::table::{Column, LevelTable};
use crate::learn::Data;
use crate::learn::engine::Halted;
use crate::learn::train::ALIGNMENT_PRIOR;
use crate::learn::train::single_fit::SingleFit;
use crate::{Network, Result, Seed, Values, View};

/// A normal distribution's standard deviation over its median absolute deviation.
const NORMAL_SPREAD: f64 = 1.4826;

pub(super) struct CouplingNorms<'a> {
    data: &'a Data,
    table: &'a LevelTable,
    machine: SingleFit,
    halted: Halted<'a>,
}

impl<'a> CouplingNorms<'a> {
    pub fn new(data: &'a Data, table: &'a LevelTable, halted: Halted<'a>) -> Result<Self> {
        Ok(Self { data, table, machine: SingleFit::new(data)?, halted })
    }

    /// Scores each pair on the rows with these `weights`, unless the run is stopped.
    pub fn score(&self, weights: &[f64], seed: Seed) -> Option<Vec<Edge>> {
        let (mut rows, mut by_row) = (self.data.rows.clone(), vec![0.0; self.data.len()]);
        self.table.sources.iter().zip(weights).for_each(|(&row, weight)| by_row[row] += weight);
        rows.set_weights(&by_row);
        let rows = rows.select((0..rows.len()).filter(|&row| by_row[row] > 0.0));
        let network =
            self.machine.fit(&rows, ALIGNMENT_PRIOR, seed, self.halted).ok().filter(|_| !(self.halted)())?;
        Some(norms_of(self.table, &network))
    }
}

/// Scores each pair by its couplings in `network`.
pub(super) fn norms_of(table: &LevelTable, network: &Network) -> Vec<Edge> {
    let network = &network.to_view(View::Weights(Values::Binary));
    let (columns, mut means) = (&table.columns, vec![0.0; table.columns.len()]);
    let norms = Vec::from_iter(table.pairs().map(|(i, j)| norm(network, [&columns[i], &columns[j]])));
    for ((i, j), norm) in table.pairs().zip(&norms) {
        [i, j].into_iter().for_each(|column| means[column] += norm / (columns.len() - 1) as f64);
    }
    let overall = (means.iter().sum::<f64>() / means.len() as f64).max(f64::MIN_POSITIVE);
    let scores =
        Vec::from_iter(table.pairs().zip(&norms).map(|((i, j), norm)| norm - means[i] * means[j] / overall));
    // Most pairs are not linked, so the middle of the scores shows the noise (Efron, 2004).
    let varying = || scores.iter().zip(&norms).filter(|pair| *pair.1 > 0.0).map(|pair| *pair.0);
    let centre = median(varying());
    let spread = NORMAL_SPREAD * median(varying().map(|score| (score - centre).abs()));
    let evidence = |score: &f64| {
        if spread > 0.0 && *score > 0.0 { normal_score((score - centre) / spread) } else { 0.0 }
    };
    let selected = select(&Vec::from_iter(scores.iter().map(evidence)));
    let edge = |(at, (from, to)): (usize, (usize, usize))| {
        let ends = [&columns[from], &columns[to]];
        let is_signed = ends.iter().all(|column| column.is_signed);
        let weight = is_signed.then(|| network.row(ends[0].units[0]).weight(ends[1].units[0]));
        Edge {
            from,
            to,
            weight,
            score: scores[at],
            low: None,
            high: None,
            selected: selected[at],
            stability: None,
        }
    };
    table.pairs().enumerate().map(edge).collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// The norm of a pair's couplings in the zero-sum gauge. Gaps come in runs, which says nothing of
/// contacts, so they are left out.
fn norm(network: &Network, ends: [&Column; 2]) -> f64 {
    let [down, across] = ends.map(|column| {
        let levels = (0..column.levels()).filter(|&level| Some(level) != column.gap);
        // Each level's unit, and the value that it gives that unit.
        Vec::from_iter(levels.map(|level| match &column.scores {
            Some(scores) => (column.units[0], scores[level] * (2.0 / scores.len() as f64).sqrt()),
            None => (column.units[level], 1.0),
        }))
    });
    let (mut squares, mut total, mut column_sums) = (0.0, 0.0, vec![0.0; across.len()]);
    for &(unit, value) in &down {
        let mut row_sum = 0.0;
        for (&(other, other_value), column_sum) in across.iter().zip(&mut column_sums) {
            let coupling = value * other_value * network.row(unit).weight(other);
            (squares, row_sum, *column_sum) =
                (squares + coupling * coupling, row_sum + coupling, *column_sum + coupling);
        }
        (squares, total) = (squares - row_sum * row_sum / across.len() as f64, total + row_sum);
    }
    if down.len().min(across.len()) < 2 {
        return 0.0;
    }
    let by_column =
        column_sums.iter().map(|sum| sum * sum).sum::<f64>() - total * total / across.len() as f64;
    (squares - by_column / down.len() as f64).max(0.0).sqrt()
}
