//! A map and its queries.

use std::path::PathBuf;
use std::sync::Arc;

use fewest::grid::{Cell, Distance, Distances, Grid, Neighbourhood, Route, Trip};
use fewest_app::Report;
use fewest_app::maps::{
    BatchSink, Body, DriveRequest, FieldRequest, Layer, LoadedMap, Location, MatrixRequest,
    MoveChoice, RouteOptions, RouteRequest, Spacing, StepOptions,
};
use fewest_io::map::{self, volume};
use fewest_io::output::is_same_file;
use fewest_io::text::heading;
use fewest_io::way::Way;
use fewest_io::{Encoding, Error, Input, Setting, Spelling};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arguments::{self, Any, LocationList, Parts, amount, length, locations};
use crate::arrays::{self, Cells, Cost};
use crate::call::{self, Call, ONE_THREAD};
use crate::failure::Result;
use crate::field::Field;
use crate::metadata::{self, Georeference, Marks};
use crate::options::{self, Keywords};

type Ends<'py> = Option<LocationList<'py>>;
/// `spacing`, `origin`, `transform` and `crs`.
type Placement<'py> = (Option<Any<'py>>, Option<(f64, f64)>, Option<[f64; 6]>, Option<String>);
/// A path's cost, its cells, a robot's heading at each, and the keywords that it was found with.
type FoundPath<'py> = (Any<'py>, Vec<Cell>, Option<Vec<String>>, Keywords<'py>);
/// A path's length in metres, its positions, its waypoints and the lines between those.
type Measures = (Option<f64>, Option<Line>, Vec<[f64; 3]>, Vec<Line>);
type Line = Vec<(f64, f64)>;
type Numbers<'py> = (Bound<'py, PyArray1<f64>>, Vec<(usize, u64)>);
type Pose = (usize, usize, String);

#[pyclass(frozen, module = "fewest._native")]
pub struct Map {
    loaded: LoadedMap,
    /// The encoding of the map's file, and of files of queries on it.
    encoding: Encoding,
    /// The files that it was read from, which no picture may overwrite.
    inputs: Vec<PathBuf>,
}

#[derive(FromPyObject)]
enum Text {
    Bytes(pyo3::pybacked::PyBackedBytes),
    File(PathBuf),
    Rows(Vec<String>),
}

#[pymethods]
impl Map {
    #[staticmethod]
    fn check_size(shape: Vec<usize>) -> Result<usize> {
        match shape[..] {
            [layers, rows, cols] => Ok(volume::check_size([layers, rows, cols])?),
            _ => Ok(Grid::check_size(shape[0], shape[1])?),
        }
    }

    #[staticmethod]
    fn from_array<'py>(
        values: Any<'py>,
        kind: &str,
        mask: Option<PyReadonlyArray2<'py, u8>>,
        layers: Option<usize>,
        reading: Keywords,
    ) -> Result<Self> {
        let (options, _) = options::reading(&reading)?;
        Self::new(
            reading.py(),
            Cells { values, mask, layers, options }.read(kind)?,
            Encoding::default(),
        )
    }

    #[staticmethod]
    fn read(py: Python, text: Text, reading: Keywords) -> Result<Self> {
        let (options, _) = options::reading(&reading)?;
        let map = py.detach(|| match &text {
            Text::Bytes(bytes) => {
                map::Map::read(Input::from_bytes("the map", &bytes[..]), &options)
            }
            Text::File(path) => map::Map::read(Input::open(path)?, &options),
            Text::Rows(rows) => map::Map::from_rows(rows, &options),
        });
        let mut read = Self::new(py, map?, options.encoding)?;
        if let Text::File(path) = &text {
            let paths = std::iter::once(path).chain(&read.loaded.map().source.other_files);
            read.inputs = paths.filter_map(|path| std::path::absolute(path).ok()).collect();
        }
        Ok(read)
    }

    fn with_body(&self, py: Python, body: Keywords) -> Result<Self> {
        self.changed(py, options::reading(&body)?.1, |_| Ok(()))
    }

    fn placed(&self, py: Python, placing: Placement) -> Result<Self> {
        let (spacing, origin, transform, crs) = placing;
        let sides = match spacing.as_ref().map(options::spacing).transpose()? {
            Some(Spacing::Sides(sides)) => Some(sides),
            _ => None,
        };
        self.changed(py, self.loaded.body(), |map| {
            map.place_by_hand(sides, origin, transform, crs.as_deref())
        })
    }

    fn place(&self) -> Georeference {
        metadata::georeference(self.source())
    }

    fn marks(&self) -> Marks {
        metadata::marks(self.source())
    }

    /// Copies this map with the georeference of another, and optionally its marks.
    fn like(&self, py: Python, place: Georeference, marks: Option<Marks>) -> Result<Self> {
        self.changed(py, self.loaded.body(), |map| {
            metadata::set_georeference(map, place)?;
            if let Some(marks) = marks {
                metadata::set_marks(map, marks);
            }
            Ok(())
        })
    }

    /// A Moving AI map's water, if it has any.
    fn water<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyArray1<bool>>>> {
        let Some(water) = &self.source().across_shore else { return Ok(None) };
        Ok(Some(arrays::each_cell(water, |cell| [water.is_free(cell)])?.into_pyarray(py)))
    }

    /// This map, with water at the free cells of `water`.
    fn with_water(&self, py: Python, water: &Self) -> Result<Self> {
        self.changed(py, self.loaded.body(), |map| {
            map.across_shore = Some(water.grid().clone());
            Ok(())
        })
    }

    /// This map as a volume, if it could be one and `steps` need that.
    fn as_volume(&self, py: Python, steps: Keywords) -> Result<Option<Self>> {
        if !self.source().could_be_volume() || !options::steps(&steps)?.needs_volume() {
            return Ok(None);
        }
        let Some(volume) = self.source().as_volume()? else { return Ok(None) };
        self.with_source(py, self.loaded.body(), volume).map(Some)
    }

    /// Reads the raster for the option `name`, as floats and the exact values of any that round.
    fn layer<'py>(&self, py: Python<'py>, name: &str, path: PathBuf) -> Result<Numbers<'py>> {
        let setting = match name {
            "starts" => Setting::Starts,
            "elevation" => Setting::Elevation,
            _ => Setting::Labels,
        };
        let read = |call: &Call| Layer::File(path).read(self.loaded.map(), setting, call);
        let raster = call::run(py, ONE_THREAD, self.encoding, read)?;
        Ok((Arc::unwrap_or_clone(raster.values).into_pyarray(py), raster.large))
    }

    /// The offsets and lengths in a file of moves.
    fn moves(&self, py: Python, path: PathBuf) -> Result<Vec<(Vec<i32>, Cost)>> {
        let map = self.loaded.map();
        let steps = StepOptions { moves: Some(MoveChoice::File(path)), ..StepOptions::default() };
        let listed =
            call::run(py, ONE_THREAD, self.encoding, |call| steps.neighbourhood(map, call))?;
        let Some(Neighbourhood::Custom(steps)) = listed else { return Ok(Vec::new()) };
        Ok(steps
            .iter()
            .map(|step| (step.offset[3 - map.axes()..].into(), step.length.into()))
            .collect())
    }

    fn was_read_from(&self, path: PathBuf) -> bool {
        self.inputs.first().is_some_and(|own| is_same_file(own, &path))
    }

    fn shape(&self) -> Vec<usize> {
        self.grid().shape()[3 - self.loaded.map().axes()..].into()
    }

    fn has_prices(&self) -> bool {
        self.loaded.map().has_prices
    }

    fn resolution(&self) -> Option<f64> {
        self.source().world.as_ref()?.resolution()
    }

    fn transform(&self) -> Option<(f64, f64, f64, f64, f64, f64)> {
        let world = self.source().world.as_ref()?;
        Some((world.step.0, 0.0, world.corner().0, 0.0, world.step.1, world.corner().1))
    }

    fn position(&self, cell: Cell) -> Option<(f64, f64)> {
        Some(self.source().world.as_ref()?.centre(cell))
    }

    fn cell(&self, py: Python, parts: Parts, may_be_wall: bool) -> Result<Cell> {
        let location = arguments::location(&parts, self.grid());
        call::run(py, ONE_THREAD, self.encoding, |call| {
            self.loaded.cell(&location, may_be_wall, call)
        })
    }

    /// The cells of some points, which may be walls.
    fn cells(&self, py: Python, points: LocationList) -> Result<Vec<Cell>> {
        let points: Vec<Location<Cell>> = locations(Some(points), self.grid())?.unwrap_or_default();
        let prepare = |call: &Call| self.loaded.prepare(&StepOptions::default(), call);
        let prepared = call::run_quietly(py, self.encoding, prepare)?;
        call::run(py, ONE_THREAD, self.encoding, |call| prepared.cells(&points, call))
    }

    /// The cell that holds each row's x and y.
    fn cells_at(&self, positions: PyReadonlyArray2<f64>) -> Result<Vec<Cell>> {
        let no_place = || Error::new("only a ROS map or a placed raster has positions");
        let world = self.source().world.as_ref().ok_or_else(no_place)?;
        let positions = positions.as_slice().map_err(PyErr::from)?.as_chunks().0.iter().enumerate();
        let cell = |(row, &[x, y]): (usize, &[f64; 2])| {
            Ok(world.cell((x, y)).map_err(|it| it.because(format!("row {row}")))?)
        };
        positions.map(cell).collect()
    }

    fn crs(&self) -> Option<String> {
        let crs = &self.source().world.as_ref()?.crs;
        crs.epsg.map(|code| format!("EPSG:{code}")).or_else(|| crs.prj())
    }

    /// Whether each cell is free. With `as_read`, the body is not applied.
    fn free<'py>(&self, py: Python<'py>, as_read: bool) -> Result<Bound<'py, PyArray1<bool>>> {
        let grid = if as_read { self.loaded.map().without_body() } else { self.grid() };
        Ok(arrays::each_cell(grid, |cell| [grid.is_free(cell)])?.into_pyarray(py))
    }

    fn listed_walls<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyArray1<bool>>> {
        let is_listed = |cell| [self.source().is_listed_wall(cell)];
        Ok(arrays::each_cell(self.grid(), is_listed)?.into_pyarray(py))
    }

    fn prices<'py>(&self, py: Python<'py>, as_read: bool) -> Result<Bound<'py, PyAny>> {
        let grid = if as_read { self.loaded.map().without_body() } else { self.grid() };
        let first = (0..grid.rows())
            .find_map(|row| (0..grid.cols()).find_map(|col| grid.price((row, col))));
        if matches!(first, Some(Distance::Real(_))) {
            let prices =
                arrays::each_cell(grid, |cell| [grid.price(cell).map_or(0.0, Distance::to_f64)])?;
            return Ok(arrays::array(py, Distances::F64(prices)));
        }
        let whole =
            |cell| [if let Some(Distance::Whole(price)) = grid.price(cell) { price } else { 0 }];
        Ok(arrays::each_cell(grid, whole)?.into_pyarray(py).into_any())
    }

    fn field(
        &self,
        ends: (Ends, Ends),
        layers: [Any; 2],
        steps: Keywords,
        amounts: [Any; 2],
        flags: [bool; 2],
    ) -> Result<Field> {
        let ((sources, to), [labels, starts], [within, flee], [corridor, verify]) =
            (ends, layers, amounts, flags);
        let request = FieldRequest {
            from: locations(sources, self.grid())?,
            to: locations(to, self.grid())?,
            labels: options::layer(&labels)?,
            starts: options::layer(&starts)?,
            steps: options::steps(&steps)?,
            within: length(&within, Setting::Within)?,
            flee: options::factor(&flee, Setting::Flee)?,
            corridor,
            verify,
        };
        let field = self.run(steps.py(), ONE_THREAD, |call| self.loaded.field(&request, call))?;
        Ok(Field::new(field, self.inputs.clone()))
    }

    fn route(
        &self,
        starts: Ends,
        goals: Ends,
        steps: Keywords,
        flags: [bool; 2],
    ) -> Result<Option<RouteParts>> {
        let (from, to) = (locations(starts, self.grid())?, locations(goals, self.grid())?);
        let request = RouteRequest {
            from,
            to,
            steps: options::steps(&steps)?,
            options: route_options(flags),
        };
        let result = self.run(steps.py(), ONE_THREAD, |call| self.loaded.route(&request, call))?;
        Ok(result.best.map(route_parts))
    }

    fn matrix<'py>(
        &self,
        sources: Ends,
        targets: Ends,
        steps: Keywords<'py>,
        threads: Option<i128>,
    ) -> Result<(Any<'py>, [usize; 2])> {
        let (from, to) = (locations(sources, self.grid())?, locations(targets, self.grid())?);
        let request =
            MatrixRequest { from, to, steps: options::steps(&steps)?, needs_paths: false };
        let matrix = self.run(steps.py(), threads, |call| self.loaded.matrix(&request, call))?;
        let shape = matrix.shape();
        Ok((arrays::array(steps.py(), matrix.costs), shape))
    }

    fn routes(
        &self,
        queries: Any,
        steps: Keywords,
        flags: [bool; 2],
        threads: Option<i128>,
    ) -> Result<Vec<Option<RouteParts>>> {
        let (py, queries, steps) =
            (steps.py(), arguments::queries(&queries, self.grid())?, options::steps(&steps)?);
        let mut all = Vec::new();
        self.run(py, threads, |call| {
            self.loaded
                .route_batch(&queries, &steps, route_options(flags), call)?
                .routes(call, collect_into(&mut all, route_parts))
        })?;
        Ok(all)
    }

    fn route_costs(
        &self,
        queries: Any,
        steps: Keywords,
        flags: [bool; 2],
        threads: Option<i128>,
    ) -> Result<Vec<Option<Cost>>> {
        let (py, queries, steps) =
            (steps.py(), arguments::queries(&queries, self.grid())?, options::steps(&steps)?);
        let mut all = Vec::new();
        self.run(py, threads, |call| {
            self.loaded
                .route_batch(&queries, &steps, route_options(flags), call)?
                .costs(call, collect_into(&mut all, Cost::from))
        })?;
        Ok(all)
    }

    fn drive(&self, starts: Ends, goals: Ends, robot: Keywords) -> Result<Option<DriveParts>> {
        let (from, to) = (locations(starts, self.grid())?, locations(goals, self.grid())?);
        let request = DriveRequest { from, to, robot: options::robot(&robot)? };
        let result = self.run(robot.py(), ONE_THREAD, |call| self.loaded.drive(&request, call))?;
        Ok(result.best.map(drive_parts))
    }

    fn drives(
        &self,
        queries: Any,
        robot: Keywords,
        threads: Option<i128>,
    ) -> Result<Vec<Option<DriveParts>>> {
        let (py, queries, robot) =
            (robot.py(), arguments::queries(&queries, self.grid())?, options::robot(&robot)?);
        let mut all = Vec::new();
        self.run(py, threads, |call| {
            self.loaded.drives(&queries, &robot, call, collect_into(&mut all, drive_parts))
        })?;
        Ok(all)
    }

    fn cost_to_go<'py>(&self, py: Python<'py>, goals: Ends, robot: Keywords) -> Result<Any<'py>> {
        let (goals, robot) = (locations(goals, self.grid())?, options::robot(&robot)?);
        let costs =
            self.run(py, ONE_THREAD, |call| self.loaded.cost_to_go(&goals, &robot, call))?;
        Ok(arrays::array(py, costs))
    }

    fn measure(&self, found: FoundPath) -> Result<Measures> {
        self.with_geometry(found, |way| {
            Ok((way.metres(), way.positions(), way.waypoints(), way.lines()))
        })
    }

    /// Draws the map with a path on it.
    fn draw(&self, found: FoundPath, path: Option<PathBuf>) -> Result<Vec<u8>> {
        let py = found.0.py();
        self.with_geometry(found, |way| call::export(py, path, &self.inputs, || way))
    }
}

impl Map {
    fn new(py: Python, map: map::Map, encoding: Encoding) -> Result<Self> {
        call::warn(py, &map.notes, Spelling::Python)?;
        Ok(Self { loaded: LoadedMap::new(map, Body::default())?, encoding, inputs: Vec::new() })
    }

    /// Copies this map with `body`, after applying `change`.
    fn changed(
        &self,
        py: Python,
        body: Body,
        change: impl FnOnce(&mut map::Map) -> fewest_io::Result<()>,
    ) -> Result<Self> {
        let mut map = map::Map::clone(self.source());
        change(&mut map)?;
        self.with_source(py, body, map)
    }

    fn with_source(&self, py: Python, body: Body, map: map::Map) -> Result<Self> {
        let loaded = py.detach(|| LoadedMap::new(map, body))?;
        call::warn(py, loaded.notes(), Spelling::Python)?;
        Ok(Self { loaded, encoding: self.encoding, inputs: self.inputs.clone() })
    }

    fn source(&self) -> &map::Map {
        &self.loaded.map().source
    }

    fn grid(&self) -> &Grid {
        &self.loaded.map().grid
    }

    fn with_geometry<T>(
        &self,
        (cost, cells, headings, keywords): FoundPath,
        work: impl FnOnce(Way) -> Result<T>,
    ) -> Result<T> {
        let robot = headings.as_ref().map(|_| options::robot(&keywords)).transpose()?;
        let robot = robot.map(|robot| self.loaded.with_default_body(&robot));
        let steps = robot
            .as_ref()
            .map_or_else(|| options::steps(&keywords), |robot| Ok(robot.map_steps()))?;
        let prepared =
            call::run_quietly(cost.py(), self.encoding, |call| self.loaded.prepare(&steps, call))?;
        let map = &prepared.map;
        cells.iter().try_for_each(|&cell| map.grid.check(cell))?;
        let cost = amount(&cost).map(Distance::from);
        let Some(headings) = headings else { return work(Way::route(map, cost, &cells)) };
        let poses = cells.iter().zip(&headings).map(|(&cell, name)| Ok((cell, heading(name)?)));
        let footprint =
            robot.and_then(|robot| robot.footprint).map(|it| it.in_cells(map)).transpose()?;
        work(Way::drive(map, cost, &poses.collect::<Result<Vec<_>>>()?).with_footprint(footprint))
    }

    fn run<T: Send>(
        &self,
        py: Python,
        threads: Option<i128>,
        request: impl FnOnce(&Call) -> fewest_io::Result<Report<T>> + Send,
    ) -> Result<T> {
        Ok(call::run(py, threads, self.encoding, request)?.value)
    }
}

/// Adds a batch's answers to `all`.
fn collect_into<T, P: Send>(all: &mut Vec<Option<P>>, parts: fn(T) -> P) -> impl BatchSink<T> {
    move |answers: Vec<Option<T>>| {
        all.extend(answers.into_iter().map(|answer| answer.map(parts)));
        Ok(())
    }
}

fn route_options([smooth, closest]: [bool; 2]) -> RouteOptions {
    RouteOptions { smooth, closest }
}

type RouteParts = (Cost, Vec<Cell>);

fn route_parts(route: Route) -> RouteParts {
    (route.cost.into(), route.path)
}

type DriveParts = (Cost, Vec<String>, Vec<Pose>);

fn drive_parts(drive: Trip) -> DriveParts {
    let poses = drive.poses.iter().map(|&((row, col), heading)| (row, col, heading.to_string()));
    (drive.cost.into(), drive.commands.iter().map(ToString::to_string).collect(), poses.collect())
}
