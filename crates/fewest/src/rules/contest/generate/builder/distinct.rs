//! Repairs `distinct` and `distinct_rows` of an input, or of a key that is computed from each row, as in
//! `distinct([e[0] * 1000 + e[1] for e in roads])`.

use foldhash::HashSet;
use indexmap::IndexSet;

use super::parts::{Binding, CaseBuilder, InputPart};
use crate::rules::contest::rng::Rng;
use crate::rules::language::{Comprehension, Data, Expr, Form, Kind, Range, Root};

/// A list may try this many values for each row, and `SPARE_VALUES` more, which short lists need.
const VALUES_PER_ROW: usize = 16;
const SPARE_VALUES: usize = 200;

impl CaseBuilder<'_> {
    pub(super) fn make_distinct(&mut self, array: &Expr) -> Option<()> {
        match &array.kind {
            Kind::Each(each) => return self.make_keys_distinct(each),
            Kind::List(_) => {}
            _ => {
                let part = self.as_part(array)?;
                // A list of any length can simply lose its repeats.
                if let (Form::List { len: None, .. }, 1, []) =
                    (self.form(&part), self.get(&part).depth(), &part.path[..])
                {
                    let numbers: IndexSet<i64> = self.get(&part).flat().into_iter().collect();
                    self.set(&part, Data::numbers(numbers));
                    return Some(());
                }
            }
        }
        self.make_numbers_distinct(self.numbers_read(array, usize::MAX))
    }

    pub(super) fn make_numbers_distinct(&mut self, mut parts: Vec<InputPart>) -> Option<()> {
        // Of equal numbers the first keeps its value, so the fixed ones go first.
        parts.sort_by_cached_key(|part| !self.fixed.contains(&(part.input, self.offset(part))));
        let count = parts.len();
        let mut taken = HashSet::default();
        parts.retain(|part| !taken.insert(self.get(part).into_owned()));
        let mut candidates = None;
        for part in parts {
            let form = self.form(&part).clone();
            candidates.take_if(|(last_form, _)| *last_form != form);
            let fresh = || (form.clone(), random_rows(vec![form], count, self.rng.fork()));
            let (_, values) = candidates.get_or_insert_with(fresh);
            let Some(free) = values.find(|value| taken.insert(Data::Number(value[0]))) else {
                self.cap_size(&part, taken.len(), count);
                return None;
            };
            self.set(&part, Data::Number(free[0]));
        }
        Some(())
    }

    pub(super) fn make_rows_distinct(&mut self, array: &Expr) -> Option<()> {
        if let Kind::Each(each) = &array.kind {
            return self.make_keys_distinct(each);
        }
        let item =
            Expr { span: array.span, kind: Kind::Variable(Root::Local(self.bindings.len())) };
        self.make_keys_distinct(&Comprehension {
            range: Range::Items(array.clone()),
            filter: None,
            item,
        })
    }

    fn make_keys_distinct(&mut self, each: &Comprehension) -> Option<()> {
        let Comprehension { range, filter: None, item: key } = each else { return None };
        let mut rows = self.bindings(range)?;
        let count = rows.len();
        let mut taken = HashSet::default();
        rows.retain(|row| !taken.insert(self.bind(row.clone(), |this| this.value(key))));
        let mut candidates = None;
        for row in rows {
            // Sizes are frozen, so these are only the numbers of this row.
            let mut parts = self.bind(row.clone(), |it| it.numbers_read(key, usize::MAX));
            parts.sort();
            parts.dedup();
            let forms: Vec<Form> = parts.iter().map(|part| self.form(part).clone()).collect();
            candidates.take_if(|(last_forms, _)| *last_forms != forms);
            let fresh = || (forms.clone(), random_rows(forms, count, self.rng.fork()));
            let (_, values) = candidates.get_or_insert_with(fresh);
            loop {
                let Some(numbers) = values.next() else {
                    self.cap_size(parts.first()?, taken.len(), count);
                    return None;
                };
                for (part, number) in parts.iter().zip(numbers) {
                    self.set(part, Data::Number(number));
                }
                let is_new = |it: &mut Self| it.is_valid_row(&row) && taken.insert(it.value(key));
                if self.bind(row.clone(), is_new) {
                    break;
                }
            }
            self.budget.poll(0).ok()?;
        }
        Some(())
    }

    /// Whether `row` meets the conditions on each element of its array, if it is the only binding.
    fn is_valid_row(&self, row: &Binding) -> bool {
        let (Binding::Part(row), 1) = (row, self.bindings.len()) else { return true };
        let array = row.parent();
        let conditions = self.element_conditions.iter();
        conditions.filter(|it| Some(&it.0) == array.as_ref()).all(|it| self.holds(it.1))
    }
}

/// Yields random values for the numbers of a row. If the possible rows are few, each comes once, so
/// that a list which needs nearly all of them is filled in linear time.
fn random_rows(forms: Vec<Form>, rows: usize, mut rng: Rng) -> impl Iterator<Item = Vec<i64>> {
    let limit = VALUES_PER_ROW * rows + SPARE_VALUES;
    let possible = forms.iter().map(Form::value_count).fold(1, usize::saturating_mul);
    let mut indices = if possible <= limit { (0..possible).collect() } else { Vec::new() };
    rng.shuffle(&mut indices);
    let next = move || {
        if possible > limit {
            return forms.iter().map(|form| form.random_value(&mut rng)).collect();
        }
        let mut index = indices.pop()?;
        let mut values = Vec::new();
        for form in &forms {
            values.push(form.nth(index % form.value_count())?);
            index /= form.value_count();
        }
        Some(values)
    };
    std::iter::from_fn(next).take(limit)
}
