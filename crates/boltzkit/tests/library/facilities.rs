//! Models in which a site opens or closes with its clients, against enumeration and planted optima.

use boltzkit::constrained::{self, Expression, Model, ModelBuilder, Options};
use boltzkit::rand::RngExt;
use boltzkit::rand::seq::SliceRandom;
use boltzkit::{Seed, Sense, Stop, Stream};

fn walking(sweeps: u64) -> Options {
    let mut options = Options { reads: Some(1), ..Options::default() };
    (options.run.seed, options.budget.sweeps) = (Some(1), Some(sweeps));
    options
}

/// Terms, and their least and greatest sum.
type PlainRow = (Vec<(usize, f64)>, f64, f64);
const OPEN: f64 = f64::INFINITY;

/// Site `i` is variable `i`, and the variables that serve the clients follow.
struct Location {
    sites: usize,
    clients: usize,
    objective: Expression,
    rows: Vec<PlainRow>,
}

impl Location {
    /// Sites and clients at random places, with no rows yet.
    fn scattered(sites: usize, clients: usize, fixed_cost: f64, random: &mut Stream) -> Self {
        let places: Vec<[f64; 2]> = (0..sites + clients).map(|_| random.random()).collect();
        let distance = |[a, b]: [f64; 2], [c, d]: [f64; 2]| (100.0 * (a - c).hypot(b - d)).round();
        let mut costs: Vec<_> =
            (0..sites).map(|_| (fixed_cost * random.random_range(1.0..2.0)).round()).collect();
        for &site in &places[..sites] {
            costs.extend(places[sites..].iter().map(|&client| distance(site, client)));
        }
        Self { sites, clients, objective: Expression::linear((0..).zip(costs)), rows: Vec::new() }
    }

    fn serves(&self, site: usize, client: usize) -> usize {
        self.sites + site * self.clients + client
    }

    fn cost(&self, variable: usize) -> f64 {
        self.objective.linear[variable].1
    }

    fn serve_each(&mut self, least: f64, most: f64) {
        for client in 0..self.clients {
            self.rows.push((
                (0..self.sites).map(|site| (self.serves(site, client), 1.0)).collect(),
                least,
                most,
            ));
        }
    }

    fn link_each(&mut self) {
        for (site, client) in (0..self.sites).flat_map(|site| (0..self.clients).map(move |at| (site, at))) {
            self.rows.push((vec![(self.serves(site, client), 1.0), (site, -1.0)], -OPEN, 0.0));
        }
    }

    fn limit_each(&mut self, loads: &[f64], capacity: f64) {
        for site in 0..self.sites {
            let terms = loads.iter().enumerate().map(|(client, &load)| (self.serves(site, client), load));
            self.rows.push((terms.chain([(site, -capacity)]).collect(), -OPEN, 0.0));
        }
    }

    fn count_sites(&mut self, least: f64, most: f64) {
        self.rows.push(((0..self.sites).map(|site| (site, 1.0)).collect(), least, most));
    }

    /// The model with its variables and rows shuffled, and each row in units and a sign of its own.
    fn disguised(mut self, random: &mut Stream) -> Model {
        let mut builder = ModelBuilder::default();
        let mut order: Vec<_> =
            (0..self.objective.linear.len()).map(|at| builder.binary(format!("v{at}"))).collect();
        order.shuffle(random);
        self.rows.shuffle(random);
        let linear = |terms: &[(usize, f64)], unit: f64| {
            Expression::linear(terms.iter().map(|&(at, factor)| (order[at], unit * factor)))
        };
        let products = self.objective.quadratic.iter().map(|&(i, j, factor)| (order[i], order[j], factor));
        builder.objective(Sense::Minimize, linear(&self.objective.linear, 1.0).plus_products(products));
        for (terms, low, high) in &self.rows {
            let unit = [1.0, -1.0, 0.1, -250.0][random.random_range(0..4)];
            let (a, b) = (unit * low, unit * high);
            builder.between("", linear(terms, unit), a.min(b), a.max(b));
        }
        builder.build().unwrap()
    }

    /// The least cost of any set of sites whose size `is_allowed`, with each client at its nearest.
    fn least_without_capacities(&self, is_allowed: impl Fn(u32) -> bool) -> f64 {
        let cost = |set: u32| {
            let open = || (0..self.sites).filter(move |site| set >> site & 1 == 1);
            let nearest =
                |client| open().map(|site| self.cost(self.serves(site, client))).fold(OPEN, f64::min);
            open().map(|site| self.cost(site)).chain((0..self.clients).map(nearest)).sum()
        };
        (1..1u32 << self.sites).filter(|set| is_allowed(set.count_ones())).map(cost).fold(OPEN, f64::min)
    }
}

fn found(model: &Model, options: &Options) -> Option<f64> {
    let best = constrained::solve(model, options).unwrap().best;
    best.feasible.then_some(best.objective)
}

#[test]
fn the_best_sites_are_found_in_the_tight_the_big_m_and_the_median_form() {
    for seed in 0..8 {
        let random = &mut Seed::new(seed).stream();
        let is_median = seed % 4 == 3;
        let mut location = Location::scattered(12, 60, if is_median { 0.0 } else { 120.0 }, random);
        location.serve_each(1.0, if seed < 4 { 1.0 } else { OPEN });
        match seed % 4 {
            1 => location.limit_each(&[1.0; 60], 60.0),
            2 => location.limit_each(&[1.0; 60], 1e9),
            _ => location.link_each(),
        }
        if is_median {
            location.count_sites(4.0, 4.0);
        }
        let least = location.least_without_capacities(|count| !is_median || count == 4);
        assert_eq!(found(&location.disguised(random), &walking(400)), Some(least), "seed {seed}");
    }
}

/// Three sites and three clients, under a random mix of all that such a model may have.
fn small_location(random: &mut Stream) -> Model {
    let mut location = Location::scattered(3, 3, 40.0, random);
    let (least, most) = [(1.0, 1.0), (1.0, OPEN), (-OPEN, 1.0)][random.random_range(0..3)];
    location.serve_each(least, most);
    let reward = [0.0, 50.0, 90.0][random.random_range(0..3)];
    location.objective.linear[3..].iter_mut().for_each(|term| term.1 -= reward);
    match random.random() {
        true => location.link_each(),
        false => location.limit_each(&[2.0, 3.0, 4.0], random.random_range(3..10).into()),
    }
    match random.random_range(0..6) {
        0 => location.count_sites(2.0, 2.0),
        1 => location.count_sites(-OPEN, 1.0),
        2 => location.rows.push((vec![(0, 1.0), (1, -1.0)], -OPEN, 0.0)),
        3 => location.objective.quadratic.extend([(3, 7, -35.0), (4, 5, 60.0), (0, 1, -20.0)]),
        4 => {
            location.objective.linear.push((12, 15.0));
            location.rows.push((vec![(0, 1.0), (2, 1.0), (12, -1.0)], -OPEN, 0.0));
        }
        _ => {}
    }
    location.disguised(random)
}

#[test]
fn small_models_agree_with_enumeration_under_clamps_too() {
    for seed in 0..120 {
        let random = &mut Seed::new(seed).stream();
        let model = small_location(random);
        let clamps =
            Vec::from_iter((seed % 2 == 0).then(|| (random.random_range(0..12), random.random_range(0..2))));
        let proved =
            constrained::solve(&model, &Options { clamps: clamps.clone(), ..Options::default() }).unwrap();
        assert_eq!(proved.stop, Stop::Proved);
        let least = proved.best.feasible.then_some(proved.best.objective);
        assert_eq!(found(&model, &Options { clamps, ..walking(3000) }), least, "seed {seed}");
    }
}

#[test]
fn a_median_may_be_the_variable_by_which_a_place_serves_itself() {
    // Places 10 apart, in five groups of seven that lie far apart: each group's middle costs 120.
    let place = |index: usize| (1000 * (index / 7) + 10 * (index % 7)) as f64;
    let mut builder = ModelBuilder::default();
    let serves: Vec<Vec<_>> =
        (0..35).map(|i| (0..35).map(|j| builder.binary(format!("x{i}_{j}"))).collect()).collect();
    let pairs = || (0..35).flat_map(|i| (0..35).map(move |j| (i, j)));
    builder.objective(
        Sense::Minimize,
        Expression::linear(pairs().map(|(i, j)| (serves[i][j], (place(i) - place(j)).abs()))),
    );
    for (i, j) in pairs() {
        match i == j {
            true => builder.equal("", Expression::sum(serves.iter().map(|site| site[j])), 1.0),
            false => {
                builder.at_most("", Expression::linear([(serves[i][j], 1.0), (serves[i][i], -1.0)]), 0.0)
            }
        };
    }
    builder.equal("", Expression::sum((0..35).map(|i| serves[i][i])), 5.0);
    assert_eq!(found(&builder.build().unwrap(), &walking(300)), Some(600.0));
}

/// Items that were cut from eight bins of 100, each of which had 2 to spare.
fn planted_packing() -> Model {
    let random = &mut Seed::new(3).stream();
    let cut = |_| {
        let [a, b] = [(); 2].map(|()| f64::from(random.random_range(20..40)));
        [a, b, 98.0 - a - b]
    };
    let sizes: Vec<_> = (0..8).flat_map(cut).collect();
    let mut location = Location::scattered(16, sizes.len(), 0.0, random);
    location.objective.linear.iter_mut().for_each(|term| term.1 = f64::from(term.0 < 16));
    location.serve_each(1.0, 1.0);
    location.limit_each(&sizes, 100.0);
    location.disguised(random)
}

#[test]
fn items_are_packed_into_the_bins_that_they_were_cut_from() {
    assert_eq!(found(&planted_packing(), &walking(4000)), Some(8.0));
}

#[test]
fn the_shared_options_hold() {
    let model = planted_packing();
    let on = |threads| {
        let mut options = Options { reads: Some(3), top: Some(4), ..walking(3000) };
        options.run.threads = Some(threads);
        constrained::solve(&model, &options).unwrap()
    };
    let (one, three) = (on(1), on(3));
    assert_eq!((&one.reads, &one.top, one.reads.len(), one.top.len()), (&three.reads, &three.top, 3, 4));
    assert!(
        one.top.iter().all(|answer| answer.feasible && model.evaluate(&answer.values).unwrap() == *answer)
    );

    let from = |start: &[i64], sweeps| {
        constrained::solve(&model, &Options { start: Some(start.to_vec()), ..walking(sweeps) }).unwrap().best
    };
    let all_on = vec![1; model.bounds().len()];
    assert_eq!(from(&one.best.values, 1).objective, one.best.objective);
    assert_eq!(from(&all_on, 0).values, all_on);
    assert!(from(&all_on, 300).feasible);

    let mut options = Options { reads: None, ..walking(1_000_000) };
    options.budget.target = Some(10.0);
    assert_eq!(constrained::solve(&model, &options).unwrap().stop, Stop::Target);
}
