//! Following a search from another thread, and interrupting it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use web_time::Instant;

use super::outcome::StopReason;

/// An inner loop reports to its watch once in this many steps, so that the atomic add costs nothing.
const REPORT_INTERVAL: usize = 1 << 16;

/// A handle by which another thread follows or interrupts work. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Watch(Arc<WatchState>);

#[derive(Debug, Default)]
struct WatchState {
    interrupted: AtomicBool,
    /// When the work last saw that it was interrupted or out of time.
    acknowledged: Mutex<Option<Instant>>,
    done: AtomicU64,
    stage: Mutex<String>,
    /// The watch of the larger work that this is a part of.
    parent: Option<Watch>,
    observer: Option<fn(&Watch)>,
}

impl Watch {
    /// A watch that has seen no work.
    pub fn new() -> Self {
        Self::default()
    }

    /// A watch for where there is no other thread: the work itself calls `observer` as it goes on.
    #[doc(hidden)]
    pub fn observed_by(observer: fn(&Self)) -> Self {
        Self(Arc::new(WatchState { observer: Some(observer), ..WatchState::default() }))
    }

    /// A watch with a count of its own, which also reports to this one and is interrupted with it.
    #[cfg(feature = "interpreter")]
    pub(crate) fn child(&self) -> Self {
        Self(Arc::new(WatchState { parent: Some(self.clone()), ..WatchState::default() }))
    }

    /// Asks the work to stop soon. It stays interrupted from then on.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Relaxed);
    }

    /// Whether it has been interrupted.
    pub fn is_interrupted(&self) -> bool {
        self.0.interrupted.load(Relaxed)
    }

    /// About how many states, cells or poses have been visited.
    pub fn done(&self) -> u64 {
        self.0.done.load(Relaxed)
    }

    /// The current stage for people to read, such as the table being built or the bound reached.
    /// Most work leaves it empty.
    pub fn stage(&self) -> String {
        self.0.stage.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Sets the [`stage`](Self::stage).
    #[doc(hidden)]
    pub fn set_stage(&self, stage: String) {
        *self.0.stage.lock().unwrap_or_else(PoisonError::into_inner) = stage;
        self.0.observer.inspect(|observer| observer(self));
    }

    pub(crate) fn advance(&self, done: u64) -> Result<(), StopReason> {
        self.0.done.fetch_add(done, Relaxed);
        self.0.observer.inspect(|observer| observer(self));
        if self.is_interrupted() {
            self.acknowledge();
            return Err(StopReason::Interrupted);
        }
        self.0.parent.as_ref().map_or(Ok(()), |parent| parent.advance(done))
    }

    /// When the work last saw that it was interrupted or out of time, if it has.
    #[doc(hidden)]
    pub fn acknowledged(&self) -> Option<Instant> {
        *self.0.acknowledged.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cold]
    pub(super) fn acknowledge(&self) {
        *self.0.acknowledged.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }
}

/// Reports to an optional [`Watch`] rarely enough for an inner loop.
pub(crate) struct Progress<'a> {
    watch: Option<&'a Watch>,
    unreported: usize,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(watch: Option<&'a Watch>) -> Self {
        Self { watch, unreported: 0 }
    }

    #[inline]
    pub(crate) fn add(&mut self, done: usize) -> Result<(), StopReason> {
        self.unreported += done;
        if self.unreported < REPORT_INTERVAL {
            return Ok(());
        }
        let done = std::mem::take(&mut self.unreported) as u64;
        self.watch.map_or(Ok(()), |watch| watch.advance(done))
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if let Some(watch) = self.watch {
            watch.0.done.fetch_add(self.unreported as u64, Relaxed);
        }
    }
}
