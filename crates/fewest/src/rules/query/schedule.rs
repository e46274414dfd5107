//! How a query shares its effort between a blind search and an informed one. Nothing is run here.
//!
//! The blind search goes first, so an easy problem pays nothing for a heuristic. It pauses at growing
//! intervals for a short trial of the informed search, and resumes unless that has raised the lower
//! bound further. Effort is in about nanoseconds. It is counted and not timed, so that runs are repeatable.

/// The effort up to the first trial. Most contest problems and easy puzzles end within it.
const FIRST_EFFORT: u64 = 1 << 23;
/// The effort of the blind search grows by this factor from one pause to the next.
const GROWTH: u64 = 4;
/// In a pause, deriving a heuristic may take this much, and a quarter of the blind search's effort.
const LEAST_DERIVE_EFFORT: u64 = 1 << 24;
const DERIVE_DIVISOR: u64 = 4;
/// A trial has a fifth of that search's effort, so that all the pauses together take less than it does.
const LEAST_TRIAL_EFFORT: u64 = 1 << 23;
const TRIAL_DIVISOR: u64 = 5;
/// Past this effort of the blind search, a heuristic on pieces is no longer given up for pattern databases.
const MAX_UNDECIDED_EFFORT: u64 = 1 << 27;
/// A query that runs beside others and needs more effort than this waits to have all the threads.
const CONCURRENT_EFFORT: u64 = 1 << 22;
/// A pattern database does about what the backward half of a bidirectional search does, and for less.
/// So the informed search is preferred even if its bound is lower, by up to one part in this many.
const BIDIRECTIONAL_HANDICAP: u64 = 4;
/// Against a search from one end, its bound must be higher by this many times what that search gained
/// since its last pause. That search would then need some 16 times its effort to catch up.
const ONE_ENDED_MARGIN: u64 = 2;
/// A deadline ends a search when its states run out, which may be soon. Only a wide margin counts there.
const TIMED_MARGIN: u64 = 6;

pub(super) const UNLIMITED: u64 = u64::MAX;

/// What a query does next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// Searches without a heuristic, and pauses after this much effort.
    Blind { effort: u64 },
    /// The same, but from the start again, with the symmetry that was just found.
    Reduced { effort: u64 },
    /// Drops the pattern databases to free their memory, and searches without them to the end.
    BlindOnly,
    /// Looks for symmetries and a heuristic in the rules, with this much effort.
    Derive { effort: u64 },
    /// Searches with the heuristic, and pauses after this much more effort.
    Informed { effort: u64 },
    /// Leaves the query until it can run alone.
    Defer,
    /// Returns the result of the last search.
    Finish,
}

/// How the last phase ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Event {
    #[default]
    Started,
    BlindPaused,
    BlindOutOfMemory,
    /// A heuristic was looked for, with or without success.
    Derived,
    FoundSymmetry,
    InformedPaused,
    /// The informed search reached the limit on memory or on states.
    InformedOutOfRoom,
    /// A search found the answer, or reached a limit that holds for every search.
    Ended,
}

/// All that the schedule depends on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    pub(super) last: Event,
    /// Other queries are running beside this one.
    pub(super) is_concurrent: bool,
    /// The user asked for a heuristic, or an earlier query showed that it pays.
    pub(super) prefers_informed: bool,
    pub(super) has_heuristic: bool,
    /// More effort may give symmetries, or pattern databases in place of a heuristic on pieces.
    pub(super) may_improve: bool,
    /// The most effort that deriving a heuristic may take.
    pub(super) max_derive_effort: u64,
    /// The effort of the last blind search, or [`UNLIMITED`] if it ran out of memory.
    pub(super) blind_effort: u64,
    pub(super) blind_is_bidirectional: bool,
    pub(super) is_timed: bool,
    /// The lower bounds that the two searches have proved.
    pub(super) blind_bound: u64,
    pub(super) informed_bound: u64,
    /// How much the blind search raised its bound between its last two pauses.
    pub(super) blind_gain: u64,
}

impl Progress {
    /// Whether the informed search should have all the effort from now on.
    pub(super) fn informed_is_ahead(&self) -> bool {
        let Self { blind_bound: blind, informed_bound: informed, .. } = *self;
        let margin = if self.is_timed { TIMED_MARGIN } else { ONE_ENDED_MARGIN };
        let has_better_bound = match self.blind_is_bidirectional {
            true => informed.saturating_add(informed / BIDIRECTIONAL_HANDICAP) >= blind,
            false => informed.saturating_sub(blind) / margin >= self.blind_gain.max(1),
        };
        self.prefers_informed || has_better_bound
    }
}

pub(super) fn next_phase(progress: &Progress) -> Phase {
    use Event::*;
    let Progress { last, is_concurrent, has_heuristic, blind_effort, max_derive_effort, .. } =
        *progress;
    let blind_can_go_on = blind_effort < UNLIMITED;
    let longer_blind = Phase::Blind { effort: blind_effort.saturating_mul(GROWTH) };
    let (informed, derive) =
        (Phase::Informed { effort: UNLIMITED }, Phase::Derive { effort: max_derive_effort });
    let derive_effort = |blind_effort: u64| LEAST_DERIVE_EFFORT + blind_effort / DERIVE_DIVISOR;
    let may_improve = progress.may_improve && blind_effort < MAX_UNDECIDED_EFFORT;
    match last {
        Started if !progress.prefers_informed => Phase::Blind { effort: FIRST_EFFORT / GROWTH },
        Started if has_heuristic && is_concurrent => Phase::Informed { effort: CONCURRENT_EFFORT },
        Started if has_heuristic && may_improve => Phase::Informed { effort: FIRST_EFFORT },
        Started if has_heuristic => informed,
        Started if is_concurrent => Phase::Defer,
        Started => derive,

        // The first pause only shows how fast the bound rises.
        BlindPaused if blind_effort < FIRST_EFFORT => longer_blind,
        // The batch runs such a query again with all the memory.
        BlindOutOfMemory if is_concurrent => Phase::Finish,
        BlindPaused | Derived if has_heuristic && is_concurrent => Phase::Defer,
        FoundSymmetry => Phase::Reduced { effort: blind_effort },
        Derived if has_heuristic && progress.prefers_informed => informed,
        BlindOutOfMemory | Derived if has_heuristic && !blind_can_go_on => informed,
        BlindOutOfMemory => derive,
        BlindPaused | Derived if has_heuristic && (last == Derived || !progress.may_improve) => {
            Phase::Informed { effort: LEAST_TRIAL_EFFORT.max(blind_effort / TRIAL_DIVISOR) }
        }
        // The last attempt had all the effort that is allowed, so another would fail too.
        BlindPaused
            if !has_heuristic
                && blind_effort > FIRST_EFFORT
                && derive_effort(blind_effort / GROWTH) >= max_derive_effort =>
        {
            longer_blind
        }
        BlindPaused => Phase::Derive { effort: derive_effort(blind_effort).min(max_derive_effort) },

        Derived if progress.prefers_informed => Phase::BlindOnly,
        Derived if blind_can_go_on => longer_blind,

        InformedPaused if is_concurrent => Phase::Defer,
        InformedPaused if progress.prefers_informed && may_improve => derive,
        InformedPaused if progress.informed_is_ahead() && !may_improve => informed,
        InformedPaused => longer_blind,
        InformedOutOfRoom if blind_can_go_on && !progress.informed_is_ahead() => Phase::BlindOnly,

        Derived | InformedOutOfRoom | Ended => Phase::Finish,
    }
}

#[cfg(test)]
mod tests {
    use super::Event::*;
    use super::Phase::*;
    use super::*;

    #[test]
    fn each_kind_of_progress_gets_its_phase() {
        let alone =
            Progress { max_derive_effort: 1 << 30, blind_effort: 5 << 24, ..Progress::default() };
        let asked = Progress { prefers_informed: true, ..alone };
        let beside = Progress { is_concurrent: true, ..alone };
        let after = |blind_effort| Progress { blind_effort, ..alone };
        let full = after(UNLIMITED);
        let with = |progress| Progress { has_heuristic: true, ..progress };
        let open = |progress| Progress { may_improve: true, ..with(progress) };
        let bounds = |blind_is_bidirectional, blind_bound, informed_bound| {
            with(Progress {
                blind_is_bidirectional,
                blind_bound,
                informed_bound,
                blind_gain: 2,
                ..alone
            })
        };
        let (longer, trial) = (Blind { effort: 20 << 24 }, Informed { effort: 1 << 24 });
        let (derive, all_out) = (Derive { effort: 9 << 22 }, Informed { effort: UNLIMITED });
        let cases = [
            (alone, Started, Blind { effort: 1 << 21 }),
            (with(alone), Started, Blind { effort: 1 << 21 }),
            (asked, Started, Derive { effort: 1 << 30 }),
            (with(asked), Started, all_out),
            (open(asked), Started, Informed { effort: 1 << 23 }),
            (Progress { is_concurrent: true, ..asked }, Started, Defer),
            (
                Progress { is_concurrent: true, ..with(asked) },
                Started,
                Informed { effort: 1 << 22 },
            ),
            (alone, BlindPaused, derive),
            (after(1 << 21), BlindPaused, Blind { effort: 1 << 23 }),
            (after(1 << 33), BlindPaused, Derive { effort: 1 << 30 }),
            (after(1 << 34), BlindPaused, Blind { effort: 1 << 36 }),
            (with(alone), BlindPaused, trial),
            (open(alone), BlindPaused, derive),
            (beside, BlindPaused, derive),
            (with(beside), BlindPaused, Defer),
            (full, BlindOutOfMemory, Derive { effort: 1 << 30 }),
            (with(full), BlindOutOfMemory, all_out),
            (with(beside), BlindOutOfMemory, Finish),
            (alone, FoundSymmetry, Reduced { effort: 5 << 24 }),
            (alone, Derived, longer),
            (open(alone), Derived, trial),
            (with(beside), Derived, Defer),
            (asked, Derived, BlindOnly),
            (with(asked), Derived, all_out),
            (full, Derived, Finish),
            (with(full), Derived, all_out),
            (bounds(false, 16, 19), InformedPaused, longer),
            (bounds(false, 16, 20), InformedPaused, all_out),
            (Progress { is_timed: true, ..bounds(false, 16, 27) }, InformedPaused, longer),
            (open(bounds(false, 16, 20)), InformedPaused, longer),
            (bounds(true, 15, 11), InformedPaused, longer),
            (bounds(true, 15, 12), InformedPaused, all_out),
            (open(asked), InformedPaused, Derive { effort: 1 << 30 }),
            (with(beside), InformedPaused, Defer),
            (bounds(false, 16, 19), InformedOutOfRoom, BlindOnly),
            (bounds(false, 16, 20), InformedOutOfRoom, Finish),
            (with(full), InformedOutOfRoom, Finish),
            (with(asked), InformedOutOfRoom, Finish),
            (with(alone), Ended, Finish),
        ];
        for (progress, last, expected) in cases {
            assert_eq!(
                next_phase(&Progress { last, ..progress }),
                expected,
                "{last:?} {progress:?}"
            );
        }
    }
}
