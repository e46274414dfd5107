//! The judge's problems, as whole processes that read and write files.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use fastrand::Rng;

use crate::timing::{fewest_program, heading, race, run_process, this_program};

pub fn run(_: &Path) {
    heading(
        "The judge's problems, whole process",
        &["Work", "Baseline, ms", "fewest", "Ratio", "Goal"],
    );
    compare("dslr", "10,000 random pairs", &dslr_pairs(), "40×");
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
    compare("distance", "1000×1000, 20% walls", &grid, "6×");
}

/// The judge's input for 10,000 seeded pairs.
pub fn dslr_pairs() -> String {
    let (mut rng, mut pairs) = (Rng::with_seed(5), String::from("10000\n"));
    (0..10_000)
        .for_each(|_| writeln!(pairs, "{} {}", rng.u32(0..10_000), rng.u32(0..10_000)).unwrap());
    pairs
}

fn compare(problem: &str, work: &str, text: &str, goal: &str) {
    let folder = tempfile::tempdir().unwrap();
    let [input, theirs, ours] = ["input", "theirs", "ours"].map(|name| folder.path().join(name));
    fs::write(&input, text).unwrap();
    let mut baseline =
        || run_process(&this_program(), &["baseline", problem], Some(&input), &theirs);
    let mut fewest = || {
        run_process(&fewest_program(), &["judge", problem, "--threads", "1"], Some(&input), &ours)
    };
    baseline();
    fewest();
    assert!(fs::read(&theirs).unwrap() == fs::read(&ours).unwrap(), "judge {problem} differs");
    let [theirs, ours] = race([&mut baseline, &mut fewest]).map(|seconds| seconds * 1e3);
    println!(
        "| `judge {problem}`, {work} | {theirs:.1} | {ours:.1} | {:.1}× | {goal} |",
        theirs / ours
    );
}
