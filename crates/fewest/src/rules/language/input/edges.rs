//! Checks the guarantees of an `edges` input, in time linear in its vertices and edges.

use foldhash::HashMap;

use crate::queue::{Csr, DisjointSets, counting_sort};
use crate::rules::language::numbers::BATCH;
use crate::rules::language::{Connectivity, Elements, GraphKind};

/// The ends of some edges, with the vertices counted from 0.
pub(crate) struct EdgeList {
    pub(crate) vertices: usize,
    pub(crate) ends: Vec<[u32; 2]>,
}

/// A broken guarantee. An edge is given by its index.
#[derive(Debug, PartialEq)]
pub(crate) enum Breach {
    Loop(usize),
    Repeat {
        edge: usize,
        earlier: usize,
    },
    Cycle(usize),
    /// No path joins the first vertex and this one, in either direction.
    Apart(u32),
    NoPath {
        from: u32,
        to: u32,
    },
}

impl EdgeList {
    /// Reads rows whose first two numbers are in `first..=last`.
    pub(crate) fn new(rows: Elements, (first, last): (i64, i64)) -> Self {
        let mut ends = Vec::with_capacity(rows.len());
        let mut words = Vec::new();
        for start in (0..rows.len()).step_by(BATCH) {
            let batch = rows.slice(start..rows.len().min(start + BATCH));
            words.clear();
            batch.push_words(&mut words);
            let vertex = |word: u64| (word as i64 - first) as u32;
            let batch = words.chunks_exact(words.len() / batch.len());
            ends.extend(batch.map(|row| [vertex(row[0]), vertex(row[1])]));
        }
        let vertices = if first <= last { (last - first) as usize + 1 } else { 0 };
        Self { vertices, ends }
    }

    pub(crate) fn breach(&self, kind: GraphKind) -> Option<Breach> {
        let (mut first_of, has_repeat) =
            (HashMap::default(), kind.is_simple && self.has_repeat(kind));
        for (edge, &ends) in self.ends.iter().enumerate() {
            if kind.is_loopless && ends[0] == ends[1] {
                return Some(Breach::Loop(edge));
            }
            if has_repeat && let Some(earlier) = first_of.insert(kind.key(ends), edge) {
                return Some(Breach::Repeat { edge, earlier });
            }
        }
        if kind.is_acyclic
            && !kind.is_undirected
            && let Some(&edge) = self.depth_first().1.first()
        {
            return Some(Breach::Cycle(edge));
        }
        if kind.connectivity >= Connectivity::Rooted {
            let unreached = |end| self.reached(end).iter().position(|it| !it).map(|it| it as u32);
            let is_strong = kind.connectivity == Connectivity::Strong;
            return match unreached(0) {
                Some(to) => Some(Breach::NoPath { from: 0, to }),
                None if is_strong => unreached(1).map(|from| Breach::NoPath { from, to: 0 }),
                None => None,
            };
        }
        let is_forest = kind.is_acyclic && kind.is_undirected;
        let is_connected = kind.connectivity == Connectivity::Connected;
        if !is_forest && !is_connected {
            return None;
        }
        let mut sets = DisjointSets::new(self.vertices);
        for (edge, &[from, to]) in self.ends.iter().enumerate() {
            if !sets.join(from, to) && is_forest {
                return Some(Breach::Cycle(edge));
            }
        }
        (0..self.vertices as u32).find(|&it| is_connected && sets.root(it) != 0).map(Breach::Apart)
    }

    /// This is much quicker than the hash table that then finds the first repeat.
    fn has_repeat(&self, kind: GraphKind) -> bool {
        let mut targets = vec![0; self.ends.len()];
        let keyed = || self.ends.iter().map(|&ends| kind.key(ends).into());
        let offsets = counting_sort(keyed, self.vertices, |at, to| targets[at] = to);
        let (graph, mut last_from) = (Csr { offsets, targets }, vec![u32::MAX; self.vertices]);
        (0..self.vertices as u32).any(|from| {
            let mut targets = graph.neighbours(from).iter();
            targets.any(|&to| std::mem::replace(&mut last_from[to as usize], from) == from)
        })
    }

    /// For each vertex, the indices of the edges that have it at this `end`: 0 for the tail, and 1
    /// for the head.
    pub(crate) fn incident(&self, end: usize) -> Csr {
        let mut targets = vec![0; self.ends.len()];
        let keyed = || self.ends.iter().map(|ends| ends[end]).zip(0..);
        let offsets = counting_sort(keyed, self.vertices, |at, edge| targets[at] = edge);
        Csr { offsets, targets }
    }

    /// Which vertices the first one reaches, if edges are left at this `end`.
    fn reached(&self, end: usize) -> Vec<bool> {
        let incident = self.incident(end);
        let mut is_reached = vec![false; self.vertices];
        let mut stack = Vec::from_iter((self.vertices > 0).then_some(0));
        while let Some(vertex) = stack.pop() {
            if !std::mem::replace(&mut is_reached[vertex as usize], true) {
                let edges = incident.neighbours(vertex).iter();
                stack.extend(edges.map(|&edge| self.ends[edge as usize][1 - end]));
            }
        }
        is_reached
    }

    /// Returns the vertices in the order in which a depth-first search finishes them, and its back
    /// edges. Each of those closes a cycle, and without them the reverse order is topological.
    pub(crate) fn depth_first(&self) -> (Vec<u32>, Vec<usize>) {
        let outgoing = self.incident(0);
        let mut is_seen = vec![false; self.vertices];
        let mut is_finished = is_seen.clone();
        let (mut finished, mut back_edges, mut stack) = (Vec::new(), Vec::new(), Vec::new());
        for root in 0..self.vertices as u32 {
            if !std::mem::replace(&mut is_seen[root as usize], true) {
                stack.push((root, outgoing.neighbours(root).iter()));
            }
            while let Some((vertex, edges)) = stack.last_mut() {
                let Some(&edge) = edges.next() else {
                    is_finished[*vertex as usize] = true;
                    finished.push(*vertex);
                    stack.pop();
                    continue;
                };
                let next = self.ends[edge as usize][1];
                if !std::mem::replace(&mut is_seen[next as usize], true) {
                    stack.push((next, outgoing.neighbours(next).iter()));
                } else if !is_finished[next as usize] {
                    back_edges.push(edge as usize);
                }
            }
        }
        (finished, back_edges)
    }
}

impl Breach {
    /// Returns the edge at fault if there is one, and the rest of a sentence about it or the list.
    /// `locate` says where an edge is, such as "on line 4".
    pub(super) fn explain(
        self,
        rows: Elements,
        first_vertex: i64,
        locate: impl Fn(usize) -> String,
    ) -> (Option<usize>, String) {
        let about = |edge: usize, fault: String| {
            (Some(edge), format!("is {}, {fault}", rows.at(edge).brief()))
        };
        let name = |vertex: u32| first_vertex + i64::from(vertex);
        match self {
            Self::Loop(edge) => about(edge, "and must not be a loop".into()),
            Self::Repeat { edge, earlier } => {
                about(edge, format!("and must not repeat the edge {}", locate(earlier)))
            }
            Self::Cycle(edge) => about(edge, "and must not close a cycle".into()),
            Self::Apart(vertex) => {
                let (first, other) = (name(0), name(vertex));
                (
                    None,
                    format!(
                        "must be connected, and nothing joins the vertices {first} and {other}"
                    ),
                )
            }
            Self::NoPath { from, to } => (
                None,
                format!(
                    "must have a path from vertex {} to {}, and has none",
                    name(from),
                    name(to)
                ),
            ),
        }
    }
}
