//! Budgets, seeds, starts and cancellation.

use std::collections::HashSet;

use boltzkit::{Cancel, Error, Hooks, Method, SolveOptions, Stop, solve, solve_with};

use crate::models::*;

const METHODS: [Method; 2] = [Method::Auto, Method::Anneal];

#[test]
fn a_seed_and_a_counted_budget_give_one_answer_on_any_threads() {
    for network in [glass(2000, 5000), glass(150, 9000)] {
        let reachable = solved(&network, &counted(Method::Anneal, 30)).best.objective;
        let reads = SolveOptions { reads: Some(70), ..counted(Method::Auto, 30) };
        for mut options in [counted(Method::Auto, 60), counted(Method::Anneal, 60), reads] {
            for target in [None, Some(reachable)] {
                options.budget.target = target;
                let [one, two, five] = [1, 2, 5].map(|threads| {
                    options.run.threads = Some(threads);
                    let solution = solved(&network, &options);
                    (solution.best, solution.reads, solution.stop, solution.updates)
                });
                assert!(one == two && one == five, "{options:?}");
            }
        }
    }
}

#[test]
fn reads_are_as_many_as_asked_and_differ() {
    let solution = solved(&glass(500, 2000), &SolveOptions { reads: Some(45), ..counted(Method::Auto, 21) });
    assert_eq!(solution.reads.iter().map(|read| &read.state).collect::<HashSet<_>>().len(), 45);
    assert_eq!(solution.updates, 45 * 21 * 500);
    assert!(solution.reads.iter().all(|read| solution.best.objective <= read.objective));
}

#[test]
fn no_sweeps_return_the_start_and_more_never_do_worse() {
    let network = glass(300, 1200);
    let good = solved(&network, &counted(Method::Auto, 500)).best;
    for method in METHODS {
        let from = |state: &[i8], sweeps| {
            solved(&network, &SolveOptions { start: Some(state.to_vec()), ..counted(method, sweeps) }).best
        };
        assert_eq!(from(&[1; 300], 0).state, [1; 300]);
        assert!(from(&good.state, 3).objective <= good.objective);
    }
}

#[test]
fn one_sweep_is_at_the_last_temperature_and_the_trace_follows_the_run() {
    let network = glass(300, 1200);
    for sweeps in [1, 2001] {
        let mut options = SolveOptions { reads: Some(1), ..counted(Method::Anneal, sweeps) };
        (options.schedule.hot, options.schedule.cold) = (Some(3.0), Some(0.25));
        let solution = solved(&network, &options);
        let (first, last) = (solution.trace[0], solution.trace[solution.trace.len() - 1]);
        assert_eq!((last.sweep, last.temperature, solution.updates), (sweeps, 0.25, 300 * sweeps));
        assert!(sweeps == 1 || (first.acceptance > last.acceptance && first.current > last.current));
        assert!(solution.trace.is_sorted_by(|a, b| a.best >= b.best));
    }
}

#[test]
fn each_budget_names_itself() {
    let network = glass(400, 1600);
    for method in METHODS {
        let stop_with = |set: fn(&mut SolveOptions)| {
            let mut options = counted(method, 100);
            options.budget.sweeps = None;
            set(&mut options);
            solved(&network, &options).stop
        };
        assert_eq!(stop_with(|options| options.budget.time = Some(0.05)), Stop::Time);
        assert_eq!(stop_with(|options| options.budget.time = Some(0.0)), Stop::Time);
        assert_eq!(stop_with(|options| options.budget.sweeps = Some(10)), Stop::Sweeps);
        assert_eq!(stop_with(|options| options.budget.target = Some(-300.0)), Stop::Target);
        assert_eq!(stop_with(|options| options.budget.stall = Some(50)), Stop::Stalled);
    }
    let mut options = SolveOptions::default();
    options.budget.target = Some(-1e9);
    assert_eq!(solved(&glass(50, 300), &options).stop, Stop::Schedule);
}

#[test]
fn a_time_limit_completes_the_cooling_of_too_many_sweeps() {
    for method in METHODS {
        let mut options = counted(method, u64::MAX);
        options.budget.time = Some(0.3);
        let solution = solved(&glass(400, 1600), &options);
        assert_eq!((solution.stop, solution.trace.last().unwrap().temperature), (Stop::Time, 0.0));
    }
}

#[test]
fn cancelling_ends_an_endless_run_with_its_best() {
    let network = glass(400, 1600);
    let ordinary = solved(&network, &counted(Method::Auto, 100)).best.objective;
    for method in METHODS {
        let cancel = Cancel::default();
        let hooks =
            Hooks { cancel: cancel.clone(), progress: Some(&|_| cancel.request()), ..Hooks::default() };
        let solution = solve_with(&network, &counted(method, u64::MAX), &hooks).unwrap();
        assert_eq!(solution.stop, Stop::Interrupted);
        assert!(solution.best.objective < 0.8 * ordinary);
    }
}

#[test]
fn bad_options_are_refused_by_name() {
    let refusal = |set: fn(&mut SolveOptions)| {
        let mut options = SolveOptions::default();
        set(&mut options);
        match solve(&glass(5, 5), &options) {
            Err(Error::Option { name, .. }) => name,
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(refusal(|options| options.reads = Some(0)), "reads");
    assert_eq!(refusal(|options| options.top = Some(usize::MAX)), "top");
    assert_eq!(refusal(|options| options.budget.time = Some(f64::NAN)), "time");
    assert_eq!(refusal(|options| options.run.threads = Some(0)), "threads");
    assert_eq!(refusal(|options| options.schedule.hot = Some(-1.0)), "hot");
}

#[test]
fn each_read_can_have_its_own_start_and_keep_its_last_state() {
    let network = glass(40, 100);
    let starts: Vec<Vec<i8>> =
        (0..70).map(|read| (0..40).map(|unit| 1 - 2 * i8::from(unit < read)).collect()).collect();
    let options = SolveOptions {
        reads: Some(70),
        starts: starts.clone(),
        last_states: true,
        ..counted(Method::Anneal, 0)
    };
    assert!(solved(&network, &options).reads.iter().map(|read| &read.state).eq(&starts));

    let mut reheated = SolveOptions { budget: counted(Method::Anneal, 400).budget, ..options };
    reheated.schedule.temperatures = vec![0.1, 100.0];
    let mean = |last_states| {
        let reads = solved(&network, &SolveOptions { last_states, ..reheated.clone() }).reads;
        reads.iter().map(|read| read.objective).sum::<f64>() / 70.0
    };
    assert!(mean(false) < -25.0 && mean(true) > -10.0);
}
