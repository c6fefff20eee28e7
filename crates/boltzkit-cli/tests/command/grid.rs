//! Every shared option on every kind of model, through the library and through the command.
//!
//! A new kind joins with one line of `kinds!`. `python/tests/test_grid.py` does the same for Python.

use std::fmt::{Debug, Write};

use boltzkit::constrained::{self, Expression, ModelBuilder, SoftWeight};
use boltzkit::minimize::{Declarations, Formula, Function, Variable};
use boltzkit::rand::RngExt;
use boltzkit::search::{self, ResultOf, ScoredState, SearchOptions, SharedOptions};
use boltzkit::space::{MixedCost, OfIndices, Part, Permutation, Routes, Space, SpaceModel};
use boltzkit::spread::Spread;
use boltzkit::{Problem, Schedule, Sense, Status, Stop, Stream};
use boltzkit_io::Model as File;
use boltzkit_report::{Describe, Report};
use serde_json::Value;

use crate::{Folder, assert_has};

macro_rules! kinds {
    ($($name:ident: $model:expr, $command:expr, $pinned:expr;)*) => {$(
        #[test]
        fn $name() {
            let folder = folder();
            let model = $model(&folder);
            in_the_library(&model);
            assert_eq!(pin(&model), $pinned, "a seeded, counted result has changed");
            $command.into_iter().for_each(|command| through_the_command(&folder, command));
        }
    )*};
}

macro_rules! read {
    ($variant:ident $name:literal) => {
        |folder: &Folder| match boltzkit_io::read_model(&folder.path($name), &Default::default()).unwrap() {
            File::$variant(model) => model,
            other => panic!("{other:?}"),
        }
    };
}

// The model, the command that solves it, and the objective and updates of a seeded run of 3 sweeps.
kinds! {
    network: read!(Network "large"), Some("solve large"), (584.0, 307200);
    constrained: read!(Constrained "examples/roster.lp"), Some("solve examples/roster.lp"), (51.0, 420);
    polynomial: read!(Polynomial "products.hubo"), Some("solve products.hubo"), (-129.0, 34560);
    clauses: read!(Polynomial "formula.cnf"), Some("solve formula.cnf"), (37.0, 34225);
    rules: |_| teams(), None, (361.0, 240);
    levels: read!(Network "colours.toml"), Some("solve colours.toml"), (-165.0, 1920);
    mixed: read!(Mixed "split.lp"), Some("solve split.lp"), (123.5, 6);
    tour: read!(Tour "places.csv"), Some("solve places.csv"), (8717.121831888882, 1070);
    vehicles: read!(Vehicles "routes.vrp"), Some("solve routes.vrp"), (18515.0, 2726);
    assignment: read!(Assignment "layout.dat"), Some("solve layout.dat"), (19902.0, 2400);
    formula: |_| ripples(), Some("minimize sum(i=1..6,x[i]^2-10*cos(7*x[i])) --var x[1..6]=-4..6"), (-55.18556202285369, 446);
    fit: wave, Some("minimize sum(abs(a*sin(b*t)-y)) --var a=0..5 --var b=0..50 --data wave.csv"), (38.026803277510645, 386);
    function: |_| Function::new(bumps, &[Variable::real(-4.0, 6.0); 6]).unwrap(), None, (2.000000000013589, 928);
    space: |_| space_of(Permutation::new(30), zigzag), None, (143.0, 360);
    routes: |_| space_of(Routes::new(30), |route| zigzag(route) + route.len().pow(2) as f64), None, (208.0, 28860);
    problem: |_| Queens, None, (10.0, 360);
}

fn folder() -> Folder {
    let (folder, mut places, mut layout) =
        (Folder::with_examples(), String::from("x,y\n"), String::from("20\n"));
    (0..120u64).for_each(|i| writeln!(places, "{},{}", i * i * 37 % 1009, i * i * i * 11 % 997).unwrap());
    for (factor, i, j) in
        [3, 5].into_iter().flat_map(|factor| (0..400).map(move |at| (factor, at / 20, at % 20)))
    {
        write!(layout, "{} ", (i * j * factor + i + j) % 17 * usize::from(i != j)).unwrap();
    }
    let product = |i: u64| format!("{} {} {} {}\n", i % 90, i * i % 89, i * i * i % 83, i as i64 % 7 - 3);
    folder.write("products.hubo", &format!("# vartype=BINARY\n{}", String::from_iter((0..400).map(product))));
    let literal =
        |i: i64, factor: i64| (1 + (i * i * factor + i / factor) % 89) * (1 - 2 * (i * i / factor % 2));
    let clause = |i: i64| format!("{} {} {} 0\n", literal(i, 3), literal(i, 7), literal(i, 11));
    folder.write("formula.cnf", &format!("p cnf 89 900\n{}", String::from_iter((0..900).map(clause))));
    folder.write("colours.toml", &colours());
    let measured = |t: u64| format!("{t},{}\n", (t * t * 7 % 19) as f64 / 4.0 - 2.0);
    folder.write("wave.csv", &format!("t,y\n{}", String::from_iter((0..40).map(measured))));
    folder.write("split.lp", &crate::reals::market_split());
    folder.write("places.csv", &places);
    folder.write("routes.vrp", &crate::vehicles::vrplib(60));
    folder.write("layout.dat", &layout);
    folder
}

/// Forty categories of three levels, with links between some levels of each two.
fn colours() -> String {
    let units = |at: usize| [1, 2, 3].map(|level| 3 * at + level);
    let category = |at| format!("{{ column = 'c{at}', levels = ['r', 'g', 'b'], units = {:?} }},", units(at));
    let pairs = (0..40).flat_map(|i| (0..i).map(move |j| (i, j)));
    let link = |(i, j): (usize, usize)| {
        format!("[{}, {}, {}],", units(i)[j % 3], units(j)[i * i / 5 % 3], (i * j * 7 % 11) as i32 - 5)
    };
    let (categories, links) = (String::from_iter((0..40).map(category)), String::from_iter(pairs.map(link)));
    format!("format = 2\nthresholds = {:?}\ncategories = [{categories}]\nlinks = [{links}]\n", [0; 120])
}

/// Soft rules that cannot all hold, beside a maximum.
fn teams() -> constrained::Model {
    let mut builder = ModelBuilder::default();
    (0..40).for_each(|person| _ = builder.binary(format!("p{person}")));
    let skills = |skill: usize| {
        Expression::linear((0..40).map(|person| (person, ((person * person + 3) * skill % 23) as f64)))
    };
    (1..9).for_each(|skill| _ = builder.soft("", skills(skill), 200.5..=200.5, SoftWeight::Linear(2.0)));
    let greatest = builder.max((9..13).map(skills));
    builder.objective(Sense::Minimize, greatest);
    builder.build().unwrap()
}

fn space_of(part: impl Into<Part>, cost: fn(&[usize]) -> f64) -> SpaceModel<impl MixedCost> {
    SpaceModel { space: Space::new([part.into()]).unwrap(), cost: OfIndices(cost) }
}

fn zigzag(order: &[usize]) -> f64 {
    order.windows(2).map(|pair| ((pair[0] + 2) * (pair[1] + 2) % 31) as f64).sum::<f64>() + 9.0
}

fn ripples() -> Formula {
    Formula::compile("sum(i=1..6,x[i]^2-10*cos(7*x[i]))", &Declarations::default().real("x[1..6]=-4..6"))
        .unwrap()
}

fn wave(folder: &Folder) -> Formula {
    let (columns, _) = boltzkit_io::read_columns(&folder.path("wave.csv")).unwrap();
    let variables = Declarations::default().real("a=0..5").real("b=0..50");
    Formula::compile_with_data("sum(abs(a*sin(b*t)-y))", &[""; 0], &variables, &columns).unwrap()
}

fn bumps(point: &[f64]) -> f64 {
    point.iter().map(|x| x * x + 10.0 * (x - x.round()).abs()).sum()
}

struct Queens;

impl Describe for Queens {}

impl Problem for Queens {
    type State = [usize; 30];
    type Move = (usize, usize);

    fn random_state(&self, random: &mut Stream) -> Self::State {
        std::array::from_fn(|_| random.random_range(0..30))
    }

    fn cost(&self, rows: &Self::State) -> f64 {
        let attacks =
            |i: usize| (0..i).filter(move |&j| [0, i - j].contains(&rows[i].abs_diff(rows[j]))).count();
        (0..30).map(attacks).sum::<usize>() as f64
    }

    fn propose(&self, _: &Self::State, random: &mut Stream) -> Self::Move {
        (random.random_range(0..30), random.random_range(0..30))
    }

    fn delta(&self, rows: &Self::State, &(queen, row): &Self::Move) -> f64 {
        let attacks = |row: usize| {
            (0..30).filter(|&j| j != queen && [0, j.abs_diff(queen)].contains(&row.abs_diff(rows[j]))).count()
        };
        attacks(row) as f64 - attacks(rows[queen]) as f64
    }

    fn apply(&self, rows: &mut Self::State, (queen, row): Self::Move) {
        rows[queen] = row;
    }

    fn sweep_len(&self) -> u64 {
        30
    }
}

fn options<M: Describe>(change: impl FnOnce(&mut SharedOptions)) -> M::Options {
    let (mut options, mut shared) = (M::Options::default(), SharedOptions::default());
    (shared.run.seed, shared.budget.sweeps) = (Some(1), Some(20));
    change(&mut shared);
    options.set_shared(shared);
    options
}

fn pin<M: Describe>(model: &M) -> (f64, u64) {
    let result = search::solve(model, &options::<M>(|shared| shared.budget.sweeps = Some(3))).unwrap();
    (result.best.objective(), result.updates)
}

fn in_the_library<M: Describe<Answer: PartialEq + Debug>>(model: &M) {
    let solved = |options: &M::Options| {
        let result = search::solve(model, options).unwrap();
        for answer in result.reads.iter().chain([&result.best]) {
            assert_eq!(model.evaluate(answer.state()).unwrap().objective(), answer.objective());
        }
        result
    };
    let run = |change: &dyn Fn(&mut SharedOptions)| solved(&options::<M>(change));
    let is_no_worse = |a: &M::Answer, b: &M::Answer| !model.is_better(model.sense(&Default::default()), b, a);
    let hot = |result: &ResultOf<M>| match result.schedule {
        Some(Schedule::Curve { hot, .. }) => hot,
        ref other => panic!("{other:?}"),
    };

    let first = run(&|_| {});
    assert_eq!((first.status, first.stop, first.seed), (Status::Feasible, Stop::Sweeps, 1));
    assert!(first.trace.is_sorted_by_key(|point| point.sweep) && !first.trace.is_empty());
    let page = Report::of_solution(model, &first);
    assert!(page.figure("temperature").is_some() && page.html().contains("the sweeps were made"));

    let [one, two] =
        [1, 2].map(|threads| run(&|shared| (shared.reads, shared.run.threads) = (Some(3), Some(threads))));
    assert_eq!((one.reads.len(), &one.reads), (3, &two.reads));
    assert!(one.reads.contains(&one.best) && one.reads.iter().all(|read| is_no_worse(&one.best, read)));

    let from_first = |sweeps| {
        let mut options = options::<M>(|shared| shared.budget.sweeps = Some(sweeps));
        options.set_start(Some(first.best.state().clone()));
        solved(&options)
    };
    assert_eq!(from_first(0).best.objective(), first.best.objective());
    let warm = from_first(20);
    assert!(is_no_worse(&warm.best, &first.best));
    assert!(hot(&warm) < hot(&first), "a start must lower the first temperature");

    let easy = first
        .sense
        .apply(first.sense.apply(first.best.objective()) + 0.2 * first.best.objective().abs() + 5.0);
    let reached = run(&|shared| (shared.budget.sweeps, shared.budget.target) = (None, Some(easy)));
    assert_eq!(reached.stop, Stop::Target);
    assert!(first.sense.apply(reached.best.objective()) <= first.sense.apply(easy));
    assert_eq!(
        run(&|shared| (shared.budget.sweeps, shared.budget.stall) = (None, Some(3))).stop,
        Stop::Stalled
    );
    let timed = run(&|shared| (shared.budget.sweeps, shared.budget.time) = (Some(1 << 40), Some(0.05)));
    assert_eq!(timed.stop, Stop::Time);

    for reads in [None, Some(5)] {
        let whole = options::<M>(|shared| shared.reads = reads);
        let plan = whole.plan(model, 2, Some(3)).unwrap();
        let parts: Vec<_> = (0..plan.tasks).map(|task| solved(&whole.share(&plan, task, 0.0))).collect();
        let (bests, updates): (Vec<_>, Vec<_>) =
            parts.iter().map(|part| (part.best.clone(), part.updates)).unzip();
        let combined = whole.combine(model, &plan, parts, 0.0).unwrap();
        assert_eq!((combined.reads.len(), combined.updates), (reads.unwrap_or(0), updates.iter().sum()));
        assert!(
            bests.iter().all(|best| is_no_worse(&combined.best, best)) && combined.status == Status::Feasible
        );
    }
}

fn through_the_command(folder: &Folder, command: &str) {
    let run = |options: &str| folder.json(&format!("{command} --seed 1 {options}"));
    let first = run("--sweeps 20 -o first.json --trace trace.csv --report page.html");
    assert_eq!((&first["status"], &first["stop"]), (&"feasible".into(), &"sweeps".into()));
    assert!(folder.read("trace.csv").lines().count() > 1);
    assert_has(&folder.read("page.html"), "Best and current value");

    let reads = run("--sweeps 20 --reads 3 -o reads.csv");
    assert_eq!(reads["reads"].as_array().unwrap().len(), 3);
    assert_eq!(run("--sweeps 0 --start reads.csv")["objective"], reads["objective"]);
    assert_eq!(run("--sweeps 0 --start first.json")["solution"], first["solution"]);

    let objective = first["objective"].as_f64().unwrap();
    let slack = (0.2 * objective.abs() + 5.0) * if first["sense"] == "max" { -1.0 } else { 1.0 };
    assert_eq!(run(&format!("--target {}", objective + slack))["stop"], "target");
    assert_eq!(run("--stall 3")["stop"], "stalled");
    assert_eq!(run("--time 0.05 --sweeps 1e12")["stop"], "time");

    if ["large", ".lp", ".hubo", ".cnf", ".toml"].iter().any(|end| command.ends_with(end)) {
        let (name, other) =
            (first["variables"][0].as_str().unwrap(), 1 - first["solution"][0].as_i64().unwrap());
        let held = run(&format!("--sweeps 200 --top 4 --clamp {name}={other}"));
        let mut top: Vec<&Value> = held["top"].as_array().unwrap().iter().collect();
        assert!(top.iter().all(|answer| answer["solution"][0] == other && answer["feasible"] == true));
        top.dedup_by_key(|answer| &answer["solution"]);
        assert_eq!((top.len(), &top[0]["solution"]), (4, &held["solution"]));
    } else if command.starts_with("solve") {
        folder.refuses(&format!("{command} --top 2"), "--top does not apply to");
        folder.refuses(&format!("{command} --clamp 1=1"), "--clamp does not apply to");
    }
}
