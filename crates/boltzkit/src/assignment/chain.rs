//! One Metropolis chain of swaps.

use super::swaps::{SwapState, SwapTables};
use super::{Answer, Layout, random_order};
use crate::search::{Chain, ChainContext, SweepStatistics};
use crate::{Stage, Stream};

pub(super) struct SwapChain<'a> {
    /// The layout as it was given. That of the tables may have its scales narrowed.
    layout: &'a Layout,
    tables: &'a SwapTables<'a>,
    random: Stream,
    swaps: SwapState<'a>,
    best: Answer,
}

impl<'a> SwapChain<'a> {
    pub fn new(
        layout: &'a Layout,
        tables: &'a SwapTables<'a>,
        start: Option<&Vec<usize>>,
        context: &ChainContext<Answer>,
    ) -> Self {
        let mut random = context.seed.stream();
        let order = start.cloned().unwrap_or_else(|| random_order(tables.layout, &mut random));
        let swaps = SwapState::new(tables, order);
        let objective = if layout.scales.are_mixed() { layout.cost_of(&swaps.order) } else { swaps.cost };
        let best = Answer { objective, order: swaps.order.clone() };
        Self { layout, tables, random, swaps, best }
    }
}

impl Chain<Layout> for SwapChain<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64, _: &ChainContext<Answer>) {
        self.swaps.sweep(stage.temperature, sweeps, &mut self.random);
    }

    fn advance_and_measure(&mut self, stage: Stage, _: &ChainContext<Answer>) -> SweepStatistics {
        let Self { layout, tables, swaps, best, .. } = self;
        let accepted = swaps.sweep(stage.temperature, 1, &mut self.random).accepted;
        SweepStatistics {
            energy: swaps.keep_best(layout, best),
            acceptance: accepted as f64 / tables.sweep_len() as f64,
        }
    }

    fn best(&self) -> &Answer {
        &self.best
    }

    fn restart(&mut self, _: &ChainContext<Answer>) {
        self.swaps = SwapState::new(self.tables, random_order(self.tables.layout, &mut self.random));
    }
}
