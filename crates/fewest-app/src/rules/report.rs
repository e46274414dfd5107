//! The reports on rules files: their JSON and their text, and a plan's trace and frames.

use std::io::{self, Write};

use fewest::Outcome;
use fewest::rules::{Answer, Exploration, Solution, State, Table};
use fewest_io::json::Object;
use fewest_io::picture::Frames;
use fewest_io::printable;
use fewest_io::rules::to_json;
use serde_json::{Value, json};

use super::notes::assumes_estimate;
use super::solve::SolveRequest;
use crate::context::stopped_json;

/// A move with a longer name than this does not widen the other lines of a trace.
const MAX_LABEL_WIDTH: usize = 40;

/// The plan that an answer has: the one that was found, or the best before a stop.
pub fn plan_of(answer: &Answer) -> Option<&Solution> {
    if let Outcome::Found(solution) = &answer.outcome { Some(solution) } else { answer.best() }
}

/// What is proved of the least cost, beside a plan that is not known to be the best.
fn gap(plan: &Solution) -> String {
    match (plan.lower_bound(), plan.cost()) {
        (least, most) if least == most => "no plan is cheaper, but another may be as cheap".into(),
        (least, most) if plan.has_unit_costs() => {
            format!("the best plan has between {least} and {most} moves")
        }
        (least, most) => format!("the best plan costs between {least} and {most}"),
    }
}

/// Writes the JSON report of `answer` to `request`. See [`write_plan_json`] for `trace`.
pub fn write_answer_json(
    object: &mut Object,
    answer: &Answer,
    trace: Option<&[String]>,
    request: &SolveRequest,
) -> io::Result<()> {
    match &answer.outcome {
        Outcome::Found(solution) => {
            write_plan_json(object, solution, trace, false)?;
            if request.suboptimal.is_some() {
                object.field("optimal", solution.lower_bound() == solution.cost())?;
                object.field("lower_bound", solution.lower_bound())?;
            }
        }
        Outcome::Unreachable => object.field("status", "unreachable")?,
        Outcome::Stopped(stop) => {
            object.extend(&stopped_json(stop.reason))?;
            object.field("lower_bound", stop.lower_bound)?;
            if let Some(best) = answer.best() {
                object.field("best", json!({"cost": best.cost(), "plan": best.moves()}))?;
            }
        }
    }
    let cuts = request.cuts(answer);
    if assumes_estimate(answer) {
        object.field("assumes", "estimate")?;
    }
    if cuts.is_empty() { Ok(()) } else { object.field("cut_by", cuts) }
}

/// Writes the JSON report of one plan. With `trace`, which holds the drawings of the states if the
/// rules have any, it lists every state.
pub fn write_plan_json(
    object: &mut Object,
    solution: &Solution,
    trace: Option<&[String]>,
    assumes_estimate: bool,
) -> io::Result<()> {
    object.field("status", "found")?;
    object.field("cost", solution.cost())?;
    object.list("plan", solution.move_names())?;
    object.field("start", solution.states().next().as_ref().map(to_json))?;
    object.field("end", solution.states().next_back().as_ref().map(to_json))?;
    if let Some(ways) = solution.ways() {
        object.field("ways", ways)?;
    }
    if let Some(drawings) = trace {
        object.list("trace", solution.states().map(|state| to_json(&state)))?;
        if !drawings.is_empty() {
            object.field("drawings", drawings)?;
        }
    }
    if assumes_estimate { object.field("assumes", "estimate") } else { Ok(()) }
}

pub fn write_exploration_json(
    object: &mut Object,
    found: &Exploration,
    with_cuts: bool,
    is_verified: bool,
) -> io::Result<()> {
    object.extend(&found.stopped.map_or_else(|| json!({"status": "complete"}), stopped_json))?;
    object.field("states", found.states())?;
    if found.stopped.is_none() {
        object.field("eccentricity", found.distances.last().unwrap_or(&0))?;
    }
    if let Some(unsolvable) = found.unsolvable {
        object.field("unsolvable", unsolvable)?;
    }
    object.field("distances", &found.distances)?;
    object.field("counts", &found.counts)?;
    if found.stopped.is_none() {
        object.list("farthest", found.farthest.iter().map(to_json))?;
    }
    if with_cuts && !found.cut_by.is_empty() {
        object.field("cut_by", &found.cut_by)?;
    }
    if is_verified { object.field("verified", true) } else { Ok(()) }
}

/// The JSON report of one state that an exploration lists.
pub fn listed_state_json(distance: u64, state: &State) -> Value {
    json!({"distance": distance, "state": to_json(state)})
}

pub fn table_json(table: &Table) -> Value {
    json!({"status": "complete", "states": table.states(), "bytes": table.as_bytes().len()})
}

/// The name of the search that gave `answer`, with the tables of its heuristic.
pub fn algorithm(answer: &Answer) -> String {
    let tables = answer.guide().into_iter().flat_map(|guide| &guide.tables);
    let at_start = answer.guide().and_then(|guide| guide.at_start);
    let at_start = at_start.map(|value| format!("the heuristic is {value} at the start"));
    at_start.iter().chain(tables).fold(answer.engine.clone(), |all, part| format!("{all}; {part}"))
}

/// `start`, and then the name of each move.
pub fn labels(solution: &Solution) -> impl Iterator<Item = String> {
    std::iter::once("start".into()).chain(solution.move_names())
}

/// Writes each move with the state after it, and that state's drawing if there is one.
pub fn write_trace(
    out: &mut dyn Write,
    solution: &Solution,
    drawings: &[String],
) -> io::Result<()> {
    let width =
        labels(solution).map(|label| label.chars().count()).max().unwrap_or(0).min(MAX_LABEL_WIDTH);
    for (step, (label, state)) in labels(solution).zip(solution.states()).enumerate() {
        writeln!(out, "  {label:width$}  {state}")?;
        for line in drawings.get(step).into_iter().flat_map(|drawing| drawing.lines()) {
            writeln!(out, "    {}", printable(line))?;
        }
    }
    Ok(())
}

/// A frame for each state of a plan: its drawing, or else its variables.
pub fn frames(solution: &Solution, drawings: &[String]) -> Frames {
    let plain =
        |state: State| state.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
    let texts = solution
        .states()
        .enumerate()
        .map(|(step, state)| drawings.get(step).cloned().unwrap_or_else(|| plain(state)));
    Frames(labels(solution).zip(texts).collect())
}

/// Writes an answer for people. With `is_in_batch`, what is proved of a plan goes on the plan's own line.
pub fn write_answer(
    out: &mut dyn Write,
    answer: &Answer,
    trace: Option<&[String]>,
    is_in_batch: bool,
) -> io::Result<()> {
    let (plan, remark) = match (&answer.outcome, answer.best()) {
        (Outcome::Found(plan), _) if plan.lower_bound() == plan.cost() => {
            return write_plan(out, plan, trace);
        }
        (Outcome::Found(plan), _) => (plan, gap(plan)),
        (Outcome::Unreachable, _) => return writeln!(out, "no solution"),
        (Outcome::Stopped(_), Some(best)) => (best, format!("stopped: {}", gap(best))),
        (Outcome::Stopped(stop), None) => {
            return writeln!(
                out,
                "stopped: {}; no plan costs less than {}",
                stop.reason, stop.lower_bound
            );
        }
    };
    if is_in_batch {
        write!(out, "{remark}; ")?;
        return write_plan(out, plan, trace);
    }
    write_plan(out, plan, trace)?;
    writeln!(out, "{remark}")
}

pub fn write_plan(
    out: &mut dyn Write,
    solution: &Solution,
    trace: Option<&[String]>,
) -> io::Result<()> {
    match solution.ways() {
        Some(ways) => writeln!(out, "{solution} (one of {ways})")?,
        None => writeln!(out, "{solution}")?,
    }
    trace.map_or(Ok(()), |drawings| write_trace(out, solution, drawings))
}

/// Writes what follows the counts of an exploration.
pub fn write_summary(out: &mut dyn Write, found: &Exploration) -> io::Result<()> {
    if let Some(reason) = found.stopped {
        let caveat = "the counts above are exact, and more states may lie beyond";
        return writeln!(out, "stopped: {reason}; {caveat}");
    }
    if let Some(count @ 1..) = found.unsolvable {
        writeln!(
            out,
            "{count} more {} no solution",
            if count == 1 { "state has" } else { "states have" }
        )?;
    }
    let states = found.states();
    let noun = if states == 1 { "state" } else { "states" };
    let Some(eccentricity) = found.distances.last() else { return writeln!(out, "0 states") };
    writeln!(out, "{states} {noun}, eccentricity {eccentricity}\nfarthest:")?;
    for state in &found.farthest {
        writeln!(out, "  {state}")?;
    }
    match found.counts.last().map_or(0, |count| count - found.farthest.len() as u64) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more"),
    }
}
