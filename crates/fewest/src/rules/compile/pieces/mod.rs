//! The pieces of a puzzle, read from its lowered code: which are alike, and how each can move.
//!
//! `analysis` holds what the others share. `symmetry` proves pieces alike. `lists` reads pieces whose
//! places the state lists, `tokens` those that are marks in an array of cells, and `targets` where
//! the goal wants them.

mod analysis;
mod lists;
mod symmetry;
mod targets;
mod tokens;

pub(crate) use analysis::{Obstacle, PieceAnalysis};
pub(crate) use tokens::Tokens;
