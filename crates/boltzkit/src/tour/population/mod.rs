//! A population of tours that take edges from each other by edge assembly crossover (Nagata and
//! Kobayashi, 2013).
//!
//! A move is kept if it lowers the population's free energy: the tours' lengths, less the temperature
//! times the entropy of their edges. That is the selection of the thermodynamical genetic algorithm
//! (Mori, Yoshida, Tamaki, Kita and Nishikawa, 1995). As it cools, the tours come to agree.

mod alternating_cycles;
mod assembly;
mod edge_table;
mod member;

use rand::seq::SliceRandom;

use super::candidates::Candidates;
use super::graph::{Node, TourGraph};
use crate::Stream;
use alternating_cycles::AlternatingCycles;
use assembly::Assembly;
use edge_table::EdgeTable;
use member::Member;

/// Nominal cycles for a pair of tours, for each of their nodes, and for each edge that they differ in.
const PAIR_COST: u64 = 100;
const COMPARISON_COST: u64 = 2;
const DIFFERENCE_COST: u64 = 36;
/// Each pairing splits the differences anew, so a few generations with no move do not yet prove much.
const IDLE_GENERATIONS: u32 = 6;

pub(super) struct Population<'a> {
    table: EdgeTable<'a>,
    members: Vec<Member>,
    cycles: AlternatingCycles,
    assembly: Assembly,
    /// The member that receives edges next, from the one after it.
    turn: usize,
    /// The generations in which every member has had its turn, and those since the last move.
    pub generations: u32,
    idle_generations: u32,
}

/// What a piece of the search did.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Effort {
    pub tried: u64,
    pub accepted: u64,
    /// Nominal cycles.
    pub work: u64,
}

impl std::ops::AddAssign for Effort {
    fn add_assign(&mut self, more: Self) {
        self.tried += more.tried;
        self.accepted += more.accepted;
        self.work += more.work;
    }
}

impl<'a> Population<'a> {
    pub fn new(graph: &'a TourGraph<'a>, candidates: &'a Candidates) -> Self {
        Self {
            table: EdgeTable::new(graph, candidates),
            members: Vec::new(),
            cycles: AlternatingCycles::new(graph.len()),
            assembly: Assembly::new(graph.len()),
            turn: 0,
            generations: 0,
            idle_generations: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn add(&mut self, cycle: Vec<Node>) {
        self.members.push(Member::new(cycle, &mut self.table));
        self.idle_generations = 0;
    }

    /// The cheapest tour, and its cost in the graph.
    pub fn best(&self) -> Option<(&[Node], f64)> {
        let best = self.members.iter().min_by(|a, b| a.cost.total_cmp(&b.cost))?;
        Some((&best.cycle, best.cost))
    }

    pub fn is_idle(&self) -> bool {
        self.len() < 2 || self.idle_generations > IDLE_GENERATIONS
    }

    /// Offers the next member each alternating cycle between it and another. There must be two.
    pub fn cross(&mut self, temperature: f64, random: &mut Stream) -> Effort {
        let Self { table, members, cycles, assembly, turn, .. } = self;
        let pair = [*turn, (*turn + 1) % members.len()];
        let [receiver, donor] = members.get_disjoint_mut(pair).expect("there are two members");
        cycles.find(receiver, donor, table, random);
        let is_made = |cycle: &&_| assembly.try_cycle(receiver, cycle, table, temperature, random);
        let accepted = cycles.iter().filter(is_made).count() as u64;
        debug_assert!(
            accepted == 0 || (receiver.cost - receiver.summed_cost(table)).abs() <= 1e-6 * receiver.cost,
            "the moves do not add up to the length"
        );
        let work = PAIR_COST
            + COMPARISON_COST * receiver.cycle.len() as u64
            + DIFFERENCE_COST * cycles.steps.len() as u64
            + std::mem::take(&mut assembly.work);
        if accepted > 0 {
            self.idle_generations = 0;
        }
        *turn = pair[1];
        if *turn == 0 {
            members.shuffle(random);
            self.generations += 1;
            self.idle_generations += 1;
        }
        Effort { tried: cycles.iter().len() as u64, accepted, work }
    }
}
