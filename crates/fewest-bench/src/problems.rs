//! The built-in problems from their rules files, as whole processes on hard inputs of the largest size.

use std::path::Path;

use fastrand::Rng;

use crate::judge::dslr_pairs;
use crate::process::Folder;
use crate::timing::{ROW, heading, race, row, summarise};

/// Rows that are `common` but for one cell in `rarity`, and for `marks`.
fn grid(
    side: usize,
    [common, rare]: [&str; 2],
    rarity: u32,
    marks: &[(usize, usize, &str)],
) -> String {
    let mut rng = Rng::with_seed(9);
    let mut cells: Vec<Vec<&str>> = (0..side)
        .map(|_| (0..side).map(|_| if rng.u32(..rarity) == 0 { rare } else { common }).collect())
        .collect();
    for &(row, col, mark) in marks {
        cells[row][col] = mark;
    }
    cells.iter().map(|row| row.concat().trim_end().to_owned() + "\n").collect()
}

/// Each problem's number, what its input is, and that input.
fn inputs() -> Vec<(&'static str, &'static str, String)> {
    let mut rng = Rng::with_seed(10);
    let corners = |side: usize, mark| {
        [(0, 0, mark), (0, 1, mark), (side - 1, side - 2, mark), (side - 1, side - 1, mark)]
    };
    let keys = ["a", "b", "c", "d", "e", "f", "0"]
        .into_iter()
        .enumerate()
        .map(|(place, key)| (3 * place, 20 - 3 * place, key));
    let keys: Vec<_> = keys.chain([(49, 49, "1"), (49, 48, "#"), (48, 49, "#")]).collect();
    let rim = (0..1000).flat_map(|at| [(0, at, "#"), (999, at, "#"), (at, 0, "#"), (at, 999, "#")]);
    let walled: Vec<_> =
        rim.chain([(1, 1, "J"), (1, 2, "."), (2, 1, "."), (998, 998, "F")]).collect();
    let edges: String = (0..300_000)
        .map(|_| {
            // The statement allows no loop.
            let from = rng.u32(0..20_000);
            let to = (from + rng.u32(1..20_000)) % 20_000;
            format!("{} {} {}\n", from + 1, to + 1, rng.u32(1..=10))
        })
        .collect();
    let room = |shift: usize| {
        let dirt = (0..10).map(|place| (2 * place + 1, (7 * place + shift) % 20, "*"));
        "20 20\n".to_owned()
            + &grid(20, [".", "x"], 30, &dirt.chain([(0, 0, "o")]).collect::<Vec<_>>())
    };
    let layer = |first| grid(100, ["0 ", "-1 "], 10, &[(0, 0, first), (0, 1, "0 ")]);
    let marbles = "10 10\n##########\n#R#...##B#\n#...#.##.#\n#####.##.#\n#......#.#\n#.######.#\n#.#....#.#\n#.#.#.#..#\n#...#.O#.#\n##########\n";
    vec![
        (
            "1194",
            "50×50, every key, no way out",
            "50 50\n".to_owned() + &grid(50, [".", "#"], 20, &keys),
        ),
        ("1525", "no solution", "2 1 3\n4 5 6\n7 8 0\n".into()),
        ("1697", "100,000 steps back", "100000 0\n".into()),
        (
            "1726",
            "100×100",
            format!(
                "100 100\n{}1 1 1\n100 100 2\n",
                grid(100, ["0 ", "1 "], 8, &corners(100, "0 "))
            ),
        ),
        ("1753", "300,000 edges", format!("20000 300000\n1\n{edges}")),
        ("1963", "100 far pairs", "100\n".to_owned() + &"2441 9199\n".repeat(100)),
        ("2178", "100×100", "100 100\n".to_owned() + &grid(100, ["1", "0"], 8, &corners(100, "1"))),
        (
            "2206",
            "1000×1000",
            "1000 1000\n".to_owned() + &grid(1000, ["0", "1"], 8, &corners(1000, "0")),
        ),
        (
            "4179",
            "1000×1000, walled in",
            "1000 1000\n".to_owned() + &grid(1000, [".", "#"], 10, &walled),
        ),
        ("4991", "20 rooms of 20×20", (0..20).map(room).collect::<String>() + "0 0\n"),
        (
            "6087",
            "100×100",
            "100 100\n".to_owned()
                + &grid(
                    100,
                    [".", "*"],
                    6,
                    &[(0, 0, "C"), (0, 1, "."), (99, 98, "."), (99, 99, "C")],
                ),
        ),
        ("7562", "100 boards of 300", "100\n".to_owned() + &"300\n0 0\n299 299\n".repeat(100)),
        (
            "7569",
            "100×100×100",
            "100 100 100\n".to_owned() + &layer("1 ") + &layer("0 ").repeat(99),
        ),
        (
            "7576",
            "1000×1000, one ripe",
            "1000 1000\n".to_owned()
                + &grid(1000, ["0 ", "-1 "], 10, &[(0, 0, "1 "), (0, 1, "0 ")]),
        ),
        (
            "7576",
            "1000×1000, half ripe",
            "1000 1000\n".to_owned() + &grid(1000, ["0 ", "1 "], 2, &[]),
        ),
        ("9019", "10,000 pairs", dslr_pairs()),
        ("12851", "100,000 steps back", "100000 0\n".into()),
        ("13460", "10×10", marbles.into()),
        ("13549", "100,000 steps back", "100000 0\n".into()),
        ("13913", "100,000 steps back", "100000 0\n".into()),
        (
            "14442",
            "1000×1000, 10 walls",
            "1000 1000 10\n".to_owned() + &grid(1000, ["0", "1"], 8, &corners(1000, "0")),
        ),
        (
            "14940",
            "1000×1000",
            "1000 1000\n".to_owned() + &grid(1000, ["1 ", "0 "], 5, &[(500, 500, "2 ")]),
        ),
    ]
}

pub fn run(_: &Path) {
    heading("Built-in problems from their rules, whole process", &ROW);
    let folder = Folder::new();
    let mut ratios = Vec::new();
    for (number, work, input) in inputs() {
        folder.write("input", &input);
        folder.run(&format!("fewest judge {number} --source"), "rules.few");
        let mut ours = || folder.run("fewest judge rules.few --threads 1", "ours");
        let times =
            race([&mut || folder.run(&format!("baseline problem {number}"), "theirs"), &mut ours]);
        assert!(folder.read("ours") == folder.read("theirs"), "{number} differs");
        row(&format!("{number}, {work}"), times);
        ratios.extend((times[0] > 0.05).then_some(times[0] / times[1]));
        if number == "9019" {
            let mut tuned = || folder.run("fewest judge dslr --threads 1", "theirs");
            row("The same, against the tuned `judge dslr`", race([&mut tuned, &mut ours]));
        }
    }
    print!("\nWhere the baseline takes over 50 ms:");
    summarise(&ratios);
}
