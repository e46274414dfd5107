//! The page's requests on problems and rules.

mod editor;
mod problems;
mod testing;

use fewest_io::{Error, quote};
use fewest_web::Page;
use wasm_bindgen::prelude::*;

/// Answers a request.
#[wasm_bindgen]
pub fn answer(request: &str) -> String {
    Page::answer(request, |page| match page.text("kind") {
        "problems" => Ok(problems::list()),
        "statement" => problems::statement(page),
        "generate" => problems::generate(page),
        "judge" => problems::judge(page),
        "explain" => problems::explain(page),
        "suite" => testing::suite_files(page),
        "test" => testing::test(page),
        "check" => Ok(editor::check(page)),
        "solve" => editor::solve(page),
        "explore" => editor::explore(page),
        kind => Err(Error::new(format!("{} is not a request", quote(kind)))),
    })
}

fn main() {}
