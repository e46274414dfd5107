//! Statements. Loops are unrolled while that is cheap.

use super::control::{NOTHING, reached};
use super::expressions::as_number;
use super::ir::Instruction::{Add, AtMost, Less, NotEqual};
use super::ir::Operand::{self, Constant};
use super::ir::{BAIL, Pure};
use super::lowering::{Lowered, Lowering, Returning};
use super::partial::Partial;
use crate::rules::language::{Block, Expr, Operator, Range, Span, Statement, with_stack};
use crate::rules::language::{COUNTING_HELP, WANTS_ARRAY, not_unpacked};

/// The most ops that one loop is unrolled into.
const MAX_UNROLLED: u64 = 2500;
/// The most iterations that are run at compile time, when they emit no code.
const MAX_FOLDED: usize = 5000;
/// A loop whose end depends on the state is unrolled if it has at most this many iterations.
const MAX_GUARDED: i64 = 4;

/// What a `for` counts through, both ends included.
pub(super) struct LoopRange {
    pub(super) first: Operand,
    pub(super) last: Operand,
    array: Option<Partial>,
}

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: &Block) -> Lowered<Partial> {
        let scope = self.values.len();
        for statement in block {
            with_stack(|| self.statement(statement))?;
        }
        self.values.truncate(scope);
        Ok(NOTHING)
    }

    fn statement(&mut self, statement: &Statement) -> Lowered<()> {
        match statement {
            Statement::Let(value) => self.value(value).map(|value| self.values.push(value)),
            Statement::Unpack(count, value) => {
                let array = self.value(value)?;
                if array.len() != Some(*count) {
                    return Err(value.span.fault(not_unpacked(*count, &array.describe())).into());
                }
                self.values.extend(array.items());
                Ok(())
            }
            Statement::Print { arguments, is_line } => self.print(arguments, *is_line),
            Statement::Assign(place, operator, value)
                if let Some(first) = self.in_memory(place.root) =>
            {
                self.assign_in_memory((place, first), *operator, value)
            }
            Statement::Assign(place, operator, value) => {
                let mut partial = self.value(value)?;
                let indices = self.indices(&place.indices)?;
                if let Some(operator) = *operator {
                    let old = self.element(&self.variable(place.root), &indices)?;
                    partial = self.binary(operator, &old, &partial, place.span.to(value.span))?;
                }
                self.store(place, &indices, partial)
            }
            Statement::Require(_) if !self.may_refuse => Err(self.jump(BAIL)),
            Statement::Require(condition) => self
                .number(condition)
                .and_then(|condition| self.guard(condition, self.next_move, None)),
            Statement::If(branches, otherwise) => self.branches(branches, otherwise).map(drop),
            Statement::For(range, body) => {
                self.in_loop(range.span(), |this, exit| this.count(range, body, exit))
            }
            Statement::While(condition, body) => {
                self.in_loop(condition.span, |this, exit| this.repeat_while(condition, body, exit))
            }
            Statement::Break => Err(self.jump_to(self.innermost_loop.0, NOTHING)),
            Statement::Continue => Err(self.jump_to(self.innermost_loop.1, NOTHING)),
            Statement::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value)).transpose()?;
                self.return_with(value)
            }
            Statement::Call(span, function, arguments) => {
                self.call(*span, *function, arguments, false).map(drop)
            }
            Statement::Swap(one, other) => self.swap(one, other),
            Statement::Rearrange(slice, order) => self.rearrange(slice, order),
        }
    }

    fn branches(&mut self, branches: &[(Expr, Block)], otherwise: &Block) -> Lowered<Partial> {
        if let [(condition, block)] = branches {
            let truth = self.number(condition)?;
            let then = |this: &mut Self| this.block(block);
            return self.branch(truth, condition.span, &then, &|this| this.block(otherwise));
        }
        // A long chain must not recurse, so all its branches jump to one merge point.
        let merge = self.open();
        self.merging(merge, |this| {
            for (condition, block) in branches {
                let truth = this.number(condition)?;
                let taken = |this: &mut Self| {
                    this.block(block).and_then(|value| Err(this.jump_to(merge, value)))
                };
                this.branch(truth, condition.span, &taken, &|_| Ok(NOTHING))?;
            }
            this.block(otherwise)
        })?;
        self.close(Span::default())
    }

    pub(super) fn call(
        &mut self,
        span: Span,
        function: usize,
        arguments: &[Expr],
        wants_value: bool,
    ) -> Lowered<Partial> {
        let arguments = self.values(arguments)?;
        let program = self.program;
        let caller = (self.frame, self.returning);
        self.spend(1)?;
        self.frame = self.values.len();
        self.returning = Returning::Function { merge: self.open(), wants_value };
        self.values.extend(arguments);
        let body = self.block(&program.defined.functions[function]);
        reached(body.and_then(|_| self.return_with(None)))?;
        (self.frame, self.returning) = caller;
        self.close(span)
    }

    pub(super) fn return_with(&mut self, value: Option<Partial>) -> Lowered<()> {
        Err(match (self.returning, value) {
            (Returning::Move, _) => self.finish_move().map(|()| self.jump(self.next_move))?,
            (Returning::Function { merge, wants_value: false }, _) => self.jump_to(merge, NOTHING),
            (Returning::Function { merge, .. }, Some(value)) => self.jump_to(merge, value),
            (Returning::Function { .. }, None) => self.jump(BAIL),
        })
    }

    fn in_loop(
        &mut self,
        span: Span,
        run: impl FnOnce(&mut Self, usize) -> Lowered<()>,
    ) -> Lowered<()> {
        let exit = self.open();
        let outer = self.innermost_loop;
        reached(run(self, exit))?;
        self.innermost_loop = outer;
        self.close(span).map(drop)
    }

    /// One iteration of a loop's body, with its variable if it has one.
    pub(super) fn iteration(
        &mut self,
        choice: Option<Partial>,
        body: &Block,
        exit: usize,
    ) -> Lowered<()> {
        self.spend(1)?;
        let end = self.open();
        self.innermost_loop = (exit, end);
        self.values.extend(choice);
        self.merging(end, |this| this.block(body))?;
        self.close(Span::default()).map(drop)
    }

    pub(super) fn leave_unless(&mut self, condition: Operand, exit: usize) -> Lowered<()> {
        let leave = |this: &mut Self| Err(this.jump_to(exit, NOTHING));
        self.branch(condition, Span::default(), &|_| Ok(NOTHING), &leave).map(drop)
    }

    pub(super) fn iterations(&mut self, range: &Range) -> Lowered<LoopRange> {
        match range {
            Range::Between { from, to, is_inclusive } => {
                let mut first = self.number(from)?;
                let mut to = self.number(to)?;
                // An end of -2⁶³ has no predecessor, so it is replaced by another empty range.
                if !is_inclusive {
                    let has_last = self.compare(NotEqual, to, Constant(i64::MIN));
                    first = self.select(has_last, first, Constant(0));
                    to = self.select(has_last, to, Constant(0));
                }
                let last =
                    self.arithmetic(Operator::Subtract, to, Constant((!is_inclusive).into()))?;
                Ok(LoopRange { first, last, array: None })
            }
            Range::Items(items) => {
                let array = self.value(items)?;
                let len =
                    array.len().ok_or_else(|| items.span.fault(WANTS_ARRAY).help(COUNTING_HELP))?;
                Ok(LoopRange {
                    first: Constant(0),
                    last: Constant(len as i64 - 1),
                    array: Some(array),
                })
            }
        }
    }

    /// The loop variable's value in an iteration.
    pub(super) fn choice(
        &mut self,
        iterations: &LoopRange,
        iteration: Operand,
        span: Span,
    ) -> Lowered<Partial> {
        match &iterations.array {
            Some(array) => self.element(array, &[(iteration, span)]),
            None => Ok(Partial::Number(iteration)),
        }
    }

    fn count(&mut self, range: &Range, body: &Block, exit: usize) -> Lowered<()> {
        let iterations = self.iterations(range)?;
        let start = self.ops.len();
        let mut next = iterations.first;
        let (least, last) = self.bounds(iterations.last);
        if let Constant(first) = iterations.first
            && (least == last || last.saturating_sub(first) < MAX_GUARDED)
        {
            for (done, iteration) in (0..).zip(first..=last) {
                let made = (self.ops.len() - start) as u64;
                if done > MAX_FOLDED
                    || made.saturating_mul(last.abs_diff(first)) > MAX_UNROLLED * done as u64
                {
                    self.forgot_constants = true;
                    break;
                }
                let is_wanted = self.compare(AtMost, Constant(iteration), iterations.last);
                self.leave_unless(is_wanted, exit)?;
                let choice = self.choice(&iterations, Constant(iteration), range.span())?;
                self.iteration(Some(choice), body, exit)?;
                if iteration == last {
                    return Err(self.jump_to(exit, NOTHING));
                }
                next = Constant(iteration + 1);
            }
        }
        let is_entered = self.compare(AtMost, next, iterations.last);
        self.leave_unless(is_entered, exit)?;
        let bounds = (self.bounds(next).0, self.bounds(iterations.last).1);
        // The counter goes in a register, so that the first lowering of the body cannot fold it.
        let next = self.define(Pure::Copy(next), bounds);
        self.values.push(Partial::Number(next));
        self.runtime_loop(Some(bounds), &|this| {
            // The counter is not one of the program's locals, so it must not occupy a slot.
            let iteration = as_number(&this.values.pop().unwrap_or(NOTHING), range.span())?;
            let choice = this.choice(&iterations, iteration, range.span())?;
            this.iteration(Some(choice), body, exit)?;
            let continues = this.compare(Less, iteration, iterations.last);
            this.leave_unless(continues, exit)?;
            let next = this.emit(Add, iteration, Constant(1), bounds);
            this.values.push(Partial::Number(next));
            Ok(())
        })
    }

    fn repeat_while(&mut self, condition: &Expr, body: &Block, exit: usize) -> Lowered<()> {
        let mut may_be_constant = true;
        let iteration = |this: &mut Self| {
            let truth = this.number(condition)?;
            let truth = this.compare(NotEqual, truth, Constant(0));
            this.leave_unless(truth, exit)?;
            this.iteration(None, body, exit).map(|()| matches!(truth, Constant(_)))
        };
        let start = self.ops.len();
        for _ in 0..MAX_FOLDED {
            if self.ops.len() > start {
                break;
            }
            may_be_constant = iteration(self)?;
        }
        self.forgot_constants |= may_be_constant;
        self.runtime_loop(None, &|this| iteration(this).map(drop))
    }
}
