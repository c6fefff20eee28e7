//! Products and clauses, against enumeration in whole numbers.

use boltzkit::polynomial::{ClauseWeight, Literal, Options, Polynomial, PolynomialBuilder, solve};
use boltzkit::rand::{RngExt, seq};
use boltzkit::{Seed, Sense, Status, Stop, Stream};

#[derive(Clone, Copy)]
enum Kind {
    Literals(i64),
    Spins(i64),
    Clause(ClauseWeight),
}

struct Case {
    size: usize,
    sense: Sense,
    terms: Vec<(Kind, Vec<Literal>)>,
}

fn literals(random: &mut Stream, size: usize, count: usize) -> Vec<Literal> {
    let variables = seq::index::sample(random, size, count).into_iter();
    variables.map(|variable| Literal::new(variable, random.random())).collect()
}

impl Case {
    /// Terms may repeat a variable, or have none. A third of the cases have only clauses.
    fn random(seed: u64, size: usize, longest: usize) -> Self {
        let mut random = Seed::new(seed).stream();
        let (first_kind, last_kind) = [(0, 3), (2, 3), (0, 2)][seed as usize % 3];
        let term = |_| {
            let (weight, kind) =
                (random.random_range(-9..=9i64), random.random_range(first_kind..=last_kind));
            let count = random.random_range(if kind == 3 { 2 } else { 0 }..=longest);
            let literals = (0..count).map(|_| Literal::new(random.random_range(..size), random.random()));
            let soft = Kind::Clause(ClauseWeight::Soft(weight.unsigned_abs()));
            (
                [Kind::Literals(weight), Kind::Spins(weight), soft, Kind::Clause(ClauseWeight::Hard)][kind],
                literals.collect(),
            )
        };
        let terms = (0..size * (2 + seed as usize % 4)).map(term).collect();
        Self { size, terms, sense: if seed.is_multiple_of(5) { Sense::Maximize } else { Sense::Minimize } }
    }

    fn clauses(size: usize, clauses: impl IntoIterator<Item = (ClauseWeight, Vec<Literal>)>) -> Self {
        let terms = clauses.into_iter().map(|(weight, literals)| (Kind::Clause(weight), literals)).collect();
        Self { size, terms, sense: Sense::Minimize }
    }

    /// Products are multiplied by `scale`.
    fn builder(&self, scale: f64) -> PolynomialBuilder {
        let mut builder = PolynomialBuilder::new(self.size).unwrap();
        for (kind, literals) in &self.terms {
            let variables: Vec<_> = literals.iter().map(|literal| literal.variable()).collect();
            match *kind {
                Kind::Literals(weight) => builder.add_literals(scale * weight as f64, literals).unwrap(),
                Kind::Spins(weight) => builder.add_spins(scale * weight as f64, &variables).unwrap(),
                Kind::Clause(weight) => builder.add_clause(weight, literals).unwrap(),
            };
        }
        builder.sense(self.sense);
        builder
    }

    fn model(&self) -> Polynomial {
        self.builder(1.0).build()
    }

    /// The broken hard clauses, and the objective with the sign that is minimised.
    fn rank(&self, state: &[i8]) -> (usize, i128) {
        let (mut broken, mut sum) = (0, 0);
        for (kind, literals) in &self.terms {
            let mut holding =
                literals.iter().map(|literal| (state[literal.variable()] == 1) == literal.is_on());
            let spins = literals.iter().map(|literal| i128::from(2 * state[literal.variable()] - 1));
            match *kind {
                Kind::Literals(weight) => sum += i128::from(weight) * i128::from(holding.all(|holds| holds)),
                Kind::Spins(weight) => sum += i128::from(weight) * spins.product::<i128>(),
                Kind::Clause(_) if holding.any(|holds| holds) => {}
                Kind::Clause(ClauseWeight::Hard) => broken += 1,
                Kind::Clause(ClauseWeight::Soft(weight)) => sum += i128::from(weight),
            }
        }
        (broken, if self.sense == Sense::Maximize { -sum } else { sum })
    }

    /// The ranks of the feasible states that have the `clamps`, best first.
    fn feasible_ranks(&self, clamps: &[(usize, i8)]) -> Vec<(usize, i128)> {
        let states =
            (0..1 << self.size).map(|bits| Vec::from_iter((0..self.size).map(|at| (bits >> at & 1) as i8)));
        let held = states.filter(|state| clamps.iter().all(|&(at, value)| state[at] == value));
        let mut ranks: Vec<_> = held.map(|state| self.rank(&state)).filter(|rank| rank.0 == 0).collect();
        ranks.sort_unstable();
        ranks
    }
}

fn counted(sweeps: u64) -> Options {
    let mut options = Options::default();
    (options.run.seed, options.run.threads, options.budget.sweeps) = (Some(1), Some(1), Some(sweeps));
    options
}

#[test]
fn small_models_are_proved_with_their_top_answers() {
    let mut infeasible = 0;
    for seed in 0..300 {
        let case = Case::random(seed, 1 + seed as usize % 10, 4);
        let clamps = if seed % 4 == 0 { vec![(0, (seed / 4 % 2) as i8)] } else { Vec::new() };
        let (ranks, top) = (case.feasible_ranks(&clamps), (seed % 2 == 0).then_some(5));
        let found = solve(&case.model(), &Options { clamps, top, ..Options::default() }).unwrap();
        assert_eq!(
            found.status,
            if ranks.is_empty() { Status::Infeasible } else { Status::Optimal },
            "{seed}"
        );
        infeasible += usize::from(ranks.is_empty());
        let rank = case.rank(&found.best.state);
        assert_eq!((found.best.broken_hard, case.sense.apply(found.best.objective)), (rank.0, rank.1 as f64));
        assert!(ranks.first().is_none_or(|&best| best == rank), "{seed}");
        let tops: Vec<_> = found.top.iter().map(|answer| case.rank(&answer.state)).collect();
        assert_eq!(tops, ranks[..top.unwrap_or(0).min(ranks.len())], "{seed}");
    }
    assert!((5..150).contains(&infeasible), "{infeasible}");
}

#[test]
fn every_method_reaches_the_optimum_of_small_models() {
    let mut kernels = std::collections::BTreeSet::new();
    for seed in 0..90 {
        let case = Case::random(seed, 11, [2, 4, 9][seed as usize / 3 % 3]);
        let Some(&best) = case.feasible_ranks(&[]).first() else { continue };
        // Reads rule out enumeration.
        let found = solve(&case.model(), &Options { reads: Some(3), ..counted(300) }).unwrap();
        assert_eq!((case.rank(&found.best.state), found.reads.len()), (best, 3), "{seed}");
        kernels.extend(found.kernel.clone());
    }
    assert!(kernels.contains("clause weighting") && kernels.contains("products i8"), "{kernels:?}");
}

/// Several small models side by side are too large to enumerate, but their optimum is known.
#[test]
fn the_race_finds_the_optimum_and_its_neighbours_of_separate_parts() {
    for (first, longest) in [(0, 4), (1, 4), (2, 4), (1, 2), (2, 2), (1, 8)] {
        let (mut whole, mut best, mut gaps) = (Case::clauses(0, []), 0, Vec::new());
        let parts =
            (0..).map(|part| Case { sense: Sense::Minimize, ..Case::random(first + 3 * part, 8, longest) });
        for part in parts.filter(|part| part.feasible_ranks(&[]).len() > 1).take(5) {
            let ranks = part.feasible_ranks(&[]);
            best += ranks[0].1;
            gaps.push(ranks[1].1 - ranks[0].1);
            let shifted = |literal: &Literal| Literal::new(whole.size + literal.variable(), literal.is_on());
            let terms =
                Vec::from_iter(part.terms.iter().map(|term| (term.0, term.1.iter().map(shifted).collect())));
            whole.terms.extend(terms);
            whole.size += part.size;
        }
        let found = solve(&whole.model(), &Options { top: Some(2), ..counted(1000) }).unwrap();
        let tops: Vec<_> = found.top.iter().map(|answer| whole.rank(&answer.state)).collect();
        assert_eq!(tops, [(0, best), (0, best + gaps.iter().min().unwrap())], "{first} {longest}");
    }
}

#[test]
fn weights_of_64_bits_are_summed_and_compared_exactly() {
    for seed in 0..40 {
        let mut random = Seed::new(seed).stream();
        let clause =
            |_| (ClauseWeight::Soft(u64::MAX - random.random_range(0..4)), literals(&mut random, 7, 2));
        let case = Case::clauses(7, (0..40).map(clause));
        let (model, best) = (case.model(), case.feasible_ranks(&[])[0].1);
        let found = solve(&model, &Options::default()).unwrap();
        assert_eq!((model.broken_weight(&found.best) as i128, found.status), (best, Status::Optimal));
    }
}

/// Clauses of three literals that a hidden state keeps.
fn planted(size: usize, count: usize, weight: ClauseWeight) -> Case {
    let mut random = Seed::new(7).stream();
    let hidden: Vec<bool> = (0..size).map(|_| random.random()).collect();
    let clauses = std::iter::repeat_with(|| literals(&mut random, size, 3));
    let kept =
        clauses.filter(|clause| clause.iter().any(|literal| hidden[literal.variable()] == literal.is_on()));
    Case::clauses(size, kept.take(count).map(|clause| (weight, clause)))
}

#[test]
fn keeping_every_clause_is_a_proof_and_ends_the_run() {
    for weight in [ClauseWeight::Soft(3), ClauseWeight::Hard] {
        let found = solve(&planted(200, 800, weight).model(), &counted(100_000)).unwrap();
        assert_eq!((found.best.objective, found.status, found.stop), (0.0, Status::Optimal, Stop::Proved));
        assert!(found.updates < 64 * 200 * 100_000 / 4);
    }
}

#[test]
fn a_bound_that_rounding_hides_proves_nothing() {
    let mut builder = planted(60, 100, ClauseWeight::Soft(1)).builder(1.0);
    builder.add_constant(1e30).unwrap();
    for signs in 0..8 {
        let clause = [0, 1, 2].map(|at| Literal::new(at, signs >> at & 1 == 1));
        builder.add_clause(ClauseWeight::Soft(1), &clause).unwrap();
    }
    let model = builder.build();
    let found = solve(&model, &counted(300)).unwrap();
    assert_eq!((found.status, model.broken_weight(&found.best)), (Status::Feasible, 1));
}

#[test]
fn a_chain_of_forced_values_proves_hard_clauses_infeasible() {
    let implication = |at: usize| vec![Literal::new(at, false), Literal::new(at + 1, true)];
    let ends = [vec![Literal::new(0, true)], vec![Literal::new(99, false)]];
    let case =
        Case::clauses(100, (0..99).map(implication).chain(ends).map(|clause| (ClauseWeight::Hard, clause)));
    let found = solve(&case.model(), &Options::default()).unwrap();
    assert_eq!((found.status, found.best.broken_hard), (Status::Infeasible, 1));
}

fn spin_glass(size: usize) -> Case {
    let mut random = Seed::new(3).stream();
    let term = |_| (Kind::Spins(random.random_range(-9..=9)), literals(&mut random, size, 3));
    Case { size, sense: Sense::Minimize, terms: (0..3 * size).map(term).collect() }
}

#[test]
fn other_scales_do_not_hurt_the_ordinary_terms() {
    let case = spin_glass(40);
    let rank =
        |builder: PolynomialBuilder| case.rank(&solve(&builder.build(), &counted(4000)).unwrap().best.state);
    let best = rank(case.builder(1.0));
    for scale in [1e-9, 0.1, 1e9, 1e90] {
        assert_eq!(rank(case.builder(scale)), best, "{scale}");
    }
    for odd in [1e-12, 1e20] {
        let mut builder = case.builder(1.0);
        builder.grow_to(400).unwrap();
        (40..398).for_each(|at| _ = builder.add_bits(odd, &[at, at + 1, at + 2]).unwrap());
        assert_eq!(rank(builder), best, "{odd}");
    }
}

#[test]
fn a_term_of_very_many_variables_takes_linear_work() {
    let (size, mut builder) = (100_000, PolynomialBuilder::new(100_000).unwrap());
    let all = Vec::from_iter(0..size);
    builder.add_bits(1e6, &all).unwrap().add_spins(0.25, &all).unwrap();
    all.iter().for_each(|&at| _ = builder.add_bits(-1.0, &[at]).unwrap());
    // One bit is off, which makes the product of the spins −1.
    assert_eq!(solve(&builder.build(), &counted(50)).unwrap().best.objective, 0.75 - size as f64);
}

#[test]
fn reads_fill_the_lanes_of_several_batches_whatever_the_threads() {
    let model = spin_glass(100).model();
    let [one, two] = [1, 2].map(|threads| {
        let mut options = Options { reads: Some(150), ..counted(20) };
        options.run.threads = Some(threads);
        solve(&model, &options).unwrap()
    });
    assert_eq!((one.reads.len(), &one.reads), (150, &two.reads));
    assert_eq!(std::collections::BTreeSet::from_iter(one.reads.iter().map(|read| &read.state)).len(), 150);
}

#[test]
fn bad_terms_and_states_are_refused() {
    let mut builder = PolynomialBuilder::new(2).unwrap();
    assert!(builder.add_bits(f64::NAN, &[0]).unwrap_err().to_string().contains("finite"));
    assert!(builder.add_spins(1.0, &[0, 2]).unwrap_err().to_string().contains("variable 2"));
    assert!(builder.add_clause(ClauseWeight::Hard, &[Literal::new(usize::MAX, true)]).is_err());
    let model = builder.build();
    assert!(model.evaluate(&[0, -1]).unwrap_err().to_string().contains("give 0 or 1"));
    assert!(model.evaluate(&[0]).unwrap_err().to_string().contains("1 values for 2"));
    let twice = Options { clamps: vec![(0, 0), (0, 1)], ..Options::default() };
    assert!(solve(&model, &twice).unwrap_err().to_string().contains("two values"));
}

#[test]
fn a_large_model_with_no_time_gets_the_answer_of_a_vote() {
    let (size, count, mut random) = (30_000, 150_000, Seed::new(1).stream());
    let mut builder = PolynomialBuilder::new(size).unwrap();
    for _ in 0..count {
        builder.add_clause(ClauseWeight::Soft(1), &literals(&mut random, size, 3)).unwrap();
    }
    let mut options = Options { clamps: vec![(0, 1), (1, 0)], top: Some(2), ..Options::default() };
    options.budget.time = Some(1e-6);
    let found = solve(&builder.build(), &options).unwrap();
    assert_eq!((found.stop, &found.best.state[..2], found.top.len()), (Stop::Time, &[1, 0][..], 1));
    // A random state breaks one clause in eight.
    assert!(found.best.objective < count as f64 / 13.0, "{}", found.best.objective);
}
