//! Checks an output by comparing tokens. If it holds a plan and differs from the expected output,
//! that plan is replayed. Only an `output` that does not print its plan step by step needs a search
//! among the cheapest plans, and only that search can give up.

mod other_plan;
mod plan_search;
mod refusal;
mod replay;
mod tokens;

use std::collections::HashSet;

use other_plan::OtherPlan;
use plan_search::Match;
pub use tokens::same_tokens;
use tokens::{Tokens, quote};

use super::Problem;
use super::judge::{Judge, Judged};
use crate::base::Error;
use crate::rules::instance::{Case, Rules};
use crate::rules::language::Sample;

const TOO_MANY_PLANS: &str = "there are too many plans to try each, and this `output` \
    cannot be replayed; in the rules, print `plan` or `path(…)` whole, or in a `for` that uses \
    only the current step";

/// The result of checking an output.
#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// The output is correct, and has this many cases.
    Right(usize),
    /// The output is wrong, for this reason.
    Wrong(String),
    /// The output is too short or too long, or has a badly written number.
    Malformed(String),
    /// The checker gave up, for this reason. The output may be correct.
    Undecided(String),
}

impl Problem {
    /// Checks `output` for an input that messages call `name`. An error is not the output's fault.
    #[doc(hidden)]
    pub fn check(&self, name: &str, text: &str, output: &str) -> Result<Verdict, Error> {
        self.require_output()?;
        let budget = self.limits.start();
        let judge = Judge::new(self, name, text, &budget);
        judge.check(&judge.parse()?, output)
    }

    /// Fails unless the rules accept each `sample`'s output for its input.
    #[doc(hidden)]
    pub fn check_samples(&self) -> Result<(), Error> {
        self.require_output()?;
        let prepared = &self.prepared;
        for sample in self.samples() {
            let why = match self.check("the sample", &sample.input, &sample.output) {
                Ok(Verdict::Right(_) | Verdict::Undecided(_)) => continue,
                Ok(Verdict::Wrong(why) | Verdict::Malformed(why)) => format!("its output: {why}"),
                Err(Error::Invalid(why)) => {
                    format!("its input: {}", why.lines().next().unwrap_or(""))
                }
                Err(error) => return Err(error),
            };
            let fault = sample.span.fault(format!("the rules disagree with this sample, in {why}"));
            return Err(prepared.error(fault.help("compare both with the statement, and fix one")));
        }
        Ok(())
    }

    /// The input of the first sample.
    #[doc(hidden)]
    pub fn sample_input(&self) -> Option<&str> {
        Some(&self.samples().first()?.input)
    }

    /// The file's samples. There are none if a value was set, since it replaces a sample's own.
    pub(super) fn samples(&self) -> &[Sample] {
        if self.prepared.given.is_empty() { &self.prepared.template.samples } else { &[] }
    }

    fn require_output(&self) -> Result<(), Error> {
        if self.has_answers() {
            return Ok(());
        }
        let name = &self.prepared.source.name;
        let help = "add `output { … }`; without it, these rules only check and generate inputs";
        Err(Error::Invalid(format!("{name}: there is no output\nhelp: {help}")))
    }
}

impl Judge<'_> {
    pub(super) fn check(self, cases: &[Case], output: &str) -> Result<Verdict, Error> {
        let tokens = Tokens::new(output);
        if cases.is_empty() && !tokens.is_end(Tokens::START) {
            return Ok(difference("", "", output, ""));
        }
        self.compare(cases, &self.run_all(cases.to_vec())?, &tokens)
    }

    /// One correct output of a case can be a prefix of another. So this is a depth-first search for
    /// the positions at which the cases start.
    fn compare(
        self,
        cases: &[Case],
        expected: &[Judged],
        tokens: &Tokens,
    ) -> Result<Verdict, Error> {
        let label = |index: usize| match cases.len() {
            1 => String::new(),
            _ => format!("case {}: ", index + 1),
        };
        let mut starts = vec![Tokens::START];
        // These are pairs of a case and a position from which the rest of the text is wrong.
        let mut dead_ends = HashSet::new();
        let mut furthest = (0, Tokens::START);
        let mut last_rules: Option<Rules> = None;
        while let Some(&start) = starts.last() {
            let index = starts.len() - 1;
            let Some(case) = cases.get(index) else { return Ok(Verdict::Right(cases.len())) };
            if index > furthest.0 {
                furthest = (index, start);
            }
            let is_dead_end = |at: usize| dead_ends.contains(&(index + 1, at));
            let may_end = |at: usize| match index + 1 == cases.len() {
                true => tokens.is_end(at),
                false => !(is_dead_end(at) || tokens.is_space(at) && is_dead_end(at + 1)),
            };
            let Judged { output, cost, .. } = &expected[index];
            let found = match (tokens.after(start, output).filter(|&end| may_end(end)), *cost) {
                (Some(end), _) => Match::EndsAt(end),
                (None, Some(cost)) if self.asks().plan => {
                    // Cases with the same states and moves share their code.
                    let space = |program| self.problem.prepared.space(program);
                    let like = last_rules.as_ref();
                    let like = like.filter(|it| space(&it.0.program) == space(&case.program));
                    let rules = last_rules.insert(self.rules(case.program.clone(), like)?);
                    let other = OtherPlan {
                        judge: self,
                        rules,
                        case,
                        number: index + 1,
                        cost,
                        expected_len: output.len(),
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
                    dead_ends.insert((index, start));
                    starts.pop();
                }
                Match::GaveUp => return Ok(Verdict::Undecided(label(index) + TOO_MANY_PLANS)),
            }
        }
        let (index, start) = furthest;
        if let (Some(_), Some(cost)) =
            (&self.problem.prepared.template.defined.accept, expected[index].cost)
        {
            let other = OtherPlan {
                judge: self,
                rules: &self.rules(cases[index].program.clone(), None)?,
                case: &cases[index],
                number: index + 1,
                cost,
                expected_len: expected[index].output.len(),
                tokens,
                start,
                may_end: &|at| index + 1 < cases.len() || tokens.is_end(at),
            };
            if let Some(why) = other.refusal()? {
                return Ok(Verdict::Wrong(label(index) + &why));
            }
        }
        let others = match (self.asks().plan, &self.problem.prepared.template.defined.accept) {
            (false, _) => "",
            (true, None) => ", or that of another cheapest plan",
            (true, Some(_)) => ", or that of another plan",
        };
        Ok(difference(&label(index), &expected[index].output, tokens.rest(start), others))
    }
}

/// Describes the first token of `actual` that differs from `expected`. `or_other` says what else
/// would be right, if the output holds a plan.
fn difference(label: &str, expected: &str, actual: &str, or_other: &str) -> Verdict {
    let is_number = |token: &str| token.parse::<i64>().is_ok_and(|it| it.to_string() == token);
    let mut actual = actual.split_whitespace();
    for (text, line) in expected.lines().zip(1..) {
        for (wanted, number) in text.split_whitespace().zip(1..) {
            let found = actual.next();
            if found == Some(wanted) {
                continue;
            }
            let start = format!("{label}line {line}, token {number}: expected `{}`", quote(wanted));
            let Some(found) = found else {
                return Verdict::Malformed(format!("{start}, and found the end of the output"));
            };
            let message = format!("{start}{or_other}, and found `{}`", quote(found));
            let is_bad_number = !is_number(found) && !found.contains(char::is_alphabetic);
            let is_malformed = or_other.is_empty() && is_number(wanted) && is_bad_number;
            let verdict = if is_malformed { Verdict::Malformed } else { Verdict::Wrong };
            return verdict(message);
        }
    }
    Verdict::Malformed(format!("`{}` follows the last answer", quote(actual.next().unwrap_or(""))))
}
