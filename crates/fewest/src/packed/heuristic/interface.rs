//! What a search asks of a heuristic, and what IDA* asks of the tree that it searches.

use std::ops::Range;

use crate::base::{Budget, Error};
use crate::packed::Expansion;

/// The estimate of a state from which no goal can be reached.
pub(crate) const DEAD_END: u64 = u64::MAX;

/// The estimates of a batch of states, and the working memory for computing them.
#[derive(Default)]
pub(crate) struct Estimates {
    pub(crate) values: Vec<u64>,
    /// The index of each state in each pattern database.
    pub(crate) table_indices: Vec<usize>,
    /// The results of running a formula or a goal test on the states.
    pub(crate) formula: Expansion,
}

/// Tells how the state at an index of a batch was reached: its parent's estimate, and the number of
/// the move. That lets a heuristic update the parent's value. It returns `None` where the search
/// does not know the parent's estimate.
pub(crate) type Transitions<'a> = &'a dyn Fn(usize) -> Option<(u64, u32)>;

/// The transitions of states that have no parents.
pub(crate) const NO_PARENTS: Transitions = &|_| None;

/// A lower bound on the cost to the nearest goal. It need not be consistent.
pub(crate) trait Heuristic: Sync {
    /// Replaces `out.values` with the estimate of each of `states`.
    fn estimate(
        &self,
        states: &[u64],
        transitions: Transitions,
        out: &mut Estimates,
        budget: &Budget,
    ) -> Result<(), Error>;

    /// Replaces `out` with those successors whose cost and estimate fit their parent's allowance, if it
    /// can do that faster than by estimating each. Each parent is followed by its allowance. Returns the
    /// least by which another successor is over, or `i64::MAX` if there is none.
    fn expand_within(
        &self,
        _parents: &[u64],
        _out: &mut Expansion,
        _budget: &Budget,
    ) -> Option<i64> {
        None
    }

    /// About how many nanoseconds an estimate takes.
    fn effort(&self) -> u64 {
        10
    }
}

/// The edge that leads to a root.
pub(crate) const NO_EDGE: u32 = u32::MAX;

/// Some nodes of one depth.
#[derive(Default)]
pub(crate) struct Level {
    /// A node's cost is counted from the start, and its move is an edge of the tree.
    pub(crate) nodes: Expansion,
    /// Each node's estimate. It is empty for roots, and in a tree that does not need it.
    pub(crate) estimates: Vec<u64>,
}

/// The nodes whose children are wanted.
pub(crate) struct Parents<'a> {
    pub(crate) level: &'a Level,
    pub(crate) indices: Range<usize>,
    /// The level of their own parents, where that is known.
    pub(crate) above: Option<&'a Level>,
    /// The greatest f = g + h of a child that is kept.
    pub(crate) bound: u64,
}

/// Working memory for generating children.
#[derive(Default)]
pub(crate) struct TreeScratch {
    pub(crate) successors: Expansion,
    /// Children whose entries are being loaded.
    pub(super) children: Vec<[u64; 3]>,
    pub(crate) estimates: Estimates,
}

/// What the bound cut off from some children.
pub(crate) struct Pruned {
    /// The number of children before pruning.
    pub(crate) generated: u64,
    /// The least f = g + h of a child that was pruned, or [`DEAD_END`].
    pub(crate) least: u64,
}

/// This is `Ok(None)` if a move is free, since a search that is bounded by cost could follow that
/// move for ever.
pub(crate) type Expanded = Result<Option<Pruned>, Error>;

/// The tree of all plans from the starts. It may encode states and moves in its own way.
pub(crate) trait SearchTree: Sync {
    /// The number of words in a state.
    fn words(&self) -> usize;
    /// The most children of one node.
    fn max_branching(&self) -> usize;
    /// The state of each start.
    fn roots(&self) -> &[u64];
    /// Replaces `out` with the children that are within the bound, in order.
    fn children(&self, parents: Parents, out: &mut Level, scratch: &mut TreeScratch) -> Expanded;
    /// The indices of the goals among `states`.
    fn goals(&self, states: &[u64], scratch: &mut Expansion) -> Result<Vec<usize>, Error>;
    /// The number of the move that an edge makes.
    fn move_number(&self, edge: u32) -> u32;
    /// About how many nanoseconds it takes to generate a child.
    fn effort(&self) -> u64;
}

/// Heuristics count costs in units of their greatest common divisor.
pub(super) fn gcd(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { gcd(other, one % other) }
}
