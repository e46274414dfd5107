//! Reading and assigning the elements of arrays.

use std::sync::Arc;

use super::ir::Operand::{self, Constant};
use super::ir::{BAIL, Entries, Instruction::*, Pure};
use super::lowering::{Halt, Lowered, Lowering};
use super::partial::Partial;
use crate::rules::language::{
    Data, Expr, MAX_NESTING, Operator, Place, Root, Span, messages, steps_to_copy,
};

/// A table of up to this many bytes is made even under a tight memory limit.
const UNCOUNTED_TABLE_BYTES: usize = 1 << 19;

type Indices = [(Operand, Span)];

impl Lowering<'_> {
    pub(super) fn indices(&mut self, indices: &[Expr]) -> Lowered<Vec<(Operand, Span)>> {
        let mut all = Vec::new();
        for index in indices {
            let cell = self.value(index)?;
            if cell.depth() > 1 {
                return Err(index.span.fault(messages::WANTS_INDEX).into());
            }
            self.spend(cell.size() - 1)?;
            all.extend(cell.numbers().into_iter().map(|number| (number, index.span)));
        }
        Ok(all)
    }

    fn in_bounds(&mut self, array: &Partial, (index, span): (Operand, Span)) -> Lowered<Operand> {
        let len = array.len().ok_or_else(|| span.fault(messages::NOT_INDEXABLE))?;
        self.checked(index, (0, len as i64 - 1))
    }

    /// The offset of `indices` among the numbers of `array`, and an element of the right shape.
    pub(super) fn offset(
        &mut self,
        array: &Partial,
        indices: &Indices,
    ) -> Lowered<(Operand, Partial)> {
        let mut offset = Constant(0);
        let mut level = array.clone();
        for &index in indices {
            let index = self.in_bounds(&level, index)?;
            level = level.item(0);
            let stride = Constant(level.lengths().iter().product::<usize>() as i64);
            let step = self.arithmetic(Operator::Multiply, index, stride)?;
            offset = self.arithmetic(Operator::Add, offset, step)?;
        }
        Ok((offset, level))
    }

    /// Gives up if rows differ in length, since an unknown index needs a fixed stride.
    pub(super) fn check_regular(&self, array: &Partial) -> Lowered<()> {
        let mut level = array.clone();
        while level.len().is_some_and(|len| len > 0) {
            if !level.is_regular() {
                return Err(Halt::GaveUp);
            }
            level = level.item(0);
        }
        Ok(())
    }

    pub(super) fn table_number(&mut self, entries: Arc<Entries>) -> usize {
        let is_same = |table: &Arc<Entries>| Arc::ptr_eq(table, &entries) || *table == entries;
        self.tables.iter().position(is_same).unwrap_or_else(|| {
            self.tables.push(entries);
            self.tables.len() - 1
        })
    }

    /// The number of the table that holds `array`, if that is constant.
    fn table(&mut self, array: &Partial) -> Lowered<Option<usize>> {
        let cache = &self.table_cache.0;
        if let Some((_, entries)) = cache.borrow().iter().find(|table| table.0.is(array)) {
            return Ok(Some(self.table_number(entries.clone())));
        }
        self.spend(array.size() / 64)?;
        let copied = match array {
            Partial::Known(data) if data.is_dense() => data.bytes(),
            _ => 8 * array.size(),
        };
        let bytes = self.bytes() + copied.saturating_sub(UNCOUNTED_TABLE_BYTES);
        self.budget.check_bytes(bytes).map_err(|_| Halt::GaveUp)?;
        self.check_regular(array)?;
        let Some(data) = array.known() else { return Ok(None) };
        let entries = Arc::new(Entries::new(&data));
        cache.borrow_mut().push((array.clone(), entries.clone()));
        Ok(Some(self.table_number(entries)))
    }

    pub(super) fn element(&mut self, array: &Partial, indices: &Indices) -> Lowered<Partial> {
        let Some((&first, rest)) = indices.split_first() else { return Ok(array.clone()) };
        let index = self.in_bounds(array, first)?;
        if let Constant(index) = index {
            return self.element(&array.item(index as usize), rest);
        }
        let table = self.table(array)?;
        let (offset, shape) = self.offset(array, &[&[(index, first.1)], rest].concat())?;
        let numbers = if table.is_some() { Vec::new() } else { array.numbers() };
        let mut read = |part: usize| {
            self.spend(1 + numbers.len())?;
            let at = self.arithmetic(Operator::Add, offset, Constant(part as i64))?;
            Ok(match table {
                Some(table) => self.define(Pure::Load(table, at), self.tables[table].bounds),
                None => self.read(&numbers, at),
            })
        };
        let count = shape.lengths().iter().product();
        Ok(shape.refilled((0..count).map(&mut read).collect::<Lowered<Vec<_>>>()?))
    }

    /// Assigns to an element, and leaves the move if that takes a state variable out of range.
    pub(super) fn store(
        &mut self,
        place: &Place,
        indices: &Indices,
        mut value: Partial,
    ) -> Lowered<()> {
        self.spend(value.size())?;
        let variable = self.position(place.root);
        let old = self.element(&self.values[variable].clone(), indices)?;
        self.same_shape(&old, &value, place.span)?;
        if let Root::State(number) = place.root {
            value = self.in_range(number, indices, &value)?;
        }
        // The array is taken out, so that it is changed in place and not copied.
        let mut whole = std::mem::replace(&mut self.values[variable], Partial::Number(Constant(0)));
        self.replace(&mut whole, indices, value)?;
        self.values[variable] = whole;
        Ok(())
    }

    /// Leaves the move unless `value` fits the state's `variable` at `indices`.
    fn in_range(
        &mut self,
        variable: usize,
        indices: &Indices,
        value: &Partial,
    ) -> Lowered<Partial> {
        let declared = &self.program.variables[variable];
        let mut fits = Constant(1);
        let mut first = 0;
        let mut is_axis_known = true;
        // One number of a cell has the range of its axis.
        if let (Partial::Number(number), Some(&(axis, _)), [_, ..]) =
            (value, indices.last(), &declared.axes[..])
        {
            match self.narrowed(axis, (0, declared.axes.len() as i64 - 1)) {
                Constant(axis) => first = axis as usize,
                axis => {
                    let highs: Vec<_> = declared.axes.iter().copied().map(Constant).collect();
                    let high = self.read(&highs, axis);
                    fits = self.compare(AtMost, *number, high);
                    is_axis_known = false;
                }
            }
        }
        let widest = (declared.low, declared.high);
        let range = |part| if is_axis_known { declared.range(first + part) } else { widest };
        let numbers = value.numbers();
        for (part, &number) in numbers.iter().enumerate() {
            let is_within = self.is_within(number, range(part));
            fits = self.logic(And, fits, is_within);
        }
        self.guard(fits, self.next_move, Some(variable))?;
        let narrowed =
            numbers.iter().enumerate().map(|(part, &number)| self.narrowed(number, range(part)));
        Ok(value.refilled(narrowed))
    }

    /// Replaces the element at `indices`, which have already been checked.
    fn replace(&mut self, array: &mut Partial, indices: &Indices, value: Partial) -> Lowered<()> {
        let in_bounds = (0, array.len().unwrap_or(0) as i64 - 1);
        match indices.first().map(|&(index, _)| self.narrowed(index, in_bounds)) {
            None => *array = value,
            Some(Constant(index)) => {
                self.spend(steps_to_copy(array.len().unwrap_or(0)))?;
                self.replace(&mut array.items_mut()[index as usize], &indices[1..], value)?;
            }
            Some(_) => {
                self.spend(array.size().saturating_mul(4 * value.size()))?;
                let (offset, _) = self.offset(array, indices)?;
                let mut numbers = array.numbers();
                for (part, number) in (0..).zip(value.numbers()) {
                    let at = self.arithmetic(Operator::Add, offset, Constant(part))?;
                    self.write(&mut numbers, at, number);
                }
                *array = array.refilled(numbers);
            }
        }
        Ok(())
    }

    pub(super) fn same_shape(&self, one: &Partial, other: &Partial, span: Span) -> Lowered<()> {
        if one.has_shape_of(other) {
            return Ok(());
        }
        Err(span.fault(messages::mismatch(&one.describe(), &other.describe())).into())
    }

    /// An array of these elements, within the limits on arrays.
    pub(super) fn list(&mut self, items: Vec<Partial>) -> Lowered<Partial> {
        let list: Partial = items.into_iter().collect();
        self.spend(list.size())?;
        if Data::check_size(list.size()).is_err() || list.depth() > MAX_NESTING {
            return Err(self.jump(BAIL));
        }
        Ok(list)
    }
}
