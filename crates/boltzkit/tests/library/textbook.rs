//! Each textbook choice, on a network, on a problem and on a function.

use boltzkit::minimize::{MinimizeOptions, Variable, minimize};
use boltzkit::{Equilibrium, HotRule, LadderOptions, Network, Schedule, ScheduleOptions, SolveOptions};
use boltzkit::{Stop, TracePoint, anneal, solve};

use crate::problems::{ring, sweeps};

struct Outcome {
    /// How far the answer is from the optimum.
    gap: f64,
    stop: Stop,
    schedule: Schedule,
    trace: Vec<TracePoint>,
}

/// The variance of the cost of a uniformly drawn state of each model, from its independent terms.
const VARIANCES: [f64; 3] = [36.0 / 4.0 * 2.0, 16.0 * 3.0 / 16.0, 4.0 * 64.0 / 45.0];

fn outcomes(schedule: &ScheduleOptions) -> [Outcome; 3] {
    let edges = (0..36).flat_map(|i| [(i, i / 6 * 6 + (i + 1) % 6, 1.0), (i, (i + 6) % 36, 1.0)]);
    let mut options = SolveOptions { schedule: schedule.clone(), reads: Some(8), ..SolveOptions::default() };
    options.run.seed = Some(1);
    let a = solve(&Network::max_cut(36, edges).unwrap(), &options).unwrap();

    let mut options = sweeps(300);
    options.budget.sweeps.take_if(|_| schedule.ladder != LadderOptions::default());
    options.schedule = schedule.clone();
    let b = anneal(&ring(16), &options).unwrap();

    let mut options = MinimizeOptions { schedule: schedule.clone(), ..MinimizeOptions::default() };
    options.run.seed = Some(1);
    let c = minimize(|x| x.iter().map(|x| x * x).sum(), &[Variable::real(-2.0, 2.0); 4], &options).unwrap();
    [
        Outcome { gap: 72.0 - a.best.objective, stop: a.stop, schedule: a.schedule.unwrap(), trace: a.trace },
        Outcome { gap: b.best.cost, stop: b.stop, schedule: b.schedule.unwrap(), trace: b.trace },
        Outcome { gap: c.best.objective, stop: c.stop, schedule: c.schedule.unwrap(), trace: c.trace },
    ]
}

fn with_ladder(ladder: LadderOptions) -> ScheduleOptions {
    ScheduleOptions { hot: Some(2.0), ladder, ..ScheduleOptions::default() }
}

/// The temperatures above 0 that a trace passed through, in order.
fn rungs(outcome: &Outcome) -> Vec<f64> {
    let mut rungs: Vec<f64> =
        outcome.trace.iter().map(|point| point.temperature).filter(|&t| t > 0.0).collect();
    rungs.dedup();
    rungs
}

#[test]
fn each_rule_gives_its_first_temperature() {
    let first = |hot_rule, hot_factor| {
        let options = ScheduleOptions { hot_rule: Some(hot_rule), hot_factor, ..ScheduleOptions::default() };
        outcomes(&options).map(|outcome| outcome.schedule.temperature(0.0))
    };
    let (variances, ranges) = (first(HotRule::Variance, None), first(HotRule::Range, None));
    // With 100 draws, false alarms are rarer than 1 in 1,000.
    for ((variance, range), exact) in variances.into_iter().zip(ranges).zip(VARIANCES) {
        assert!((0.5..1.8).contains(&(variance / exact)), "{variance} for {exact}");
        assert!((3.0..9.0).contains(&(range / exact.sqrt())), "{range} for {exact}");
    }
    assert_eq!(first(HotRule::Range, Some(4.0)), ranges.map(|range| 4.0 * range));
}

#[test]
fn each_cooling_and_ending_is_followed() {
    let halving = LadderOptions { alpha: Some(0.5), ..LadderOptions::default() };
    let stepping = LadderOptions { decrement: Some(0.5), ..LadderOptions::default() };
    let cases: [(_, &[f64]); 3] = [
        (ScheduleOptions { cold: Some(0.3), ..with_ladder(halving) }, &[2.0, 1.0, 0.5, 0.25]),
        (ScheduleOptions { cold: Some(0.5), ..with_ladder(stepping) }, &[2.0, 1.5, 1.0, 0.5]),
        (with_ladder(LadderOptions { rounds: Some(2), ..halving }), &[2.0, 1.0]),
    ];
    for (options, expected) in cases {
        for outcome in outcomes(&options) {
            assert_eq!((rungs(&outcome).as_slice(), outcome.stop), (expected, Stop::Schedule));
        }
    }
    // A real variable never stops changing altogether, so only the first two freeze.
    let frozen = outcomes(&with_ladder(LadderOptions { frozen: Some(3), ..LadderOptions::default() }));
    assert!(frozen[..2].iter().all(|outcome| outcome.stop == Stop::Stalled));
    assert!(frozen.iter().all(|outcome| outcome.gap < 1e-9));
}

#[test]
fn each_equilibrium_test_reaches_the_optimum_in_its_own_time() {
    let [fixed, mean, steady] = [Equilibrium::Fixed, Equilibrium::Mean, Equilibrium::Steady].map(|test| {
        let ladder = LadderOptions { equilibrium: Some(test), dwell: Some(10), ..LadderOptions::default() };
        outcomes(&with_ladder(ladder)).map(|outcome| {
            assert!(outcome.gap < 1e-9, "{test:?}");
            outcome.trace.iter().rfind(|point| point.temperature > 0.0).unwrap().sweep
        })
    });
    assert!((0..3).all(|model| mean[model] > fixed[model] && steady[model] > fixed[model]));
}

#[test]
fn reheats_and_restarts_cool_again() {
    let ladder = LadderOptions { alpha: Some(0.5), ..LadderOptions::default() };
    let options = ScheduleOptions { cold: Some(0.5), reheats: 1, restarts: 1, ..with_ladder(ladder) };
    for outcome in outcomes(&options) {
        assert_eq!(rungs(&outcome), [2.0, 1.0, 0.5, 1.0, 0.5].repeat(2));
    }
}

#[test]
fn a_fixed_step_moves_by_exactly_that_much() {
    let mut options = MinimizeOptions { step: Some(0.25), no_polish: true, ..MinimizeOptions::default() };
    (options.start, options.run.seed) = (Some(vec![2.0, -2.0]), Some(1));
    let function = |x: &[f64]| {
        assert!(x.iter().all(|x| x.abs() <= 2.0 && x % 0.25 == 0.0));
        (x[0] - 0.3).powi(2) + (x[1] - 1.1).powi(2)
    };
    assert_eq!(
        minimize(function, &[Variable::real(-2.0, 2.1); 2], &options).unwrap().best.values,
        [0.25, 1.0]
    );
}
