//! Finding the table of numbers in a text.

use super::cells::Separator;
use super::labels::{Edges, Labels, is_data};
use super::{Line, Number, lines};
use crate::{Error, Result, quote};

/// How many lines, and cells of a line, are looked at to tell how a text is laid out.
const SAMPLE: usize = 200;

/// How the user says that numbers are written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Digits,
    Separated,
}

/// The rows of a rectangle of cells, without titles and labels.
pub(crate) struct Table<'a> {
    pub(crate) lines: Vec<Line<'a>>,
    pub(crate) cols: usize,
    separator: Separator,
    has_index: bool,
}

impl<'a> Table<'a> {
    /// `None` if the text is not numbers, and no `layout` insists that it is.
    pub(crate) fn find(
        text: &'a str,
        layout: Option<Layout>,
        labels: Labels,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let sample: Vec<Line> = lines(text).filter(|line| !line.is_blank()).take(SAMPLE).collect();
        let Some(separator) = separator(&sample, layout) else { return Ok(None) };
        let mut table = Self { lines: Vec::new(), cols: 0, separator, has_index: false };
        // A line of tabs alone is a row of empty cells.
        let has_cells = |line: &Line| {
            !line.is_blank() || (separator == Separator::Byte(b'\t') && line.text.contains('\t'))
        };
        for line in lines(text).filter(has_cells) {
            table.lines.try_reserve(1)?;
            table.lines.push(line);
        }
        table.drop_titles(labels);
        if table.lines.is_empty() {
            return Err(Error::new("the file holds no rows of numbers"));
        }
        table.drop_size_line(labels)?;
        let has_header = table.drop_labels(labels, notes)?;
        table.drop_empty_ends(has_header, notes);
        table.check_commas()?;
        Ok(Some(table))
    }

    /// Whether each character is a cell.
    pub(crate) fn is_digits(&self) -> bool {
        self.separator == Separator::Nothing
    }

    /// Gives `visit` each cell with its row and column. Errors get the line and the column.
    pub(crate) fn each_cell(
        &self,
        mut visit: impl FnMut((usize, usize), &'a str) -> Result<()>,
    ) -> Result<()> {
        for (row, line) in self.lines.iter().enumerate() {
            let mut cells = self.separator.split(line.text);
            if self.has_index {
                cells.next();
            }
            let mut count = 0;
            for cell in cells.by_ref().take(self.cols) {
                visit((row, count), cell)
                    .map_err(|e| e.because(format!("row {row}, column {count}")).at(line.number))?;
                count += 1;
            }
            if count < self.cols || cells.any(|cell| !cell.is_empty()) {
                return Err(self.ragged(row));
            }
        }
        Ok(())
    }

    fn ragged(&self, row: usize) -> Error {
        let count = self.width(self.lines[row]).saturating_sub(self.has_index.into());
        let cure = match self.separator {
            Separator::Nothing => {
                "make the rows equally long, or say `--format numbers` if each line is one number"
            }
            _ => "make the rows equally long",
        };
        let cause =
            format!("row {row} has {count} cells, and the rows before it have {}", self.cols);
        Error::new(cause).at(self.lines[row].number).cure(cure)
    }

    fn width(&self, line: Line) -> usize {
        self.separator.split(line.text).count()
    }

    /// Drops what stands above the table, but not its header or its size.
    fn drop_titles(&mut self, labels: Labels) {
        let separator = self.separator;
        let width = self.lines.last().map_or(0, |&line| self.width(line));
        let mut after_title = false;
        let is_title = |line: &&Line| {
            let cells: Vec<&str> = separator.split(line.text).collect();
            let words = cells.iter().filter(|cell| !is_data(cell)).count();
            let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
            let is_title = match separator {
                Separator::Nothing => reads_as_words(line.text),
                _ if filled == 0 => after_title,
                _ if is_comment(line.text) => cells.len() != width || cells[0] != "#",
                _ if cells.len() == width && labels.header == Some(true) => {
                    width > 1 && filled == 1 && words == 1 && !cells[0].is_empty()
                }
                _ if cells.len() == width && words == filled => filled == 1 && !cells[0].is_empty(),
                // R leaves the corner out of a header.
                _ if cells.len() + 1 == width && words == filled && filled > 1 => false,
                _ => 2 * words > filled || (cells.len() != width && !is_data(cells[0])),
            };
            after_title = is_title;
            is_title
        };
        let titles = self.lines.iter().take_while(is_title).count();
        self.lines.drain(..titles);
        if separator != Separator::Nothing {
            let first = self.lines.first().map(|line| line.number);
            self.lines.retain(|line| Some(line.number) == first || !is_comment(line.text));
        }
    }

    fn drop_size_line(&mut self, labels: Labels) -> Result<()> {
        let [first, second, ..] = self.lines[..] else { return Ok(()) };
        let Some((rows, cols)) = parse_size(first.text) else { return Ok(()) };
        let found = (self.lines.len() - 1, self.width(second));
        if (rows, cols) == found && labels.header.is_none() {
            self.lines.remove(0);
        } else if found.1 != self.width(first)
            && labels.header != Some(true)
            && (cols == found.1 || rows == found.0 || (cols, rows) == found)
        {
            return Err(Error::new(format!(
                "the first line promises {rows} rows of {cols} cells, and {} rows of {} follow",
                found.0, found.1
            ))
            .at(first.number)
            .cure("mend the grid, or correct or remove that line; it gives the rows first"));
        }
        Ok(())
    }

    fn drop_labels(&mut self, labels: Labels, notes: &mut Vec<String>) -> Result<bool> {
        let cells = |line: &Line<'a>| self.separator.split(line.text);
        let mut top: Vec<&str> = cells(&self.lines[0]).collect();
        let body = &self.lines[1..];
        let inner_row: Vec<&str> =
            body.iter().take(1).flat_map(|line| cells(line).skip(1).take(SAMPLE)).collect();
        if let Some(&second) = body.first()
            && top.len() + 1 == self.width(second)
        {
            let starts_like_index = cells(&second)
                .next()
                .is_some_and(|cell| !is_data(cell) || matches!(cell, "0" | "1"));
            let lacks_corner =
                starts_like_index && !top.iter().any(|cell| Number::parse(cell).is_some());
            top.splice(..0, lacks_corner.then_some(""));
        }
        if top.is_empty() {
            return Err(Error::new("the first row has no cells").at(self.lines[0].number));
        }
        let column =
            |at: usize| body.iter().take(SAMPLE).map(move |line| cells(line).nth(at).unwrap_or(""));
        let edges = Edges {
            left: top[..1].iter().copied().chain(column(0)).collect(),
            inner: [inner_row, column(1).collect()],
            sample: body
                .iter()
                .take(SAMPLE)
                .flat_map(|line| cells(line).skip(1).take(SAMPLE))
                .collect(),
            is_delimited: matches!(self.separator, Separator::Byte(_)),
            top,
        };
        let (header, index) =
            edges.labels(labels, notes).map_err(|e| e.at(self.lines[0].number))?;
        self.lines.drain(..usize::from(header));
        let first =
            *self.lines.first().ok_or_else(|| Error::new("the file has a header and no rows"))?;
        (self.has_index, self.cols) = (index, self.width(first).saturating_sub(index.into()));
        let named = edges.top.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        Ok(header && named == self.width(first))
    }

    /// Spreadsheets pad a table on the right and below. Missing values all round it are a border.
    fn drop_empty_ends(&mut self, header_names_all: bool, notes: &mut Vec<String>) {
        let Separator::Byte(_) = self.separator else { return };
        let (separator, skip) = (self.separator, usize::from(self.has_index));
        let cells = |line: &Line<'a>| separator.split(line.text);
        let used = |line: &Line<'a>| {
            (1..)
                .zip(cells(line).skip(skip))
                .filter(|cell| !cell.1.is_empty())
                .last()
                .map_or(0, |cell| cell.0)
        };
        let before = (self.lines.len(), self.cols);
        if used(&self.lines[0]) > 0 {
            while self.lines.last().is_some_and(|line| cells(line).all(str::is_empty)) {
                self.lines.pop();
            }
        }
        let fills_first_column = self
            .lines
            .iter()
            .any(|line| cells(line).nth(skip).is_some_and(|cell| !cell.is_empty()));
        if !header_names_all
            && fills_first_column
            && self.lines.iter().all(|line| used(line) < before.1)
        {
            self.cols = self.lines.iter().map(used).max().unwrap_or(0);
        }
        if before != (self.lines.len(), self.cols) {
            notes.push("empty rows or columns at the end were left out".into());
        }
    }

    /// Refuses a table in which a comma or a point may group thousands.
    fn check_commas(&self) -> Result<()> {
        let may_hold_commas = |line: &&Line| {
            line.text.contains(if self.separator == Separator::Byte(b',') { '"' } else { ',' })
        };
        let cells = |line: &Line<'a>| {
            let number = line.number;
            self.separator
                .split(line.text)
                .skip(self.has_index.into())
                .map(move |cell| (number, cell))
        };
        let with_commas = || {
            self.lines
                .iter()
                .filter(may_hold_commas)
                .flat_map(cells)
                .filter(|cell| cell.1.contains(','))
        };
        let Some((line, comma)) = with_commas().next() else { return Ok(()) };
        let groups = |cell: &str| {
            cell.split_once(',').is_some_and(|(high, low)| {
                low.len() == 3 && high.len() <= 3 && !high.starts_with('0')
            })
        };
        let cause = if let Some((_, point)) =
            self.lines.iter().flat_map(cells).find(|cell| cell.1.contains('.'))
        {
            format!(
                "{} has a comma and {} a point, so one of them may group thousands",
                quote(comma),
                quote(point)
            )
        } else if self.separator != Separator::Byte(b';')
            && with_commas().all(|cell| groups(cell.1))
        {
            format!("the comma in {} may be a decimal comma, or may group thousands", quote(comma))
        } else {
            return Ok(());
        };
        Err(Error::new(cause).at(line).cure("save the numbers with decimal points and no grouping"))
    }
}

/// The numbers of a line such as `3 4`.
pub(crate) fn parse_size(line: &str) -> Option<(usize, usize)> {
    let mut cells =
        Separator::Any.split(line).map(|cell| cell.parse().ok().filter(|&size: &usize| size > 0));
    let size = (cells.next()??, cells.next()??);
    cells.next().is_none().then_some(size)
}

/// NumPy writes a header as `# words`.
fn is_comment(line: &str) -> bool {
    line.starts_with("# ") && !line.contains(" #") && line.contains(char::is_alphabetic)
}

/// Whether a line above rows of digits is a title, and not a row with walls or doors in it.
fn reads_as_words(line: &str) -> bool {
    let is_word =
        |word: &str| word.chars().count() >= 3 && word.chars().any(|c| !"SGEX".contains(c));
    line.split(|c: char| !c.is_alphabetic()).any(is_word)
        && !line.get(1..).is_some_and(|rest| rest.contains('#'))
}

/// The separator that most lines of numbers have; `None` if the lines are not mostly numbers.
fn separator(sample: &[Line], layout: Option<Layout>) -> Option<Separator> {
    let body = &sample[sample
        .iter()
        .take_while(|line| {
            reads_as_words(line.text)
                && Separator::of(line.text).is_none_or(|s| !is_numbers(s, line))
        })
        .count()
        .min(sample.len().saturating_sub(1))..];
    let rows = if body.len() > 1 && parse_size(body[0].text).is_some() { &body[1..] } else { body };
    let is_digits = |line: &Line| {
        Separator::Nothing.split(line.text).all(is_digit_or_end)
            && !line.text.trim().contains(char::is_whitespace)
    };
    let has_digit = |line: &Line| line.text.contains(|c: char| c.is_ascii_digit());
    if layout == Some(Layout::Digits)
        || (layout.is_none() && rows.iter().all(is_digits) && rows.iter().any(has_digit))
    {
        return Some(Separator::Nothing);
    }
    let votes: Vec<Separator> = rows
        .iter()
        .filter_map(|line| Separator::of(line.text).filter(|&s| is_numbers(s, line)))
        .collect();
    let count = |separator: &Separator| votes.iter().filter(|vote| *vote == separator).count();
    let winner = votes.iter().copied().max_by_key(count);
    // In a column of numbers a comma that only some lines have is decimal.
    let is_column =
        rows.iter().all(|line| Number::parse(line.text.trim().trim_matches('"')).is_some())
            && rows.iter().any(has_digit)
            && !rows
                .iter()
                .any(|line| line.text.trim().starts_with('.') || line.text.trim().ends_with('.'));
    let is_table = |separator: Separator| {
        let is_row =
            |line: &&Line| is_numbers(separator, line) || separator.split(line.text).all(is_data);
        2 * rows.iter().filter(is_row).count() >= rows.len()
    };
    match winner {
        Some(winner) if layout.is_some() || is_table(winner) => Some(winner),
        _ => (layout.is_some() || is_column).then_some(Separator::Space),
    }
}

fn is_digit_or_end(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0'..=b'9' | b'S' | b'G' | b'E'])
}

/// Whether a line has a number, and at least as many numbers as words.
fn is_numbers(separator: Separator, line: &Line) -> bool {
    let cells = || separator.split(line.text).take(SAMPLE).filter(|cell| !cell.is_empty());
    let is_value = |cell: &str| Number::parse(cell).is_some_and(|number| !number.to_f64().is_nan());
    cells().any(is_value) && 2 * cells().filter(|cell| is_data(cell)).count() >= cells().count()
}
