//! Tours along lists of roads, and on matrices in which some roads are missing.

use boltzkit::tour::Cities;
use rand::{RngExt, SeedableRng};

const INF: f64 = f64::INFINITY;

#[test]
fn distances_along_roads_are_those_of_floyd_and_warshall() {
    let mut random = boltzkit::Stream::seed_from_u64(1);
    for _ in 0..200 {
        let count = random.random_range(2..9);
        let mut road = || {
            let length = if random.random_bool(0.1) { INF } else { random.random_range(0..20).into() };
            (random.random_range(0..count), random.random_range(0..count), length)
        };
        let roads = Vec::from_iter((0..2 * count).map(|_| road()));
        let listed = |from, to| {
            roads.iter().filter(|road| (road.0, road.1) == (from, to)).map(|road| road.2).reduce(f64::min)
        };
        let direct =
            |from, to| if from == to { 0.0 } else { listed(from, to).or(listed(to, from)).unwrap_or(INF) };
        let pairs = || (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
        let mut shortest = Vec::from_iter(pairs().map(|(from, to)| direct(from, to)));
        for (via, (from, to)) in (0..count).flat_map(|via| pairs().map(move |pair| (via, pair))) {
            let through = shortest[from * count + via] + shortest[via * count + to];
            shortest[from * count + to] = shortest[from * count + to].min(through);
        }
        let cities = Cities::from_roads(count, roads.clone()).unwrap();
        assert_eq!(Vec::from_iter(pairs().map(|(from, to)| cities.distance(from, to))), shortest);

        // The itinerary uses only listed roads, and they add up to the tour's length.
        let order = Vec::from_iter(0..count);
        let drive = |towns: Vec<usize>| towns.windows(2).map(|leg| direct(leg[0], leg[1])).sum();
        let driven: f64 = cities.itinerary(&order).map_or(INF, drive);
        assert_eq!(cities.length(&order), Ok(driven));
        assert_eq!(cities.missing_roads(&order).is_empty(), driven.is_finite());
    }
}

#[test]
fn a_tour_avoids_missing_roads_wherever_it_can() {
    let mut random = boltzkit::Stream::seed_from_u64(2);
    let mut options = boltzkit::tour::Options::default();
    options.run.seed = Some(1);
    options.budget.sweeps = Some(5);
    // The only round trip is a ring of long roads, until one of them is closed.
    for count in [9, 60] {
        let mut values = vec![INF; count * count];
        let mut ring = 0.0;
        for step in 0..count {
            let (from, to, length) =
                (step * 7 % count, (step + 1) * 7 % count, random.random_range(50..99).into());
            (values[from * count + to], values[to * count + from]) = (length, length);
            ring += length;
        }
        // Every other city of the ring gets a short road to city 0, which would leave its neighbour stranded.
        (2..count - 1)
            .step_by(2)
            .for_each(|step| (values[step * 7 % count], values[step * 7 % count * count]) = (1.0, 1.0));
        let best = boltzkit::tour::solve(&Cities::from_matrix(count, values.clone()).unwrap(), &options)
            .unwrap()
            .best;
        assert_eq!(best.objective, ring);

        (values[7 * count + 14 % count], values[14 % count * count + 7]) = (INF, INF);
        let cities = Cities::from_matrix(count, values).unwrap();
        let best = boltzkit::tour::solve(&cities, &options).unwrap().best;
        assert_eq!((best.objective, cities.missing_roads(&best.order).len()), (INF, 1));
    }
}
