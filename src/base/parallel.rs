//! Work on several threads, with results that do not depend on how many there are.

use crate::base::order::Order;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A thread that panics takes the command down, so the others need not mind what it left.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on this thread and on as many more as make `count`, or as the host allows.
pub fn on_threads<R: Send>(count: usize, work: impl Fn() -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, &work).ok();
        let others: Vec<_> = (1..count).map_while(spawn).collect();
        let own = work();
        let joined = others
            .into_iter()
            .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [own].into_iter().chain(joined).collect()
    })
}

/// Calls `work` for each item, and gives the results in order.
pub fn map<T: Sync, R: Send>(workers: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let next = || lock(&queue).next();
    let shares = on_threads(workers.min(items.len()), || {
        std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect::<Vec<_>>()
    });
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.order_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The first item, in order, for which `probe` gives something, with its index. Every item before
/// it has been probed; a few after it may have been.
pub fn first_hit<T, R: Send>(
    workers: usize,
    items: impl Iterator<Item = T> + Send,
    probe: impl Fn(T) -> Option<R> + Sync,
) -> Option<(usize, R)> {
    let queue = Mutex::new(Some(items.fuse().enumerate()));
    let hits = on_threads(workers, || {
        let next = || lock(&queue).as_mut()?.next();
        let hit = std::iter::from_fn(next).find_map(|(index, item)| Some((index, probe(item)?)));
        *lock(&queue) = None;
        hit
    });
    hits.into_iter().flatten().min_by_key(|(index, _)| *index)
}
