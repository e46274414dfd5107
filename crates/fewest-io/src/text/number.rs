//! Reads one cell as a number or as a heading.

use fewest::grid::{Direction, Distance};

use crate::{Error, Result, quote};

/// The value of a cell. `1.0` is whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(u64),
    /// A fraction, a negative, huge or infinite number, or NaN for a missing value.
    Real(f64),
}

impl Number {
    pub(crate) const MISSING: Self = Self::Real(f64::NAN);

    const NAMES_OF_MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "<na>", "null", "none", "-"];

    /// Reads a cell whose decimal mark is a point or a comma; `None` if it is a word.
    #[inline]
    pub fn parse(cell: &str) -> Option<Self> {
        match cell.as_bytes() {
            &[digit @ b'0'..=b'9'] => Some(Self::Whole((digit - b'0').into())),
            _ => cell.parse().ok().map(Self::Whole).or_else(|| Self::parse_general(cell)),
        }
    }

    fn parse_general(cell: &str) -> Option<Self> {
        if let Ok(real) = cell.parse::<f64>() {
            // A float would round the digits of `9007199254740993.0`.
            if let Some((whole, decimals)) = cell.split_once('.')
                && decimals.bytes().all(|byte| byte == b'0')
                && let Ok(whole) = whole.parse()
            {
                return Some(Self::Whole(whole));
            }
            return Some(real.into());
        }
        if let Some(number) = Self::with_decimal_comma(cell) {
            return Some(number);
        }
        let is = |word: &str| cell.eq_ignore_ascii_case(word);
        if Self::NAMES_OF_MISSING.into_iter().any(is) {
            Some(Self::MISSING)
        } else if is("true") || is("false") || is("wahr") || is("falsch") {
            Some(Self::Whole((is("true") || is("wahr")).into()))
        } else if cell.contains([',', '−']) && has_digit(cell) {
            Self::parse(&cell.replace(',', ".").replace('−', "-"))
        } else {
            None
        }
    }

    /// Parses a decimal comma without allocating, since whole files are written with them.
    fn with_decimal_comma(cell: &str) -> Option<Self> {
        let comma = cell.bytes().position(|byte| byte == b',')?;
        let mut buffer = [0; 32];
        let copy = buffer.get_mut(..cell.len())?;
        copy.copy_from_slice(cell.as_bytes());
        copy[comma] = b'.';
        let copy = str::from_utf8(copy).ok().filter(|copy| !copy.contains(','))?;
        Self::parse_general(copy)
    }

    /// Parses an option's value. Unlike a cell, it may have no comma and may not be `true`.
    pub fn typed(text: &str) -> Option<Self> {
        Self::parse(text).filter(|_| has_digit(text) && !text.contains(','))
    }

    /// Reads an option's value that must be a finite number, 0 or more.
    pub fn amount(text: &str) -> Result<Self> {
        let is_amount = |number: &Self| (0.0..f64::INFINITY).contains(&number.to_f64());
        Self::typed(text).filter(is_amount).ok_or_else(|| {
            let error = Error::new(format!("{} is not a number, 0 or more", quote(text)));
            let help = "write it with a decimal point, and no commas";
            if text.contains(',') { error.help(help) } else { error }
        })
    }

    pub fn is_spelled_in_digits(cell: &str) -> bool {
        has_digit(cell) && Self::parse(cell).is_some()
    }

    pub fn to_f64(self) -> f64 {
        Distance::from(self).to_f64()
    }
}

impl From<f64> for Number {
    fn from(real: f64) -> Self {
        let is_whole = (0.0..=(1u64 << 53) as f64).contains(&real) && (real as u64) as f64 == real;
        if is_whole { Self::Whole(real as u64) } else { Self::Real(real) }
    }
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        u64::try_from(whole).map_or(Self::Real(whole as f64), Self::Whole)
    }
}

impl From<Number> for Distance {
    fn from(number: Number) -> Self {
        match number {
            Number::Whole(whole) => Self::Whole(whole),
            Number::Real(real) => Self::Real(real),
        }
    }
}

/// Reads a cell that must be a whole number in `range`; `what` names it in the message.
#[inline]
pub fn whole(cell: &str, what: &str, range: std::ops::RangeInclusive<usize>) -> Result<usize> {
    if let Some(Number::Whole(whole)) = Number::parse(cell)
        && let Ok(whole) = usize::try_from(whole)
        && range.contains(&whole)
    {
        return Ok(whole);
    }
    let bounds = match range.into_inner() {
        (low, usize::MAX) => format!(", {low} or more"),
        (low, high) => format!(" from {low} to {high}"),
    };
    Err(Error::new(format!("{what} is {}, and must be a whole number{bounds}", quote(cell))))
}

pub(crate) fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// The heading that letters or a word name, in any letter case, or an angle as ROS counts it.
pub fn heading(word: &str) -> Result<Direction> {
    let names =
        ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"];
    let bare = word.to_ascii_lowercase().replace(['-', '_'], "");
    let angle = word.strip_suffix("deg").or(word.strip_suffix('°')).and_then(Number::typed);
    let eighths = angle.map(|angle| (90.0 - angle.to_f64()).rem_euclid(360.0) / 45.0);
    for (eighth, (name, heading)) in (0u8..).zip(names.into_iter().zip(Direction::CLOCKWISE)) {
        let is_named = bare == name || word.eq_ignore_ascii_case(&heading.to_string());
        if is_named || eighths == Some(eighth.into()) {
            return Ok(heading);
        }
    }
    Err(Error::new(format!("{} is not a heading", quote(word)))
        .help("write N, E, S or W, where N is up; NE, SE, SW or NW; or an angle such as 90deg or 1.57rad, where 0deg is E and 90deg is N"))
}
