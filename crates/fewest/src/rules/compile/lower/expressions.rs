//! Expressions, with calls inlined.

use super::ir::Operand::{self, Constant};
use super::ir::{BAIL, Instruction::*, Pure};
use super::lowering::{ANY, Halt, Lowered, Lowering};
use super::partial::Partial;
use crate::rules::language::{Comprehension, Expr, Kind, Operator, Span, with_stack};
use crate::rules::language::{WANTS_NUMBER, not_unpacked};

pub(super) fn as_number(partial: &Partial, span: Span) -> Lowered<Operand> {
    if let Partial::Number(number) = partial {
        Ok(*number)
    } else {
        Err(span.fault(WANTS_NUMBER).into())
    }
}

impl Lowering<'_> {
    pub(super) fn number(&mut self, expression: &Expr) -> Lowered<Operand> {
        as_number(&self.value(expression)?, expression.span)
    }

    pub(super) fn values(&mut self, expressions: &[Expr]) -> Lowered<Vec<Partial>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    pub(super) fn value(&mut self, expression: &Expr) -> Lowered<Partial> {
        with_stack(|| self.compute(expression))
    }

    fn compute(&mut self, &Expr { span, ref kind }: &Expr) -> Lowered<Partial> {
        self.spend(1)?;
        match kind {
            Kind::Constant(data, _) | Kind::Text(data) => Ok(data.into()),
            Kind::Global(slot, _) => Ok((&self.program.constants[*slot]).into()),
            Kind::Ask(question, arguments) => self.ask(*question, arguments),
            Kind::Variable(root) if self.in_memory(*root).is_some() => Err(Halt::GaveUp),
            Kind::Variable(root) => Ok(self.variable(*root)),
            Kind::Index(array, indices) => self.index(array, indices),
            &Kind::Part { ref row, index, len } => match self.value(row)? {
                row if row.len() == Some(len) => Ok(row.item(index)),
                row => Err(span.fault(not_unpacked(len, &row.describe())).into()),
            },
            Kind::Negate(inner) => {
                let inner = self.value(inner)?;
                self.binary(Operator::Subtract, &Partial::Number(Constant(0)), &inner, span)
            }
            Kind::Not(inner) => {
                let inner = self.number(inner)?;
                Ok(Partial::Number(self.compare(Equal, inner, Constant(0))))
            }
            Kind::Chain(first, rest) => self.chain(first, rest),
            Kind::Choice(parts) => {
                let condition = self.number(&parts[0])?;
                let then = |this: &mut Self| this.value(&parts[1]);
                self.branch(condition, span, &then, &|this| this.value(&parts[2]))
            }
            Kind::List(items) => self.values(items).and_then(|items| self.list(items)),
            Kind::Repeat(parts) => self.repeat(parts),
            Kind::Each(each) => self.comprehension(each),
            Kind::Call(function, arguments) => self.call(span, *function, arguments, true),
            Kind::Builtin(builtin, arguments) => self
                .values(arguments)
                .and_then(|arguments| self.builtin(*builtin, &arguments, span)),
        }
    }

    fn index(&mut self, array: &Expr, indices: &[Expr]) -> Lowered<Partial> {
        if let Kind::Variable(root) = array.kind
            && let Some(first) = self.in_memory(root)
        {
            let address = self.address(root, first, indices)?;
            return Ok(Partial::Number(self.define(Pure::Read(address), ANY)));
        }
        let early = self.value(array)?;
        let indices = self.indices(indices)?;
        let array = if let Kind::Variable(root) = array.kind { self.variable(root) } else { early };
        self.element(&array, &indices)
    }

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Lowered<Partial> {
        let mut left = self.value(first)?;
        for (operator, right) in rest {
            let span = first.span.to(right.span);
            let right_truth = |this: &mut Self| {
                this.number(right).map(|right| Partial::Number(this.truth(right)))
            };
            let decided =
                |_: &mut Self| Ok(Partial::Number(Constant((*operator == Operator::Or).into())));
            left = match operator {
                Operator::And => self.branch(as_number(&left, span)?, span, &right_truth, &decided),
                Operator::Or => self.branch(as_number(&left, span)?, span, &decided, &right_truth),
                _ => self.value(right).and_then(|it| self.binary(*operator, &left, &it, span)),
            }?;
        }
        Ok(left)
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        a: &Partial,
        b: &Partial,
        span: Span,
    ) -> Lowered<Partial> {
        if operator.is_arithmetic() && a.len().or(b.len()).is_some() {
            let shape = if a.len().is_some() { a } else { b };
            self.spend(shape.size())?;
            if a.len().and(b.len()).is_some() {
                self.same_shape(a, b, span)?;
            }
            let count = shape.numbers().len();
            let pairs =
                a.numbers().into_iter().cycle().zip(b.numbers().into_iter().cycle()).take(count);
            let results = pairs.map(|(a, b)| self.arithmetic(operator, a, b));
            return Ok(shape.refilled(results.collect::<Lowered<Vec<_>>>()?));
        }
        Ok(Partial::Number(match operator {
            Operator::Equal => self.are_equal(a, b, span)?,
            Operator::NotEqual if a.len().or(b.len()).is_some() => {
                self.are_equal(a, b, span).map(|equal| self.compare(Equal, equal, Constant(0)))?
            }
            _ => self.arithmetic(operator, as_number(a, span)?, as_number(b, span)?)?,
        }))
    }

    pub(super) fn are_equal(&mut self, a: &Partial, b: &Partial, span: Span) -> Lowered<Operand> {
        self.spend(a.size())?;
        self.same_shape(a, b, span)?;
        Ok(a.numbers().into_iter().zip(b.numbers()).fold(Constant(1), |all, (a, b)| {
            let equal = self.compare(Equal, a, b);
            self.logic(And, all, equal)
        }))
    }

    pub(super) fn length(&self, length: Operand, span: Span) -> Lowered<i64> {
        if let Constant(length) = length {
            return Ok(length);
        }
        let fault = span.fault("an array's length may not depend on the state");
        Err(fault.help("use the largest possible length, or a `for` statement").into())
    }

    fn repeat(&mut self, [item, count]: &[Expr; 2]) -> Lowered<Partial> {
        let item = self.value(item)?;
        let length = self.number(count)?;
        let length =
            usize::try_from(self.length(length, count.span)?).map_err(|_| self.jump(BAIL))?;
        self.spend(length.saturating_mul(item.size()))?;
        self.list(vec![item; length])
    }

    fn comprehension(&mut self, each: &Comprehension) -> Lowered<Partial> {
        let Comprehension { range, filter, item } = each;
        let iterations = self.iterations(range)?;
        let first = self.length(iterations.first, range.span())?;
        let last = self.length(iterations.last, range.span())?;
        let mut items = Vec::new();
        for iteration in first..=last {
            let choice = self.choice(&iterations, Constant(iteration), range.span())?;
            self.values.push(choice);
            let is_kept = match filter {
                Some(filter) => {
                    self.number(filter).and_then(|it| self.length(it, filter.span))? != 0
                }
                None => true,
            };
            if is_kept {
                items.push(self.value(item)?);
            }
            self.values.pop();
        }
        self.list(items)
    }
}
