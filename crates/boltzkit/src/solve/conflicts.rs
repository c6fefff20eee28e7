//! Lowers the penalties of a packing problem to just enough.
//!
//! In an independent set, a clique or a vertex cover, every link only forbids a pair. A penalty equal
//! to what one of the two gains keeps the optimum (Abello and others, 2001). It also makes trading one
//! for the other free, where a larger one would have the chain climb first.

use crate::{Network, NetworkBuilder, Values, View};

pub(super) struct Conflicts {
    /// Has the model's energy wherever no pair is in conflict, and never more elsewhere.
    pub tightened: Network,
    /// Whether it is the value 1 that conflicts, or as in a cover, the other.
    taken: bool,
    /// The variables, with those that gain least by being taken first.
    order: Vec<usize>,
}

impl Conflicts {
    /// `None` unless each link costs at least what one of its ends gains.
    pub fn find(network: &Network) -> Option<Self> {
        if network.link_count() == 0 || network.links().any(|link| link.2 > 0.0) || network.is_symmetric() {
            return None;
        }
        let qubo = network.to_view(View::Qubo);
        let penalties = |unit: usize| -qubo.row(unit).weights.iter().sum::<f64>();
        let (taken, gains) = [true, false].into_iter().find_map(|taken| {
            let gain = |(unit, &cost): (usize, &f64)| if taken { -cost } else { cost + penalties(unit) };
            let gains: Vec<f64> = qubo.thresholds().iter().enumerate().map(gain).collect();
            let forbids = |(i, j, weight): (usize, usize, f64)| -weight >= gains[i].min(gains[j]);
            // A variable that gains nothing is never taken, so its links say nothing of the model.
            let is_packing = 2 * gains.iter().filter(|&&gain| gain > 0.0).count() > gains.len();
            (is_packing && qubo.links().all(forbids)).then_some((taken, gains))
        })?;

        let mut builder = NetworkBuilder::new(View::Qubo, qubo.len()).ok()?;
        builder.add_constant(qubo.energy_of(&vec![i8::from(!taken); qubo.len()])).ok()?;
        // With t = 1 − x in place of x, these are the terms −gain·t and penalty·t·t' multiplied out.
        let (zero, slope) = if taken { (0.0, 1.0) } else { (1.0, -1.0) };
        for (unit, gain) in gains.iter().enumerate() {
            builder.add(unit, unit, -gain * slope).ok()?.add_constant(-gain * zero).ok()?;
        }
        for (i, j, weight) in qubo.links() {
            let penalty = gains[i].max(gains[j]).clamp(0.0, -weight);
            builder.add(i, j, penalty).ok()?;
            if !taken {
                builder.add(i, i, -penalty).ok()?.add(j, j, -penalty).ok()?.add_constant(penalty).ok()?;
            }
        }
        let mut order: Vec<usize> = (0..qubo.len()).collect();
        order.sort_by(|&a, &b| gains[a].total_cmp(&gains[b]));
        Some(Self { tightened: builder.build(), taken, order })
    }

    /// Gives up the lesser variable of each pair in conflict, which raises no energy of either network.
    pub fn repair(&self, network: &Network, mut state: Vec<i8>) -> Vec<i8> {
        let [taken, left] = [self.taken, !self.taken].map(|on| Values::value(network.values(), on));
        for &unit in &self.order {
            if state[unit] == taken && network.row(unit).iter().any(|(other, _)| state[other] == taken) {
                state[unit] = left;
            }
        }
        state
    }
}
