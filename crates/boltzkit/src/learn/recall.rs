//! Completes and cleans rows with a network.

use super::engine::{Chain, Halted, Machine, Sampler, Summer, sigmoid, vector};
use super::graph::{Clamp, Clamps, Phase, VISIBLE};
use super::likelihood::dearest_affordable;
use super::rows::Rows;
use super::settle::Slopes;
use super::shape::Shape;
use super::{Data, bits};
use crate::error::require;
use crate::run::{Monitor, Run, map_in_order};
use crate::{Hooks, Legend, Network, Result, Role, RunOptions, Sense, Stop};

/// The cycles for exact sums, and again for sampling.
const WORK: f64 = 5e9;
const COOLING: usize = 40;
const KEPT_SWEEPS: usize = 40;
const CHAINS: std::ops::RangeInclusive<f64> = 4.0..=200.0;
const CUES_PER_TASK: usize = 16;

/// The options of [`recall`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct RecallOptions {
    /// Let known cells change too, except inputs; the default for a memory of patterns
    #[cfg_attr(feature = "clap", arg(long))]
    pub clean: bool,
    /// Keep every known cell, and only fill in the others; the default for a trained model
    #[cfg_attr(feature = "clap", arg(long))]
    pub keep: bool,
    /// Give each unit's probability of being on
    #[cfg_attr(feature = "clap", arg(long))]
    pub probabilities: bool,
    /// The seed and the threads.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub run: RunOptions,
}

/// What was done with the cues.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RecallMode {
    /// Each cue ran downhill to a stable state.
    Clean,
    /// Each unknown cell took its more likely value, given the known ones.
    Fill,
    /// The same, with the cues' outputs taken as unknown.
    Predict,
}

/// The result of [`recall`], with an entry for each cue, or for the first few if it was cut short.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Recalled {
    /// What was done.
    pub mode: RecallMode,
    /// The complete rows, with the names, values and legend of the network's visible units.
    pub rows: Data,
    /// How many known cells of each cue were changed.
    pub changed: Vec<usize>,
    /// If asked for, each unit's probability of being on: given the known cells, or after cleaning,
    /// given the rest of the result.
    pub probabilities: Vec<Vec<f64>>,
    /// For a memory, the stored pattern nearest to each result, from 0, and the units that differ.
    pub nearest: Vec<(usize, usize)>,
    /// Whether nothing was sampled.
    pub exact: bool,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
}

/// Cleans or completes `cues`, whose columns are the network's visible units in order.
///
/// A memory of patterns cleans them. Any other network fills in their unknown cells; if there are
/// none, it predicts its outputs.
pub fn recall(network: &Network, cues: &Data, options: &RecallOptions) -> Result<Recalled> {
    recall_with(network, cues, options, &Hooks::default())
}

/// [`recall`], with progress and cancellation.
pub fn recall_with(
    network: &Network,
    cues: &Data,
    options: &RecallOptions,
    hooks: &Hooks<()>,
) -> Result<Recalled> {
    let run = Run::begin(options.run, None, hooks)?;
    require(!(options.clean && options.keep), "keep", "conflicts with `clean`; leave one out")?;
    let (shape, parameters) = Shape::of(network)?;
    let (graph, legend, width) = (&shape.graph, network.legend(), shape.graph.sizes[VISIBLE]);
    cues.check_usable(width)?;
    let mut outputs = vec![0; cues.rows.words()];
    (0..)
        .zip(network.visible_units())
        .for_each(|(at, unit)| bits::set(&mut outputs, at, network.role(unit) == Role::Output));
    let has_outputs = bits::count(&outputs) > 0;
    let descends = options.clean || (!legend.patterns.is_empty() && !has_outputs);
    let mode = match () {
        () if descends && !options.keep => RecallMode::Clean,
        () if has_outputs && !options.keep && !cues.rows.has_unknown() => RecallMode::Predict,
        () => RecallMode::Fill,
    };
    let mut blanked = Rows::new(width);
    for row in (0..cues.len()).filter(|_| mode == RecallMode::Predict) {
        let on: Vec<u64> = cues.rows.on(row).iter().zip(&outputs).map(|(on, output)| on & !output).collect();
        blanked.push(&on, &outputs, 1.0);
    }
    let clamps =
        Clamps::new(graph, if mode == RecallMode::Predict { &blanked } else { &cues.rows }, Phase::Positive);

    let (halted, monitor) = (|| run.is_cancelled(), Monitor::new(&run, Sense::Minimize));
    let dearest =
        if descends { 0.0 } else { dearest_affordable(&mut Summer::new(graph), &clamps, WORK / 2.0) };
    let slopes = descends.then(|| Slopes::new(graph, &parameters));
    let machine = Machine::new(graph, &parameters);
    let chain_cost = (COOLING + 2 * KEPT_SWEEPS) as f64 * machine.sweep_cost();
    let chains = (WORK / clamps.len() as f64 / chain_cost).clamp(*CHAINS.start(), *CHAINS.end()) as usize;
    // The clamps are taken in the order in which the cues first need them.
    let (mut order, mut ranks) = (Vec::new(), vec![usize::MAX; clamps.len()]);
    for &clamp in &clamps.of_row {
        if ranks[clamp] == usize::MAX {
            ranks[clamp] = order.len();
            order.push(clamp);
        }
    }
    let tasks: Vec<&[usize]> = order.chunks(CUES_PER_TASK).collect();
    let answers = map_in_order(run.threads, tasks.len(), |task| {
        let (mut summer, mut moments) = (Summer::new(graph), Vec::new());
        let answer = |&index: &usize| {
            let clamp = Some(clamps.get(index)).filter(|_| !halted())?;
            let is_exact = descends || summer.cost(clamp) <= dearest || !summer.enumerates();
            let (mut on, means) = if let Some(slopes) = &slopes {
                slopes.settle(clamp, mode == RecallMode::Clean)
            } else if is_exact {
                moments.resize(parameters.len(), 0.0);
                moments[..width].fill(0.0);
                summer.log_sum(&parameters, clamp, Some((&mut moments, 1.0)), &halted)?;
                likeliest(&moments[..width])
            } else {
                likeliest(&sampled_means(
                    &machine,
                    clamp,
                    chains,
                    Sampler::new(run.seed.child(index as u64)),
                    &halted,
                )?)
            };
            choose_levels(legend, &mut on, &means, |unit| {
                mode == RecallMode::Clean || bits::get(clamp.free, unit)
            });
            Some((on, if options.probabilities { means } else { Vec::new() }, is_exact))
        };
        monitor.advance(1.0 / tasks.len() as f64, None);
        Some((task, tasks[task].iter().map(answer).collect::<Option<Vec<_>>>()?))
    });
    let unbroken = answers.into_iter().enumerate().take_while(|(at, (task, _))| at == task);
    let answers: Vec<_> = unbroken.flat_map(|(_, (_, answers))| answers).collect();

    let rows = Data::for_network(network)?;
    let (exact, seed) = (answers.iter().all(|answer| answer.2), run.seed.value());
    let mut recalled = Recalled {
        mode,
        rows,
        changed: Vec::new(),
        probabilities: Vec::new(),
        nearest: Vec::new(),
        exact,
        stop: Stop::Schedule,
        seconds: 0.0,
        seed,
    };
    let patterns: Vec<Vec<u64>> =
        legend.patterns.iter().map(|pattern| bits::pack(pattern.iter().copied())).collect();
    for (row, (on, means, _)) in
        clamps.of_row.iter().map_while(|&clamp| answers.get(ranks[clamp])).enumerate()
    {
        let known = cues.rows.unknown(row).iter().map(|unknown| !unknown).chain(std::iter::repeat(u64::MAX));
        let changes =
            on.iter().zip(cues.rows.on(row)).zip(known).map(|((new, old), known)| (new ^ old) & known);
        recalled.changed.push(changes.map(|word| word.count_ones() as usize).sum());
        recalled.rows.rows.push(on, &[], 1.0);
        recalled.probabilities.extend(options.probabilities.then(|| means.clone()));
        let distance =
            |pattern: &Vec<u64>| pattern.iter().zip(on).map(|(a, b)| (a ^ b).count_ones() as usize).sum();
        recalled
            .nearest
            .extend(patterns.iter().map(distance).enumerate().min_by_key(|entry: &(usize, usize)| entry.1));
    }
    let stop = if recalled.rows.len() < cues.len() { Stop::Interrupted } else { Stop::Schedule };
    Ok(Recalled { stop, seconds: run.seconds(), ..recalled })
}

fn likeliest(means: &[f64]) -> (Vec<u64>, Vec<f64>) {
    (
        bits::pack(means.iter().map(|&mean| mean > 0.5)),
        means.iter().map(|mean| mean.clamp(0.0, 1.0)).collect(),
    )
}

/// Leaves exactly one unit on in each one-hot category that was free to change.
fn choose_levels(legend: &Legend, on: &mut [u64], means: &[f64], is_free: impl Fn(usize) -> bool) {
    for category in legend.categories.iter().filter(|category| category.is_one_hot()) {
        let units = category.units.iter().copied();
        let is_settled = units.clone().any(|unit| !is_free(unit) && bits::get(on, unit));
        let free = units.filter(|&unit| is_free(unit));
        let likeliest = free.clone().max_by(|&a, &b| means[a].total_cmp(&means[b])).filter(|_| !is_settled);
        free.for_each(|unit| bits::set(on, unit, Some(unit) == likeliest));
    }
}

/// Each visible unit's probability given the clamp, from annealed chains.
fn sampled_means(
    machine: &Machine,
    clamp: Clamp,
    chains: usize,
    mut sampler: Sampler,
    halted: Halted,
) -> Option<Vec<f64>> {
    let (mut chain, width) = (Chain::new(machine), machine.sizes[VISIBLE]);
    let mut means: Vec<f64> = (0..width).map(|unit| f64::from(bits::get(clamp.on, unit))).collect();
    let unknown: Vec<usize> = bits::ones(clamp.free).take_while(|&unit| unit < width).collect();
    chain.hold(clamp.on, clamp.free);
    for _ in 0..if unknown.is_empty() { 0 } else { chains } {
        if halted() {
            return None;
        }
        sampler.anneal(machine, &mut chain, clamp.free, COOLING);
        for _ in 0..KEPT_SWEEPS {
            sampler.sweep(machine, &mut chain, clamp.free, 1.0);
            let fields = sampler.fields(machine, &mut chain, VISIBLE);
            for &unit in &unknown {
                means[unit] += sigmoid(vector::at(fields, unit).into()) / (chains * KEPT_SWEEPS) as f64;
            }
        }
    }
    Some(means)
}
