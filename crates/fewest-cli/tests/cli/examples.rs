//! The example rules, on boards as people write them.

use serde_json::Value;

use crate::support::Scratch;

/// Solves an example with its parameter `name` from a file, in which `/` ends a line.
fn line(scratch: &Scratch, example: &str, name: &str, rows: &str) -> String {
    scratch.write("board", rows.replace('/', "\n"));
    format!("solve examples/{example}.few --set {name}=@board")
}

#[test]
fn rush_hour_takes_the_usual_notation() {
    let scratch = Scratch::new();
    let hardest = "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM";
    let typed = scratch.json(&format!("solve examples/rush-hour.few --set board={hardest}"));
    assert_eq!(typed["cost"], 60);
    for (rows, cost) in [
        (hardest, 60.into()),
        ("IBB#../I..LDD/JAAL../J.KEEM/FFK..M/GGHHHM", 60.into()),
        ("..../AA#./....", Value::Null),
        ("oooo/AAox/oooo", Value::Null),
        ("...Q/AA.Q/..../....", 2.into()),
        ("AA.O/XX.O/..../....", 2.into()),
    ] {
        assert_eq!(
            scratch.json(&line(&scratch, "rush-hour", "board", rows))["cost"],
            cost,
            "{rows}"
        );
    }
}

#[test]
fn a_micromouse_keeps_to_the_walls_between_cells() {
    let scratch = Scratch::new();
    for (rows, cost) in [
        ("o---o---o---o/|       | G |/o   o   o   o/| S |       |/o---o---o---o", 5),
        ("+--+--+--+/|        |/+  +  +  +/|  |  |  |/+  +--+  +/|        |/+--+--+--+", 4),
        ("+-+-+/|S|G|/+ + +/|   |/+-+-+", 3),
    ] {
        assert_eq!(scratch.json(&line(&scratch, "micromouse", "maze", rows))["cost"], cost);
        scratch.refuses("route board --from 1,1 --to 3,1", &["board:1", "micromouse", "--wall"]);
    }
    assert_eq!(scratch.json("route board --wall=+-|")["cost"], 6);
    for rows in [" _ _\n|S|G|\n|_ _|", "┌─┬─┐\n│S│G│\n└───┘", "Level 1\n-----\n|S|G|\n-----"]
    {
        scratch.write("board", rows);
        scratch.refuses("route board", &["drawn as lines"]);
    }
}

#[test]
fn a_board_that_the_rules_would_misread_is_refused() {
    let scratch = Scratch::new();
    for (example, name, rows) in [
        ("rush-hour", "board", "..../AA*./...."),
        ("rush-hour", "board", "..B./AA../..B."),
        ("rush-hour", "board", "..../AA.B/...."),
        ("rush-hour", "board", "..../BB../...."),
        ("rush-hour", "board", "AA...."),
        ("micromouse", "maze", "o---o---o/| S | G |/o---o--o"),
        ("keys-and-doors", "grid", "0.G.1"),
        ("keys-and-doors", "grid", "0.*.1"),
        ("mirrors", "grid", "C.#.C"),
        ("marbles", "grid", "######/#BRxO#/######"),
        ("robot", "from=[0,0,1] --set to=[0,2,1] --set floor", "..."),
    ] {
        scratch.refuses(&line(&scratch, example, name, rows), &["does not hold"]);
    }
}
