//! The header of a list of cells, and what each of its columns holds.

use super::frame::{Frame, coordinate};
use crate::map::MapView;
use crate::text::{Line, Number, Separator, has_digit, heading, is_alphanumeric, words};
use crate::{Note, Result, quote};

/// No real list has this many columns.
pub(super) const MAX_COLUMNS: usize = 1000;
/// The names of a column of labels. If there are several, the first of these is used.
pub(super) const LABELS: [&str; 3] = ["name", "label", "id"];

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Layer,
    Row,
    Col,
    X,
    Y,
    Longitude,
    Latitude,
    /// A point as well-known text, such as `POINT (3 4)`.
    Geometry,
    Heading,
    /// An angle in radians from the x axis towards the y axis.
    Yaw,
    HeadStart,
    /// An index into [`LABELS`].
    Label(usize),
    Index,
    Other,
}

use Part::*;

/// A header that names every part of each cell.
pub(super) struct Header<'a> {
    pub(super) line: Line<'a>,
    separator: Separator,
    /// Each column's part, and the index of the cell that it belongs to.
    parts: Vec<(Part, usize)>,
    /// The columns that place each cell of a line.
    axes: Vec<&'static [Part]>,
    places: usize,
    map: Option<&'a MapView>,
}

impl<'a> Header<'a> {
    pub(super) fn new(line: Line<'a>, places: usize, map: Option<&'a MapView>) -> Option<Self> {
        let separator = Separator::delimiter(line.text).map_or(Separator::Any, Separator::Byte);
        let mut parts: Vec<(Part, usize)> = Vec::new();
        for (part, which) in separator.split(line.text).take(MAX_COLUMNS).map(parse_column_name) {
            let so_far = parts.iter().filter(|&&earlier| earlier == (part, 0)).count();
            parts.push((part, which.filter(|_| places > 1).unwrap_or(so_far)));
        }
        let is_once = |column| parts.iter().filter(|&&it| it == column).count() == 1;
        // Where a file has both, longitude and latitude are surer than x and y of an unnamed system.
        let has_system = map.and_then(MapView::world).is_some_and(|it| it.crs.horizontal.is_some());
        let degrees: &[Part] = &[Longitude, Latitude];
        let choices: [&[Part]; 5] = [
            &[Row, Col],
            if has_system { degrees } else { &[X, Y] },
            &[X, Y],
            degrees,
            &[Geometry],
        ];
        let named =
            |at| choices.into_iter().find(|axes| axes.iter().all(|&part| is_once((part, at))));
        let axes: Vec<_> = (0..places).map(named).collect::<Option<_>>()?;
        // Cells go with any coordinates, but those have one frame for the whole file.
        let mut framed = axes.iter().filter(|axes| axes[0] != Row);
        if framed.next().is_some_and(|first| framed.any(|other| other != first)) {
            return None;
        }
        let is_extra =
            |&(part, at): &(Part, usize)| at >= places && !matches!(part, Label(_) | Index | Other);
        (!parts.iter().any(is_extra)).then_some(Self { line, separator, parts, axes, places, map })
    }

    fn is_coordinate(&self, (part, which): (Part, usize)) -> bool {
        self.axes.get(which).is_some_and(|axes| axes.contains(&part))
    }

    /// Whether a line is an entry: it has a number where the header puts one, or leaves all of those empty.
    pub(super) fn fits(&self, line: Line) -> bool {
        let columns = self.parts.iter().zip(self.separator.split(line.text));
        let mut coordinates = columns.filter(|it| self.is_coordinate(*it.0)).map(|it| it.1);
        coordinates.clone().any(has_digit)
            || self.cells(line).is_some() && coordinates.all(str::is_empty)
    }

    pub(super) fn has_layers(&self) -> bool {
        self.parts.iter().any(|(part, _)| *part == Layer)
    }

    /// Whether the columns are in another order than they would be with no header.
    pub(super) fn reorders(&self) -> bool {
        let usual = (0..self.places).flat_map(|which| [(Row, which), (Col, which)]);
        self.has_layers()
            || !self.parts.iter().copied().filter(|&it| self.is_coordinate(it)).eq(usual)
    }

    /// A line's cells, or `None` if it does not have the header's columns.
    pub(super) fn cells<'b>(&self, line: Line<'b>) -> Option<Vec<&'b str>> {
        let cells: Vec<&str> = self.separator.split(line.text).take(MAX_COLUMNS).collect();
        cells.get(self.parts.len()..)?.iter().all(|cell| cell.is_empty()).then_some(cells)
    }

    fn cell<'b>(&self, cells: &[&'b str], part: Part, which: usize) -> Option<&'b str> {
        self.parts.iter().position(|&column| column == (part, which)).map(|index| cells[index])
    }

    fn coordinates<'b>(&self, cells: &[&'b str], which: usize) -> [&'b str; 2] {
        let cell =
            |axis: usize| self.cell(cells, self.axes[which][axis], which).unwrap_or_default();
        match (self.axes[which], &words(cell(0))[..]) {
            ([Geometry], &["POINT", x, y] | &["POINT", "Z", x, y, _]) => [x, y],
            ([Geometry], _) => [cell(0), ""],
            _ => [cell(0), cell(1)],
        }
    }

    /// Decides from all the `lines` what their coordinates are.
    pub(super) fn frame<'b>(
        &self,
        lines: impl Iterator<Item = Line<'b>>,
        notes: &mut Vec<Note>,
    ) -> Result<Frame<'a>> {
        let framed = || (0..self.places).filter(|&which| self.axes[which][0] != Row);
        let first = framed().next().map(|which| self.axes[which][0]);
        let Some((map, first)) = self.map.zip(first) else { return Ok(Frame::Cells) };
        if first == Longitude {
            return Frame::of_system(map, None);
        }
        let mut points = Vec::new();
        for cells in lines.filter_map(|line| self.cells(line)) {
            let all = framed().map(|which| self.coordinates(&cells, which));
            points.extend(all.filter_map(|[x, y]| coordinate(x).zip(coordinate(y))));
        }
        // A route's own file has a yaw, and its x and y are positions wherever the map has those.
        let may_be_cells = first == X
            && self.parts.iter().all(|(part, _)| *part != Yaw)
            && !self.line.text.to_lowercase().contains("easting");
        Frame::of_x_and_y(map, &points, may_be_cells, notes)
    }

    pub(super) fn label(&self, cells: &[&str]) -> Option<String> {
        let label = (0..LABELS.len()).find_map(|rank| self.cell(cells, Label(rank), 0))?;
        (!label.is_empty()).then(|| label.replace("\"\"", "\""))
    }

    /// Whether a column of unknown meaning is only an attribute of a point. In any other list, a
    /// number there may be meant as part of the entry, and must not be lost.
    fn has_attributes(&self) -> bool {
        self.places == 1 && self.map.is_some()
    }

    /// A note on the columns of numbers that are left out, judged by one line.
    pub(super) fn unused(&self, cells: &[&str]) -> Option<Note> {
        let columns = self.parts.iter().zip(self.separator.split(self.line.text).zip(cells));
        let is_unused = |column: (Part, usize)| {
            matches!(column.0, Other | Row | Col | X | Y | Longitude | Latitude)
                && !self.is_coordinate(column)
        };
        let unused =
            columns.filter(|(it, (_, cell))| is_unused(**it) && coordinate(cell).is_some());
        let names: Vec<String> = unused.map(|(_, (name, _))| quote(name)).collect();
        let note = || format!("these columns are not used: {}", names.join(", ")).into();
        (self.has_attributes() && !names.is_empty()).then(note)
    }

    /// A line's words, as the command line would take them.
    pub(super) fn words(&self, cells: &[&str], frame: &Frame) -> Result<Vec<String>> {
        let takes_headings = self.map.is_some_and(|map| map.geometry.headings.is_some());
        let mut words = Vec::new();
        for which in 0..self.places {
            let cell = |part| self.cell(cells, part, which).filter(|cell| !cell.is_empty());
            // Beside a position, z is a height.
            let is_layer =
                |cell: &&str| matches!(frame, Frame::Cells) && Number::is_spelled_in_digits(cell);
            words.extend(cell(Layer).filter(is_layer).map(String::from));
            words.extend(match self.coordinates(cells, which) {
                cell if self.axes[which][0] == Row => cell.map(String::from),
                [x, y] => frame.words(x, y)?,
            });
            words.extend(self.map.into_iter().flat_map(|map| words_after_cell(map, cell)));
        }
        let matters = |cell: &&str| {
            (!self.has_attributes() && Number::is_spelled_in_digits(cell))
                || (takes_headings && heading(cell).is_ok())
        };
        let others = self.parts.iter().zip(cells).filter(|column| column.0.0 == Other);
        words.extend(others.map(|column| *column.1).filter(matters).map(String::from));
        Ok(words)
    }
}

/// The heading and the head start of a point, as the command line would take them.
fn words_after_cell<'a>(map: &MapView, value: impl Fn(Part) -> Option<&'a str>) -> Vec<String> {
    let is_y_up = map.world().is_some_and(|world| world.step.1 < 0.0);
    let angle = |yaw: &str| match coordinate(yaw) {
        Some(radians) => format!("{}rad", if is_y_up { radians } else { -radians }),
        None => yaw.into(),
    };
    let facing = value(Heading).map(String::from).or(value(Yaw).map(angle));
    let head_start = value(HeadStart).map(|start| format!("+{}", start.trim_start_matches('+')));
    facing.filter(|_| map.geometry.headings.is_some()).into_iter().chain(head_start).collect()
}

/// As [`words_after_cell`], from the names and values of a feature's properties.
pub(super) fn words_of_properties(map: &MapView, properties: &[(&str, String)]) -> Vec<String> {
    let value = |part| properties.iter().find(|it| parse_column_name(it.0) == (part, None));
    words_after_cell(map, |part| Some(&value(part)?.1[..]))
}

/// The part that a column names, and its cell if the name gives one: `start_x`, `gy`, `row 2`.
fn parse_column_name(name: &str) -> (Part, Option<usize>) {
    let name: String = name.to_lowercase().chars().filter(|&c| is_alphanumeric(c)).collect();
    let part = |name: &str| match name {
        "layer" | "slice" | "plane" | "z" => Some(Layer),
        "r" | "row" | "i" => Some(Row),
        "c" | "col" | "column" | "j" => Some(Col),
        "x" | "easting" => Some(X),
        "y" | "northing" => Some(Y),
        "lon" | "lng" | "long" | "longitude" => Some(Longitude),
        "lat" | "latitude" => Some(Latitude),
        "geometry" | "wkt" => Some(Geometry),
        "h" | "d" | "dir" | "direction" | "heading" | "facing" => Some(Heading),
        "yaw" | "theta" => Some(Yaw),
        "headstart" => Some(HeadStart),
        _ => None,
    };
    if let Some(rank) = LABELS.iter().position(|label| *label == name) {
        return (Label(rank), None);
    }
    if matches!(&name[..], "" | "index" | "unnamed0") {
        return (Index, None);
    }
    let starts = ["start", "from", "source", "src", "s"];
    let goals = ["goal", "to", "target", "end", "dst", "g", "t", "e"];
    for (which, ends) in [(0, &starts[..]), (1, &goals)] {
        let rests = ends.iter().flat_map(|end| [name.strip_prefix(end), name.strip_suffix(end)]);
        if let Some(part) = rests.flatten().find_map(part) {
            return (part, Some(which));
        }
    }
    match part(name.trim_end_matches(|c: char| c.is_ascii_digit())) {
        // Numbers may count from 0 or from 1, so only `2` is sure to be the second.
        Some(part) => (part, name.ends_with('2').then_some(1)),
        None => (Other, None),
    }
}
