//! The built-in functions.

use super::expressions::as_number;
use super::ir::Operand::{self, Constant};
use super::ir::{BAIL, Instruction::*, Op, Pure};
use super::lowering::Halt;
use super::lowering::{Lowered, Lowering};
use super::partial::Partial;
use crate::rules::language::{Builtin, Operator, Span};
use crate::rules::language::{NOT_AN_ELEMENT, WANTS_ARRAY, WANTS_GRID};
use crate::rules::language::{operations, slice};

/// A call on a larger constant is computed at once, instead of being unrolled.
const MAX_UNROLLED_SIZE: usize = 256;

/// What `find` gives: an index, or an array of several.
fn as_position(indices: Vec<Operand>) -> Partial {
    match indices[..] {
        [index] => Partial::Number(index),
        _ => indices.into_iter().map(Partial::Number).collect(),
    }
}

impl Lowering<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Partial],
        span: Span,
    ) -> Lowered<Partial> {
        let folds = match builtin {
            Builtin::FindAll | Builtin::Steps | Builtin::Distances | Builtin::Group => true,
            Builtin::Components | Builtin::Adjacency(_) | Builtin::GraphDistances(_) => true,
            Builtin::DistinctRows | Builtin::Concat | Builtin::Slice => true,
            Builtin::Len | Builtin::Cols | Builtin::Inside | Builtin::Text => false,
            _ => arguments[0].size() > MAX_UNROLLED_SIZE,
        };
        if folds
            && let Some(known) = arguments.iter().map(Partial::known).collect::<Option<Vec<_>>>()
        {
            self.spend(known[0].size() / 64)?;
            let result = operations::builtin(builtin, &known).map_err(|_| self.jump(BAIL))?;
            return Ok(Partial::from(&result));
        }
        let number = |position: usize| as_number(&arguments[position], span);
        let len = || arguments[0].len().ok_or_else(|| span.fault(WANTS_ARRAY));
        let numbers = |this: &mut Self| -> Lowered<_> {
            len()?;
            this.spend(arguments[0].size())?;
            Ok(arguments[0].numbers())
        };
        Ok(Partial::Number(match (builtin, arguments.len()) {
            (Builtin::Len, _) => Constant(len()? as i64),
            (Builtin::Cols, _) => Constant(self.cols(&arguments[0], span)?),
            (Builtin::Abs, _) => {
                self.spend(arguments[0].size())?;
                let each = arguments[0].numbers().into_iter().map(|number| self.absolute(number));
                return Ok(arguments[0].refilled(each.collect::<Lowered<Vec<_>>>()?));
            }
            (Builtin::Text, _) => return Ok(arguments[0].clone()),
            (Builtin::Concat, _) => {
                let second = arguments[1].len().ok_or_else(|| span.fault(WANTS_ARRAY))?;
                self.spend(len()? + second)?;
                return self.list(arguments[0].items().chain(arguments[1].items()).collect());
            }
            (Builtin::Slice, count) => {
                let bounds = (number(1)?, (count > 2).then(|| number(2)).transpose()?);
                let part = match bounds {
                    (Constant(from), None) => slice(len()?, from, None),
                    (Constant(from), Some(Constant(to))) => slice(len()?, from, Some(to)),
                    // Its length may depend on the state, which only the interpreter can handle.
                    _ => return Err(Halt::GaveUp),
                };
                let part = part.map_err(|_| self.jump(BAIL))?;
                self.spend(part.len())?;
                return self.list(part.map(|index| arguments[0].item(index)).collect());
            }
            (Builtin::DistinctRows, _) => {
                let mut all_differ = Constant(1);
                for position in 0..len()? {
                    let one = arguments[0].item(position);
                    self.spend(position)?;
                    for other in
                        arguments[0].items().take(position).filter(|it| it.has_shape_of(&one))
                    {
                        let equal = self.are_equal(&one, &other, span)?;
                        let differ = self.compare(Equal, equal, Constant(0));
                        all_differ = self.logic(And, all_differ, differ);
                    }
                }
                all_differ
            }
            (
                Builtin::FindAll
                | Builtin::Steps
                | Builtin::Distances
                | Builtin::Group
                | Builtin::Components
                | Builtin::Adjacency(_)
                | Builtin::GraphDistances(_),
                _,
            ) => {
                let fault =
                    span.fault("these arguments depend on the state, and must be constants");
                return Err(fault.help("compute it in a `const`, or use a `for` statement").into());
            }
            (Builtin::Popcount, _) => match number(0)? {
                Constant(bits) => Constant(bits.count_ones().into()),
                bits => self.emit(Popcount, bits, Constant(0), (0, 64)),
            },
            (Builtin::Gcd, _) => self.gcd(number(0)?, number(1)?)?,
            (Builtin::Count, _) => {
                let mut matches = Vec::new();
                self.matches(&arguments[0], &arguments[1], &mut Vec::new(), &mut matches, span)?;
                matches.iter().try_fold(Constant(0), |sum, next| {
                    self.arithmetic(Operator::Add, sum, next.0)
                })?
            }
            (Builtin::Distinct, _) => {
                let numbers = numbers(self)?;
                let mut all_differ = Constant(1);
                for (position, &one) in numbers.iter().enumerate() {
                    self.spend(position)?;
                    for &other in &numbers[..position] {
                        let differ = self.compare(NotEqual, one, other);
                        all_differ = self.logic(And, all_differ, differ);
                    }
                }
                all_differ
            }
            (Builtin::Inside, 2) => self.inside(&arguments[0], &arguments[1])?,
            (Builtin::Min | Builtin::Max, 2) => self.extreme(builtin, number(0)?, number(1)?),
            (Builtin::Min | Builtin::Max, _) => numbers(self)?
                .into_iter()
                .reduce(|a, b| self.extreme(builtin, a, b))
                .ok_or_else(|| self.jump(BAIL))?,
            (Builtin::Sum, _) => numbers(self)?
                .into_iter()
                .try_fold(Constant(0), |a, b| self.arithmetic(Operator::Add, a, b))?,
            (Builtin::Any | Builtin::All, _) => {
                let (instruction, empty) = if builtin == Builtin::All { (And, 1) } else { (Or, 0) };
                numbers(self)?.into_iter().fold(Constant(empty), |all, next| {
                    let next = self.truth(next);
                    self.logic(instruction, all, next)
                })
            }
            (Builtin::Inside, _) => {
                let cols = self.cols(&arguments[0], span)?;
                let row = self.is_within(number(1)?, (0, len()? as i64 - 1));
                let col = self.is_within(number(2)?, (0, cols - 1));
                self.logic(And, row, col)
            }
            (Builtin::Contains | Builtin::Find, _) => {
                return self.search(builtin == Builtin::Find, &arguments[0], &arguments[1], span);
            }
        }))
    }

    fn absolute(&mut self, number: Operand) -> Lowered<Operand> {
        // `abs(a - b)` and `abs(b - a)` get the same code, so that it is computed once.
        let (low, high) = self.bounds(number);
        if let Some(Pure::Binary(Subtract, a, b)) = self.info(number).definition
            && a > b
            && low > i64::MIN
        {
            let reversed = self.define(Pure::Binary(Subtract, b, a), (-high, -low));
            return self.absolute(reversed);
        }
        let negated = self.arithmetic(Operator::Subtract, Constant(0), number)?;
        let greater = self.extreme(Builtin::Max, number, negated);
        Ok(self.narrowed(greater, (0, i64::MAX)))
    }

    /// Euclid's algorithm.
    fn gcd(&mut self, a: Operand, b: Operand) -> Lowered<Operand> {
        if let (Constant(a), Constant(b)) = (a, b) {
            return operations::gcd(a, b).map(Constant).map_err(|_| self.jump(BAIL));
        }
        let a = self.absolute(a)?;
        let b = self.absolute(b)?;
        let bounds = (0, self.bounds(a).1.max(self.bounds(b).1));
        let [head, end] = [(); 2].map(|()| self.new_label());
        let registers = [(); 2].map(|()| self.parameter(bounds));
        let [x, y] = registers.map(Operand::Register);
        self.ops.extend([Op::Jump(head, vec![a, b]), Op::Label(head, registers.into())]);
        self.ops.push(Op::Unless { condition: y, to: end, cut: None });
        let rest = self.emit(UnsignedRemainder, x, y, bounds);
        self.ops.extend([Op::Jump(head, vec![y, rest]), Op::Label(end, Vec::new())]);
        Ok(x)
    }

    fn inside(&mut self, grid: &Partial, cell: &Partial) -> Lowered<Operand> {
        self.check_regular(grid)?;
        let axes = grid.lengths();
        if cell.depth() > 1 || cell.len().unwrap_or(1) > axes.len() {
            return Err(self.jump(BAIL));
        }
        let mut is_inside = Constant(1);
        for (index, len) in cell.numbers().into_iter().zip(axes) {
            let is_within = self.is_within(index, (0, len as i64 - 1));
            is_inside = self.logic(And, is_inside, is_within);
        }
        Ok(is_inside)
    }

    fn cols(&mut self, grid: &Partial, span: Span) -> Lowered<i64> {
        if let Partial::Known(data) = grid {
            return Ok(data.cols().ok_or_else(|| span.fault(WANTS_GRID))?);
        }
        self.spend(grid.len().unwrap_or(0))?;
        let cols = grid.len().and(grid.items().next().map_or(Some(0), |row| row.len()));
        let is_grid = |&cols: &usize| grid.items().all(|row| row.len() == Some(cols));
        Ok(cols.filter(is_grid).ok_or_else(|| span.fault(WANTS_GRID))? as i64)
    }

    fn extreme(&mut self, which: Builtin, a: Operand, b: Operand) -> Operand {
        let (a_low, a_high) = self.bounds(a);
        let (b_low, b_high) = self.bounds(b);
        let is_less = self.compare(Less, a, b);
        let (chosen, bounds) = match which {
            Builtin::Min => (self.select(is_less, a, b), (a_low.min(b_low), a_high.min(b_high))),
            _ => (self.select(is_less, b, a), (a_low.max(b_low), a_high.max(b_high))),
        };
        self.narrowed(chosen, bounds)
    }

    /// `contains`, or with `wants_position`, `find`.
    fn search(
        &mut self,
        wants_position: bool,
        array: &Partial,
        wanted: &Partial,
        span: Span,
    ) -> Lowered<Partial> {
        if let Some((found, position)) = self.look_up(array, wanted)? {
            if !wants_position {
                return Ok(Partial::Number(found));
            }
            self.guard(found, BAIL, None)?;
            return Ok(as_position(position));
        }
        let mut matches = Vec::new();
        self.matches(array, wanted, &mut Vec::new(), &mut matches, span)?;
        let mut found = matches.iter().fold(Constant(0), |any, next| self.logic(Or, any, next.0));
        if !wants_position {
            return Ok(Partial::Number(found));
        }
        if let (Partial::Number(wanted), Some(len), 1) = (wanted, array.len(), array.depth())
            && self.is_known_permutation(&array.numbers())
        {
            found = self.is_within(*wanted, (0, len as i64 - 1));
        }
        self.guard(found, BAIL, None)?;
        let (_, last) = matches.pop().ok_or_else(|| self.jump(BAIL))?;
        let mut position: Vec<Operand> = last.iter().map(|&index| Constant(index)).collect();
        for (is_match, indices) in matches.into_iter().rev() {
            if indices.len() != position.len() {
                return Err(span.fault(WANTS_GRID).into());
            }
            for (later, index) in position.iter_mut().zip(indices) {
                *later = self.select(is_match, Constant(index), *later);
            }
        }
        Ok(as_position(position))
    }

    /// Lists the elements that may equal `wanted`: whether each does, and its indices.
    fn matches(
        &mut self,
        array: &Partial,
        wanted: &Partial,
        path: &mut Vec<i64>,
        all: &mut Vec<(Operand, Vec<i64>)>,
        span: Span,
    ) -> Lowered<()> {
        array.len().ok_or_else(|| span.fault(WANTS_ARRAY))?;
        for (index, item) in (0..).zip(array.items()) {
            path.push(index);
            if item.depth() > wanted.depth() {
                self.matches(&item, wanted, path, all, span)?;
            } else if item.has_shape_of(wanted) {
                let equal = self.are_equal(&item, wanted, span)?;
                if equal != Constant(0) {
                    all.push((equal, path.clone()));
                }
            } else {
                return Err(span.fault(NOT_AN_ELEMENT).into());
            }
            path.pop();
        }
        Ok(())
    }
}
