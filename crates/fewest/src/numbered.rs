//! Two-ended search over numbered states, with the moves in arrays.
//!
//! It gives the plan of `search::two_ended`, without hashing and almost without branches: a
//! layer's neighbours are copied out in blocks, then sifted by advancing the queue's tail only
//! for the new ones.

use std::ops::Range;

/// Neighbours are copied this many at a time, whatever a state's count of them.
const BLOCK: usize = 8;

/// Each state's neighbours, end to end.
struct Adjacency {
    /// State `n` has `neighbours[ends[n]..ends[n + 1]]`.
    ends: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Adjacency {
    fn edges(&self, state: u32) -> Range<usize> {
        self.ends[state as usize] as usize..self.ends[state as usize + 1] as usize
    }

    /// Writes the neighbours of `layer` to the front of `out`, and returns them.
    fn gather<'a>(&self, layer: &[u32], out: &'a mut [u32]) -> &'a [u32] {
        let mut len = 0;
        for &state in layer {
            let edges = self.edges(state);
            out[len..][..BLOCK].copy_from_slice(&self.neighbours[edges.start..][..BLOCK]);
            if edges.end - edges.start > BLOCK {
                out[len..][..edges.len()].copy_from_slice(&self.neighbours[edges.clone()]);
            }
            len += edges.end - edges.start;
        }
        &out[..len]
    }
}

/// A directed graph, with its edges listed both ways.
pub(crate) struct Graph {
    forward: Adjacency,
    backward: Adjacency,
}

impl Graph {
    /// There are fewer states than this, and fewer edges.
    pub(crate) const MAX_SIZE: usize = 1 << 31;

    /// State `n` leads to `targets[ends[n]..ends[n + 1]]`; an edge's number is its place there.
    pub(crate) fn new(ends: Vec<u32>, targets: Vec<u32>) -> Self {
        let mut back_ends = vec![0; ends.len()];
        for &target in &targets {
            back_ends[target as usize] += 1;
        }
        for state in 1..back_ends.len() {
            back_ends[state] += back_ends[state - 1];
        }
        let mut forward = Adjacency { ends, neighbours: targets };
        forward.neighbours.extend([0; BLOCK]);
        let mut sources = vec![0; forward.neighbours.len()];
        for state in 0..back_ends.len() as u32 - 1 {
            for &target in &forward.neighbours[forward.edges(state)] {
                back_ends[target as usize] -= 1;
                sources[back_ends[target as usize] as usize] = state;
            }
        }
        Self { forward, backward: Adjacency { ends: back_ends, neighbours: sources } }
    }

    pub(crate) fn target(&self, edge: u32) -> u32 {
        self.forward.neighbours[edge as usize]
    }
}

/// Marks in [`Meeting::marks`].
const FORWARD: u8 = 1;
const BACKWARD: u8 = 2;
const WANTED: u8 = 4;

/// One end's states, layer after layer.
struct Side {
    queue: Vec<u32>,
    /// Layer `d` is `queue[bounds[d]..bounds[d + 1]]`.
    bounds: Vec<usize>,
}

impl Side {
    fn begin(&mut self, state: u32) {
        self.queue[0] = state;
        self.bounds.clear();
        self.bounds.extend([0, 1]);
    }

    fn depth(&self) -> usize {
        self.bounds.len() - 2
    }

    fn layer(&self, depth: usize) -> &[u32] {
        &self.queue[self.bounds[depth]..self.bounds[depth + 1]]
    }

    fn last(&self) -> &[u32] {
        self.layer(self.depth())
    }

    fn all(&self) -> &[u32] {
        &self.queue[..self.bounds[self.bounds.len() - 1]]
    }

    /// Adds a layer of the `candidates` that lack `mark`; returns all the marks they had.
    fn extend(&mut self, candidates: &[u32], marks: &mut [u8], mark: u8) -> u8 {
        let (mut tail, mut met) = (self.all().len(), 0);
        let queue = &mut self.queue[..];
        for &state in candidates {
            let old = marks[state as usize];
            marks[state as usize] = old | mark;
            queue[tail] = state;
            tail += usize::from(old & mark == 0);
            met |= old;
        }
        self.bounds.push(tail);
        met
    }
}

/// The working memory of queries on one [`Graph`].
pub(crate) struct Meeting {
    marks: Vec<u8>,
    forward: Side,
    backward: Side,
    candidates: Vec<u32>,
    edges: Vec<u32>,
}

impl Meeting {
    pub(crate) fn new(graph: &Graph) -> Self {
        let slots = graph.forward.ends.len();
        let side = || Side { queue: vec![0; slots], bounds: Vec::new() };
        Self {
            marks: vec![0; slots],
            forward: side(),
            backward: side(),
            candidates: vec![0; graph.forward.neighbours.len()],
            edges: Vec::new(),
        }
    }

    /// The edges of the first shortest way from `start` to `goal`.
    pub(crate) fn edges(&mut self, graph: &Graph, start: u32, goal: u32) -> Option<&[u32]> {
        self.edges.clear();
        self.forward.begin(start);
        self.backward.begin(goal);
        self.marks[start as usize] |= FORWARD;
        self.marks[goal as usize] |= BACKWARD;
        let met = start == goal || self.meet(graph);
        if met {
            self.trace(graph);
        }
        let reached = self.forward.all().len() + self.backward.all().len();
        if reached * 64 > self.marks.len() {
            self.marks.fill(0);
        } else {
            for &state in self.forward.all().iter().chain(self.backward.all()) {
                self.marks[state as usize] = 0;
            }
        }
        met.then_some(&self.edges)
    }

    fn meet(&mut self, graph: &Graph) -> bool {
        loop {
            let (side, adjacency, mark) = if self.forward.last().len() <= self.backward.last().len()
            {
                (&mut self.forward, &graph.forward, FORWARD)
            } else {
                (&mut self.backward, &graph.backward, BACKWARD)
            };
            if side.last().is_empty() {
                return false;
            }
            let candidates = adjacency.gather(side.last(), &mut self.candidates);
            if side.extend(candidates, &mut self.marks, mark) & !mark != 0 {
                return true;
            }
        }
    }

    fn trace(&mut self, graph: &Graph) {
        let Self { marks, forward, backward, edges, .. } = self;
        let (ahead, behind) = (&graph.forward, &graph.backward);
        let met = forward.last().iter().find(|&&state| marks[state as usize] & BACKWARD != 0);
        let met = *met.expect("the sides have met");
        // A state's parent is the first in the layer before it that leads to it.
        let mut state = met;
        for layer in (0..forward.depth()).rev().map(|depth| forward.layer(depth)) {
            let parent = layer[first_among(layer, &behind.neighbours[behind.edges(state)], marks)];
            let out = ahead.edges(parent);
            edges.push((out.start + first_among(&ahead.neighbours[out], &[state], marks)) as u32);
            state = parent;
        }
        edges.reverse();
        state = met;
        for layer in (0..backward.depth()).rev().map(|depth| backward.layer(depth)) {
            let out = ahead.edges(state);
            let edge = out.start + first_among(&ahead.neighbours[out], layer, marks);
            edges.push(edge as u32);
            state = ahead.neighbours[edge];
        }
    }
}

/// The place of the first of `states` that is one of `wanted`. There must be one.
fn first_among(states: &[u32], wanted: &[u32], marks: &mut [u8]) -> usize {
    wanted.iter().for_each(|&state| marks[state as usize] |= WANTED);
    let place = states.iter().position(|&state| marks[state as usize] & WANTED != 0);
    wanted.iter().for_each(|&state| marks[state as usize] &= !WANTED);
    place.expect("neighbouring layers are joined by an edge")
}
