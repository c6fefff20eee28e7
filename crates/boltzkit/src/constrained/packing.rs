//! Models whose rows only forbid pairs, such as independent sets and vertex covers.
//!
//! The network solver lowers such penalties to just enough, and is then faster than any move on rows.

use std::ops::RangeInclusive;

use super::{Model, Row, Solution};
use crate::search::Search;
use crate::solve::search_on;
use crate::{NetworkBuilder, Result, SolveOptions, View};

pub(super) struct ForbiddenPairs {
    pairs: Vec<(usize, usize)>,
    /// The value that the two variables of a pair may not both have.
    value: i64,
}

impl ForbiddenPairs {
    pub fn find(search: &Search<'_, Model>, bounds: &[RangeInclusive<i64>]) -> Option<Self> {
        let model = search.model;
        let is_default = !search.asks_for_anneal() && search.options.top.is_none() && search.start.is_none();
        (is_default && model.objective.is_linear() && bounds.iter().all(|each| *each == (0..=1)))
            .then_some(())?;
        let mut point = vec![0; bounds.len()];
        let mut rows = model.rows.iter().map(|row| forbidden_pair(row, &mut point)).peekable();
        let value = rows.peek()?.as_ref()?.1;
        let pairs =
            rows.map(|row| row.filter(|row| row.1 == value).map(|row| row.0)).collect::<Option<_>>()?;
        Some(Self { pairs, value })
    }

    /// Solves a QUBO whose variables are 1 where the model's have the forbidden value.
    pub fn search(&self, search: &Search<'_, Model>) -> Result<Solution> {
        let model = search.model;
        let (mut builder, mut stakes) =
            (NetworkBuilder::new(View::Qubo, model.bounds.len())?, vec![0.0; model.bounds.len()]);
        builder.sense(model.sense);
        for constant in model.objective.constants() {
            builder.add_constant(constant)?;
        }
        for &(index, factor) in &model.objective.linear {
            stakes[index] += factor.abs();
            match self.value {
                1 => builder.add(index, index, factor)?,
                _ => builder.add(index, index, -factor)?.add_constant(factor)?,
            };
        }
        for &(i, j) in &self.pairs {
            builder.add(i, j, model.sense.apply(2.0 * f64::max(stakes[i], stakes[j])))?;
        }
        let network = builder.build();
        let answer = |found: &crate::Answer| {
            let mut taken: Vec<bool> = found.state.iter().map(|&value| value > 0).collect();
            // A pair is left in conflict only if that is free, or the run was cut short.
            self.pairs.iter().for_each(|&(i, j)| taken[i] &= !taken[j]);
            model.answer(
                taken.into_iter().map(|taken| if taken { self.value } else { 1 - self.value }).collect(),
            )
        };
        let found = search.delegate(&network, SolveOptions::default(), answer, |own| search_on(None, own))?;
        Ok(found.map(|found| answer(&found)))
    }
}

/// The two variables of `row` and the value that they may not both have, if it forbids nothing else.
fn forbidden_pair(row: &Row, point: &mut [i64]) -> Option<((usize, usize), i64)> {
    let &[(i, _), (j, _)] = &row.expression.linear[..] else { return None };
    (i != j && row.expression.is_linear()).then_some(())?;
    let mut broken = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter(|&values| {
        (point[i], point[j]) = values;
        row.violation(point) > 0.0
    });
    let (first, second) = broken.next()?;
    (first == second && broken.next().is_none()).then_some(((i, j), first))
}
