//! Judging a solution that the page runs, and handing out the suite for one that it cannot.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use fewest::rules::Problem;
use fewest::rules::judging::{StatementLimits, Suite};
use fewest_app::contest::{self, Entry, Exit, Layout, Package, Program, Run, SuiteRequest};
use fewest_io::{Error, Result};
use fewest_web::{MEMORY, Page};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::problems;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = fewestHost)]
    fn run(input: &str, max_output: usize) -> String;
}

/// The solution that the worker has compiled. The page measures neither its time nor its memory.
struct Solution;

impl Program for Solution {
    fn limits(&self) -> StatementLimits {
        StatementLimits::default()
    }

    fn run(&mut self, input: &str, _: Duration, max_output: usize) -> Result<Run> {
        let ended: Value = serde_json::from_str(&run(input, max_output)).unwrap_or_default();
        if let Some(needed) = ended["unsupported"].as_str() {
            let cause = format!("no verdict: your program needs {needed}, which this page lacks");
            return Err(Error::new(cause).help("judge it with the command `fewest test`"));
        }
        let [output, errors] =
            ["output", "errors"].map(|key| ended[key].as_str().unwrap_or_default().to_owned());
        let exit = match ended["crashed"].as_bool() {
            _ if output.len() > max_output => Exit::TooMuchOutput,
            Some(false) => Exit::Success,
            _ => Exit::Crash("an error".into()),
        };
        Ok(Run { exit, output, errors, ..Run::default() })
    }
}

/// The problem's suite. The last one is kept, since a person tests one problem many times.
fn suite(problem: &Problem, page: &Page) -> Result<Rc<Suite>> {
    thread_local!(static LAST: RefCell<Option<(String, Rc<Suite>)>> = const { RefCell::new(None) });
    let name = page.text("problem");
    let suite = match LAST.take().filter(|(known, _)| known == name) {
        Some((_, suite)) => suite,
        None => {
            Rc::new(SuiteRequest { seed: 0, memory: Some(MEMORY), cache: None }.run(problem, page)?)
        }
    };
    LAST.set(Some((name.into(), suite.clone())));
    Ok(suite)
}

pub fn test(page: &Page) -> Result<Value> {
    let problem = problems::load(page)?;
    let entry = Entry {
        problem: &problem,
        name: page.text("problem"),
        program: &mut Solution,
        reference: None,
    };
    let report = contest::test(entry, &*suite(&problem, page)?, Some(MEMORY), page)?;
    let mut verdict = report.to_json();
    verdict["headline"] = report.headline(Solution.limits()).into();
    Ok(verdict)
}

/// The text of each file of the suite, by its path.
pub fn suite_files(page: &Page) -> Result<Value> {
    let problem = &problems::load(page)?;
    let (name, suite) = (page.text("problem"), &*suite(problem, page)?);
    let package = Package { problem, name, suite, has_reference: false, solutions: Vec::new() };
    Ok(package.files(Layout::Pairs).into_iter().map(|file| (file.path, file.text)).collect())
}
