//! The limits of a request, which cover reading its input as well as its search.

use std::time::Duration;

use fewest::{Limits, StopReason};
use fewest_io::Result;
use web_time::Instant;

use crate::context::Context;

/// The limits of a request. Unlike the library's [`Limits`], its clock is already running.
#[derive(Clone, Copy, Default)]
pub struct RequestLimits {
    pub max_cost: Option<u64>,
    pub max_states: Option<u64>,
    pub deadline: Option<Instant>,
    pub memory: Option<u64>,
}

impl RequestLimits {
    /// Limits on memory, and on the time from now.
    pub fn new(memory: Option<u64>, time: Option<Duration>) -> Self {
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        Self { memory, deadline, ..Self::default() }
    }

    /// The library's limits for a search that starts now.
    pub fn for_search(self, context: &impl Context) -> Limits {
        let mut limits = Limits::new().watch(context.watch());
        if let Some(cost) = self.max_cost {
            limits = limits.max_cost(cost);
        }
        if let Some(states) = self.max_states {
            limits = limits.max_states(states);
        }
        if let Some(time) = self.time_left() {
            limits = limits.time(time);
        }
        if let Some(bytes) = self.memory {
            limits = limits.memory(bytes);
        }
        limits
    }

    /// The time up to the deadline.
    pub fn time_left(self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Fails if the request has been interrupted or has run out of time.
    pub(super) fn poll(self, context: &impl Context) -> Result<()> {
        context.poll();
        let reason = match self.time_left() {
            _ if context.watch().is_interrupted() => StopReason::Interrupted,
            Some(Duration::ZERO) => StopReason::Time,
            _ => return Ok(()),
        };
        Err(fewest::Error::from(reason).into())
    }

    /// The limits that remain once `bytes` of the memory are in use.
    pub(super) fn minus_memory(self, bytes: u64) -> Result<Self> {
        let Some(limit) = self.memory else { return Ok(self) };
        let rest = limit.checked_sub(bytes).ok_or(fewest::Error::from(StopReason::Memory))?;
        Ok(Self { memory: Some(rest), ..self })
    }
}
