//! The tiers: lowered code starts as bytecode, and is compiled once that has taken about as long as
//! compiling would.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::bytecode::Bytecode;
use super::jit::{Driver, Native, Reusable};
use super::lower::ir::{Code, Op};
use crate::base::{Budget, has_room};
use crate::packed::Expansion;

/// Code of more ops than this compiles on another thread, so that a limit can end the wait.
const LARGE_CODE_OPS: usize = 20_000;
/// About the most memory that compiling takes for each op.
const COMPILE_BYTES_PER_OP: usize = 1500;
/// Work is counted in steps of the bytecode, which take about 2 ns. Code is compiled after a fixed
/// amount and some more for each op. Small code gets there early, since it is cheap to compile and
/// gains the most. The cache is asked much sooner.
const COMPILE_WORK: usize = 100_000;
const COMPILE_WORK_PER_OP: usize = 8000;
const COMPILE_WORK_PER_OP_SQUARED: usize = 8;
const LOOK_UP_WORK_PER_OP: usize = 30;
/// What a call takes beside its steps.
const CALL_WORK: usize = 60;

/// How moves are run. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// As bytecode at first, and as machine code once that pays.
    #[default]
    Auto,
    /// No code is generated.
    Interpreter,
    /// As machine code from the start, where the system allows it.
    Compiled,
}

/// Lowered code with its driver, and how much it has run without machine code.
pub(crate) struct Tier {
    code: Option<Arc<Code>>,
    driver: Driver,
    bytecode: OnceLock<Bytecode>,
    reusable: OnceLock<Arc<Reusable>>,
    native: Arc<OnceLock<Option<Native>>>,
    /// The work that the cache has not been told of.
    work: AtomicUsize,
}

/// The states that some code is run on, and where its results go.
pub(crate) struct Batch<'a> {
    pub(crate) states: &'a [u64],
    /// The index of the next state. A run stops at the end, or where the code bails out.
    pub(crate) next: usize,
    pub(crate) out: &'a mut Expansion,
    pub(crate) cuts: &'a [AtomicBool],
    /// The variables of a loop. It is never empty.
    pub(crate) memory: &'a mut [i64],
}

impl Tier {
    pub(crate) fn new(code: Option<impl Into<Arc<Code>>>, driver: Driver) -> Self {
        let (bytecode, reusable, native, work) = Default::default();
        Self { code: code.map(Into::into), driver, bytecode, reusable, native, work }
    }

    /// Counts `work` that is expected, so that the code is compiled sooner.
    pub(crate) fn expecting(self, work: usize) -> Self {
        Self { work: work.into(), ..self }
    }

    pub(crate) fn code(&self) -> Option<&Arc<Code>> {
        self.code.as_ref()
    }

    pub(crate) fn may_cut(&self) -> bool {
        let cuts = |op: &Op| matches!(op, Op::Unless { cut: Some(_), .. });
        self.code.as_ref().is_none_or(|code| code.ops.iter().any(cuts))
    }

    pub(crate) fn ops(&self) -> usize {
        self.code.as_ref().map_or(0, |code| code.ops.len())
    }

    pub(crate) fn table_bytes(&self) -> usize {
        self.code.iter().flat_map(|code| &code.tables).map(|table| table.bytes()).sum()
    }

    #[inline]
    pub(crate) fn compiled(&self) -> Option<&Native> {
        self.native.get()?.as_ref()
    }

    pub(crate) fn has_bytecode(&self) -> bool {
        self.bytecode.get().is_some()
    }

    /// Runs the code as far as it gets, and returns what it has spent. `None` if only the
    /// interpreter can run it. The work counts towards compiling `payee`, which is usually this tier.
    #[inline]
    pub(crate) fn run(
        &self,
        batch: &mut Batch,
        engine: Engine,
        payee: &Self,
        budget: &Budget,
    ) -> Option<usize> {
        let Batch { states, next, out, cuts, memory } = batch;
        let may_compile = || std::ptr::eq(self, payee).then(|| self.native(engine, budget))?;
        let spent;
        if let Some(native) = self.compiled().or_else(may_compile) {
            (*next, spent) = native.run(memory, states, *next, out, cuts);
            return Some(spent);
        }
        let code = self.code.as_ref().filter(|_| engine != Engine::Interpreter)?;
        let Driver::Batch { words, emitted_words } = self.driver else { return None };
        let bytecode = self.bytecode.get_or_init(|| Bytecode::new(code, words, emitted_words));
        let steps;
        (*next, spent, steps) = bytecode.run(memory, states, *next, out, cuts);
        payee.work.fetch_add(CALL_WORK + steps, Relaxed);
        Some(spent)
    }

    /// The machine code, if another case has left some or if compiling now pays.
    pub(crate) fn native(&self, engine: Engine, budget: &Budget) -> Option<&Native> {
        let code = self.code.as_ref()?;
        if engine == Engine::Interpreter || self.native.get().is_some() {
            return self.compiled();
        }
        let (ops, is_lazy) = (code.ops.len(), engine == Engine::Auto);
        if is_lazy && self.work.load(Relaxed) <= LOOK_UP_WORK_PER_OP * ops {
            return None;
        }
        let reusable = self.reusable.get_or_init(|| Reusable::new(code, self.driver).into());
        if let Some(native) = reusable.find(code) {
            return self.native.get_or_init(|| Some(native)).as_ref();
        }
        let total_work = reusable.add_work(self.work.swap(0, Relaxed));
        let work_per_op = (COMPILE_WORK_PER_OP_SQUARED * ops).min(COMPILE_WORK_PER_OP);
        if total_work <= COMPILE_WORK + work_per_op * ops && is_lazy {
            return None;
        }
        if !has_room(COMPILE_BYTES_PER_OP * ops) {
            // Bytecode is slower, but running out of memory in Cranelift would end the process.
            let _ = self.native.set(None);
        } else if ops > LARGE_CODE_OPS {
            let (native, reusable, code) = (self.native.clone(), reusable.clone(), code.clone());
            let compile = move || _ = native.get_or_init(|| reusable.compile(&code));
            budget.poll(0).ok()?;
            if let Ok(thread) = std::thread::Builder::new().spawn(compile) {
                while !thread.is_finished() {
                    budget.poll(0).ok()?;
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
        self.native.get_or_init(|| reusable.compile(code)).as_ref()
    }
}
