//! Solving one rules file for each level of a collection.

use std::time::Duration;

use fewest::StopReason;
use fewest::rules::Answer;
use fewest_io::rules::{Collection, Level, from_json};
use fewest_io::{Error, Kind, Result, Setting, printable};

use super::limits::RequestLimits;
use super::load::{LoadedRules, RulesRequest, advise_on_parameter};
use super::notes::PendingNotes;
use super::solve::SolveRequest;
use crate::context::{Context, InputFile, on_lazy_threads};

pub struct EachRequest<'a> {
    pub rules: RulesRequest,
    /// The parameter that takes each level.
    pub parameter: &'a str,
    pub levels: Collection<'a>,
    pub input: Option<InputFile>,
    /// Its limits are for each level.
    pub solve: SolveRequest,
    pub time: Option<Duration>,
}

/// Gives `visit` each level's title, with its answer or with the error that it alone has.
pub fn solve_each(
    mut request: EachRequest,
    context: &impl Context,
    mut visit: impl FnMut(&str, Result<Answer>) -> Result<()>,
) -> Result<()> {
    let builder = request.rules.builder(context)?;
    builder
        .check_parameter(request.parameter)
        .map_err(|error| Error::from(error).in_option(Setting::Each))?;
    let file = context.open(request.levels.path.as_ref())?;
    let name = file.name().to_owned();
    let levels = request.levels.read(file, request.rules.reading(context)?)?;
    let input = request
        .input
        .map(|file| file.read(context))
        .transpose()?
        .map(|(name, text)| InputFile::Text(name, text));
    let mut pending = PendingNotes::default();
    for Level { title, line, value } in levels {
        request.solve.limits.deadline = RequestLimits::new(None, request.time).deadline;
        let limits = || request.solve.limits.for_search(context);
        let answer = value.and_then(|value| {
            let builder = builder.clone().set(request.parameter, from_json(&value)?);
            let problem =
                builder.limits(limits()).problem().map_err(advise_on_parameter)?.limits(limits());
            let loaded = LoadedRules::new(&problem, &request.rules.name, input.as_ref(), context)?;
            loaded.require_goal(request.solve.to.is_some())?;
            let solve = loaded.solver(&request.solve, context)?.limits(limits());
            let answer = on_lazy_threads(context, || solve.run())??;
            pending.add(&answer, request.solve.cuts(&answer), &loaded.rules);
            Ok(answer)
        });
        let located = |error: Error| match error.kind() {
            Kind::Input => error.at(line).in_file(&name),
            _ => error,
        };
        visit(&printable(&title), answer.map_err(located))?;
        if context.watch().is_interrupted() {
            return Err(fewest::Error::from(StopReason::Interrupted).into());
        }
    }
    pending.emit(request.solve.estimate, request.solve.to.is_some(), context);
    Ok(())
}
