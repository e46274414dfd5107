//! Decides whether the text of one case is the output of some right plan. A replay finds the
//! plans that fit the text, if the `output` allows that. A plan is accepted only after printing it.

use std::collections::VecDeque;

use super::plan_search::{Match, PlanSearch};
use super::replay::Replay;
use super::tokens::{MAX_DIGITS, Tokens};
use crate::base::Error;
use crate::packed::solve::{BestPlans, Path};
use crate::packed::{Expansion, Goal, SuccessorGenerator};
use crate::rules::contest::judge::Judge;
use crate::rules::contest::searches::Searches;
use crate::rules::instance::Instance;
use crate::rules::instance::{Case, Machine, Rules};
use crate::rules::language::{Accept, Interpreter, Pattern, Piece, Steps};

/// Apart from their numbers, two lines of a path differ in length by at most this many bytes.
const MAX_WORD_BYTES: usize = 64;
/// Plans of at most this many different costs are tried for one text.
const MAX_COSTS: usize = 64;
/// Listing every plan gives up once their states have taken this many words.
const MAX_LISTED_WORDS: usize = 1 << 20;

/// The text of one case, which holds a plan and differs from the expected output.
pub(super) struct OtherPlan<'a> {
    pub(super) judge: Judge<'a>,
    pub(super) rules: &'a Rules,
    pub(super) case: &'a Case,
    /// The number of the case, counted from 1.
    pub(super) number: usize,
    pub(super) cost: u64,
    pub(super) expected_len: usize,
    pub(super) tokens: &'a Tokens,
    pub(super) start: usize,
    /// Whether the text of the case may end at a position.
    pub(super) may_end: &'a (dyn Fn(usize) -> bool + Sync),
}

impl OtherPlan<'_> {
    fn searches(&self) -> Searches<'_> {
        Searches::new(self.rules, self.number, self.judge.asks(), self.judge.budget)
    }

    fn accept(&self) -> Option<&Accept> {
        self.rules.0.program.defined.accept.as_ref()
    }

    /// The most that a right plan may cost.
    fn max_cost(&self) -> Result<u64, Error> {
        let Some(accept) = self.accept() else { return Ok(self.cost) };
        let Some(bound) = &accept.max_cost else { return Ok(i64::MAX as u64) };
        let bound = self.rules.0.program.number(bound, self.judge.budget);
        Ok(bound.map_err(|fault| self.judge.problem.prepared.error(fault))?.max(0) as u64)
    }

    /// Calls `work` with the patterns of the `output`, and the searches that they may refer to.
    fn with_patterns<T>(
        &self,
        work: impl FnOnce(&[Pattern], &Searches) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Instance { program, source, .. } = &*self.rules.0;
        let searches = self.searches();
        let Some(output) = &program.defined.output else { return work(&[], &searches) };
        searches.path.get_or_init(|| Some(Path { cost: self.cost, ..Path::default() }));
        let patterns = Interpreter::new(program, Some(self.judge.budget))
            .patterns(&output.block, &searches)
            .map_err(|exit| exit.into_error(source, || "in `output`".into()))?;
        work(&patterns, &searches)
    }

    pub(super) fn find(&self) -> Result<Match, Error> {
        self.with_patterns(|patterns, searches| {
            let mut outcome = Match::None;
            for pattern in patterns {
                for at in self.tokens.after_pieces(self.start, &pattern.before) {
                    let found = match &pattern.steps {
                        Some(steps) => self.replay(pattern, steps, at)?,
                        None => self.without_replay(pattern, at, searches)?,
                    };
                    match found {
                        Match::EndsAt(_) => return Ok(found),
                        Match::GaveUp => outcome = found,
                        Match::None => {}
                    }
                }
            }
            Ok(outcome)
        })
    }

    /// Says why the plan in the text is wrong, if it is printed forwards and can be replayed.
    pub(super) fn refusal(&self) -> Result<Option<String>, Error> {
        self.with_patterns(|patterns, _| {
            for pattern in patterns {
                let Some(steps) = pattern.steps.as_ref().filter(|it| !it.is_reversed()) else {
                    continue;
                };
                let is_last = |at: usize| self.is_last(pattern, at);
                let machine = Machine::new(&self.rules.0);
                let replay = self.replay_of(steps, &machine, &is_last);
                let origins = self.tokens.after_pieces(self.start, &pattern.before);
                if let Some(why) = replay.refusal(&origins, self.max_cost()?, self.judge.budget)? {
                    return Ok(Some(why));
                }
            }
            Ok(None)
        })
    }

    /// Matches a pattern that has no steps, and whose known part ends at `at`.
    fn without_replay(
        &self,
        pattern: &Pattern,
        at: usize,
        searches: &Searches,
    ) -> Result<Match, Error> {
        let has_one_length = self.rules.0.has_unit_costs && self.accept().is_none();
        // If every right plan prints the same text, that text has already been compared.
        let is_unique = pattern.is_fixed() || pattern.is_fixed_by_length() && has_one_length;
        if is_unique || pattern.is_whole && !(self.may_end)(at) {
            return Ok(Match::None);
        }
        // With `accept` or `opens`, some right plans are not among the best.
        let is_complete = self.accept().is_none() && self.rules.0.program.defined.opens.is_none();
        Ok(match self.search_among(searches.best()?, pattern, &|plan| plan)? {
            Match::None | Match::GaveUp if !is_complete => self.try_every_plan()?,
            found => found,
        })
    }

    /// Prints every right plan, shortest first, until one matches or they prove too many.
    fn try_every_plan(&self) -> Result<Match, Error> {
        let (instance, budget) = (&*self.rules.0, self.judge.budget);
        let machine = Machine::new(instance);
        let (words, max_cost) = (machine.words(), self.max_cost()?);
        let mut open: VecDeque<Path> = instance.starts(None)?.chunks(words).map(Path::at).collect();
        let (mut searches, mut out) = (self.searches(), Expansion::default());
        let mut listed_words = 0;
        while let Some(plan) = open.pop_front() {
            budget.poll(0)?;
            let last = &plan.states[plan.states.len() - words..];
            if machine.first(last, &mut out, budget)?.is_some() {
                searches.path = Some(plan.clone()).into();
                let output = self.judge.print(&instance.program, &searches, self.case.at)?.output;
                if let Some(end) = self.end_of(&output) {
                    return Ok(Match::EndsAt(end));
                }
                if self.accept().is_none() {
                    continue;
                }
            }
            machine.expand_at(plan.cost, last, &mut out, budget);
            out.check()?;
            for (index, state) in out.states.chunks(words).enumerate() {
                let cost = plan.cost.saturating_add(out.costs[index]);
                if cost > max_cost {
                    continue;
                }
                let states = [&plan.states, state].concat();
                listed_words += states.len();
                if listed_words > MAX_LISTED_WORDS {
                    return Ok(Match::GaveUp);
                }
                let moves = [&plan.moves[..], &[out.move_number(index)]].concat();
                open.push_back(Path { states, moves, cost, ..Path::default() });
            }
        }
        Ok(Match::None)
    }

    /// Where the text of the case ends, if it is `output`.
    fn end_of(&self, output: &str) -> Option<usize> {
        self.tokens.after(self.start, output).filter(|&end| (self.may_end)(end))
    }

    /// Whether the text of the last step may stop at `at`.
    fn is_last(&self, pattern: &Pattern, at: usize) -> bool {
        let ends = self.tokens.after_pieces(at, &pattern.after);
        ends.into_iter().any(|end| !pattern.is_whole || (self.may_end)(end))
    }

    fn replay_of<'b>(
        &'b self,
        steps: &'b Steps,
        machine: &'b Machine,
        may_stop: &'b (dyn Fn(usize) -> bool + Sync),
    ) -> Replay<'b> {
        Replay {
            instance: &self.rules.0,
            machine,
            steps,
            tokens: self.tokens,
            may_stop,
            min_cost: 0,
        }
    }

    /// The cost that the text states, if the `output` prints `cost` as a token before the plan.
    fn stated_cost(&self, pattern: &Pattern) -> Option<u64> {
        let index = pattern.before.iter().position(|piece| *piece == Piece::Cost)?;
        let Piece::Text(next) = pattern.before.get(index + 1)? else { return None };
        let [at] = self.tokens.after_pieces(self.start, &pattern.before[..index])[..] else {
            return None;
        };
        let token = self.tokens.rest(at).split([' ', '\n']).next()?;
        token.parse().ok().filter(|_| next.starts_with(char::is_whitespace))
    }

    /// Tries the plans that fit the text from `origins`. With `accept` they may differ in cost, as
    /// over parallel edges, so each cost is tried in turn.
    fn try_plans(
        &self,
        mut replay: Replay,
        pattern: &Pattern,
        origins: &[usize],
    ) -> Result<Match, Error> {
        let stated = self.stated_cost(pattern);
        let max_cost = self.max_cost()?.min(stated.unwrap_or(u64::MAX));
        // A plan that waits may be right although it passes a state later than it could.
        let may_miss = self.rules.0.program.defined.opens.is_some() && !pattern.is_whole;
        let mut outcome = Match::None;
        for _ in 0..MAX_COSTS {
            let Some(plans) = replay.plans(origins, max_cost, self.judge.budget)? else {
                return Ok(outcome);
            };
            match self.search_among(&plans, pattern, &|plan| replay.without_cursors(plan))? {
                Match::None if may_miss => return self.try_every_plan(),
                Match::None => {}
                Match::GaveUp => outcome = Match::GaveUp,
                found => return Ok(found),
            }
            if plans.cost() >= max_cost {
                return Ok(outcome);
            }
            replay.min_cost = stated.unwrap_or(plans.cost() + 1);
        }
        Ok(Match::GaveUp)
    }

    /// Replays the steps whose text starts at `first`.
    fn replay(&self, pattern: &Pattern, steps: &Steps, first: usize) -> Result<Match, Error> {
        let tokens = self.tokens;
        let is_last = |at: usize| self.is_last(pattern, at);
        let is_first = |at: usize| at == first || at + 1 == first && tokens.is_space(at);
        let machine = Machine::new(&self.rules.0);
        let replay =
            self.replay_of(steps, &machine, if steps.is_reversed() { &is_first } else { &is_last });
        let from = |origins: &[usize]| self.try_plans(replay, pattern, origins);
        if !steps.is_reversed() {
            return from(&[first]);
        }
        // The text of a backward plan may end anywhere, but is seldom twice the expected length.
        let near = tokens.len().min(first + 2 * self.expected_len);
        let mut far = tokens.len();
        if self.rules.0.has_unit_costs && self.accept().is_none() && steps.print_every_state() {
            // The text then has as many lines and numbers as the expected output.
            let words = MAX_WORD_BYTES.saturating_mul(self.cost as usize + 1);
            far = far.min(words.saturating_add(first + (1 + MAX_DIGITS) * self.expected_len));
        }
        let ends = |low, high| (low..=high).filter(|&at| is_last(at)).collect::<Vec<_>>();
        match from(&ends(first, near))? {
            Match::None => from(&ends(near + 1, far)),
            found => Ok(found),
        }
    }

    /// Runs the `output` on some of `plans`, after `convert`, until one matches or none can.
    fn search_among(
        &self,
        plans: &BestPlans,
        pattern: &Pattern,
        convert: &dyn Fn(Path) -> Path,
    ) -> Result<Match, Error> {
        let mut searches = self.searches();
        let mut print = |plan: Path| {
            self.judge.budget.poll(0)?;
            searches.path = Some(convert(plan)).into();
            Ok(self.judge.print(&self.rules.0.program, &searches, self.case.at)?.output)
        };
        let matches = |output: &str| self.end_of(output);
        if pattern.is_fixed_by_length() && plans.have_one_length() {
            let output = plans.first().map(print).transpose()?;
            return Ok(output.and_then(|it| matches(&it)).map_or(Match::None, Match::EndsAt));
        }
        let actual = self.tokens.rest(self.start);
        PlanSearch { plans, actual, print: &mut print, matches: &matches }.run()
    }
}
