//! Converting Python values to the parts of a request. A number stays a number. Anything else is
//! parsed as text, so that it has the same forms and error messages as on the command line.

use std::path::PathBuf;
use std::time::Duration;

use fewest::grid::{Cell, Grid, Source, Stance};
use fewest_app::InputFile;
use fewest_app::maps::{Location, Locations, Queries};
use fewest_app::rules::{RequestLimits, UserValue};
use fewest_io::place::Length;
use fewest_io::text::{self, Number};
use fewest_io::{Encoding, Error, Setting, amounts, quote};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyList, PyMapping, PyRange, PyString, PyTuple};
use serde_json::Value as Json;

use crate::failure::Result;

pub type Any<'py> = Bound<'py, PyAny>;
/// The parts of one location, such as `[3, 7, "E"]`.
pub type Parts<'py> = Vec<Any<'py>>;

/// This is deeper than any array of the rules language, and shallow enough for any stack.
const MAX_DEPTH: usize = 128;

/// Converts a number. A `bool` is not one here, though Python would take `True` for 1.
pub fn number(given: &Any) -> Option<Number> {
    let is_plain = given.is_exact_instance_of::<PyInt>();
    if !is_plain && given.get_type().name().is_ok_and(|name| name == "bool" || name == "bool_") {
        return None;
    }
    match given.extract() {
        Ok(whole) => Some(Number::Whole(whole)),
        Err(_) => given.extract::<f64>().ok().map(Number::from),
    }
}

/// Converts a finite number that is 0 or more.
pub fn amount(given: &Any) -> Option<Number> {
    number(given).filter(|number| (0.0..f64::INFINITY).contains(&number.to_f64()))
}

pub fn whole<T: TryFrom<u64>>(number: Number) -> Option<T> {
    let Number::Whole(whole) = number else { return None };
    whole.try_into().ok()
}

/// Converts an optional argument: a number with `exact`, and anything else as text with `read`.
pub fn option<T>(
    given: &Any,
    setting: Setting,
    exact: fn(Number) -> Option<T>,
    read: fn(&str) -> fewest_io::Result<T>,
) -> Result<Option<T>> {
    if given.is_none() {
        return Ok(None);
    }
    if let Some(value) = amount(given).and_then(exact) {
        return Ok(Some(value));
    }
    Ok(Some(read(&given.to_string()).map_err(|error| error.in_option(setting))?))
}

pub fn length(given: &Any, setting: Setting) -> Result<Option<Length>> {
    option(given, setting, |number| Some(number.into()), str::parse)
}

pub fn encoding(label: Option<String>) -> Result<Encoding> {
    Ok(label.map(|label| label.parse()).transpose()?.unwrap_or_default())
}

pub fn seconds(number: Number) -> Option<Duration> {
    Duration::try_from_secs_f64(number.to_f64()).ok()
}

pub fn request_limits([max_cost, max_states, time, memory]: [Any; 4]) -> Result<RequestLimits> {
    let max_cost = option(&max_cost, Setting::MaxCost, whole, amounts::count)?;
    let max_states = option(&max_states, Setting::MaxStates, whole, amounts::count)?;
    let memory = option(&memory, Setting::Memory, whole, amounts::memory)?;
    let time = option(&time, Setting::Time, seconds, amounts::time)?;
    Ok(RequestLimits { max_cost, max_states, ..RequestLimits::new(memory, time) })
}

/// A kind of location that may have one more part after its cell: a heading or a head start.
pub trait FromParts: From<Cell> {
    fn with_extra(_cell: Cell, _extra: &Any) -> Option<Self> {
        None
    }

    /// Turns the parts, joined by commas, into the form that the command line takes.
    fn to_flag_syntax(text: String, _axes: usize) -> String {
        text
    }
}

impl FromParts for Cell {}

impl FromParts for Stance {
    fn with_extra(cell: Cell, heading: &Any) -> Option<Self> {
        Some((cell, text::heading(heading.extract().ok()?).ok()?).into())
    }
}

impl FromParts for Source {
    fn with_extra(cell: Cell, head_start: &Any) -> Option<Self> {
        Some(Self::new(cell, amount(head_start)?))
    }

    fn to_flag_syntax(text: String, axes: usize) -> String {
        match text.rsplit_once(',') {
            Some((cell, head_start))
                if cell.split(',').count() == axes && !cell.starts_with('{') =>
            {
                format!("{cell},+{head_start}")
            }
            _ => text,
        }
    }
}

pub fn location<T: FromParts>(parts: &[Any], grid: &Grid) -> Location<T> {
    // A float is passed on as text, since its decimal point may deserve a note.
    let index = |part: &Any| whole(number(part)?).filter(|_| part.extract::<u64>().is_ok());
    let axes = if grid.layers().is_some() { 3 } else { 2 };
    let cell = match parts.get(..axes) {
        Some([row, col]) => index(row).zip(index(col)),
        Some([layer, row, col]) => match [layer, row, col].map(index) {
            [Some(layer), Some(row), Some(col)] => grid.cell_at([layer, row, col]).ok(),
            _ => None,
        },
        _ => None,
    };
    let exact = cell.and_then(|cell| match &parts[axes..] {
        [] => Some(cell.into()),
        [extra] => T::with_extra(cell, extra),
        _ => None,
    });
    if let Some(exact) = exact {
        return Location::Exact(exact);
    }
    let words: Vec<String> = parts.iter().map(ToString::to_string).collect();
    Location::Text(T::to_flag_syntax(words.join(","), axes))
}

/// A list of locations, an array with a cell in each row, or a file. In the array, a volume's
/// layers follow each other as rows.
#[derive(FromPyObject)]
pub enum LocationList<'py> {
    Parts(Bound<'py, PyList>),
    Cells(PyReadonlyArray2<'py, usize>),
    /// The text of a file of points.
    Text(Bound<'py, PyBytes>),
    File(PathBuf),
}

pub fn locations<T: FromParts>(given: Option<LocationList>, grid: &Grid) -> Result<Locations<T>> {
    Ok(match given {
        None => None,
        Some(LocationList::File(path)) => Some(vec![Location::File(InputFile::Path(path))]),
        Some(LocationList::Text(text)) => {
            let text = String::from_utf8_lossy(text.as_bytes()).into();
            Some(vec![Location::File(InputFile::Text("the points".into(), text))])
        }
        Some(LocationList::Parts(all)) => {
            Some(all.extract::<Vec<Parts>>()?.iter().map(|parts| location(parts, grid)).collect())
        }
        Some(LocationList::Cells(all)) => {
            let cells = all.as_slice().map_err(PyErr::from)?.as_chunks().0;
            Some(cells.iter().map(|&[row, col]| Location::Exact((row, col).into())).collect())
        }
    })
}

/// Converts a batch, which is a file or a list of pairs of locations.
pub fn queries<T: FromParts>(given: &Any, grid: &Grid) -> Result<Queries<T>> {
    if let Ok(path) = given.extract::<PathBuf>() {
        return Ok(Queries::File(InputFile::Path(path)));
    }
    let pairs: Vec<(Parts, Parts)> = given.extract()?;
    Ok(Queries::Pairs(
        pairs.iter().map(|(from, to)| (location(from, grid), location(to, grid))).collect(),
    ))
}

/// Converts a parameter's value. A `pathlib.Path` is a file to read the value from.
pub fn parameter(given: &Any) -> Result<UserValue> {
    if given.hasattr("__fspath__")? {
        return Ok(UserValue::Text(format!("@{}", given.extract::<PathBuf>()?.display())));
    }
    Ok(UserValue::Exact(value(given, 0)?))
}

/// Converts a state. A string that contains `=` is parsed as on the command line.
pub fn state(given: &Any) -> Result<Option<UserValue>> {
    if given.is_none() {
        return Ok(None);
    }
    match value(given, 0)? {
        Json::String(text) if text.contains('=') => Ok(Some(UserValue::Text(text))),
        exact => Ok(Some(UserValue::Exact(exact))),
    }
}

fn value(given: &Any, depth: usize) -> Result<Json> {
    if depth > MAX_DEPTH {
        return Err(Error::new("a value is nested too deeply, or holds itself").into());
    }
    if given.is_instance_of::<PyString>() {
        return Ok(given.extract::<String>()?.into());
    }
    if given.is_instance_of::<PyList>()
        || given.is_instance_of::<PyTuple>()
        || given.is_instance_of::<PyRange>()
    {
        return given.try_iter()?.map(|item| value(&item?, depth + 1)).collect();
    }
    if !given.is_instance_of::<PyInt>() && given.hasattr("tolist")? {
        return value(&given.call_method0("tolist")?, depth + 1);
    }
    if let Ok(whole) = given.extract::<i64>() {
        return Ok(whole.into());
    }
    if given.hasattr("nnz")? {
        let help = "pass `array.toarray()`, or for a graph, a list of its edges";
        return Err(Error::new("a sparse array is not a value").help(help).into());
    }
    if let Ok(mapping) = given.cast::<PyMapping>() {
        let named = |name: Any| Ok((name.to_string(), value(&mapping.get_item(name)?, depth + 1)?));
        return mapping.keys()?.into_iter().map(named).collect();
    }
    match given.extract::<f64>() {
        Ok(real) if real.is_finite() => Ok(real.into()),
        _ => {
            let cause = format!("{} is not a value", quote(&given.repr()?.to_string()));
            Err(Error::new(cause).help("give a whole number, a string or an array").into())
        }
    }
}
