//! Rules files, as whole processes: reading, compiling and searching.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;
use fewest::rules::Rules;
use serde_json::Value;

use crate::process::Folder;
use crate::timing::{ROW, consume, heading, race, row};

pub fn run(data: &Path) {
    heading("Rules files, whole process", &ROW);
    let folder = Folder::new();
    let puzzles = [
        ("pancake", "--set n=10"),
        ("pocket-cube", ""),
        ("hanoi", "--set discs=12"),
        ("sliding-tiles", "--set height=2 --set width=5"),
    ];
    for (puzzle, options) in puzzles {
        let explore = format!("explore {puzzle}.few {options}");
        let times =
            race([&mut || folder.run(&format!("baseline {puzzle}"), "theirs"), &mut || {
                folder.run(&format!("fewest {explore} --json --threads 1"), "ours")
            }]);
        let ours: Value = serde_json::from_str(&folder.read("ours")).unwrap();
        assert_eq!(ours["states"].to_string(), folder.read("theirs").trim());
        row(&format!("`{}`", explore.trim()), times);
    }

    let pairs = dslr_pairs();
    folder.write("input", &pairs);
    folder.write("queries", pairs.split_once('\n').unwrap().1);
    let times = race([&mut || folder.run("baseline dslr", "theirs"), &mut || {
        folder.run("fewest solve dslr.few --queries queries --threads 1", "ours")
    }]);
    let words = folder.read("ours").replace(|letter| !"DSLR\n".contains(letter), "");
    assert!(words == folder.read("theirs"), "dslr.few differs");
    row("`solve dslr.few`, 10,000 queries", times);

    let line = "state x: 0..1 << 40 = 1 << 39; move back { x -= 1 }; move on { x += 1 }";
    folder.write("line.few", &format!("{line}; goal x == (1 << 39) + 2_000_000"));
    folder.write("input", "");
    let times = race([&mut || folder.run("baseline line", "theirs"), &mut || {
        folder.run("fewest judge line.few --threads 1", "ours")
    }]);
    assert_eq!(folder.read("ours"), folder.read("theirs"));
    row("4 million states in a line, of 2⁴⁰ that are declared", times);

    let on = |threads| {
        folder.run(&format!("fewest explore pancake.few --set n=11 --threads {threads}"), threads)
    };
    let times = race([&mut || on("1"), &mut || on("2")]);
    assert_eq!(folder.read("1"), folder.read("2"));
    row("11 pancakes on 2 threads, against 1", times);
    rush_hour(data);
}

/// Loads and solves one board after another in this process, as a loop in Python does.
fn rush_hour(data: &Path) {
    let read = |name| std::fs::read_to_string(data.join("puzzles").join(name));
    let (Ok(text), Ok(boards)) = (read("rush.few"), read("rush-random.txt")) else { return };
    let solve = |board| Rules::builder(&text).set("board", board).build().unwrap().solve().run();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let all = || boards.lines().for_each(|board| consume(solve(board).unwrap()));
    let [seconds] = race([&mut || one_thread.install(all)]);
    println!("\n{} Rush Hour boards, one after another: {seconds:.2} s.", boards.lines().count());
}

/// The judge's input for 10,000 seeded pairs.
fn dslr_pairs() -> String {
    let (mut rng, mut pairs) = (Rng::with_seed(5), String::from("10000\n"));
    for _ in 0..10_000 {
        // The statement promises that the two differ.
        let from = rng.u32(0..10_000);
        writeln!(pairs, "{from} {}", (from + rng.u32(1..10_000)) % 10_000).unwrap();
    }
    pairs
}
