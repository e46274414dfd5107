//! Runs the strategies for one pair of cells, until one answers.

use super::aids::Aids;
use super::frontier::{Frontier, Verdict, WORK_A_NODE};
use super::hierarchy::{Climbs, Hierarchy};
use super::strategy::{self, Facts, Strategy};
use super::waypoints::Waypoints;
use super::{Route, Router, a_star, jump_points, line};
use crate::Error;
use crate::base::memory::get_or_try_init;
use crate::base::watch::Progress;
use crate::grid::map::Cell;

pub(super) struct Answer {
    /// `None` if there is no way.
    pub(super) route: Option<Waypoints>,
    /// Of every strategy that was tried.
    pub(super) work: usize,
}

enum Attempt {
    Done(Option<Waypoints>),
    Declined,
}

/// What the strategies of one query share.
struct Query<'a> {
    ends: (Cell, Cell),
    aids: Aids<'a>,
    with_path: bool,
    /// A straight line that may not be the cheapest route. It wins a tie.
    line: Option<Waypoints>,
    work: usize,
}

impl Router {
    /// Unless `with_path`, the route may have only its cost.
    pub(super) fn search(
        &self,
        ends: (Cell, Cell),
        aids: Aids,
        with_path: bool,
    ) -> Result<Answer, Error> {
        let start = self.grid.index(ends.0);
        let facts = Facts {
            has_uniform_prices: self.grid.prices.are_uniform(),
            has_components: self.prepared.components.get().is_some(),
            has_hierarchy: aids.hierarchy.is_some(),
            has_landmarks: aids.hierarchy.is_none()
                && aids.landmarks.is_some_and(|landmarks| landmarks.cover(start)),
        };
        let mut query = Query { ends, aids, with_path, line: None, work: 0 };
        for &strategy in strategy::candidates(facts) {
            if let Attempt::Done(route) = self.run(strategy, &mut query)? {
                let route = route.map(|route| route.or_straight(query.line));
                self.prepared.used.add(strategy);
                return Ok(Answer { route, work: query.work });
            }
        }
        unreachable!("the last candidate is a flood, which never declines")
    }

    fn run(&self, strategy: Strategy, query: &mut Query) -> Result<Attempt, Error> {
        let Self { grid, steps, prepared, .. } = self;
        let Query { ends, aids, .. } = *query;
        match strategy {
            Strategy::Components => {
                let is_cut_off = !self.components()?.are_connected(&grid.bits, ends.0, ends.1);
                Ok(if is_cut_off { Attempt::Done(None) } else { Attempt::Declined })
            }
            Strategy::StraightLine => {
                query.line = line::straight(grid, *steps, ends);
                let is_best = query.line.as_ref().is_some_and(|line| line.is_at_least_price(grid));
                Ok(if is_best { Attempt::Done(query.line.take()) } else { Attempt::Declined })
            }
            Strategy::JumpPoints | Strategy::AltJumpPoints => {
                let transposed = if steps.has_diagonals() {
                    get_or_try_init(&prepared.transposed, || grid.bits.transposed())?
                } else {
                    &grid.bits
                };
                let landmarks = aids.landmarks.filter(|_| strategy == Strategy::AltJumpPoints);
                self.best_first(strategy, query, |frontier| {
                    jump_points::search(grid, transposed, *steps, landmarks, frontier, ends)
                })
            }
            Strategy::Hierarchy => self.climb(aids.hierarchy.expect("the facts say so"), query),
            Strategy::AStar => self.best_first(strategy, query, |frontier| {
                a_star::search(grid, *steps, frontier, ends)
            }),
            Strategy::Flood => {
                query.work += strategy.most_work(grid.len());
                Ok(Attempt::Done(self.flood(&[ends.0], &[ends.1])?))
            }
        }
    }

    fn climb(&self, hierarchy: &Hierarchy, query: &mut Query) -> Result<Attempt, Error> {
        let found = self.prepared.climbs.with(
            || Climbs::new(hierarchy),
            |climbs| {
                let found =
                    hierarchy.search(query.ends, query.aids.landmarks, climbs, query.with_path);
                Progress::new(self.watch.as_ref()).add(climbs.reached)?;
                query.work += WORK_A_NODE * climbs.reached;
                Ok(found)
            },
        )?;
        let Some((counts, path)) = found else { return Ok(Attempt::Declined) };
        Ok(Attempt::Done(Some(Waypoints::of_path(&self.grid, self.steps, counts, path)?)))
    }

    /// Lends `search` a frontier that stops at the strategy's limit of work.
    fn best_first(
        &self,
        strategy: Strategy,
        query: &mut Query,
        search: impl FnOnce(&mut Frontier) -> Verdict,
    ) -> Result<Attempt, Error> {
        let cells = self.grid.len();
        let verdict = self.prepared.frontiers.with(
            || Frontier::new(cells),
            |frontier| {
                frontier.restart(self.budget.unwrap_or(strategy.most_work(cells)));
                let verdict = search(frontier);
                Progress::new(self.watch.as_ref()).add(frontier.reached)?;
                query.work += frontier.work();
                Ok(verdict)
            },
        )?;
        Ok(match verdict {
            Verdict::Found(turns) => {
                Attempt::Done(Some(Waypoints::through(&self.grid, self.steps, turns)?))
            }
            Verdict::NoWay => Attempt::Done(None),
            Verdict::GaveUp => Attempt::Declined,
        })
    }

    /// The same order of strategies, where the map is more than squares.
    pub(super) fn search_lattice(&self, ends: (Cell, Cell)) -> Result<Option<Route>, Error> {
        let guided = self.guided()?;
        let most = strategy::most_lattice_states(self.grid.len(), guided.steps());
        let (strategy, route) = if let Some(line) = guided.straight(ends) {
            (Strategy::StraightLine, Some(line))
        } else if let Some(found) =
            guided.a_star(ends, self.budget.unwrap_or(most), self.watch.as_ref())?
        {
            (Strategy::AStar, found)
        } else {
            (Strategy::Flood, self.walk_down_a_field(&[ends.0], &[ends.1])?)
        };
        self.prepared.used.add(strategy);
        Ok(route)
    }

    pub(super) fn flood(
        &self,
        starts: &[Cell],
        goals: &[Cell],
    ) -> Result<Option<Waypoints>, Error> {
        let route = self.walk_down_a_field(starts, goals)?;
        route.map(|route| Waypoints::along(&self.grid, self.steps, route.path)).transpose()
    }

    /// Floods from the side with fewer cells until the nearest of the others is settled.
    pub(super) fn walk_down_a_field(
        &self,
        starts: &[Cell],
        goals: &[Cell],
    ) -> Result<Option<Route>, Error> {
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
        Ok(nearest.and_then(|(cost, end)| Some(Route { cost, path: field.path(end)? })))
    }
}
