//! Quick samples of a machine's visible units, to see whether it has the data's correlations.

use rand::RngExt;

use crate::Seed;
use crate::learn::engine::{Chain, GibbsSampler, Halted, Machine};
use crate::learn::graph::{Clamps, Graph, Phase};
use crate::learn::rows::Rows;
use crate::learn::target::Targets;
use crate::mcmc::resample;

const COOLING_SWEEPS: usize = 60;
const SWEEPS_APART: usize = 3;
const SAMPLES_PER_CHAIN: usize = 20;

/// `count` samples. The rows give the base distribution and any inputs.
pub(super) fn draw(
    graph: &Graph,
    parameters: &[f64],
    rows: &Rows,
    count: usize,
    seed: Seed,
    halted: Halted,
) -> Rows {
    let rows = rows.at_most(2000);
    let targets = Targets::based_on(graph, parameters, &Clamps::new(graph, &rows, Phase::Positive), seed);
    let machine = targets.machine();
    let (mut sampler, mut samples) = (GibbsSampler::new(seed.child(0)), Rows::new(rows.width));
    let (mut on, mut free) = (graph.units.clone(), graph.units.clone());
    let mut population = match graph.is_conditional() {
        true => vec![Chain::new(machine)],
        false => cooled(&mut sampler, machine, &free, count.div_ceil(SAMPLES_PER_CHAIN), halted),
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
            sampler.anneal(machine, chain, &free, COOLING_SWEEPS);
        }
        (0..SWEEPS_APART).for_each(|_| sampler.sweep(machine, chain, &free, 1.0));
        samples.push(&chain.state, &[], 1.0);
    }
    samples
}

/// Population annealing (Hukushima and Iba, 2003). A chain alone stays in the peak that it froze in,
/// whatever that peak's final weight. So chains are copied and dropped by their importance weights.
fn cooled(
    sampler: &mut GibbsSampler,
    machine: &Machine,
    free: &[u64],
    count: usize,
    halted: Halted,
) -> Vec<Chain> {
    let (mut chains, mut logs) = (vec![Chain::new(machine); count], vec![0.0; count]);
    // The first steps are short, since large weights freeze early.
    let beta = |sweep: usize| (sweep as f64 / COOLING_SWEEPS as f64).powi(2);
    for sweep in (0..COOLING_SWEEPS).take_while(|_| !halted()) {
        for (chain, log) in chains.iter_mut().zip(&mut logs) {
            sampler.sweep(machine, chain, free, beta(sweep) as f32);
            *log += (beta(sweep + 1) - beta(sweep)) * sampler.log_weight_ratio(machine, chain);
        }
        let peak = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let weights: Vec<f64> = logs.iter().map(|log| libm::exp(log - peak)).collect();
        let (total, squares) = (weights.iter().sum::<f64>(), weights.iter().map(|w| w * w).sum::<f64>());
        // Copying adds noise, so it waits until the weights are worth half the chains.
        if sweep + 1 == COOLING_SWEEPS || total * total < 0.5 * count as f64 * squares {
            let counts = resample::offspring(&weights, count, &mut sampler.stream);
            chains = chains.into_iter().zip(counts).flat_map(|(chain, count)| vec![chain; count]).collect();
            logs = vec![0.0; chains.len()];
        }
    }
    chains
}
