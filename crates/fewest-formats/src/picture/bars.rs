//! A bar chart of how many states lie at each distance.

use std::io::{self, Write};

use super::palette;

/// Draws counts against their distances.
pub struct Bars<'a> {
    /// In order.
    pub distances: &'a [u64],
    /// One for each distance.
    pub counts: &'a [u64],
}

impl Bars<'_> {
    /// A line for each distance. With a `width` in characters, the lines have bars.
    pub fn write_text(&self, out: &mut dyn Write, width: Option<usize>) -> io::Result<()> {
        let digits = |all: &[u64]| all.iter().max().map_or(0, |most| most.to_string().len());
        let (left, right, most) =
            (digits(self.distances).max(8), digits(self.counts).max(6), self.most());
        writeln!(out, "{:>left$}  {:>right$}", "distance", "states")?;
        for (distance, &count) in self.distances.iter().zip(self.counts) {
            write!(out, "{distance:left$}  {count:right$}")?;
            if let Some(room) = width.and_then(|width| width.min(100).checked_sub(left + right + 5))
            {
                let eighths = (count as f64 / most * 8.0 * room as f64).ceil() as usize;
                let tip = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
                write!(out, " \x1b[34m{}{tip}\x1b[0m", "█".repeat(eighths / 8))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    /// A table with a header.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "distance,count")?;
        self.distances
            .iter()
            .zip(self.counts)
            .try_for_each(|(distance, count)| writeln!(out, "{distance},{count}"))
    }

    /// A drawing, with both axes.
    pub fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        let (left, top, width, height) = (110.0, 24.0, 660.0, 320.0);
        let (last, ceiling) = (
            self.distances.last().map_or(0.0, |&last| last as f64),
            ticks(self.most()).last().unwrap_or(1.0),
        );
        let (pitch, ink) = (width / (last + 1.0), palette::hex(palette::ROUTE));
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="800" height="400" viewBox="0 0 800 400" font-family="sans-serif" font-size="13">"#
        )?;
        writeln!(out, r#"<rect width="800" height="400" fill="white"/>"#)?;
        for count in ticks(self.most()) {
            let y = top + height * (1.0 - count / ceiling);
            writeln!(
                out,
                r##"<path d="M{left} {y:.1}h{width}" stroke="#ddd"/><text x="{}" y="{:.1}" text-anchor="end">{count}</text>"##,
                left - 8.0,
                y + 4.0
            )?;
        }
        for (&distance, &count) in self.distances.iter().zip(self.counts) {
            let (x, tall) = (
                left + (distance as f64 + 0.1) * pitch,
                (count as f64 / ceiling * height).max(1.0),
            );
            let (y, wide) = (top + height - tall, (pitch * 0.8).max(1.0));
            writeln!(
                out,
                r#"<rect x="{x:.1}" y="{y:.1}" width="{wide:.1}" height="{tall:.1}" fill="{ink}"><title>{distance}: {count}</title></rect>"#
            )?;
        }
        for distance in ticks(last).filter(|&distance| distance <= last) {
            writeln!(
                out,
                r#"<text x="{:.1}" y="{}" text-anchor="middle">{distance}</text>"#,
                left + (distance + 0.5) * pitch,
                top + height + 18.0
            )?;
        }
        writeln!(out, r#"<text x="440" y="388" text-anchor="middle">distance</text>"#)?;
        writeln!(
            out,
            r#"<text transform="translate(18 184) rotate(-90)" text-anchor="middle">states</text></svg>"#
        )
    }

    fn most(&self) -> f64 {
        self.counts.iter().max().map_or(1.0, |&most| most as f64)
    }
}

/// A few round whole numbers from 0, of which the last is at least `most`.
fn ticks(most: f64) -> impl Iterator<Item = f64> {
    let power = 10f64.powf((most / 8.0).max(1.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|step| most / step <= 8.0)
        .unwrap_or(10.0 * power);
    (0..=(most / step).ceil() as usize).map(move |tick| tick as f64 * step)
}
