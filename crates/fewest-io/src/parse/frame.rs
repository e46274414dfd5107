//! What the x and y in a file of points are: cells, positions on the map, or another system's.

use crate::gis::Conversion;
use crate::map::{Crs, MapView, Unit, World};
use crate::text::Number;
use crate::{Error, Note, Result, quote};

type Point = (f64, f64);

pub(super) enum Frame<'a> {
    /// A column and a row.
    Cells,
    Own(&'a World),
    Converted(&'a World, Box<Conversion>),
}

pub(super) fn coordinate(word: &str) -> Option<f64> {
    Number::parse(word).filter(|_| Number::is_spelled_in_digits(word)).map(Number::to_f64)
}

impl<'a> Frame<'a> {
    /// The frame of columns named `x` and `y`. With `may_be_cells`, whole numbers could be either.
    pub(super) fn of_x_and_y(
        map: &'a MapView,
        points: &[Point],
        may_be_cells: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let Some(world) = map.world() else { return Ok(Self::Cells) };
        let as_cell = |&(x, y): &Point| {
            let is_index =
                |number: f64, len| number.fract() == 0.0 && (0.0..len as f64).contains(&number);
            let is_cell = is_index(y, map.grid.rows()) && is_index(x, map.grid.cols());
            is_cell.then_some((y as usize, x as usize)).filter(|_| may_be_cells)
        };
        let own = Self::Own(world);
        if own.holds_any(points) {
            let differs = |point: &&Point| world.cell(**point).ok() != as_cell(point);
            let are_cells = points.iter().all(|point| as_cell(point).is_some());
            let Some((x, y)) = points.iter().find(differs).filter(|_| are_cells) else {
                return Ok(own);
            };
            let cause = format!(
                "whole numbers such as {x},{y} under `x,y` may be cells or positions on this map"
            );
            let position = world.name((*x, *y));
            let help = format!(
                "name the columns `col,row` for cells, or write each position as in {position}"
            );
            return Err(Error::new(cause).help(help));
        }
        if !world.is_ros && points.iter().any(|point| as_cell(point).is_some()) {
            return Ok(Self::Cells);
        }
        let degrees = Self::of_system(map, None).ok().filter(|it| it.holds_any(points));
        if degrees.is_some() {
            notes.push("the points were read as longitudes and latitudes".into());
        }
        Ok(degrees.unwrap_or(own))
    }

    /// The frame of points in the system `crs`, or by default in longitude and latitude.
    pub(super) fn of_system(map: &'a MapView, crs: Option<&Crs>) -> Result<Self> {
        let world = map.world().filter(|world| world.crs.horizontal.is_some());
        let Some(world) = world else {
            let given = if crs.is_some() {
                "have a reference system"
            } else {
                "are longitudes and latitudes"
            };
            let help = match map.world() {
                Some(_) => {
                    "give `x,y` in the map's own frame, or give the raster a reference system"
                }
                None => "give `row,col`, or use a raster that has a reference system",
            };
            return Err(Error::new(format!(
                "the points {given}, and the map has no reference system"
            ))
            .help(help));
        };
        if crs.is_some_and(|crs| crs.is_same(&world.crs, world.middle()) == Some(true)) {
            return Ok(Self::Own(world));
        }
        let conversion = Conversion::new(crs, &world.crs).ok_or_else(|| {
            Error::new("the points cannot be converted to the map's reference system")
                .help("convert them with a GIS, and give `x,y`")
        })?;
        Ok(Self::Converted(world, conversion))
    }

    /// The frame of GeoJSON that names no system. That should mean longitude and latitude, but
    /// programs also write a map's own x and y so.
    pub(super) fn of_geojson(map: &'a MapView, points: &[Point]) -> Result<Self> {
        let degrees = Self::of_system(map, None);
        match map.world().map(Self::Own) {
            _ if degrees.as_ref().is_ok_and(|it| it.holds_any(points)) => degrees,
            Some(own) if own.holds_any(points) => Ok(own),
            _ => degrees,
        }
    }

    fn holds_any(&self, points: &[Point]) -> bool {
        let holds = |&point: &Point| match self {
            Self::Cells => false,
            Self::Own(world) => world.cell(point).is_ok(),
            Self::Converted(world, by) => by.apply(point).is_some_and(|it| world.cell(it).is_ok()),
        };
        points.iter().any(holds)
    }

    /// A point as the command line would name it.
    pub(super) fn words(&self, x: &str, y: &str) -> Result<[String; 2]> {
        let not_a_point = || {
            Error::new(format!("{} is not a point", quote(&format!("{x},{y}"))))
                .help("give a number for each coordinate, or remove the point")
        };
        let point = || coordinate(x).zip(coordinate(y)).ok_or_else(not_a_point);
        let (world, (x, y)) = match self {
            _ if Unit::split(x).is_some() && !matches!(self, Self::Converted(..)) => {
                return Ok([x.into(), y.into()]);
            }
            Self::Cells => return Ok([format!("x={x}"), format!("y={y}")]),
            Self::Own(world) => (world, point()?),
            Self::Converted(world, conversion) => {
                let position = conversion.apply(point()?).filter(|&it| world.cell(it).is_ok());
                let outside = || {
                    Error::new(format!("the point {x},{y} is outside the map"))
                        .help("check that the longitude, or x, comes first; or remove the point")
                };
                (world, position.ok_or_else(outside)?)
            }
        };
        Ok([x, y].map(|number| format!("{number}{}", world.symbol())))
    }
}
