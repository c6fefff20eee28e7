//! Samples of a machine's visible units, from chains that owe nothing to the data but its inputs.

use rand::RngExt;

use super::engine::{Chain, Halted, Machine, Sampler};
use super::graph::{Clamps, Graph, Phase};
use super::likelihood::melting;
use super::rows::Rows;
use crate::Seed;

/// The sweeps in which chains are cooled.
const COOLING: std::ops::RangeInclusive<f64> = 60.0..=2000.0;
const SWEEPS_APART: usize = 3;
const SAMPLES_PER_CHAIN: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub count: usize,
    /// The cycles for cooling, if they buy more than the shortest.
    pub cooling_work: f64,
    pub seed: Seed,
}

pub(super) fn draw(graph: &Graph, parameters: &[f64], rows: &Rows, plan: Plan, halted: Halted) -> Rows {
    let (Plan { count, cooling_work, seed }, rows) = (plan, rows.at_most(2000));
    let machine = melting(graph, parameters, &Clamps::new(graph, &rows, Phase::Positive), seed);
    let (mut sampler, mut samples) = (Sampler::new(seed.child(0)), Rows::new(rows.width));
    let chains = if graph.is_conditional() { count } else { count.div_ceil(SAMPLES_PER_CHAIN) };
    let affordable = cooling_work / chains as f64 / machine.sweep_cost();
    let sweeps = affordable.clamp(*COOLING.start(), *COOLING.end()) as usize;
    let (mut on, mut free) = (graph.units.clone(), graph.units.clone());
    let mut population = match graph.is_conditional() {
        true => vec![Chain::new(&machine)],
        false => cooled(&mut sampler, &machine, &free, (chains, sweeps), halted),
    };
    for turn in (0..count).take_while(|_| !halted()) {
        let chain = turn % population.len();
        let chain = &mut population[chain];
        if graph.is_conditional() {
            let mut left = sampler.stream.random::<f64>() * rows.total();
            let row = (0..rows.len()).find(|&row| {
                left -= rows.weight(row);
                left < 0.0
            });
            graph.clamp(&rows, row.unwrap_or(0), Phase::Negative, &mut on, &mut free);
            chain.hold(&on, &free);
            sampler.anneal(&machine, chain, &free, sweeps);
        }
        (0..SWEEPS_APART).for_each(|_| sampler.sweep(&machine, chain, &free, 1.0));
        samples.push(&chain.state, &[], 1.0);
    }
    samples
}

/// Population annealing (Hukushima and Iba, 2003). A chain alone stays in the peak that it froze in,
/// whatever that peak's final weight. So chains are copied and dropped by their importance weights.
fn cooled(
    sampler: &mut Sampler,
    machine: &Machine,
    free: &[u64],
    (count, sweeps): (usize, usize),
    halted: Halted,
) -> Vec<Chain> {
    let (mut chains, mut logs) = (vec![Chain::new(machine); count], vec![0.0; count]);
    // The first steps are short, since large weights freeze early.
    let beta = |sweep: usize| (sweep as f64 / sweeps as f64).powi(2);
    for sweep in (0..sweeps).take_while(|_| !halted()) {
        for (chain, log) in chains.iter_mut().zip(&mut logs) {
            sampler.sweep(machine, chain, free, beta(sweep) as f32);
            *log += (beta(sweep + 1) - beta(sweep)) * sampler.lift(machine, chain);
        }
        let peak = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let weights: Vec<f64> = logs.iter().map(|log| libm::exp(log - peak)).collect();
        let (total, squares) = (weights.iter().sum::<f64>(), weights.iter().map(|w| w * w).sum::<f64>());
        // Copying adds noise, so it waits until the weights are worth half the chains.
        if sweep + 1 == sweeps || total * total < 0.5 * count as f64 * squares {
            let (mut owed, mut copies) = (sampler.stream.random::<f64>(), Vec::with_capacity(count));
            for (chain, weight) in chains.into_iter().zip(weights) {
                owed += weight / total * count as f64;
                copies.resize((owed as usize).min(count), chain);
            }
            (chains, logs) = (copies, vec![0.0; count]);
        }
    }
    chains
}
