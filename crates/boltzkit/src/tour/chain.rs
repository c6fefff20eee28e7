//! One Markov chain over locally optimal tours: kick, repair, and accept by temperature.

use rand::RngExt;

use super::candidates::Candidates;
use super::graph::{Graph, Node};
use super::merge::merge;
use super::search::Search;
use super::{Answer, greedy};
use crate::driver::{Observation, System};
use crate::permutation::Leg;
use crate::{Stage, Stop, Stream};

/// A sweep does not grow with the tour, so that a run answers as fast at any size.
pub(super) const KICKS_PER_SWEEP: u64 = 50;
pub(super) const SWEEP_COST: u64 = KICKS_PER_SWEEP * 80_000;

/// The shortest tour so far, into which others are merged.
pub(super) struct Best<'a> {
    graph: &'a Graph<'a>,
    cycle: Vec<Node>,
    pub answer: Answer,
}

impl<'a> Best<'a> {
    pub fn new(graph: &'a Graph<'a>, answer: Answer) -> Self {
        Self { graph, cycle: graph.cycle_of(&answer.order), answer }
    }

    pub fn absorb(&mut self, cycle: &[Node]) {
        let cycle = merge(self.graph, &self.cycle, cycle);
        self.offer(cycle);
    }

    /// Keeps `cycle` if it is the shorter, and returns its length.
    fn offer(&mut self, cycle: Vec<Node>) -> f64 {
        let answer = self.graph.cities.answer(self.graph.order_of(&cycle));
        let length = answer.objective;
        if length < self.answer.objective {
            (self.cycle, self.answer) = (cycle, answer);
        }
        length
    }
}

pub(super) struct Chain<'a> {
    graph: &'a Graph<'a>,
    candidates: &'a Candidates,
    leg: Leg<'a>,
    random: Stream,
    search: Search<'a>,
    /// Whether the tour has yet to be brought to its first local optimum.
    is_raw: bool,
    pub best: Best<'a>,
}

impl<'a> Chain<'a> {
    pub fn new(
        graph: &'a Graph<'a>,
        candidates: &'a Candidates,
        start: Option<&Answer>,
        leg: Leg<'a>,
    ) -> Self {
        let mut random = leg.seed.stream();
        let first = start.cloned().unwrap_or_else(|| {
            let cycle = greedy::cycle(graph, Some(candidates), &mut random, &|| leg.is_over());
            graph.cities.answer(graph.order_of(&cycle))
        });
        let best = Best::new(graph, first);
        let search = Search::new(graph, candidates, &best.cycle);
        Self { graph, candidates, leg, random, search, is_raw: true, best }
    }

    fn descend(&mut self) {
        (0..self.graph.len() as Node).for_each(|node| self.search.wake(node));
        while !self.leg.is_over() {
            let tried = (0..100).map_while(|_| self.search.improve_next()).count();
            self.search.keep();
            if tried == 0 {
                self.is_raw = false;
                return;
            }
        }
    }

    /// Makes one sweep, and returns how many of its kicks changed the length.
    fn sweep(&mut self, temperature: f64) -> u64 {
        if self.is_raw {
            self.descend();
        }
        let mut changes = 0;
        for _ in (0..KICKS_PER_SWEEP).take_while(|_| !self.is_raw) {
            let Some(kick) = self.search.kick(&mut self.random) else { continue };
            let delta = kick - std::iter::from_fn(|| self.search.improve_next()).sum::<f64>();
            if delta <= -temperature * libm::log(1.0 - self.random.random::<f64>()) {
                changes += u64::from(delta.abs() > 1e-9 * kick.abs());
                self.search.keep();
            } else {
                self.search.undo();
            }
        }
        self.leg.count(1);
        changes
    }
}

impl System for Chain<'_> {
    fn sweep_cost(&self) -> u64 {
        SWEEP_COST
    }

    fn advance(&mut self, stage: Stage, sweeps: u64) {
        (0..sweeps).for_each(|_| _ = self.sweep(stage.temperature));
    }

    fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation {
        let acceptance = self.sweep(stage.temperature) as f64 / KICKS_PER_SWEEP as f64;
        let cycle = self.search.ring.cycle();
        // A merge is too slow for a run that is cut short.
        let length = if self.is_raw || self.leg.halted() == Some(Stop::Interrupted) {
            self.best.offer(cycle)
        } else {
            self.best.absorb(&cycle);
            self.graph.cities.length_of(&self.graph.order_of(&cycle))
        };
        self.leg.observe(stage, sweep, length, acceptance, &self.best.answer)
    }

    fn restart(&mut self) {
        let cycle =
            greedy::cycle(self.graph, Some(self.candidates), &mut self.random, &|| self.leg.is_over());
        (self.search, self.is_raw) = (Search::new(self.graph, self.candidates, &cycle), true);
    }

    fn halted(&self) -> Option<Stop> {
        self.leg.halted()
    }
}
