//! A* for the fewest pushes in Sokoban: one state for each region of the man, dead cells, and a
//! matching of boxes to targets. It finds only the number, and ends at the first goal.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

/// The distance from a cell that reaches no target.
const DEAD: i32 = 1 << 20;

/// Returns `None` if `time` is not enough.
pub fn fewest_pushes(level: &str, time: Duration) -> Option<i32> {
    let started = Instant::now();
    // A frame of two walls keeps every index inside.
    let width = level.lines().map(str::len).max()? + 4;
    let mut cells = vec![b'#'; width * (level.lines().count() + 4)];
    for (row, line) in level.lines().enumerate() {
        cells[(row + 2) * width + 2..][..line.len()].copy_from_slice(line.as_bytes());
    }
    let with = |symbols: &[u8]| {
        Vec::from_iter(
            (0..cells.len() as u16).filter(|&it| symbols.contains(&cells[usize::from(it)])),
        )
    };
    let steps = [1, -1, width as isize, -(width as isize)];
    let is_wall: Vec<bool> = cells.iter().map(|&cell| cell == b'#').collect();
    let distances: Vec<Vec<i32>> =
        with(b".*+").into_iter().map(|target| pulls(&is_wall, steps, target.into())).collect();
    let is_dead: Vec<bool> =
        (0..cells.len()).map(|cell| distances.iter().all(|it| it[cell] == DEAD)).collect();

    let (boxes, man) = (with(b"$*"), with(b"@+")[0]);
    let estimate = matching(&boxes, &distances);
    let mut open = BinaryHeap::from([Reverse((estimate, estimate, boxes, man))]);
    let (mut closed, mut estimates) = (HashSet::new(), HashMap::new());
    let (mut blocked, mut is_reached) = (is_wall.clone(), vec![false; cells.len()]);
    while let Some(Reverse((total, estimate, boxes, man))) = open.pop() {
        if estimate == 0 || started.elapsed() > time {
            return (estimate == 0).then_some(total);
        }
        blocked.clone_from(&is_wall);
        boxes.iter().for_each(|&cell| blocked[usize::from(cell)] = true);
        is_reached.fill(false);
        let (mut stack, mut least) = (vec![usize::from(man)], usize::from(man));
        is_reached[least] = true;
        while let Some(cell) = stack.pop() {
            least = least.min(cell);
            for next in steps.map(|step| cell.wrapping_add_signed(step)) {
                if !blocked[next] && !std::mem::replace(&mut is_reached[next], true) {
                    stack.push(next);
                }
            }
        }
        if !closed.insert((boxes.clone(), least)) {
            continue;
        }
        for (index, &cell) in boxes.iter().enumerate() {
            for step in steps {
                let [from, to] =
                    [-step, step].map(|step| usize::from(cell).wrapping_add_signed(step));
                if is_reached[from] && !blocked[to] && !is_dead[to] {
                    let mut after = boxes.clone();
                    after[index] = to as u16;
                    after.sort_unstable();
                    let next = *estimates
                        .entry(after.clone())
                        .or_insert_with(|| matching(&after, &distances));
                    if next < DEAD {
                        open.push(Reverse((total - estimate + 1 + next, next, after, cell)));
                    }
                }
            }
        }
    }
    None
}

/// The fewest pushes from each cell to `target`, for a box on its own.
fn pulls(is_wall: &[bool], steps: [isize; 4], target: usize) -> Vec<i32> {
    let mut distances = vec![DEAD; is_wall.len()];
    distances[target] = 0;
    let mut queue = VecDeque::from([target]);
    while let Some(cell) = queue.pop_front() {
        for step in steps {
            let [from, man] = [step, 2 * step].map(|step| cell.wrapping_add_signed(step));
            if !is_wall[from] && !is_wall[man] && distances[from] == DEAD {
                distances[from] = distances[cell] + 1;
                queue.push_back(from);
            }
        }
    }
    distances
}

/// The least cost of matching boxes to targets, by shortest augmenting paths.
fn matching(boxes: &[u16], distances: &[Vec<i32>]) -> i32 {
    const MOST: usize = 32;
    let count = boxes.len();
    let cost = |row: usize, column: usize| distances[column - 1][usize::from(boxes[row - 1])];
    let (mut rows, mut columns, mut owners, mut parents) =
        ([0; MOST], [0; MOST], [0; MOST], [0; MOST]);
    for row in 1..=count {
        let (mut slacks, mut is_used, mut column) = ([i32::MAX; MOST], [false; MOST], 0);
        owners[0] = row;
        while owners[column] != 0 {
            is_used[column] = true;
            let (owner, mut least, mut next) = (owners[column], i32::MAX, 0);
            for other in (1..=count).filter(|&other| !is_used[other]) {
                let slack = cost(owner, other) - rows[owner] - columns[other];
                if slack < slacks[other] {
                    (slacks[other], parents[other]) = (slack, column);
                }
                (least, next) = (least, next).min((slacks[other], other));
            }
            for other in 0..=count {
                if is_used[other] {
                    rows[owners[other]] += least;
                    columns[other] -= least;
                } else {
                    slacks[other] -= least;
                }
            }
            column = next;
        }
        while column != 0 {
            owners[column] = owners[parents[column]];
            column = parents[column];
        }
    }
    -columns[0]
}
