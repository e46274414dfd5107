//! Reading values from a judge's input.

use super::dense;
use super::form::{Form, Misread, excerpt};
use crate::rules::language::{Data, Elements, MAX_ELEMENTS, Style, line_and_column};

/// Text that was copied from a web page has this character in place of a space.
const NO_BREAK_SPACE: char = '\u{a0}';

/// What an empty line means before a list of any length, or before a row that may hold spaces.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum EmptyLines {
    /// It is an empty list, or a row of spaces that an editor has stripped.
    #[default]
    AreValues,
    /// It is skipped. No such list may then be empty, since the input would be ambiguous.
    AreSkipped,
}

#[derive(Default)]
pub(crate) struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// Whether any value, even an empty one, has been read. The next may then be on a later line.
    has_begun: bool,
    empty_lines: EmptyLines,
    /// Whether an empty line, or the end of a line, has been read as a value.
    pub(crate) has_read_empty: bool,
    /// Whether a list was taken to be empty because the text had ended.
    pub(crate) has_read_past_end: bool,
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ','
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

/// Whether `form` is a token in which spaces are cells. Such a token is the rest of its line.
fn has_spaces(form: &Form) -> bool {
    matches!(form, Form::List { item, style: Style::Text, .. } if item.admits(b' '.into()))
}

/// Rows of characters, with spaces added to make each as long as the longest.
fn padded(rows: &[Data]) -> Result<Vec<Data>, String> {
    let width = rows.iter().map(Data::size).max().unwrap_or(0);
    Data::check_size(width.saturating_mul(rows.len()))?;
    let cells = |row: &Data| row.flat().into_iter().chain(std::iter::repeat(b' '.into()));
    Ok(rows.iter().map(|row| Data::numbers(cells(row).take(width))).collect())
}

fn quoted(token: &str) -> String {
    format!("`{}`", excerpt(token.chars().map(|c| u32::from(c).into())))
}

impl<'a> Reader<'a> {
    pub(crate) fn new(text: &'a str, empty_lines: EmptyLines) -> Self {
        Self { text, empty_lines, ..Self::default() }
    }

    /// The offset of the first character at or after `from` that fails `test`.
    #[inline]
    fn skip_while(&self, from: usize, test: impl Fn(char) -> bool) -> usize {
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
        let end = self.skip_while(from, |c| is_separator(c) && !is_line_end(c));
        self.text[end..].starts_with(is_line_end).then_some(end)
    }

    /// Where the next line starts, if a value has been read and nothing else is on its line.
    fn next_line(&self) -> Option<usize> {
        let end = self.blank_until(self.at).filter(|_| self.has_begun)?;
        Some(end + if self.text[end..].starts_with("\r\n") { 2 } else { 1 })
    }

    /// Where the next token starts.
    pub(crate) fn next_place(&self) -> usize {
        self.skip_while(self.at, is_separator)
    }

    pub(crate) fn is_done(&self) -> bool {
        self.next_place() == self.text.len()
    }

    /// The next token in quotes, for a message.
    pub(crate) fn next_shown(&self) -> String {
        let start = self.next_place();
        quoted(&self.text[start..self.skip_while(start, |c| !is_separator(c))])
    }

    /// Consumes the tokens of `words`, if they come next.
    pub(crate) fn takes(&mut self, words: &str) -> bool {
        let mut at = self.at;
        for word in words.split([' ', ',', '\n']).filter(|word| !word.is_empty()) {
            let start = self.skip_while(at, is_separator);
            at = self.skip_while(start, |c| !is_separator(c));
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
        if let Some((data, len)) = dense::read(form, &self.text.as_bytes()[self.at..])
            && form.check_edges(data.items().unwrap_or_default(), |_| 0, |_| String::new()).is_ok()
        {
            (self.at, self.has_begun) = (self.at + len, true);
            return Ok(data);
        }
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
            &Form::Counted { ref item, least, most } => {
                let count = self.number(&Form::Number(least as i64, most as i64));
                let count = count
                    .map_err(|it| Misread { why: format!("has a count that {}", it.why), ..it })?;
                self.list(form, item, Some(count as usize))?
            }
            Form::Tuple(parts) => {
                let mut items = Vec::with_capacity(parts.len());
                for (index, part) in parts.iter().enumerate() {
                    items.push(self.read(part).map_err(|it| it.within(index))?);
                }
                items
            }
        };
        form.check_permutation(Elements::Listed(&items))
            .map_err(|it| Misread { at: start, ..it })?;
        Data::array(items).map_err(|why| Misread::new(start, format!("is too large: {why}")))
    }

    fn list(&mut self, form: &Form, item: &Form, len: Option<usize>) -> Result<Vec<Data>, Misread> {
        let mut items = Vec::with_capacity(len.unwrap_or(0).min(self.text.len() - self.at));
        let (first, is_edges) = (self.next_place(), form.as_edges().is_some());
        let mut offsets = Vec::new();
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
            offsets.extend(is_edges.then_some(at));
            items.push(self.read(item).map_err(|it| it.within(index))?);
            if !has_spaces(item) {
                form.check_row(Elements::Listed(&items), index)
                    .map_err(|it| Misread { at, ..it }.within(index))?;
            }
        }
        let offset = |edge: usize| offsets.get(edge).copied().unwrap_or(first);
        let line = |edge| format!("on line {}", line_and_column(self.text, offset(edge)).0);
        form.check_edges(Elements::Listed(&items), offset, line)?;
        if has_spaces(item) {
            return padded(&items)
                .map_err(|why| Misread::new(self.at, format!("is too large: {why}")));
        }
        Ok(items)
    }

    /// Whether a list of any length ends after `count` items. A row of numbers ends with its line.
    /// A list of rows ends with an empty line, which this consumes.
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
        self.at = self.skip_while(start, |c| !is_separator(c));
        let number = match self.text.as_bytes()[start..self.at] {
            [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
            _ => self.text[start..self.at].parse().ok(),
        };
        let number = number.filter(|&number| form.admits(number));
        number.ok_or_else(|| self.bad_token(start..self.at, form))
    }

    #[cold]
    fn bad_token(&self, token: std::ops::Range<usize>, form: &Form) -> Misread {
        if token.is_empty() {
            return self.missing();
        }
        let why =
            format!("is {}, and must be {}", quoted(&self.text[token.clone()]), form.expected());
        Misread::new(token.start, why)
    }

    /// Consumes a token in which spaces are cells, and returns where it starts.
    fn take_row(&mut self) -> Result<usize, Misread> {
        let separator =
            self.text[self.at..].chars().next().filter(|&it| self.has_begun && is_separator(it));
        let mut start = self.next_line().unwrap_or(self.at + separator.map_or(0, char::len_utf8));
        if self.empty_lines == EmptyLines::AreSkipped {
            start = self.skip_while(start, is_line_end);
        }
        if start == self.text.len() {
            return Err(self.missing());
        }
        self.at = self.skip_while(start, |c| !is_line_end(c));
        self.has_read_empty |= self.at == start;
        Ok(start)
    }

    /// Consumes a token, which ends at white space or at a comma that is not a cell.
    fn take_word(&mut self, is_cell: impl Fn(char) -> bool) -> Result<usize, Misread> {
        let ends = |c: char| is_separator(c) && !is_cell(c);
        let start = self.skip_while(self.at, ends);
        self.at = self.skip_while(start, |c| !ends(c));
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
        let value = |c: char| i64::from(u32::from(c)) - offset;
        let mut is_ascii_cell = [false; 128];
        let codes: &mut dyn Iterator<Item = i64> = match item {
            Form::Symbol(codes) => &mut codes.iter().copied(),
            _ => &mut (0..10).filter(|&digit| item.admits(digit)).map(|digit| digit + offset),
        };
        for code in codes.filter(|code| (0..128).contains(code)) {
            is_ascii_cell[code as usize] = true;
        }
        let is_cell = |c: char| match is_ascii_cell.get(c as usize) {
            Some(&is_cell) => is_cell,
            None => item.admits(value(c)),
        };
        let is_row = has_spaces(form);
        let start = if is_row { self.take_row()? } else { self.take_word(is_cell)? };
        self.has_begun = true;
        let mut token = &self.text[start..self.at];
        // White space after the last cell is not part of the row.
        if let Some((end, _)) = len.filter(|_| is_row).and_then(|len| token.char_indices().nth(len))
            && token[end..].trim().is_empty()
        {
            token = &token[..end];
        }
        let is_space = |c: char| is_row && c == NO_BREAK_SPACE && !is_cell(c);
        if let Some((index, (at, invalid))) =
            token.char_indices().enumerate().find(|it| !is_cell(it.1.1) && !is_space(it.1.1))
        {
            let misread = match invalid {
                '\t' => Misread::new(start + at, "is a tab, and must be written as spaces".into()),
                _ => self.bad_token(start + at..start + at + invalid.len_utf8(), item),
            };
            return Err(misread.within(index));
        }
        // Editors strip the spaces at the end of a row.
        let count = token.chars().count().max(len.filter(|_| is_row).unwrap_or(0));
        if len.is_some_and(|len| len != count) || count > MAX_ELEMENTS {
            let expected = len.unwrap_or(MAX_ELEMENTS);
            let token = quoted(token);
            let why = format!("is {token}, of length {count}, and must have length {expected}");
            return Err(Misread::new(start, why));
        }
        if token.len() == count && token.is_ascii() {
            return Ok(Data::numbers(token.bytes().map(|byte| i64::from(byte) - offset)));
        }
        let cells = token.chars().map(|c| if is_space(c) { ' ' } else { c });
        Ok(Data::numbers(cells.chain(std::iter::repeat(' ')).take(count).map(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dense_reader_agrees_with_the_plain_one_or_declines() {
        let list = |item: Form, len, style| Form::List { item: item.into(), len: Some(len), style };
        let mut rng = fastrand::Rng::with_seed(1);
        let mut accepted = [0; 5];
        for trial in 0..40_000 {
            let (kind, len) = (trial % accepted.len(), rng.usize(1..=2));
            let row = match kind {
                0 => Form::Number(i64::MIN, i64::MAX),
                1 => Form::Tuple(vec![Form::Number(-9, 300), Form::Symbol(vec![0, 1])]),
                2 => list(Form::Number(-1, 11), len, Style::Spaced),
                3 => list(Form::Number(0, 1), len, Style::Digits),
                _ => list(
                    Form::Symbol(vec![48, 49, rng.choice([32, 44, 45, 233]).unwrap()]),
                    len,
                    Style::Text,
                ),
            };
            let form = list(row, rng.usize(1..=3), Style::Spaced);
            let words = [
                "0",
                "1",
                "0",
                "1",
                "10",
                "01",
                "-1",
                "-0",
                "+1",
                "-",
                "300",
                "1x",
                "é",
                "9223372036854775808",
                "999999999999999999",
            ];
            let gaps = [" ", " ", "\n", "\r\n", ", ", "\t", "\x0b", "\u{a0}", ""];
            let piece = |_| {
                let common = if rng.u8(..4) == 0 { words.len() } else { 6 };
                [words[rng.usize(..common)], rng.choice(gaps).unwrap()].concat()
            };
            let text: String = (0..7).map(piece).collect();
            if let Some(dense) = dense::read(&form, text.as_bytes()) {
                let mut reader = Reader::new(&text, EmptyLines::AreValues);
                assert_eq!(
                    Some(dense),
                    reader.read(&form).ok().map(|data| (data, reader.at)),
                    "{text:?}"
                );
                accepted[kind] += 1;
            }
        }
        assert!(accepted.iter().all(|&count| count > 100), "{accepted:?}");
    }

    #[test]
    fn the_dense_reader_agrees_over_many_blocks() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut accepted = 0;
        for _ in 0..3000 {
            let (most, len) =
                (rng.choice([1, 9, 99, 100_000, 1 << 59]).unwrap(), rng.usize(1..1300));
            let form = Form::List {
                item: Form::Number(-most, most).into(),
                len: Some(len),
                style: Style::Spaced,
            };
            let gaps = &[" ", "\n", "\r\n", ",  "][..rng.usize(1..=4)];
            let word = |_| {
                format!("{}{}", rng.i64(-most..=most) >> rng.u32(..3), rng.choice(gaps).unwrap())
            };
            let mut text: String = (0..len + 9).map(word).collect();
            if rng.bool() {
                text.insert(
                    rng.usize(..text.len()),
                    rng.choice("-0 x:/é".chars().collect::<Vec<_>>()).unwrap(),
                );
            }
            let mut reader = Reader::new(&text, EmptyLines::AreValues);
            let plain = reader.read(&form).ok().map(|data| (data, reader.at));
            let dense = dense::read(&form, text.as_bytes());
            accepted += usize::from(dense.is_some());
            assert!(dense.is_none() || dense == plain, "{text:?}");
        }
        assert!(accepted > 1500);
    }
}
