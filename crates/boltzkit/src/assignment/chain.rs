//! One Metropolis chain of swaps, as the driver sees it.

use super::swaps::{SwapState, SwapTables};
use super::{Answer, Layout, random_order};
use crate::driver::{Observation, System};
use crate::permutation::Leg;
use crate::{Stage, Stop, Stream};

pub(super) struct Chain<'a> {
    /// The layout as it was given. That of the tables may have its scales narrowed.
    layout: &'a Layout,
    tables: &'a SwapTables<'a>,
    leg: Leg<'a>,
    random: Stream,
    swaps: SwapState<'a>,
    pub best: Answer,
}

impl<'a> Chain<'a> {
    pub fn new(
        layout: &'a Layout,
        tables: &'a SwapTables<'a>,
        start: Option<&Vec<usize>>,
        leg: Leg<'a>,
    ) -> Self {
        let mut random = leg.seed.stream();
        let order = start.cloned().unwrap_or_else(|| random_order(tables.layout, &mut random));
        let swaps = SwapState::new(tables, order);
        let objective = if layout.scales.are_mixed() { layout.cost_of(&swaps.order) } else { swaps.cost };
        let best = Answer { objective, order: swaps.order.clone() };
        Self { layout, tables, leg, random, swaps, best }
    }
}

impl System for Chain<'_> {
    fn sweep_cost(&self) -> u64 {
        self.tables.sweep_cost()
    }

    fn advance(&mut self, stage: Stage, sweeps: u64) {
        self.swaps.sweep(stage.temperature, sweeps, &mut self.random);
        self.leg.count(sweeps);
    }

    fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation {
        let Self { layout, tables, swaps, best, .. } = self;
        let accepted = swaps.sweep(stage.temperature, 1, &mut self.random).accepted;
        self.leg.count(1);
        let cost = swaps.keep_best(layout, best);
        self.leg.observe(stage, sweep, cost, accepted as f64 / tables.sweep_len() as f64, best)
    }

    fn restart(&mut self) {
        self.swaps = SwapState::new(self.tables, random_order(self.tables.layout, &mut self.random));
    }

    fn halted(&self) -> Option<Stop> {
        self.leg.halted()
    }
}
