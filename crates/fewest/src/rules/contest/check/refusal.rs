//! Explains why a printed plan is wrong, from the furthest point to which it can be replayed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::replay::{Cursor, Replay};
use super::tokens::quote;
use crate::base::{Budget, Error};
use crate::packed::{Expansion, Goal, SuccessorGenerator};
use crate::rules::language::{Exit, Interpreter, Step};

/// A state of the replay, with the cost and the number of the moves that reach it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Reached {
    cost: u64,
    moves: usize,
    state: Vec<u64>,
}

impl Replay<'_> {
    /// Returns `None` if the text does not even begin a plan.
    pub(super) fn refusal(
        &self,
        origins: &[usize],
        max_cost: u64,
        budget: &Budget,
    ) -> Result<Option<String>, Error> {
        let Some(last) = self.furthest(origins, budget)? else { return Ok(None) };
        let (source, defined) = (&self.instance.source, &self.instance.program.defined);
        let words = &last.state[..self.machine.words()];
        let state = self.instance.state(words);
        let number = last.moves + 1;
        if let Some((name, rule)) = self.refused_move(&last, budget)? {
            let subject = format!("move {number}, `{name}`, does not apply in the state {state}");
            return Ok(Some(format!("{subject}: it is refused by {rule}")));
        }
        let at = Cursor::of(&last.state).at;
        if !(self.may_stop)(at) {
            let text = quote(self.tokens.rest(at).trim_start().lines().next().unwrap_or(""));
            return Ok(Some(format!(
                "move {number}, at `{text}`, is no move from the state {state}"
            )));
        }
        let is_goal = self.machine.first(words, &mut Expansion::default(), budget)?.is_some();
        Ok(Some(match (&defined.goal, &defined.accept) {
            (Some(goal), _) if !is_goal => {
                format!(
                    "the plan ends in the state {state}, which fails the goal {}",
                    source.cite(goal.span)
                )
            }
            (_, Some(accept)) if last.cost > max_cost => {
                format!("the plan costs {}, which breaks {}", last.cost, source.cite(accept.span))
            }
            _ => format!(
                "the plan has {} moves and costs {}, but the text around it does not agree",
                last.moves, last.cost
            ),
        }))
    }

    /// Finds the cheapest of the states that match the most text, by Dijkstra's algorithm.
    fn furthest(&self, origins: &[usize], budget: &Budget) -> Result<Option<Reached>, Error> {
        let start = |state: &[u64]| Reverse(Reached { cost: 0, moves: 0, state: state.into() });
        let mut open: BinaryHeap<_> =
            self.starts(origins, budget)?.chunks(self.words()).map(start).collect();
        let mut settled = HashSet::default();
        let mut furthest: Option<Reached> = None;
        let mut out = Expansion::default();
        while let Some(Reverse(next)) = open.pop() {
            if !settled.insert(next.state.clone()) {
                continue;
            }
            budget.poll(1)?;
            self.expand_at(next.cost, &next.state, &mut out, budget);
            out.check()?;
            for (state, &cost) in out.states.chunks(self.words()).zip(&out.costs) {
                let (cost, moves) = (next.cost.saturating_add(cost), next.moves + 1);
                open.push(Reverse(Reached { cost, moves, state: state.into() }));
            }
            if furthest
                .as_ref()
                .is_none_or(|it| Cursor::of(&it.state).at < Cursor::of(&next.state).at)
            {
                furthest = Some(next);
            }
        }
        Ok(furthest)
    }

    /// Finds a move that would print the text after `last`, and cites the rule that refuses it.
    fn refused_move(
        &self,
        last: &Reached,
        budget: &Budget,
    ) -> Result<Option<(String, String)>, Error> {
        let (program, source) = (&self.instance.program, &self.instance.source);
        let state =
            self.instance.layout.unpack(&program.variables, &last.state[..self.machine.words()]);
        let cursor = Cursor::of(&last.state);
        let mut runner = Interpreter::new(program, Some(budget));
        let mut printer = Interpreter::new(program, Some(budget));
        for moves in program.moves.iter() {
            for (_, arguments) in runner.picked_choices(moves, &state).unwrap_or_default() {
                let rule = match (
                    runner.run_move(&moves.schema, &arguments, &state),
                    &program.defined.deadline,
                ) {
                    (Err(Exit::Refused), _) => source.cite(runner.refusal),
                    (Err(Exit::Cut(_)), _) => {
                        format!("the range of {}", source.cite(runner.refusal))
                    }
                    (Ok(_), Some(deadline)) => {
                        format!("the deadline {}", source.cite(deadline.span))
                    }
                    _ => continue,
                };
                let Ok(name) = printer.move_name(&moves.schema, &arguments, &state) else {
                    continue;
                };
                // A move that is refused has usually changed the state already.
                let step = if self.steps.are_states() {
                    Step::State(&runner.state)
                } else {
                    Step::Move(&name)
                };
                let is_unchanged = self.steps.are_states() && runner.state == state;
                if !is_unchanged
                    && self
                        .match_step(&mut printer, cursor, step)?
                        .is_some_and(|it| it.at > cursor.at)
                {
                    return Ok(Some((name.into(), rule)));
                }
            }
        }
        Ok(None)
    }
}
