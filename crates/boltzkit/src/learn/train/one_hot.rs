//! Runs of columns of bits in which exactly one is on: categories that were written one-hot.
//!
//! Chains that flip single bits hardly move among their levels. So they are learned as categories, and
//! the network of bits gets weights that keep one bit of each run on.

use std::ops::Range;

use super::{Estimator, Rule, TrainOptions};
use crate::learn::Data;
use crate::learn::bits;
use crate::learn::graph::Graph;
use crate::learn::rows::Rows;
use crate::learn::shape::Architecture;
use crate::{Category, Legend};

/// A state that breaks a run is less likely than one row by a further factor of e to this power.
const MARGIN: f64 = 5.0;

/// The runs that a machine keeps, and the nats by which a state that breaks one is less likely at least.
pub(in crate::learn) struct OneHotRuns {
    runs: Vec<Range<usize>>,
    penalty: f64,
}

impl OneHotRuns {
    /// The runs of all given rows, if they hold most of the columns and the options leave the machine to us.
    pub(super) fn find(data: &Data, options: &TrainOptions) -> Option<Self> {
        let TrainOptions { estimator, rule, start, links, batch, learning_rate, l1, .. } = options;
        let is_free = (*estimator, *rule) == (Estimator::Auto, Rule::Auto)
            && (start.is_none()
                && links.is_none()
                && batch.is_none()
                && learning_rate.is_none()
                && l1.is_none())
            && (options.outputs.is_empty() && !options.hold_thresholds);
        let tables = Vec::from_iter(options.valid.iter().chain([data]).map(|data| &data.rows));
        if !is_free || tables.iter().any(|rows| rows.has_unknown()) {
            return None;
        }
        let (mut runs, mut first) = (Vec::new(), 0);
        while first < data.width() {
            let end = end_of_run(&tables, first);
            runs.extend(end.map(|end| first..end).filter(|run| run.len() > 1));
            first = end.unwrap_or(first + 1);
        }
        let covered: usize = runs.iter().map(Range::len).sum();
        (2 * covered >= data.width()).then(|| Self { runs, penalty: libm::log(data.rows.total()) + MARGIN })
    }

    /// The fully visible machine of bits `shape`, with the runs as its categories.
    pub(super) fn applied_to(self, shape: Architecture) -> Architecture {
        let width = shape.graph.sizes[0];
        let mut partners = Vec::from_iter(1..=width);
        self.runs.iter().for_each(|run| partners[run.clone()].fill(run.end));
        let category = |run: &Range<usize>| Category {
            column: String::new(),
            levels: vec![String::new(); run.len()],
            units: run.clone().collect(),
        };
        let legend = Legend { categories: self.runs.iter().map(category).collect(), ..Legend::default() };
        let links = (0..width).flat_map(|i| (partners[i]..width).map(move |j| (i, j)));
        shape.with_runs(Graph::new([width, 0], links, []).with_levels(&legend), self)
    }

    /// Lowers the `thresholds` of each run until one of its bits is on whatever the other bits are, and
    /// returns the links that keep a second one off. The states with one bit on keep their odds.
    pub fn bind(
        &self,
        graph: &Graph,
        parameters: &[f64],
        thresholds: &mut [f64],
    ) -> Vec<(usize, usize, f64)> {
        let extreme_field = |unit: usize, side: fn(f64, f64) -> f64| {
            graph
                .neighbours(unit)
                .fold(parameters[unit], |field, (_, place)| field + side(parameters[place], 0.0))
        };
        let mut links = Vec::new();
        for run in &self.runs {
            let [lowest, highest] = [f64::min, f64::max]
                .map(|side| run.clone().map(|unit| extreme_field(unit, side)).fold(f64::MIN, f64::max));
            thresholds[run.clone()].iter_mut().for_each(|threshold| *threshold -= self.penalty - lowest);
            let weight = lowest - highest - 2.0 * self.penalty;
            links.extend(run.clone().flat_map(|i| (i + 1..run.end).map(move |j| (i, j, weight))));
        }
        links
    }
}

/// The end of the shortest run from `first` in which every row has exactly one bit on, if there is one.
fn end_of_run(tables: &[&Rows], first: usize) -> Option<usize> {
    let (mut last_on, mut earliest_second) = (first, usize::MAX);
    for rows in tables {
        for row in 0..rows.len() {
            let mut on = bits::ones(&rows.on(row)[first / 64..])
                .map(|at| at + first / 64 * 64)
                .skip_while(|&unit| unit < first);
            (last_on, earliest_second) =
                (last_on.max(on.next()?), earliest_second.min(on.next().unwrap_or(usize::MAX)));
            if earliest_second <= last_on {
                return None;
            }
        }
    }
    Some(last_on + 1)
}
