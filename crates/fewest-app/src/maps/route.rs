//! Requests for shortest routes, and their reports.

use std::sync::Arc;

use fewest::grid::{Cell, Distance, Grid, Moves, Route, Router};
use fewest_io::map::MapView;
use fewest_io::queries::Batch;
use fewest_io::way::Way;
use fewest_io::{Error, Result, Setting, json};
use serde_json::{Value, json};

use super::loaded::{BestPath, LoadedMap};
use super::location::{Locations, Queries};
use super::prepared::{PreparedMap, plain_lattice};
use super::run::{Answers, BatchSink, answer_in_chunks, on_map};
use super::steps::{MoveChoice, StepOptions};
use super::water::on_each_side;
use crate::context::{Context, Report};

/// A route from any start to any goal.
pub struct RouteRequest {
    pub from: Locations<Cell>,
    pub to: Locations<Cell>,
    pub steps: StepOptions,
    pub options: RouteOptions,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct RouteOptions {
    pub smooth: bool,
    /// Whether a route to a goal that cannot be reached ends as near it as it can.
    pub closest: bool,
}

/// Queries that have been read, and are ready to be answered.
pub struct RouteBatch {
    pub prepared: Arc<PreparedMap>,
    pub queries: Batch<Cell>,
    pub(super) water: Option<Arc<PreparedMap>>,
    pub(super) options: RouteOptions,
}

impl LoadedMap {
    pub fn route(
        &self,
        request: &RouteRequest,
        context: &impl Context,
    ) -> Result<Report<BestPath<Route>>> {
        let RouteRequest { from, to, steps, options } = request;
        let mut prepared = self.prepare(steps, context)?;
        let starts = prepared.endpoints(from, Setting::From, context)?.all;
        let goals = match options.closest {
            true => prepared.endpoints_or_walls(to.as_deref(), Setting::To, context)?.all,
            false => prepared.endpoints(to, Setting::To, context)?.all,
        };
        if let Some(water) = self.water_under(&starts)? {
            prepared = water.prepare(steps, context)?;
        }
        let (router, grid) = (prepared.router.clone().watch(context.watch()), &prepared.map.grid);
        let mut open_goals = goals.clone();
        open_goals.retain(|&goal| !options.closest || grid.is_free(goal));
        let mut best = match prepared.goals_to_search(&starts, &open_goals)? {
            Some(open) if !open.is_empty() || goals.is_empty() => {
                on_map(context, grid, || router.nearest(&starts, &open))??
            }
            _ => None,
        };
        let is_closest = best.is_none() && options.closest && !starts.is_empty();
        if is_closest {
            best = on_map(context, grid, || prepared.closest_route(&starts, &goals, context))??;
        }
        if options.smooth {
            best = best.map(|route| prepared.smooth(&route)).transpose()?;
        }
        context.declined(&router.declined());
        Ok(Report::new(BestPath { prepared, starts, goals, best, is_closest }, &router.engine()))
    }

    pub fn route_batch(
        &self,
        queries: &Queries<Cell>,
        steps: &StepOptions,
        options: RouteOptions,
        context: &impl Context,
    ) -> Result<RouteBatch> {
        let mut prepared = self.prepare(steps, context)?;
        let mut queries = prepared.read_batch(queries, MapView::route_queries, context)?;
        let mut steps = steps.clone();
        if queries.published.is_some() && steps.moves.is_none() {
            steps.moves = Some(MoveChoice::Named(Moves::Octile.into()));
            prepared = self.prepare(&steps, context)?;
        }
        let blocked = |from, to| {
            Ok(prepared.why_blocked(from).or(prepared.why_blocked(to).filter(|_| !options.closest)))
        };
        prepared.settle_batch(&mut queries, blocked, context)?;
        let water = self.water.as_ref().map(|water| water.prepare(&steps, context)).transpose()?;
        Ok(RouteBatch { prepared, queries, water, options })
    }
}

impl PreparedMap {
    fn smooth(&self, route: &Route) -> Result<Route> {
        let has_body = self.map.geometry.has_thick_walls;
        self.router
            .smooth(route, has_body)
            .map_err(|error| Error::from(error).in_option(Setting::Smooth))
    }

    /// The route to the reachable cell that is nearest a goal in a straight line. On a tie it is
    /// the cheapest.
    fn closest_route(
        &self,
        starts: &[Cell],
        goals: &[Cell],
        context: &impl Context,
    ) -> Result<Option<Route>> {
        let (map, cols) = (&self.map, self.map.grid.cols());
        let field = map.grid.field_from(starts.iter().copied()).lattice(&self.lattice);
        let field = field.watch(context.watch()).compute()?;
        // With the goals as the only walls, a cell's clearance is its distance from them.
        let mut is_other = vec![true; map.grid.rows() * cols];
        goals.iter().for_each(|&(row, col)| is_other[row * cols + col] = false);
        let others = Grid::from_cells(map.grid.rows(), cols, &is_other, |it| it)?;
        let others = map.grid.layers().map_or(Ok(others.clone()), |it| others.in_layers(it))?;
        let sides = map.geometry.spacing.as_deref().unwrap_or(&[1.0]);
        let gaps = others.clearance(&plain_lattice(map).spacing(sides), f64::MAX)?;
        let rank = |(index, &gap): (usize, &f64)| {
            let cell = (index / cols, index % cols);
            // Rounding the gap lets equal ones tie.
            Some(((gap as f32, field.get(cell)?.to_f64()), cell))
        };
        let best = gaps
            .iter()
            .enumerate()
            .filter_map(rank)
            .reduce(|best, next| if next.0 < best.0 { next } else { best });
        let Some((_, end)) = best else { return Ok(None) };
        let goal = if let &[goal] = goals {
            format!("cell {}", map.name(goal))
        } else {
            "the goals".into()
        };
        context.note(
            format!(
                "{goal} cannot be reached, so the route ends at the closest cell, {}",
                map.name(end)
            )
            .into(),
        );
        Ok(self.router.clone().watch(context.watch()).nearest(starts, &[end])?)
    }
}

impl RouteBatch {
    /// Gives `sink` a cheapest route for each query, a chunk at a time.
    pub fn routes(
        &self,
        context: &impl Context,
        mut sink: impl BatchSink<Route>,
    ) -> Result<Report<()>> {
        let mut pairs = self.queries.pairs.iter();
        let finish = |route: Option<Route>, &(from, to): &(Cell, Cell)| {
            let side =
                self.sides().find(|side| side.map.grid.is_free(from)).unwrap_or(&self.prepared);
            let route = match route {
                None if self.options.closest => side.closest_route(&[from], &[to], context)?,
                route => route,
            };
            route
                .map(|route| if self.options.smooth { side.smooth(&route) } else { Ok(route) })
                .transpose()
        };
        self.answer(context, Router::routes, |routes: Vec<Option<Route>>| {
            let finished = routes
                .into_iter()
                .zip(&mut pairs)
                .map(|(route, pair)| pair.as_ref().map_or(Ok(None), |pair| finish(route, pair)));
            sink(finished.collect::<Result<_>>()?)
        })
    }

    /// Like [`routes`](Self::routes), but finds only the costs.
    pub fn costs(
        &self,
        context: &impl Context,
        mut sink: impl BatchSink<Distance>,
    ) -> Result<Report<()>> {
        if self.options == RouteOptions::default() {
            return self.answer(context, Router::costs, sink);
        }
        self.routes(context, |all: Vec<Option<Route>>| {
            sink(all.into_iter().map(|route| Some(route?.cost)).collect())
        })
    }

    /// The label of a query, or else its number from 0.
    pub fn label(&self, number: usize) -> String {
        let label = self.queries.listed.get(number).and_then(|listed| listed.label.clone());
        label.unwrap_or_else(|| number.to_string())
    }

    fn sides(&self) -> impl Iterator<Item = &Arc<PreparedMap>> {
        [&self.prepared].into_iter().chain(&self.water)
    }

    fn answer<T>(
        &self,
        context: &impl Context,
        answer: impl Fn(&Router, &[(Cell, Cell)]) -> Answers<T> + Sync,
        sink: impl BatchSink<T>,
    ) -> Result<Report<()>> {
        let side = |it: &Arc<PreparedMap>| (it.clone(), it.router.clone().watch(context.watch()));
        let sides: Vec<_> = self.sides().map(side).collect();
        answer_in_chunks(
            &self.queries.pairs,
            context,
            |pairs| on_each_side(&sides, pairs, &answer),
            sink,
        )?;
        context.declined(&sides[0].1.declined());
        Ok(Report::new((), &sides[0].1.engine()))
    }
}

impl RouteOptions {
    /// The [`route_json`], with the waypoints of a smoothed route.
    pub fn json(self, map: &MapView, cost: Option<Distance>, path: Option<&[Cell]>) -> Value {
        let mut object = route_json(map, cost, path);
        if let Some(path) = path.filter(|_| self.smooth) {
            object["waypoints"] = json!(Way::route(map, cost, path).waypoints());
        }
        object
    }
}

/// The JSON report of a route. A batch may leave out the `path`.
pub(super) fn route_json(map: &MapView, cost: Option<Distance>, path: Option<&[Cell]>) -> Value {
    let Some(cost) = cost else { return json!({"status": "unreachable"}) };
    let mut object = json!({"status": "found", "cost": json::distance(cost)});
    let way = Way::route(map, Some(cost), path.unwrap_or_default());
    if let Some(metres) = way.metres() {
        object["metres"] = json!(metres);
    }
    if let Some(path) = path {
        object["path"] = path.iter().map(|&cell| map.indices(cell).collect::<Value>()).collect();
        if let Some(positions) = way.positions() {
            object["positions"] = json!(positions);
        }
    }
    object
}
