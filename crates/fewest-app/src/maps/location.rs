//! The locations that a request names, and the cells that they stand for.

use fewest::grid::{Cell, Source, Stance};
use fewest_io::map::{MapView, Raster};
use fewest_io::{Error, Note, Result, place};

use crate::context::{Context, InputFile};

/// A [`Cell`], [`Stance`] or [`Source`], in the form that the user gave.
pub enum Location<T> {
    /// A value from a program.
    Exact(T),
    /// Text such as `3,7`, `x=7,y=3` or `1.5m,-2m`; or a point in GeoJSON.
    Text(String),
    /// A file with a location on each line, or a raster that marks the cells.
    File(InputFile),
}

/// A list of locations, or `None` for the cells that the map itself marks.
pub type Locations<T> = Option<Vec<Location<T>>>;

pub enum Queries<T> {
    Pairs(Vec<(Location<T>, Location<T>)>),
    /// A file with a pair on each line.
    File(InputFile),
}

/// A start or a goal of a search.
pub trait Endpoint: From<Cell> + Copy {
    fn cell(&mut self) -> &mut Cell;

    /// Parses the words that a user typed.
    fn parse(map: &MapView, words: &[&str], notes: &mut Vec<Note>) -> Result<Self>;
}

impl Endpoint for Cell {
    fn cell(&mut self) -> &mut Cell {
        self
    }

    fn parse(map: &MapView, words: &[&str], _: &mut Vec<Note>) -> Result<Self> {
        map.cell(words)
    }
}

impl Endpoint for Stance {
    fn cell(&mut self) -> &mut Cell {
        &mut self.cell
    }

    fn parse(map: &MapView, words: &[&str], notes: &mut Vec<Note>) -> Result<Self> {
        map.pose(words, notes)
    }
}

impl Endpoint for Source {
    fn cell(&mut self) -> &mut Cell {
        &mut self.cell
    }

    fn parse(map: &MapView, words: &[&str], _: &mut Vec<Note>) -> Result<Self> {
        map.source(words)
    }
}

/// Notes that text such as `10.0,10.0` was read as a cell, though it looks like a position.
pub(super) fn note_decimals<'a, T: 'a>(
    map: &MapView,
    locations: impl IntoIterator<Item = &'a Location<T>>,
    context: &impl Context,
) {
    let Some(world) = &map.source.world else { return };
    for location in locations {
        if let Location::Text(text) = location
            && let [row, col, ..] = place::words(text)[..]
            && [row, col].iter().all(|word| word.parse::<f64>().is_ok_and(|it| it.fract() == 0.0))
            && (row.contains('.') || col.contains('.'))
        {
            let reading = format!("{row},{col} was read as a row and a column");
            let position = format!("{row}{0},{col}{0}", world.symbol());
            return context.note(format!("{reading}; write `{position}` for a position").into());
        }
    }
}

pub(super) fn resolve<T: Endpoint>(
    map: &MapView,
    location: &Location<T>,
    notes: &mut Vec<Note>,
) -> Result<T> {
    match location {
        &Location::Exact(mut end) => {
            map.checked(*end.cell(), true)?;
            Ok(end)
        }
        Location::Text(text) if text.starts_with('{') => {
            match &map.points(text, notes, |words, notes| T::parse(map, words, notes))?[..] {
                [point] => Ok(point.entry),
                _ => Err(Error::new("one location is needed here, and the geometry has several")),
            }
        }
        Location::Text(text) => T::parse(map, &place::words(text), notes),
        Location::File(_) => {
            Err(Error::new("one location is needed here, and a file lists several"))
        }
    }
}

impl<T> Location<T> {
    /// Whether the location has three indices. See [`lists_voxels`] for a file.
    pub(super) fn names_voxels(&mut self, context: &impl Context) -> Result<bool> {
        match self {
            Self::Exact(_) => Ok(false),
            Self::Text(text) => Ok(place::names_voxels(text, 1)),
            // A raster has no indices, and a pipe might hold a raster.
            Self::File(InputFile::Path(path))
                if !path.is_file() || Raster::is_in(&context.open(path)?) =>
            {
                Ok(false)
            }
            Self::File(file) => lists_voxels(file, 1, context),
        }
    }
}

/// Whether the cells in `file` have three indices. The text stays in `file`, so it is read once.
pub(super) fn lists_voxels(
    file: &mut InputFile,
    cells_per_line: usize,
    context: &impl Context,
) -> Result<bool> {
    let (name, text) = file.read(context)?;
    let has_voxels = place::names_voxels(&text, cells_per_line);
    *file = InputFile::Text(name, text);
    Ok(has_voxels)
}
