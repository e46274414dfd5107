//! Numbers as hash-consed expressions in the state's numbers.
//!
//! Sums are linear forms, associative operators take sorted lists, and choices are moved outwards.
//! Equal expressions have equal values in every state. The converse often holds, but not always.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::Limit;
use super::bdd::{Atom, Bdd, Condition, FALSE, TRUE};
use crate::rules::compile::lower::ir::Entries;
use crate::rules::compile::lower::ir::Instruction::{self, *};

/// An operator is applied to each pair of its operands' cases, unless those are more than this.
const MAX_CASES: usize = 256;
/// These bound the memory, and the time and the stack that evaluating one term takes.
const MAX_TERMS: usize = 1 << 17;
const MAX_SIZE: u32 = 1000;
/// About how many nanoseconds it takes to make a term, and how many more for each operand.
const TERM_EFFORT: u64 = 60;
const OPERAND_EFFORT: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Value {
    Known(i64),
    /// 1 where a condition holds, and 0 elsewhere. The condition is not constant.
    Truth(Condition),
    Term(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Joiner {
    Bits(Instruction),
    Min,
    Max,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    /// What a slot of the state stores, and the most that it can.
    Variable(usize, i64),
    /// A variable of a loop: the loop's number, its first value, and how many others start with that.
    Carried(usize, Value, usize),
    /// Distinct values that have no cases themselves, each with the condition for it.
    Cases(Rc<[(Value, Condition)]>),
    /// A constant, and terms with their factors.
    Sum(i64, Rc<[(Value, i64)]>),
    Join(Joiner, Rc<[Value]>),
    Binary(Instruction, Value, Value),
    Load(usize, Value),
}

impl Term {
    fn operands(&self) -> Vec<Value> {
        match self {
            Self::Variable(..) => Vec::new(),
            Self::Carried(_, value, _) | Self::Load(_, value) => vec![*value],
            Self::Cases(cases) => cases.iter().flat_map(|it| [it.0, Value::from(it.1)]).collect(),
            Self::Sum(_, parts) => parts.iter().map(|part| part.0).collect(),
            Self::Join(_, values) => values.to_vec(),
            Self::Binary(_, a, b) => vec![*a, *b],
        }
    }
}

impl From<Condition> for Value {
    fn from(condition: Condition) -> Self {
        if condition > TRUE { Self::Truth(condition) } else { Self::Known(condition.into()) }
    }
}

pub(crate) struct Algebra {
    bdd: Bdd,
    terms: IndexSet<Term, foldhash::fast::RandomState>,
    /// For each term, the sum of its variables' ranks. Atoms are ordered by that, and then by age.
    ranks: Vec<u32>,
    /// The size of each term as a tree, in which a condition counts as the largest atom.
    sizes: Vec<u32>,
    largest_atom: u32,
    tables: Vec<Arc<Entries>>,
    /// The values that some minima and maxima are taken to have.
    pub(crate) assumed: HashMap<Value, i64>,
}

impl Algebra {
    pub(crate) fn new(effort: u64) -> Self {
        let (terms, ranks, sizes, tables, assumed) = Default::default();
        Self { bdd: Bdd::new(effort), terms, ranks, sizes, largest_atom: 0, tables, assumed }
    }

    pub(crate) fn effort_left(&self) -> u64 {
        self.bdd.effort_left
    }

    /// Counts effort, and fails if the results so far must not be trusted.
    pub(crate) fn spend(&mut self, effort: u64) -> Result<(), Limit> {
        self.bdd.spend(effort);
        self.bdd.limit.map_or(Ok(()), Err)
    }

    pub(super) fn allow_nodes(&mut self, nodes: usize) {
        self.bdd.allow(nodes);
    }

    fn term(&self, value: Value) -> Option<&Term> {
        if let Value::Term(index) = value { Some(&self.terms[index as usize]) } else { None }
    }

    fn intern(&mut self, term: Term) -> Value {
        self.bdd.spend(TERM_EFFORT);
        let (index, is_new) = self.terms.insert_full(term);
        if is_new {
            let (mut rank, mut size) = (0u32, 0u32);
            let has_cases = matches!(self.terms[index], Term::Cases(_));
            for operand in self.terms[index].operands() {
                self.bdd.spend(OPERAND_EFFORT);
                let (own_rank, own_size) = match operand {
                    Value::Known(_) => (0, 0),
                    Value::Truth(_) => (0, self.largest_atom),
                    Value::Term(other) => (self.ranks[other as usize], self.sizes[other as usize]),
                };
                rank = rank.saturating_add(own_rank);
                // Only one case applies at a time.
                size = if has_cases { size.max(2 * own_size) } else { size + own_size };
            }
            self.ranks.push(rank);
            self.sizes.push(MAX_SIZE.min(size + 1));
            if index > MAX_TERMS || size >= MAX_SIZE {
                self.bdd.limit.get_or_insert(Limit::Size);
            }
        }
        Value::Term(index as u32)
    }

    /// What a slot stores. Conditions stay small if the slots that are compared together have near ranks.
    pub(crate) fn variable(&mut self, slot: usize, most: i64, rank: u32) -> Value {
        if most == 0 {
            return Value::Known(0);
        }
        let variable = Term::Variable(slot, most);
        self.intern(variable.clone());
        let index = self.terms.get_index_of(&variable).expect("it was just added");
        self.ranks[index] = rank;
        if most == 1 { self.atom(variable).into() } else { Value::Term(index as u32) }
    }

    pub(super) fn carried(&mut self, number: usize, first: Value, earlier: usize) -> Value {
        self.intern(Term::Carried(number, first, earlier))
    }

    /// The condition that a term, which is 0 or 1, is 1.
    fn atom(&mut self, term: Term) -> Condition {
        let Value::Term(index) = self.intern(term) else { unreachable!("a term was added") };
        self.largest_atom = self.largest_atom.max(self.sizes[index as usize]);
        self.bdd.atom(Atom::from(self.ranks[index as usize]) << 32 | Atom::from(index + 1))
    }

    fn value_of(atom: Atom) -> Value {
        Value::Term(atom as u32 - 1)
    }

    pub(crate) fn and(&mut self, one: Condition, other: Condition) -> Condition {
        self.bdd.choose(one, other, FALSE)
    }

    pub(crate) fn or(&mut self, one: Condition, other: Condition) -> Condition {
        self.bdd.choose(one, TRUE, other)
    }

    /// The condition that `one` holds and `other` does not.
    pub(crate) fn and_not(&mut self, one: Condition, other: Condition) -> Condition {
        self.bdd.choose(other, FALSE, one)
    }

    /// The condition that `value` is not 0.
    #[inline]
    pub(super) fn truth(&mut self, value: Value) -> Condition {
        match value {
            Value::Known(number) => (number != 0).into(),
            Value::Truth(condition) => condition,
            Value::Term(_) => {
                let is_zero = self.equals(value, 0);
                self.and_not(TRUE, is_zero)
            }
        }
    }

    pub(crate) fn equals(&mut self, value: Value, number: i64) -> Condition {
        let is_equal = self.binary(Equal, value, Value::Known(number));
        self.truth(is_equal)
    }

    /// The values that `value` has where `guard` holds, each with the condition for it.
    pub(crate) fn cases(&mut self, value: Value, guard: Condition) -> Vec<(Value, Condition)> {
        let mut cases = match (value, self.term(value)) {
            (Value::Truth(holds), _) => {
                vec![(Value::Known(0), self.and_not(TRUE, holds)), (Value::Known(1), holds)]
            }
            (_, Some(Term::Cases(cases))) => cases.to_vec(),
            _ => vec![(value, TRUE)],
        };
        cases.retain_mut(|case| {
            case.1 = self.and(case.1, guard);
            case.1 != FALSE
        });
        cases
    }

    fn count_cases(&self, value: Value) -> usize {
        match (value, self.term(value)) {
            (Value::Truth(_), _) => 2,
            (_, Some(Term::Cases(cases))) => cases.len(),
            _ => 1,
        }
    }

    /// The value that is each of `parts` where its condition holds. Exactly one always does.
    fn of_cases(&mut self, parts: Vec<(Value, Condition)>) -> Value {
        let mut all: Vec<_> = parts.into_iter().flat_map(|it| self.cases(it.0, it.1)).collect();
        all.sort_unstable();
        all.dedup_by(|later, kept| {
            if later.0 == kept.0 {
                kept.1 = self.or(kept.1, later.1);
            }
            later.0 == kept.0
        });
        match all[..] {
            [] => Value::Known(0),
            [(only, _)] => only,
            [(Value::Known(0), _), (Value::Known(1), holds)] => holds.into(),
            _ => self.intern(Term::Cases(all.into())),
        }
    }

    #[inline]
    pub(super) fn select(&mut self, test: Condition, yes: Value, no: Value) -> Value {
        match test {
            FALSE => no,
            _ if test == TRUE || yes == no => yes,
            _ => self.open_select(test, yes, no),
        }
    }

    fn open_select(&mut self, test: Condition, yes: Value, no: Value) -> Value {
        if let Some((atom, is_positive)) = self.bdd.as_literal(test)
            && let Some(&Term::Binary(Less, a, b)) = self.term(Self::value_of(atom))
            && ([yes, no] == [a, b] || [yes, no] == [b, a])
        {
            let joiner = if (yes == a) == is_positive { Joiner::Min } else { Joiner::Max };
            let extreme = self.join(joiner, a, b);
            return self.assumed.get(&extreme).map_or(extreme, |&it| Value::Known(it));
        }
        let otherwise = self.and_not(TRUE, test);
        self.of_cases(vec![(yes, test), (no, otherwise)])
    }

    /// The number by which [`load`](Self::load) knows a table.
    pub(super) fn table(&mut self, entries: &Arc<Entries>) -> usize {
        let known = self.tables.iter().position(|it| Arc::ptr_eq(it, entries) || it == entries);
        known.unwrap_or_else(|| {
            self.tables.push(entries.clone());
            self.tables.len() - 1
        })
    }

    pub(super) fn load(&mut self, table: usize, index: Value) -> Value {
        let entry = |this: &mut Self, index| match index {
            Value::Known(index) => Value::Known(this.tables[table].get(index).unwrap_or(0)),
            _ => this.intern(Term::Load(table, index)),
        };
        if self.count_cases(index) == 1 {
            return entry(self, index);
        }
        let cases = self.cases(index, TRUE);
        let entries = cases.into_iter().map(|case| (entry(self, case.0), case.1)).collect();
        self.of_cases(entries)
    }

    #[inline]
    pub(super) fn binary(&mut self, instruction: Instruction, a: Value, b: Value) -> Value {
        use Value::{Known, Truth};
        match (instruction, a, b) {
            (_, Known(a), Known(b)) => Known(instruction.compute(a, b)),
            (And | Equal, Truth(_), Known(1)) | (NotEqual, Truth(_), Known(0)) => a,
            (Equal, Truth(a), Known(0)) => self.and_not(TRUE, a).into(),
            (And, Truth(a), Truth(b)) => self.and(a, b).into(),
            (Or, Truth(a), Truth(b)) => self.or(a, b).into(),
            (And, Known(1), Truth(_)) | (Or, Known(0), _) => b,
            (Or, _, Known(0)) => a,
            (And, Known(0), _) | (And, _, Known(0)) => Known(0),
            _ => self.by_cases(instruction, a, b),
        }
    }

    fn by_cases(&mut self, instruction: Instruction, a: Value, b: Value) -> Value {
        if !(2..=MAX_CASES).contains(&(self.count_cases(a) * self.count_cases(b))) {
            return self.normalised(instruction, a, b);
        }
        let mut results = Vec::new();
        for (a, holds) in self.cases(a, TRUE) {
            for (b, holds) in self.cases(b, holds) {
                results.push((self.binary(instruction, a, b), holds));
            }
        }
        self.of_cases(results)
    }

    fn normalised(&mut self, instruction: Instruction, a: Value, b: Value) -> Value {
        let zero = Value::Known(0);
        match (instruction, a, b) {
            (Add, ..) => self.linear([(a, 1), (b, 1)]),
            (Subtract, ..) => self.linear([(a, 1), (b, -1)]),
            (Multiply, term, Value::Known(factor)) | (Multiply, Value::Known(factor), term) => {
                self.linear([(term, factor), (zero, 0)])
            }
            (And, _, Value::Known(mask))
                if let Some(&Term::Variable(_, most @ 0..)) = self.term(a)
                    && mask.trailing_ones() + most.leading_zeros() >= 64 =>
            {
                a
            }
            (And | Or | Xor, ..) => self.join(Joiner::Bits(instruction), a, b),
            (Equal, ..) => match self.linear([(a, 1), (b, -1)]).min(self.linear([(a, -1), (b, 1)]))
            {
                Value::Known(difference) => Value::Known((difference == 0).into()),
                difference => self.atom(Term::Binary(Equal, difference, zero)).into(),
            },
            (NotEqual, ..) => self.negated(Equal, a, b),
            (AtMost, ..) => self.negated(Less, b, a),
            (Less | UnsignedAtMost | AddOverflows | SubtractOverflows | MultiplyOverflows, ..) => {
                self.atom(Term::Binary(instruction, a, b)).into()
            }
            _ => self.intern(Term::Binary(instruction, a, b)),
        }
    }

    fn negated(&mut self, test: Instruction, a: Value, b: Value) -> Value {
        let holds = self.normalised(test, a, b);
        self.binary(Equal, holds, Value::Known(0))
    }

    /// The sum of two values with their factors. It wraps, as the machine does.
    fn linear(&mut self, addends: [(Value, i64); 2]) -> Value {
        let (mut constant, mut parts) = (0i64, Vec::new());
        for (value, factor) in addends {
            let (own, terms) = match (value, self.term(value)) {
                (Value::Known(number), _) => (number, &[][..]),
                (_, Some(Term::Sum(own, terms))) => (*own, &terms[..]),
                _ => (0, &[(value, 1)][..]),
            };
            constant = constant.wrapping_add(own.wrapping_mul(factor));
            parts.extend(terms.iter().map(|it| (it.0, it.1.wrapping_mul(factor))));
        }
        parts.sort_unstable();
        parts.dedup_by(|later, kept| {
            if later.0 == kept.0 {
                kept.1 = kept.1.wrapping_add(later.1);
            }
            later.0 == kept.0
        });
        parts.retain(|part| part.1 != 0);
        match (constant, &parts[..]) {
            (_, []) => Value::Known(constant),
            (0, &[(only, 1)]) => only,
            _ => self.intern(Term::Sum(constant, parts.into())),
        }
    }

    fn join(&mut self, joiner: Joiner, a: Value, b: Value) -> Value {
        let mut all = Vec::new();
        for value in [a, b] {
            match self.term(value) {
                Some(Term::Join(own, values)) if *own == joiner => all.extend(&values[..]),
                _ => all.push(value),
            }
        }
        all.sort_unstable();
        self.intern(Term::Join(joiner, all.into()))
    }

    /// Whether a condition can hold in a state of which `stored` gives some slots.
    pub(crate) fn can_hold(
        &self,
        condition: Condition,
        stored: &dyn Fn(usize) -> Option<i64>,
    ) -> bool {
        self.bdd.can_hold(condition, |atom| Some(self.evaluate(Self::value_of(atom), stored)? != 0))
    }

    /// The number that `value` is, if the slots that `stored` gives decide that.
    pub(crate) fn evaluate(
        &self,
        value: Value,
        stored: &dyn Fn(usize) -> Option<i64>,
    ) -> Option<i64> {
        let of = |value: Value| self.evaluate(value, stored);
        let index = match value {
            Value::Known(number) => return Some(number),
            Value::Truth(condition) => {
                let mut is_decided = true;
                let holds = self.bdd.can_hold(condition, |atom| {
                    let truth = of(Self::value_of(atom));
                    is_decided &= truth.is_some();
                    Some(truth.unwrap_or(0) != 0)
                });
                return is_decided.then_some(holds.into());
            }
            Value::Term(index) => index,
        };
        match &self.terms[index as usize] {
            Term::Variable(slot, _) => stored(*slot),
            Term::Carried(..) => None,
            Term::Cases(cases) => of(cases.iter().find(|it| of(it.1.into()) == Some(1))?.0),
            Term::Sum(constant, parts) => {
                parts.iter().try_fold(*constant, |sum, &(term, factor)| {
                    Some(sum.wrapping_add(of(term)?.wrapping_mul(factor)))
                })
            }
            Term::Join(joiner, values) => {
                values[1..].iter().try_fold(of(values[0])?, |all, &it| {
                    Some(match joiner {
                        Joiner::Bits(instruction) => instruction.compute(all, of(it)?),
                        Joiner::Min => all.min(of(it)?),
                        Joiner::Max => all.max(of(it)?),
                    })
                })
            }
            Term::Binary(instruction, a, b) => Some(instruction.compute(of(*a)?, of(*b)?)),
            Term::Load(table, index) => Some(self.tables[*table].get(of(*index)?).unwrap_or(0)),
        }
    }

    /// Every term that some values are made of.
    fn parts(&self, values: &[Value]) -> BTreeSet<Value> {
        let (mut all, mut open) = (BTreeSet::new(), values.to_vec());
        while let Some(value) = open.pop() {
            match value {
                _ if !all.insert(value) => {}
                Value::Truth(condition) => {
                    self.bdd.can_hold(condition, |atom| {
                        open.push(Self::value_of(atom));
                        None
                    });
                }
                _ => open.extend(self.term(value).map(Term::operands).unwrap_or_default()),
            }
        }
        all
    }

    /// The slots that some values read.
    pub(crate) fn slots_of(&self, values: &[Value]) -> Vec<usize> {
        let slot = |part| match self.term(part)? {
            Term::Variable(slot, _) => Some(*slot),
            _ => None,
        };
        self.parts(values).into_iter().filter_map(slot).collect()
    }

    /// A minimum or a maximum of several slots that a condition reads, with its bounds.
    pub(crate) fn extreme_in(&self, condition: Condition) -> Option<(Value, (i64, i64))> {
        let is_extreme = |part: &Value| {
            matches!(self.term(*part), Some(Term::Join(Joiner::Min | Joiner::Max, _)))
                && self.slots_of(&[*part]).len() > 1
        };
        let extreme = self.parts(&[condition.into()]).into_iter().find(is_extreme)?;
        Some((extreme, self.bounds(extreme)?))
    }

    /// The least and the greatest that a value can be, for the terms that give a piece's coordinates.
    fn bounds(&self, value: Value) -> Option<(i64, i64)> {
        if let Value::Known(number) = value {
            return Some((number, number));
        }
        match *self.term(value)? {
            Term::Variable(_, most @ 0..) => Some((0, most)),
            Term::Sum(constant, ref parts) if let [(term, 1)] = parts[..] => {
                let (low, high) = self.bounds(term)?;
                low.checked_add(constant).zip(high.checked_add(constant))
            }
            Term::Join(Joiner::Min | Joiner::Max, ref values) => {
                values.iter().try_fold((i64::MAX, i64::MIN), |all, &value| {
                    self.bounds(value).map(|own| (all.0.min(own.0), all.1.max(own.1)))
                })
            }
            Term::Join(Joiner::Bits(And), ref values)
                if let Value::Known(mask @ 0..) = values[0] =>
            {
                Some((0, mask))
            }
            Term::Binary(UnsignedRemainder, _, Value::Known(divisor @ 1..)) => {
                Some((0, divisor - 1))
            }
            Term::Binary(by @ (UnsignedDivide | SignedShiftRight), a, Value::Known(b @ 1..)) => {
                let (low, high) = self.bounds(a).filter(|bounds| bounds.0 >= 0)?;
                Some((by.compute(low, b), by.compute(high, b)))
            }
            _ => None,
        }
    }
}
