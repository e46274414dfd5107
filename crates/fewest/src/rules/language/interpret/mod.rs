//! The interpreter, which defines the language by walking the syntax tree. `interpreter` holds its
//! state, and the other files add the methods for each part of the language.

mod arrays;
mod exit;
mod expressions;
mod graphs;
mod grids;
mod interpreter;
mod items;
pub(crate) mod messages;
mod moves;
pub(crate) mod operations;
mod output;
mod pattern;
mod printing;
mod scalars;
mod statements;

pub(crate) use arrays::slice;
pub(crate) use exit::{Exit, Ran};
pub(crate) use interpreter::*;
pub(crate) use items::Items;
pub(crate) use pattern::{Pattern, Piece, Step, Steps};
pub(crate) use printing::write_number;
