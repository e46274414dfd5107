//! From a template to a program: its constants are computed, its state is sized and its moves are
//! listed, within the limits on each.

use std::collections::HashMap;
use std::sync::Arc;

use super::data::{Data, Elements, MAX_ELEMENTS};
use super::diagnostic::{Fault, Span};
use super::interpret::messages::WANTS_GRID;
use super::interpret::{Accelerate, Exit, Interpreter, MEMORY_CHECK_INTERVAL};
use super::program::{Expr, Kind, Moves, Program, Rows, Schema, Variable};
use super::template::{Element, Interval, StateItem, Template, ValueItem, ValueKind};
use crate::base::Budget;

const MAX_MOVES: usize = 1_000_000;
const MAX_STATE_BITS: usize = 4096;
/// The most numbers in all the constants and move arguments of a file.
const MAX_NUMBERS: usize = 1 << 26;

type Computed<T> = Result<T, Box<Fault>>;

impl Template {
    /// A program with only the constants that no input affects, and no state or moves yet.
    pub(crate) fn base(
        &self,
        given: &HashMap<String, Data>,
        accelerate: Accelerate,
        budget: &Budget,
    ) -> Computed<Program> {
        let mut program = Program {
            defined: self.defined.clone(),
            constants: vec![Data::Number(0); self.constants],
            variables: Vec::new(),
            moves: Arc::default(),
            numbers: 0,
            bytes: 0,
        };
        for item in self.values.iter().filter(|item| item.uses == 0) {
            if !program.run_item(item, given, accelerate, budget)? {
                return Err(item.span.fault("this does not hold").help("check the parameters"));
            }
        }
        Ok(program)
    }

    /// Adds the state and the moves to a program that has its constants, or shares `similar`'s
    /// moves.
    pub(crate) fn complete(
        &self,
        mut program: Program,
        similar: Option<&Program>,
        budget: &Budget,
    ) -> Computed<Program> {
        let mut state_bits = 0;
        for item in &self.states {
            program.variables.push(program.variable(item, &mut state_bits, budget)?);
        }
        if let Some(similar) = similar {
            program.moves = similar.moves.clone();
            return Ok(program);
        }
        let mut all = Vec::new();
        let (mut listed, mut numbered) = (0, 0usize);
        for schema in &self.moves {
            let moves = program.list_moves(schema, MAX_MOVES - listed, budget)?;
            listed += moves.choices.len();
            numbered = numbered.saturating_add(moves.count());
            if numbered > MAX_ELEMENTS {
                let message = format!("one state could have over {MAX_ELEMENTS} moves");
                return Err(schema.span.fault(message));
            }
            all.push(moves);
        }
        program.moves = all.into();
        Ok(program)
    }
}

impl Program {
    /// Runs code that needs no search, with the variables so far at their declared values.
    pub(crate) fn compute<T>(
        &self,
        budget: &Budget,
        work: impl FnOnce(&mut Interpreter) -> Result<T, Exit>,
    ) -> Computed<T> {
        let mut interpreter = Interpreter::new(self, Some(budget));
        interpreter.state = self.declared_state();
        work(&mut interpreter).map_err(|exit| match exit {
            Exit::Fault(fault) => fault,
            Exit::Stopped(reason) => reason.into(),
            _ => unreachable!("a constant changes no state, and is never refused"),
        })
    }

    pub(crate) fn value(&self, expression: &Expr, budget: &Budget) -> Computed<Data> {
        self.compute(budget, |interpreter| interpreter.value(expression))
    }

    pub(crate) fn number(&self, expression: &Expr, budget: &Budget) -> Computed<i64> {
        match expression.kind {
            Kind::Constant(Data::Number(number), _) => Ok(number),
            _ => self.compute(budget, |interpreter| interpreter.number(expression)),
        }
    }

    /// The interval's first and last value. It is empty if the first is greater.
    pub(crate) fn interval(&self, interval: &Interval, budget: &Budget) -> Computed<(i64, i64)> {
        let low = self.number(&interval.low, budget)?;
        let high = self.number(&interval.end, budget)?.checked_sub((!interval.is_inclusive).into());
        Ok(high.map_or((1, 0), |high| (low, high)))
    }

    pub(crate) fn length(&self, length: &Expr, least: i64, budget: &Budget) -> Computed<usize> {
        let len = self.number(length, budget)?;
        if len < least {
            return Err(length
                .span
                .fault(format!("the length is {len}, and must be {least} or more")));
        }
        Ok(usize::try_from(len).unwrap_or(usize::MAX))
    }

    /// Computes a constant, or says whether an `assume` holds.
    pub(crate) fn run_item(
        &mut self,
        item: &ValueItem,
        given: &HashMap<String, Data>,
        accelerate: Accelerate,
        budget: &Budget,
    ) -> Computed<bool> {
        let (slot, parameter, value) = match &item.kind {
            ValueKind::Constant { slot, parameter, value } => (*slot, parameter, value),
            ValueKind::Assume(claim) => {
                return Ok(self.compute(budget, |it| it.accelerate(accelerate).number(claim))? != 0);
            }
            ValueKind::Input(_) => return Ok(true),
        };
        let data = match (parameter.as_ref().and_then(|name| given.get(name)), value) {
            (Some(given), _) => given.clone(),
            (None, Some(value)) => {
                self.compute(budget, |it| it.accelerate(accelerate).value(value))?
            }
            (None, None) => {
                return Err(item.span.unset("parameter", parameter.as_deref().unwrap_or("")));
            }
        };
        self.set(slot, data, item.span, budget)?;
        Ok(true)
    }

    pub(crate) fn set(
        &mut self,
        slot: usize,
        data: Data,
        span: Span,
        budget: &Budget,
    ) -> Computed<()> {
        let numbers = data.size();
        self.bytes += data.bytes();
        self.constants[slot] = data;
        self.account_for(numbers, span, budget)
    }

    fn account_for(&mut self, numbers: usize, span: Span, budget: &Budget) -> Computed<()> {
        self.numbers += numbers;
        budget.poll(0)?;
        budget.check_bytes(self.bytes)?;
        if self.numbers > MAX_NUMBERS {
            return Err(span.fault(format!("the constants hold over {MAX_NUMBERS} numbers in all")));
        }
        Ok(())
    }

    fn variable(
        &self,
        item: &StateItem,
        state_bits: &mut usize,
        budget: &Budget,
    ) -> Computed<Variable> {
        let shape =
            item.lengths.iter().map(|it| self.length(it, 0, budget)).collect::<Computed<_>>()?;
        let mut variable = Variable {
            name: item.name.clone(),
            shape,
            low: 0,
            high: 0,
            axes: Vec::new(),
            names: None,
            is_permutation: false,
            initial: Data::Number(0),
        };
        self.set_type(&mut variable, &item.element, budget)?;
        let widest =
            (0..variable.axes.len().max(1)).map(|axis| variable.bits(axis)).fold(1, u32::max);
        let lengths = variable.shape.iter().map(|&len| len.max(1));
        let bits = lengths.fold(widest as usize, usize::saturating_mul);
        *state_bits = state_bits.saturating_add(bits);
        if *state_bits > MAX_STATE_BITS {
            let fault = item.span.fault(format!("the state takes more than {MAX_STATE_BITS} bits"));
            return Err(fault.help("declare values that never change with `const`"));
        }
        let width = if variable.is_permutation { variable.high + 1 } else { 1 };
        variable.initial =
            Data::shaped(&variable.shape, &mut (0..).map(|index| variable.low + index % width));
        if let Some(given) = &item.initial {
            let initial = self.value(given, budget)?;
            let invalid = |why| given.span.fault(format!("the start value {why}"));
            variable.check(&initial).map_err(invalid)?;
            variable.initial = initial;
        }
        Ok(variable)
    }

    fn set_type(
        &self,
        variable: &mut Variable,
        element: &Element,
        budget: &Budget,
    ) -> Computed<()> {
        match element {
            Element::Number(interval) => {
                (variable.low, variable.high) = self.interval(interval, budget)?;
                if variable.low > variable.high {
                    let low = self.number(&interval.low, budget)?;
                    let end = self.number(&interval.end, budget)?;
                    let span = interval.low.span.to(interval.end.span);
                    let fault = span.fault(format!("the range from {low} to {end} is empty"));
                    return Err(fault.help("`A..B` leaves out B, and `A..=B` includes it"));
                }
            }
            Element::Enum(names) => {
                variable.high = names.len() as i64 - 1;
                variable.names = Some(names.clone());
            }
            Element::Permutation(length) => {
                let length = self.length(length, 1, budget)?;
                variable.shape.push(length);
                variable.high = length as i64 - 1;
                variable.is_permutation = true;
            }
            Element::Cell(grid) => {
                let axes =
                    self.value(grid, budget)?.axes().ok_or_else(|| grid.span.fault(WANTS_GRID))?;
                if axes.contains(&0) {
                    return Err(grid.span.fault("this array has no cells"));
                }
                variable.high = axes.iter().max().map_or(0, |&len| len as i64 - 1);
                if axes.len() > 1 {
                    variable.shape.push(axes.len());
                    variable.axes = axes.into_iter().map(|len| len as i64 - 1).collect();
                }
            }
        }
        Ok(())
    }

    /// Lists the moves of `schema`, and fails if there are more than `max_moves`.
    fn list_moves(
        &mut self,
        schema: &Arc<Schema>,
        max_moves: usize,
        budget: &Budget,
    ) -> Computed<Moves> {
        let mut choices: Vec<Box<[Data]>> = Vec::new();
        let mut numbers = 0;
        self.compute(budget, |interpreter| {
            interpreter.each_choice(schema, &mut |arguments| {
                numbers += arguments.len();
                choices.push(arguments.into());
                if choices.len().is_multiple_of(MEMORY_CHECK_INTERVAL) {
                    let bytes = self.bytes + (numbers + 2 * choices.len()) * size_of::<Data>();
                    budget.check_bytes(bytes).map_err(Exit::Stopped)?;
                }
                if choices.len() > max_moves || numbers > MAX_NUMBERS {
                    let message = "there are over a million moves once parameters are expanded";
                    let help = "split the choice into several moves";
                    return Err(schema.span.fault(message).help(help).into());
                }
                Ok(())
            })
        })?;
        self.bytes += (numbers + 2 * choices.len()) * size_of::<Data>();
        let mut rows = Vec::new();
        let mut sample = choices.first().map_or(Vec::new(), |first| first.to_vec());
        for &parameter in schema.picked.iter().filter(|_| !choices.is_empty()) {
            let picked = self.rows(schema, &sample[..parameter], budget)?;
            let elements = picked.elements.items().unwrap_or_default();
            numbers += elements.len();
            self.bytes += picked.firsts.bytes() + picked.ends.bytes();
            if let Elements::Listed(listed) = elements {
                self.bytes += size_of_val(listed);
            }
            sample[parameter] = elements.values().next().unwrap_or(Data::Number(0));
            rows.push(picked);
        }
        self.account_for(numbers, schema.span, budget)?;
        let costs_one = schema.opens.is_none()
            && schema.cost.as_ref().is_none_or(|cost| match &cost.kind {
                Kind::Constant(data, _) => *data == Data::Number(1),
                Kind::Global(slot, _) => self.constants[*slot] == Data::Number(1),
                _ => false,
            });
        Ok(Moves { schema: schema.clone(), choices, rows, costs_one })
    }

    /// The rows of the parameter that follows `before`.
    fn rows(&self, schema: &Schema, before: &[Data], budget: &Budget) -> Computed<Rows> {
        let (array, indices) = schema.row(before.len());
        // An index may be a cell, which stands for several.
        let counted = self.compute(budget, |it| it.indices_with(indices, before));
        let depth = counted.map_or(indices.len(), |all| all.len());
        let whole = self.value(array, budget)?;
        let mut flattened = Flattened::default();
        let [firsts, ends] = (whole.items().and_then(|rows| flattened.add(rows, depth)))
            .ok_or_else(|| array.span.fault("this array has no rows to choose from"))?;
        let elements = Data::concat(&flattened.runs).map_err(|why| array.span.fault(why))?;
        Ok(Rows { elements, firsts, ends, longest: flattened.longest })
    }
}

/// Rows that are put end to end.
#[derive(Default)]
struct Flattened<'a> {
    /// The rows, of which those that are adjacent in memory are joined.
    runs: Vec<Elements<'a>>,
    len: usize,
    longest: usize,
}

impl<'a> Flattened<'a> {
    /// Appends the rows that lie `depth` levels down, and gives where each starts and ends.
    fn add(&mut self, rows: Elements<'a>, depth: usize) -> Option<[Data; 2]> {
        match depth {
            0 => Some([self.len as i64, self.add_row(rows)].map(Data::Number)),
            1 => {
                let mut bounds = Vec::with_capacity(rows.len() + 1);
                bounds.push(self.len as i64);
                for index in 0..rows.len() {
                    bounds.push(self.add_row(rows.row(index)?));
                }
                Some(
                    [&bounds[..rows.len()], &bounds[1..]]
                        .map(|it| Data::numbers(it.iter().copied())),
                )
            }
            _ => {
                let (mut firsts, mut ends) = (Vec::new(), Vec::new());
                for index in 0..rows.len() {
                    let [first, end] = self.add(rows.row(index)?, depth - 1)?;
                    firsts.push(first);
                    ends.push(end);
                }
                Some([Data::array(firsts).ok()?, Data::array(ends).ok()?])
            }
        }
    }

    /// Returns where the row ends.
    fn add_row(&mut self, row: Elements<'a>) -> i64 {
        match self.runs.last_mut() {
            _ if row.is_empty() => {}
            Some(last) if let Some(joined) = last.join(row) => *last = joined,
            _ => self.runs.push(row),
        }
        self.longest = self.longest.max(row.len());
        self.len += row.len();
        self.len as i64
    }
}
