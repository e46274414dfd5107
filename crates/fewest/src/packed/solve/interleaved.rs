//! A* and IDA*, interleaved. Where many paths lead to one state A* is far quicker, and elsewhere IDA*
//! is, so the one that raises the lower bound for less effort gets most of the time.

use super::a_star::AStar;
use super::ida_star::IdaStar;
use super::macro_a_star::MacroAStar;
use super::macro_moves::MacroMoves;
use super::transposition_table::TableIdaStar;
use super::{ResumableSearch, Status, Wanted};
use crate::base::{Error, StopReason};
use crate::packed::heuristic::{Heuristic, SearchTree};
use crate::packed::{Goal, Task};

/// The slower search gets one part in this many of the effort, so that it can still overtake.
const SLOWER_SHARE: u64 = 32;
/// When A* runs out of memory, IDA* goes on unless it is this many times as slow.
const HOPELESS_SLOWDOWN: f64 = 256.0;
/// A search runs for an eighth of its effort so far before the two are compared again. The least
/// slice hides the cost of switching, and the largest keeps the limits responsive.
const SLICE_DIVISOR: u64 = 8;
const MIN_SLICE: u64 = 1 << 12;
const MAX_SLICE: u64 = 1 << 25;
/// No more bounds than this are recorded, since costs may have very many values.
const MAX_HISTORY: usize = 1 << 16;

/// A search that uses a heuristic.
#[derive(Clone, Copy)]
#[expect(clippy::enum_variant_names, reason = "they are the names in the literature")]
pub(crate) enum Search<'a> {
    AStar(&'a dyn Heuristic),
    MacroAStar(&'a MacroMoves<'a>),
    /// Set `ends_at_first` if every move costs the same and the plans are not counted.
    IdaStar {
        tree: &'a dyn SearchTree,
        ends_at_first: bool,
    },
    /// Every move costs `step`.
    TableIdaStar {
        heuristic: &'a dyn Heuristic,
        step: u64,
    },
}

/// What earlier searches for the same query have shown.
#[derive(Clone, Copy, Default)]
pub(crate) struct Standing {
    pub(crate) lower_bound: u64,
    /// A* was the faster.
    favours_a_star: bool,
}

struct TrackedSearch<'a> {
    search: Box<dyn ResumableSearch + 'a>,
    /// Each new lower bound that the search has proved, with the effort that it had spent by then.
    history: Vec<(u64, u64)>,
}

impl TrackedSearch<'_> {
    fn effort_to_reach(&self, bound: u64) -> Option<u64> {
        let index = self.history.partition_point(|&(proved, _)| proved < bound);
        self.history.get(index).map(|&(_, effort)| effort)
    }

    /// How many times as slow as `other` this search is, at least.
    fn slowdown(&self, other: &Self) -> f64 {
        let ratio = |own: u64, other: u64| (own + 1) as f64 / (other + 1) as f64;
        let bound = self.history.last().map_or(0, |last| last.0);
        let common = bound.min(other.search.lower_bound());
        let to_common_bound = match (self.effort_to_reach(common), other.effort_to_reach(common)) {
            (Some(own), Some(other)) => ratio(own, other),
            _ => 1.0,
        };
        // It has not reached the next bound yet, so that takes more than all its effort so far.
        match other.effort_to_reach(bound + 1) {
            Some(other) => to_common_bound.max(ratio(self.search.effort(), other)),
            None => to_common_bound,
        }
    }
}

pub(crate) struct Interleaved<'a> {
    task: Task<'a>,
    /// A* is first, for as long as it runs.
    searches: Vec<TrackedSearch<'a>>,
    /// The name of the search that ran last.
    pub(crate) name: &'static str,
    pub(crate) standing: Standing,
    /// The bound that was known at the start. Reaching it again shows nothing of a search's speed.
    first_bound: u64,
    pub(crate) effort: u64,
}

impl<'a> Interleaved<'a> {
    /// `wanted` has one search, or a kind of A* and then a kind of IDA*.
    pub(crate) fn new(
        task: Task<'a>,
        goal: &'a dyn Goal,
        wanted: &[Search<'a>],
        standing: Standing,
    ) -> Result<Self, Error> {
        let (mut searches, first_bound) = (Vec::new(), standing.lower_bound);
        task.check_cost(first_bound)?;
        for &search in wanted {
            let search: Box<dyn ResumableSearch> = match search {
                Search::AStar(heuristic) => Box::new(AStar::new(task, goal, heuristic)?),
                Search::MacroAStar(macros) => Box::new(MacroAStar::new(task, macros)?),
                Search::IdaStar { tree, ends_at_first } => {
                    Box::new(IdaStar::new(task, tree, ends_at_first, first_bound))
                }
                Search::TableIdaStar { heuristic, step } => {
                    Box::new(TableIdaStar::new(task, goal, heuristic, step, first_bound))
                }
            };
            searches.push(TrackedSearch { search, history: Vec::new() });
        }
        Ok(Self {
            task,
            name: searches[0].search.name(),
            searches,
            standing,
            first_bound,
            effort: 0,
        })
    }

    /// Lets the searches drop the states that cannot be on a plan of at most this cost.
    pub(crate) fn prune_above(&mut self, cost: u64) {
        self.searches.iter_mut().for_each(|it| it.search.prune_above(cost));
    }

    /// The index of the search that is to run next.
    fn next_search(&mut self) -> usize {
        let [a_star, ida_star] = &self.searches[..] else { return 0 };
        if self.standing.lower_bound > self.first_bound {
            self.standing.favours_a_star = a_star.slowdown(ida_star) < ida_star.slowdown(a_star);
        }
        let faster = usize::from(!self.standing.favours_a_star);
        let slower = 1 - faster;
        let effort = |index: usize| self.searches[index].search.effort();
        if effort(slower) * SLOWER_SHARE <= effort(faster) { slower } else { faster }
    }

    /// Continues until a search ends, the total effort is `until`, or the lower bound is `enough`.
    pub(crate) fn run(
        &mut self,
        until: u64,
        enough: u64,
        wanted: &mut Wanted,
    ) -> Result<Status, Error> {
        while self.effort < until && self.standing.lower_bound < enough {
            let index = self.next_search();
            let TrackedSearch { search, history } = &mut self.searches[index];
            let before = search.effort();
            let slice = (before / SLICE_DIVISOR).clamp(MIN_SLICE, MAX_SLICE);
            let status = search.advance(slice.min(until - self.effort), wanted);
            let bound = search.lower_bound();
            self.name = search.name();
            self.effort += search.effort() - before;
            if history.last().map_or(self.first_bound, |last| last.0) < bound
                && history.len() < MAX_HISTORY
            {
                history.push((bound, search.effort()));
            }
            if bound > self.standing.lower_bound || before == 0 {
                self.standing.lower_bound = self.standing.lower_bound.max(bound);
                let message = || format!("no plan costs less than {}", self.standing.lower_bound);
                self.task.budget.announce(message);
            }
            let other_goes_on = match &self.searches[..] {
                [a_star, ida_star] => index == 1 || ida_star.slowdown(a_star) < HOPELESS_SLOWDOWN,
                _ => false,
            };
            match status {
                Ok(Status::Paused) => {}
                Ok(Status::Unsuitable)
                | Err(Error::Stopped(StopReason::Memory | StopReason::MaxStates))
                    if other_goes_on =>
                {
                    self.searches.remove(index);
                }
                Ok(Status::Unsuitable) => return Err(StopReason::Memory.into()),
                end => return end,
            }
        }
        Ok(Status::Paused)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::base::Budget;
    use crate::packed::heuristic::{Estimates, Transitions};
    use crate::packed::solve::state_tree::StateTree;
    use crate::packed::{Expansion, SuccessorGenerator};

    const STEPS: [u64; 2] = [2, 5];

    /// Counts down to 0 by `STEPS`, each of which costs its size. The heuristic is the number itself.
    #[derive(Default)]
    struct Countdown {
        transitions_seen: AtomicUsize,
    }

    impl SuccessorGenerator for Countdown {
        fn words(&self) -> usize {
            1
        }

        fn max_branching(&self) -> usize {
            STEPS.len()
        }

        fn expand(&self, states: &[u64], out: &mut Expansion, _: &Budget) {
            out.clear();
            for (parent, &state) in states.iter().enumerate() {
                for (number, step) in STEPS.into_iter().enumerate().filter(|it| it.1 <= state) {
                    out.states.push(state - step);
                    out.record(parent, number, step);
                }
            }
        }
    }

    impl Goal for Countdown {
        fn test(&self, states: &[u64], out: &mut Expansion, _: &Budget) {
            out.clear();
            (0..states.len()).filter(|&it| states[it] == 0).for_each(|it| out.record(it, 0, 0));
        }
    }

    impl Heuristic for Countdown {
        fn estimate(
            &self,
            states: &[u64],
            transitions: Transitions,
            out: &mut Estimates,
            _: &Budget,
        ) -> Result<(), Error> {
            for (index, &state) in states.iter().enumerate() {
                if let Some((parent_estimate, number)) = transitions(index) {
                    assert_eq!(parent_estimate - STEPS[number as usize], state);
                    self.transitions_seen.fetch_add(1, Relaxed);
                }
            }
            out.values = states.to_vec();
            Ok(())
        }
    }

    #[test]
    fn each_search_tells_the_heuristic_the_parents_estimate_and_the_move() {
        for is_a_star in [true, false] {
            let rules = Countdown::default();
            let budget = &Budget::unlimited();
            let task = Task { moves: &rules, starts: &[23], max_cost: u64::MAX, budget };
            let tree = StateTree { task, goal: &rules, heuristic: &rules };
            let search = match is_a_star {
                true => Search::AStar(&rules),
                false => Search::IdaStar { tree: &tree, ends_at_first: false },
            };
            let mut search =
                Interleaved::new(task, &rules, &[search], Standing::default()).unwrap();
            let Ok(Status::Ended(Some(path))) =
                search.run(u64::MAX, u64::MAX, &mut Wanted::default())
            else {
                panic!("no plan");
            };
            assert_eq!(path.moves, [0, 0, 0, 0, 1, 1, 1]);
            assert!(rules.transitions_seen.load(Relaxed) > 10);
        }
    }
}
