//! How to move over a map, and what a step costs, as users describe it.

use std::str::FromStr;
use std::sync::Arc;

use super::moves::parse_name;
use super::{Corners, Distance, HexLayout, Moves, Steps};
use crate::base::Error;

/// The steps that a field or a route may take, the edges that meet, and what a step costs.
///
/// The default is four moves on a flat map, and six in a volume.
///
/// ```
/// use fewest::grid::{Grid, HexLayout, Lattice, Neighbourhood, Wrap};
///
/// let grid = Grid::from_rows(&["...#.", ".#...", "..#.."])?;
/// let hexes = Lattice::new(Neighbourhood::Hex(HexLayout::OddR));
/// let field = grid.field_from([(0, 0)]).lattice(&hexes).compute()?;
/// assert_eq!(field.get((2, 4)), Some(5.into()));
/// let route = grid.router().lattice(&hexes.wrap(Wrap::X)).route((0, 0), (2, 4))?;
/// assert_eq!(route.expect("there is a path").cost, 2.into());
/// # Ok::<(), fewest::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Lattice {
    pub(crate) neighbourhood: Option<Neighbourhood>,
    pub(crate) corners: Corners,
    pub(crate) wrap: Wrap,
    pub(crate) spacing: Option<Vec<f64>>,
    /// With these, `spacing` holds the least height and width, which bound every step from below.
    pub(crate) row_sides: Option<Arc<Vec<[f64; 2]>>>,
    pub(crate) pay: Pay,
    pub(crate) climb: Option<Climb>,
}

/// The cells that one step can reach.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Neighbourhood {
    /// Squares. In a volume, [`Moves::Octile`] is 26 steps of lengths 1, √2 and √3.
    Square(Moves),
    /// Octile steps, and knight's moves of length √5 that need the two cells that they cross.
    Sixteen,
    /// Eight jumps of length 1.
    Knight,
    /// Six steps of length 1, with no corner rule.
    Hex(HexLayout),
    /// In a volume: one index changes, at length 1.
    Six,
    /// In a volume: one or two indices change, at length 1.
    Eighteen,
    /// In a volume: up to three indices change, at length 1.
    TwentySix,
    /// Exactly these steps, which may be one-way. A jump ignores what lies between, and a unit
    /// diagonal obeys the corner rule.
    Custom(Vec<Step>),
}

/// One of the steps of [`Neighbourhood::Custom`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The change in layer, row and column.
    pub offset: [i32; 3],
    /// What the price is multiplied by.
    pub length: Distance,
}

/// The edges of a map that meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// No edges meet.
    #[default]
    No,
    /// The left and the right.
    X,
    /// The top and the bottom.
    Y,
    /// Both pairs, as on a torus.
    Both,
}

/// Which price a step's length is multiplied by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pay {
    /// That of the cell entered. A long step of [`Neighbourhood::Sixteen`] enters three cells, and
    /// pays their mean.
    #[default]
    Enter,
    /// The mean of both cells', and of any that the step crosses. Distances are then floats.
    Mean,
}

impl Lattice {
    /// A lattice with these steps.
    pub fn new(neighbourhood: impl Into<Neighbourhood>) -> Self {
        Self { neighbourhood: Some(neighbourhood.into()), ..Self::default() }
    }

    /// Sets the rule for diagonal steps. In a volume, [`Corners::No`] needs the step's whole
    /// bounding box free, and [`Corners::One`] is refused.
    pub fn cut_corners(self, corners: Corners) -> Self {
        Self { corners, ..self }
    }

    /// Joins edges of the map, or of each layer.
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    /// Makes each step as long as it is in space. `sides` is a cell's size along each axis, in the
    /// order of the indices, or one size for all. For hexes it is the distance between neighbours.
    pub fn spacing(self, sides: &[f64]) -> Self {
        Self { spacing: Some(sides.to_vec()), row_sides: None, ..self }
    }

    /// As [`spacing`](Self::spacing), for a flat map whose cells differ in size from row to row, as
    /// those of a raster in degrees do. `sides` has the height and the width of each row's cells.
    ///
    /// A step is measured by the mean sides of the rows that it starts and ends in. Clearance,
    /// inflation and snapping use the least height and the least width.
    pub fn row_spacing(self, sides: impl Into<Arc<Vec<[f64; 2]>>>) -> Self {
        let sides = sides.into();
        let least = |axis: usize| sides.iter().map(|row| row[axis]).fold(f64::INFINITY, f64::min);
        Self { spacing: Some(vec![least(0), least(1)]), row_sides: Some(sides), ..self }
    }

    /// Sets the price that a step pays.
    pub fn pay(self, pay: Pay) -> Self {
        Self { pay, ..self }
    }

    /// Adds the cost of slopes to each step. This needs [`spacing`](Self::spacing).
    pub fn climb(self, climb: Climb) -> Self {
        Self { climb: Some(climb), ..self }
    }

    /// The steps, if they are squares.
    pub(crate) fn squares(&self) -> Option<Steps> {
        let moves = match self.neighbourhood {
            None => Moves::Four,
            Some(Neighbourhood::Square(moves)) => moves,
            Some(_) => return None,
        };
        Some(Steps { moves, corners: self.corners })
    }

    /// If the cells are squares of one size, the same steps on squares of side 1, and that size.
    pub(crate) fn unscaled(&self) -> Option<(Self, f64)> {
        let [_, height, width] = self.sides(false).ok()??;
        let Steps { moves, corners } = self.squares()?;
        let moves = if moves == Moves::Four { moves } else { Moves::Octile };
        let is_even = height == width && self.row_sides.is_none() && self.climb.is_none();
        is_even
            .then(|| (Self::new(moves).cut_corners(corners).wrap(self.wrap).pay(self.pay), width))
    }

    pub(crate) fn hex_layout(&self) -> Option<HexLayout> {
        if let Some(Neighbourhood::Hex(layout)) = self.neighbourhood { Some(layout) } else { None }
    }

    /// A cell's size along the layers, rows and columns, if there is a spacing.
    pub(crate) fn sides(&self, is_volume: bool) -> Result<Option<[f64; 3]>, Error> {
        let Some(spacing) = &self.spacing else { return Ok(None) };
        if let Some(side) = spacing.iter().find(|side| !(1e-100..=1e100).contains(*side)) {
            let why = format!("a spacing is {side:?}, and must be above 0, from 1e-100 to 1e100");
            return Err(Error::Invalid(why));
        }
        let sides = match spacing[..] {
            [side] => [side; 3],
            [down, across] if !is_volume => [down, down, across],
            [deep, down, across] if is_volume => [deep, down, across],
            _ => {
                let (count, axes) = (spacing.len(), if is_volume { 3 } else { 2 });
                let why = format!("the spacing has {count} numbers, but the map has {axes} axes");
                return Err(Error::Invalid(why));
            }
        };
        if self.hex_layout().is_some() && sides[1] != sides[2] {
            let why = "hexes take one spacing, which is the distance between neighbours";
            return Err(Error::Invalid(why.into()));
        }
        Ok(Some(sides))
    }
}

/// The time that slopes take, by Naismith's rule as Langmuir (1984) extended it.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Climb {
    pub(crate) heights: Arc<Vec<f64>>,
    pub(crate) flat: f64,
    pub(crate) uphill: f64,
    pub(crate) downhill: f64,
    pub(crate) steep: f64,
}

impl Climb {
    /// Walking times in seconds, over cells with these `heights` in metres, row after row.
    pub fn new(heights: impl Into<Vec<f64>>) -> Self {
        let heights = Arc::new(heights.into());
        Self { heights, flat: 0.72, uphill: 6.0, downhill: 1.9998, steep: -0.2125 }
    }

    /// Sets what a step adds for each metre of its length; the default is 0.72.
    pub fn flat(self, flat: f64) -> Self {
        Self { flat, ..self }
    }

    /// Sets what a step adds for each metre that it rises; the default is 6.
    pub fn uphill(self, uphill: f64) -> Self {
        Self { uphill, ..self }
    }

    /// Sets what a step saves for each metre that it falls, or adds if the slope is steep; the
    /// default is 1.9998.
    pub fn downhill(self, downhill: f64) -> Self {
        Self { downhill, ..self }
    }

    /// Sets the gradient below which a descent counts as steep; the default is −0.2125.
    pub fn steep_slope(self, steep: f64) -> Self {
        Self { steep, ..self }
    }

    /// The heights, which its clones share.
    #[doc(hidden)]
    pub fn heights(&self) -> &Arc<Vec<f64>> {
        &self.heights
    }

    #[inline]
    pub(crate) fn cost(&self, rise: f64, length: f64) -> f64 {
        let factor = if rise >= 0.0 {
            self.uphill
        } else if rise / length < self.steep {
            -self.downhill
        } else {
            self.downhill
        };
        // Rounding must not make a cost negative.
        (self.flat * length + factor * rise).max(0.0)
    }

    /// The least cost per unit of length, which is that of the steepest gentle descent.
    pub(crate) fn least_rate(&self) -> f64 {
        self.flat + self.downhill * self.steep.min(0.0)
    }
}

impl From<Moves> for Neighbourhood {
    fn from(moves: Moves) -> Self {
        Self::Square(moves)
    }
}

impl Step {
    /// A step on a flat map, or within a layer.
    pub fn new((down, right): (i32, i32), length: impl Into<Distance>) -> Self {
        Self::in_volume([0, down, right], length)
    }

    /// A step that may change the layer.
    pub fn in_volume(offset: [i32; 3], length: impl Into<Distance>) -> Self {
        Self { offset, length: length.into() }
    }
}

impl Wrap {
    /// Whether the layers, the rows and the columns wrap.
    #[doc(hidden)]
    pub fn axes(self) -> [bool; 3] {
        [false, matches!(self, Self::Y | Self::Both), matches!(self, Self::X | Self::Both)]
    }
}

/// Reads `4`, `8`, `octile`, `16`, `knight`, `hex`, `6`, `18` or `26`.
impl FromStr for Neighbourhood {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let names = [
            ("4", Moves::Four.into()),
            ("8", Moves::Eight.into()),
            ("octile", Moves::Octile.into()),
            ("hex", Self::Hex(HexLayout::OddR)),
            ("knight", Self::Knight),
            ("16", Self::Sixteen),
            ("6", Self::Six),
            ("18", Self::Eighteen),
            ("26", Self::TwentySix),
        ];
        parse_name(name, "the moves are", &names)
    }
}

/// Reads `odd-r`, `even-r`, `odd-q`, `even-q` or `axial`.
impl FromStr for HexLayout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let names = [
            ("odd-r", Self::OddR),
            ("even-r", Self::EvenR),
            ("odd-q", Self::OddQ),
            ("even-q", Self::EvenQ),
            ("axial", Self::Axial),
        ];
        parse_name(name, "the layout is", &names)
    }
}

/// Reads `no`, `x`, `y` or `both`.
impl FromStr for Wrap {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let names = [("no", Self::No), ("x", Self::X), ("y", Self::Y), ("both", Self::Both)];
        parse_name(name, "the wrap is", &names)
    }
}

/// Reads `enter` or `mean`.
impl FromStr for Pay {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        parse_name(name, "the price to pay is", &[("enter", Self::Enter), ("mean", Self::Mean)])
    }
}
