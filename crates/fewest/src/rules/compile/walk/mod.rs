//! Rules that walk a grid, recognised from their lowered code and never from their names.
//!
//! Two numbers of the state are taken as a cell, and the rest as its mode: a heading, the keys that
//! are held, the walls that were broken. The rules are a walk if in each mode every move shifts the
//! cell by a constant and leads to a known mode, where a condition on the map holds.

mod affine;
mod execute;
mod indexed;
mod masks;
mod model;
mod recognise;

pub(crate) use masks::Masks;
pub(crate) use model::{Goals, MAX_COST, Step, Walk};
pub(crate) use recognise::{may_walk, recognise};
