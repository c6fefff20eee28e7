//! Restates a model for the walk. Answers are always checked against the model as it was written.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::precision::{TOLERANCE, decimal_sum, uncertainty, whole_range};
use super::rescale::CoefficientTiers;
use super::{Expression, Model, Row};
use crate::search::Search;

/// A running sum drifts by less than this share of its terms between two refreshes.
const DRIFT: f64 = 256.0 * f64::EPSILON;
/// The widest margin, as a share of a row's smallest coefficient.
const WIDEST_MARGIN: f64 = 0.25;

/// A row as the walk holds it. The expression's constant is in the limits, and is not to be added.
pub(super) struct WorkingRow<'a> {
    pub expression: Cow<'a, Expression>,
    pub low: f64,
    pub high: f64,
    /// How far outside the limits a running sum may lie, for the sake of rounding.
    pub margin: f64,
    pub original: &'a Row,
}

/// Each term once. That rounds, but only if the coefficients have no gap to narrow.
fn with_single_terms(expression: &Expression) -> Cow<'_, Expression> {
    match expression.has_repeats() {
        true => Cow::Owned(expression.combined(|factor| factor)),
        false => Cow::Borrowed(expression),
    }
}

/// The objective that the walk follows, and the sizes of its ordinary terms if it was rescaled.
pub(super) fn objective<'a>(model: &'a Model, bounds: &[(f64, f64)]) -> (Cow<'a, Expression>, Vec<f64>) {
    let objective = match CoefficientTiers::need_products(&model.objective, bounds) {
        true => model.objective.multiplied_out(),
        false => Cow::Borrowed(&model.objective),
    };
    let Some(mut tiers) = CoefficientTiers::of(&objective, bounds) else {
        return (with_single_terms(&model.objective), Vec::new());
    };
    let ordinary = tiers.keep_ordinary_units(&objective);
    (Cow::Owned(tiers.rescale(&objective)), ordinary)
}

impl<'a> WorkingRow<'a> {
    /// `None` if no variable can change the row.
    pub fn new(original: &'a Row, bounds: &[(f64, f64)]) -> Option<Self> {
        let Row { expression, is_whole, .. } = original;
        let is_free = |variable: usize| bounds[variable].0 < bounds[variable].1;
        expression.variables().find(|&variable| is_free(variable))?;
        let (low, high) = (original.low, original.high);
        let (low, high) = if *is_whole { whole_range(low, high) } else { (low, high) };
        let limits = [low, high].map(|limit| expression.constants().map(|constant| -constant).chain([limit]));
        let (expression, [low, high]) = match CoefficientTiers::of(expression, bounds)
            .filter(CoefficientTiers::keeps_order)
        {
            Some(tiers) => {
                (Cow::Owned(tiers.rescale(expression)), limits.map(|at| tiers.rescale_limit(at.collect())))
            }
            None => (with_single_terms(expression), limits.map(decimal_sum)),
        };
        let mut row = Self { expression, low, high, margin: 0.0, original };
        if !is_whole || matches!(row.expression, Cow::Owned(_)) {
            row.margin = row.widest_allowance(bounds);
        }
        Some(row)
    }

    /// What the tolerance and the drift of a running sum may come to, at a point on a limit.
    fn widest_allowance(&self, bounds: &[(f64, f64)]) -> f64 {
        let finite = |limits: [f64; 2]| limits.into_iter().filter(|limit| limit.is_finite());
        let limit = finite([self.low, self.high]).fold(0.0, |size: f64, limit| size.max(limit.abs()));
        let (mut allowance, mut size) = (0.0, limit);
        for (factor, indices) in self.expression.terms() {
            allowance += uncertainty(factor) * indices.reach(bounds);
            size += factor.abs() * indices.reach(bounds);
        }
        let squares = self.expression.reach_of_squares(bounds);
        allowance += 3.0 * TOLERANCE * squares;
        let Row { low, high, expression, .. } = self.original;
        allowance += finite([*low, *high]).chain(expression.constants()).map(uncertainty).sum::<f64>();
        (allowance + DRIFT * size).min(WIDEST_MARGIN * self.expression.coefficient_range().0)
    }
}

/// The bounds to search within, and the point to start from.
pub(super) fn search_space(
    search: &Search<'_, Model>,
    whole: &[RangeInclusive<i64>],
) -> (Vec<RangeInclusive<i64>>, Vec<i64>) {
    let nearest = |bounds: &RangeInclusive<i64>, value: i64| value.clamp(*bounds.start(), *bounds.end());
    let nearest_zero = || whole.iter().map(|each| nearest(each, 0)).collect();
    let start = search.start.map_or_else(nearest_zero, |start| start.values.clone());
    let narrowed = isolated_fixed(search.model, whole, &start);
    // A few isolated variables cost a sweep nothing, a run of no sweeps returns its start, and the
    // answers after the best may differ from it in them.
    let is_worthwhile = 2 * count_free(&narrowed) < count_free(whole)
        && search.options.budget.sweeps != Some(0)
        && search.options.top.is_none();
    let bounds = if is_worthwhile { narrowed } else { whole.to_vec() };
    let start = bounds.iter().zip(start).map(|(bounds, value)| nearest(bounds, value)).collect();
    (bounds, start)
}

/// The bounds, with each isolated variable held at its best value, or at `start` if it costs nothing.
/// A variable is isolated if it is in no row and in no product.
fn isolated_fixed(model: &Model, whole: &[RangeInclusive<i64>], start: &[i64]) -> Vec<RangeInclusive<i64>> {
    let Expression { linear, quadratic, .. } = &model.objective;
    let mut is_isolated = vec![true; model.bounds.len()];
    let in_rows = model.rows.iter().flat_map(|row| row.expression.variables());
    let in_rows = in_rows.chain(model.objective.squared_variables());
    let repeated = linear.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0);
    for variable in in_rows.chain(quadratic.iter().flat_map(|&(i, j, _)| [i, j])).chain(repeated) {
        is_isolated[variable] = false;
    }
    let mut best = start.to_vec();
    for &(variable, factor) in linear {
        let bounds = &whole[variable];
        best[variable] = if model.sense.apply(factor) > 0.0 { *bounds.start() } else { *bounds.end() };
    }
    let narrowed = |at: usize| if is_isolated[at] { best[at]..=best[at] } else { whole[at].clone() };
    (0..best.len()).map(narrowed).collect()
}

fn count_free(bounds: &[RangeInclusive<i64>]) -> usize {
    bounds.iter().filter(|bounds| bounds.start() < bounds.end()).count()
}
