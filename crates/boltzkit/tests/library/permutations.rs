//! Tours and assignments against enumeration and planted optima, and the control of their runs.

use boltzkit::assignment::{self, Layout};
use boltzkit::rand::RngExt;
use boltzkit::rand::seq::SliceRandom;
use boltzkit::tour::{self, Cities, Metric, Options, Route, Solution};
use boltzkit::{Hooks, Seed, Stop};

pub fn counted(sweeps: u64) -> Options {
    let mut options = Options::default();
    (options.run.seed, options.run.threads, options.budget.sweeps) = (Some(1), Some(1), Some(sweeps));
    options
}

/// Asking for a read makes even a small model anneal.
pub fn annealed(sweeps: u64) -> Options {
    Options { reads: Some(1), ..counted(sweeps) }
}

fn wholes(count: usize, seed: u64) -> Vec<f64> {
    let mut random = Seed::new(seed).stream();
    (0..count).map(|_| f64::from(random.random_range(0..100))).collect()
}

fn scattered(count: usize, seed: u64) -> Cities {
    Cities::from_coordinates::<2>(Metric::Euclidean, wholes(2 * count, seed).as_chunks().0).unwrap()
}

fn lowest_over_orders(order: &mut [usize], fixed: usize, cost: &impl Fn(&[usize]) -> f64) -> f64 {
    let mut lowest = if fixed == order.len() { cost(order) } else { f64::INFINITY };
    for next in fixed..order.len() {
        order.swap(fixed, next);
        lowest = lowest.min(lowest_over_orders(order, fixed + 1, cost));
        order.swap(fixed, next);
    }
    lowest
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-11 * expected.abs(), "{found} is not {expected}");
}

pub fn routes(count: usize) -> impl Iterator<Item = Route> {
    let (first, last) = (Some(count - 1), Some(0).filter(|_| count > 1));
    let ends = [
        (false, None, None),
        (false, first, None),
        (true, None, None),
        (true, first, None),
        (true, None, last),
        (true, first, last),
    ];
    ends.into_iter().map(|(open, first, last)| Route { open, first, last })
}

#[test]
fn small_tours_are_proved_shortest_on_every_kind_of_route() {
    for count in 1..=7 {
        let one_way = Cities::from_matrix(count, wholes(count * count, 1)).unwrap();
        for (cities, route) in
            [scattered(count, 2), one_way].iter().flat_map(|c| routes(count).map(move |r| (c, r)))
        {
            let length = |order: &[usize]| {
                let fits = route.first.is_none_or(|first| first == order[0])
                    && route.last.is_none_or(|last| last == order[count - 1]);
                let legs = (0..count - usize::from(route.open))
                    .map(|at| cities.distance(order[at], order[(at + 1) % count]));
                if fits { legs.sum() } else { f64::INFINITY }
            };
            let solution =
                tour::solve(&cities.clone().with_route(route).unwrap(), &Options::default()).unwrap();
            assert_eq!(solution.stop, Stop::Proved);
            assert_close(solution.best.objective, length(&solution.best.order));
            assert_close(
                solution.best.objective,
                lowest_over_orders(&mut Vec::from_iter(0..count), 0, &length),
            );
        }
    }
}

#[test]
fn annealed_tours_are_as_short_as_proved_ones() {
    for count in [7, 8, 11, 15] {
        let one_way = Cities::from_matrix(count, wholes(count * count, 3)).unwrap();
        for (cities, route) in
            [scattered(count, 4), one_way].iter().flat_map(|c| routes(count).map(move |r| (c, r)))
        {
            let cities = cities.clone().with_route(route).unwrap();
            let best = tour::solve(&cities, &annealed(10)).unwrap().best;
            assert_eq!(cities.length(&best.order), Ok(best.objective));
            assert_close(best.objective, tour::solve(&cities, &Options::default()).unwrap().best.objective);
        }
    }
}

#[test]
fn a_shuffled_grid_is_walked_in_unit_steps_at_any_scale_and_with_repeated_cities() {
    for (scale, copies) in [(1.0, 1), (1e-9, 1), (1e9, 1), (1.0, 5)] {
        let place = |i: i32| [f64::from(i % 144 / 12) * scale, f64::from(i % 12) * scale];
        let mut grid: Vec<_> = (0..144 * copies).map(place).collect();
        grid.shuffle(&mut Seed::new(5).stream());
        let cities = Cities::from_coordinates(Metric::Euclidean, &grid).unwrap();
        let best = tour::solve(&cities, &counted(30)).unwrap().best;
        assert_close(cities.length(&best.order).unwrap(), 144.0 * scale);
    }
}

#[test]
fn cities_at_one_point_on_one_line_or_all_equally_far_apart_are_solved() {
    let length =
        |cities: boltzkit::Result<Cities>| tour::solve(&cities.unwrap(), &counted(4)).unwrap().best.objective;
    assert_eq!(length(Cities::from_coordinates(Metric::Euclidean, &[[1.0, 2.0]; 500])), 0.0);
    let line: Vec<_> = (0..101).map(|i| [f64::from(i * 37 % 101), 0.0]).collect();
    assert_eq!(length(Cities::from_coordinates(Metric::Euclidean, &line)), 200.0);
    assert_eq!(length(Cities::from_matrix(50, vec![0.0; 2500])), 0.0);
    assert_eq!(length(Cities::from_matrix(50, vec![3.0; 2500])), 150.0);
}

#[test]
fn a_planted_one_way_tour_is_found_among_forbidden_legs() {
    let mut values: Vec<f64> =
        wholes(3600, 6).iter().map(|&x| if x < 50.0 { 1e15 } else { x - 45.0 }).collect();
    (0..60).for_each(|city| values[city * 60 + (city + 7) % 60] = 4.0);
    assert_eq!(
        tour::solve(&Cities::from_matrix(60, values).unwrap(), &counted(10)).unwrap().best.objective,
        240.0
    );
}

#[test]
fn great_circles_have_their_known_lengths() {
    let places = [[0.0, 179.0], [0.0, -179.0], [90.0, 0.0], [-90.0, 50.0]];
    let (cities, degree) =
        (Cities::from_coordinates(Metric::GreatCircle, &places).unwrap(), 6371.0088f64.to_radians());
    for (from, to, degrees) in [(0, 1, 2.0), (0, 2, 90.0), (2, 3, 180.0)] {
        assert_close(cities.distance(from, to), degrees * degree);
    }
    assert_eq!(cities.map().unwrap()[0], [179.0, 0.0]);
}

#[test]
fn bad_models_and_orders_are_refused_with_their_place() {
    fn message<T: std::fmt::Debug>(result: boltzkit::Result<T>) -> String {
        result.unwrap_err().to_string()
    }
    let path = scattered(3, 1).with_route(Route { open: true, first: Some(1), last: None }).unwrap();
    for (message, cause) in [
        (message(Cities::from_coordinates(Metric::Euclidean, &[[0.0, 0.0], [f64::NAN, 0.0]])), "city 2"),
        (message(Cities::from_coordinates(Metric::GreatCircle, &[[120.0, 30.0]])), "latitude 120"),
        (message(Cities::from_matrix(2, vec![0.0, 1.0, -1.0, 0.0])), "from city 2 to city 1"),
        (message(Cities::from_matrix(0, vec![])), "no cities"),
        (message(path.length(&[1, 1, 2])), "`2` comes twice"),
        (message(path.length(&[1, 2])), "`1` is missing"),
        (message(path.length(&[0, 1, 2])), "must begin at `2`"),
        (message(Layout::new(1, vec![1.0], vec![f64::INFINITY])), "distance in row 1, column 1"),
        (message(Layout::new(2, vec![1.0], vec![1.0])), "4 flows"),
    ] {
        assert!(message.contains(cause), "{message}");
    }
}

/// Random matrices with diagonals and negative entries, each symmetric if asked.
fn layout(size: usize, symmetric: [bool; 2], scale: f64) -> Layout {
    let [flows, distances] = [0, 1].map(|which| {
        let values = wholes(size * size, 7 + which as u64);
        let source =
            |i: usize, j: usize| if symmetric[which] { i.min(j) * size + i.max(j) } else { i * size + j };
        (0..size * size).map(|at| scale * (values[source(at / size, at % size)] - 20.0)).collect()
    });
    Layout::new(size, flows, distances).unwrap()
}

#[test]
fn assignments_reach_the_enumerated_optimum_whatever_their_symmetry_and_scale() {
    for (size, scale) in [(1, 1.0), (2, 1.0), (3, 1.0), (8, 1.0), (7, 1e-9), (7, 1e9)] {
        for symmetric in [[false, false], [false, true], [true, false], [true, true]] {
            let layout = layout(size, symmetric, scale);
            let term = |p: &[usize], at: usize| {
                layout.flows()[at] * layout.distances()[p[at / size] * size + p[at % size]]
            };
            let cost = |order: &[usize]| (0..size * size).map(|at| term(order, at)).sum();
            let optimum = lowest_over_orders(&mut Vec::from_iter(0..size), 0, &cost);
            for options in [Options::default(), annealed(2000)] {
                let best = assignment::solve(&layout, &options).unwrap().best;
                assert_close(best.objective, optimum);
                assert_close(cost(&best.order), optimum);
            }
        }
    }
}

#[test]
fn a_flat_assignment_ends_normally() {
    let flat = Layout::new(20, vec![0.0; 400], wholes(400, 1)).unwrap();
    assert_eq!(assignment::solve(&flat, &counted(50)).unwrap().best.objective, 0.0);
}

type Solver = Box<dyn Fn(&Options, &Hooks<tour::Answer>) -> Solution>;

fn solvers() -> [Solver; 2] {
    let (cities, layout) = (scattered(400, 8), layout(30, [false; 2], 1.0));
    [
        Box::new(move |options, hooks| tour::solve_with(&cities, options, hooks).unwrap()),
        Box::new(move |options, hooks| assignment::solve_with(&layout, options, hooks).unwrap()),
    ]
}

#[test]
fn a_seed_gives_one_result_on_any_threads_and_reads_differ() {
    for (solve, reads) in solvers().iter().flat_map(|solve| [(solve, None), (solve, Some(3))]) {
        let [one, three] = [1, 3].map(|threads| {
            let mut options = Options { reads, ..counted(3) };
            options.run.threads = Some(threads);
            solve(&options, &Hooks::default())
        });
        assert_eq!((&one.best, &one.reads, one.stop), (&three.best, &three.reads, Stop::Sweeps));
        assert_eq!(one.reads.len(), reads.unwrap_or(0));
        assert!(one.reads.windows(2).all(|pair| pair[0] != pair[1]));
    }
}

#[test]
fn a_start_is_returned_by_no_sweeps_and_never_made_worse() {
    for solve in solvers() {
        let good = solve(&counted(40), &Hooks::default()).best;
        let from = |sweeps| Options { start: Some(good.order.clone()), ..counted(sweeps) };
        assert_eq!(solve(&from(0), &Hooks::default()).best, good);
        let mut melting = from(3);
        melting.schedule.temperatures = vec![1e9];
        assert!(solve(&melting, &Hooks::default()).best.objective <= good.objective);
    }
}

#[test]
fn each_way_to_end_a_run_gives_an_answer_and_its_reason() {
    type Change = fn(&mut Options);
    let endings: [(Change, Stop); 5] = [
        (|options| options.budget.time = Some(0.0), Stop::Time),
        (|options| options.budget.time = Some(0.05), Stop::Time),
        (|options| options.budget.target = Some(1e9), Stop::Target),
        (|options| options.budget.stall = Some(2), Stop::Stalled),
        (|options| options.schedule.ladder.rounds = Some(2), Stop::Schedule),
    ];
    for solve in solvers() {
        for (change, stop) in endings {
            let mut options = counted(1 << 40);
            change(&mut options);
            assert_eq!(solve(&options, &Hooks::default()).stop, stop);
        }
        let hooks = Hooks::default();
        hooks.cancel.request();
        let solution = solve(&counted(1 << 40), &hooks);
        assert_eq!(solution.stop, Stop::Interrupted);
        let again = Options { start: Some(solution.best.order.clone()), ..counted(0) };
        assert_eq!(solve(&again, &Hooks::default()).best, solution.best);
    }
}

#[test]
fn a_large_tour_that_is_cancelled_in_its_set_up_still_visits_every_city() {
    let points: Vec<_> = (0..30_000).map(|at| [f64::from(at % 173), f64::from(at % 181)]).collect();
    let (cities, hooks) = (Cities::from_coordinates(Metric::Euclidean, &points).unwrap(), Hooks::default());
    hooks.cancel.request();
    let Solution { best, stop, .. } = tour::solve_with(&cities, &counted(10), &hooks).unwrap();
    assert_eq!((stop, cities.length(&best.order)), (Stop::Interrupted, Ok(best.objective)));
}
