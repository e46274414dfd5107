//! Pieces that are pushed, slide or are alike, on seeded random puzzles against the plain search.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use fastrand::Rng;
use fewest::rules::{Estimate, Rules, Solution, Solve, Tuning};

use super::{assert_says, told};

/// A room of 6 by 6 cells with a few walls, and some of its free cells in a random order.
fn room(random: &mut Rng, count: usize) -> (String, Vec<usize>) {
    let mut free: Vec<usize> = (7..29).filter(|cell| (1..5).contains(&(cell % 6))).collect();
    random.shuffle(&mut free);
    free.truncate(random.usize(12..=16));
    let walls: Vec<u8> = (0..36).map(|cell| u8::from(!free.contains(&cell))).collect();
    (format!("const WALL = {walls:?}; const D = [-6, 1, 6, -1]\n"), free[..count].to_vec())
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Sokoban, with a bit a cell or a list of places. Some have pulls, dear cells, or a box that differs.
fn pushed(random: &mut Rng) -> String {
    let n = random.usize(1..=3);
    let (room, cells) = room(random, 2 * n + 1);
    let first_target = random.usize(1..=n + 1);
    let (man, boxes, targets) = (cells[0], &cells[1..=n], &cells[first_target..first_target + n]);
    let (walk, push) =
        (pick(random, &["0", "0", "1", "2"]), pick(random, &["1", "1", "3", "1 + man % 2"]));
    let head =
        format!("{room}const B = {boxes:?}; const T = {targets:?}; state man: 0..36 = {man}\n");
    let pulls = random.u8(..3) > 0;
    let extra = pick(random, &["", "", "", " && man != T[0] + 1", " || man == 8 && full(9)"]);
    let step = format!(
        "move go(w in 0..4) cost full(man + D[w]) ? {push} : {walk} {{ man += D[w]; require !WALL[man]\n"
    );
    let room_behind = "require !WALL[man + D[w]] && !full(man + D[w])";
    let pull = |choice: &str, holds: &str, shift: &str| match pulls {
        true => format!(
            "move pull({choice}w in 0..4) {{ require {holds}; {room_behind}; {shift}; man += D[w] }}\n"
        ),
        false => String::new(),
    };
    if random.bool() {
        let goal = pick(
            random,
            &[
                "box == [contains(T, i) for i in 0..36]",
                "all([box[t] for t in T])",
                "all([!box[i] || contains(T, i) for i in 0..36])",
                "box[T[0]]",
            ],
        );
        let pull = pull("", "box[man - D[w]]", "box[man - D[w]] = 0; box[man] = 1");
        return format!("{head}state box: [0..2; 36] = [contains(B, i) for i in 0..36]; fn full(c) {{ return box[c] }}
            {step} if box[man] {{ {room_behind}; box[man] = 0; box[man + D[w]] = 1 }} }}\n{pull}goal {goal}{extra}");
    }
    let goal = pick(
        random,
        &[
            "all([contains(T, b) for b in box])",
            "all([contains(box, t) for t in T])",
            "box == T",
            "contains(box, T[0])",
        ],
    );
    let odd = pick(random, &["", "", "", "require i != 0 || w != 1;"]);
    let push = match random.bool() {
        true => format!(
            "for i in 0..{n} {{ if box[i] == man {{ {room_behind}; {odd} box[i] += D[w] }} }}"
        ),
        false => format!(
            "if full(man) {{ let i = find(box, man); {room_behind}; {odd} box[i] += D[w] }}"
        ),
    };
    let pull = pull(&format!("i in 0..{n}, "), "box[i] == man - D[w]", "box[i] = man");
    format!(
        "{head}state box: [0..36; {n}] = B; fn full(c) {{ return contains(box, c) }}\n{step} {push} }}\n{pull}goal {goal}{extra}"
    )
}

/// Atomix and Ricochet Robots. Some tilt every piece at once, or have a piece that differs.
fn sliding(random: &mut Rng) -> String {
    let n = random.usize(2..=3);
    let (room, cells) = room(random, n + 1);
    let slide = pick(
        random,
        &[
            "let p = at[a]; while !WALL[p + D[w]] && !contains(at, p + D[w]) { p += D[w] }; at[a] = p",
            "while !WALL[at[a] + D[w]] && !contains(at, at[a] + D[w]) { at[a] += D[w] }",
            "if !WALL[at[a] + D[w]] { at[a] += D[w] }",
            "let p = at[a]; while !WALL[p + D[w]] && (!contains(at, p + D[w]) || a == 1) { p += D[w] }; at[a] = p",
        ],
    );
    let cost = pick(random, &["1", "1", "1", "2", "1 + w % 2", "1 + (a == 0)", "w"]);
    let moves = match random.u8(..5) {
        0 => format!("move tilt(w in 0..4) {{ for a in 0..{n} {{ {slide} }} }}"),
        _ => format!("move slide(a in 0..{n}, w in 0..4) cost {cost} {{ {slide} }}"),
    };
    let goal = pick(
        random,
        &[
            "at[0] == T",
            "contains(at, T)",
            "at[1] == at[0] + 1",
            "contains(at, min(at) + 6)",
            "at[0] == min(at) && at[1] == min(at) + 7",
            "any([contains(at, c) && contains(at, c + 1) for c in 0..35])",
            "max(at) - min(at) < 3",
            "count(at, T) == 2",
        ],
    );
    let deadline = pick(
        random,
        &["", "", "", "", "deadline 4", "deadline 2 + at[0] % 3", "deadline 2 + sum(at) % 3"],
    );
    format!(
        "{room}const T = {}; state at: [0..36; {n}] = {:?}\n{moves}\ngoal {goal}\n{deadline}",
        cells[n],
        &cells[..n]
    )
}

/// Water sort with the tubes as rows, and Gripper. Some have a tube or a ball that differs.
fn alike(random: &mut Rng) -> String {
    let odd = pick(random, &["", "", "", "require a != 1;", "require b != 2 || a == 0;"]);
    let cost = pick(random, &["1", "1", "1", "1 + (a == 2)", "1 opens 1 every 3"]);
    if random.bool() {
        let goal = pick(
            random,
            &[
                "ball == [1; 4]",
                "ball == [1, 1, 0, 0]",
                "count(ball, 1) == 3",
                "sum(ball) == 4 && robot",
            ],
        );
        let start = pick(random, &["", "start(i in 0..4) { ball[i] = 2 }"]);
        return format!("state robot: 0..2; state ball: [0..4; 4]; {start}
            move walk {{ robot = 1 - robot }}
            move pick(a in 0..4, b in 2..4) cost {cost} {{ {odd} require ball[a] == robot && !contains(ball, b); ball[a] = b }}
            move drop(a in 0..4) {{ require ball[a] > 1; ball[a] = robot }}
            goal {goal}");
    }
    let mut colours = [1, 1, 2, 2, 3, 3];
    random.shuffle(&mut colours);
    let tubes: Vec<&[i32]> = colours.chunks(2).chain([&[0, 0][..]; 2]).collect();
    let (kind, start, cell) = match random.bool() {
        true => ("[[0..4; 2]; 5]", format!("{tubes:?}"), "tube[{t}][{k}]"),
        false => ("[0..4; 10]", format!("{:?}", tubes.concat()), "tube[2 * {t} + {k}]"),
    };
    let at = |t: &str, k: &str| cell.replace("{t}", t).replace("{k}", k);
    let (top, free) = (at("a", "height[a] - 1"), at("b", "height[b]"));
    format!("state tube: {kind} = {start}; state height: [0..=2; 5] = [2, 2, 2, 0, 0]
        move pour(a in 0..5, b in 0..5) cost {cost} {{
            {odd} require a != b && height[a] > 0 && height[b] < 2 && (height[b] == 0 || {} == {top})
            {free} = {top}; {top} = 0; height[a] -= 1; height[b] += 1
        }}
        goal all([{} == {} for t in 0..5])", at("b", "height[b] - 1"), at("t", "0"), at("t", "1"))
}

/// Peg solitaire on a ring. Some may also add a peg, or shift one.
fn counted(random: &mut Rng) -> String {
    let pegs: Vec<u8> = (0..9).map(|_| u8::from(random.u8(..4) > 0)).collect();
    let more = pick(
        random,
        &[
            "",
            "",
            "move add(i in 0..3) cost 2 { peg[i] = 1 }",
            "move shift(i in 0..4) { swap(peg[i], peg[i + 1]) }",
        ],
    );
    let goal =
        pick(random, &["peg == [i == 3 for i in 0..9]", "!any(peg[2..9])", "all(peg[0..8])"]);
    format!(
        "state peg: [0..2; 9] = {pegs:?}
        move jump(i in 0..9, d in [1, 8]) {{
            require peg[i] && peg[(i + d) % 9] && !peg[(i + 2 * d) % 9]
            peg[i] = 0; peg[(i + d) % 9] = 0; peg[(i + 2 * d) % 9] = 1
        }}
        {more}\ngoal {goal}"
    )
}

fn first_plans(solve: &Solve) -> Vec<String> {
    let mut all = Vec::new();
    let keep = |plan: Solution| {
        all.push(format!("{plan} {:?}", plan.states().collect::<Vec<_>>()));
        if all.len() < 20 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    solve.each_plan(keep).unwrap();
    all
}

/// Checks that a plan leads to a goal through `after`, which has no clock.
fn assert_replays(rules: &Rules, plan: &Solution, text: &str) {
    if !text.contains("deadline") && !text.contains("opens") {
        let rest = rules.solve().after(plan.moves().join(" ")).estimate(Estimate::None);
        assert!(told(&rest).starts_with("0 moves"), "{plan}\n{text}");
    }
}

/// Compares every technique with the plain search, and returns the names of the searches that ran.
fn trial(text: &str, random: &mut Rng) -> Vec<String> {
    let rules = Rules::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let tuning = Tuning { has_pdbs: false, max_work: 1 << 28, ..Tuning::default() };
    if !text.contains("opens") {
        rules
            .explore()
            .verify_derived(None, tuning)
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
    }
    let (plain, mut names) = (rules.solve().estimate(Estimate::None), Vec::new());
    let best = plain.run().unwrap().outcome.plan();
    let ways =
        |solve: Solve| solve.count().run().map(|it| it.outcome.plan().map(|it| it.ways())).ok();
    let expected = (told(&plain), ways(plain.clone()));
    let has_a_star = random.bool();
    for tuning in [
        Tuning { has_pieces: false, ..tuning },
        Tuning {
            has_a_star,
            has_ida_star: !has_a_star,
            beam_effort: random.u64(..100_000),
            ..tuning
        },
    ] {
        let solve = rules.solve().estimate(Estimate::Derived).tuning(tuning);
        assert_eq!((told(&solve), ways(solve.clone())), expected, "{tuning:?}\n{text}");
        if expected.1.is_some() {
            assert_eq!(first_plans(&solve), first_plans(&plain), "{tuning:?}\n{text}");
        }
        names.push(solve.run().unwrap().engine);
    }
    let solve =
        rules.solve().estimate(Estimate::Derived).tuning(Tuning { beam_effort: 200_000, ..tuning });
    let ratio = [1.0, 1.25, 2.0, 10.0][random.usize(..4)];
    let answer = solve.clone().suboptimal(ratio).run().unwrap();
    names.push(answer.engine);
    let plan = answer.outcome.plan();
    assert_eq!(plan.is_some(), best.is_some(), "{text}");
    let Some((plan, best)) = plan.zip(best) else { return names };
    assert!(
        plan.cost() as f64 <= ratio * plan.lower_bound() as f64
            && plan.lower_bound() <= best.cost(),
        "{plan}\n{text}"
    );
    assert_replays(&rules, &plan, text);
    names
}

#[track_caller]
fn run_trials(write: fn(&mut Rng) -> String, count: u64, techniques: &[&str]) {
    let factor = std::env::var("FEWEST_TRIALS").map_or(1, |it| it.parse().unwrap());
    let mut seen = BTreeMap::<String, usize>::new();
    for seed in 0..count * factor {
        let mut random = Rng::with_seed(seed);
        for name in trial(&write(&mut random), &mut random) {
            *seen.entry(name).or_default() += 1;
        }
    }
    techniques.iter().for_each(|technique| assert_says(&format!("{seen:#?}"), technique));
}

#[test]
fn pushed_pieces_get_the_plain_plans() {
    run_trials(
        pushed,
        60,
        &["macro moves with the pieces' distances", "distances, 2 pieces alike", "beam search"],
    );
}

#[test]
fn sliding_pieces_get_the_plain_plans() {
    run_trials(
        sliding,
        100,
        &[
            "transposition table with the pieces' distances, 3 pieces alike",
            "\"A* with the pieces'",
        ],
    );
}

#[test]
fn only_pieces_that_are_alike_are_exchanged() {
    run_trials(
        alike,
        50,
        &["5 pieces alike", "4 pieces alike", "2 + 2 pieces alike", "Dijkstra, 3 pieces alike"],
    );
}

#[test]
fn counted_pieces_get_the_plain_plans() {
    run_trials(counted, 60, &["transposition table with a count of the pieces"]);
}

#[test]
fn the_line_that_prevents_a_heuristic_is_named() {
    let text = "state dial: [0..10; 12]\nmove mix(i in 0..12) { dial[i] = (sum(dial) + 1) % 10 }\ngoal dial[0] == 2";
    let answer = Rules::parse(text).unwrap().solve().estimate(Estimate::Derived).run().unwrap();
    assert_says(&answer.obstacle.unwrap(), "`mix` (rules:2)");
}

#[test]
fn a_move_is_split_on_the_small_variables_that_it_reads() {
    let text = "state truck: [0..2; 2]; state at: [0..6; 5] = [0, 1, 2, 3, 0]
        move drive(c in 0..2) { truck[c] = 1 - truck[c] }
        move load(p in 0..5, c in 0..2) { require at[p] == 2 * c + truck[c]; at[p] = 4 + c }
        move unload(p in 0..5, c in 0..2) { require at[p] == 4 + c; at[p] = 2 * c + truck[c] }
        goal at == [1, 0, 3, 2, 0]";
    let solve = Rules::parse(text).unwrap().solve();
    let guided = solve.clone().estimate(Estimate::Derived);
    assert_says(&guided.run().unwrap().engine, "additive pattern databases");
    assert_eq!(told(&guided), told(&solve.estimate(Estimate::None)));
}
