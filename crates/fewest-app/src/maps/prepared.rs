//! A map prepared for one set of step options: its cells with the body applied, and its lattice.

use std::sync::{Arc, Mutex};

use fewest::grid::{
    Cell, Climb, Grid, Inflation, Lattice, Moves, Neighbourhood, Robot, Router, Vehicle,
};

use fewest_io::map::{Format, Geometry, MapView, World};
use fewest_io::place::Length;
use fewest_io::{Error, Note, Result, Setting, fallible, message};

use super::layer::Background;
use super::robot::RobotOptions;
use super::steps::{Body, Spacing, StepOptions, needs};
use crate::context::Context;

/// The map that a query searches. It keeps the preprocessing of its routes and drives.
pub struct PreparedMap {
    /// The cells and their geometry.
    pub map: MapView,
    pub(super) lattice: Lattice,
    pub(super) router: Router,
    pub(super) robot: Robot,
    pub(super) last_vehicle: Mutex<Option<(RobotOptions, Vehicle)>>,
    pub(super) background: Option<Background>,
    /// The lattice on which endpoints snap, and the greatest distance that they may move.
    snap: Option<(Lattice, f64)>,
}

impl PreparedMap {
    /// `base` already has `default_body` applied, as it would be on plain square cells.
    pub(super) fn new(
        base: &MapView,
        default_body: Body,
        steps: &StepOptions,
        context: &impl Context,
    ) -> Result<Self> {
        let mut steps = steps.clone();
        let is_misread = !base.has_prices || base.source.has_walls_of_zero();
        if steps.gis && !steps.is_own_elevation && !base.source.is_gis && is_misread {
            let meaning = ", which makes every value a price, including 0";
            let cause = message!["this map was read without ", Setting::Gis, meaning];
            let help = message!["give ", Setting::Gis, " where the map is made or loaded"];
            return Err(Error::new(cause).help(help));
        }
        steps.gis |= base.source.is_gis && steps.headings.is_none();
        let neighbourhood = steps.neighbourhood(base, context)?;
        let spacing = steps.sides(base, context)?;
        let mut lattice = steps.lattice(neighbourhood.clone(), spacing.as_deref())?;
        let uses_file = spacing.is_some() && !matches!(steps.spacing, Some(Spacing::Sides(_)));
        if uses_file && let Some(rows) = base.source.world.as_ref().and_then(World::row_sides) {
            lattice = lattice.row_spacing(rows.clone());
        }
        if let Some(note) = ignored_size_note(base, neighbourhood.as_ref(), spacing.is_some()) {
            context.note(note);
        }
        if steps.walk.is_some() && steps.elevation.is_none() {
            return Err(needs(Setting::Walk, Setting::Elevation));
        }
        let body = steps.body.or(default_body);
        let mut map = base.clone();
        map.geometry = Geometry {
            hexes: match neighbourhood {
                Some(Neighbourhood::Hex(layout)) => Some(layout),
                _ => None,
            },
            wrap: steps.wrap,
            spacing,
            heights: None,
            headings: steps.headings,
            has_jumps: !matches!(neighbourhood, None | Some(Neighbourhood::Square(_))),
            has_unit_diagonals: neighbourhood == Some(Moves::Eight.into()),
            snaps: steps.snap.is_some(),
            ..base.geometry
        };
        let Geometry { hexes, wrap, .. } = map.geometry;
        let drops_prices = steps.ignores_prices && map.has_prices && steps.body.inflate.is_some();
        let is_plain = hexes.is_none() && wrap == Default::default() && steps.elevation.is_none();
        if body != default_body || !is_plain || drops_prices {
            map.grid = map.before_body.take().unwrap_or(map.grid);
            if drops_prices {
                map.grid = with_uniform_price(&map.grid, 1)?;
                map.has_prices = false;
            }
            if let Some(climb) = climb(&mut map, &steps, context)? {
                map.geometry.heights = Some(climb.heights().clone());
                lattice = lattice.climb(climb);
            }
            let notes = apply_body(&mut map, body)?;
            if body != default_body {
                notes.into_iter().for_each(|note| context.note(note));
            }
        }
        let snap = steps.snap.map(|reach| measure(&map, reach, Setting::Snap)).transpose()?;
        let (router, robot) = (map.grid.router().lattice(&lattice), map.grid.robot());
        let (last_vehicle, background) = (Mutex::default(), steps.background);
        Ok(Self { map, lattice, router, robot, last_vehicle, background, snap })
    }

    /// Snaps `cell` to a free cell. It adds a note if that is another cell, or if there is none.
    pub(super) fn snapped(&self, cell: Cell, notes: &mut Vec<Note>) -> Result<Option<Cell>> {
        let Some((lattice, reach)) = &self.snap else { return Ok(Some(cell)) };
        if self.map.source.is_across_shore(cell) {
            return Ok(Some(cell));
        }
        let moved = self.map.grid.snap(cell, lattice, *reach)?;
        let wall = || format!("cell {} is a wall, ", self.map.name(cell));
        match moved {
            Some(free) if free == cell => {}
            Some(free) => {
                notes.push(message![wall(), "so ", self.map.name(free), " takes its place"])
            }
            None => notes.push(message![wall(), "and no free cell is within ", Setting::Snap]),
        }
        Ok(moved)
    }
}

/// A note if the costs will ignore the moves' own lengths or the raster's cell size.
fn ignored_size_note(
    map: &MapView,
    neighbourhood: Option<&Neighbourhood>,
    has_spacing: bool,
) -> Option<Note> {
    if has_spacing {
        let Some(Neighbourhood::Custom(steps)) = neighbourhood else { return None };
        let has_lengths = steps.iter().any(|step| step.length.to_f64() != 1.0);
        return has_lengths.then(|| message![Setting::Spacing, " replaces the moves' own lengths"]);
    }
    let world = map
        .source
        .world
        .as_ref()
        .filter(|_| matches!(map.source.format, Format::Asc | Format::Tiff | Format::Image))?;
    let reading =
        "the raster's cell size is not applied, so distances are in cells; for fields and routes, ";
    (world.step != (1.0, -1.0))
        .then(|| message![reading, Setting::Spacing.with("file"), " applies it"])
}

fn with_uniform_price(grid: &Grid, price: u8) -> Result<Grid> {
    let mut prices = fallible::with_capacity(grid.rows() * grid.cols())?;
    prices.resize(grid.rows() * grid.cols(), price);
    Ok(grid.with_prices(&prices)?)
}

/// Reads the heights, and makes a wall of each cell that has none.
fn climb(map: &mut MapView, steps: &StepOptions, context: &impl Context) -> Result<Option<Climb>> {
    let Some(elevation) = &steps.elevation else { return Ok(None) };
    if map.geometry.spacing.is_none() {
        return Err(needs(Setting::Elevation, Setting::Spacing));
    }
    let heights = elevation.read(map, Setting::Elevation, context)?.values;
    let cols = map.grid.cols();
    if steps.is_own_elevation {
        let open = Grid::from_cells(map.grid.rows(), cols, &heights, |_| true)?;
        let open = open.with_walls(|cell| map.source.is_listed_wall(cell))?;
        map.grid = map.grid.layers().map_or(Ok(open.clone()), |layers| open.in_layers(layers))?;
        map.has_prices = false;
    }
    map.grid = map.grid.with_walls(|(row, col)| !heights[row * cols + col].is_finite())?;
    if !map.has_prices {
        map.grid = with_uniform_price(&map.grid, 0)?;
    }
    let climb = Climb::new(Arc::unwrap_or_clone(heights));
    Ok(Some(match steps.walk {
        Some([a, b, c, s]) => climb.flat(a).uphill(b).downhill(c).steep_slope(s),
        None => climb,
    }))
}

/// The lattice of the map's cells, with no moves or spacing of a query.
pub(super) fn plain_lattice(map: &MapView) -> Lattice {
    let hexes = map.geometry.hexes.map(Neighbourhood::Hex);
    hexes.map_or_else(Lattice::default, Lattice::new).wrap(map.geometry.wrap)
}

/// The lattice on which `length` is measured, and its size there.
fn measure(map: &MapView, length: Length, setting: Setting) -> Result<(Lattice, f64)> {
    let lattice = plain_lattice(map);
    match (map.in_cells(length), length) {
        (Ok(cells), _) => Ok((lattice, cells.to_f64())),
        (Err(_), Length::Metres(metres)) => {
            let sides = map.sides(metres).map_err(|error| error.in_option(setting))?;
            Ok((lattice.spacing(&sides), metres))
        }
        (Err(error), _) => Err(error.in_option(setting)),
    }
}

/// Applies the walls and prices of `body` to a map that has no body yet, and returns any notes.
pub(super) fn apply_body(map: &mut MapView, body: Body) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    let read = map.grid.clone();
    if let Some(radius) = body.radius {
        let (lattice, radius) = measure(map, radius, Setting::Radius)?;
        if (f64::MIN_POSITIVE..1.0).contains(&radius)
            && !matches!(body.radius, Some(Length::Metres(_)))
        {
            notes.push("a radius under 1 cell blocks nothing".into());
        }
        map.grid = map.grid.inflated_on(&lattice, radius)?;
    }
    match (body.inflate, body.falloff, body.weight) {
        (Some(reach), ..) => inflate(map, &read, reach, body)?,
        (None, Some(_), _) => return Err(needs(Setting::Falloff, Setting::Inflate)),
        (None, _, Some(_)) => return Err(needs(Setting::Weight, Setting::Inflate)),
        _ => {}
    }
    if let Some(size) = body.size {
        map.grid = map
            .grid
            .for_body(&plain_lattice(map), size)
            .map_err(|error| Error::from(error).in_option(Setting::Size))?;
    }
    map.geometry.body = body.size.filter(|&size| size > 1);
    map.geometry.has_thick_walls = body.radius.is_some() || map.geometry.body.is_some();
    map.geometry.is_inflated = body.inflate.is_some();
    map.before_body = (body != Body::default()).then_some(read);
    Ok(notes)
}

/// Raises the prices near walls. The falloff is per metre on a map with a scale, else per cell.
fn inflate(map: &mut MapView, read: &Grid, reach: Length, body: Body) -> Result<()> {
    let sides = map.known_sides().map_err(|error| error.in_option(Setting::Inflate))?;
    let in_units = |length: Length| match (length, &sides) {
        (Length::Metres(metres), _) => map.sides(metres).map(|_| metres),
        (_, None) => Ok(map.in_cells(length)?.to_f64()),
        (_, Some(sides)) if sides.iter().all(|side| *side == sides[0]) => {
            Ok(map.in_cells(length)?.to_f64() * sides[0])
        }
        _ => Err(Error::new("the cells are not square, so a distance cannot be given in cells")
            .help("give it in metres, as 0.7m")),
    };
    let mut inflation =
        Inflation::new(in_units(reach).map_err(|error| error.in_option(Setting::Inflate))?);
    if let Some(radius) = body.radius {
        inflation =
            inflation.radius(in_units(radius).map_err(|error| error.in_option(Setting::Radius))?);
    }
    if let Some(falloff) = body.falloff {
        inflation = inflation.falloff(falloff);
    }
    if let Some(weight) = body.weight {
        inflation = inflation.weight(weight);
    }
    let mut lattice = plain_lattice(map);
    if let Some(sides) = &sides {
        lattice = lattice.spacing(sides);
    }
    let occupied =
        if map.source.has_unknown_cells() { map.source.occupied(read)? } else { read.clone() };
    map.grid = map.grid.with_inflation_prices(&occupied, &lattice, inflation)?;
    Ok(())
}
