//! One query on a [`Hierarchy`], and its path.

use super::contraction::Shortcut;
use super::crossing::{CoreSearch, Crossing, Reach, narrow};
use super::{Hierarchy, leg};
use crate::base::memory::prefetch;
use crate::grid::cost::octile_steps;
use crate::grid::map::{Cell, Direction, Moves};
use crate::grid::route::frontier::Frontier;
use crate::grid::route::landmarks::Landmarks;
use crate::{Simd, StopReason};

/// The working memory of queries on one [`Hierarchy`].
pub(in crate::grid::route) struct Climbs {
    /// From the start. The goal is one more node.
    forward: Frontier,
    backward: Frontier,
    core: CoreSearch,
    /// Where the two climbs came to the core.
    entries: Vec<Reach>,
    exits: Vec<Reach>,
    /// How many nodes the last query reached.
    pub(in crate::grid::route) reached: usize,
    pub(in crate::grid::route) simd: Simd,
}

impl Climbs {
    pub(in crate::grid::route) fn new(hierarchy: &Hierarchy) -> Result<Self, StopReason> {
        Ok(Self {
            forward: Frontier::new(hierarchy.nodes.len() + 1)?,
            backward: Frontier::new(hierarchy.nodes.len())?,
            core: CoreSearch::new(&hierarchy.core, narrow(hierarchy.straight))?,
            entries: Vec::new(),
            exits: Vec::new(),
            reached: 0,
            simd: Simd::active(),
        })
    }
}

impl Hierarchy {
    /// A best route's counts of straight and of longer steps, and its cells if `with_path`. `None` if
    /// it is too long for the keys. The ends must be connected, and `landmarks` be those of the core.
    pub(in crate::grid::route) fn search(
        &self,
        ends: (Cell, Cell),
        landmarks: Option<&Landmarks>,
        climbs: &mut Climbs,
        with_path: bool,
    ) -> Option<([u64; 2], Vec<Cell>)> {
        climbs.reached = 0;
        let (key, nodes) = match self.has_free_leg(ends) {
            true => (self.key(ends.0, ends.1), Vec::new()),
            false => self.best_way(ends, landmarks, climbs)?,
        };
        (key <= self.top).then(|| {
            let [straight, diagonal] = match self.steps.moves {
                Moves::Octile => octile_steps(key, self.straight, self.diagonal),
                Moves::Four | Moves::Eight => [key, 0],
            };
            let cells = (straight + diagonal + 1) as usize;
            let path = if with_path { self.path(ends, &nodes, cells) } else { Vec::new() };
            ([straight, diagonal], path)
        })
    }

    fn has_free_leg(&self, (from, to): (Cell, Cell)) -> bool {
        let legs = leg(from, to, self.steps).into_iter();
        let mut steps = legs.flat_map(|(direction, count)| std::iter::repeat_n(direction, count));
        steps.try_fold(from, |at, direction| self.grid.step(at, direction, self.steps)).is_some()
    }

    /// Its key, and its nodes in order.
    fn best_way(
        &self,
        ends: (Cell, Cell),
        landmarks: Option<&Landmarks>,
        climbs: &mut Climbs,
    ) -> Option<(u64, Vec<u32>)> {
        self.climb_from_goal(ends.1, climbs);
        let is_covered = |all: &&Landmarks| {
            climbs.exits.first().is_some_and(|&(site, _)| all.cover(site as usize))
        };
        let landmarks = landmarks.filter(is_covered);
        let met = self.climb_from_start(ends, landmarks.is_some(), climbs);
        let Climbs { forward, backward, core, entries, exits, reached, simd } = climbs;
        *reached = forward.reached + backward.reached;
        // From the last node of the start's climb to the first of the goal's, backwards.
        let mut best = met.map(|(key, summit)| (key, vec![summit]));
        if let Some(landmarks) = landmarks {
            let bound = narrow(met.map_or(u64::MAX, |met| met.0));
            let crossing =
                Crossing { core: &self.core, landmarks, entries, exits, goal: ends.1, bound };
            if let Some((key, sites)) = core.run(crossing, *simd) {
                best = Some((key.into(), sites.map(|it| self.core.nodes[it as usize]).collect()));
            }
            *reached += core.reached();
        }
        let (key, mut nodes) = best?;
        let (exit, entry) = (nodes[0], nodes[nodes.len() - 1]);
        nodes.extend(forward.way_back(entry).skip(1));
        nodes.reverse();
        nodes.extend(backward.way_back(exit).skip(1));
        Some((key, nodes))
    }

    /// Visits the nodes at which a way from `cell` can enter the graph, with the key of each.
    fn each_entry(&self, cell: Cell, mut visit: impl FnMut(u32, u64)) {
        match self.subgoals.at(cell) {
            Some(node) => visit(node, 0),
            None => {
                self.subgoals.each_seen(cell, false, |node, at| visit(node, self.key(cell, at)))
            }
        }
    }

    /// Dijkstra's algorithm, as far as the core.
    fn climb_from_goal(&self, goal: Cell, Climbs { backward, exits, .. }: &mut Climbs) {
        backward.restart(usize::MAX);
        exits.clear();
        self.each_entry(goal, |node, key| backward.reach(node as usize, key, node, || (key, 0)));
        while let Some((node, cost)) = backward.settle_next() {
            if let Some(site) = self.nodes[node as usize].site {
                exits.push((site, narrow(cost)));
                continue;
            }
            for link in self.links(node) {
                let cost = cost + link.key;
                backward.reach(link.to as usize, cost, node, || (cost, 0));
            }
        }
    }

    /// A*. Returns the key of the best way that joins the goal's climb, and the node where it does.
    fn climb_from_start(
        &self,
        (from, to): (Cell, Cell),
        stops_at_core: bool,
        Climbs { forward, backward, entries, .. }: &mut Climbs,
    ) -> Option<(u64, u32)> {
        let heuristic = |node: u32, cost: u64| {
            let cell = self.subgoals.cell(node);
            (cost + self.key(cell, to), cell.0.abs_diff(to.0).max(cell.1.abs_diff(to.1)) as u32)
        };
        forward.restart(usize::MAX);
        entries.clear();
        self.each_entry(from, |node, key| {
            forward.reach(node as usize, key, node, || heuristic(node, key));
        });
        let goal = self.nodes.len();
        loop {
            let (node, cost) = forward.settle_next()?;
            if node as usize == goal {
                return Some((cost, forward.way_back(node).nth(1)?));
            }
            if let Some(rest) = backward.cost(node) {
                forward.reach(goal, cost + rest, node, || (cost + rest, 0));
            }
            if let Some(site) = self.nodes[node as usize].site.filter(|_| stops_at_core) {
                entries.push((site, narrow(cost)));
                continue;
            }
            for link in self.links(node) {
                let cost = cost + link.key;
                forward.reach(link.to as usize, cost, node, || heuristic(link.to, cost));
            }
        }
    }

    fn path(&self, (from, to): (Cell, Cell), nodes: &[u32], cells: usize) -> Vec<Cell> {
        let mut path = Vec::with_capacity(cells);
        path.push(from);
        nodes.iter().filter_map(|&node| self.links(node).first()).for_each(prefetch);
        // Of two nodes, only the one that was contracted first has the link.
        let run = |from: u32, to: u32| Some(self.links(from).iter().find(|it| it.to == to)?.run);
        if let Some(&first) = nodes.first() {
            self.walk(&mut path, self.subgoals.cell(first), Shortcut::default());
        }
        for &[from, to] in nodes.array_windows() {
            let run = run(from, to).or_else(|| Some(run(to, from)?.reversed()));
            self.walk(&mut path, self.subgoals.cell(to), run.expect("a way follows links"));
        }
        self.walk(&mut path, to, Shortcut::default());
        path
    }

    fn walk(&self, path: &mut Vec<Cell>, to: Cell, run: Shortcut) {
        let from = path[path.len() - 1];
        let mut at = from;
        let step = move |direction: Direction| {
            at = direction.from(at);
            at
        };
        match self.steps_of(run) {
            Some((range, false)) => path.extend(self.run_steps[range].iter().copied().map(step)),
            Some((range, true)) => {
                path.extend(self.run_steps[range].iter().rev().map(|it| it.opposite()).map(step));
            }
            None => {
                let [(first, count), (second, rest)] = leg(from, to, self.steps);
                let direction = |place| if place < count { first } else { second };
                path.extend((0..count + rest).map(direction).map(step));
            }
        }
    }
}
