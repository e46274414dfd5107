//! Numbering the declared states in the order of their values.
//!
//! A state is a number in a mixed radix. In a permutation a digit is how many of the unused values
//! are lower (Lehmer's code), which a word of sixteen 4-bit counters gives without a branch. States
//! go through in blocks, as plain loops that the compiler turns into vectors.

use super::{Dense, Expansion, Moves};
use crate::limits::Meter;
use crate::simd::{Kernel, Simd, Vector};

const BLOCK: usize = 16;
const COUNTING: u64 = 0xfedc_ba98_7654_3210;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Digit {
    pub(crate) shift: u32,
    pub(crate) bits: u32,
    pub(crate) radix: u64,
    /// In a permutation, how many elements come before this one.
    pub(crate) taken: Option<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Ranking {
    /// Each with the product of the radices after it.
    digits: Vec<(Digit, u64)>,
    size: u64,
    /// The number of a state is its word.
    is_plain: bool,
    pub(crate) simd: Simd,
}

impl Ranking {
    /// A float holds such a number with bits to spare, which unranking needs.
    const MAX_SIZE: u64 = 1 << 46;

    /// `None` if there are too many states.
    pub(crate) fn new(digits: Vec<Digit>) -> Option<Self> {
        let (mut size, mut weighted) = (1u64, Vec::new());
        for digit in digits.into_iter().rev().filter(|digit| digit.bits > 0) {
            weighted.push((digit, size));
            size = size
                .checked_mul(digit.radix)
                .filter(|&size| (1..=Self::MAX_SIZE).contains(&size))?;
            (digit.shift.checked_add(digit.bits)? <= 64
                && (digit.taken.is_none() || digit.bits <= 4))
                .then_some(())?;
        }
        weighted.reverse();
        let is_plain = weighted
            .iter()
            .all(|(digit, weight)| digit.taken.is_none() && *weight == 1 << digit.shift);
        Some(Self { digits: weighted, size, is_plain, simd: Simd::active() })
    }

    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    pub(crate) fn digits(&self) -> impl Iterator<Item = Digit> {
        self.digits.iter().map(|digit| digit.0)
    }

    pub(crate) fn rank(&self, states: &mut [u64]) {
        self.convert::<true>(states);
    }

    pub(crate) fn rank_one(&self, state: u64) -> u64 {
        self.rank_block(&[state])[0]
    }

    pub(crate) fn unrank(&self, numbers: &mut [u64]) {
        self.convert::<false>(numbers);
    }

    fn convert<const RANKS: bool>(&self, all: &mut [u64]) {
        if !self.is_plain && self.simd.run(Convert::<RANKS>(self, all)).is_none() {
            Convert::<RANKS>(self, all).each_block();
        }
    }

    #[inline(always)]
    fn rank_block<const BLOCK: usize>(&self, states: &[u64; BLOCK]) -> [u64; BLOCK] {
        let (mut numbers, mut lower_unused) = ([0u64; BLOCK], [COUNTING; BLOCK]);
        for &(Digit { shift, bits, taken, radix }, weight) in &self.digits {
            let mask = u64::MAX >> (64 - bits);
            match taken {
                None => (0..BLOCK).for_each(|lane| {
                    numbers[lane] = numbers[lane]
                        .wrapping_add((states[lane] >> shift & mask).wrapping_mul(weight))
                }),
                Some(_) if radix == 1 => {}
                Some(taken) => {
                    if taken == 0 {
                        lower_unused = [COUNTING; BLOCK];
                    }
                    let mut digits = [0; BLOCK];
                    for lane in 0..BLOCK {
                        let counter =
                            states[lane].rotate_right(shift.wrapping_sub(2)) & (mask & 15) << 2;
                        digits[lane] = lower_unused[lane] >> counter & 15;
                        lower_unused[lane] =
                            lower_unused[lane].wrapping_sub(0x1111_1111_1111_1110 << counter);
                    }
                    // Vectors multiply 32-bit numbers three times as fast.
                    let (low, high) = (u64::from(weight as u32), weight >> 32);
                    (0..BLOCK).for_each(|lane| {
                        numbers[lane] = numbers[lane].wrapping_add(digits[lane] * low)
                    });
                    for lane in (0..BLOCK).filter(|_| high != 0) {
                        numbers[lane] = numbers[lane].wrapping_add((digits[lane] * high) << 32);
                    }
                }
            }
        }
        numbers
    }

    /// Digits come off the top of a fraction, so that nothing is divided.
    #[inline(always)]
    fn unrank_block(&self, numbers: &[u64; BLOCK]) -> [u64; BLOCK] {
        // Adding this rounds a float to a whole number, and leaves that in its low bits.
        const ROUND: f64 = (3u64 << 51) as f64;
        let (mut states, mut unused, mut fractions) = ([0; BLOCK], [COUNTING; BLOCK], [0.0; BLOCK]);
        let scale = 1.0 / self.size as f64;
        for lane in 0..BLOCK {
            fractions[lane] =
                (f64::from_bits(ROUND.to_bits() | numbers[lane]) - ROUND + 0.5) * scale;
        }
        for &(Digit { shift, radix, taken, .. }, _) in &self.digits {
            let mut digits = [0; BLOCK];
            for lane in 0..BLOCK {
                let scaled = fractions[lane] * radix as f64;
                let rounded = scaled - 0.5 + ROUND;
                (digits[lane], fractions[lane]) =
                    (rounded.to_bits() ^ ROUND.to_bits(), scaled - (rounded - ROUND));
            }
            if taken == Some(0) {
                unused = [COUNTING; BLOCK];
            }
            for lane in (0..BLOCK).filter(|_| taken.is_some()) {
                let place = 4 * (digits[lane] & 15);
                digits[lane] = unused[lane] >> place & 15;
                unused[lane] ^= (unused[lane] ^ unused[lane] >> 4) & u64::MAX << place;
            }
            (0..BLOCK).for_each(|lane| states[lane] |= digits[lane] << shift);
        }
        states
    }
}

struct Convert<'a, const RANKS: bool>(&'a Ranking, &'a mut [u64]);

impl<const RANKS: bool> Convert<'_, RANKS> {
    #[inline(always)]
    fn each_block(self) {
        let (blocks, rest) = self.1.as_chunks_mut::<BLOCK>();
        let mut last = [[0; BLOCK]];
        last[0][..rest.len()].copy_from_slice(rest);
        for block in blocks.iter_mut().chain(&mut last[..usize::from(!rest.is_empty())]) {
            *block = if RANKS { self.0.rank_block(block) } else { self.0.unrank_block(block) };
        }
        rest.copy_from_slice(&last[0][..rest.len()]);
    }
}

impl<const RANKS: bool> Kernel<u32> for Convert<'_, RANKS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector<Lane = u32>>(self, _: V::Cpu) {
        self.each_block();
    }
}

/// Moves between states that are numbered by their declared ranges.
pub(crate) struct Ranked<'a> {
    pub(crate) moves: &'a dyn Moves,
    pub(crate) ranking: Ranking,
}

impl Dense for Ranked<'_> {
    fn width(&self) -> usize {
        self.moves.width()
    }

    fn size(&self) -> u64 {
        self.ranking.size()
    }

    fn rank(&self, states: &mut [u64]) {
        self.ranking.rank(states);
    }

    fn unrank(&self, numbers: &mut [u64]) {
        self.ranking.unrank(numbers);
    }

    fn successors(&self, numbers: &mut [u64], out: &mut Expansion, meter: &Meter) {
        self.unrank(numbers);
        self.moves.expand(numbers, out, meter);
        self.rank(&mut out.states);
    }
}
