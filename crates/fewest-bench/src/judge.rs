//! The judge's problems, as whole processes that read and write files.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;

use crate::process::Folder;
use crate::timing::{ROW, heading, race, row};

pub fn run(_: &Path) {
    heading("The judge's problems, whole process", &ROW);
    compare("dslr", "10,000 random pairs", &dslr_pairs());
    let mut rng = Rng::with_seed(6);
    let mut grid = String::from("1000 1000\n");
    for index in 0..1_000_000 {
        grid.push(if index == 500_500 {
            '2'
        } else if rng.u32(0..5) == 0 {
            '0'
        } else {
            '1'
        });
        grid.push(if index % 1000 == 999 { '\n' } else { ' ' });
    }
    compare("distance", "1000×1000, 20% walls", &grid);
}

/// The judge's input for 10,000 seeded pairs.
pub fn dslr_pairs() -> String {
    let (mut rng, mut pairs) = (Rng::with_seed(5), String::from("10000\n"));
    for _ in 0..10_000 {
        // The statement promises that the two differ.
        let from = rng.u32(0..10_000);
        writeln!(pairs, "{from} {}", (from + rng.u32(1..10_000)) % 10_000).unwrap();
    }
    pairs
}

fn compare(problem: &str, work: &str, text: &str) {
    let folder = Folder::new();
    folder.write("input", text);
    let times = race([&mut || folder.run(&format!("baseline {problem}"), "theirs"), &mut || {
        folder.run(&format!("fewest judge {problem} --threads 1"), "ours")
    }]);
    assert!(folder.read("theirs") == folder.read("ours"), "judge {problem} differs");
    row(&format!("`judge {problem}`, {work}"), times);
}
