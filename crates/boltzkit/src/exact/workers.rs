//! The threads that share an exact sum, and the way to watch and stop them.

use std::ops::Range;

use crate::run::map_in_order;

/// A task is a fraction of a millisecond to a few hundredths of a second.
const BLOCKS_PER_TASK: u64 = 256;
/// Each task's result is kept until all are done, so this bounds the memory.
const MOST_TASKS: u64 = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Workers<'a> {
    pub threads: usize,
    /// Told each further share of the job that is about to be done. It answers false to give up.
    pub proceed: &'a (dyn Fn(f64) -> bool + Sync),
}

impl Workers<'_> {
    /// The results of `task` over ranges of `blocks`, in order. The ranges do not depend on the
    /// threads, so neither does the rounding of a sum over them.
    pub fn map_blocks<T: Send>(self, blocks: u64, task: impl Fn(Range<u64>) -> T + Sync) -> Option<Vec<T>> {
        let tasks = (blocks / BLOCKS_PER_TASK).clamp(1, MOST_TASKS);
        let results = map_in_order(self.threads, tasks as usize, |index| {
            let [from, to] = [index, index + 1].map(|index| index as u64 * blocks / tasks);
            (self.proceed)(1.0 / tasks as f64).then(|| task(from..to))
        });
        (results.len() as u64 == tasks).then_some(results)
    }
}
