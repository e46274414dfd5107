//! What the faster searches need from the rules, each worked out when it is first wanted.

use std::sync::Arc;

use super::strategy::Properties;
use crate::base::{Budget, Error, StopReason};
use crate::packed::rank::CoordinateTables;
use crate::packed::solve::{InverseMoves, Transfer};
use crate::packed::{Expansion, Goal};
use crate::rules::compile::walk::may_walk;
use crate::rules::instance::{Instance, Machine};
use crate::rules::language::Span;

/// The most entries in one part's move table. A larger one would be slower than running the moves.
const MAX_TABLE_ENTRIES: usize = 1 << 21;

impl Instance {
    pub(super) fn properties(&self) -> Properties {
        let is_timed = self.program.is_timed();
        Properties {
            has_unit_costs: self.has_unit_costs,
            is_timed,
            has_waits: self.program.defined.opens.is_some(),
            only_rearranges: !is_timed && self.inverse_moves().is_some(),
            parts: if is_timed { 0 } else { self.analysis.parts.len() },
            may_walk: may_walk(&self.program, &self.layout),
            word_bits: self.layout.word_bits(),
            declared_states: self.layout.ranking.as_ref().map(|ranking| ranking.size()),
        }
    }

    /// What every move costs, if they all cost the same and that is not 0.
    pub(super) fn equal_cost(&self) -> Option<u64> {
        if self.has_unit_costs {
            return Some(1);
        }
        self.constant_cost().filter(|&cost| cost > 0 && self.program.defined.opens.is_none())
    }

    /// Fails if the file has moves that wait, whose plans cannot be counted or listed.
    pub(super) fn refuse_waits(&self) -> Result<(), Error> {
        let Some(span) = self.program.defined.opens else { return Ok(()) };
        let fault = span.fault("the plans of a file with `opens` cannot be counted or listed");
        Err(self.source.error(*fault.help("make the time part of the state"), None))
    }

    /// Fails if the file has a deadline or moves that wait, which cannot be enforced `there`.
    pub(super) fn refuse_timed(&self, there: &str) -> Result<(), Error> {
        let Some((what, span)) = self.timed_item() else { return Ok(()) };
        let fault = span.fault(format!("{what} cannot be enforced {there}"));
        Err(self.source.error(*fault.help("make the time part of the state"), None))
    }

    /// What makes the moves depend on the cost so far, and where it is written.
    pub(super) fn timed_item(&self) -> Option<(&'static str, Span)> {
        let defined = &self.program.defined;
        let deadline = defined.deadline.as_ref().map(|deadline| ("a deadline", deadline.span));
        deadline.or(defined.opens.map(|span| ("an opening time", span)))
    }

    /// The state in which the file's goal holds, if it is known that there is exactly one.
    pub(super) fn only_goal(&self, budget: &Budget) -> Option<&[u64]> {
        let find = || {
            let state = self.goal_state.clone()?;
            let variables = &self.program.variables;
            let mut values = variables.iter().zip(self.layout.unpack(variables, &state));
            if !values.all(|(variable, data)| variable.is_arranged(&data)) {
                return None;
            }
            let found = Machine::new(self).first(&state, &mut Expansion::default(), budget);
            (found == Ok(Some(0))).then_some(state)
        };
        self.cache.only_goal.get_or_init(find).as_deref()
    }

    /// Returns the moves run backwards, if they only permute the numbers of the state.
    pub(super) fn inverse_moves(&self) -> Option<&InverseMoves> {
        let bits_of = |slot: usize| (self.layout.slots[slot].word, self.layout.slots[slot].mask());
        let transfer = |(slot, source)| Transfer { before: bits_of(source), after: bits_of(slot) };
        let invert = || {
            let mut inverses = InverseMoves::new(self.layout.words);
            for sources in self.analysis.rearrangements(&self.layout)? {
                inverses.push(sources.into_iter().enumerate().map(transfer));
            }
            Some(inverses)
        };
        self.cache.inverse_moves.get_or_init(invert).as_ref()
    }

    /// Whether [`move_tables`](Self::move_tables) would answer at once.
    pub(super) fn knows_move_tables(&self, starts: &[u64]) -> bool {
        let own = self.cache.move_tables.get();
        own.is_some_and(|own| own.as_ref().is_none_or(|own| own.holds(starts)))
    }

    /// As [`try_move_tables`](Self::try_move_tables), but returns `None` if they do not fit in memory.
    pub(super) fn move_tables(
        &self,
        starts: &[u64],
        budget: &Budget,
    ) -> Result<Option<Arc<CoordinateTables>>, Error> {
        match self.try_move_tables(starts, budget) {
            Err(Error::Stopped(StopReason::Memory)) => Ok(None),
            tables => tables,
        }
    }

    /// Move tables that hold `starts`, if the state has parts that change independently.
    pub(super) fn try_move_tables(
        &self,
        starts: &[u64],
        budget: &Budget,
    ) -> Result<Option<Arc<CoordinateTables>>, Error> {
        if !self.properties().suit_move_tables() {
            return Ok(None);
        }
        let moves = Machine::new(self);
        let build = |roots| {
            CoordinateTables::new(&moves, &self.analysis.parts, roots, MAX_TABLE_ENTRIES, budget)
        };
        let own = &self.cache.move_tables;
        if own.get().is_none() && !self.starts.is_empty() {
            // Another thread may have been quicker, with the same tables.
            let _ = own.set(build(&self.starts)?.map(Arc::new));
        }
        if self.knows_move_tables(starts) {
            return Ok(own.get().cloned().flatten());
        }
        Ok(build(starts)?.map(Arc::new))
    }
}
