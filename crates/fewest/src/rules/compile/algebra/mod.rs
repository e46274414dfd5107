//! Lowered code as expressions in a normal form, so that code which is written differently, or
//! which visits an array in another order, can be seen to do the same.
//!
//! `bdd` holds the conditions, `expressions` the numbers, and `execute` runs code on both.

mod bdd;
mod execute;
mod expressions;

pub(super) use bdd::{Condition, FALSE, TRUE};
pub(super) use execute::{Emitted, Event, Loops, Routine};
pub(super) use expressions::{Algebra, Value};

/// Why an analysis ended without a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Limit {
    /// More effort may be enough.
    Effort,
    Size,
}
