//! The interpreter, which defines the language. It walks the program as it was written.

mod arrays;
mod choices;
mod expressions;
pub(crate) mod operations;
mod output;
mod pattern;
mod statements;

pub(crate) use output::{Among, Results};
pub(crate) use pattern::{Pattern, Piece, Step, Steps};

use super::data::Data;
use super::diagnostic::{Fault, Source, Span};
use super::program::{Expr, Program, Schema};
use crate::base::limits::Budget;
use crate::{Error, StopReason};

/// The most steps in one move, goal or constant. A step is a turn of a loop, a call, or an
/// element that an operation on a whole array touches.
pub(crate) const MAX_STEPS: usize = 100_000_000;

/// A short copy is quick. A long one counts in full, so that the limit on steps bounds memory too.
pub(crate) fn steps_to_copy(elements: usize) -> usize {
    if elements <= 1024 { elements / 16 } else { elements }
}

/// Why code did not run to its end.
pub(crate) enum Exit {
    /// A `require` was false.
    Refused,
    /// This state variable left its range.
    Cut(usize),
    Fault(Box<Fault>),
    Stopped(StopReason),
    /// A `require` of the `output` was false.
    Broken(Span),
    /// The search that the `output` asked for failed.
    Failed(Box<Error>),
}

impl From<Box<Fault>> for Exit {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}

impl Exit {
    /// For code that is no move, or a move that was neither refused nor cut off.
    pub(crate) fn into_error(self, source: &Source, context: impl FnOnce() -> String) -> Error {
        match self {
            Self::Fault(fault) => source.error(*fault, Some(context())),
            Self::Broken(span) => source.error(*span.fault("this does not hold"), Some(context())),
            Self::Stopped(reason) => reason.into(),
            Self::Failed(error) => *error,
            Self::Refused | Self::Cut(_) => unreachable!("only a move is refused"),
        }
    }
}

pub(crate) type Ran<T> = Result<T, Exit>;

pub(crate) struct Interpreter<'a> {
    program: &'a Program,
    budget: Option<&'a Budget>,
    pub(crate) state: Vec<Data>,
    pub(crate) locals: Vec<Data>,
    /// Where the running function's locals start.
    frame: usize,
    /// What the running code is part of, if that is no move.
    outside_a_move: Option<&'static str>,
    /// Steps since this interpreter was made, and their number when the running move must end.
    steps: usize,
    deadline: usize,
    /// Where `output` and `show` print.
    page: Option<Box<output::Page<'a>>>,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(program: &'a Program, budget: Option<&'a Budget>) -> Self {
        let outside_a_move = Some("a constant");
        Self {
            program,
            budget,
            state: Vec::new(),
            locals: Vec::new(),
            frame: 0,
            outside_a_move,
            steps: 0,
            deadline: MAX_STEPS,
            page: None,
        }
    }

    pub(crate) fn steps(&self) -> usize {
        self.steps
    }

    /// Runs a move in `before`, leaves its result in [`state`](Self::state), and returns its cost.
    pub(crate) fn run_move(
        &mut self,
        schema: &Schema,
        arguments: &[Data],
        before: &[Data],
    ) -> Ran<u64> {
        self.begin(before, arguments, None);
        self.spend(1, schema.span)?;
        self.block(&schema.body)?;
        let mut variables = self.program.variables.iter().zip(&self.state);
        if let Some((variable, data)) =
            variables.find(|(variable, data)| !variable.is_arranged(data))
        {
            let message = format!(
                "`{}` is no longer a permutation when this ends: it is {}",
                variable.name,
                data.brief()
            );
            let help = "move elements with `swap`, or assign the whole array at once";
            return Err(schema.span.fault(message).help(help).into());
        }
        let Some(cost) = &schema.cost else { return Ok(1) };
        let after = std::mem::take(&mut self.state);
        self.begin(before, arguments, Some("a cost"));
        let amount = self.number(cost)?;
        self.state = after;
        u64::try_from(amount)
            .map_err(|_| cost.span.fault(format!("the cost is negative: {amount}")).into())
    }

    /// The value in `state` of `what`: the goal or the deadline.
    pub(crate) fn formula(
        &mut self,
        formula: &Expr,
        what: &'static str,
        state: &[Data],
    ) -> Ran<i64> {
        self.begin(state, &[], Some(what));
        self.spend(1, formula.span)?;
        self.number(formula)
    }

    fn begin(&mut self, state: &[Data], arguments: &[Data], outside_a_move: Option<&'static str>) {
        state.clone_into(&mut self.state);
        arguments.clone_into(&mut self.locals);
        self.frame = 0;
        self.outside_a_move = outside_a_move;
        self.deadline = self.steps + MAX_STEPS;
    }

    /// Fails unless an array of so many elements is within the memory limit.
    fn make_room(&self, elements: usize) -> Ran<()> {
        let Some(budget) = self.budget.filter(|_| elements > 4096) else { return Ok(()) };
        budget.check_bytes(elements * size_of::<Data>()).map_err(Exit::Stopped)
    }

    #[inline]
    fn spend(&mut self, steps: usize, span: Span) -> Ran<()> {
        let before = self.steps;
        self.steps = before.saturating_add(steps);
        if self.steps > self.deadline {
            return Err(span
                .fault(format!("this runs past the limit of {MAX_STEPS} steps"))
                .help("look for a loop that never ends")
                .into());
        }
        match self.budget {
            Some(budget) if before >> 16 != self.steps >> 16 => {
                budget.poll(0).map_err(Exit::Stopped)
            }
            _ => Ok(()),
        }
    }
}
