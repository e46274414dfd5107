//! Files of points: a list with one on each line, or GeoJSON.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::columns::{Listed, read_list};
use super::frame::Frame;
use super::header::{Header, LABELS, words_of_properties};
use crate::map::{Crs, MapView};
use crate::text::filled_lines;
use crate::{Error, Note, Result, quote};

/// A point of GeoJSON: its position, and the words that follow its cell.
type Point = Listed<((f64, f64), Vec<String>)>;

impl MapView {
    /// Reads a file of cells, poses or sources. `read` gets the words of each.
    pub fn points<T>(
        &self,
        text: &str,
        notes: &mut Vec<Note>,
        read: impl Fn(&[&str], &mut Vec<Note>) -> Result<T>,
    ) -> Result<Vec<Listed<T>>> {
        if filled_lines(text).next().is_some_and(|line| matches!(line.text.trim(), "0,1" | "0;1")) {
            notes.push(
                "the first line was read as the cell 0,1; remove it if it is a header".into(),
            );
        }
        let points = if text.trim_start().starts_with('{') {
            self.geojson_points(text, |words| read(words, notes))?
        } else if filled_lines(text).all(|line| Header::new(line, 1, Some(self)).is_some()) {
            Vec::new()
        } else {
            read_list(text, 1, Some(self), notes, |_, words, notes| read(words, notes))?
        };
        if points.is_empty() { Err(Error::new("the file lists no cells")) } else { Ok(points) }
    }

    fn geojson_points<T>(
        &self,
        text: &str,
        mut read: impl FnMut(&[&str]) -> Result<T>,
    ) -> Result<Vec<Listed<T>>> {
        // A raw value is a part of the text, and so gives the line of its feature.
        let root: BTreeMap<String, &RawValue> = parse_json(text)?;
        let features = match root.get("features") {
            Some(all) => {
                parse_json::<Vec<&RawValue>>(all.get())?.into_iter().map(RawValue::get).collect()
            }
            None => vec![text.trim_start()],
        };
        let (mut line, mut passed, mut points) = (1, 0, Vec::new());
        for feature in features {
            let start = feature.as_ptr().addr() - text.as_ptr().addr();
            (line, passed) = (line + text[passed..start].matches('\n').count(), start);
            add_points(self, &parse_json(feature)?, line, &mut points)
                .map_err(|error| error.at(line))?;
        }
        let positions: Vec<_> = points.iter().map(|point| point.entry.0).collect();
        let crs = root.get("crs").map(|crs| parse_json::<Value>(crs.get())).transpose()?;
        let frame = match crs.as_ref().and_then(|crs| crs["properties"]["name"].as_str()) {
            Some(name) => named_system(name).and_then(|crs| Frame::of_system(self, crs.as_ref())),
            None => Frame::of_geojson(self, &positions),
        };
        let frame =
            frame.map_err(|error| error.at(points.first().map_or(1, |point| point.line)))?;
        let place = |Listed { entry: ((x, y), rest), label, line }: Point| {
            let entry = frame.words(&x.to_string(), &y.to_string()).and_then(|cell| {
                read(&cell.iter().chain(&rest).map(String::as_str).collect::<Vec<_>>())
            });
            Ok(Listed { entry: entry.map_err(|error| error.at(line))?, label, line })
        };
        points.into_iter().map(place).collect()
    }
}

fn parse_json<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        Error::new(format!("it is not GeoJSON: {error}"))
            .help("save the points again, as GeoJSON or CSV")
    })
}

/// The system that a `crs` member names, or `None` for longitude and latitude on WGS 84.
fn named_system(name: &str) -> Result<Option<Crs>> {
    match name.strip_prefix("urn:").and_then(|urn| urn.rsplit(':').next()).unwrap_or(name) {
        "CRS84" | "4326" | "EPSG:4326" => Ok(None),
        definition => Crs::parse(definition).map(Some),
    }
}

fn add_points(map: &MapView, feature: &Value, line: usize, all: &mut Vec<Point>) -> Result<()> {
    let geometry = feature.get("geometry").unwrap_or(feature);
    let positions = match (geometry["type"].as_str(), &geometry["coordinates"]) {
        (Some("Point"), position) => std::slice::from_ref(position),
        (Some("MultiPoint"), Value::Array(positions)) => positions,
        (kind, _) => {
            let cause =
                format!("a geometry is {}, and not a point", kind.map_or("missing".into(), quote));
            return Err(Error::new(cause).help("keep only the points, or take the centroids"));
        }
    };
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    let properties = || feature["properties"].as_object().into_iter().flatten();
    let property = |name| Some(properties().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1);
    let label = text(LABELS.into_iter().find_map(property).unwrap_or(&feature["id"]));
    let filled: Vec<_> = properties().filter_map(|it| Some((&it.0[..], text(it.1)?))).collect();
    let rest = words_of_properties(map, &filled);
    for position in positions {
        let entry = position[0].as_f64().zip(position[1].as_f64());
        let entry =
            entry.ok_or_else(|| Error::new("a point has no coordinates").help("remove it"))?;
        all.push(Listed { entry: (entry, rest.clone()), label: label.clone(), line });
    }
    Ok(())
}
