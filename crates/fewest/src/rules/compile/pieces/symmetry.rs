//! Proving that pieces are alike.
//!
//! Two pieces are alike if the code, run on a state in which they are exchanged, gives the same
//! expressions with them exchanged back. That must hold of the goal, of the other formulas, and of
//! the moves as a multiset. It then holds in every declared state.

use foldhash::HashMap;

use super::analysis::{Analysed, Family, GoalCode, Obstacle, PieceAnalysis};
use crate::packed::{Bits, Symmetry};
use crate::rules::compile::algebra::{Condition, Event, Loops, Routine, TRUE, Value};

/// A family is given up once it has this many pieces of which no two are alike.
const MAX_CLASSES: usize = 32;
/// About how many nanoseconds it takes to make and to compare one list of a behaviour.
const LIST_EFFORT: u64 = 40;

/// All that some code does, as lists of values with their conditions.
type Behaviour = Vec<Vec<(Value, Condition)>>;

impl PieceAnalysis<'_> {
    /// The classes of pieces that are alike, if there are any. With `keeps_estimate`, exchanging
    /// them must also keep the file's `estimate`.
    pub(crate) fn symmetry(&mut self, keeps_estimate: bool) -> Analysed<Option<Symmetry>> {
        let defined = &self.program.defined;
        let mut formulas = Vec::new();
        for formula in
            defined.deadline.iter().chain(defined.estimate.iter().filter(|_| keeps_estimate))
        {
            formulas.push(self.formula(formula)?);
        }
        let mut given = vec![None; self.layout.slots.len()];
        match self.goal_code()? {
            GoalCode::Formula(_, goal) => formulas.push(goal),
            GoalCode::Slots(slots) => slots.into_iter().for_each(|it| given[it.0] = Some(it.1)),
        }
        let (mut classes, mut is_taken) = (Vec::new(), vec![false; given.len()]);
        for family in self.families(true) {
            if self.bits(&family[0]) > u128::BITS || family.iter().flatten().any(|&it| is_taken[it])
            {
                continue;
            }
            let found = match self.classes(family, &formulas, &given) {
                Err(Obstacle::Effort) if classes.is_empty() => return Err(Obstacle::Effort),
                // Another family would most likely meet the same obstacle.
                Err(_) => break,
                Ok(found) => found,
            };
            found.iter().flatten().flatten().for_each(|&slot| is_taken[slot] = true);
            classes.extend(found);
        }
        let bits = |&slot: &usize| {
            let slot = self.layout.slots[slot];
            Bits { word: slot.word, shift: slot.shift, len: slot.bits }
        };
        let class = |class: &Family| class.iter().map(|it| it.iter().map(bits).collect()).collect();
        Ok((!classes.is_empty()).then(|| Symmetry::new(classes.iter().map(class).collect())))
    }

    /// The classes of a family that have several pieces. `given` has the slots that the goal fixes.
    fn classes(
        &mut self,
        family: Family,
        formulas: &[Routine],
        given: &[Option<i64>],
    ) -> Analysed<Vec<Family>> {
        let mut ranks = vec![0; given.len()];
        for (rank, piece) in (1..).zip(&family) {
            piece.iter().for_each(|&slot| ranks[slot] = rank);
        }
        // The goal rules out most pairs, and then the moves need not be lowered.
        let words = self.fresh_variables(|_| 0);
        let mut plain = Vec::new();
        for formula in formulas {
            plain.push(self.behaviour(formula, &words, [&[], &[]])?);
        }
        let layout = self.layout;
        let kind = |&slot: &usize| (layout.slots[slot].low, layout.slots[slot].high, given[slot]);
        let candidates = partition(family, |pair| {
            if !pair[0].iter().map(kind).eq(pair[1].iter().map(kind)) {
                return Ok(false);
            }
            for (formula, plain) in formulas.iter().zip(&plain) {
                if self.behaviour(formula, &words, pair)? != *plain {
                    return Ok(false);
                }
            }
            Ok(true)
        })?;
        if candidates.is_empty() {
            return Ok(candidates);
        }
        let (moves, words) = (self.moves()?, self.fresh_variables(|slot| ranks[slot]));
        let mut counts = HashMap::<Behaviour, usize>::default();
        for (_, routine) in moves.iter() {
            *counts.entry(self.behaviour(routine, &words, [&[], &[]])?).or_default() += 1;
        }
        // The move that told the last pair apart is likely to tell the next apart.
        let mut first = 0;
        let mut keeps_moves = |pair: [&[usize]; 2]| {
            let mut seen = HashMap::<&Behaviour, usize>::default();
            for index in (first..moves.len()).chain(0..first) {
                let behaviour = self.behaviour(&moves[index].1, &words, pair)?;
                match counts.get_key_value(&behaviour) {
                    Some((known, count)) if seen.get(known) < Some(count) => {
                        *seen.entry(known).or_default() += 1;
                    }
                    _ => {
                        first = index;
                        return Ok(false);
                    }
                }
            }
            Ok(true)
        };
        let mut classes = Vec::new();
        for candidate in candidates {
            classes.extend(partition(candidate, &mut keeps_moves)?);
        }
        Ok(classes)
    }

    /// What code does if two pieces are exchanged before it and again after it.
    fn behaviour(
        &mut self,
        routine: &Routine,
        words: &[Value],
        [one, other]: [&[usize]; 2],
    ) -> Analysed<Behaviour> {
        let exchanged = |mut words: Vec<Value>| {
            if !words.is_empty() {
                one.iter().zip(other).for_each(|(&one, &other)| words.swap(one, other));
            }
            words
        };
        let events = routine.run(&mut self.algebra, &exchanged(words.to_vec()), Loops::Summarised);
        let mut all = Vec::new();
        for event in events.map_err(|limit| limit.at(None))? {
            let (kind, guard, values) = match event {
                Event::Emit(it) => (-1, it.guard, [exchanged(it.words), vec![it.cost]].concat()),
                Event::Enter => (-2, TRUE, Vec::new()),
                Event::Fail(guard) => (-3, guard, Vec::new()),
                Event::Repeat(number, guard, changes) => {
                    (number as i64, guard, changes.into_iter().flat_map(<[_; 2]>::from).collect())
                }
            };
            // An empty list ends each event. Only the values where the event happens matter.
            all.push(vec![(Value::Known(kind), guard)]);
            all.extend(values.into_iter().map(|value| self.algebra.cases(value, guard)));
            all.push(Vec::new());
        }
        self.spend(LIST_EFFORT * all.len() as u64, None).map(|()| all)
    }
}

/// Groups pieces by an equivalence, and returns the classes that have several.
fn partition(
    pieces: Family,
    mut are_alike: impl FnMut([&[usize]; 2]) -> Analysed<bool>,
) -> Analysed<Vec<Family>> {
    let mut classes: Vec<Family> = Vec::new();
    'pieces: for piece in pieces {
        for class in classes.iter_mut().rev() {
            if are_alike([&class[0], &piece])? {
                class.push(piece);
                continue 'pieces;
            }
        }
        if classes.len() == MAX_CLASSES {
            break;
        }
        classes.push(vec![piece]);
    }
    classes.retain(|class| class.len() > 1);
    Ok(classes)
}
