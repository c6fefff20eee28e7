//! Completes and cleans rows with a network.

use super::engine::{Chain, Enumerator, GibbsSampler, sigmoid, vector};
use super::graph::{Clamp, Clamps, Phase, VISIBLE};
use super::likelihood::highest_affordable_cost;
use super::rows::Rows;
use super::settle::DenseMachine;
use super::shape::Architecture;
use super::target::{Targets, expand};
use super::{Data, bits};
use crate::error::require;
use crate::mcmc::{WorkBudget, draw_states};
use crate::run::{ProgressMonitor, Run, map_in_order};
use crate::{Hooks, Legend, Network, Result, Role, RunOptions, Sense, Stop};

/// The cycles for exact sums, and those that the cues share for sampling.
const EXACT_WORK: f64 = 2.5e9;
const SAMPLING_WORK: f64 = 1e10;
/// The draws for one cue, if its share of the work pays for them.
const READS: usize = 4096;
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
    /// The cues, from 0, whose chains did not mix. Their probabilities and values may be wrong.
    pub unmixed: Vec<usize>,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
}

impl Recalled {
    /// Whether the chains of every cue mixed, or none were needed.
    pub fn mixed(&self) -> bool {
        self.unmixed.is_empty()
    }

    /// What the user must be told of these results, if anything.
    pub fn doubt(&self) -> Option<String> {
        let (count, total) = (self.unmixed.len(), self.rows.len());
        let remedy = if total > 1 { "; fewer cues at a time get more work each" } else { "" };
        (count > 0).then(|| {
            format!(
                "the chains did not mix for {count} of {total} cues, so those results may be wrong{remedy}"
            )
        })
    }
}

/// What one distinct cue gave.
struct Completion {
    on: Vec<u64>,
    probabilities: Vec<f64>,
    is_exact: bool,
    mixed: bool,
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
    let (shape, parameters) = Architecture::of(network)?;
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

    let (halted, monitor) = (|| run.is_cancelled(), ProgressMonitor::new(&run, Sense::Minimize));
    let highest_cost = if descends {
        0.0
    } else {
        highest_affordable_cost(&mut Enumerator::new(graph), &clamps, EXACT_WORK)
    };
    let dense = descends.then(|| DenseMachine::new(graph, &parameters));
    let targets = Targets::new(graph, &parameters);
    // A few cues share the threads among their chains, and many among themselves.
    let threads = if clamps.len() <= CUES_PER_TASK { run.threads } else { 1 };
    let budget = WorkBudget {
        threads,
        halted: &halted,
        ..WorkBudget::unwatched(SAMPLING_WORK / clamps.len() as f64, run.seed)
    };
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
        let (mut enumerator, mut moments) = (Enumerator::new(graph), Vec::new());
        let answer = |&index: &usize| {
            let clamp = Some(clamps.get(index)).filter(|_| !halted())?;
            let is_exact = descends || enumerator.cost(clamp) <= highest_cost || !enumerator.enumerates();
            let mut mixed = true;
            let (mut on, means) = if let Some(dense) = &dense {
                dense.settle(clamp, mode == RecallMode::Clean)
            } else if is_exact {
                moments.resize(parameters.len(), 0.0);
                moments[..width].fill(0.0);
                enumerator.log_sum(&parameters, clamp, Some((&mut moments, 1.0)), &halted)?;
                likeliest(&moments[..width])
            } else {
                let means;
                (means, mixed) = sampled_means(&targets, clamp, budget.part(index as u64, 1.0))?;
                likeliest(&means)
            };
            choose_levels(legend, &mut on, &means, |unit| {
                mode == RecallMode::Clean || bits::get(clamp.free, unit)
            });
            let probabilities = if options.probabilities { means } else { Vec::new() };
            Some(Completion { on, probabilities, is_exact, mixed })
        };
        monitor.advance(1.0 / tasks.len() as f64, None);
        Some((task, tasks[task].iter().map(answer).collect::<Option<Vec<_>>>()?))
    });
    let unbroken = answers.into_iter().enumerate().take_while(|(at, (task, _))| at == task);
    let answers: Vec<_> = unbroken.flat_map(|(_, (_, answers))| answers).collect();

    let rows = Data::for_network(network)?;
    let (exact, seed) = (answers.iter().all(|answer| answer.is_exact), run.seed.value());
    let mut recalled = Recalled {
        mode,
        rows,
        changed: Vec::new(),
        probabilities: Vec::new(),
        nearest: Vec::new(),
        exact,
        unmixed: Vec::new(),
        stop: Stop::Schedule,
        seconds: 0.0,
        seed,
    };
    let patterns: Vec<Vec<u64>> =
        legend.patterns.iter().map(|pattern| bits::pack(pattern.iter().copied())).collect();
    for (row, Completion { on, probabilities, mixed, .. }) in
        clamps.of_row.iter().map_while(|&clamp| answers.get(ranks[clamp])).enumerate()
    {
        let known = cues.rows.unknown(row).iter().map(|unknown| !unknown).chain(std::iter::repeat(u64::MAX));
        let changes =
            on.iter().zip(cues.rows.on(row)).zip(known).map(|((new, old), known)| (new ^ old) & known);
        recalled.changed.push(changes.map(|word| word.count_ones() as usize).sum());
        recalled.rows.rows.push(on, &[], 1.0);
        recalled.probabilities.extend(options.probabilities.then(|| probabilities.clone()));
        recalled.unmixed.extend((!mixed).then_some(row));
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

/// Each visible unit's probability given the clamp, and whether the chains mixed.
fn sampled_means(targets: &Targets, clamp: Clamp, budget: WorkBudget) -> Option<(Vec<f64>, bool)> {
    let machine = targets.machine();
    let (mut chain, width) = (Chain::new(machine), machine.sizes[VISIBLE]);
    let mut means: Vec<f64> = (0..width).map(|unit| f64::from(bits::get(clamp.on, unit))).collect();
    let unknown: Vec<usize> = bits::ones(clamp.free).take_while(|&unit| unit < width).collect();
    if unknown.is_empty() {
        return Some((means, true));
    }
    let draws = draw_states(&*targets.given(clamp), READS, budget);
    let mut sampler = GibbsSampler::new(budget.seed);
    // A unit's probability given the others varies less than its value (Rao and Blackwell).
    for state in draws.states.iter().take_while(|_| !(budget.halted)()) {
        expand(clamp, state, &mut chain.state);
        let fields = sampler.fields(machine, &mut chain, VISIBLE);
        for &unit in &unknown {
            means[unit] += sigmoid(vector::at(fields, unit).into()) / draws.states.len() as f64;
        }
    }
    (!(budget.halted)()).then_some((means, draws.mixed))
}
