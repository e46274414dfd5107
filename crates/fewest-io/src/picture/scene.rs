//! A map's cells in colour, with relief, shapes and names on top.
//!
//! A flat map has one view. A volume has three, one along each axis.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use fewest::grid::{Cell, Grid};

use super::canvas::{Canvas, Point};
use super::palette::{self, Colour};
use super::text;
use super::viewport::Viewport;
use crate::map::MapView;
use crate::printable;

pub(super) const MARGIN: usize = 12;
/// A legend needs this width.
const MIN_WIDTH: usize = 400;
/// The width of the words above a volume's view.
const TITLE_WIDTH: usize = 7 * TEXT_SIZE;
/// Text is this many pixels high, or higher in a picture that would be over so many ems wide.
const TEXT_SIZE: usize = 16;
const EMS_ACROSS: usize = 56;
/// The most characters of a name that are drawn.
const MAX_NAME_LEN: usize = 24;
/// The most points that are marked or named, since more would hide the map.
pub(super) const MAX_MARKERS: usize = 200;
/// Relief shading makes slopes this much steeper, and darkens by up to so many 255ths.
const RELIEF_EXAGGERATION: f64 = 2.0;
const DEEPEST_SHADOW: f64 = 130.0;
/// More hexes than this are too small to show their shape.
const MAX_HEXAGONS: usize = 1 << 16;

pub(super) enum Shape {
    /// A polyline with this radius.
    Line(Vec<Point>, f64),
    /// A convex polygon whose corners go clockwise.
    Polygon(Vec<Point>),
    /// A disc with a white rim, which shows on any ground.
    Marker(Point, f64),
    /// A line of text, and its top left corner.
    Text((usize, usize), String),
}

/// The side in pixels that a small map is enlarged to, and the width and height that a large one
/// must fit. A side of 1 means a terminal, which gets no text.
#[derive(Clone, Copy)]
pub(super) struct Size(pub(super) usize, pub(super) (usize, usize));

pub(super) struct Scene<'a> {
    pub(super) map: &'a MapView,
    pub(super) text_size: usize,
    pub(super) has_legend: bool,
    /// Each viewport, with the axis that it looks along.
    views: Vec<(Viewport, usize)>,
    pub(super) ground: Canvas,
    pub(super) shapes: Vec<(Shape, Colour)>,
}

impl<'a> Scene<'a> {
    /// `colour` colours a cell, and `project` the cells that lie behind each other in a volume.
    pub(super) fn new(
        map: &'a MapView,
        size: Size,
        colour: impl Fn(Cell) -> Colour,
        project: impl Fn(&mut dyn Iterator<Item = Cell>) -> Colour,
    ) -> Self {
        let has_text = size.0 > 1;
        let mut views = if map.axes() == 3 {
            faces(map, size)
        } else {
            vec![(Viewport::new(known_part(map), map.geometry.hexes, size.0, size.1), 0)]
        };
        let title = if has_text && map.axes() == 3 { TITLE_WIDTH } else { 0 };
        let used =
            views.iter().map(|(view, _)| view.corner.0 + view.width.max(title)).max().unwrap_or(0);
        let height = views.iter().map(|(view, _)| view.corner.1 + view.height).max().unwrap_or(0);
        let width = if has_text { used.max(MIN_WIDTH) } else { used };
        views.iter_mut().for_each(|(view, _)| view.corner.0 += (width - used) / 2);
        let mut ground = Canvas::new(width, height);
        let mut shapes = Vec::new();
        let [layers, rows, cols] = map.grid.shape();
        for (view, axis) in &views {
            if map.axes() == 3 {
                let behind = |(down, across): Cell, depth: usize| match axis {
                    0 => (depth * rows + down, across),
                    1 => (down * rows + depth, across),
                    _ => (down * rows + across, depth),
                };
                let mut colours = BTreeMap::new();
                view.paint(&mut ground, |x, y| {
                    let face = view.cell(x, y)?;
                    let depths = 0..[layers, rows, cols][*axis];
                    let line = || project(&mut depths.map(|depth| behind(face, depth)));
                    Some(*colours.entry(face).or_insert_with(line))
                });
                let title = ["row × col", "layer × col", "layer × row"][*axis];
                if has_text {
                    shapes.push((Shape::Text((view.corner.0, 4), title.into()), palette::TEXT));
                }
            } else if view.hexes.is_some() && view.zoom >= 4 && rows * cols <= MAX_HEXAGONS {
                let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col)));
                shapes.extend(cells.map(|cell| (Shape::Polygon(view.hexagon(cell)), colour(cell))));
            } else {
                view.paint(&mut ground, |x, y| view.shown(&map.grid, x, y).map(&colour));
            }
        }
        let text_size = if map.axes() == 3 { TEXT_SIZE } else { TEXT_SIZE.max(width / EMS_ACROSS) };
        let mut scene = Self { map, text_size, has_legend: false, views, ground, shapes };
        if has_text {
            scene.shade_relief();
        }
        scene
    }

    /// The pixels of a cell's side.
    pub(super) fn scale(&self) -> f64 {
        self.views[0].0.zoom as f64 / self.views[0].0.shrink as f64
    }

    pub(super) fn mark_size(&self) -> f64 {
        let longest = self.views.iter().map(|(it, _)| (it.corner.0 + it.width).max(it.height));
        (self.views[0].0.zoom as f64 * 0.36).max(longest.max().unwrap_or(0) as f64 / 100.0).max(3.0)
    }

    /// Where a cell lies in each view.
    pub(super) fn centres(&self, cell: Cell) -> Vec<Point> {
        let voxel = self.map.grid.voxel(cell).map(|index| index as isize);
        self.views.iter().map(|view| centre(view, voxel)).collect()
    }

    pub(super) fn mark(&mut self, cell: Cell, radius: f64, colour: Colour) {
        for centre in self.centres(cell) {
            self.shapes.push((Shape::Marker(centre, radius), colour));
        }
    }

    /// Joins `cells`. At a seam, the line leaves by one edge and comes in at the other.
    pub(super) fn trace(&mut self, cells: &[Cell], radius: f64, colour: Colour) {
        let map = self.map;
        let Some(&first) = cells.first() else { return };
        for view in &self.views {
            let at = |cell| centre(view, map.grid.voxel(cell).map(|index| index as isize));
            let at_edge = |from, to| {
                let (start, end) = (map.grid.voxel(from), map.nearest_copy(from, to));
                let part = |axis: usize| {
                    let edge =
                        if end[axis] < 0 { -0.5 } else { map.grid.shape()[axis] as f64 - 0.5 };
                    (edge - start[axis] as f64) / (end[axis] - start[axis] as isize) as f64
                };
                let part = (1..3).map(part).filter(|part| *part > 0.0).fold(1.0, f64::min);
                let ((x1, y1), (x2, y2)) = (at(from), centre(view, end));
                (x1 + (x2 - x1) * part, y1 + (y2 - y1) * part)
            };
            let mut line = vec![at(first)];
            for &[from, to] in cells.array_windows() {
                if map.crosses_seam(from, to) {
                    line.push(at_edge(from, to));
                    let left = std::mem::replace(&mut line, vec![at_edge(to, from)]);
                    self.shapes.push((Shape::Line(left, radius), colour));
                }
                line.push(at(to));
            }
            self.shapes.push((Shape::Line(line, radius), colour));
        }
    }

    /// Writes each name beside its cell, where it covers no other. One with no room is left out.
    pub(super) fn name_cells<'b>(
        &mut self,
        all: impl Iterator<Item = (Cell, &'b str)>,
        radius: f64,
    ) {
        let all: Vec<_> = all.map(|(cell, name)| (self.centres(cell)[0], name)).collect();
        let (tall, gap) = (self.text_size as f64, 1.3 * radius + 3.0);
        let mut taken: Vec<[f64; 4]> = all
            .iter()
            .map(|&((x, y), _)| [x - radius, y - radius, x + radius, y + radius])
            .collect();
        for ((x, y), name) in all {
            let name = match name.char_indices().nth(MAX_NAME_LEN) {
                Some((end, _)) => printable(&name[..end]) + "…",
                None => printable(name),
            };
            let wide = text::width(&name, self.text_size) as f64;
            let lefts = [x + gap, x - gap - wide, x - wide / 2.0];
            let tops = [y - tall / 2.0, y - gap - tall, y + gap];
            let mut boxes = tops
                .into_iter()
                .flat_map(|top| lefts.map(|left| [left, top, left + wide, top + tall]));
            let has_room = |&[left, top, right, bottom]: &[f64; 4]| {
                let is_inside = left.min(top) >= 0.0
                    && right <= self.ground.width as f64
                    && bottom <= self.ground.height as f64;
                is_inside
                    && taken.iter().all(|it| {
                        right <= it[0] || it[2] <= left || bottom <= it[1] || it[3] <= top
                    })
            };
            if let Some(place) = boxes.find(has_room) {
                taken.push(place);
                self.shapes.push((
                    Shape::Text((place[0] as usize, place[1] as usize), name),
                    palette::TEXT,
                ));
            }
        }
    }

    /// Shades the slopes of a map with heights, as if the sun stood 45° high in the north-west.
    fn shade_relief(&mut self) {
        let (map, view) = (self.map, &self.views[0].0);
        let (Some(heights), Some(sides)) = (&map.geometry.heights, &map.geometry.spacing) else {
            return;
        };
        let (rows, cols) = (map.grid.rows(), map.grid.cols());
        let slope = |(row, col): Cell, (down, right): Cell, side: f64| {
            let (before, after) = (
                (row.saturating_sub(down), col.saturating_sub(right)),
                ((row + down).min(rows - 1), (col + right).min(cols - 1)),
            );
            let rise = heights[after.0 * cols + after.1] - heights[before.0 * cols + before.1];
            let slope = rise / ((after.0 + after.1 - before.0 - before.1) as f64 * side);
            if slope.is_finite() { slope * RELIEF_EXAGGERATION } else { 0.0 }
        };
        let shadow = |cell| {
            let (south, east) =
                (slope(cell, (1, 0), sides[0]), slope(cell, (0, 1), sides[sides.len() - 1]));
            let light =
                (FRAC_1_SQRT_2 + (south + east) / 2.0) / (1.0 + south * south + east * east).sqrt();
            ((1.0 - light.max(0.0)) * DEEPEST_SHADOW) as u8
        };
        self.ground.shadows = vec![0; self.ground.pixels.len()];
        for (x, y) in (0..view.height).flat_map(|y| (0..view.width).map(move |x| (x, y))) {
            let at = (view.corner.1 + y) * self.ground.width + view.corner.0 + x;
            self.ground.shadows[at] = view.cell(x, y).map_or(0, shadow);
        }
    }

    /// Draws the shapes on the canvas. Tiny markers become plain discs.
    pub(super) fn into_canvas(self) -> Canvas {
        let mut canvas = self.ground;
        for (shape, colour) in self.shapes {
            match shape {
                Shape::Line(points, radius) => {
                    for &[from, to] in points.array_windows() {
                        canvas.line(from, to, radius, colour);
                    }
                }
                Shape::Polygon(corners) => canvas.polygon(&corners, colour),
                Shape::Marker(centre, radius @ ..=1.0) => canvas.disc(centre, radius, colour),
                Shape::Marker(centre, radius) => {
                    canvas.disc(centre, radius * 1.3, palette::WHITE);
                    canvas.disc(centre, radius, colour);
                }
                Shape::Text((left, top), text) => canvas.text((left, top), self.text_size, &text),
            }
        }
        canvas
    }
}

fn centre((view, axis): &(Viewport, usize), [layer, row, col]: [isize; 3]) -> Point {
    view.centre([(row, col), (layer, col), (layer, row)][*axis])
}

/// A volume's three views side by side, at one scale.
fn faces(map: &MapView, Size(wanted, most): Size) -> Vec<(Viewport, usize)> {
    let [layers, rows, cols] = map.grid.shape();
    let (gap, title) = if wanted > 1 { (MARGIN, TEXT_SIZE + 8) } else { (1, 0) };
    let room = (most.0.saturating_sub(2 * gap + 3), most.1);
    let whole =
        Viewport::new((0..rows.max(layers), 0..2 * cols + rows), None, wanted * 4 / 3, room);
    let mut left = 0;
    let face = |(axis, (down, across)): (usize, Cell)| {
        let mut view =
            Viewport::new((0..down, 0..across), None, 1, most).scaled(whole.zoom, whole.shrink);
        view.corner = (left, title);
        // Each leaves room for its title.
        left += view.width.max(if title > 0 { TITLE_WIDTH } else { 0 }) + gap;
        (view, axis)
    };
    [(rows, cols), (layers, cols), (layers, rows)].into_iter().enumerate().map(face).collect()
}

/// The rows and columns that a SLAM map knows, with a little around them; of any other, all.
fn known_part(map: &MapView) -> (Range<usize>, Range<usize>) {
    const BORDER: usize = 4;
    let (rows, cols) = (map.grid.rows(), map.grid.cols());
    let is_plain = map.geometry.hexes.is_none() && map.geometry.wrap == Default::default();
    if !map.source.has_unknown_cells() || !is_plain {
        return (0..rows, 0..cols);
    }
    let is_known = |cell| map.without_body().is_free(cell) || !map.source.is_unknown(cell);
    let span = |len: usize, has_known: &dyn Fn(&usize) -> bool| {
        let (first, last) = ((0..len).find(has_known), (0..len).rfind(has_known));
        first.unwrap_or(0).saturating_sub(BORDER)..len.min(last.unwrap_or(len) + 1 + BORDER)
    };
    let down = span(rows, &|&row| (0..cols).any(|col| is_known((row, col))));
    let across = span(cols, &|&col| down.clone().any(|row| is_known((row, col))));
    (down, across)
}

/// The colour of a cell that has no distance or price to show.
pub(super) fn plain_colour(map: &MapView, cell: Cell) -> Colour {
    match (map.grid.is_free(cell), map.without_body().is_free(cell)) {
        (true, _) => palette::FLOOR,
        (false, true) => palette::CLEARANCE,
        _ if map.source.is_unknown(cell) => palette::UNKNOWN,
        _ => palette::WALL,
    }
}

/// The key's entries for the colours of [`plain_colour`] that need one.
pub(super) fn plain_key(map: &MapView) -> Vec<(Colour, String)> {
    let is_thickened = map.without_body().free_cells() > map.grid.free_cells();
    let mut key = Vec::new();
    if map.axes() == 2 && map.source.has_unknown_cells() {
        key.extend([(palette::WALL, "occupied".into()), (palette::UNKNOWN, "unknown".into())]);
    }
    if map.axes() == 2 && is_thickened {
        key.push((palette::CLEARANCE, "too near".into()));
    }
    key
}

/// Evenly spaced cells of `grid`: all of them, or about 2 to the power `log_count`. The stride is
/// odd, so that it does not keep to a few columns.
pub(super) fn sample_cells(grid: &Grid, log_count: u32) -> impl Iterator<Item = Cell> {
    let (cells, cols) = (grid.rows() * grid.cols(), grid.cols());
    (0..cells).step_by(cells >> log_count | 1).map(move |index| (index / cols, index % cols))
}

/// A number in at most eight characters.
pub(super) fn short_number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        1e3..1e7 => format!("{value:.0}"),
        1e2..1e3 => format!("{value:.1}").trim_end_matches(".0").into(),
        0.1..1e2 => format!("{value:.2}").trim_end_matches('0').trim_end_matches('.').into(),
        _ => format!("{value:.1e}"),
    }
}
