//! Distance fields. Queues hold rows and columns, so that no step needs a division.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

use crate::maps::Flat;

pub type At = (i32, i32);

pub const STRAIGHT: [At; 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];
const DIAGONAL: [At; 4] = [(-1, 1), (1, 1), (1, -1), (-1, -1)];

impl Flat {
    pub fn at(&self, index: usize) -> At {
        ((index / self.cols) as i32, (index % self.cols) as i32)
    }

    #[inline(always)]
    pub fn index(&self, (row, col): At) -> usize {
        row as usize * self.cols + col as usize
    }

    #[inline(always)]
    pub fn is_free(&self, at: At) -> bool {
        (at.0 as usize) < self.rows
            && (at.1 as usize) < self.cols
            && self.cells[self.index(at)] != 0
    }

    #[inline(always)]
    pub fn each_straight(&self, (row, col): At, mut visit: impl FnMut(At)) {
        for (down, right) in STRAIGHT {
            if self.is_free((row + down, col + right)) {
                visit((row + down, col + right));
            }
        }
    }

    /// Visits each neighbour with the step's length, cutting no corners.
    #[inline(always)]
    pub fn each_octile(&self, (row, col): At, mut visit: impl FnMut(At, f64)) {
        self.each_straight((row, col), |next| visit(next, 1.0));
        for (down, right) in DIAGONAL {
            if self.is_free((row + down, col + right))
                && self.is_free((row + down, col))
                && self.is_free((row, col + right))
            {
                visit((row + down, col + right), SQRT_2);
            }
        }
    }
}

pub fn breadth_first(map: &Flat, source: usize) -> Vec<i32> {
    let (mut distances, mut queue) =
        (vec![-1; map.cells.len()], Vec::with_capacity(map.cells.len()));
    distances[source] = 0;
    queue.push(map.at(source));
    let mut head = 0;
    while let Some(&at) = queue.get(head) {
        head += 1;
        let distance = distances[map.index(at)] + 1;
        map.each_straight(at, |next| {
            if distances[map.index(next)] < 0 {
                distances[map.index(next)] = distance;
                queue.push(next);
            }
        });
    }
    distances
}

pub fn octile_heap(map: &Flat, source: usize) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; map.cells.len()];
    distances[source] = 0.0;
    // The bits of floats that are not negative order as the floats do.
    let mut heap = BinaryHeap::from([Entry(0, map.at(source))]);
    while let Some(Entry(bits, at)) = heap.pop() {
        let distance = f64::from_bits(bits);
        if distance > distances[map.index(at)] {
            continue;
        }
        map.each_octile(at, |next, length| {
            if distance + length < distances[map.index(next)] {
                distances[map.index(next)] = distance + length;
                heap.push(Entry((distance + length).to_bits(), next));
            }
        });
    }
    distances
}

pub fn priced_heap(map: &Flat, source: usize) -> Vec<i32> {
    let mut distances = vec![u32::MAX; map.cells.len()];
    distances[source] = 0;
    let mut heap = BinaryHeap::from([Entry(0, map.at(source))]);
    while let Some(Entry(distance, at)) = heap.pop() {
        if distance == u64::from(distances[map.index(at)]) {
            relax(map, &mut distances, at, |distance, next| {
                heap.push(Entry(distance.into(), next))
            });
        }
    }
    distances.into_iter().map(|distance| distance as i32).collect()
}

/// Dial's algorithm, on a ring of one bucket for each possible price.
pub fn priced_buckets(map: &Flat, source: usize) -> Vec<i32> {
    let mut distances = vec![u32::MAX; map.cells.len()];
    let mut buckets: [Vec<At>; 256] = std::array::from_fn(|_| Vec::new());
    distances[source] = 0;
    buckets[0].push(map.at(source));
    let (mut waiting, mut distance) = (1usize, 0u32);
    while waiting > 0 {
        while let Some(at) = buckets[distance as usize % 256].pop() {
            waiting -= 1;
            if distance == distances[map.index(at)] {
                relax(map, &mut distances, at, |distance, next| {
                    buckets[distance as usize % 256].push(next);
                    waiting += 1;
                });
            }
        }
        distance += 1;
    }
    distances.into_iter().map(|distance| distance as i32).collect()
}

#[inline(always)]
fn relax(map: &Flat, distances: &mut [u32], at: At, mut push: impl FnMut(u32, At)) {
    let here = distances[map.index(at)];
    map.each_straight(at, |next| {
        let distance = here + u32::from(map.cells[map.index(next)]);
        if distance < distances[map.index(next)] {
            distances[map.index(next)] = distance;
            push(distance, next);
        }
    });
}

/// Ordered by the key alone, least first out of a heap.
#[derive(PartialEq, Eq)]
pub struct Entry(pub u64, pub At);

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        Reverse(self.0).cmp(&Reverse(other.0))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
