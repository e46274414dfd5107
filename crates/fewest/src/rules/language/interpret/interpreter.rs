//! The interpreter's state, and its limits on steps and memory.

use foldhash::HashMap;

use super::exit::{Exit, Ran};
use super::graphs::Graph;
use super::items::Items;
use crate::base::{Budget, Error, StopReason};
use crate::rules::language::{Block, Comprehension, Data, Expr, Program, Question, Span};

/// The most steps in one move, goal or constant. A step is an iteration of a loop, a call, or an
/// element that an operation on a whole array touches.
pub(crate) const MAX_STEPS: usize = 100_000_000;
/// The clock is read once in this many steps, which take about a millisecond.
const POLL_STEPS: usize = 1 << 16;

/// The memory limit is checked for arrays of more elements than this, and this often as one grows.
pub(crate) const MEMORY_CHECK_INTERVAL: usize = 4096;

/// A loop is offered to the accelerator after its first iteration, and then after every so many.
pub(crate) const OFFER_INTERVAL: usize = 256;

/// A short copy is cheap. A long one counts in full, so that the step limit also bounds memory.
pub(crate) fn steps_to_copy(elements: usize) -> usize {
    if elements <= 1024 { elements / 16 } else { elements }
}

pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Option<Data>),
}

/// Which states a question is about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    /// The states of the plan, in order.
    Plan,
    BestPlans,
    /// Every reachable state, from the cheapest up.
    Reached,
}

/// The searches of one case. Each is run when it is first asked for.
pub(crate) trait Results {
    /// Answers a question that takes no arguments, or returns `None` if the number is too large.
    fn number(&self, question: Question) -> Result<Option<i64>, Error>;
    /// Answers `ways(modulus)`, or returns `None` if the plans are infinitely many.
    fn ways_modulo(&self, modulus: u64) -> Result<Option<i64>, Error>;
    /// Calls `visit` with the name of each move of the plan.
    fn each_move(&self, visit: &mut dyn FnMut(&str)) -> Result<(), Error>;

    /// Answers `path` for a state variable, if there is a fast method for it.
    fn path_of(&self, _variable: usize) -> Result<Option<Data>, Error> {
        Ok(None)
    }
    /// Calls `visit` with each state. The cost is given only for `Among::Reached`.
    fn each_state(&self, among: Among, visit: &mut dyn FnMut(u64, Vec<Data>) -> Ran<()>)
    -> Ran<()>;
    /// The least cost of each value of some state variables, or -1, with an axis for each of their
    /// numbers. `None` if that array would be too large.
    fn least_costs(&self, _variables: &[usize]) -> Result<Option<Data>, Error> {
        Ok(None)
    }

    /// Answers `distance` for a state variable, if there is another fast method for it.
    fn distance(&self, variable: usize, value: &Data) -> Result<Option<i64>, Error>;
}

/// The least cost of each value of an expression, while the locals in it have these values.
type Distances = (Vec<Data>, HashMap<Data, u64>);

#[derive(Default)]
pub(super) struct Printout<'a> {
    pub(super) text: String,
    pub(super) results: Option<&'a dyn Results>,
    /// The results of each `distance`, by its offset in the file.
    pub(super) distances: HashMap<u32, Distances>,
    pub(super) tables: HashMap<u32, Option<DistanceTable>>,
}

/// The results of a `distance` of state variables.
#[derive(Clone)]
pub(crate) struct DistanceTable {
    /// The result of [`Results::least_costs`].
    pub(crate) costs: Data,
    /// The range of each number.
    pub(crate) ranges: Vec<(i64, i64)>,
    /// A value of the right shape.
    pub(crate) sample: Data,
}

/// A loop of a constant or of `output`.
#[derive(Clone, Copy)]
pub(crate) enum Loop<'a> {
    For(&'a Block),
    While(&'a Expr, &'a Block),
    /// A comprehension, with the items that it has so far.
    Each(&'a Comprehension, &'a [Data]),
}

/// Runs loops faster than the interpreter, with the same results.
pub(crate) trait Accelerator {
    /// Either runs the rest of a loop that has `done` some iterations and has `items` to go, or
    /// changes nothing and returns `None`. The value of a statement is 0.
    fn finish(
        &mut self,
        interpreter: &mut Interpreter,
        which: Loop,
        done: usize,
        items: &Items,
    ) -> Ran<Option<Data>>;
}

/// Makes an accelerator for one interpreter, if the engine has them.
pub(crate) type Accelerate = fn() -> Option<Box<dyn Accelerator>>;

pub(crate) struct Interpreter<'a> {
    pub(crate) program: &'a Program,
    pub(crate) budget: Option<&'a Budget>,
    pub(crate) state: Vec<Data>,
    pub(crate) locals: Vec<Data>,
    /// Where the running function's locals start.
    pub(crate) frame: usize,
    /// What messages call the running code, if it is not a move.
    pub(super) non_move: Option<&'static str>,
    /// The steps since this interpreter was made, and the count at which the current run must end.
    pub(super) steps: usize,
    pub(super) step_limit: usize,
    /// The `require` or the assignment that last ended a move.
    pub(crate) refusal: Span,
    /// The graphs that `distances` has built, since it may be called for many sources.
    pub(super) graphs: Vec<Graph>,
    /// Where `output` and `show` print.
    pub(super) printout: Option<Box<Printout<'a>>>,
    pub(super) accelerator: Option<Box<dyn Accelerator>>,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(program: &'a Program, budget: Option<&'a Budget>) -> Self {
        Self {
            program,
            budget,
            state: Vec::new(),
            locals: Vec::new(),
            frame: 0,
            non_move: Some("a constant"),
            steps: 0,
            step_limit: MAX_STEPS,
            refusal: Span::default(),
            graphs: Vec::new(),
            printout: None,
            accelerator: None,
        }
    }

    pub(crate) fn steps(&self) -> usize {
        self.steps
    }

    /// Lets an accelerator run long loops. The state must not change from here on.
    pub(crate) fn accelerate(&mut self, accelerate: Accelerate) -> &mut Self {
        // Where steps are limited they decide something, and only the interpreter counts them all.
        if self.budget.is_some_and(|budget| budget.max_steps == usize::MAX) {
            self.accelerator = accelerate();
        }
        self
    }

    /// Offers the rest of a loop to the accelerator, if it is time to after `done` iterations.
    #[inline]
    pub(super) fn offer(&mut self, done: usize, which: Loop, items: &Items) -> Ran<Option<Data>> {
        let Some(mut accelerator) = self.accelerator.take_if(|_| done % OFFER_INTERVAL == 1) else {
            return Ok(None);
        };
        let value = accelerator.finish(self, which, done, items);
        self.accelerator = Some(accelerator);
        value
    }

    /// How many more steps the current run may take.
    pub(crate) fn steps_left(&self) -> usize {
        self.step_limit - self.steps
    }

    /// Counts steps that machine code has taken, which are at most those that were left.
    pub(crate) fn add_steps(&mut self, steps: usize) {
        self.steps += steps;
    }

    pub(super) fn begin(
        &mut self,
        state: &[Data],
        arguments: &[Data],
        non_move: Option<&'static str>,
    ) {
        state.clone_into(&mut self.state);
        arguments.clone_into(&mut self.locals);
        self.frame = 0;
        self.non_move = non_move;
        self.step_limit = self.steps + MAX_STEPS;
    }

    /// Fails unless an array of so many elements is within the memory limit.
    pub(crate) fn check_memory(&self, elements: usize) -> Ran<()> {
        let Some(budget) = self.budget.filter(|_| elements > MEMORY_CHECK_INTERVAL) else {
            return Ok(());
        };
        budget.check_bytes(elements.saturating_mul(size_of::<Data>())).map_err(Exit::Stopped)
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize, span: Span) -> Ran<()> {
        let before = self.steps;
        self.steps = before.saturating_add(steps);
        if self.steps > self.step_limit {
            let fault = span.fault(format!("this runs past the limit of {MAX_STEPS} steps"));
            return Err(fault.help("look for a loop that never ends").into());
        }
        match self.budget {
            Some(budget) if before / POLL_STEPS != self.steps / POLL_STEPS => {
                if self.steps > budget.max_steps {
                    return Err(Exit::Stopped(StopReason::MaxStates));
                }
                budget.poll(0).map_err(Exit::Stopped)
            }
            _ => Ok(()),
        }
    }
}
