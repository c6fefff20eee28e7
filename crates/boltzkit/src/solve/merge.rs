//! Merges annealed replicas into one that is better than each.
//!
//! Links on whose relative sign all the parents agree are contracted. That leaves a small network
//! of clusters, which holds every parent and is solved in the same way (Houdayer and Martin,
//! "Renormalization for discrete optimization", 1999).

use super::batch::BatchPlan;
use super::candidate::ScoredSpins;
use super::probe::FlipCostProbe;
use super::reduce::reduce;
use super::setup::{AnnealSetup, SEARCH_REPLICAS};
use crate::driver::ChainBudget;
use crate::exact::lowest_states;
use crate::kernel::{KernelRequest, Rule};
use crate::network::{Clusters, Contraction, LayeredNetwork};
use crate::{Answer, Network, Schedule, Seed, Stop, kernel};

/// Replicas that join the best one in each merge.
const PARTNERS: usize = 4;
/// Merging may always cost one part in this many of the annealing before it.
const ANNEALING_PER_MERGING: u64 = 16;
/// While merges keep gaining, they go on until this many in a row have not.
const PATIENCE: u32 = 3;
const LARGEST_ENUMERATED: usize = 16;
const CLUSTER_SWEEPS: u64 = 100;
/// Merges made of the cluster network's own replicas.
const INNER_MERGES: usize = 2;
/// Nominal cycles, for each unit and link, to contract a network or to prepare it for annealing.
const PASS_COST: u64 = 40;
const FIXED_COST: u64 = 50_000;

/// The best of `answers`, improved by the others. All of them keep the `clamps`, and so does the result.
pub(crate) fn merge_answers(
    network: &Network,
    clamps: &[(usize, i8)],
    answers: &[&Answer],
    seed: Seed,
) -> Option<Answer> {
    let contraction = Contraction::clamping(network, clamps).ok()?;
    let spins = contraction.apply(network);
    let states: Vec<_> = answers.iter().map(|answer| contraction.project(&answer.state)).collect();
    let mut best = states.iter().map(|state| ScoredSpins::new(&spins, state.clone())).min()?;
    let mut merger = Merger { halted: &|| None, spent: 0 };
    for (index, partners) in (0..).zip(states.chunks(PARTNERS)) {
        merger.merge(&spins, &mut best, partners, seed.child(index));
    }
    let state = contraction.expand(&best.spins, network.values());
    Some(Answer { objective: network.objective(&state).ok()?, state })
}

/// A state that is no worse than the `known` one, from a short anneal.
pub(super) fn anneal_clusters(
    network: &Network,
    known: Vec<i8>,
    seed: Seed,
    halted: &(dyn Fn() -> Option<Stop> + Sync),
) -> Vec<i8> {
    Merger { halted, spent: 0 }.solve(network, known, seed)
}

/// A series of merges, kept in proportion to the annealing that fed it.
pub(super) struct MergeSeries<'a> {
    pub setup: &'a AnnealSetup<'a>,
    pub seed: Seed,
    /// The nominal cycles of that annealing.
    pub work: u64,
    /// Whether merging has been worthwhile in this search.
    pub is_paying: bool,
    /// A gain below this is less than more annealing would bring, so it earns no further merges. If it
    /// is infinite, only the affordable merges are made.
    pub worthwhile: f64,
}

impl MergeSeries<'_> {
    pub fn run(
        &self,
        best: &mut ScoredSpins,
        partners: Vec<usize>,
        spins_of: impl Fn(usize) -> Vec<i8>,
        halted: &(dyn Fn() -> Option<Stop> + Sync),
    ) {
        let AnnealSetup { network, observer, .. } = *self.setup;
        let mut merger = Merger { halted: &|| halted().or(observer.run.halted()), spent: 0 };
        // On a lattice a merge costs little beside a sweep's gain, so it is tried from the start.
        let is_sparse = network.link_count() <= 3 * network.len()
            && self.work > 2 * pass_cost(network)
            && self.worthwhile.is_finite();
        let mut patience = if self.is_paying { PATIENCE } else { u32::from(is_sparse) };
        for (index, group) in (0..).zip(partners.chunks(PARTNERS)) {
            let affordable = merger.spent + 2 * pass_cost(network) <= self.work / ANNEALING_PER_MERGING;
            if !(affordable || patience > 0)
                || observer.is_reached(best.energy)
                || (merger.halted)().is_some()
            {
                break;
            }
            let group: Vec<_> = group.iter().map(|&partner| spins_of(partner)).collect();
            let before = best.energy;
            let gained = merger.merge(network, best, &group, self.seed.child(index));
            let gained = gained && (self.is_paying || before - best.energy >= self.worthwhile);
            patience = if gained { PATIENCE } else { patience.saturating_sub(1) };
            observer.offer(best.energy, || best.spins.clone());
        }
    }
}

struct Merger<'a> {
    halted: &'a (dyn Fn() -> Option<Stop> + Sync),
    /// Nominal cycles used so far.
    spent: u64,
}

/// Roughly the least that one merge of this network costs.
fn pass_cost(network: &Network) -> u64 {
    FIXED_COST + PASS_COST * (network.len() + network.link_count()) as u64
}

impl Merger<'_> {
    /// Improves `best` with what `partners` have, and says whether it did.
    fn merge(&mut self, network: &Network, best: &mut ScoredSpins, partners: &[Vec<i8>], seed: Seed) -> bool {
        self.spent += pass_cost(network);
        let contraction = agreement(network, &best.spins, partners);
        // With little contracted, this would be the same problem again.
        if contraction.len() * 4 > network.len() * 3 || (self.halted)().is_some() {
            return false;
        }
        let (clusters, reduction) =
            reduce(LayeredNetwork::rounded(contraction.apply(network)), &|| (self.halted)().is_some());
        let spins = self.solve(&clusters.total, reduction.project(contraction.project(&best.spins)), seed);
        let spins = contraction.expand(&reduction.expand(&spins), network.values());
        spins != best.spins && ScoredSpins::new(network, spins).replace_if_lower(best)
    }

    fn solve(&mut self, network: &Network, known: Vec<i8>, seed: Seed) -> Vec<i8> {
        if network.len() <= LARGEST_ENUMERATED {
            self.spent += 2 << network.len();
            let lowest = lowest_states(std::slice::from_ref(network), 1, &|| false);
            return lowest.and_then(|mut states| states.pop()).unwrap_or(known);
        }
        if (self.halted)().is_some() {
            return known;
        }
        let probe = FlipCostProbe::new(network, seed.child(0));
        let request = KernelRequest {
            rule: Rule::Metropolis,
            coldest: probe.cold,
            acceptance: 1.0,
            replicas: SEARCH_REPLICAS,
            warms_hubs: false,
        };
        let kernel = kernel::choose(network, request);
        let batch = BatchPlan {
            network,
            kernel: &*kernel,
            schedule: &Schedule::between(probe.hot, probe.cold),
            span: ChainBudget { sweeps: Some(CLUSTER_SWEEPS), ..ChainBudget::default() },
            seed: seed.child(1),
            starts: &[],
            crosses_starts: false,
            keeps_last: false,
            resamples: false,
            lanes: kernel.lanes(),
            halted: self.halted,
            report: None,
        }
        .run();
        self.spent += 4 * pass_cost(network) + CLUSTER_SWEEPS * kernel.sweep_cost();
        let ranking = batch.ranking();
        let mut best = ScoredSpins::new(network, known);
        ScoredSpins::new(network, batch.spins(ranking[0])).replace_if_lower(&mut best);
        for (index, lanes) in (2..).zip(ranking.chunks(PARTNERS).take(INNER_MERGES)) {
            let partners: Vec<_> = lanes.iter().map(|&lane| batch.spins(lane)).collect();
            self.merge(network, &mut best, &partners, seed.child(index));
        }
        best.spins
    }
}

/// Ties together the linked spins that every partner has both as `best` has them, or both flipped.
fn agreement(network: &Network, best: &[i8], partners: &[Vec<i8>]) -> Contraction {
    let mut differences = vec![0u8; network.len()];
    for partner in partners {
        for ((difference, a), b) in differences.iter_mut().zip(best).zip(partner) {
            *difference = *difference << 1 | u8::from(a != b);
        }
    }
    let mut clusters = Clusters::new(network.len());
    for (unit, &difference) in differences.iter().enumerate() {
        if difference == 0 && network.thresholds()[unit] != 0.0 {
            clusters.join(unit, network.len());
        }
        let row = network.row(unit).after(unit);
        for (&other, &weight) in row.columns.iter().zip(row.weights) {
            if differences[other as usize] == difference && weight != 0.0 {
                clusters.join(unit, other as usize);
            }
        }
    }
    clusters.contract(best.to_vec())
}
