//! The values of a case under construction, and how to find, read and write their parts.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::base::{Budget, Error};
use crate::rules::contest::Problem;
use crate::rules::contest::rng::Rng;
use crate::rules::language::{
    Data, Expr, Form, Inputs, Interpreter, Kind, MAX_ELEMENTS, Program, Range, Root, Style,
    Template, only, with_stack,
};

pub(crate) fn no_values() -> Error {
    Error::Invalid("a form has no values".into())
}

/// An input with a path of indices into it, such as `roads[3][0]`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct InputPart {
    pub(super) input: usize,
    pub(super) path: Vec<usize>,
}

/// What a comprehension's variable stands for.
#[derive(Clone)]
pub(super) enum Binding {
    Value(Data),
    Part(InputPart),
}

pub(crate) struct CaseBuilder<'a> {
    pub(crate) problem: &'a Problem,
    pub(super) template: &'a Template,
    pub(crate) budget: &'a Budget,
    pub(super) rng: Rng,
    /// The program, whose constants hold the inputs so far.
    pub(super) program: Program,
    pub(crate) forms: Vec<Form>,
    pub(super) bindings: Vec<Binding>,
    /// The inputs that must not change, because the user set them or a later form depends on them.
    pub(super) frozen: Inputs,
    /// The numbers that an equality has fixed, each as its input and its offset there.
    pub(crate) fixed: HashSet<(usize, usize)>,
    /// The values whose count a guarantee bounds, each after its input.
    pub(crate) counted: HashSet<(usize, i64)>,
    /// The first element of each list or column that has been sorted.
    pub(super) sorted: HashSet<InputPart>,
    /// The conditions that every element of an array must meet.
    pub(super) element_conditions: Vec<(InputPart, &'a Expr)>,
    /// The state in which the goal is being made to hold.
    pub(super) state: Vec<Data>,
    /// An input that is the length of a list, and the greatest value that the guarantees allow it.
    pub(crate) size_cap: Option<(usize, i64)>,
    /// Each size that a guarantee has changed or capped, with that guarantee.
    pub(crate) size_causes: Vec<(usize, String)>,
    pub(super) has_changed: bool,
}

impl<'a> CaseBuilder<'a> {
    pub(super) fn empty(problem: &'a Problem, seed: u64, budget: &'a Budget) -> Self {
        Self {
            problem,
            template: &problem.prepared.template,
            budget,
            rng: Rng::with_seed(seed),
            program: problem.prepared.base.clone(),
            forms: Vec::new(),
            bindings: Vec::new(),
            frozen: 0,
            fixed: HashSet::default(),
            counted: HashSet::default(),
            sorted: HashSet::default(),
            element_conditions: Vec::new(),
            state: Vec::new(),
            size_cap: None,
            size_causes: Vec::new(),
            has_changed: false,
        }
    }

    /// Runs `work` with an interpreter that sees the current values, bindings and state.
    fn compute<T>(&self, work: impl FnOnce(&mut Interpreter) -> Option<T>) -> Option<T> {
        let mut interpreter = Interpreter::new(&self.program, Some(self.budget));
        let value = |binding: &Binding| match binding {
            Binding::Value(data) => data.clone(),
            Binding::Part(part) => self.get(part).into_owned(),
        };
        interpreter.locals = self.bindings.iter().map(value).collect();
        interpreter.state.clone_from(&self.state);
        work(&mut interpreter)
    }

    pub(super) fn value(&self, expression: &Expr) -> Option<Data> {
        self.compute(|interpreter| interpreter.value(expression).ok())
    }

    pub(super) fn holds(&self, condition: &Expr) -> bool {
        self.value(condition).is_some_and(|truth| truth.all_numbers(&mut |number| number != 0))
    }

    pub(super) fn get(&self, part: &InputPart) -> Cow<'_, Data> {
        let whole = &self.program.constants[self.template.inputs[part.input].slot];
        whole.element(part.path.iter().copied()).expect("a part lies within its input")
    }

    pub(super) fn form(&self, part: &InputPart) -> &Form {
        part.path.iter().fold(&self.forms[part.input], |form, &index| form.part(index))
    }

    /// Returns the index of its first number among all the numbers of its input.
    pub(super) fn offset(&self, part: &InputPart) -> usize {
        let mut outer = part.ancestor(0);
        let mut offset = 0;
        for &index in &part.path {
            let array = self.get(&outer);
            let mut before = array.items().unwrap_or_default().iter().take(index);
            offset += match self.form(&outer) {
                form if matches!(form, Form::Tuple(_)) || form.part(0).is_ragged() => {
                    before.map(|item| item.size()).sum()
                }
                _ => before.next().map_or(0, |item| item.size() * index),
            };
            outer.path.push(index);
        }
        offset
    }

    pub(super) fn set(&mut self, part: &InputPart, data: Data) {
        let mut target = &mut self.program.constants[self.template.inputs[part.input].slot];
        for &index in &part.path {
            let Some(items) = target.items_mut() else { return };
            target = &mut items[index];
        }
        self.has_changed |= *target != data;
        *target = data;
    }

    /// Returns the part of an input that `expression` names, if that may be changed.
    pub(super) fn as_part(&self, expression: &Expr) -> Option<InputPart> {
        match &expression.kind {
            Kind::Global(slot, _) => {
                let inputs = &self.template.inputs[..self.forms.len()];
                let input = inputs.iter().position(|input| input.slot == *slot)?;
                (self.frozen & only(input) == 0).then_some(InputPart { input, path: Vec::new() })
            }
            Kind::Variable(Root::Local(local)) => match self.bindings.get(*local)? {
                Binding::Part(part) => Some(part.clone()),
                Binding::Value(_) => None,
            },
            &Kind::Part { ref row, index, len } => {
                let row = self.as_part(row)?;
                (self.get(&row).items()?.len() == len).then(|| row.element(index))
            }
            Kind::Index(array, indices) => {
                let mut part = self.as_part(array)?;
                for (index, _) in self.compute(|interpreter| interpreter.indices(indices).ok())? {
                    self.get(&part).items()?.get(index as usize)?;
                    part.path.push(index as usize);
                }
                Some(part)
            }
            _ => None,
        }
    }

    fn position(&self, array: &InputPart, value: &Data) -> Option<usize> {
        self.get(array).items()?.iter().position(|item| *item == *value)
    }

    /// Sets a value. In a permutation, the old value moves to where the new one was.
    pub(super) fn assign(&mut self, part: &InputPart, value: Data) {
        if let Some(outer) = part.parent()
            && let Form::List { style: Style::Permutation, .. } = self.form(&outer)
            && let Some(holder) = self.position(&outer, &value)
        {
            self.set(&outer.element(holder), self.get(part).into_owned());
        }
        self.set(part, value);
    }

    /// Returns the numbers that `expression` reads, leaving out arrays of more than `max` numbers.
    pub(super) fn numbers_read(&self, expression: &Expr, max: usize) -> Vec<InputPart> {
        let Some(part) = self.as_part(expression) else {
            let in_child = |child| with_stack(|| self.numbers_read(child, max));
            return expression.children().into_iter().flat_map(in_child).collect();
        };
        let (mut numbers, mut stack) = (Vec::new(), vec![part]);
        while let Some(part) = stack.pop() {
            match self.get(&part).items() {
                None => numbers.push(part),
                Some(_) if self.get(&part).size() > max => {}
                Some(items) => stack.extend((0..items.len()).rev().map(|i| part.element(i))),
            }
        }
        numbers
    }

    /// Returns the bindings that a comprehension's variable takes in turn.
    pub(super) fn bindings(&self, range: &Range) -> Option<Vec<Binding>> {
        if let Range::Items(array) = range
            && let Some(array) = self.as_part(array)
        {
            let len = self.get(&array).items()?.len();
            return Some((0..len).map(|index| Binding::Part(array.element(index))).collect());
        }
        self.compute(|it| {
            Some(it.items(range).ok()?.take(MAX_ELEMENTS).map(Binding::Value).collect())
        })
    }

    /// Runs `work` with one more comprehension variable bound.
    pub(super) fn bind<T>(&mut self, to: Binding, work: impl FnOnce(&mut Self) -> T) -> T {
        self.bindings.push(to);
        let result = work(self);
        self.bindings.pop();
        result
    }

    /// Records that the input of `part`, which has `count` rows, can have only `max`.
    pub(super) fn cap_size(&mut self, part: &InputPart, max: usize, count: usize) {
        if let Some(size) = self.template.length_of(part.input)
            && self.program.constants[self.template.inputs[size].slot] == Data::Number(count as i64)
        {
            self.size_cap = Some((size, max as i64));
        }
    }
}

impl InputPart {
    /// Returns the array that the first `depth` indices lead to.
    pub(super) fn ancestor(&self, depth: usize) -> Self {
        Self { input: self.input, path: self.path[..depth].to_vec() }
    }

    pub(super) fn element(&self, index: usize) -> Self {
        Self { input: self.input, path: [&self.path[..], &[index]].concat() }
    }

    pub(super) fn parent(&self) -> Option<Self> {
        Some(self.ancestor(self.path.len().checked_sub(1)?))
    }
}
