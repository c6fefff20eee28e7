//! One chain on a Potts model. It anneals single labels, and between sweeps it gives a share of its
//! work to multilevel cycles or to tabu search. That share follows whichever finds the better answers.

use super::calibration::Temperatures;
use super::colouring::Colouring;
use super::model::{Labelling, PottsModel};
use super::multilevel::Multilevel;
use super::recognition::Encoding;
use super::walk::{PottsWalk, Randomness, Strictness};
use crate::constrained::top::TopPoints;
use crate::constrained::{Answer, Model, Solution};
use crate::search::{Chain, ChainContext, SweepStatistics};
use crate::{Sense, Stage};

/// The work of the other method for each unit of the anneal's: at first, and its limits.
const FIRST_SHARE: f64 = 3.0;
const SHARES: (f64, f64) = (0.25, 8.0);
/// The excess that the anneal tolerates at first, in typical items.
const TOLERANCE: f64 = 3.0;
/// Better labels are scored on the model as it was written once the search has done this much work
/// for each of that model's terms, which far outnumber the Potts model's.
const WORK_BETWEEN_CHECKS: u64 = 20;
/// The sweeps around the best answer for `top`. The first few are made even if the time is up.
const FEWEST_WARMING_SWEEPS: u64 = 8;
const MOST_WARMING_SWEEPS: u64 = 500;
/// A debug build checks the running energy whenever the walk has read the model this many times.
const WORK_BETWEEN_AUDITS: u64 = 200;

/// What all the chains of a run share.
pub(super) struct PottsSetup<'a> {
    pub model: &'a Model,
    pub potts: PottsModel,
    pub encoding: Encoding,
    pub temperatures: Temperatures,
    pub start: Option<&'a Answer>,
    pub top: Option<usize>,
    pub sweeps_per_cooling: u64,
}

enum Improver<'a> {
    Multilevel(Multilevel<'a>),
    Colouring(Colouring<'a>),
}

impl Improver<'_> {
    fn admit(&mut self, found: Labelling) {
        match self {
            Self::Multilevel(multilevel) => multilevel.admit(found),
            Self::Colouring(colouring) => colouring.admit(found),
        }
    }
}

pub(super) struct PottsChain<'a> {
    setup: &'a PottsSetup<'a>,
    walk: PottsWalk<'a>,
    improver: Improver<'a>,
    random: Randomness,
    share: f64,
    /// The work that the improver has been given and has not done.
    credit: f64,
    /// The best labels by the Potts model, whether the anneal found them, and whether `best` has seen them.
    incumbent: Labelling,
    is_annealed: bool,
    is_checked: bool,
    /// The energy of the last answer that the walk handed in.
    handed_in: f64,
    /// What the model's energy exceeds the Potts model's by.
    offset: f64,
    /// The work since the last check, and the work at which the next is due.
    unchecked_work: u64,
    check_work: u64,
    next_audit: u64,
    best: Answer,
    top: TopPoints<'a>,
}

impl<'a> PottsChain<'a> {
    pub fn new(setup: &'a PottsSetup<'a>, context: &ChainContext<Answer>) -> Self {
        let PottsSetup { model, potts, encoding, temperatures, .. } = setup;
        let mut random = Randomness::new(context.seed.stream(), potts.label_count);
        let start = setup.start.map(|start| encoding.labels(potts, &start.values));
        let incumbent = potts.score(start.unwrap_or_else(|| random.labels(potts)));
        let most_work = setup.sweeps_per_cooling.saturating_mul(potts.fields.len() as u64);
        let multilevel = || Improver::Multilevel(Multilevel::new(potts, *temperatures));
        let mut improver = Colouring::new(potts, most_work).map_or_else(multilevel, Improver::Colouring);
        if setup.start.is_some() {
            improver.admit(incumbent.clone());
        }
        // With nothing to coarsen, a cycle is only a short anneal.
        let is_flat = matches!(&improver, Improver::Multilevel(multilevel) if !multilevel.coarsens);
        let best = model.answer(encoding.values(&incumbent.labels));
        Self {
            setup,
            walk: PottsWalk::new(potts, incumbent.labels.clone(), temperatures.hot),
            improver,
            random,
            share: if is_flat { SHARES.0 } else { FIRST_SHARE },
            credit: 0.0,
            offset: best.energy - incumbent.energy,
            incumbent,
            is_annealed: false,
            is_checked: true,
            handed_in: f64::INFINITY,
            unchecked_work: 0,
            check_work: WORK_BETWEEN_CHECKS * model.size() as u64,
            next_audit: 0,
            best,
            top: TopPoints::new(model, setup.top),
        }
    }

    /// Returns the share of the items that moved.
    fn sweep(&mut self, stage: Stage, context: &ChainContext<Answer>) -> f64 {
        let (setup, before) = (self.setup, self.walk.work);
        let strictness = Strictness::new(TOLERANCE, setup.sweeps_per_cooling).closing(stage.progress);
        self.walk.room = self.top.wanted();
        let moved = self.walk.sweep(stage.temperature, strictness, &mut self.random).moved;
        while let Some(labels) = self.walk.recorded.pop() {
            self.offer_to_top(&labels);
        }
        self.credit += self.share * (self.walk.work - before).max(setup.potts.items() as u64) as f64;
        self.unchecked_work += self.walk.work - before;
        if self.credit > 0.0 {
            let is_over = || context.is_over();
            let (found, work) = match &mut self.improver {
                Improver::Multilevel(multilevel) => {
                    multilevel.step(&self.incumbent, &mut self.random, &is_over)
                }
                Improver::Colouring(colouring) => {
                    colouring.step(setup.temperatures.cold, &mut self.random, &is_over)
                }
            };
            self.credit -= work as f64;
            self.unchecked_work += work;
            self.offer(found, false);
        }
        moved as f64 / setup.potts.items() as f64
    }

    fn offer_to_top(&mut self, labels: &[u32]) {
        self.top.offer(&self.setup.model.answer(self.setup.encoding.values(labels)));
        self.walk.record_below = self.top.worst().map_or(f64::INFINITY, |worst| worst.energy - self.offset);
    }

    fn offer(&mut self, found: Labelling, is_annealed: bool) {
        if self.top.wanted() > 0 && found.energy < self.walk.record_below {
            self.offer_to_top(&found.labels);
        }
        if found.is_better(&self.incumbent) {
            (self.incumbent, self.is_annealed, self.is_checked) = (found, is_annealed, false);
        }
    }

    fn end_cooling(&mut self, context: &ChainContext<Answer>) {
        self.walk.repair(&mut self.random);
        let found = self.walk.best();
        self.improver.admit(found.clone());
        self.offer(found, true);
        if self.top.wanted() > 0 {
            self.gather_neighbours(context);
        }
        self.share = (self.share * if self.is_annealed { 0.25 } else { 2.0 }).clamp(SHARES.0, SHARES.1);
    }

    /// The next best answers mostly lie near the best, where the anneal may never have been. So a short
    /// walk warms that up.
    fn gather_neighbours(&mut self, context: &ChainContext<Answer>) {
        let Temperatures { hot, cold } = self.setup.temperatures;
        let mut walk = PottsWalk::new(&self.setup.potts, self.incumbent.labels.clone(), hot);
        let sweeps = (self.setup.sweeps_per_cooling / 4).clamp(1, MOST_WARMING_SWEEPS);
        for sweep in (0..sweeps).take_while(|&sweep| sweep < FEWEST_WARMING_SWEEPS || !context.is_over()) {
            (walk.room, walk.record_below) = (self.top.wanted(), self.walk.record_below);
            let temperature = cold + (2.0 * hot - cold) * sweep as f64 / sweeps as f64;
            walk.sweep(temperature, Strictness::new(0.0, 1), &mut self.random);
            walk.recorded.drain(..).for_each(|labels| self.offer_to_top(&labels));
        }
    }

    /// Scores the incumbent on the model as it was written.
    fn update_best(&mut self) {
        let PottsSetup { model, potts, encoding, .. } = self.setup;
        if cfg!(debug_assertions) && self.walk.work >= self.next_audit {
            self.walk.audit();
            self.next_audit = self.walk.work + WORK_BETWEEN_AUDITS * potts.size();
        }
        let to_beat = if self.incumbent.excess > 0.0 { f64::INFINITY } else { self.incumbent.energy };
        if self.walk.lowest_energy < to_beat.min(self.handed_in) {
            self.handed_in = self.walk.lowest_energy;
            self.offer(self.walk.best(), true);
        }
        if !std::mem::replace(&mut self.is_checked, true) {
            self.unchecked_work = 0;
            let answer = model.answer(encoding.values(&self.incumbent.labels));
            if model.is_better(&answer, &self.best) {
                self.best = answer;
            }
        }
    }
}

impl Chain<Model> for PottsChain<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64, context: &ChainContext<Answer>) {
        (0..sweeps).for_each(|_| _ = self.sweep(stage, context));
    }

    fn advance_and_measure(&mut self, stage: Stage, context: &ChainContext<Answer>) -> SweepStatistics {
        let acceptance = self.sweep(stage, context);
        if stage.progress == 1.0 {
            self.end_cooling(context);
        }
        let is_solved = matches!(self.improver, Improver::Colouring(_)) && self.incumbent.energy == 0.0;
        if stage.progress == 1.0 || is_solved || self.unchecked_work >= self.check_work {
            self.update_best();
        }
        let model = self.setup.model;
        // Conflicts that rows forbid are energy to the Potts model, but no part of the objective.
        let energy =
            if model.objective.len() == 0 { self.best.energy } else { self.walk.energy + self.offset };
        SweepStatistics { energy, acceptance }
    }

    fn best(&self) -> &Answer {
        &self.best
    }

    fn best_energy(&self, _: Sense) -> f64 {
        self.incumbent.energy.min(self.walk.lowest_energy)
    }

    fn restart(&mut self, _: &ChainContext<Answer>) {
        let (potts, record_below) = (&self.setup.potts, self.walk.record_below);
        self.walk = PottsWalk::new(potts, self.random.labels(potts), self.setup.temperatures.hot);
        (self.walk.record_below, self.handed_in, self.next_audit) = (record_below, f64::INFINITY, 0);
    }

    fn finish(mut self, result: &mut Solution) {
        self.update_best();
        result.best = self.best.clone();
        self.top.offer(&self.best);
        result.top = self.top.finish();
    }
}
