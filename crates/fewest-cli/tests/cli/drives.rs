//! `fewest drive`.

use serde_json::json;

use crate::support::Scratch;

#[test]
fn the_table_knows_the_heading() {
    let scratch = Scratch::with_map("S.G");
    scratch.out("drive map --to 0,2 --stride 1 -o table.npy");
    let bytes = scratch.read("table.npy");
    assert!(String::from_utf8_lossy(&bytes).contains("(1, 3, 4"));
    let costs: Vec<i32> = bytes[bytes.len() - 48..]
        .as_chunks()
        .0
        .iter()
        .map(|&cost| i32::from_le_bytes(cost))
        .collect();
    assert_eq!(costs, [3, 2, 3, 4, 2, 1, 2, 3, 0, 0, 0, 0]);
    for (heading, cost) in ["N", "east", "s", "W"].into_iter().zip(costs) {
        assert_eq!(
            scratch.json(&format!("drive map --from 0,0,{heading} --stride 1"))["cost"],
            cost
        );
    }
}

#[test]
fn a_plan_gives_its_commands_and_poses() {
    let expected = json!({
        "status": "found", "cost": 4, "plan": ["right", "go 3", "right", "go 1"],
        "poses": [[0, 0, "N"], [0, 0, "E"], [0, 3, "E"], [0, 3, "S"], [1, 3, "S"]],
    });
    assert_eq!(Scratch::with_map("..../###.").json("drive map --from 0,0,N --to 1,3,S"), expected);
}

#[test]
fn strides_and_the_three_costs_add_up() {
    let scratch = Scratch::with_map("S......./#######G");
    let cost =
        |options: &str| scratch.json(&format!("drive map {options}"))["cost"].as_f64().unwrap();
    assert_eq!(cost(""), 5.0);
    assert_eq!(cost("--stride any"), 3.0);
    assert_eq!(cost("--stride 4 --go-cost 100 --cell-cost 0.25 --turn-cost 10"), 312.0);
    scratch.refuses("drive map --stride 0", &["--stride"]);
    scratch.refuses("drive map --turn-cost -1", &["--turn-cost"]);
}

#[test]
fn a_batch_prints_a_cost_a_line() {
    let scratch = Scratch::with_map("..#.");
    scratch.write("queries", "0 0 E 0 1 W\n0 0 E 0 3 E\n");
    assert_eq!(scratch.out("drive map --queries queries"), "3\n-1\n");
    scratch.run("drive map --from 0,0 --to 0,3").with_status(1);
}

#[test]
fn a_whole_cost_beyond_floats_is_exact() {
    let scratch = Scratch::with_map("S..G");
    for options in ["", "--reverse-cost 2", "--footprint 1x1", "--headings 8 --turn-cost 2"] {
        let line = format!("drive map --go-cost 9007199254740995 {options}");
        assert_eq!(scratch.json(&line)["cost"], (1u64 << 53) + 3, "{options}");
    }
}
