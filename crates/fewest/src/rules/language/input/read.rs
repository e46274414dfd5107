//! Reading values from a judge's input.

use super::{Form, spelled};
use crate::rules::language::data::{Data, MAX_ELEMENTS};
use crate::rules::language::template::Style;

/// Web pages have this where a row has spaces.
const NO_BREAK_SPACE: char = '\u{a0}';

/// Why a value is not of its form.
pub(crate) struct Misread {
    /// The byte of the input.
    pub(crate) at: usize,
    /// The element, as `[2][3]`.
    pub(crate) path: String,
    /// Follows the value's name.
    pub(crate) why: String,
}

impl Misread {
    pub(super) fn new(at: usize, why: String) -> Self {
        Self { at, path: String::new(), why }
    }

    pub(super) fn within(self, index: usize) -> Self {
        Self { path: format!("[{index}]{}", self.path), ..self }
    }
}

/// What an empty line stands for, where a list of any length or a row with spaces comes next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EmptyLines {
    /// An empty list, or a row of spaces that an editor has stripped.
    AreValues,
    /// Nothing. Then no such list may be empty, since it would not be plain which one is.
    AreSkipped,
}

pub(crate) struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// Whether a value has been read, so that the next may be on a later line. It may be empty.
    has_begun: bool,
    empty_lines: EmptyLines,
    /// Whether an empty line, or the end of a line, has been read as a value.
    pub(crate) has_read_empty: bool,
    /// Whether a list was taken to be empty because the text had ended.
    pub(crate) has_read_past_end: bool,
}

fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || letter == ','
}

fn is_line_end(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

/// Whether `form` is a token in which spaces are cells. Such a token is the rest of its line.
fn has_spaces(form: &Form) -> bool {
    matches!(form, Form::List { item, style: Style::Text, .. } if item.admits(b' '.into()))
}

/// Rows of characters, with spaces added to make each as long as the longest.
fn padded(rows: &[Data]) -> Result<Vec<Data>, String> {
    let width = rows.iter().map(Data::size).max().unwrap_or(0);
    Data::check_size(width.saturating_mul(rows.len()))?;
    let spaces = || std::iter::repeat(b' '.into());
    Ok(rows
        .iter()
        .map(|row| Data::numbers(row.flat().into_iter().chain(spaces()).take(width)))
        .collect())
}

fn quoted(token: &str) -> String {
    format!("`{}`", spelled(token.chars().map(|c| u32::from(c).into())))
}

impl<'a> Reader<'a> {
    pub(crate) fn new(text: &'a str, empty_lines: EmptyLines) -> Self {
        Self {
            text,
            at: 0,
            has_begun: false,
            empty_lines,
            has_read_empty: false,
            has_read_past_end: false,
        }
    }

    /// The first character from `from` on that fails `test`.
    #[inline]
    fn past(&self, from: usize, test: impl Fn(char) -> bool) -> usize {
        let bytes = &self.text.as_bytes()[from..];
        let passes = |byte: &u8| byte.is_ascii() && test(char::from(*byte));
        match bytes.iter().position(|byte| !passes(byte)) {
            None => self.text.len(),
            Some(count) if bytes[count].is_ascii() => from + count,
            Some(count) => {
                self.text.len() - self.text[from + count..].trim_start_matches(test).len()
            }
        }
    }

    /// A number that grows with each value that is read.
    pub(crate) fn progress(&self) -> usize {
        self.at + usize::from(self.has_begun)
    }

    /// Where the line ends, if it has only white space from `from` on.
    fn blank_until(&self, from: usize) -> Option<usize> {
        let end = self.past(from, |letter| is_gap(letter) && !is_line_end(letter));
        self.text[end..].starts_with(is_line_end).then_some(end)
    }

    /// Where the next line starts, if a value has been read and nothing else is on its line.
    fn next_line(&self) -> Option<usize> {
        let end = self.blank_until(self.at).filter(|_| self.has_begun)?;
        Some(end + if self.text[end..].starts_with("\r\n") { 2 } else { 1 })
    }

    /// Where the next token starts.
    pub(crate) fn next_place(&self) -> usize {
        self.past(self.at, is_gap)
    }

    pub(crate) fn is_done(&self) -> bool {
        self.next_place() == self.text.len()
    }

    /// The next token in quotes, for a message.
    pub(crate) fn next_shown(&self) -> String {
        let start = self.next_place();
        quoted(&self.text[start..self.past(start, |letter| !is_gap(letter))])
    }

    /// Takes the tokens of `words`, if they come next.
    pub(crate) fn takes(&mut self, words: &str) -> bool {
        let mut at = self.at;
        for word in words.split([' ', ',', '\n']).filter(|word| !word.is_empty()) {
            let start = self.past(at, is_gap);
            at = self.past(start, |letter| !is_gap(letter));
            if &self.text[start..at] != word {
                return false;
            }
        }
        self.at = at;
        true
    }

    fn missing(&self) -> Misread {
        Misread::new(self.text.trim_end().len(), "is missing, since the input ends here".into())
    }

    /// Reads the value of one input. With `starts_line`, it is the first of its `input` item.
    pub(crate) fn input(&mut self, form: &Form, starts_line: bool) -> Result<Data, Misread> {
        let Form::List { item, len: len @ (None | Some(0)), .. } = form else {
            return self.read(form);
        };
        if !item.is_number() || len.is_none() && has_spaces(form) {
            return self.read(form);
        }
        let start = self.next_line().filter(|_| starts_line).unwrap_or(self.at);
        match (self.empty_lines, self.blank_until(start)) {
            (EmptyLines::AreValues, Some(end)) => {
                (self.at, self.has_begun) = (end, true);
                self.has_read_empty |= len.is_none();
                return Ok(Data::numbers([]));
            }
            (EmptyLines::AreSkipped, _) if len.is_none() && self.is_done() => {
                return Err(self.missing());
            }
            _ => self.has_read_past_end |= len.is_none() && self.is_done(),
        }
        self.read(form)
    }

    fn read(&mut self, form: &Form) -> Result<Data, Misread> {
        let start = self.next_place();
        let items = match form {
            Form::Number(..) | Form::Symbol(_) => return self.number(form).map(Data::Number),
            Form::List { item, len, style } if style.is_token() => {
                return self.token(form, item, *len, *style);
            }
            Form::List { item, len, .. } => self.list(form, item, *len)?,
            Form::Tuple(parts) => {
                let mut items = Vec::with_capacity(parts.len());
                for (index, part) in parts.iter().enumerate() {
                    items.push(self.read(part).map_err(|it| it.within(index))?);
                }
                items
            }
        };
        form.check_order(&items).map_err(|it| Misread { at: start, ..it })?;
        Data::array(items).map_err(|why| Misread::new(start, format!("is too large: {why}")))
    }

    fn list(&mut self, form: &Form, item: &Form, len: Option<usize>) -> Result<Vec<Data>, Misread> {
        let mut items = Vec::with_capacity(len.unwrap_or(0).min(self.text.len() - self.at));
        while items.len() < len.unwrap_or(MAX_ELEMENTS + 1) {
            let index = items.len();
            if len.is_none() && self.ends_list(item, index) {
                break;
            }
            if item.is_number() {
                items.push(Data::Number(self.number(item).map_err(|it| it.within(index))?));
                continue;
            }
            let at = self.next_place();
            items.push(self.read(item).map_err(|it| it.within(index))?);
            if !has_spaces(item) {
                form.check_row(&items, index).map_err(|it| Misread { at, ..it }.within(index))?;
            }
        }
        if has_spaces(item) {
            return padded(&items)
                .map_err(|why| Misread::new(self.at, format!("is too large: {why}")));
        }
        Ok(items)
    }

    /// Whether a list of any length ends after `count` items. A row of numbers ends with its line,
    /// and rows end with an empty line, which is then taken.
    fn ends_list(&mut self, item: &Form, count: usize) -> bool {
        if count == 0 {
            return self.is_done();
        }
        if item.is_number() {
            return self.next_line().is_some() || self.is_done();
        }
        let Some(start) = self.next_line() else { return self.is_done() };
        match self.blank_until(start) {
            Some(end) if end == start || !has_spaces(item) => {
                self.at = end;
                true
            }
            Some(_) => false,
            None => self.is_done(),
        }
    }

    #[inline]
    fn number(&mut self, form: &Form) -> Result<i64, Misread> {
        let start = self.next_place();
        self.has_begun = true;
        self.at = self.past(start, |letter| !is_gap(letter));
        let number = match self.text.as_bytes()[start..self.at] {
            [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
            _ => self.text[start..self.at].parse().ok(),
        };
        number
            .filter(|&number| form.admits(number))
            .ok_or_else(|| self.refusal(start..self.at, form))
    }

    #[cold]
    fn refusal(&self, token: std::ops::Range<usize>, form: &Form) -> Misread {
        if token.is_empty() {
            return self.missing();
        }
        Misread::new(
            token.start,
            format!("is {}, and must be {}", quoted(&self.text[token]), form.wanted()),
        )
    }

    /// Takes a token in which spaces are cells, and returns where it starts.
    fn take_row(&mut self) -> Result<usize, Misread> {
        let gap = self.text[self.at..].chars().next().filter(|&it| self.has_begun && is_gap(it));
        let mut start = self.next_line().unwrap_or(self.at + gap.map_or(0, char::len_utf8));
        if self.empty_lines == EmptyLines::AreSkipped {
            start = self.past(start, is_line_end);
        }
        if start == self.text.len() {
            return Err(self.missing());
        }
        self.at = self.past(start, |letter| !is_line_end(letter));
        self.has_read_empty |= self.at == start;
        Ok(start)
    }

    /// Takes a token that ends at white space, or at a comma that `is_cell` refuses.
    fn take_word(&mut self, is_cell: impl Fn(char) -> bool) -> Result<usize, Misread> {
        let ends = |letter: char| is_gap(letter) && !is_cell(letter);
        let start = self.past(self.at, ends);
        self.at = self.past(start, |letter| !ends(letter));
        if start == self.at { Err(self.missing()) } else { Ok(start) }
    }

    fn token(
        &mut self,
        form: &Form,
        item: &Form,
        len: Option<usize>,
        style: Style,
    ) -> Result<Data, Misread> {
        if len == Some(0) {
            return Ok(Data::numbers([]));
        }
        let offset = if style == Style::Digits { i64::from(b'0') } else { 0 };
        let value = |letter: char| i64::from(u32::from(letter)) - offset;
        let mut is_ascii_cell = [false; 128];
        let codes: &mut dyn Iterator<Item = i64> = match item {
            Form::Symbol(codes) => &mut codes.iter().copied(),
            _ => &mut (0..10).filter(|&digit| item.admits(digit)).map(|digit| digit + offset),
        };
        for code in codes.filter(|code| (0..128).contains(code)) {
            is_ascii_cell[code as usize] = true;
        }
        let is_cell = |letter: char| match is_ascii_cell.get(letter as usize) {
            Some(&is_cell) => is_cell,
            None => item.admits(value(letter)),
        };
        let is_row = has_spaces(form);
        let start = if is_row { self.take_row()? } else { self.take_word(is_cell)? };
        self.has_begun = true;
        let mut token = &self.text[start..self.at];
        // White space beyond the last cell is no part of a row.
        if let Some((end, _)) = len.filter(|_| is_row).and_then(|len| token.char_indices().nth(len))
            && token[end..].trim().is_empty()
        {
            token = &token[..end];
        }
        let is_space = |letter: char| is_row && letter == NO_BREAK_SPACE && !is_cell(letter);
        if let Some((index, (at, stray))) =
            token.char_indices().enumerate().find(|it| !is_cell(it.1.1) && !is_space(it.1.1))
        {
            let misread = match stray {
                '\t' => Misread::new(start + at, "is a tab, and must be written as spaces".into()),
                _ => self.refusal(start + at..start + at + stray.len_utf8(), item),
            };
            return Err(misread.within(index));
        }
        // Editors strip the spaces at the end of a row.
        let count = token.chars().count().max(len.filter(|_| is_row).unwrap_or(0));
        if len.is_some_and(|len| len != count) || count > MAX_ELEMENTS {
            let wanted = len.unwrap_or(MAX_ELEMENTS);
            return Err(Misread::new(
                start,
                format!("is {}, of length {count}, and must have length {wanted}", quoted(token)),
            ));
        }
        if token.len() == count && token.is_ascii() {
            return Ok(Data::numbers(token.bytes().map(|byte| i64::from(byte) - offset)));
        }
        let cells = token.chars().map(|letter| if is_space(letter) { ' ' } else { letter });
        Ok(Data::numbers(cells.chain(std::iter::repeat(' ')).take(count).map(value)))
    }
}
