//! Multi-source BFS (Then and others, 2014) on a [`Csr`]: 256 goals at once, a bit each.
//!
//! Level `d` has a row for each state, with the goals that are at most `d` moves from it. A row is the
//! OR of its successors' rows in the level before, so a level takes time linear in the edges, however
//! many queries it serves. Plain twin: `BidirectionalBfs`, which also takes the queries that are left.

use super::csr::{BidirectionalBfs, Csr};
use crate::StopReason;
use crate::base::memory::reserved;
use crate::simd::{Kernel, Simd, Vector};

const GOALS: usize = 256;
const MOST_BYTES: usize = 16 << 20;
/// A batch is judged by this many of its queries.
const SAMPLES: usize = 16;
/// A level goes through this many edges while a search for one query tries one.
const EDGES_A_TRIAL: usize = 3;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Row([u64; GOALS / 64]);

/// The first shortest way for each query of a batch, as edges.
pub(crate) struct Ways {
    edges: Vec<u32>,
    /// Where each query's edges start and end, if it has a way.
    spans: Vec<Option<[usize; 2]>>,
}

impl Ways {
    /// Each of `pairs` is a start and a goal. There is no way where one is `None`. Levels take no more
    /// than `spare_bytes`. `poll` is told of the bytes that the ways grow by, and may stop the search.
    pub(crate) fn find(
        graph: &Csr,
        pairs: &[Option<(u32, u32)>],
        simd: Simd,
        spare_bytes: usize,
        poll: impl Fn(usize) -> Result<(), StopReason>,
    ) -> Result<Self, StopReason> {
        let mut ways = Self { edges: Vec::new(), spans: vec![None; pairs.len()] };
        let query = |(number, pair): (usize, &Option<_>)| {
            pair.map(|(start, goal)| Query { number, start, goal, bit: 0 })
        };
        let mut queries: Vec<Query> = pairs.iter().enumerate().filter_map(query).collect();
        let mut search = BidirectionalBfs::new(graph);
        let mut alone = |ways: &mut Self, query: &Query| {
            let first = ways.edges.len();
            if let Some(edges) = search.edges(graph, query.start, query.goal) {
                ways.edges.extend_from_slice(edges);
                ways.spans[query.number] = Some([first, ways.edges.len()]);
            }
            poll(8 * (ways.edges.len() - first)).map(|()| search.tried())
        };
        let mut tried = 0;
        for query in queries.split_off(queries.len().saturating_sub(SAMPLES)) {
            tried += alone(&mut ways, &query)?;
        }
        // A level is worth making while this many queries wait for it.
        let a_level = (graph.size() * SAMPLES).div_ceil(EDGES_A_TRIAL * tried.max(1));
        let worth_levels = a_level * ways.edges.len().div_ceil(SAMPLES);
        let most_levels = spare_bytes.min(MOST_BYTES) / (size_of::<Row>() * graph.states().max(1));
        let is_shallow = ways.edges.len() / SAMPLES < most_levels;
        let mut levels = Levels { graph, rows: Vec::new(), most_levels, simd };

        queries.sort_unstable_by_key(|query| query.goal);
        let mut by_goal = queries.chunk_by(|one, other| one.goal == other.goal).peekable();
        while by_goal.peek().is_some() {
            let mut waiting = Vec::new();
            for (bit, queries) in (0..=u8::MAX).zip(&mut by_goal) {
                waiting.extend(queries.iter().map(|&query| Query { bit, ..query }));
            }
            if is_shallow && waiting.len() > worth_levels {
                let before = ways.edges.len();
                levels.answer(&mut waiting, a_level, &mut ways)?;
                poll(8 * (ways.edges.len() - before))?;
            }
            waiting.iter().try_for_each(|query| alone(&mut ways, query).map(drop))?;
        }
        Ok(ways)
    }

    pub(crate) fn edges(&self, query: usize) -> Option<&[u32]> {
        self.spans[query].map(|[start, end]| &self.edges[start..end])
    }
}

#[derive(Clone, Copy)]
struct Query {
    number: usize,
    start: u32,
    goal: u32,
    /// That of its goal in a row.
    bit: u8,
}

struct Levels<'a> {
    graph: &'a Csr,
    /// Level after level.
    rows: Vec<Row>,
    most_levels: usize,
    simd: Simd,
}

impl Levels<'_> {
    /// Takes queries from `waiting` until no more than `few` are left, or the levels fill their memory.
    fn answer(
        &mut self,
        waiting: &mut Vec<Query>,
        few: usize,
        ways: &mut Ways,
    ) -> Result<(), StopReason> {
        let states = self.graph.states();
        if self.rows.is_empty() {
            self.rows = reserved(self.most_levels * states)?;
            self.rows.resize(states, Row::default());
        }
        self.rows[..states].fill(Row::default());
        for &Query { goal, bit, .. } in waiting.iter() {
            self.rows[goal as usize].0[usize::from(bit / 64)] |= 1 << (bit % 64);
        }
        // The queries on their way, with the state that each has come to and where its next edge goes.
        let mut walkers: Vec<(Query, usize)> = Vec::new();
        let mut counts = Vec::new();
        for depth in 0.. {
            waiting.retain(|&query| {
                let is_near = self.has(depth, query.start, query.bit);
                if is_near {
                    let first = ways.edges.len();
                    ways.edges.resize(first + depth, 0);
                    ways.spans[query.number] = Some([first, first + depth]);
                    walkers.push((query, first));
                }
                !is_near
            });
            counts.push(walkers.len());
            if waiting.len() <= few || depth + 1 == self.most_levels {
                break;
            }
            self.rows.resize(self.rows.len().max((depth + 2) * states), Row::default());
            let (last, next) = self.rows[depth * states..].split_at_mut(states);
            let mut grow = Grow { graph: self.graph, last, next: &mut next[..states] };
            self.simd.run(&mut grow).unwrap_or_else(|| grow.level());
        }
        // All walk down a level together, so that they wait for memory together.
        for (depth, &arrived) in counts.iter().enumerate().rev().skip(1) {
            for (query, place) in &mut walkers[arrived..] {
                let leads_on = |&edge: &u32| self.has(depth, self.graph.target(edge), query.bit);
                let edges = self.graph.edges(query.start).rev();
                let first = edges.fold(0, |first, edge| if leads_on(&edge) { edge } else { first });
                ways.edges[*place] = first;
                *place += 1;
                query.start = self.graph.target(first);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn has(&self, depth: usize, state: u32, bit: u8) -> bool {
        let row = &self.rows[depth * self.graph.states() + state as usize];
        row.0[usize::from(bit / 64)] >> (bit % 64) & 1 != 0
    }
}

struct Grow<'a> {
    graph: &'a Csr,
    last: &'a [Row],
    next: &'a mut [Row],
}

impl Grow<'_> {
    #[inline(always)]
    fn level(&mut self) {
        let last = self.last;
        let or = |row: Row, &target: &u32| {
            let other = &last[target as usize];
            Row(std::array::from_fn(|word| row.0[word] | other.0[word]))
        };
        for ((next, &own), targets) in self.next.iter_mut().zip(last).zip(self.graph.successors()) {
            let (fours, rest) = targets.as_chunks::<4>();
            let row = fours.iter().fold(own, |row, four| four.iter().fold(row, or));
            *next = rest.iter().fold(row, or);
        }
    }
}

/// The compiler vectorises the rows at the processor's width.
impl Kernel<u32> for &mut Grow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector<Lane = u32>>(self, _: V::Cpu) {
        self.level();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_gives_the_ways_of_single_searches() {
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (states, most) = (rng.u32(1..600), rng.usize(2..12));
            let (mut ends, mut targets) = (vec![0], Vec::new());
            for _ in 0..states {
                targets.extend((0..rng.usize(0..most)).map(|_| rng.u32(0..states)));
                ends.push(targets.len() as u32);
            }
            let graph = Csr::new(ends, targets);
            let pair = |_| (rng.u8(..) > 0).then(|| (rng.u32(0..states), rng.u32(0..states)));
            let pairs: Vec<_> = (0..[10, 3000][seed as usize % 2]).map(pair).collect();
            let spare_bytes = rng.usize(0..1 << 18);
            let mut single = BidirectionalBfs::new(&graph);
            for simd in Simd::supported() {
                let ways = Ways::find(&graph, &pairs, simd, spare_bytes, |_| Ok(())).unwrap();
                for (query, pair) in pairs.iter().enumerate() {
                    let expected = pair.and_then(|(start, goal)| single.edges(&graph, start, goal));
                    assert_eq!(ways.edges(query), expected, "seed {seed}");
                }
            }
        }
    }
}
