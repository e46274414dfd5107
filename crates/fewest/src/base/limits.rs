//! Ways to end a search early.

use std::fmt;
#[cfg(feature = "rules")]
use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};
use std::time::{Duration, Instant};

use super::watch::Watch;

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// Every plan that is left costs more than the limit.
    MaxCost,
    /// More states were reached than the limit.
    MaxStates,
    /// The time ran out.
    Time,
    /// The memory limit was reached, or the system gave no more.
    Memory,
    /// [`Watch::interrupt`] was called.
    Interrupted,
    /// Every plan that is left costs more than the cost type holds.
    Overflow,
    /// The disk is full.
    Disk,
    /// Another process that shared the work was lost.
    Peer,
}

impl StopReason {
    /// A word for programs to read, as the command line's JSON gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::MaxCost => "max-cost",
            Self::MaxStates => "max-states",
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Interrupted => "interrupted",
            Self::Overflow => "overflow",
            Self::Disk => "disk",
            Self::Peer => "peer",
        }
    }
}

impl From<std::collections::TryReserveError> for StopReason {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::Memory
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MaxCost => "the cost limit was reached",
            Self::MaxStates => "the limit on states was reached",
            Self::Time => "the time limit was reached",
            Self::Memory => "the memory limit was reached",
            Self::Interrupted => "interrupted",
            Self::Overflow => "a cost is too large to count",
            Self::Disk => "the disk is full",
            Self::Peer => "another process was lost",
        })
    }
}

/// Bounds on a search, whose costs are of type `C`. There are none by default.
#[derive(Clone, Debug)]
pub struct Limits<C = u64> {
    pub(crate) max_cost: Option<C>,
    pub(crate) max_states: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) memory: Option<u64>,
    pub(crate) watch: Option<Watch>,
}

impl<C> Default for Limits<C> {
    fn default() -> Self {
        Self { max_cost: None, max_states: None, time: None, memory: None, watch: None }
    }
}

impl<C> Limits<C> {
    /// No limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks only for plans that cost at most `cost`.
    pub fn max_cost(self, cost: C) -> Self {
        Self { max_cost: Some(cost), ..self }
    }

    /// Stops once more than `states` states are known.
    pub fn max_states(self, states: u64) -> Self {
        Self { max_states: Some(states), ..self }
    }

    /// Stops after about this long.
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Keeps the search's tables to about `bytes`. What states own on the heap is not counted.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Reports progress to `watch`, and stops when it is interrupted.
    pub fn watch(self, watch: &Watch) -> Self {
        Self { watch: Some(watch.clone()), ..self }
    }

    /// Starts the clock.
    pub(crate) fn start(&self) -> Budget {
        Budget {
            max_states: self.max_states.unwrap_or(u64::MAX),
            memory: self.memory.unwrap_or(u64::MAX),
            #[cfg(feature = "rules")]
            free: std::sync::OnceLock::new(),
            #[cfg(feature = "rules")]
            held: Arc::default(),
            deadline: self.time.and_then(|time| Instant::now().checked_add(time)),
            watch: self.watch.clone(),
        }
    }
}

/// The limits other than cost, for a search that is running.
#[derive(Clone)]
pub(crate) struct Budget {
    pub(crate) max_states: u64,
    pub(crate) memory: u64,
    #[cfg(feature = "rules")]
    free: std::sync::OnceLock<u64>,
    /// The bytes that lie beside the search's own tables, such as constants and results.
    #[cfg(feature = "rules")]
    held: Arc<AtomicU64>,
    deadline: Option<Instant>,
    watch: Option<Watch>,
}

impl Budget {
    #[cfg(feature = "rules")]
    pub(crate) fn unlimited() -> Self {
        Limits::<u64>::new().start()
    }

    pub(crate) fn check_states(&self, states: usize) -> Result<(), StopReason> {
        if states as u64 > self.max_states { Err(StopReason::MaxStates) } else { Ok(()) }
    }

    /// Fails unless tables of this size are within [`max_bytes`](Self::max_bytes).
    #[cfg(feature = "rules")]
    pub(crate) fn check_bytes(&self, bytes: usize) -> Result<(), StopReason> {
        let bytes = (bytes as u64).saturating_add(self.held());
        // Asking the system takes longer than a small search does.
        let limit = if bytes < 1 << 24 { self.memory } else { self.max_bytes() };
        if bytes > limit { Err(StopReason::Memory) } else { Ok(()) }
    }

    /// Counts `bytes` against the limit until the search ends.
    #[cfg(feature = "rules")]
    pub(crate) fn hold(&self, bytes: usize) -> Result<(), StopReason> {
        self.check_bytes(bytes)?;
        self.held.fetch_add(bytes as u64, Relaxed);
        Ok(())
    }

    #[cfg(feature = "rules")]
    pub(crate) fn held(&self) -> u64 {
        self.held.load(Relaxed)
    }

    /// One of `parts` equal shares of the memory that is not held. What it holds is its own affair.
    #[cfg(feature = "rules")]
    pub(crate) fn share(&self, parts: usize) -> Self {
        if parts == 1 {
            // The system is not asked, since that takes longer than a small search does.
            return Self { held: Arc::new(self.held().into()), ..self.clone() };
        }
        let memory = self.max_bytes().saturating_sub(self.held()) / parts as u64;
        Self { memory, held: Arc::default(), ..self.clone() }
    }

    /// The memory limit, or if there is none, most of what was free when this was first asked.
    #[cfg(feature = "rules")]
    pub(crate) fn max_bytes(&self) -> u64 {
        if self.memory < u64::MAX {
            self.memory
        } else {
            *self.free.get_or_init(|| crate::base::system::usable_memory() / 5 * 4)
        }
    }

    /// Sets [`Watch::stage`].
    #[cfg(feature = "rules")]
    pub(crate) fn announce(&self, stage: impl FnOnce() -> String) {
        if let Some(watch) = &self.watch {
            watch.set_stage(stage());
        }
    }

    /// Reads the clock and the watch, which is too slow to do for each state.
    pub(crate) fn poll(&self, newly_done: u64) -> Result<(), StopReason> {
        if let Some(watch) = &self.watch {
            watch.advance(newly_done)?;
        }
        if self.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            return Ok(());
        }
        if let Some(watch) = &self.watch {
            watch.acknowledge();
        }
        Err(StopReason::Time)
    }
}
