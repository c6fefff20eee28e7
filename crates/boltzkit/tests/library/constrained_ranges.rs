//! Constrained models whose costs suggest the wrong temperatures.

use boltzkit::constrained::{self, Expression, Model, ModelBuilder, Options, Solution};
use boltzkit::rand::RngExt;
use boltzkit::{Seed, Sense};

fn solved(model: &Model, change: impl FnOnce(&mut Options)) -> Solution {
    let mut options = Options { reads: Some(1), ..Options::default() };
    (options.run.seed, options.budget.sweeps) = (Some(1), Some(6000));
    change(&mut options);
    constrained::solve(model, &options).unwrap()
}

/// Forty jobs for five agents. Each job is cheapest, at `offset`, with the agent that has room set aside for it.
fn planted_jobs(offset: f64) -> Model {
    let (random, mut builder) = (&mut Seed::new(1).stream(), ModelBuilder::default());
    let does: Vec<Vec<_>> =
        (0..5).map(|i| (0..40).map(|j| builder.binary(format!("x{i}_{j}"))).collect()).collect();
    let mut costs = Vec::new();
    for (agent, jobs) in does.iter().enumerate() {
        let loads: Vec<_> = jobs.iter().map(|&job| (job, f64::from(random.random_range(5..25)))).collect();
        let room = loads.iter().skip(agent).step_by(5).map(|load| load.1).sum();
        builder.at_most("", Expression::linear(loads), room);
        for (job, &variable) in jobs.iter().enumerate() {
            costs.push((
                variable,
                offset + f64::from(if job % 5 == agent { 0 } else { random.random_range(1..40) }),
            ));
        }
    }
    (0..40).for_each(|job| _ = builder.equal("", Expression::sum(does.iter().map(|jobs| jobs[job])), 1.0));
    builder.objective(Sense::Minimize, Expression::linear(costs));
    builder.build().unwrap()
}

#[test]
fn a_cost_that_every_choice_shares_does_not_set_the_temperatures() {
    for offset in [0.0, 1e3, 1e5] {
        let best = solved(&planted_jobs(offset), |_| ()).best;
        assert_eq!((best.feasible, best.objective), (true, 40.0 * offset), "offset {offset}");
    }
}

#[test]
fn a_race_repeats_on_any_threads() {
    let model = planted_jobs(1e3);
    let [one, two] = [1, 2].map(|threads| {
        solved(&model, |options| (options.reads, options.run.threads) = (Some(2), Some(threads)))
    });
    assert_eq!((one.reads, one.schedule), (two.reads, two.schedule));
}

#[test]
fn a_cooling_that_ends_warm_still_ends_feasible() {
    // A ring of 900 has an independent set of 450, and every maximal one has at least 300.
    let mut builder = ModelBuilder::default();
    (0..900).for_each(|node| _ = builder.binary(format!("x{node}")));
    (0..900).for_each(|node| _ = builder.at_most("", Expression::sum([node, (node + 1) % 900]), 1.0));
    builder.objective(Sense::Maximize, Expression::sum(0..900));
    let best = solved(&builder.build().unwrap(), |options| {
        (options.schedule.hot, options.schedule.cold, options.budget.sweeps) =
            (Some(1.0), Some(0.5), Some(50));
    })
    .best;
    assert!(best.feasible && best.objective >= 300.0, "{}", best.objective);
}
