//! Puzzles for the `pathfinding` crate's `bfs_reach`, with hand-written moves on a packed `u64`.

use std::collections::{HashSet, VecDeque};

use pathfinding::prelude::bfs_reach;

fn nibble(state: u64, place: u32) -> u64 {
    state >> (4 * place) & 15
}

fn ascending(count: u32) -> u64 {
    (0..count).map(|place| u64::from(place) << (4 * place)).sum()
}

pub fn pancakes(count: u32) -> usize {
    let flips = |&stack: &u64| {
        let swapped = stack.swap_bytes();
        let reversed =
            (swapped >> 4 & 0x0f0f_0f0f_0f0f_0f0f) | (swapped & 0x0f0f_0f0f_0f0f_0f0f) << 4;
        (2..=count).map(move |k| stack >> (4 * k) << (4 * k) | reversed >> (64 - 4 * k))
    };
    bfs_reach(ascending(count), flips).count()
}

/// Seven corners in the low half, and their twists in the high half.
pub fn pocket_cube() -> usize {
    const FROM: [[u32; 7]; 3] =
        [[3, 0, 1, 2, 4, 5, 6], [4, 1, 2, 0, 6, 5, 3], [1, 5, 2, 3, 0, 4, 6]];
    const TWIST: [[u64; 7]; 3] = [[0; 7], [2, 0, 0, 1, 1, 0, 2], [1, 2, 0, 0, 2, 1, 0]];
    let quarter = |cube: u64, face: usize| {
        let corner = |place: usize| {
            let twist = nibble(cube, 8 + FROM[face][place]) + TWIST[face][place];
            (nibble(cube, FROM[face][place]) | if twist >= 3 { twist - 3 } else { twist } << 32)
                << (4 * place)
        };
        (0..7).map(corner).sum::<u64>()
    };
    let turns = |&cube: &u64| {
        [0, 1, 2]
            .map(|face| {
                let once = quarter(cube, face);
                let twice = quarter(once, face);
                [once, twice, quarter(twice, face)]
            })
            .into_iter()
            .flatten()
    };
    bfs_reach(ascending(7), turns).count()
}

/// Four pegs, each a 16-bit set of discs.
pub fn hanoi(discs: u32) -> usize {
    let shifts = |&pegs: &u64| {
        let tops = [0, 16, 32, 48].map(|shift| ((pegs >> shift) as u16).trailing_zeros());
        let (mut next, mut count) = ([0; 12], 0);
        for (from, to) in (0..4).flat_map(|from| (0..4).map(move |to| (from, to))) {
            if tops[from] < tops[to] {
                next[count] = pegs ^ (1 << (16 * from) | 1 << (16 * to)) << tops[from];
                count += 1;
            }
        }
        next.into_iter().take(count)
    };
    bfs_reach((1 << discs) - 1, shifts).count()
}

/// The tiles, with the gap's place in the top four bits.
pub fn sliding_tiles(height: u32, width: u32) -> usize {
    let slides = |&board: &u64| {
        let gap = (board >> 60) as u32;
        let (row, col) = (gap / width, gap % width);
        let around = [
            (row > 0).then(|| gap - width),
            (row + 1 < height).then(|| gap + width),
            (col > 0).then(|| gap - 1),
            (col + 1 < width).then(|| gap + 1),
        ];
        around.into_iter().flatten().map(move |place| {
            let tile = nibble(board, place);
            board ^ tile << (4 * place) ^ tile << (4 * gap) ^ u64::from(gap ^ place) << 60
        })
    };
    bfs_reach(ascending(height * width), slides).count()
}

/// The distance between two numbers by steps of 1, with a queue and a hash set.
pub fn line(start: u64, goal: u64) -> u32 {
    let (mut seen, mut queue) = (HashSet::from([start]), VecDeque::from([(start, 0)]));
    loop {
        let (at, depth) = queue.pop_front().unwrap();
        if at == goal {
            return depth;
        }
        let new = [at - 1, at + 1].into_iter().filter(|&next| seen.insert(next));
        queue.extend(new.map(|next| (next, depth + 1)));
    }
}
