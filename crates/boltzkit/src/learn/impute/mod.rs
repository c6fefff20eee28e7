//! Fills the gaps of a table from a blend of machines, which is chosen on cells that are hidden.
//!
//! One machine links every pair of columns, and suits straight relations. Mixtures suit curves and clusters.

mod fit;
mod hidden_cells;
mod pairwise;

use super::Data;
use super::shape::Architecture;
use super::train::completed::{CompletedRows, WholeMachine};
use super::train::mixture::{KnownLevels, Mixture};
use crate::potts::{Layout, Variable};
use crate::run::{Run, Team};
use crate::{Error, Hooks, Legend, Network, Result, RunOptions};

/// The rows that a thread fills between two looks for a halt.
const ROWS_PER_TASK: usize = 128;

/// Machines that together give the mean of each unknown cell.
///
/// ```
/// use boltzkit::learn::{Data, Imputer};
/// use boltzkit::{Hooks, RunOptions};
///
/// // The first two units always agree.
/// let data = Data::from_rows([[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]].repeat(25))?;
/// let (run, hooks) = (RunOptions::default(), Hooks::default());
/// let imputer = Imputer::fit(&data, run, &hooks)?.expect("nothing stops it");
///
/// let mut row = data.emptied();
/// row.push(&[Some(true), None, Some(false)], 1.0)?;
/// assert!(imputer.means(&row, run, &hooks)?.expect("nothing stops it")[0][1] > 0.6);
/// # Ok::<(), boltzkit::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Imputer {
    /// The fully visible machine, and then any mixtures.
    pub networks: Vec<Network>,
    /// For each network and each column, its share in the mean. A category is one column.
    pub shares: Vec<Vec<f64>>,
}

impl Imputer {
    /// Learns `data`, gaps and all. It gives `None` if it is cancelled.
    pub fn fit(data: &Data, run: RunOptions, hooks: &Hooks<()>) -> Result<Option<Self>> {
        let run = Run::begin(run, None, hooks)?;
        data.check_usable(data.width())?;
        data.check_levels(data.legend())?;
        let imputer = Team::run(run.threads, || fit::fit(data, &run))?;
        Ok((!run.is_cancelled()).then_some(imputer))
    }

    /// For each row and each unit: its value if that is known, and else its probability of being on,
    /// or for an ordered unit its mean. It gives `None` if it is cancelled.
    pub fn means(&self, rows: &Data, run: RunOptions, hooks: &Hooks<()>) -> Result<Option<Vec<Vec<f64>>>> {
        let run = Run::begin(run, None, hooks)?;
        if self.networks.is_empty() || self.networks.len() != self.shares.len() {
            return Err(Error::Model("an imputer needs networks, and a list of shares for each".into()));
        }
        let mut table = rows.rows.clone();
        table.set_weights(&[]);
        let or_zero = |value: f64| if value.is_nan() { 0.0 } else { value };
        let mut means = Vec::from_iter(
            (0..rows.len()).map(|row| Vec::from_iter(rows.row_values(row).into_iter().map(or_zero))),
        );
        for (network, shares) in self.networks.iter().zip(&self.shares) {
            rows.check_for(network)?;
            let (shape, parameters) = Architecture::of(network)?;
            let shape = shape.into_levels();
            let (graph, layout) = (&shape.graph, shape.layout());
            let columns = layout.variables.iter().filter(|own| !graph.is_hidden(own)).count();
            let is_mixture =
                network.legend().has_classes && graph.weights().all(|link| link.1 >= rows.width());
            if shares.len() != columns || !(is_mixture || columns == layout.variables.len()) {
                let problem =
                    "an imputer needs fully visible machines or mixtures, with a share for each column";
                return Err(Error::Model(problem.into()));
            }
            let (table, values) =
                (CompletedRows::new(graph, layout, &table, 1), LevelValues::new(layout, rows.legend()));
            let predictor = match is_mixture {
                true => Predictor::Mixture(
                    &Mixture::of(graph, layout, &parameters),
                    &KnownLevels::new(layout, &table),
                ),
                false => Predictor::Pairwise(&WholeMachine::new(graph, layout, &parameters), layout, &table),
            };
            let fill = |(means, first): (&mut [Vec<f64>], usize)| {
                for (means, row) in means.iter_mut().zip(first..).filter(|_| !run.is_cancelled()) {
                    let (levels, cells) = (predictor.level_shares(row), rows.row_values(row));
                    let unknown =
                        layout.variables.iter().zip(shares).zip(table.known(row)).filter(|own| !own.1);
                    for ((variable, share), _) in unknown {
                        // A row may rule out some levels of a category without naming the right one.
                        let open = || {
                            let all = variable.units.iter().zip(values.means(variable, &levels));
                            all.filter(|own| cells[*own.0].is_nan())
                        };
                        let total: f64 =
                            if variable.is_one_hot() { open().map(|own| own.1).sum() } else { 1.0 };
                        open().for_each(|(&unit, mean)| {
                            means[unit] += share * mean / total.max(f64::MIN_POSITIVE)
                        });
                    }
                }
            };
            let (threads, tasks) =
                (run.threads.min(rows.len().div_ceil(ROWS_PER_TASK)), means.chunks_mut(ROWS_PER_TASK));
            Team::run(threads, || Team::for_each(tasks.zip((0..).step_by(ROWS_PER_TASK)), fill));
        }
        Ok((!run.is_cancelled()).then_some(means))
    }
}

/// A machine, and the rows that it fills.
#[derive(Clone, Copy)]
enum Predictor<'a> {
    Pairwise(&'a WholeMachine, &'a Layout, &'a CompletedRows),
    Mixture(&'a Mixture<'a>, &'a KnownLevels),
}

impl Predictor<'_> {
    /// The probability of each level of the variables that `row` leaves unknown.
    fn level_shares(self, row: usize) -> Vec<f64> {
        match self {
            Self::Pairwise(machine, layout, rows) => {
                machine.mean_field(layout, rows.row(row), rows.known(row))
            }
            Self::Mixture(mixture, rows) => mixture.predict(rows.row(row)),
        }
    }
}

/// For each level, the number that it stands for in the table.
struct LevelValues(Vec<f64>);

impl LevelValues {
    fn new(layout: &Layout, legend: &Legend) -> Self {
        let own = |variable: &Variable| match variable.scale_levels.and(legend.scale(variable.units[0])) {
            Some(scale) => Vec::from_iter(scale.levels.iter().map(|level| level.mean)),
            None => Vec::from_iter((0..variable.levels.len()).map(|level| variable.term(level).1)),
        };
        Self(layout.variables.iter().flat_map(own).collect())
    }

    /// The mean of each of the variable's units, if the levels have these `shares`.
    fn means<'a>(&'a self, variable: &Variable, shares: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let (levels, size) = (variable.levels.clone(), variable.levels.len() / variable.units.len());
        let mean = |(shares, values): (&[f64], &[f64])| {
            let mean: f64 = shares.iter().zip(values).map(|(share, value)| share * value).sum();
            // The shares are rounded, and a mean must not leave the range of the column.
            if let [low, .., high] = *values {
                (mean / shares.iter().sum::<f64>()).max(low).min(high)
            } else {
                mean
            }
        };
        shares[levels.clone()].chunks(size).zip(self.0[levels].chunks(size)).map(mean)
    }
}
