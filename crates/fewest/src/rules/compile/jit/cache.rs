//! Machine code that is kept for other cases, and for later calls in the same process.
//!
//! The cases of one file mostly give the same code with other constants. The first is compiled with
//! its own. When another case needs code, the constants in which the two differ become arguments,
//! so that the new function serves both, and usually all that follow.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::backend::Function;
use super::frames::{Driver, Skeleton};
use super::native::Native;
use crate::rules::compile::lower::ir::Instruction::*;
use crate::rules::compile::lower::ir::{Code, Op, Operand, Pure, Register};

/// The cache holds at most this many functions, with this many ops in all.
const MAX_ENTRIES: usize = 64;
const MAX_OPS: usize = 1 << 16;

/// The entries, most recently used first. No thread waits for a lock in this file, since its holder
/// may have been lost in a `fork`.
static CACHE: Mutex<VecDeque<Arc<Entry>>> = Mutex::new(VecDeque::new());

/// All code that differs only in its constants and the contents of its tables.
struct Entry {
    /// Those constants are 0 here.
    skeleton: Skeleton,
    /// The work that all cases have interpreted since the last compilation.
    work: AtomicUsize,
    compiled: Mutex<Option<Compiled>>,
}

#[derive(Clone)]
struct Compiled {
    function: Arc<Function>,
    /// The value of each constant, or `None` if it is an argument.
    fixed: Arc<[Option<i64>]>,
}

/// One case's code, with its place in the cache.
pub(crate) struct Reusable {
    entry: Arc<Entry>,
    constants: Vec<i64>,
}

/// Visits the constants that may become arguments. Divisors stay, since a known one is far quicker.
fn each_constant(ops: &mut [Op], mut visit: impl FnMut(&mut Operand, i64)) {
    let mut visit = |operand: &mut Operand| {
        if let Operand::Constant(value) = *operand {
            visit(operand, value);
        }
    };
    for op in ops {
        match op {
            Op::Define(
                _,
                Pure::Binary(
                    UnsignedDivide | UnsignedRemainder | SignedDivide | SignedRemainder,
                    dividend,
                    _,
                ),
            ) => visit(dividend),
            op => op.each_operand(&mut visit),
        }
    }
}

impl Entry {
    fn find_or_add(skeleton: Skeleton) -> Arc<Self> {
        let new = |skeleton| Arc::new(Self { skeleton, work: 0.into(), compiled: None.into() });
        let Ok(mut cache) = CACHE.try_lock() else { return new(skeleton) };
        let position = cache.iter().position(|entry| entry.skeleton == skeleton);
        let entry = position.and_then(|at| cache.remove(at)).unwrap_or_else(|| new(skeleton));
        cache.push_front(entry.clone());
        cache.truncate(MAX_ENTRIES);
        let mut ops = 0;
        cache.retain(|entry| {
            ops += entry.skeleton.ops.len();
            ops <= MAX_OPS
        });
        entry
    }

    fn compiled(&self) -> Option<Compiled> {
        self.compiled.try_lock().ok()?.clone()
    }
}

impl Reusable {
    pub(crate) fn new(code: &Code, driver: Driver) -> Self {
        let mut ops = code.ops.clone();
        let mut constants = Vec::new();
        each_constant(&mut ops, |operand, value| {
            constants.push(value);
            *operand = Operand::Constant(0);
        });
        let widths = code.tables.iter().map(|table| table.numbers.width()).collect();
        let skeleton =
            Skeleton { driver, ops, registers: code.registers, labels: code.labels, widths };
        Self { entry: Entry::find_or_add(skeleton), constants }
    }

    /// Adds to the work that has been interpreted for lack of this code, and returns the total.
    pub(crate) fn add_work(&self, work: usize) -> usize {
        self.entry.work.fetch_add(work, Relaxed) + work
    }

    /// The machine code for `code`, if an earlier case has left some that fits.
    pub(crate) fn find(&self, code: &Code) -> Option<Native> {
        let compiled = self.entry.compiled()?;
        let mut pairs = compiled.fixed.iter().zip(&self.constants);
        let fits = pairs.all(|(fixed, &own)| fixed.is_none_or(|fixed| fixed == own));
        fits.then(|| self.bind(compiled, code))
    }

    /// Returns `None` if this processor or system cannot run generated code.
    pub(crate) fn compile(&self, code: &Code) -> Option<Native> {
        let earlier = self.entry.compiled();
        let is_shared = |index: usize, own| {
            earlier.as_ref().is_none_or(|earlier| earlier.fixed[index] == Some(own))
        };
        let constants = self.constants.iter().copied().enumerate();
        let fixed: Arc<[_]> =
            constants.map(|(index, own)| is_shared(index, own).then_some(own)).collect();

        let mut skeleton = self.entry.skeleton.clone();
        let (mut loads, mut values) = (Vec::new(), fixed.iter());
        each_constant(&mut skeleton.ops, |operand, _| {
            *operand =
                values.next().copied().flatten().map(Operand::Constant).unwrap_or_else(|| {
                    let register = (skeleton.registers + loads.len()) as Register;
                    loads.push(Op::Define(register, Pure::Argument(loads.len())));
                    Operand::Register(register)
                });
        });
        skeleton.registers += loads.len();
        skeleton.ops.splice(..0, loads);

        let compiled = Compiled { function: Function::compile(&skeleton)?.into(), fixed };
        if let Ok(mut kept) = self.entry.compiled.try_lock() {
            *kept = Some(compiled.clone());
        }
        self.entry.work.store(0, Relaxed);
        Some(self.bind(compiled, code))
    }

    fn bind(&self, Compiled { function, fixed }: Compiled, code: &Code) -> Native {
        let pairs = fixed.iter().zip(&self.constants);
        let arguments = pairs.filter(|pair| pair.0.is_none()).map(|pair| *pair.1);
        Native::new(function, self.entry.skeleton.driver, code, arguments)
    }
}
