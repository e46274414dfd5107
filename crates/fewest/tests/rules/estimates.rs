//! Searches with an estimate, on puzzles that a plain search cannot finish.

use std::ops::ControlFlow;

use fewest::rules::{Answer, Estimate, Rules, Solve, State, Tuning};
use fewest::{Limits, Outcome, StopReason};

use super::{assert_says, on_both, solved, told};

const TILES: &str = include_str!("../../../../examples/sliding-tiles.few");
const CUBE: &str = include_str!("../../../../examples/cube.few");
const HANOI: &str = include_str!("../../../../examples/hanoi.few");
const PANCAKES: &str = include_str!("../../../../examples/pancake-gaps.few");

const BOARD: [i64; 16] = [5, 1, 7, 3, 9, 2, 11, 4, 13, 6, 15, 8, 0, 10, 14, 12];

fn fifteen() -> Rules {
    Rules::builder(TILES).set("height", 4).set("width", 4).build().unwrap()
}

/// The 15-puzzle after a seeded walk.
fn shuffled(seed: u64, steps: usize) -> [i64; 16] {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut board = std::array::from_fn(|place| (place as i64 + 1) % 16);
    let mut gap = 15usize;
    for _ in 0..steps {
        let beside = |to: &usize| (to / 4).abs_diff(gap / 4) + (to % 4).abs_diff(gap % 4) == 1;
        let to = random.choice((0..16).filter(beside).collect::<Vec<_>>()).unwrap();
        board.swap(gap, to);
        gap = to;
    }
    board
}

fn plan(answer: &Answer) -> Vec<String> {
    answer.outcome.clone().plan().unwrap_or_else(|| panic!("{answer:?}")).moves()
}

fn all_plans(solve: &Solve) -> Vec<String> {
    let mut all = Vec::new();
    let keep = |plan: fewest::rules::Solution| {
        all.push(plan.to_string());
        ControlFlow::Continue(())
    };
    solve.each_plan(keep).unwrap();
    all
}

fn on_threads<T: Send>(count: usize, run: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(run)
}

#[test]
fn the_15_puzzle_is_read_however_it_is_written() {
    let common = "param tiles; const DR = [-1, 1, 0, 0]; const DC = [0, 0, -1, 1]
        const SOLVED = [(i + 1) % 16 for i in 0..16]\n";
    let ways = [
        "state board: [0..16; 16] = tiles; state gap: 0..16 = find(tiles, 0)
         move m(d in 0..4) {
             let r = gap / 4 + DR[d]; let c = gap % 4 + DC[d]
             require r >= 0 && r < 4 && c >= 0 && c < 4
             board[gap] = board[r * 4 + c]; gap = r * 4 + c; board[gap] = 0
         }
         goal board == SOLVED",
        "state board: [[0..16; 4]; 4] = [[tiles[4 * r + c] for c in 0..4] for r in 0..4]
         move m(d in 0..4) {
             let at = find(board, 0); let to = at + [DR[d], DC[d]]
             require inside(board, to); swap(board[at], board[to])
         }
         goal all([board[i / 4][i % 4] == SOLVED[i] for i in 0..16])",
        "state board: permutation(16) = tiles
         move m(d in 0..4) {
             for i in 0..16 { if board[i] == 0 {
                 let r = i / 4 + DR[d]; let c = i % 4 + DC[d]
                 require r >= 0 && r < 4 && c >= 0 && c < 4
                 swap(board[i], board[r * 4 + c]); return
             } }
         }
         goal board == SOLVED",
        "state place: permutation(16) = [find(tiles, t) for t in 0..16]
         move m(d in 0..4) {
             let r = place[0] / 4 + DR[d]; let c = place[0] % 4 + DC[d]
             require r >= 0 && r < 4 && c >= 0 && c < 4
             swap(place[0], place[find(place, r * 4 + c)])
         }
         goal place == [find(SOLVED, t) for t in 0..16]",
        "state board: permutation(16) = tiles
         move slide(tile in 1..16) {
             let i = find(board, tile); let j = find(board, 0)
             require abs(i / 4 - j / 4) + abs(i % 4 - j % 4) == 1
             board[j] = tile; board[i] = 0
         }
         goal board == SOLVED",
        "const NEXT = [[j for j in 0..16 if abs(i / 4 - j / 4) + abs(i % 4 - j % 4) == 1] for i in 0..16]
         state board: permutation(16) = tiles; state gap: 0..16 = find(tiles, 0)
         move m(to in NEXT[gap]) { swap(board[gap], board[to]); gap = to }
         goal board == SOLVED",
    ];
    let mut board = shuffled(1, 300);
    let cost =
        plan(&fifteen().solve().from(State::new().with("board", board)).run().unwrap()).len();
    assert!(cost > 34, "{cost}");
    let solve = |way: &str, board: [i64; 16]| {
        let rules = Rules::builder(format!("{common}{way}")).set("tiles", board).build().unwrap();
        rules.solve().limits(Limits::new().max_states(20_000_000)).run().unwrap()
    };
    for way in ways {
        let answer = solve(way, board);
        assert!(answer.engine.contains("additive pattern databases"), "{way}");
        assert_eq!(plan(&answer).len(), cost, "{way}");
    }
    let tiles: Vec<usize> = (0..16).filter(|&place| board[place] != 0).collect();
    board.swap(tiles[0], tiles[1]);
    for way in ways {
        assert!(matches!(solve(way, board).outcome, Outcome::Unreachable), "{way}");
    }
}

#[test]
fn every_search_and_thread_count_gives_one_plan_and_count() {
    let solve = fifteen().solve().from(State::new().with("board", shuffled(5, 200)));
    let solve = solve.estimate(Estimate::Derived);
    let mut all = Vec::new();
    for (threads, has_a_star, has_ida_star) in
        [(1, true, false), (1, false, true), (3, false, true), (2, true, true)]
    {
        let solve = solve.clone().tuning(Tuning {
            has_a_star,
            has_ida_star,
            has_additive_tree: threads != 3,
            first_entries: 256,
            ..Tuning::default()
        });
        let plans = on_threads(threads, || all_plans(&solve));
        assert_eq!(on_threads(threads, || told(&solve)), plans[0]);
        let counted = on_threads(threads, || solve.count().run()).unwrap().outcome.plan().unwrap();
        assert_eq!(counted.ways(), Some(plans.len().to_string()));
        all.push(plans);
    }
    assert!(all[0].len() > 1 && all.iter().all(|plans| *plans == all[0]), "{all:#?}");
}

#[test]
fn a_batch_shares_its_tables_with_boards_that_have_no_solution() {
    let mut boards: Vec<_> = (0..12).map(|seed| shuffled(seed, 20 + 15 * seed as usize)).collect();
    boards[7] = BOARD;
    boards[7].swap(0, 1);
    let queries: Vec<_> =
        boards.iter().map(|&it| (Some(State::new().with("board", it)), None)).collect();
    let rules = fifteen();
    let alone: Vec<_> =
        queries.iter().map(|it| told(&rules.solve().from(it.0.clone().unwrap()))).collect();
    assert_eq!(alone.iter().filter(|it| *it == "no solution").count(), 1);
    for threads in [1, 3] {
        let answers = on_threads(threads, || rules.solve().run_all(&queries)).unwrap();
        let text = |answer: Answer| {
            answer.outcome.plan().map_or("no solution".into(), |it| it.to_string())
        };
        assert_eq!(answers.into_iter().map(text).collect::<Vec<_>>(), alone);
    }
}

#[test]
fn cubes_are_solved_or_ruled_out() {
    let cube = Rules::parse(CUBE).unwrap();
    let mixed =
        cube.solve().after("turn R 1, turn U 3, turn D 1, turn F 2, turn L 1, turn R 2, turn B 3");
    for solve in [mixed.clone(), mixed.count()] {
        let [plain, derived] =
            [Estimate::None, Estimate::Derived].map(|it| solve.clone().estimate(it));
        let derived = derived.run().unwrap();
        assert_says(&derived.engine, "pattern databases");
        match derived.outcome.plan().unwrap() {
            counted if counted.ways().is_some() => assert_eq!(counted.ways().unwrap(), "4"),
            found => assert_eq!(found.to_string(), told(&plain)),
        }
    }
    let broken = [
        State::new().with("twist", [1, 0, 0, 0, 0, 0, 0, 0]),
        State::new().with("flip", [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
        State::new().with("corner", [1, 0, 2, 3, 4, 5, 6, 7]),
    ];
    for start in broken {
        assert_eq!(told(&cube.solve().from(start)), "no solution");
    }
}

#[test]
fn hanoi_takes_a_star() {
    let hanoi = Rules::builder(HANOI).set("discs", 11).build().unwrap();
    let answer = hanoi.solve().estimate(Estimate::Derived).run().unwrap();
    assert_eq!(answer.engine.split(',').next(), Some("A* with additive pattern databases"));
    assert_eq!(plan(&answer), plan(&hanoi.solve().estimate(Estimate::None).run().unwrap()));
}

#[test]
fn limits_hold_and_give_a_bound() {
    let solve = fifteen().solve().from(State::new().with("board", shuffled(1, 300)));
    let cost = plan(&solve.run().unwrap()).len() as u64;
    let stop = |limits| match solve.clone().limits(limits).run().unwrap().outcome {
        Outcome::Stopped(stop) => (stop.reason, stop.lower_bound),
        other => panic!("{other:?}"),
    };
    assert_eq!(stop(Limits::new().max_cost(cost - 1)), (StopReason::MaxCost, cost));
    let (reason, bound) = stop(Limits::new().max_states(1000));
    assert!(reason == StopReason::MaxStates && bound < cost);
    let small = solve.limits(Limits::new().memory(6 << 20)).run().unwrap();
    assert_eq!(plan(&small).len() as u64, cost);
}

#[test]
fn a_search_that_stops_or_settles_for_less_has_a_plan_within_its_bounds() {
    let tiles = Rules::builder(TILES).set("height", 5).set("width", 5).build().unwrap();
    // The 40th board of Korf and Felner (2002), turned to this goal. It takes 82 moves.
    let board =
        [2, 17, 4, 13, 7, 12, 10, 3, 0, 16, 21, 24, 8, 5, 18, 20, 15, 19, 14, 9, 22, 11, 6, 1, 23];
    let board: Vec<i64> = board.iter().rev().map(|tile| (25 - tile) % 25).collect();
    let solve = tiles.solve().from(State::new().with("board", board));
    let stopped = solve.clone().limits(Limits::new().max_states(400_000)).run().unwrap();
    let Outcome::Stopped(stop) = stopped.outcome else { panic!("{stopped:?}") };
    assert_eq!(stopped.best().unwrap().lower_bound(), stop.lower_bound);
    let near = solve.clone().suboptimal(1.8).run().unwrap().outcome.plan().unwrap();
    assert!(near.cost() * 10 <= near.lower_bound() * 18);
    for plan in [stopped.best().unwrap(), &near] {
        assert!((60..=82).contains(&plan.lower_bound()) && plan.cost() >= 82, "{plan:?}");
        assert_eq!(told(&solve.clone().after(plan.moves().join(", "))), "0 moves");
    }
    assert_says(&told(&solve.clone().suboptimal(0.5)), "must be 1 or more");
    assert_says(&told(&solve.suboptimal(2.0).count()), "cannot be counted");
}

#[test]
fn tables_are_kept_in_a_work_folder_and_checked() {
    let folder = tempfile::tempdir().unwrap();
    let from = |board| {
        fifteen().solve().from(State::new().with("board", board)).estimate(Estimate::Derived)
    };
    let tables = |solve: Solve| solve.run().unwrap().guide().unwrap().tables.clone();
    let easy = from(shuffled(2, 8));
    // On several threads, a search of middling length may or may not end before the tables grow.
    let hard = [13, 6, 8, 12, 15, 14, 0, 10, 11, 7, 4, 5, 9, 1, 3, 2];
    let large = tables(from(hard).work_dir(folder.path()));
    let small = tables(easy.clone());
    let easy = easy.work_dir(folder.path());
    assert_ne!(large, small);
    assert_eq!(tables(easy.clone()), large);

    assert_ne!(tables(easy.clone().limits(Limits::new().memory(1 << 20))), large);
    assert_eq!(tables(easy.clone()), large, "a run with less memory leaves them");

    let file = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let mut bytes = std::fs::read(&file).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    std::fs::write(&file, &bytes).unwrap();
    assert_eq!(tables(easy), small);
    assert!(std::fs::read(&file).unwrap().len() < bytes.len(), "damaged ones are replaced");
}

#[test]
fn a_written_estimate_gives_the_plain_plans() {
    let rules = Rules::builder(PANCAKES).set("n", 8).build().unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let mut stack: Vec<i64> = (0..8).collect();
        random.shuffle(&mut stack);
        let solve = rules.solve().from(State::new().with("stack", stack));
        let plain = all_plans(&solve.clone().estimate(Estimate::None));
        for has_a_star in [false, true] {
            let solve = solve.clone().tuning(Tuning {
                has_a_star,
                has_ida_star: !has_a_star,
                ..Tuning::default()
            });
            assert!(solve.run().unwrap().guide().unwrap().is_written);
            assert_eq!((told(&solve), all_plans(&solve)), (plain[0].clone(), plain.clone()));
        }
    }
    assert_eq!(rules.explore().verify().run().unwrap().states(), 40320);
}

#[test]
fn a_written_estimate_need_not_be_consistent_and_keeps_deadlines() {
    let line = "state x: 0..60; move a cost 2 { x += 1 }; move b cost 5 { x += 3 }; move c cost 0 { x -= 1 }\n";
    for rest in ["goal x == 41", "goal x == 41; deadline x == 39 ? 0 : 99", "goal x > 60"] {
        let plain = solved(&format!("{line}{rest}"));
        assert_eq!(solved(&format!("{line}{rest}; estimate x % 3 == 0 ? 41 - x : 0")), plain);
    }
}

#[test]
fn an_estimate_that_is_too_high_shows_its_state() {
    let line = "state x: 0..10; move up { x += 1 }\n";
    for (rest, cause, state) in [
        (
            "goal x == 9; estimate 10 - x",
            "the estimate is 1, and the goal is reached at no cost",
            "x=9",
        ),
        ("goal x > 6; estimate x == 7 ? 1000 : 0", "the estimate is 1000", "x=7"),
        ("goal x == 9; estimate x == 4 ? 6 : 0", "is reached at a cost of 5", "x=4"),
        ("goal x == 9; estimate 1 / (x - 2)", "in the estimate", "x=2"),
    ] {
        let text = format!("{line}{rest}");
        let verified = on_both(&text, |it| it.explore().verify().run().unwrap_err().to_string());
        for error in [solved(&text), verified] {
            assert_says(&error, cause);
            assert_says(&error, &format!("in the state {state}"));
        }
    }
    assert_says(&solved("state x: 0..2; estimate 1"), "there is none");
}
