//! What the code shows about a program, for choosing a search.

use super::Lowering;
use super::ir::Instruction::{And, Equal, NotEqual, Or};
use super::ir::Operand::{self, Constant};
use super::ir::Pure;
use super::numbers::{Bounds, TRUTH};
use crate::rules::layout::Layout;

/// Where a number comes from after a move that always applies.
#[derive(Clone, Copy)]
pub(in crate::rules) struct Origin {
    /// The first and last slots that it may depend on.
    reads: Option<Bounds>,
    /// It is the one slot that it reads, unchanged.
    is_copy: bool,
}

#[derive(Default)]
pub(in crate::rules) struct Insight {
    /// If every move always applies, and never fails: each one's origin of each slot.
    pub(super) effects: Option<Vec<Vec<Origin>>>,
    /// No state but this one can be a goal.
    pub(in crate::rules) only_goal: Option<Vec<u64>>,
}

impl Insight {
    /// If every move only rearranges numbers of the same range: for each, the slot that each slot
    /// is taken from.
    pub(in crate::rules) fn rearrangements(&self, layout: &Layout) -> Option<Vec<Vec<usize>>> {
        let range = |slot: usize| (layout.slots[slot].low, layout.slots[slot].high);
        let sources = |origins: &Vec<Origin>| {
            let mut is_taken = vec![false; origins.len()];
            let source = |(slot, origin): (usize, &Origin)| {
                let source = if layout.slots[slot].bits == 0 {
                    slot
                } else {
                    origin.reads.filter(|_| origin.is_copy)?.0 as usize
                };
                (range(source) == range(slot) && !std::mem::replace(&mut is_taken[source], true))
                    .then_some(source)
            };
            origins.iter().enumerate().map(source).collect()
        };
        self.effects.as_ref()?.iter().map(sources).collect()
    }

    /// For a state of one word, the masks of the runs of variables that change independently.
    pub(in crate::rules) fn independent_parts(&self, layout: &Layout) -> Option<Vec<u64>> {
        let effects = self.effects.as_ref().filter(|_| layout.words == 1)?;
        let is_border = |border: i64| {
            let keeps_to_its_side = |(slot, origin): (i64, &Origin)| {
                origin.reads.is_none_or(
                    |(first, last)| if slot < border { last < border } else { first >= border },
                )
            };
            effects.iter().all(|origins| (0..).zip(origins).all(keeps_to_its_side))
        };
        let mut masks = Vec::new();
        for span in layout.spans.iter().filter(|span| !span.is_empty()) {
            let before =
                if masks.is_empty() || is_border(span.start as i64) { 0 } else { masks.pop()? };
            masks.push(
                layout.slots[span.clone()].iter().fold(before, |mask, slot| mask | slot.mask()),
            );
        }
        Some(masks)
    }
}

impl Lowering<'_> {
    /// The origins of the state after the last move.
    pub(super) fn effect(&self) -> Vec<Origin> {
        let origin = |&number: &Operand| {
            let facts = self.facts(number);
            let is_copy = facts.field.is_some_and(|field| {
                matches!(self.facts(field.word).definition, Some(Pure::Word(_)))
            });
            Origin { reads: facts.reads, is_copy }
        };
        self.outcome.iter().map(origin).collect()
    }

    /// The state, if `holds` being true fixes each of its numbers.
    pub(super) fn only_state_where(&self, holds: Operand, state: &[Operand]) -> Option<Vec<u64>> {
        let (mut fixed, mut seen, mut claims) = (
            std::collections::HashMap::new(),
            std::collections::HashSet::new(),
            vec![(holds, true)],
        );
        while let Some((value, is_true)) = claims.pop() {
            let facts = self.facts(value);
            if !seen.insert((value, is_true)) {
                continue;
            }
            if !is_true || facts.bounds == TRUTH {
                fixed.insert(value, is_true.into());
            }
            match (facts.definition, is_true) {
                (Some(Pure::Binary(And, a, b)), true) | (Some(Pure::Binary(Or, a, b)), false) => {
                    claims.extend([(a, is_true), (b, is_true)])
                }
                (Some(Pure::Binary(test @ (Equal | NotEqual), a, b)), _) => {
                    let ((other, Constant(number)) | (Constant(number), other)) = (a, b) else {
                        continue;
                    };
                    let is_equal = is_true == (test == Equal);
                    fixed.extend(is_equal.then_some((other, number)));
                    claims.extend((number == 0).then_some((other, !is_equal)));
                }
                _ => {}
            }
        }
        let mut words = vec![0; self.layout.words];
        for (number, slot) in state.iter().zip(&self.layout.slots).filter(|pair| pair.1.bits > 0) {
            slot.set(
                &mut words,
                *fixed.get(number).filter(|&&value| (slot.low..=slot.high).contains(&value))?,
            );
        }
        Some(words)
    }
}
