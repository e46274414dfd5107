//! Routes between cells.
//!
//! A query tries the straight line, then a best-first search (jump points where prices are
//! uniform, A* where they are not), and once that has cost a fair part of what a field would,
//! the field's kernels. A large batch first prepares a hierarchy. `strategy.rs` chooses, and `run.rs` runs.

mod a_star;
mod aids;
mod frontier;
mod gauge;
mod hierarchy;
mod jump_points;
mod landmarks;
mod lattice;
mod line;
mod run;
mod shared_ends;
mod strategy;
#[cfg(test)]
mod tests;
mod waypoints;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::base::memory::get_or_try_init;
use crate::base::pool::{Pool, answer_all};
use crate::grid::map::{Bits, Cell, Components, Corners, Distance, Grid, Lattice, Moves, Steps};
use crate::{Error, Watch};
use aids::Aids;
use frontier::Frontier;
use hierarchy::{Climbs, Hierarchy};
use landmarks::Landmarks;
use lattice::Guided;
use strategy::{Strategy, Used};
use waypoints::Waypoints;

/// A cheapest way between two cells.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The sum of the steps' costs: by default, each one's length times the price of the cell that
    /// it enters.
    pub cost: Distance,
    /// The cells in order, both ends included.
    pub path: Vec<Cell>,
}

/// A map prepared for routes under one choice of moves, from [`Grid::router`].
///
/// Keep it between queries: it remembers what it has worked out, and reuses its memory. Clones
/// and threads share both.
///
/// ```
/// use fewest::grid::{Grid, Moves};
///
/// let router = Grid::from_rows(&[".#.", "..."])?.router().moves(Moves::Octile);
/// let route = router.route((0, 0), (0, 2))?.expect("there is a way");
/// assert_eq!(route.path, [(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)]);
/// # Ok::<(), fewest::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Router {
    grid: Grid,
    steps: Steps,
    lattice: Lattice,
    watch: Option<Watch>,
    prepared: Arc<Prepared>,
    /// Replaces the best-first search's budget, in tests.
    budget: Option<usize>,
}

#[derive(Default)]
struct Prepared {
    was_asked: AtomicBool,
    used: Used,
    components: OnceLock<Components>,
    transposed: OnceLock<Bits>,
    hierarchy: OnceLock<Option<Hierarchy>>,
    landmarks: OnceLock<Option<Landmarks>>,
    frontiers: Pool<Frontier>,
    climbs: Pool<Climbs>,
    guided: OnceLock<Result<Guided, Error>>,
}

impl Grid {
    /// Prepares for routes. The work is put off until a query needs it.
    pub fn router(&self) -> Router {
        Router {
            grid: self.clone(),
            steps: Steps::default(),
            lattice: Lattice::default(),
            watch: None,
            prepared: Arc::default(),
            budget: None,
        }
    }
}

impl Router {
    /// Sets the moves; the default is [`Moves::Four`].
    pub fn moves(self, moves: Moves) -> Self {
        let lattice = Lattice { neighbourhood: Some(moves.into()), ..self.lattice.clone() };
        self.lattice(&lattice)
    }

    /// Sets the rule for diagonal steps; the default is [`Corners::No`].
    pub fn cut_corners(self, corners: Corners) -> Self {
        let lattice = self.lattice.clone().cut_corners(corners);
        self.lattice(&lattice)
    }

    /// Sets the steps and their costs, in place of any moves and corner rule so far. If it does not
    /// fit the map, queries give [`Error::Invalid`].
    pub fn lattice(self, lattice: &Lattice) -> Self {
        let steps = lattice.squares().unwrap_or_default();
        Self { steps, lattice: lattice.clone(), prepared: Arc::default(), ..self }
    }

    /// Reports the cells visited to `watch`, and stops when it is interrupted.
    pub fn watch(self, watch: &Watch) -> Self {
        Self { watch: Some(watch.clone()), ..self }
    }

    /// Names the searches that have answered this router's queries so far, for people to read. The
    /// names may change.
    pub fn engine(&self) -> &'static str {
        self.prepared.used.names()
    }

    /// A cheapest route, or `None` if there is no way. The time is at worst about that of a
    /// field; on plain squares, from the second query on, `None` takes a logarithmic time.
    ///
    /// # Errors
    /// [`Error::Outside`] or [`Error::OnWall`] for an end, [`Error::Overflow`] if the cost is too
    /// large, and [`Error::Stopped`] if interrupted or out of memory.
    pub fn route(&self, from: Cell, to: Cell) -> Result<Option<Route>, Error> {
        self.grid.check(from)?;
        self.grid.check(to)?;
        if !self.grid.suits_steps(&self.lattice) {
            return self.search_lattice((from, to));
        }
        // For a lone query, labelling the components would take longer than the search.
        if self.prepared.was_asked.swap(true, Relaxed) {
            self.components()?;
        }
        let answer = self.search((from, to), Aids::default(), true)?;
        Ok(answer.route.map(|route| route.into_route(self.steps)))
    }

    /// The cheapest route from any of `starts` to any of `goals`, in the time of a field.
    ///
    /// # Errors
    /// As [`route`](Self::route), and [`Error::Invalid`] if either list is empty.
    pub fn nearest(&self, starts: &[Cell], goals: &[Cell]) -> Result<Option<Route>, Error> {
        if starts.is_empty() || goals.is_empty() {
            return Err(Error::Invalid("a route needs a start and a goal".into()));
        }
        if let (&[from], &[to]) = (starts, goals) {
            return self.route(from, to);
        }
        for &cell in starts.iter().chain(goals) {
            self.grid.check(cell)?;
        }
        self.prepared.used.add(Strategy::Flood);
        if !self.grid.suits_steps(&self.lattice) {
            return self.walk_down_a_field(starts, goals);
        }
        let Some(route) = self.flood(starts, goals)? else { return Ok(None) };
        let line = line::straight(&self.grid, self.steps, route.ends());
        Ok(Some(route.or_straight(line).into_route(self.steps)))
    }

    /// The cost of each pair's [`route`](Self::route), on the current rayon pool's threads. Many
    /// pairs with one start or goal share a field. On a map of one price, a large batch first
    /// prepares a hierarchy of the walls' corners and distances to ALT landmarks, if those pay. With
    /// whole prices, later batches of any size use them.
    ///
    /// # Errors
    /// As [`route`](Self::route), for any pair.
    pub fn costs(&self, pairs: &[(Cell, Cell)]) -> Result<Vec<Option<Distance>>, Error> {
        // Aids change which of equal routes is found, and so how a sum of floats rounds. Only a cost
        // from whole prices may use those that an earlier batch happened to make.
        let is_whole = matches!(self.grid.prices.most, Distance::Whole(_));
        let known = if is_whole { self.known_aids() } else { Aids::default() };
        let routes = self.batch(pairs, known, false)?;
        Ok(routes.into_iter().map(|route| Some(route?.cost)).collect())
    }

    /// As [`costs`](Self::costs), with the paths.
    ///
    /// # Errors
    /// As [`route`](Self::route), for any pair.
    pub fn routes(&self, pairs: &[(Cell, Cell)]) -> Result<Vec<Option<Route>>, Error> {
        self.batch(pairs, Aids::default(), true)
    }

    /// Without `with_paths`, a route's path may be left empty.
    fn batch(
        &self,
        pairs: &[(Cell, Cell)],
        known: Aids,
        with_paths: bool,
    ) -> Result<Vec<Option<Route>>, Error> {
        for &(from, to) in pairs {
            self.grid.check(from)?;
            self.grid.check(to)?;
        }
        let shared = self.by_shared_ends(pairs, with_paths)?;
        let rest = pairs.iter().zip(&shared).filter(|(_, answer)| answer.is_none());
        let rest: Vec<_> = rest.map(|(&pair, _)| pair).collect();
        let mut rest = self.one_by_one(&rest, known, with_paths)?.into_iter();
        Ok(shared.into_iter().map(|answer| answer.unwrap_or_else(|| rest.next()?)).collect())
    }

    fn one_by_one(
        &self,
        pairs: &[(Cell, Cell)],
        known: Aids,
        with_paths: bool,
    ) -> Result<Vec<Option<Route>>, Error> {
        if !self.grid.suits_steps(&self.lattice) {
            self.guided()?;
            return answer_all(pairs, self.watch.as_ref(), |&pair| self.search_lattice(pair));
        }
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        self.components()?;
        let aids = self.aids_for(pairs, known)?;
        let finish = |route: Waypoints| match with_paths {
            true => route.into_route(self.steps),
            false => Route { cost: route.cost, path: Vec::new() },
        };
        answer_all(pairs, self.watch.as_ref(), |&pair| {
            Ok(self.search(pair, aids, with_paths)?.route.map(finish))
        })
    }

    fn guided(&self) -> Result<&Guided, Error> {
        let guided = self.prepared.guided.get_or_init(|| Guided::new(&self.grid, &self.lattice));
        guided.as_ref().map_err(Error::clone)
    }

    fn components(&self) -> Result<&Components, Error> {
        let label = || Components::new(&self.grid.bits, self.steps);
        Ok(get_or_try_init(&self.prepared.components, label)?)
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router")
            .field("grid", &self.grid)
            .field("moves", &self.steps.moves)
            .finish_non_exhaustive()
    }
}
