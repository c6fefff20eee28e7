//! A scan by parallel tempering, on ladders that join the given temperatures to infinity, where Z is known.
//!
//! Half the ladders are cooled from random states, and half begin on every rung in the lowest state that
//! a search finds. They approach equilibrium from opposite sides, so they agree only when they reach it.

use std::sync::{Mutex, PoisonError};

use super::energy_sums::EnergySums;
use super::history::{History, Measurements};
use super::result::{Scan, ScanMethod, ScanPoint};
use super::survey::{Survey, largest_field, target_for};
use super::{DEFAULT_WORK, ScanTask, verdict};
use crate::error::require;
use crate::mcmc::{Chains, Spins, Target, WorkBudget};
use crate::{Network, Result, RunOptions, SolveOptions, Stop, require_memory, solve_with};

/// Below this share of the largest field, the rounding of an energy would change its weight.
const COLDEST_SHARE: f64 = 1e-10;
/// The most of the work that goes to each of the survey, the search and the cooling.
const SETUP_SHARE: f64 = 0.02;
const SEARCH_SWEEPS: std::ops::RangeInclusive<f64> = 8.0..=1000.0;
const COOLING_STEPS: u32 = 16;
const SWEEPS_PER_COOLING_STEP: f64 = 8.0;
/// Rungs are added between the given ones only while each replica can still make this many sweeps.
const FEWEST_SWEEPS: f64 = 1000.0;
const MOST_RUNGS: f64 = 512.0;
/// More ladders give surer errors, so there are as many as can each make `AMPLE_SWEEPS`.
const LADDERS: std::ops::RangeInclusive<usize> = 8..=16;
const AMPLE_SWEEPS: f64 = 200_000.0;
/// The nominal cycles of a replica's swap and measurement.
const REPLICA_ROUND_COST: f64 = 100.0;
/// The ladders take turns, between which the threads wait for each other and progress is reported. Each
/// thread's turn is this share of the work, within these nominal cycles.
const TURN_SHARE: f64 = 0.02;
const TURN_COST: std::ops::RangeInclusive<f64> = 5e7..=5e8;
const MOST_BLOCKS: usize = 256;
const MOST_BLOCK_BYTES: usize = 200_000_000;
/// The share of a time limit that is kept for the estimates, and the seconds for each temperature.
const SPARED_SHARE: f64 = 0.01;
const SPARED_SECONDS: f64 = 5e-4;
/// With no budget, the run is judged after this many rounds, and each time that they double.
const FIRST_JUDGED: u64 = 2048;
/// It ends once log Z has this error, and the heat capacity has this share of its peak as its error.
const TOLERANCE: f64 = 0.01;

pub(super) fn scan(task: &ScanTask, temperatures: &[f64]) -> Result<Scan> {
    let ScanTask { network, clamping, options, run, .. } = *task;
    let mut rising = temperatures.to_vec();
    rising.sort_unstable_by(f64::total_cmp);
    rising.dedup();
    let (coldest, hottest) = (rising[0], rising[rising.len() - 1]);
    let spins = network.spins_to_sample(&options.clamps, clamping, hottest)?;
    let least = COLDEST_SHARE * largest_field(&spins);
    let problem = format_args!("{coldest:e} is too low to sample this network at; the lowest is {least:.1e}");
    require(coldest >= least, "temperature", problem)?;
    require((hottest / coldest).is_finite(), "temperature", "spans too many powers of ten; narrow it")?;

    let target = target_for(&spins, coldest);
    let (target, halted, work) = (&*target, || task.is_halted(), task.work());
    let budget =
        WorkBudget { threads: run.threads, halted: &halted, ..WorkBudget::unwatched(work, run.seed) };
    let survey = Survey::of(&spins, target, coldest, budget.part(0, SETUP_SHARE));
    let ratios: Vec<f64> = rising.iter().map(|temperature| temperature / coldest).collect();
    let sweeps = work / target.replica_cost();
    let most_rungs = (sweeps / FEWEST_SWEEPS / *LADDERS.start() as f64).clamp(16.0, MOST_RUNGS);
    let rungs = survey.rungs(&ratios, most_rungs as usize, target.lanes());
    let ladders = ((sweeps / AMPLE_SWEEPS) as usize / rungs.len()).clamp(*LADDERS.start(), *LADDERS.end());
    let plan = measurements(task, target, coldest, &rungs, &ratios, ladders)?;
    let starts = cold_starts(task, &spins)?;
    let method = if target.flips_clusters() { ScanMethod::Cluster } else { ScanMethod::Tempering };
    if halted() {
        return Ok(task.result(method, Vec::new()));
    }

    let mut chains = Chains::new(target, budget, rungs, ladders, run.seed.child(2));
    let round_cost = (chains.len() * chains.rungs.len()) as f64
        * (plan.round as f64 * target.replica_cost() + REPLICA_ROUND_COST);
    cool(&mut chains, survey.top(), coldest, SETUP_SHARE * work / round_cost * plan.round as f64);
    chains.start_from(|ladder, rung| {
        (ladder % 2 == 1).then(|| &starts[(ladder / 2 + rung) % starts.len()][..])
    });
    let (mut points, stop) = measure(task, target, &mut chains, &plan, round_cost);

    // The spins lack the offset, and may have smaller penalties, which no likely state pays.
    let shift =
        network.energy_of(&clamping.expand(&starts[0], network.values())) - spins.energy_of(&starts[0]);
    for (point, &temperature) in points.iter_mut().zip(&rising) {
        point.temperature = temperature;
        point.log_z.value -= shift / temperature;
        point.energy.value += shift;
    }
    let point = |temperature: &f64| points.get(rising.partition_point(|other| other < temperature)).cloned();
    Ok(Scan {
        chains: chains.len(),
        rungs: chains.rungs.len(),
        sweeps: chains.sweeps,
        updates: chains.updates(),
        stop,
        ..task.result(method, temperatures.iter().filter_map(point).collect())
    })
}

/// What to measure, if there is memory for it and for the replicas.
fn measurements(
    task: &ScanTask,
    target: &dyn Target,
    coldest: f64,
    rungs: &[f64],
    ratios: &[f64],
    ladders: usize,
) -> Result<Measurements> {
    let (units, ensembles) = (target.units(), (ladders * rungs.len()).div_ceil(target.lanes()).max(2));
    let block_bytes = ladders * (rungs.len() * size_of::<EnergySums>() + ratios.len() * (units / 8 + 48));
    let most_blocks = (MOST_BLOCK_BYTES / block_bytes / 2 * 2).clamp(16, MOST_BLOCKS);
    let bytes =
        (most_blocks + 4) * block_bytes + ensembles * (units * (8 * target.lanes() + 16).min(144) + 40_000);
    require_memory(bytes, format_args!("{} replicas of {units} variables", ladders * rungs.len()))?;
    let mut places = 0..rungs.len();
    Ok(Measurements {
        coldest,
        betas: rungs.iter().map(|ratio| 1.0 / ratio).collect(),
        wanted: ratios.iter().filter_map(|&ratio| places.find(|&rung| rungs[rung] == ratio)).collect(),
        units,
        held: task.held(),
        is_mirrored: target.mirror_reference().is_some(),
        round: target.sweeps_between_swaps(),
        most_blocks,
    })
}

/// The lowest state that a short search finds, and then the patterns of a memory, whose modes cooling may miss.
fn cold_starts(task: &ScanTask, spins: &Network) -> Result<Vec<Spins>> {
    let run = RunOptions { seed: Some(task.run.seed.child(1).value()), threads: Some(task.run.threads) };
    let mut options = SolveOptions { run, ..SolveOptions::default() };
    let sweeps = SETUP_SHARE * task.work() / (200 * spins.len() + 100 * spins.link_count()) as f64;
    options.budget.sweeps = Some(sweeps.clamp(*SEARCH_SWEEPS.start(), *SEARCH_SWEEPS.end()) as u64);
    options.budget.time = task.options.time.map(|_| 0.2 * task.run.seconds_left());
    let hooks = crate::Hooks { progress: None, ..task.hooks.with_checkpoint(None) };
    let mut starts = vec![solve_with(spins, &options, &hooks)?.best.state];
    for pattern in &task.network.legend().patterns {
        let mut state = task.clamping.expand(&starts[0], crate::Values::Spin);
        task.network.visible_units().zip(pattern).for_each(|(unit, &is_on)| state[unit] = i8::from(is_on));
        starts.push(task.clamping.project(&state));
    }
    Ok(starts)
}

/// Brings the coldest rung from `top` to its temperature in at most so many `sweeps`.
fn cool(chains: &mut Chains, top: f64, coldest: f64, sweeps: f64) {
    let steps = COOLING_STEPS.min(sweeps as u32);
    let each = (sweeps / f64::from(COOLING_STEPS)).clamp(1.0, SWEEPS_PER_COOLING_STEP) as u64;
    let temperature =
        |_, step| coldest * libm::pow(top / coldest, f64::from(steps - 1 - step) / f64::from(steps));
    chains.advance_through(steps, temperature, each);
    chains.sweeps = 0;
}

/// Runs the ladders until the budget is spent, or with none until the estimates are good.
fn measure(
    task: &ScanTask,
    target: &dyn Target,
    chains: &mut Chains,
    plan: &Measurements,
    round_cost: f64,
) -> (Vec<ScanPoint>, Stop) {
    let ScanTask { options, run, .. } = *task;
    let has_budget = options.time.is_some() || options.sweeps.is_some();
    let most_rounds = match options.sweeps {
        Some(sweeps) => sweeps.div_ceil(plan.round),
        None if has_budget => u64::MAX,
        None => ((DEFAULT_WORK / round_cost) as u64).max(MOST_BLOCKS as u64 / 4),
    };
    let spared = options.time.map_or(0.0, |seconds| {
        (SPARED_SHARE * seconds + SPARED_SECONDS * plan.wanted.len() as f64).min(0.25 * seconds)
    });
    let halted = || run.is_cancelled() || run.seconds_left() <= spared;
    let new_history = |_| Mutex::new(History::new(plan, chains.per_group()));
    let histories: Vec<_> = (0..chains.len() / chains.per_group()).map(new_history).collect();
    let lock = |group: usize| histories[group].lock().unwrap_or_else(PoisonError::into_inner);
    let points = || {
        let histories: Vec<_> = (0..histories.len()).map(lock).collect();
        let ladders: Vec<_> =
            histories.iter().flat_map(|history| history.finished.iter().map(Vec::as_slice)).collect();
        verdict::points(plan, target, &ladders)
    };
    let tolerance = TOLERANCE * options.task.map_or(1.0, |(_, tasks)| (tasks as f64).sqrt());

    let turn_cost = (TURN_SHARE * task.work()).clamp(*TURN_COST.start(), *TURN_COST.end());
    let turn_rounds = (turn_cost * run.threads.min(histories.len()) as f64 / round_cost) as u64;
    let (mut rounds, mut judged) = (0, if has_budget { u64::MAX } else { FIRST_JUDGED });
    while rounds < most_rounds && !halted() {
        // The first turns are short, so that every ladder has a block however soon the run ends.
        let turn = turn_rounds.min(rounds).clamp(1, most_rounds.min(judged) - rounds);
        chains.each_group(|index, group| {
            let mut history = lock(index);
            (0..turn).all(|_| history.advance(group, &halted))
        });
        rounds = (0..histories.len()).map(|group| lock(group).rounds).min().unwrap_or(0);
        chains.sweeps = rounds * plan.round;
        task.monitor.advance(turn as f64 / most_rounds as f64, None);
        if rounds == judged && rounds < most_rounds {
            let points = points();
            let peak = points.iter().map(|point| point.heat_capacity.value).fold(1.0, f64::max);
            let is_good = |point: &ScanPoint| {
                point.mixed
                    && point.log_z.standard_error.max(point.heat_capacity.standard_error / peak) <= tolerance
            };
            if points.iter().all(is_good) {
                return (points, Stop::Schedule);
            }
            judged *= 2;
        }
    }
    let stop = match options.sweeps {
        _ if rounds < most_rounds && run.is_cancelled() => Stop::Interrupted,
        _ if rounds < most_rounds => Stop::Time,
        Some(_) => Stop::Sweeps,
        None => Stop::Schedule,
    };
    (points(), stop)
}
