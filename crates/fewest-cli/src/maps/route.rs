//! `fewest route`.

use std::io::Write;
use std::path::PathBuf;

use fewest::grid::{Cell, Distance, Route};
use fewest_app::Export;
use fewest_app::maps::{BestPath, LoadedMap, Queries, RouteBatch, RouteOptions, RouteRequest};
use fewest_io::picture::Track;
use fewest_io::queries::Published;
use fewest_io::way::{Way, Ways};
use fewest_io::{Result, json};

use super::options::{MapArguments, StepArguments};
use super::{check_formats, locations, write_cost, write_path};
use crate::console::Console;
use crate::files::Files;
use crate::status::Status;
use crate::stderr::log;

/// A few differences from a scenario are enough to show what is wrong.
const MAX_DIFFERENCES_SHOWN: usize = 5;

/// What is the shortest path there?
#[derive(clap::Args)]
#[command(
    before_help = "Example: fewest route map.txt --from 0,0 --to 7,12 --moves octile -o route.svg"
)]
pub struct Arguments {
    /// The start: ROW,COL, or x=7,y=3, or a position such as 1.5m,-2m [default: the map's S]
    #[arg(long, value_name = "CELL", allow_hyphen_values = true, help_heading = "The question")]
    from: Vec<String>,
    /// The goal; with several, or @FILE, the nearest is taken [default: the map's G]
    #[arg(long, value_name = "CELL", allow_hyphen_values = true, help_heading = "The question")]
    to: Vec<String>,
    /// Answer a batch: one `ROW COL ROW COL` per line, or a Moving AI .scen
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to"], help_heading = "The question")]
    queries: Option<PathBuf>,
    /// If the goal cannot be reached, end at the closest cell that can
    #[arg(long, help_heading = "The question")]
    closest: bool,
    /// Replace runs of steps with straight segments, where those are clear and cost no more
    #[arg(long, help_heading = "Results")]
    smooth: bool,
    /// Also print the paths of a batch
    #[arg(long, requires = "queries", help_heading = "Results")]
    paths: bool,
    /// Draw the routes (.png, .svg), or write their bends (.csv, .geojson); may be repeated
    #[arg(short, long, value_name = "FILE", help_heading = "Results")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    steps: StepArguments,
    #[command(flatten)]
    map: MapArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let steps = self.steps.steps(&self.map, &mut files)?;
        let map = self.map.read(&steps, &mut files, console)?;
        let mut from = locations(&self.from, &mut files)?;
        let mut to = locations(&self.to, &mut files)?;
        let mut queries = files.optional_input(&self.queries)?;
        let ends = &mut [&mut from, &mut to];
        let loaded = LoadedMap::for_request(map, &steps, ends, queries.as_mut(), console)?;
        let outputs = files.add_outputs(&self.output, Way::EXTENSIONS)?;
        check_formats(&outputs, loaded.map(), Way::check)?;
        let options = self.options();
        if let Some(file) = queries {
            let batch = loaded.route_batch(&Queries::File(file), &steps, options, console)?;
            let is_plain = steps.matches_scenario()
                && !self.map.has_prices()
                && options == RouteOptions::default();
            let mut ways = Ways::new(&batch.prepared.map, &["query"]);
            let status = self.batch(&batch, is_plain, &mut ways, console)?;
            files.export(&ways, &outputs)?;
            return Ok(status);
        }
        let report = loaded.route(&RouteRequest { from, to, steps, options }, console)?;
        let BestPath { prepared, starts, goals, best, is_closest } = report.value;
        let map = &prepared.map;
        let cost = best.as_ref().map(|route| route.cost);
        let path = best.as_ref().map(|route| &route.path[..]);
        let way = Way::route(map, cost, path.unwrap_or_default()).between(starts, goals);
        files.export(&way, &outputs)?;
        let text = |out: &mut dyn Write| {
            let Some(route) = &best else { return writeln!(out, "no way") };
            if let Some(screen) = console.screen() {
                out.write_all(Track::new(&way).on_screen(&screen).as_bytes())?;
            }
            write!(out, "cost {}", route.cost)?;
            if let Some(metres) = way.metres().filter(|_| map.is_measured()) {
                write!(out, " ({metres} m)")?;
            }
            write!(out, "\npath")?;
            write_path(out, map, &route.path)
        };
        let object = || {
            let mut object = options.json(map, cost, path);
            if self.closest {
                object["closest"] = is_closest.into();
            }
            object
        };
        console.answer(&report.algorithm, object, text)?;
        Ok(Status::of(&best))
    }

    fn options(&self) -> RouteOptions {
        RouteOptions { smooth: self.smooth, closest: self.closest }
    }

    /// Prints the answers, and adds their paths to `ways` if an output needs them.
    fn batch<'a>(
        &self,
        batch: &'a RouteBatch,
        matches_scenario: bool,
        ways: &mut Ways<'a>,
        console: &Console,
    ) -> Result<Status> {
        let map = &batch.prepared.map;
        let mut costs = Vec::new();
        let report = console.stream(|stream| {
            if !self.output.is_empty() || (batch.queries.published.is_some() && matches_scenario) {
                stream.outlast_reader();
            }
            let mut print = |cost, path: Option<&[Cell]>| {
                if let Some(path) = path.filter(|_| !self.output.is_empty()) {
                    ways.push(Way::route(map, cost, path), vec![batch.label(costs.len())]);
                }
                costs.push(cost);
                let path = path.filter(|_| self.paths);
                stream.print(|out| {
                    if console.json {
                        return json::write_line(out, &self.options().json(map, cost, path));
                    }
                    write_cost(out, cost)?;
                    write_path(out, map, path.unwrap_or_default())
                })
            };
            if !self.paths && self.output.is_empty() {
                let print_all =
                    |all: Vec<_>| all.into_iter().try_for_each(|cost| print(cost, None));
                return batch.costs(console, print_all);
            }
            batch.routes(console, |all: Vec<Option<Route>>| {
                all.into_iter().try_for_each(|route| match route {
                    Some(route) => print(Some(route.cost), Some(&route.path)),
                    None => print(None, None),
                })
            })
        })?;
        console.print_stats(&report.algorithm);
        let Some(published) = &batch.queries.published else { return Ok(Status::Answered) };
        if matches_scenario {
            return Ok(compare(published, &costs));
        }
        log("note", "the scenario's lengths are for plain octile moves, so they were not compared");
        Ok(Status::Answered)
    }
}

/// Compares the costs with those that a scenario publishes, and reports any differences.
fn compare(published: &[Published], costs: &[Option<Distance>]) -> Status {
    let compared = published.iter().zip(costs).filter(|(expected, _)| !expected.is_blocked);
    let count = compared.clone().count();
    let differing: Vec<_> = compared.filter(|(expected, cost)| !expected.agrees(**cost)).collect();
    let show = |length: Option<f64>| length.map_or("no path".into(), |length| length.to_string());
    for (Published { line, length, .. }, cost) in differing.iter().take(MAX_DIFFERENCES_SHOWN) {
        let cost = show(cost.map(Distance::to_f64));
        log("differs", format!("line {line} says {}, and the answer is {cost}", show(*length)));
    }
    log("scenario", format!("{} of {count} answers agree", count - differing.len()));
    if differing.is_empty() { Status::Answered } else { Status::CheckFailed }
}
