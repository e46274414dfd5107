//! The rules language and its searches, through the library's public interface.

mod agreement;
mod checking;
mod diagnostics;
mod estimates;
mod generating;
mod graphs;
mod language;
mod limits;
mod notation;
mod pieces;
mod problems;
mod puzzles;
mod random;
mod searches;
mod shapes;
mod statements;
mod stored;
mod suites;

use fewest::Outcome;
use fewest::rules::{Engine, Rules, Solve};

/// The plan, "no solution", the stop or the error, as text.
fn told(solve: &Solve) -> String {
    match solve.run().map(|answer| answer.outcome) {
        Ok(Outcome::Found(plan)) => plan.to_string(),
        Ok(Outcome::Unreachable) => "no solution".into(),
        Ok(Outcome::Stopped(stop)) => format!("stopped: {}", stop.reason.name()),
        Err(error) => error.to_string(),
    }
}

/// What `ask` says of the rules, or why they are refused. It must not depend on the engine.
#[track_caller]
fn on_both(text: &str, ask: impl Fn(&Rules) -> String) -> String {
    let [interpreted, compiled] = [Engine::Interpreter, Engine::Compiled].map(|engine| {
        Rules::builder(text).engine(engine).build().map_or_else(|e| e.to_string(), |it| ask(&it))
    });
    assert_eq!(interpreted, compiled);
    compiled
}

#[track_caller]
fn solved(text: &str) -> String {
    on_both(text, |rules| told(&rules.solve()))
}

#[track_caller]
fn assert_says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "expected `{wanted}` in:\n{text}");
}
