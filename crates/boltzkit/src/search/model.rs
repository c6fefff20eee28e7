//! What the search needs to know of a kind of model.

use std::cmp::Ordering;

use super::{Search, SearchOptions, SearchResult};
use crate::error::require;
use crate::{Result, Seed, Sense};

/// A state with its objective, computed afresh from the model.
pub trait ScoredState: Clone + Send + Sync {
    /// The values of the model's variables.
    type State;

    /// The objective, in the model's own sign.
    fn objective(&self) -> f64;

    /// The state that has it.
    fn state(&self) -> &Self::State;

    /// How far the state is from keeping the constraints: 0 if it keeps them all, and else more.
    fn violation(&self) -> f64 {
        0.0
    }

    /// Whether the state keeps every constraint.
    fn is_feasible(&self) -> bool {
        self.violation() == 0.0
    }
}

/// The result of a search of the model `M`.
pub type ResultOf<M> = SearchResult<<M as Model>::Answer, <M as Model>::Details>;

/// A kind of model that can be searched.
///
/// The kinds are this crate's. For a state space of your own, implement [`Problem`](crate::Problem).
pub trait Model: Sized {
    /// The values of the variables.
    type State: Clone;
    /// A state with its objective.
    type Answer: ScoredState<State = Self::State>;
    /// What a result tells beyond that of every kind.
    type Details: Default + Send;
    /// The shared options with the kind's own.
    type Options: SearchOptions<State = Self::State>;

    /// Whether variables can be held at given values.
    const TAKES_CLAMPS: bool = false;

    /// Whether a search with these options minimises or maximises.
    fn sense(&self, _options: &Self::Options) -> Sense {
        Sense::Minimize
    }

    /// Scores a state. One that does not fit the model is refused.
    fn evaluate(&self, state: &Self::State) -> Result<Self::Answer>;

    /// Roughly the bytes of one state, which limit the number of reads.
    fn state_bytes(&self) -> usize;

    /// Makes `options` hold variables, given by index and value, if the kind [takes that](Self::TAKES_CLAMPS).
    fn clamp(&self, _options: &mut Self::Options, clamps: &[(usize, i64)]) -> Result<()> {
        require(clamps.is_empty(), "clamp", "does not apply to this kind of model; leave it out")
    }

    /// The same with values that need not be whole, as those of real variables need not.
    fn clamp_numbers(&self, options: &mut Self::Options, clamps: &[(usize, f64)]) -> Result<()> {
        if let Some((_, value)) = clamps.iter().find(|clamp| clamp.1.fract() != 0.0 && Self::TAKES_CLAMPS) {
            require(false, "clamp", format_args!("values must be whole numbers, not {value}"))?;
        }
        self.clamp(options, &clamps.iter().map(|&(index, value)| (index, value as i64)).collect::<Vec<_>>())
    }

    /// Refuses bad values of the kind's own options.
    fn check(&self, _options: &Self::Options) -> Result<()> {
        Ok(())
    }

    /// The answer that a search must not do worse than.
    fn start(&self, options: &Self::Options) -> Result<Option<Self::Answer>> {
        options.start().map(|state| self.evaluate(state)).transpose()
    }

    /// The threads that a search has unless the options say, if not one for each core.
    fn default_threads(&self, _options: &Self::Options) -> Option<usize> {
        None
    }

    /// Solves the model exactly if it can, and else calibrates the temperatures and runs its chains.
    fn search(&self, search: &Search<'_, Self>) -> Result<ResultOf<Self>>;

    /// Whether `answer` beats `other`. Feasibility comes before the objective. A kind whose
    /// objectives may round to the same number compares them exactly.
    fn is_better(&self, sense: Sense, answer: &Self::Answer, other: &Self::Answer) -> bool {
        let rank = |each: &Self::Answer| (each.violation(), sense.apply(each.objective()));
        rank(answer) < rank(other)
    }

    /// Orders two answers, the better first.
    fn compare(&self, sense: Sense, a: &Self::Answer, b: &Self::Answer) -> Ordering {
        self.is_better(sense, b, a).cmp(&self.is_better(sense, a, b))
    }

    /// An answer that is made of the good parts of independent `answers`, if the kind has a way.
    fn merge(
        &self,
        _options: &Self::Options,
        _answers: &[&Self::Answer],
        _seed: Seed,
    ) -> Option<Self::Answer> {
        None
    }

    /// Completes the result of several chains or tasks. `whole` has the details of the one with the
    /// best answer and the top answers of them all, and `others` are the other details, in order.
    fn complete(&self, _options: &Self::Options, _whole: &mut ResultOf<Self>, _others: Vec<Self::Details>) {}
}

/// One result from those of independent chains or tasks, or none if there are none.
///
/// Independent reads and top answers are left as they are. Otherwise `merge` may better the best.
pub(crate) fn combine<M: Model>(
    model: &M,
    options: &M::Options,
    mut parts: Vec<ResultOf<M>>,
    merge: impl FnOnce(&[&M::Answer]) -> Option<M::Answer>,
) -> Option<ResultOf<M>> {
    let by_merit = |a: &M::Answer, b: &M::Answer| model.compare(model.sense(options), a, b);
    let winner = (0..parts.len()).min_by(|&a, &b| by_merit(&parts[a].best, &parts[b].best))?;
    let reads: Vec<_> = parts.iter_mut().flat_map(|part| std::mem::take(&mut part.reads)).collect();
    let top: Vec<_> = parts.iter_mut().flat_map(|part| std::mem::take(&mut part.top)).collect();
    let may_merge = parts.len() > 1 && reads.is_empty() && top.is_empty();
    let merged = may_merge.then(|| merge(&parts.iter().map(|part| &part.best).collect::<Vec<_>>())).flatten();
    let updates = parts.iter().map(|part| part.updates).fold(0, u64::saturating_add);
    let failure = parts.iter().find_map(|part| part.failure.clone());
    let mut whole = SearchResult { reads, top, updates, failure, ..parts.remove(winner) };
    if let Some(merged) = merged.filter(|merged| by_merit(merged, &whole.best).is_lt()) {
        whole.best = merged;
    }
    model.complete(options, &mut whole, parts.into_iter().map(|part| part.details).collect());
    put_best_on_top(model, options, &mut whole);
    Some(whole)
}

/// Makes the best answer and the first of any top answers the same one, which ties need not leave them.
pub(crate) fn put_best_on_top<M: Model>(model: &M, options: &M::Options, result: &mut ResultOf<M>) {
    let Some(first) = result.top.first() else { return };
    if model.is_better(model.sense(options), &result.best, first) {
        result.top.insert(0, result.best.clone());
        model.complete(options, result, Vec::new());
    } else {
        result.best = first.clone();
    }
}

/// Leaves the best `count` distinct answers in `top`, best first.
pub(crate) fn keep_best_distinct<M: Model<State: Ord>>(
    model: &M,
    sense: Sense,
    top: &mut Vec<M::Answer>,
    count: usize,
) {
    top.sort_by(|a, b| model.compare(sense, a, b).then_with(|| a.state().cmp(b.state())));
    top.dedup_by(|a, b| a.state() == b.state());
    top.truncate(count);
}
