//! Pictures in a terminal: two pixels to a character, as its upper and lower half.

use fewest::grid::{Cell, Grid};

use super::canvas::Canvas;
use super::palette::{self, Colour};

pub(super) const RESET: &str = "\x1b[0m";

/// What a terminal can show. Its size is in characters.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub width: usize,
    pub height: usize,
    /// Whether it has 24-bit colour, and not only 256 colours.
    pub true_colour: bool,
}

impl Screen {
    /// The most pixels that fit, with some lines left for text.
    pub(super) fn pixels(&self) -> (usize, usize) {
        (self.width, 2 * self.height.saturating_sub(4).max(8))
    }

    /// The escape sequence for writing in `front` on `back`.
    pub(super) fn colours(&self, front: Colour, back: Colour) -> String {
        let code = |colour| {
            let [red, green, blue] = palette::rgb(colour);
            // The cube's levels are 0, 95, 135, 175, 215 and 255.
            let level = |value: u8| if value < 48 { 0 } else { ((value - 35) / 40).max(1) };
            if self.true_colour {
                format!("2;{red};{green};{blue}")
            } else {
                format!("5;{}", 16 + 36 * level(red) + 6 * level(green) + level(blue))
            }
        };
        format!("\x1b[38;{};48;{}m", code(front), code(back))
    }

    pub(super) fn show(&self, canvas: &Canvas) -> String {
        let mut text = String::new();
        for pair in canvas.pixels.chunks(2 * canvas.width) {
            let mut last = None;
            for x in 0..canvas.width {
                let colours = (pair[x], pair.get(canvas.width + x).copied());
                if last != Some(colours) {
                    last = Some(colours);
                    text += &self.colours(colours.0, colours.1.unwrap_or(colours.0));
                    text += if colours.1.is_none() { "\x1b[49m" } else { "" };
                }
                text.push('▀');
            }
            text.extend([RESET, "\n"]);
        }
        text
    }
}

/// Joins the text of each cell, with one row on each line.
pub(super) fn in_lines(grid: &Grid, paint: impl Fn(Cell) -> String) -> String {
    let line = |row| (0..grid.cols()).map(|col| paint((row, col))).collect::<String>();
    (0..grid.rows()).map(|row| line(row) + RESET + "\n").collect()
}
