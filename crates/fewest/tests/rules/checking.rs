//! Checking an output that holds a plan. Random programs are tried in `agreement.rs`.

use fastrand::Rng;
use fewest::Limits;
use fewest::rules::contest::Verdict;
use fewest::rules::{Problem, Rules};

const LATTICE: &str = "input n: 2..=5000\nstate at: [0..n; 2]
    move R { at[1] += 1 }\nmove D { at[0] += 1 }\ngoal at == [n - 1, n - 1]\n";

fn problem(rules: &str, output: &str) -> Problem {
    Rules::builder(format!("{rules}output {{ {output} }}")).problem().unwrap()
}

fn is_right(problem: &Problem, input: &str, output: &str) -> bool {
    match problem.check("input", input, output).unwrap() {
        Verdict::Right(_) => true,
        Verdict::Wrong(_) | Verdict::Malformed(_) => false,
        Verdict::Undecided(why) => panic!("{why}"),
    }
}

/// The cells of a random shortest way across the lattice, a line each.
fn staircase(n: usize, rng: &mut Rng) -> Vec<String> {
    let mut axes = [vec![0; n - 1], vec![1; n - 1]].concat();
    rng.shuffle(&mut axes);
    let mut at = [0, 0];
    let mut cells = vec!["0 0".to_owned()];
    for axis in axes {
        at[axis] += 1;
        cells.push(format!("{} {}", at[0], at[1]));
    }
    cells
}

#[test]
fn a_long_path_among_very_many_is_replayed_either_way() {
    let mut cells = staircase(400, &mut Rng::with_seed(1));
    for output in ["print(path(at))", "let p = path(at); reverse(p); for c in p { print(c) }"] {
        let problem = problem(LATTICE, output);
        assert!(is_right(&problem, "400", &cells.join("\n")));
        let mut jumping = cells.clone();
        jumping.swap(500, 501);
        assert!(!is_right(&problem, "400", &jumping.join("\n")));
        cells.reverse();
        assert!(!is_right(&problem, "400", &cells.join("\n")));
    }
}

#[test]
fn a_wrong_length_is_refused_however_many_plans_print_alike() {
    let problem = problem(LATTICE, "let p = path(at[0] + at[1]); print(len(p)); print(p)");
    let sums: String = (0..79).map(|sum| format!(" {sum}")).collect();
    assert!(is_right(&problem, "40", &format!("79{sums}")));
    assert!(!is_right(&problem, "40", &format!("78{sums}")));
}

#[test]
fn a_path_that_is_printed_by_index_is_searched_for() {
    let mut cells = staircase(30, &mut Rng::with_seed(2));
    for index in ["i", "len(p) - 1 - i"] {
        let output = format!("let p = path(at); for i in 0..len(p) {{ print(p[{index}]) }}");
        assert!(is_right(&problem(LATTICE, &output), "30", &cells.join("\n")));
        cells.reverse();
    }
}

#[test]
fn giving_up_is_not_a_wrong_answer() {
    let problem = problem(LATTICE, "print(cost); print(sum(path(at[0] * at[0])) % 1_000_003)");
    let verdict = |input, output| problem.check("input", input, output).unwrap();
    assert!(matches!(verdict("30", "58 -1"), Verdict::Undecided(_)));
    assert!(matches!(verdict("30", "57 -1"), Verdict::Wrong(_)));
    assert!(matches!(verdict("4", "6 -1"), Verdict::Wrong(_)));
}

#[test]
fn a_replay_needs_no_search_of_its_own() {
    let rules = "state bits: [0..2; 60]\nmove set(i in 0..60) { bits[i] = 1 }
        move fill { bits = [1; 60] }\nmove flood { bits = [1; 60] }\ngoal sum(bits) == 60\n";
    let problem = problem(rules, "print(plan)").limits(Limits::new().max_states(500));
    assert!(is_right(&problem, "", "flood"));
    assert!(!is_right(&problem, "", "set 3 flood"));
}

#[test]
fn cases_with_other_moves_are_each_replayed_by_their_own() {
    let problem = problem(&format!("cases 1..=9\n{LATTICE}"), "write(plan, \"\\n\")");
    assert!(is_right(&problem, "3 2 3 2", "DR DRRD DR"));
    assert!(!is_right(&problem, "3 2 3 2", "DR DR DRRD"));
}
