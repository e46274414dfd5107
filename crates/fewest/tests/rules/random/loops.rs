//! Random loops in a constant and in `output`. Lowered, they must print what the interpreter prints,
//! or fail with its message.

use fewest::rules::{Engine, Rules};

use super::author::Dice;
use super::trial::Tally;

/// The variables around each loop: small and large, in a list and dense.
const START: &str = "let n = 3; let pair = [1, 2]; let list = [7; 40]; let grid = [[0; 9]; 5]
    let fixed = [k * k % 13 for k in 0..2000]";
const RANGES: [&str; 6] = ["0..300", "-5..=40", "fixed", "[k % 5 for k in 0..70]", "0..n", "list"];

fn number(dice: &mut Dice, depth: usize) -> String {
    if depth == 0 {
        return dice.pick(&["i", "i", "n", "3", "pair[1]", "len(fixed)", "-1"]).into();
    }
    let [a, b] = [(); 2].map(|()| number(dice, depth - 1));
    match dice.below(12) {
        0 => format!("list[({a}) % 40]"),
        1 => format!("grid[({a}) % 5][({b}) % 9]"),
        2 => format!("fixed[({a}) % 2000]"),
        3 => format!("({a} < {b} ? {a} : 0)"),
        4 => format!("twice({a})"),
        5 => format!("min({a}, {b})"),
        6 if dice.one_in(4) => {
            dice.pick(&["list[i]", "99 / (i - 37)", "sum(list)", "(i << 57)"]).into()
        }
        _ => format!("({a} {} {b}) % 1009", dice.pick(&["+", "-", "*", "^", "=="])),
    }
}

fn statement(dice: &mut Dice, depth: usize, may_print: bool) -> String {
    let [a, b] = [(); 2].map(|()| number(dice, 2));
    let operator = dice.pick(&["=", "+=", "^="]);
    match dice.below(if depth == 0 { 9 } else { 13 }) {
        0 => format!("n = ({a}) % 50"),
        1 => format!("pair = [{a}, pair[0]] % 99"),
        2 | 3 => format!("list[({a}) % 40] {operator} {b}"),
        4 => format!("grid[({a}) % 5][({b}) % 9] {operator} i"),
        5 => format!("if ({a}) % 23 == 7 {{ {} }}", dice.pick(&["break", "continue"])),
        6 if may_print => format!("print({a}, ({b}) % 2 ? \"odd\" : pair)"),
        7 if may_print => format!("write(text('a' + ({a}) % 26), [[i], [n]], {b})"),
        6..9 => dice
            .pick(&[
                "swap(pair[0], pair[1])",
                "n = sum([i % 3 for j in 0..4])",
                "swap(list[0], list[1])",
            ])
            .into(),
        9 | 10 => format!("if {a} > {b} {{ {} }}", body(dice, depth - 1, may_print)),
        11 => format!("for i in 0..({a}) % 7 {{ {} }}", body(dice, depth - 1, may_print)),
        _ => format!("let kept = list; list[0] = {a}; n = kept[0] % 9"),
    }
}

fn body(dice: &mut Dice, depth: usize, may_print: bool) -> String {
    let count = dice.between(1, 3);
    (0..count).map(|_| statement(dice, depth, may_print) + "\n").collect()
}

/// Some loops, with what they leave in `all`.
fn loops(dice: &mut Dice, may_print: bool) -> String {
    let mut text = format!("{START}\nfor round in 0..2 {{\n");
    let range = dice.pick(&RANGES);
    text += &match dice.below(4) {
        0 => format!("let i = 0; while i < 600 {{ i += 1; {} }}", body(dice, 1, may_print)),
        1 => format!("for [i, _] in find_all(grid, 0) {{ {} }}", body(dice, 1, may_print)),
        _ => format!("for i in {range} {{ {} }}", body(dice, 1, may_print)),
    };
    let [a, b] = [(); 2].map(|()| number(dice, 2));
    let item = dice.pick(&[a.clone(), format!("[{a}, i]"), format!("i % 9 ? [i] : [{a}, 0]")]);
    let filter = dice.pick(&[String::new(), format!("if ({b}) % 3")]);
    text + &format!("\n}}\nlet all = [n, pair, list, grid, [{item} for i in {range} {filter}]]")
}

/// Panics if the engines disagree, and prints the program.
pub fn loop_trial(bytes: Vec<u8>, tally: &mut Tally) {
    let mut dice = Dice::new(bytes);
    let rest = match dice.one_in(3) {
        true => format!(
            "fn f() {{ {}\nreturn all }}\nconst ALL = f()\noutput {{ print(ALL) }}",
            loops(&mut dice, false)
        ),
        false => format!("output {{ {}\nprint(all) }}", loops(&mut dice, true)),
    };
    let text = format!("fn twice(x) {{ if x > 500 {{ return x }}; return 2 * x }}\n{rest}");
    let [right, others @ ..] =
        [Engine::Interpreter, Engine::Auto, Engine::Compiled].map(|engine| {
            let problem = Rules::builder(&text).engine(engine).problem();
            problem.and_then(|problem| problem.judge("")).map_err(|error| error.to_string())
        });
    assert!(others.iter().all(|other| *other == right), "{text}\n{right:?}\n{others:?}");
    *tally.entry(if right.is_ok() { "printed" } else { "failed" }.into()).or_default() += 1;
}
