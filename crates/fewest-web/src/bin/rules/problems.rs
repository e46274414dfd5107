//! The built-in problems: their statements, inputs and outputs, and how a search spreads.

use std::ops::ControlFlow;

use fewest::rules::judging::{Board, Detail};
use fewest::rules::{Problem, State};
use fewest_app::contest::{self, Statement, Wanted, built_in};
use fewest_app::rules::report::plan_of;
use fewest_app::rules::{
    ExploreRequest, LoadedRules, RequestLimits, RulesRequest, SolveRequest, load_problem,
};
use fewest_app::{Context, InputFile};
use fewest_io::{Result, picture};
use fewest_web::Page;
use serde_json::{Value, json};

use crate::editor::steps_json;

/// A search is shown for up to this many states, on a board of up to as many cells.
const MAX_SHOWN_STATES: u64 = 1_000_000;

pub fn list() -> Value {
    let mut all = built_in::ALL.to_vec();
    all.sort_by_key(|problem| problem.rank_among_named().unwrap_or(usize::MAX));
    let entry = |problem: built_in::BuiltIn| {
        let mut entry = problem.to_json();
        entry["isFirst"] = problem.rank_among_named().is_some().into();
        entry
    };
    all.into_iter().map(entry).collect()
}

pub fn load(page: &Page) -> Result<Problem> {
    let built_in = built_in::require(page.text("problem"))?;
    let (text, name) = (built_in.rules.into(), built_in.id.into());
    load_problem(&RulesRequest { text, name, limits: page.limits(), ..Default::default() }, page)
}

pub fn statement(page: &Page) -> Result<Value> {
    let problem = load(page)?;
    let paragraphs = Statement::of(problem.source(), page.text("problem")).paragraphs();
    Ok(json!({"paragraphs": paragraphs, "sample": problem.sample_input().unwrap_or_default()}))
}

pub fn generate(page: &Page) -> Result<Value> {
    let (seed, wanted) =
        (page.request["seed"].as_u64().unwrap_or(0), Wanted::new(Some(page.text("size")), None)?);
    Ok(contest::generate(&load(page)?, seed, wanted, page.limits(), page)?.input.into())
}

pub fn judge(page: &Page) -> Result<Value> {
    let detail = Detail { has_plans: false, explains: false };
    let cases =
        contest::judge(load(page)?, "input", page.text("input"), detail, page.limits(), page)?;
    Ok(cases.iter().map(|case| &case.output[..]).collect::<String>().into())
}

/// The plan of the first case, and the spread of its search if that is over a board.
pub fn explain(page: &Page) -> Result<Value> {
    let problem = load(page)?;
    if problem.variables().next().is_none() {
        return Ok(json!({"steps": [], "spread": null}));
    }
    let input = InputFile::Text("input".into(), page.text("input").into());
    let loaded = LoadedRules::new(&problem, page.text("problem"), Some(&input), page)?;
    let board =
        problem.board(&loaded.rules).filter(|board| board.symbols.len() as u64 <= MAX_SHOWN_STATES);
    let mut steps = json!([]);
    if loaded.rules.has_goal() {
        loaded.solve(
            &SolveRequest { limits: page.limits(), ..Default::default() },
            page,
            |answer| {
                if let Some(plan) = plan_of(&answer) {
                    steps = steps_json(plan, board.as_ref(), page)?;
                }
                Ok(())
            },
        )?;
    }
    let spread = board.map(|board| spread(&loaded, &board, page)).transpose()?;
    Ok(json!({"steps": steps, "spread": spread.flatten()}))
}

fn spread(loaded: &LoadedRules, board: &Board, page: &Page) -> Result<Option<Value>> {
    let mut costs = vec![-1i64; board.symbols.len()];
    let limits = RequestLimits { max_states: Some(MAX_SHOWN_STATES), ..page.limits() };
    let visit = |cost: u64, state: State| {
        let slot = board.cell(&state).and_then(|(row, col)| costs.get_mut(row * board.cols + col));
        if let Some(slot @ -1) = slot {
            *slot = cost as i64;
        }
        ControlFlow::Continue(())
    };
    if loaded.list(&ExploreRequest { limits, ..Default::default() }, page, visit)?.stopped.is_some()
    {
        page.note("the search has too many states to be drawn".into());
        return Ok(None);
    }
    let (ramp, floor, wall) = picture::field_colours();
    let colours = json!({"ramp": ramp, "floor": floor, "wall": wall});
    Ok(Some(
        json!({"cols": board.cols, "symbols": board.symbols, "costs": costs, "colours": colours}),
    ))
}
