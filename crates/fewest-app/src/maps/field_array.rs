//! A field's arrays and its summary, in each format that they can be written in.

use std::io::{self, Write};
use std::sync::Arc;

use fewest::grid::{Cell, Distances, Field};
use fewest_io::array::{self, Blocks};
use fewest_io::map::{MapView, World};
use fewest_io::output::Sink;
use fewest_io::picture::Heat;
use fewest_io::way::Way;
use fewest_io::{Error, Result, csv, json, raster};
use serde_json::json;

use super::endpoints::Label;
use super::prepared::PreparedMap;
use super::route::route_json;
use super::run::on_map;
use crate::context::Context;
use crate::export::Export;

/// The facts about a field, other than its distances, that are needed to write it.
#[derive(Clone)]
pub struct FieldInfo {
    pub prepared: Arc<PreparedMap>,
    pub(super) source_labels: SourceLabels,
    /// Whether a distance may be negative, so that -1 cannot mean "unreached".
    pub(super) is_signed: bool,
    /// The targets, if the field measures distances to cells.
    pub(super) goals: Vec<Cell>,
}

/// How a field's sources are identified in the array of nearest sources.
#[derive(Clone, Default)]
pub(super) struct SourceLabels {
    /// The number that replaces each source's index.
    labels: Option<Vec<f64>>,
    /// The label of each source, if any is text. A source that has none has its number.
    names: Option<Vec<String>>,
    /// Whether the user gave the sources labels.
    are_given: bool,
    /// The indices of the sources that snapped to no cell, and so are not in the field.
    dropped: Vec<usize>,
    repeated: Option<Error>,
}

impl SourceLabels {
    pub(super) fn new(
        mut given: Vec<Option<Label>>,
        count: usize,
        dropped: Vec<usize>,
        repeated: Option<Error>,
    ) -> Self {
        let are_given = given.iter().any(Option::is_some);
        given.resize(if are_given { count } else { 0 }, None);
        let numbers = || (0..count + dropped.len()).filter(|it| dropped.binary_search(it).is_err());
        let number = |label: &Option<Label>| {
            if let Some(Label::Number(it)) = label { Some(*it) } else { None }
        };
        let own = given.iter().map(number).collect::<Option<Vec<f64>>>().filter(|_| are_given);
        let name = |(label, number): (&Option<Label>, usize)| {
            label.as_ref().map_or(number.to_string(), Label::to_string)
        };
        let names =
            (are_given && own.is_none()).then(|| given.iter().zip(numbers()).map(name).collect());
        let labels =
            own.or_else(|| (!dropped.is_empty()).then(|| numbers().map(|it| it as f64).collect()));
        Self { labels, names, are_given, dropped, repeated }
    }

    fn name(&self, source: usize) -> String {
        match (&self.names, &self.labels) {
            (Some(names), _) => names[source].clone(),
            (None, Some(labels)) => labels[source].to_string(),
            (None, None) => source.to_string(),
        }
    }
}

/// A field's distances or its nearest sources, ready to be written.
pub struct FieldArray<'a> {
    info: &'a FieldInfo,
    field: &'a Field,
    is_nearest: bool,
}

impl FieldInfo {
    pub fn distances<'a>(&'a self, field: &'a Field) -> FieldArray<'a> {
        FieldArray { info: self, field, is_nearest: false }
    }

    pub fn nearest<'a>(&'a self, field: &'a Field) -> FieldArray<'a> {
        FieldArray { info: self, field, is_nearest: true }
    }

    /// Fails if a label is repeated or is -1, so that the nearest source could not be named.
    pub fn check_labels(&self) -> Result<()> {
        if self.source_labels.names.iter().flatten().any(|name| name == "-1") {
            let cause = "a source has the label -1, which marks the cells that no source reaches";
            return Err(Error::new(cause).help("give it another label"));
        }
        self.source_labels.repeated.clone().map_or(Ok(()), Err)
    }

    /// Whether some label is text, which an array of numbers cannot hold.
    pub fn has_text_labels(&self) -> bool {
        self.source_labels.names.is_some()
    }

    /// The label of each of [`sources`](Self::sources), if the user gave any.
    pub fn labels(&self, field: &Field) -> Option<Vec<Option<String>>> {
        let mut names = (0..).map(|source| self.source_labels.name(source));
        let all = || {
            self.sources(field).into_iter().map(|cell| cell.and_then(|_| names.next())).collect()
        };
        self.source_labels.are_given.then(all)
    }

    /// The sources as they were listed, with `None` for one that snapped to no cell.
    pub fn sources(&self, field: &Field) -> Vec<Option<Cell>> {
        let mut kept = field.sources().iter().map(|source| source.cell);
        let dropped = &self.source_labels.dropped;
        let source =
            |number| if dropped.binary_search(&number).is_ok() { None } else { kept.next() };
        (0..field.sources().len() + dropped.len()).map(source).collect()
    }

    pub fn flee(
        &self,
        field: &Field,
        factor: f64,
        context: &impl Context,
    ) -> Result<(Field, Self)> {
        let builder = field.flee(factor)?.watch(context.watch());
        let fled = on_map(context, field.grid(), || builder.compute())??;
        let (prepared, source_labels) = (self.prepared.clone(), SourceLabels::default());
        Ok((fled, Self { prepared, source_labels, is_signed: true, goals: Vec::new() }))
    }

    /// Writes the JSON report of `field`, with the path of each of `cells` if they are given.
    pub fn write_json(
        &self,
        object: &mut json::Object,
        field: &Field,
        cells: Option<&[Cell]>,
    ) -> io::Result<()> {
        let map = &self.prepared.map;
        let summary = field.summary();
        let (farthest, max) = summary.farthest.unzip();
        let [layers, rows, cols] = map.grid.shape();
        object.field("status", "complete")?;
        if map.axes() == 3 {
            object.field("layers", layers)?;
        }
        object.extend(&json!({"rows": rows, "cols": cols, "reached": summary.reached}))?;
        object.field("max", max.map(json::distance))?;
        object.field("farthest", farthest.map(|cell| map.indices(cell).collect::<Vec<_>>()))?;
        if map.costs_are_ground_cells() {
            object.field("max_metres", Way::route(map, max, &[]).metres())?;
        }
        let Some(cells) = cells else { return Ok(()) };
        let paths = cells.iter().zip(field.paths(cells).map_err(io::Error::other)?);
        let routes = paths.map(|(&cell, path)| route_json(map, field.get(cell), path.as_deref()));
        object.list("paths", routes)
    }

    /// Replaces the indices of sources by their labels, if they have any. -1 means no source.
    pub fn labelled(&self, numbers: Vec<i32>) -> Distances {
        let Some(labels) = &self.source_labels.labels else { return Distances::I32(numbers) };
        let found = numbers.iter().map(|&number| labels.get(number as usize).copied());
        match self.label_bits() {
            Some(..=32) => {
                Distances::I32(found.map(|label| label.map_or(-1, |it| it as i32)).collect())
            }
            Some(_) => {
                Distances::I64(found.map(|label| label.map_or(-1, |it| it as i64)).collect())
            }
            None => Distances::F64(found.map(|label| label.unwrap_or(f64::INFINITY)).collect()),
        }
    }

    /// The width of an integer that holds every label, or `None` if the labels need floats.
    fn label_bits(&self) -> Option<u32> {
        let bits = |label: &f64| {
            let is_whole = label.fract() == 0.0 && (0.0..i64::MAX as f64).contains(label);
            is_whole.then_some(if *label > i32::MAX.into() { 64 } else { 32 })
        };
        self.source_labels
            .labels
            .iter()
            .flatten()
            .try_fold(32, |most, label| Some(bits(label)?.max(most)))
    }
}

impl FieldArray<'_> {
    /// Fails if the format cannot hold `map`. Front ends call it before the search.
    pub fn check(map: &MapView, extension: &str) -> Result<()> {
        if map.axes() == 3 && matches!(extension, "txt" | "csv" | "asc") {
            return Err(Error::new(format!("a .{extension} file cannot hold a volume"))
                .help("write .npy or .tif"));
        }
        if extension == "asc" && map.source.world.as_ref().is_some_and(|world| world.step.1 > 0.0) {
            return Err(Error::new("an .asc file cannot hold a raster that has south up")
                .help("write .tif"));
        }
        Ok(())
    }

    pub fn heat(&self) -> Heat<'_> {
        let map = &self.info.prepared.map;
        let (labels, mut heat) = (&self.info.source_labels, Heat::new(map, self.field));
        if self.is_nearest || labels.are_given {
            heat = heat
                .with_names((0..self.field.sources().len()).map(|it| labels.name(it)).collect());
        }
        if self.is_nearest {
            heat = heat.as_zones();
        }
        heat.towards(&self.info.goals)
    }

    /// Writes a row of numbers on each line, and a blank line between layers.
    pub fn write_text(&self, out: &mut dyn Write, separator: u8) -> io::Result<()> {
        if let Some(names) = self.info.source_labels.names.as_ref().filter(|_| self.is_nearest) {
            let names: Vec<String> = names.iter().map(|name| csv::text(name, separator)).collect();
            let name = |&source: &i32| names.get(source as usize).map_or("-1", String::as_str);
            let nearest = self.field.all_nearest().map_err(io::Error::other)?;
            let line = |row: &[i32]| {
                row.iter().map(name).collect::<Vec<_>>().join(&char::from(separator).to_string())
            };
            return nearest
                .chunks(self.field.grid().cols())
                .try_for_each(|row| writeln!(out, "{}", line(row)));
        }
        let unreached = if self.is_signed() { "inf" } else { "-1" };
        array::write_text(out, self.blocks(), self.field.grid().shape(), separator, unreached)
    }

    fn is_signed(&self) -> bool {
        match self.is_nearest {
            true => self.info.source_labels.labels.iter().flatten().any(|&label| label < 0.0),
            false => self.info.is_signed,
        }
    }

    fn blocks(&self) -> Box<dyn Blocks + '_> {
        if !self.is_nearest {
            return Box::new(self.field.blocks());
        }
        Box::new(std::iter::once_with(|| Ok(self.info.labelled(self.field.all_nearest()?))))
    }
}

impl Export for FieldArray<'_> {
    const EXTENSIONS: &'static [&'static str] =
        &["png", "gif", "txt", "csv", "npy", "tif", "tiff", "asc"];

    fn write(&self, extension: &str, out: &mut dyn Sink) -> io::Result<()> {
        let map = &self.info.prepared.map;
        match extension {
            "png" => self.heat().write_png(out),
            "gif" => self.heat().write_gif(out),
            "npy" => array::write_npy(out, self.blocks(), &map.grid.shape()[3 - map.axes()..]),
            "asc" => raster::write_ascii_grid(out, self.blocks(), &map.source, self.is_signed()),
            "tif" | "tiff" => raster::write_tiff(out, self.blocks(), &map.source, self.is_signed()),
            _ => self.write_text(out, if extension == "csv" { b',' } else { b' ' }),
        }
    }

    fn check_format(&self, extension: &str) -> Result<()> {
        Self::check(&self.info.prepared.map, extension)
    }

    fn projection(&self, extension: &str) -> Option<&World> {
        self.info.prepared.map.source.world.as_ref().filter(|_| extension == "asc")
    }
}
