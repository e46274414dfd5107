//! The costs between all pairs of two lists of cells.
//!
//! A matrix is filled one line at a time, along its shorter side. A line is a batch with a common
//! end, and so usually one field. Where a hierarchy answers pairs faster, it does.

use rayon::prelude::*;

use super::router::{Preprocessing, Router};
use super::run::Query;
use super::strategy::{self, MapKind, Strategy};
use crate::base::{Error, filled, reserved};
use crate::grid::map::{Cell, Distance, Distances};

/// The work of a matrix is estimated from this many of its pairs.
const SAMPLES: usize = 16;
/// The entry of a pair with no route. Other entries are whole costs, or the bits of real ones.
const NO_WAY: u64 = u64::MAX;

impl Router {
    /// The cost from each of `sources` to each of `targets`, with a row for each source, on the
    /// current rayon pool's threads. A cell on a wall has no route. The time is at most about that
    /// of a field for each cell of the shorter list.
    ///
    /// ```
    /// use fewest::grid::{Distances, Grid};
    ///
    /// let cells = [(0, 0), (0, 2), (0, 1)];
    /// let costs = Grid::from_rows(&[".#.", "..."])?.router().matrix(&cells[..2], &cells)?;
    /// assert_eq!(costs, Distances::I32(vec![0, 4, -1, 4, 0, -1]));
    /// # Ok::<(), fewest::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`route`](Self::route), but never [`Error::OnWall`].
    pub fn matrix(&self, sources: &[Cell], targets: &[Cell]) -> Result<Distances, Error> {
        let mut outside = sources.iter().chain(targets).filter(|&&cell| !self.grid.contains(cell));
        outside.try_for_each(|&cell| self.grid.check(cell))?;
        let is_whole = self.side.is_none() && self.lattice_search()?.graph.is_whole;
        let mut entries = filled(sources.len().saturating_mul(targets.len()), NO_WAY)?;
        if !entries.is_empty() {
            self.fill_matrix(sources, targets, &mut entries)?;
        }
        if !is_whole {
            entries.iter_mut().for_each(|bits| *bits = f64::INFINITY.to_bits().min(*bits));
            return Ok(Distances::F64(bytemuck::cast_vec(entries)));
        }
        if entries.iter().any(|&cost| cost as i64 > i32::MAX.into()) {
            return Ok(Distances::I64(bytemuck::cast_vec(entries)));
        }
        let mut narrow = reserved(entries.len())?;
        narrow.extend(entries.into_iter().map(|cost| cost as i32));
        Ok(Distances::I32(narrow))
    }

    fn fill_matrix(
        &self,
        sources: &[Cell],
        targets: &[Cell],
        out: &mut [u64],
    ) -> Result<(), Error> {
        let is_transposed = targets.len() < sources.len();
        let (hubs, others) = if is_transposed { (targets, sources) } else { (sources, targets) };
        // Plain squares of one price cost the same both ways.
        let is_symmetric = self.map_kind() == MapKind::UniformSquares && sources == targets;
        let built = self.preprocess_matrix(hubs, others, is_symmetric)?;
        let is_mirrored = is_symmetric && built.is_some();

        let fill_line = |(number, line): (usize, &mut [u64])| {
            let hub = hubs[number];
            let first = if is_mirrored { number } else { 0 };
            let is_asked =
                |&index: &usize| self.grid.is_free(hub) && self.grid.is_free(others[index]);
            let asked: Vec<usize> = (first..others.len()).filter(is_asked).collect();
            let pair =
                |&it: &usize| if is_transposed { (others[it], hub) } else { (hub, others[it]) };
            let pairs: Vec<_> = asked.iter().map(pair).collect();
            let search = |built, &(from, to): &(Cell, Cell)| {
                self.watch.as_ref().map_or(Ok(()), |watch| watch.advance(0))?;
                self.search(&mut Query::new(&[from], &[to], built, false))
            };
            let routes = match built {
                Some(built) => pairs.iter().map(|pair| search(built, pair)).collect(),
                None => self.batch(&pairs, Preprocessing::default(), false),
            };
            for (index, route) in asked.into_iter().zip(routes?) {
                line[index] = match route.map(|route| route.cost) {
                    Some(Distance::Whole(cost)) => cost,
                    Some(Distance::Real(cost)) => cost.to_bits(),
                    None => NO_WAY,
                };
            }
            Ok::<_, Error>(())
        };

        let mut transposed = filled(if is_transposed { out.len() } else { 0 }, NO_WAY)?;
        let lines = if is_transposed { &mut transposed[..] } else { &mut *out };
        lines.par_chunks_mut(others.len()).enumerate().with_max_len(1).try_for_each(fill_line)?;
        for (row, col) in
            (0..sources.len()).flat_map(|row| (0..targets.len()).map(move |col| (row, col)))
        {
            if is_transposed {
                out[row * targets.len() + col] = transposed[col * sources.len() + row];
            } else if is_mirrored && col < row {
                out[row * targets.len() + col] = out[col * targets.len() + row];
            }
        }
        Ok(())
    }

    /// Builds a hierarchy, and returns it if a sample of the pairs shows it to beat fields.
    fn preprocess_matrix(
        &self,
        hubs: &[Cell],
        others: &[Cell],
        is_symmetric: bool,
    ) -> Result<Option<Preprocessing<'_>>, Error> {
        let cells = self.grid.len();
        if !strategy::matrix_may_use_hierarchy(self.map_kind(), hubs.len(), cells) {
            return Ok(None);
        }
        let Some(hierarchy) = self.hierarchy()? else { return Ok(None) };
        let built = Preprocessing { hierarchy: Some(hierarchy), landmarks: None };
        let mut work = 0;
        for sample in 0..SAMPLES {
            // The two lists are read at different speeds, so that the pairs vary in length.
            let at =
                |all: &[Cell], speed: usize| [all[sample * speed % SAMPLES * all.len() / SAMPLES]];
            let (from, to) = (at(hubs, 1), at(others, 7));
            if self.grid.is_free(from[0]) && self.grid.is_free(to[0]) {
                let mut query = Query::new(&from, &to, built, false);
                self.search(&mut query)?;
                work += query.work;
            }
        }
        let pairs_per_field = if is_symmetric { others.len() / 2 } else { others.len() };
        let pays =
            (work / SAMPLES).saturating_mul(pairs_per_field) < Strategy::Field.work_limit(cells);
        Ok(pays.then_some(built))
    }
}
