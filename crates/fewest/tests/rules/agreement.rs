//! The interpreter, compiled code, every search and every number of threads give what a plain
//! search gives. `FEWEST_TRIALS=20` tries twenty times as many programs.

use crate::random::{Style, Tally, contest_trial, loop_trial, quick_trial, trial, walk_trial};

/// Runs `trial` on the bytes of `count` programs, and returns what it has seen.
fn tally_of(style: Style, count: u64, trial: impl Fn(Vec<u8>, &mut Tally)) -> Tally {
    let times = std::env::var("FEWEST_TRIALS").map_or(1, |times| times.parse().unwrap());
    let mut tally = Tally::new();
    for seed in 0..count * times {
        let mut bytes = vec![0; 8192];
        fastrand::Rng::with_seed(seed << 8 | style as u64).fill(&mut bytes);
        bytes[0] = seed as u8;
        let attempt = std::panic::AssertUnwindSafe(|| trial(bytes, &mut tally));
        assert!(std::panic::catch_unwind(attempt).is_ok(), "{style:?}, seed {seed}");
    }
    println!("{style:?}: {tally:#?}");
    tally
}

/// Tries `count` programs, which between them must show everything in `wanted`.
fn try_programs(style: Style, count: u64, wanted: &[&str]) {
    let tally = tally_of(style, count, |bytes, tally| trial(style, bytes, tally));
    for what in wanted {
        assert!(tally.contains_key(*what), "never seen: {what}");
    }
    // Each query runs once on each engine. Far fewer compiled runs mean that the compiler gives up.
    let ending = |end| tally.iter().filter(|it| it.0.ends_with(end)).map(|it| it.1).sum::<usize>();
    assert!(ending("compiled") * 10 >= ending("on the interpreter") * 9);
}

#[test]
fn any_program() {
    let wanted = [
        "explore: bitmap BFS, compiled",
        "explore: bitmap BFS, on the interpreter",
        "explore: Dijkstra, compiled",
        "solve: dense BFS, loop compiled",
        "solve: dense Dijkstra, loop compiled",
        "solve: BFS on a table of all moves, compiled",
        "solve: A* with additive pattern databases, compiled",
        "solve: IDA* with additive pattern databases, compiled",
        "solve: IDA* with pattern databases, compiled",
        "estimates: several",
        "ruled out",
        "all plans",
        "several ways",
        "unreachable",
        "stopped: max-cost",
        "stopped: max-states",
        "stopped: memory",
        "error: bounds",
        "error: zero",
        "error: overflow",
        "error: shift",
        "error: absent",
        "error: negative",
        "error: permutation",
        "error: require",
    ];
    try_programs(Style::Free, 150, &wanted);
}

#[test]
fn graphs_and_moves_that_wait() {
    let wanted =
        ["waits, against a clock", "solve: dense Dijkstra, loop compiled", "error: period"];
    try_programs(Style::Graphs, 120, &wanted);
}

#[test]
fn states_of_several_words() {
    let wanted = [
        "explore: BFS, compiled",
        "solve: Dijkstra, compiled",
        "solve: BFS on a table of all moves, compiled",
        "error: overflow",
    ];
    try_programs(Style::Wide, 60, &wanted);
}

#[test]
fn arrays_that_fill_their_word() {
    try_programs(Style::FullWord, 80, &["solve: BFS, compiled"]);
}

#[test]
fn moves_with_thousands_of_choices() {
    try_programs(Style::Crowded, 5, &["solve: dense Dijkstra, loop compiled"]);
}

#[test]
fn moves_that_only_rearrange() {
    let wanted = ["solve: bidirectional BFS, compiled", "explore: BFS, compiled", "unreachable"];
    try_programs(Style::Rearranging, 50, &wanted);
}

#[test]
fn variables_that_change_independently() {
    let wanted = [
        "explore: bitmap BFS with move tables, compiled",
        "solve: bidirectional BFS with move tables, compiled",
        "solve: dense BFS, loop compiled",
    ];
    try_programs(Style::Independent, 50, &wanted);
}

#[test]
fn layers_that_threads_share() {
    let wanted = [
        "explore: bitmap BFS, compiled",
        "explore: bitmap BFS with move tables, compiled",
        "explore: Dijkstra, compiled",
        "solve: dense BFS, loop compiled",
    ];
    try_programs(Style::Large, 3, &wanted);
}

#[test]
fn contest_problems_are_judged_and_checked() {
    let tally = tally_of(Style::Free, 300, contest_trial);
    let outputs = tally.keys().filter(|it| it.contains("print") || it.contains("write"));
    assert_eq!(outputs.count(), 15);
    assert!(tally["accepted"] > 1000 && tally["refused"] > 1000);
}

#[test]
fn bytecode_of_any_program() {
    for style in [Style::Free, Style::Graphs, Style::Wide, Style::FullWord] {
        let tally = tally_of(style, 100, |bytes, tally| quick_trial(style, bytes, tally));
        assert!(tally.keys().any(|what| what.ends_with("as bytecode")));
    }
}

#[test]
fn walks_on_grids_and_graphs() {
    let tally = tally_of(Style::Graphs, 200, |bytes, tally| walk_trial(bytes, 8, tally));
    for what in [
        "judge: distance field",
        "judge: bit-parallel search on tiles",
        "judge: dense BFS, loop compiled",
        "judge: dense BFS with distances, loop compiled",
        "judge: dense Dijkstra, loop compiled",
        "judge: dense Dijkstra, as bytecode",
        "judge: BFS with distances, on the interpreter",
        "solve: bit-parallel search on tiles",
        "solve: dense BFS, loop compiled",
        "solve: dense Dijkstra, loop compiled",
        "error: expected",
    ] {
        assert!(tally.get(what) > Some(&10), "seldom seen: {what}");
    }
}

#[test]
fn loops_of_constants_and_output() {
    let tally = tally_of(Style::Free, 400, loop_trial);
    assert!(tally["printed"] > 200 && tally["failed"] > 10);
}
