//! Searches that are stopped, and spaces of unusual sizes.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use fewest::rules::{Engine, Rules, State};
use fewest::{Limits, Outcome, StopReason, Watch};

use crate::{assert_says, solved, told};

/// Each has a plan that no test has time to find, and takes another search.
const ENDLESS: [(&str, &str); 4] = [
    (
        "BFS,",
        "state x: 0..1 << 40; move a { x += 1 }; move b { x *= 3 }; goal x >> 1 == (1 << 39) - 1",
    ),
    (
        "Dijkstra",
        "state x: 0..1 << 40; move a cost 2 { x += 1 }; move b { x *= 3 }; goal x == (1 << 40) - 1",
    ),
    (
        "bidirectional",
        "state p: permutation(40); move s(i in 0..39) { swap(p[i], p[i + 1]) }
         goal p == [39 - i for i in 0..40]",
    ),
    (
        "BFS,",
        "state x: 0..1 << 40; move a { for i in 0..1 << 24 { x ^= i }; x += 1 }; goal x >> 39",
    ),
];

#[test]
fn a_limit_is_never_taken_for_no_solution() {
    let interrupted = Watch::new();
    interrupted.interrupt();
    let all = [
        (Limits::new().time(Duration::from_millis(20)), StopReason::Time),
        (Limits::new().watch(&interrupted), StopReason::Interrupted),
        (Limits::new().max_cost(3), StopReason::MaxCost),
        (Limits::new().max_states(500), StopReason::MaxStates),
        (Limits::new().memory(100_000), StopReason::Memory),
    ];
    for engine in [Engine::Interpreter, Engine::Compiled] {
        for (place, (search, text)) in ENDLESS.into_iter().enumerate() {
            let rules = Rules::builder(text).engine(engine).build().unwrap();
            // The last one's moves are so slow that only the clock and the watch stop it soon.
            for (limits, reason) in &all[..if place == 3 { 2 } else { 5 }] {
                let began = Instant::now();
                let guided = rules.solve().limits(limits.clone().time(Duration::from_millis(50)));
                assert!(matches!(guided.run().unwrap().outcome, Outcome::Stopped(_)), "{text}");
                let solve =
                    rules.solve().estimate(fewest::rules::Estimate::None).limits(limits.clone());
                let batch = solve.run_all(&vec![(None, None); 8]).unwrap();
                for answer in batch.into_iter().chain(solve.run()) {
                    let is_stopped =
                        matches!(answer.outcome, Outcome::Stopped(it) if it.reason == *reason);
                    assert!(is_stopped, "{reason}: {answer:?}");
                    assert_says(&answer.engine, search);
                }
                let part = rules.explore().limits(limits.clone()).run().unwrap();
                assert_eq!((part.stopped, part.farthest), (Some(*reason), Vec::new()));
                assert!(began.elapsed() < Duration::from_secs(10), "{reason}: {text}");
            }
        }
    }
}

#[test]
fn an_interrupt_keeps_the_counts_that_were_finished() {
    let rules =
        Rules::parse("state p: permutation(7); move f(k in 2..=7) { reverse(p[0..k]) }").unwrap();
    let (all, watch) = (rules.explore().run().unwrap(), Watch::new());
    let part = rules.explore().limits(Limits::new().watch(&watch)).list(|distance, _| {
        if distance == 4 {
            watch.interrupt();
        }
        ControlFlow::Continue(())
    });
    let part = part.unwrap();
    assert_eq!((part.stopped, &part.counts[..]), (Some(StopReason::Interrupted), &all.counts[..5]));
}

#[test]
fn the_cost_limit_includes_its_own_value() {
    for cost in ["", "cost 1 + 0 * x"] {
        let rules =
            Rules::parse(&format!("state x: 0..9; move m {cost} {{ x += 1 }}; goal x == 2"))
                .unwrap();
        let within = |cost| rules.solve().limits(Limits::new().max_cost(cost));
        assert_says(&told(&within(2)), ": m, m");
        assert!(
            matches!(within(1).run().unwrap().outcome, Outcome::Stopped(it) if it.lower_bound == 2)
        );
    }
}

#[test]
fn a_sum_of_costs_that_overflows_stops_the_search() {
    let text = "state x: 0..9; move m cost 1 << 62 { x += 1 }; goal x == ";
    assert_eq!(solved(&format!("{text}1")), "1 move, cost 4611686018427387904: m");
    assert_eq!(solved(&format!("{text}8")), "stopped: overflow");
}

#[test]
fn ways_are_counted_past_64_bits() {
    let rules =
        Rules::parse("state x: 0..=50; move m(_ in 0..10) { x += 1 }; goal x == 50").unwrap();
    let plan = rules.solve().count().run().unwrap().outcome.plan().unwrap();
    assert_eq!(plan.ways(), Some(format!("1{}", "0".repeat(50))));
}

#[test]
fn a_huge_space_that_is_reached_sparsely_costs_what_is_reached() {
    for (text, states) in [
        ("state x: 1..1 << 32; move m { x *= 2 }", 32),
        ("state x: 1..1 << 62; move m { x *= 2 }", 62),
        ("state p: permutation(13); move m { rotate(p, 1) }", 13),
        ("state p: permutation(300); move m { rotate(p, 3) }", 100),
        ("state x: 0..1 << 30; state y: 0..1 << 30; move m { x ^= 1 << 29; y = (y + 1) % 3 }", 6),
    ] {
        let rules = Rules::parse(text).unwrap();
        let small = rules.explore().limits(Limits::new().memory(1 << 20)).run().unwrap();
        let free = rules.explore().run().unwrap();
        assert_eq!((small.stopped, small.states(), free.states()), (None, states, states));
        assert!(!free.engine.starts_with("bitmap BFS,"), "{}", free.engine);
    }
}

#[test]
fn move_tables_are_made_only_for_a_goal_that_is_far() {
    let text = "state x: 0..1000; state y: 0..1000
        move a { x = (1001 * x + 1) % 1000 }; move b { y = (y + 1) % 1000 }";
    let rules = Rules::parse(text).unwrap();
    for (far, search) in [(2u32, "BFS,"), (100, "bidirectional BFS with move tables")] {
        let answer = rules.solve().to(State::new().with("x", far).with("y", far)).run().unwrap();
        assert_says(&answer.engine, search);
        assert_eq!(answer.outcome.plan().unwrap().cost(), 2 * u64::from(far));
    }
}

#[test]
fn bitmaps_hold_a_dense_space_that_a_hash_table_could_not() {
    let rules =
        Rules::parse("state p: permutation(9); move f(k in 2..=9) { reverse(p[0..k]) }").unwrap();
    let found = rules.explore().limits(Limits::new().memory(256 << 10)).run().unwrap();
    assert_eq!(found.counts, [1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804]);
    assert_eq!(found.engine, "bitmap BFS, compiled");
}

#[test]
fn code_is_generated_only_once_it_pays() {
    let rules = Rules::parse("state x: 0..100_000; move m { x += 1 }").unwrap();
    let engine = |to: i64| rules.solve().to(State::new().with("x", to)).run().unwrap().engine;
    assert_eq!(engine(5), "dense BFS, as bytecode");
    assert_eq!(engine(99_999), "dense BFS, loop compiled");
}

#[test]
fn the_first_error_does_not_depend_on_the_threads() {
    for (declared, cost) in [("0..1024", ""), ("0..1 << 50", ""), ("0..1024", "cost 2")] {
        let text = format!(
            "state x: {declared}; state y: 0..1024; state z: 0..2
             start(a in 0..200, b in 0..200) {{ x = a * 5; y = b * 5 }}
             move m {cost} {{ require z == 0 || 1 / ((x + y) % 1500 - 1200); z = 1 }}"
        );
        let rules = Rules::parse(&text).unwrap();
        let [one, two, three] = [1, 2, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| rules.explore().run().unwrap_err().to_string())
        });
        assert_says(&one, "x=205 y=995 z=1");
        assert_eq!([&one, &one], [&two, &three]);
    }
}
