//! Searches for a plan, one a file. All but the beam return the same plan: the cheapest, then the one with
//! the fewest moves, then the first in the order of moves.

mod a_star;
pub(crate) mod batch;
mod beam;
mod best_plans;
pub(crate) mod bfs;
pub(crate) mod bidirectional;
pub(crate) mod dense_bfs;
pub(crate) mod dense_dijkstra;
mod dense_goals;
pub(crate) mod dijkstra;
pub(crate) mod goal_distances;
mod ida_star;
mod interleaved;
mod inverse_moves;
mod macro_a_star;
mod macro_moves;
mod open_list;
mod path;
mod reached;
mod state_tree;
mod transposition_table;
mod waypoints;

pub(crate) use beam::{Beam, BeamTask};
pub(crate) use best_plans::{BestPlans, Walk};
pub(crate) use interleaved::{Interleaved, Search, Standing};
pub(crate) use inverse_moves::{InverseMoves, Transfer};
pub(crate) use macro_moves::MacroMoves;
pub(crate) use path::Path;
pub(crate) use reached::Reached;
pub(crate) use state_tree::StateTree;

use std::ops::ControlFlow;

use crate::base::{Error, Outcome};

pub(crate) type Visit<'a> = &'a mut dyn FnMut(&Path) -> Result<ControlFlow<()>, Error>;

/// What is wanted, beyond the best plan, of those that are as good.
#[derive(Default)]
pub(crate) struct Wanted<'a> {
    pub(crate) count: bool,
    /// This is called with each of them in order, until it breaks.
    pub(crate) each: Option<Visit<'a>>,
}

/// Runs a search that raises a lower bound as it goes, and turns a limit into an outcome.
fn bounded(
    search: impl FnOnce(&mut u64) -> Result<Option<Path>, Error>,
) -> Result<Outcome<Path>, Error> {
    let mut lower_bound = 0;
    match search(&mut lower_bound) {
        Ok(Some(path)) => Ok(Outcome::Found(path)),
        Ok(None) => Ok(Outcome::Unreachable),
        Err(Error::Stopped(reason)) => Ok(Outcome::stopped(reason, lower_bound)),
        Err(error) => Err(error),
    }
}

pub(crate) enum Status {
    Paused,
    /// The search has ended, with the plan if there is one.
    Ended(Option<Path>),
    /// The search cannot handle these moves.
    Unsuitable,
}

/// A search that can be paused, so that effort can be shared among several. Effort is in about
/// nanoseconds. It is counted and not timed, so that runs are repeatable.
trait ResumableSearch {
    fn name(&self) -> &'static str;
    /// No plan costs less than this.
    fn lower_bound(&self) -> u64;
    /// The effort that has been spent.
    fn effort(&self) -> u64;
    /// Lets it drop the states that cannot be on a plan of at most this cost, which one is known to have.
    fn prune_above(&mut self, _cost: u64) {}

    /// Continues for at most about `effort`.
    fn advance(&mut self, effort: u64, wanted: &mut Wanted) -> Result<Status, Error>;
}
