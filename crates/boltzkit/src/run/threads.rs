//! Spreads numbered tasks over threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// All `threads` for a pass over this many `terms`, unless starting them would take longer.
pub(crate) fn threads_for(terms: usize, threads: usize) -> usize {
    if terms > 1_000_000 { threads } else { 1 }
}

/// Runs tasks `0..count` and returns their results in order.
///
/// Tasks begin in order, which time slices and targets rely on and a work-stealing pool does not
/// promise. A worker whose task returns `None` takes no more.
pub(crate) fn map_in_order<T: Send>(
    threads: usize,
    count: usize,
    task: impl Fn(usize) -> Option<T> + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let indices = indices.take_while(|&index| index < count);
        indices.map_while(|index| Some((index, task(index)?))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        // If the system refuses a thread, the others share its tasks.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let workers: Vec<_> = (1..threads.min(count)).filter_map(spawn).collect();
        let mut results = work();
        for worker in workers {
            results.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
