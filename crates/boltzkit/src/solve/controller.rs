//! Shares a search's work among its tactics.
//!
//! While rounds are still growing, every tactic runs at each length. After that the leader, whose
//! last round gave the lowest energy, gets several times the work of each other. Work is counted in
//! nominal cycles, so the choices repeat exactly.

use super::one_hot::Exchange;
use super::plan::Round;
use super::setup::Setup;
use crate::{Kernel, Schedule, ScheduleOptions};

/// The leader's work, as a multiple of each other tactic's.
const LEADER_SHARE: u64 = 3;
/// A tactic that loses this many rounds in a row sits out until rounds have their full length.
const MOST_LOSSES: u32 = 2;
/// In a shorter round, resampling has too few steps to show its worth.
const SHORTEST_RESAMPLED: u64 = 2000;

/// One way to spend a round. The default is to anneal independent replicas by single flips.
#[derive(Default)]
pub(super) struct Tactic<'a> {
    /// Whether replicas are copied and dropped by their Boltzmann weights as they cool.
    pub resamples: bool,
    /// Moves of its own, with the temperatures that suit them.
    exchange: Option<(Exchange<'a>, Schedule)>,
    /// A device's other dynamics.
    rival: Option<&'a dyn Kernel>,
    work: u64,
    /// The planned length of its last round, and the lowest energy that the round gave.
    last: Option<(u64, f64)>,
    /// Its rounds in a row that did not take the lead.
    losses: u32,
}

impl Tactic<'_> {
    /// The cost of its sweep, in sweeps of the main kernel.
    pub fn dearness(&self, setup: &Setup<'_>) -> f64 {
        self.means(setup).0.sweep_cost() as f64 / setup.kernel.sweep_cost().max(1) as f64
    }

    /// Past this many of its sweeps, a second anneal is worth more than a longer one.
    pub fn longest_anneal(&self, setup: &Setup<'_>) -> u64 {
        let is_sequence = self.exchange.as_ref().is_some_and(|(exchange, _)| exchange.is_sequence());
        if is_sequence { (setup.network.len() as u64 / 8).max(100) } else { setup.longest_anneal() }
    }

    /// A round is planned for a device as one batch, but exchanges run on the CPU's threads.
    pub fn batches(&self, setup: &Setup<'_>, round: &Round) -> usize {
        match (round.span.sweeps, round.span.deadline) {
            _ if setup.scorers.is_none() || self.exchange.is_none() => round.batches,
            (Some(sweeps), None) => setup.host_batches(sweeps),
            _ => setup.watch.run.threads,
        }
    }

    pub fn means<'a>(&'a self, setup: &'a Setup<'_>) -> (&'a dyn Kernel, &'a Schedule) {
        match &self.exchange {
            Some((exchange, schedule)) => (exchange, schedule),
            None => (self.rival.unwrap_or(&*setup.kernel), &setup.schedule),
        }
    }
}

pub(super) struct Controller<'a> {
    tactics: Vec<Tactic<'a>>,
    leader: usize,
}

impl<'a> Controller<'a> {
    pub fn new(setup: &'a Setup<'_>) -> Self {
        let Setup { network, options, watch, .. } = *setup;
        let mut tactics = Vec::new();
        // Temperatures that a user gives are those of single flips.
        let is_free = options.schedule == ScheduleOptions::default();
        if is_free
            && watch.run.halted().is_none()
            && let Some(exchange) = Exchange::find(network)
        {
            let schedule = exchange.schedule(watch.run.seed.child(3));
            let schedule = if options.start.is_some() { schedule.reheated() } else { schedule };
            tactics.push(Tactic { exchange: Some((exchange, schedule)), ..Tactic::default() });
        }
        tactics.push(Tactic::default());
        if let Some(rival) = setup.rival.as_deref().filter(|_| is_free && options.start.is_none()) {
            tactics.push(Tactic { rival: Some(rival), ..Tactic::default() });
        }
        // Resampling moves every state through the host, which would keep a device waiting.
        if setup.kernel.lanes() > 1 && setup.scorers.is_none() {
            tactics.push(Tactic { resamples: true, ..Tactic::default() });
        }
        Self { tactics, leader: 0 }
    }

    fn waiting(&self, length: u64) -> impl Iterator<Item = usize> {
        (0..self.tactics.len()).filter(move |&index| {
            let tactic = &self.tactics[index];
            let is_in_heats =
                (length >= SHORTEST_RESAMPLED || !tactic.resamples) && tactic.losses < MOST_LOSSES;
            is_in_heats && tactic.last.is_none_or(|last| last.0 < length)
        })
    }

    /// How many tactics have yet to run at this length.
    pub fn untried(&self, length: u64) -> usize {
        self.waiting(length).count()
    }

    /// The tactic for a round of `length` sweeps. The last round of a run is the leader's.
    pub fn choose(&self, length: u64, is_last: bool) -> usize {
        let owed =
            |&index: &usize| self.tactics[index].work * if index == self.leader { 1 } else { LEADER_SHARE };
        let tried = (0..self.tactics.len()).filter(|&index| self.tactics[index].last.is_some());
        let next = self.waiting(length).min_by_key(|&index| index != self.leader).or(tried.min_by_key(owed));
        next.filter(|_| !is_last).unwrap_or(self.leader)
    }

    pub fn tactic(&self, index: usize) -> &Tactic<'a> {
        &self.tactics[index]
    }

    pub fn leader(&self) -> &Tactic<'a> {
        &self.tactics[self.leader]
    }

    pub fn record(&mut self, index: usize, length: u64, work: u64, energy: f64) {
        let tactic = &mut self.tactics[index];
        (tactic.work, tactic.last) = (tactic.work.saturating_add(work), Some((length, energy)));
        let merit = |index: usize| self.tactics[index].last.map_or(f64::INFINITY, |last| last.1);
        let former = self.leader;
        // A tie leaves the lead where it is.
        self.leader =
            (0..self.tactics.len()).fold(self.leader, |a, b| if merit(b) < merit(a) { b } else { a });
        self.tactics[index].losses = if self.leader == index { 0 } else { self.tactics[index].losses + 1 };
        // Momentum gains in far less time than a device's annealing, so one heat fewer settles it.
        self.tactics[former].losses += u32::from(self.tactics[self.leader].rival.is_some());
        self.tactics[self.leader].losses = 0;
    }
}
