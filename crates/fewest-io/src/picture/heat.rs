//! Draws a field: as a heat map, as an animated wave, by each source's zone, or in a terminal.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use fewest::grid::{Cell, Distance, Field};

use super::palette::{self, Colour, RAMP};
use super::scene::{MAX_MARKERS, Scene, Size, plain_colour, plain_key, sample_cells, short_number};
use super::terminal::{RESET, Screen, in_lines};
use crate::map::MapView;

/// A distance that is this many times the one before it has crossed a barrier.
const BARRIER_RATIO: f64 = 20.0;

pub struct Heat<'a> {
    map: &'a MapView,
    field: &'a Field,
    /// The distances at the two ends of the ramp, and the greatest of all.
    low: f64,
    high: f64,
    farthest: Distance,
    /// In a picture of zones, the number of each source's zone.
    zones: Option<Vec<usize>>,
    /// What is written beside each source. It may be empty.
    names: Vec<String>,
    goals: &'a [Cell],
}

impl<'a> Heat<'a> {
    /// Fits the colours to the field's distances.
    pub fn new(map: &'a MapView, field: &'a Field) -> Self {
        let farthest = field.summary().farthest.map_or(Distance::Whole(0), |(_, it)| it);
        let spread = sample_cells(&map.grid, 17);
        let sources = field.sources().iter().map(|source| source.cell);
        let reached = |cell| field.get(cell).map(Distance::to_f64);
        let mut sample: Vec<f64> = spread.filter_map(reached).chain([farthest.to_f64()]).collect();
        sample.sort_unstable_by(f64::total_cmp);
        let low = sources.filter_map(reached).fold(sample[0], f64::min);
        // A barrier's price leaves a gap that would squeeze all shorter distances into one colour.
        let floor = low.min(0.0);
        let is_gap = |&&[before, after]: &&[f64; 2]| {
            before > low && after - floor > BARRIER_RATIO * (before - floor)
        };
        let gap = sample[sample.len() / 50..].array_windows().find(is_gap);
        let high = gap.map_or(farthest.to_f64(), |&[before, _]| before);
        Self { map, field, low, high, farthest, zones: None, names: Vec::new(), goals: &[] }
    }

    /// Marks goals: the sources of a field that measures to them, or a corridor's far end.
    pub fn towards(self, goals: &'a [Cell]) -> Self {
        Self { goals, ..self }
    }

    /// Names the sources. Of several with one name, only the first is named.
    pub fn with_names(self, names: Vec<String>) -> Self {
        Self { names, ..self }
    }

    /// Colours each cell by its nearest source. Sources with the same name share a colour.
    pub fn as_zones(self) -> Self {
        let mut numbers = HashMap::new();
        let zone = |name| {
            let next = numbers.len();
            *numbers.entry(name).or_insert(next)
        };
        Self { zones: Some(self.names.iter().map(zone).collect()), ..self }
    }

    /// Four bytes for each cell, for a front end that draws the rest itself.
    pub fn cell_colours(&self) -> Vec<u8> {
        palette::cell_colours(&self.map.grid, |cell| self.colour(cell))
    }

    /// Writes a picture with a legend. A map of over 4,096 cells a side is sampled.
    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        self.with_legend(self.scene(Size(900, (4096, 4096)))).into_canvas().write_png(out)
    }

    /// Writes an animation of the wave. A map of over 1,024 cells a side is sampled.
    pub fn write_gif(&self, out: &mut dyn Write) -> io::Result<()> {
        const FRAMES: u8 = 56;
        const UNCHANGED: Colour = palette::TERRAIN - 1;
        let scene = self.scene(Size(720, (1024, 1024)));
        let map_height = scene.ground.height;
        let whole = self.with_legend(scene).into_canvas();
        let (width, height) = (whole.width as u16, whole.height as u16);
        let mut encoder =
            gif::Encoder::new(out, width, height, palette::table(whole.has_zones).as_flattened())
                .map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        for frame in 0..FRAMES {
            let mut pixels = whole.pixels.clone();
            for (at, colour) in pixels.iter_mut().enumerate() {
                let is_reached = at < map_height * whole.width && *colour < RAMP;
                let due = if is_reached { *colour / (RAMP / FRAMES) } else { 0 };
                if due != frame {
                    *colour = if frame == 0 { palette::FLOOR } else { UNCHANGED };
                }
            }
            let mut image = gif::Frame::from_indexed_pixels(width, height, pixels, Some(UNCHANGED));
            image.delay = if frame + 1 == FRAMES { 200 } else { 6 };
            encoder.write_frame(&image).map_err(io::Error::other)?;
        }
        encoder.into_inner().map(drop).map_err(io::Error::other)
    }

    /// Shows the distances on their colours if they fit the screen, or else a picture.
    pub fn on_screen(&self, screen: &Screen) -> String {
        let grid = &self.map.grid;
        let label = |cell| match self.field.get(cell) {
            Some(Distance::Real(real)) => format!("{real:.1}"),
            Some(whole) => whole.to_string(),
            None if self.low < 0.0 => "inf".into(),
            None => "-1".into(),
        };
        let ends = [self.low, self.farthest.to_f64()].map(|end| format!("{end:.0}").len());
        let decimals = if matches!(self.farthest, Distance::Real(_)) { 2 } else { 0 };
        let width = (ends[0].max(ends[1]) + decimals).max(2) + 1;
        let fits = grid.cols() * width <= screen.width && grid.rows() <= 2 * screen.height;
        if fits && self.map.axes() == 2 {
            let cell = |cell| {
                let colour = self.colour(cell);
                let is_dark = (RAMP / 2..RAMP).contains(&colour) || colour == palette::WALL;
                let front = if is_dark { palette::WHITE } else { palette::TEXT };
                screen.colours(front, colour) + &format!("{:>1$} ", label(cell), width - 1)
            };
            return in_lines(grid, cell);
        }
        let mut scene = self.scene(Size(1, screen.pixels()));
        self.mark_ends(&mut scene, 0.5);
        let ramp: String = (0..RAMP).step_by(8).map(|it| screen.colours(it, it) + " ").collect();
        let clipped = if self.is_clipped() { ", clipped" } else { "" };
        let (low, high) = (short_number(self.low), short_number(self.high));
        let picture = screen.show(&scene.into_canvas());
        format!("{picture}{low} {ramp}{RESET} {high}{clipped}\n")
    }

    fn is_clipped(&self) -> bool {
        self.high < self.farthest.to_f64()
    }

    fn colour(&self, cell: Cell) -> Colour {
        match (self.field.get(cell).map(Distance::to_f64), &self.zones) {
            (None, _) => plain_colour(self.map, cell),
            (_, Some(zones)) => {
                (self.field.nearest(cell).map_or(0, |it| zones[it]) % usize::from(RAMP)) as Colour
            }
            // The sample may have missed the last few cells before the gap.
            (Some(distance), None) if distance - self.low > 2.0 * (self.high - self.low) => {
                palette::CLIPPED
            }
            (Some(distance), None) if self.high > self.low => {
                let part = ((distance - self.low) / (self.high - self.low)).min(1.0);
                (part * f64::from(RAMP - 1)).round() as Colour
            }
            _ => 0,
        }
    }

    /// Draws the cells. A volume shows the least distance along each line of sight.
    fn scene(&self, size: Size) -> Scene<'a> {
        let rank = |cell| {
            let unreached = if self.map.grid.is_free(cell) { f64::MAX } else { f64::INFINITY };
            self.field.get(cell).map_or(unreached, Distance::to_f64)
        };
        let project = |line: &mut dyn Iterator<Item = Cell>| {
            let nearest = line.map(|cell| (rank(cell), cell)).min_by(|a, b| a.0.total_cmp(&b.0));
            nearest.map_or(palette::WALL, |(_, cell)| self.colour(cell))
        };
        Scene::new(self.map, size, |cell| self.colour(cell), project)
    }

    /// Marks the sources and the goals if there are few enough, and returns their key.
    fn mark_ends(&self, scene: &mut Scene, radius: f64) -> Vec<(Colour, String)> {
        let most = MAX_MARKERS.min(self.map.grid.free_cells() / 4).max(1);
        let sources = self.field.sources().iter().take(most + 1).map(|source| source.cell);
        let starts: Vec<Cell> =
            sources.filter(|cell| !self.goals.iter().take(most + 1).any(|it| it == cell)).collect();
        let mut key = Vec::new();
        let kinds = [(&starts[..], palette::SOURCE, "start"), (self.goals, palette::GOAL, "goal")];
        for (cells, colour, name) in kinds {
            if (1..=most).contains(&cells.len()) && self.field.sources().len() <= most {
                cells.iter().for_each(|&cell| scene.mark(cell, radius, colour));
                key.push((colour, name.into()));
            }
        }
        key
    }

    fn with_legend(&self, mut scene: Scene<'a>) -> Scene<'a> {
        let radius = scene.mark_size() * 0.6;
        let mut key = self.mark_ends(&mut scene, radius);
        if self.zones.is_some() {
            scene.ground.has_zones = true;
            scene.ground.outline_zones();
        }
        self.name_sources(&mut scene, radius);
        if self.zones.is_none() {
            let (factor, unit) = self.map.unit_on_the_ground();
            let finest = if matches!(self.farthest, Distance::Whole(_)) && factor == 1.0 {
                1.0
            } else {
                0.0
            };
            scene.add_ramp((self.low * factor, self.high * factor), finest, unit);
        }
        scene.add_scale_bar();
        if self.zones.is_none() && self.is_clipped() {
            let farthest = short_number(self.farthest.to_f64() * self.map.unit_on_the_ground().0);
            key.push((palette::CLIPPED, format!("clipped: to {farthest}")));
        }
        if self.field.summary().reached < self.map.grid.free_cells() {
            key.push((palette::FLOOR, "unreached".into()));
        }
        key.extend(plain_key(self.map));
        scene.add_key(&key);
        scene
    }

    fn name_sources(&self, scene: &mut Scene, radius: f64) {
        let mut cells = BTreeMap::new();
        for (source, name) in self.field.sources().iter().zip(&self.names) {
            cells.entry(&name[..]).or_insert(source.cell);
        }
        if cells.len() <= MAX_MARKERS {
            scene.name_cells(cells.into_iter().map(|(name, cell)| (cell, name)), radius);
        }
    }
}
