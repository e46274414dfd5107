//! Symbolic execution of lowered code, with only the cell unknown.
//!
//! Every register stays affine in the cell. Where an op would leave that form, the rectangle of
//! cells is split. A load at an unknown index is followed once for each value in its table, or if
//! the value is only compared with constants, once for each outcome of those comparisons.

use std::sync::Arc;

use super::affine::{Affine, Rectangle};
use super::indexed::{IndexedCode, are_alike};
use crate::base::members;
use crate::rules::compile::layout::low_mask;
use crate::rules::compile::lower::ir::{BAIL, Entries, Instruction, Op, Operand, Pure};

/// A table with more different values than this is not a map of symbols.
const MAX_VALUES: usize = 64;
/// A table whose bounds allow at most this many values is not searched for those that it has.
const FEW_VALUES: u64 = 3;

/// About how many ops take as long as copying a branch, and as finding where to split one.
const BRANCH_WORK: usize = 8;
const SPLIT_WORK: usize = 24;

/// An entry of a table has one of some values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fact {
    /// An index into [`Executor::tables`].
    pub(super) table: usize,
    pub(super) index: Affine,
    /// A bit for each of the values that the table may hold.
    pub(super) values: u64,
}

/// The cells of a rectangle in which some facts hold.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Region {
    pub(super) cells: Rectangle,
    pub(super) facts: Vec<Fact>,
}

/// How the code ends in a region. A move that is refused has no ending.
pub(super) enum Ending {
    Emits { words: Vec<Affine>, cost: Affine },
    Cut(usize),
    Bails,
}

#[derive(Clone)]
struct Branch {
    next: usize,
    registers: Vec<Affine>,
    region: Region,
}

pub(super) struct Executor {
    /// The tables that were read at unknown indices, each with the values that it may hold.
    pub(super) tables: Vec<(Arc<Entries>, Vec<i64>)>,
    /// How many more ops may be run.
    pub(super) work_left: usize,
}

impl Branch {
    fn value(&self, operand: Operand) -> Affine {
        match operand {
            Operand::Constant(number) => number.into(),
            Operand::Register(register) => self.registers[register as usize],
        }
    }

    fn is_true(&self, condition: Operand, cells: Rectangle) -> Option<bool> {
        let truth = Affine::binary(Instruction::NotEqual, self.value(condition), 0.into(), cells)?;
        Some(truth.base != 0)
    }

    /// The value of an op that computes or tests something, if it is affine in `cells`.
    fn compute(&self, op: &Op, cells: Rectangle) -> Option<Affine> {
        match *op {
            Op::Define(_, Pure::Copy(value)) => Some(self.value(value)),
            Op::Define(_, Pure::Binary(instruction, a, b)) => {
                Affine::binary(instruction, self.value(a), self.value(b), cells)
            }
            Op::Define(_, Pure::Select(condition, then, otherwise)) => {
                Some(self.value(if self.is_true(condition, cells)? { then } else { otherwise }))
            }
            Op::Unless { condition, .. } => Some(i64::from(self.is_true(condition, cells)?).into()),
            _ => None,
        }
    }

    /// Keeps the first rows or columns, as many as `op` can be computed in and at least one, and
    /// returns a branch for the rest.
    fn split(&mut self, op: &Op) -> Option<Self> {
        let cells = self.region.cells;
        let up_to = |axis: usize, last: i64| {
            let mut part = cells;
            part[axis][1] = last;
            part
        };
        let is_known = |axis, last| self.compute(op, up_to(axis, last)).is_some();
        let mut axes = (0..2).filter(|&axis| cells[axis][0] < cells[axis][1]);
        let axis = axes.clone().find(|&axis| is_known(axis, cells[axis][0])).or(axes.next())?;
        let [mut kept, mut too_far] = cells[axis];
        while kept + 1 < too_far {
            let middle = kept.midpoint(too_far);
            *(if is_known(axis, middle) { &mut kept } else { &mut too_far }) = middle;
        }
        let mut rest = self.clone();
        rest.region.cells[axis][0] = kept + 1;
        self.region.cells[axis][1] = kept;
        Some(rest)
    }
}

impl Executor {
    /// The endings of the code in all `cells`, for a state with these `words`. `None` if they take
    /// too long to find.
    pub(super) fn endings(
        &mut self,
        indexed: &IndexedCode,
        words: &[Affine],
        cells: Rectangle,
    ) -> Option<Vec<(Region, Ending)>> {
        let code = &indexed.code;
        let region = Region { cells, facts: Vec::new() };
        let mut open = vec![Branch { next: 0, registers: vec![0.into(); code.registers], region }];
        let mut endings = Vec::new();
        while let Some(mut branch) = open.pop() {
            self.spend(BRANCH_WORK + code.registers / 16)?;
            let ending = self.follow(indexed, words, &mut branch, &mut open)?;
            endings.extend(ending.map(|ending| (branch.region, ending)));
        }
        Some(endings)
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work_left = self.work_left.checked_sub(work)?;
        Some(())
    }

    /// Runs a branch to its end, and adds those that part from it to `open`.
    fn follow(
        &mut self,
        IndexedCode { code, labels, tests }: &IndexedCode,
        words: &[Affine],
        branch: &mut Branch,
        open: &mut Vec<Branch>,
    ) -> Option<Option<Ending>> {
        while let Some(op) = code.ops.get(branch.next) {
            self.spend(1)?;
            match *op {
                Op::Nothing | Op::Label(..) | Op::Spend(_) | Op::Write(..) => {}
                Op::Define(register, Pure::Word(word)) => {
                    branch.registers[register as usize] = words[word];
                }
                Op::Define(register, Pure::Load(table, index)) => {
                    let (index, tests) = (branch.value(index), tests[register as usize].as_deref());
                    let value = self.load(&code.tables[table], index, tests, branch, open)?;
                    branch.registers[register as usize] = value.into();
                }
                Op::Jump(BAIL, _) => return Some(Some(Ending::Bails)),
                Op::Jump(to, ref arguments) => {
                    branch.next = labels[to as usize];
                    let values: Vec<Affine> =
                        arguments.iter().map(|&it| branch.value(it)).collect();
                    let Op::Label(_, parameters) = &code.ops[branch.next] else { return None };
                    for (&parameter, value) in parameters.iter().zip(values) {
                        branch.registers[parameter as usize] = value;
                    }
                }
                Op::Emit { ref words, cost, .. } => {
                    let words = words.iter().map(|&word| branch.value(word)).collect();
                    return Some(Some(Ending::Emits { words, cost: branch.value(cost) }));
                }
                Op::Define(..) | Op::Unless { .. } => {
                    let Some(value) = branch.compute(op, branch.region.cells) else {
                        open.push(branch.split(op)?);
                        self.spend(SPLIT_WORK + branch.region.facts.len())?;
                        continue;
                    };
                    match *op {
                        Op::Define(register, _) => branch.registers[register as usize] = value,
                        _ if value.base != 0 => {}
                        Op::Unless { cut: Some(cut), .. } => return Some(Some(Ending::Cut(cut))),
                        Op::Unless { to: BAIL, .. } => return Some(Some(Ending::Bails)),
                        Op::Unless { to, .. } => branch.next = labels[to as usize],
                        _ => unreachable!("it is one of the two"),
                    }
                }
            }
            branch.next += 1;
        }
        Some(None)
    }

    /// The entry at `index`. If that is unknown, `branch` assumes some values that `tests` cannot
    /// tell apart, and gets the first of them. New branches assume the others.
    fn load(
        &mut self,
        entries: &Arc<Entries>,
        index: Affine,
        tests: Option<&[Pure]>,
        branch: &mut Branch,
        open: &mut Vec<Branch>,
    ) -> Option<i64> {
        if let Some(index) = index.constant(branch.region.cells) {
            return entries.get(index);
        }
        let known = self.tables.iter().position(|table| Arc::ptr_eq(&table.0, entries));
        if known.is_none() {
            self.tables.push((entries.clone(), values_in(entries)?));
        }
        let table = known.unwrap_or(self.tables.len() - 1);
        self.spend(branch.region.facts.len())?;
        let (all, facts) = (&self.tables[table].1, &mut branch.region.facts);
        let place = facts.iter().position(|fact| (fact.table, fact.index) == (table, index));
        let place = place.unwrap_or_else(|| {
            facts.push(Fact { table, index, values: low_mask(all.len() as u32) });
            facts.len() - 1
        });
        let possible = facts[place].values;
        let first = members(possible).next()?;
        let is_alike =
            |&other: &usize| tests.is_some_and(|tests| are_alike(tests, [all[first], all[other]]));
        let kept =
            members(possible).filter(is_alike).fold(1 << first, |set, other| set | 1 << other);
        if kept != possible {
            // The other branch comes to this op again, and divides the rest.
            branch.region.facts[place].values = possible & !kept;
            open.push(branch.clone());
            branch.region.facts[place].values = kept;
        }
        Some(all[first])
    }
}

/// The values that a table may hold, if they are few.
fn values_in(entries: &Entries) -> Option<Vec<i64>> {
    let (least, greatest) = entries.bounds;
    let all = 0..entries.numbers.len();
    let mut values = Vec::new();
    match greatest.abs_diff(least) {
        ..FEW_VALUES => values.extend(least..=greatest),
        FEW_VALUES..256 => {
            let mut is_held = [false; 256];
            entries.numbers.each(all, |number| is_held[usize::from(number as u8)] = true);
            values.extend((least..=greatest).filter(|&number| is_held[usize::from(number as u8)]));
        }
        _ => {
            entries.numbers.all(all, |number| {
                if let Err(place) = values.binary_search(&number) {
                    values.insert(place, number);
                }
                values.len() <= MAX_VALUES
            });
        }
    }
    (values.len() <= MAX_VALUES).then_some(values)
}
