//! The map itself: its walls, prices and moves, and what follows from those alone.

mod bits;
mod clearance;
mod components;
mod distance;
mod edges;
mod graph;
mod hex;
mod inflation;
mod lattice;
mod moves;
mod prices;
mod snap;
mod walk;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub(super) use bits::{Bits, Ranks, low_bits};
pub(super) use components::Components;
pub use distance::{Distance, Distances};
pub(super) use edges::{Edge, Offset, around, around_bit};
pub(super) use graph::{Graph, Payer, Voxel, length_between};
pub use hex::HexLayout;
pub use inflation::Inflation;
pub use lattice::{Climb, Lattice, Neighbourhood, Pay, Step, Wrap};
pub use moves::{Corners, Direction, Moves};
pub(super) use moves::{Steps, open_steps};
pub use prices::Price;
pub(super) use prices::{Prices, Table, padded};
pub use walk::Walk;

pub(super) use crate::base::Cell;
use crate::base::{Error, MAX_CELLS, StopReason};

/// A rectangle of cells, each a wall or free, with a price for entering each free one.
///
/// A grid never changes. Clones share their memory, and threads may share one. Making one takes
/// time linear in its cells.
///
/// A volume is a grid whose rows are those of each layer in turn; see
/// [`in_layers`](Self::in_layers).
#[derive(Clone)]
pub struct Grid {
    pub(crate) bits: Arc<Bits>,
    pub(crate) prices: Arc<Prices>,
    layers: Option<usize>,
}

impl Grid {
    /// A map whose free cells all cost 1, from its cells row after row.
    ///
    /// # Errors
    /// [`Error::Size`] if there are no cells or too many, and [`Error::Invalid`] if `cells` is not
    /// `rows × cols` long.
    pub fn from_cells<T: Copy>(
        rows: usize,
        cols: usize,
        cells: &[T],
        is_free: impl Fn(T) -> bool,
    ) -> Result<Self, Error> {
        let len = cells.len();
        if Self::check_size(rows, cols)? != len {
            let why = format!("{len} cells were given for a map of {rows} rows and {cols} columns");
            return Err(Error::Invalid(why));
        }
        Ok(Self::new(Bits::pack(rows, cols, cells, is_free)?, Prices::UNIT))
    }

    /// A map from the price of entering each cell, row after row. Zero, negative, infinite and
    /// NaN prices are walls. Integers give whole distances; floats are summed in `f64`.
    ///
    /// # Errors
    /// As [`from_cells`](Self::from_cells).
    pub fn from_prices<T: Price>(rows: usize, cols: usize, prices: &[T]) -> Result<Self, Error> {
        let walls = Self::from_cells(rows, cols, prices, |price| price.is_free())?;
        Ok(Self { prices: Arc::new(T::prices(prices)?), ..walls })
    }

    /// A small map written in the source: `#` is a wall, a digit is a price (so `0` is a wall
    /// too), and anything else costs 1.
    ///
    /// # Errors
    /// [`Error::Size`] if there are no cells, and [`Error::Invalid`] if the rows differ in length.
    pub fn from_rows(rows: &[impl AsRef<str>]) -> Result<Self, Error> {
        let rows: Vec<&str> = rows.iter().map(AsRef::as_ref).collect();
        let lengths = || rows.iter().map(|row| row.chars().count());
        let cols = lengths().next().unwrap_or(0);
        if let Some(row) = lengths().position(|len| len != cols) {
            return Err(Error::Invalid(format!("row {row} is not {cols} cells long, as row 0 is")));
        }
        let price = |symbol: char| if symbol == '#' { 0 } else { symbol.to_digit(10).unwrap_or(1) };
        let prices: Vec<u32> = rows.iter().flat_map(|row| row.chars().map(price)).collect();
        Self::from_prices(rows.len(), cols, &prices)
    }

    /// This map with other prices, row after row. Its walls stay, and here a free cell may cost 0.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there is not one price for each cell, or if a free cell's is negative
    /// or not finite.
    pub fn with_prices<T: Price>(&self, prices: &[T]) -> Result<Self, Error> {
        let Self { bits: priced, prices: mut table, .. } =
            Self::from_prices(self.rows(), self.cols(), prices)?;
        let (mut has_zero, mut is_valid) = (false, true);
        priced.each_wall(|index| {
            if self.is_free(self.cell(index)) {
                has_zero = true;
                is_valid &= prices[index].is_zero();
            }
        });
        if !is_valid {
            return Err(Error::Invalid("a free cell's price must be finite, and 0 or more".into()));
        }
        if has_zero {
            let table = Arc::make_mut(&mut table);
            table.least = Distance::Whole(0);
            if let Table::Unit = table.table {
                let bytes = prices.iter().map(|price| u8::from(price.is_free()));
                table.table = Table::Bytes(padded(prices.len(), bytes)?);
            }
        }
        Ok(Self { prices: table, ..self.clone() })
    }

    /// This map with a wall wherever `is_wall` holds, in addition to those that it has.
    ///
    /// # Errors
    /// [`Error::Stopped`] if there is no memory.
    pub fn with_walls(&self, is_wall: impl Fn(Cell) -> bool) -> Result<Self, Error> {
        let word = |(row, first): Cell| {
            let cols = (first..self.cols().min(first + 64)).rev();
            let walls = cols.fold(0, |word, col| word << 1 | u64::from(is_wall((row, col))));
            self.bits.word(self.bits.place((row, first))) & !walls
        };
        let bits = Arc::new(Bits::from_words(self.rows(), self.cols(), word)?);
        Ok(Self { bits, ..self.clone() })
    }

    /// These cells as a volume of `layers` equal layers, one after the other.
    /// [`cell_at`](Self::cell_at) and [`voxel`](Self::voxel) convert between the two ways to name a
    /// cell.
    ///
    /// ```
    /// use fewest::grid::Grid;
    ///
    /// let volume = Grid::from_cells(2 * 3, 4, &[true; 24], |free| free)?.in_layers(2)?;
    /// let field = volume.field_from([volume.cell_at([0, 0, 0])?]).compute()?;
    /// let (farthest, distance) = field.summary().farthest.expect("a cell was reached");
    /// assert_eq!((volume.voxel(farthest), distance), ([1, 2, 3], 6.into()));
    /// # Ok::<(), fewest::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if `layers` does not divide the rows.
    pub fn in_layers(&self, layers: usize) -> Result<Self, Error> {
        if !self.rows().is_multiple_of(layers) {
            let rows = self.rows();
            return Err(Error::Invalid(format!("{rows} rows do not make {layers} equal layers")));
        }
        Ok(Self { layers: Some(layers), ..self.clone() })
    }

    /// The number of layers; `None` on a flat map.
    #[inline]
    pub fn layers(&self) -> Option<usize> {
        self.layers
    }

    /// The layers, and the rows and columns of each. A flat map has one layer.
    #[inline]
    pub fn shape(&self) -> [usize; 3] {
        let layers = self.layers.unwrap_or(1);
        [layers, self.rows() / layers, self.cols()]
    }

    /// The cell at a layer, row and column.
    ///
    /// # Errors
    /// [`Error::Invalid`] if that is off the map.
    pub fn cell_at(&self, [layer, row, col]: [usize; 3]) -> Result<Cell, Error> {
        let [layers, rows, cols] = self.shape();
        if layer < layers && row < rows && col < cols {
            return Ok((layer * rows + row, col));
        }
        Err(Error::Invalid(format!(
            "cell {layer},{row},{col} is outside the volume, which has {layers} layers, {rows} rows and {cols} columns"
        )))
    }

    /// The layer, row and column of `cell`.
    #[inline]
    pub fn voxel(&self, (row, col): Cell) -> [usize; 3] {
        let [_, rows, _] = self.shape();
        [row / rows, row % rows, col]
    }

    /// The number of cells in a map of this size. Readers ask before they take any memory.
    ///
    /// # Errors
    /// [`Error::Size`] if there would be none, or more than [`MAX_CELLS`].
    pub fn check_size(rows: usize, cols: usize) -> Result<usize, Error> {
        let cells = rows.checked_mul(cols).filter(|cells| (1..=MAX_CELLS).contains(cells));
        cells.ok_or(Error::Size { rows, cols })
    }

    fn new(bits: Bits, prices: Prices) -> Self {
        Self { bits: Arc::new(bits), prices: Arc::new(prices), layers: None }
    }

    /// The number of rows, in all layers together.
    #[inline]
    pub fn rows(&self) -> usize {
        self.bits.rows
    }

    /// The number of columns.
    #[inline]
    pub fn cols(&self) -> usize {
        self.bits.cols
    }

    /// Whether `cell` is on the map and not a wall.
    #[inline]
    pub fn is_free(&self, cell: Cell) -> bool {
        self.contains(cell) && self.bits.get(self.bits.place(cell))
    }

    /// The price of entering `cell`; `None` for a wall or a cell off the map.
    #[inline]
    pub fn price(&self, cell: Cell) -> Option<Distance> {
        self.is_free(cell).then(|| self.prices.get(self.index(cell)))
    }

    /// Counts the cells that are not walls.
    pub fn free_cells(&self) -> usize {
        self.bits.count()
    }

    /// Checks that a search may start or end at `cell`.
    ///
    /// # Errors
    /// [`Error::Outside`] or [`Error::OnWall`].
    pub fn check(&self, cell: Cell) -> Result<(), Error> {
        if !self.contains(cell) {
            return Err(Error::Outside { cell, rows: self.rows(), cols: self.cols() });
        }
        if self.is_free(cell) { Ok(()) } else { Err(Error::OnWall(cell)) }
    }

    /// Names the cell at `index` for a message, with its layer if the map is a volume.
    pub(crate) fn cell_name(&self, index: usize) -> String {
        let [layer, row, col] = self.voxel(self.cell(index));
        if self.layers.is_some() { format!("{layer},{row},{col}") } else { format!("{row},{col}") }
    }

    pub(crate) fn without_prices(&self) -> Self {
        Self { prices: Arc::new(Prices::UNIT), ..self.clone() }
    }

    /// Whether the kernels for plain squares, which know only [`Steps`], apply with `lattice`.
    pub(crate) fn suits_steps(&self, lattice: &Lattice) -> bool {
        let is_plain = (lattice.wrap, lattice.pay) == (Wrap::No, Pay::Enter)
            && lattice.spacing.is_none()
            && lattice.climb.is_none();
        let is_flat = lattice.squares().is_some() && self.layers.is_none();
        is_plain && is_flat && self.prices.least.to_f64() > 0.0
    }

    #[inline]
    pub(crate) fn contains(&self, (row, col): Cell) -> bool {
        row < self.rows() && col < self.cols()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.rows() * self.cols()
    }

    #[inline]
    pub(crate) fn index(&self, (row, col): Cell) -> usize {
        row * self.cols() + col
    }

    #[inline]
    pub(crate) fn cell(&self, index: usize) -> Cell {
        // Indices fit in 32 bits, and 32-bit division is faster.
        let (index, cols) = (index as u32, self.cols() as u32);
        ((index / cols) as usize, (index % cols) as usize)
    }

    /// Where a step from the free cell `from` lands, if it is allowed.
    #[inline]
    pub(crate) fn step(&self, from: Cell, direction: Direction, steps: Steps) -> Option<Cell> {
        let to = direction.from(from);
        let beside = |cell| u64::from(self.is_free(cell));
        let clear = || steps.corners.allow(beside((from.0, to.1)), beside((to.0, from.1))) != 0;
        if self.is_free(to) && (!direction.is_diagonal() || clear()) { Some(to) } else { None }
    }

    /// This map with its first row repeated below it, and its first column on its right, along
    /// the axes that wrap. Each step across a seam then lies inside.
    pub(crate) fn unrolled(&self, [_, down, across]: [bool; 3]) -> Result<Self, StopReason> {
        let (rows, cols) = (self.rows() + usize::from(down), self.cols() + usize::from(across));
        let word = |(row, col): Cell| {
            let start = self.bits.place((row % self.rows(), 0));
            let first = u64::from(self.bits.get(start));
            let repeated = first.checked_shl((self.cols() - col) as u32).unwrap_or(0);
            self.bits.word(start + col) | repeated
        };
        let mut spans = (0..rows).flat_map(|row| {
            let start = self.index((row % self.rows(), 0));
            [start..start + self.cols(), start..start + usize::from(across)]
        });
        let bits = Bits::from_words(rows, cols, word)?;
        Ok(Self::new(bits, self.prices.cut(&mut spans, rows * cols)?))
    }

    /// A copy of part of the map.
    pub(crate) fn cut(&self, rows: Range<usize>, cols: Range<usize>) -> Result<Self, StopReason> {
        let word =
            |(row, col)| self.bits.word(self.bits.place((rows.start + row, cols.start + col)));
        let mut spans =
            rows.clone().map(|row| self.index((row, cols.start))..self.index((row, cols.end)));
        let bits = Bits::from_words(rows.len(), cols.len(), word)?;
        Ok(Self::new(bits, self.prices.cut(&mut spans, rows.len() * cols.len())?))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grid = f.debug_struct("Grid");
        grid.field("rows", &self.rows()).field("cols", &self.cols()).finish_non_exhaustive()
    }
}
