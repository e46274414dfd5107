//! Running moves and formulas, and listing the arguments that a move or a start can have.

use std::borrow::Cow;

use super::expressions::element;
use super::{Exit, Interpreter, Ran};
use crate::base::Timetable;
use crate::rules::language::{
    Data, Expr, Kind, Moves, Root, Schema, Span, Value, character, move_text,
};

/// A move's number among those of its schema, and its arguments.
type Choice = (usize, Vec<Data>);

impl Interpreter<'_> {
    /// Runs a move in `before`, leaves its result in [`state`](Self::state), and returns its cost
    /// and when it is open.
    pub(crate) fn run_move(
        &mut self,
        schema: &Schema,
        arguments: &[Data],
        before: &[Data],
    ) -> Ran<(u64, Timetable)> {
        self.begin(before, arguments, None);
        self.spend(1, schema.span)?;
        self.block(&schema.body)?;
        for (variable, data) in self.program.variables.iter().zip(&self.state) {
            if !variable.is_arranged(data) {
                let (name, data) = (&variable.name, data.brief());
                let message =
                    format!("`{name}` is no longer a permutation when this ends: it is {data}");
                let help = "move elements with `swap`, or assign the whole array at once";
                return Err(schema.span.fault(message).help(help).into());
            }
        }
        if schema.cost.is_none() && schema.opens.is_none() {
            return Ok((1, Timetable::ALWAYS));
        }
        let after = std::mem::take(&mut self.state);
        self.begin(before, arguments, Some("a cost"));
        let mut amount = |clause: &Option<Expr>, default, least, what| match clause {
            Some(clause) => self.at_least(least, clause, what),
            None => Ok(default),
        };
        let cost = amount(&schema.cost, 1, 0, "the cost")?;
        let opens = amount(&schema.opens, 0, 0, "the opening time")?;
        let period = amount(&schema.period, 1, 1, "the period")?;
        self.state = after;
        Ok((cost, Timetable { opens, period }))
    }

    /// The name that a move prints as, if it is made in `before`.
    pub(crate) fn move_name<'s>(
        &mut self,
        schema: &'s Schema,
        arguments: &[Data],
        before: &[Data],
    ) -> Ran<Cow<'s, str>> {
        let Some(printed) = &schema.printed else { return Ok(move_text(schema, arguments)) };
        self.begin(before, arguments, Some("a move's name"));
        let mut name = String::new();
        let parts = if let Kind::List(parts) = &printed.kind {
            &parts[..]
        } else {
            std::slice::from_ref(printed)
        };
        for part in parts {
            match (&part.kind, self.value(part)?) {
                (&Kind::Variable(Root::Local(parameter)), value)
                    if let Some(names) = &schema.names[parameter] =>
                {
                    name += &Value::from_data(&value, Some(names)).to_string();
                }
                (_, codes) => codes.each_number(|code| name.push(character(code))),
            }
        }
        Ok(name.into())
    }

    /// Computes an amount that messages call `what`, and fails if it is below `least`.
    pub(super) fn at_least(&mut self, least: i64, amount: &Expr, what: &str) -> Ran<u64> {
        let message = match self.number(amount)? {
            number if number >= least => return Ok(number as u64),
            number if least == 0 => format!("{what} is negative: {number}"),
            number => format!("{what} is {number}, and must be {least} or more"),
        };
        Err(amount.span.fault(message).into())
    }

    /// The value in `state` of the goal, the deadline or the estimate, which messages call `what`.
    pub(crate) fn formula(
        &mut self,
        formula: &Expr,
        what: &'static str,
        state: &[Data],
    ) -> Ran<i64> {
        self.begin(state, &[], Some(what));
        self.spend(1, formula.span)?;
        self.number(formula)
    }

    /// Calls `visit` with each choice of arguments, the last varying fastest. Picked ones are 0.
    pub(crate) fn each_choice(
        &mut self,
        schema: &Schema,
        visit: &mut dyn FnMut(&[Data]) -> Ran<()>,
    ) -> Ran<()> {
        let parameter = self.locals.len();
        let Some(range) = schema.ranges.get(parameter) else { return visit(&self.locals) };
        let items: &mut dyn Iterator<Item = Data> = match schema.picked.contains(&parameter) {
            true => &mut std::iter::once(Data::Number(0)),
            false => &mut self.items(range)?,
        };
        for item in items {
            self.spend(1, range.span())?;
            self.locals.push(item);
            self.each_choice(schema, visit)?;
            self.locals.pop();
        }
        Ok(())
    }

    pub(crate) fn indices_with(
        &mut self,
        indices: &[Expr],
        arguments: &[Data],
    ) -> Ran<Vec<(i64, Span)>> {
        arguments.clone_into(&mut self.locals);
        self.indices(indices)
    }

    /// The choices of moves with picked parameters in `state`, in order.
    pub(crate) fn picked_choices(&mut self, moves: &Moves, state: &[Data]) -> Ran<Vec<Choice>> {
        self.begin(state, &[], Some("a parameter's range"));
        let mut all = Vec::new();
        self.pick(moves, 0..moves.choices.len(), &mut Vec::new(), 0, &mut all)?;
        Ok(all)
    }

    /// Lists `choices`, for which the first of the picked parameters have the values `picks`.
    fn pick(
        &mut self,
        moves: &Moves,
        choices: std::ops::Range<usize>,
        picks: &mut Vec<Data>,
        offset: usize,
        all: &mut Vec<Choice>,
    ) -> Ran<()> {
        let arguments = |choice: usize, picks: &[Data]| {
            let mut arguments = moves.choices[choice].to_vec();
            for (&parameter, pick) in moves.schema.picked.iter().zip(picks) {
                arguments[parameter] = pick.clone();
            }
            arguments
        };
        let Some(rows) = moves.rows.get(picks.len()) else {
            let numbered = |choice| (choice * moves.span() + offset, arguments(choice, picks));
            all.extend(choices.map(numbered));
            return Ok(());
        };
        let parameter = moves.schema.picked[picks.len()];
        for run in moves.runs(choices, parameter) {
            let earlier = &arguments(run.start, picks)[..parameter];
            let indices = self.indices_with(moves.schema.row(parameter).1, earlier)?;
            let bound = |bounds| match *element(bounds, &indices)? {
                Data::Number(bound) => Ok(bound as usize),
                _ => Err(Exit::from(moves.schema.span.fault("these indices do not select a row"))),
            };
            let elements = rows.elements.items().unwrap_or_default();
            let row = elements.slice(bound(&rows.firsts)?..bound(&rows.ends)?);
            for (index, pick) in row.values().enumerate() {
                picks.push(pick);
                self.pick(moves, run.clone(), picks, offset * rows.longest + index, all)?;
                picks.pop();
            }
        }
        Ok(())
    }
}
