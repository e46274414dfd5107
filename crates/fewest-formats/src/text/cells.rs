//! One line as cells.

/// What stands between the cells of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Separator {
    /// Any run of white space.
    Space,
    /// Each tab, semicolon or comma, so cells may be empty.
    Byte(u8),
    /// Any run of white space, commas and semicolons.
    Any,
    /// Nothing: each character is a cell.
    Nothing,
}

impl Separator {
    /// The separator that one line suggests, if it has more than one cell.
    pub(crate) fn of(line: &str) -> Option<Self> {
        let mut quoted = false;
        let outside = line.trim_matches(' ').chars().take(4096).filter(|&c| {
            quoted ^= c == '"';
            !quoted
        });
        let outside: String = outside.collect();
        let has_spaces = outside.trim().contains(char::is_whitespace);
        // In `1,5 2,5` the commas are decimal, and in `1, 5, 2` they separate.
        let by_commas = outside.contains(',')
            && !outside.split(',').any(|cell| cell.trim().contains(char::is_whitespace));
        let by_tabs = outside.trim_end().contains('\t')
            && !outside.split('\t').any(|cell| cell.trim().ends_with(','));
        if outside.contains(';') {
            Some(Self::Byte(b';'))
        } else if by_tabs && !outside.split('\t').any(|cell| cell.trim().contains(' ')) {
            Some(Self::Byte(b'\t'))
        } else if by_commas {
            Some(Self::Byte(b','))
        } else {
            has_spaces.then_some(Self::Space)
        }
    }

    /// The cells of `line`, without their quotes and the spaces around them.
    pub(crate) fn split(self, line: &str) -> Cells<'_> {
        Cells { separator: self, rest: Some(line) }
    }
}

#[derive(Clone)]
pub(crate) struct Cells<'a> {
    separator: Separator,
    rest: Option<&'a str>,
}

impl<'a> Iterator for Cells<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest?;
        let gap = match self.separator {
            Separator::Byte(byte) => byte,
            Separator::Nothing => return self.next_character(rest),
            Separator::Space | Separator::Any => b' ',
        };
        // Nearly every cell is a few plain characters and then the separator.
        let plain = rest.bytes().position(|byte| !matches!(byte, b'-'..=b'9' | b'+' | b'e'));
        if let Some(end @ 1..) = plain
            && rest.as_bytes()[end] == gap
        {
            self.rest = Some(&rest[end + 1..]);
            return Some(&rest[..end]);
        }
        self.next_dressed(rest)
    }
}

impl<'a> Cells<'a> {
    fn next_character(&mut self, rest: &'a str) -> Option<&'a str> {
        let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let (cell, rest) = rest.split_at(rest.chars().next()?.len_utf8());
        self.rest = Some(rest);
        Some(cell)
    }

    fn next_dressed(&mut self, rest: &'a str) -> Option<&'a str> {
        let separator = self.separator;
        let is_gap = move |c: char| match separator {
            Separator::Byte(byte) => c == char::from(byte),
            _ => c.is_whitespace() || (separator == Separator::Any && matches!(c, ',' | ';')),
        };
        let rest = match separator {
            Separator::Byte(_) => {
                rest.trim_start_matches(|c: char| c.is_whitespace() && !is_gap(c))
            }
            _ => Some(rest.trim_start_matches(is_gap)).filter(|rest| !rest.is_empty())?,
        };
        let mut quoted = false;
        let ends_cell = |c: char| {
            quoted ^= c == '"' && rest.starts_with('"');
            !quoted && is_gap(c)
        };
        let (cell, rest) =
            rest.split_once(ends_cell).map_or((rest, None), |(cell, rest)| (cell, Some(rest)));
        self.rest = rest;
        let cell = cell.trim_end();
        Some(cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim))
    }
}
