//! The Hungarian method (Kuhn, 1955) for a matching of least cost, in time cubic in its size.

use super::piece_model::MAX_PIECES;

/// The least total cost of giving each row a column of its own. There must be at least as many
/// columns as rows, and at most `MAX_PIECES`.
pub(super) fn least_cost(rows: &[&[u32]]) -> u64 {
    /// The last column is a sentinel, from which each augmenting path starts.
    const ROOT: usize = MAX_PIECES;
    const FREE: u8 = u8::MAX;
    let width = rows[0].len();
    let (mut row_potentials, mut potentials) = ([0i32; MAX_PIECES], [0i32; MAX_PIECES + 1]);
    let mut owners = [FREE; MAX_PIECES + 1];
    let (mut slacks, mut parents) = ([0i32; MAX_PIECES], [0u8; MAX_PIECES]);
    for row in 0..rows.len() {
        owners[ROOT] = row as u8;
        slacks[..width].fill(i32::MAX);
        let (mut column, mut visited) = (ROOT, 0u64);
        while owners[column] != FREE {
            let owner = usize::from(owners[column]);
            let (mut least, mut next) = (i32::MAX, 0);
            for other in (0..width).filter(|other| visited >> other & 1 == 0) {
                let slack = rows[owner][other] as i32 - row_potentials[owner] - potentials[other];
                if slack < slacks[other] {
                    (slacks[other], parents[other]) = (slack, column as u8);
                }
                if slacks[other] < least {
                    (least, next) = (slacks[other], other);
                }
            }
            row_potentials[row] += least;
            for other in 0..width {
                if visited >> other & 1 == 0 {
                    slacks[other] -= least;
                } else {
                    row_potentials[usize::from(owners[other])] += least;
                    potentials[other] -= least;
                }
            }
            (column, visited) = (next, visited | 1 << next);
        }
        while column != ROOT {
            let parent = usize::from(parents[column]);
            owners[column] = owners[parent];
            column = parent;
        }
    }
    let matched = owners[..width].iter().enumerate().filter(|it| *it.1 != FREE);
    matched.map(|(column, &row)| u64::from(rows[usize::from(row)][column])).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_trying_all(rows: &[&[u32]], taken: u32) -> u64 {
        let Some((first, rest)) = rows.split_first() else { return 0 };
        let free = (0..first.len()).filter(|column| taken >> column & 1 == 0);
        free.map(|it| u64::from(first[it]) + by_trying_all(rest, taken | 1 << it)).min().unwrap()
    }

    #[test]
    fn it_equals_trying_every_matching() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let width = random.usize(1..7);
            let height = random.usize(1..=width);
            let entry = |_| if random.u8(..4) == 0 { 1 << 23 } else { random.u32(..9) };
            let entries: Vec<u32> = (0..height * width).map(entry).collect();
            let rows: Vec<&[u32]> = entries.chunks(width).collect();
            assert_eq!(least_cost(&rows), by_trying_all(&rows, 0), "{rows:?}");
        }
    }
}
