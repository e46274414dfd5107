//! Reads a well-formed rectangular array straight into one buffer. It declines anything unusual or
//! wrong, which the reader in `read.rs`, its plain twin, then reads or explains.

use super::form::Form;
use crate::base::members;
use crate::rules::language::numbers::{BATCH, bits_where};
use crate::rules::language::{Data, Numbers, Style};
use crate::simd::Simd;

/// A number of at most this many digits cannot overflow.
const MAX_DIGITS: usize = 18;

fn is_separator(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') <= b'\r' - b'\t') | (byte == b',')
}

/// Reads an array of `form` from the start of `text`, and returns it with its length in bytes.
pub(super) fn read(form: &Form, text: &[u8]) -> Option<(Data, usize)> {
    // Each number takes at least a byte, so a false length cannot reserve much memory.
    let count = Some(form.least_size()).filter(|&count| count <= text.len())?;
    let (mut shape, mut inner) = (Vec::new(), form);
    let (numbers, end) = loop {
        match inner {
            Form::List { item, len: Some(len @ 1..), style } if *style != Style::Permutation => {
                shape.push(*len);
                if style.is_token() {
                    break tokens(text, count, *len, item, *style)?;
                }
                inner = item;
            }
            Form::Tuple(columns) if !columns.is_empty() && columns.iter().all(Form::is_number) => {
                shape.push(columns.len());
                break spaced(text, count, columns)?;
            }
            Form::Number(..) | Form::Symbol(_) if !shape.is_empty() => {
                break spaced(text, count, std::slice::from_ref(inner))?;
            }
            _ => return None,
        }
    };
    Some((Data::dense(numbers, &shape[1..]), end))
}

/// The bytes whose tokens are found at once.
const BLOCK: usize = 64;
/// The bytes in a short number with its sign and the separator after it.
const SHORT: usize = 4;
const ONES: u64 = u64::MAX / 255;

/// Reads `count` numbers, which have the forms of `columns` in turn. It finds where the tokens of a
/// block start before it reads any, so that the processor can read several at once.
fn spaced(text: &[u8], count: usize, columns: &[Form]) -> Option<(Numbers, usize)> {
    Simd::active().widest(
        #[inline(always)]
        || read_blocks(text, count, columns),
    )
}

#[inline(always)]
fn read_blocks(text: &[u8], count: usize, columns: &[Form]) -> Option<(Numbers, usize)> {
    let (mut numbers, mut words) = (Numbers::with_capacity(count), Vec::new());
    let (mut left, mut end, mut is_in_token) = (count, 0, false);
    let are_short = columns.iter().all(|it| matches!(it, Form::Number(-99.., ..=99)));
    for (first, block) in (0..).step_by(BLOCK).zip(text.chunks(BLOCK)) {
        let in_tokens = bits_where(block, |byte| !is_separator(byte));
        let starts = in_tokens & !(in_tokens << 1 | u64::from(is_in_token));
        is_in_token = in_tokens >> 63 != 0;
        let (known, found) = (words.len(), left.min(starts.count_ones() as usize));
        words.resize(known + found, 0);
        left -= found;
        let window = text[first..].first_chunk().filter(|_| are_short && left > 0);
        match window {
            Some(window)
                if let (values, are_valid) = short_numbers(window)
                    && starts & !are_valid == 0 =>
            {
                let pairs = words[known..].iter_mut().zip(members(starts));
                pairs.for_each(|(word, start)| *word = values[start % BLOCK] as u64);
            }
            _ => {
                for (word, start) in words[known..].iter_mut().zip(members(starts)) {
                    let number;
                    (number, end) = number_at(text, first + start)?;
                    *word = number as u64;
                }
            }
        }
        if words.len() >= BATCH + columns.len() || left == 0 {
            let rows = &words[..words.len() - words.len() % columns.len()];
            all_admit(columns, rows).then(|| numbers.extend_from_words(rows))?;
            words.drain(..rows.len());
        }
        if left == 0 {
            return Some((numbers, end));
        }
    }
    None
}

/// For each byte of a block, the number of one or two digits that starts there, and a bit that says
/// whether one does. Maps have little else, and this runs on vectors.
#[inline(always)]
fn short_numbers(window: &[u8; BLOCK + SHORT]) -> ([i8; BLOCK], u64) {
    let (mut values, mut are_valid) = ([0; BLOCK], [false; BLOCK]);
    for at in 0..BLOCK {
        let is_negative = window[at] == b'-';
        let byte = |offset: usize| {
            let (unsigned, signed) = (window[at + offset], window[at + offset + 1]);
            if is_negative { signed } else { unsigned }
        };
        let (first, second) = (byte(0).wrapping_sub(b'0'), byte(1).wrapping_sub(b'0'));
        let has_two = (second < 10) & is_separator(byte(2));
        let magnitude =
            if has_two { first.wrapping_mul(10).wrapping_add(second) } else { first } as i8;
        values[at] = if is_negative { magnitude.wrapping_neg() } else { magnitude };
        are_valid[at] = (first < 10) & (has_two | is_separator(byte(1)));
    }
    (values, bits_where(&are_valid, |is_valid| is_valid))
}

/// The number whose token starts at `start`, and where that ends.
#[inline(always)]
fn number_at(text: &[u8], start: usize) -> Option<(i64, usize)> {
    let is_negative = text[start] == b'-';
    let first = start + usize::from(is_negative);
    let (mut magnitude, mut at) = (0i64, first);
    // Up to eight digits are read in one word, with no branch on how many they are.
    if let Some(&bytes) = text[first..].first_chunk() {
        let digits = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
        let others = (digits | digits.wrapping_add(ONES * 6)) & (ONES * 0xf0);
        let len = others.trailing_zeros() / 8;
        let digits = digits.unbounded_shl(64 - 8 * len);
        let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        magnitude = ((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff) as i64;
        at += len as usize;
    }
    while let Some(digit @ 0..10) = text.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        magnitude = magnitude.wrapping_mul(10).wrapping_add(digit.into());
        at += 1;
    }
    let is_whole = text.get(at).is_none_or(|&byte| is_separator(byte));
    let number = if is_negative { magnitude.wrapping_neg() } else { magnitude };
    (is_whole && (1..=MAX_DIGITS).contains(&(at - first))).then_some((number, at))
}

/// Whether whole `rows` of numbers have the forms of `columns`.
#[inline(always)]
fn all_admit(columns: &[Form], rows: &[u64]) -> bool {
    columns.iter().enumerate().all(|(index, column)| {
        let mut numbers = rows.iter().skip(index).step_by(columns.len());
        let &Form::Number(low, high) = column else {
            return numbers.all(|&word| column.admits(word as i64));
        };
        // Clamping the ends changes nothing for numbers this short, and keeps the differences in range.
        let [low, high] = [low, high].map(|end| end.clamp(-(1 << 62), 1 << 62));
        let outside = |all: i64, &word: &u64| all | (word as i64 - low) | (high - word as i64);
        let signs = if columns.len() == 1 {
            rows.iter().fold(0, outside)
        } else {
            numbers.fold(0, outside)
        };
        signs >= 0
    })
}

/// Reads `count` characters of the form `cell`, in tokens of `len`.
fn tokens(
    text: &[u8],
    count: usize,
    len: usize,
    cell: &Form,
    style: Style,
) -> Option<(Numbers, usize)> {
    let offset = if style == Style::Digits { b'0' } else { 0 };
    let mut is_cell = [false; 256];
    for byte in offset..128 {
        is_cell[usize::from(byte)] = cell.admits((byte - offset).into());
        if is_cell[usize::from(byte)] && is_separator(byte) {
            return None;
        }
    }
    let (mut numbers, mut at) = (Numbers::with_capacity(count), 0);
    for _ in 0..count / len {
        while is_separator(*text.get(at)?) {
            at += 1;
        }
        let token = text.get(at..at + len)?;
        at += len;
        let is_whole = text.get(at).is_none_or(|&byte| is_separator(byte));
        if !token.iter().fold(is_whole, |is_valid, &byte| is_valid & is_cell[usize::from(byte)]) {
            return None;
        }
        numbers.push_ascii(token, offset);
    }
    Some((numbers, at))
}
