//! Runs chains until they agree, finds their thinning, and then takes the draws.
//!
//! Each pilot has twice the thinning of the one before, and all of them are burn-in. The draws that
//! are returned come afterwards, so the rule that ends the pilots does not select them.

use super::chains::{Chains, Ground};
use super::diagnose::Diagnosis;
use super::{SampleMethod, SampleOptions, Samples, rungs};
use crate::kernel::{self, Demand, Rule};
use crate::run::{Monitor, Run};
use crate::{Network, Sense, Stop};

/// The nominal cycles that chains get to agree in when no budget is given: about ten seconds of a core.
const DEFAULT_WORK: u64 = 30_000_000_000;
/// A pilot whose draws are worth this much ends the tuning.
const SETTLED_EFFICIENCY: f64 = 0.3;
/// Chains whose draws are worth less than this, at a thinning of `TRAPPED_THIN` or more, are trapped.
const TRAPPED_EFFICIENCY: f64 = 0.1;
const TRAPPED_THIN: u64 = 16;
/// Tempering is worth setting up only if the budget allows this many more plain sweeps.
const SWEEPS_FOR_TEMPERING: u64 = 4000;
const TEMPERED_CHAINS: usize = 8;
const COOLING_STEPS: u32 = 16;
const SWEEPS_PER_COOLING_STEP: u64 = 4;

pub(super) fn is_settled(diagnosis: Diagnosis) -> bool {
    diagnosis.agrees() && diagnosis.efficiency >= SETTLED_EFFICIENCY
}

struct Sampler<'a> {
    ground: Ground<'a>,
    options: &'a SampleOptions,
    temperature: f64,
    /// The root mean square of the fields in a random state.
    scale: f64,
    chains: Chains<'a>,
    /// The sweeps, nominal cycles and updates of chains that were given up.
    spent: (u64, u64, u64),
    /// When the first chains began.
    began: f64,
}

pub(super) fn draw(spins: &Network, temperature: f64, options: &SampleOptions, run: &Run<'_>) -> Samples {
    let scale = spins.typical_field();
    let acceptance = 0.5 * temperature / (temperature + scale);
    let demand = Demand { rule: Rule::Gibbs, coldest: temperature, acceptance, replicas: usize::MAX };
    let (kernel, monitor) = (kernel::choose(spins, demand), Monitor::new(run, Sense::Minimize));
    let ground = Ground { spins, kernel: &*kernel, run, monitor: &monitor };
    // More chains than this would only add burn-in, but these let many threads share many reads.
    let count = (options.reads / 256).clamp(16, 16 * kernel.lanes());
    let chains = Chains::new(ground, vec![1.0], count, run.seed.child(0));
    let began = run.seconds();
    let mut sampler = Sampler { ground, options, temperature, scale, chains, spent: (0, 0, 0), began };
    sampler.warm_up();
    let (thin, settled) = options.thin.zip(options.burn_in).map_or_else(|| sampler.tune(), |_| (1, true));
    sampler.finish(thin, settled)
}

impl Sampler<'_> {
    fn work(&self) -> u64 {
        self.chains.sweeps.saturating_mul(self.chains.sweep_cost()).saturating_add(self.spent.1)
    }

    fn sweeps_left(&self) -> u64 {
        self.options.sweeps.unwrap_or(u64::MAX).saturating_sub(self.spent.0 + self.chains.sweeps)
    }

    /// The sweeps that the user's budgets still allow, or else the default one.
    fn affordable(&self) -> u64 {
        let run = self.ground.run;
        let work = match (self.options.time, self.options.sweeps) {
            (Some(_), _) => {
                let speed = (self.work() as f64 + 2e6) / (run.seconds() - self.began + 1e-3);
                (0.8 * run.seconds_left() * speed) as u64
            }
            (None, Some(_)) => u64::MAX,
            (None, None) => DEFAULT_WORK.saturating_sub(self.work()),
        };
        (work / self.chains.sweep_cost()).min(self.sweeps_left())
    }

    fn warm_up(&mut self) {
        let Self { temperature, options, .. } = *self;
        if options.method == SampleMethod::Tempering {
            self.temper();
        } else if options.burn_in.is_none() && self.affordable() >= 256 {
            // Half the chains are cooled and half quenched, since each way finds wells that the other misses.
            let heat = (1.5 * self.scale / temperature).max(1.0);
            for step in (0..COOLING_STEPS).rev() {
                let ratio = libm::pow(heat, f64::from(step) / f64::from(COOLING_STEPS - 1));
                let of_team =
                    |team: usize| if team.is_multiple_of(2) { ratio * temperature } else { temperature };
                self.chains.advance(of_team, SWEEPS_PER_COOLING_STEP);
            }
        }
        if let Some(sweeps) = options.burn_in {
            self.chains.advance(|_| temperature, sweeps.min(self.sweeps_left()));
        }
    }

    fn temper(&mut self) {
        let Ground { spins, kernel, run, .. } = self.ground;
        let rungs =
            rungs::find(&mut self.chains, self.temperature, 0.4 * self.scale, spins.len(), kernel.lanes());
        self.spent = (self.chains.sweeps, self.work(), self.chains.updates());
        self.chains = Chains::new(self.ground, rungs, TEMPERED_CHAINS, run.seed.child(1));
    }

    /// The thinning for the draws, and whether a pilot showed it to be enough.
    fn tune(&mut self) -> (u64, bool) {
        let mut thin = 1u64;
        loop {
            let each = self.chains.judged_draws();
            let sweeps = thin.saturating_mul(each as u64);
            if sweeps > self.affordable() / 2 {
                return (thin, false);
            }
            let share = 0.5 * sweeps as f64 / (self.affordable() + self.chains.sweeps) as f64;
            let Some(diagnosis) = self.chains.draw(self.temperature, each, thin, 0, share).diagnosis else {
                return (thin, false);
            };
            if is_settled(diagnosis) {
                return (2 * thin, true);
            }
            let is_trapped = thin >= TRAPPED_THIN && diagnosis.efficiency < TRAPPED_EFFICIENCY;
            let may_temper = self.options.method == SampleMethod::Auto && !self.chains.is_tempered();
            if is_trapped && may_temper && self.affordable() >= SWEEPS_FOR_TEMPERING {
                self.temper();
                thin = 1;
            }
            thin *= 2;
        }
    }

    fn finish(mut self, tuned: u64, settled: bool) -> Samples {
        let Self { temperature, options, ground: Ground { run, .. }, .. } = self;
        let needed = options.reads.div_ceil(self.chains.len());
        let each = needed.max(self.chains.judged_draws());
        // The default budget bounds the search for mixing, and not the reads that were asked for.
        let is_bounded = !settled || options.time.is_some() || options.sweeps.is_some();
        let fitting = if is_bounded { self.affordable() / each as u64 } else { u64::MAX };
        let thin = options.thin.unwrap_or(tuned.min(fitting).max(1));
        let each = each.min((self.sweeps_left() / thin).try_into().unwrap_or(usize::MAX));
        let burn_in = self.spent.0 + self.chains.sweeps;
        let draws = self.chains.draw(temperature, each, thin, options.reads, 0.5);
        let (chains, count) = (&self.chains, draws.states.len());
        let efficiency = draws.diagnosis.map_or(0.0, |diagnosis| diagnosis.efficiency);
        let stop = match run.halted() {
            Some(stop) => stop,
            None if settled && count == options.reads => Stop::Schedule,
            None if options.time.is_some() => Stop::Time,
            None if options.sweeps.is_some() => Stop::Sweeps,
            None => Stop::Schedule,
        };
        let temperatures = chains.rungs.iter().map(|ratio| ratio * temperature);
        Samples {
            method: if chains.is_tempered() { SampleMethod::Tempering } else { SampleMethod::Gibbs },
            mixed: draws.diagnosis.is_some_and(Diagnosis::agrees),
            // However slow the chains are, their first draws are independent of each other.
            effective_size: (efficiency * count as f64).max(match draws.diagnosis {
                Some(diagnosis) if diagnosis.agrees() => count.min(chains.len()) as f64,
                _ => 0.0,
            }),
            r_hat: draws.diagnosis.map(|diagnosis| diagnosis.r_hat),
            chains: chains.len(),
            burn_in,
            thin,
            temperatures: temperatures.filter(|_| chains.is_tempered()).collect(),
            stop,
            updates: chains.updates().saturating_add(self.spent.2),
            ..Samples::independent(draws.states, temperature, run)
        }
    }
}
