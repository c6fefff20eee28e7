use std::time::Duration;

use super::*;
use crate::{Cooling, Equilibrium, LadderOptions, ScheduleOptions};

/// Records the temperature of every sweep, with −1 for a restart. Its cost is a function of the sweep.
struct Recorder(Vec<f64>, fn(u64) -> f64);

impl Annealable for Recorder {
    fn sweep_cost(&self) -> u64 {
        100
    }
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        self.0.extend((0..sweeps).map(|_| stage.temperature));
    }
    fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation {
        self.advance(stage, 1);
        assert_eq!(sweep, self.0.iter().filter(|&&temperature| temperature >= 0.0).count() as u64);
        Observation { cost: self.1(sweep), improved: false, reached_target: false }
    }
    fn restart(&mut self) {
        self.0.push(-1.0);
    }
    fn halted(&self) -> Option<Stop> {
        None
    }
}

fn curve(cooling: Cooling) -> Schedule {
    Schedule::Curve { hot: 4.0, cold: 1.0, cooling, quench: false }
}

fn record(schedule: &Schedule, span: ChainBudget, cost: fn(u64) -> f64) -> (Vec<f64>, Stop) {
    let mut recorder = Recorder(Vec::new(), cost);
    let stop = anneal(&mut recorder, schedule, span).stop;
    (recorder.0, stop)
}

fn temperatures(schedule: &Schedule, sweeps: u64) -> Vec<f64> {
    let (temperatures, stop) =
        record(schedule, ChainBudget { sweeps: Some(sweeps), ..ChainBudget::default() }, |_| 0.0);
    assert_eq!((temperatures.len() as u64, stop), (sweeps, Stop::Sweeps));
    temperatures
}

/// A ladder from 4 down to `cold`, with no budget.
fn descend(cold: Option<f64>, ladder: LadderOptions, cost: fn(u64) -> f64) -> (Vec<f64>, Stop) {
    let options = ScheduleOptions { hot: Some(4.0), cold, ladder, ..ScheduleOptions::default() };
    record(&options.resolve(9.0, 0.5, || 0.0), ChainBudget::default(), cost)
}

#[test]
fn makes_exactly_the_sweeps_asked_for_and_ends_cold() {
    assert!(temperatures(&curve(Cooling::Linear), 0).is_empty());
    assert_eq!(temperatures(&curve(Cooling::Linear), 1), [1.0]);
    let long = temperatures(&curve(Cooling::Geometric), 2001);
    assert_eq!((long.len(), long[0], long[2000]), (2001, 4.0, 1.0));
    assert!(long.is_sorted_by(|a, b| a >= b));
}

#[test]
fn each_cooling_has_its_shape() {
    assert_eq!(temperatures(&curve(Cooling::Linear), 3), [4.0, 2.5, 1.0]);
    assert_eq!(temperatures(&curve(Cooling::Geometric), 3), [4.0, 2.0, 1.0]);
    assert_eq!(temperatures(&curve(Cooling::Hyperbolic), 3), [4.0, 1.6, 1.0]);
    let steps = Schedule::Steps(vec![3.0, 5.0, 0.0]);
    assert_eq!(temperatures(&steps, 3), [3.0, 5.0, 0.0]);
    assert_eq!(temperatures(&steps, 6), [3.0, 3.0, 5.0, 5.0, 0.0, 0.0]);
}

#[test]
fn a_deadline_completes_the_cooling() {
    for milliseconds in [0, 20] {
        let deadline = Some(Instant::now() + Duration::from_millis(milliseconds));
        let span = ChainBudget { deadline, observe_every: Some(u64::MAX), ..ChainBudget::default() };
        let (temperatures, stop) = record(&curve(Cooling::Linear), span, |_| 0.0);
        assert_eq!((stop, temperatures.last()), (Stop::Time, Some(&1.0)));
    }
}

#[test]
fn a_run_that_never_improves_stalls() {
    let span = ChainBudget { sweeps: Some(1000), stall: Some(7), ..ChainBudget::default() };
    let (temperatures, stop) = record(&curve(Cooling::Linear), span, |_| 0.0);
    assert_eq!((temperatures.len(), stop), (7, Stop::Stalled));
}

#[test]
fn reheats_and_restarts_share_the_sweeps() {
    let span = ChainBudget { sweeps: Some(9), reheats: 1, restarts: 1, ..ChainBudget::default() };
    let (temperatures, stop) = record(&curve(Cooling::Linear), span, |_| 0.0);
    assert_eq!(temperatures, [4.0, 2.5, 1.0, 2.0, 1.0, -1.0, 4.0, 1.0, 2.0, 1.0]);
    assert_eq!(stop, Stop::Sweeps);
}

#[test]
fn a_ladder_cools_by_a_ratio_or_a_decrement_down_to_its_end() {
    let once = LadderOptions { dwell: Some(1), ..LadderOptions::default() };
    let halving = LadderOptions { alpha: Some(0.5), ..once };
    let cases: [(_, _, &[f64]); 5] = [
        (Some(1.0), halving, &[4.0, 2.0, 1.0]),
        (None, halving, &[4.0, 2.0, 1.0, 0.5]),
        (None, LadderOptions { rounds: Some(2), ..halving }, &[4.0, 2.0]),
        (None, LadderOptions { rounds: Some(2), ..once }, &[4.0, 0.5]),
        (Some(0.0), LadderOptions { decrement: Some(1.5), ..once }, &[4.0, 2.5, 1.0, 0.0]),
    ];
    for (cold, ladder, expected) in cases {
        assert_eq!(descend(cold, ladder, |_| 0.0), (expected.to_vec(), Stop::Schedule));
    }
    let (temperatures, stop) =
        descend(None, LadderOptions { frozen: Some(2), ..halving }, |sweep| sweep.min(3) as f64);
    assert_eq!((temperatures.len(), stop), (5, Stop::Stalled));
}

#[test]
fn each_equilibrium_test_ends_a_round_when_it_should() {
    // The cost falls by 10 a sweep until the sixth, and then swings by 1.
    let cost = |sweep: u64| 10.0 * 6u64.saturating_sub(sweep) as f64 + (sweep % 2) as f64;
    let length = |equilibrium, tolerance| {
        let ladder = LadderOptions { equilibrium, tolerance, dwell: Some(2), ..LadderOptions::default() };
        descend(Some(4.0), ladder, cost).0.len()
    };
    assert_eq!(length(None, None), 2);
    assert_eq!(length(Some(Equilibrium::Steady), None), 8);
    assert_eq!(length(Some(Equilibrium::Mean), None), 10);
    assert_eq!(length(Some(Equilibrium::Steady), Some(0.5)), 100);
}
