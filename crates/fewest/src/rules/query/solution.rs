//! The results of solving.

use std::fmt;

use super::Guide;
use crate::base::{Error, Outcome, StopReason};
use crate::packed::Symmetry;
use crate::packed::solve::Path;
use crate::rules::instance::Rules;
use crate::rules::language::State;

/// How a search ended, before its path is joined with the rules.
pub(super) struct Solved {
    pub(super) outcome: Outcome<Path>,
    /// The name of the search.
    pub(super) search: String,
    pub(super) guide: Option<Guide>,
    /// The best plan that was found before a stop.
    pub(super) best: Option<Path>,
    /// Why no heuristic could be derived.
    pub(super) obstacle: Option<String>,
}

impl Solved {
    pub(super) fn new(outcome: Outcome<Path>, search: impl ToString) -> Self {
        Self { outcome, search: search.to_string(), guide: None, best: None, obstacle: None }
    }

    /// Adds to the search's name the symmetry that it used.
    pub(super) fn reduced_by(mut self, symmetry: Option<&Symmetry>) -> Self {
        self.search.extend(symmetry.map(|symmetry| format!(", {}", symmetry.summary())));
        self
    }

    pub(super) fn stop_reason(&self) -> Option<StopReason> {
        match self.outcome {
            Outcome::Stopped(stop) => Some(stop.reason),
            _ => None,
        }
    }
}

/// How one query ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The plan, or why there is none.
    pub outcome: Outcome<Solution>,
    /// Names the search that was chosen, for people to read. The names may change.
    pub engine: String,
    /// The variables whose ranges cut moves off. A range that is too tight changes answers. For a
    /// plan from a table or a batch it is empty, unless
    /// [`Solve::explain_cuts`](super::Solve::explain_cuts) was called.
    pub cut_by: Vec<String>,
    /// False if every `start` of the file was refused, so that there is no plan.
    pub has_start: bool,
    /// The searches that were tried first, each with the reason why it declined.
    #[doc(hidden)]
    pub declined: Vec<String>,
    /// Why no heuristic could be derived, if that was tried.
    #[doc(hidden)]
    pub obstacle: Option<String>,
    pub(super) guide: Option<Box<Guide>>,
    pub(super) best: Option<Box<Solution>>,
}

impl Answer {
    /// The best plan that a stopped search had found, if any.
    pub fn best(&self) -> Option<&Solution> {
        self.best.as_deref()
    }

    /// The heuristic, if the search used one.
    pub fn guide(&self) -> Option<&Guide> {
        self.guide.as_deref()
    }
}

/// A plan. The best is the cheapest; ties go to the fewest moves, and then to the order of moves. Any
/// other comes from [`Answer::best`] or [`Solve::suboptimal`](super::Solve::suboptimal).
#[derive(Clone)]
pub struct Solution {
    pub(crate) rules: Rules,
    pub(crate) path: Path,
}

impl Solution {
    /// The sum of the moves' costs.
    pub fn cost(&self) -> u64 {
        self.path.cost
    }

    /// No plan costs less than this. It is the plan's own cost if that is proved to be the least.
    pub fn lower_bound(&self) -> u64 {
        self.path.lower_bound.unwrap_or(self.path.cost)
    }

    /// Whether each move costs 1, so that the cost is the number of moves.
    #[doc(hidden)]
    pub fn has_unit_costs(&self) -> bool {
        self.rules.0.equal_cost() == Some(1)
    }

    /// Each move's name and arguments, such as `go 3`.
    pub fn moves(&self) -> Vec<String> {
        self.move_names().collect()
    }

    /// As [`moves`](Self::moves), one at a time.
    pub fn move_names(&self) -> impl ExactSizeIterator<Item = String> {
        self.rules.0.move_names(&self.path).map(String::from)
    }

    /// The start, and the state after each move.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = State> + ExactSizeIterator {
        let instance = &self.rules.0;
        self.path.states.chunks_exact(instance.layout.words).map(|words| instance.state(words))
    }

    /// What the file's `show` prints in each of those states. The list is empty without a `show`.
    ///
    /// # Errors
    /// [`Error::Rules`] if `show` fails.
    pub fn drawings(&self) -> Result<Vec<String>, Error> {
        let instance = &self.rules.0;
        let states = self.path.states.chunks_exact(instance.layout.words);
        states.map_while(|state| instance.drawing(state)).collect()
    }

    /// How many plans have this cost and this many moves, in decimal, if
    /// [`Solve::count`](super::Solve::count) asked for it.
    pub fn ways(&self) -> Option<String> {
        self.path.ways.as_ref().map(ToString::to_string)
    }
}

/// Prints as `2 moves: L, L`, with the cost too where that differs.
impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.path.moves.len();
        write!(f, "{count} {}", if count == 1 { "move" } else { "moves" })?;
        if !self.rules.0.has_unit_costs {
            write!(f, ", cost {}", self.path.cost)?;
        }
        for (index, name) in self.rules.0.move_names(&self.path).enumerate() {
            f.write_str(if index == 0 { ": " } else { ", " })?;
            f.write_str(&name)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution")
            .field("cost", &self.cost())
            .field("moves", &self.moves())
            .finish_non_exhaustive()
    }
}
