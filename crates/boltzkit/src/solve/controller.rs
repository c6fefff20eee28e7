//! Shares a search's work among its strategies, by racing them (Maron and Moore, 1994).
//!
//! While rounds are still growing, every strategy runs at each length. After that the leader, whose
//! last round gave the lowest energy, gets several times the work of each other. Work is counted in
//! nominal cycles, so the choices repeat exactly.

use super::strategy::Strategy;

/// The leader's work, as a multiple of each other strategy's.
const LEADER_SHARE: u64 = 3;
/// A strategy that loses this many rounds in a row sits out until rounds have their full length.
const MOST_LOSSES: u32 = 2;

/// How a strategy has done so far.
#[derive(Default, Clone)]
struct Standing {
    work: u64,
    /// The planned length of its last round, and the lowest energy that the round gave.
    last: Option<(u64, f64)>,
    /// Its rounds in a row that did not take the lead.
    losses: u32,
    /// Whether merging its replicas gained more than annealing more of them would.
    merging_pays: bool,
}

pub(super) struct Controller<'a> {
    strategies: &'a [Box<dyn Strategy + 'a>],
    standings: Vec<Standing>,
    pub leader: usize,
}

impl<'a> Controller<'a> {
    pub fn new(strategies: &'a [Box<dyn Strategy + 'a>]) -> Self {
        Self { strategies, standings: vec![Standing::default(); strategies.len()], leader: 0 }
    }

    /// The strategies that have yet to run at this length.
    pub fn untried(&self, length: u64) -> impl Iterator<Item = usize> {
        (0..self.strategies.len()).filter(move |&index| {
            let Standing { last, losses, .. } = self.standings[index];
            let is_racing = length >= self.strategies[index].shortest_round() && losses < MOST_LOSSES;
            is_racing && last.is_none_or(|last| last.0 < length)
        })
    }

    /// The strategy for a round of `length` sweeps. The last round of a run is the leader's.
    pub fn choose(&self, length: u64, is_last: bool) -> usize {
        let owed =
            |&index: &usize| self.standings[index].work * if index == self.leader { 1 } else { LEADER_SHARE };
        let tried = (0..self.standings.len()).filter(|&index| self.standings[index].last.is_some());
        let next = self.untried(length).min_by_key(|&index| index != self.leader).or(tried.min_by_key(owed));
        next.filter(|_| !is_last).unwrap_or(self.leader)
    }

    pub fn merging_pays(&self, index: usize) -> bool {
        self.standings[index].merging_pays
    }

    pub fn record(&mut self, index: usize, length: u64, work: u64, energy: f64, merging_pays: bool) {
        let (standings, former) = (&mut self.standings, self.leader);
        standings[index].merging_pays = merging_pays;
        standings[index].work = standings[index].work.saturating_add(work);
        standings[index].last = Some((length, energy));
        let merit = |index: usize| standings[index].last.map_or(f64::INFINITY, |last| last.1);
        // A tie leaves the lead where it is.
        self.leader = (0..standings.len()).fold(former, |a, b| if merit(b) < merit(a) { b } else { a });
        standings[index].losses += 1;
        standings[former].losses += self.strategies[self.leader].extra_losses();
        standings[self.leader].losses = 0;
    }
}
