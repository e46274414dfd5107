//! The straight line and A* on any lattice, and routes in a sparse volume.
//! Plain twin: `field/lattice_tests.rs`.

use super::lattice_heuristic::{LatticeHeuristic, dot, point};
use super::strategy::{Attempt, Decline};
use super::waypoints::{ROUNDING, Waypoints};
use crate::grid::flood::SparseVolume;
use crate::grid::map::{Cell, Distance, Graph, Grid, Lattice};
use crate::{Error, Limits, Outcome, Search, Space, StopReason, Successors, Watch};

/// Whole costs below this are exact in floats.
const EXACT: f64 = (1u64 << 52) as f64;
/// The heuristic is scaled by this, so that rounding cannot make it overestimate.
const ADMISSIBLE: f64 = 1.0 - 1e-12;
/// The cost of a long line may exceed the lower bound by this fraction through rounding alone.
const LINE_TOLERANCE: f64 = 1e-11;

pub(super) struct LatticeSearch {
    pub(super) graph: Graph,
    heuristic: LatticeHeuristic,
    sparse: Option<SparseVolume>,
}

impl LatticeSearch {
    pub(super) fn new(grid: &Grid, lattice: &Lattice) -> Result<Self, Error> {
        let graph = Graph::new(grid, lattice, false)?;
        Ok(Self {
            heuristic: LatticeHeuristic::new(&graph),
            sparse: SparseVolume::new(&graph)?,
            graph,
        })
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.sparse.is_some()
    }

    /// Searches the free cells of a sparse volume.
    pub(super) fn sparse(
        &self,
        starts: &[Cell],
        goals: &[Cell],
        watch: Option<&Watch>,
    ) -> Result<Attempt<Waypoints>, Error> {
        let volume = self.sparse.as_ref().expect("this strategy is chosen only if there is one");
        let index = |&cell: &Cell| self.graph.grid.index(cell) as u32;
        let seeds: Vec<_> = starts.iter().map(|start| (0.0, index(start))).collect();
        let mut goals: Vec<u32> = goals.iter().map(index).collect();
        goals.sort_unstable();
        let keys = volume.search(&seeds, f64::MAX, &goals, watch)?;
        let costs = goals.iter().map(|&goal| (keys.get(goal as usize), goal as usize));
        let nearest = costs.filter(|it| it.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0));
        let route = |(cost, goal)| self.route(cost, keys.path(goal)).ok_or(Decline::CostTooLarge);
        Ok(nearest.map(route).transpose())
    }

    fn estimate(&self, from: usize, goal: usize) -> f64 {
        let Self { graph, heuristic, .. } = self;
        heuristic.length(graph, graph.voxel(from), graph.voxel(goal)) * graph.least_rate()
    }

    /// The path that stays nearest to the straight line, if its cost meets the lower bound.
    pub(super) fn straight(&self, (from, to): (Cell, Cell)) -> Option<Waypoints> {
        let graph = &self.graph;
        let (start, goal) = (graph.grid.index(from), graph.grid.index(to));
        let position = |index: usize| point(graph, graph.voxel(index).map(|it| it as i32));
        let from_goal = |index: usize| {
            [0, 1, 2].map(|axis| {
                let (gap, len) =
                    (position(index)[axis] - position(goal)[axis], graph.shape[axis] as f64);
                if graph.wraps[axis] { gap - len * (gap / len).round() } else { gap }
            })
        };
        let line = from_goal(start);
        let bound = self.estimate(start, goal);
        let (mut at, mut remaining, mut cost) = (start, bound, 0.0);
        let mut path = vec![from];
        while at != goal {
            let mut best: Option<(f64, usize, f64, f64)> = None;
            self.each_step(at, |next, step| {
                let rest = self.estimate(next, goal);
                let gap = from_goal(next);
                let off_line = dot(gap, gap) * dot(line, line) - dot(gap, line).powi(2);
                let keeps_bound = rest < remaining && step + rest <= remaining * ROUNDING;
                if keeps_bound && best.is_none_or(|best| off_line < best.0) {
                    best = Some((off_line, next, step, rest));
                }
            });
            let (_, next, step, rest) = best?;
            (at, remaining, cost) = (next, rest, cost + step);
            path.push(graph.grid.cell(at));
        }
        let slack = bound * LINE_TOLERANCE;
        let slack = if graph.is_whole { slack.min(0.5) } else { slack };
        if cost <= bound + slack { self.route(cost, path) } else { None }
    }

    /// Declines once it has reached `limit` cells besides the start's neighbours.
    pub(super) fn a_star(
        &self,
        (from, to): (Cell, Cell),
        limit: usize,
        watch: Option<&Watch>,
    ) -> Result<Attempt<Waypoints>, Error> {
        let grid = &self.graph.grid;
        let goal = grid.index(to);
        let states = limit.saturating_add(self.graph.edges[0].len());
        let limits = Limits { watch: watch.cloned(), ..Limits::new().max_states(states as u64) };
        let estimate = |&index: &u32| {
            let bound = self.estimate(index as usize, goal) * ADMISSIBLE;
            (if self.graph.is_whole { bound.ceil() } else { bound }).min(f64::MAX)
        };
        let search = Search::new(self).limits(limits);
        match search.a_star([grid.index(from) as u32], |&index| index as usize == goal, estimate) {
            Ok(Outcome::Found(plan)) => {
                let path = plan.states().iter().map(|&index| grid.cell(index as usize)).collect();
                Ok(self.route(plan.cost(), path).map(Some).ok_or(Decline::CostTooLarge))
            }
            Ok(Outcome::Unreachable) => Ok(Ok(None)),
            Ok(Outcome::Stopped(stopped)) => match stopped.reason {
                StopReason::Interrupted => Err(stopped.reason.into()),
                StopReason::Memory => Ok(Err(Decline::OutOfMemory)),
                _ => Ok(Err(Decline::WorkLimit)),
            },
            // If the route's own cost overflows, the field that follows reports it.
            Err(_) => Ok(Err(Decline::CostTooLarge)),
        }
    }

    /// Returns `None` if floats do not hold the cost.
    fn route(&self, cost: f64, path: Vec<Cell>) -> Option<Waypoints> {
        let cost = match self.graph.is_whole {
            true => (cost < EXACT).then_some(Distance::Whole(cost as u64)),
            false => cost.is_finite().then_some(Distance::Real(cost)),
        };
        Some(Waypoints::with_cost(cost?, path))
    }

    fn each_step(&self, from: usize, mut visit: impl FnMut(usize, f64)) {
        let graph = &self.graph;
        graph.each_landing(from, |_, edge, to| {
            if graph.is_free(graph.voxel(to)) {
                visit(to, graph.cost(from, edge, to).to_f64());
            }
        });
    }
}

impl Space for LatticeSearch {
    type State = u32;
    type Move = ();
    type Cost = f64;

    fn successors(&self, &from: &u32, out: &mut Successors<Self>) {
        self.each_step(from as usize, |to, cost| out.push_with_cost((), to as u32, cost));
    }
}
