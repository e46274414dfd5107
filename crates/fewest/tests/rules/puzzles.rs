//! Puzzles as a new user would write them.

use fewest::rules::{Engine, Rules, Value};

use crate::{solved, told};

/// Each puzzle's name, its text and the cost of its plan.
pub const ALL: [(&str, &str, u64); 10] = [
    ("flood it", include_str!("puzzles/flood-it.few"), 7),
    ("Klotski", include_str!("puzzles/klotski.few"), 116),
    ("lights out", include_str!("puzzles/lights-out.few"), 4),
    ("pegs", include_str!("puzzles/pegs.few"), 13),
    ("river", include_str!("puzzles/river.few"), 7),
    ("Sokoban", include_str!("puzzles/sokoban.few"), 69),
    ("word ladder", include_str!("puzzles/word-ladder.few"), 4),
    ("knight", include_str!("../../../../examples/knight.few"), 6),
    ("Rush Hour", include_str!("../../../../examples/rush-hour.few"), 8),
    ("water jugs", include_str!("../../../../examples/water-jugs.few"), 6),
];

#[test]
fn each_is_compiled_and_gives_the_interpreters_plan() {
    for (name, text, cost) in ALL {
        let rules = |engine| Rules::builder(text).engine(engine).build().unwrap();
        let answer = rules(Engine::Compiled).solve().run().unwrap();
        assert!(answer.engine.ends_with("compiled"), "{name}: {}", answer.engine);
        let plan = answer.outcome.plan().unwrap();
        assert_eq!(plan.cost(), cost, "{name}");
        // The interpreter would take long over these two, whose costs say enough.
        if !["Klotski", "Sokoban"].contains(&name) {
            assert_eq!(told(&rules(Engine::Interpreter).solve()), plan.to_string(), "{name}");
        }
    }
}

#[test]
fn a_large_dictionary_is_compiled() {
    // Every word of five letters from a to g.
    let spell = |n: u32| [1, 7, 49, 343, 2401].map(|unit| u32::from(b'a') + n / unit % 7);
    let words: Vec<Value> = (0..16_807).map(|n| spell(n).into()).collect();
    let rules = Rules::builder(ALL[6].1.replace("goal word ==", "goal word[0] == 'z' #"))
        .set("words", words);
    let found = rules.engine(Engine::Compiled).build().unwrap().explore().run().unwrap();
    assert_eq!(found.counts, [1, 30, 360, 2160, 6480, 7776]);
    assert!(found.engine.ends_with("compiled"), "{}", found.engine);
}

#[test]
fn rows_may_differ_in_length() {
    assert_eq!(
        solved(include_str!("puzzles/roads.few")),
        "3 moves, cost 9: road 0, road 0, road 0"
    );
}
