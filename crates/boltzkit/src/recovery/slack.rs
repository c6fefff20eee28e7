//! Finds the inequalities that a QUBO states with slack bits.
//!
//! A slack bit is in one square and has no cost. So the bit that is worth 1 has the link 2·P·a to each
//! variable of the row, and the linear term P·(1 − 2·b). Once P is known, the whole row follows.

use super::square::{SquaredPenalty, is_near};
use crate::Network;

pub(super) struct SlackRow {
    /// It includes the slack bits.
    pub penalty: SquaredPenalty,
    /// The slack bits with their worths, the largest first. They can make up any whole amount to their sum.
    pub bits: Vec<(usize, f64)>,
}

impl SlackRow {
    pub fn range(&self) -> f64 {
        self.bits.iter().map(|bit| bit.1).sum()
    }

    /// Sets the slack bits, which must be off, to make up what the other variables leave.
    pub fn fill(&self, state: &mut [bool]) {
        let used: f64 = self.penalty.terms.iter().filter(|term| state[term.0]).map(|term| term.1).sum();
        let mut left = self.penalty.high - used;
        for &(unit, worth) in &self.bits {
            state[unit] = worth <= left;
            left -= if state[unit] { worth } else { 0.0 };
        }
    }
}

pub(super) fn find(qubo: &Network) -> Vec<SlackRow> {
    let degrees: Vec<usize> = (0..qubo.len()).map(|unit| qubo.row(unit).iter().count()).collect();
    let (costs, mut is_slack, mut rows) = (qubo.thresholds(), vec![false; qubo.len()], Vec::new());
    for unit in (0..qubo.len()).filter(|&unit| degrees[unit] >= 2) {
        if is_slack[unit] {
            continue;
        }
        // A second bit, worth 2 or 1, gives P by its link. It has the same neighbours, and a cost to match.
        let by_second_bit =
            qubo.row(unit).iter().filter(|link| link.1 < 0.0 && degrees[link.0] == degrees[unit]);
        let by_second_bit = by_second_bit.filter_map(|(other, weight)| match () {
            () if is_near(costs[other], 2.0 * costs[unit] - weight / 2.0) => Some((other, -weight / 4.0)),
            () => is_near(costs[other], costs[unit]).then_some((other, -weight / 2.0)),
        });
        // A row with one slack bit has coefficients of ±1, and each link among its variables matches too.
        let alone = qubo.row(unit).iter().map(|(other, weight)| (other, weight.abs() / 2.0)).take(1);
        let is_lone = || qubo.row(unit).iter().all(|(other, _)| degrees[other] > degrees[unit]);
        let mut guesses = by_second_bit.take(4).chain(alone.filter(|_| is_lone()));
        let row = guesses.find_map(|(witness, weight)| row_of(qubo, &degrees, unit, witness, weight));
        if let Some(row) = row.filter(|row| row.penalty.terms.iter().all(|term| !is_slack[term.0])) {
            row.bits.iter().for_each(|bit| is_slack[bit.0] = true);
            rows.push(row);
        }
    }
    rows
}

/// The row in which `unit` is the slack bit of worth 1, if the penalty's `weight` gives whole numbers
/// and explains the links of `witness` within the row.
fn row_of(qubo: &Network, degrees: &[usize], unit: usize, witness: usize, weight: f64) -> Option<SlackRow> {
    let whole = |value: f64| {
        Some(value.round()).filter(|whole| (value - whole).abs() <= 1e-12 * value.abs().max(1e3))
    };
    let limit = whole((1.0 - qubo.thresholds()[unit] / weight) / 2.0)?;
    let factor_of = |link: f64| whole(-link / (2.0 * weight)).filter(|&factor| factor != 0.0);
    let explains = |member: usize, factor: f64| {
        let mut others = qubo.row(unit).iter().filter(|link| link.0 != member);
        others.all(|(other, link)| is_near(qubo.row(member).weight(other), link * factor))
    };
    if !explains(witness, factor_of(qubo.row(unit).weight(witness))?) {
        return None;
    }
    let others = qubo.row(unit).iter().map(|(other, link)| Some((other, factor_of(link)?)));
    let terms: Vec<(usize, f64)> = others.chain([Some((unit, 1.0))]).collect::<Option<_>>()?;
    let is_bit = |&(member, factor): &(usize, f64)| {
        let has_no_cost = is_near(qubo.thresholds()[member], weight * factor * (factor - 2.0 * limit));
        member == unit
            || (factor > 0.0 && degrees[member] == degrees[unit] && has_no_cost && explains(member, factor))
    };
    let mut bits: Vec<(usize, f64)> = terms.iter().copied().filter(is_bit).collect();
    bits.sort_by(|a, b| a.1.total_cmp(&b.1));
    // A bit that would leave a gap in the amounts stays an ordinary variable.
    let mut range = 0.0;
    bits.retain(|bit| (bit.1 <= range + 1.0).then(|| range += bit.1).is_some());
    bits.reverse();
    let is_row = bits.len() < terms.len();
    is_row.then_some(SlackRow { penalty: SquaredPenalty { terms, low: limit, high: limit, weight }, bits })
}
