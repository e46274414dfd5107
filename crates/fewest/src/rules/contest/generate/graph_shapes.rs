//! Proposes the edges of a graph of some shape. `builder/edges.rs` then makes them meet the
//! guarantees, so a shape may have loops, repeats, or too few or too many edges.
//!
//! Every shape leads from the first vertex to the last, since paths usually do.

use super::shape::GraphShape;
use crate::rules::contest::rng::Rng;

/// An edge between vertices that are counted from 0, with its length.
pub(super) type Edge = (usize, usize, i64);

pub(super) struct GraphDrawer<'a> {
    pub(super) rng: &'a mut Rng,
    /// There are at least two.
    pub(super) vertices: usize,
    pub(super) edges: usize,
    /// Whether the edges must all differ.
    pub(super) is_simple: bool,
    /// Whether an edge from `b` to `a` may stand beside one from `a` to `b`, and differs from it.
    pub(super) has_back_edges: bool,
    /// The least positive length that is allowed, if any is, and the greatest length.
    pub(super) light: i64,
    pub(super) heavy: i64,
    /// The least length, which may be 0 or negative.
    pub(super) least: i64,
}

impl GraphDrawer<'_> {
    pub(super) fn draw(&mut self, shape: GraphShape) -> Vec<Edge> {
        let mut edges = match shape {
            GraphShape::Chain => self.chain(),
            GraphShape::Star => self.star(),
            GraphShape::Layers => self.layers(),
            GraphShape::Grid => self.grid(),
            GraphShape::Dense => self.dense(),
            GraphShape::Parallel => self.parallel(),
            GraphShape::Cycle => return self.cycle(),
            GraphShape::StaleDijkstra => return self.stale_dijkstra(),
            GraphShape::SlowSpfa => return self.slow_spfa(),
        };
        edges.truncate(self.edges);
        if shape != GraphShape::Parallel {
            self.rng.shuffle(&mut edges);
        }
        edges
    }

    /// The vertex at `position` along a path through `len` of them.
    fn along(&self, position: usize, len: usize) -> usize {
        if position + 1 == len { self.vertices - 1 } else { position }
    }

    /// The length that is `steps` above the lightest, or the heaviest if that is less.
    fn above_light(&self, steps: usize) -> i64 {
        self.light.saturating_add(steps as i64).min(self.heavy)
    }

    /// One path of heavy edges through as many vertices as possible, which overflows sums and
    /// stacks. Further edges repeat a step, or span only a few, so that the path stays long.
    fn chain(&mut self) -> Vec<Edge> {
        let len = self.vertices.min(self.edges + 1);
        let edge = |from, to| (self.along(from, len), self.along(to, len), self.heavy);
        let mut edges: Vec<Edge> = (1..len).map(|to| edge(to - 1, to)).collect();
        let is_short = !self.has_back_edges && !self.is_simple;
        for round in 1..if is_short { usize::MAX } else { len } {
            if edges.len() >= self.edges {
                break;
            }
            let gap = if is_short { 1 } else { round + usize::from(!self.has_back_edges) };
            let (ahead, behind) = if self.has_back_edges { (0, gap) } else { (gap, 0) };
            edges.extend((0..len.saturating_sub(gap)).map(|at| edge(at + behind, at + ahead)));
        }
        edges
    }

    /// The first vertex is joined to all the others, which makes one list of neighbours long.
    fn star(&mut self) -> Vec<Edge> {
        let leaves = self.vertices - 1;
        let count = if self.is_simple { self.edges.min(2 * leaves) } else { self.edges };
        let edge = |index: usize| {
            let (leaf, length) = (leaves - index % leaves, self.rng.i64(self.light..=self.heavy));
            if (index / leaves).is_multiple_of(2) || !self.has_back_edges {
                (0, leaf, length)
            } else {
                (leaf, 0, length)
            }
        };
        (0..count).map(edge).collect()
    }

    /// Each layer is fully joined to the next by equal edges, so the cheapest paths are
    /// exponentially many. A search that expands a vertex again on a tie never ends.
    fn layers(&mut self) -> Vec<Edge> {
        let inner = self.vertices - 2;
        let width = (self.edges / self.vertices).max(2).min(inner.isqrt().max(1));
        let layers =
            (inner / width).min(self.edges.saturating_sub(2 * width) / (width * width) + 1);
        let members = |layer: usize| match layer {
            0 => 0..1,
            _ if layer > layers => self.vertices - 1..self.vertices,
            _ => 1 + (layer - 1) * width..1 + layer * width,
        };
        let mut edges = Vec::new();
        for layer in 0..=layers {
            for from in members(layer) {
                edges.extend(members(layer + 1).map(|to| (from, to, self.light)));
            }
        }
        self.pad_backwards(edges)
    }

    /// Adds heavy edges that lead back, or repeat a step, and so shorten no path.
    fn pad_backwards(&mut self, mut edges: Vec<Edge>) -> Vec<Edge> {
        let count = edges.len();
        let wanted = if self.is_simple { self.edges.min(2 * count) } else { self.edges };
        for index in (0..count).cycle().take(wanted.saturating_sub(count)) {
            let (from, to, _) = edges[index];
            edges.push(if self.has_back_edges {
                (to, from, self.heavy)
            } else {
                (from, to, self.heavy)
            });
        }
        edges
    }

    /// A square grid with random lengths.
    fn grid(&mut self) -> Vec<Edge> {
        let len = self.vertices.min(self.edges / 2 + 2);
        let width = len.isqrt();
        let mut edges = Vec::new();
        for to in 1..len {
            let left = (!to.is_multiple_of(width)).then(|| to - 1);
            for from in left.into_iter().chain(to.checked_sub(width)) {
                edges.push((from, self.along(to, len), self.rng.i64(self.light..=self.heavy)));
            }
        }
        self.pad_backwards(edges)
    }

    /// A complete graph on as few vertices as hold the edges.
    fn dense(&mut self) -> Vec<Edge> {
        let mut len = 2;
        let directions = if self.has_back_edges { 2 } else { 1 };
        while len < self.vertices && len * (len - 1) / 2 * directions < self.edges {
            len += 1;
        }
        let mut edges = Vec::new();
        for to in 1..len {
            for from in 0..to {
                let ends = [self.along(from, len), self.along(to, len)];
                for direction in 0..directions {
                    let length = self.rng.i64(self.light..=self.heavy);
                    edges.push((ends[direction], ends[1 - direction], length));
                }
            }
        }
        edges
    }

    /// A short path whose every step has many edges. The first and the last of them are heavy.
    fn parallel(&mut self) -> Vec<Edge> {
        let len = self.vertices.min(self.edges.isqrt() + 1).max(2);
        let count = self.edges;
        let edge = |index: usize| {
            let from = index % (len - 1);
            let is_outer = index < len - 1 || index + len > self.edges;
            let length = if is_outer { self.heavy } else { self.rng.i64(self.light..=self.heavy) };
            (from, self.along(from + 1, len), length)
        };
        (0..count).map(edge).collect()
    }

    /// One cycle of the least lengths, listed in order and again and again. If those are negative,
    /// each pass over the edges lowers the distances by as much as it can.
    fn cycle(&mut self) -> Vec<Edge> {
        let len = self.vertices.min(self.edges).max(2);
        let count = if self.is_simple { len } else { self.edges };
        let edge = |index: usize| {
            (self.along(index % len, len), self.along((index + 1) % len, len), self.least)
        };
        (0..count).map(edge).collect()
    }

    /// The distance of a hub improves many times, and the hub has many edges. Dijkstra's algorithm
    /// follows them all for each stale entry of its heap, unless it skips those.
    fn stale_dijkstra(&mut self) -> Vec<Edge> {
        let (hub, last) = (1, self.vertices - 1);
        let lengths = self.heavy.abs_diff(self.light).min(u32::MAX.into()) as usize;
        let spokes = (self.edges / 4)
            .min(self.vertices / 2)
            .min(lengths / 2 + 1)
            .min(last.saturating_sub(2));
        let mut edges = Vec::new();
        for spoke in 0..spokes {
            edges.push((0, 2 + spoke, self.above_light(spoke)));
            edges.push((2 + spoke, hub, self.above_light(2 * (spokes - 1 - spoke))));
        }
        // Where vertices are few, parallel edges give the hub far more improvements.
        let direct = (self.edges / 2).min(lengths);
        if !self.is_simple && direct > 4 * spokes {
            edges = (0..direct).rev().map(|step| (0, hub, self.above_light(step))).collect();
        }
        // The last vertex is the farthest, so that a search which stops there still does the work.
        let leaves = (2 + spokes..self.vertices).rev();
        let count = if self.is_simple { leaves.len() } else { self.edges };
        edges.extend(leaves.cycle().take(count).map(|leaf| (hub, leaf, self.heavy)));
        edges
    }

    /// A light path, with a heavier shortcut to each of its vertices. The shortcuts are listed from
    /// the far end, so Bellman–Ford with a queue improves the k-th vertex k times.
    fn slow_spfa(&mut self) -> Vec<Edge> {
        let len = self.vertices.min(self.edges / 2 + 2);
        let step = self.light.max(0) as usize + 1;
        let shortcut =
            |to: usize| (0, self.along(to, len), self.above_light(step.saturating_mul(to)));
        let mut edges: Vec<Edge> = (2..len).rev().map(shortcut).collect();
        edges.extend((1..len).map(|to| (to - 1, self.along(to, len), self.light)));
        self.pad_backwards(edges)
    }
}
