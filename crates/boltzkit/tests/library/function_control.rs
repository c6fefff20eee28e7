//! Budgets, starts, errors, callbacks and batches in the search of a function.

use std::ops::ControlFlow;
use std::time::Duration;

use boltzkit::minimize::{MinimizeOptions, Minimum, Objective, Point, Variable, minimize, minimize_with};
use boltzkit::{Cancel, Error, Hooks, Stop};

use crate::functions::seeded;

fn ripples(x: &[f64]) -> f64 {
    x.iter().map(|x| (x - 1.0).powi(2) + 3.0 - 3.0 * (5.0 * (x - 1.0)).cos()).sum()
}

fn variables() -> [Variable; 6] {
    [Variable::real(-5.0, 5.0); 6]
}

/// The default search, a curve and a ladder.
fn kinds() -> [MinimizeOptions; 3] {
    let mut kinds = [(); 3].map(|()| seeded(1));
    kinds[1].schedule.reheats = 1;
    (kinds[2].schedule.ladder.alpha, kinds[2].schedule.hot_rule) =
        (Some(0.999), Some(boltzkit::HotRule::Range));
    kinds
}

#[derive(Default)]
struct Spy {
    takes_batches: bool,
    fails_at: Option<u64>,
    is_content_below: f64,
    calls: u64,
    points: u64,
    bests: Vec<f64>,
}

impl Spy {
    fn run(&mut self, options: &MinimizeOptions) -> Result<Minimum, Box<dyn std::error::Error>> {
        minimize_with(self, &variables(), options, &Hooks::default())
    }
}

impl Objective for Spy {
    type Error = Box<dyn std::error::Error>;

    fn value(&mut self, point: &[f64]) -> Result<f64, Self::Error> {
        let mut value = [0.0];
        self.values(point, &mut value).map(|()| value[0])
    }

    fn takes_batches(&self) -> bool {
        self.takes_batches
    }

    fn values(&mut self, points: &[f64], values: &mut [f64]) -> Result<(), Self::Error> {
        assert_eq!(points.len(), 6 * values.len());
        (self.calls, self.points) = (self.calls + 1, self.points + values.len() as u64);
        values.iter_mut().zip(points.chunks(6)).for_each(|(value, point)| *value = ripples(point));
        if self.fails_at == Some(self.calls) { Err("broken".into()) } else { Ok(()) }
    }

    fn improved(&mut self, best: &Point) -> Result<ControlFlow<()>, Self::Error> {
        self.bests.push(best.objective);
        Ok(if best.objective < self.is_content_below {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    }
}

#[test]
fn the_budget_of_evaluations_is_hard() {
    for (options, takes_batches) in kinds().into_iter().flat_map(|kind| [(kind.clone(), false), (kind, true)])
    {
        for budget in (1..40).chain([99, 1000, 5001]) {
            let mut spy = Spy { takes_batches, ..Spy::default() };
            let minimum = spy.run(&MinimizeOptions { evaluations: Some(budget), ..options.clone() }).unwrap();
            assert!((budget * 3 / 4..=budget).contains(&spy.points), "{} of {budget}", spy.points);
            assert_eq!((minimum.evaluations, minimum.stop), (spy.points, Stop::Evaluations));
            assert_eq!(minimum.best.objective, ripples(&minimum.best.values));
        }
    }
    let nothing = MinimizeOptions { evaluations: Some(0), ..seeded(1) };
    let refusal = minimize(|_| unreachable!(), &variables(), &nothing);
    assert!(matches!(refusal, Err(Error::Option { name: "evaluations", .. })));
}

#[test]
fn an_error_ends_the_run_at_once_and_comes_back() {
    for (options, takes_batches) in kinds().into_iter().flat_map(|kind| [(kind.clone(), false), (kind, true)])
    {
        for call in [1, 2, 30, 200] {
            let mut spy = Spy { takes_batches, fails_at: Some(call), ..Spy::default() };
            assert_eq!((spy.run(&options).unwrap_err().to_string(), spy.calls), ("broken".into(), call));
        }
    }
}

#[test]
fn the_callback_hears_of_each_best_and_can_stop_the_run() {
    let mut spy = Spy { is_content_below: 0.5, ..Spy::default() };
    let minimum = spy.run(&seeded(1)).unwrap();
    assert!(spy.bests.is_sorted_by(|a, b| a > b) && spy.bests[spy.bests.len() - 2] >= 0.5);
    assert_eq!((minimum.stop, Some(&minimum.best.objective)), (Stop::Interrupted, spy.bests.last()));
}

#[test]
fn batches_save_most_calls_and_find_the_optimum() {
    for options in &kinds()[..2] {
        let mut spy = Spy { takes_batches: true, ..Spy::default() };
        assert!(spy.run(options).unwrap().best.objective < 1e-12);
        assert!(spy.calls * 5 < spy.points, "{} calls for {} points", spy.calls, spy.points);
    }
}

#[test]
fn a_seed_repeats_the_run_and_its_result_is_a_start() {
    for mut options in kinds() {
        options.evaluations = Some(300);
        let [one, five] = [1, 5].map(|threads| {
            options.run.threads = Some(threads);
            minimize(ripples, &variables(), &options).unwrap()
        });
        assert_eq!((&one.best, &one.path), (&five.best, &five.path));
        options.start = Some(one.best.values.clone());
        assert!(minimize(ripples, &variables(), &options).unwrap().best.objective <= one.best.objective);
        options.budget.sweeps = Some(0);
        let start = minimize(ripples, &variables(), &options).unwrap();
        assert_eq!((start.best, start.details.evaluations, start.stop), (one.best, 1, Stop::Sweeps));
    }
    for start in [vec![0.0; 5], vec![6.0; 6], vec![f64::NAN; 6]] {
        let options = MinimizeOptions { start: Some(start), ..seeded(1) };
        assert!(matches!(minimize(ripples, &variables(), &options), Err(Error::State(_))));
    }
}

#[test]
fn a_time_limit_holds_on_a_slow_function() {
    let slow = |x: &[f64]| {
        std::thread::sleep(Duration::from_millis(2));
        ripples(x)
    };
    for (mut options, seconds) in kinds().into_iter().flat_map(|kind| [(kind.clone(), 0.0), (kind, 0.2)]) {
        options.budget.time = Some(seconds);
        let minimum = minimize(slow, &variables(), &options).unwrap();
        // Evaluations are counted in place of seconds, which depend on the load.
        assert!(minimum.evaluations as f64 <= 1.0 + seconds / 0.002);
        assert_eq!(minimum.stop, Stop::Time);
    }
}

#[test]
fn cancelling_stops_at_the_next_evaluation_with_the_best() {
    for mut options in kinds() {
        options.evaluations = Some(u64::MAX - 1);
        let (cancel, mut values) = (Cancel::default(), Vec::new());
        let hooks = Hooks { cancel: cancel.clone(), ..Hooks::default() };
        let mut function = |x: &[f64]| {
            values.push(ripples(x));
            if values.len() == 2000 {
                cancel.request();
            }
            ripples(x)
        };
        let minimum = minimize_with(&mut function, &variables(), &options, &hooks).unwrap();
        assert_eq!((minimum.stop, values.len()), (Stop::Interrupted, 2000));
        assert_eq!(Some(minimum.best.objective), values.into_iter().reduce(f64::min));
    }
}

#[test]
fn a_stall_ends_the_search() {
    let mut options = seeded(1);
    options.budget.stall = Some(100);
    let minimum = minimize(ripples, &variables(), &options).unwrap();
    assert!(minimum.stop == Stop::Stalled && minimum.evaluations < 5000);
}
