//! A rectangle of pixels to draw on.

use std::io::{self, Write};

use super::palette::{self, Colour};
use super::text;

pub(super) type Point = (f64, f64);

/// Text has a white rim of this many pixels, so that it can be read on any ground.
const HALO: f64 = 2.2;

pub(super) struct Canvas {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) pixels: Vec<Colour>,
    /// How much relief shading darkens each of the first pixels, in 255ths.
    pub(super) shadows: Vec<u8>,
    pub(super) has_zones: bool,
}

impl Canvas {
    pub(super) fn new(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            pixels: vec![palette::WHITE; width * height],
            shadows: Vec::new(),
            has_zones: false,
        }
    }

    pub(super) fn set(&mut self, x: usize, y: usize, colour: Colour) {
        if x < self.width && y < self.height {
            self.pixels[y * self.width + x] = colour;
            if let Some(shadow) = self.shadows.get_mut(y * self.width + x) {
                *shadow = 0;
            }
        }
    }

    /// Colours the pixels within `reach` of `centre` whose offsets from it are `inside`.
    fn fill(&mut self, centre: Point, reach: f64, colour: Colour, inside: impl Fn(Point) -> bool) {
        let span = |centre: f64| (centre - reach) as usize..=(centre + reach) as usize;
        for (x, y) in span(centre.1).flat_map(|y| span(centre.0).map(move |x| (x, y))) {
            if inside((x as f64 + 0.5 - centre.0, y as f64 + 0.5 - centre.1)) {
                self.set(x, y, colour);
            }
        }
    }

    pub(super) fn disc(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.fill(centre, radius, colour, |(x, y)| x * x + y * y <= radius * radius);
    }

    pub(super) fn line(&mut self, from: Point, to: Point, radius: f64, colour: Colour) {
        let (across, down) = (to.0 - from.0, to.1 - from.1);
        let steps = across.abs().max(down.abs()).ceil().max(1.0);
        for part in (0..=steps as usize).map(|step| step as f64 / steps) {
            // The least radius that always covers a pixel's centre is half its diagonal.
            self.disc((from.0 + across * part, from.1 + down * part), radius.max(0.71), colour);
        }
    }

    /// Fills a convex shape whose corners go clockwise.
    pub(super) fn polygon(&mut self, corners: &[Point], colour: Colour) {
        let mean =
            |part: fn(&Point) -> f64| corners.iter().map(part).sum::<f64>() / corners.len() as f64;
        let centre = (mean(|it| it.0), mean(|it| it.1));
        let corners: Vec<_> = corners.iter().map(|(x, y)| (x - centre.0, y - centre.1)).collect();
        let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
        let inside = |(x, y): Point| {
            sides().all(|(p, q)| (q.0 - p.0) * (y - p.1) >= (q.1 - p.1) * (x - p.0))
        };
        let reach = corners.iter().map(|(x, y)| x.hypot(*y)).fold(0.0, f64::max);
        self.fill(centre, reach, colour, inside);
    }

    /// Writes a line of text with this top left corner.
    pub(super) fn text(&mut self, corner: (usize, usize), size: usize, line: &str) {
        let lightest = 0.5 / palette::GREYS.len() as f32;
        let mut pixels = text::pixels(line, size, corner);
        pixels.retain(|&(.., share)| share > lightest);
        for &(x, y, _) in &pixels {
            self.disc((x as f64 + 0.5, y as f64 + 0.5), HALO, palette::WHITE);
        }
        // Glyphs may overlap, so the darkest pixels go last.
        pixels.sort_by(|one, other| one.2.total_cmp(&other.2));
        for (x, y, share) in pixels {
            let level = (share.min(1.0) * (palette::GREYS.len() - 1) as f32).round();
            self.set(x, y, palette::GREYS[level as usize]);
        }
    }

    /// Draws a line wherever two zones meet.
    pub(super) fn outline_zones(&mut self) {
        for at in 0..self.pixels.len() {
            let (x, y, own) = (at % self.width, at / self.width, self.pixels[at]);
            let is_other = |next: usize| {
                self.pixels.get(next).is_some_and(|&it| it != own && it.max(own) < palette::RAMP)
            };
            if (x + 1 < self.width && is_other(at + 1)) || is_other(at + self.width) {
                self.set(x, y, palette::BORDER);
            }
        }
    }

    pub(super) fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        let table = palette::table(self.has_zones);
        let shaded: Vec<u8>;
        let data = if self.shadows.is_empty() {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(table.as_flattened());
            &self.pixels
        } else {
            encoder.set_color(png::ColorType::Rgb);
            let shadows = self.shadows.iter().chain(std::iter::repeat(&0));
            let pixel = |(&colour, &shadow): (&Colour, &u8)| {
                table[usize::from(colour)]
                    .map(|part| (u32::from(part) * u32::from(!shadow) / 255) as u8)
            };
            shaded = self.pixels.iter().zip(shadows).flat_map(pixel).collect();
            &shaded
        };
        let mut writer = encoder.write_header()?;
        writer.write_image_data(data)?;
        Ok(writer.finish()?)
    }
}
