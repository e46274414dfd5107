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
fn the_explanation_goes_to_standard_error() {
    let ended = Scratch::with_map("1/1234 3412").run("judge dslr map --explain").telling(&["2341"]);
    assert_eq!(ended.out, "LL\n");
}

#[test]
fn bad_input_is_refused_with_its_position() {
    Scratch::with_map("1/10000 1").refuses("judge dslr map", &["map:2", "10000"]);
    Scratch::with_map("2/1 2/3 four").refuses("judge dslr map", &["map:3", "four"]);
    Scratch::with_map("1 2/1 0/1 1 1/1 2 1").refuses("judge robot map", &["map:4", "guarantee"]);
    Scratch::with_map("2 2/2 1/1").refuses("judge distance map", &["map:"]);
    Scratch::with_map("1 2/1 1").refuses("judge distance map", &["count(map, 2) >= 1"]);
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

#[test]
fn the_statements_samples_pass() {
    for (problem, input, output) in [
        ("1194", "1 7/f0.F..1", "7"),
        ("1525", "1 0 3/4 2 5/7 8 6", "3"),
        ("1697", "5 17", "4"),
        ("1753", "5 6/1/5 1 1/1 2 2/1 3 3/2 3 4/2 4 5/3 4 6", "0/2/3/7/INF"),
        ("1963", "3/1033 8179/1373 8017/1033 1033", "6/7/0"),
        ("2178", "4 6/101111/101010/101011/111011", "15"),
        ("2206", "6 4/0100/1110/1000/0000/0111/0000", "15"),
        ("4179", "4 4/####/#JF#/#..#/#..#", "3"),
        ("4991", "7 5/......./.o...*./......./.*...*./......./0 0", "8"),
        ("6087", "7 8/......./......C/......*/*****.*/....*../....*../.C..*../.......", "3"),
        ("7562", "3/8/0 0/7 0/100/0 0/30 50/10/1 1/1 1", "5/28/0"),
        ("7569", "5 3 1/0 -1 0 0 0/-1 -1 0 1 1/0 0 0 1 1", "-1"),
        ("7576", "6 4/0 0 0 0 0 0/0 0 0 0 0 0/0 0 0 0 0 0/0 0 0 0 0 1", "8"),
        ("12851", "5 17", "4/2"),
        ("13460", "5 5/#####/#..B#/#.#.#/#RO.#/#####", "1"),
        ("13549", "5 17", "2"),
        ("13913", "5 17", "4/5 4 8 16 17"),
        ("14442", "6 4 2/0100/1110/1000/0000/0111/0000", "9"),
    ] {
        assert_eq!(judge(problem, input), output.replace('/', "\n") + "\n", "{problem}");
    }
}

#[test]
fn a_name_takes_inputs_that_the_statement_does_not() {
    for (name, number, input, output) in [
        ("dslr", "9019", "1/7 7", "\n"),
        ("robot", "1726", "1 3/0 1 0/1 1 1/1 3 1", "-1\n"),
        ("distance", "14940", "2 2/2 2/1 0", "0 0 \n1 0 \n"),
    ] {
        assert_eq!(judge(name, input), output);
        Scratch::with_map(input).refuses(&format!("judge {number} map"), &["guarantee"]);
        let scratch = Scratch::new();
        for seed in 0..10 {
            scratch.write("input", scratch.out(&format!("generate {name} --seed {seed}")));
            let [wide, strict] = [name, number].map(|it| scratch.out(&format!("judge {it} input")));
            assert_eq!(wide, strict);
        }
    }
}

#[test]
fn json_gives_the_plan_of_any_problem_that_has_one() {
    let case = Scratch::with_map("5 17").json("judge 1697 map");
    assert_eq!(case["plan"], json!(["back", "double", "double", "forward"]));
    let scratch = Scratch::with_map("");
    scratch
        .write("idle.few", "state x: 0..9; move m { x = 1 / x }; goal x == 5; output { print(7) }");
    assert_eq!(scratch.json("judge idle.few map")["status"], "complete");
}

#[test]
fn a_solution_that_is_named_after_its_problem_does_not_hide_it() {
    let scratch = Scratch::new();
    scratch.write("in", "5 17\n");
    for program in ["#!/bin/sh\necho 0\n", "\x7fELF\0"] {
        scratch.write("1697", program);
        assert_eq!(scratch.out("judge 1697 in"), "4\n");
    }
    scratch.write(
        "1697",
        "input a: 0..99, b: 0..99; state x: 0..99 = a; move up { x += 1 }; goal x == b",
    );
    assert_eq!(scratch.out("judge 1697 in"), "12\n");
}

#[test]
fn a_checker_that_is_misused_gives_the_verdict_fail() {
    let scratch = Scratch::new();
    scratch.write("in", "1 1 2\n");
    scratch.write("out", "D\n");
    scratch.run("check dslr in out").with_status(0);
    scratch.run("--json check dslr in").with_status(3);
    scratch.run("check dslr in out --set bogus=1").with_status(3).telling(&["bogus"]);
}

#[test]
fn a_file_that_is_named_like_a_built_in_problem_is_read_by_every_command() {
    let scratch = Scratch::new();
    scratch.write("in", "5 17\n");
    scratch.write("out", "12\n");
    for name in ["robot", "dslr", "1726", "distance"] {
        scratch.write(name, "input a: 0..99, b: 0..99; state x: 0..1; output { print(b - a) }");
        assert_eq!(scratch.out(&format!("judge {name} in")), "12\n");
        scratch.run(&format!("check {name} in out")).with_status(0);
    }
}

#[test]
fn any_cheapest_plan_is_accepted() {
    let scratch = Scratch::awkward();
    scratch.write("prefix.in", "2\n1\n1\n");
    scratch.write("prefix.out", "0 1 1\n0 1 1\n");
    for name in ["backwards", "free-moves", "prefix"] {
        scratch.run(&format!("check {name}.few {name}.in {name}.out")).with_status(0);
    }
}

#[test]
fn a_written_estimate_is_not_relied_on() {
    let scratch = Scratch::awkward();
    for (name, text) in [("in", ""), ("right", "2\n"), ("wrong", "5\n")] {
        scratch.write(name, text);
    }
    assert_eq!(scratch.out("judge overestimate.few in"), "2\n");
    scratch.run("check overestimate.few in right").with_status(0);
    scratch.run("check overestimate.few in wrong").with_status(1);
}

#[test]
fn a_checker_that_gives_up_fails_and_stress_skips_the_input() {
    let scratch = Scratch::new();
    let rules = "state at: [0..20; 2]; move go(i in 0..2) { at[i] += 1 }; goal at == [19, 19]
        output { print(sum(path(at[0]))) }";
    scratch.write("sum.few", rules);
    scratch.write("in", "");
    scratch.write("out", "-1\n");
    scratch.run("check sum.few in out").with_status(3).telling(&["FAIL", "too many"]);
    let ended = scratch.run("stress sum.few --time 100ms --time-limit 60 -- cat out");
    assert_eq!(ended.with_status(3).out, "");
}
