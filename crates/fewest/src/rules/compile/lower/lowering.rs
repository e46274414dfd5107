//! The state of one lowering. The other files add the methods for each part of the language.

use std::{collections::HashSet, sync::Arc};

use super::ir::{Entries, Label, Op, Operand, Pure};
use super::loop_variables::Surroundings;
use super::partial::Partial;
use crate::base::Budget;
use crate::rules::compile::layout::Layout;
use crate::rules::language::{Fault, Program, Root, Schema};

/// Code that takes more work than this is left to the interpreter. The work is counted so that it
/// is never less than the interpreter's steps.
const MAX_WORK: usize = 1 << 20;
/// A loop of more ops than this is left to the interpreter, which offers the loops inside it.
const MAX_LOOP_OPS: usize = 3000;
/// The limits are checked once in this much work.
const POLL_WORK: usize = 1 << 12;
/// The memory that Cranelift takes for each op, and how much is not counted against the limit.
const OP_BYTES: usize = 600;
const UNCOUNTED_BYTES: usize = 8 << 20;

/// The least and the greatest value that a register can hold.
pub(super) type Bounds = (i64, i64);

pub(super) const ANY: Bounds = (i64::MIN, i64::MAX);
pub(super) const TRUTH: Bounds = (0, 1);

pub(super) fn hull(one: Bounds, other: Bounds) -> Bounds {
    (one.0.min(other.0), one.1.max(other.1))
}

/// A value that is some bits of a word, plus `low`.
#[derive(Clone, Copy)]
pub(super) struct BitField {
    pub(super) word: Operand,
    pub(super) shift: u32,
    pub(super) bits: u32,
    pub(super) low: i64,
}

/// What is known of a register.
#[derive(Clone, Copy)]
pub(super) struct RegisterInfo {
    pub(super) bounds: Bounds,
    pub(super) definition: Option<Pure>,
    pub(super) field: Option<BitField>,
    /// The first and the last slot of the state that it may depend on.
    pub(super) reads: Option<Bounds>,
}

/// A point that several forward jumps lead to.
pub(super) struct Merge {
    /// How many variables are in scope there.
    pub(super) scope: usize,
    /// Each jump's index among the ops, with the variables and then the value that it passes.
    pub(super) edges: Vec<(usize, Vec<Partial>)>,
}

/// The constant arrays that have been flattened for generated code to load from.
#[derive(Default)]
pub(crate) struct Tables(pub(super) std::cell::RefCell<Vec<(Partial, Arc<Entries>)>>);

impl Tables {
    /// Forgets the tables that no code holds.
    pub(crate) fn drop_unused(&self) {
        self.0.borrow_mut().retain(|(_, entries)| Arc::strong_count(entries) > 1);
    }
}

pub(super) enum Halt {
    /// Control has jumped away, so the code that follows is unreachable.
    Diverged,
    /// The program may be valid, but it is left to the interpreter.
    GaveUp,
    Fault(Box<Fault>),
}

impl From<Box<Fault>> for Halt {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}

pub(super) type Lowered<T> = Result<T, Halt>;

#[derive(Clone, Copy)]
pub(super) enum Returning {
    Move,
    Function { merge: usize, wants_value: bool },
}

/// The move being lowered.
#[derive(Clone)]
pub(super) struct CurrentMove<'a> {
    pub(super) schema: &'a Schema,
    pub(super) number: Operand,
    /// The state before it, and its arguments.
    pub(super) before: Vec<Partial>,
}

pub(super) struct Lowering<'a> {
    pub(super) program: &'a Program,
    pub(super) layout: &'a Layout,
    pub(super) budget: &'a Budget,
    pub(super) ops: Vec<Op>,
    pub(super) info: Vec<RegisterInfo>,
    pub(super) labels: Label,
    pub(super) tables: Vec<Arc<Entries>>,
    pub(super) table_cache: &'a Tables,
    /// Sorted lists of numbers that are known to be permutations.
    pub(super) permutations: HashSet<Vec<Operand>>,
    pub(super) work: usize,
    /// These are set for a loop of a constant or of `output`.
    pub(super) surroundings: Option<Surroundings<'a>>,
    /// A constant was put in a register, so that not every unknown comes from the state.
    pub(super) forgot_constants: bool,
    /// The state's variables, then the locals of each call.
    pub(super) values: Vec<Partial>,
    pub(super) frame: usize,
    pub(super) merges: Vec<Merge>,
    /// The merge points of `break` and `continue`.
    pub(super) innermost_loop: (usize, usize),
    pub(super) returning: Returning,
    pub(super) current: Option<CurrentMove<'a>>,
    pub(super) next_move: Label,
    pub(super) may_refuse: bool,
    pub(super) checks_permutations: bool,
    /// An unknown index chooses among the elements one by one. That is slow to run, but plain to analyse.
    pub(super) selects_elements: bool,
    /// If moves prune by the estimate, the most that a move's cost and the estimate after it may add up to.
    pub(super) allowance: Option<Operand>,
    /// The state's numbers at the last end of a move.
    pub(super) outcome: Vec<Operand>,
}

impl Lowering<'_> {
    pub(super) fn spend(&mut self, work: usize) -> Lowered<()> {
        let before = self.work;
        self.work = before.saturating_add(work);
        let is_stopped = before / POLL_WORK != self.work / POLL_WORK
            && (self.budget.poll(0).is_err() || self.budget.check_bytes(self.bytes()).is_err());
        let max_ops = if self.surroundings.is_some() { MAX_LOOP_OPS } else { MAX_WORK / 2 };
        if is_stopped || self.work > MAX_WORK || self.ops.len() > max_ops {
            return Err(Halt::GaveUp);
        }
        Ok(())
    }

    /// The memory to count for the code so far, including what Cranelift will need for it.
    pub(super) fn bytes(&self) -> usize {
        let tables: usize = self.tables.iter().map(|table| table.bytes()).sum();
        (self.program.bytes + tables + OP_BYTES * self.ops.len()).saturating_sub(UNCOUNTED_BYTES)
    }

    pub(super) fn position(&self, root: Root) -> usize {
        match root {
            Root::State(number) => number,
            Root::Local(index) => self.frame + index,
        }
    }

    pub(super) fn variable(&self, root: Root) -> Partial {
        self.values[self.position(root)].clone()
    }

    pub(super) fn state_numbers(&self) -> Vec<Operand> {
        self.values[..self.program.variables.len()].iter().flat_map(Partial::numbers).collect()
    }
}
