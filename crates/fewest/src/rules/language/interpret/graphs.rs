//! The built-in functions on an `edges` input, whose rows are known to fit its form.

use std::collections::VecDeque;

use super::arrays::{copy_row, groups};
use super::messages::WANTS_ARRAY;
use crate::base::{Error, filled};
use crate::queue::{Csr, RadixHeap, counting_sort};
use crate::rules::language::numbers::with_list;
use crate::rules::language::{Data, Numbers, Orientation};
use crate::simd::Simd;

/// The distances between all pairs are computed once single searches have taken about as long as
/// that will. It does this many sums in the time that they take for an edge.
const SUMS_PER_EDGE: usize = 16;
const MAX_VERTICES_FOR_ALL_PAIRS: usize = 1 << 10;
/// Stands for no path among all pairs. Twice this does not overflow.
const FAR: i64 = 1 << 61;

/// The first vertex, and one more than the last.
fn range(vertices: &Data) -> (i64, usize) {
    let [first, last] =
        [0, 1].map(|end| vertices.items().unwrap_or_default().number(end).unwrap_or(0));
    (first, if first <= last { last as usize + 1 } else { 0 })
}

/// Sorts rows of `cols` numbers by the vertex that they leave, keeping their order. `store` is given
/// the position of each, and whether its ends are exchanged. A loop is listed once.
#[inline(always)]
fn sort_rows<T: Copy + Into<i64>>(
    rows: &[T],
    cols: usize,
    Orientation { is_reversed, is_undirected }: Orientation,
    vertices: usize,
    mut store: impl FnMut(usize, &[T], bool),
) -> Vec<u32> {
    let end = |row: &[T], is_head: bool| row[usize::from(is_head)].into() as u32;
    let rows = || rows.chunks_exact(cols.max(2));
    let keyed = |row, is_turned| (end(row, is_reversed != is_turned), (row, is_turned));
    let store = |at, (row, is_turned)| store(at, row, is_turned);
    if !is_undirected {
        return counting_sort(|| rows().map(|row| keyed(row, false)), vertices, store);
    }
    let both = |row| {
        let turned = (end(row, false) != end(row, true)).then(|| keyed(row, true));
        std::iter::once(keyed(row, false)).chain(turned)
    };
    counting_sort(|| rows().flat_map(both), vertices, store)
}

/// The most rows that sorting can give.
fn capacity(rows: &Data, orientation: Orientation) -> usize {
    rows.items().unwrap_or_default().len() * if orientation.is_undirected { 2 } else { 1 }
}

/// For each vertex, the rows that leave it, or with a reversed `orientation` those that enter it.
pub(super) fn adjacency(
    rows: &Data,
    vertices: &Data,
    orientation: Orientation,
) -> Result<Data, String> {
    fn sorted<T: Copy + Default + Into<i64>>(
        rows: &[T],
        (cols, capacity): (usize, usize),
        orientation: Orientation,
        vertices: usize,
    ) -> (Vec<u32>, Numbers)
    where
        Numbers: From<Vec<T>>,
    {
        let mut copies = vec![T::default(); cols * capacity];
        let offsets = sort_rows(rows, cols, orientation, vertices, |at, row, is_turned| {
            let copy = &mut copies[at * cols..][..cols];
            copy_row(copy, row);
            if is_turned {
                (copy[0], copy[1]) = (row[1], row[0]);
            }
        });
        copies.truncate(cols * offsets[offsets.len() - 1] as usize);
        (offsets, copies.into())
    }
    let size = (rows.cols().unwrap_or(0) as usize, capacity(rows, orientation));
    let (offsets, copies) =
        with_list!(&*rows.buffer(), list => sorted(list, size, orientation, range(vertices).1));
    Data::check_size(copies.len())?;
    let copies = if copies.len() == 0 { Data::numbers([]) } else { Data::dense(copies, &[size.0]) };
    groups(&copies, &offsets)
}

/// An edge list, prepared for `distances`.
pub(super) struct Graph {
    rows: Data,
    orientation: Orientation,
    first_vertex: i64,
    edges: Csr,
    /// It is empty if the rows have no lengths.
    lengths: Vec<u64>,
    searches: usize,
    /// The distance from each vertex to each, once there have been many searches.
    all_pairs: Option<Vec<i64>>,
}

impl Graph {
    pub(super) fn new(
        rows: &Data,
        vertices: &Data,
        orientation: Orientation,
    ) -> Result<Self, Error> {
        let (numbers, cols) = (rows.buffer(), rows.cols().unwrap_or(0) as usize);
        let mut targets = filled(capacity(rows, orientation), 0)?;
        let mut lengths = filled(if cols > 2 { targets.len() } else { 0 }, 0)?;
        let (first_vertex, count) = range(vertices);
        let offsets = with_list!(&*numbers, list => sort_rows(list, cols, orientation, count, |at, row, is_turned| {
            targets[at] = row[usize::from(orientation.is_reversed == is_turned)] as _;
            if let Some(&length) = row.get(2) {
                lengths[at] = length as u64;
            }
        }));
        if lengths.iter().any(|&length| (length as i64) < 0) {
            let mut all = rows.items().unwrap_or_default().iter();
            let negative = all.find(|row| row.items().and_then(|it| it.number(2)) < Some(0));
            let row = negative.map(|row| row.brief()).unwrap_or_default();
            return Err(Error::Invalid(format!("the edge {row} has a negative length")));
        }
        let (rows, edges) = (rows.clone(), Csr { offsets, targets });
        Ok(Self { rows, orientation, first_vertex, edges, lengths, searches: 0, all_pairs: None })
    }

    pub(super) fn is_of(&self, rows: &Data, orientation: Orientation) -> bool {
        self.rows.is(rows) && self.orientation == orientation
    }

    pub(super) fn distances(&mut self, sources: &Data) -> Result<Data, Error> {
        if sources.items().is_none() {
            return Err(Error::Invalid(format!("{WANTS_ARRAY}; write the source as `[s]`")));
        }
        let count = self.edges.vertices();
        let (vertices, sources) = (self.first_vertex..count as i64, sources.flat());
        if let Some(source) = sources.iter().find(|source| !vertices.contains(source)) {
            let cause = format!("the source {source} is outside the vertices, {vertices:?}");
            return Err(Error::Invalid(cause));
        }
        let sources: Vec<u32> = sources.into_iter().map(|source| source as u32).collect();
        self.searches += 1;
        if self.all_pairs.is_none() && self.suits_all_pairs() {
            self.all_pairs = Some(self.floyd_warshall()?);
        }
        let distances = match (&self.all_pairs, &sources[..]) {
            (Some(all), &[source]) => {
                let row = &all[source as usize * count..][..count];
                row.iter().map(|&it| if it == FAR { -1 } else { it }).collect()
            }
            _ if self.lengths.is_empty() => self.bfs(&sources)?,
            _ => dijkstra(count, &sources, |vertex| self.steps(vertex))?,
        };
        Ok(if count == 0 { Data::numbers([]) } else { Data::dense(distances.into(), &[]) })
    }

    fn steps(&self, vertex: u32) -> impl Iterator<Item = (u32, u64)> {
        let lengths = &self.lengths[self.edges.edges(vertex)];
        self.edges.neighbours(vertex).iter().copied().zip(lengths.iter().copied())
    }

    fn suits_all_pairs(&self) -> bool {
        let count = self.edges.vertices();
        (1..=MAX_VERTICES_FOR_ALL_PAIRS).contains(&count)
            && self.searches > 1
            && self.searches.saturating_mul(self.lengths.len()) > count.pow(3) / SUMS_PER_EDGE
            && self.lengths.iter().all(|&length| length < FAR as u64 / count as u64)
    }

    fn floyd_warshall(&self) -> Result<Vec<i64>, Error> {
        let count = self.edges.vertices();
        let mut all = filled(count * count, FAR)?;
        for (from, row) in all.chunks_mut(count).enumerate() {
            row[from] = 0;
            for (to, length) in self.steps(from as u32) {
                row[to as usize] = row[to as usize].min(length as i64);
            }
        }
        for middle in 0..count {
            let onward = all[middle * count..][..count].to_vec();
            Simd::active().widest(
                #[inline(always)]
                || {
                    for row in all.chunks_mut(count) {
                        let to_middle = row[middle];
                        for (best, &rest) in row.iter_mut().zip(&onward) {
                            *best = (*best).min(to_middle + rest);
                        }
                    }
                },
            );
        }
        Ok(all)
    }

    fn bfs(&self, sources: &[u32]) -> Result<Vec<i64>, Error> {
        let mut depths = filled(self.edges.vertices(), -1)?;
        sources.iter().for_each(|&source| depths[source as usize] = 0);
        let mut queue: VecDeque<u32> =
            (0..).zip(&depths).filter(|it| *it.1 == 0).map(|it| it.0).collect();
        while let Some(vertex) = queue.pop_front() {
            for &next in self.edges.neighbours(vertex) {
                if depths[next as usize] < 0 {
                    depths[next as usize] = depths[vertex as usize] + 1;
                    queue.push_back(next);
                }
            }
        }
        Ok(depths)
    }
}

/// Dijkstra's algorithm. `steps` lists the targets and lengths of a vertex's edges, and a vertex
/// that is not reached gets -1.
pub(super) fn dijkstra<Steps: Iterator<Item = (u32, u64)>>(
    vertices: usize,
    sources: &[u32],
    steps: impl Fn(u32) -> Steps,
) -> Result<Vec<i64>, Error> {
    let mut costs = filled(vertices, u64::MAX)?;
    let mut open = RadixHeap::new();
    for &source in sources {
        if std::mem::replace(&mut costs[source as usize], 0) != 0 {
            open.push(0, source);
        }
    }
    while let Some(vertex) = open.pop() {
        let cost = costs[vertex as usize];
        if cost != open.last() {
            continue;
        }
        if cost > i64::MAX as u64 {
            return Err(Error::Overflow);
        }
        for (next, length) in steps(vertex) {
            if cost + length < costs[next as usize] {
                costs[next as usize] = cost + length;
                open.push(cost + length, next);
            }
        }
    }
    Ok(costs.into_iter().map(|cost| cost as i64).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bfs_and_all_pairs_agree_with_dijkstra() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (count, most) = (rng.i64(1..30), rng.choice([1, 9, 1 << 50]).unwrap());
            let row = |_| [rng.i64(0..count), rng.i64(0..count), rng.i64(most.min(1)..=most)];
            let rows: Vec<[i64; 3]> = (0..2 * count).map(row).collect();
            let orientation = Orientation { is_reversed: rng.bool(), is_undirected: rng.bool() };
            let graph = |cols: usize| {
                let rows = rows.iter().map(|row| Data::numbers(row[..cols].to_vec()));
                let (rows, vertices) = (Data::array(rows.collect()), Data::numbers([0, count - 1]));
                Graph::new(&rows.unwrap(), &vertices, orientation).unwrap()
            };
            let (plain, mut repeated) = (graph(3), graph(if most == 1 { 2 } else { 3 }));
            for source in (0..count).chain(0..count) {
                let right = dijkstra(count as usize, &[source as u32], |it| plain.steps(it));
                assert_eq!(repeated.distances(&Data::numbers([source])).map(|it| it.flat()), right);
            }
            assert!(most == 1 || repeated.all_pairs.is_some());
        }
    }
}
