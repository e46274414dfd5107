//! Thickening the walls by a robot's radius, in time linear in the cells.
//!
//! This is the exact Euclidean distance transform, cut off at the radius. Its first half, as in
//! Meijster, Roerdink and Hesselink (2000), finds how far up or down each cell's nearest wall is.
//! That wall's disc covers a known span of the cell's row, and two passes along the row take the
//! union of the spans. Plain twin: the test below, which measures to every wall.

use std::sync::Arc;

use super::{Bits, Grid, Lattice, Wrap};
use crate::Error;
use crate::base::memory::filled;

impl Grid {
    /// This map with every cell blocked whose centre is within `radius` cells of a wall's centre,
    /// `radius` included. The map's edge is not a wall. The time is linear in the cells.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `radius` is negative or not finite, and [`Error::Stopped`] if there
    /// is no memory.
    pub fn inflated(&self, radius: f64) -> Result<Self, Error> {
        self.inflated_on(&Lattice::default(), radius)
    }

    /// As [`inflated`](Self::inflated), with distances as they are on `lattice`: between hexes,
    /// across seams, and in the unit of its spacing. On hexes the time grows with the radius.
    ///
    /// # Errors
    /// As [`inflated`](Self::inflated), and [`Error::Invalid`] if the lattice does not fit the map.
    pub fn inflated_on(&self, lattice: &Lattice, radius: f64) -> Result<Self, Error> {
        if !(0.0..f64::INFINITY).contains(&radius) {
            return Err(Error::Invalid(format!("the radius is {radius}, and must be 0 or more")));
        }
        let is_plain = lattice.wrap == Wrap::No && lattice.hex_layout().is_none();
        if !is_plain || lattice.spacing.is_some() || self.layers.is_some() {
            let clearance = self.clearance(lattice, radius)?;
            return self.with_walls(|cell| clearance[self.index(cell)].is_finite());
        }
        let (rows, cols) = (self.rows(), self.cols());
        // A radius of 0.15 / 0.05 falls just short of the 3 that was meant.
        let squared = (radius * radius * (1.0 + 1e-12)) as u64;
        let far = (squared.isqrt() + 1).min(rows as u64) as u32;
        // How many cells a disc covers from its centre column outwards, by distance in rows.
        let span = |gap: u64| ((squared - gap * gap).isqrt() + 1).min(cols as u64) as u32;
        let spans: Vec<u32> = (0..far.into()).map(span).chain([0]).collect();

        let mut gaps = filled(self.len() + cols, far)?;
        for row in (0..rows).rev() {
            let (here, below) = gaps[row * cols..].split_at_mut(cols);
            let place = self.bits.place((row, 0));
            for (col, (gap, below)) in here.iter_mut().zip(below).enumerate() {
                *gap = if self.bits.get(place + col) { far.min(*below + 1) } else { 0 };
            }
        }
        let mut nearest = filled(cols, far)?;
        let mut free = filled(self.len(), true)?;
        for (gaps, free) in gaps.chunks(cols).zip(free.chunks_mut(cols)) {
            for (above, &below) in nearest.iter_mut().zip(gaps) {
                *above = below.min(*above + 1);
            }
            cover(free.iter_mut().zip(&nearest), &spans);
            cover(free.iter_mut().zip(&nearest).rev(), &spans);
        }
        let bits = Arc::new(Bits::pack(rows, cols, &free, |free| free)?);
        Ok(Self { bits, ..self.clone() })
    }
}

/// Blocks the cells that a disc covers, from its centre column on in the order of `row`.
fn cover<'a>(row: impl Iterator<Item = (&'a mut bool, &'a u32)>, spans: &[u32]) {
    let mut left = 0u32;
    for (free, &gap) in row {
        left = left.saturating_sub(1).max(spans[gap as usize]);
        *free &= left == 0;
    }
}

#[cfg(test)]
mod tests {
    use crate::grid::testing::{cells, uniform_grid};

    #[test]
    fn blocks_exactly_the_cells_near_a_wall() {
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let grid = uniform_grid(&mut rng);
            let (radius, squared) = match seed % 4 {
                0 => (0.15 / 0.05, 9),
                1 => (1e300, usize::MAX),
                _ => {
                    let squared = rng.usize(0..40);
                    ((squared as f64).sqrt(), squared)
                }
            };
            let inflated = grid.inflated(radius).unwrap();
            let walls: Vec<_> = cells(&grid).filter(|&cell| !grid.is_free(cell)).collect();
            for (row, col) in cells(&grid) {
                let is_near =
                    |&(r, c): &_| row.abs_diff(r).pow(2) + col.abs_diff(c).pow(2) <= squared;
                assert_eq!(inflated.is_free((row, col)), !walls.iter().any(is_near), "seed {seed}");
            }
        }
    }
}
