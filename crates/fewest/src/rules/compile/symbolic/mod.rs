//! A model of the moves and the goal, read from their code by symbolic execution.
//!
//! The code runs on domains: a set of values for each field. Where a jump or a result depends on
//! the value, one domain is split and each half runs again. This leaves operators that set each
//! field to a function of one field, however the rules were written.

mod term;

use std::ops::Range;

use super::layout::Layout;
use super::lower::ir::Instruction::{And, UnsignedShiftRight};
use super::lower::ir::{BAIL, Code, Op, Operand, Pure};
use super::lower::{Compiler, Tables};
use crate::base::{Budget, members};
use crate::packed::heuristic::{BitField, Effect, FactSet, Model, NO_VALUE, Operator, Values};
use crate::rules::language::Program;
use term::{Combiner, Domains, Split, Term};

/// A wider number is cut into fields of `PIECE_BITS` bits.
const MAX_BITS: u32 = 6;
const PIECE_BITS: u32 = 4;
/// A variable is small if it has at most this many values.
const MAX_SPLIT_VALUES: u32 = 16;
/// Larger models take longer to analyse than a heuristic from them is likely to save.
const MAX_OPERATORS: usize = 1 << 12;
const MAX_FIELDS: usize = 1 << 9;
/// The approximate time of each kind of work, in nanoseconds.
const REGISTER_WORK: usize = 50;
const OP_WORK: usize = 20;
const PART_WORK: usize = 80;
const EMITTED_FIELD_WORK: usize = 200;

/// A successor of a move. The goal's code emits one if the state is a goal.
struct Emitted {
    words: Vec<Term>,
    number: Term,
    cost: Term,
}

/// What one run emits, or `None` if it ends in an error.
type Successors = Option<Vec<Emitted>>;

enum Incomplete {
    Split(Split),
    OutOfWork,
}

impl From<Split> for Incomplete {
    fn from(split: Split) -> Self {
        Self::Split(split)
    }
}

/// A program, and how its states are packed.
pub(crate) struct PackedProgram<'a> {
    pub(crate) program: &'a Program,
    pub(crate) layout: &'a Layout,
}

pub(crate) use SymbolicExecutor as Cases;

pub(crate) struct SymbolicExecutor<'a> {
    program: &'a Program,
    layout: &'a Layout,
    budget: &'a Budget,
    fields: Vec<BitField>,
    /// The slot of each field.
    slots: Vec<usize>,
    /// The fields of each permutation.
    permutations: Vec<Range<usize>>,
    work_left: usize,
}

impl<'a> SymbolicExecutor<'a> {
    /// The executor gives up after about `work` nanoseconds.
    pub(crate) fn new(
        rules: impl Into<PackedProgram<'a>>,
        work: usize,
        budget: &'a Budget,
    ) -> Self {
        let PackedProgram { program, layout } = rules.into();
        let mut this = Self {
            program,
            layout,
            budget,
            fields: Vec::new(),
            slots: Vec::new(),
            permutations: Vec::new(),
            work_left: work,
        };
        for (array, (variable, span)) in program.variables.iter().zip(&layout.spans).enumerate() {
            let first = this.fields.len();
            for index in span.clone() {
                let slot = layout.slots[index];
                let piece = if slot.bits <= MAX_BITS { MAX_BITS } else { PIECE_BITS };
                for low in (0..slot.bits).step_by(piece as usize) {
                    let bits = piece.min(slot.bits - low);
                    let count =
                        1 + (slot.high.abs_diff(slot.low) >> low).min((1 << bits) - 1) as usize;
                    this.fields.push(BitField {
                        word: slot.word,
                        shift: slot.shift + low,
                        bits,
                        count,
                        array,
                    });
                    this.slots.push(index);
                }
            }
            if variable.is_permutation && (1..1 << MAX_BITS).contains(&variable.high) {
                let len = variable.high as usize + 1;
                this.permutations
                    .extend((first..this.fields.len()).step_by(len).map(|it| it..it + len));
            }
        }
        this
    }

    pub(crate) fn is_out_of_work(&self) -> bool {
        self.work_left == 0
    }

    fn spend(&mut self, work: usize) -> Result<(), Incomplete> {
        self.work_left = self.work_left.saturating_sub(work);
        if self.is_out_of_work() { Err(Incomplete::OutOfWork) } else { Ok(()) }
    }

    /// The model of the moves, or `None` if they have too many branches.
    pub(crate) fn model(&mut self) -> Option<Model> {
        let Self { program, layout, budget, .. } = *self;
        if program.moves.iter().map(|moves| moves.choices.len()).sum::<usize>() > MAX_OPERATORS {
            return None;
        }
        let (mut operators, mut failures) = (Vec::new(), Vec::new());
        for (_, code) in
            (Compiler { program, layout, budget, tables: &Tables::default() }).each_move(false)
        {
            self.each_branch(&code?, |this, domains, successors| {
                let mut made = Vec::new();
                for successor in successors.iter().flatten() {
                    made.push(this.operator(domains, successor)?);
                }
                operators.append(&mut made);
                if successors.is_none() {
                    failures.push(domains.values.to_vec());
                }
                if operators.len() + failures.len() > MAX_OPERATORS {
                    return Err(Incomplete::OutOfWork);
                }
                Ok(())
            })?;
        }
        operators.sort_by_key(|operator| operator.number);
        Some(Model { words: layout.words, fields: self.fields.clone(), operators, failures })
    }

    /// The domains in which the goal holds, or `None` if they are too many or it may fail.
    pub(crate) fn goals(&mut self) -> Option<Vec<Vec<Values>>> {
        let Self { program, layout, budget, .. } = *self;
        let code =
            Compiler { program, layout, budget, tables: &Tables::default() }.goal().ok()?.0?;
        let mut goals = Vec::new();
        self.each_branch(&code, |_, domains, successors| {
            let emitted =
                successors.filter(|_| goals.len() < MAX_OPERATORS).ok_or(Incomplete::OutOfWork)?;
            goals.extend(emitted.first().map(|_| domains.values.to_vec()));
            Ok(())
        })?;
        Some(goals)
    }

    /// The domains in which the bits of `mask` are as in `words`.
    pub(crate) fn matching(&self, mask: &[u64], words: &[u64]) -> Vec<Values> {
        let values = |field: &BitField| {
            if field.get(mask) == 0 { field.all() } else { 1 << field.get(words) }
        };
        self.fields.iter().map(values).collect()
    }

    /// A short name for some sets of facts: `board=5,6` for the positions of values, `peg[3,4]` for elements.
    pub(crate) fn name(&self, pattern: &[&FactSet]) -> String {
        let mut parts = indexmap::IndexMap::<_, Vec<String>>::new();
        for facts in pattern {
            let (field, values) = facts[0];
            let (array, slot) = (self.fields[field].array, self.slots[field]);
            let span = &self.layout.spans[array];
            let (brackets, item) = if facts.len() > 1
                && values.count_ones() == 1
                && facts.iter().all(|fact| fact.1 == values)
            {
                (["=", ""], Some(self.layout.slots[slot].low + i64::from(values.ilog2())))
            } else if span.len() > 1 && facts.iter().all(|fact| self.slots[fact.0] == slot) {
                (["[", "]"], Some((slot - span.start) as i64))
            } else {
                (["", ""], None)
            };
            parts.entry((array, brackets)).or_default().extend(item.map(|it| it.to_string()));
        }
        let name = |((array, [open, close]), items): ((usize, [&str; 2]), Vec<String>)| {
            format!("{}{open}{}{close}", self.program.variables[array].name, items.join(","))
        };
        parts.into_iter().map(name).collect::<Vec<_>>().join(" ")
    }

    fn each_branch(
        &mut self,
        code: &Code,
        mut visit: impl FnMut(&Self, Domains, Successors) -> Result<(), Incomplete>,
    ) -> Option<()> {
        let labels = code.label_positions();
        if self.fields.len() > MAX_FIELDS {
            return None;
        }
        let mut open: Vec<Vec<Values>> = vec![self.fields.iter().map(|it| it.all()).collect()];
        let counts = vec![std::cell::Cell::new(0); self.fields.len()];
        let mut registers = vec![Term::Constant(0); code.registers];
        self.spend(REGISTER_WORK * code.registers).ok()?;
        while let Some(domains) = open.pop() {
            self.budget.poll(0).ok()?;
            let successors = self.run(
                code,
                &labels,
                Domains { values: &domains, split_counts: &counts },
                &mut registers,
            );
            match successors.and_then(|successors| {
                visit(self, Domains { values: &domains, split_counts: &counts }, successors)
            }) {
                Ok(()) => {}
                Err(Incomplete::OutOfWork) => return None,
                Err(Incomplete::Split(Split { field, values })) => {
                    for values in [domains[field] & !values, values] {
                        let mut half = domains.clone();
                        half[field] = values;
                        open.extend(self.propagate(half));
                    }
                }
            }
        }
        Some(())
    }

    /// Removes values that no permutation can have, or returns `None` if a domain becomes empty.
    fn propagate(&self, mut domains: Vec<Values>) -> Option<Vec<Values>> {
        for fields in &self.permutations {
            let row = &mut domains[fields.clone()];
            let mut has_changed = true;
            while has_changed {
                has_changed = false;
                let (mut once, mut twice, mut taken) = (0, 0, 0);
                for &values in row.iter() {
                    let own = if values.count_ones() == 1 { values } else { 0 };
                    if values == 0 || own & taken != 0 {
                        return None;
                    }
                    (once, twice, taken) = (once | values, twice | once & values, taken | own);
                }
                if (once.count_ones() as usize) < row.len() {
                    return None;
                }
                for values in row.iter_mut().filter(|values| values.count_ones() > 1) {
                    let only_here = *values & !twice;
                    let left =
                        if only_here.count_ones() == 1 { only_here } else { *values & !taken };
                    has_changed |= *values != left;
                    *values = left;
                }
            }
        }
        Some(domains)
    }

    fn run(
        &mut self,
        code: &Code,
        labels: &[usize],
        domains: Domains,
        registers: &mut [Term],
    ) -> Result<Successors, Incomplete> {
        let mut emitted = Vec::new();
        let mut next = 0;
        while let Some(op) = code.ops.get(next) {
            let term = |operand: &Operand| match *operand {
                Operand::Constant(constant) => Term::Constant(constant),
                Operand::Register(register) => registers[register as usize].clone(),
            };
            let mut work = OP_WORK;
            next += 1;
            let (to, arguments) = match op {
                Op::Define(register, pure) => {
                    let defined = self.compute(code, domains, pure, term);
                    for operand in pure.operands() {
                        if let Term::Combined(_, _, parts) = term(&operand) {
                            work += PART_WORK * parts.len();
                        }
                    }
                    registers[*register as usize] = defined;
                    (None, Vec::new())
                }
                Op::Jump(to, arguments) => (Some(*to), arguments.iter().map(term).collect()),
                Op::Unless { condition, to, .. } => {
                    ((!domains.truth(&term(condition))?).then_some(*to), Vec::new())
                }
                Op::Emit { words, number, cost } => {
                    emitted.push(Emitted {
                        words: words.iter().map(term).collect(),
                        number: term(number),
                        cost: term(cost),
                    });
                    work += EMITTED_FIELD_WORK * self.fields.len();
                    (None, Vec::new())
                }
                Op::Nothing | Op::Label(..) | Op::Spend(_) | Op::Write(..) => continue,
            };
            self.spend(work)?;
            match to {
                Some(BAIL) => return Ok(None),
                Some(to) => next = labels[to as usize],
                None => continue,
            }
            if let Op::Label(_, parameters) = &code.ops[next] {
                for (&parameter, argument) in parameters.iter().zip(arguments) {
                    registers[parameter as usize] = argument;
                }
            }
        }
        Ok(Some(emitted))
    }

    fn compute(
        &self,
        code: &Code,
        domains: Domains,
        pure: &Pure,
        term: impl Fn(&Operand) -> Term,
    ) -> Term {
        match pure {
            Pure::Word(word) => {
                let fields =
                    self.fields.iter().enumerate().filter(|(_, field)| field.word == *word);
                let table = |field: &BitField| {
                    (0..field.count as i64).map(|it| it << field.shift).collect()
                };
                domains.combined(
                    Combiner::Xor,
                    0,
                    fields.map(|(index, field)| (index, table(field))).collect(),
                )
            }
            Pure::Argument(_) | Pure::Read(_) => unreachable!("lowered moves have neither"),
            Pure::Copy(a) => term(a),
            Pure::Binary(instruction, a, b) => domains.binary(*instruction, &term(a), &term(b)),
            Pure::Select(condition, a, b) => {
                let (condition, a, b) = (term(condition), term(a), term(b));
                let split = match domains.truth(&condition) {
                    Ok(true) => return a,
                    Ok(false) => return b,
                    Err(split) => split,
                };
                let chosen = |[condition, a, b]: [i64; 3]| if condition != 0 { a } else { b };
                domains.tabulate([&condition, &a, &b], chosen).unwrap_or_else(|| {
                    Term::Unknown(split, domains.is_boolean(&a) && domains.is_boolean(&b))
                })
            }
            Pure::Load(table, index) => {
                let index = term(index);
                let entry = domains
                    .tabulate([&index], |[index]| code.tables[*table].get(index).unwrap_or(0));
                entry
                    .or(domains.split(&index, false).map(|split| Term::Unknown(split, false)))
                    .unwrap_or(Term::Constant(0))
            }
        }
    }

    fn operator(
        &self,
        domains: Domains,
        Emitted { words, number, cost }: &Emitted,
    ) -> Result<Operator, Incomplete> {
        let constant = |term: &Term| match term {
            Term::Constant(constant) => Ok(*constant as u64),
            _ => Err(domains.split(term, false).map_or(Incomplete::OutOfWork, Incomplete::Split)),
        };
        let (number, cost) = (constant(number)? as u32, constant(cost)?);
        let mut effects = Vec::new();
        for (target, field) in self.fields.iter().enumerate() {
            let shifted = domains.binary(
                UnsignedShiftRight,
                &words[field.word],
                &Term::Constant(field.shift.into()),
            );
            let term = domains.binary(And, &shifted, &Term::Constant((1 << field.bits) - 1));
            // A number that is computed from a small variable, as a parcel's place is from its truck's,
            // gets a case for each value of that. The two would otherwise count as one piece.
            let is_from_small_variable = |source: usize| {
                self.fields[source].array != field.array
                    && domains.values[source].count_ones() <= MAX_SPLIT_VALUES
                    && self.fields[source].count < field.count
            };
            let (source, table) = match term {
                Term::Combined(_, _, parts)
                    if parts.len() == 1 && !is_from_small_variable(parts[0].0) =>
                {
                    (parts[0].0, parts[0].1.clone())
                }
                other => (target, vec![constant(&other)? as i64; field.count].into()),
            };
            let mut map = vec![NO_VALUE; table.len()];
            for value in members(domains.values[source]) {
                // The pieces of a wide number may exceed its range, but no real state does.
                map[value] = (table[value] as usize).min(field.count - 1) as u8;
            }
            effects.push(Effect { target, source, map });
        }
        let mut operator = Operator { number, cost, allowed: domains.values.to_vec(), effects };
        operator.tidy();
        Ok(operator)
    }
}
