//! The 256 colours of every picture: a ramp for distances, and a few fixed ones.

use fewest::grid::{Cell, Grid};

/// An index into the palette.
pub(super) type Colour = u8;

/// Colours below this are the ramp, from near to far.
pub(super) const RAMP: Colour = 224;
pub(super) const WHITE: Colour = 224;
pub(super) const TEXT: Colour = 225;
pub(super) const WALL: Colour = 226;
pub(super) const FLOOR: Colour = 227;
pub(super) const SOURCE: Colour = 228;
pub(super) const GOAL: Colour = 229;
pub(super) const ROUTE: Colour = 230;
/// Cells that only the robot's radius blocks.
pub(super) const CLEARANCE: Colour = 231;
/// What a SLAM map has not seen.
pub(super) const UNKNOWN: Colour = 232;
/// Distances past the end of a clipped scale.
pub(super) const CLIPPED: Colour = 233;
pub(super) const OUTLINE: Colour = 234;
/// This colour and the next four show a growing share of walls along a line through a volume.
pub(super) const DEPTH: Colour = 235;
/// This colour and those after it are free cells, from cheap to costly.
pub(super) const TERRAIN: Colour = 240;

pub(super) fn rgb(colour: Colour) -> [u8; 3] {
    match colour {
        // The darkest end is left out, to keep far cells apart from walls.
        ..RAMP => colorous::VIRIDIS
            .eval_continuous(1.0 - 0.9 * f64::from(colour) / f64::from(RAMP - 1))
            .as_array(),
        WHITE => [255; 3],
        TEXT => [30, 30, 30],
        WALL => [24, 24, 28],
        FLOOR => [228, 228, 222],
        SOURCE => [225, 40, 40],
        GOAL => [20, 150, 70],
        ROUTE => [25, 100, 230],
        CLEARANCE => [170, 170, 176],
        UNKNOWN => [104, 122, 128],
        CLIPPED => [205, 130, 190],
        OUTLINE => [235, 130, 20],
        DEPTH..=239 => [190 - 40 * (colour - DEPTH); 3],
        TERRAIN.. => {
            [(228, 5), (228, 7), (222, 10)].map(|(top, fall)| top - fall * (colour - TERRAIN))
        }
    }
}

pub(super) fn hex(colour: Colour) -> String {
    let [red, green, blue] = rgb(colour);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The colours from white to that of text, in about equal steps.
pub(super) const GREYS: [Colour; 7] = [WHITE, FLOOR, DEPTH, DEPTH + 1, DEPTH + 2, DEPTH + 3, TEXT];
pub(super) const BORDER: Colour = DEPTH + 3;

/// All the colours. In a picture of zones, distinct ones take the place of the ramp.
pub(super) fn table(has_zones: bool) -> Vec<[u8; 3]> {
    let colour = |index| if has_zones && index < RAMP { zone_rgb(index) } else { rgb(index) };
    (0..=Colour::MAX).map(colour).collect()
}

/// Hues go round by the golden angle, at three levels of lightness, so that any few differ clearly.
fn zone_rgb(zone: Colour) -> [u8; 3] {
    let hue = 0.6 + f64::from(zone) * 0.381_966;
    let (middle, swing) = [(185.0, 60.0), (210.0, 42.0), (155.0, 70.0)][usize::from(zone % 3)];
    [0.0, 1.0, 2.0]
        .map(|third| (middle + swing * ((hue - third / 3.0) * std::f64::consts::TAU).cos()) as u8)
}

/// The colours of a field, for a front end that animates one: the ramp, the floor and a wall.
pub fn field_colours() -> (Vec<[u8; 3]>, [u8; 3], [u8; 3]) {
    ((0..RAMP).map(rgb).collect(), rgb(FLOOR), rgb(WALL))
}

/// Red, green, blue and an opacity for each cell of `grid`, row after row.
pub(super) fn cell_colours(grid: &Grid, colour: impl Fn(Cell) -> Colour) -> Vec<u8> {
    let table: Vec<[u8; 4]> =
        table(false).into_iter().map(|[red, green, blue]| [red, green, blue, 255]).collect();
    let mut all = Vec::with_capacity(grid.rows() * grid.cols());
    for row in 0..grid.rows() {
        all.extend((0..grid.cols()).map(|col| table[usize::from(colour((row, col)))]));
    }
    all.into_flattened()
}
