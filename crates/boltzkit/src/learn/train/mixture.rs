//! A machine whose hidden units are the levels of one category: a mixture, or latent class model.
//!
//! It is fitted by expectation–maximisation (Dempster, Laird and Rubin, 1977), with the unknown
//! cells summed over. Each class has one weight for each unit, so an ordered unit has a mean of its
//! own in each class, and a shape that all classes share. The classes lie in the lanes of vectors.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::completed::CompletedRows;
use super::statistics::DataStatistics;
use crate::Seed;
use crate::exact::normalize;
use crate::learn::engine::Halted;
use crate::learn::engine::vector::{Entry, LANES, Lanes, Matrix, add_rows, at, at_mut, choose, exp, ln};
use crate::learn::graph::{Graph, HIDDEN};
use crate::mcmc::resample;
use crate::potts::{Layout, Variable};
use crate::run::Team;

pub(in crate::learn) const MOST_EPOCHS: usize = 200;
/// Each class has this many rows more, which are spread over an ordered unit's levels as all rows are.
const ORDERED_PRIOR: f64 = 0.15;
/// The same for a bit or a category.
const CATEGORY_PRIOR: f64 = 1.0;
/// The rounds that fit an ordered unit to the classes: from nothing, and after an epoch.
const FIRST_ROUNDS: usize = 12;
const ROUNDS: usize = 2;
/// The rows are counted in this many pieces at most, each with this many rows at least.
const MOST_PIECES: usize = 32;
const FEWEST_ROWS: usize = 2048;
/// Added to the variance of the scores in a class.
const LEAST_SPREAD: f32 = 1e-4;
/// A step that loses more than rounding could is cut to this share, so many times at most.
const ROUNDING: f32 = 1e-3;
const BACKTRACKING: f32 = 0.25;
const MOST_CUTS: usize = 10;
/// The log-weight of a lane that holds no class.
const NO_CLASS: f32 = -1e30;
/// At first a row goes to the nearest class, by a log-weight of this times its squared distance.
const NEARNESS: f64 = -1000.0;

/// The known cells of some rows, as places among the levels of all variables.
pub(in crate::learn) struct KnownLevels {
    entries: Vec<Entry>,
    starts: Vec<usize>,
    shares: Vec<f64>,
}

impl KnownLevels {
    pub fn new(layout: &Layout, rows: &CompletedRows) -> Self {
        let (mut entries, mut starts) = (Vec::new(), vec![0]);
        for row in 0..rows.len() {
            let cells = layout.variables.iter().zip(rows.row(row)).zip(rows.known(row)).filter(|own| *own.1);
            entries.extend(
                cells.map(|((variable, &level), _)| (variable.levels.start as u32 + u32::from(level), 1.0)),
            );
            starts.push(entries.len());
        }
        Self { entries, starts, shares: rows.shares.clone() }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

/// In class k, a level's log-weight is its bias plus its score times the k-th weight of its unit.
#[derive(Clone)]
pub(in crate::learn) struct Mixture<'a> {
    /// The visible variables.
    variables: &'a [Variable],
    pub classes: usize,
    biases: Vec<f32>,
    /// A row for each visible unit.
    weights: Matrix,
    /// For each variable, the logarithm of its total weight, and for each level, that of its probability.
    log_totals: Matrix,
    logs: Matrix,
    log_shares: Vec<Lanes>,
}

/// The share of the rows in each class, and of those with each level in each class.
struct ClassCounts {
    classes: Vec<Lanes>,
    levels: Matrix,
    log_likelihood: f64,
}

impl<'a> Mixture<'a> {
    /// Classes that are all alike, over the variables of `layout` that are visible in `graph`.
    fn blank(graph: &Graph, layout: &'a Layout, classes: usize) -> Self {
        let variables = &layout.variables[..layout.variables.partition_point(|own| !graph.is_hidden(own))];
        let levels = variables.last().map_or(0, |last| last.levels.end);
        let [weights, log_totals, logs] =
            [graph.sizes[0], variables.len(), levels].map(|rows| Matrix::zeros(rows, classes));
        let mut log_shares = vec![Lanes([NO_CLASS; LANES]); classes.div_ceil(LANES)];
        (0..classes).for_each(|class| *at_mut(&mut log_shares, class) = 0.0);
        Self { variables, classes, biases: vec![0.0; levels], weights, log_totals, logs, log_shares }
    }

    /// The mixture that a machine with classes is.
    pub fn of(graph: &Graph, layout: &'a Layout, parameters: &[f64]) -> Self {
        let (mut mixture, hidden) = (Self::blank(graph, layout, graph.sizes[HIDDEN]), graph.layer(HIDDEN));
        for (unit, class, place) in graph.weights() {
            *at_mut(mixture.weights.row_mut(unit), class - hidden.start) = parameters[place] as f32;
        }
        for variable in mixture.variables {
            for (level, bias) in mixture.biases[variable.levels.clone()].iter_mut().enumerate() {
                let (unit, score) = variable.term(level);
                let own =
                    variable.scale_levels.map(|first| parameters[graph.level_places().start + first + level]);
                *bias = (parameters[unit] * score + own.unwrap_or(0.0)) as f32;
            }
        }
        dispatch!(Level::new(), simd => tabulate(simd, &mut mixture));
        let mut logs = Vec::from_iter(
            hidden.enumerate().map(|(class, slot)| parameters[slot] + mixture.log_total(class)),
        );
        mixture.set_shares(&mut logs);
        mixture
    }

    /// Each row goes to the nearest of some rows that are drawn at random, one for each class.
    pub fn seeded(
        (graph, layout): (&Graph, &'a Layout),
        (rows, statistics): (&KnownLevels, &DataStatistics),
        classes: usize,
        seed: Seed,
    ) -> Self {
        let (mut mixture, level_shares) = (Self::blank(graph, layout, classes), &statistics.level_shares.0);
        let chosen = resample::offspring(&rows.shares, classes, &mut seed.stream());
        let centres = (0..).zip(chosen).flat_map(|(row, times)| std::iter::repeat_n(rows.row(row), times));
        for (class, centre) in centres.enumerate() {
            let mut known = centre.iter().map(|entry| entry.0 as usize).peekable();
            for variable in mixture.variables {
                let own = known.next_if(|level| variable.levels.contains(level));
                let share = |level: usize| own.map_or(level_shares[level], |own| f64::from(own == level));
                let mean: f64 = variable
                    .levels
                    .clone()
                    .zip(&variable.scores)
                    .map(|(level, score)| share(level) * score)
                    .sum();
                let length: f64 = variable.levels.clone().map(|level| share(level).powi(2)).sum();
                for (at, level) in variable.levels.clone().enumerate() {
                    let square = variable
                        .scores
                        .get(at)
                        .map_or(1.0 - 2.0 * share(level) + length, |score| (score - mean).powi(2));
                    *at_mut(mixture.logs.row_mut(level), class) = (NEARNESS * square) as f32;
                }
            }
        }
        if let Some(counts) = mixture.expect(rows, &|| false) {
            mixture.maximize(counts, statistics, FIRST_ROUNDS);
        }
        mixture
    }

    /// Its parameters in `graph`, which has as many hidden units as it has classes.
    pub fn parameters(&self, graph: &Graph) -> Vec<f64> {
        let (mut parameters, hidden) = (vec![0.0; graph.parameters()], graph.layer(HIDDEN));
        for (class, slot) in hidden.clone().enumerate() {
            parameters[slot] = f64::from(at(&self.log_shares, class)) - self.log_total(class);
        }
        for (unit, class, place) in graph.weights() {
            parameters[place] = at(self.weights.row(unit), class - hidden.start).into();
        }
        for variable in self.variables {
            for (level, &bias) in self.biases[variable.levels.clone()].iter().enumerate() {
                let (unit, score) = variable.term(level);
                match variable.scale_levels {
                    Some(first) => parameters[graph.level_places().start + first + level] = bias.into(),
                    None => parameters[unit] += f64::from(bias) * score,
                }
            }
        }
        parameters
    }

    /// Makes one epoch, and returns the mean log-likelihood before it. None if it was halted.
    pub fn improve(
        &mut self,
        rows: &KnownLevels,
        statistics: &DataStatistics,
        halted: Halted,
    ) -> Option<f64> {
        let counts = self.expect(rows, halted)?;
        let log_likelihood = counts.log_likelihood;
        self.maximize(counts, statistics, ROUNDS);
        Some(log_likelihood)
    }

    /// The probability of each level of the variables that are not among the `known` levels of a row.
    pub fn predict(&self, known: &[Entry]) -> Vec<f64> {
        dispatch!(Level::new(), simd => predict(simd, self, known))
    }

    fn log_total(&self, class: usize) -> f64 {
        (0..self.variables.len()).map(|variable| f64::from(at(self.log_totals.row(variable), class))).sum()
    }

    fn set_shares(&mut self, log_weights: &mut [f64]) {
        let total = normalize(&mut log_weights.to_vec());
        (0..self.classes)
            .for_each(|class| *at_mut(&mut self.log_shares, class) = (log_weights[class] - total) as f32);
    }

    fn expect(&self, rows: &KnownLevels, halted: Halted) -> Option<ClassCounts> {
        let count = rows.shares.len();
        let pieces = (count / FEWEST_ROWS).clamp(1, MOST_PIECES);
        let pieces = 1 << pieces.ilog2();
        let counted = Team::map(0..pieces, |piece| {
            let own = piece * count / pieces..(piece + 1) * count / pieces;
            dispatch!(Level::new(), simd => count_rows(simd, self, rows, own, halted))
        });
        counted.into_iter().reduce(|all, piece| {
            let (mut all, piece) = (all?, piece?);
            all.levels.add_scaled(1.0, &piece.levels);
            all.classes.iter_mut().zip(&piece.classes).for_each(|(total, own)| total.add_scaled(1.0, own));
            Some(ClassCounts { log_likelihood: all.log_likelihood + piece.log_likelihood, ..all })
        })?
    }

    fn maximize(&mut self, mut counts: ClassCounts, statistics: &DataStatistics, rounds: usize) {
        let one_row = 1.0 / statistics.observations;
        let log_count = |class| libm::log(f64::from(at(&counts.classes, class)) + ORDERED_PRIOR * one_row);
        self.set_shares(&mut Vec::from_iter((0..self.classes).map(log_count)));
        for variable in self.variables {
            let prior =
                one_row * if variable.scale_levels.is_some() { ORDERED_PRIOR } else { CATEGORY_PRIOR };
            for level in variable.levels.clone() {
                let added = Lanes([(prior * statistics.level_shares.0[level]).max(1e-20) as f32; LANES]);
                counts.levels.row_mut(level).iter_mut().for_each(|count| count.add_scaled(1.0, &added));
            }
            match variable.scale_levels {
                Some(_) => {
                    dispatch!(Level::new(), simd => fit_ordered(simd, self, variable, &counts.levels, rounds))
                }
                None => dispatch!(Level::new(), simd => fit_category(simd, self, variable, &counts.levels)),
            }
        }
        dispatch!(Level::new(), simd => tabulate(simd, self));
    }

    /// `values` in the lanes of a vector that hold a class, and 0 in the others.
    #[inline(always)]
    fn of_classes<S: Simd>(&self, vector: usize, values: f32x16<S>) -> f32x16<S> {
        choose((1 << LANES.min(self.classes - vector * LANES)) - 1, values, 0.0)
    }

    #[inline(always)]
    fn log_weight<S: Simd>(&self, simd: S, variable: &Variable, level: usize, vector: usize) -> f32x16<S> {
        let (unit, score) = variable.term(level);
        self.weights.row(unit)[vector].load(simd) * score as f32 + self.biases[variable.levels.start + level]
    }

    /// Writes the weights of a variable's levels in one vector of classes. Returns their total, and the
    /// logarithm of the unit that they are in.
    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        simd: S,
        variable: &Variable,
        vector: usize,
        weights: &mut [Lanes],
    ) -> [f32x16<S>; 2] {
        let (mut peak, mut total) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, 0.0));
        for (level, weight) in weights.iter_mut().enumerate() {
            weight.store(self.log_weight(simd, variable, level, vector));
            peak = peak.max(weight.load(simd));
        }
        for weight in weights {
            weight.store(exp(weight.load(simd) - peak));
            total += weight.load(simd);
        }
        [total, peak]
    }

    /// Writes each class's probability given the `known` levels, and returns their log-likelihood.
    #[inline(always)]
    fn posterior<S: Simd>(&self, simd: S, known: &[Entry], shares: &mut [Lanes]) -> f32 {
        shares.copy_from_slice(&self.log_shares);
        add_rows(simd, shares, &self.logs, known);
        let (mut peak, mut total) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, 0.0));
        for log in shares.iter() {
            peak = peak.max(log.load(simd));
        }
        let peak = peak.reduce_max();
        for share in shares.iter_mut() {
            share.store(exp(share.load(simd) - peak));
            total += share.load(simd);
        }
        let total = total.reduce_sum();
        for share in shares {
            share.store(share.load(simd) * total.recip());
        }
        peak + libm::logf(total)
    }
}

/// Brings the logarithms of the levels' probabilities up to date.
#[simd]
fn tabulate<S: Simd>(simd: S, mixture: &mut Mixture) {
    let mut weights = Vec::new();
    for (place, variable) in mixture.variables.iter().enumerate() {
        weights.resize(variable.levels.len(), Lanes::default());
        for vector in 0..mixture.log_shares.len() {
            let [total, peak] = mixture.weigh(simd, variable, vector, &mut weights);
            let log_total = peak + ln(total);
            mixture.log_totals.row_mut(place)[vector].store(log_total);
            for (level, row) in variable.levels.clone().enumerate() {
                let log = mixture.log_weight(simd, variable, level, vector) - log_total;
                mixture.logs.row_mut(row)[vector].store(log);
            }
        }
    }
}

#[simd]
fn count_rows<S: Simd>(
    simd: S,
    mixture: &Mixture,
    rows: &KnownLevels,
    own: std::ops::Range<usize>,
    halted: Halted<'_>,
) -> Option<ClassCounts> {
    let (mut classes, mut levels) =
        (Lanes::zeros(mixture.classes), Matrix::zeros(mixture.biases.len(), mixture.classes));
    let (mut shares, mut log_likelihood) = (classes.clone(), 0.0);
    for row in own {
        if row % 256 == 0 && halted() {
            return None;
        }
        log_likelihood += rows.shares[row] * f64::from(mixture.posterior(simd, rows.row(row), &mut shares));
        for (vector, (share, total)) in shares.iter().zip(&mut classes).enumerate() {
            // Most rows of a large mixture are in few of its classes.
            if share.load(simd).simd_gt(1e-6).to_bitmask() == 0 {
                continue;
            }
            let share = share.load(simd) * rows.shares[row] as f32;
            total.store(total.load(simd) + share);
            for &(level, _) in rows.row(row) {
                let count = &mut levels.row_mut(level as usize)[vector];
                count.store(count.load(simd) + share);
            }
        }
    }
    Some(ClassCounts { classes, levels, log_likelihood })
}

/// A bit's weight is its log-odds, and a category's are its logarithms.
#[simd]
fn fit_category<S: Simd>(simd: S, mixture: &mut Mixture, variable: &Variable, counts: &Matrix) {
    mixture.biases[variable.levels.clone()].fill(0.0);
    for (level, row) in variable.levels.clone().enumerate() {
        let own = counts.row(row).iter().zip(counts.row(variable.levels.start));
        for (weight, (count, first)) in mixture.weights.row_mut(variable.term(level).0).iter_mut().zip(own) {
            weight.store(ln(count.load(simd) / first.load(simd)));
        }
    }
}

/// The total of the levels' `weights`, and the mean and the variance of their `scores`.
#[inline(always)]
fn moments<S: Simd>(simd: S, scores: &[f64], weights: &[Lanes]) -> [f32x16<S>; 3] {
    let [mut total, mut sum, mut squares] = [f32x16::splat(simd, 0.0); 3];
    for (weight, &score) in weights.iter().zip(scores) {
        (total, sum) = (total + weight.load(simd), sum + weight.load(simd) * score as f32);
    }
    let mean = sum / total;
    for (weight, &score) in weights.iter().zip(scores) {
        squares += weight.load(simd) * (mean - score as f32) * (mean - score as f32);
    }
    [total, mean, squares / total + LEAST_SPREAD]
}

/// Newton steps for each class's mean and for the spread about it, and then proportional fitting of the levels.
///
/// A rare level with a far score makes a Newton step much too long, so each is cut until it gains.
#[simd]
fn fit_ordered<S: Simd>(simd: S, mixture: &mut Mixture, variable: &Variable, counts: &Matrix, rounds: usize) {
    let (scores, unit, zero) = (&variable.scores, variable.units[0], f32x16::splat(simd, 0.0));
    let [mut weights, mut counted, mut expected] = [(); 3].map(|()| vec![Lanes::default(); scores.len()]);
    let mut wanted = Vec::new();
    for vector in 0..mixture.log_shares.len() {
        for ((weight, counted), row) in weights.iter_mut().zip(&mut counted).zip(variable.levels.clone()) {
            *weight = counts.row(row)[vector];
            counted.store(counted.load(simd) + mixture.of_classes(vector, weight.load(simd)));
        }
        let [total, mean, spread] = moments(simd, scores, &weights);
        wanted.push([mixture.of_classes(vector, total), mean, spread]);
    }
    let mut log_totals = vec![zero; wanted.len()];
    for _ in 0..rounds {
        let mut spreads = [zero; 3];
        for (vector, &[total, mean, spread]) in wanted.iter().enumerate() {
            let [sum, peak] = mixture.weigh(simd, variable, vector, &mut weights);
            let ([_, own_mean, own_spread], before) =
                (moments(simd, scores, &weights), mixture.weights.row(unit)[vector].load(simd));
            // Where a class sits on one level, a full step would throw it far past its mean.
            let (miss, log_total) = (mean - own_mean, peak + ln(sum));
            let mut step = miss / (own_spread + miss * miss * 0.5);
            for _ in 0..MOST_CUTS {
                mixture.weights.row_mut(unit)[vector].store(before + step);
                let [sum, peak] = mixture.weigh(simd, variable, vector, &mut weights);
                log_totals[vector] = peak + ln(sum);
                let loses = (step * mean + log_total - log_totals[vector]).simd_lt(-ROUNDING);
                if loses.to_bitmask() == 0 {
                    break;
                }
                step = loses.select(step * BACKTRACKING, step);
            }
            spreads = [spreads[0] + total, spreads[1] + total * spread, spreads[2] + total * own_spread];
        }
        // Fitting the levels alone would take thousands of rounds to sharpen the classes.
        let total = spreads[0].reduce_sum();
        let (aim, own) = (total / spreads[1].reduce_sum(), total / spreads[2].reduce_sum());
        let mut sharpening = (aim - own).max(-0.5 * own).min(own) * if scores.len() > 2 { 0.7 } else { 0.0 };
        let mut applied = 0.0;
        for _ in 0..MOST_CUTS {
            let (change, mut gains) = (sharpening - std::mem::replace(&mut applied, sharpening), zero);
            for (bias, score) in mixture.biases[variable.levels.clone()].iter_mut().zip(scores) {
                *bias -= change * (score * score / 2.0) as f32;
            }
            expected.fill(Lanes::default());
            for (vector, &[total, mean, spread]) in wanted.iter().enumerate() {
                let weight = &mut mixture.weights.row_mut(unit)[vector];
                weight.store(weight.load(simd) + mean * change);
                let [sum, peak] = mixture.weigh(simd, variable, vector, &mut weights);
                gains += total
                    * ((mean * mean - spread + LEAST_SPREAD) * (sharpening / 2.0) + log_totals[vector]
                        - peak
                        - ln(sum));
                let factor = total / sum;
                for (expected, weight) in expected.iter_mut().zip(&weights) {
                    expected.store(expected.load(simd) + weight.load(simd) * factor);
                }
            }
            if gains.reduce_sum() >= -ROUNDING * total {
                break;
            }
            sharpening *= BACKTRACKING;
        }
        for ((bias, counted), expected) in
            mixture.biases[variable.levels.clone()].iter_mut().zip(&counted).zip(&expected)
        {
            *bias += libm::logf(counted.load(simd).reduce_sum() / expected.load(simd).reduce_sum())
                .clamp(-3.0, 3.0);
        }
    }
}

#[simd]
fn predict<S: Simd>(simd: S, mixture: &Mixture, known: &[Entry]) -> Vec<f64> {
    let (mut classes, mut shares) = (Lanes::zeros(mixture.classes), vec![0.0; mixture.biases.len()]);
    mixture.posterior(simd, known, &mut classes);
    let mut known = known.iter().map(|entry| entry.0 as usize).peekable();
    for variable in mixture.variables {
        if known.next_if(|level| variable.levels.contains(level)).is_some() {
            continue;
        }
        for level in variable.levels.clone() {
            let mut sum = f32x16::splat(simd, 0.0);
            for (class, log) in classes.iter().zip(mixture.logs.row(level)) {
                sum += class.load(simd) * exp(log.load(simd));
            }
            shares[level] = sum.reduce_sum().into();
        }
    }
    shares
}
