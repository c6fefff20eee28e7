//! Shares a run between annealing and the walk on weighted clauses.
//!
//! Annealing leads on random and on dense models, and the walk where clauses encode a structure.
//! Nothing cheap tells the two kinds apart, so each method has a short trial.

use std::cell::OnceCell;

use super::descent::polished;
use super::replicas::LaneAnneal;
use super::walk::ClauseWalk;
use super::working_model::WorkingModel;
use super::{Answer, Polynomial, Solution, greedy, pairwise, top};
use crate::search::{Search, combine};
use crate::{Budget, Hooks, Network, Progress, Result, Stop};

/// The share of the time for each trial.
const TRIAL_SHARE: f64 = 0.04;
/// A method that ends its trial within this many typical weights of the other has this share of the rest.
const CLOSE_WEIGHTS: f64 = 3.0;
const CLOSE_SHARE: f64 = 0.25;
/// The bound ends a run only if the least weight is more than this share of it, as a target is inexact.
const BOUND_RESOLUTION: f64 = 1e-11;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Anneal,
    Walk,
}

enum Annealer<'a> {
    Pairs(Box<Network>),
    Lanes(Box<LaneAnneal<'a>>),
}

struct Race<'a> {
    search: &'a Search<'a, Polynomial>,
    working: &'a WorkingModel<'a>,
    walk: Option<ClauseWalk<'a>>,
    annealer: OnceCell<Annealer<'a>>,
    /// The run's own, with the bound as its target if that comes first.
    budget: Budget,
    turns: Vec<Solution>,
    /// The share of the run that they have had.
    spent: f64,
}

pub(super) fn search(search: &Search<'_, Polynomial>, working: &WorkingModel<'_>) -> Result<Solution> {
    let (options, sense) = (search.options, search.sense);
    let wants_one = options.reads.is_none() && options.top.is_none();
    let is_resolved = working.soft_sizes().all(|size| size > BOUND_RESOLUTION * working.bound.abs());
    let targets = search.shared.budget.target.map(|target| sense.apply(target)).into_iter();
    let target = targets.chain((wants_one && is_resolved).then_some(working.bound)).reduce(f64::max);
    let budget = Budget { target: target.map(|energy| sense.apply(energy)), ..search.shared.budget };
    let walk = ClauseWalk::suits(search, working).then(|| ClauseWalk::new(working));
    let mut race =
        Race { search, working, walk, annealer: OnceCell::new(), budget, turns: Vec::new(), spent: 0.0 };
    race.run()?;

    let last = race.turns[race.turns.len() - 1].stop;
    // Of equal answers the first is kept, and that should be one with a longer trace than a trial's.
    let trials = if race.turns.len() > 2 { 2 } else { 0 };
    race.turns.rotate_left(trials);
    let mut whole = combine(search.model, options, race.turns, |_| None).expect("one turn is always taken");
    if options.reads.is_none() && !search.asks_for_anneal() && working.rounding_error(1.0) > 0.0 {
        let lower = working.answer(&polished(working, working.project(&whole.best.state)));
        working.model.keep_better(&mut whole.best, lower);
    }
    if let Some(wanted) = options.top {
        top::widen(working, &mut whole, wanted, search.run);
    }
    whole.stop = match last {
        _ if wants_one && working.meets_bound(&whole.best) => Stop::Proved,
        Stop::Proved | Stop::Target => last,
        _ => search.run.halted().filter(|&stop| stop == Stop::Interrupted).unwrap_or(last),
    };
    Ok(whole)
}

impl<'a> Race<'a> {
    fn run(&mut self) -> Result<()> {
        let has_hard = self.working.has_hard_clauses();
        let order = if has_hard { [Method::Walk, Method::Anneal] } else { [Method::Anneal, Method::Walk] };
        if self.walk.is_none() {
            return self.take_turns(&[(Method::Anneal, 1.0)]);
        } else if self.search.asks_for_anneal() || greedy::has_time_for_only_one(self.search) {
            return self.take_turns(&[(order[0], 1.0)]);
        } else if self.budget.time.is_none() || self.budget.sweeps.is_some() {
            return self.take_turns(&[(order[0], 0.5), (order[1], 1.0)]);
        }
        self.take_turns(&order.map(|method| (method, TRIAL_SHARE)))?;
        let [first, second] = &self.turns[..] else { return Ok(()) };
        let (first, second, model) = (&first.best, &second.best, self.working.model);
        let [leader, other] = if model.is_better(second, first) { [order[1], order[0]] } else { order };
        let lead = (first.objective - second.objective).abs();
        let share = match (first.broken_hard, second.broken_hard) {
            (0, 0) if lead == 0.0 => 0.5,
            (0, 0) if lead <= CLOSE_WEIGHTS * self.working.median_soft_size() => CLOSE_SHARE,
            (0, _) | (_, 0) => 0.0,
            // Where neither is feasible yet, the walk is the likelier to get there.
            _ if leader == Method::Anneal => 0.5,
            _ => 0.0,
        };
        self.take_turns(&[(leader, 1.0 - share), (other, 1.0)][..if share > 0.0 { 2 } else { 1 }])
    }

    /// Gives each method its share of the time that is then left, until the run is over.
    fn take_turns(&mut self, turns: &[(Method, f64)]) -> Result<()> {
        for &(method, share) in turns {
            if let Some(last) = self.turns.last_mut() {
                if matches!(last.stop, Stop::Proved | Stop::Target) {
                    break;
                } else if let Some(stop) = self.search.run.halted() {
                    last.stop = stop;
                    break;
                }
            }
            self.turns.push(self.turn(method, share)?);
            self.spent += share * (1.0 - self.spent);
        }
        Ok(())
    }

    fn turn(&self, method: Method, share: f64) -> Result<Solution> {
        let Self { search, working, .. } = *self;
        let annealer =
            (method == Method::Anneal).then(|| self.annealer.get_or_init(|| self.prepare_annealer()));
        let mut run = *search.run;
        run.seed = run.seed.child(4 + self.turns.len() as u64);
        let budget = Budget { time: self.budget.time.map(|_| share * run.seconds_left()), ..self.budget };
        // A checkpoint must not replace a better answer from an earlier turn.
        let earlier = self.turns.iter().map(|turn| &turn.best).chain(search.start);
        let no_worse = |found: &Answer| {
            earlier.clone().fold(found, |a, b| if working.model.is_better(b, a) { b } else { a }).clone()
        };
        let (spent, sense) = (self.spent, search.sense);
        let earlier_energy = earlier
            .clone()
            .map(|answer| search.energy(answer))
            .filter(|energy| energy.is_finite())
            .reduce(f64::min);
        let progress = search.hooks.progress.map(|report| {
            move |Progress { fraction, best }| {
                let lowest =
                    best.map(|best| sense.apply(best)).into_iter().chain(earlier_energy).reduce(f64::min);
                report(Progress {
                    fraction: spent + fraction * share * (1.0 - spent),
                    best: lowest.map(|energy| sense.apply(energy)),
                });
            }
        });
        let hooks = Hooks {
            progress: progress.as_ref().map(|report| report as _),
            ..search.hooks.with_checkpoint(search.hooks.checkpoint)
        };
        let turn = Search { run: &run, hooks: &hooks, ..search.within(budget) };
        turn.delegate(working.model, search.options.clone(), no_worse, |own| match (annealer, &self.walk) {
            (Some(Annealer::Pairs(network)), _) => pairwise::search(own, working, network),
            (Some(Annealer::Lanes(lanes)), _) => Ok(lanes.search(own)),
            (None, walk) => Ok(walk.as_ref().expect("only clauses are walked").search(own)),
        })
    }

    fn prepare_annealer(&self) -> Annealer<'a> {
        // With no walk beside it, the anneal itself must end feasible.
        let weights = if self.walk.is_some() {
            self.working.lenient_weights()
        } else {
            self.working.strict_weights.clone()
        };
        match pairwise::as_network(self.working, &weights) {
            Some(network) => Annealer::Pairs(Box::new(network)),
            None => Annealer::Lanes(Box::new(LaneAnneal::new(self.search, self.working, &weights))),
        }
    }
}
