//! A machine's distribution given a clamp, as a target for Markov chains.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::bits;
use super::engine::{Chain, ClampedLevels, GibbsEnsemble, GibbsSampler, Machine};
use super::graph::{Clamp, Clamps, Graph};
use super::rows::Rows;
use crate::mcmc::{Ensemble, SpinTarget, Spins, Target, WorkBudget, draw_states};
use crate::potts::{GibbsMachine, PottsTarget};
use crate::{Network, Seed, Values};

/// Free units that are each linked to under one in this many of the others go to the spin kernels,
/// since the Gibbs engine holds whole rows of weights.
const SPARSITY: usize = 16;
/// The sweeps in which a row's unknown and hidden units are cooled, to start a chain from it.
const COMPLETING_SWEEPS: usize = 8;

/// Makes the targets of one machine.
pub(super) struct Targets<'a> {
    graph: &'a Graph,
    parameters: &'a [f64],
    machine: OnceLock<Machine>,
    /// For a machine with levels, the logarithm of each level's weight in the base distribution.
    level_base: Option<Vec<f64>>,
    energy_error: f64,
}

impl<'a> Targets<'a> {
    /// Their base distribution is uniform, and so owes nothing to any data.
    pub fn new(graph: &'a Graph, parameters: &'a [f64]) -> Self {
        let energy_error = 1e-6 * parameters.iter().map(|parameter| parameter.abs()).sum::<f64>();
        Self { graph, parameters, machine: OnceLock::new(), level_base: None, energy_error }
    }

    /// Their base distribution has each unit on as often as it is with these clamps. That suits a
    /// quick estimate for a machine that was fitted to those rows.
    pub fn based_on(graph: &'a Graph, parameters: &'a [f64], clamps: &Clamps, seed: Seed) -> Self {
        const DRAWS: usize = 400;
        if let Some(layout) = &graph.layout {
            let mut shares = vec![0.5 / DRAWS as f64; layout.levels];
            for (clamp, share) in clamps.iter() {
                for variable in &layout.variables {
                    let level = variable.level(|slot| clamp.entry(slot));
                    level.iter().for_each(|level| shares[variable.levels.start + level] += share);
                }
            }
            let level_base = Some(shares.into_iter().map(libm::log).collect());
            return Self { level_base, ..Self::new(graph, parameters) };
        }
        let (mut machine, mut sampler) = (Machine::new(graph, parameters), GibbsSampler::new(seed));
        let (mut chain, mut counts) = (Chain::new(&machine), vec![0.5; graph.slots()]);
        let (mut reached, mut drawn) = (0.0, 0);
        for (clamp, share) in clamps.iter() {
            reached += share * DRAWS as f64;
            while f64::from(drawn) + 0.5 < reached {
                chain.hold(clamp.on, clamp.free);
                sampler.anneal(&machine, &mut chain, clamp.free, 3);
                bits::ones(&chain.state).for_each(|slot| counts[slot] += 1.0);
                drawn += 1;
            }
        }
        machine.set_base_means(|slot| counts[slot] / f64::from(drawn + 1));
        Self { machine: machine.into(), ..Self::new(graph, parameters) }
    }

    pub fn machine(&self) -> &Machine {
        self.machine.get_or_init(|| Machine::new(self.graph, self.parameters))
    }

    /// The target over the clamp's free units, on the engine that suits their links.
    pub fn given<'t>(&'t self, clamp: Clamp<'t>) -> Box<dyn Target + 't> {
        if self.graph.layout.is_some() {
            return self.gibbs(clamp);
        }
        let is_sparse = 2 * self.free_links(clamp) * SPARSITY <= bits::count(clamp.free).pow(2);
        match is_sparse.then(|| self.spin_network(clamp)).flatten() {
            Some((spins, constant)) => Box::new(SpinTarget::new(&spins, 1.0).scaled(constant)),
            None => self.gibbs(clamp),
        }
    }

    /// The number of links among the clamp's free units.
    pub fn free_links(&self, clamp: Clamp) -> usize {
        let shared = |slot: usize| self.graph.adjacent(slot).iter().zip(clamp.free).map(|(a, b)| a & b);
        bits::ones(clamp.free).flat_map(shared).map(|word| word.count_ones() as usize).sum::<usize>() / 2
    }

    /// The same on the Gibbs engine, which alone has a base distribution of its own.
    pub fn gibbs<'t>(&'t self, clamp: Clamp<'t>) -> Box<dyn Target + 't> {
        match ClampedLevels::new(self.graph, clamp) {
            Some(levels) => Box::new(levels.target(self.parameters, self.level_base.as_deref())),
            None => Box::new(GibbsTarget { targets: self, machine: Cow::Borrowed(self.machine()), clamp }),
        }
    }

    /// Roughly the cycles of a sweep of such a target, if it is another engine than that of `given`.
    pub fn gibbs_cost(&self) -> f64 {
        if self.graph.layout.is_some() { 0.0 } else { self.machine().sweep_cost() }
    }

    /// The same, from a base distribution with the means of some states of the free units.
    pub fn rebased<'t>(&'t self, clamp: Clamp<'t>, states: &[Spins]) -> Box<dyn Target + 't> {
        if let Some(levels) = ClampedLevels::new(self.graph, clamp) {
            let (layout, domains, mut counts) =
                (levels.layout, &levels.domains, vec![0.5; levels.layout.levels]);
            for state in states {
                let drawn = domains.levels(&domains.choices_of(state.iter().map(|&spin| spin > 0)));
                layout
                    .variables
                    .iter()
                    .zip(drawn)
                    .for_each(|(own, level)| counts[own.levels.start + level] += 1.0);
            }
            return Box::new(
                levels.target(self.parameters, Some(&Vec::from_iter(counts.into_iter().map(libm::log)))),
            );
        }
        let mut counts = vec![0.5; self.graph.slots()];
        for state in states {
            bits::ones(clamp.free).zip(state).for_each(|(slot, &spin)| counts[slot] += f64::from(spin > 0));
        }
        let mut machine = self.machine().clone();
        machine.set_base_means(|slot| match bits::get(clamp.free, slot) {
            true => counts[slot] / (states.len() + 1) as f64,
            false => 0.5,
        });
        Box::new(GibbsTarget { targets: self, machine: Cow::Owned(machine), clamp })
    }

    /// Adds about `count` draws to `rows`, with `weight` in all. Says whether their chains mixed.
    pub fn draw(
        &self,
        clamp: Clamp,
        (count, weight): (usize, f64),
        budget: WorkBudget,
        rows: &mut Rows,
    ) -> bool {
        let Some(levels) = ClampedLevels::new(self.graph, clamp) else {
            let (draws, mut state) = (draw_states(&*self.given(clamp), count, budget), clamp.on.to_vec());
            for spins in &draws.states {
                expand(clamp, spins, &mut state);
                rows.push(&state, &[], weight / draws.states.len() as f64);
            }
            return draws.mixed;
        };
        let (layout, plan, domains) = (levels.layout, levels.plan(), levels.domains.clone());
        let (draws, mixed) = if plan.cost <= budget.work / 10.0 || domains.free.is_empty() {
            (
                plan.draws(&levels.machine(self.parameters), count, &mut budget.seed.stream(), budget.halted),
                true,
            )
        } else {
            let target = levels.target(self.parameters, None);
            let draws = draw_states(&target, count, budget);
            (draws.states.iter().map(|spins| target.choices(spins)).collect(), draws.mixed)
        };
        let weight = weight / draws.len() as f64;
        draws
            .iter()
            .for_each(|choices| self.graph.push_levels(layout, rows, &domains.levels(choices), weight));
        mixed
    }

    /// A state of the free units of `outer` that agrees with `row`.
    pub fn complete(&self, row: Clamp, outer: Clamp, seed: Seed) -> Spins {
        if let Some((row, outer)) =
            ClampedLevels::new(self.graph, row).zip(ClampedLevels::new(self.graph, outer))
        {
            let (gibbs, mut stream) = (GibbsMachine::new(&row.machine(self.parameters), None), seed.stream());
            let mut chain = gibbs.random_chain(&mut stream);
            gibbs.anneal(&mut chain, 0..gibbs.parts(), COMPLETING_SWEEPS, &mut stream);
            return PottsTarget::spins(&outer.domains, &row.domains.levels(&chain.choices));
        }
        let mut state = row.on.to_vec();
        if bits::count(row.free) > 0 {
            let mut chain = Chain::new(self.machine());
            chain.hold(row.on, row.free);
            GibbsSampler::new(seed).anneal(self.machine(), &mut chain, row.free, COMPLETING_SWEEPS);
            state = chain.state;
        }
        bits::ones(outer.free).map(|slot| Values::Spin.value(bits::get(&state, slot))).collect()
    }

    /// A unit's log-odds when each other free unit is half on, and the sizes of its terms in all.
    fn mean_field(&self, clamp: Clamp, slot: usize) -> (f64, f64) {
        let value =
            |other| f64::from(bits::get(clamp.on, other)) + f64::from(bits::get(clamp.free, other)) / 2.0;
        let terms = self.graph.neighbours(slot).map(|(other, place)| self.parameters[place] * value(other));
        terms
            .chain([self.parameters[slot]])
            .fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()))
    }

    /// The free units as ±1 spins, and the mean log-weight of their states.
    pub fn spin_network(&self, clamp: Clamp) -> Option<(Network, f64)> {
        let mut places = vec![None; self.graph.slots()];
        bits::ones(clamp.free).enumerate().for_each(|(place, slot)| places[slot] = Some(place));
        // A field that is only rounding would hide a symmetry.
        let threshold =
            |(field, size): (f64, f64)| if field.abs() <= 1e-12 * size { 0.0 } else { -field / 2.0 };
        let thresholds: Vec<f64> =
            bits::ones(clamp.free).map(|slot| threshold(self.mean_field(clamp, slot))).collect();
        let links = self.graph.weights();
        let links = links.filter_map(|(i, j, at)| Some((places[i]?, places[j]?, self.parameters[at] / 4.0)));
        let half_sum = |slot: usize| (self.mean_field(clamp, slot).0 + self.parameters[slot]) / 2.0;
        let constant = bits::ones(clamp.on).map(half_sum).sum::<f64>()
            + bits::ones(clamp.free).map(half_sum).sum::<f64>() / 2.0;
        Some((Network::from_weights(Values::Spin, &thresholds, links).ok()?, constant))
    }
}

struct GibbsTarget<'a> {
    targets: &'a Targets<'a>,
    machine: Cow<'a, Machine>,
    clamp: Clamp<'a>,
}

impl Target for GibbsTarget<'_> {
    fn units(&self) -> usize {
        bits::count(self.clamp.free)
    }

    fn lanes(&self) -> usize {
        1
    }

    fn sweep_cost(&self) -> u64 {
        self.machine.sweep_cost() as u64
    }

    fn energy_error(&self) -> f64 {
        self.targets.energy_error
    }

    fn typical_field(&self) -> f64 {
        let (Targets { graph, parameters, .. }, clamp) = (self.targets, self.clamp);
        let square = |slot: usize| {
            let links = graph.neighbours(slot).filter(|&(other, _)| bits::get(clamp.free, other));
            (self.targets.mean_field(clamp, slot).0 / 2.0).powi(2)
                + links.map(|(_, place)| (parameters[place] / 4.0).powi(2)).sum::<f64>()
        };
        (bits::ones(clamp.free).map(square).sum::<f64>() / self.units() as f64).sqrt()
    }

    fn log_base(&self) -> f64 {
        let base = |slot| self.machine.base(slot);
        bits::ones(self.clamp.on).map(base).sum::<f64>()
            + bits::ones(self.clamp.free).map(|slot| libm::log1p(libm::exp(base(slot)))).sum::<f64>()
    }

    fn ensemble(&self, start: &[u64], seed: Seed) -> Box<dyn Ensemble + '_> {
        let (machine, Clamp { on, free, .. }) = (&*self.machine, self.clamp);
        let mut chain = Chain::new(machine);
        chain.hold(on, free);
        let mut ensemble =
            GibbsEnsemble { machine, free, chain, sampler: GibbsSampler::new(seed), ratio: 1.0 };
        ensemble.import(start);
        Box::new(ensemble)
    }
}

/// Writes a state of the clamp's free units into a whole state.
pub(super) fn expand(clamp: Clamp, spins: &[i8], state: &mut [u64]) {
    state.copy_from_slice(clamp.on);
    bits::ones(clamp.free).zip(spins).for_each(|(slot, &spin)| bits::set(state, slot, spin > 0));
}
