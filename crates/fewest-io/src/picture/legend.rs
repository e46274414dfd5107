//! What stands below a map: a ramp of colours, a scale bar and a key.

use super::palette::{self, Colour, RAMP};
use super::scene::{MARGIN, Scene, Shape, short_number};
use super::text;

/// A ramp has at most this many ticks.
const MAX_TICKS: f64 = 6.0;
/// A scale bar takes at most the width of the picture divided by this.
const SCALE_BAR_DIVISOR: usize = 3;

/// The greatest of 1, 2 or 5 times a power of ten that is at most `most`.
fn round_below(most: f64) -> f64 {
    let power = 10f64.powf(most.log10().floor());
    [5.0, 2.0].into_iter().map(|digit| digit * power).find(|&it| it <= most).unwrap_or(power)
}

impl Scene<'_> {
    /// Adds room below for some lines of text, and returns its top.
    fn extend(&mut self, lines: usize) -> usize {
        let (top, gap) = (self.ground.height, self.text_size / 2);
        self.ground.height +=
            lines * (self.text_size + gap) + if self.has_legend { 0 } else { gap };
        self.ground.pixels.resize(self.ground.width * self.ground.height, palette::WHITE);
        if std::mem::replace(&mut self.has_legend, true) { top } else { top + gap }
    }

    fn fill(&mut self, (left, top): (usize, usize), (wide, tall): (usize, usize), colour: Colour) {
        for (x, y) in (left..left + wide).flat_map(|x| (top..top + tall).map(move |y| (x, y))) {
            self.ground.set(x, y, colour);
        }
    }

    fn write_centred(&mut self, x: usize, top: usize, line: String) {
        let wide = text::width(&line, self.text_size);
        let left =
            x.saturating_sub(wide / 2).min((self.ground.width - 2).saturating_sub(wide)).max(2);
        self.shapes.push((Shape::Text((left, top), line), palette::TEXT));
    }

    /// Adds the ramp from `low` to `high`, with ticks at round numbers. `finest` is their least gap.
    pub(super) fn add_ramp(&mut self, (low, high): (f64, f64), finest: f64, unit: &str) {
        let (top, size) = (self.extend(3), self.text_size);
        let span = self.ground.width - 2 * MARGIN;
        for x in 0..span {
            self.fill((MARGIN + x, top), (1, size), (x * usize::from(RAMP) / span) as Colour);
        }
        let gap = round_below(2.5 * (high - low) / MAX_TICKS).max(finest);
        let first = (low / gap).ceil();
        let ticks = (0..=MAX_TICKS as usize).map(|tick| (first + tick as f64) * gap);
        let ticks: Vec<f64> =
            if high > low { ticks.filter(|&it| it <= high).collect() } else { vec![low] };
        for value in ticks {
            let x = MARGIN + ((value - low) / (high - low) * (span - 1) as f64) as usize;
            self.fill((x, top + size), (1, size / 4), palette::TEXT);
            let decimals = (-gap.log10()).ceil().max(0.0) as usize;
            let is_plain = high > low && decimals <= 4 && value.abs() < 1e7;
            let number =
                if is_plain { format!("{:.decimals$}", value + 0.0) } else { short_number(value) };
            self.write_centred(x, top + size * 3 / 2, number);
        }
        self.write_centred(self.ground.width / 2, top + size * 11 / 4, unit.into());
    }

    /// Adds a scale bar, if the map has a place in the world and a known cell size.
    pub(super) fn add_scale_bar(&mut self) {
        let Some(Ok(cell_size)) = self.map.world().map(|world| &world.cell_size) else { return };
        let metres_per_pixel = cell_size.middle()[1] / self.scale();
        let metres = round_below((self.ground.width / SCALE_BAR_DIVISOR) as f64 * metres_per_pixel);
        let (top, size) = (self.extend(1), self.text_size);
        let length = (metres / metres_per_pixel).round() as usize;
        self.fill((MARGIN, top + size * 3 / 4), (length, size / 8), palette::TEXT);
        for x in [MARGIN, MARGIN + length - size / 8] {
            self.fill((x, top + size / 4), (size / 8, size / 2), palette::TEXT);
        }
        let (number, unit) = if metres >= 1000.0 { (metres / 1000.0, "km") } else { (metres, "m") };
        let caption = format!("{} {unit}", number as f32);
        self.shapes.push((Shape::Text((MARGIN + length + size / 2, top), caption), palette::TEXT));
    }

    /// Adds a key: a dot of each colour, and its meaning.
    pub(super) fn add_key(&mut self, entries: &[(Colour, String)]) {
        let size = self.text_size;
        let (mut left, mut top) = (self.ground.width, 0);
        for (colour, meaning) in entries {
            let width = text::width(meaning, size) + size * 5 / 2;
            if left + width > self.ground.width {
                (left, top) = (MARGIN, self.extend(1));
            }
            let centre = ((left + size / 2) as f64, (top + size / 2) as f64);
            self.shapes.push((Shape::Marker(centre, size as f64 * 0.44), *colour));
            self.shapes
                .push((Shape::Text((left + size * 11 / 8, top), meaning.clone()), palette::TEXT));
            left += width;
        }
    }
}
