//! A route, or a robot's poses, over its map.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use fewest::grid::{Cell, Grid, Heading};

use super::canvas::Canvas;
use super::palette::{self, Ink};
use super::terminal::{RESET, Screen};
use super::view::View;
use crate::map::Map;

type Point = (f64, f64);

/// Draws a way across a map.
pub struct Track<'a> {
    map: &'a Map,
    /// Straight lines join them.
    stops: Vec<Cell>,
    /// The heading at each stop, for a robot.
    headings: Vec<Heading>,
    /// The logarithms of the least and the greatest price.
    prices: (f64, f64),
    /// The starts and goals, if no way joins them.
    ends: Vec<(Cell, Ink)>,
}

impl<'a> Track<'a> {
    /// A route through `path`, which is empty if there is no way.
    pub fn route(map: &'a Map, path: &[Cell]) -> Self {
        let view = View::new(&map.grid, 1, (1024, 1024));
        let sample = (0..view.height).flat_map(|y| (0..view.width).map(move |x| view.cell(x, y)));
        let prices = sample.filter_map(|cell| Some(map.grid.price(cell)?.to_f64()));
        let (low, high) =
            prices.fold((f64::MAX, 0.0), |(low, high), price| (price.min(low), price.max(high)));
        Self {
            map,
            stops: path.to_vec(),
            headings: Vec::new(),
            prices: (low.ln(), high.ln()),
            ends: Vec::new(),
        }
    }

    /// A robot's drive through `poses`.
    pub fn drive(map: &'a Map, poses: &[(Cell, Heading)]) -> Self {
        let (stops, headings) = poses.iter().copied().unzip();
        Self { map, stops, headings, prices: (0.0, 0.0), ends: Vec::new() }
    }

    /// Marks the starts and the goals if there is no way, so that the picture shows why.
    pub fn or_ends(
        mut self,
        starts: impl IntoIterator<Item = Cell>,
        goals: impl IntoIterator<Item = Cell>,
    ) -> Self {
        if self.stops.is_empty() {
            self.ends.extend(goals.into_iter().map(|cell| (cell, palette::GOAL)));
            self.ends.extend(starts.into_iter().map(|cell| (cell, palette::SOURCE)));
        }
        self
    }

    /// A picture. A map of over 4,096 cells a side is sampled.
    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        let view = View::new(self.grid(), 900, (4096, 4096));
        let (mut canvas, size) = (self.ground(&view), view.mark_size());
        self.trace(&mut canvas, &view, size * 0.25);
        for (centre, heading, ink) in self.marks(&view) {
            match heading {
                Some(heading) => {
                    canvas.triangle(arrow(centre, heading, size * 1.45), palette::PAPER);
                    canvas.triangle(arrow(centre, heading, size * 1.1), ink);
                }
                None => canvas.marker(centre, size * 0.75, ink),
            }
        }
        canvas.write_png(out)
    }

    /// A drawing. A map of over 2,048 cells a side is sampled.
    pub fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        let view = View::new(self.grid(), 900, (2048, 2048));
        let (View { width, height, zoom, .. }, size) = (view, view.mark_size());
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
        )?;
        writeln!(
            out,
            r#"<rect width="{width}" height="{height}" fill="{}"/>"#,
            palette::hex(palette::FLOOR)
        )?;
        let mut outlines: BTreeMap<Ink, String> = BTreeMap::new();
        for y in 0..height / zoom {
            let inks: Vec<Ink> = (0..width / zoom)
                .map(|x| self.ink(view.shown(self.grid(), x * zoom, y * zoom)))
                .collect();
            let mut x = 0;
            for run in inks.chunk_by(Ink::eq) {
                if run[0] != palette::FLOOR {
                    let _ = write!(
                        outlines.entry(run[0]).or_default(),
                        "M{x} {y}h{0}v1h-{0}z",
                        run.len()
                    );
                }
                x += run.len();
            }
        }
        for (ink, outline) in outlines {
            writeln!(
                out,
                r#"<path transform="scale({zoom})" shape-rendering="crispEdges" fill="{}" d="{outline}"/>"#,
                palette::hex(ink)
            )?;
        }
        let list = |points: &mut dyn Iterator<Item = Point>| {
            points.map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
        };
        writeln!(
            out,
            r#"<polyline fill="none" stroke="{}" stroke-width="{:.1}" stroke-linejoin="round" points="{}"/>"#,
            palette::hex(palette::ROUTE),
            size * 0.5,
            list(&mut self.stops.iter().map(|&stop| view.centre(stop)))
        )?;
        for ((x, y), heading, ink) in self.marks(&view) {
            let shape = match heading {
                Some(heading) => format!(
                    r#"polygon points="{}""#,
                    list(&mut arrow((x, y), heading, size * 1.25).into_iter())
                ),
                None => format!(r#"circle cx="{x}" cy="{y}" r="{:.1}""#, size * 0.85),
            };
            writeln!(
                out,
                r#"<{shape} fill="{}" stroke="white" stroke-width="{:.1}"/>"#,
                palette::hex(ink),
                size * 0.2
            )?;
        }
        writeln!(out, "</svg>")
    }

    /// Two characters a cell if that fits the screen, else a picture.
    pub fn on_screen(&self, screen: &Screen) -> String {
        let grid = self.grid();
        if 2 * grid.cols() <= screen.width && grid.rows() <= screen.height {
            let paint = |cell, mark: Option<(char, Ink)>| match mark {
                Some((symbol, ink)) => format!("{}{symbol} ", screen.colours(palette::PAPER, ink)),
                None => screen.colours(self.ink(cell), self.ink(cell)) + "  ",
            };
            return self.in_characters(paint, RESET);
        }
        let view = View::new(grid, 1, screen.pixels());
        let mut canvas = self.ground(&view);
        self.trace(&mut canvas, &view, 0.5);
        for (centre, _, ink) in self.marks(&view).filter(|mark| mark.2 != palette::ROUTE) {
            canvas.disc(centre, 1.0, ink);
        }
        screen.show(&canvas)
    }

    /// A character a cell, with no colour.
    pub fn plain(&self) -> String {
        let ground = |cell| if self.grid().is_free(cell) { '.' } else { '#' };
        self.in_characters(|cell, mark| mark.map_or(ground(cell), |mark| mark.0).into(), "")
    }

    fn in_characters(
        &self,
        paint: impl Fn(Cell, Option<(char, Ink)>) -> String,
        line_end: &str,
    ) -> String {
        let mut marks = BTreeMap::new();
        for &[from, to] in self.stops.array_windows().filter(|_| !self.headings.is_empty()) {
            let symbol = if from.0 == to.0 { '-' } else { '|' };
            for row in from.0.min(to.0)..=from.0.max(to.0) {
                marks.extend(
                    (from.1.min(to.1)..=from.1.max(to.1))
                        .map(|col| ((row, col), (symbol, palette::ROUTE))),
                );
            }
        }
        // Of several poses in a cell the last is shown, except at the start.
        for stop in (1..self.stops.len()).chain(self.stops.first().map(|_| 0)) {
            let symbol = self
                .headings
                .get(stop)
                .map_or('•', |&heading| ['^', '>', 'v', '<'][heading as usize]);
            marks.insert(self.stops[stop], (symbol, self.stop_ink(stop)));
        }
        let row = |row| {
            (0..self.grid().cols())
                .map(|col| paint((row, col), marks.get(&(row, col)).copied()))
                .collect::<String>()
                + line_end
                + "\n"
        };
        (0..self.grid().rows()).map(row).collect()
    }

    fn grid(&self) -> &Grid {
        &self.map.grid
    }

    fn ink(&self, cell: Cell) -> Ink {
        let (low, high) = self.prices;
        match self.grid().price(cell) {
            Some(price) if high > low => {
                palette::TERRAIN
                    + (((price.to_f64().ln() - low) / (high - low) * 15.0).round() as Ink).min(15)
            }
            Some(_) => palette::FLOOR,
            None if self.map.before_radius.as_ref().is_some_and(|grid| grid.is_free(cell)) => {
                palette::CLEARANCE
            }
            None => palette::WALL,
        }
    }

    fn stop_ink(&self, stop: usize) -> Ink {
        match stop {
            0 => palette::SOURCE,
            _ if stop + 1 == self.stops.len() => palette::GOAL,
            _ => palette::ROUTE,
        }
    }

    fn ground(&self, view: &View) -> Canvas {
        Canvas::new(view.width, view.height, |x, y| self.ink(view.shown(self.grid(), x, y)))
    }

    fn trace(&self, canvas: &mut Canvas, view: &View, radius: f64) {
        for &[from, to] in self.stops.array_windows() {
            canvas.line(view.centre(from), view.centre(to), radius, palette::ROUTE);
        }
    }

    /// The poses that have room for an arrow, and then the two ends, to lie on top.
    fn marks(&self, view: &View) -> impl Iterator<Item = (Point, Option<Heading>, Ink)> {
        let mark = |stop: usize| {
            (view.centre(self.stops[stop]), self.headings.get(stop).copied(), self.stop_ink(stop))
        };
        let room = if view.zoom >= 12 { 1.0 } else { 4.0 * view.mark_size() };
        let mut last = self.stops.first().map_or((0.0, 0.0), |&stop| view.centre(stop));
        let leaves = |&stop: &usize| self.stops[stop] != self.stops[stop + 1];
        let between = (1..self.headings.len().saturating_sub(1)).filter(leaves).map(mark).filter(
            |&((x, y), ..)| {
                let has_room = (x - last.0).hypot(y - last.1) >= room;
                last = if has_room { (x, y) } else { last };
                has_room
            },
        );
        let ends = self.stops.len().checked_sub(1).into_iter().flat_map(|last| [last, 0]);
        between
            .chain(ends.map(mark))
            .chain(self.ends.iter().map(|&(cell, ink)| (view.centre(cell), None, ink)))
            .collect::<Vec<_>>()
            .into_iter()
    }
}

fn arrow((x, y): Point, heading: Heading, size: f64) -> [Point; 3] {
    let (down, right) = heading.direction().offset();
    let (dx, dy) = (right as f64 * size, down as f64 * size);
    [(1.0, 0.0), (-0.6, 0.75), (-0.6, -0.75)]
        .map(|(ahead, aside)| (x + dx * ahead - dy * aside, y + dy * ahead + dx * aside))
}
