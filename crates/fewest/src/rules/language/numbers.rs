//! A list of numbers that are stored as narrowly as they allow, to keep large inputs in the cache.

use std::ops::Range;

use crate::base::members;
use crate::simd::Simd;

/// Work on a whole array is done in batches of this many numbers, which stay in the cache.
pub(super) const BATCH: usize = 1024;

#[derive(Debug, PartialEq)]
pub(crate) enum Numbers {
    I8(Vec<i8>),
    I16(Vec<i16>),
    I32(Vec<i32>),
    I64(Vec<i64>),
}

/// Evaluates `body` with `list` as the vector of whatever width `numbers` has.
macro_rules! with_list {
    ($numbers:expr, $list:ident => $body:expr) => {
        match $numbers {
            Numbers::I8($list) => $body,
            Numbers::I16($list) => $body,
            Numbers::I32($list) => $body,
            Numbers::I64($list) => $body,
        }
    };
}
pub(super) use with_list;

#[inline(always)]
fn wide(number: &(impl Copy + Into<i64>)) -> i64 {
    (*number).into()
}

#[inline(always)]
fn try_push<T: TryFrom<i64>>(list: &mut Vec<T>, number: i64) -> bool {
    T::try_from(number).map(|narrow| list.push(narrow)).is_ok()
}

fn widened<T: Copy, Wider: From<T>>(list: &Vec<T>) -> Vec<Wider> {
    let mut wider = Vec::with_capacity(list.capacity());
    wider.extend(list.iter().map(|&number| Wider::from(number)));
    wider
}

impl Numbers {
    pub(crate) fn with_capacity(len: usize) -> Self {
        Self::I8(Vec::with_capacity(len))
    }

    pub(crate) fn len(&self) -> usize {
        with_list!(self, list => list.len())
    }

    /// The bytes of one number.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::I8(_) => 1,
            Self::I16(_) => 2,
            Self::I32(_) => 4,
            Self::I64(_) => 8,
        }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        with_list!(self, list => bytemuck::cast_slice(list))
    }

    /// The number at an index that is in bounds.
    #[inline]
    pub(crate) fn at(&self, index: usize) -> i64 {
        with_list!(self, list => wide(&list[index]))
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, number: i64) {
        while !with_list!(self, list => try_push(list, number)) {
            self.widen();
        }
    }

    #[cold]
    fn widen(&mut self) {
        *self = match self {
            Self::I8(list) => Self::I16(widened(list)),
            Self::I16(list) => Self::I32(widened(list)),
            Self::I32(list) => Self::I64(widened(list)),
            Self::I64(_) => return,
        };
    }

    /// Appends the code of each ASCII character, less `offset`.
    pub(crate) fn push_ascii(&mut self, text: &[u8], offset: u8) {
        let codes = text.iter().map(|&byte| byte.wrapping_sub(offset) as i8);
        match self {
            Self::I8(list) => list.extend(codes),
            _ => codes.for_each(|code| self.push(code.into())),
        }
    }

    #[inline]
    pub(crate) fn each(&self, range: Range<usize>, visit: impl FnMut(i64)) {
        with_list!(self, list => list[range].iter().map(wide).for_each(visit))
    }

    #[inline]
    pub(crate) fn all(&self, range: Range<usize>, test: impl FnMut(i64) -> bool) -> bool {
        with_list!(self, list => list[range].iter().map(wide).all(test))
    }

    /// Appends the bits of the numbers in `range`.
    pub(crate) fn push_words(&self, range: Range<usize>, words: &mut Vec<u64>) {
        with_list!(self, list => words.extend(list[range].iter().map(|it| wide(it) as u64)))
    }

    /// Appends numbers, which are given as their bits.
    pub(crate) fn extend_from_words(&mut self, words: &[u64]) {
        // A number fits a width if its magnitude does, so one pass finds the width for all.
        let magnitudes = words.iter().fold(0, |all, &word| all | word as i64 ^ word as i64 >> 63);
        while self.width() < 8 && magnitudes >> (8 * self.width() - 1) != 0 {
            self.widen();
        }
        match self {
            Self::I8(list) => list.extend(words.iter().map(|&word| word as i8)),
            Self::I16(list) => list.extend(words.iter().map(|&word| word as i16)),
            Self::I32(list) => list.extend(words.iter().map(|&word| word as i32)),
            Self::I64(list) => list.extend(words.iter().map(|&word| word as i64)),
        }
    }

    /// Calls `visit` with a word for each 64 numbers of `range`, while it returns true. A bit is set if
    /// its number equals `wanted`.
    fn each_match_word(
        &self,
        range: Range<usize>,
        wanted: i64,
        visit: impl FnMut(u64) -> bool,
    ) -> bool {
        fn of<T: Copy + PartialEq + TryFrom<i64>>(
            list: &[T],
            wanted: i64,
            mut visit: impl FnMut(u64) -> bool,
        ) -> bool {
            let wanted = T::try_from(wanted).ok();
            let bits = |numbers| wanted.map_or(0, |wanted| bits_where(numbers, |it| it == wanted));
            list.chunks(64).all(|numbers| visit(bits(numbers)))
        }
        with_list!(self, list => of(&list[range], wanted, visit))
    }

    /// Calls `visit` with the offset in `range` of each number that equals `wanted`, while it
    /// returns true.
    #[inline]
    pub(crate) fn each_match(
        &self,
        range: Range<usize>,
        wanted: i64,
        mut visit: impl FnMut(usize) -> bool,
    ) -> bool {
        let mut first = 0;
        self.each_match_word(range, wanted, |bits| {
            first += 64;
            members(bits).all(|bit| visit(first - 64 + bit))
        })
    }

    pub(crate) fn count(&self, range: Range<usize>, wanted: i64) -> usize {
        let mut count = 0;
        self.each_match_word(range, wanted, |bits| {
            count += bits.count_ones() as usize;
            true
        });
        count
    }

    /// A bit for each number, which is set if it equals `wanted`.
    pub(crate) fn matches(&self, wanted: i64) -> Vec<u64> {
        let mut words = Vec::with_capacity(self.len().div_ceil(64));
        self.each_match_word(0..self.len(), wanted, |bits| {
            words.push(bits);
            true
        });
        words
    }

    /// The least and the greatest, if there are any.
    pub(crate) fn bounds(&self) -> Option<(i64, i64)> {
        self.bounds_in(0..self.len())
    }

    pub(crate) fn bounds_in(&self, range: Range<usize>) -> Option<(i64, i64)> {
        #[inline(always)]
        fn of<T: Copy + Ord + Into<i64>>(list: &[T]) -> Option<(i64, i64)> {
            let first = *list.first()?;
            let widen =
                |(least, greatest): (T, T), &next: &T| (least.min(next), greatest.max(next));
            let (least, greatest) = list.iter().fold((first, first), widen);
            Some((least.into(), greatest.into()))
        }
        Simd::active().widest(
            #[inline(always)]
            || with_list!(self, list => of(&list[range.clone()])),
        )
    }

    /// Appends the numbers of `other` in `range`.
    pub(crate) fn extend_from(&mut self, other: &Self, range: Range<usize>) {
        match (&mut *self, other) {
            (Self::I8(list), Self::I8(other)) => list.extend_from_slice(&other[range]),
            _ => other.each_batch(range, |words| self.extend_from_words(words)),
        }
    }

    /// Calls `visit` with the bits of the numbers in `range`, a batch at a time.
    pub(crate) fn each_batch(&self, range: Range<usize>, mut visit: impl FnMut(&mut [u64])) {
        let mut words = Vec::new();
        for first in range.clone().step_by(BATCH) {
            words.clear();
            self.push_words(first..range.end.min(first + BATCH), &mut words);
            visit(&mut words);
        }
    }
}

/// A bit for each of up to 64 `items`, which is set if `test` holds of it.
#[inline(always)]
pub(super) fn bits_where<T: Copy>(items: &[T], test: impl Fn(T) -> bool) -> u64 {
    /// Multiplying by this gathers the lowest bit of each byte in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; 64];
    match <&[T; 64]>::try_from(items) {
        // A known length lets the compiler use whole vectors.
        Ok(all) => flags.iter_mut().zip(all).for_each(|(flag, &item)| *flag = test(item).into()),
        Err(_) => flags.iter_mut().zip(items).for_each(|(flag, &item)| *flag = test(item).into()),
    }
    let byte = |index: usize| {
        (u64::from_le_bytes(flags.as_chunks().0[index]).wrapping_mul(GATHER) >> 56) as u8
    };
    u64::from_le_bytes(std::array::from_fn(byte))
}

impl FromIterator<i64> for Numbers {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        let numbers = numbers.into_iter();
        let mut all = Self::with_capacity(numbers.size_hint().0);
        numbers.for_each(|number| all.push(number));
        all
    }
}

macro_rules! from_list {
    ($($width:ident($narrow:ty)),*) => {$(
        impl From<Vec<$narrow>> for Numbers {
            fn from(list: Vec<$narrow>) -> Self {
                Self::$width(list)
            }
        }
    )*};
}
from_list!(I8(i8), I16(i16), I32(i32), I64(i64));
