//! The chain at T = 0, which only goes downhill: where it ends, and how fast.

use super::flips::Flips;
use super::job::Job;
use crate::sum::Sum;

const STATES_BETWEEN_CHECKS: usize = 1 << 12;

/// A state that no flip improves.
pub(super) struct Sink {
    pub state: usize,
    /// The states that steepest descent brings here.
    pub basin: u32,
    /// The probability of ending here.
    pub reached: f64,
}

pub(super) struct Descent {
    pub sinks: Vec<Sink>,
    /// The fewest downhill flips that a state has, among those that have any.
    fewest_exits: Option<u32>,
    units: usize,
}

/// Sixteen bytes, so that a visit to a neighbour costs one cache line.
#[derive(Clone, Copy)]
struct Node {
    mass: f64,
    basin: u32,
    /// The neighbours above that have not passed their mass on yet.
    waiting: u8,
    steepest: u8,
}

impl Descent {
    /// Passes each state's probability on in equal shares, once all of it has arrived.
    pub fn new(flips: &Flips, start: &[f64], job: &Job) -> Option<Self> {
        let (mut nodes, exits) = survey(flips, start, job)?;
        let mut ready: Vec<usize> = (0..nodes.len()).filter(|&state| nodes[state].waiting == 0).collect();
        let mut visited = 0;
        while let Some(state) = ready.pop() {
            if visited % STATES_BETWEEN_CHECKS == 0 {
                job.proceed((STATES_BETWEEN_CHECKS * flips.units) as f64)?;
            }
            visited += 1;
            let (Node { mass, basin, steepest, .. }, mut left) = (nodes[state], exits[state]);
            if left == 0 {
                continue;
            }
            nodes[state ^ flips.mask(usize::from(steepest))].basin += basin;
            let share = mass / f64::from(left.count_ones());
            while left != 0 {
                let below = state ^ (1 << left.trailing_zeros());
                left &= left - 1;
                nodes[below].mass += share;
                nodes[below].waiting -= 1;
                if nodes[below].waiting == 0 {
                    ready.push(below);
                }
            }
        }
        let ends = (0..nodes.len()).filter(|&state| exits[state] == 0);
        // Rescaling undoes the rounding of the shares, so that a lone minimum has exactly 1.
        let total = Sum::of(ends.clone().map(|state| nodes[state].mass));
        let sink =
            |state: usize| Sink { state, basin: nodes[state].basin, reached: nodes[state].mass / total };
        let sinks = ends.map(sink).collect();
        let fewest_exits = exits.iter().map(|exits| exits.count_ones()).filter(|&count| count > 0).min();
        Some(Self { sinks, fewest_exits, units: flips.units })
    }

    /// The limit of the distribution.
    pub fn limit(&self) -> Vec<f64> {
        let mut limit = vec![0.0; 1 << self.units];
        self.sinks.iter().for_each(|sink| limit[sink.state] = sink.reached);
        limit
    }

    /// In the order of energy the matrix is triangular, so its eigenvalues are the probabilities of staying.
    pub fn gap(&self) -> f64 {
        let exits = self.fewest_exits.filter(|_| self.sinks.len() == 1);
        exits.map_or(0.0, |exits| f64::from(exits) / self.units as f64)
    }
}

/// Each state's node, and the bits of its downhill flips.
fn survey(flips: &Flips, start: &[f64], job: &Job) -> Option<(Vec<Node>, Vec<u32>)> {
    let len = flips.chunk_len();
    let (mut nodes, mut exits) = (Vec::with_capacity(start.len()), vec![0; start.len()]);
    let mut costs = vec![0.0; len];
    for (first, exits) in (0..).step_by(len).zip(exits.chunks_exact_mut(len)) {
        job.proceed((len * flips.units) as f64)?;
        let (mut best, mut steepest, mut above) = (vec![0.0; len], vec![0; len], vec![0; len]);
        for unit in 0..flips.units {
            flips.fill_costs(first, unit, &mut costs);
            let mask = flips.mask(unit) as u32;
            for at in 0..len {
                exits[at] |= if costs[at] < 0.0 { mask } else { 0 };
                above[at] += u32::from(costs[at] > 0.0);
                let is_steeper = costs[at] < best[at];
                steepest[at] = if is_steeper { unit as u32 } else { steepest[at] };
                best[at] = if is_steeper { costs[at] } else { best[at] };
            }
        }
        nodes.extend((0..len).map(|at| Node {
            mass: start[first + at],
            basin: 1,
            waiting: above[at] as u8,
            steepest: steepest[at] as u8,
        }));
    }
    Some((nodes, exits))
}
