//! Batches of queries on a map: pairs of cells, pairs of poses, and Moving AI scenarios.

use fewest::grid::{Cell, Distance, Stance};

use super::columns::{Listed, read_list};
use super::place::yaw;
use crate::map::MapView;
use crate::text::{
    Line, Number, Record, Separator, has_digit, heading, lines, records, skipped_note, whole,
};
use crate::{Error, Note, Result, fallible, message, quote};

/// Pairs of cells or of poses, from a file of queries. An end may be on a wall.
#[derive(Debug)]
pub struct Batch<T> {
    /// Each start and goal; `None` for a query that is known to have no path.
    pub pairs: Vec<Option<(T, T)>>,
    /// The line and the label of each pair. It is empty unless the file is a plain list.
    pub listed: Vec<Listed<()>>,
    /// The length that a scenario publishes for each pair.
    pub published: Option<Vec<Published>>,
}

impl<T> FromIterator<Listed<(T, T)>> for Batch<T> {
    fn from_iter<I: IntoIterator<Item = Listed<(T, T)>>>(all: I) -> Self {
        let split =
            |Listed { entry, label, line }| (Some(entry), Listed { entry: (), label, line });
        let (pairs, listed) = all.into_iter().map(split).unzip();
        Self { pairs, listed, published: None }
    }
}

/// A length in a scenario file.
#[derive(Clone, Copy, Debug)]
pub struct Published {
    pub line: usize,
    /// The length, or `None` if there is no path.
    pub length: Option<f64>,
    tolerance: f64,
    /// Whether it was computed with other walls, so that it cannot be compared.
    pub is_blocked: bool,
}

impl Published {
    /// Whether `cost` is this length, to the digits that the file prints.
    pub fn agrees(&self, cost: Option<Distance>) -> bool {
        match (self.length, cost) {
            (Some(length), Some(cost)) => (length - cost.to_f64()).abs() <= self.tolerance,
            (length, cost) => length.is_none() && cost.is_none(),
        }
    }
}

impl MapView {
    /// Reads lines of two cells, or a Moving AI scenario.
    pub fn route_queries(&self, text: &str, notes: &mut Vec<Note>) -> Result<Batch<Cell>> {
        let has_version = lines(text).filter(|l| !l.is_blank()).take(3).any(|l| is_version(l.text));
        let names_volume = |line: &str| {
            self.axes() == 3 && line.trim().trim_matches(['"', ',']).ends_with(".3dmap")
        };
        let entries =
            records(text).filter(|it| !is_version(it.line.text) && !names_volume(it.line.text));
        if has_version || entries.clone().next().is_some_and(is_scenario_entry) {
            return self.scenario(entries, notes);
        }
        check_counting_header(text, 2 * self.axes(), notes)?;
        let map = self.allowing_walls();
        let pair = |_: Line, cells: &[&str], _: &mut Vec<Note>| match cells
            .split_at_checked(self.axes())
        {
            Some((from, to)) if to.len() == from.len() => {
                Ok(Some((map.cell(from)?, map.cell(to)?)))
            }
            _ => Ok(None),
        };
        let form =
            if self.axes() == 2 { "`ROW COL ROW COL`" } else { "`LAYER ROW COL LAYER ROW COL`" };
        Ok(each_line(self, text, form, notes, pair)?.into_iter().collect())
    }

    /// Reads `r c H r c H` lines, in which either heading may be left out.
    pub fn drive_queries(&self, text: &str, notes: &mut Vec<Note>) -> Result<Batch<Stance>> {
        // No heading is a number, so the line `0 1 2 3 4 5` can only be a header here.
        let header = counting_line(text, 6);
        notes.extend(header.map(skipped_note));
        let mut map = self.allowing_walls();
        map.geometry.headings.get_or_insert(4);
        let form = "`ROW COL HEADING ROW COL HEADING`";
        let pairs = each_line(&map, text, form, notes, |line, cells, notes| {
            if header.is_some_and(|header| header.number == line.number) {
                return Ok(Some(None));
            }
            let is_heading =
                |word| heading(word).is_ok() || (yaw(word).is_some() && yaw(cells[0]).is_none());
            let (from, to) = match cells.len() {
                // A longitude such as `45deg` could be a heading too.
                4 if has_digit(cells[2]) => cells.split_at(2),
                5 if has_digit(cells[2]) && !is_heading(cells[2]) => cells.split_at(2),
                5 | 6 => cells.split_at(3),
                _ => return Ok(None),
            };
            Ok(Some(Some((map.pose(from, notes)?, map.pose(to, notes)?))))
        })?;
        let query = |it: Listed<Option<_>>| {
            Some(Listed { entry: it.entry?, label: it.label, line: it.line })
        };
        Ok(pairs.into_iter().filter_map(query).collect())
    }

    fn scenario<'a>(
        &self,
        entries: impl Iterator<Item = Record<'a>>,
        notes: &mut Vec<Note>,
    ) -> Result<Batch<Cell>> {
        let mut pairs = Vec::new();
        let mut lengths = Vec::new();
        for record in entries {
            let Line { number, text } = record.line;
            // Between tabs, a comma is a decimal mark or part of the map's name.
            let mut cells: Vec<&str> = Separator::Byte(b'\t').split(text.trim()).collect();
            if cells.len() < 9 {
                cells = record.cells().collect();
            }
            let read = if self.axes() == 2 { Self::scenario_entry } else { Self::voxel_entry };
            let (pair, printed) = read(self, &cells).map_err(|e| e.at(number))?;
            let length = Number::parse(printed).map(Number::to_f64).filter(|it| it.is_finite());
            let not_a_number = || format!("the length {} is not a number", quote(printed));
            let length = length.ok_or_else(|| record.line.error(not_a_number()))?;
            let is_open = |cell| self.grid.is_free(cell) || self.source.is_across_shore(cell);
            let is_free = self.geometry.snaps || (is_open(pair.0) && is_open(pair.1));
            fallible::push(&mut pairs, is_free.then_some(pair))?;
            fallible::push(&mut lengths, (number, length, printed))?;
        }
        let last_digit = last_digit(lengths.iter().map(|&(.., printed)| printed));
        let mut published = fallible::with_capacity(pairs.len())?;
        for (&(line, length, _), pair) in lengths.iter().zip(&pairs) {
            // The lengths were summed from a rounded √2.
            let tolerance = 0.5 * 10f64.powf(last_digit(length)) + 2e-8 * length;
            let length = (length > 0.0 || pair.is_some_and(|(a, b)| a == b)).then_some(length);
            published.push(Published { line, length, tolerance, is_blocked: pair.is_none() });
        }
        let mut blocked = published.iter().filter(|entry| entry.is_blocked);
        if let Some(Published { line, .. }) = blocked.next() {
            let others = match blocked.count() {
                0 => String::new(),
                more => format!(", as {more} more do"),
            };
            let reason = format!("line {line} has an end on a wall or a tree{others}");
            notes.push(message![reason, ", and so no path"]);
        }
        Ok(Batch { pairs, listed: Vec::new(), published: Some(published) })
    }

    fn voxel_entry<'a>(&self, cells: &[&'a str]) -> Result<((Cell, Cell), &'a str)> {
        let [x1, y1, z1, x2, y2, z2, length, _] = *cells else {
            let cause =
                format!("a volume's scenario has 8 cells a line, and this one has {}", cells.len());
            return Err(Error::new(cause).help("write `x y z x y z length ratio`"));
        };
        Ok(((self.any_cell(&[x1, y1, z1])?, self.any_cell(&[x2, y2, z2])?), length))
    }

    fn scenario_entry<'a>(&self, cells: &[&'a str]) -> Result<((Cell, Cell), &'a str)> {
        // The map's name may hold spaces.
        let [_, name, .., width, height, x1, y1, x2, y2, length] = *cells else {
            let cause = format!("a scenario's line has 9 cells, and this one has {}", cells.len());
            return Err(Error::new(cause).help("write `bucket map width height x y x y length`"));
        };
        let count = |cell, what| whole(cell, what, 0..=usize::MAX);
        let promised = (count(width, "the width")?, count(height, "the height")?);
        let actual = (self.grid.cols(), self.grid.rows());
        if promised != actual {
            let shown = |(width, height)| format!("{width} wide and {height} high");
            let (promised, actual) = (shown(promised), shown(actual));
            let cause = format!("the scenario is for a map {promised}, and this map is {actual}");
            let help = format!("give the map that it was made for, {}", quote(name));
            return Err(Error::new(cause).help(help));
        }
        let cell = |x, y| {
            let cell = (count(y, "y")?, count(x, "x")?);
            let is_inside = cell.0 < self.grid.rows() && cell.1 < self.grid.cols();
            if is_inside { Ok(cell) } else { self.checked(cell, false) }
        };
        Ok(((cell(x1, y1)?, cell(x2, y2)?), length))
    }
}

/// The power of ten of a length's last digit. A file prints a fixed number of decimals, or of
/// significant digits without their zeros.
fn last_digit<'a>(mut all: impl Iterator<Item = &'a str> + Clone) -> impl Fn(f64) -> f64 {
    let decimals = |text: &str| text.split_once(['.', ',']).map_or(0, |(_, digits)| digits.len());
    let digits = |text: &str| text.trim_start_matches(['0', '.']).matches(char::is_numeric).count();
    let significant = all.clone().map(digits).fold(6, usize::max) as f64;
    let first = all.next().map_or(0, decimals);
    let is_fixed = first > 0 && all.all(|text| decimals(text) == first);
    move |length| {
        if is_fixed { -(first as f64) } else { length.log10().floor() + 1.0 - significant }
    }
}

fn is_version(line: &str) -> bool {
    let start = line.trim_start_matches([' ', '"']).get(..7);
    start.is_some_and(|start| start.eq_ignore_ascii_case("version"))
}

/// Whether a line is long enough, and has the eight numbers of a scenario.
fn is_scenario_entry(record: Record) -> bool {
    let numbers = || record.cells().filter(|cell| Number::is_spelled_in_digits(cell)).count();
    record.cells().count() >= 9 && numbers() >= 8
}

/// Reads each line with `read`, which gives `None` if the line does not have the `form`.
fn each_line<T>(
    map: &MapView,
    text: &str,
    form: &str,
    notes: &mut Vec<Note>,
    read: impl Fn(Line, &[&str], &mut Vec<Note>) -> Result<Option<T>>,
) -> Result<Vec<Listed<T>>> {
    read_list(text, 2, Some(map), notes, |line, words, notes| {
        let malformed = || Error::new(format!("expected {form}, and found {}", line.quoted()));
        read(line, words, notes)?.ok_or_else(malformed)
    })
}

/// The first line, if it is 0, 1, 2 and so on, as pandas names `columns` unnamed columns.
fn counting_line(text: &str, columns: usize) -> Option<Line<'_>> {
    let first = records(text).next()?;
    first.cells().eq((0..columns).map(|column| column.to_string())).then_some(first.line)
}

/// Reports a first line of 0, 1, 2 and so on, which is a valid query as well as a header.
fn check_counting_header(text: &str, columns: usize, notes: &mut Vec<Note>) -> Result<()> {
    let Some(first) = counting_line(text, columns) else { return Ok(()) };
    let shown = first.quoted();
    if first.text.trim().contains(char::is_whitespace) {
        let reading = ", was read as a query; remove it if it is a header";
        notes.push(message!["the first line, ", shown, reading]);
        return Ok(());
    }
    let help = "remove it if it is a header, or write it with spaces if it is a query";
    Err(first.error(format!("the first line, {shown}, may be a header or a query")).help(help))
}
