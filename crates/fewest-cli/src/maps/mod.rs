//! The commands on maps, and what they share.

pub mod drive;
pub mod field;
pub mod matrix;
mod options;
pub mod route;

use std::io::{self, Write};

use fewest::grid::{Cell, Distance};
use fewest_app::maps::{Location, Locations};
use fewest_io::Result;
use fewest_io::map::MapView;
use fewest_io::output::Output;

use crate::files::Files;

/// A long path is formatted in pieces, so that its text takes little memory.
const CELLS_PER_WRITE: usize = 4096;

/// Converts the values of a repeated option, each of which is a location or `@FILE`.
fn locations<T>(arguments: &[String], files: &mut Files) -> Result<Locations<T>> {
    let mut locations = Vec::new();
    for argument in arguments {
        if let Some(path) = argument.strip_prefix('@') {
            locations.push(Location::File(files.input(path)?));
        } else {
            locations.push(Location::Text(argument.clone()));
        }
    }
    Ok(if locations.is_empty() { None } else { Some(locations) })
}

/// Fails before the search if an output's format cannot hold a result on `map`.
fn check_formats(
    outputs: &[Output],
    map: &MapView,
    check: fn(&MapView, &str) -> Result<()>,
) -> Result<()> {
    for output in outputs {
        check(map, output.extension()).map_err(|error| error.in_file(output.name().display()))?;
    }
    Ok(())
}

/// Writes a cost in a batch, where -1 means that there is no path.
fn write_cost(out: &mut dyn Write, cost: Option<Distance>) -> io::Result<()> {
    match cost {
        Some(cost) => write!(out, "{cost}"),
        None => write!(out, "-1"),
    }
}

/// Writes the cells of a path, each after a space, and ends the line.
fn write_path(out: &mut dyn Write, map: &MapView, path: &[Cell]) -> io::Result<()> {
    // In a batch, `write!` would take ten times as long as the search.
    let (mut text, mut digits) = (Vec::new(), itoa::Buffer::new());
    for cells in path.chunks(CELLS_PER_WRITE) {
        for (index, separator) in cells.iter().flat_map(|&cell| map.indices(cell).zip(*b" ,,")) {
            text.push(separator);
            text.extend(digits.format(index).bytes());
        }
        out.write_all(&text)?;
        text.clear();
    }
    writeln!(out)
}
