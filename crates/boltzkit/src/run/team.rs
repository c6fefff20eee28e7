//! Threads that stay at hand through a run, for steps that are too short to start threads for.
//!
//! How work is shared depends on the number of threads, so a result must never depend on it.

use std::cell::Cell;

use rayon_core::{ThreadBuilder, ThreadPoolBuilder};

/// A share of fewer cycles than this takes longer to hand over than to do.
const LEAST_SHARE: f64 = 3e5;

thread_local! {
    /// The threads that this thread's work may use. A pool that belongs to the library's caller is no team.
    static THREADS: Cell<usize> = const { Cell::new(1) };
}

/// The threads of the enclosing [`Team::run`], or else this thread alone.
pub(crate) struct Team;

impl Team {
    /// Does `work` with a team of `threads`, or alone if the system refuses them.
    pub fn run<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
        if threads == 1 {
            return work();
        }
        let mut waiting = Some(work);
        let mut take = || waiting.take().expect("the work is done once");
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        let done = builder.build_scoped(ThreadBuilder::run, |pool| {
            let work = take();
            pool.install(|| allowing(threads, work))
        });
        done.unwrap_or_else(|_| take()())
    }

    /// How many of `count` items each thread should take, if they cost these `cycles` in all.
    pub fn share_size(count: usize, cycles: f64) -> usize {
        count.div_ceil(((cycles / LEAST_SHARE) as usize).clamp(1, THREADS.get())).max(1)
    }

    pub fn for_each<T: Send>(items: impl IntoIterator<Item = T>, task: impl Fn(T) + Sync) {
        Self::map(items, task);
    }

    /// The result of `task` for each item, in order. The items divide the threads among them.
    pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, task: impl Fn(T) -> R + Sync) -> Vec<R> {
        if THREADS.get() == 1 {
            return items.into_iter().map(task).collect();
        }
        let mut slots = Vec::from_iter(items.into_iter().map(|item| (Some(item), None)));
        let threads = (THREADS.get() / slots.len().max(1)).max(1);
        by_halves(&mut slots, &|(item, result)| *result = allowing(threads, || item.take().map(&task)));
        slots.into_iter().filter_map(|(_, result)| result).collect()
    }
}

fn allowing<T>(threads: usize, work: impl FnOnce() -> T) -> T {
    let before = THREADS.replace(threads);
    let result = work();
    THREADS.set(before);
    result
}

/// The caller keeps the first half, so the same data tends to stay in the same core's cache.
fn by_halves<T: Send>(slots: &mut [T], task: &(dyn Fn(&mut T) + Sync)) {
    if slots.len() < 2 {
        return slots.iter_mut().for_each(task);
    }
    let (first, second) = slots.split_at_mut(slots.len().div_ceil(2));
    rayon_core::join(|| by_halves(first, task), || by_halves(second, task));
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn items_run_side_by_side_and_come_back_in_order() {
        let all_three = Barrier::new(3);
        let double = |item: usize| {
            all_three.wait();
            2 * item
        };
        assert_eq!(Team::run(3, || Team::map(0..3, double)), [0, 2, 4]);
        assert_eq!(Team::run(3, || [1e9, 10.0].map(|cycles| Team::share_size(10, cycles))), [4, 10]);
        assert_eq!(Team::share_size(10, 1e9), 10);
    }
}
