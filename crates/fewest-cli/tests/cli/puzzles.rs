//! `fewest solve` and `fewest explore`.

use serde_json::json;

use crate::support::{SPACES, Scratch};

#[test]
fn solve_gives_the_plan_and_its_ends() {
    let expected = json!({"status": "found", "cost": 2, "plan": ["L", "L"], "start": {"n": 1234}, "end": {"n": 3412}, "ways": "2"});
    assert_eq!(
        Scratch::new().json("solve examples/dslr.few --from 1234 --to n=3412 --count"),
        expected
    );
}

#[test]
fn explore_gives_the_counts_and_the_farthest() {
    let expected = json!({
        "status": "complete", "states": 6, "eccentricity": 3, "distances": [0, 1, 2, 3],
        "counts": [1, 2, 2, 1], "farthest": [{"stack": [0, 2, 1]}],
    });
    assert_eq!(Scratch::new().json("explore examples/pancake.few --set n=3"), expected);
}

#[test]
fn engines_and_threads_print_the_same_bytes() {
    let scratch = Scratch::with_spaces();
    for space in &SPACES[2..] {
        let [first, others @ ..] =
            ["--engine interpreter", "--engine compiled --threads 1", "--threads 3"]
                .map(|options| scratch.out(&format!("explore {space} --list {options}")));
        assert!(others.iter().all(|other| *other == first) && !first.is_empty(), "{space}");
    }
}

#[test]
fn a_limit_is_never_no_solution() {
    let scratch = Scratch::new();
    let puzzle = "examples/sliding-tiles.few --set height=4 --set width=4 --from [0,12,9,13,15,11,10,14,3,7,2,5,4,8,6,1]";
    for (limit, reason) in [
        ("--max-cost 5", "max-cost"),
        ("--max-states 1000", "max-states"),
        ("--time 50ms", "time"),
        ("--memory 2M", "memory"),
    ] {
        // With an estimate, IDA* needs hardly any memory.
        let solve = if reason == "memory" { "solve --estimate none" } else { "solve" };
        for (command, proved) in [(solve, "lower_bound"), ("explore", "counts")] {
            let stopped =
                scratch.run(&format!("{command} {puzzle} {limit} --json")).with_status(3).json();
            assert_eq!(
                (&stopped["status"], &stopped["reason"]),
                (&json!("stopped"), &json!(reason))
            );
            assert!(!stopped[proved].is_null());
        }
    }
    scratch
        .run("solve examples/sliding-tiles.few --set width=2 --from [2,1,3,4,5,0]")
        .with_status(1);
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_what_is_proved() {
    let scratch = Scratch::new();
    let mut running =
        scratch.start("explore examples/pancake.few --set n=12 --json --work-dir work");
    crate::support::wait_until(|| {
        scratch.path("work/fewest.states").metadata().is_ok_and(|file| file.len() > 10_000)
    });
    running.signal("INT");
    let stopped = running.wait().with_status(3).json();
    assert_eq!(stopped["reason"], "interrupted");
    assert_eq!(stopped["counts"].as_array().unwrap()[..3], [1, 11, 110]);
}

#[test]
fn every_command_s_help_opens_with_an_example() {
    let scratch = Scratch::new();
    for command in [
        "",
        "field",
        "route",
        "drive",
        "solve",
        "explore",
        "table",
        "judge",
        "check",
        "completions",
    ] {
        assert!(scratch.out(&format!("{command} --help")).starts_with("Example: "), "{command}");
    }
    assert!(scratch.out("completions bash").contains("--cut-corners"));
}

#[test]
fn advice_names_the_flag() {
    let scratch = Scratch::new();
    scratch.write("open.few", "param top\nstate n: 0..top\nmove up { n += 1 }\n");
    scratch.refuses("solve open.few", &["`--set top=VALUE`"]);
    scratch.refuses("solve open.few --set top=3", &["open.few: there is no goal", "`--to`"]);
    scratch.refuses("table open.few --set top=3 -o table", &["`--to`"]);
}

#[test]
fn the_encoding_holds_for_rules_and_their_values() {
    let scratch = Scratch::new();
    scratch.write(
        "sign.few",
        b"param row\nstate n: 0..2\nmove up { n += 1 }\ngoal row[0][n] == '\xe9'\n",
    );
    scratch.write("row", b".\xe9\n");
    let line = "solve sign.few --set row=@row";
    scratch.refuses(line, &["sign.few:4", "--encoding"]);
    assert_eq!(scratch.json(&format!("{line} --encoding windows-1252"))["cost"], 1);
}

#[test]
fn an_answer_says_that_it_rests_on_the_file_s_estimate() {
    let scratch = Scratch::new();
    scratch.write(
        "line.few",
        "state x: 0..9; move a { x += 1 }; move b { x += 2 }; goal x == 3; estimate (4 - x) / 2",
    );
    let answer =
        scratch.run("solve line.few --json").telling(&["rests on the file's estimate"]).json();
    assert_eq!((&answer["cost"], &answer["assumes"]), (&2.into(), &"estimate".into()));
    let all = scratch.run("solve line.few --json --all --count").json_lines();
    let brief: Vec<_> =
        all.iter().map(|it| format!("{} {} {}", it["plan"], it["ways"], it["assumes"])).collect();
    assert_eq!(brief, [r#"["a","b"] "2" "estimate""#, r#"["b","a"] "2" "estimate""#]);
    let elsewhere =
        scratch.run("solve line.few --json --to 8").telling(&["not used with `--to`"]).json();
    assert!(elsewhere.get("assumes").is_none());
    assert!(scratch.json("solve line.few --estimate none").get("assumes").is_none());
    assert_eq!(scratch.json("explore line.few --verify")["verified"], true);
    assert_eq!(scratch.run("solve line.few --all --from 4").with_status(1).out, "no solution\n");
    scratch.refuses(
        "solve line.few --after a,c",
        &["move 2, `c`, is unknown", "these moves apply there: a, b"],
    );
}

#[test]
fn a_collection_goes_on_past_a_broken_level() {
    let scratch = Scratch::new();
    let levels = "; Easy\n; by nobody\n\n#####\n#@$.#\n#####\n\n; No man\n####\n#$.#\n####\n\n#####\n#@.$#\n#####\n";
    for text in [levels.to_owned(), format!("\u{feff}{}", levels.replace('\n', "\r\n"))] {
        scratch.write("levels", text);
        let ended = scratch.run("solve examples/sokoban.few --each level=@levels");
        let out = ended.with_status(2).telling(&["level No man: levels:9"]).out;
        let lines: Vec<&str> = out.lines().collect();
        assert_eq!([lines[0], lines[2]], ["Easy: 1 move, cost 1: R", "3: no solution"]);
        assert!(lines[1].starts_with("No man: error: levels:9: "), "{out}");
    }
    scratch.write("sizes", "2\n; three\n3\n");
    let ended =
        scratch.run("solve examples/hanoi.few --each discs=@lines:sizes --max-cost 3 --json");
    let answers = ended.with_status(3).json_lines();
    assert_eq!((&answers[0]["cost"], &answers[1]["title"]), (&3.into(), &"three".into()));
    scratch.refuses("solve examples/hanoi.few --each disks=@lines:sizes", &["discs"]);
    scratch.refuses("solve examples/hanoi.few --each discs=sizes", &["@lines:FILE"]);
}

#[test]
fn a_batch_may_list_only_starts() {
    let scratch = Scratch::new();
    scratch.write("up.few", "state x: 0..9; move up { x += 1 }; goal x == 4");
    for text in ["2\n3\n4\n", "from\n2\nx=3\n{\"from\": 4}"] {
        scratch.write("starts", text);
        let out = scratch.run("solve up.few --queries starts").with_status(0).out;
        assert_eq!(out, "2 moves: up, up\n1 move: up\n0 moves\n");
    }
    scratch.write("starts", "1 3\n2\n");
    scratch.refuses("solve up.few --queries starts", &["starts:2", "FROM TO"]);
}
