//! A constraint as a squared penalty, and its removal from a QUBO.

use crate::{Network, NetworkBuilder, View};

/// Two coefficients that differ by no more than this share were the same before rounding.
const ROUNDING: f64 = 1e-12;

/// `weight·(s − low)·(s − high)`, where s is the sum of the terms. The limits are equal, or 1 apart.
pub(super) struct SquaredPenalty {
    pub terms: Vec<(usize, f64)>,
    pub low: f64,
    pub high: f64,
    pub weight: f64,
}

pub(super) fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= ROUNDING * a.abs().max(b.abs())
}

/// The energy of `qubo` less the `penalties`. A term that cancels but for rounding is dropped.
pub(super) fn subtract<'a>(
    qubo: Network,
    penalties: impl IntoIterator<Item = &'a SquaredPenalty>,
) -> Option<Network> {
    let (mut builder, mut rows_of) =
        (NetworkBuilder::new(View::Qubo, qubo.len()).ok()?, vec![Vec::new(); qubo.len()]);
    builder.add_constant(qubo.offset()).ok()?;
    for penalty in penalties {
        builder.add_constant(-penalty.weight * penalty.low * penalty.high).ok()?;
        penalty.terms.iter().for_each(|&(unit, factor)| rows_of[unit].push((penalty, factor)));
    }
    if rows_of.iter().all(Vec::is_empty) {
        return Some(qubo);
    }
    // Each term of one row of the matrix: its value, and the size of what was added up in it.
    let (mut sums, mut touched) = (vec![(0.0, 0.0); qubo.len()], Vec::new());
    for (unit, rows) in rows_of.iter().enumerate() {
        let mut add = |other: usize, value: f64| {
            let (sum, size) = &mut sums[other];
            touched.extend((*size == 0.0).then_some(other));
            (*sum, *size) = (*sum + value, *size + value.abs());
        };
        add(unit, qubo.thresholds()[unit]);
        qubo.row(unit).after(unit).iter().for_each(|(other, weight)| add(other, -weight));
        for &(&SquaredPenalty { ref terms, low, high, weight }, factor) in rows {
            add(unit, -weight * factor * (factor - low - high));
            let later = terms.iter().filter(|term| term.0 > unit);
            later.for_each(|&(other, theirs)| add(other, -2.0 * weight * factor * theirs));
        }
        for other in touched.drain(..) {
            let (sum, size) = std::mem::take(&mut sums[other]);
            if sum.abs() > ROUNDING / 100.0 * size {
                builder.add(unit, other, sum).ok()?;
            }
        }
    }
    // These are the small costs that were added to a huge penalty.
    for (i, j, value) in qubo.remainders() {
        builder.add(i, j, qubo.sense().apply(value)).ok()?;
    }
    Some(builder.build())
}
