//! Lists with one entry on each line: queries, scenarios, sources and the judge's input.

use super::cells::Separator;
use super::kind::{counts_from, is_formula_error};
use super::line::csv_lines;
use super::{Line, Number, has_digit};
use crate::base::unit::Unit;
use crate::{Note, message};

/// A line that is an entry of a list.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub(crate) line: Line<'a>,
    has_index: bool,
}

impl<'a> Record<'a> {
    /// A line below `header`. pandas puts an index column under an empty corner.
    pub(crate) fn new(line: Line<'a>, header: Option<Line>) -> Self {
        let has_corner = |it: Line| it.text.trim_start_matches('"').starts_with([',', ';', '\t']);
        Self { line, has_index: header.is_some_and(has_corner) }
    }

    /// The cells, between any white space, commas or semicolons, without their quotes.
    pub(crate) fn cells(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        // A semicolon leaves the comma free to be a decimal mark.
        let separator =
            if self.line.text.contains(';') { Separator::Byte(b';') } else { Separator::Any };
        separator.split(self.line.text).skip(self.has_index.into()).filter(|cell| !cell.is_empty())
    }
}

/// The records of a text, without blank lines, `#` comments, titles and a header of words.
pub(crate) fn records(text: &str) -> impl Iterator<Item = Record<'_>> + Clone {
    let headings = filled_lines(text).take_while(|&line| is_heading(line)).count();
    // If no line follows them, they are entries.
    let headings = if filled_lines(text).nth(headings).is_some() { headings } else { 0 };
    let header = filled_lines(text).take(headings).last();
    filled_lines(text).skip(headings).map(move |line| Record::new(line, header))
}

pub(crate) fn skipped_note(line: Line) -> Note {
    let reading = "was skipped as a title; fix it if it is an entry";
    message!["line ", line.number, ", ", line.quoted(), ", ", reading]
}

/// Whether a line of a list is empty cells, a comment, or Excel's `sep=;`.
fn is_ignored(line: &str) -> bool {
    let text = line.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
    // A spreadsheet may quote a whole comment, but a quoted cell before numbers is a label.
    let is_label =
        || line.starts_with('"') && text.split_once('"').is_some_and(|it| has_digit(it.1));
    text.is_empty()
        || (text.starts_with('#') && !is_formula_error(text) && !is_label())
        || (text.starts_with("sep=") && text.trim_end().len() <= 5)
}

/// The lines that are not blank, empty cells or comments.
pub fn filled_lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    csv_lines(text).filter(|line| !is_ignored(line.text))
}

/// Whether a line is words, and so no entry.
pub(crate) fn is_heading(line: Line) -> bool {
    let cells: Vec<&str> = Record { line, has_index: false }.cells().take(100).collect();
    let is_value = |cell: &str| {
        let bare = cell.trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
        let bare = Unit::split(bare).map_or(bare, |(number, _)| number);
        let bare = bare.strip_prefix("x=").or(bare.strip_prefix("y=")).unwrap_or(bare);
        is_formula_error(bare) || Number::is_spelled_in_digits(bare)
    };
    let values = cells.iter().filter(|cell| is_value(cell)).count();
    // A first line with one mistyped number is not a title: it gets an error later.
    let starts_with_word = cells.first().is_some_and(|c| !is_value(c) && c.chars().count() > 2);
    let has_corner = [",0,1", ";0;1", "\t0\t1"].iter().any(|start| line.text.starts_with(start));
    values == 0
        || (starts_with_word && 2 * values < cells.len())
        || (has_corner && counts_from(0, &cells))
}
