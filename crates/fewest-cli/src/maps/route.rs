//! `fewest route`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fewest::grid::{Cell, Corners, Distance, Moves, Router};
use fewest_formats::map::Map;
use fewest_formats::picture::Track;
use fewest_formats::queries::{Published, Routes};
use fewest_formats::{Input, json};
use serde_json::{Value, json};

use super::{End, MapArguments, StepArguments, draw, write_cost};
use crate::console::{Console, tell};
use crate::failure::{Result, Status};
use crate::files::Files;

/// What is the shortest way there?
#[derive(clap::Args)]
#[command(
    before_help = "Example: fewest route map.txt --from 0,0 --to 7,12 --moves octile -o route.svg"
)]
pub struct Arguments {
    /// The start: ROW,COL, or x=7,y=3, or on a ROS map 1.5m,-2m [default: the map's S]
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    from: Vec<String>,
    /// The goal; several, or @FILE, mean the nearest [default: the map's G]
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    to: Vec<String>,
    /// Answer a batch: a `ROW COL ROW COL` a line, or a Moving AI .scen
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "output"])]
    queries: Option<PathBuf>,
    /// Give a batch's paths too
    #[arg(long, requires = "queries")]
    paths: bool,
    /// Draw the route: .png or .svg; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    map: MapArguments,
    #[command(flatten)]
    steps: StepArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        let map = self.map.load(self.steps.costs, &mut files)?;
        if let Some(queries) = &self.queries {
            files.reads(queries)?;
            return self.batch(&map, queries, console);
        }
        let starts = End::From.places(&self.from, &map, &mut files, Map::only_cell)?;
        let goals = End::To.places(&self.to, &map, &mut files, Map::only_cell)?;
        let outputs = files.writes(&self.output, &["png", "svg"])?;
        let router = self.router(&map, Moves::Four, console);
        let route = console.map_search(&map.grid, || router.nearest(&starts, &goals))??;

        let (cost, path) = route.as_ref().map(|route| (route.cost, &route.path[..])).unzip();
        let track = || Track::route(&map, path.unwrap_or_default());
        if !outputs.is_empty() {
            draw(&track().or_ends(starts, goals), &outputs)?;
        }
        let text = |out: &mut dyn Write| {
            let (Some(cost), Some(path)) = (cost, path) else { return writeln!(out, "no way") };
            if let Some(screen) = console.screen() {
                out.write_all(track().on_screen(&screen).as_bytes())?;
            }
            write!(out, "cost {cost}")?;
            map.world
                .map_or(Ok(()), |world| write!(out, " ({} m)", world.metres(cost.to_f64())))?;
            write!(out, "\npath")?;
            write_path(out, path)
        };
        console.answer(router.engine(), || object(&map, cost, path), text)?;
        Ok(Status::of(&route))
    }

    fn router(&self, map: &Map, default_moves: Moves, console: &Console) -> Router {
        let router = map.grid.router().moves(self.steps.moves.unwrap_or(default_moves));
        router.cut_corners(self.steps.cut_corners).watch(&console.watch)
    }

    fn batch(&self, map: &Map, queries: &Path, console: &Console) -> Result<Status> {
        let Routes { pairs, published } =
            Input::open(queries)?.parse(|text| map.route_queries(text))?;
        let router = self.router(
            map,
            if published.is_some() { Moves::Octile } else { Moves::Four },
            console,
        );
        let (costs, routes) = if self.paths {
            let routes = console.parallel_search(|| router.routes(&pairs))??;
            (routes.iter().map(|route| Some(route.as_ref()?.cost)).collect(), routes)
        } else {
            (console.parallel_search(|| router.costs(&pairs))??, Vec::new())
        };
        console.print(|out| {
            costs.iter().enumerate().try_for_each(|(place, &cost)| {
                let path = routes.get(place).and_then(|route| Some(&route.as_ref()?.path[..]));
                if console.json {
                    return json::write_line(out, &object(map, cost, path));
                }
                write_cost(out, cost)?;
                write_path(out, path.unwrap_or_default())
            })
        })?;
        console.tell_stats(router.engine());
        let is_as_published = self.steps.moves.is_none_or(|moves| moves == Moves::Octile)
            && self.steps.cut_corners == Corners::No
            && !self.steps.costs
            && map.before_radius.is_none();
        Ok(match published {
            Some(published) if is_as_published => compare(&published, &costs),
            Some(_) => {
                tell(
                    "note",
                    "the scenario's lengths are for plain octile moves, so they were not compared",
                );
                Status::Answered
            }
            None => Status::Answered,
        })
    }
}

fn compare(published: &[Published], costs: &[Option<Distance>]) -> Status {
    let differing: Vec<_> =
        published.iter().zip(costs).filter(|(theirs, ours)| !theirs.agrees(**ours)).collect();
    let spell = |length: Option<f64>| length.map_or("no way".into(), |length| length.to_string());
    for (theirs, ours) in differing.iter().take(5) {
        let ours = spell(ours.map(Distance::to_f64));
        tell(
            "differs",
            format!("line {} says {}, and the answer is {ours}", theirs.line, spell(theirs.length)),
        );
    }
    tell("scenario", format!("{} of {} answers agree", costs.len() - differing.len(), costs.len()));
    if differing.is_empty() { Status::Answered } else { Status::Differs }
}

fn write_path(out: &mut dyn Write, path: &[Cell]) -> io::Result<()> {
    path.iter().try_for_each(|(row, col)| write!(out, " {row},{col}"))?;
    writeln!(out)
}

fn object(map: &Map, cost: Option<Distance>, path: Option<&[Cell]>) -> Value {
    let Some(cost) = cost else { return json!({"status": "unreachable"}) };
    let mut object = json!({"status": "found", "cost": json::distance(cost)});
    if let Some(world) = map.world {
        object["metres"] = json!(world.metres(cost.to_f64()));
    }
    if let Some(path) = path {
        object["path"] = json!(path);
        if let Some(world) = map.world {
            object["positions"] = path.iter().map(|&cell| json!(world.centre(cell))).collect();
        }
    }
    object
}
