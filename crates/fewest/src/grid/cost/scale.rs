//! Keys: the numbers that kernels add and compare in place of distances.
//!
//! Octile distances are kept exact by counting a straight step as `q` and a diagonal as `p`, where
//! `p / q` is a convergent of √2 with `p² = 2q² - 1`. No fraction with a denominator under `q`
//! lies between the two, so keys below `p·q` order just as the true lengths `a + b√2` do, and `a`
//! and `b` can be recovered: `p² ≡ -1 (mod q)` gives `b ≡ -key·p (mod q)`.

use std::borrow::Cow;
use std::convert::identity;
use std::f64::consts::SQRT_2;
use std::fmt::Debug;
use std::ops::{Add, Mul};

use crate::StopReason;
use crate::grid::map::{Direction, Distance, Graph, Moves, Prices, Table, padded};

/// A number that is not negative, as a whole number that orders the same way.
pub(crate) trait Rank: bytemuck::Pod + PartialOrd + Send + Sync {
    fn rank(self) -> u64;
    fn from_rank(rank: u64) -> Self;
}

macro_rules! rank {
    ($number:ty, $to:expr, $from:expr) => {
        impl Rank for $number {
            #[inline(always)]
            fn rank(self) -> u64 {
                $to(self)
            }

            #[inline(always)]
            fn from_rank(rank: u64) -> Self {
                $from(rank as _)
            }
        }
    };
}
rank!(u16, u64::from, identity);
rank!(u32, u64::from, identity);
rank!(u64, identity, identity);
rank!(f64, f64::to_bits, f64::from_bits);

/// `u32` where that is enough, else `u64`, and `f64` for fractions.
pub(crate) trait Key:
    Rank + Default + Debug + Add<Output = Self> + Mul<Output = Self> + From<u8>
{
    /// Marks an unreached cell: -1 when the key is read as signed, or infinity.
    const UNREACHED: Self;
    /// No key is less.
    const LOWEST: Self;
    /// The greatest key and step. Two of them can be added.
    const MAX: Self;
    /// A straight and a diagonal octile step, and the greatest key that they keep exact.
    const OCTILE: (Self, Self, Self);

    /// The greatest key that is at most `value`.
    fn floor(value: Distance) -> Self;
    /// `value × factor`, if this type holds it exactly (for floats: at all).
    fn scaled(value: Distance, factor: Self) -> Option<Self>;
    /// The key as a number of its own kind, unscaled.
    fn plain(self) -> Distance;
    /// The length `a + b√2` that an octile key stands for.
    fn octile(self) -> f64;

    /// The table itself, if it holds this type.
    fn borrow(_: &Table) -> Option<&[Self]> {
        None
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}

macro_rules! whole_key {
    ($key:ty, $straight:expr, $diagonal:expr) => {
        const UNREACHED: Self = <$key>::MAX;
        const LOWEST: Self = 0;
        const MAX: Self = <$key>::MAX / 2 - (<$key>::BITS == 32) as $key;
        const OCTILE: (Self, Self, Self) = ($straight, $diagonal, $straight * $diagonal - 1);

        fn floor(value: Distance) -> Self {
            let whole = match value {
                Distance::Whole(whole) => whole,
                Distance::Real(real) => real as u64,
            };
            whole.min(<Self as Key>::MAX.into()) as $key
        }

        fn scaled(value: Distance, factor: Self) -> Option<Self> {
            let Distance::Whole(whole) = value else { return None };
            <$key>::try_from(whole)
                .ok()?
                .checked_mul(factor)
                .filter(|&key| key <= <Self as Key>::MAX)
        }

        fn plain(self) -> Distance {
            self.into()
        }
    };
}

impl Key for u32 {
    whole_key!(u32, 33_461, 47_321);

    /// In floats, which hold every term exactly, so that arrays are converted in vectors.
    #[inline(always)]
    fn octile(self) -> f64 {
        const ROUND: f64 = (3u64 << 51) as f64;
        let round = |value: f64| (value + ROUND) - ROUND;
        let key = f64::from(self as i32);
        let q = f64::from(Self::OCTILE.0);
        let p = f64::from(Self::OCTILE.1);
        // The least multiple of q that is at least key·p exceeds it by b, and p² + 1 = 2q² gives a.
        let multiple = round(key * (p / q) + (0.5 - 0.5 / q));
        (key * (2.0 * q) - multiple * p) + (multiple * q - key * p) * SQRT_2
    }
}

/// The counts of straight and of diagonal steps in a key, where those weigh `q` and `p`.
pub(crate) fn octile_steps(key: u64, q: u64, p: u64) -> [u64; 2] {
    let diagonals = (q - key % q) * p % q;
    [(key - diagonals * p) / q, diagonals]
}

impl Key for u64 {
    whole_key!(u64, 1_311_738_121, 1_855_077_841);

    fn octile(self) -> f64 {
        let [straight, diagonal] = octile_steps(self, Self::OCTILE.0, Self::OCTILE.1);
        straight as f64 + diagonal as f64 * SQRT_2
    }

    fn borrow(table: &Table) -> Option<&[Self]> {
        if let Table::Whole(all) = table { Some(all) } else { None }
    }
}

impl Key for f64 {
    const UNREACHED: Self = f64::INFINITY;
    const LOWEST: Self = f64::NEG_INFINITY;
    const MAX: Self = f64::MAX;
    const OCTILE: (Self, Self, Self) = (1.0, SQRT_2, f64::MAX);

    fn floor(value: Distance) -> Self {
        value.to_f64().min(f64::MAX)
    }

    fn scaled(value: Distance, factor: Self) -> Option<Self> {
        Some(value.to_f64() * factor).filter(|key| key.is_finite())
    }

    fn plain(self) -> Distance {
        self.into()
    }

    #[inline(always)]
    fn octile(self) -> f64 {
        self
    }

    fn borrow(table: &Table) -> Option<&[Self]> {
        if let Table::Real(all) = table { Some(all) } else { None }
    }
}

/// How distances on one map, under one choice of moves, become keys.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale<K> {
    pub(crate) straight: K,
    /// A step to the left or right, which differs from `straight` only where cells are oblong.
    pub(crate) across: K,
    pub(crate) diagonal: K,
    /// The greatest key that is exact.
    pub(crate) top: K,
    pub(crate) least_step: K,
    pub(crate) greatest_step: K,
    pub(crate) is_octile: bool,
}

impl<K: Key> Scale<K> {
    /// `None` if a single step may be more than `K` holds.
    pub(crate) fn new(prices: &Prices, moves: Moves) -> Option<Self> {
        let is_octile = moves == Moves::Octile;
        let (straight, diagonal, top) =
            if is_octile { K::OCTILE } else { (1.into(), 1.into(), K::MAX) };
        let least_step = K::scaled(prices.least, straight)?;
        let greatest_step = K::scaled(prices.most, diagonal)?;
        let across = straight;
        Some(Self { straight, across, diagonal, top, least_step, greatest_step, is_octile })
    }

    /// Keys that are the distances themselves, for steps that cost 1.
    pub(crate) fn unit() -> Self {
        Self::new(&Prices::UNIT, Moves::Four).expect("every key holds 1")
    }

    /// Keys that are the distances themselves. The lengths are those of a graph of squares.
    pub(crate) fn of_graph(graph: &Graph) -> Option<Self> {
        let prices = &graph.grid.prices;
        let lengths = graph.edges[0].iter().map(|edge| K::scaled(edge.length, 1.into()));
        let lengths: Vec<K> = lengths.collect::<Option<_>>()?;
        let shortest = lengths.iter().copied().fold(K::MAX, K::least);
        let longest = lengths.iter().fold(shortest, |most, &it| if it > most { it } else { most });
        let length = |offset: [i32; 3]| {
            let place = graph.edges[0].iter().position(|edge| edge.offset == offset);
            place.map_or(longest, |place| lengths[place])
        };
        // With this much room, no sum of a key and a mean of four prices is infinite.
        let top = if K::MAX.plain() == f64::MAX.into() {
            K::floor((f64::MAX / 8.0).into())
        } else {
            K::MAX
        };
        K::scaled(prices.most, 1.into()).filter(|&price| price <= top)?;
        Some(Self {
            straight: length([0, 1, 0]),
            across: length([0, 0, 1]),
            diagonal: length([0, 1, 1]),
            top,
            least_step: K::scaled(prices.least, shortest)?,
            greatest_step: K::scaled(prices.most, longest).filter(|&step| step <= top)?,
            is_octile: false,
        })
    }

    #[inline(always)]
    pub(crate) fn length(&self, direction: Direction) -> K {
        if direction.is_diagonal() { self.diagonal } else { self.straight }
    }

    pub(crate) fn key(&self, distance: Distance) -> Option<K> {
        K::scaled(distance, self.straight).filter(|&key| key <= self.top)
    }

    pub(crate) fn distance(&self, key: K) -> Option<Distance> {
        if key == K::UNREACHED {
            return None;
        }
        Some(if self.is_octile { Distance::Real(key.octile()) } else { key.plain() })
    }
}

/// Prices in a form that a kernel on keys of type `K` reads directly.
pub(crate) enum Rates<'a, K: Clone> {
    Unit,
    Bytes(&'a [u8]),
    Keys(Cow<'a, [K]>),
}

impl<'a, K: Key> Rates<'a, K> {
    pub(crate) fn new(prices: &'a Prices) -> Result<Self, StopReason> {
        let convert = |len| padded(len, (0..len).map(|index| K::floor(prices.get(index))));
        Ok(match (K::borrow(&prices.table), &prices.table) {
            (Some(all), _) => Self::Keys(all.into()),
            (_, Table::Unit) => Self::Unit,
            (_, Table::Bytes(all)) => Self::Bytes(all),
            (_, Table::Whole(all)) => Self::Keys(convert(all.len())?.into()),
            (_, Table::Real(all)) => Self::Keys(convert(all.len())?.into()),
        })
    }
}
