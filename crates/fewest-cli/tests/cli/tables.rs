//! `fewest table` and `solve --table`.

use serde_json::json;

use crate::support::{SPACES, Scratch, copy_folder, root};

/// Asserts that a table answers for a sample of its states, with the plans of a search.
fn answers_as_a_search_does(scratch: &Scratch, rules: &str, goal: &str, table: &str) {
    let states = scratch.run(&format!("explore {rules} --list --json")).json_lines();
    let sample = states.iter().rev().step_by(states.len().div_ceil(25));
    scratch.write(
        "queries",
        sample.map(|line| format!("{}\n", json!({"from": line["state"]}))).collect::<String>(),
    );
    let solve = format!("solve {rules} {goal} --queries queries");
    let stored = scratch
        .run(&format!("{solve} --table {table} --stats"))
        .with_status(0)
        .telling(&["engine: table"]);
    assert_eq!(stored.out, scratch.out(&solve), "{rules}");
}

#[test]
fn tables_give_the_plans_that_searches_do() {
    let scratch = Scratch::with_spaces();
    scratch.write("tolls.few", "state n: 0..300\nmove up cost n % 3 { n += 1 }\nmove leap cost 4 { n = n * 2 }\ngoal n % 97 == 96\n");
    for rules in SPACES.into_iter().chain(["tolls.few"]) {
        let goal = if rules.contains("dslr") { "--to 77" } else { "" };
        let states = scratch.json(&format!("table {rules} {goal} -o table"))["states"].clone();
        assert_eq!(states, scratch.json(&format!("explore {rules}"))["states"]);
        answers_as_a_search_does(&scratch, rules, goal, "table");
    }
}

#[test]
fn the_pocket_cube_takes_two_bits_a_state() {
    let scratch = Scratch::new();
    assert_eq!(scratch.json("table examples/pocket-cube.few -o table")["states"], 3_674_160);
    assert!(scratch.read("table").len() < 1 << 20);
    let farthest = &scratch.json("explore examples/pocket-cube.few")["farthest"][0];
    let solve = format!("solve examples/pocket-cube.few --from {farthest}");
    assert_eq!(scratch.out(&format!("{solve} --table table")), scratch.out(&solve));
}

#[test]
fn what_a_table_lacks_is_searched_for() {
    let (scratch, rules) = (Scratch::new(), "examples/sliding-tiles.few --set width=2");
    scratch.out(&format!("table {rules} -o table"));
    for ends in
        ["--from [2,1,3,4,5,0]", "--from [2,1,3,4,5,0] --to [2,1,3,4,0,5]", "--to [1,2,3,4,0,5]"]
    {
        let [stored, searched] = ["--table table", ""]
            .map(|table| scratch.run(&format!("solve {rules} {ends} {table}")));
        assert_eq!((stored.status, stored.out), (searched.status, searched.out));
    }
}

#[test]
fn a_damaged_or_foreign_table_is_refused_by_name() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(5));
    scratch.out("table examples/pancake.few --set n=6 -o six");
    scratch.refuses("solve examples/pancake.few --set n=7 --table six", &["six", "n=6", "n=7"]);
    scratch.refuses("solve examples/hanoi.few --table six", &["six", "other rules"]);
    scratch.refuses("solve examples/hanoi.few --table absent", &["absent"]);
    for trial in 0..40 {
        let mut bytes = scratch.read("six");
        let place = if trial < 2 { 0 } else { rng.usize(0..bytes.len()) };
        if trial % 2 == 0 {
            bytes.truncate(place)
        } else {
            bytes[place] ^= 1 << rng.u8(0..8)
        }
        scratch.write("broken", bytes);
        scratch
            .refuses("solve examples/pancake.few --set n=6 --table broken", &["broken", "damaged"]);
    }
}

/// These files were written by the first release. Never write them again.
#[test]
fn version_1_files_still_open() {
    let scratch = Scratch::new();
    copy_folder(&root().join("crates/fewest-cli/tests/stored/v1"), &scratch.path(""));
    for name in ["digits", "parts", "records"] {
        answers_as_a_search_does(&scratch, &format!("{name}.few"), "", &format!("{name}.table"));
    }
    let before = scratch.read("checkpoint/fewest.states");
    assert_eq!(
        scratch.out("explore digits.few --work-dir checkpoint"),
        scratch.out("explore digits.few")
    );
    assert!(scratch.read("checkpoint/fewest.states").starts_with(&before));
}

/// That file was written by an earlier release too.
#[test]
fn pattern_databases_of_version_1_are_replaced() {
    let scratch = Scratch::new();
    copy_folder(&root().join("crates/fewest-cli/tests/stored/patterns-v1"), &scratch.path(""));
    let plan = scratch.out("solve discs.few --estimate derived --work-dir .");
    assert_eq!(plan, scratch.out("solve discs.few"));
    assert!(scratch.read("patterns-bcbf8b51").starts_with(b"FEWESTPD\x02"));
}
