//! Each kind of search hands its best answer so far to the checkpoint hook while it runs.

use std::sync::Mutex;

use boltzkit::assignment::{self, Layout};
use boltzkit::constrained::{self, Expression, ModelBuilder};
use boltzkit::minimize::{Declarations, Formula, MinimizeOptions, minimize_formula};
use boltzkit::tour::{self, Cities, Metric};
use boltzkit::{Cancel, Hooks, Method, Sense, SolveOptions, Stop, solve_with};

use crate::models::*;

const CHECKPOINTS: usize = 3;
/// Only a run that makes no checkpoints lasts this long.
const TIME: Option<f64> = Some(20.0);

/// The answers that `run` saves when it may do so at any moment. The last of them cancels it.
fn checkpoints<Best: Clone + Send>(run: impl FnOnce(&Hooks<'_, Best>) -> Stop) -> Vec<Best> {
    let (saved, cancel) = (Mutex::new(Vec::new()), Cancel::default());
    let save = |best: &Best| {
        let mut saved = saved.lock().unwrap();
        saved.push(best.clone());
        if saved.len() == CHECKPOINTS {
            cancel.request();
        }
    };
    let hooks =
        Hooks { cancel: cancel.clone(), progress: None, checkpoint: Some(&save), checkpoint_seconds: 0.0 };
    assert_eq!(run(&hooks), Stop::Interrupted);
    saved.into_inner().unwrap()
}

/// Takes the energy that each checkpoint claims, and the one that its state has.
#[track_caller]
fn assert_true_and_never_worse(energies: impl Iterator<Item = (f64, f64)>) {
    let (claimed, actual): (Vec<_>, Vec<_>) = energies.unzip();
    assert_eq!(claimed, actual);
    assert!(claimed.len() >= CHECKPOINTS && claimed.is_sorted_by(|a, b| a >= b), "{claimed:?}");
}

#[test]
fn a_network_is_saved_and_never_worse_than_its_start() {
    let network = glass(300, 900);
    let start = solved(&network, &counted(Method::Anneal, 300)).best;
    for (method, reads) in [(Method::Auto, None), (Method::Anneal, None), (Method::Anneal, Some(3))] {
        let mut options =
            SolveOptions { method, reads, start: Some(start.state.clone()), ..Default::default() };
        options.budget.time = TIME;
        let saved = checkpoints(|hooks| solve_with(&network, &options, hooks).unwrap().stop);
        let energy = |objective| network.sense().apply(objective);
        assert!(energy(saved[0].objective) <= energy(start.objective));
        let objective = |state| network.objective(state).unwrap();
        assert_true_and_never_worse(
            saved.iter().map(|best| (energy(best.objective), energy(objective(&best.state)))),
        );
    }
}

#[test]
fn a_tour_and_an_assignment_are_saved() {
    let mut options = tour::Options::default();
    options.budget.time = TIME;
    let points = Vec::from_iter((0..200).map(|at| [f64::from(at * at % 173), f64::from(at % 181)]));
    let cities = Cities::from_coordinates(Metric::Euclidean, &points).unwrap();
    let saved = checkpoints(|hooks| tour::solve_with(&cities, &options, hooks).unwrap().stop);
    assert_true_and_never_worse(
        saved.iter().map(|best| (best.objective, cities.length(&best.order).unwrap())),
    );

    let mut options = assignment::Options::default();
    options.budget.time = TIME;
    let [flows, distances] =
        [13, 17].map(|modulus| (0..400).map(|at| f64::from(at * at % modulus)).collect());
    let layout = Layout::new(20, flows, distances).unwrap();
    let saved = checkpoints(|hooks| assignment::solve_with(&layout, &options, hooks).unwrap().stop);
    assert_true_and_never_worse(saved.iter().map(|best| (best.objective, layout.cost(&best.order).unwrap())));
}

#[test]
fn an_integer_model_is_saved_with_rows_and_without() {
    for has_row in [true, false] {
        let mut builder = ModelBuilder::default();
        let items = Vec::from_iter((0..60).map(|item| builder.binary(format!("x{item}"))));
        let pairs = || (0..60).flat_map(|i| (0..i).map(move |j| (i, j, ((i * i + 7 * j) % 11) as f64 - 5.0)));
        builder.objective(Sense::Minimize, Expression::default().plus_products(pairs()));
        if has_row {
            builder.at_most("count", Expression::sum(items), 20.0);
        }
        let (model, mut options) = (builder.build().unwrap(), constrained::Options::default());
        options.budget.time = TIME;
        let saved = checkpoints(|hooks| constrained::solve_with(&model, &options, hooks).unwrap().stop);
        assert!(!has_row || saved.iter().all(|best| best.values.iter().sum::<i64>() <= 20));
        let objective = |x: &[i64]| pairs().map(|(i, j, factor)| factor * (x[i] * x[j]) as f64).sum();
        assert_true_and_never_worse(saved.iter().map(|best| (best.objective, objective(&best.values))));
    }
}

#[test]
fn a_formula_is_saved() {
    let variables = Declarations::default().real("x[1..30]=-4..6");
    let formula = Formula::compile("sum(i=1..30, x[i]^2 - 10*cos(2*pi*x[i]))", &variables).unwrap();
    let mut options = MinimizeOptions::default();
    options.budget.time = TIME;
    let saved = checkpoints(|hooks| minimize_formula(&formula, &options, hooks).unwrap().stop);
    assert_true_and_never_worse(
        saved.iter().map(|best| (best.objective, formula.value(&best.values).unwrap())),
    );
}
