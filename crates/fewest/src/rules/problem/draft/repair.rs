//! Repairing a false `assume`. It is taken apart along `&&`, `||` and `all`, and each false part is
//! made true by changing the numbers of the input that it reads. A pass takes linear time.

use fastrand::Rng;

use super::{Draft, Place};
use crate::rules::compile::Prepared;
use crate::rules::language::data::Data;
use crate::rules::language::input::Form;
use crate::rules::language::program::{Builtin, Comprehension, Expr, Kind, Operator, Range};
use crate::rules::language::template::{ValueKind, only};
use crate::rules::language::with_stack;

/// One repair may undo another, so all are gone through up to this often.
const ROUNDS: usize = 6;
/// How often numbers are drawn again for a claim of no known kind.
const REDRAWS: usize = 200;
/// After this many of those draws, numbers are also moved towards the ends of their ranges.
const PLAIN_REDRAWS: usize = 20;
/// A claim that reads a larger array whole is not repaired by drawing its numbers again.
const LARGEST_REDRAWN: usize = 64;

impl<'a> Draft<'a> {
    /// Repairs the guarantees up to the item `last`.
    pub(super) fn repair(&mut self, last: usize) {
        let Prepared { template, given, .. } = self.prepared;
        for _ in 0..ROUNDS {
            self.has_changed = false;
            for item in template.values[..=last].iter().filter(|item| item.uses != 0) {
                match &item.kind {
                    ValueKind::Assume(claim) => _ = self.enforce(claim),
                    _ => _ = self.program.run_item(item, given, self.budget),
                }
            }
            if !self.has_changed || self.ceiling.is_some() || self.budget.poll(0).is_err() {
                return;
            }
        }
    }

    /// Changes the inputs that the goal reads, so that it holds in `state`.
    pub(in crate::rules::problem) fn move_goal_to(&mut self, state: Vec<Data>) {
        self.state = state;
        if let Some(goal) = &self.prepared.template.defined.goal {
            self.enforce(goal);
        }
    }

    /// Makes every number of `claim` true, and says whether it could.
    fn enforce(&mut self, claim: &'a Expr) -> bool {
        let parts = match &claim.kind {
            Kind::Builtin(Builtin::All, all) | Kind::List(all) => Some(all.iter().collect()),
            Kind::Each(each) => return with_stack(|| self.enforce_each(each)),
            Kind::Choice(parts) => Some(vec![&parts[if self.holds(&parts[0]) { 1 } else { 2 }]]),
            _ => claim.joined_by(Operator::And),
        };
        if let Some(parts) = parts {
            let mut holds = true;
            for part in parts {
                holds &= with_stack(|| self.enforce(part));
            }
            return holds;
        }
        if self.fix(claim).is_some() || self.count(claim).is_some() || self.holds(claim) {
            return true;
        }
        if let Some(mut choices) = claim.joined_by(Operator::Or) {
            self.rng.shuffle(&mut choices);
            return choices.into_iter().any(|choice| with_stack(|| self.enforce(choice)));
        }
        let repaired = match &claim.kind {
            Kind::Builtin(Builtin::Contains, arguments) => {
                self.contain(&arguments[0], &arguments[1])
            }
            Kind::Builtin(Builtin::Distinct, arguments) => self.make_distinct(&arguments[0]),
            _ => self.sort(claim),
        };
        repaired.is_some() || self.redraw(claim).is_some()
    }

    /// It stops at the first element that cannot be repaired, since the others would fail too.
    fn enforce_each(&mut self, Comprehension { range, filter, item }: &'a Comprehension) -> bool {
        if let (Range::Items(array), None, []) = (range, filter, &self.locals[..])
            && let Some(array) = self.place(array)
            && !self.element_claims.iter().any(|(_, claim)| std::ptr::eq(*claim, item))
        {
            self.element_claims.push((array, item));
        }
        let enforce = |this: &mut Self| {
            filter.as_ref().is_some_and(|filter| !this.holds(filter)) || this.enforce(item)
        };
        let turns = self.turns(range).unwrap_or_default();
        turns.into_iter().all(|local| self.budget.poll(0).is_ok() && self.in_turn(local, enforce))
    }

    /// `PLACE == VALUE`.
    fn fix(&mut self, claim: &Expr) -> Option<()> {
        let (left, Operator::Equal, right) = claim.as_binary()? else { return None };
        let sides = [(left, right), (right, left)];
        let (place, value) =
            sides.into_iter().find_map(|(place, value)| Some((self.place(place)?, value)))?;
        let value = self
            .value(value)
            .filter(|it| it.has_shape_of(self.at(&place)) && self.form(&place).check(it).is_ok())?;
        let first = self.offset(&place);
        self.fixed.extend((first..first + value.size()).map(|offset| (place.input, offset)));
        self.assign(&place, value);
        Some(())
    }

    /// `count(PLACE, VALUE)` compared with a number.
    fn count(&mut self, claim: &Expr) -> Option<()> {
        let (left, operator, right) = claim.as_binary()?;
        let (arguments, bound, is_mirrored) = match (&left.kind, &right.kind) {
            (Kind::Builtin(Builtin::Count, arguments), _) => (arguments, right, false),
            (_, Kind::Builtin(Builtin::Count, arguments)) => (arguments, left, true),
            _ => return None,
        };
        let bound = self.value(bound)?.number()?;
        let (least, most) = match (operator, is_mirrored) {
            (Operator::Equal, _) => (bound, bound),
            (Operator::AtMost, false) | (Operator::AtLeast, true) => (0, bound),
            (Operator::Less, false) | (Operator::Greater, true) => (0, bound.saturating_sub(1)),
            (Operator::AtLeast, false) | (Operator::AtMost, true) => (bound, i64::MAX),
            (Operator::Greater, false) | (Operator::Less, true) => {
                (bound.saturating_add(1), i64::MAX)
            }
            _ => return None,
        };
        self.recount(&self.place(&arguments[0])?, self.value(&arguments[1])?.number()?, least, most)
    }

    /// Makes `place` hold from `least` to `most` of `value`.
    fn recount(&mut self, place: &Place, value: i64, least: i64, most: i64) -> Option<()> {
        self.counted.insert((place.input, value));
        let mut numbers = self.at(place).flat();
        let count = numbers.iter().filter(|&&number| number == value).count() as i64;
        if (least..=most).contains(&count) {
            return Some(());
        }
        let is_short = count < least;
        let first = self.offset(place);
        let is_filling = |number: i64| !self.counted.contains(&(place.input, number));
        let is_free = |&index: &usize| !self.fixed.contains(&(place.input, first + index));
        let mut candidates: Vec<usize> = (0..numbers.len())
            .filter(|&index| (numbers[index] == value) != is_short)
            .filter(is_free)
            .collect();
        self.rng.shuffle(&mut candidates);
        candidates.sort_by_key(|&index| !is_filling(numbers[index]));
        let mut fillings: Vec<i64> = (0..numbers.len())
            .filter(|&index| is_filling(numbers[index]))
            .filter(is_free)
            .map(|index| numbers[index])
            .take(256)
            .collect();
        let leaf = self.form(place).leaf();
        if fillings.is_empty() {
            let others = leaf.few_values().unwrap_or_else(|| {
                (0..8).filter_map(|_| leaf.any_number(&mut Rng::with_seed(count as u64))).collect()
            });
            fillings.extend(
                others
                    .iter()
                    .find(|&&it| is_filling(it))
                    .or(others.iter().find(|&&it| it != value)),
            );
        }
        for index in
            candidates
                .into_iter()
                .take(if is_short { least - count } else { count - most.max(0) } as usize)
        {
            numbers[index] = if is_short { value } else { *self.rng.choice(&fillings)? };
        }
        self.set(place, self.at(place).refilled(numbers));
        Some(())
    }

    /// `contains(CONSTANT, PLACE)`, or `contains(PLACE, VALUE)`.
    fn contain(&mut self, array: &Expr, wanted: &Expr) -> Option<()> {
        let Some(place) = self.place(wanted) else {
            return self.recount(&self.place(array)?, self.value(wanted)?.number()?, 1, i64::MAX);
        };
        let array = self.value(array)?;
        let choices: Vec<Data> = match self.at(&place) {
            Data::Number(_) => array.flat().into_iter().map(Data::Number).collect(),
            _ => array.items()?.to_vec(),
        };
        let fits = |choice: &Data| {
            choice.has_shape_of(self.at(&place)) && self.form(&place).check(choice).is_ok()
        };
        let choices: Vec<Data> = choices.into_iter().filter(fits).collect();
        let choice = self.rng.choice(choices)?;
        self.assign(&place, choice);
        Some(())
    }

    /// Neighbours in a list are compared, as in `a[i] < a[i + 1]`, so the whole list is sorted.
    fn sort(&mut self, claim: &Expr) -> Option<()> {
        let (left, operator, right) = claim.as_binary()?;
        let (list, left) = self.place(left)?.split_last()?;
        let (other_list, right) = self.place(right)?.split_last()?;
        let (is_rising, is_strict) = match operator {
            Operator::Less => (left < right, true),
            Operator::AtMost => (left < right, false),
            Operator::Greater => (left > right, true),
            Operator::AtLeast => (left > right, false),
            _ => return None,
        };
        let is_list = matches!(self.form(&list), Form::List { .. }) && self.at(&list).depth() == 1;
        if !is_list || list != other_list || left.abs_diff(right) != 1 {
            return None;
        }
        // A list that must both rise and fall would be sorted again for each element.
        self.sorted.insert(list.clone()).then_some(())?;
        if is_strict {
            let elements = (0..self.at(&list).size()).map(|index| list.element(index));
            self.make_numbers_distinct(elements.collect())?;
        }
        let mut numbers = self.at(&list).flat();
        numbers.sort_unstable();
        if !is_rising {
            numbers.reverse();
        }
        self.set(&list, Data::numbers(numbers));
        Some(())
    }

    /// Changes the numbers that `claim` reads, one at a time, until it holds.
    fn redraw(&mut self, claim: &Expr) -> Option<()> {
        for tries in 0..REDRAWS {
            self.budget.poll(0).ok()?;
            let mut places = Vec::new();
            self.numbers_read(claim, LARGEST_REDRAWN, &mut places);
            let place = self.rng.choice(places)?;
            // A size moves no further than it must, so that the largest inputs stay large.
            let is_size = self.prepared.template.sizes() & only(place.input) != 0;
            if (is_size || tries >= PLAIN_REDRAWS) && self.move_to_nearest(&place, claim).is_some()
            {
                return Some(());
            }
            let form = self.form(&place).clone();
            let number = match form {
                Form::Number(low, high) if tries >= PLAIN_REDRAWS && self.rng.bool() => {
                    self.rng.choice([low, high])?
                }
                _ => form.any_number(&mut self.rng)?,
            };
            if self.holds_with(&place, number, claim) {
                return Some(());
            }
        }
        None
    }

    fn holds_with(&mut self, place: &Place, number: i64, claim: &Expr) -> bool {
        self.assign(place, Data::Number(number));
        self.holds(claim)
    }

    /// If `claim` holds with a number at an end of its range, finds by bisection the value nearest
    /// to its own at which it does. This meets claims such as `h * w <= 100_000`.
    fn move_to_nearest(&mut self, place: &Place, claim: &Expr) -> Option<()> {
        let &Form::Number(low, high) = self.form(place) else { return None };
        let mut bad = self.at(place).number()?;
        let Some(mut good) =
            [low, high].into_iter().find(|&end| self.holds_with(place, end, claim))
        else {
            self.assign(place, Data::Number(bad));
            return None;
        };
        while good.abs_diff(bad) > 1 {
            let middle = good.midpoint(bad);
            if self.holds_with(place, middle, claim) { good = middle } else { bad = middle }
        }
        self.holds_with(place, good, claim).then_some(())
    }
}
