//! A route, or a robot's poses, over its map.

use std::collections::BTreeMap;
use std::io::{self, Write};

use fewest::grid::{Cell, Direction};

use super::canvas::Point;
use super::palette::{self, Colour};
use super::scene::{
    MAX_MARKERS, Scene, Shape, Size, plain_colour, plain_key, sample_cells, short_number,
};
use super::terminal::{Screen, in_lines};
use crate::way::{Way, Ways};

/// A price that is this many times the one below it is a barrier.
const BARRIER_RATIO: f64 = 100.0;

const ARROW: [Point; 3] = [(1.0, 0.0), (-0.6, 0.75), (-0.6, -0.75)];
const ARROWS: [char; 8] = ['^', '>', 'v', '<', '↗', '↘', '↙', '↖'];

pub struct Track<'a> {
    way: &'a Way<'a>,
    others: Option<&'a Ways<'a>>,
    /// The least price above 0, and the greatest before any barrier's.
    prices: (f64, f64),
    has_barrier: bool,
}

impl<'a> Track<'a> {
    /// Fits the colours of the terrain to the prices.
    pub fn new(way: &'a Way) -> Self {
        let grid = &way.map.grid;
        let sample = sample_cells(grid, 18).filter_map(|cell| Some(grid.price(cell)?.to_f64()));
        let mut prices: Vec<f64> = sample.filter(|&price| price > 0.0).collect();
        prices.sort_by(f64::total_cmp);
        prices.dedup();
        // A barrier's price would leave all other terrain one colour.
        let gap = prices.array_windows().skip(1).find(|[low, high]| *high > BARRIER_RATIO * low);
        let high = gap.map(|[low, _]| low).or(prices.last());
        let prices = prices.first().zip(high).map_or((1.0, 1.0), |(&low, &high)| (low, high));
        Self { way, others: None, prices, has_barrier: gap.is_some() }
    }

    /// Also draws these paths, with thinner lines.
    pub fn with(self, others: &'a Ways<'a>) -> Self {
        Self { others: Some(others), ..self }
    }

    /// Four bytes for each cell, for a front end that draws the rest itself.
    pub fn cell_colours(&self) -> Vec<u8> {
        palette::cell_colours(&self.way.map.grid, |cell| self.colour(cell))
    }

    /// Writes a picture. A map of over 4,096 cells a side is sampled.
    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        self.picture(4096).into_canvas().write_png(out)
    }

    /// Writes a drawing. A map of over 2,048 cells a side is sampled.
    pub fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        self.picture(2048).write_svg(out)
    }

    /// Shows each cell as two characters if that fits the screen, or else a picture.
    pub fn on_screen(&self, screen: &Screen) -> String {
        let grid = &self.way.map.grid;
        let fits = 2 * grid.cols() <= screen.width && grid.rows() <= screen.height;
        if fits && grid.layers().is_none() {
            let symbols = self.symbols();
            let paint = |cell| match symbols.get(&cell) {
                Some(&(symbol, colour)) => {
                    format!("{}{symbol} ", screen.colours(palette::WHITE, colour))
                }
                None => screen.colours(self.colour(cell), self.colour(cell)) + "  ",
            };
            return in_lines(grid, paint);
        }
        let mut scene = self.ground(Size(1, screen.pixels()));
        scene.trace(&self.way.cells, 0.5, palette::ROUTE);
        for (cell, _, colour) in self.ends() {
            scene.mark(cell, 1.0, colour);
        }
        screen.show(&scene.into_canvas())
    }

    fn symbols(&self) -> BTreeMap<Cell, (char, Colour)> {
        let Way { cells, headings, .. } = self.way;
        let mut symbols = BTreeMap::new();
        // Only a robot passes over cells that its path does not list.
        for (&[mut at, to], &heading) in cells.array_windows().zip(headings) {
            let symbol = ['|', '-', '|', '-', '/', '\\', '/', '\\'][heading as usize];
            let towards = |at: usize, end| at + usize::from(at < end) - usize::from(at > end);
            while at != to {
                at = (towards(at.0, to.0), towards(at.1, to.1));
                symbols.insert(at, (symbol, palette::ROUTE));
            }
        }
        // Of several poses in a cell the last is shown, except at the start.
        for (index, &cell) in cells.iter().enumerate() {
            if index == 0 || cell != cells[0] {
                let arrow = headings.get(index).map(|&heading| ARROWS[heading as usize]);
                let colour = match index {
                    0 => palette::SOURCE,
                    _ if index + 1 == cells.len() => palette::GOAL,
                    _ => palette::ROUTE,
                };
                symbols.insert(cell, (arrow.unwrap_or('•'), colour));
            }
        }
        symbols
    }

    fn colour(&self, cell: Cell) -> Colour {
        let (low, high) = self.prices;
        match self.way.map.grid.price(cell) {
            Some(price) if high > low && price.to_f64() > BARRIER_RATIO * high => palette::CLIPPED,
            Some(price) if high > low => {
                let share = (price.to_f64() / low).ln() / (high / low).ln();
                palette::TERRAIN + ((share * 15.0).round() as Colour).min(15)
            }
            _ => plain_colour(self.way.map, cell),
        }
    }

    /// Draws the cells. A volume is darker where more walls lie behind each other.
    fn ground(&self, size: Size) -> Scene<'a> {
        let map = self.way.map;
        let project = |line: &mut dyn Iterator<Item = Cell>| {
            let (mut walls, mut all) = (0, 0);
            for cell in line {
                walls += u32::from(!map.grid.is_free(cell));
                all += 1;
            }
            match walls {
                0 => palette::FLOOR,
                _ if walls == all => palette::WALL,
                _ => palette::DEPTH + ((f64::from(walls) / f64::from(all)).sqrt() * 4.0) as Colour,
            }
        };
        Scene::new(map, size, |cell| self.colour(cell), project)
    }

    /// The path's ends, or all the query's if there is no path. Starts come last, to lie on top.
    fn ends(&self) -> Vec<(Cell, Option<Direction>, Colour)> {
        let Way { cells, headings, ends: [starts, goals], .. } = self.way;
        if let (Some(&first), Some(&last)) = (cells.first(), cells.last()) {
            let goal = (last, headings.last().copied(), palette::GOAL);
            return vec![goal, (first, headings.first().copied(), palette::SOURCE)];
        }
        let goals = goals.iter().map(|&cell| (cell, None, palette::GOAL));
        goals.chain(starts.iter().map(|&cell| (cell, None, palette::SOURCE))).collect()
    }

    fn picture(&self, most: usize) -> Scene<'a> {
        let Way { map, cells, headings, footprint, .. } = self.way;
        let mut scene = self.ground(Size(900, (most, most)));
        let size = scene.mark_size();
        let scale = scene.scale();
        // The line and the arrows stay well inside a footprint's nearer sides.
        let radii = footprint.as_ref().map(|corners| {
            let farthest =
                |part: fn(&Point) -> f64| corners.iter().map(part).fold(0.0, f64::max) * scale;
            (
                farthest(|it| it.0.abs()).min(farthest(|it| it.1.abs())),
                farthest(|it| it.0.hypot(it.1)),
            )
        });
        // A pose is drawn only where there is room for its arrow or its footprint.
        let room = match radii {
            Some((_, outer)) => 2.2 * outer.max(size),
            None if scale >= 12.0 => 1.0,
            None => 4.0 * size,
        };
        let mut poses = Vec::new();
        let mut last = cells.first().map_or((0.0, 0.0), |&start| scene.centres(start)[0]);
        for index in 1..headings.len().saturating_sub(1) {
            let (x, y) = scene.centres(cells[index])[0];
            if cells[index] != cells[index + 1] && (x - last.0).hypot(y - last.1) >= room {
                poses.push((cells[index], Some(headings[index]), palette::ROUTE));
                last = (x, y);
            }
        }
        scene.trace(
            cells,
            radii.map_or(size, |(inner, _)| size.min(inner * 0.6)) * 0.25,
            palette::ROUTE,
        );
        let mut key = self.others.map_or(Vec::new(), |others| draw_all(&mut scene, others));
        for (cell, heading, colour) in poses.into_iter().chain(self.ends()) {
            let Some(heading) = heading else {
                scene.mark(cell, size * 0.75, colour);
                continue;
            };
            let centre = scene.centres(cell)[0];
            if let Some(corners) = footprint {
                let closed = corners.iter().chain(&corners[..1]);
                let corners: Vec<Point> = closed.map(|&(ahead, left)| (ahead, -left)).collect();
                let colour = if colour == palette::ROUTE { palette::OUTLINE } else { colour };
                scene
                    .shapes
                    .push((Shape::Line(rotated(&corners, centre, heading, scale), 1.2), colour));
            }
            let size = radii.map_or(size, |(inner, _)| size.min(inner * 0.6).max(2.0));
            for (size, colour) in [(size * 1.45, palette::WHITE), (size * 1.1, colour)] {
                scene.shapes.push((Shape::Polygon(rotated(&ARROW, centre, heading, size)), colour));
            }
        }
        if !self.ends().is_empty() {
            key.extend([(palette::SOURCE, "start".into()), (palette::GOAL, "goal".into())]);
        }
        if self.prices.1 > self.prices.0 && map.axes() == 2 {
            let entry = |colour, price| (colour, format!("price {}", short_number(price)));
            key.extend([entry(palette::TERRAIN, self.prices.0), entry(Colour::MAX, self.prices.1)]);
        }
        if self.has_barrier && map.axes() == 2 {
            key.push((palette::CLIPPED, "far costlier".into()));
        }
        key.extend(plain_key(map));
        scene.add_scale_bar();
        scene.add_key(&key);
        scene
    }
}

/// Draws paths with their points, or else with their ends, and returns the key to those.
fn draw_all(scene: &mut Scene, ways: &Ways) -> Vec<(Colour, String)> {
    let size = scene.mark_size();
    let paths = || ways.all.iter().map(|listed| &listed.way.cells);
    paths().for_each(|cells| scene.trace(cells, size * 0.08, palette::ROUTE));
    if ways.points.is_empty() && ways.all.len() <= MAX_MARKERS {
        paths().for_each(|cells| scene.mark(cells[cells.len() - 1], size * 0.5, palette::GOAL));
        paths().for_each(|cells| scene.mark(cells[0], size * 0.5, palette::SOURCE));
        return vec![(palette::SOURCE, "start".into()), (palette::GOAL, "goal".into())];
    }
    if ways.points.len() <= MAX_MARKERS {
        ways.points.iter().for_each(|&(cell, _)| scene.mark(cell, size * 0.6, palette::SOURCE));
        scene.name_cells(ways.points.iter().map(|(cell, name)| (*cell, &name[..])), size * 0.6);
    }
    Vec::new()
}

/// Points given ahead and to the right of a pose, times `size`, as they lie in the picture.
fn rotated(points: &[Point], (x, y): Point, heading: Direction, size: f64) -> Vec<Point> {
    let (down, right) = heading.offset();
    let size = size / (down as f64).hypot(right as f64);
    let (dx, dy) = (right as f64 * size, down as f64 * size);
    let turn = |(ahead, aside): &Point| (x + dx * ahead - dy * aside, y + dy * ahead + dx * aside);
    points.iter().map(turn).collect()
}
