//! Writes a scene as SVG.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::canvas::{Canvas, Point};
use super::palette;
use super::scene::{Scene, Shape};
use super::text::{self, FONT_FAMILY};

/// Relief is drawn in steps of this many 255ths, since each change of shade takes a shape.
const SHADOW_STEP: u8 = 12;

impl Scene<'_> {
    pub(super) fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        let Canvas { width, height, pixels, shadows, .. } = &self.ground;
        let extent = format!(r#"width="{width}" height="{height}""#);
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" {extent} "#)?;
        writeln!(out, r#"viewBox="0 0 {width} {height}">"#)?;
        writeln!(out, r#"<rect {extent} fill="{}"/>"#, palette::hex(palette::WHITE))?;
        for (colour, outline) in outlines(pixels, *width, palette::WHITE) {
            let fill = palette::hex(colour);
            writeln!(out, r#"<path shape-rendering="crispEdges" fill="{fill}" d="{outline}"/>"#)?;
        }
        let levels: Vec<u8> = shadows.iter().map(|shadow| shadow / SHADOW_STEP).collect();
        for (level, outline) in outlines(&levels, *width, 0) {
            let opacity = f64::from(level * SHADOW_STEP) / 255.0;
            writeln!(
                out,
                r#"<path shape-rendering="crispEdges" opacity="{opacity:.2}" d="{outline}"/>"#
            )?;
        }
        for (shape, colour) in &self.shapes {
            let hex = palette::hex(*colour);
            match shape {
                Shape::Line(line, radius) => {
                    write!(out, r#"<polyline fill="none" stroke="{hex}" "#)?;
                    write!(out, r#"stroke-linejoin="round" stroke-width="{:.1}" "#, 2.0 * radius)?;
                    writeln!(out, "{}/>", points(line))
                }
                Shape::Polygon(corners) => {
                    writeln!(out, r#"<polygon {} fill="{hex}"/>"#, points(corners))
                }
                Shape::Marker((x, y), radius) => {
                    let (radius, rim) = (radius * 1.15, radius * 0.3);
                    write!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" "#)?;
                    writeln!(out, r#"fill="{hex}" stroke="white" stroke-width="{rim:.1}"/>"#)
                }
                Shape::Text((left, top), line) => {
                    let (size, line) = (self.text_size, text::escaped(line));
                    let baseline = *top as f64 + size as f64 * text::BASELINE;
                    write!(
                        out,
                        r#"<text x="{left}" y="{baseline:.0}" font-family="{FONT_FAMILY}" "#
                    )?;
                    write!(
                        out,
                        r#"stroke="white" stroke-width="4" stroke-linejoin="round" paint-order="stroke" "#
                    )?;
                    writeln!(out, r#"font-size="{size}" fill="{hex}">{line}</text>"#)
                }
            }?;
        }
        writeln!(out, "</svg>")
    }
}

/// The path that covers the pixels of each value but `blank`.
fn outlines(pixels: &[u8], width: usize, blank: u8) -> BTreeMap<u8, String> {
    let mut outlines: BTreeMap<u8, String> = BTreeMap::new();
    let lines: Vec<&[u8]> = pixels.chunks(width).collect();
    let mut y = 0;
    for band in lines.chunk_by(|one, next| one == next) {
        let mut x = 0;
        for run in band[0].chunk_by(u8::eq) {
            let (len, thick) = (run.len(), band.len());
            if run[0] != blank {
                let _ =
                    write!(outlines.entry(run[0]).or_default(), "M{x} {y}h{len}v{thick}h-{len}z");
            }
            x += len;
        }
        y += band.len();
    }
    outlines
}

fn points(all: &[Point]) -> String {
    let pairs: Vec<String> = all.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    format!(r#"points="{}""#, pairs.join(" "))
}
