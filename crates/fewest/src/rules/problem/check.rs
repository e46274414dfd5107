//! Is this output right? Tokens are compared. Where the output holds a plan and differs from ours,
//! its plan is replayed. Only an `output` that does not print its plan step by step needs a search
//! among the cheapest plans, and only that search can give up.

use std::collections::HashSet;

use super::Problem;
use super::judge::{Judge, Judged};
use super::plan_search::{Match, PlanSearch};
use super::replay::Replay;
use super::searches::Searches;
use super::tokens::Tokens;
use crate::Error;
use crate::packed::solve::Path;
use crate::packed::solve::best_plans::BestPlans;
use crate::rules::compile::machine::Machine;
use crate::rules::compile::{Case, Rules, Text};
use crate::rules::language::diagnostic::plain;
use crate::rules::language::interpret::{Interpreter, Pattern, Piece, Steps};

/// What an output is.
#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// Right, in so many cases.
    Right(usize),
    /// Wrong, for this reason.
    Wrong(String),
    /// Too short, too long, or with a word where a number should be.
    Malformed(String),
    /// The checker gave up, for this reason. The output may be right.
    Undecided(String),
}

/// The text of one case that differs from ours, and holds a plan.
struct OtherPlan<'a> {
    judge: Judge<'a>,
    rules: &'a Rules,
    case: &'a Case,
    /// Counted from 1.
    number: usize,
    cost: u64,
    /// The length of our own output.
    usual_len: usize,
    tokens: &'a Tokens,
    start: usize,
    may_end: &'a (dyn Fn(usize) -> bool + Sync),
}

impl Problem {
    /// Checks `output` for an input that messages call `name`. An error is not the output's fault.
    #[doc(hidden)]
    pub fn check(&self, name: &str, text: &str, output: &str) -> Result<Verdict, Error> {
        let judge = Judge {
            problem: self,
            input: Text { name, text },
            budget: &self.limits.start(),
            explains: false,
        };
        let cases = judge.read(self.prepared.template.cases.as_ref())?;
        let tokens = Tokens::new(output);
        if cases.is_empty() && !tokens.is_end(Tokens::START) {
            return Ok(difference("", "", output, false));
        }
        judge.compare(&cases, &judge.all(cases.clone())?, &tokens)
    }
}

impl Judge<'_> {
    /// One right output of a case can be the start of another. So this is a depth-first search for
    /// the positions at which the cases start.
    fn compare(self, cases: &[Case], ours: &[Judged], tokens: &Tokens) -> Result<Verdict, Error> {
        let label = |place: usize| match cases.len() {
            1 => String::new(),
            _ => format!("case {}: ", place + 1),
        };
        let mut starts = vec![Tokens::START];
        // Each case with a position from which the rest of the text is not right.
        let mut dead_ends = HashSet::new();
        let mut furthest = (0, Tokens::START);
        let mut last_rules: Option<Rules> = None;
        while let Some(&start) = starts.last() {
            let place = starts.len() - 1;
            let Some(case) = cases.get(place) else { return Ok(Verdict::Right(cases.len())) };
            if place > furthest.0 {
                furthest = (place, start);
            }
            let is_dead_end = |at: usize| dead_ends.contains(&(place + 1, at));
            let may_end = |at: usize| match place + 1 == cases.len() {
                true => tokens.is_end(at),
                false => !(is_dead_end(at) || tokens.is_gap(at) && is_dead_end(at + 1)),
            };
            let Judged { output, cost, .. } = &ours[place];
            let found = match (tokens.after(start, output).filter(|&end| may_end(end)), *cost) {
                (Some(end), _) => Match::EndsAt(end),
                (None, Some(cost)) if self.asks().plan => {
                    let rules = last_rules.insert(self.rules_like(case, last_rules.as_ref())?);
                    let other = OtherPlan {
                        judge: self,
                        rules,
                        case,
                        number: place + 1,
                        cost,
                        usual_len: output.len(),
                        tokens,
                        start,
                        may_end: &may_end,
                    };
                    other.find()?
                }
                _ => Match::None,
            };
            match found {
                Match::EndsAt(end) => starts.push(end),
                Match::None => {
                    dead_ends.insert((place, start));
                    starts.pop();
                }
                Match::GaveUp => return Ok(Verdict::Undecided(label(place) + TOO_MANY_PLANS)),
            }
        }
        let (place, start) = furthest;
        Ok(difference(&label(place), &ours[place].output, tokens.rest(start), self.asks().plan))
    }

    /// The rules of `case`, with the code of `other` if the two have the same states and moves.
    fn rules_like(self, case: &Case, other: Option<&Rules>) -> Result<Rules, Error> {
        let space = |program| self.problem.prepared.space(program);
        let like = other.filter(|other| space(&other.0.program) == space(&case.program));
        self.rules(case.program.clone(), like.map(|like| &*like.0))
    }
}

const TOO_MANY_PLANS: &str = "the output cannot be replayed, and there are too many cheapest plans \
    to try each; in the rules, print `plan` or `path(…)` whole, or with a `for` over it";

impl OtherPlan<'_> {
    /// Searches that answer with `plan`.
    fn searches(&self, plan: Option<Path>) -> Searches<'_> {
        let mut searches =
            Searches::new(self.rules, self.number, self.judge.asks(), self.judge.budget);
        searches.path = plan.map_or_else(Default::default, |plan| Some(plan).into());
        searches
    }

    fn find(&self) -> Result<Match, Error> {
        let instance = &*self.rules.0;
        let Some(output) = &instance.program.defined.output else { return Ok(Match::None) };
        let searches = self.searches(Some(Path { cost: self.cost, ..Path::default() }));
        let pattern = Interpreter::new(&instance.program, Some(self.judge.budget))
            .pattern(&output.block, &searches)
            .map_err(|exit| exit.into_error(&instance.source, || "in `output`".into()))?;
        let Some(at) = self.tokens.after_pieces(self.start, &pattern.before) else {
            return Ok(Match::None);
        };
        if let Some(steps) = &pattern.steps {
            return self.replay(&pattern, steps, at);
        }
        let is_like_ours = pattern.before.iter().all(|piece| match piece {
            Piece::Text(_) => true,
            Piece::Length => instance.has_unit_costs,
            Piece::Count => false,
        });
        if pattern.is_whole && (is_like_ours || !(self.may_end)(at)) {
            return Ok(Match::None);
        }
        self.among(searches.best()?, &pattern, &|plan| plan)
    }

    /// Replays the steps whose text starts at `first`.
    fn replay(&self, pattern: &Pattern, steps: &Steps, first: usize) -> Result<Match, Error> {
        let Self { tokens, may_end, .. } = *self;
        let is_last = |at: usize| {
            let end = tokens.after_pieces(at, &pattern.after);
            end.is_some_and(|end| !pattern.is_whole || may_end(end))
        };
        let is_first = |at: usize| at == first || at + 1 == first && tokens.is_gap(at);
        let replay = Replay {
            instance: &self.rules.0,
            machine: &Machine::new(&self.rules.0),
            steps,
            tokens,
            may_stop: if steps.is_reversed() { &is_first } else { &is_last },
        };
        let from = |origins: &[usize]| match replay.plans(origins, self.cost, self.judge.budget)? {
            Some(plans) => self.among(&plans, pattern, &|plan| replay.without_cursors(plan)),
            None => Ok(Match::None),
        };
        if !steps.is_reversed() {
            return from(&[first]);
        }
        // The text of a backward plan may end anywhere, and mostly ends about where ours would.
        let near = tokens.len().min(first + 2 * self.usual_len);
        let ends = |range: std::ops::RangeInclusive<usize>| {
            range.filter(|&at| is_last(at)).collect::<Vec<_>>()
        };
        match from(&ends(first..=near))? {
            Match::None => from(&ends(near + 1..=tokens.len())),
            found => Ok(found),
        }
    }

    /// Runs the `output` on some of `plans`, after `convert`, until one matches or none can.
    fn among(
        &self,
        plans: &BestPlans,
        pattern: &Pattern,
        convert: &dyn Fn(Path) -> Path,
    ) -> Result<Match, Error> {
        let mut searches = self.searches(None);
        let mut print = |plan: Path| {
            self.judge.budget.poll(0)?;
            searches.path = Some(convert(plan)).into();
            self.judge.output(&self.rules.0.program, &searches, self.case.at)
        };
        let matches =
            |output: &str| self.tokens.after(self.start, output).filter(|&end| (self.may_end)(end));
        if pattern.is_fixed_by_length() && plans.have_one_length() {
            let output = plans.first().map(print).transpose()?;
            return Ok(output.and_then(|it| matches(&it)).map_or(Match::None, Match::EndsAt));
        }
        let theirs = self.tokens.rest(self.start);
        PlanSearch { plans, theirs, print: &mut print, matches: &matches }.run()
    }
}

/// Names the first token of `theirs` that is not that of `ours`.
fn difference(case: &str, ours: &str, theirs: &str, has_plan: bool) -> Verdict {
    let quoted =
        |token: &str| format!("`{}`", token.chars().map(plain).take(40).collect::<String>());
    let is_number =
        |token: &str| token.parse::<i64>().is_ok_and(|number| number.to_string() == token);
    let mut found = theirs.split_whitespace();
    let tokens = ours
        .lines()
        .zip(1..)
        .flat_map(|(text, line)| text.split_whitespace().zip(1..).map(move |it| (line, it)));
    for (line, (right, number)) in tokens {
        let place = format!("{case}line {line}, token {number}: expected {}", quoted(right));
        match found.next() {
            Some(token) if token == right => {}
            Some(token) if has_plan => {
                return Verdict::Wrong(format!(
                    "{place}, or that of another cheapest plan, and found {}",
                    quoted(token)
                ));
            }
            Some(token)
                if is_number(right)
                    && !is_number(token)
                    && !token.contains(char::is_alphabetic) =>
            {
                return Verdict::Malformed(format!("{place}, and found {}", quoted(token)));
            }
            Some(token) => return Verdict::Wrong(format!("{place}, and found {}", quoted(token))),
            None => return Verdict::Malformed(format!("{place}, and found the end of the output")),
        }
    }
    Verdict::Malformed(format!("{} follows the last answer", quoted(found.next().unwrap_or(""))))
}
