//! The keyword arguments of the calls on maps, as the parts of a request.

use std::str::FromStr;
use std::sync::Arc;

use fewest::grid::Distance;
use fewest_app::maps::{
    self, Body, Footprint, Layer, MoveChoice, RobotOptions, Spacing, StepOptions,
};
use fewest_io::map::{Options, PriceList, Raster};
use fewest_io::place::Length;
use fewest_io::text::Number;
use fewest_io::{Error, Setting, amounts, quote};
use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyMapping, PyString, PyTuple};

use crate::arguments::{self, Any, amount, length, number, option, whole};
use crate::failure::Result;

pub type Keywords<'py> = Bound<'py, PyDict>;

/// Passes each keyword that is not `None` to `take`, which returns whether it knows the name.
fn for_each_keyword(
    keywords: &Keywords,
    mut take: impl FnMut(&str, &Any) -> Result<bool>,
) -> Result<()> {
    for (name, given) in keywords {
        let name = name.cast::<PyString>().map_err(PyErr::from)?.to_cow()?;
        if !given.is_none() && !take(&name, &given)? {
            return Err(PyTypeError::new_err(format!(
                "got an unexpected keyword argument {name:?}"
            ))
            .into());
        }
    }
    Ok(())
}

fn parse<T: FromStr<Err: Into<Error>>>(given: &Any) -> Result<T> {
    Ok(given.to_string().parse().map_err(Into::<Error>::into)?)
}

pub fn factor(given: &Any, setting: Setting) -> Result<Option<f64>> {
    option(given, setting, |it| Some(it.to_f64()), |text| Ok(Number::amount(text)?.to_f64()))
}

fn count(given: &Any, setting: Setting) -> Result<Option<usize>> {
    let count = option(given, setting, whole, amounts::count)?;
    Ok(count.map(|count| usize::try_from(count).unwrap_or(usize::MAX)))
}

/// How a map is read, and the body that moves on it by default.
pub fn reading(keywords: &Keywords) -> Result<(Options, Body)> {
    let (mut options, mut body) = (Options::default(), Body::default());
    for_each_keyword(keywords, |name, given| {
        match name {
            "costs" => options.costs = given.extract()?,
            "gis" => options.gis = given.extract()?,
            "wall" => options.wall = given.extract()?,
            "free" => options.free = given.extract()?,
            "prices" => {
                options.prices = prices(given).map_err(|it| it.in_option(Setting::Price))?
            }
            "unknown" => options.unknown_is_free = given.eq("free")?,
            "format" => options.format = Some(parse(given)?),
            "header" => options.labels.header = given.extract()?,
            "index" => options.labels.index = given.extract()?,
            "encoding" => options.encoding = arguments::encoding(given.extract()?)?,
            _ => return set_body_option(&mut body, name, given),
        }
        Ok(true)
    })?;
    Ok((options, body))
}

fn prices(given: &Any) -> fewest_io::Result<PriceList> {
    if given.is_instance_of::<PyString>() {
        return given.to_string().parse();
    }
    let items = given
        .cast::<PyMapping>()
        .ok()
        .and_then(|all| all.items().ok()?.extract::<Vec<(Any, Any)>>().ok());
    let help =
        "give a dict such as {'~': 3}; an array of prices is the map itself, with `costs=True`";
    let items = items.ok_or_else(|| Error::new("it is not a dict").help(help))?;
    let entry = |(name, price): (Any, Any)| {
        let name =
            name.extract::<bool>().map_or_else(|_| name.to_string(), |it| u8::from(it).to_string());
        Ok((name, amount(&price).map_or_else(|| Number::amount(&price.to_string()), Ok)?))
    };
    items.into_iter().map(entry).collect::<fewest_io::Result<_>>().map(PriceList)
}

fn set_body_option(body: &mut Body, name: &str, given: &Any) -> Result<bool> {
    match name {
        "radius" => body.radius = length(given, Setting::Radius)?,
        "size" => body.size = count(given, Setting::Size)?,
        "inflate" => body.inflate = length(given, Setting::Inflate)?,
        "falloff" => body.falloff = factor(given, Setting::Falloff)?,
        "weight" => body.weight = factor(given, Setting::Weight)?,
        _ => return Ok(false),
    }
    Ok(true)
}

pub fn steps(keywords: &Keywords) -> Result<StepOptions> {
    let mut steps = StepOptions::default();
    for_each_keyword(keywords, |name, given| {
        match name {
            "moves" => steps.moves = Some(moves(given)?),
            "layout" => steps.layout = Some(parse(given)?),
            "cut_corners" => steps.corners = Some(parse(given)?),
            "wrap" => steps.wrap = parse(given)?,
            "pay" => steps.pay = Some(parse(given)?),
            "spacing" => steps.spacing = Some(spacing(given)?),
            "gis" => steps.gis = given.extract()?,
            "elevation" => steps.elevation = layer(given)?,
            "walk" => {
                let typed =
                    || maps::walk(&given.to_string()).map_err(|it| it.in_option(Setting::Walk));
                steps.walk = Some(given.extract().or_else(|_| typed())?);
            }
            "is_own_elevation" => steps.is_own_elevation = given.extract()?,
            "background" => steps.background = Some(parse(given)?),
            "snap" => steps.snap = length(given, Setting::Snap)?,
            _ => return set_body_option(&mut steps.body, name, given),
        }
        Ok(true)
    })?;
    Ok(steps)
}

/// Converts a name, or a list of pairs of an offset and its length.
fn moves(given: &Any) -> Result<MoveChoice> {
    if given.is_instance_of::<PyString>() || given.is_instance_of::<PyInt>() {
        return parse(given);
    }
    let step = |(offset, length): (Any, Any)| {
        let parts = offset.extract::<Vec<i32>>().ok().zip(amount(&length));
        let (offset, length) = parts.ok_or_else(|| {
            Error::new(format!("{} of length {length} is not a move", quote(&offset.to_string())))
                .help("give offsets such as (1, -2), or a dict from those to lengths of 0 or more")
                .in_option(Setting::Moves)
        })?;
        Ok((offset, Distance::from(length)))
    };
    Ok(MoveChoice::Listed(given.extract::<Vec<_>>()?.into_iter().map(step).collect::<Result<_>>()?))
}

pub fn spacing(given: &Any) -> Result<Spacing> {
    let one = || number(given).map(|side| vec![side.to_f64()]);
    match given.extract::<Vec<f64>>().ok().or_else(one) {
        Some(sides) => Ok(Spacing::Sides(sides)),
        None => {
            Ok(given.to_string().parse::<Spacing>().map_err(|it| it.in_option(Setting::Spacing))?)
        }
    }
}

/// Converts a row-major float64 array of up to three axes, alone or with [`Raster::large`].
pub fn layer(given: &Any) -> Result<Option<Layer>> {
    if given.is_none() {
        return Ok(None);
    }
    let (array, large): (PyReadonlyArrayDyn<f64>, _) = match given.is_instance_of::<PyTuple>() {
        true => given.extract()?,
        false => (given.extract()?, Vec::new()),
    };
    let mut shape = [1; 3];
    shape[3 - array.ndim()..].copy_from_slice(array.shape());
    let values = Arc::new(array.as_slice().map_err(PyErr::from)?.to_vec());
    Ok(Some(Layer::Array(Raster {
        shape,
        values,
        large,
        world: None,
        height_unit: Ok(1.0),
        has_no_data: false,
    })))
}

pub fn robot(keywords: &Keywords) -> Result<RobotOptions> {
    let mut robot = RobotOptions::default();
    let cost =
        |given: &Any, setting| option(given, setting, |it| Some(Distance::from(it)), amounts::cost);
    let cells =
        |number| whole::<u64>(number).filter(|&cells| cells > 0).map(|_| Length::Cells(number));
    for_each_keyword(keywords, |name, given| {
        match name {
            "stride" => robot.stride = option(given, Setting::Stride, cells, maps::stride)?,
            "go_cost" => robot.go_cost = cost(given, Setting::GoCost)?,
            "cell_cost" => robot.cell_cost = cost(given, Setting::CellCost)?,
            "turn_cost" => robot.turn_cost = cost(given, Setting::TurnCost)?,
            "reverse_cost" => robot.reverse_cost = cost(given, Setting::ReverseCost)?,
            "costs" => robot.costs = given.extract()?,
            "headings" => robot.headings = count(given, Setting::Headings)?,
            "footprint" => robot.footprint = footprint(given)?,
            "background" => robot.steps.background = Some(parse(given)?),
            "snap" => robot.steps.snap = length(given, Setting::Snap)?,
            _ => return set_body_option(&mut robot.steps.body, name, given),
        }
        Ok(true)
    })?;
    Ok(robot)
}

fn footprint(given: &Any) -> Result<Option<Footprint>> {
    match given.extract::<[Any; 2]>() {
        Ok([long, wide]) if !given.is_instance_of::<PyString>() => {
            let sides = length(&long, Setting::Footprint)?.zip(length(&wide, Setting::Footprint)?);
            Ok(sides.map(|(long, wide)| Footprint::rectangle(long, wide)))
        }
        _ => {
            let corners = given
                .extract::<Vec<[Any; 2]>>()
                .ok()
                .filter(|_| !given.is_instance_of::<PyString>());
            let listed = |all: Vec<[Any; 2]>| {
                all.iter().map(|[x, y]| format!("[{x},{y}]")).collect::<Vec<_>>().join(",")
            };
            let text =
                corners.map_or_else(|| given.to_string(), |all| format!("[{}]", listed(all)));
            Ok(Some(text.parse::<Footprint>().map_err(|it| it.in_option(Setting::Footprint))?))
        }
    }
}
