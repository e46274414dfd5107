//! `output` and `show`: printing, and the questions that are put to the search.

use std::collections::BTreeSet;
use std::fmt::Write;

use foldhash::HashMap;

use super::{Data, Exit, Interpreter, MAX_STEPS, Ran};
use crate::Error;
use crate::rules::language::diagnostic::Span;
use crate::rules::language::input::character;
use crate::rules::language::program::{Block, Builtin, Expr, Kind, Question, Root};

/// Which states a question is about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    /// In order.
    Plan,
    BestPlans,
    /// From the cheapest up.
    Reached,
}

/// The searches of one case. Each is run when it is first asked for.
pub(crate) trait Results {
    /// The answer to a question that takes no arguments and gives a number; `None` if it is too large.
    fn number(&self, question: Question) -> Result<Option<i64>, Error>;
    fn plan(&self) -> Result<Vec<String>, Error>;
    /// Gives `visit` each state. Only reached ones come with their costs.
    fn each_state(&self, among: Among, visit: &mut dyn FnMut(u64, Vec<Data>) -> Ran<()>)
    -> Ran<()>;
    /// `distance` for one of the state's variables, if there is a quick way to it.
    fn distance(&self, variable: usize, value: &Data) -> Result<Option<i64>, Error>;
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// The least cost of each value of an expression, while the locals in it have these values.
type Distances = (Vec<Data>, HashMap<Data, u64>);

#[derive(Default)]
pub(super) struct Page<'a> {
    text: String,
    results: Option<&'a dyn Results>,
    /// By the place of each `distance` in the file.
    distances: HashMap<u32, Distances>,
}

impl<'a> Interpreter<'a> {
    /// What `block` prints: the `output` with its `results`, or `show` in a `state`.
    pub(crate) fn printed(
        &mut self,
        block: &Block,
        state: &[Data],
        results: Option<&'a dyn Results>,
    ) -> Ran<String> {
        self.begin(state, &[], Some(if results.is_some() { "`output`" } else { "`show`" }));
        self.page = Some(Box::new(Page { results, ..Page::default() }));
        self.block(block)?;
        Ok(self.take_text())
    }

    /// Removes and returns what has been printed.
    pub(super) fn take_text(&mut self) -> String {
        std::mem::take(&mut self.page().text)
    }

    pub(super) fn push_text(&mut self, text: &str) {
        self.page().text.push_str(text);
    }

    pub(super) fn is_in_output(&self) -> bool {
        self.page.as_ref().is_some_and(|page| page.results.is_some())
    }

    fn page(&mut self) -> &mut Page<'a> {
        self.page.get_or_insert_default()
    }

    fn results(&mut self) -> &'a dyn Results {
        self.page().results.expect("only `output` asks")
    }

    pub(super) fn print(&mut self, arguments: &[Expr], is_line: bool) -> Ran<()> {
        let gap = if is_line { " " } else { "" };
        for (place, argument) in arguments.iter().enumerate() {
            if place > 0 {
                self.page().text.push_str(gap);
            }
            self.print_one(argument, gap)?;
        }
        if is_line {
            self.page().text.push('\n');
        }
        let elements = self.page().text.len() / 8;
        self.make_room(elements)
    }

    pub(super) fn print_one(&mut self, mut argument: &Expr, gap: &str) -> Ran<()> {
        while let Kind::Choice(parts) = &argument.kind {
            argument = &parts[if self.number(&parts[0])? != 0 { 1 } else { 2 }];
        }
        if let Kind::Ask(Question::Plan, _) = argument.kind {
            let plan = self.results().plan()?;
            self.page().text.push_str(&plan.join(gap));
            return self.spend(plan.len(), argument.span);
        }
        let data = self.value(argument)?;
        self.spend(data.size(), argument.span)?;
        let is_text = matches!(argument.kind, Kind::Text(_) | Kind::Builtin(Builtin::Text, _));
        spell(&mut self.page().text, &data, is_text);
        Ok(())
    }

    pub(super) fn ask(&mut self, question: Question, arguments: &[Expr], span: Span) -> Ran<Data> {
        let items = match question {
            Question::Distance => {
                return self.distance(&arguments[0], &arguments[1]).map(Data::Number);
            }
            Question::Plan => self.results().plan()?.iter().map(|name| Data::codes(name)).collect(),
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
                let too_many = || span.fault("the plans are too many for 64 bits, or endless");
                return Ok(Data::Number(self.results().number(question)?.ok_or_else(too_many)?));
            }
        };
        Ok(Data::array(items).map_err(|why| span.fault(why))?)
    }

    fn distance(&mut self, of: &Expr, value: &Expr) -> Ran<i64> {
        let wanted = self.value(value)?;
        if let Kind::Variable(Root::State(variable)) = of.kind
            && wanted.has_shape_of(&self.program.variables[variable].initial)
            && let Some(distance) = self.results().distance(variable, &wanted)?
        {
            return Ok(distance);
        }
        let mut locals = Vec::new();
        of.any(&mut |kind| {
            if let Kind::Variable(Root::Local(place)) = kind {
                locals.extend(self.locals.get(self.frame + place).cloned());
            }
            false
        });
        let site = of.span.start;
        if self.page().distances.get(&site).is_none_or(|known| known.0 != locals) {
            let mut least = HashMap::default();
            self.in_each_state(Among::Reached, of, |cost, value| {
                _ = least.entry(value).or_insert(cost)
            })?;
            self.page().distances.insert(site, (locals, least));
        }
        let least = &self.page().distances[&site].1;
        if let Some(sample) = least.keys().next().filter(|sample| sample.depth() != wanted.depth())
        {
            return Err(value
                .span
                .fault(super::operations::mismatch(&sample.describe(), &wanted.describe()))
                .into());
        }
        Ok(least.get(&wanted).map_or(-1, |&cost| cost as i64))
    }

    /// Each state has a limit on steps of its own.
    fn in_each_state(
        &mut self,
        among: Among,
        of: &Expr,
        mut visit: impl FnMut(u64, Data),
    ) -> Ran<()> {
        let steps_left = self.deadline - self.steps;
        let outer = std::mem::take(&mut self.state);
        self.results().each_state(among, &mut |cost, state| {
            self.state = state;
            self.deadline = self.steps + MAX_STEPS;
            self.spend(1, of.span)?;
            visit(cost, self.value(of)?);
            Ok(())
        })?;
        self.state = outer;
        self.deadline = self.steps + steps_left;
        Ok(())
    }
}

/// Numbers between spaces, or codes as characters, with a row a line.
pub(super) fn spell(text: &mut String, data: &Data, is_text: bool) {
    let items = match data {
        &Data::Number(code) if is_text => return text.push(character(code)),
        Data::Number(number) => return write!(text, "{number}").unwrap_or_default(),
        Data::Array(array) => &array.items,
    };
    let gap = match data.depth() {
        1 if is_text => "",
        1 => " ",
        _ => "\n",
    };
    for (place, item) in items.iter().enumerate() {
        if place > 0 {
            text.push_str(gap);
        }
        spell(text, item, is_text);
    }
}
