//! Lower bounds on the cost to the goal, and how they are derived from a [`Model`] of the moves.
//!
//! `atoms` reads the smallest abstractions from the model, and `coordinate` multiplies them.
//! `selection` says which of those to join in a `pattern_database`, `derived` is the heuristic that
//! they make, and `store` keeps it. `orbit` and `pruning` use the same model for proofs that there
//! is no plan, and for pairs of moves that no best plan has.

mod atoms;
mod coordinate;
mod coordinate_tree;
mod dense_layer;
mod derived;
mod model;
mod orbit;
mod pattern_database;
mod pruning;
mod schreier_sims;
mod selection;
mod store;

pub(crate) use atoms::Facts;
pub(crate) use derived::{Abstractions, Derived};
pub(crate) use model::{Effect, Field, Model, NO_VALUE, Operator, Values};
pub(crate) use selection::Selection;

use super::Expansion;
use crate::Error;
use crate::base::limits::Budget;

/// The estimate of a state from which no goal can be reached.
pub(crate) const DEAD_END: u64 = u64::MAX;

/// A lower bound on the cost to the nearest goal. It need not be consistent.
pub(crate) trait Heuristic: Sync {
    /// Replaces the costs of `out` with the estimate of each of `states`.
    fn estimate(&self, states: &[u64], out: &mut Expansion, budget: &Budget) -> Result<(), Error>;

    /// About how many nanoseconds that takes for a state.
    fn effort(&self) -> u64 {
        10
    }
}

/// Nodes whose children are wanted. Their costs are from the start.
pub(crate) struct Parents<'a> {
    pub(crate) level: &'a Expansion,
    pub(crate) places: std::ops::Range<usize>,
    /// The level of their own parents, where that is known.
    pub(crate) above: Option<&'a Expansion>,
}

/// What was left out of some children.
pub(crate) struct Pruned {
    /// How many children there were before.
    pub(crate) generated: u64,
    /// A lower bound on every plan through one that was left out, or [`DEAD_END`].
    pub(crate) least: u64,
}

/// The edge that leads to a root.
pub(crate) const NO_EDGE: u32 = u32::MAX;

/// The tree of the plans from the starts, for a depth-first search. Its states and edges are its own.
pub(crate) trait Tree: Sync {
    /// The words in a state.
    fn words(&self) -> usize;
    /// The most children of one node.
    fn max_branching(&self) -> usize;
    /// The state of each start.
    fn roots(&self) -> &[u64];
    /// Replaces `out` with the children whose cost and estimate are together at most `bound`, in
    /// order. Gives `None` if a move is free, since a search by cost alone could follow it for ever.
    fn children(
        &self,
        parents: Parents,
        bound: u64,
        out: &mut Expansion,
        scratch: &mut Expansion,
        budget: &Budget,
    ) -> Result<Option<Pruned>, Error>;
    /// The places of the goals among `states`.
    fn goals(
        &self,
        states: &[u64],
        scratch: &mut Expansion,
        budget: &Budget,
    ) -> Result<Vec<usize>, Error>;
    /// The number of the move that an edge is.
    fn number(&self, edge: u32) -> u32;
    /// About how many nanoseconds a child takes.
    fn effort(&self) -> u64;
}
