//! Puzzles whose pieces block, push and slide, and plans that are found within a time limit.

use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::baseline::sokoban::fewest_pushes;
use crate::process::Folder;
use crate::timing::{ROW, heading, race, row};

/// The time for each level of Microban.
const LEVEL_SECONDS: u64 = 2;

/// The JSON lines of `fewest solve` on one thread.
fn solve(folder: &Folder, arguments: &str) -> Vec<Value> {
    folder.start(&format!("fewest solve {arguments} --threads 1 --json"), "ours").wait_for_stop();
    folder.read("ours").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn run(data: &Path) {
    let folder = Folder::new();
    for entry in fs::read_dir(data.join("puzzles")).unwrap().flatten() {
        fs::write(
            folder.path(&entry.file_name().to_string_lossy()),
            fs::read(entry.path()).unwrap(),
        )
        .unwrap();
    }
    sokoban(&folder);

    heading("Other pieces, whole process", &["Puzzle", "Moves", "Seconds"]);
    let atomix = |level: &str, moves| {
        let files = format!(
            "--set field=@atomix-{level}.field.json --set molecule=@atomix-{level}.molecule.json"
        );
        (format!("Atomix {level}"), format!("atomix.few {files}"), moves)
    };
    let others = [
        ("Klotski", "klotski", 116),
        ("Logistics", "logistics", 36),
        ("Gripper", "gripper", 59),
        ("Peg solitaire", "pegs", 31),
    ];
    let others = others.map(|(name, file, moves)| (name.into(), format!("{file}.few"), moves));
    for (name, rules, moves) in
        [atomix("03", 16), atomix("06", 13), atomix("11", 14)].into_iter().chain(others)
    {
        let [seconds] = race([&mut || assert_eq!(solve(&folder, &rules)[0]["cost"], moves)]);
        println!("| {name} | {moves} | {seconds:.2} |");
    }

    heading(
        "The 24-puzzle, 10 seconds a board",
        &["Board", "Least", "Lower bound", "Plan", "Ratio"],
    );
    for line in folder.read("korf24.txt").lines() {
        let numbers: Vec<&str> = line.split(' ').collect();
        let answer = &solve(
            &folder,
            &format!("tiles.few --set n=5 --from [{}] --time 10", numbers[2..].join(",")),
        )[0];
        let least: u64 = numbers[1].parse().unwrap();
        let [bound, plan] = [&answer["lower_bound"], &answer["best"]["cost"]]
            .map(|it| it.as_u64().or(answer["cost"].as_u64()).unwrap());
        assert!((bound..=plan).contains(&least));
        println!(
            "| {} | {least} | {bound} | {plan} | {:.2} |",
            numbers[0],
            plan as f64 / least as f64
        );
    }
}

fn sokoban(folder: &Folder) {
    heading("Sokoban by fewest pushes", &ROW);
    let level = folder.read("xsokoban1.xsb");
    let mut theirs = || assert_eq!(fewest_pushes(&level, Duration::MAX), Some(97));
    let mut ours = || {
        assert_eq!(
            solve(folder, "sokoban.few --set walk=0 --set level=@xsokoban1.xsb")[0]["cost"],
            97
        )
    };
    row("XSokoban 1", race([&mut theirs, &mut ours]));

    let text = folder.read("microban.sok");
    let levels = text.split("\n\n").filter(|paragraph| paragraph.contains('#'));
    let theirs: Vec<_> =
        levels.map(|level| fewest_pushes(level, Duration::from_secs(LEVEL_SECONDS))).collect();
    let ours = solve(
        folder,
        &format!("sokoban.few --set walk=0 --each level=@microban.sok --time {LEVEL_SECONDS}"),
    );
    let ours: Vec<_> =
        ours.iter().map(|answer| answer["cost"].as_i64().map(|it| it as i32)).collect();
    assert!(theirs.iter().zip(&ours).all(|pair| pair.0.zip(*pair.1).is_none_or(|(a, b)| a == b)));
    let [theirs, solved] = [&theirs, &ours].map(|all| all.iter().flatten().count());
    println!(
        "\nOf Microban's {} levels, the baseline solves {theirs} and fewest {solved}.",
        ours.len()
    );
}
