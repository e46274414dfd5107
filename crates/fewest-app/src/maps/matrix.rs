//! Requests for the costs between all pairs of points, and their reports.

use std::io::{self, Write};
use std::sync::Arc;

use fewest::grid::{Cell, Distances, Route};
use fewest_io::output::Sink;
use fewest_io::queries::Batch;
use fewest_io::way::{Way, Ways};
use fewest_io::{Error, Result, Setting, array, csv, json, message, quote};

use super::loaded::LoadedMap;
use super::location::{Location, Locations};
use super::prepared::PreparedMap;
use super::route::{RouteBatch, RouteOptions};
use super::steps::StepOptions;
use crate::context::{Context, Report, on_threads};
use crate::export::Export;

/// A cost takes up to this many bytes while a matrix is computed, and a path about this many.
const BYTES_PER_COST: u64 = 16;
const BYTES_PER_PATH: u64 = 1024;
/// A smaller matrix always fits, so the system is not asked how much memory is free.
const SMALL_BYTES: u64 = 16 << 20;

pub struct MatrixRequest {
    pub from: Locations<Cell>,
    /// The targets, or `None` for the sources again.
    pub to: Locations<Cell>,
    pub steps: StepOptions,
    pub needs_paths: bool,
}

/// Cells, each with its label or else its number from 0.
#[derive(Clone)]
struct Points {
    cells: Vec<Cell>,
    labels: Vec<String>,
}

pub struct Matrix {
    /// A row for each source.
    pub costs: Distances,
    sources: Points,
    targets: Points,
    prepared: Arc<PreparedMap>,
    water: Option<Arc<PreparedMap>>,
}

impl LoadedMap {
    pub fn matrix(
        &self,
        request: &MatrixRequest,
        context: &impl Context,
    ) -> Result<Report<Matrix>> {
        let prepared = self.prepare(&request.steps, context)?;
        let sources = prepared.points(request.from.as_deref(), Setting::Sources, context)?;
        let targets = match &request.to {
            Some(to) => prepared.points(Some(to), Setting::Targets, context)?,
            None => sources.clone(),
        };
        check_memory(sources.cells.len(), targets.cells.len(), request.needs_paths)?;
        let water =
            self.water.as_ref().map(|water| water.prepare(&request.steps, context)).transpose()?;
        let on_side = |side: &PreparedMap| {
            side.router.clone().watch(context.watch()).matrix(&sources.cells, &targets.cells)
        };
        let costs = on_threads(context, || match &water {
            Some(water) => Ok(either(on_side(&prepared)?, &on_side(water)?)),
            None => on_side(&prepared),
        })??;
        context.declined(&prepared.router.declined());
        let algorithm = prepared.router.engine();
        Ok(Report::new(Matrix { costs, sources, targets, prepared, water }, &algorithm))
    }
}

impl PreparedMap {
    fn points(
        &self,
        locations: Option<&[Location<Cell>]>,
        setting: Setting,
        context: &impl Context,
    ) -> Result<Points> {
        let endpoints = self.endpoints_or_walls(locations, setting, context)?;
        endpoints.repeated.map_or(Ok(()), Err)?;
        let label = |number: usize| match endpoints.labels.get(number) {
            Some(Some(label)) => label.to_string(),
            _ => number.to_string(),
        };
        let labels: Vec<String> = (0..endpoints.all.len()).map(label).collect();
        let note = |(&cell, label): (&Cell, &String)| {
            Some(message!["point ", quote(label), " has no paths: ", self.why_blocked(cell)?])
        };
        context.note_all("", endpoints.all.iter().zip(&labels).filter_map(note).collect());
        Ok(Points { cells: endpoints.all, labels })
    }
}

/// Without the rules, nothing asks the system, and only a failed allocation refuses a matrix.
fn free_memory() -> u64 {
    cfg_select! {
        feature = "rules" => fewest::process::free_memory(),
        _ => u64::MAX,
    }
}

fn check_memory(rows: usize, cols: usize, needs_paths: bool) -> Result<()> {
    let bytes = (rows as u64 * cols as u64).saturating_mul(if needs_paths {
        BYTES_PER_PATH
    } else {
        BYTES_PER_COST
    });
    if bytes <= SMALL_BYTES || bytes <= free_memory() {
        return Ok(());
    }
    let (what, gibibytes) =
        (if needs_paths { "the paths of a" } else { "a" }, bytes as f64 / f64::from(1 << 30));
    let cause = format!(
        "{what} matrix of {rows} by {cols} points would take {gibibytes:.1} GiB, which is more than is free"
    );
    Err(Error::new(cause).help(message![
        "split the points of ",
        Setting::Sources,
        " into several runs"
    ]))
}

/// The costs on land, or else those on water. No pair has both.
fn either(land: Distances, water: &Distances) -> Distances {
    let whole = |index, cost: i64| match water.get(index) {
        Some(fewest::grid::Distance::Whole(cost)) => cost as i64,
        _ => cost,
    };
    match (land, water) {
        (Distances::I32(land), Distances::I32(water)) => {
            Distances::I32(land.iter().zip(water).map(|(one, other)| *one.max(other)).collect())
        }
        (Distances::I32(land), _) => Distances::I64(
            land.into_iter().enumerate().map(|(at, it)| whole(at, it.into())).collect(),
        ),
        (Distances::I64(land), _) => {
            Distances::I64(land.into_iter().enumerate().map(|(at, it)| whole(at, it)).collect())
        }
        (Distances::F64(land), _) => {
            let real = |(index, cost)| water.get(index).map_or(cost, |it| it.to_f64());
            Distances::F64(land.into_iter().enumerate().map(real).collect())
        }
    }
}

impl Matrix {
    pub fn shape(&self) -> [usize; 2] {
        [self.sources.cells.len(), self.targets.cells.len()]
    }

    /// Writes a table with the labels along both sides, and -1 where there is no way.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let header: Vec<String> =
            self.targets.labels.iter().map(|it| csv::text(it, b',')).collect();
        writeln!(out, "from,{}", header.join(","))?;
        for (row, label) in self.sources.labels.iter().enumerate() {
            write!(out, "{}", csv::text(label, b','))?;
            for col in 0..header.len() {
                match self.costs.get(row * header.len() + col) {
                    Some(cost) => write!(out, ",{cost}")?,
                    None => write!(out, ",-1")?,
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }

    pub fn write_json(&self, object: &mut json::Object) -> io::Result<()> {
        let [rows, cols] = self.shape();
        object.field("status", "complete")?;
        object.field("from", &self.sources.labels)?;
        object.field("to", &self.targets.labels)?;
        let cost = |index| self.costs.get(index).map_or((-1).into(), json::distance);
        object.list(
            "costs",
            (0..rows).map(|row| (row * cols..(row + 1) * cols).map(cost).collect::<Vec<_>>()),
        )
    }

    /// Finds the path of each pair of different cells that has one.
    pub fn paths(&self, context: &impl Context) -> Result<Ways<'_>> {
        let Self { sources, targets, prepared, .. } = self;
        let [rows, cols] = self.shape();
        let ends = |index: usize| (sources.cells[index / cols], targets.cells[index % cols]);
        let pair =
            |index| self.costs.get(index).map(|_| ends(index)).filter(|(from, to)| from != to);
        let queries = Batch {
            pairs: (0..rows * cols).map(pair).collect(),
            listed: Vec::new(),
            published: None,
        };
        let batch = RouteBatch {
            prepared: prepared.clone(),
            queries,
            water: self.water.clone(),
            options: RouteOptions::default(),
        };
        let (mut ways, mut indices) = (Ways::new(&prepared.map, &["from", "to"]), 0..);
        batch.routes(context, |routes: Vec<Option<Route>>| {
            for (route, index) in routes.into_iter().zip(&mut indices) {
                let Some(route) = route else { continue };
                let labels = vec![
                    sources.labels[index / cols].clone(),
                    targets.labels[index % cols].clone(),
                ];
                ways.push(Way::route(&prepared.map, self.costs.get(index), &route.path), labels);
            }
            Ok(())
        })?;
        ways.points = [sources, targets]
            .iter()
            .flat_map(|it| it.cells.iter().copied().zip(it.labels.clone()))
            .collect();
        ways.points.sort();
        ways.points.dedup();
        Ok(ways)
    }
}

/// A matrix, with its paths if a format needs them.
pub struct MatrixFiles<'a>(pub &'a Matrix, pub Option<Ways<'a>>);

impl MatrixFiles<'_> {
    pub fn needs_paths(extension: &str) -> bool {
        !matches!(extension, "csv" | "npy")
    }
}

impl Export for MatrixFiles<'_> {
    const EXTENSIONS: &'static [&'static str] = &["png", "svg", "geojson", "csv", "npy"];

    fn write(&self, extension: &str, out: &mut dyn Sink) -> io::Result<()> {
        let Self(matrix, ways) = self;
        match ways {
            Some(ways) if Self::needs_paths(extension) => ways.write(extension, out),
            _ if extension == "npy" => {
                array::write_npy(out, std::iter::once(Ok(&matrix.costs)), &matrix.shape())
            }
            _ => matrix.write_csv(out),
        }
    }
}
