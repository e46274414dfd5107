//! The best plan through some given states. It turns the states that a search over macro moves or
//! canonical states has chosen into the user's own moves.

use super::{Path, Wanted, dijkstra};
use crate::base::{Budget, Error, Outcome};
use crate::packed::{Expansion, Goal, Order, Quotient, StateRegistry, SuccessorGenerator, Task};

/// The moves that lead to waypoints.
struct Confined<'a> {
    moves: &'a dyn SuccessorGenerator,
    waypoints: StateRegistry,
    allows_free_moves: bool,
}

/// With `allows_free_moves`, a move of cost 0 may lead to any state.
pub(super) fn best_plan(
    task: Task,
    goal: &dyn Goal,
    waypoints: &[u64],
    allows_free_moves: bool,
    wanted: &mut Wanted,
) -> Result<Option<Path>, Error> {
    let waypoints = StateRegistry::of(task.moves.words(), waypoints, task.budget)?;
    let moves = &Confined { moves: task.moves, waypoints, allows_free_moves };
    match dijkstra::solve(Task { moves, ..task }, Order::CostThenMoves, goal, wanted)? {
        Outcome::Found(path) => Ok(Some(path)),
        Outcome::Stopped(stop) => Err(stop.reason.into()),
        Outcome::Unreachable => {
            Err(Error::Unverified("the states of a plan are not connected".into()))
        }
    }
}

impl Confined<'_> {
    fn confine(&self, out: &mut Expansion) {
        let mut is_waypoint = Vec::new();
        self.waypoints.find_all(&out.states, |_, number| is_waypoint.push(number.is_some()));
        out.retain(self.words(), |index, cost| {
            is_waypoint[index] || cost == 0 && self.allows_free_moves
        });
    }
}

impl SuccessorGenerator for Confined<'_> {
    fn words(&self) -> usize {
        self.moves.words()
    }

    fn max_branching(&self) -> usize {
        self.moves.max_branching()
    }

    fn is_timed(&self) -> bool {
        self.moves.is_timed()
    }

    fn quotient(&self) -> Option<Quotient<'_>> {
        self.moves.quotient()
    }

    fn expand(&self, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.moves.expand(states, out, budget);
        // The waits that are still to be added would not stay with their moves.
        if out.timetables.is_empty() {
            self.confine(out);
        }
    }

    fn expand_at(&self, cost: u64, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.moves.expand_at(cost, states, out, budget);
        self.confine(out);
    }
}
