//! A clamped machine with categorical or ordered units, in the terms of the module `potts`.

use super::Halted;
use crate::learn::bits;
use crate::learn::graph::{Clamp, Graph};
use crate::potts::{Domains, ExactPlan, Layout, Machine, PottsTarget, Wanted};

/// A slot that may be other than 0, and its value or its mean.
type Active = (usize, f64);

pub(in crate::learn) struct ClampedLevels<'a> {
    graph: &'a Graph,
    pub layout: &'a Layout,
    pub domains: Domains,
}

impl<'a> ClampedLevels<'a> {
    /// None for a machine of plain bits.
    pub fn new(graph: &'a Graph, clamp: Clamp) -> Option<Self> {
        Self::holding(graph, |slot| clamp.entry(slot))
    }

    pub fn holding(graph: &'a Graph, entry: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let layout = graph.layout.as_ref()?;
        let domains = Domains::new(layout, entry).expect("rows are checked before they are clamped");
        Some(Self { graph, layout, domains })
    }

    pub fn plan(&self) -> ExactPlan {
        ExactPlan::new(self.layout, &self.domains)
    }

    /// Roughly the cycles of an exact sum under `plan`.
    pub fn cost(&self, plan: &ExactPlan) -> f64 {
        let units = self.domains.free.iter().flat_map(|free| &self.layout.variables[free.variable].units);
        let links: usize = units.map(|&slot| self.graph.neighbours(slot).len()).sum();
        let variables = self.layout.variables.len();
        (3000 + 8 * links + variables * (variables + 60) + self.layout.levels) as f64 + plan.cost
    }

    pub fn machine(&self, parameters: &[f64]) -> Machine {
        let biases = (|slot: usize| parameters[slot], &parameters[self.graph.level_places()]);
        let row = |slot: usize| self.graph.neighbours(slot).map(|(other, place)| (other, parameters[place]));
        Machine::new(self.layout, &self.domains, biases, row)
    }

    /// `base` has the logarithm of a weight for every level of the layout.
    pub fn target(self, parameters: &[f64], base: Option<&[f64]>) -> PottsTarget {
        let (machine, held) = (self.machine(parameters), self.held_log_weight(parameters));
        let base = base.map(|base| Vec::from_iter(self.domains.open_levels(self.layout).map(|at| base[at])));
        PottsTarget::new(self.domains, &machine, base.as_deref(), held)
    }

    /// The terms of the log-weight that have only held variables.
    fn held_log_weight(&self, parameters: &[f64]) -> f64 {
        let (mut total, mut active) = (0.0, Vec::new());
        for (variable, level) in self.layout.variables.iter().zip(&self.domains.held) {
            let Some(level) = *level else { continue };
            let (slot, value) = variable.term(level);
            let own = variable.scale_levels.map(|first| self.graph.level_places().start + first + level);
            total += parameters[slot] * value + own.map_or(0.0, |place| parameters[place]);
            active.extend((value != 0.0).then_some((slot, value)));
        }
        each_link(self.graph, &active, |place, a, b| total += parameters[place] * a.1 * b.1);
        total
    }

    /// As [`Enumerator::log_sum`](super::Enumerator::log_sum).
    pub fn log_sum(
        &self,
        parameters: &[f64],
        moments: Option<(&mut [f64], f64)>,
        halted: Halted,
    ) -> Option<f64> {
        let (machine, wanted) =
            (self.machine(parameters), moments.as_ref().map_or(Wanted::Total, |_| Wanted::Products));
        let sums = self.plan().sums(&machine, wanted, halted)?;
        if let Some((moments, factor)) = moments {
            let (mut means, mut features) = (vec![0.0; self.graph.slots()], vec![None; self.graph.slots()]);
            machine.units.iter().enumerate().for_each(|(feature, &slot)| features[slot] = Some(feature));
            let shares = self.domains.spread(self.layout, &sums.shares);
            for variable in &self.layout.variables {
                for (level, &share) in
                    shares[variable.levels.clone()].iter().enumerate().filter(|own| *own.1 > 0.0)
                {
                    let (slot, value) = variable.term(level);
                    means[slot] += share * value;
                    if let Some(first) = variable.scale_levels {
                        moments[self.graph.level_places().start + first + level] += factor * share;
                    }
                }
            }
            let is_active = |&(slot, mean): &Active| mean != 0.0 || features[slot].is_some();
            let active: Vec<Active> = means.into_iter().enumerate().filter(is_active).collect();
            active.iter().for_each(|&(slot, mean)| moments[slot] += factor * mean);
            each_link(self.graph, &active, |place, a, b| {
                let both = features[a.0].zip(features[b.0]);
                moments[place] += factor * both.map_or(a.1 * b.1, |(a, b)| sums.product(a, b));
            });
        }
        Some(self.held_log_weight(parameters) + sums.log_total)
    }
}

/// Shows each link between two `active` slots, with the place of its weight.
#[inline]
fn each_link(graph: &Graph, active: &[Active], mut visit: impl FnMut(usize, Active, Active)) {
    // In a layered machine most pairs are within the first layer, which has no links to lower slots.
    let has_lower = |a: &&Active| bits::ones(graph.adjacent(a.0)).next().is_some_and(|lowest| lowest < a.0);
    for &a in active.iter().filter(has_lower) {
        let places = graph.places(a.0);
        for &b in active.iter().filter(|b| b.0 < a.0 && places[b.0] != 0) {
            visit(places[b.0] as usize, a, b);
        }
    }
}
