//! Each fast part of the tour search against a plain reference.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::graph::Node;
use super::greedy::Noise;
use super::kd_tree::KdTree;
use super::lin_kernighan::LinKernighan;
use super::metric::squared_gap;
use super::population::Population;
use super::two_level_list::{Subpath, TwoLevelList};
use super::*;
use crate::{Seed, Stream};

fn edges(cycle: &[Node]) -> Vec<[Node; 2]> {
    let pairs = cycle.iter().zip(cycle.iter().cycle().skip(1));
    let mut edges: Vec<_> = pairs.map(|(&a, &b)| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges
}

#[test]
fn the_two_level_list_reverses_as_an_array_does() {
    let cost = |a: Node, b: Node| f64::from(a * b + a + b);
    let mut random = Seed::new(1).stream();
    for count in [8, 9, 17, 64, 300] {
        let mut array: Vec<Node> = (0..count as Node).collect();
        let mut tour = TwoLevelList::new(&array, cost);
        for _ in 0..2000 {
            array.rotate_left(random.random_range(0..count));
            let end = random.random_range(2..count - 1);
            let (before, first, last, after) = (array[0], array[1], array[end], array[end + 1]);
            let costs = [cost(before, last), cost(first, after)];
            let replaced = tour.reverse(Subpath { before, first, last, after }, costs);
            assert_eq!(replaced, [cost(before, first), cost(last, after)]);
            array[1..=end].reverse();
            assert_eq!(edges(&tour.cycle()), edges(&array));
            let [inner, outer] = [(); 2].map(|()| random.random_range(0..count));
            let way = tour.way_to(array[0], array[1]);
            assert_eq!(tour.is_between(array[0], array[inner], array[outer], way), inner <= outer);
        }
    }
}

#[test]
fn the_tree_finds_the_nearest_points_and_the_way_to_a_far_cluster() {
    let mut random = Seed::new(2).stream();
    let mut point = |index| [random.random::<f64>() + f64::from(index / 200) * 1e3, random.random(), 0.0];
    let items: Vec<_> = (0..400).map(|index| (point(index), index)).collect();
    let tree = KdTree::new(items.clone(), &|| false);
    for &item in &items {
        let mut sorted = items.clone();
        sorted.sort_by(|a, b| squared_gap(&a.0, &item.0).total_cmp(&squared_gap(&b.0, &item.0)));
        assert_eq!(tree.near(item, 5, 0), Vec::from_iter(sorted[1..6].iter().map(|item| item.1)));
    }
    assert!(items[..200].iter().any(|&item| tree.near(item, 5, 6).iter().any(|&label| label >= 200)));
}

/// Coordinates and an asymmetric matrix, each on every kind of route.
fn models(random: &mut Stream) -> Vec<Cities> {
    let mut whole = || f64::from(random.random_range(0..1000));
    let points: Vec<[f64; 2]> = (0..60).map(|_| [whole(), whole()]).collect();
    let on_plane = Cities::from_coordinates(Metric::RoundedEuclidean, &points).unwrap();
    let one_way = Cities::from_matrix(40, (0..1600).map(|_| whole()).collect()).unwrap();
    let ends = [
        (false, None, None),
        (true, None, None),
        (true, Some(3), None),
        (true, None, Some(5)),
        (true, Some(3), Some(5)),
    ];
    let routed = |cities: Cities| {
        ends.map(|(open, first, last)| cities.clone().with_route(Route { open, first, last }).unwrap())
    };
    [on_plane, one_way].into_iter().flat_map(routed).collect()
}

/// Fails unless the cycle is a route with the right ends.
fn length(graph: &TourGraph<'_>, cycle: &[Node]) -> f64 {
    graph.cities.length(&graph.order_of(cycle)).unwrap()
}

#[test]
fn kicks_and_moves_change_the_length_by_what_they_say() {
    let mut random = Seed::new(3).stream();
    for cities in models(&mut random) {
        let graph = TourGraph::new(&cities, 0, &|| false);
        let candidates = Candidates::new(&graph, 1, &|| false).unwrap();
        let mut kept = greedy::cycle(&graph, Some(&candidates), Noise::SLIGHT, &mut random, &|| false);
        let mut search = LinKernighan::new(&graph, &candidates, &kept);
        for round in 0..200 {
            let mut expected = length(&graph, &kept) + search.kick(&mut random).unwrap_or(0.0);
            while let Some(gain) = search.improve_next() {
                expected -= gain;
                assert_eq!(length(&graph, &search.tour.cycle()), expected);
            }
            if round % 2 == 0 {
                search.undo();
                assert_eq!(edges(&search.tour.cycle()), edges(&kept));
            }
            search.keep();
            kept = search.tour.cycle();
        }
    }
}

#[test]
fn a_merged_tour_is_a_route_and_no_longer_than_its_parents() {
    let (mut random, mut gains) = (Seed::new(4).stream(), 0);
    for cities in models(&mut random) {
        let graph = TourGraph::new(&cities, 0, &|| false);
        let candidates = Candidates::new(&graph, 1, &|| false).unwrap();
        for _ in 0..100 {
            let [a, b] = [(); 2]
                .map(|()| greedy::cycle(&graph, Some(&candidates), Noise::SLIGHT, &mut random, &|| false));
            let (merged, shorter) =
                (length(&graph, &merge::merge(&graph, &a, &b)), length(&graph, &a).min(length(&graph, &b)));
            assert!(merged <= shorter);
            gains += usize::from(merged < shorter);
        }
    }
    assert!(gains > 0);
}

#[test]
fn merging_mends_each_parents_faults_from_the_other() {
    let corner = |index: i32| libm::sincos(f64::from(index) * std::f64::consts::TAU / 100.0).into();
    let corners: Vec<[f64; 2]> = (0..100).map(corner).collect();
    let cities = Cities::from_coordinates(Metric::Euclidean, &corners).unwrap();
    let (graph, mut random) = (TourGraph::new(&cities, 0, &|| false), Seed::new(5).stream());
    let [a, b] = [[10, 50], [30, 70]].map(|faults| {
        let mut order = Vec::from_iter(0..100);
        faults.into_iter().for_each(|at| order[at..at + 3].shuffle(&mut random));
        graph.cycle_of(&order)
    });
    assert_eq!(graph.order_of(&merge::merge(&graph, &a, &b)), Vec::from_iter(0..100));
}

/// The cities in a random order, but for the ends that the route fixes.
fn random_cycle(graph: &TourGraph<'_>, random: &mut Stream) -> Vec<Node> {
    let Route { first, last, .. } = graph.cities.route();
    let mut order = Vec::from_iter(0..graph.cities.len());
    order.shuffle(random);
    order.sort_by_key(|&city| (Some(city) != first, Some(city) == last));
    graph.cycle_of(&order)
}

#[test]
fn crossovers_keep_routes_and_their_costs_and_never_lengthen_one_when_cold() {
    let mut random = Seed::new(6).stream();
    // Two random tours of so few cities often share no edge, so that a move cuts every one.
    let few = Cities::from_matrix(8, (0..64).map(|at| f64::from((at / 8 + 1) * (at % 8 + 1) % 11)).collect());
    for cities in models(&mut random).into_iter().chain(vec![few.unwrap(); 100]) {
        let graph = TourGraph::new(&cities, 0, &|| false);
        let candidates = Candidates::new(&graph, 1, &|| false).unwrap();
        let mut population = Population::new(&graph, &candidates);
        (0..6).for_each(|_| population.add(random_cycle(&graph, &mut random)));
        let first = population.best().unwrap().1;
        let mut lowest = f64::INFINITY;
        for temperature in [[0.3 * candidates.typical_detour; 100], [0.0; 100]].concat() {
            population.cross(temperature, &mut random);
            let (cycle, cost) = population.best().unwrap();
            assert_eq!(length(&graph, cycle), cost);
            assert!(cost <= lowest);
            lowest = if temperature == 0.0 { cost } else { lowest };
        }
        assert!(cities.len() == 8 || lowest < first / 2.0, "{first} became {lowest}");
    }
}

#[test]
fn a_warm_population_stays_varied_and_so_ends_shorter_than_a_cold_one() {
    let mut random = Seed::new(7).stream();
    let points: Vec<[f64; 2]> = (0..300).map(|_| random.random()).collect();
    let cities = Cities::from_coordinates(Metric::Euclidean, &points).unwrap();
    let graph = TourGraph::new(&cities, 0, &|| false);
    let candidates = Candidates::new(&graph, 1, &|| false).unwrap();
    let cycles: Vec<_> = (0..20)
        .map(|_| greedy::cycle(&graph, Some(&candidates), Noise::STRONG, &mut random, &|| false))
        .collect();
    let [cold, warm] = [0.0, 0.2].map(|detours| {
        let mut population = Population::new(&graph, &candidates);
        cycles.iter().for_each(|cycle| population.add(cycle.clone()));
        for left in (-1000..6000).rev() {
            let temperature = detours * candidates.typical_detour * f64::from(left.max(0)) / 6000.0;
            population.cross(temperature, &mut random);
        }
        population.best().unwrap().1
    });
    assert!(warm < cold, "{warm} against {cold}");
}
