//! `fewest drive`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use fewest::grid::{Distance, Trip};
use fewest_app::Export;
use fewest_app::maps::{BestPath, DriveRequest, Footprint, LoadedMap, Queries, RobotOptions};
use fewest_app::maps::{cost_to_go_json, drive_geometry, drive_json, drive_plan, stride};
use fewest_io::map::MapView;
use fewest_io::picture::Track;
use fewest_io::place::Length;
use fewest_io::way::Way;
use fewest_io::{Error, Result, amounts, array, json};

use super::options::MapArguments;
use super::{check_formats, locations, write_cost};
use crate::console::Console;
use crate::files::{Files, write_all};
use crate::status::Status;

/// Which commands take a robot there?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest drive map.txt --from 3,7,E --to 40,2,N --turn-cost 2")]
pub struct Arguments {
    /// The start: ROW,COL,HEADING, or ROW,COL for any heading; N and 90deg both point up [default:
    /// the map's S]
    #[arg(long, value_name = "POSE", allow_hyphen_values = true, help_heading = "The question")]
    from: Vec<String>,
    /// The goal; with several, or @FILE, the nearest is taken [default: the map's G]
    #[arg(long, value_name = "POSE", allow_hyphen_values = true, help_heading = "The question")]
    to: Vec<String>,
    /// Answer a batch: one `ROW COL HEADING ROW COL HEADING` per line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "output"], help_heading = "The question")]
    queries: Option<PathBuf>,
    /// Also print the plans of a batch
    #[arg(long, requires = "queries", help_heading = "Results")]
    paths: bool,
    /// Draw the plan (.png, .svg), write its bends (.csv, .geojson), or with --to alone write the
    /// cost to go from every pose (.npy)
    #[arg(short, long, value_name = "FILE", help_heading = "Results")]
    output: Vec<PathBuf>,
    /// The longest `go`: cells, 0.5m, or `any` [default: 3]
    #[arg(long, value_name = "K", value_parser = stride, allow_hyphen_values = true, help_heading = "The robot")]
    stride: Option<Length>,
    /// The cost of a `go` of any length [default: 1]
    #[arg(long, value_name = "COST", value_parser = amounts::cost, allow_hyphen_values = true, help_heading = "The robot")]
    go_cost: Option<Distance>,
    /// The cost that each cell adds to a `go`, times the cell's price [default: 0, or 1 with
    /// prices]
    #[arg(long, value_name = "COST", value_parser = amounts::cost, allow_hyphen_values = true, help_heading = "The robot")]
    cell_cost: Option<Distance>,
    /// The cost of a quarter turn [default: 1]
    #[arg(long, value_name = "COST", value_parser = amounts::cost, allow_hyphen_values = true, help_heading = "The robot")]
    turn_cost: Option<Distance>,
    /// The number of headings; with 8, a turn is 45° and costs half [default: 4]
    #[arg(long, value_name = "N", value_parser = PossibleValuesParser::new(["4", "8"]).try_map(|count| count.parse::<usize>()), help_heading = "The robot")]
    headings: Option<usize>,
    /// Allow `back`, at C times the cost of `go`
    #[arg(long, value_name = "C", value_parser = amounts::cost, allow_hyphen_values = true, help_heading = "The robot")]
    reverse_cost: Option<Distance>,
    /// The robot's rectangle, as length by width: 1.0mx0.5m, or 5x3 in cells; or its corners, as
    /// in Nav2: [[0.5m,0.25m],...]
    #[arg(long, value_name = "SHAPE", allow_hyphen_values = true, help_heading = "The robot")]
    footprint: Option<Footprint>,
    #[command(flatten)]
    map: MapArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let steps = self.map.steps()?;
        let map = self.map.read(&steps, &mut files, console)?;
        let loaded = LoadedMap::for_request::<()>(map, &steps, &mut [], None, console)?;
        let robot = RobotOptions {
            stride: self.stride,
            go_cost: self.go_cost,
            cell_cost: self.cell_cost,
            turn_cost: self.turn_cost,
            costs: self.map.has_prices(),
            headings: self.headings,
            reverse_cost: self.reverse_cost,
            footprint: self.footprint.clone(),
            steps,
        };
        if let Some(file) = files.optional_input(&self.queries)? {
            let report = console.stream(|stream| {
                let print = |drives: Vec<_>| {
                    stream.print(|out| self.write_batch(out, loaded.map(), &drives, console))
                };
                loaded.drives(&Queries::File(file), &robot, console, print)
            })?;
            console.print_stats(&report.algorithm);
            return Ok(Status::Answered);
        }
        let from = locations(&self.from, &mut files)?;
        let request = DriveRequest { from, to: locations(&self.to, &mut files)?, robot };
        let is_array =
            |path: &PathBuf| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("npy"));
        if self.output.iter().any(is_array) {
            return self.cost_to_go(&loaded, &request, files, console);
        }
        let outputs = files.add_outputs(&self.output, &[Way::EXTENSIONS, &["npy"]].concat())?;
        check_formats(&outputs, loaded.map(), Way::check)?;
        let report = loaded.drive(&request, console)?;

        let BestPath { prepared, starts, goals, best, .. } = report.value;
        let map = &prepared.map;
        let footprint =
            self.footprint.as_ref().map(|footprint| footprint.in_cells(map)).transpose()?;
        let way =
            drive_geometry(map, best.as_ref()).between(starts, goals).with_footprint(footprint);
        files.export(&way, &outputs)?;
        let text = |out: &mut dyn Write| {
            let Some(drive) = &best else { return writeln!(out, "no way") };
            if let Some(screen) = console.screen() {
                out.write_all(Track::new(&way).on_screen(&screen).as_bytes())?;
            }
            write!(out, "cost {}", drive.cost)?;
            if let Some(metres) = way.metres().filter(|_| map.is_measured()) {
                write!(out, " ({metres} m driven)")?;
            }
            let ((row, col), heading) = drive.poses[0];
            writeln!(out, "\nfrom {row},{col},{heading}: {}", drive_plan(drive).join(", "))
        };
        console.answer(&report.algorithm, || drive_json(map, best.as_ref(), true), text)?;
        Ok(Status::of(&best))
    }

    fn cost_to_go(
        &self,
        loaded: &LoadedMap,
        request: &DriveRequest,
        mut files: Files,
        console: &Console,
    ) -> Result<Status> {
        if request.from.is_some() {
            let help = "leave out `--from`, or draw the plan as .png or .svg";
            return Err(Error::new("a .npy file holds the cost to go from every pose").help(help));
        }
        let outputs = files.add_outputs(&self.output, &["npy"])?;
        let report = loaded.cost_to_go(&request.to, &request.robot, console)?;
        let grid = &loaded.map().grid;
        let shape = [grid.rows(), grid.cols(), request.robot.headings()];
        let costs = &report.value;
        write_all(&outputs, |out| array::write_npy(out, std::iter::once(Ok(costs)), &shape))?;
        let summary = || cost_to_go_json(costs, shape);
        console.answer(&report.algorithm, summary, |_| Ok(()))?;
        Ok(Status::Answered)
    }

    fn write_batch(
        &self,
        out: &mut dyn Write,
        map: &MapView,
        drives: &[Option<Trip>],
        console: &Console,
    ) -> io::Result<()> {
        for drive in drives.iter().map(Option::as_ref) {
            if console.json {
                json::write_line(out, &drive_json(map, drive, self.paths))?;
                continue;
            }
            write_cost(out, drive.map(|drive| drive.cost))?;
            match drive {
                Some(drive) if self.paths => writeln!(out, " {}", drive_plan(drive).join(", "))?,
                _ => writeln!(out)?,
            }
        }
        Ok(())
    }
}
