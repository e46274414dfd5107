//! The right output for a judge's input.

use std::io::Write;

use fewest::rules::Problem;
use fewest::rules::judging::{Detail, Judged};
use fewest_io::{Input, Result, printable};
use serde_json::{Value, json};

use crate::context::{Context, InputFile, on_lazy_threads};
use crate::rules::RequestLimits;
use crate::rules::report::write_trace;

/// Answers each case of an input that messages call `name`. [`explain`] and [`case_json`] show what `detail` has asked for.
pub fn judge(
    problem: Problem,
    name: &str,
    text: &str,
    detail: Detail,
    limits: RequestLimits,
    context: &impl Context,
) -> Result<Vec<Judged>> {
    let problem = problem.limits(limits.for_search(context));
    Ok(on_lazy_threads(context, || problem.judge_cases(name, text, detail))??)
}

/// Fails unless `input` is laid out byte for byte as a generated one, and returns it for [`judge`].
pub fn require_strict_layout(
    problem: &Problem,
    input: &InputFile,
    context: &impl Context,
) -> Result<InputFile> {
    let input = input.open(context)?;
    let name = printable(input.name());
    let bytes = input.into_bytes(u64::MAX).map_err(|error| error.in_file(&name))?;
    let text = Input::from_bytes(&name, bytes.clone()).into_text()?;
    problem.check_layout(&name, &text, &bytes)?;
    Ok(InputFile::Text(name, text))
}

/// The JSON report of a case, whose `number` counts from 1.
pub fn case_json(number: usize, case: &Judged) -> Value {
    match case.cost {
        Some(cost) => {
            let (plan, output) = (&case.plan, &case.output);
            json!({"status": "found", "case": number, "cost": cost, "plan": plan, "output": output})
        }
        None if case.was_sought => {
            json!({"status": "unreachable", "case": number, "output": case.output})
        }
        None => json!({"status": "complete", "case": number, "output": case.output}),
    }
}

/// Writes each case's plan, with its states.
pub fn explain(out: &mut Vec<u8>, cases: &[Judged]) -> Result<()> {
    for (number, case) in (1..).zip(cases).filter(|(_, case)| case.was_sought) {
        if cases.len() > 1 {
            write!(out, "case {number}: ")?;
        }
        let Some(solution) = &case.solution else {
            writeln!(out, "no solution")?;
            continue;
        };
        writeln!(out, "{solution}")?;
        write_trace(out, solution, &solution.drawings()?)?;
    }
    Ok(())
}
