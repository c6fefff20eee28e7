//! Products of any number of bits or spins, and clauses that are hard or have a weight.
//!
//! Every term is searched as it is written, so no variables are added.
//!
//! ```
//! use boltzkit::polynomial::{self, ClauseWeight, Literal, Options, PolynomialBuilder};
//!
//! // 3·x0·x1·x2 − x0 − 2·x1 − 4·x2, where x0 or not x2 must hold.
//! let mut builder = PolynomialBuilder::new(3)?;
//! builder.add_bits(3.0, &[0, 1, 2])?;
//! builder.add_bits(-1.0, &[0])?.add_bits(-2.0, &[1])?.add_bits(-4.0, &[2])?;
//! builder.add_clause(ClauseWeight::Hard, &[Literal::new(0, true), Literal::new(2, false)])?;
//!
//! let best = polynomial::solve(&builder.build(), &Options::default())?.best;
//! assert_eq!((best.objective, best.state), (-5.0, vec![1, 0, 1]));
//! # Ok::<(), boltzkit::Error>(())
//! ```

mod builder;
mod calibration;
mod descent;
mod enumerate;
mod greedy;
mod layout;
mod model;
mod packed;
mod pairwise;
mod propagation;
mod race;
mod replicas;
mod sweep;
mod terms;
#[cfg(test)]
mod tests;
mod top;
mod walk;
mod weighting;
mod working_model;

pub use builder::PolynomialBuilder;
pub use model::{Answer, ClauseWeight, Polynomial, Product};
pub use terms::Literal;

use crate::search::{Model, Search, SearchResult, VariableOptions, keep_best_distinct};
pub use crate::search::{solve, solve_with};
use crate::{Result, Sense, Stop, limits, require_memory};
use working_model::WorkingModel;

/// The options of [`solve`].
pub type Options = VariableOptions<i8>;

/// What only the search of a polynomial has to tell.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct PolynomialDetails {
    /// The name of the kernel that found the answer, unless the model was solved outright.
    pub kernel: Option<String>,
}

/// What [`solve`] found. If no state kept the hard clauses, `best` is the one that broke fewest.
pub type Solution = SearchResult<Answer, PolynomialDetails>;

/// Roughly what a search needs for each variable and each literal, and again for each thread.
const SEARCH_BYTES: usize = 64;
const THREAD_BYTES: usize = 16;

impl Model for Polynomial {
    type State = Vec<i8>;
    type Answer = Answer;
    type Details = PolynomialDetails;
    type Options = Options;
    const TAKES_CLAMPS: bool = true;

    fn sense(&self, _: &Options) -> Sense {
        self.sense
    }

    fn evaluate(&self, state: &Vec<i8>) -> Result<Answer> {
        self.evaluate(state)
    }

    fn state_bytes(&self) -> usize {
        self.len()
    }

    fn clamp(&self, options: &mut Options, clamps: &[(usize, i64)]) -> Result<()> {
        self.held(clamps)?;
        options.clamps = clamps.iter().map(|&(index, value)| (index, value as i8)).collect();
        Ok(())
    }

    fn check(&self, options: &Options) -> Result<()> {
        limits::require_answers("top", options.top, self.len())?;
        self.held(&options.clamps).map(drop)
    }

    fn start(&self, options: &Options) -> Result<Option<Answer>> {
        options.clamped_start().map(|state| self.evaluate(&state)).transpose()
    }

    fn search(&self, search: &Search<'_, Self>) -> Result<Solution> {
        let bytes = self.size() * (SEARCH_BYTES + THREAD_BYTES * search.run.threads);
        require_memory(bytes, "the search of this model")?;
        let Options { top, reads, ref clamps, .. } = *search.options;
        let held = self.held(clamps)?;
        if let Some(solution) = greedy::without_restating(search, &held) {
            return Ok(solution);
        }
        let working = match WorkingModel::new(self, held, top.is_some() || reads.is_some()) {
            Ok(working) => working,
            Err(nearest) => return Ok(search.result(nearest, Stop::Proved)),
        };
        let solution =
            enumerate::search(search, &working).or_else(|| greedy::without_kernels(search, &working));
        solution.map_or_else(|| race::search(search, &working), Ok)
    }

    fn is_better(&self, _: Sense, answer: &Answer, other: &Answer) -> bool {
        self.is_better(answer, other)
    }

    fn complete(&self, options: &Options, whole: &mut Solution, _: Vec<PolynomialDetails>) {
        keep_best_distinct(self, self.sense, &mut whole.top, options.top.unwrap_or(0));
    }
}
