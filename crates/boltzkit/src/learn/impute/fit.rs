//! Chooses the imputer's machines and their blend on hidden cells, and then fits them to all cells.

use super::hidden_cells::HiddenCells;
use super::pairwise::PairwiseFit;
use super::{Imputer, Predictor};
use crate::learn::Data;
use crate::learn::engine::Halted;
use crate::learn::graph::Graph;
use crate::learn::train::completed::CompletedRows;
use crate::learn::train::mixture::{KnownLevels, MOST_EPOCHS, Mixture};
use crate::learn::train::statistics::DataStatistics;
use crate::learn::train::{TrainOptions, machine_shape};
use crate::numeric::{add_scaled, dot};
use crate::potts::Layout;
use crate::run::{Run, Team};
use crate::{Result, Seed, limits};

/// Fewer hidden cells tell no machine from another.
const FEWEST_HIDDEN: usize = 20;
/// The classes of the mixtures that are tried in turn, each with this many rows or more.
const CLASSES: [usize; 7] = [4, 8, 16, 32, 64, 128, 256];
const ROWS_PER_CLASS: f64 = 4.0;
/// Mixtures from different starts err differently, so their mean is better than any. Half of them are compared.
const MIXTURES: u64 = 4;
/// An epoch that adds less than this to the log-likelihood of a cell is the last.
const LEAST_EPOCH_GAIN: f64 = 4e-4;
/// The shares of the squared error that more classes must take away to be a gain, and that mixtures must to be kept.
const LEAST_CLASS_GAIN: f64 = 0.002;
const LEAST_BLEND_GAIN: f64 = 0.005;

/// What every machine is fitted with.
pub(super) struct Table<'a> {
    /// That of the fully visible machine.
    pub graph: &'a Graph,
    pub layout: &'a Layout,
    pub statistics: DataStatistics,
    pub halted: Halted<'a>,
}

pub(super) fn fit(data: &Data, run: &Run) -> Result<Imputer> {
    let (shape, halted) =
        (machine_shape(data, &TrainOptions::default())?.into_levels(), || run.is_cancelled());
    let (graph, layout, seed) = (&shape.graph, shape.layout(), |part| run.seed.child(part));
    let observations = if data.rows.is_counted() { data.rows.total() } else { data.len() as f64 };
    let table = Table {
        graph,
        layout,
        statistics: DataStatistics::new(graph, &data.rows, observations, None),
        halted: &halted,
    };
    let all = CompletedRows::new(graph, layout, &data.rows, 1);
    let (mut rest, mut pairwise, mut chosen) = (all.clone(), PairwiseFit::new(&table, run.seed), None);
    let hidden = HiddenCells::hide(data, layout, &mut rest, &table.statistics.level_shares.0, seed(0));
    if hidden.len() >= FEWEST_HIDDEN && layout.variables.len() > 1 {
        let errors = pairwise.choose_ridge(&rest, &hidden, seed(1));
        chosen = table.choose_mixtures(&KnownLevels::new(layout, &rest), &hidden, &errors, seed(2));
    }
    let (mixtures, shares) = chosen.unwrap_or_else(|| (Vec::new(), vec![0.0; layout.variables.len()]));
    let mut imputer = Imputer {
        networks: vec![shape.network(&pairwise.finish(&all, seed(3)))?],
        shares: vec![shares.iter().map(|share| 1.0 - share).collect()],
    };
    let Some(classes) = mixtures.first().map(|mixture| mixture.classes) else { return Ok(imputer) };
    let shape = machine_shape(data, &TrainOptions { classes: Some(classes), ..TrainOptions::default() })?;
    let (all, starts) =
        (KnownLevels::new(layout, &all), mixtures.into_iter().flat_map(|mixture| [Some(mixture), None]));
    let fitted = Team::map(starts.zip(0..), |(start, index)| {
        table.fit_mixture(&all, start.unwrap_or_else(|| table.seeded(&all, classes, seed(4).child(index))))
    });
    for mixture in fitted {
        imputer.networks.push(shape.network(&mixture.parameters(&shape.graph))?);
        imputer.shares.push(shares.iter().map(|share| share / MIXTURES as f64).collect());
    }
    Ok(imputer)
}

impl<'a> Table<'a> {
    fn seeded(&self, rows: &KnownLevels, classes: usize, seed: Seed) -> Mixture<'a> {
        Mixture::seeded((self.graph, self.layout), (rows, &self.statistics), classes, seed)
    }

    fn fit_mixture(&self, rows: &KnownLevels, mut mixture: Mixture<'a>) -> Mixture<'a> {
        let (mut last, least_gain) =
            (f64::NEG_INFINITY, LEAST_EPOCH_GAIN * self.layout.variables.len() as f64);
        for _ in 0..MOST_EPOCHS {
            match mixture.improve(rows, &self.statistics, self.halted) {
                Some(value) if value - last >= least_gain => last = value,
                _ => break,
            }
        }
        mixture
    }

    /// The mixtures that best correct the `pairwise` errors, and each column's share of them, if any do.
    fn choose_mixtures(
        &self,
        rows: &KnownLevels,
        hidden: &HiddenCells,
        pairwise: &[f64],
        seed: Seed,
    ) -> Option<(Vec<Mixture<'a>>, Vec<f64>)> {
        let fits = |&classes: &usize| {
            classes as f64 * ROWS_PER_CLASS <= self.statistics.observations
                && self.graph.sizes[0] + classes <= limits::LEARNING_UNITS
        };
        let (mut lowest, mut best, mut misses) = (f64::INFINITY, None, 0);
        for classes in CLASSES.into_iter().take_while(|classes| fits(classes) && !(self.halted)()) {
            let fitted = Team::map(0..MIXTURES / 2, |index| {
                let mixture = self
                    .fit_mixture(rows, self.seeded(rows, classes, seed.child(classes as u64).child(index)));
                let errors = hidden.errors(Predictor::Mixture(&mixture, rows));
                (mixture, errors)
            });
            let mut errors = vec![0.0; pairwise.len()];
            fitted.iter().for_each(|own| add_scaled(&mut errors, 1.0 / fitted.len() as f64, &own.1));
            let (shares, error) = hidden.blend(pairwise, &errors);
            misses = if error < (1.0 - LEAST_CLASS_GAIN) * lowest { 0 } else { misses + 1 };
            if error < lowest {
                (lowest, best) = (error, Some((fitted.into_iter().map(|own| own.0).collect(), shares)));
            }
            if misses > 1 {
                break;
            }
        }
        best.filter(|_| lowest < (1.0 - LEAST_BLEND_GAIN) * dot::<4>(pairwise, pairwise))
    }
}
