//! Single queries, which run the chosen strategies until one of them answers.

use std::sync::atomic::Ordering::Relaxed;

use super::frontier::{Frontier, WORK_PER_NODE};
use super::hierarchy::HierarchySearch;
use super::router::{Preprocessing, Router};
use super::strategy::{self, Attempt, Decline, Facts, MapKind, Strategy};
use super::waypoints::{Route, Waypoints};
use super::{a_star, jump_points, line};
use crate::base::{Error, Progress, get_or_try_init};
use crate::grid::map::Cell;

/// One query, and the state that its strategies share. Both lists of ends have at least one cell.
pub(super) struct Query<'a> {
    starts: &'a [Cell],
    goals: &'a [Cell],
    preprocessing: Preprocessing<'a>,
    needs_path: bool,
    /// A straight line that may not be the cheapest route. It wins a tie.
    line: Option<Waypoints>,
    /// The work of all the strategies tried so far.
    pub(super) work: usize,
}

impl<'a> Query<'a> {
    pub(super) fn new(
        starts: &'a [Cell],
        goals: &'a [Cell],
        preprocessing: Preprocessing<'a>,
        needs_path: bool,
    ) -> Self {
        Self { starts, goals, preprocessing, needs_path, line: None, work: 0 }
    }
}

impl Router {
    /// A cheapest route, or `None` if there is none. The time is at worst about that of a field.
    /// On plain squares, from the second query on, `None` takes logarithmic time.
    ///
    /// # Errors
    /// [`Error::Outside`] or [`Error::OnWall`] for an end, [`Error::Overflow`] if the cost is too
    /// large, and [`Error::Stopped`] if interrupted or out of memory.
    pub fn route(&self, from: Cell, to: Cell) -> Result<Option<Route>, Error> {
        self.nearest(&[from], &[to])
    }

    /// The cheapest route from any of `starts` to any of `goals`, in the time of a field.
    ///
    /// # Errors
    /// As [`route`](Self::route), and [`Error::Invalid`] if either list is empty.
    pub fn nearest(&self, starts: &[Cell], goals: &[Cell]) -> Result<Option<Route>, Error> {
        if starts.is_empty() || goals.is_empty() {
            return Err(Error::Invalid("a route needs a start and a goal".into()));
        }
        starts.iter().chain(goals).try_for_each(|&cell| self.grid.check(cell))?;
        if starts.len() + goals.len() == 2 && self.map_kind() != MapKind::Lattice {
            // For a lone query, labelling the components would take longer than the search.
            let was_queried = self.cache.was_queried.swap(true, Relaxed);
            if was_queried {
                self.components()?;
            }
        }
        self.search(&mut Query::new(starts, goals, Preprocessing::default(), true))
    }

    /// The route's path is empty unless the query needs it.
    pub(super) fn search(&self, query: &mut Query) -> Result<Option<Route>, Error> {
        let Preprocessing { hierarchy, landmarks } = query.preprocessing;
        let start = self.grid.index(query.starts[0]);
        let map = self.map_kind();
        let facts = Facts {
            map,
            is_sparse: map == MapKind::Lattice && self.lattice_search()?.is_sparse(),
            has_many_ends: query.starts.len() + query.goals.len() > 2,
            has_components: self.cache.components.get().is_some(),
            has_hierarchy: hierarchy.is_some(),
            has_landmarks: hierarchy.is_none() && landmarks.is_some_and(|all| all.cover(start)),
        };
        for &strategy in strategy::choose(facts) {
            let attempt = self.run(strategy, query)?;
            self.cache.outcomes.record(strategy, attempt.as_ref().err().copied());
            let Ok(found) = attempt else { continue };
            let Some(found) = found else { return Ok(None) };
            let best = found.or_straight(query.line.take());
            let (cost, steps) = (self.scaled(best.cost), self.steps());
            let path = if query.needs_path { best.into_path(steps) } else { Vec::new() };
            return Ok(Some(Route { cost, path }));
        }
        unreachable!("the last strategy is a field, which never declines")
    }

    fn run(&self, strategy: Strategy, query: &mut Query) -> Result<Attempt<Waypoints>, Error> {
        let (grid, steps, watch) = (&self.grid, self.steps(), self.watch.as_ref());
        let ends = (query.starts[0], query.goals[0]);
        let Preprocessing { hierarchy, landmarks } = query.preprocessing;
        Ok(match strategy {
            Strategy::Components => {
                let are_connected = self.components()?.are_connected(&grid.bits, ends.0, ends.1);
                if are_connected { Err(Decline::Connected) } else { Ok(None) }
            }
            Strategy::StraightLine => {
                query.line = line::straight(grid, steps, ends);
                match &query.line {
                    Some(line) if line.is_at_least_price(grid) => Ok(query.line.take()),
                    _ => Err(Decline::Obstructed),
                }
            }
            Strategy::LatticeLine => match self.lattice_search()?.straight(ends) {
                None => Err(Decline::Obstructed),
                line => Ok(line),
            },
            Strategy::JumpPoints | Strategy::AltJumpPoints => {
                let transposed = if steps.has_diagonals() {
                    get_or_try_init(&self.cache.transposed, || grid.bits.transposed())?
                } else {
                    &grid.bits
                };
                let landmarks = landmarks.filter(|_| strategy == Strategy::AltJumpPoints);
                self.best_first(strategy, query, |frontier| {
                    jump_points::search(grid, transposed, steps, landmarks, frontier, ends)
                })?
            }
            Strategy::Hierarchy => {
                let hierarchy = hierarchy.expect("this strategy is chosen only with a hierarchy");
                let run = |search: &mut HierarchySearch| {
                    let attempt = hierarchy.search(ends, landmarks, search, query.needs_path);
                    Progress::new(watch).add(search.reached)?;
                    query.work += WORK_PER_NODE * search.reached;
                    attempt
                };
                self.cache.hierarchy_searches.with(|| HierarchySearch::new(hierarchy), run)?
            }
            Strategy::AStar => self.best_first(strategy, query, |frontier| {
                a_star::search(grid, steps, frontier, ends)
            })?,
            Strategy::LatticeAStar => {
                self.lattice_search()?.a_star(ends, self.work_limit(strategy), watch)?
            }
            Strategy::Sparse => self.lattice_search()?.sparse(query.starts, query.goals, watch)?,
            Strategy::Field => {
                query.work += strategy.work_limit(grid.len());
                Ok(self.follow_field(query.starts, query.goals)?)
            }
        })
    }

    fn work_limit(&self, strategy: Strategy) -> usize {
        self.work_limit.unwrap_or(strategy.work_limit(self.grid.len()))
    }

    /// Runs `search` on a frontier that stops at the strategy's work limit.
    fn best_first(
        &self,
        strategy: Strategy,
        query: &mut Query,
        search: impl FnOnce(&mut Frontier) -> Attempt<Vec<Cell>>,
    ) -> Result<Attempt<Waypoints>, Error> {
        let run = |frontier: &mut Frontier| {
            frontier.restart(self.work_limit(strategy));
            let attempt = search(frontier);
            Progress::new(self.watch.as_ref()).add(frontier.reached)?;
            query.work += frontier.work();
            Ok(attempt)
        };
        Ok(match self.cache.frontiers.with(|| Frontier::new(self.grid.len()), run)? {
            Ok(Some(turns)) => Ok(Some(Waypoints::of_turns(&self.grid, self.steps(), turns)?)),
            Ok(None) => Ok(None),
            Err(reason) => Err(reason),
        })
    }

    /// Computes a field from the side with fewer cells, until the nearest other end is settled.
    fn follow_field(&self, starts: &[Cell], goals: &[Cell]) -> Result<Option<Waypoints>, Error> {
        let (field, ends) = if starts.len() <= goals.len() {
            (self.grid.field_from(starts.iter().copied()), goals)
        } else {
            (self.grid.field_to(goals.iter().copied()), starts)
        };
        let field =
            field.lattice(&self.lattice).until(ends).watched_by(self.watch.as_ref()).compute()?;
        let reached = ends.iter().filter_map(|&end| Some((field.get(end)?, end)));
        let nearest =
            reached.reduce(|best, next| if next.0.is_below(best.0) { next } else { best });
        let Some((cost, end)) = nearest else { return Ok(None) };
        let Some(path) = field.path(end) else { return Ok(None) };
        if self.map_kind() == MapKind::Lattice {
            return Ok(Some(Waypoints::with_cost(cost, path)));
        }
        let line = line::straight(&self.grid, self.steps(), (path[0], path[path.len() - 1]));
        Ok(Some(Waypoints::of_path(&self.grid, self.steps(), path)?.or_straight(line)))
    }
}
