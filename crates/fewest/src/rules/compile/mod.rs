//! From a program to the moves of packed states. `layout` packs a state, `lower/` generates flat
//! code, `bytecode` runs that, and `jit/` compiles that to machine code when `tier` finds it worthwhile. `symbolic/`
//! derives a model of the moves from the same flat code, for heuristics, and `walk/` finds the
//! rules that walk a grid. `pieces/` finds pieces and their symmetries, with the expressions of `algebra/`.
//! `accelerator` compiles the long loops of constants and `output`.

// Without a compiler, nothing reads the parts of the code that only machine code needs.
#![cfg_attr(not(feature = "rules"), allow(dead_code))]

mod accelerator;
mod algebra;
mod bytecode;
pub(super) mod jit;
pub(super) mod layout;
pub(super) mod lower;
pub(super) mod pieces;
pub(super) mod symbolic;
pub(super) mod tier;
pub(super) mod walk;

pub(super) use accelerator::accelerate;
pub use tier::Engine;
