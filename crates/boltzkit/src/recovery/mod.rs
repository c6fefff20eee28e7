//! Recovers the constraints that a QUBO states as penalties, and searches without the penalties.
//!
//! A penalty is a square, P·(Σ a·x − b)², whose terms can be read back from the QUBO and subtracted.
//! What is left is a constrained model with the same objective at every feasible point. Whether the
//! penalties are large enough to be constraints is not known, so the two forms are raced, and every
//! answer is rescored on the QUBO.

mod groups;
mod race;
mod slack;
mod square;

pub(crate) use race::search_both;
use slack::SlackRow;
use square::{is_near, subtract};

use crate::constrained::{self, Expression, ModelBuilder};
use crate::{Answer, Network, View};

const DEEPEST_NESTING: usize = 3;

/// A QUBO restated as a constrained model of the same variables.
pub(crate) struct RecoveredModel {
    model: constrained::Model,
    slack_rows: Vec<SlackRow>,
    /// What was found, in words.
    summary: String,
}

impl RecoveredModel {
    /// `None` unless most of the variables are in constraints.
    pub fn find(network: &Network) -> Option<Self> {
        // With no fields, the only penalty can be one on the balance, which links every pair.
        let has_no_penalty = || {
            (network.view() == View::MaxCut || network.is_symmetric())
                && !groups::is_uniformly_repulsive(network)
        };
        if 4 * network.link_count() <= network.len() || has_no_penalty() {
            return None;
        }
        network.require_memory_to_search(1).ok()?;
        let (mut qubo, mut slack_rows) = (network.to_view(View::Qubo), Vec::new());
        // A row that lies within another shows only once the other is gone.
        for _ in 0..DEEPEST_NESTING {
            let rows = slack::find(&qubo);
            if rows.is_empty() {
                break;
            }
            qubo = subtract(qubo, rows.iter().map(|row| &row.penalty))?;
            slack_rows.extend(rows);
        }
        let groups = groups::find(&qubo, slack_rows.is_empty());

        let mut rows_of = vec![0; network.len()];
        let penalties = || slack_rows.iter().map(|row| &row.penalty).chain(&groups);
        penalties().flat_map(|penalty| &penalty.terms).for_each(|term| rows_of[term.0] += 1);
        let one_hot = groups.iter().filter(|group| group.high == 1.0).count();
        // The network's own exchange moves do better on a permutation.
        let is_permutation = slack_rows.is_empty() && one_hot == groups.len() && rows_of.contains(&2);
        if is_permutation || 2 * rows_of.iter().filter(|&&rows| rows > 0).count() <= network.len() {
            return None;
        }
        let qubo = subtract(qubo, &groups)?;

        let mut builder = ModelBuilder::default();
        let mut is_free = vec![true; network.len()];
        slack_rows.iter().flat_map(|row| &row.bits).for_each(|bit| is_free[bit.0] = false);
        (is_free.iter().enumerate())
            .for_each(|(unit, &free)| _ = builder.integer(unit.to_string(), 0.0, free.into()));
        for row in &slack_rows {
            let terms = row.penalty.terms.iter().copied().filter(|term| is_free[term.0]);
            builder.between("", Expression::linear(terms), row.penalty.low - row.range(), row.penalty.high);
        }
        for group in &groups {
            builder.between("", Expression::linear(group.terms.iter().copied()), group.low, group.high);
        }
        let switches: Vec<_> = (0..qubo.len()).map(|unit| switch_of(&qubo, unit, &rows_of)).collect();
        for (unit, &(switch, _)) in
            switches.iter().enumerate().filter_map(|(unit, each)| Some((unit, each.as_ref()?)))
        {
            builder.at_most("", Expression::linear([(unit, 1.0), (switch, -1.0)]), 0.0);
        }

        let sense = network.sense();
        let cost = |unit: usize| qubo.thresholds()[unit] - switches[unit].map_or(0.0, |switch| switch.1);
        let products = qubo.links().filter(|&(i, j, _)| switches[i].or(switches[j]).is_none());
        let objective = Expression::linear((0..qubo.len()).map(|unit| (unit, sense.apply(cost(unit)))))
            .plus_products(products.map(|(i, j, weight)| (i, j, sense.apply(-weight))));
        builder.objective(sense, Expression { constant: sense.apply(qubo.offset()), ..objective });

        let found = [
            (one_hot, "one-hot group"),
            (groups.len() - one_hot, "count"),
            (slack_rows.len(), "slack row"),
            (switches.iter().flatten().count(), "implication"),
        ];
        let words = found.iter().filter(|each| each.0 > 0);
        let words: Vec<_> = words
            .map(|(count, noun)| format!("{count} {noun}{}", if *count > 1 { "s" } else { "" }))
            .collect();
        Some(Self { model: builder.build().ok()?, slack_rows, summary: words.join(", ") })
    }

    fn is_slack(&self, unit: usize) -> bool {
        *self.model.bounds()[unit].end() == 0
    }

    /// The point of the constrained model that a state of the network stands for.
    fn point_of(&self, state: &[i8]) -> Vec<i64> {
        state.iter().enumerate().map(|(unit, &value)| i64::from(value > 0 && !self.is_slack(unit))).collect()
    }

    /// The state of `network` with this point's values, and the slack bits that suit them.
    fn answer(&self, network: &Network, point: &[i64]) -> Answer {
        let mut bits: Vec<bool> = point.iter().map(|&value| value > 0).collect();
        self.slack_rows.iter().for_each(|row| row.fill(&mut bits));
        let state: Vec<i8> = bits.into_iter().map(|on| network.values().value(on)).collect();
        Answer { objective: network.sense().apply(network.energy_of(&state)), state }
    }
}

/// The variable y and the weight P, if all that is left of x is a cost and the penalty P·x·(1 − y).
fn switch_of(qubo: &Network, unit: usize, rows_of: &[usize]) -> Option<(usize, f64)> {
    let mut links = qubo.row(unit).iter();
    let (switch, weight) = links.next().filter(|_| rows_of[unit] > 0 && links.next().is_none())?;
    let (cost, is_shared) = (qubo.thresholds()[unit], || qubo.row(switch).iter().nth(1).is_some());
    (weight > 0.0 && (cost > weight || is_near(cost, weight)) && is_shared()).then_some((switch, weight))
}
