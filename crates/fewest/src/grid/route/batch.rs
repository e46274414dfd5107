//! Batches of routes. Pairs with a common end may share one field, and a large batch preprocesses
//! the map if a sample of its queries shows that this will pay.

use rayon::prelude::*;

use super::router::{Preprocessing, Router};
use super::run::Query;
use super::strategy::{self, Build, MapKind, Strategy};
use super::waypoints::Route;
use crate::base::{Error, answer_all};
use crate::grid::map::{Cell, Distance};

/// The answer to each pair.
type Routes = Vec<Option<Route>>;

impl Router {
    /// The cost of each pair's [`route`](Self::route), on the current rayon pool's threads. Many
    /// pairs with one start or goal share a field. On a map of one price, a large batch first
    /// builds a hierarchy of the walls' corners and distances to ALT landmarks, if those pay. With
    /// whole prices, later batches of any size use them.
    ///
    /// # Errors
    /// As [`route`](Self::route), for any pair.
    pub fn costs(&self, pairs: &[(Cell, Cell)]) -> Result<Vec<Option<Distance>>, Error> {
        // Preprocessing changes which of several equal routes is found, and so how a sum of floats
        // rounds. Only whole prices may use what an earlier batch happened to build.
        let is_whole = matches!(self.grid.prices.most, Distance::Whole(_));
        let cached = if is_whole { self.cached_preprocessing() } else { Preprocessing::default() };
        let routes = self.batch(pairs, cached, false)?;
        Ok(routes.into_iter().map(|route| Some(route?.cost)).collect())
    }

    /// As [`costs`](Self::costs), with the paths.
    ///
    /// # Errors
    /// As [`route`](Self::route), for any pair.
    pub fn routes(&self, pairs: &[(Cell, Cell)]) -> Result<Vec<Option<Route>>, Error> {
        self.batch(pairs, Preprocessing::default(), true)
    }

    pub(super) fn batch(
        &self,
        pairs: &[(Cell, Cell)],
        cached: Preprocessing,
        needs_paths: bool,
    ) -> Result<Routes, Error> {
        for &(from, to) in pairs {
            self.grid.check(from)?;
            self.grid.check(to)?;
        }
        let shared = self.answer_shared_ends(pairs, needs_paths)?;
        let rest = pairs.iter().zip(&shared).filter(|(_, answer)| answer.is_none());
        let rest: Vec<_> = rest.map(|(&pair, _)| pair).collect();
        if self.map_kind() == MapKind::Lattice {
            // Even an empty batch reports a lattice that does not fit the map.
            self.lattice_search()?;
        } else if !rest.is_empty() {
            self.components()?;
        }
        let preprocessing = self.preprocess(&rest, cached)?;
        let answer = |&(from, to): &(Cell, Cell)| {
            self.search(&mut Query::new(&[from], &[to], preprocessing, needs_paths))
        };
        let mut rest = answer_all(&rest, self.watch.as_ref(), answer)?.into_iter();
        Ok(shared.into_iter().map(|answer| answer.unwrap_or_else(|| rest.next()?)).collect())
    }

    /// Adds to `built` whatever pays for these pairs. It judges by the work of a sample, and not by
    /// time, so that the routes do not depend on the machine.
    pub(super) fn preprocess<'a>(
        &'a self,
        pairs: &[(Cell, Cell)],
        mut built: Preprocessing<'a>,
    ) -> Result<Preprocessing<'a>, Error> {
        let cells = self.grid.len();
        let stride = strategy::sample_stride(self.map_kind(), pairs.len(), cells);
        let (Some(stride), None) = (stride, built.landmarks) else { return Ok(built) };
        let estimate_work = |built| {
            let mut work = 0usize;
            for &(from, to) in pairs.iter().skip(stride / 2).step_by(stride) {
                let (starts, goals) = ([from], [to]);
                let mut query = Query::new(&starts, &goals, built, false);
                self.search(&mut query)?;
                work = work.saturating_add(query.work.saturating_mul(stride));
            }
            Ok::<_, Error>(work)
        };
        let mut work = estimate_work(built)?;
        let mut last = built.hierarchy.map(|_| Build::Hierarchy);
        while let Some(next) = strategy::next_build(last, work, cells) {
            match next {
                Build::Hierarchy => built.hierarchy = self.hierarchy()?,
                Build::Landmarks => built.landmarks = self.landmarks()?,
            }
            if next == Build::Hierarchy && built.hierarchy.is_some() {
                work = estimate_work(built)?;
            }
            last = Some(next);
        }
        Ok(built)
    }

    /// Answers the pairs for which a shared field pays, and leaves `None` for the others.
    fn answer_shared_ends(
        &self,
        pairs: &[(Cell, Cell)],
        needs_paths: bool,
    ) -> Result<Vec<Option<Option<Route>>>, Error> {
        let mut answers = vec![None; pairs.len()];
        for shares_goal in [true, false] {
            // This gives a pair's shared end, and then its other end.
            let ends = |index: usize| {
                let (from, to) = pairs[index];
                if shares_goal { (to, from) } else { (from, to) }
            };
            let mut open: Vec<_> = (0..pairs.len()).filter(|&it| answers[it].is_none()).collect();
            open.sort_unstable_by_key(|&index| self.grid.index(ends(index).0));
            let pays = |group: &&[usize]| {
                let gaps = group.iter().map(|&index| self.chebyshev_distance(pairs[index]));
                strategy::shared_field_pays(gaps, self.grid.len())
            };
            let groups: Vec<&[usize]> =
                open.chunk_by(|&a, &b| ends(a).0 == ends(b).0).filter(pays).collect();
            let answer_group = |group: &&[usize]| {
                let end = [ends(group[0]).0];
                let field =
                    if shares_goal { self.grid.field_to(end) } else { self.grid.field_from(end) };
                let field = field.lattice(&self.lattice).watched_by(self.watch.as_ref());
                let field = match field.compute() {
                    // The cost that overflowed may belong to a cell that no query asks about.
                    Err(Error::Overflow) => return Ok(Vec::new()),
                    field => field?,
                };
                self.cache.outcomes.record(Strategy::Field, None);
                let others: Vec<Cell> = group.iter().map(|&index| ends(index).1).collect();
                let mut paths = field.paths(if needs_paths { &others } else { &[] })?;
                let mut routes = Vec::with_capacity(others.len());
                for &other in &others {
                    let path = paths.next().flatten().unwrap_or_default();
                    routes
                        .push(field.get(other).map(|cost| Route { cost: self.scaled(cost), path }));
                }
                Ok(routes)
            };
            let routes: Result<Vec<Routes>, Error> = groups.par_iter().map(answer_group).collect();
            for (group, routes) in groups.into_iter().zip(routes?) {
                for (&index, route) in group.iter().zip(routes) {
                    answers[index] = Some(route);
                }
            }
        }
        Ok(answers)
    }

    fn chebyshev_distance(&self, (from, to): (Cell, Cell)) -> usize {
        let (from, to) = (self.grid.voxel(from), self.grid.voxel(to));
        (0..3).map(|axis| from[axis].abs_diff(to[axis])).max().unwrap_or(0)
    }
}
