//! Requests for a robot's plans, and their reports.

use std::sync::{Arc, PoisonError};

use fewest::grid::{Command, Distances, Stance, Trip, Vehicle};
use fewest_io::map::MapView;
use fewest_io::way::Way;
use fewest_io::{Error, Result, Setting, json};
use serde_json::{Value, json};

use super::loaded::{BestPath, LoadedMap};
use super::location::{Locations, Queries};
use super::prepared::PreparedMap;
use super::robot::RobotOptions;
use super::run::{BatchSink, answer_in_chunks, on_map};
use super::water::on_each_side;
use crate::context::{Context, Report};

/// A plan from any start to any goal.
pub struct DriveRequest {
    pub from: Locations<Stance>,
    pub to: Locations<Stance>,
    pub robot: RobotOptions,
}

impl LoadedMap {
    pub fn drive(
        &self,
        request: &DriveRequest,
        context: &impl Context,
    ) -> Result<Report<BestPath<Trip>>> {
        let (mut prepared, mut vehicle) = self.vehicle(&request.robot, context)?;
        let goals = prepared.endpoints(&request.to, Setting::To, context)?.all;
        let starts = prepared.endpoints(&request.from, Setting::From, context)?.all;
        request.robot.check_headings(starts.iter().chain(&goals))?;
        if let Some(water) = self.water_under(&starts)? {
            (prepared, vehicle) = water.vehicle(&request.robot, context)?;
        }
        let best = match prepared.goals_to_search(&starts, &goals)? {
            None => None,
            Some(goals) => {
                on_map(context, &prepared.map.grid, || vehicle.nearest(&starts, &goals))??
            }
        };
        let cells = |stances: Vec<Stance>| stances.into_iter().map(|stance| stance.cell).collect();
        let result = BestPath {
            prepared,
            starts: cells(starts),
            goals: cells(goals),
            best,
            is_closest: false,
        };
        Ok(Report::new(result, vehicle.engine()))
    }

    /// Gives `sink` a cheapest plan for each query, a chunk at a time.
    pub fn drives(
        &self,
        queries: &Queries<Stance>,
        robot: &RobotOptions,
        context: &impl Context,
        sink: impl BatchSink<Trip>,
    ) -> Result<Report<()>> {
        let (prepared, vehicle) = self.vehicle(robot, context)?;
        let mut batch = prepared.read_batch(queries, MapView::drive_queries, context)?;
        robot.check_headings(batch.pairs.iter().flatten().flat_map(|(from, to)| [from, to]))?;
        let engine = vehicle.engine();
        let mut sides = vec![(prepared, vehicle)];
        sides.extend(self.water.as_ref().map(|water| water.vehicle(robot, context)).transpose()?);
        let prepared = &sides[0].0;
        let why_blocked = |end: Stance| {
            let fits = sides.iter().map(|side| side.1.fits(end)).collect::<Result<Vec<_>, _>>()?;
            let misfit = || format!("the robot does not fit at {}", prepared.map.name(end.cell));
            Ok::<_, Error>(
                (!fits.contains(&true))
                    .then(|| prepared.why_blocked(end.cell).unwrap_or_else(misfit)),
            )
        };
        prepared.settle_batch(
            &mut batch,
            |from, to| Ok(why_blocked(from)?.or(why_blocked(to)?)),
            context,
        )?;
        let answer = |pairs: &[_]| on_each_side(&sides, pairs, Vehicle::drives);
        answer_in_chunks(&batch.pairs, context, answer, sink)?;
        Ok(Report::new((), engine))
    }

    /// Computes the cost from every pose to the nearest of `to`.
    pub fn cost_to_go(
        &self,
        to: &Locations<Stance>,
        robot: &RobotOptions,
        context: &impl Context,
    ) -> Result<Report<Distances>> {
        let (prepared, mut vehicle) = self.vehicle(robot, context)?;
        let goals = prepared.endpoints(to, Setting::To, context)?.all;
        if let Some(water) = self.water_under(&goals)? {
            (_, vehicle) = water.vehicle(robot, context)?;
        }
        robot.check_headings(&goals)?;
        let costs = on_map(context, &prepared.map.grid, || vehicle.cost_to_go(&goals))??;
        Ok(Report::new(costs, vehicle.engine()))
    }

    /// Completes the body of `robot` from the map's default body.
    pub fn with_default_body(&self, robot: &RobotOptions) -> RobotOptions {
        let mut robot = robot.clone();
        robot.steps.body = robot.steps.body.or(self.body());
        robot
    }

    /// Prepares the map and builds the vehicle. The last vehicle is cached, since it has worked out
    /// where its footprint fits.
    fn vehicle(
        &self,
        robot: &RobotOptions,
        context: &impl Context,
    ) -> Result<(Arc<PreparedMap>, Vehicle)> {
        if self.map().axes() == 3 {
            return Err(Error::new("a robot drives on a flat map, and this is a volume")
                .help("save one layer of it"));
        }
        let robot = &self.with_default_body(robot);
        let prepared = self.prepare(&robot.map_steps(), context)?;
        let mut last = prepared.last_vehicle.lock().unwrap_or_else(PoisonError::into_inner);
        let vehicle = match &*last {
            Some((known, vehicle)) if known == robot => vehicle.clone(),
            _ => {
                let vehicle = robot.vehicle(&prepared.map, prepared.robot.clone())?;
                *last = Some((robot.clone(), vehicle.clone()));
                vehicle
            }
        };
        drop(last);
        Ok((prepared, vehicle.watch(context.watch())))
    }
}

/// The commands of a drive, as they are printed.
pub fn drive_plan(drive: &Trip) -> Vec<String> {
    drive.commands.iter().map(Command::to_string).collect()
}

/// The geometry of a drive, for measuring and drawing it.
pub fn drive_geometry<'a>(map: &'a MapView, drive: Option<&Trip>) -> Way<'a> {
    Way::drive(map, drive.map(|drive| drive.cost), drive.map_or(&[], |drive| &drive.poses))
}

/// The JSON report of a drive. A batch may leave out the plan.
pub fn drive_json(map: &MapView, drive: Option<&Trip>, with_plan: bool) -> Value {
    let Some(drive) = drive else { return json!({"status": "unreachable"}) };
    let mut object = json!({"status": "found", "cost": json::distance(drive.cost)});
    let way = drive_geometry(map, Some(drive));
    if let Some(metres) = way.metres() {
        object["metres"] = json!(metres);
    }
    if with_plan {
        object["plan"] = json!(drive_plan(drive));
        object["poses"] = drive
            .poses
            .iter()
            .map(|((row, col), heading)| json!([row, col, heading.to_string()]))
            .collect();
        if let Some(positions) = way.positions() {
            object["positions"] = json!(positions);
        }
    }
    object
}

/// The JSON report of the costs from every pose, whose array has this `shape`.
pub fn cost_to_go_json(costs: &Distances, [rows, cols, headings]: [usize; 3]) -> Value {
    let reached = || (0..rows * cols * headings).filter_map(|index| costs.get(index));
    let max = reached().max_by(|one, other| one.to_f64().total_cmp(&other.to_f64()));
    json!({
        "status": "complete", "rows": rows, "cols": cols, "reached": reached().count(),
        "max": max.map(json::distance),
    })
}
