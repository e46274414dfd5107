//! Where the goal wants listed pieces.
//!
//! The goal is divided into cases, such as the placements of a molecule. Each case says only what
//! follows from it: the places that each piece may have, and the places that some piece must fill.

use super::analysis::{Analysed, Family, GoalCode, Obstacle, PieceAnalysis, Places};
use crate::packed::heuristic::Target;
use crate::rules::compile::algebra::{Condition, FALSE, Value};

/// A goal is divided into at most this many cases.
const MAX_CASES: usize = 1 << 10;
/// About how many nanoseconds it takes to test one place of a piece, for each slot that the goal reads.
const PROBE_EFFORT: u64 = 30;

struct Divider<'a, 'b> {
    analysis: &'a mut PieceAnalysis<'b>,
    family: &'a Family,
    places: &'a Places,
    are_distinct: bool,
    code: GoalCode,
    words: Vec<Value>,
    cases: Vec<Vec<Target>>,
}

impl PieceAnalysis<'_> {
    /// The targets in each case of the goal. Every goal state meets those of some case.
    pub(super) fn listed_targets(
        &mut self,
        family: &Family,
        places: &Places,
        are_distinct: bool,
    ) -> Analysed<Vec<Vec<Target>>> {
        let (code, words) = (self.goal_code()?, self.fresh_variables(|_| 0));
        let span = if let GoalCode::Formula(span, _) = code { Some(span) } else { None };
        let mut divider = Divider {
            analysis: self,
            family,
            places,
            are_distinct,
            code,
            words,
            cases: Vec::new(),
        };
        divider.divide(true)?;
        let mut cases = divider.cases;
        cases.sort_unstable();
        cases.dedup();
        if cases.len() > MAX_CASES || cases.iter().any(Vec::is_empty) {
            return Err(Obstacle::Rules(span, "gives the pieces no targets"));
        }
        Ok(cases)
    }
}

impl Divider<'_, '_> {
    /// Adds the cases of the goal under the present assumptions.
    fn divide(&mut self, may_fix_a_piece: bool) -> Analysed<()> {
        let goal = self.analysis.goal(&self.code, &self.words)?;
        if goal == FALSE || self.cases.len() > MAX_CASES {
            return Ok(());
        }
        // Once `min(at)` is known, a goal that is relative to it gives each piece a place.
        if let Some((extreme, (low, high))) = self.analysis.algebra.extreme_in(goal)
            && high.abs_diff(low) < MAX_CASES as u64
            && !self.analysis.algebra.assumed.contains_key(&extreme)
        {
            for value in low..=high {
                self.analysis.algebra.assumed.insert(extreme, value);
                self.divide(false)?;
            }
            self.analysis.algebra.assumed.remove(&extreme);
            return Ok(());
        }
        let read = self.analysis.algebra.slots_of(&[goal.into()]);
        let mut allowed = Vec::new();
        for piece in self.family {
            allowed.push(self.allowed(goal, piece, &read)?);
            if allowed.last().is_some_and(Vec::is_empty) {
                return Ok(());
            }
        }
        let (mut targets, loose) = self.needed(goal, &allowed, &read)?;
        let is_vague = |piece: &usize| 2 * allowed[*piece].len() > self.places.0.len();
        let is_read = |piece: &usize| self.family[*piece].iter().any(|slot| read.contains(slot));
        if let Some(piece) = loose.iter().copied().filter(is_read).find(is_vague)
            && may_fix_a_piece
        {
            let unknown = self.words.clone();
            for &place in &allowed[piece] {
                self.places.put(&mut self.words, &self.family[piece], place.into());
                self.divide(false)?;
            }
            self.words = unknown;
            return Ok(());
        }
        let mut bound: Vec<usize> =
            loose.into_iter().filter(|&it| allowed[it].len() < self.places.0.len()).collect();
        bound.sort_by_key(|&piece| &allowed[piece]);
        for pieces in bound.chunk_by(|&one, &other| allowed[one] == allowed[other]) {
            let allowed = allowed[pieces[0]].clone();
            targets.extend(Target::filling(pieces, Vec::new(), allowed, self.are_distinct));
        }
        self.cases.push(targets);
        Ok(())
    }

    /// The places that a piece may have in a goal.
    fn allowed(&mut self, goal: Condition, piece: &[usize], read: &[usize]) -> Analysed<Vec<u16>> {
        self.analysis.spend(PROBE_EFFORT * (self.places.0.len() * read.len()) as u64, None)?;
        let is_read = piece.iter().any(|slot| read.contains(slot));
        let fits = |place: &[i64]| {
            let stored = |slot| piece.iter().position(|&it| it == slot).map(|index| place[index]);
            let mut known = piece.iter().zip(place);
            known.all(|(&slot, &own)| !matches!(self.words[slot], Value::Known(it) if it != own))
                && (!is_read || self.analysis.algebra.can_hold(goal, &stored))
        };
        Ok((0..).zip(&self.places.0).filter(|it| fits(it.1)).map(|it| it.0).collect())
    }

    /// The targets from the places that some piece must fill, and the pieces that have none of those.
    fn needed(
        &mut self,
        goal: Condition,
        allowed: &[Vec<u16>],
        read: &[usize],
    ) -> Analysed<(Vec<Target>, Vec<usize>)> {
        let is_open = |&piece: &usize| {
            allowed[piece].len() > 1 && self.family[piece].iter().any(|it| read.contains(it))
        };
        let open: Vec<usize> = (0..self.family.len()).filter(is_open).collect();
        // Each group of pieces has the places that only they can fill. No two groups share a piece.
        let mut groups: Vec<(Vec<usize>, Vec<u16>)> = Vec::new();
        for place in 0..self.places.0.len() as u16 {
            if open.is_empty() || !self.must_fill(goal, &open, place) {
                continue;
            }
            let mut pieces = open.clone();
            for piece in &open {
                let others: Vec<usize> = pieces.iter().copied().filter(|it| it != piece).collect();
                if self.must_fill(goal, &others, place) {
                    pieces = others;
                }
            }
            let mut places = vec![place];
            for other in groups
                .extract_if(.., |it| it.0.iter().any(|it| pieces.contains(it)))
                .collect::<Vec<_>>()
            {
                pieces.extend(other.0);
                places.extend(other.1);
            }
            pieces.sort_unstable();
            pieces.dedup();
            groups.push((pieces, places));
        }
        self.analysis.spend(0, None)?;
        let is_loose = |piece: &usize| !groups.iter().any(|group| group.0.contains(piece));
        let loose = (0..self.family.len()).filter(is_loose).collect();
        let targets = groups.into_iter().flat_map(|(pieces, needed)| {
            let anywhere = (0..self.places.0.len() as u16)
                .filter(|place| pieces.iter().any(|&it| allowed[it].contains(place)));
            Target::filling(&pieces, needed, anywhere.collect(), self.are_distinct)
        });
        Ok((targets.collect(), loose))
    }

    /// Whether every goal has one of `pieces` at `place`.
    fn must_fill(&mut self, goal: Condition, pieces: &[usize], place: u16) -> bool {
        let stored = &self.places.0[usize::from(place)];
        let without = pieces.iter().fold(goal, |rest, &piece| {
            let given = self.family[piece].iter().copied().zip(stored.iter().copied());
            let is_there = self.analysis.all_equal(&self.words, given);
            self.analysis.algebra.and_not(rest, is_there)
        });
        without == FALSE
    }
}
