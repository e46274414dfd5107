//! `output` and `show`: printing, and the questions that are put to the search.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::arrays::position_of;
use super::interpreter::{Among, DistanceTable, Interpreter, MAX_STEPS, Printout, Results};
use super::printing::write_value;
use super::{Ran, messages};
use crate::rules::language::{Block, Builtin, Data, Expr, Kind, Question, Root, Span};

impl<'a> Interpreter<'a> {
    /// What `block` prints: the `output` with its `results`, or `show` in a `state`.
    pub(crate) fn printed(
        &mut self,
        block: &Block,
        state: &[Data],
        results: Option<&'a dyn Results>,
    ) -> Ran<String> {
        self.begin(state, &[], Some(if results.is_some() { "`output`" } else { "`show`" }));
        self.printout = Some(Box::new(Printout { results, ..Printout::default() }));
        self.block(block)?;
        Ok(self.take_text())
    }

    /// Removes and returns what has been printed.
    pub(super) fn take_text(&mut self) -> String {
        std::mem::take(&mut self.printout().text)
    }

    /// What has been printed.
    pub(crate) fn text(&mut self) -> &mut String {
        &mut self.printout().text
    }

    pub(super) fn is_in_output(&self) -> bool {
        self.printout.as_ref().is_some_and(|printout| printout.results.is_some())
    }

    fn printout(&mut self) -> &mut Printout<'a> {
        self.printout.get_or_insert_default()
    }

    fn results(&mut self) -> &'a dyn Results {
        self.printout().results.expect("only `output` asks")
    }

    pub(super) fn print(&mut self, arguments: &[Expr], is_line: bool) -> Ran<()> {
        let separator = if is_line { " " } else { "" };
        for (index, argument) in arguments.iter().enumerate() {
            if index > 0 {
                self.text().push_str(separator);
            }
            self.print_one(argument, separator)?;
        }
        if is_line {
            self.text().push('\n');
        }
        let elements = self.printout().text.len() / 8;
        self.check_memory(elements)
    }

    pub(super) fn print_one(&mut self, mut argument: &Expr, separator: &str) -> Ran<()> {
        while let Kind::Choice(parts) = &argument.kind {
            argument = &parts[if self.number(&parts[0])? != 0 { 1 } else { 2 }];
        }
        if let Kind::Ask(Question::Plan, _) = argument.kind {
            let (results, mut count) = (self.results(), 0);
            results.each_move(&mut |name| {
                self.text().extend([if count > 0 { separator } else { "" }, name]);
                count += 1;
            })?;
            return self.spend(count, argument.span);
        }
        let data = self.value(argument)?;
        self.spend(data.size(), argument.span)?;
        let is_text = matches!(argument.kind, Kind::Text(_) | Kind::Builtin(Builtin::Text, _));
        write_value(self.text(), &data, is_text);
        Ok(())
    }

    pub(super) fn ask(&mut self, question: Question, arguments: &[Expr], span: Span) -> Ran<Data> {
        let items = match question {
            Question::Distance => {
                return self.distance(&arguments[0], &arguments[1]).map(Data::Number);
            }
            Question::Plan => {
                let mut names = Vec::new();
                self.results().each_move(&mut |name| names.push(Data::codes(name)))?;
                names
            }
            Question::Path
                if let Kind::Variable(Root::State(variable)) = arguments[0].kind
                    && let Some(values) = self.results().path_of(variable)? =>
            {
                return Ok(values);
            }
            Question::Path => {
                let mut values = Vec::new();
                self.in_each_state(Among::Plan, &arguments[0], |_, value| values.push(value))?;
                values
            }
            Question::OnBest => {
                let mut values = BTreeSet::new();
                self.in_each_state(Among::BestPlans, &arguments[0], |_, value| {
                    _ = values.insert(value)
                })?;
                values.into_iter().collect()
            }
            _ => {
                let too_many =
                    || span.fault("the number of plans is infinite, or too large for 64 bits");
                let number = match arguments {
                    [modulus] => {
                        let modulus = self.at_least(1, modulus, "the modulus")?;
                        self.results().ways_modulo(modulus)?
                    }
                    _ => self.results().number(question)?,
                };
                return Ok(Data::Number(number.ok_or_else(too_many)?));
            }
        };
        Ok(Data::array(items).map_err(|why| span.fault(why))?)
    }

    /// The table for a `distance` of this expression, if one has been made.
    pub(crate) fn distance_table(&self, of: &Expr) -> Option<&DistanceTable> {
        self.printout.as_ref()?.tables.get(&of.span.start)?.as_ref()
    }

    /// Makes the table if `of` is a state variable, or a list of some that are single numbers.
    fn new_distance_table(&mut self, of: &Expr) -> Ran<Option<DistanceTable>> {
        let declared = &self.program.variables;
        let number_of = |part: &Expr| match part.kind {
            Kind::Variable(Root::State(number)) => Some(number),
            _ => None,
        };
        let variables = match &of.kind {
            Kind::List(parts) => {
                let is_single = |&number: &usize| declared[number].shape.is_empty();
                parts.iter().map(|part| number_of(part).filter(is_single)).collect()
            }
            _ => number_of(of).map(|number| vec![number]),
        };
        let Some(variables) = variables else { return Ok(None) };
        let Some(costs) = self.results().least_costs(&variables)? else { return Ok(None) };
        let sample = match of.kind {
            Kind::List(_) => Data::numbers(variables.iter().map(|_| 0)),
            _ => declared[variables[0]].initial.clone(),
        };
        let ranges =
            |&number: &usize| (0..declared[number].len()).map(move |it| declared[number].range(it));
        Ok(Some(DistanceTable {
            costs,
            ranges: variables.iter().flat_map(ranges).collect(),
            sample,
        }))
    }

    fn distance(&mut self, of: &Expr, value: &Expr) -> Ran<i64> {
        let wanted = self.value(value)?;
        if !self.printout().tables.contains_key(&of.span.start) {
            let table = self.new_distance_table(of)?;
            self.printout().tables.insert(of.span.start, table);
        }
        if let Some(table) = self.distance_table(of).filter(|it| it.sample.has_shape_of(&wanted)) {
            let offset = |(number, range): (i64, &(i64, i64))| {
                number.checked_sub(range.0).map_or(usize::MAX, position_of)
            };
            let cost =
                table.costs.element(wanted.flat().into_iter().zip(&table.ranges).map(offset));
            return Ok(cost.and_then(|cost| cost.number()).unwrap_or(-1));
        }
        if let Kind::Variable(Root::State(variable)) = of.kind
            && wanted.has_shape_of(&self.program.variables[variable].initial)
            && let Some(distance) = self.results().distance(variable, &wanted)?
        {
            return Ok(distance);
        }
        let mut locals = Vec::new();
        of.any(&mut |kind| {
            if let Kind::Variable(Root::Local(index)) = kind {
                locals.extend(self.locals.get(self.frame + index).cloned());
            }
            false
        });
        let site = of.span.start;
        if self.printout().distances.get(&site).is_none_or(|known| known.0 != locals) {
            let mut least = HashMap::default();
            self.in_each_state(Among::Reached, of, |cost, value| {
                _ = least.entry(value).or_insert(cost)
            })?;
            self.printout().distances.insert(site, (locals, least));
        }
        let least = &self.printout().distances[&site].1;
        if let Some(sample) = least.keys().next().filter(|sample| sample.depth() != wanted.depth())
        {
            let message = messages::mismatch(&sample.describe(), &wanted.describe());
            return Err(value.span.fault(message).into());
        }
        Ok(least.get(&wanted).map_or(-1, |&cost| cost as i64))
    }

    /// Evaluates `of` in each state, with a separate step limit for each.
    fn in_each_state(
        &mut self,
        among: Among,
        of: &Expr,
        mut visit: impl FnMut(u64, Data),
    ) -> Ran<()> {
        let (steps_left, accelerator) = (self.steps_left(), self.accelerator.take());
        let outer = std::mem::take(&mut self.state);
        self.results().each_state(among, &mut |cost, state| {
            self.state = state;
            self.step_limit = self.steps + MAX_STEPS;
            self.spend(1, of.span)?;
            visit(cost, self.value(of)?);
            Ok(())
        })?;
        (self.state, self.accelerator) = (outer, accelerator);
        self.step_limit = self.steps + steps_left;
        Ok(())
    }
}
