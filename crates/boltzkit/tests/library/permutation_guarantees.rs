//! What tours and assignments promise: true proofs at any mix of scales, and no tour worse than a greedy one.
//!
//! The references add whole numbers of 128 bits, which hold every entry that is used here exactly.

use boltzkit::assignment::{self, Layout};
use boltzkit::rand::RngExt;
use boltzkit::rand::seq::{IndexedRandom, SliceRandom};
use boltzkit::tour::{self, Cities, Metric, Route};
use boltzkit::{Seed, Stop, Stream};

use crate::permutations::{annealed, counted, routes};

fn least_over_orders(count: usize, cost: &impl Fn(&[usize]) -> i128) -> i128 {
    fn least(order: &mut [usize], fixed: usize, cost: &impl Fn(&[usize]) -> i128) -> i128 {
        let mut lowest = if fixed == order.len() { cost(order) } else { i128::MAX };
        for next in fixed..order.len() {
            order.swap(fixed, next);
            lowest = lowest.min(least(order, fixed + 1, cost));
            order.swap(fixed, next);
        }
        lowest
    }
    least(&mut Vec::from_iter(0..count), 0, cost)
}

/// Of an order that has the route's ends, and otherwise the greatest number.
fn exact_length(cities: &Cities, order: &[usize]) -> i128 {
    let (Route { open, first, last }, count) = (cities.route(), order.len());
    if first.is_some_and(|first| first != order[0]) || last.is_some_and(|last| last != order[count - 1]) {
        return i128::MAX;
    }
    (0..count - usize::from(open)).map(|at| cities.distance(order[at], order[(at + 1) % count]) as i128).sum()
}

fn exact_cost(layout: &Layout, order: &[usize]) -> i128 {
    let size = order.len();
    let distance = |at: usize| layout.distances()[order[at / size] * size + order[at % size]] as i128;
    (0..size * size).map(|at| layout.flows()[at] as i128 * distance(at)).sum()
}

/// Whole numbers below `most`, of which a `share` is replaced by one of `huge`.
fn matrix(
    size: usize,
    most: u32,
    share: f64,
    huge: &[f64],
    is_symmetric: bool,
    random: &mut Stream,
) -> Vec<f64> {
    let mut entry = |_| match random.random_bool(share) {
        true => *huge.choose(random).unwrap(),
        false => f64::from(random.random_range(0..most)),
    };
    let values = Vec::from_iter((0..size * size).map(&mut entry));
    let mirror = |at: usize| if is_symmetric { at.min(at % size * size + at / size) } else { at };
    (0..size * size).map(|at| values[mirror(at)]).collect()
}

fn any_route(cities: Cities, random: &mut Stream) -> Cities {
    let route = *Vec::from_iter(routes(cities.len())).choose(random).unwrap();
    cities.with_route(route).unwrap()
}

#[track_caller]
fn assert_proved_shortest(cities: &Cities) {
    let solution = tour::solve(cities, &tour::Options::default()).unwrap();
    let least = least_over_orders(cities.len(), &|order| exact_length(cities, order));
    assert_eq!((solution.stop, exact_length(cities, &solution.best.order)), (Stop::Proved, least));
}

#[test]
fn a_proved_tour_is_shortest_beside_huge_distances() {
    let mut random = Seed::new(1).stream();
    for case in 0..120 {
        let (count, share) = (3 + case % 5, [0.3, 0.6, 0.9][case % 3]);
        let values = matrix(count, 100, share, &[1e16, 1e20, 1e30], case % 2 == 0, &mut random);
        assert_proved_shortest(&any_route(Cities::from_matrix(count, values).unwrap(), &mut random));
    }
}

#[test]
fn a_proof_tells_the_least_distances_apart_beside_the_greatest() {
    for (tiny, huge) in [(5e-324, 1e100), (1e-30, 1e60), (0.1, 1e30)] {
        // Every tour leaves city 0 by a huge leg, and only one goes on by tiny ones alone.
        let leg = |from: usize, to: usize| match from {
            0 => huge,
            _ => tiny * if to == (from + 3) % 7 { 1.0 } else { 2.0 },
        };
        let cities = Cities::from_matrix(7, (0..49).map(|at| leg(at / 7, at % 7)).collect()).unwrap();
        assert_eq!(
            tour::solve(&cities, &tour::Options::default()).unwrap().best.order,
            [0, 3, 6, 2, 5, 1, 4]
        );
    }
}

#[test]
fn an_annealed_tour_is_as_short_as_the_proved_one_beside_huge_distances() {
    let mut random = Seed::new(2).stream();
    for case in 0..30 {
        let values = matrix(13, 1000, [0.3, 0.5, 0.7][case % 3], &[1e20, 1e30], case % 2 == 0, &mut random);
        let cities = any_route(Cities::from_matrix(13, values).unwrap(), &mut random);
        let [found, proved] = [annealed(40), tour::Options::default()]
            .map(|options| exact_length(&cities, &tour::solve(&cities, &options).unwrap().best.order));
        assert_eq!(found, proved, "case {case}");
    }
}

/// The shortest route over cities at a few `points`, by a recursion on how many are left at each.
fn shortest_over_points(cities: &Cities, points: &[Vec<usize>]) -> f64 {
    type Known = std::collections::HashMap<(usize, Vec<usize>), f64>;
    fn rest(
        cities: &Cities,
        points: &[Vec<usize>],
        [home, here]: [usize; 2],
        left: &[usize],
        known: &mut Known,
    ) -> f64 {
        if left.iter().all(|&count| count == 0) {
            return if cities.route().open { 0.0 } else { cities.distance(here, home) };
        }
        if let Some(&length) = known.get(&(here, left.to_vec())) {
            return length;
        }
        let onward = |point: usize| {
            let mut left = left.to_vec();
            left[point] -= 1;
            let next = points[point][left[point]];
            cities.distance(here, next) + rest(cities, points, [home, next], &left, known)
        };
        let length =
            (0..left.len()).filter(|&point| left[point] > 0).map(onward).fold(f64::INFINITY, f64::min);
        known.insert((here, left.to_vec()), length);
        length
    }
    let from = |point: usize| {
        let mut left = Vec::from_iter(points.iter().map(Vec::len));
        left[point] -= 1;
        rest(cities, points, [points[point][left[point]]; 2], &left, &mut Known::new())
    };
    (0..if cities.route().open { points.len() } else { 1 }).map(from).fold(f64::INFINITY, f64::min)
}

#[test]
fn twenty_cities_at_five_points_are_proved_under_rounded_metrics() {
    let (mut random, mut returns) = (Seed::new(3).stream(), 0);
    for case in 0..120 {
        let metric = [Metric::RoundedEuclidean, Metric::RoundedManhattan, Metric::Att, Metric::Geo][case % 4];
        let sizes = [[4; 5], [2, 2, 2, 2, 12], [1, 1, 1, 2, 15]][case % 3];
        // Points this close make rounding matter.
        let extent = if metric == Metric::Geo { 0.03 } else { 1.8 };
        let (mut coordinates, mut points) = (Vec::new(), Vec::new());
        for size in sizes {
            points.push(Vec::from_iter(coordinates.len()..coordinates.len() + size));
            coordinates.extend(vec![[(); 2].map(|()| extent * random.random::<f64>()); size]);
        }
        let route = Route { open: case % 5 == 0, ..Route::default() };
        let cities = Cities::from_coordinates(metric, &coordinates).unwrap().with_route(route).unwrap();
        let tour::Solution { best, stop, .. } = tour::solve(&cities, &tour::Options::default()).unwrap();
        assert_eq!(
            (stop, cities.length(&best.order)),
            (Stop::Proved, Ok(shortest_over_points(&cities, &points)))
        );
        returns += usize::from(best.order.chunk_by(|&a, &b| coordinates[a] == coordinates[b]).count() > 6);
    }
    assert!(returns > 0, "no tour came back to a point");
}

fn nearest_neighbour_length(cities: &Cities) -> f64 {
    let Route { first, last, .. } = cities.route();
    let mut left = Vec::from_iter((0..cities.len()).filter(|&city| ![first, last].contains(&Some(city))));
    let mut order = vec![first.unwrap_or_else(|| left.remove(0))];
    while !left.is_empty() {
        let leg = |at: &usize| cities.distance(order[order.len() - 1], left[*at]);
        let nearest = (0..left.len()).min_by(|a, b| leg(a).total_cmp(&leg(b))).unwrap();
        order.push(left.remove(nearest));
    }
    order.extend(last);
    cities.length(&order).unwrap()
}

#[test]
fn no_time_at_all_gives_a_tour_that_is_no_worse_than_nearest_neighbour() {
    let mut random = Seed::new(4).stream();
    let points = Vec::from_iter((0..300).map(|_| [(); 2].map(|()| f64::from(random.random_range(0..40)))));
    let metrics = [Metric::Euclidean, Metric::GreatCircle, Metric::RoundedManhattan, Metric::RoundedMaximum];
    let on_maps = metrics.map(|metric| Cities::from_coordinates(metric, &points));
    let matrices = [true, false]
        .map(|both_ways| Cities::from_matrix(150, matrix(150, 1000, 0.0, &[], both_ways, &mut random)));
    for cities in on_maps.into_iter().chain(matrices).map(Result::unwrap) {
        for (route, time) in routes(cities.len()).flat_map(|route| [(route, 0.0), (route, 1e-3)]) {
            let (cities, mut options) = (cities.clone().with_route(route).unwrap(), tour::Options::default());
            options.budget.time = Some(time);
            let length = cities.length(&tour::solve(&cities, &options).unwrap().best.order).unwrap();
            assert!(length <= nearest_neighbour_length(&cities) * (1.0 + 1e-12), "{route:?}");
        }
    }
}

#[test]
fn a_tour_that_is_planted_in_a_large_asymmetric_matrix_is_found_on_every_route() {
    const COUNT: usize = 200;
    let mut random = Seed::new(5).stream();
    // The planted legs are the least once each row and column has its own surcharge taken off.
    let surcharges = matrix(COUNT, 5000, 0.0, &[], false, &mut random);
    let mut values = matrix(COUNT, 1000, 0.2, &[1e20], false, &mut random);
    let mut order = Vec::from_iter(0..COUNT);
    order[1..COUNT - 1].shuffle(&mut random);
    order.reverse();
    (0..COUNT).for_each(|at| values[order[at] * COUNT + order[(at + 1) % COUNT]] = 0.0);
    let charged =
        (0..COUNT * COUNT).map(|at| values[at] + surcharges[at / COUNT] + surcharges[COUNT + at % COUNT]);
    let cities = Cities::from_matrix(COUNT, charged.collect()).unwrap();
    for route in routes(COUNT) {
        let cities = cities.clone().with_route(route).unwrap();
        let best = tour::solve(&cities, &counted(4)).unwrap().best;
        assert!(cities.length(&best.order).unwrap() <= cities.length(&order).unwrap(), "{route:?}");
    }
}

/// Square grids of unit steps, far apart in a ring, so that no city's nearest neighbours lead out of its own.
fn villages(random: &mut Stream) -> Cities {
    let place = |at: i32| {
        let (y, x) = (f64::from(at / 36) * std::f64::consts::TAU / 20.0).sin_cos();
        [(300.0 * x).round() + f64::from(at % 6), (300.0 * y).round() + f64::from(at % 36 / 6)]
    };
    let mut places = Vec::from_iter((0..720).map(place));
    places.shuffle(random);
    Cities::from_coordinates(Metric::Euclidean, &places).unwrap()
}

#[test]
fn populations_give_one_route_on_any_threads_and_cool_more_than_once() {
    let villages = villages(&mut Seed::new(7).stream());
    for route in routes(villages.len()).step_by(2) {
        let cities = villages.clone().with_route(route).unwrap();
        let [one, two] = [1, 2].map(|threads| {
            let mut options = counted(if route.open { 30 } else { 600 });
            options.run.threads = Some(threads);
            tour::solve(&cities, &options).unwrap()
        });
        assert_eq!((&one.best, one.updates), (&two.best, two.updates));
        assert_eq!(cities.length(&one.best.order), Ok(one.best.objective));
        let warmings = one.trace.array_windows().filter(|[a, b]| b.temperature > a.temperature).count();
        assert!(route.open || warmings > 1, "{warmings}");
    }
}

#[test]
fn a_tour_is_found_where_nearly_all_roads_are_missing() {
    const COUNT: usize = 300;
    let mut random = Seed::new(8).stream();
    for is_symmetric in [false, true] {
        let mut values = matrix(COUNT, 100, 0.99, &[f64::INFINITY], is_symmetric, &mut random);
        let mut order = Vec::from_iter(0..COUNT);
        order.shuffle(&mut random);
        for (&from, &to) in order.iter().zip(order.iter().cycle().skip(1)) {
            values[from * COUNT + to] = 100.0;
            values[to * COUNT + from] = if is_symmetric { 100.0 } else { f64::INFINITY };
        }
        let cities = Cities::from_matrix(COUNT, values).unwrap();
        let best = tour::solve(&cities, &counted(100)).unwrap().best;
        assert!(cities.length(&best.order).unwrap() < 100.0 * COUNT as f64);
    }
}

/// Huge entries in one matrix: anywhere, or on the diagonal, where they forbid placements.
fn layout_with_penalties(size: usize, case: usize, random: &mut Stream) -> Layout {
    let huge: &[f64] = [&[1e20][..], &[1e30], &[1e20, 1e30], &[1e30, -1e30]][case / 6 % 4];
    let [mut plain, mut harsh] =
        [0.0, [0.0, 0.05, 0.2][case % 3]].map(|share| matrix(size, 20, share, huge, case % 5 < 2, random));
    for at in (0..size).filter(|_| case.is_multiple_of(3)) {
        plain[at * (size + 1)] = f64::from(at % 2 == 0);
        harsh[at * (size + 1)] = if random.random_bool(0.4) { *huge.choose(random).unwrap() } else { 0.0 };
    }
    if case.is_multiple_of(2) { Layout::new(size, plain, harsh) } else { Layout::new(size, harsh, plain) }
        .unwrap()
}

#[test]
fn assignments_are_proved_and_annealed_rightly_beside_huge_entries() {
    let mut random = Seed::new(6).stream();
    for case in 0..48 {
        let layout = layout_with_penalties(6, case, &mut random);
        let least = least_over_orders(6, &|order| exact_cost(&layout, order));
        for (options, stop) in
            [(assignment::Options::default(), Stop::Proved), (annealed(5000), Stop::Sweeps)]
        {
            let solution = assignment::solve(&layout, &options).unwrap();
            assert_eq!(
                (solution.stop, exact_cost(&layout, &solution.best.order)),
                (stop, least),
                "case {case}"
            );
            assert!((solution.best.objective - least as f64).abs() <= f64::EPSILON * (least as f64).abs());
        }
    }
}

/// If rounding beside a huge edge passed for a gain, the moves would go round for ever.
#[test]
fn a_search_ends_where_a_few_cities_are_far_beyond_the_rest() {
    let mut random = Seed::new(7).stream();
    for _ in 0..40 {
        let mut place = |at| [(); 2].map(|()| random.random::<f64>() * if at < 3 { 1e15 } else { 1.0 });
        let places = Vec::from_iter((0..18).map(&mut place));
        let [few, all] = [4, 18].map(|count| {
            let cities = Cities::from_coordinates(Metric::Euclidean, &places[..count]).unwrap();
            tour::solve(&cities, &counted(200)).unwrap().best.objective
        });
        assert!((all / few - 1.0).abs() < 1e-12, "{all} {few}");
    }
}
