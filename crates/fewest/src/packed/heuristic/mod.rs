//! Heuristics, which are lower bounds on the cost to the goal, and how they are derived from a
//! [`Model`] of the moves.
//!
//! `interface` is what A* and IDA* ask of any heuristic. `projection` finds the
//! smallest abstractions of the model, and `abstraction` forms their products. `selection` chooses
//! which to join in each `pattern_database`, `pdb_heuristic` combines those, and `store` saves them.
//! `orbit` uses the same model to prove that there is no plan, and `pruning` to skip pairs of moves.
//!
//! Pieces that block, push and slide have a `piece_model` instead. `piece_distances` adds up their
//! distances, with `matching` and `deadlocks`. `token_count` counts pieces that come and go.

mod abstract_task;
mod abstract_tree;
mod abstraction;
mod additive_tree;
mod deadlocks;
mod dense_layer;
mod interface;
mod matching;
mod model;
mod orbit;
mod pattern_database;
mod pdb_heuristic;
mod piece_distances;
mod piece_model;
mod projection;
mod pruning;
mod schreier_sims;
mod selection;
mod sides;
mod store;
mod token_count;

pub(crate) use abstract_task::AbstractTask;
pub(crate) use abstract_tree::AbstractTree;
pub(crate) use additive_tree::AdditiveTree;
pub(crate) use interface::{DEAD_END, Estimates, Heuristic, NO_PARENTS, Transitions};
pub(crate) use interface::{Expanded, Level, NO_EDGE, Parents, Pruned, SearchTree, TreeScratch};
pub(crate) use model::{BitField, Effect, Model, NO_VALUE, Operator, Values};
pub(crate) use pdb_heuristic::PdbHeuristic;
pub(crate) use piece_distances::PieceDistances;
pub(crate) use piece_model::{
    AgentMove, Coordinates, MAX_PIECES, Masked, PieceModel, Positions, Shift, Target, Transition,
};
pub(crate) use projection::FactSet;
pub(crate) use selection::PatternSelection;
pub(crate) use token_count::TokenCount;
