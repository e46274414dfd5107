//! The names of moves, playing them first, and distances to the goal.

use fewest::rules::{Rules, State};

use super::{assert_says, solved, told};

fn after(text: &str, moves: &str) -> String {
    told(&Rules::parse(text).unwrap().solve().after(moves))
}

#[test]
fn moves_are_played_first() {
    let text = "state at: [0..3; 2]; move go(d in steps(4)) { at += d }; goal at == [0, 0]";
    let after = |moves| told(&Rules::parse(text).unwrap().solve().after(moves));
    assert_eq!(after("go [0, 1],go [1,0]\n"), "2 moves: go [-1, 0], go [0, -1]");
    assert_eq!(after(""), "0 moves");
    assert_eq!(
        after("go [0, 1], go [-1, 0]"),
        "move 2, `go [-1, 0]`, does not apply in the state at=[0, 1]\nhelp: these moves apply there: go [0, 1], go [1, 0], go [0, -1]"
    );
}

#[test]
fn names_are_printed_and_read_with_or_without_commas() {
    let text = r#"enum Face { U, R }
        state turns: [0..4; 2]
        move turn(f in Face, n in 1..=3) as [f, ["", "2", "'"][n - 1]] { turns[f] = (turns[f] + n) % 4 }
        move reset cost 9 as concat("set ", "0") { turns = [0, 0] }
        goal turns == [0, 0]"#;
    for moves in ["R U R' U2 R2", "R, U,R'\nU2 R2", "U set 0 R2 U'"] {
        assert_eq!(after(text, moves), "2 moves, cost 2: U, R2");
    }
    assert_says(&after(text, "R U3 R"), "move 2, `U3 R`, is unknown");
    let plain = "state x: 0..99; move add(n in 1..3, m in 0..2) { x += n + m }; move back { x -= 1 }; goal x == 0";
    assert_eq!(after(plain, "add 1 1 back"), "1 move: back");
    assert_says(&after(plain, "back"), "does not apply");
    assert_says(&after(plain, "add 7 0"), "is unknown");
}

#[test]
fn a_name_may_read_the_state_before_its_move() {
    let text = r#"state x: 0..4; move go as x == 1 ? "R" : "r" { x += 1 }; goal x == 3"#;
    assert_eq!(solved(text), "3 moves: r, R, r");
    assert_eq!(after(text, "r R"), "1 move: r");
    assert_says(&after(text, "R"), "does not apply");
    assert_says(&after(text, "rR"), "put spaces or commas between moves");
}

#[test]
fn one_name_for_two_moves_is_an_error_only_where_both_apply() {
    let with = |guard| {
        format!(r#"state x: 0..9; move up(n in 1..3) as "up" {{ {guard} x += n }}; goal x == 3"#)
    };
    assert_eq!(solved(&with("require n == x + 1;")), "2 moves: up, up");
    assert_says(&solved(&with("")), "two moves print as `up`");
    assert_says(&after(&with(""), "up"), "both apply in the state x=0");
}

#[test]
fn a_name_that_would_not_read_back_is_an_error() {
    for (name, cause) in [
        ("n", "cannot stand"),
        ("-1", "cannot stand"),
        (r#""a, b""#, "cannot stand"),
        (r#"" ""#, "cannot stand"),
        (r#""a[""#, "cannot stand"),
        (r#""a"[n]"#, "in the name of `up 1`"),
    ] {
        assert_says(
            &solved(&format!(
                "state x: 0..9; move up(n in 1..2) as {name} {{ x += n }}; goal x == 3"
            )),
            cause,
        );
    }
}

#[test]
fn states_are_counted_by_their_distance_to_the_goal() {
    let text = "state x: 0..8; move one { x += 1 }; move three cost 2 { x += 3 }; goal x == 5";
    let found = Rules::parse(text).unwrap().explore().to_goal().run().unwrap();
    assert_eq!((found.distances, found.counts), (vec![0, 1, 2, 3, 4], vec![1, 1, 2, 1, 1]));
    assert_eq!((found.unsolvable, found.farthest), (Some(2), vec![State::new().with("x", 0)]));
}
