//! Makes a list of edges meet the guarantees of its form, in linear time. It keeps as many of the
//! given edges as it can, so it serves both to generate a graph and to shrink one.
//!
//! It drops the edges that are forbidden, finds or adds a skeleton that gives the connectivity, and
//! then drops or adds other edges until their count is right.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use foldhash::HashSet;

use crate::queue::DisjointSets;
use crate::rules::contest::rng::Rng;
use crate::rules::language::{Connectivity, Data, EdgeList, Elements, Form, GraphKind};

fn forbids_loops(kind: GraphKind) -> bool {
    kind.is_loopless || kind.order.is_some()
}

/// The numbers of edges that a graph of this kind can have.
pub(super) fn edge_counts(vertices: usize, kind: GraphKind) -> RangeInclusive<usize> {
    let tree = vertices.saturating_sub(1);
    let least = match kind.connectivity {
        Connectivity::Any => 0,
        Connectivity::Rooted if vertices > 1 && kind.order == Some(Ordering::Greater) => usize::MAX,
        Connectivity::Strong if vertices > 1 && kind.is_ordered() => usize::MAX,
        Connectivity::Strong if vertices > 1 => vertices,
        _ => tree,
    };
    let most = match kind {
        _ if vertices <= usize::from(forbids_loops(kind)) => 0,
        GraphKind { is_acyclic: true, is_undirected: true, .. } => tree,
        GraphKind { is_simple: false, .. } => usize::MAX - 1,
        _ if kind.is_undirected || kind.is_ordered() => vertices.saturating_mul(tree) / 2,
        _ => vertices.saturating_mul(tree),
    };
    least..=most
}

/// Returns the list of `count` rows of `form` that is nearest to `rows`. `count` must be possible.
pub(super) fn conform(form: &Form, rows: Elements, count: usize, rng: &mut Rng) -> Option<Data> {
    let (range, kind) = form.as_edges()?;
    let given = EdgeList::new(rows, range);
    let is_in_order =
        given.ends.iter().all(|[from, to]| kind.order.is_none_or(|it| from.cmp(to) == it));
    if rows.len() == count && is_in_order && given.breach(kind).is_none() {
        return rows.to_data().ok();
    }
    let mut graph = Graph::new(&given, kind, rng);
    graph.add_skeleton(count);
    graph.trim(count);
    graph.pad(count);

    let Form::Tuple(columns) = form.part(0) else { return None };
    let row = |edge: Edge| {
        let ends = edge.ends.map(|end| range.0 + i64::from(end));
        if let Some(row) = edge.row {
            let is_turned = given.ends[row] != edge.ends;
            return Some(if is_turned {
                rows.at(row).refilled(ends)
            } else {
                rows.at(row).into_owned()
            });
        }
        // A new edge takes its other numbers from a given one, so that it fits the shape.
        let model = rng.choice(0..rows.len()).map(|row| rows.at(row).flat());
        let mut numbers =
            model.or_else(|| columns.iter().map(|it| it.random_value(rng)).collect())?;
        numbers[..2].copy_from_slice(&ends);
        Some(Data::numbers(numbers))
    };
    let edges = graph.edges;
    Data::array(edges.into_iter().map(row).collect::<Option<_>>()?).ok()
}

#[derive(Clone, Copy)]
struct Edge {
    ends: [u32; 2],
    /// The given row that it is, unless it was added.
    row: Option<usize>,
    is_skeleton: bool,
}

struct Graph {
    vertices: u32,
    kind: GraphKind,
    edges: Vec<Edge>,
    /// The keys of the edges, if the graph is simple.
    keys: HashSet<[u32; 2]>,
    /// The vertices, in topological order if the graph is directed and acyclic, and each one's rank.
    order: Vec<u32>,
    ranks: Vec<u32>,
    rng: Rng,
}

impl Graph {
    /// Starts from those of the `given` edges that are allowed together.
    fn new(given: &EdgeList, kind: GraphKind, rng: &mut Rng) -> Self {
        let vertices = given.vertices as u32;
        let mut order: Vec<u32> = (0..vertices).collect();
        if kind.order == Some(Ordering::Greater) {
            order.reverse();
        } else if kind.order.is_none() && kind.is_ordered() {
            order = given.depth_first().0;
            order.reverse();
            if kind.connectivity == Connectivity::Rooted {
                order.sort_by_key(|&vertex| vertex != 0);
            }
        }
        let mut ranks = vec![0; order.len()];
        for (rank, &vertex) in (0..).zip(&order) {
            ranks[vertex as usize] = rank;
        }
        let (edges, keys, rng) = (Vec::new(), HashSet::default(), rng.fork());
        let mut graph = Self { vertices, kind, edges, keys, order, ranks, rng };
        let mut trees = DisjointSets::new(given.vertices);
        for (row, &ends) in given.ends.iter().enumerate() {
            // A required order only says how to write an edge, but one against a found order closes a cycle.
            let is_allowed = kind.order.is_some() || graph.oriented(ends) == ends;
            let ends = graph.oriented(ends);
            if is_allowed && (!graph.is_forest() || trees.join(ends[0], ends[1])) {
                graph.push(Edge { ends, row: Some(row), is_skeleton: false });
            }
        }
        graph
    }

    fn is_forest(&self) -> bool {
        self.kind.is_acyclic && self.kind.is_undirected
    }

    /// Turns an edge round if it would go against the topological order.
    fn oriented(&self, [from, to]: [u32; 2]) -> [u32; 2] {
        let is_ordered = self.kind.is_ordered() || self.kind.order.is_some();
        if is_ordered && self.ranks[from as usize] > self.ranks[to as usize] {
            [to, from]
        } else {
            [from, to]
        }
    }

    /// Adds an edge, unless it is a forbidden loop or repeat.
    fn push(&mut self, edge: Edge) {
        let is_loop = forbids_loops(self.kind) && edge.ends[0] == edge.ends[1];
        if !is_loop && (!self.kind.is_simple || self.keys.insert(self.kind.key(edge.ends))) {
            self.edges.push(edge);
        }
    }

    fn add(&mut self, ends: [u32; 2], is_skeleton: bool) {
        self.push(Edge { ends: self.oriented(ends), row: None, is_skeleton });
    }

    /// Marks at most `count` edges that give the connectivity, and adds those that are missing.
    fn add_skeleton(&mut self, count: usize) {
        match self.kind.connectivity {
            _ if self.vertices < 2 => {}
            Connectivity::Any => {}
            Connectivity::Connected => self.join_components(usize::MAX, true),
            Connectivity::Rooted => self.span(0),
            Connectivity::Strong => {
                self.span(0);
                self.span(1);
                if self.edges.iter().filter(|edge| edge.is_skeleton).count() > count {
                    self.replace_skeleton_by_cycle();
                }
            }
        }
    }

    /// Joins components by random edges, until there is one or the edges are `count`.
    fn join_components(&mut self, count: usize, is_skeleton: bool) {
        let mut sets = DisjointSets::new(self.vertices as usize);
        for edge in &mut self.edges {
            edge.is_skeleton |= sets.join(edge.ends[0], edge.ends[1]) && is_skeleton;
        }
        let mut order = self.order.clone();
        self.rng.shuffle(&mut order);
        // Those before `rank` are one component, so any of them can take the next vertex.
        for rank in 1..order.len() {
            let ends = [order[self.rng.usize(..rank)], order[rank]];
            if self.edges.len() < count && sets.join(ends[0], ends[1]) {
                self.add(ends, is_skeleton);
            }
        }
    }

    /// Marks a tree out of the first vertex, or with `end` 1 into it.
    fn span(&mut self, end: usize) {
        let ends = self.edges.iter().map(|edge| edge.ends).collect();
        let incident = EdgeList { vertices: self.vertices as usize, ends }.incident(end);
        let mut is_reached = vec![false; self.order.len()];
        for rank in 0..self.order.len() {
            let root = self.order[rank];
            if std::mem::replace(&mut is_reached[root as usize], true) {
                continue;
            }
            if rank > 0 {
                let parent = self.order[self.rng.usize(..rank)];
                self.add(if end == 0 { [parent, root] } else { [root, parent] }, true);
            }
            let mut stack = vec![root];
            while let Some(vertex) = stack.pop() {
                for &index in incident.neighbours(vertex) {
                    let edge = &mut self.edges[index as usize];
                    if !std::mem::replace(&mut is_reached[edge.ends[1 - end] as usize], true) {
                        edge.is_skeleton = true;
                        stack.push(edge.ends[1 - end]);
                    }
                }
            }
        }
    }

    /// One cycle through all vertices is the smallest skeleton of a strongly connected graph.
    fn replace_skeleton_by_cycle(&mut self) {
        let others = std::mem::take(&mut self.edges);
        self.keys.clear();
        let mut order = self.order.clone();
        self.rng.shuffle(&mut order);
        for rank in 0..order.len() {
            self.add([order[rank], order[(rank + 1) % order.len()]], true);
        }
        for edge in others {
            self.push(Edge { is_skeleton: false, ..edge });
        }
    }

    /// Drops the last edges that are not in the skeleton, until at most `count` are left.
    fn trim(&mut self, count: usize) {
        let mut room = count - self.edges.iter().filter(|edge| edge.is_skeleton).count();
        self.edges.retain(|edge| {
            let is_kept = edge.is_skeleton || room > 0;
            room -= usize::from(is_kept && !edge.is_skeleton);
            is_kept
        });
    }

    /// Adds random edges until there are `count`.
    fn pad(&mut self, count: usize) {
        if self.edges.len() >= count {
            return;
        }
        if self.is_forest() {
            return self.join_components(count, false);
        }
        // Where most pairs are needed, random ones would mostly repeat.
        if count > edge_counts(self.vertices as usize, self.kind).end() / 2 {
            let from = |from| (0..self.vertices).map(move |to| [from, to]);
            let mut pairs: Vec<[u32; 2]> = (0..self.vertices).flat_map(from).collect();
            self.rng.shuffle(&mut pairs);
            while self.edges.len() < count
                && let Some(ends) = pairs.pop()
            {
                self.add(ends, false);
            }
        }
        while self.edges.len() < count {
            let ends = [(); 2].map(|()| self.rng.u32(..self.vertices));
            self.add(ends, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::language::Style;

    /// Checks the guarantees by the transitive closure, which shares nothing with the reader.
    fn is_valid(edges: &[[usize; 2]], vertices: usize, kind: GraphKind) -> bool {
        let closure = |both_ways: bool| {
            let mut reaches = vec![vec![false; vertices]; vertices];
            for &[from, to] in edges {
                reaches[from][to] = true;
                reaches[to][from] |= both_ways;
            }
            for middle in 0..vertices {
                for from in 0..vertices {
                    for to in 0..vertices {
                        reaches[from][to] |= reaches[from][middle] && reaches[middle][to];
                    }
                }
            }
            reaches
        };
        let (directed, joined) = (closure(false), closure(true));
        let components = (0..vertices).filter(|&it| !joined[it][..it].contains(&true)).count();
        let repeats = |(index, &[a, b]): (usize, &[usize; 2])| {
            edges[..index].iter().any(|&it| it == [a, b] || kind.is_undirected && it == [b, a])
        };
        let has_cycle = match kind.is_undirected {
            true => edges.len() + components > vertices,
            false => (0..vertices).any(|it| directed[it][it]),
        };
        let is_connected = match kind.connectivity {
            Connectivity::Any => true,
            Connectivity::Connected => components == 1,
            Connectivity::Rooted => (1..vertices).all(|it| directed[0][it]),
            Connectivity::Strong => (1..vertices).all(|it| directed[0][it] && directed[it][0]),
        };
        is_connected
            && !(kind.is_loopless && edges.iter().any(|[from, to]| from == to))
            && !(kind.is_simple && edges.iter().enumerate().any(repeats))
            && !(kind.is_acyclic && has_cycle)
    }

    #[test]
    fn any_edges_are_checked_rightly_and_made_to_meet_any_guarantees() {
        use Connectivity::*;
        let mut rng = Rng::with_seed(1);
        let mut valid = 0;
        for _ in 0..20_000 {
            let [is_undirected, is_loopless, is_simple, is_acyclic] = [(); 4].map(|()| rng.bool());
            let connectivity =
                [Any, Connected, Rooted, Strong][rng.usize(..if is_undirected { 2 } else { 4 })];
            let is_loopless = is_loopless || is_simple || is_acyclic;
            let kind = GraphKind {
                is_undirected,
                is_loopless,
                is_simple,
                is_acyclic,
                connectivity,
                order: None,
            };
            let vertices = rng.usize(1..=7);
            let vertex = Form::Number(0, vertices as i64 - 1);
            let item = Box::new(Form::Tuple(vec![vertex.clone(), vertex]));
            let form = Form::List { item, len: None, style: Style::Edges(kind) };
            let given: Vec<_> =
                (0..rng.usize(..12)).map(|_| [(); 2].map(|()| rng.usize(..vertices))).collect();
            let rows: Vec<Data> =
                given.iter().map(|ends| Data::numbers(ends.map(|it| it as i64))).collect();
            let is_accepted = form.check(&Data::array(rows.clone()).unwrap()).is_ok();
            assert_eq!(is_accepted, is_valid(&given, vertices, kind), "{kind:?} {given:?}");
            let counts = edge_counts(vertices, kind);
            assert!(!is_accepted || counts.contains(&given.len()), "{kind:?} {given:?}");
            valid += usize::from(is_accepted);

            let kind = GraphKind { order: rng.bool().then_some(Ordering::Less), ..kind };
            let Form::List { item, .. } = form else { unreachable!() };
            let form = Form::List { item, len: None, style: Style::Edges(kind) };
            let counts = edge_counts(vertices, kind);
            if counts.is_empty() {
                continue;
            }
            let count = rng.usize(*counts.start()..=45.min(*counts.end()));
            let made = conform(&form, Elements::Listed(&rows), count, &mut rng).unwrap().flat();
            let made: Vec<_> = made.chunks(2).map(|it| [it[0] as usize, it[1] as usize]).collect();
            assert!(kind.order.is_none() || made.iter().all(|[from, to]| from < to));
            assert!(made.len() == count && is_valid(&made, vertices, kind), "{kind:?} {made:?}");
        }
        assert!(valid > 2000);
    }
}
