//! Running statements.

use super::arrays;
use super::expressions::element;
use super::interpreter::{Flow, Interpreter, MAX_STEPS, steps_to_copy};
use super::messages::{WANTS_ARRAY, WANTS_GRID, mismatch, not_unpacked};
use super::{Exit, Items, Loop, Ran, operations};
use crate::rules::language::{
    Block, Data, Elements, Expr, Operator, Order, Place, Root, Slice, Span, Statement, with_stack,
};

impl Flow {
    /// The flow after a loop whose iteration ended like this, or `None` if the loop continues.
    fn after_iteration(self) -> Option<Self> {
        match self {
            Self::Next | Self::Continue => None,
            Self::Break => Some(Self::Next),
            Self::Return(_) => Some(self),
        }
    }
}

impl Interpreter<'_> {
    pub(super) fn block(&mut self, block: &Block) -> Ran<Flow> {
        let locals = self.locals.len();
        let mut flow = Flow::Next;
        for statement in block {
            flow = with_stack(|| self.statement(statement))?;
            if !matches!(flow, Flow::Next) {
                break;
            }
        }
        self.locals.truncate(locals);
        Ok(flow)
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Ran<Flow> {
        match statement {
            Statement::Let(value) => {
                let value = self.value(value)?;
                self.locals.push(value);
            }
            Statement::Unpack(count, value) => {
                let data = self.value(value)?;
                let items = data.items().filter(|items| items.len() == *count);
                let wrong_length = || value.span.fault(not_unpacked(*count, &data.describe()));
                self.locals.extend(items.ok_or_else(wrong_length)?.values());
            }
            Statement::Print { arguments, is_line } => self.print(arguments, *is_line)?,
            Statement::Assign(place, operator, value) => self.assign(place, *operator, value)?,
            Statement::Require(condition) => self.require(condition)?,
            Statement::If(branches, otherwise) => {
                for (condition, block) in branches {
                    if self.number(condition)? != 0 {
                        return self.block(block);
                    }
                }
                return self.block(otherwise);
            }
            Statement::For(range, body) => {
                let mut items = self.items(range)?;
                for done in 0.. {
                    if self.offer(done, Loop::For(body), &items)?.is_some() {
                        break;
                    }
                    let Some(item) = items.next() else { break };
                    self.spend(1, range.span())?;
                    self.locals.push(item);
                    let flow = self.block(body)?;
                    self.locals.pop();
                    if let Some(flow) = flow.after_iteration() {
                        return Ok(flow);
                    }
                }
            }
            Statement::While(condition, body) => return self.repeat_while(condition, body),
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Return(None) => return Ok(Flow::Return(None)),
            Statement::Return(Some(value)) => return Ok(Flow::Return(Some(self.value(value)?))),
            Statement::Call(span, function, arguments) => {
                drop(self.call(*span, *function, arguments)?)
            }
            Statement::Swap(one, other) => {
                let at_one = self.indices(&one.indices)?;
                let at_other = self.indices(&other.indices)?;
                let first = element(self.variable(one.root), &at_one)?.into_owned();
                let second = element(self.variable(other.root), &at_other)?.into_owned();
                self.store(one, &at_one, second)?;
                self.store(other, &at_other, first)?;
            }
            Statement::Rearrange(slice, order) => self.rearrange(slice, order)?,
        }
        Ok(Flow::Next)
    }

    fn repeat_while(&mut self, condition: &Expr, body: &Block) -> Ran<Flow> {
        /// This is a multiple of every period up to 12.
        const CYCLE_CHECK_INTERVAL: usize = 55_440;
        let mut iterations = 0;
        let mut earlier = Vec::new();
        while self.number(condition)? != 0 {
            iterations += 1;
            self.spend(1, condition.span)?;
            // A loop that repeats a state never ends, so fail now instead of at the step limit.
            if iterations % CYCLE_CHECK_INTERVAL == 0 {
                let now = [&self.state[..], &self.locals[self.frame..]].concat();
                if iterations > CYCLE_CHECK_INTERVAL && now == earlier {
                    self.spend(MAX_STEPS, condition.span)?;
                }
                earlier = now;
            }
            if let Some(flow) = self.block(body)?.after_iteration() {
                return Ok(flow);
            }
            let endless = Items::Numbers(0..=i64::MAX);
            if self.offer(iterations, Loop::While(condition, body), &endless)?.is_some() {
                break;
            }
        }
        Ok(Flow::Next)
    }

    fn require(&mut self, condition: &Expr) -> Ran<()> {
        if self.is_in_output() {
            let holds = self.number(condition)? != 0;
            return if holds { Ok(()) } else { Err(Exit::Broken(condition.span)) };
        }
        if let Some(what) = self.non_move {
            let fault = condition.span.fault(format!("a `require` was reached from {what}"));
            return Err(fault.help("only a move can be refused; use `if` and `return`").into());
        }
        if self.number(condition)? != 0 {
            return Ok(());
        }
        self.refusal = condition.span;
        Err(Exit::Refused)
    }

    fn assign(&mut self, place: &Place, operator: Option<Operator>, value: &Expr) -> Ran<()> {
        let mut data = self.value(value)?;
        if let Data::Number(new) = data
            && let Some(old) = self.own_number(place)
            && let Ok(result) =
                operator.map_or(Ok(new), |operator| operations::arithmetic(operator, *old, new))
        {
            *old = result;
            return Ok(());
        }
        let indices = self.indices(&place.indices)?;
        if let Some(operator) = operator {
            let old = element(self.variable(place.root), &indices)?.into_owned();
            data = self.binary(operator, &old, &data, place.span.to(value.span))?;
        }
        self.store(place, &indices, data)
    }

    /// The number at `place`, if it is a local variable, or an element of one that needs no copy.
    #[inline(always)]
    fn own_number(&mut self, place: &Place) -> Option<&mut i64> {
        let target = match (place.root, &place.indices[..]) {
            (Root::Local(_), []) => self.variable(place.root),
            (Root::Local(_), [index]) => {
                let index = arrays::position_of(self.scalar(index)?);
                Some(self.variable(place.root))
                    .filter(|array| !array.is_shared())?
                    .items_mut()?
                    .get_mut(index)?
            }
            _ => return None,
        };
        if let Data::Number(number) = target { Some(number) } else { None }
    }

    fn store(&mut self, place: &Place, indices: &[(i64, Span)], data: Data) -> Ran<()> {
        self.spend(data.size().saturating_sub(1), place.span)?;
        let program = self.program;
        let target = self.element_mut(place, indices)?;
        if !target.has_shape_of(&data) {
            return Err(place.span.fault(mismatch(&target.describe(), &data.describe())).into());
        }
        // One number of a cell has the range of its axis.
        let axis = indices.last().filter(|_| data.depth() == 0).map_or(0, |index| index.0 as usize);
        match place.root {
            Root::State(number) if !program.variables[number].admits(&data, axis) => {
                self.refusal = place.span;
                return Err(Exit::Cut(number));
            }
            _ => *target = data,
        }
        Ok(())
    }

    fn element_mut(&mut self, place: &Place, indices: &[(i64, Span)]) -> Ran<&mut Data> {
        // A shared array is copied before it is changed.
        let mut copied = 0;
        let whole = &*self.variable(place.root);
        element(whole, indices)?;
        let mut level = Some(whole);
        let mut items = whole.items().unwrap_or_default();
        for &(index, _) in indices {
            if copied > 0 || level.is_none_or(Data::is_shared) {
                copied += items.len();
            }
            level = if let Elements::Listed(listed) = items {
                listed.get(index as usize)
            } else {
                None
            };
            items = items.row(index as usize).unwrap_or_default();
        }
        self.spend(steps_to_copy(copied), place.span)?;
        let mut level = self.variable(place.root);
        for &(index, _) in indices {
            level = &mut level.items_mut().expect("it has an element there")[index as usize];
        }
        Ok(level)
    }

    fn rearrange(&mut self, slice: &Slice, order: &Order) -> Ran<()> {
        let Slice { array: place, from, to, is_inclusive } = slice;
        let indices = self.indices(&place.indices)?;
        let mut optional = |part: Option<&Expr>| part.map(|part| self.number(part)).transpose();
        let from = optional(from.as_ref())?;
        let to = optional(to.as_ref())?;
        let amount = optional(order.amount())?;
        let size = element(self.variable(place.root), &indices)?.size();
        self.spend(size, place.span)?;
        let array = self.element_mut(place, &indices)?;
        if !array.is_regular() {
            return Err(place.span.fault(WANTS_GRID).into());
        }
        let items = array.items_mut().ok_or_else(|| place.span.fault(WANTS_ARRAY))?;
        let to = to.map(|to| to.saturating_add((*is_inclusive).into()));
        let part = arrays::slice(items.len(), from.unwrap_or(0), to);
        let part = &mut items[part.map_err(|why| place.span.fault(why))?];
        match amount {
            Some(amount) => part.rotate_left(amount.rem_euclid(part.len().max(1) as i64) as usize),
            None if matches!(order, Order::Sort) => part.sort_unstable(),
            None => part.reverse(),
        }
        // The axes of a cell have different ranges, so a rearranged cell may be out of range.
        let Root::State(number) = place.root else { return Ok(()) };
        let variable = &self.program.variables[number];
        let is_in_range = variable.axes.is_empty() || variable.admits(&self.state[number], 0);
        self.refusal = place.span;
        if is_in_range { Ok(()) } else { Err(Exit::Cut(number)) }
    }
}
