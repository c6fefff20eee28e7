//! Annealing a problem of the caller's own.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use boltzkit::rand::RngExt;
use boltzkit::{AnnealOptions, Cancel, Hooks, Problem, Stop, Stream, anneal, anneal_with};

/// A ring of digits, each of which should be one more than the last, modulo 4. The least cost is 0.
#[derive(Default)]
pub struct Ring {
    size: usize,
    scale: f64,
    /// Added to every change in cost.
    error: f64,
    delay: Duration,
    /// The cost is NaN where one of this many first digits is odd.
    fragile: usize,
    proposals: AtomicU64,
}

pub fn ring(size: usize) -> Ring {
    Ring { size, scale: 1.0, ..Ring::default() }
}

impl Ring {
    fn link(&self, at: usize, digit: u8, next: u8) -> f64 {
        let is_undefined = at < self.fragile && digit % 2 == 1;
        if is_undefined { f64::NAN } else { self.scale * f64::from((digit + 1) % 4 != next) }
    }
}

impl Problem for Ring {
    type State = Vec<u8>;
    type Move = (usize, u8);

    fn random_state(&self, random: &mut Stream) -> Vec<u8> {
        (0..self.size).map(|_| random.random_range(0..4)).collect()
    }

    fn cost(&self, state: &Vec<u8>) -> f64 {
        (0..self.size).map(|at| self.link(at, state[at], state[(at + 1) % self.size])).sum()
    }

    fn propose(&self, _: &Vec<u8>, random: &mut Stream) -> (usize, u8) {
        self.proposals.fetch_add(1, Ordering::Relaxed);
        (random.random_range(0..self.size), random.random_range(0..4))
    }

    fn delta(&self, state: &Vec<u8>, &(at, digit): &(usize, u8)) -> f64 {
        if !self.delay.is_zero() {
            std::thread::sleep(self.delay);
        }
        let (before, after) = ((at + self.size - 1) % self.size, (at + 1) % self.size);
        let links = |digit| self.link(before, state[before], digit) + self.link(at, digit, state[after]);
        links(digit) - links(state[at]) + self.error
    }

    fn apply(&self, state: &mut Vec<u8>, (at, digit): (usize, u8)) {
        state[at] = digit;
    }
}

pub fn sweeps(count: u64) -> AnnealOptions<Vec<u8>> {
    let mut options = AnnealOptions::default();
    (options.budget.sweeps, options.run.seed, options.run.threads) = (Some(count), Some(1), Some(1));
    options
}

#[test]
fn finds_the_optimum_at_any_scale() {
    for scale in [1e-9, 1.0, 1e9, 0.0] {
        let annealed = anneal(&Ring { scale, ..ring(16) }, &sweeps(500)).unwrap();
        assert_eq!((annealed.best.cost, annealed.mismatch, annealed.stop), (0.0, None, Stop::Sweeps));
    }
}

#[test]
fn the_loop_allocates_nothing() {
    let allocations =
        |count| allocation_counter::measure(|| drop(anneal(&ring(400), &sweeps(count)))).count_total;
    // Only the trace grows, and it doubles. The longer run makes 800,000 more moves.
    assert!(allocations(2100) <= allocations(100) + 4);
}

#[test]
fn a_wrong_change_in_cost_is_named_and_the_cost_is_recomputed() {
    let liar = Ring { error: -0.25, ..ring(16) };
    let checked = anneal(&liar, &AnnealOptions { check_moves: true, ..sweeps(50) });
    assert!(checked.unwrap_err().to_string().contains("correct `delta`"));
    let annealed =
        anneal(&liar, &AnnealOptions { check_moves: false, reads: Some(5), ..sweeps(50) }).unwrap();
    let mismatch = annealed.mismatch.unwrap();
    assert!(mismatch.reported < mismatch.actual);
    assert!(annealed.reads.iter().chain([&annealed.best]).all(|read| read.cost == liar.cost(&read.state)));
}

#[test]
fn a_seed_gives_one_answer_on_any_threads_and_reads_differ() {
    for (reads, target) in [(None, None), (Some(9), None), (None, Some(12.0)), (Some(9), Some(12.0))] {
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let mut options = AnnealOptions { reads, ..sweeps(150) };
            (options.run.threads, options.budget.target) = (Some(threads), target);
            let annealed = anneal(&ring(100), &options).unwrap();
            (annealed.best, annealed.reads, annealed.stop, annealed.updates)
        });
        assert!(one == two && one == five);
        assert_eq!(one.1.iter().map(|read| &read.state).collect::<HashSet<_>>().len(), one.1.len());
    }
}

#[test]
fn makes_exactly_the_sweeps_asked_for_and_accepts_its_result_as_a_start() {
    let annealed = anneal(&ring(40), &AnnealOptions { reads: Some(1), ..sweeps(2001) }).unwrap();
    assert_eq!((annealed.updates, annealed.trace.last().unwrap().sweep), (200_100, 2001));
    let start = Some(annealed.best.state.clone());
    let from =
        |count| anneal(&ring(40), &AnnealOptions { start: start.clone(), ..sweeps(count) }).unwrap().best;
    assert_eq!(from(0), annealed.best);
    assert!(from(1).cost <= annealed.best.cost);
}

#[test]
fn a_walk_leaves_states_whose_cost_is_undefined() {
    let options = AnnealOptions { start: Some(vec![1; 16]), reads: Some(4), ..sweeps(100) };
    let annealed = anneal(&Ring { fragile: 3, ..ring(16) }, &options).unwrap();
    assert!(annealed.reads.iter().all(|read| read.cost < 8.0));
}

#[test]
fn a_time_limit_holds_and_completes_the_cooling_when_moves_are_slow() {
    let slow = Ring { delay: Duration::from_millis(5), ..ring(16) };
    let mut options = sweeps(0);
    (options.budget.sweeps, options.budget.time) = (None, Some(0.4));
    let annealed = anneal(&slow, &options).unwrap();
    // Moves are counted in place of seconds, which depend on the load. One sweep would be 100.
    assert!(slow.proposals.into_inner() <= 82);
    assert_eq!((annealed.stop, annealed.trace.last().unwrap().temperature), (Stop::Time, 0.0));
}

#[test]
fn cancelling_stops_slow_moves_within_a_sweep() {
    let (slow, cancel) = (Ring { delay: Duration::from_millis(2), ..ring(16) }, Cancel::default());
    let mut options = sweeps(u64::MAX);
    options.schedule.temperatures = vec![1.0];
    std::thread::scope(|scope| {
        let hooks = Hooks { cancel: cancel.clone(), ..Hooks::default() };
        let (slow, options) = (&slow, &options);
        let run = scope.spawn(move || anneal_with(slow, options, &hooks).unwrap());
        while slow.proposals.load(Ordering::Relaxed) < 5 {
            std::thread::sleep(Duration::from_millis(1));
        }
        cancel.request();
        let before = slow.proposals.load(Ordering::Relaxed);
        assert_eq!(run.join().unwrap().stop, Stop::Interrupted);
        assert!(slow.proposals.load(Ordering::Relaxed) <= before + 2);
    });
}

#[test]
fn a_fixed_temperature_gives_the_boltzmann_mean() {
    let (problem, temperature) = (ring(4), 0.7);
    let costs = (0..=255u8).map(|code| problem.cost(&[0, 2, 4, 6].map(|shift| code >> shift & 3).to_vec()));
    let moment =
        |power| costs.clone().map(|cost| cost.powi(power) * (-cost / temperature).exp()).sum::<f64>();
    let (mean, square) = (moment(1) / moment(0), moment(2) / moment(0));
    // The trace has a point every 10,000 moves, so they are independent. False alarms: 1 in 15,000.
    let error_at = |temperature| {
        let mut options = AnnealOptions { reads: Some(1), check_moves: false, ..sweeps(50_000) };
        options.schedule.temperatures = vec![temperature];
        let trace = anneal(&problem, &options).unwrap().trace;
        let (count, total) = (trace.len() as f64, trace.iter().map(|point| point.current).sum::<f64>());
        (total / count - mean).abs() / ((square - mean * mean) / count).sqrt()
    };
    assert!(error_at(temperature) < 4.0 && error_at(1.5 * temperature) > 4.0);
}
