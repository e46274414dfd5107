//! `fewest drive`.

use std::io::Write;
use std::path::{Path, PathBuf};

use fewest::grid::{Command, Distance, Drive, Pose, Robot};
use fewest_formats::map::Map;
use fewest_formats::picture::Track;
use fewest_formats::text::{Number, whole};
use fewest_formats::{Input, array, json};
use serde_json::{Value, json};

use super::{End, MapArguments, draw, write_cost};
use crate::console::Console;
use crate::failure::{Result, Status, usage};
use crate::files::{Files, write_all};

/// Which commands take a robot there?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest drive map.txt --from 3,7,E --to 40,2,N --turn-cost 2")]
pub struct Arguments {
    /// The start: ROW,COL,HEADING, or ROW,COL for any heading; N is up [default: the map's S]
    #[arg(long, value_name = "POSE", allow_hyphen_values = true)]
    from: Vec<String>,
    /// The goal; several, or @FILE, mean the nearest [default: the map's G]
    #[arg(long, value_name = "POSE", allow_hyphen_values = true)]
    to: Vec<String>,
    /// Answer a batch: a `ROW COL HEADING ROW COL HEADING` a line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "output"])]
    queries: Option<PathBuf>,
    /// Give a batch's plans too
    #[arg(long, requires = "queries")]
    paths: bool,
    /// Draw the plan (.png, .svg), or with --to alone write the cost to go from every pose (.npy)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The most cells in one `go`, or `any`
    #[arg(long, value_name = "K", default_value = "3", value_parser = stride, allow_hyphen_values = true, help_heading = "The robot")]
    stride: usize,
    /// The cost of a `go` of any length
    #[arg(long, value_name = "COST", default_value = "1", value_parser = cost, allow_hyphen_values = true, help_heading = "The robot")]
    go_cost: Distance,
    /// What each cell adds to the cost of a `go`
    #[arg(long, value_name = "COST", default_value = "0", value_parser = cost, allow_hyphen_values = true, help_heading = "The robot")]
    cell_cost: Distance,
    /// The cost of `left` or `right`
    #[arg(long, value_name = "COST", default_value = "1", value_parser = cost, allow_hyphen_values = true, help_heading = "The robot")]
    turn_cost: Distance,
    #[command(flatten)]
    map: MapArguments,
}

fn stride(text: &str) -> fewest_formats::Result<usize> {
    if text.eq_ignore_ascii_case("any") {
        Ok(usize::MAX)
    } else {
        whole(text, "the stride", 1..=usize::MAX)
    }
}

fn cost(text: &str) -> fewest_formats::Result<Distance> {
    Number::amount(text).map(Distance::from)
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let map = self.map.load(false, &mut files)?;
        let robot = map.grid.robot().stride(self.stride).watch(&console.watch);
        let robot = robot.go_cost(self.go_cost).cell_cost(self.cell_cost).turn_cost(self.turn_cost);
        if let Some(queries) = &self.queries {
            files.reads(queries)?;
            return self.batch(&map, &robot, queries, console);
        }
        let goals = End::To.places(&self.to, &map, &mut files, Map::pose)?;
        if self
            .output
            .iter()
            .any(|path| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("npy")))
        {
            return self.table(&map, &robot, &goals, files, console);
        }
        let starts = End::From.places(&self.from, &map, &mut files, Map::pose)?;
        let outputs = files.writes(&self.output, &["png", "svg", "npy"])?;
        let drive = console.search(|| robot.nearest(&starts, &goals))?;

        let track = Track::drive(&map, drive.as_ref().map_or(&[], |drive| &drive.poses));
        let track =
            track.or_ends(starts.iter().map(|pose| pose.cell), goals.iter().map(|pose| pose.cell));
        draw(&track, &outputs)?;
        let text = |out: &mut dyn Write| {
            let Some(drive) = &drive else { return writeln!(out, "no way") };
            if let Some(screen) = console.screen() {
                out.write_all(track.on_screen(&screen).as_bytes())?;
            }
            let ((row, col), heading) = drive.poses[0];
            write!(out, "cost {}", drive.cost)?;
            metres(&map, drive).map_or(Ok(()), |metres| write!(out, " ({metres} m driven)"))?;
            writeln!(out, "\nfrom {row},{col},{heading}: {}", plan(drive).join(", "))
        };
        console.answer(robot.engine(), || object(&map, drive.as_ref(), true), text)?;
        Ok(Status::of(&drive))
    }

    fn table(
        &self,
        map: &Map,
        robot: &Robot,
        goals: &[Pose],
        mut files: Files,
        console: &Console,
    ) -> Result<Status> {
        if !self.from.is_empty() {
            return usage(
                "a .npy file holds the cost to go from every pose",
                "leave out `--from`, or draw the plan as .png or .svg",
            );
        }
        let outputs = files.writes(&self.output, &["npy"])?;
        let table = console.search(|| robot.cost_to_go(goals))?;
        let (rows, cols) = (map.grid.rows(), map.grid.cols());
        write_all(&outputs, |_, _, out| {
            array::write_npy(out, std::iter::once(Ok(&table)), &[rows, cols, 4])
        })?;
        let summary = || {
            let costs = || (0..4 * rows * cols).filter_map(|index| table.get(index));
            let max = costs().max_by(|one, other| one.to_f64().total_cmp(&other.to_f64()));
            json!({"status": "complete", "rows": rows, "cols": cols, "reached": costs().count(), "max": max.map(json::distance)})
        };
        console.answer(robot.engine(), summary, |_| Ok(()))?;
        Ok(Status::Answered)
    }

    fn batch(&self, map: &Map, robot: &Robot, queries: &Path, console: &Console) -> Result<Status> {
        let pairs = Input::open(queries)?.parse(|text| map.drive_queries(text))?;
        let drives = console.parallel_search(|| robot.drives(&pairs))??;
        console.print(|out| {
            drives.iter().map(Option::as_ref).try_for_each(|drive| {
                if console.json {
                    return json::write_line(out, &object(map, drive, self.paths));
                }
                write_cost(out, drive.map(|drive| drive.cost))?;
                match drive.filter(|_| self.paths) {
                    Some(drive) => writeln!(out, " {}", plan(drive).join(", ")),
                    None => writeln!(out),
                }
            })
        })?;
        console.tell_stats(robot.engine());
        Ok(Status::Answered)
    }
}

fn plan(drive: &Drive) -> Vec<String> {
    drive.commands.iter().map(Command::to_string).collect()
}

fn metres(map: &Map, drive: &Drive) -> Option<f64> {
    let cells = drive
        .commands
        .iter()
        .map(|command| if let Command::Go(cells) = command { *cells } else { 0 });
    Some(map.world?.metres(cells.sum::<usize>() as f64))
}

fn object(map: &Map, drive: Option<&Drive>, with_plan: bool) -> Value {
    let Some(drive) = drive else { return json!({"status": "unreachable"}) };
    let mut object = json!({"status": "found", "cost": json::distance(drive.cost)});
    if let Some(metres) = metres(map, drive) {
        object["metres"] = json!(metres);
    }
    if with_plan {
        object["plan"] = json!(plan(drive));
        object["poses"] = drive
            .poses
            .iter()
            .map(|((row, col), heading)| json!([row, col, heading.to_string()]))
            .collect();
        if let Some(world) = map.world {
            object["positions"] =
                drive.poses.iter().map(|pose| json!(world.centre(pose.0))).collect();
        }
    }
    object
}
