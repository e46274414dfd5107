//! From a program to flat code, by partial evaluation with the state unknown.
//!
//! Whatever is known is computed now: parameters and a move's arguments are constants, calls are
//! inlined, and loops are unrolled. This also finds every mismatch of shapes before the search. The
//! code never reports an error itself. It bails out, and the interpreter reruns that state.

mod analysis;
mod arrays;
mod builtins;
mod compiler;
mod control;
mod expressions;
pub(crate) mod ir;
mod lookup;
pub(crate) mod loop_variables;
mod loops;
mod lowering;
mod moves;
mod numbers;
mod packing;
mod partial;
mod passes;
mod rearrange;
mod statements;

pub(crate) use analysis::Analysis;
pub(crate) use compiler::Compiler;
pub(crate) use loops::CHARACTER;
pub(crate) use lowering::Tables;
