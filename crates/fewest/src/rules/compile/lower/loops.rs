//! One iteration of a loop in a constant, in `output` or over the starts. The loop's item is the
//! "state" that the code is run on, and what it prints or collects is emitted as costs.

use super::control::{NOTHING, reached};
use super::ir::Instruction::{Add, And, Equal, Subtract};
use super::ir::Operand::{self, Constant};
use super::ir::{BAIL, Op, Pure};
use super::loop_variables::{Binding, HAS_ENDED, MAX_SMALL};
use super::lowering::{ANY, Halt, Lowered, Lowering};
use super::partial::Partial;
use crate::rules::language::{
    Builtin, Data, Expr, Kind, Loop, Operator, Place, Question, Root, Schema, Span, with_stack,
};

/// The number of an emitted value that prints as a character, and not in decimal.
pub(crate) const CHARACTER: u32 = 1;

impl<'a> Lowering<'a> {
    fn item(&mut self, sample: &Data) -> Partial {
        let words: Vec<Operand> =
            (0..sample.size()).map(|it| self.define(Pure::Word(it), ANY)).collect();
        Partial::from(sample).refilled(words)
    }

    /// A `start` with one parameter, whose values have the shape of `item`.
    pub(super) fn one_start(&mut self, schema: &'a Schema, item: &Data) -> Lowered<usize> {
        self.values = self.program.declared_state().iter().map(Partial::from).collect();
        let item = self.item(item);
        self.values.push(item);
        self.one_move(schema, Constant(0)).map(|_| 1)
    }

    /// Returns the lengths of what a comprehension collects.
    pub(super) fn one_iteration(
        &mut self,
        which: Loop,
        variables: impl Iterator<Item = Partial>,
        item: &Data,
    ) -> Lowered<Vec<usize>> {
        self.values = variables.collect();
        for (binding, offset) in self.small_bindings() {
            let places = offset..offset + binding.sample.size();
            let numbers: Vec<Operand> =
                places.map(|at| self.define(Pure::Read(Constant(at as i64)), ANY)).collect();
            self.values[self.frame + binding.local] =
                Partial::from(&binding.sample).refilled(numbers);
        }
        let (item, done) = (self.item(item), self.new_label());
        let mut lengths = Vec::new();
        let (condition, item, body) = match which {
            Loop::For(body) => (None, Some(item), body),
            Loop::While(condition, body) => (Some(condition), None, body),
            Loop::Each(each, _) => {
                self.values.push(item);
                if let Some(filter) = &each.filter {
                    self.number(filter).and_then(|is_kept| self.guard(is_kept, done, None))?;
                }
                let value = self.value(&each.item)?;
                self.check_regular(&value)?;
                lengths = value.lengths();
                if !(1..=MAX_SMALL).contains(&lengths.iter().product()) {
                    return Err(Halt::GaveUp);
                }
                value.numbers().into_iter().for_each(|number| self.emit_value(number, false));
                self.jump(done);
                self.ops.push(Op::Label(done, Vec::new()));
                return Ok(lengths);
            }
        };
        let has_ended = self.define(Pure::Read(Constant(HAS_ENDED as i64)), ANY);
        let goes_on = self.compare(Equal, has_ended, Constant(0));
        self.guard(goes_on, done, None)?;
        let exit = self.open();
        let iteration = |this: &mut Self| {
            if let Some(condition) = condition {
                this.number(condition).and_then(|holds| this.leave_unless(holds, exit))?;
            }
            this.iteration(item, body, exit)
        };
        if reached(iteration(self))?.is_some() {
            self.save_variables();
            self.jump(done);
        }
        if reached(self.close(Span::default()))?.is_some() {
            self.save_variables();
            self.ops.push(Op::Write(Constant(HAS_ENDED as i64), Constant(1)));
            self.jump(done);
        }
        self.ops.push(Op::Label(done, Vec::new()));
        Ok(lengths)
    }

    /// The variables that are kept in registers, each with its offset in memory.
    fn small_bindings(&self) -> impl Iterator<Item = (&'a Binding, usize)> + use<'a> {
        let all = self.surroundings.into_iter().flat_map(|it| it.bindings);
        all.filter(|it| it.sample.size() <= MAX_SMALL).filter_map(|it| Some((it, it.offset?)))
    }

    fn save_variables(&mut self) {
        for (binding, offset) in self.small_bindings().filter(|it| it.0.is_changed) {
            let numbers = self.values[self.frame + binding.local].numbers();
            let writes = (offset as i64..).zip(numbers).map(|(at, it)| Op::Write(Constant(at), it));
            self.ops.extend(writes);
        }
    }

    /// The offset of a variable that is a large array in memory. Only its numbers can be used.
    pub(super) fn in_memory(&self, root: Root) -> Option<usize> {
        let local = self.position(root).checked_sub(self.program.variables.len())?;
        let binding = self.surroundings?.bindings.iter().find(|it| it.local == local)?;
        binding.offset.filter(|_| binding.sample.size() > MAX_SMALL)
    }

    /// Where one number of such an array is.
    pub(super) fn address(
        &mut self,
        root: Root,
        first: usize,
        indices: &[Expr],
    ) -> Lowered<Operand> {
        let (array, indices) = (self.variable(root), self.indices(indices)?);
        self.check_regular(&array)?;
        match self.offset(&array, &indices)? {
            (offset, Partial::Number(_)) => Ok(self.emit(Add, offset, Constant(first as i64), ANY)),
            _ => Err(Halt::GaveUp),
        }
    }

    pub(super) fn assign_in_memory(
        &mut self,
        (place, first): (&Place, usize),
        operator: Option<Operator>,
        value: &Expr,
    ) -> Lowered<()> {
        let mut value = self.number(value)?;
        let address = self.address(place.root, first, &place.indices)?;
        if let Some(operator) = operator {
            let old = self.define(Pure::Read(address), ANY);
            value = self.arithmetic(operator, old, value)?;
        }
        self.ops.push(Op::Write(address, value));
        Ok(())
    }

    /// A `distance`, which bails out if the interpreter has not made its table. Any other question is left to that.
    pub(super) fn ask(&mut self, question: Question, arguments: &[Expr]) -> Lowered<Partial> {
        let (Question::Distance, [of, value], Some(surroundings)) =
            (question, arguments, self.surroundings)
        else {
            return Err(Halt::GaveUp);
        };
        let table = (surroundings.distance_table)(of).ok_or_else(|| self.jump(BAIL))?;
        let wanted = self.value(value)?;
        self.same_shape(&wanted, &Partial::from(&table.sample), value.span)?;
        let pairs = || wanted.numbers().into_iter().zip(table.ranges.iter().copied());
        let is_inside = pairs().fold(Constant(1), |all, (number, range)| {
            let is_within = self.is_within(number, range);
            self.logic(And, all, is_within)
        });
        let look_up = |this: &mut Self| {
            let index = |(number, (low, high)): (Operand, (i64, i64))| {
                (this.emit(Subtract, number, Constant(low), (0, high - low)), value.span)
            };
            let indices: Vec<_> = pairs().map(index).collect();
            this.element(&Partial::from(&table.costs), &indices)
        };
        self.branch(is_inside, value.span, &look_up, &|_| Ok(Partial::Number(Constant(-1))))
    }

    fn emit_value(&mut self, value: Operand, is_text: bool) {
        let number = Constant(if is_text { CHARACTER.into() } else { 0 });
        self.ops.push(Op::Emit { words: Vec::new(), number, cost: value });
    }

    fn emit_character(&mut self, character: u8) {
        self.emit_value(Constant(character.into()), true);
    }

    pub(super) fn print(&mut self, arguments: &[Expr], is_line: bool) -> Lowered<()> {
        for (index, argument) in arguments.iter().enumerate() {
            if index > 0 && is_line {
                self.emit_character(b' ');
            }
            self.print_one(argument)?;
        }
        if is_line {
            self.emit_character(b'\n');
        }
        Ok(())
    }

    fn print_one(&mut self, argument: &Expr) -> Lowered<Partial> {
        if let Kind::Choice(parts) = &argument.kind {
            let condition = self.number(&parts[0])?;
            let then = |this: &mut Self| with_stack(|| this.print_one(&parts[1]));
            let otherwise = |this: &mut Self| with_stack(|| this.print_one(&parts[2]));
            return self.branch(condition, argument.span, &then, &otherwise);
        }
        let value = self.value(argument)?;
        let is_text = matches!(argument.kind, Kind::Text(_) | Kind::Builtin(Builtin::Text, _));
        self.write_value(&value, is_text).map(|()| NOTHING)
    }

    fn write_value(&mut self, value: &Partial, is_text: bool) -> Lowered<()> {
        if let &Partial::Number(number) = value {
            self.emit_value(number, is_text);
        }
        let depth = value.depth();
        for (index, item) in value.items().enumerate() {
            self.spend(1)?;
            if index > 0 && (depth > 1 || !is_text) {
                self.emit_character(if depth > 1 { b'\n' } else { b' ' });
            }
            self.write_value(&item, is_text)?;
        }
        Ok(())
    }
}
