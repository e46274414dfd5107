//! Lists of cells with one entry on each line, whose header may name the columns.
//!
//! A spreadsheet's `x,y` is the opposite of `ROW,COL`, so a header that names the columns decides.

use super::header::{Header, MAX_COLUMNS};
use crate::map::MapView;
use crate::text::{Line, Record, filled_lines, is_heading, lines, skipped_note, words};
use crate::{Note, Result, fallible, message};

/// An entry of a list.
#[derive(Debug)]
pub struct Listed<T> {
    pub entry: T,
    pub label: Option<String>,
    pub line: usize,
}

/// Reads each entry of a list that has `places` cells of `map` on each line. `read` gets the line
/// and its words, in the usual order.
pub fn read_list<T>(
    text: &str,
    places: usize,
    map: Option<&MapView>,
    notes: &mut Vec<Note>,
    read: impl Fn(Line, &[&str], &mut Vec<Note>) -> Result<T>,
) -> Result<Vec<Listed<T>>> {
    let mut entries = filled_lines(text).peekable();
    let mut named: Option<Header> = None;
    let mut header = None;
    // The last line is never a title or a header.
    let last = entries.clone().last().map(|line| line.number);
    while let Some(line) = entries.next_if(|&line| {
        let fits = named.as_ref().is_some_and(|it| it.fits(line));
        Some(line.number) != last && is_heading(line) && !fits
    }) {
        if let Some(known) = Header::new(line, places, map) {
            (named, header) = (Some(known), Some(line));
        } else {
            notes.push(skipped_note(line));
            if named.is_none() {
                header = Some(line);
            }
        }
    }
    let mut framed = None;
    if let Some(named) = named {
        let frame =
            named.frame(entries.clone(), notes).map_err(|error| error.at(named.line.number))?;
        notes.extend(entries.peek().and_then(|&first| named.unused(&named.cells(first)?)));
        let has_label = |line: &Line| {
            named.cells(*line).and_then(|it| named.label(&it)).is_some_and(|it| it.starts_with('#'))
        };
        let comments = lines(text).filter(|line| line.text.starts_with('#'));
        let help = "was skipped as a comment; if it starts with a label, put that in quotes";
        notes.extend(comments.filter(has_label).map(|line| line.note(help)));
        framed = Some((named, frame));
    }

    // Without such a row, the later answers no longer stand beside their rows in a spreadsheet.
    let rows = entries.peek().zip(last).map_or(0..0, |(first, last)| first.number..last);
    let is_empty_row = |line: &Line| {
        rows.contains(&line.number)
            && !line.is_blank()
            && line.text.trim_matches([',', ';', ' ']).is_empty()
    };
    notes.extend(
        lines(text).find(is_empty_row).map(|it| it.note("is empty cells, and was skipped")),
    );

    let mut entry = |line: Line| {
        let mut own_notes = Vec::new();
        let mut read = |words: &[&str]| read(line, words, &mut own_notes);
        let (entry, label) = match framed
            .as_ref()
            .map(|(named, frame)| (named, frame, named.cells(line)))
        {
            Some((named, frame, Some(cells))) => {
                let words = named.words(&cells, frame)?;
                (read(&words.iter().map(String::as_str).collect::<Vec<_>>())?, named.label(&cells))
            }
            Some((named, ..)) if named.reorders() => {
                let cause = format!(
                    "the line does not have the columns that line {} names",
                    named.line.number
                );
                let help = "fill each column, and quote a cell that holds the separator";
                return Err(line.error(cause).help(help));
            }
            _ => {
                let record = Record::new(line, header);
                let words: Vec<&str> = record.cells().flat_map(words).take(MAX_COLUMNS).collect();
                // Between semicolons, a comma may be a decimal mark.
                let cells = || record.cells().take(MAX_COLUMNS).collect::<Vec<_>>();
                (read(&words).or_else(|error| read(&cells()).map_err(|_| error))?, None)
            }
        };
        notes.extend(own_notes.into_iter().map(|note| message!["line ", line.number, ": ", note]));
        Ok(Listed { entry, label, line: line.number })
    };
    fallible::collect(entries.map(|line| entry(line).map_err(|error| error.at(line.number))))
}
