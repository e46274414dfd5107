//! Random walks on grids and graphs. Each is searched in every way that applies, and compared with
//! the interpreter on a hash table.

use fastrand::Rng;
use fewest::rules::judging::Detail;
use fewest::rules::{Engine, Estimate, Rules, RulesBuilder, State, Value};
use fewest::{Error, Limits, Outcome};

use super::author::Dice;
use super::trial::Tally;

/// Variables that never change, and rule searches out: none, those for grids, or all but the hashed.
const PADDINGS: [&str; 3] = ["", "state pad: [0..1; 13]", "state pad: [0..1 << 62; 2]"];

/// What a judge asks. `CELL` stands for the variables of a position, and `EACH` prints their distances.
const OUTPUTS: [&str; 7] = [
    "print(cost)",
    "print(cost, plan); print(path(mode))",
    "print(cost, ways, ways(7))",
    "print(on_best(CELL))",
    "print(reached, farthest)",
    "EACH",
    "print([distance(mode, m) for m in -1..9])",
];

struct Walk {
    text: String,
    settings: Vec<(&'static str, Value)>,
    cell: &'static str,
    each: &'static str,
    /// Part of a state, to search for in place of the goal.
    target: State,
}

fn rows(rows: impl Iterator<Item = Vec<i64>>) -> Value {
    Value::List(rows.map(|row| Value::List(row.into_iter().map(Value::Number).collect())).collect())
}

/// A cost clause, for a move that may use `amount`.
fn cost(dice: &mut Dice, has_costs: bool, amount: &str) -> String {
    match dice.below(4) {
        _ if !has_costs => String::new(),
        0 => String::new(),
        1 => format!("cost {}", dice.pick(&[0, 2, 3, 63, 70])),
        _ => format!("cost {amount}"),
    }
}

/// A statement on the cell that was entered, whose symbol is `HERE`.
fn grid_effect(dice: &mut Dice) -> &'static str {
    dice.pick(&[
        "require HERE != 1",
        "require HERE != 1",
        "require HERE != 1",
        "mode += HERE == 1",
        "mode += HERE == 1",
        "require HERE != 1 || mode % 2; mode = (mode + 1) % MODES",
        "if HERE == 2 { mode |= 1 }; require HERE != 3 || mode & 1",
        "require HERE % 2 == 0 || ROW < 5",
        "require 6 / (3 - HERE) > 2",
        "require (ROW + COL) % 7 != 3",
        "require MAP[ROW][0] != 3 && HERE != 1",
        "mode += 1",
        "require HERE < 3 && (HERE != 1 || mode); if HERE >= 2 { mode = 0 }",
        "",
    ])
}

fn grid_walk(dice: &mut Dice, rng: &mut Rng) -> Walk {
    let [height, width] = dice.pick(&[[17, 19], [16, 16], [5, 70], [33, 9], [23, 24]]);
    let (walls, symbols) = (dice.pick(&[10, 25, 40]), dice.pick(&[2, 3, 4]));
    let symbol = |_| if rng.u8(..100) < walls { rng.i64(1..symbols) } else { 0 };
    let map: Vec<i64> = (0..height * width).map(symbol).collect();
    let map = rows(map.chunks(width as usize).map(<[i64]>::to_vec));
    let (modes, has_costs) = (dice.pick(&[1, 1, 2, 3, 4]), dice.one_in(3));
    let mut any_cell = || [rng.i64(0..height), rng.i64(0..width)];
    let ([row, col], goal, other) = (any_cell(), any_cell(), any_cell());

    // The cell is one variable, or two in either order, of which one does not start at 0.
    let mode = format!("state mode: 0..{modes}");
    let spelling = dice.below(3);
    let (states, names, cell, each) = match spelling {
        0 => (
            format!("state at: cell(MAP) = [{row}, {col}]\n{mode}"),
            ["at[0]", "at[1]", "at += D"],
            "at",
            "for r in -1..=len(MAP) { print([distance(at, [r, c]) for c in -1..=cols(MAP)]) }",
        ),
        1 => (
            format!("{mode}\nstate y: 0..{height} = {row}\nstate x: 0..{width} = {col}"),
            ["y", "x", "y += D[0]; x += D[1]"],
            "[y, x]",
            "for r in 0..len(MAP) { for c in 0..cols(MAP) { print(distance([y, x], [r, c])) } }",
        ),
        _ => (
            format!("state x: 1..={width} = {col} + 1\n{mode}\nstate y: 0..{height} = {row}"),
            ["y", "(x - 1)", "x += D[1]; y += D[0]"],
            "[x, y]",
            "print([distance(x, c) for c in 0..=cols(MAP)], distance([y, x], [3, 3]))",
        ),
    };
    let mut lines = vec![format!("param MAP\nconst MODES = {modes}\n{states}")];
    if dice.one_in(3) {
        let cells = format!("[{other:?}, [{row}, {col}], [0, 0]]");
        let cells = if dice.one_in(3) { "find_all(MAP, 1)" } else { &cells };
        lines.push(format!("start(to in {cells}) {{ let D = to - [ROW, COL]; SHIFT }}"));
    }
    for number in 0..dice.pick(&[1, 1, 1, 2, 3]) {
        let long = [dice.between(-12, 12), dice.between(-20, 20)];
        let (range, offset) = match dice.below(if number == 0 { 4 } else { 8 }) {
            0..3 => ("steps(4)".into(), "d"),
            3 => ("steps(8)".into(), "d"),
            4 => ("[[1, 2], [-2, 1], [0, 0], [2, -1]]".into(), "d"),
            5 => (format!("[{long:?}, [0, -8], [9, 0]]"), "d"),
            6 => ("1..=3".into(), "d * steps(4)[mode]"),
            _ => {
                ("[[0, 1], [1, 0]]".into(), "([ROW, COL] + d) % [len(MAP), cols(MAP)] - [ROW, COL]")
            }
        };
        let price = if offset == "d" { "MAP[[ROW, COL] + d]" } else { "HERE" };
        let (cost, effect) = (cost(dice, has_costs, price), grid_effect(dice));
        let peek = if dice.one_in(12) { "require MAP[[ROW, COL] + D] != 2; " } else { "" };
        let stride = dice.pick(&[1, 1, 1, 1, 3]);
        let body = format!("for _ in 0..{stride} {{ let D = {offset}; {peek}SHIFT; {effect} }}");
        lines.push(format!("move m{number}(d in {range}) {cost} {{ {body} }}"));
    }
    if dice.one_in(4) {
        lines.push(format!(
            "move turn {} {{ mode = (mode + 1) % MODES }}",
            cost(dice, has_costs, "mode")
        ));
    }
    let deadlines =
        ["", "", "", "", "deadline 14", "deadline 25 - 9 * mode", "deadline 9 + 5 * HERE"];
    lines.push(dice.pick(&deadlines).into());
    let at_goal = format!("goal ROW == {} && COL == {}", goal[0], goal[1]);
    lines.push(match dice.below(6) {
        0 => "goal HERE == 2 && ROW > 3".into(),
        1 => "goal ROW == 0 || COL == cols(MAP) - 1".into(),
        2 => at_goal + " && mode == MODES - 1",
        _ => at_goal,
    });
    let text = lines.join("\n").replace("HERE", "MAP[ROW][COL]").replace("SHIFT", names[2]);
    let target = match spelling {
        0 => State::new().with("at", Value::List(other.map(Value::Number).into())),
        _ => State::new().with("y", other[0]).with("mode", modes - 1),
    };
    let text = text.replace("ROW", names[0]).replace("COL", names[1]);
    Walk { text, settings: vec![("MAP", map)], cell, each, target }
}

fn graph_walk(dice: &mut Dice, rng: &mut Rng) -> Walk {
    let (vertices, most) = (dice.pick(&[2, 9, 60, 300]), dice.pick(&[1, 3, 200, 1 << 40]));
    let count = vertices * dice.between(1, 3);
    let edge = |_| vec![rng.i64(1..=vertices), rng.i64(1..=vertices), rng.i64(0..=most)];
    let edges = rows((0..count).map(edge));
    let (modes, has_costs) = (dice.between(1, 3), !dice.one_in(3));
    let mut lines = vec![
        format!("const N = {vertices}"),
        format!("input E: edges({count}, 1..=N, 0..={most}) {}", dice.pick(&["", "undirected"])),
        format!("state v: 1..=N\nstate mode: 0..{modes}"),
        dice.pick(&["", "", "start(u in 1..=N) { require u % 7 == 1; v = u }"]).into(),
    ];
    for number in 0..dice.between(1, 2) {
        let effect = dice.pick(&["", "", "mode += 1", "require to % 5", "require 60 / (to - 7)"]);
        let cost = cost(dice, has_costs, if number == 0 { "w" } else { "w / 2" });
        lines.push(format!(
            "move m{number}([_, to, w] in outgoing(E, v)) {cost} {{ v = to; {effect} }}"
        ));
    }
    lines.push(dice.pick(&["", "", "deadline 5", "deadline v % 9 - 1 + 4 * mode"]).into());
    lines.push(dice.pick(&["goal v == N", "goal v % 11 == 10", "goal v == N && mode == 1"]).into());
    let each = "for u in 0..=N + 1 { let d = distance(v, u); print(d < 0 ? \"INF\" : d) }";
    let target = State::new().with("v", rng.i64(1..=vertices));
    Walk { text: lines.join("\n"), settings: vec![("E", edges)], cell: "v", each, target }
}

/// The answer as text. Which of several errors is met first depends on the search.
fn shown<T>(result: Result<T, Error>, show: impl FnOnce(T) -> String) -> String {
    match result {
        Ok(value) => show(value),
        Err(Error::Rules(diagnostic)) => {
            let text = diagnostic.message();
            let kinds = ["bounds", "zero", "infinite"];
            format!(
                "error: {}",
                if kinds.iter().any(|kind| text.contains(kind)) { "expected" } else { text }
            )
        }
        Err(error) => panic!("{error}"),
    }
}

impl Walk {
    fn builder(&self, extra: &str, engine: Engine) -> RulesBuilder {
        let builder = Rules::builder(format!("{}\n{extra}", self.text)).engine(engine);
        self.settings.iter().fold(builder, |it, (name, value)| it.set(*name, value.clone()))
    }

    /// The plans to the goal and to the target, and whether a plan is found within `max_cost`.
    fn solve(
        &self,
        padding: &str,
        engine: Engine,
        max_cost: u64,
        tally: &mut Tally,
    ) -> Vec<String> {
        let rules = self.builder(padding, engine).build().unwrap_or_else(|error| panic!("{error}"));
        let solve = rules.solve().estimate(Estimate::None);
        let limited = solve.clone().limits(Limits::new().max_cost(max_cost));
        let queries =
            [solve.clone(), solve.clone().to(self.target.clone()), solve.count(), limited];
        let answer = |(index, solve): (usize, &fewest::rules::Solve)| {
            shown(solve.run(), |answer| {
                *tally.entry(format!("solve: {}", answer.engine)).or_default() += 1;
                match answer.outcome {
                    Outcome::Found(plan) => format!("{plan} {:?}", plan.ways()),
                    Outcome::Unreachable if index < 3 => format!("cut by {:?}", answer.cut_by),
                    _ => "not within the limit".into(),
                }
            })
        };
        queries.iter().enumerate().map(answer).collect()
    }

    fn judge(&self, padding: &str, engine: Engine, output: &str, tally: &mut Tally) -> String {
        let output = output.replace("CELL", self.cell).replace("EACH", self.each);
        let problem = self.builder(&format!("{padding}\noutput {{ {output} }}"), engine).problem();
        let problem = problem.unwrap_or_else(|error| panic!("{error}"));
        shown(problem.judge_cases("input", &self.input(), Detail::default()), |mut cases| {
            for search in &cases[0].searches {
                *tally.entry(format!("judge: {search}")).or_default() += 1;
            }
            cases.remove(0).output
        })
    }

    /// The text of a graph's edges.
    fn input(&self) -> String {
        let edges = self.settings.iter().filter(|setting| setting.0 == "E");
        edges.map(|setting| setting.1.to_string().replace(['[', ']'], " ")).collect()
    }
}

/// Panics at the first disagreement, and prints the program. It puts `questions` of the outputs.
pub fn walk_trial(bytes: Vec<u8>, questions: usize, tally: &mut Tally) {
    let mut dice = Dice::new(bytes);
    let mut rng = Rng::with_seed((0..4).fold(0, |seed, _| seed << 8 | dice.below(256) as u64));
    let walk = if dice.one_in(4) {
        graph_walk(&mut dice, &mut rng)
    } else {
        grid_walk(&mut dice, &mut rng)
    };
    let ways = [(0, Engine::Auto), (1, Engine::Compiled), (1, Engine::Auto)];
    let context =
        |padding| format!("with `{}` and {:?}\n{}", PADDINGS[padding], walk.settings, walk.text);
    for question in (dice.below(8)..).take(questions).map(|it| it % (OUTPUTS.len() + 1)) {
        let max_cost = rng.u64(0..20);
        let mut ask = |padding: usize, engine| match OUTPUTS.get(question) {
            Some(output) => vec![walk.judge(PADDINGS[padding], engine, output, tally)],
            None => walk.solve(PADDINGS[padding], engine, max_cost, tally),
        };
        let right = ask(2, Engine::Interpreter);
        for (padding, engine) in ways {
            assert_eq!(
                ask(padding, engine),
                right,
                "question {question}, {engine:?} {}",
                context(padding)
            );
        }
        if right[0].starts_with("error") {
            *tally.entry(right[0].clone()).or_default() += 1;
        }
    }
}
