//! Writes paths as GeoJSON (RFC 7946).

use std::io::{self, Write};

use serde_json::{Value, json};

use super::projection::{Point, Projection};
use crate::map::{MapView, World};
use crate::way::{Way, Ways};
use crate::{Error, Result, json};

/// A straight line on a projection is curved in degrees, so longer ones get points in between.
/// Over this many metres the two stay within a metre of each other, away from the poles.
const LONGEST_SEGMENT: f64 = 2000.0;

impl Way<'_> {
    /// Refuses a format that cannot hold a path on `map`, before any search.
    pub fn check(map: &MapView, extension: &str) -> Result<()> {
        if extension == "geojson" { frame(map).map(drop) } else { Ok(()) }
    }
}

/// The map's position, and its projection to longitude and latitude. A ROS map keeps its own frame.
fn frame(map: &MapView) -> Result<(&World, Option<Projection>)> {
    let Some(world) = map.world() else {
        return Err(Error::new("GeoJSON needs a map with a position in the world")
            .help("write .csv, which then holds cells"));
    };
    let projection = world.crs.to_wgs84().filter(|it| degrees(it, world.middle()).is_some());
    if projection.is_none() && !world.is_ros {
        return Err(unconvertible());
    }
    Ok((world, projection))
}

fn unconvertible() -> Error {
    Error::new("GeoJSON holds longitude and latitude, and the map's x and y cannot be converted")
        .help("write .csv, which keeps x and y; or give the raster a known reference system")
}

/// Writes a feature for each path.
pub fn write(ways: &Ways, out: &mut dyn Write) -> io::Result<()> {
    let (world, projection) = frame(ways.map).map_err(io::Error::other)?;
    write!(out, r#"{{"type": "FeatureCollection", "features": ["#)?;
    for (number, listed) in ways.all.iter().enumerate() {
        let mut properties = json!({});
        for (key, label) in ways.keys.iter().zip(&listed.labels) {
            properties[key] = label[..].into();
        }
        properties["cost"] = listed.way.cost.map(json::distance).into();
        properties["metres"] = listed.metres.into();
        let geometry =
            geometry(&listed.way, world, projection.as_ref()).map_err(io::Error::other)?;
        write!(out, "{}", if number > 0 { "," } else { "" })?;
        json::write_line(
            out,
            &json!({"type": "Feature", "properties": properties, "geometry": geometry}),
        )?;
    }
    writeln!(out, "]}}")
}

fn geometry(way: &Way, world: &World, projection: Option<&Projection>) -> Result<Value> {
    let mut lines = Vec::new();
    for points in way.lines() {
        let Some(projection) = projection else {
            lines.push(points);
            continue;
        };
        let points = densified(&points, world).map(|point| degrees(projection, point));
        lines.extend(cut_at_antimeridian(
            &points.collect::<Option<Vec<_>>>().ok_or_else(unconvertible)?,
        ));
    }
    Ok(match &lines[..] {
        [line] => json!({"type": "LineString", "coordinates": line}),
        lines => json!({"type": "MultiLineString", "coordinates": lines}),
    })
}

/// Longitude from -180 to 180 and latitude, each to a tenth of a millimetre.
fn degrees(projection: &Projection, point: Point) -> Option<Point> {
    let (longitude, latitude) = projection.degrees(point)?;
    let round = |degrees: f64| (degrees * 1e9).round() / 1e9;
    let longitude = longitude - 360.0 * (longitude / 360.0).round_ties_even();
    Some((round(longitude), round(latitude))).filter(|point| point.1.abs() <= 90.0)
}

/// The points, with more of them along any long segment, but no more than one for each cell.
fn densified(points: &[Point], world: &World) -> impl Iterator<Item = Point> {
    let side = world.cell_size.as_ref().map_or(LONGEST_SEGMENT, |size| size.middle()[0]);
    let between = move |&[from, to]: &[Point; 2]| {
        let (east, north) = (to.0 - from.0, to.1 - from.1);
        let cells = (east / world.step.0).hypot(north / world.step.1);
        let parts = (cells * side / LONGEST_SEGMENT).min(cells).ceil().max(1.0);
        (0..parts as usize).map(move |part| {
            let share = part as f64 / parts;
            (from.0 + east * share, from.1 + north * share)
        })
    };
    points.array_windows().flat_map(between).chain(points.last().copied())
}

fn cut_at_antimeridian(points: &[Point]) -> Vec<Vec<Point>> {
    let mut lines = Vec::new();
    let mut line = vec![points[0]];
    for &[from, to] in points.array_windows() {
        if (to.0 - from.0).abs() > 180.0 {
            let edge = 180f64.copysign(from.0);
            let (before, after) = ((edge - from.0).abs(), (edge + to.0).abs());
            let latitude =
                from.1 + (to.1 - from.1) * before / (before + after).max(f64::MIN_POSITIVE);
            line.push((edge, latitude));
            lines.push(std::mem::replace(&mut line, vec![(-edge, latitude)]));
        }
        line.push(to);
    }
    lines.push(line);
    lines
}
