//! Repairs a false `assume`. It is split at `&&`, `||` and `all`, and each false condition is made
//! true by changing the numbers of the input that it reads. A pass takes linear time.
//!
//! Each repair returns `None` if it does not apply or fails. `enforce` lists them.

use super::parts::{CaseBuilder, InputPart};
use crate::rules::language::{
    Builtin, Comprehension, Data, Expr, Form, Kind, Operator, Range, Span, ValueItem, ValueKind,
    only, with_stack,
};

/// One repair may undo another, so there are up to this many passes over the guarantees.
const MAX_PASSES: usize = 6;
/// The number of redraws for a condition that has no repair of its own.
const MAX_REDRAWS: usize = 200;
/// After this many uniform redraws, numbers are also moved towards the ends of their ranges.
const UNIFORM_REDRAWS: usize = 20;
/// Every value within this distance of a number is tried before a binary search.
const SCAN_RADIUS: i64 = 12;
/// Redrawing single numbers seldom fixes a condition on a whole array that is larger than this.
const MAX_REDRAWN_ARRAY: usize = 64;

impl<'a> CaseBuilder<'a> {
    /// Repairs the guarantees among `items`, and keeps the constants between them up to date.
    pub(super) fn repair(&mut self, items: &'a [ValueItem]) {
        for _ in 0..MAX_PASSES {
            self.has_changed = false;
            for item in items.iter().filter(|item| item.uses != 0) {
                match &item.kind {
                    ValueKind::Assume(condition) => self.enforce_item(condition, item.span),
                    _ => self.recompute(item),
                }
            }
            self.restore_graphs();
            if !self.has_changed || self.size_cap.is_some() || self.budget.poll(0).is_err() {
                return;
            }
        }
    }

    /// Makes each graph meet the guarantees of its form again, which a repair may have broken.
    fn restore_graphs(&mut self) {
        for input in 0..self.forms.len() {
            let (form, whole) = (self.forms[input].clone(), InputPart { input, path: Vec::new() });
            if self.has_changed
                && form.as_edges().is_some()
                && form.check(&self.get(&whole)).is_err()
                && let Ok(graph) = self.with_guarantees(&form, self.get(&whole).into_owned())
            {
                self.set(&whole, graph);
            }
        }
    }

    /// Repairs one `assume`, and records which sizes that changes or caps.
    fn enforce_item(&mut self, condition: &'a Expr, span: Span) {
        let sizes = |this: &Self| -> Vec<Option<i64>> {
            this.template
                .inputs
                .iter()
                .map(|input| this.program.constants[input.slot].number())
                .collect()
        };
        let (before, cap) = (sizes(self), self.size_cap);
        self.enforce(condition);
        let capped = self.size_cap.filter(|_| self.size_cap != cap).map(|(size, _)| size);
        for (input, number) in sizes(self).into_iter().enumerate() {
            if number != before[input] || capped == Some(input) {
                let cause = format!("the guarantee {}", self.problem.prepared.source.cite(span));
                self.size_causes.push((input, cause));
            }
        }
    }

    /// Computes a constant. An error is ignored here, since judging the case will report it.
    pub(super) fn recompute(&mut self, item: &ValueItem) {
        _ = self.problem.prepared.run_item(&mut self.program, item, self.budget);
    }

    /// Changes the inputs that the goal reads, so that it holds in `state`.
    pub(crate) fn move_goal_to(&mut self, state: Vec<Data>) {
        self.state = state;
        for item in self.template.values.iter().filter(|item| item.uses != 0) {
            self.recompute(item);
        }
        if let Some(goal) = &self.template.defined.goal {
            self.enforce(goal);
        }
    }

    /// Tries to make every number of `condition` true, and returns whether it succeeded.
    fn enforce(&mut self, condition: &'a Expr) -> bool {
        let conjuncts = match &condition.kind {
            Kind::Builtin(Builtin::All, all) | Kind::List(all) => Some(all.iter().collect()),
            Kind::Each(each) => return with_stack(|| self.enforce_each(each)),
            Kind::Choice(arms) => Some(vec![&arms[if self.holds(&arms[0]) { 1 } else { 2 }]]),
            _ => condition.joined_by(Operator::And),
        };
        if let Some(conjuncts) = conjuncts {
            let mut holds = true;
            for conjunct in conjuncts {
                holds &= with_stack(|| self.enforce(conjunct));
            }
            return holds;
        }
        // These two run even on a true condition, to record what later repairs must not change.
        let recorded = self.make_equal(condition).or_else(|| self.bound_total(condition));
        if recorded.is_some() || self.holds(condition) {
            return true;
        }
        if let Some(mut choices) = condition.joined_by(Operator::Or) {
            self.rng.shuffle(&mut choices);
            return choices.into_iter().any(|choice| with_stack(|| self.enforce(choice)));
        }
        let repaired = match &condition.kind {
            Kind::Builtin(Builtin::Contains, arguments) => {
                self.make_contain(&arguments[0], &arguments[1])
            }
            Kind::Builtin(Builtin::Distinct, arguments) => self.make_distinct(&arguments[0]),
            Kind::Builtin(Builtin::DistinctRows, arguments) => {
                self.make_rows_distinct(&arguments[0])
            }
            _ => self.make_ordered(condition).or_else(|| self.exchange(condition)),
        };
        repaired.or_else(|| self.redraw(condition)).is_some()
    }

    /// Stops at the first element that cannot be repaired, since the others would fail too.
    fn enforce_each(&mut self, Comprehension { range, filter, item }: &'a Comprehension) -> bool {
        if let (Range::Items(array), None, []) = (range, filter, &self.bindings[..])
            && let Some(array) = self.as_part(array)
            && !self.element_conditions.iter().any(|(_, condition)| std::ptr::eq(*condition, item))
        {
            self.element_conditions.push((array, item));
        }
        let enforce = |this: &mut Self| {
            filter.as_ref().is_some_and(|filter| !this.holds(filter)) || this.enforce(item)
        };
        for binding in self.bindings(range).unwrap_or_default() {
            if self.budget.poll(0).is_err() || !self.bind(binding, enforce) {
                return false;
            }
        }
        true
    }

    fn fits(&self, part: &InputPart, value: &Data) -> bool {
        value.has_shape_of(&self.get(part)) && self.form(part).check(value).is_ok()
    }

    /// Repairs `PART == VALUE`.
    fn make_equal(&mut self, condition: &Expr) -> Option<()> {
        let (left, Operator::Equal, right) = condition.as_binary()? else { return None };
        let sides = [(left, right), (right, left)];
        let (part, value) =
            sides.into_iter().find_map(|(part, value)| Some((self.as_part(part)?, value)))?;
        let value = self.value(value).filter(|value| self.fits(&part, value))?;
        let first = self.offset(&part);
        self.fixed.extend((first..first + value.size()).map(|offset| (part.input, offset)));
        self.assign(&part, value);
        Some(())
    }

    /// Repairs `contains(CONSTANT, PART)` or `contains(PART, VALUE)`.
    fn make_contain(&mut self, array: &Expr, wanted: &Expr) -> Option<()> {
        let Some(part) = self.as_part(wanted) else {
            let wanted = self.value(wanted)?.number()?;
            return self.recount(&self.as_part(array)?, &[wanted], 1, i64::MAX);
        };
        let array = self.value(array)?;
        let mut choices: Vec<Data> = match *self.get(&part) {
            Data::Number(_) => array.flat().into_iter().map(Data::Number).collect(),
            _ => array.items()?.values().collect(),
        };
        choices.retain(|choice| self.fits(&part, choice));
        let choice = self.rng.choice(choices)?;
        self.assign(&part, choice);
        Some(())
    }

    /// Returns the two numbers that `condition` reads, if they are neighbours in a list or in a
    /// column, and the axis along which they differ.
    fn neighbours(&self, condition: &Expr) -> Option<([InputPart; 2], usize)> {
        let [one, other]: [InputPart; 2] = self.numbers_read(condition, 1).try_into().ok()?;
        let axis = one.path.iter().zip(&other.path).position(|(one, other)| one != other)?;
        let are_neighbours = one.input == other.input
            && one.path[axis].abs_diff(other.path[axis]) == 1
            && one.path[axis + 1..] == other.path[axis + 1..]
            && matches!(self.form(&one.ancestor(axis)), Form::List { .. });
        are_neighbours.then_some(([one, other], axis))
    }

    /// Repairs a condition such as `a[i] < a[i + 1]` or `a[i] != a[i + 1]` by changing the later
    /// number. If it asks for an order, the whole list or column is first sorted.
    fn make_ordered(&mut self, condition: &Expr) -> Option<()> {
        let (_, operator, _) = condition.as_binary()?;
        let ([left, right], axis) = self.neighbours(condition)?;
        let is_left_first = left.path[axis] < right.path[axis];
        let later = if is_left_first { right } else { left };
        let is_rising = match operator {
            Operator::Less | Operator::AtMost => is_left_first,
            Operator::Greater | Operator::AtLeast => !is_left_first,
            _ => {
                let form = self.form(&later).clone();
                for _ in 0..MAX_REDRAWS {
                    let number = form.random_value(&mut self.rng)?;
                    if self.try_number(&later, number, condition) {
                        return Some(());
                    }
                }
                return None;
            }
        };
        let at = |index: usize| {
            let mut part = later.clone();
            part.path[axis] = index;
            part
        };
        // Each list is sorted only once, or one that must both rise and fall takes quadratic time.
        if self.sorted.insert(at(0)) {
            let list = later.ancestor(axis);
            let parts: Vec<InputPart> = (0..self.get(&list).items()?.len()).map(at).collect();
            if matches!(operator, Operator::Less | Operator::Greater) {
                self.make_numbers_distinct(parts.clone())?;
            }
            let mut numbers: Vec<Data> = parts.iter().map(|it| self.get(it).into_owned()).collect();
            numbers.sort_unstable();
            if !is_rising {
                numbers.reverse();
            }
            parts.iter().zip(numbers).for_each(|(part, number)| self.set(part, number));
        }
        self.holds(condition).then_some(()).or_else(|| self.move_to_nearest(&later, condition))
    }

    /// Repairs a condition such as `a < b` on one row by exchanging the two. Unlike a redraw, that
    /// keeps the row's numbers distinct, and an undirected edge the same.
    fn exchange(&mut self, condition: &Expr) -> Option<()> {
        let [one, other]: [InputPart; 2] = self.numbers_read(condition, 1).try_into().ok()?;
        let values = [self.get(&one).into_owned(), self.get(&other).into_owned()];
        let is_one_row = one.parent().is_some_and(|row| Some(row) == other.parent());
        if !is_one_row || !self.fits(&one, &values[1]) || !self.fits(&other, &values[0]) {
            return None;
        }
        self.set(&one, values[1].clone());
        self.set(&other, values[0].clone());
        self.holds(condition).then_some(())
    }

    /// Changes the numbers that `condition` reads, one at a time, until it holds.
    fn redraw(&mut self, condition: &Expr) -> Option<()> {
        let size_inputs = self.template.sizes();
        for attempt in 0..MAX_REDRAWS {
            self.budget.poll(0).ok()?;
            let parts = self.numbers_read(condition, MAX_REDRAWN_ARRAY);
            let part = self.rng.choice(parts)?;
            // A size moves no further than it must, so that the largest inputs stay large.
            let may_move = size_inputs & only(part.input) != 0 || attempt >= UNIFORM_REDRAWS;
            if may_move && self.move_to_nearest(&part, condition).is_some() {
                return Some(());
            }
            let form = self.form(&part).clone();
            let number = match form {
                Form::Number(low, high) if attempt >= UNIFORM_REDRAWS && self.rng.bool() => {
                    self.rng.choice([low, high])?
                }
                _ => form.random_value(&mut self.rng)?,
            };
            if self.try_number(&part, number, condition) {
                return Some(());
            }
        }
        None
    }

    /// Writes `number`, and returns whether `condition` then holds.
    fn try_number(&mut self, part: &InputPart, number: i64, condition: &Expr) -> bool {
        self.assign(part, Data::Number(number));
        self.holds(condition)
    }

    /// Moves a number to the nearest value at which `condition` holds. It scans nearby, as for
    /// `n % 2 == 0`, and then bisects towards an end of the range, as for `h * w <= 100_000`.
    fn move_to_nearest(&mut self, part: &InputPart, condition: &Expr) -> Option<()> {
        let &Form::Number(low, high) = self.form(part) else { return None };
        let mut bad = self.get(part).number()?;
        let nearby = (1..=SCAN_RADIUS).flat_map(|gap| [-gap, gap]);
        for number in nearby.map(|gap| bad.saturating_add(gap)) {
            if (low..=high).contains(&number) && self.try_number(part, number, condition) {
                return Some(());
            }
        }
        let good = [low, high].into_iter().find(|&end| self.try_number(part, end, condition));
        let Some(mut good) = good else {
            self.assign(part, Data::Number(bad));
            return None;
        };
        while good.abs_diff(bad) > 1 {
            let middle = good.midpoint(bad);
            if self.try_number(part, middle, condition) { good = middle } else { bad = middle }
        }
        self.try_number(part, good, condition).then_some(())
    }
}
