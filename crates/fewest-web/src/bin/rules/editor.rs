//! Rules from the editor: checking, solving and exploring them.

use std::time::Duration;

use fewest::rules::judging::Board;
use fewest::rules::{Rules, Solution};
use fewest_app::rules::report::{labels, plan_of, write_answer, write_summary};
use fewest_app::rules::{
    ExploreRequest, LoadedRules, RequestLimits, RulesRequest, SolveRequest, UserValue, load_problem,
};
use fewest_app::{Context, InputFile};
use fewest_io::picture::Bars;
use fewest_io::{Kind, Result};
use fewest_web::{MEMORY, Page};
use serde_json::{Value, json};

/// Checking follows each pause in typing, so rules that take longer are checked only when run.
const CHECK_TIME: Duration = Duration::from_secs(2);
/// A plan with more moves than this is not stepped through.
const MAX_STEPS: usize = 2000;

fn filled(page: &Page, key: &str) -> Option<String> {
    Some(page.text(key)).filter(|text| !text.trim().is_empty()).map(String::from)
}

fn load(page: &Page, limits: RequestLimits) -> Result<LoadedRules> {
    let text = page.text("rules");
    // The page keeps the value of a parameter that has been deleted, in case it comes back.
    let (names, _) = Rules::builder(text).declared()?;
    let value = |name: String| {
        let text =
            page.request["parameters"][&name].as_str().filter(|text| !text.trim().is_empty())?;
        let value = match text.trim().contains('\n') {
            true => UserValue::Pasted(text.into()),
            false => UserValue::Text(text.trim().into()),
        };
        Some((name, value))
    };
    let parameters = names.into_iter().filter_map(value).collect();
    let request = RulesRequest {
        text: text.into(),
        name: "rules".into(),
        parameters,
        limits,
        ..Default::default()
    };
    let problem = load_problem(&request, page)?.limits(limits.for_search(page));
    let input = filled(page, "input").filter(|_| problem.needs_input());
    LoadedRules::new(
        &problem,
        "rules",
        input.map(|text| InputFile::Text("input".into(), text)).as_ref(),
        page,
    )
}

pub fn check(page: &Page) -> Value {
    let (parameters, has_inputs) = Rules::builder(page.text("rules")).declared().ok().unzip();
    let error = load(page, RequestLimits::new(Some(MEMORY), Some(CHECK_TIME))).err();
    let error = error.filter(|error| !matches!(error.kind(), Kind::Stopped(_)));
    json!({"parameters": parameters, "hasInputs": has_inputs, "error": error.map(|it| it.to_string())})
}

pub fn solve(page: &Page) -> Result<Value> {
    let [from, to] = ["from", "to"].map(|key| filled(page, key).map(UserValue::Text));
    let request = SolveRequest {
        from,
        to,
        after: filled(page, "after"),
        limits: page.limits(),
        ..Default::default()
    };
    let (mut text, mut steps) = (Vec::new(), json!([]));
    load(page, request.limits)?.solve(&request, page, |answer| {
        if let Some(plan) = plan_of(&answer) {
            steps = steps_json(plan, None, page)?;
        }
        Ok(write_answer(&mut text, &answer, None, false)?)
    })?;
    Ok(json!({"text": String::from_utf8_lossy(&text), "steps": steps}))
}

pub fn explore(page: &Page) -> Result<Value> {
    let from = filled(page, "from").map(UserValue::Text);
    let request = ExploreRequest { from, limits: page.limits(), ..Default::default() };
    let found = load(page, request.limits)?.explore(&request, page)?;
    let bars = Bars { distances: &found.distances, counts: &found.counts };
    let (mut text, mut chart) = (Vec::new(), Vec::new());
    bars.write_svg(&mut chart)?;
    bars.write_text(&mut text, None)?;
    write_summary(&mut text, &found)?;
    Ok(json!({"text": String::from_utf8_lossy(&text), "chart": String::from_utf8_lossy(&chart)}))
}

/// Each state of a plan, with its move, its drawing and its cell of the `board`.
pub fn steps_json(plan: &Solution, board: Option<&Board>, page: &Page) -> Result<Value> {
    if plan.states().len() > MAX_STEPS {
        page.note("the plan has too many moves to step through".into());
        return Ok(json!([]));
    }
    // A drawing of each state of a large board would take far more memory than the search did.
    let is_drawn = board.is_none_or(|board| board.symbols.len() <= MAX_STEPS);
    let mut drawings = if is_drawn { plan.drawings()? } else { Vec::new() }.into_iter();
    let step = |(label, state): (String, fewest::rules::State)| {
        let (drawing, cell) =
            (drawings.next().unwrap_or_default(), board.and_then(|it| it.cell(&state)));
        json!({"move": label, "state": state.to_string(), "drawing": drawing, "cell": cell})
    };
    Ok(labels(plan).zip(plan.states()).map(step).collect())
}
