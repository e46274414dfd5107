//! A parameter's value, as it is typed or in a file. Grids go through the readers that maps do.

use std::fmt;

use fewest::StopReason;
use fewest::rules::Value;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use crate::file::magic;

use crate::map::read::npy::{self, Npy};
use crate::text::{Labels, Layout, Number, Rows, Table, UNDECODED, undecodable};
use crate::{Encoding, Error, Input, Note, Result, Setting, fallible, message, quote};

/// The size limit of a value's file, which allows the largest array with generous spacing.
const MAX_VALUE_BYTES: u64 = 256 << 20;
const MAX_ELEMENTS: usize = 1 << 24;
/// The bytes of an element while it is held both as it was read and as the rules hold it.
const ELEMENT_BYTES: usize = size_of::<Value>() + 24;

/// How parameters' files are read.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    /// The format, `chars` or `digits`, of a value that does not name one.
    pub format: Option<&'a str>,
    pub labels: Labels,
    pub encoding: Encoding,
    /// The most bytes that a value may take.
    pub memory: Option<u64>,
}

/// The file that a parameter's value names, if it starts with `@`, and how it is written.
pub fn value_file(text: &str) -> Option<(Option<&str>, &str)> {
    let path = text.strip_prefix('@')?;
    match path.split_once(':') {
        Some((format @ ("digits" | "chars"), path)) => Some((Some(format), path)),
        _ => Some((None, path)),
    }
}

/// A parameter's value: JSON, a bare word, or `@FILE`.
pub fn parameter(text: &str, reading: Reading, notes: &mut Vec<Note>) -> Result<Value> {
    if let Some((format, path)) = value_file(text) {
        let input = Input::open(path.as_ref())?.with_encoding(reading.encoding);
        return Reading { format: format.or(reading.format), ..reading }.file(input, notes);
    }
    typed(text, notes)
}

/// A value as it is typed: JSON, or a bare word.
pub(super) fn typed(text: &str, notes: &mut Vec<Note>) -> Result<Value> {
    if text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Error::new(format!("{} may be a number or a string", quote(text)))
            .help("leave out the leading zeros, or put it in double quotes"));
    }
    if looks_like_numbers(text) {
        let advice = "write an array as `[8, 6, 7]`, and a number without commas";
        notes.push(message![quote(text), " was read as a string; ", advice]);
    }
    value(text)
}

/// Whether a bare word is several numbers.
pub(super) fn looks_like_numbers(text: &str) -> bool {
    let mut words = text.split([' ', ',', ';']).filter(|word| !word.is_empty());
    words.clone().count() > 1 && words.all(|word| word.parse::<i64>().is_ok())
}

pub(super) fn value(text: &str) -> Result<Value> {
    match serde_json::from_str(text) {
        Ok(json) => from_json(&json),
        Err(error) if text.trim_start().starts_with(['[', '{', '"']) => {
            Err(Error::new(format!("{} is not JSON: {error}", quote(text)))
                .help("write `[1, 2]` or `[\"a\", \"b\"]`, and quote it for the shell"))
        }
        Err(_) => Ok(text.parse().map_or_else(|_| text.into(), Value::Number)),
    }
}

pub fn from_json(json: &serde_json::Value) -> Result<Value> {
    Json::deserialize(json).map(|json| json.0).map_err(not_a_value)
}

fn not_a_value(error: serde_json::Error) -> Error {
    let help = "give a whole number, a string or an array";
    Error::new(error).because("this is not a value").help(help)
}

fn exact(number: Number) -> Option<i64> {
    match number {
        Number::Whole(whole) => whole.try_into().ok(),
        Number::Real(real) => (real.fract() == 0.0 && real.abs() < 9e15).then_some(real as i64),
    }
}

fn not_whole(shown: impl ToString) -> Error {
    Error::new(format!("{} is not a whole number that fits 64 bits", quote(&shown.to_string())))
}

impl Reading<'_> {
    /// The value in a file.
    pub fn file(self, input: Input, notes: &mut Vec<Note>) -> Result<Value> {
        let name = input.name().to_owned();
        if input.head().starts_with(npy::MAGIC) {
            return self.array(input).map_err(|error| error.in_file(name));
        }
        self.parse(input, |text, is_lossy| self.decoded(text, is_lossy, notes))
    }

    /// As [`Input::parse_within`], within the limits on a value's file.
    pub(super) fn parse<T>(
        self,
        input: Input,
        parse: impl FnOnce(&str, bool) -> Result<T>,
    ) -> Result<T> {
        self.check_bytes(input.size().unwrap_or(0))?;
        input.parse_within(MAX_VALUE_BYTES, parse)
    }

    /// The value in a text. With `is_lossy`, some bytes of its file could not be decoded.
    pub(super) fn decoded(
        self,
        text: &str,
        is_lossy: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Value> {
        let value = self.text(text, notes)?;
        if is_lossy && has_undecoded(&value) {
            return Err(undecodable());
        }
        Ok(value)
    }

    fn text(self, text: &str, notes: &mut Vec<Note>) -> Result<Value> {
        if text.trim().is_empty() {
            return Err(Error::new("the file is empty"));
        }
        let literally = Setting::ValueFormat.with("chars");
        let is_bracketed = text.trim_start().starts_with(['[', '{']);
        if self.format.is_none() {
            if is_bracketed {
                let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
                let other_bytes = text.len() + 2 * ELEMENT_BYTES * count(b'[');
                self.check_elements(1, count(b',') + 1, other_bytes)?;
            }
            let is_json = || serde_json::from_str::<de::IgnoredAny>(text).is_ok();
            match serde_json::from_str(text) {
                Ok(Json(value)) => return Ok(value),
                Err(error) if error.is_data() && is_json() => {
                    magic::refuse_named_json(text)?;
                    return Err(not_a_value(error));
                }
                Err(error) if is_bracketed && text.contains(',') => {
                    let help = message!["fix it, or say ", literally, " for a grid of characters"];
                    let cause = format!("this is not JSON: {error}");
                    return Err(Error::new(cause).at(error.line()).help(help));
                }
                Err(_) => magic::refuse_foreign_text(text)?,
            }
        }
        if self.format == Some("chars") {
            return self.characters(Rows::of(text, self.labels)?, notes);
        }
        let layout = self.format.map(|_| Layout::Digits);
        let Some(table) = Table::find(text, layout, self.labels, notes)? else {
            let read = |rows: Rows| self.characters(rows, notes);
            return Rows::guess(text, false, self.labels, literally, read);
        };
        if table.is_digits() && layout.is_none() {
            let help = message!["say ", Setting::ValueFormat.with("digits"), " or ", literally];
            return Err(Error::new("rows of digits may be numbers or characters").help(help));
        }
        self.check_elements(table.lines.len(), table.cols, text.len())?;
        let mut rows: Vec<_> = table.lines.iter().map(|_| Vec::with_capacity(table.cols)).collect();
        table.each_cell(|(row, _), cell| {
            let number = cell.parse().ok().or_else(|| exact(Number::parse(cell)?));
            rows[row].push(Value::Number(number.ok_or_else(|| not_whole(cell))?));
            Ok(())
        })?;
        Ok(Value::List(rows.into_iter().map(Value::List).collect()))
    }

    fn characters(self, rows: Rows, notes: &mut Vec<Note>) -> Result<Value> {
        self.check_elements(rows.lines.len(), rows.cols, 0)?;
        notes.extend(rows.notes);
        let padded = |text: &str| {
            text.trim_end().chars().chain(std::iter::repeat(' ')).take(rows.cols).collect()
        };
        Ok(Value::List(rows.lines.iter().map(|line| Value::Text(padded(line.text))).collect()))
    }

    fn array(self, input: Input) -> Result<Value> {
        let mut npy = Npy::open(input)?;
        let len = npy.shape.iter().fold(1, |len: usize, &axis| len.saturating_mul(axis));
        let lists = npy.shape.iter().fold(1, |len: usize, &axis| len.saturating_mul(axis.max(1)));
        self.check_elements(1, lists, 0)?;
        npy.check_len(len)?;
        let (samples, mut numbers) = (npy.samples, Vec::new());
        let mut push = |number| {
            let whole = exact(number).ok_or_else(|| not_whole(number.to_f64()))?;
            fallible::push(&mut numbers, whole)
        };
        npy.each_chunk(len, |chunk| samples.decode(chunk, &mut push))?;
        let Npy { shape, by_columns, .. } = npy;
        let faster = |axis| if by_columns { &shape[..axis] } else { &shape[axis + 1..] };
        let strides = (0..shape.len()).map(|axis| faster(axis).iter().product());
        let axes: Vec<_> = shape.iter().copied().zip(strides).collect();
        Ok(nested(&numbers, 0, &axes))
    }

    fn check_elements(self, rows: usize, cols: usize, text_bytes: usize) -> Result<()> {
        if rows.saturating_mul(cols) > MAX_ELEMENTS {
            let cause = format!("the array is over the limit of {MAX_ELEMENTS} elements");
            return Err(Error::new(cause));
        }
        let bytes = rows * (cols + 2) * ELEMENT_BYTES;
        self.check_bytes((bytes + text_bytes) as u64)?;
        fallible::ensure(bytes)
    }

    fn check_bytes(self, bytes: u64) -> Result<()> {
        match self.memory {
            Some(limit) if bytes > limit => Err(fewest::Error::from(StopReason::Memory).into()),
            _ => Ok(()),
        }
    }
}

/// Whether a byte that was not decoded became part of a value.
fn has_undecoded(value: &Value) -> bool {
    match value {
        Value::Number(_) => false,
        Value::Text(text) => text.contains(UNDECODED),
        Value::List(items) => items.iter().any(has_undecoded),
    }
}

/// The array from `first` on, whose axes each have a length and a stride.
fn nested(numbers: &[i64], first: usize, axes: &[(usize, usize)]) -> Value {
    let [(len, stride), inner @ ..] = axes else { return Value::Number(numbers[first]) };
    Value::List((0..*len).map(|index| nested(numbers, first + index * stride, inner)).collect())
}

/// A value that is read straight from JSON, since a JSON tree would be several times its size.
struct Json(Value);

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor).map(Self)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number that fits 64 bits, a string or an array")
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        i64::try_from(number).map(Value::Number).map_err(|_| E::custom(not_whole(number)))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        exact(Number::Real(number)).map(Value::Number).ok_or_else(|| E::custom(not_whole(number)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Json(item)) = list.next_element()? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Value::List(items))
    }
}
