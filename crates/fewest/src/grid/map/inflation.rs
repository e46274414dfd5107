//! Prices that rise towards the walls.

use std::sync::Arc;

use super::prices::SLACK;
use super::{Grid, Lattice, Prices, Table, Wrap};
use crate::Error;
use crate::base::memory::reserved;

/// Prices that keep a route away from walls, as the inflation layer of Nav2 does.
///
/// At distance d from the nearest obstacle, up to `reach`, c = trunc(252 · exp(−falloff · (d −
/// radius))), and a cell's price rises by weight · c / 252. The reach is first rounded up to a whole
/// number of cells, counted by their shortest side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Inflation {
    reach: f64,
    radius: f64,
    falloff: f64,
    weight: f64,
}

impl Inflation {
    /// Out to `reach`, with a radius of 0, a falloff of 3 and a weight of 2.
    pub fn new(reach: f64) -> Self {
        Self { reach, radius: 0.0, falloff: 3.0, weight: 2.0 }
    }

    /// Sets the distance from which prices fall. To block the cells within it, use
    /// [`Grid::inflated_on`].
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Sets how quickly prices fall, for each unit of distance.
    pub fn falloff(self, falloff: f64) -> Self {
        Self { falloff, ..self }
    }

    /// Sets the most that a price rises by.
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    fn surcharge(self, distance: f64) -> f64 {
        let cost = (252.0 * (-self.falloff * (distance - self.radius).max(0.0)).exp()).trunc();
        self.weight * cost / 252.0
    }
}

impl Grid {
    /// This map with prices raised near the walls of `obstacles`, which is often this map itself.
    /// Distances are those of [`clearance`](Self::clearance) on `lattice`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a number is negative or not finite, or if the two maps differ in shape
    /// or do not fit the lattice; [`Error::Overflow`]; [`Error::Stopped`] if there is no memory.
    pub fn with_inflation_prices(
        &self,
        obstacles: &Self,
        lattice: &Lattice,
        inflation: Inflation,
    ) -> Result<Self, Error> {
        let Inflation { reach, radius, falloff, weight } = inflation;
        if ![reach, radius, falloff, weight].iter().all(|it| (0.0..f64::INFINITY).contains(it)) {
            return Err(Error::Invalid("the numbers of an inflation must be 0 or more".into()));
        }
        if obstacles.shape() != self.shape() {
            return Err(Error::Invalid("the obstacles have another shape than the map".into()));
        }
        let sides = lattice.sides(self.layers.is_some())?.unwrap_or([1.0; 3]);
        let side = sides.into_iter().fold(f64::INFINITY, f64::min);
        // 0.07 / 0.01 is just over the 7 that was meant.
        let reach = (reach / side * (1.0 - 1e-12)).ceil() * side;
        let inflation = Inflation { reach, ..inflation };
        let is_plain =
            self.layers.is_none() && lattice.hex_layout().is_none() && lattice.wrap == Wrap::No;
        let near = (is_plain && sides[1] == sides[2])
            .then(|| obstacles.near_surcharges(inflation, sides[1]));
        let mut prices = match near.flatten() {
            Some(surcharges) => surcharges,
            None => {
                let mut all = obstacles.clearance(lattice, reach)?;
                all.iter_mut().for_each(|it| {
                    *it = if it.is_finite() { inflation.surcharge(*it) } else { 0.0 }
                });
                all
            }
        };
        if let Table::Unit = self.prices.table {
            prices.iter_mut().for_each(|price| *price += 1.0);
        } else {
            prices
                .iter_mut()
                .enumerate()
                .for_each(|(index, price)| *price += self.prices.get(index).to_f64());
        }
        let most = self.prices.most.to_f64() + weight;
        if !most.is_finite() {
            return Err(Error::Overflow);
        }
        prices.try_reserve_exact(SLACK)?;
        prices.resize(self.len() + SLACK, 0.0);
        let least = self.prices.least.to_f64().into();
        let prices = Arc::new(Prices { table: Table::Real(prices), least, most: most.into() });
        Ok(Self { prices, ..self.clone() })
    }

    /// What these walls add to each cell's price, if the inflation reaches only a few square cells.
    fn near_surcharges(&self, inflation: Inflation, side: f64) -> Option<Vec<f64>> {
        let reach = inflation.reach / side * (1.0 + 5e-13);
        let surcharge = |square: u32| inflation.surcharge(f64::from(square).sqrt() * side);
        let mut table: Vec<f64> =
            (0..=((reach * reach) as u32).min(i16::MAX as u32)).map(surcharge).collect();
        table.push(0.0);
        let mut all = reserved(self.len() + SLACK).ok()?;
        self.near_clearance(reach, |squares| {
            all.extend(squares.iter().map(|&square| table[(square as usize).min(table.len() - 1)]));
        })?;
        Some(all)
    }
}

#[cfg(test)]
mod tests {
    use crate::grid::testing::{any_lattice, cells};

    #[test]
    fn prices_rise_by_the_clearance() {
        for seed in 0..400 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (grid, lattice) = any_lattice(&mut rng, 25);
            let lattice =
                if rng.bool() { lattice } else { super::Lattice::default().spacing(&[0.5]) };
            let reach = rng.choice([0.0, 1.0, 3.5, 49.9, 1e9]).unwrap();
            let inflation = super::Inflation::new(reach).radius(0.4).falloff(0.3);
            let inflated = grid.with_inflation_prices(&grid, &lattice, inflation).unwrap();
            let side = lattice.spacing.iter().flatten().copied().reduce(f64::min).unwrap_or(1.0);
            let reach = (reach / side - 1e-9).ceil() * side;
            for (cell, distance) in cells(&grid).zip(grid.clearance(&lattice, reach).unwrap()) {
                let more = if distance.is_finite() { inflation.surcharge(distance) } else { 0.0 };
                let expected = grid.price(cell).map(|price| (price.to_f64() + more).into());
                assert_eq!(inflated.price(cell), expected, "seed {seed}");
            }
        }
    }
}
