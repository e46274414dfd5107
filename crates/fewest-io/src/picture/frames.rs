//! A plan as a strip of pictures: what the rules draw of each state, under the move that led to it.

use std::io::{self, Write};

use super::palette;
use super::text::escaped;

/// The room for one character, in pixels.
const CELL: (usize, usize) = (12, 18);
const MARGIN: usize = 10;
const PAGE_WIDTH: usize = 1000;

/// Draws each state's caption and text, in order.
pub struct Frames(pub Vec<(String, String)>);

impl Frames {
    /// Writes the frames, and highlights the characters that differ from the frame before.
    pub fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        let lines = || self.0.iter().flat_map(|(_, text)| text.lines());
        let captions = self.0.iter().map(|(caption, _)| caption.chars().count() * 2 / 3 + 4);
        let cols = lines().map(|line| line.chars().count()).chain(captions).max().unwrap_or(0);
        let rows = self.0.iter().map(|(_, text)| text.lines().count()).max().unwrap_or(0);
        let frame = (cols * CELL.0 + 3 * MARGIN, (rows + 1) * CELL.1 + 3 * MARGIN);
        let across = (PAGE_WIDTH / frame.0).clamp(1, self.0.len().max(1));
        let width = across * frame.0 + MARGIN;
        let height = self.0.len().div_ceil(across) * frame.1 + MARGIN;
        let extent = format!(r#"width="{width}" height="{height}""#);
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" {extent} "#)?;
        writeln!(out, r#"viewBox="0 0 {width} {height}" font-family="monospace" font-size="16">"#)?;
        writeln!(out, r#"<rect {extent} fill="white"/>"#)?;
        for (step, (caption, text)) in self.0.iter().enumerate() {
            let left = MARGIN + step % across * frame.0;
            let top = MARGIN + step / across * frame.1;
            writeln!(out, r#"<g transform="translate({left} {top})">"#)?;
            let size = format!(r#"width="{}" height="{}""#, frame.0 - MARGIN, frame.1 - MARGIN);
            writeln!(out, r##"<rect {size} rx="4" fill="#f4f4f0"/>"##)?;
            let colour = palette::hex(palette::ROUTE);
            write!(out, r#"<text x="{MARGIN}" y="18" font-size="12" fill="{colour}">"#)?;
            writeln!(out, "{step}. {}</text>", escaped(caption))?;
            write_text(out, text, &self.0[step.saturating_sub(1)].1)?;
            writeln!(out, "</g>")?;
        }
        writeln!(out, "</svg>")
    }
}

fn write_text(out: &mut dyn Write, text: &str, before: &str) -> io::Result<()> {
    let mut earlier_lines = before.lines();
    for (row, line) in text.lines().enumerate() {
        let top = MARGIN + (row + 1) * CELL.1;
        let mut earlier = earlier_lines.next().unwrap_or("").chars();
        let mut lefts = Vec::new();
        for (col, character) in line.chars().enumerate() {
            let left = MARGIN + col * CELL.0;
            if earlier.next().unwrap_or(' ') != character {
                let size = format!(r#"width="{}" height="{}""#, CELL.0, CELL.1);
                writeln!(out, r##"<rect x="{left}" y="{top}" {size} fill="#ffe08a"/>"##)?;
            }
            lefts.push((left + 1).to_string());
        }
        let (x, y, line) = (lefts.join(" "), top + 14, escaped(line));
        writeln!(out, r#"<text xml:space="preserve" x="{x}" y="{y}">{line}</text>"#)?;
    }
    Ok(())
}
