//! Collections of levels, each of which is a value for one parameter.

use serde_json::Value as Json;

use super::states::value_to_json;
use super::values::{Reading, typed};
use crate::text::{Line, lines};
use crate::{Error, Input, Result, quote};

pub struct Level {
    /// The line that starts with `;` above it, or else its number in the file.
    pub title: String,
    /// The number of its first line.
    pub line: usize,
    pub value: Result<Json>,
}

/// Where a collection is, and how it is written.
#[derive(Clone, Copy)]
pub struct Collection<'a> {
    pub path: &'a str,
    /// `lines` if each line is a level. Otherwise each paragraph is, and this may be its format.
    pub format: Option<&'a str>,
}

impl<'a> Collection<'a> {
    /// Parses `@FILE`, `@lines:FILE`, `@chars:FILE` or `@digits:FILE`.
    pub fn parse(text: &'a str) -> Result<Self> {
        let help =
            "write `@FILE` for a level in each paragraph, or `@lines:FILE` for one on each line";
        let path = text
            .strip_prefix('@')
            .ok_or_else(|| Error::new(format!("{} names no file", quote(text))).help(help))?;
        Ok(match path.split_once(':') {
            Some((format @ ("lines" | "digits" | "chars"), path)) => {
                Self { path, format: Some(format) }
            }
            _ => Self { path, format: None },
        })
    }

    /// Reads every level. One that cannot be read holds its error.
    pub fn read(self, input: Input, reading: Reading) -> Result<Vec<Level>> {
        let (name, is_by_lines) = (input.name().to_owned(), self.format == Some("lines"));
        let reading = Reading { format: self.format.or(reading.format), ..reading };
        let is_title = |line: &Line| line.text.trim_start().starts_with(';');
        let is_content = |line: &Line| !line.is_blank() && !is_title(line);
        reading.parse(input, |text, is_lossy| {
            let (mut levels, mut title, mut all) = (Vec::new(), None, lines(text).peekable());
            while let Some(first) = all.next() {
                if is_title(&first) {
                    title = Some(first.text.trim().trim_start_matches(';').trim_start());
                    while all.next_if(is_title).is_some() {}
                } else if !first.is_blank() {
                    let mut paragraph = first.text.to_owned();
                    while let Some(line) = all.next_if(|line| !is_by_lines && is_content(line)) {
                        paragraph.extend(["\n", line.text]);
                    }
                    // A reader's notes, such as that short rows were padded, would repeat for every level.
                    let value = match is_by_lines {
                        true => typed(paragraph.trim(), &mut Vec::new()),
                        false => reading.decoded(&paragraph, is_lossy, &mut Vec::new()),
                    };
                    let value = value
                        .map(|it| value_to_json(&it))
                        .map_err(|error| error.starting_at(first.number).in_file(&name));
                    let title = title.take().filter(|title| !title.is_empty());
                    let title = title.map_or_else(|| (levels.len() + 1).to_string(), String::from);
                    levels.push(Level { title, line: first.number, value });
                }
            }
            if levels.is_empty() {
                return Err(Error::new("the file holds no level"));
            }
            Ok(levels)
        })
    }
}
