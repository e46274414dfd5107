//! The two tiers: code starts on the interpreter, and is compiled once that has taken as long as
//! compiling would.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::jit::{Driver, Native, Reusable};
use super::lower::ir::{Code, Op};
use crate::base::{Budget, has_room};

/// Code of more ops than this compiles on another thread, so that a limit can end the wait.
const LARGE_CODE_OPS: usize = 20_000;
/// About the most memory that compiling takes for each op.
const COMPILE_BYTES_PER_OP: usize = 1500;
/// Compiling takes a fixed time, and some more for each op. Both are in the units of [`Tier::work`].
const COMPILE_WORK: usize = 2000;
const COMPILE_WORK_PER_OP: usize = 12;

/// How moves are run. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// On the interpreter at first, and as machine code once that pays.
    #[default]
    Auto,
    /// No code is generated.
    Interpreter,
    /// As machine code from the start, where the system allows it.
    Compiled,
}

/// Lowered code with its driver, and how much it has been interpreted.
pub(crate) struct Tier {
    code: Option<Arc<Code>>,
    driver: Driver,
    reusable: OnceLock<Arc<Reusable>>,
    native: Arc<OnceLock<Option<Native>>>,
    /// The time spent on the interpreter that the cache has not been told of, in units of about 100 ns.
    pub(crate) work: AtomicUsize,
}

impl Tier {
    pub(crate) fn new(code: Option<impl Into<Arc<Code>>>, driver: Driver) -> Self {
        let code = code.map(Into::into);
        Self { code, driver, reusable: OnceLock::new(), native: Arc::default(), work: 0.into() }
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

    /// Counts `work` that is about to be done. Returns the machine code if another case has left
    /// some, or if compiling now pays.
    pub(crate) fn native(&self, engine: Engine, work: usize, budget: &Budget) -> Option<&Native> {
        let code = self.code.as_ref()?;
        if engine == Engine::Interpreter || self.native.get().is_some() {
            return self.compiled();
        }
        let (ops, is_lazy) = (code.ops.len(), engine == Engine::Auto);
        // A look into the cache takes about one unit of work for each op.
        if self.work.fetch_add(work, Relaxed) + work <= ops && is_lazy {
            return None;
        }
        let reusable = self.reusable.get_or_init(|| Reusable::new(code, self.driver).into());
        if let Some(native) = reusable.find(code) {
            return self.native.get_or_init(|| Some(native)).as_ref();
        }
        let total_work = reusable.add_work(self.work.swap(0, Relaxed));
        if total_work <= COMPILE_WORK + COMPILE_WORK_PER_OP * ops && is_lazy {
            return None;
        }
        if !has_room(COMPILE_BYTES_PER_OP * ops) {
            // The interpreter is slow, but running out of memory in Cranelift would end the process.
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
