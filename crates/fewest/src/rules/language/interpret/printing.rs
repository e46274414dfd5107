//! Values as `print` and `write` show them.

use crate::rules::language::numbers::BATCH;
use crate::rules::language::{Data, character};
use crate::simd::Simd;

/// Fewer numbers than this are written one by one.
const MIN_BATCH: usize = 64;

pub(crate) fn write_number(text: &mut String, number: i64) {
    text.push_str(itoa::Buffer::new().format(number));
}

/// A number from 0 up to this fits a word with a space after it, and so does -1.
const SHORT: i64 = 9_999_999;

/// The bytes of a short number with a space after it, and how many they are. It takes no branch, so
/// that a loop over it runs on vectors.
#[inline(always)]
fn short_text(number: i64) -> (u64, u64) {
    // The eight digits are split into halves, pairs and bytes, with the first digit lowest.
    let whole = u64::from(number as u32);
    let upper = (whole * 109_951_163) >> 40;
    let halves = upper | (whole.wrapping_sub(10_000 * upper) << 32);
    let hundreds = (halves.wrapping_mul(10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = hundreds | (halves.wrapping_sub(100 * hundreds) << 16);
    let tens = (pairs.wrapping_mul(103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | (pairs.wrapping_sub(10 * tens) << 8);
    let zeros: u64 = [10, 100, 1000, 10_000, 100_000, 1_000_000]
        .iter()
        .map(|&power| u64::from(whole < power))
        .sum();
    let text = (digits >> 8 | u64::from_le_bytes(*b"0000000 ")) >> (8 * zeros);
    if number < 0 { (u64::from_le_bytes(*b"-1      "), 3) } else { (text, 8 - zeros) }
}

/// Writes a batch of numbers, each with a space after it.
fn write_numbers(text: &mut String, words: &[u64]) {
    let mut bytes = [0; 8 * BATCH + 8];
    let len = Simd::active().widest(
        #[inline(always)]
        || {
            let are_short =
                words.iter().fold(true, |all, &it| all & (-1..=SHORT).contains(&(it as i64)));
            let (mut texts, mut lens, mut len) = ([0; BATCH], [0; BATCH], 0);
            for ((text, len), &word) in texts.iter_mut().zip(&mut lens).zip(words) {
                (*text, *len) = short_text(word as i64);
            }
            for (text, more) in texts.iter().zip(&lens[..words.len()]) {
                bytes[len % (8 * BATCH)..][..8].copy_from_slice(&text.to_le_bytes());
                len += *more as usize;
            }
            are_short.then_some(len)
        },
    );
    match len {
        Some(len) => text.push_str(std::str::from_utf8(&bytes[..len]).expect("digits are ASCII")),
        None => words.iter().for_each(|&word| write_spaced(text, word as i64)),
    }
}

fn write_spaced(text: &mut String, number: i64) {
    write_number(text, number);
    text.push(' ');
}

/// Writes numbers separated by spaces, or codes as characters, with one row on each line.
pub(super) fn write_value(text: &mut String, data: &Data, is_text: bool) {
    match data.depth() {
        0 | 1 if is_text => data.each_number(|code| text.push(character(code))),
        0 | 1 => {
            let start = text.len();
            match data.dense_numbers().filter(|_| data.size() >= MIN_BATCH) {
                Some((numbers, range)) => {
                    numbers.each_batch(range, |words| write_numbers(text, words))
                }
                None => data.each_number(|number| write_spaced(text, number)),
            }
            text.truncate(start.max(text.len().saturating_sub(1)));
        }
        _ => {
            for (index, item) in data.items().unwrap_or_default().iter().enumerate() {
                if index > 0 {
                    text.push('\n');
                }
                write_value(text, &item, is_text);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dense_list_prints_as_its_numbers_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        let powers = (0..19).flat_map(|power| [-1, 0].map(|by| 10i64.pow(power) + by));
        let short = (0..60_000).map(|_| rng.i64(-1..=SHORT) >> rng.u32(..24));
        let mut all: Vec<i64> = (-1..20_000).chain(SHORT - 3000..=SHORT).chain(short).collect();
        all.extend(powers.chain([-2, i64::MIN]));
        let mut text = String::new();
        write_value(&mut text, &Data::dense(all.iter().copied().collect(), &[]), false);
        assert!(text.split(' ').eq(all.iter().map(i64::to_string)));
    }
}
