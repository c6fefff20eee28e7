//! One Markov chain over locally optimal tours: kick, repair, and accept by temperature. This is the
//! large-step Markov chain of Martin, Otto and Felten (1991), also called chained Lin–Kernighan.

use rand::RngExt;

use super::best_tour::BestTour;
use super::candidates::Candidates;
use super::graph::TourGraph;
use super::lin_kernighan::LinKernighan;
use super::{Answer, Cities, Solution, greedy};
use crate::search::{Chain, ChainContext, SweepStatistics};
use crate::{Stage, Stop, Stream};

/// A sweep does not grow with the tour, so that a run answers as fast at any size.
pub(super) const KICKS_PER_SWEEP: u64 = 50;
pub(super) const SWEEP_COST: u64 = KICKS_PER_SWEEP * 80_000;
/// Where distances follow no geometry, a kick takes up to ten times as long to repair. So on a large
/// matrix, a sweep ends early once it has priced this many steps, which a usual one does not.
const MOST_STEPS_PER_SWEEP: u64 = KICKS_PER_SWEEP * 800;
const MOST_STOPS_FOR_WHOLE_SWEEPS: usize = 200;
/// A change in length is added up exactly if its terms exceed the temperature by this factor.
const MOST_ROUNDED_RATIO: f64 = 1e9;

pub(super) struct KickChain<'a> {
    pub graph: &'a TourGraph<'a>,
    pub candidates: &'a Candidates,
    /// A tour that the chain's last answer must be no longer than.
    fallback: Option<&'a Answer>,
    pub random: Stream,
    search: LinKernighan<'a>,
    /// Whether the tour has yet to be brought to its first local optimum.
    needs_descent: bool,
    pub best: BestTour<'a>,
    kicks: u64,
}

impl<'a> KickChain<'a> {
    pub fn new(
        graph: &'a TourGraph<'a>,
        candidates: &'a Candidates,
        start: Option<&Answer>,
        fallback: Option<&'a Answer>,
        context: &ChainContext<Answer>,
    ) -> Self {
        let mut random = context.seed.stream();
        let first = start.cloned().unwrap_or_else(|| {
            let cycle = greedy::first_cycle(graph, Some(candidates), &mut random, &|| context.is_over());
            graph.cities.answer(graph.order_of(&cycle))
        });
        let best = BestTour::new(graph, first);
        let search = LinKernighan::new(graph, candidates, &best.cycle);
        Self { graph, candidates, fallback, random, search, needs_descent: true, best, kicks: 0 }
    }

    pub fn return_to_best(&mut self) {
        self.search = LinKernighan::new(self.graph, self.candidates, &self.best.cycle);
        self.needs_descent = true;
    }

    /// Makes one sweep, and returns the share of its kicks that changed the length.
    fn sweep(&mut self, temperature: f64, context: &ChainContext<Answer>) -> f64 {
        if self.needs_descent {
            self.needs_descent = !self.search.descend(&|| context.is_over());
        }
        let (mut kicks, mut changes) = (0, 0);
        let mut check = cfg!(debug_assertions).then(|| LengthCheck::new(self.graph, &self.search));
        self.search.steps_priced.set(0);
        let is_limited = self.graph.points.is_empty() && self.graph.stops() > MOST_STOPS_FOR_WHOLE_SWEEPS;
        let most_steps = if is_limited { MOST_STEPS_PER_SWEEP } else { u64::MAX };
        while !self.needs_descent && kicks < KICKS_PER_SWEEP && self.search.steps_priced.get() < most_steps {
            kicks += 1;
            let Some(kick) = self.search.kick(&mut self.random) else { continue };
            let mut delta = kick - std::iter::from_fn(|| self.search.improve_next()).sum::<f64>();
            if self.search.magnitude > MOST_ROUNDED_RATIO * temperature {
                delta = self.search.exact_change();
            }
            if delta <= -temperature * libm::log(1.0 - self.random.random::<f64>()) {
                changes += u32::from(delta.abs() > 1e-9 * kick.abs().min(temperature));
                check.iter_mut().for_each(|check| check.add(delta, self.search.magnitude));
                self.search.keep();
            } else {
                self.search.undo();
            }
        }
        check.inspect(|check| check.assert_matches(self.graph, &self.search));
        self.kicks += kicks;
        f64::from(changes) / kicks.max(1) as f64
    }
}

/// In debug builds, compares a sweep's changes in length with the whole length.
struct LengthCheck {
    expected: f64,
    /// The sum of the magnitudes that were rounded on the way.
    magnitude: f64,
}

impl LengthCheck {
    fn length(graph: &TourGraph<'_>, search: &LinKernighan<'_>) -> f64 {
        graph.cities.length_of(&graph.order_of(&search.tour.cycle()))
    }

    fn new(graph: &TourGraph<'_>, search: &LinKernighan<'_>) -> Self {
        let length = Self::length(graph, search);
        Self { expected: length, magnitude: length }
    }

    fn add(&mut self, delta: f64, magnitude: f64) {
        (self.expected, self.magnitude) = (self.expected + delta, self.magnitude + magnitude);
    }

    fn assert_matches(&self, graph: &TourGraph<'_>, search: &LinKernighan<'_>) {
        let (length, expected) = (Self::length(graph, search), self.expected);
        // Reduced costs are rounded at the size of the distances, which the length bounds.
        let tolerance = 1e-9 * (self.magnitude + length);
        assert!(
            (length - expected).abs() <= tolerance,
            "the moves add up to {expected}, and the length is {length}"
        );
    }
}

impl Chain<Cities> for KickChain<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64, context: &ChainContext<Answer>) {
        (0..sweeps).for_each(|_| _ = self.sweep(stage.temperature, context));
    }

    fn advance_and_measure(&mut self, stage: Stage, context: &ChainContext<Answer>) -> SweepStatistics {
        let acceptance = self.sweep(stage.temperature, context);
        let cycle = self.search.tour.cycle();
        // A merge is too slow for a run that is cut short.
        let length = if self.needs_descent || context.halted() == Some(Stop::Interrupted) {
            self.best.offer(cycle)
        } else {
            self.best.merge_with(&cycle);
            self.graph.cities.length_of(&self.graph.order_of(&cycle))
        };
        SweepStatistics { energy: length, acceptance }
    }

    fn best(&self) -> &Answer {
        &self.best.answer
    }

    fn restart(&mut self, context: &ChainContext<Answer>) {
        let cycle =
            greedy::first_cycle(self.graph, Some(self.candidates), &mut self.random, &|| context.is_over());
        (self.search, self.needs_descent) = (LinKernighan::new(self.graph, self.candidates, &cycle), true);
    }

    fn finish(self, result: &mut Solution) {
        result.best =
            self.graph.cities.shortest_of([self.best.answer].into_iter().chain(self.fallback.cloned()));
        result.updates = self.kicks;
    }
}
