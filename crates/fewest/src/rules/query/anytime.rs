//! The share of a query's effort that goes to finding some plan, and when that plan is good enough.

use crate::base::StopReason;
use crate::packed::solve::{Beam, BeamTask};

/// A bound on the ratio of a plan's cost to the least is counted in millionths.
const MILLION: u64 = 1_000_000;

/// How likely a query is to need a plan that is not proved the best.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    /// A judge takes only the best plan.
    Never,
    /// Only Ctrl-C or a lack of memory can stop it.
    Unlikely,
    /// It has a limit on time or on states.
    Likely,
    /// It ends with any plan that costs at most this many times the least.
    Within(f64),
}

impl Need {
    /// The effort that the beam may have when the other searches have had `effort`, on `threads`.
    fn share(self, effort: u64, threads: u64) -> u64 {
        /// Most searches that end do so within this effort.
        const SHORT_SEARCH: u64 = 1 << 30;
        match self {
            Self::Never => 0,
            Self::Unlikely => effort.saturating_sub(SHORT_SEARCH) / 64 / threads,
            Self::Likely => effort / 14 / threads,
            Self::Within(_) => effort / threads,
        }
    }
}

pub(super) struct Anytime {
    pub(super) beam: Beam,
    need: Need,
    /// The effort that the beam has beside its share.
    pub(super) extra_effort: u64,
    /// Whether the beam has had a heuristic, and a symmetry.
    kind: (bool, bool),
}

impl Anytime {
    pub(super) fn new(need: Need, extra_effort: u64) -> Self {
        Self { beam: Beam::default(), need, extra_effort, kind: (false, false) }
    }

    /// The lower bound that would prove the best plan so far good enough, or `u64::MAX`.
    pub(super) fn enough(&self) -> u64 {
        let (Need::Within(ratio), Some(best)) = (self.need, &self.beam.best) else {
            return u64::MAX;
        };
        // This rounds down, but for the error in a decimal such as 1.15.
        let millionths = (ratio * MILLION as f64 + 1e-6) as u64;
        (u128::from(best.cost) * u128::from(MILLION)).div_ceil(millionths.into()) as u64
    }

    /// Gives the beam its share, unless `lower_bound` shows that it need not or cannot do better.
    pub(super) fn advance(
        &mut self,
        problem: BeamTask,
        effort: u64,
        lower_bound: u64,
    ) -> Result<(), StopReason> {
        let kind = (problem.heuristic.is_some(), problem.task.moves.quotient().is_some());
        if std::mem::replace(&mut self.kind, kind) != kind {
            self.beam.restart();
        }
        let share = self.need.share(effort, rayon::current_num_threads() as u64);
        let until =
            if self.need == Need::Never { 0 } else { share.saturating_add(self.extra_effort) };
        while self.beam.effort < until
            && !self.beam.is_over()
            && lower_bound < self.enough().min(self.beam.upper_bound())
        {
            self.beam.advance(problem, until)?;
        }
        Ok(())
    }
}
