//! Cells as users write them: `3,7`, `x=7,y=3`, in a volume `2,3,7`, or in the world `1.5m,-2m`.

use std::str::FromStr;

use fewest::grid::{Cell, Direction, Source, Stance};

use super::header::Header;
use crate::map::{MapView, Unit, World};
use crate::text::{Number, filled_lines, has_digit};
pub use crate::text::{heading, words};
use crate::{Error, Note, Result, Setting, message, quote};

/// A number of cells, or of metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// A number of cells: `3` or `2.5cells`.
    Cells(Number),
    /// A fraction such as `2.5`, which is in cells unless it could be mistaken for metres.
    Unitless(f64),
    /// A number of metres: `0.15m`.
    Metres(f64),
}

impl FromStr for Length {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(digits) = text.strip_suffix("cells").or(text.strip_suffix("cell")) {
            return Ok(Self::Cells(Number::amount(digits.trim_end())?));
        }
        match text.strip_suffix('m') {
            Some(digits) => Ok(Self::Metres(Number::amount(digits)?.to_f64())),
            None => Ok(Number::amount(text)?.into()),
        }
    }
}

impl From<Number> for Length {
    fn from(number: Number) -> Self {
        match number {
            Number::Real(real) if real.fract() != 0.0 => Self::Unitless(real),
            _ => Self::Cells(number),
        }
    }
}

/// Whether the last line of `text` names `cells` cells of three parts each, and no header says otherwise.
pub fn names_voxels(text: &str, cells: usize) -> bool {
    let header = filled_lines(text).next().and_then(|line| Header::new(line, cells, None));
    let last = filled_lines(text).last().map_or("", |line| line.text);
    let parts = words(last.split('+').next().unwrap_or(""));
    header.is_none_or(|it| it.has_layers())
        && parts.len() == 3 * cells
        && parts.iter().all(|part| matches!(Number::typed(part), Some(Number::Whole(_))))
}

/// The degrees of an angle such as `17deg` or `1.57rad`.
pub(super) fn yaw(word: &str) -> Option<f64> {
    let (number, unit) = Unit::split(word)?;
    let number = Number::typed(number)?.to_f64();
    let degrees = match unit {
        "deg" => number,
        "rad" => number.to_degrees(),
        _ => return None,
    };
    degrees.is_finite().then_some(degrees)
}

fn not_a_cell(words: &[&str], help: &str) -> Error {
    Error::new(format!("{} is not a cell", quote(&words.join(",")))).help(help)
}

impl MapView {
    /// The free cell that `words` name, one for each axis.
    pub fn cell(&self, words: &[&str]) -> Result<Cell> {
        let cell = self.any_cell(words)?;
        if Unit::split(words[0]).is_none() {
            return self.checked(cell, true);
        }
        self.checked(cell, false).map_err(|e| e.because(format!("position {}", words.join(","))))
    }

    /// The cell that `words` name, which may be a wall.
    pub fn any_cell(&self, words: &[&str]) -> Result<Cell> {
        let help = match (self.axes(), self.world()) {
            _ if words.last().is_some_and(|last| last.starts_with('+')) => {
                "only the sources of a field take a head start"
            }
            (3, _) => "the map is a volume: write LAYER,ROW,COL, counted from 0",
            _ if words.len() != 2 => "write ROW,COL, such as 3,7",
            (_, Some(_)) => "write ROW,COL, counted from 0 at the top left",
            (_, None) => "write ROW,COL or x=COL,y=ROW, counted from 0 at the top left",
        };
        let malformed = || match self.world() {
            Some(world) if words.len() == 2 => {
                let example = world.name(world.centre((0, 0)));
                not_a_cell(words, &format!("{help}, or a position such as {example}"))
            }
            _ => not_a_cell(words, help),
        };
        let count = |word: &str| match Number::parse(word).filter(|_| has_digit(word)) {
            Some(Number::Whole(count)) => usize::try_from(count).map_err(|_| malformed()),
            Some(Number::Real(count)) if count < 0.0 => {
                Err(malformed().because("a negative count is outside the map"))
            }
            _ => Err(malformed()),
        };
        let (first, second) = match (words, self.axes()) {
            (&[layer, row, col], 3) => {
                return Ok(self.grid.cell_at([count(layer)?, count(row)?, count(col)?])?);
            }
            (&[first, second], 2) => (first, second),
            _ => return Err(malformed()),
        };
        if let (Some((x, symbol)), Some((y, other))) = (Unit::split(first), Unit::split(second))
            && symbol == other
        {
            let no_place = "only a ROS map or a placed raster has positions";
            let world = self.world().ok_or_else(|| malformed().because(no_place))?;
            let coordinate = |word| match Number::parse(word).map(Number::to_f64) {
                Some(number) if number.is_finite() && has_digit(word) => Ok(number),
                _ => Err(malformed()),
            };
            return world.locate((coordinate(x)?, coordinate(y)?), symbol);
        }
        let named = |name: &str| first.strip_prefix(name).or(second.strip_prefix(name));
        let on_ros = "`x=` is refused on a ROS map, since ROS counts cells from the bottom";
        let is_ros = self.world().is_some_and(|world| world.is_ros);
        match (named("y="), named("x=")) {
            (Some(_), Some(_)) if is_ros => Err(malformed().because(on_ros)),
            (Some(row), Some(col)) => Ok((count(row)?, count(col)?)),
            _ => Ok((count(first)?, count(second)?)),
        }
    }

    /// Returns `cell` if it is free, and otherwise an error that suggests the likely mistake.
    pub fn checked(&self, cell: Cell, may_be_swapped: bool) -> Result<Cell> {
        let Err(error) = self.grid.check(cell) else { return Ok(cell) };
        let (row, col) = cell;
        let is_wall = matches!(error, fewest::Error::OnWall(_));
        if is_wall && (self.geometry.snaps || self.source.is_across_shore(cell)) {
            return Ok(cell);
        }
        let name = format!("cell {}", self.name(cell));
        if is_wall && self.without_body().is_free(cell) {
            let (cause, setting) = match self.geometry.body {
                None => (format!("{name} is within the radius of a wall"), Setting::Radius),
                Some(size) if self.grid.free_cells() == 0 => {
                    (format!("a body of size {size} fits nowhere on this map"), Setting::Size)
                }
                Some(size) => {
                    let why = "it would cover a wall or leave the map";
                    (format!("a body of size {size} does not fit at {name}: {why}"), Setting::Size)
                }
            };
            let elsewhere =
                if self.grid.free_cells() > 0 { "a cell farther from the walls, or " } else { "" };
            let help = message!["choose ", elsewhere, "a smaller ", setting];
            return Err(Error::new(cause).help(help));
        }
        let is_position = |world: &World| {
            let holds = |x, y| world.cell((x as f64, y as f64)).is_ok();
            !world.is_ros && (holds(row, col) || holds(col, row))
        };
        let (error, mut help) = match self.world() {
            _ if is_wall => {
                let mut help = self.source.why_wall(cell);
                if self.geometry.heights.is_some() {
                    help = help.and("; so is a cell whose height is missing");
                }
                (Error::new(format!("{name} is a wall")), help)
            }
            Some(world) if is_position(world) => {
                let example = world.name(world.centre((0, 0)));
                let help = "if these are coordinates, write them as in ";
                (Error::new(error), message![help, example, ", with x first"])
            }
            _ => (Error::new(error), "rows and columns are counted from 0".into()),
        };
        if may_be_swapped && self.axes() == 2 && self.grid.is_free((col, row)) {
            let swap = format!("a cell is ROW,COL: if x and y are swapped, you mean {col},{row}; ");
            help = message![swap, help];
        }
        Err(error.help(help))
    }

    /// A cell's row and column, after its layer in a volume.
    pub fn indices(&self, cell: Cell) -> impl Iterator<Item = usize> + use<> {
        let is_flat = self.grid.layers().is_none();
        let voxel = if is_flat { [0, cell.0, cell.1] } else { self.grid.voxel(cell) };
        voxel.into_iter().skip(is_flat.into())
    }

    pub fn name(&self, cell: Cell) -> String {
        self.indices(cell).map(|index| index.to_string()).collect::<Vec<_>>().join(",")
    }

    /// Parses a cell with an optional heading.
    pub fn pose(&self, words: &[&str], notes: &mut Vec<Note>) -> Result<Stance> {
        match *words {
            [_, _] | [_, _, "any" | "*"] => Ok(self.cell(&words[..2])?.into()),
            [_, _, facing] => Ok((self.cell(&words[..2])?, self.facing(facing, notes)?).into()),
            _ => Err(Error::new(format!("{} is not a pose", quote(&words.join(","))))
                .help("write ROW,COL,HEADING, such as 3,7,E; or 3,7 for any heading")),
        }
    }

    /// The heading that `word` names, or the robot's nearest to an angle.
    fn facing(&self, word: &str, notes: &mut Vec<Note>) -> Result<Direction> {
        let (Err(_), Some(degrees)) = (heading(word), yaw(word)) else { return heading(word) };
        let count = self.geometry.headings.unwrap_or(4).clamp(4, 8);
        let turns = (90.0 - degrees).rem_euclid(360.0) / 360.0 * count as f64;
        let nearest = Direction::CLOCKWISE[turns.round() as usize % count * 8 / count];
        if (turns - turns.round()).abs() > 1e-9 {
            notes.push(message!["the yaw ", quote(word), " was rounded to the heading ", nearest]);
        }
        Ok(nearest)
    }

    /// Parses a cell with an optional `+HEAD_START`.
    pub fn source(&self, words: &[&str]) -> Result<Source> {
        let help = match self.axes() {
            2 => "write ROW,COL, such as 3,7; or 3,7+5 for a head start of 5",
            _ => {
                "the map is a volume: write LAYER,ROW,COL, such as 2,3,7; or 2,3,7+5 for a head start of 5"
            }
        };
        let malformed = || not_a_cell(words, help);
        let (cell, rest) = words.split_at_checked(self.axes()).ok_or_else(malformed)?;
        let mut cell = cell.to_vec();
        let last = cell[cell.len() - 1];
        // The sign of an exponent or of a position is not a head start.
        let plus = last.match_indices('+').find(|&(at, _)| at > 0 && !last[..at].ends_with('e'));
        let head_start = match (rest, plus) {
            (&["+", head_start], _) => head_start,
            ([head_start], _) => head_start.strip_prefix('+').ok_or_else(malformed)?,
            ([], Some((at, _))) => {
                cell[self.axes() - 1] = &last[..at];
                &last[at + 1..]
            }
            ([], None) => "0",
            _ => return Err(malformed()),
        };
        let cell = self.cell(&cell)?;
        Ok(Source::new(cell, self.length(head_start).map_err(|e| e.because("the head start"))?))
    }

    /// Reads a [`Length`], and gives it in the unit of costs.
    pub fn length(&self, text: &str) -> Result<Number> {
        // A comma comes here only from a file whose cells lie between semicolons.
        self.as_cost(text.replace(',', ".").parse()?)
    }

    /// Converts a length to a cost. With a spacing, costs are not in cells, so it stays as it is.
    pub fn as_cost(&self, length: Length) -> Result<Number> {
        match length {
            Length::Metres(cost) | Length::Unitless(cost) if self.geometry.spacing.is_some() => {
                Ok(cost.into())
            }
            Length::Unitless(cost) if self.has_prices => Ok(cost.into()),
            Length::Metres(_) if self.world().is_some() && self.geometry.has_unit_diagonals => {
                let octile = Setting::Moves.with("octile");
                Err(Error::new("a diagonal step counts as one cell here, so costs are not lengths")
                    .help(message!["give it in cells, or say ", octile]))
            }
            Length::Metres(_) if self.world().is_some() => self.in_cells(length).map_err(|error| {
                error.help(message!["give it in cells, or say ", Setting::Spacing.with("file")])
            }),
            _ => self.in_cells(length),
        }
    }

    /// Converts a length to cells.
    pub fn in_cells(&self, length: Length) -> Result<Number> {
        let has_scale = self.world().is_some() || self.source.voxel_sides.is_some();
        let metres = match length {
            Length::Cells(cells) => return Ok(cells),
            Length::Unitless(number) if has_scale => {
                let cause = format!("`{number}` has no unit, and the map has a scale");
                return Err(Error::new(cause).help(format!("write `{number}m` or `{number}cells`")));
            }
            Length::Unitless(cells) => return Ok(cells.into()),
            Length::Metres(metres) => metres,
        };
        let sides = self.sides(metres)?;
        if sides.iter().any(|side| (side - sides[0]).abs() > 1e-9 * side) {
            let cause =
                format!("`{metres:?}m` cannot be converted to cells, since they are not square");
            return Err(Error::new(cause).help("give it in cells"));
        }
        // 0.15 / 0.05 falls just short of the 3 that was meant.
        let cells = metres / sides[0];
        let is_whole = (cells - cells.round()).abs() <= 1e-9 * cells;
        Ok(Number::from(if is_whole { cells.round() } else { cells }))
    }

    /// A cell's size along each axis in metres, if it is known: the map's own, or else the spacing.
    pub fn known_sides(&self) -> Result<Option<Vec<f64>>> {
        match self.world() {
            Some(world) if world.cell_size.is_ok() || self.geometry.spacing.is_none() => {
                Ok(Some(world.sides()?.into()))
            }
            _ => Ok(self.source.voxel_sides.clone().or(self.geometry.spacing.clone())),
        }
    }

    /// As [`known_sides`](Self::known_sides), with an error about `metres` if they are not known.
    pub fn sides(&self, metres: f64) -> Result<Vec<f64>> {
        let fact = "is in metres, and only a ROS map or a placed raster has a scale";
        let no_scale = || Error::new(format!("`{metres:?}m` {fact}")).help("give it in cells");
        self.known_sides()?.ok_or_else(no_scale)
    }
}
