//! A list of numbers that are stored as narrowly as they allow, to keep large inputs in the cache.

use std::ops::Range;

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

    /// How far into `range` the first number is that equals `wanted`.
    pub(crate) fn position(&self, range: Range<usize>, wanted: i64) -> Option<usize> {
        with_list!(self, list => list[range].iter().position(|number| wide(number) == wanted))
    }

    /// A bit for each number, which is set if it equals `wanted`.
    pub(crate) fn matches(&self, wanted: i64) -> Vec<u64> {
        /// Multiplying by this gathers the lowest bit of each byte in the highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        fn of<T: Copy + PartialEq + TryFrom<i64>>(list: &[T], wanted: i64) -> Vec<u64> {
            let Ok(wanted) = T::try_from(wanted) else { return vec![0; list.len().div_ceil(64)] };
            let word = |numbers: &[T]| {
                let mut flags = [0; 64];
                for (flag, &number) in flags.iter_mut().zip(numbers) {
                    *flag = u8::from(number == wanted);
                }
                let byte = |index: usize| {
                    (u64::from_le_bytes(flags.as_chunks().0[index]).wrapping_mul(GATHER) >> 56)
                        as u8
                };
                u64::from_le_bytes(std::array::from_fn(byte))
            };
            list.chunks(64).map(word).collect()
        }
        with_list!(self, list => of(list, wanted))
    }

    /// The least and the greatest, if there are any.
    pub(crate) fn bounds(&self) -> Option<(i64, i64)> {
        fn of<T: Copy + Ord + Into<i64>>(list: &[T]) -> Option<(i64, i64)> {
            let (least, greatest) =
                (list.iter().copied().reduce(T::min)?, list.iter().copied().reduce(T::max)?);
            Some((least.into(), greatest.into()))
        }
        with_list!(self, list => of(list))
    }

    /// Takes the numbers as rows of `len`, and copies those that `rows` names. If a row's flag is set,
    /// its first two numbers are exchanged.
    pub(crate) fn gather(&self, len: usize, rows: &[(u32, bool)]) -> Self {
        fn of<T: Copy>(list: &[T], len: usize, rows: &[(u32, bool)]) -> Vec<T> {
            let mut gathered = Vec::with_capacity(len * rows.len());
            for &(row, is_turned) in rows {
                let row = &list[row as usize * len..][..len];
                gathered.extend((0..len).map(|at| row[at ^ usize::from(is_turned && at < 2)]));
            }
            gathered
        }
        match self {
            Self::I8(list) => Self::I8(of(list, len, rows)),
            Self::I16(list) => Self::I16(of(list, len, rows)),
            Self::I32(list) => Self::I32(of(list, len, rows)),
            Self::I64(list) => Self::I64(of(list, len, rows)),
        }
    }
}

impl FromIterator<i64> for Numbers {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        let numbers = numbers.into_iter();
        let mut all = Self::with_capacity(numbers.size_hint().0);
        numbers.for_each(|number| all.push(number));
        all
    }
}
