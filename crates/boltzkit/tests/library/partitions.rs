//! Partitions and colourings as constrained models, against enumeration and planted optima.

use boltzkit::constrained::{self, Expression, Model, ModelBuilder, Options, Solution};
use boltzkit::rand::RngExt;
use boltzkit::rand::seq::SliceRandom;
use boltzkit::{Seed, Sense, Stop, Stream};

type Edges = Vec<(usize, usize)>;

/// A builder with a one-hot row for each item, whose variables lie in a random order.
struct Labelled {
    builder: ModelBuilder,
    x: Vec<Vec<usize>>,
}

impl Labelled {
    fn new(items: usize, labels: usize, random: &mut Stream) -> Self {
        let mut builder = ModelBuilder::default();
        let mut variables: Vec<_> = (0..items * labels).map(|at| builder.binary(format!("x{at}"))).collect();
        variables.shuffle(random);
        let x: Vec<_> = variables.chunks(labels).map(<[usize]>::to_vec).collect();
        x.iter().for_each(|own| _ = builder.equal("", Expression::sum(own.iter().copied()), 1.0));
        Self { builder, x }
    }

    /// `weight` for each edge whose ends share a label.
    fn shared(&self, edges: &Edges, mut weight: impl FnMut() -> f64) -> Expression {
        let mut expression = Expression::default();
        for (&(u, v), weight) in edges.iter().map(|edge| (edge, weight())) {
            expression.quadratic.extend(self.x[u].iter().zip(&self.x[v]).map(|(&i, &j)| (i, j, weight)));
        }
        expression
    }

    fn column(&self, label: usize) -> Vec<usize> {
        self.x.iter().map(|own| own[label]).collect()
    }

    fn balance(&mut self) {
        let (items, labels) = (self.x.len(), self.x[0].len());
        for label in 0..labels {
            self.builder.equal("", Expression::sum(self.column(label)), (items / labels) as f64);
        }
    }

    fn minimizing(mut self, objective: Expression) -> Model {
        self.builder.objective(Sense::Minimize, objective);
        self.builder.build().unwrap()
    }
}

fn counted(sweeps: u64) -> Options {
    let mut options = Options::default();
    (options.run.seed, options.budget.sweeps) = (Some(1), Some(sweeps));
    options
}

fn solved(model: &Model, options: &Options) -> Solution {
    constrained::solve(model, options).unwrap()
}

fn random_edges(items: usize, random: &mut Stream, chance: impl Fn(usize, usize) -> f64) -> Edges {
    let pairs = (0..items).flat_map(|u| (0..u).map(move |v| (u, v)));
    pairs.filter(|&(u, v)| random.random_bool(chance(u, v))).collect()
}

/// The best cut of a long grid into equal parts goes straight across it.
fn grid(width: usize, length: usize) -> Edges {
    let along = (width..width * length).map(|node| (node - width, node));
    along.chain((0..width * length).filter(|node| node % width > 0).map(|node| (node - 1, node))).collect()
}

/// Seven items with three labels, and a random choice of all that a Potts model may have.
fn small_model(case: usize, random: &mut Stream) -> (Model, Vec<Vec<usize>>) {
    let mut labelled = Labelled::new(7, 3, random);
    let (edges, lowest) = (random_edges(7, random, |_, _| 0.5), random.random_range(-6..=1));
    let mut objective = labelled.shared(&edges, || f64::from(random.random_range(lowest..lowest + 6)));
    if random.random() {
        objective.linear.extend((0..21).map(|at| (at, f64::from(random.random_range(-8..8)) / 4.0)));
    }
    for label in 0..3 {
        let sizes = Expression::linear(labelled.column(label).into_iter().map(|at| (at, 0.1)));
        match random.random_range(0..5) {
            0 => _ = labelled.builder.at_most("", sizes, 0.3),
            1 => _ = labelled.builder.between("", sizes, 0.15, 0.4),
            2 => _ = labelled.builder.equal("", Expression::sum(labelled.column(label)), 2.0),
            _ => {}
        }
    }
    // One product more or less makes it no Potts model, which must not be taken for one.
    match case % 8 {
        3 => objective.quadratic.push((labelled.x[0][0], labelled.x[1][1], -9.0)),
        7 => objective.quadratic.push((labelled.x[0][2], labelled.x[1][2], -9.0)),
        _ => {}
    }
    let sense = if random.random() { Sense::Minimize } else { Sense::Maximize };
    let x = labelled.x.clone();
    (labelled.minimizing(objective).with_sense(sense), x)
}

#[test]
fn finds_the_best_answers_that_enumeration_does() {
    let random = &mut Seed::new(1).stream();
    for case in 0..60 {
        let (model, x) = small_model(case, random);
        let clamps = [vec![], vec![(x[0][1], 1)], vec![(x[2][0], 0), (x[3][2], 0)]][case % 3].clone();
        let point = |code: usize| {
            let mut values = vec![0; 21];
            x.iter().zip(0..).for_each(|(own, item)| values[own[code / 3usize.pow(item) % 3]] = 1);
            values
        };
        let held =
            (0..3usize.pow(7)).map(point).filter(|values| clamps.iter().all(|&(at, to)| values[at] == to));
        let answers = held.map(|values| model.evaluate(&values).unwrap()).filter(|answer| answer.feasible);
        let mut objectives: Vec<f64> = answers.map(|answer| answer.objective).collect();
        objectives.sort_by(|&a, &b| model.sense().apply(a).total_cmp(&model.sense().apply(b)));
        objectives.truncate(4);

        let options = Options { clamps: clamps.clone(), top: (case % 2 == 0).then_some(4), ..counted(3000) };
        let Solution { best, top, .. } = solved(&model, &options);
        assert_eq!(best.feasible.then_some(best.objective), objectives.first().copied(), "case {case}");
        assert!(clamps.iter().all(|&(at, to)| best.values[at] == to));
        if options.top.is_some() {
            assert_eq!(top.iter().map(|each| each.objective).collect::<Vec<_>>(), objectives, "case {case}");
        }
    }
}

#[test]
fn cuts_a_long_grid_straight_across_however_the_cut_is_written() {
    let (random, edges) = (&mut Seed::new(2).stream(), grid(10, 120));
    let mut labelled = Labelled::new(1200, 4, random);
    labelled.balance();
    let mut cut = labelled.shared(&edges, || -1.0).plus_constants([edges.len() as f64]);
    cut.quadratic.iter_mut().for_each(|term| term.2 += random.random_range(-1e-9..1e-9));
    let best = solved(&labelled.minimizing(cut), &counted(1000)).best;
    assert!(best.feasible && (best.objective - 30.0).abs() < 1e-5, "{}", best.objective);

    let differences =
        |sum: Expression, &(u, v): &(usize, usize)| sum.plus_square(1.0, [(u, 1.0), (v, -1.0)], 0.0);
    let cut = edges.iter().fold(Expression::default(), differences);
    for is_penalty in [false, true] {
        let mut builder = ModelBuilder::default();
        let ones: Vec<_> = (0..1200).map(|node| (builder.binary(format!("x{node}")), 1.0)).collect();
        match is_penalty {
            true => builder.objective(Sense::Minimize, cut.clone().plus_square(5.0, ones, -600.0)),
            false => {
                builder.objective(Sense::Minimize, cut.clone()).equal("", Expression::linear(ones), 600.0)
            }
        };
        let best = solved(&builder.build().unwrap(), &counted(300)).best;
        assert_eq!((best.feasible, best.objective), (true, 10.0));
    }
}

#[test]
fn colours_a_graph_with_a_planted_colouring_and_then_stops() {
    let random = &mut Seed::new(3).stream();
    let edges = random_edges(200, random, |u, v| if u % 8 == v % 8 { 0.0 } else { 0.25 });
    let labelled = Labelled::new(200, 8, random);
    let conflicts = labelled.shared(&edges, || 1.0);
    let mut rows = labelled.builder.clone();
    conflicts.quadratic.iter().for_each(|&(i, j, _)| _ = rows.at_most("", Expression::sum([i, j]), 1.0));
    for model in [labelled.minimizing(conflicts), rows.build().unwrap()] {
        let Solution { best, stop, .. } = solved(&model, &counted(20_000));
        assert_eq!((best.feasible, best.objective, stop), (true, 0.0, Stop::Proved));
    }
}

#[test]
fn finds_planted_communities_by_their_modularity() {
    let random = &mut Seed::new(4).stream();
    let edges = random_edges(300, random, |u, v| if u % 5 == v % 5 { 0.2 } else { 0.01 });
    let (labelled, count, mut degrees) = (Labelled::new(300, 7, random), edges.len() as f64, [0.0; 300]);
    edges.iter().flat_map(|&(u, v)| [u, v]).for_each(|node| degrees[node] += 1.0);
    let volume = |sum: Expression, label: usize| {
        sum.plus_square(0.25 / (count * count), labelled.column(label).into_iter().zip(degrees), 0.0)
    };
    let objective = (0..7).fold(labelled.shared(&edges, || -1.0 / count), volume);
    let mut planted = vec![0; 2100];
    labelled.x.iter().enumerate().for_each(|(node, own)| planted[own[node % 5]] = 1);
    let model = labelled.minimizing(objective);
    assert!(solved(&model, &counted(200)).best.objective <= model.evaluate(&planted).unwrap().objective);
}

#[test]
fn fills_rows_of_uneven_items_exactly() {
    let random = &mut Seed::new(6).stream();
    let edges = random_edges(120, random, |u, v| if u % 4 == v % 4 { 0.4 } else { 0.02 });
    let sizes: Vec<f64> = (0..120).map(|_| f64::from(random.random_range(1..50))).collect();
    let (mut labelled, mut planted) = (Labelled::new(120, 4, random), vec![0; 480]);
    labelled.x.iter().enumerate().for_each(|(node, own)| planted[own[node % 4]] = 1);
    for label in 0..4 {
        let load = Expression::linear(labelled.column(label).into_iter().zip(sizes.iter().copied()));
        labelled.builder.equal("", load, sizes[label..].iter().step_by(4).sum());
    }
    let shared = labelled.shared(&edges, || -1.0);
    let model = labelled.minimizing(shared);
    let best = solved(&model, &counted(20_000)).best;
    assert_eq!((best.feasible, best.objective), (true, model.evaluate(&planted).unwrap().objective));
}

#[test]
fn small_costs_decide_among_colourings_however_dear_a_conflict_is() {
    for conflict in [10.0, 1e6, 1e20] {
        let labelled = Labelled::new(30, 4, &mut Seed::new(7).stream());
        let mut objective = labelled.shared(&grid(1, 30), || conflict);
        let dear = |(item, own): (usize, &Vec<usize>)| {
            (1..4).map(move |step| (own[(item + step) % 4], 1.0)).collect::<Vec<_>>()
        };
        objective.linear = labelled.x.iter().enumerate().flat_map(dear).collect();
        assert_eq!(solved(&labelled.minimizing(objective), &counted(2000)).best.objective, 0.0, "{conflict}");
    }
}

#[test]
fn keeps_to_the_shared_options() {
    let (random, edges) = (&mut Seed::new(5).stream(), grid(6, 39));
    let mut labelled = Labelled::new(234, 3, random);
    labelled.balance();
    let cut = labelled.shared(&edges, || -1.0).plus_constants([edges.len() as f64]);
    let model = labelled.minimizing(cut);
    let on_threads = |threads| {
        let mut options = Options { reads: Some(3), ..counted(300) };
        options.run.threads = Some(threads);
        solved(&model, &options)
    };
    let found = on_threads(1);
    assert_eq!((found.reads.len(), found.best.objective), (3, 12.0));
    assert!(found.reads == on_threads(3).reads);
    assert!(found.reads.iter().all(|read| read.feasible));

    let again = solved(&model, &Options { start: Some(found.best.values), ..counted(1) });
    assert_eq!(again.best.objective, 12.0);
    assert!(solved(&model, &Options { start: Some(vec![1; 702]), ..counted(50) }).best.feasible);

    let mut options = counted(u64::MAX / 2);
    options.budget.target = Some(20.0);
    assert_eq!(solved(&model, &options).stop, Stop::Target);
}
