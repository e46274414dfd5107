//! Draws random values of a form, without regard to the guarantees.

use super::shape::{Mix, Shape};
use crate::rules::contest::rng::Rng;
use crate::rules::language::{Data, Form, MAX_ELEMENTS, Style};

/// A range of at most this many numbers is sampled as symbols are, since it is often a map's.
const FEW_VALUES: u64 = 20;
/// The greatest length that is chosen for `_`.
pub(super) const MAX_FREE_LEN: i64 = 100;
/// The `counted` rows of one array share this many items, since each could have as many as all.
const MAX_COUNTED_ITEMS: usize = 1 << 20;
/// A size in a small case may be at its greatest only if its range is at most this long.
const MAX_STRETCH: u64 = 2000;
/// A size with a longer range than this often counts edges, which must outnumber the vertices.
const EDGE_COUNT_RANGE: u64 = 20_000;

/// How sizes are chosen. A size is an input that other forms, or the state's types, depend on.
#[derive(Clone, Copy)]
pub(super) enum Sizes {
    /// Each is at most this span above its least value.
    Small(u64),
    /// Each is at its greatest value, with this probability in percent.
    Max(u8),
    /// Each is this far above its least value, if its range allows.
    Exact(u64),
}

/// A random mix is any of these entries.
const MIXES: [Mix; 12] = {
    use Mix::*;
    [
        Open,
        Uniform,
        SomeWalls,
        MostlyWalls,
        Skewed,
        Dense,
        Dense,
        Sparse,
        Sparse,
        Sparse,
        Scattered,
        Scattered,
    ]
};

/// What kind of case is sampled.
#[derive(Clone, Copy)]
pub(super) struct Distribution {
    pub(super) sizes: Sizes,
    /// Without a shape, each array gets a random mix.
    pub(super) shape: Option<Shape>,
    /// Whether one size of a small case may be at its greatest.
    pub(super) may_stretch: bool,
}

impl Distribution {
    pub(super) const MAX: Self = Self { sizes: Sizes::Max(100), shape: None, may_stretch: false };

    pub(super) fn small(span: u64) -> Self {
        Self { sizes: Sizes::Small(span), ..Self::MAX }
    }
}

/// Apart from `leaf`, these methods are for the form of a single number.
impl Form {
    /// Returns the form of the elements of the innermost list.
    pub(super) fn leaf(&self) -> &Self {
        match self {
            Self::List { item, .. } | Self::Counted { item, .. } => item.leaf(),
            _ => self,
        }
    }

    /// Returns the value that is nearest to 0, or the first symbol.
    pub(in crate::rules::contest) fn simplest(&self) -> Option<i64> {
        match self {
            Self::Number(low, high) => (low <= high).then(|| 0.clamp(*low, *high)),
            _ => self.nth(0),
        }
    }

    /// Returns all values, simplest first, if they are few.
    pub(super) fn few_values(&self) -> Option<Vec<i64>> {
        match *self {
            Self::Symbol(ref codes) => Some(codes.clone()),
            Self::Number(low, high) if high.abs_diff(low) < FEW_VALUES => {
                let mut values: Vec<i64> = (low..=high).collect();
                values.sort_by_key(|value| (value.unsigned_abs(), *value < 0));
                Some(values)
            }
            _ => None,
        }
    }

    pub(super) fn value_count(&self) -> usize {
        match *self {
            Self::Number(low, high) if low <= high => usize::try_from(high.abs_diff(low))
                .map_or(usize::MAX, |span| span.saturating_add(1)),
            Self::Symbol(ref codes) => codes.len(),
            _ => 0,
        }
    }

    /// Returns the value at an index below [`value_count`](Self::value_count).
    pub(super) fn nth(&self, index: usize) -> Option<i64> {
        match self {
            Self::Number(low, _) => low.checked_add_unsigned(index as u64),
            Self::Symbol(codes) => codes.get(index).copied(),
            _ => None,
        }
    }

    pub(super) fn last(&self) -> Option<i64> {
        match self {
            Self::Number(low, high) => (low <= high).then_some(*high),
            _ => self.nth(self.value_count().checked_sub(1)?),
        }
    }

    pub(super) fn random_value(&self, rng: &mut Rng) -> Option<i64> {
        match self {
            Self::Number(low, high) if low <= high => Some(rng.i64(*low..=*high)),
            Self::Symbol(codes) => rng.choice(codes).copied(),
            _ => None,
        }
    }
}

pub(super) struct Sampler {
    pub(super) rng: Rng,
    pub(super) distribution: Distribution,
}

impl Sampler {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// Returns a number up to `most`, for which every order of magnitude is about equally likely.
    pub(super) fn any_magnitude(&mut self, most: u64) -> u64 {
        let halvings = self.rng.u32(..=most.checked_ilog2().unwrap_or(0));
        self.rng.u64(..=most >> halvings)
    }

    pub(super) fn size(&mut self, low: i64, high: i64) -> i64 {
        let range = high.abs_diff(low);
        let Distribution { sizes, may_stretch, .. } = self.distribution;
        low.wrapping_add_unsigned(match sizes {
            Sizes::Max(percent) if self.chance(percent) => range,
            Sizes::Max(_) => self.any_magnitude(range),
            Sizes::Exact(offset) => range.min(offset),
            Sizes::Small(_) if may_stretch && range <= MAX_STRETCH && self.chance(30) => {
                self.distribution.may_stretch = false;
                range
            }
            Sizes::Small(span) => {
                let factor = if range > EDGE_COUNT_RANGE && self.rng.bool() { 3 } else { 1 };
                let span = range.min(factor * span);
                self.rng.u64(..=span).max(self.rng.u64(..=span))
            }
        })
    }

    /// Returns `None` if the form has no values, or if the value would have too many elements.
    pub(super) fn value(&mut self, form: &Form) -> Option<Data> {
        if form.as_edges().is_some() { self.edges(form) } else { self.values(form, 1)?.pop() }
    }

    /// Samples `count` values at once, so that the rows of an array share a length and a mix.
    fn values(&mut self, form: &Form, count: usize) -> Option<Vec<Data>> {
        match form {
            Form::List { item, len, style } => {
                let len = len.unwrap_or_else(|| self.size(1, MAX_FREE_LEN) as usize);
                if *style == Style::Permutation {
                    return Some((0..count).map(|_| self.permutation(len)).collect());
                }
                let total = count.checked_mul(len).filter(|&total| total <= MAX_ELEMENTS)?;
                let mut items = self.values(item, total)?.into_iter();
                (0..count).map(|_| Data::array(items.by_ref().take(len).collect()).ok()).collect()
            }
            &Form::Counted { ref item, least, most } => {
                let most = most.min(MAX_COUNTED_ITEMS / count.max(1)).max(least);
                let lens: Vec<usize> =
                    (0..count).map(|_| self.size(least as i64, most as i64) as usize).collect();
                let total = Some(lens.iter().sum()).filter(|&total| total <= MAX_ELEMENTS)?;
                let mut items = self.values(item, total)?.into_iter();
                lens.iter()
                    .map(|&len| Data::array(items.by_ref().take(len).collect()).ok())
                    .collect()
            }
            Form::Tuple(parts) => {
                let columns = parts.iter().map(|part| self.values(part, count));
                let columns: Vec<_> = columns.collect::<Option<_>>()?;
                let row = |index: usize| columns.iter().map(|it| it[index].clone()).collect();
                (0..count).map(|index| Data::array(row(index)).ok()).collect()
            }
            _ => Some(self.numbers(form, count)?.into_iter().map(Data::Number).collect()),
        }
    }

    /// One permutation in four is a single swap, which keeps the plan of a puzzle short.
    fn permutation(&mut self, len: usize) -> Data {
        let mut order: Vec<i64> = (0..len as i64).collect();
        match self.rng.u8(..4) {
            0 if len > 0 => order.swap(self.rng.usize(..len), self.rng.usize(..len)),
            _ => self.rng.shuffle(&mut order),
        }
        Data::numbers(order)
    }

    /// Favours the ends of the range and, in a small case, numbers near the simplest.
    pub(super) fn numbers(&mut self, form: &Form, count: usize) -> Option<Vec<i64>> {
        if count == 0 {
            return Some(Vec::new());
        }
        let simplest = form.simplest()?;
        match self.distribution.shape {
            Some(Shape::Least) => return Some(vec![form.nth(0)?; count]),
            Some(Shape::Greatest) => return Some(vec![form.last()?; count]),
            _ => {}
        }
        if let Some(values) = form.few_values() {
            return Some(self.symbols(&values, count));
        }
        let &Form::Number(low, high) = form else { return None };
        let (sizes, is_array) = (self.distribution.sizes, count > 2);
        let percent_near = if is_array { 40 } else { 65 };
        let radius = match sizes {
            Sizes::Small(span) if self.chance(percent_near) => (span * span + 3) as i64,
            _ => i64::MAX,
        };
        let percent_at_ends = match sizes {
            _ if is_array => self.rng.choice([0, 0, 5, 30])?,
            Sizes::Small(_) | Sizes::Exact(_) => 15,
            Sizes::Max(_) => 50,
        };
        let near =
            simplest.saturating_sub(radius).max(low)..=simplest.saturating_add(radius).min(high);
        let number = |_| match self.chance(percent_at_ends) {
            true => [low, high, low, high, low + 1, high - 1][self.rng.usize(..6)],
            false => self.rng.i64(near.clone()),
        };
        Some((0..count).map(number).collect())
    }

    fn symbols(&mut self, values: &[i64], count: usize) -> Vec<i64> {
        let mix = match self.distribution.shape {
            _ if count <= 2 => Mix::Uniform,
            Some(Shape::Random(mix)) => mix,
            _ => MIXES[self.rng.u64(..MIXES.len() as u64) as usize],
        };
        // A rare symbol occurs about twice. Of many further symbols, about four occur at all.
        let rare = 2.0 / count as f64;
        let percent_present = (400 / values.len()).clamp(10, 80) as u8;
        let mut total = 0.0;
        let mut cumulative = Vec::new();
        for rank in 0..values.len() {
            total += match (mix, rank) {
                (Mix::Uniform, _) | (Mix::MostlyWalls, 1) => 1.0,
                (Mix::MostlyWalls, 0) => 0.2 * self.rng.f64(),
                (Mix::Skewed, _) => self.rng.f64().powi(3),
                (_, 0) => 1.0,
                (Mix::SomeWalls, 1) => 0.4,
                (Mix::Open | Mix::SomeWalls | Mix::MostlyWalls, _) => rare,
                (Mix::Scattered, _) => rare * (1.5 + 3.0 * self.rng.f64()),
                (Mix::Dense, 1) => 1.2 * self.rng.f64(),
                (Mix::Sparse, 1) => 0.05 + 0.3 * self.rng.f64(),
                _ if self.chance(percent_present) => 0.4 * self.rng.f64().powi(2),
                _ => 0.0,
            };
            cumulative.push(total);
        }
        let symbol = |_| {
            let weight = self.rng.f64() * total;
            values[cumulative.partition_point(|&sum| sum <= weight).min(values.len() - 1)]
        };
        (0..count).map(symbol).collect()
    }
}
