//! Values as `print` and `write` show them.

use crate::rules::language::{Data, character};

pub(crate) fn write_number(text: &mut String, number: i64) {
    text.push_str(itoa::Buffer::new().format(number));
}

/// Writes each number with a space after it. Short ones take no branch on their length.
fn write_numbers(text: &mut String, words: &[u64]) {
    const MAX_LEN: usize = 21;
    let (mut bytes, mut len) = (vec![0; MAX_LEN * words.len()], 0);
    for &word in words {
        let magnitude = (word as i64).unsigned_abs();
        if magnitude >= 10_000_000 {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(word as i64).as_bytes();
            bytes[len..][..digits.len()].copy_from_slice(digits);
            bytes[len + digits.len()] = b' ';
            len += digits.len() + 1;
            continue;
        }
        bytes[len] = b'-';
        len += usize::from((word as i64) < 0);
        // The eight digits are split into halves, pairs and bytes, with the first digit lowest.
        let halves = (magnitude / 10_000) | ((magnitude % 10_000) << 32);
        let hundreds = ((halves * 10_486) >> 20) & 0x0000_007f_0000_007f;
        let pairs = hundreds | ((halves - 100 * hundreds) << 16);
        let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
        let digits = tens | ((pairs - 10 * tens) << 8);
        let zeros = (digits | 1 << 56).trailing_zeros() / 8;
        let spaced = (digits >> 8 | u64::from_le_bytes(*b"0000000 ")) >> (8 * (zeros - 1));
        bytes[len..][..8].copy_from_slice(&spaced.to_le_bytes());
        len += 9 - zeros as usize;
    }
    text.push_str(std::str::from_utf8(&bytes[..len]).expect("digits are ASCII"));
}

/// Writes numbers separated by spaces, or codes as characters, with one row on each line.
pub(super) fn write_value(text: &mut String, data: &Data, is_text: bool) {
    match data.depth() {
        0 | 1 if is_text => data.each_number(|code| text.push(character(code))),
        0 | 1 => {
            let start = text.len();
            match data.dense_numbers() {
                Some((numbers, range)) => {
                    numbers.each_batch(range, |words| write_numbers(text, words))
                }
                None => data.each_number(|number| {
                    write_number(text, number);
                    text.push(' ');
                }),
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
        let random = (0..50_000).map(|_| rng.i64(..) >> rng.u32(..64));
        let all: Vec<i64> =
            (-20_000..20_000).chain(powers).chain(random).chain([i64::MIN]).collect();
        let mut text = String::new();
        write_value(&mut text, &Data::dense(all.iter().copied().collect(), &[]), false);
        assert!(text.split(' ').eq(all.iter().map(i64::to_string)));
    }
}
