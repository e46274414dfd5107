//! Lists with an entry a line: queries, scenarios, sources and the judge's input.

use super::cells::Separator;
use super::{Line, Number, lines};

/// A line that holds something.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// The line itself.
    pub line: Line<'a>,
    has_index: bool,
}

impl<'a> Record<'a> {
    /// The cells, between any white space, commas or semicolons, without their quotes.
    pub fn cells(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        // A semicolon leaves the comma free to be a decimal mark.
        let separator =
            if self.line.text.contains(';') { Separator::Byte(b';') } else { Separator::Any };
        separator.split(self.line.text).skip(self.has_index.into()).filter(|cell| !cell.is_empty())
    }
}

/// The records of a text, without blank lines, `#` comments, titles, a header of words, or the
/// index column that pandas puts under an empty corner.
pub fn records(text: &str) -> impl Iterator<Item = Record<'_>> + Clone {
    let holds_something = |line: &Line| {
        let text = line
            .text
            .trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
        !text.is_empty() && !text.starts_with('#')
    };
    let all = lines(text).filter(holds_something);
    let mut has_index = false;
    let is_heading = |line: &Line| {
        let record = Record { line: *line, has_index: false };
        let is_value = |cell: &&str| {
            Number::is_spelled_in_digits(
                cell.trim_start_matches(['x', 'y', '=', '(', '['])
                    .trim_end_matches(['m', ')', ']']),
            )
        };
        let (values, cells) = (record.cells().filter(is_value).count(), record.cells().count());
        has_index |= line.text.trim_start_matches('"').starts_with([',', ';']);
        // A first line with one mistyped number is not a title: it gets an error later.
        let starts_with_word =
            record.cells().next().is_some_and(|cell| !is_value(&cell) && cell.chars().count() > 2);
        values == 0 || (starts_with_word && 2 * values < cells) || line.text.starts_with(",0,1")
    };
    let headings = all.clone().take_while(is_heading).count();
    // With nothing after them they were not headings.
    let headings = if all.clone().nth(headings).is_some() { headings } else { 0 };
    let has_index = has_index && headings > 0;
    all.skip(headings).map(move |line| Record { line, has_index })
}
