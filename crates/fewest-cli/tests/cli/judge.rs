//! `fewest judge`, and the rules files that state the same problems.

use fastrand::Rng;
use serde_json::json;

use crate::support::Scratch;

#[track_caller]
fn judge(problem: &str, input: &str) -> String {
    Scratch::with_map(input).out(&format!("judge {problem} map"))
}

#[test]
fn the_formats_are_exact() {
    assert_eq!(judge("dslr", "4/1234 3412/7 7/0 9999/1 16"), "LL\n\nS\nDDDD\n");
    assert_eq!(judge("robot", "1 5/0 0 0 0 0/1 1 1/1 5 2"), "4\n");
    assert_eq!(judge("robot", "1 3/0 1 0/1 1 1/1 3 1"), "-1\n");
    assert_eq!(judge("distance", "2 4/2 1 0 1/1 1 0 1"), "0 1 0 -1 \n1 2 0 -1 \n");
}

#[test]
fn the_working_goes_to_standard_error() {
    let ended = Scratch::with_map("1/1234 3412").run("judge dslr map --explain").telling(&["2341"]);
    assert_eq!(ended.out, "LL\n");
}

#[test]
fn bad_input_is_refused_with_its_place() {
    Scratch::with_map("1/10000 1").refuses("judge dslr map", &["map:2", "10000"]);
    Scratch::with_map("2/1 2/3 four").refuses("judge dslr map", &["map:3", "four"]);
    Scratch::with_map("1 2/1 0/1 1 1/1 2 1").refuses("judge robot map", &["map:3", "wall"]);
    Scratch::with_map("2 2/2 1/1").refuses("judge distance map", &["map:"]);
    Scratch::with_map("1 2/1 1").refuses("judge distance map", &["no target"]);
}

#[test]
fn dslr_rules_agree_with_the_judge() {
    let mut rng = Rng::with_seed(3);
    let pairs: String =
        (0..500).map(|_| format!("{} {}\n", rng.u32(0..10_000), rng.u32(0..10_000))).collect();
    let (scratch, words) = (Scratch::with_map(&pairs), judge("dslr", &format!("500\n{pairs}")));
    // A limit keeps the batch off the move table, which the judge uses too.
    for options in ["", "--max-cost 99"] {
        let answers = scratch
            .run(&format!("solve examples/dslr.few --queries map --json {options}"))
            .json_lines();
        let word = |answer: &serde_json::Value| {
            answer["plan"]
                .as_array()
                .unwrap()
                .iter()
                .map(|name| name.as_str().unwrap())
                .collect::<String>()
                + "\n"
        };
        assert_eq!(answers.iter().map(word).collect::<String>(), words);
    }
}

#[test]
fn robot_rules_agree_with_the_judge() {
    let (mut rng, scratch) = (Rng::with_seed(4), Scratch::new());
    for _ in 0..40 {
        let (rows, cols) = (rng.usize(1..24), rng.usize(1..24));
        let mut floor: Vec<Vec<u8>> =
            (0..rows).map(|_| (0..cols).map(|_| u8::from(rng.u8(0..10) < 3)).collect()).collect();
        let [from, to] =
            [(); 2].map(|()| [rng.usize(0..rows), rng.usize(0..cols), rng.usize(0..4)]);
        (floor[from[0]][from[1]], floor[to[0]][to[1]]) = (0, 0);
        let cells: String = floor.concat().iter().map(|cell| format!("{cell} ")).collect();
        let pose = |[row, col, heading]: [usize; 3]| {
            format!("{} {} {}", row + 1, col + 1, [4, 1, 3, 2][heading])
        };
        scratch.write("input", format!("{rows} {cols}\n{cells}\n{}\n{}\n", pose(from), pose(to)));
        let line = format!(
            "solve examples/robot.few --set floor={} --set from={} --set to={}",
            json!(floor),
            json!(from),
            json!(to)
        );
        let cost = scratch.json(&line)["cost"].as_i64().unwrap_or(-1);
        assert_eq!(scratch.out("judge robot input"), format!("{cost}\n"));
    }
}
