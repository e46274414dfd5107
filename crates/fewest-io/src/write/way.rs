//! The geometry of a route or a drive: its length, its bends and its waypoints.

use std::f64::consts::{FRAC_PI_4, SQRT_2};
use std::io::{self, Write};

use fewest::grid::{Cell, Direction, Distance, Wrap};

use super::csv;
use crate::map::world::round_decimals;
use crate::map::{MapView, World};

/// A path across a map: a route, or a robot's drive.
#[derive(Clone)]
pub struct Way<'a> {
    pub map: &'a MapView,
    pub(crate) cost: Option<Distance>,
    /// The cells of the path, which straight lines join. It is empty if there is no path.
    pub(crate) cells: Vec<Cell>,
    /// A robot's heading at each cell of the path.
    pub(crate) headings: Vec<Direction>,
    /// The corners of a robot's outline, in cells ahead and to the left.
    pub(crate) footprint: Option<Vec<(f64, f64)>>,
    /// The starts and the goals, which a picture marks if no path joins them.
    pub(crate) ends: [Vec<Cell>; 2],
}

impl<'a> Way<'a> {
    /// A route through `path`. A `cost` of `None` means that no path exists.
    pub fn route(map: &'a MapView, cost: Option<Distance>, path: &[Cell]) -> Self {
        let (headings, footprint, ends) = Default::default();
        Self { map, cost, cells: path.into(), headings, footprint, ends }
    }

    pub fn drive(map: &'a MapView, cost: Option<Distance>, poses: &[(Cell, Direction)]) -> Self {
        let (cells, headings) = poses.iter().copied().unzip();
        Self { cells, headings, ..Self::route(map, cost, &[]) }
    }

    pub fn between(self, starts: Vec<Cell>, goals: Vec<Cell>) -> Self {
        Self { ends: [starts, goals], ..self }
    }

    pub fn with_footprint(self, footprint: Option<Vec<(f64, f64)>>) -> Self {
        Self { footprint, ..self }
    }

    /// Its length on the ground, if the map has a scale. This needs the cells of the path, unless
    /// [`MapView::costs_are_ground_cells`].
    pub fn metres(&self) -> Option<f64> {
        let map = self.map;
        if let Some(rows) = map.world().and_then(World::row_sides) {
            let length = |&[from, to]: &[Cell; 2]| {
                let [_, down, right] = map.displacement(from, to);
                // A smoothed segment crosses many rows, whose cells differ in size.
                let (top, bottom) = (from.0.min(to.0), from.0.max(to.0));
                let pieces = (bottom - top).max(1);
                let piece = |row: usize| {
                    let side =
                        |axis: usize| rows[row][axis].midpoint(rows[bottom.min(row + 1)][axis]);
                    (down * side(0)).hypot(right * side(1))
                };
                (top..top + pieces).map(piece).sum::<f64>() / pieces as f64
            };
            let metres = self.cells.array_windows().map(length).sum();
            return self.cells.first().map(|_| round_decimals(metres));
        }
        let sides = map.known_sides().ok()??;
        if self.headings.is_empty() && map.costs_are_ground_cells() {
            return Some(round_decimals(self.cost?.to_f64() * sides[0]));
        }
        let side = |axis: usize| sides[(sides.len() + axis).saturating_sub(3)];
        let is_square = (0..3).all(|axis| side(axis) == side(0));
        let (mut straight, mut diagonal, mut other) = (0.0, 0.0, 0.0);
        for &[from, to] in self.cells.array_windows() {
            // Counting whole cells rounds less than adding lengths does.
            match map.displacement(from, to).map(f64::abs) {
                [0.0, cells, 0.0] | [0.0, 0.0, cells] if is_square => straight += cells,
                [0.0, down, right] if is_square && down == right => diagonal += down,
                step => other += (0..3).map(|it| (step[it] * side(it)).powi(2)).sum::<f64>().sqrt(),
            }
        }
        self.cells.first().map(|_| round_decimals((straight + diagonal * SQRT_2) * side(0) + other))
    }

    /// The x and y of each cell of the path, if the map has a position in the world.
    pub fn positions(&self) -> Option<Vec<(f64, f64)>> {
        let world = self.map.world()?;
        Some(self.cells.iter().map(|&cell| world.centre(cell)).collect())
    }

    /// The x, y and yaw of the ends and the bends. A yaw is the angle in radians from the x axis
    /// towards the y axis: a robot's heading, or the direction of a route's next step. On a map
    /// with no position, x and y are the column and the row. A volume has the layer, row and
    /// column instead.
    pub fn waypoints(&self) -> Vec<[f64; 3]> {
        let map = self.map;
        let (width, rise) = map.world().map_or((1.0, 1.0), |world| world.step);
        let waypoint = |index: usize| {
            let cell = self.cells[index];
            if map.axes() == 3 {
                return map.grid.voxel(cell).map(|index| index as f64);
            }
            let (x, y) = map.x_and_y(cell);
            let from = index.min(self.cells.len().saturating_sub(2));
            let [_, down, right] = match (self.headings.get(index), self.cells.get(from + 1)) {
                (Some(heading), _) => [0.0, heading.offset().0 as f64, heading.offset().1 as f64],
                (None, Some(&to)) => map.displacement(self.cells[from], to),
                (None, None) => [0.0, 0.0, 1.0],
            };
            let yaw = (down * rise + 0.0).atan2(right * width);
            // Rounding must not turn a multiple of 45° into another angle.
            let nearest = (yaw / FRAC_PI_4).round() * FRAC_PI_4;
            [x, y, if (yaw - nearest).abs() < 1e-12 { nearest } else { yaw }]
        };
        self.bends().map(waypoint).collect()
    }

    /// The x and y of the ends and the bends, as lines of two points or more. A seam ends a line.
    pub fn lines(&self) -> Vec<Vec<(f64, f64)>> {
        let Self { map, cells, .. } = self;
        let is_joined = |&one: &usize, &next: &usize| {
            next > one + 1 || !map.crosses_seam(cells[one], cells[next])
        };
        let line = |bends: &[usize]| {
            let mut points: Vec<_> = bends.iter().map(|&index| map.x_and_y(cells[index])).collect();
            points.dedup();
            points.resize(points.len().max(2), points[0]);
            points
        };
        self.bends().collect::<Vec<_>>().chunk_by(is_joined).map(line).collect()
    }

    /// The indices of the path's ends, of its changes of direction, and of the cells at a seam.
    pub(crate) fn bends(&self) -> impl Iterator<Item = usize> {
        let Self { map, cells, .. } = self;
        (0..cells.len()).filter(move |&index| {
            if index == 0 || index + 1 == cells.len() {
                return true;
            }
            let (before, here, after) = (cells[index - 1], cells[index], cells[index + 1]);
            let (coming, going) = (map.displacement(before, here), map.displacement(here, after));
            let dot = |a: [f64; 3], b: [f64; 3]| (0..3).map(|it| a[it] * b[it]).sum::<f64>();
            let lengths = (dot(coming, coming) * dot(going, going)).sqrt();
            let goes_straight = dot(coming, going) > lengths * (1.0 - 1e-12);
            let is_at_seam = || map.crosses_seam(before, here) || map.crosses_seam(here, after);
            here != after && (!goes_straight || is_at_seam())
        })
    }
}

/// Paths on one map, each with a label for each of the `keys`.
pub struct Ways<'a> {
    pub map: &'a MapView,
    pub(crate) keys: &'static [&'static str],
    pub(crate) all: Vec<LabelledWay<'a>>,
    /// The cells that a picture marks and names, in place of the ends of the paths.
    pub points: Vec<(Cell, String)>,
}

pub(crate) struct LabelledWay<'a> {
    pub(crate) way: Way<'a>,
    pub(crate) labels: Vec<String>,
    pub(crate) metres: Option<f64>,
}

impl<'a> Ways<'a> {
    pub fn new(map: &'a MapView, keys: &'static [&'static str]) -> Self {
        Self { map, keys, all: Vec::new(), points: Vec::new() }
    }

    /// Adds a path, unless it is empty.
    pub fn push(&mut self, mut way: Way<'a>, labels: Vec<String>) {
        let metres = way.metres();
        // The bends take far less memory, but across a seam they would not show the way.
        if way.headings.is_empty() && self.map.geometry.wrap == Wrap::No {
            way.cells = way.bends().map(|index| way.cells[index]).collect();
        }
        if !way.cells.is_empty() {
            self.all.push(LabelledWay { way, labels, metres });
        }
    }

    /// Writes the waypoints of each path, after its labels.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let columns = if self.map.axes() == 3 { "layer,row,col" } else { "x,y,yaw" };
        writeln!(out, "{}", [self.keys, &[columns]].concat().join(","))?;
        for LabelledWay { way, labels, .. } in &self.all {
            let start: String = labels.iter().map(|label| csv::text(label, b',') + ",").collect();
            for [first, second, third] in way.waypoints() {
                writeln!(out, "{start}{first},{second},{third}")?;
            }
        }
        Ok(())
    }
}

impl MapView {
    /// Whether lengths are in metres: on a ROS map, or on a georeferenced one with a spacing.
    pub fn is_measured(&self) -> bool {
        self.world().is_some_and(|world| world.is_ros || self.geometry.spacing.is_some())
    }

    /// Whether it is a ROS map on which a cost is a number of cells along the ground.
    pub fn costs_are_ground_cells(&self) -> bool {
        let geometry = &self.geometry;
        self.world().is_some_and(|world| world.is_ros)
            && !(self.has_prices
                || geometry.is_inflated
                || geometry.has_jumps
                || geometry.has_unit_diagonals
                || geometry.spacing.is_some())
    }

    /// The factor by which a legend multiplies costs, and their unit then.
    pub(crate) fn unit_on_the_ground(&self) -> (f64, &'static str) {
        match self.world().and_then(World::resolution) {
            Some(side) if self.costs_are_ground_cells() => (side, "metres"),
            _ => (1.0, self.unit()),
        }
    }

    /// A cell's position, or its column and row on a map that has no place in the world.
    fn x_and_y(&self, cell: Cell) -> (f64, f64) {
        self.world().map_or((cell.1 as f64, cell.0 as f64), |world| world.centre(cell))
    }

    /// The shortest displacement between two cells across any seam: layers, and y and x in cells.
    pub(crate) fn displacement(&self, from: Cell, to: Cell) -> [f64; 3] {
        let start = self.grid.voxel(from).map(|index| index as isize);
        let end = self.nearest_copy(from, to);
        let hexes = self.geometry.hexes;
        let point = |[layer, row, col]: [isize; 3]| {
            let (x, y) = hexes.map_or((col as f64, row as f64), |it| it.centre((row, col)));
            [layer as f64, y, x]
        };
        [0, 1, 2].map(|axis| point(end)[axis] - point(start)[axis])
    }

    pub(crate) fn crosses_seam(&self, from: Cell, to: Cell) -> bool {
        self.nearest_copy(from, to) != self.grid.voxel(to).map(|index| index as isize)
    }

    /// The indices of the copy of `to` that is nearest `from`, if the map were laid out as tiles.
    pub(crate) fn nearest_copy(&self, from: Cell, to: Cell) -> [isize; 3] {
        let (from, to, shape) = (self.grid.voxel(from), self.grid.voxel(to), self.grid.shape());
        [0, 1, 2].map(|axis| {
            let (end, len) = (to[axis] as isize, shape[axis] as isize);
            let gap = end - from[axis] as isize;
            let wraps = self.geometry.wrap.axes()[axis] && 2 * gap.abs() > len;
            if wraps { end - gap.signum() * len } else { end }
        })
    }
}
