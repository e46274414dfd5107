//! Requests as a front end with no disk and no child processes makes them.

use std::time::Duration;

use fewest::Watch;
use fewest::rules::Problem;
use fewest::rules::judging::Detail;
use fewest_app::contest::{
    self, CheckRequest, Entry, StressReport, StressRequest, SuiteRequest, built_in,
};
use fewest_app::maps::{FieldRequest, LoadedMap, Location, Queries, StepOptions};
use fewest_app::rules::{RequestLimits, RulesRequest, load_problem};
use fewest_app::{Context, InputFile};
use fewest_io::map::{Map, Options};
use fewest_io::{Encoding, Input, Note, json};
use serde_json::json;

struct Page(Watch);

impl Context for Page {
    fn threads(&self) -> Option<usize> {
        Some(1)
    }

    fn watch(&self) -> &Watch {
        &self.0
    }

    fn encoding(&self) -> Encoding {
        Encoding::default()
    }

    fn note(&self, _: Note) {}
}

fn page() -> Page {
    Page(Watch::new())
}

fn text(text: &str) -> InputFile {
    InputFile::Text("text".into(), text.into())
}

fn hide_and_seek() -> Problem {
    let text = built_in::find("1697").unwrap().rules.into();
    load_problem(&RulesRequest { text, ..RulesRequest::default() }, &page()).unwrap()
}

fn stress(time: Duration, mut program: impl FnMut(&str) -> String + Send) -> StressReport {
    let request = StressRequest { seed: 0, shrink: None, time, memory: None };
    let entry =
        Entry { problem: &hide_and_seek(), name: "1697", program: &mut program, reference: None };
    request.run(entry, &page()).unwrap()
}

#[test]
fn judge_reports_each_case() {
    let limits = RequestLimits::default();
    let cases = contest::judge(
        hide_and_seek(),
        "in",
        "5 17",
        Detail { has_plans: true, explains: false },
        limits,
        &page(),
    )
    .unwrap();
    let plan = ["back", "double", "double", "forward"];
    let expected = json!({"status": "found", "case": 1, "cost": 4, "plan": plan, "output": "4\n"});
    assert_eq!(contest::case_json(1, &cases[0]), expected);
}

#[test]
fn check_blames_a_wrong_jury_and_not_the_program() {
    for (output, answer, status) in [("4", "4", 0), ("5", "4", 1), ("4", "5", 3)] {
        let request = CheckRequest { output: text(output), answer: Some(text(answer)) };
        let verdict = request.check(&hide_and_seek(), &text("5 17"), &page()).unwrap();
        assert_eq!(verdict.status_and_line().0, status, "{output} {answer}");
    }
}

#[test]
fn stress_shrinks_the_failure_of_a_program_that_never_doubles() {
    let walk = |input: &str| {
        let ends: Vec<u64> = input.split_whitespace().map(|end| end.parse().unwrap()).collect();
        ends[0].abs_diff(ends[1]).to_string()
    };
    let report = stress(Duration::from_secs(60), walk);
    let failure = report.failure.unwrap();
    assert!(!failure.explanation.is_empty());
    assert!(failure.cause.as_ref().unwrap().contains("never makes the move `double` (1697:"));
    assert_eq!(failure.verdict(), "wrong answer");
    assert_eq!(failure.run.output, walk(&failure.input));
    assert!(failure.input.len() <= 5, "{}", failure.input);
}

#[test]
fn stress_finds_nothing_in_a_right_program() {
    let problem = hide_and_seek();
    let report = stress(Duration::from_secs(2), |input| problem.judge(input).unwrap());
    assert_eq!(report.to_json()["status"], "complete");
    assert!(report.tried > 0);
}

#[test]
fn a_page_tests_a_program_with_no_cache_and_no_processes() {
    let load = |text: &str| {
        load_problem(&RulesRequest { text: text.into(), ..Default::default() }, &page())
    };
    let rules = "input a: 0..=40, b: 0..=40\nstate x: 0..=40 = a\nmove up { x += 3 }\nmove down { x -= 2 }\ngoal x == b";
    let problem = &load(rules).unwrap();
    let suite = SuiteRequest { seed: 0, memory: None, cache: None }.run(problem, &page()).unwrap();
    for (own_rules, verdict, cause) in [
        (rules.into(), "accepted", None),
        (
            rules.replace("+= 3", "+= 4"),
            "wrong answer",
            Some("has `x += 4` in place of `x += 3` (hops:3)"),
        ),
        (rules.replace("+= 3", "+= 7"), "wrong answer", None),
        (format!("{rules}\noutput {{ print(-1) }}"), "wrong answer", None),
    ] {
        let own = load(&own_rules).unwrap();
        let program = &mut |input: &str| own.judge(input).unwrap();
        let entry = Entry { problem, name: "hops", program, reference: None };
        let report = contest::test(entry, &suite, None, &page()).unwrap().to_json();
        assert_eq!(report["verdict"], verdict);
        assert_eq!(
            report["cause"].as_str().map(|it| it.split_once("a search that ").unwrap().1),
            cause
        );
    }
}

#[test]
fn a_field_reports_its_summary_and_paths() {
    let map = Map::read(Input::from_bytes("map", "S.#\n#..\n"), &Options::default()).unwrap();
    let loaded = LoadedMap::new(map, Default::default()).unwrap();
    let (field, info) = loaded.field(&FieldRequest::default(), &page()).unwrap().value;
    let mut line = Vec::new();
    json::Object::write_line(&mut line, |it| info.write_json(it, &field, Some(&[(0, 1)]))).unwrap();
    let expected = json!({
        "status": "complete", "rows": 2, "cols": 3, "reached": 4, "max": 3, "farthest": [1, 2],
        "paths": [{"status": "found", "cost": 1, "path": [[0, 0], [0, 1]]}],
    });
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&line).unwrap(), expected);
}

#[test]
fn a_thin_array_has_as_many_axes_as_its_queries() {
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2, 2), }\n";
    let npy =
        [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), &[1; 4]].concat();
    let map = Map::read(Input::from_bytes("thin.npy", npy), &Options::default()).unwrap();
    let steps = StepOptions::default();
    for (line, axes) in [("0 0 1 1\n", 2), ("0 0 0 0 1 1\n", 3)] {
        let mut file = text(line);
        let loaded =
            LoadedMap::for_request::<()>(map.clone(), &steps, &mut [], Some(&mut file), &page())
                .unwrap();
        assert_eq!(loaded.map().axes(), axes);
        assert!(
            loaded.route_batch(&Queries::File(file), &steps, Default::default(), &page()).is_ok()
        );
    }
    let mut from = Some(vec![Location::<()>::File(text("0 1 1\n"))]);
    let loaded = LoadedMap::for_request(map, &steps, &mut [&mut from], None, &page()).unwrap();
    assert_eq!(loaded.map().axes(), 3);
}
