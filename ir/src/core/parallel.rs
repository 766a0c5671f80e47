//! Reading the IR on several threads.

use rayon::prelude::*;

/// So many items are worth handing to another thread.
const PIECE: usize = 64;

/// What `work` makes of each stretch of `items`, in order. Threads are used only inside a rayon pool, so that a
/// library call starts none of its own.
pub(crate) fn map_pieces<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> R + Sync + Send) -> Vec<R> {
    let work = |piece: &[T]| crate::core::limits::with_stack(|| work(piece));
    if items.len() > PIECE && rayon::current_thread_index().is_some() {
        items.par_chunks(PIECE).map(work).collect()
    } else {
        vec![work(items)]
    }
}
