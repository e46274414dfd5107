//! Repairs a bound on a whole array: on its `count` of some values, its `sum`, `min` or `max`.

use super::parts::{CaseBuilder, InputPart};
use crate::rules::contest::rng::Rng;
use crate::rules::language::Operator::{AtLeast, AtMost, Equal, Greater, Less};
use crate::rules::language::{Builtin, Expr, Form, Kind, Operator};

/// Replacements are drawn from this many numbers of the array, which keeps its mix of symbols.
const MAX_FILLERS: usize = 256;

impl CaseBuilder<'_> {
    /// Makes `condition` true, if it compares such a total with a number.
    pub(super) fn bound_total(&mut self, condition: &Expr) -> Option<()> {
        let (left, operator, right) = condition.as_binary()?;
        self.bound(left, operator, right, false).or_else(|| self.bound(right, operator, left, true))
    }

    /// With `flip`, the condition was written with the bound on the left.
    fn bound(&mut self, total: &Expr, operator: Operator, bound: &Expr, flip: bool) -> Option<()> {
        let terms = total.joined_by(Operator::Add).unwrap_or(vec![total]);
        let Kind::Builtin(builtin, arguments) = &terms[0].kind else { return None };
        let part = self.as_part(arguments.first()?).filter(|part| self.get(part).depth() > 0)?;
        let bound = self.value(bound)?.number()?;
        let (min, max) = match (operator, flip) {
            (Less, false) | (Greater, true) => (i64::MIN, bound.saturating_sub(1)),
            (AtMost, false) | (AtLeast, true) => (i64::MIN, bound),
            (Greater | Less, _) => (bound.saturating_add(1), i64::MAX),
            (AtLeast | AtMost, _) => (bound, i64::MAX),
            (Equal, _) => (bound, bound),
            _ => return None,
        };
        match (builtin, terms.len()) {
            (Builtin::Count, _) => {
                let counted = |term: &Expr| match &term.kind {
                    Kind::Builtin(Builtin::Count, of) if self.as_part(&of[0])? == part => {
                        self.value(&of[1])?.number()
                    }
                    _ => None,
                };
                let values: Vec<i64> = terms.into_iter().map(counted).collect::<Option<_>>()?;
                self.recount(&part, &values, min, max)
            }
            (Builtin::Sum, 1) => self.rescale(&part, min, max),
            (Builtin::Max, 1) if min == i64::MIN => self.narrow(&part, min, max),
            (Builtin::Min, 1) if max == i64::MAX => self.narrow(&part, min, max),
            _ => None,
        }
    }

    /// Changes numbers of `part` until between `min` and `max` of them are among `values`.
    pub(super) fn recount(
        &mut self,
        part: &InputPart,
        values: &[i64],
        min: i64,
        max: i64,
    ) -> Option<()> {
        self.counted.extend(values.iter().map(|&value| (part.input, value)));
        let mut numbers = self.get(part).flat();
        let count = numbers.iter().filter(|number| values.contains(number)).count() as i64;
        if (min..=max).contains(&count) {
            return Some(());
        }
        let is_short = count < min;
        let first = self.offset(part);
        // A filler is a value that no guarantee counts, so it can be added or removed freely.
        let is_filler = |number: &i64| !self.counted.contains(&(part.input, *number));
        let mut indices: Vec<usize> = (0..numbers.len()).collect();
        indices.retain(|index| !self.fixed.contains(&(part.input, first + index)));
        let free_numbers = indices.iter().map(|&index| numbers[index]);
        let mut fillers: Vec<i64> = free_numbers.filter(is_filler).take(MAX_FILLERS).collect();
        if fillers.is_empty() {
            let leaf = self.form(part).leaf();
            let random = || Vec::from_iter(leaf.random_value(&mut Rng::with_seed(count as u64)));
            let mut others = leaf.few_values().unwrap_or_else(random);
            others.retain(|other| !values.contains(other));
            fillers.extend(others.iter().find(|other| is_filler(other)).or(others.first()));
        }
        indices.retain(|&index| values.contains(&numbers[index]) != is_short);
        self.rng.shuffle(&mut indices);
        indices.sort_by_key(|&index| !is_filler(&numbers[index]));
        let (changes, replacements) =
            if is_short { (min - count, values) } else { (count - max.max(0), &fillers[..]) };
        for (index, _) in indices.into_iter().zip(0..changes) {
            numbers[index] = *self.rng.choice(replacements)?;
        }
        self.set(part, self.get(part).refilled(numbers));
        Some(())
    }

    /// Redraws each number of `part` that is outside `min..=max`.
    fn narrow(&mut self, part: &InputPart, min: i64, max: i64) -> Option<()> {
        let &Form::Number(low, high) = self.form(part).leaf() else { return None };
        let allowed = Form::Number(low.max(min), high.min(max));
        let mut numbers = self.get(part).flat();
        for number in numbers.iter_mut().filter(|number| !allowed.admits(**number)) {
            *number = allowed.random_value(&mut self.rng)?;
        }
        self.set(part, self.get(part).refilled(numbers));
        Some(())
    }

    /// Moves all numbers of `part` towards an end of their range, each in proportion to its
    /// distance from that end, until their sum is in `min..=max`.
    fn rescale(&mut self, part: &InputPart, min: i64, max: i64) -> Option<()> {
        let &Form::Number(low, high) = self.form(part).leaf() else { return None };
        let mut numbers = self.get(part).flat();
        let sum: i128 = numbers.iter().map(|&number| i128::from(number)).sum();
        let (end, mut needed) = match sum {
            _ if sum > max.into() => (low, sum.abs_diff(max.into())),
            _ if sum < min.into() => (high, sum.abs_diff(min.into())),
            _ => return Some(()),
        };
        let mut room: u128 = numbers.iter().map(|number| u128::from(number.abs_diff(end))).sum();
        if room < needed {
            if end == low && low > 0 && max >= 0 {
                self.cap_size(part, (max / low) as usize, numbers.len());
            }
            return None;
        }
        for number in numbers.iter_mut().filter(|number| **number != end) {
            let own = u128::from(number.abs_diff(end));
            let share = own.checked_mul(needed)?.div_ceil(room);
            (needed, room) = (needed - share, room - own);
            *number = match end == low {
                true => number.checked_sub_unsigned(share as u64)?,
                false => number.checked_add_unsigned(share as u64)?,
            };
        }
        self.set(part, self.get(part).refilled(numbers));
        Some(())
    }
}
