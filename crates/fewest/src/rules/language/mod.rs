//! What a rules file says. `syntax/` reads it into a `Template`, which values make a `Program`,
//! and `interpret/` defines what that means. `input/` reads and writes a judge's input.

mod data;
#[cfg(test)]
mod data_tests;
mod diagnostic;
mod input;
mod instantiate;
mod interpret;
mod numbers;
mod program;
mod shape;
pub(super) mod syntax;
mod template;
mod value;

pub(super) use data::{Data, Elements, MAX_ELEMENTS, MAX_NESTING};
pub(super) use diagnostic::{Fault, Source, Span, closest, line_and_column, plain, unknown};
pub(super) use input::{EdgeList, EmptyLines, Form, Misread, Reader, Writer, character};
pub(super) use interpret::messages::*;
pub(super) use interpret::*;
pub(super) use numbers::Numbers;
pub(super) use program::*;
pub(super) use shape::describe;
pub use template::StatementLimits;
pub(super) use template::*;
pub(super) use value::move_text;
pub use value::{State, Value};

/// Runs `work` on a new stack if little of this one is left. Reading, lowering and interpreting
/// recurse as deep as the rules nest, and the caller's thread may have a small stack.
#[inline]
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
