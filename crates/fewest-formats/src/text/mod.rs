//! Text as people save it. Every reader of text goes through this layer: bytes are decoded, lines
//! are split into cells, cells are read as numbers, and the table is found among titles and labels.

mod cells;
mod decode;
mod grouping;
mod labels;
mod layout;
mod number;
mod records;
mod table;
mod tokens;

pub(crate) use cells::Separator;
pub(crate) use decode::Encoding;
pub use labels::Labels;
pub(crate) use layout::Layout;
pub use number::{Number, whole};
pub use records::{Record, records};
pub(crate) use records::{header, is_aside};
pub(crate) use table::{Table, parse_size};
pub use tokens::Tokens;

/// A line without its ending, and its number, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// The text.
    pub text: &'a str,
}

impl Line<'_> {
    /// Whether it holds only white space.
    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }
}

/// The lines of decoded text.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    (1..).zip(ends).scan(0, move |start, (number, end)| {
        Some(Line { number, text: &text[std::mem::replace(start, end + 1)..end] })
    })
}
