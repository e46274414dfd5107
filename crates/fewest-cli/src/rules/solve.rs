//! `fewest solve`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use fewest::Outcome;
use fewest::rules::{Answer, Estimate, Solution};
use fewest_app::rules::report::{
    algorithm, frames, plan_of, write_answer, write_answer_json, write_plan, write_plan_json,
};
use fewest_app::rules::{
    ESTIMATES, EachRequest, LoadedRules, RequestLimits, SolveRequest, StateQueries, UserValue,
    by_name, solve_each,
};
use fewest_app::{Export, stopped_json};
use fewest_io::picture::Frames;
use fewest_io::rules::Collection;
use fewest_io::{Error, Kind, Result, Setting, json, quote};
use serde_json::json;

use super::{CostLimit, RulesArguments, source};
use crate::console::{Console, Stream};
use crate::files::Files;
use crate::status::Status;
use crate::stderr::log;

/// Which moves reach the goal?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest solve examples/dslr.few --from 1234 --to 3412 --trace")]
pub struct Arguments {
    /// Replace the goal, in the form of --from; variables that it leaves out may be anything
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "The question")]
    to: Option<String>,
    /// Play these moves from the start first, such as 'turn R 1, turn U 3'
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true, help_heading = "The question")]
    after: Option<String>,
    /// Answer a batch: a start or a `FROM TO` pair a line, or JSON lines with "from" and "to"
    #[arg(long, value_name = "FILE", help_heading = "The question")]
    queries: Option<PathBuf>,
    /// Solve once for each level: NAME=@FILE has one in each paragraph, NAME=@lines:FILE on each line
    #[arg(long, value_name = "NAME=@FILE", conflicts_with_all = ["queries", "output", "all", "table"], help_heading = "The question")]
    each: Option<String>,
    /// Draw the plan, by the file's `show` if it has one: .svg
    #[arg(short, long, value_name = "FILE", conflicts_with = "queries", help_heading = "Results")]
    output: Vec<PathBuf>,
    /// Show each state of the plan
    #[arg(long, help_heading = "Results")]
    trace: bool,
    /// Also count the best plans: those with the same cost and number of moves
    #[arg(long, help_heading = "Results")]
    count: bool,
    /// Print every best plan, in order
    #[arg(long, conflicts_with_all = ["queries", "output"], help_heading = "Results")]
    all: bool,
    /// Which heuristic guides the search: the file's `estimate`, or one derived from the rules
    #[arg(long, value_name = "KIND", default_value = "auto", value_parser = PossibleValuesParser::new(ESTIMATES.map(|it| it.0)).try_map(|name| by_name(&ESTIMATES, &name, "an estimate")), help_heading = "Hard puzzles")]
    estimate: Estimate,
    /// End with a plan that is proved to cost at most this many times the least, such as 1.2
    #[arg(long, value_name = "W", conflicts_with_all = ["count", "all"], help_heading = "Hard puzzles")]
    suboptimal: Option<f64>,
    /// Keep the tables of a derived estimate here, for the next run
    #[arg(long, value_name = "DIR", help_heading = "Hard puzzles")]
    work_dir: Option<PathBuf>,
    /// Answer from a file of `fewest table`, and search only for states that are not in it
    #[arg(long, value_name = "FILE", help_heading = "Hard puzzles")]
    table: Option<PathBuf>,
    #[command(flatten)]
    rules: RulesArguments,
    #[command(flatten)]
    cost: CostLimit,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut files = Files::default();
        console.set_stop_keys(json!({"lower_bound": 0}));
        if let Some(each) = &self.each {
            return self.each(each, console);
        }
        let (loaded, limits) = self.rules.load(self.cost.max_cost, &mut files, console)?;
        let queries = files.optional_input(&self.queries)?;
        if let Some(path) = &self.table {
            files.add_input(path)?;
        }
        let outputs = files.add_outputs(&self.output, Frames::EXTENSIONS)?;
        let request = SolveRequest {
            queries: queries.map(StateQueries::File),
            ..self.request(limits, console)
        };
        if self.queries.is_some() {
            return self.batch(&loaded, &request, console);
        }
        if self.all {
            return self.print_all(&loaded, &request, console);
        }
        let mut status = Status::Answered;
        loaded.solve(&request, console, |answer| {
            let drawings = self.drawings(&answer)?;
            if let Some(solution) = plan_of(&answer).filter(|_| !outputs.is_empty()) {
                files.export(&frames(solution, &drawings), &outputs)?;
            }
            status = status_of(&answer);
            let trace = self.trace.then_some(&drawings[..]);
            let fields =
                |object: &mut json::Object| write_answer_json(object, &answer, trace, &request);
            console.answer_streamed(&algorithm(&answer), fields, |out| {
                write_answer(out, &answer, trace, false)
            })
        })?;
        Ok(status)
    }

    fn request(&self, limits: RequestLimits, console: &Console) -> SolveRequest {
        SolveRequest {
            from: self.rules.start(),
            to: self.to.clone().map(UserValue::Text),
            queries: None,
            count: self.count,
            suboptimal: self.suboptimal,
            table: self.table.clone(),
            after: self.after.clone(),
            estimate: self.estimate,
            work_dir: self.work_dir.clone(),
            reports_all_cuts: console.stats,
            limits,
        }
    }

    /// Prints a line for each level. The status is that of the worst: an error, and then a stop.
    fn each(&self, each: &str, console: &Console) -> Result<Status> {
        let RulesArguments { rules, settings, input, max_states, time, memory, .. } = &self.rules;
        let (parameter, levels) = each.split_once('=').ok_or_else(|| {
            Error::new(format!("{} is not NAME=@FILE", quote(each)))
                .help("write `--each level=@levels.txt`")
                .in_option(Setting::Each)
        })?;
        let levels = Collection::parse(levels).map_err(|error| error.in_option(Setting::Each))?;
        let mut files = Files::default();
        files.add_input(levels.path)?;
        let limits = source::enforce(RequestLimits::new(*memory, None), console);
        let limits =
            RequestLimits { max_cost: self.cost.max_cost, max_states: *max_states, ..limits };
        let request = EachRequest {
            rules: settings.request(rules, limits, &mut files, console)?,
            parameter: parameter.trim(),
            levels,
            input: files.optional_input(input)?,
            solve: self.request(limits, console),
            time: *time,
        };
        let shown = self.request(limits, console);
        let (mut has_error, mut has_stop, mut engine) = (false, false, None);
        console.stream(|stream| {
            solve_each(request, console, |title, answer| {
                match answer {
                    Ok(answer) => {
                        has_stop |= matches!(answer.outcome, Outcome::Stopped(_));
                        engine = Some(algorithm(&answer));
                        self.print_line(stream, Some(title), &answer, &shown, console)?;
                    }
                    Err(error) => {
                        let is_stop = matches!(error.kind(), Kind::Stopped(_));
                        (has_stop, has_error) = (has_stop || is_stop, has_error || !is_stop);
                        print_failure(stream, title, &error, console)?;
                    }
                }
                stream.flush()
            })
        })?;
        console.print_stats(engine.as_deref().unwrap_or("none"));
        Ok(if has_error {
            Status::BadInput
        } else if has_stop {
            Status::Stopped
        } else {
            Status::Answered
        })
    }

    fn batch(
        &self,
        loaded: &LoadedRules,
        request: &SolveRequest,
        console: &Console,
    ) -> Result<Status> {
        let mut status = Status::Answered;
        let mut engine = None;
        let printed = console.stream(|stream| {
            loaded.solve(request, console, |answer| {
                if engine.is_none() || answer.guide().is_some() {
                    engine = Some(algorithm(&answer));
                }
                if let Outcome::Stopped(_) = answer.outcome {
                    status = Status::Stopped;
                }
                self.print_line(stream, None, &answer, request, console)?;
                if answer.guide().is_some() { stream.flush() } else { Ok(()) }
            })
        });
        if !console.is_pipe_closed() {
            printed?;
        }
        console.print_stats(engine.as_deref().unwrap_or("none"));
        Ok(status)
    }

    fn print_all(
        &self,
        loaded: &LoadedRules,
        request: &SolveRequest,
        console: &Console,
    ) -> Result<Status> {
        let answer = console.stream(|stream| {
            let mut printed = Ok(());
            let assumes = request.assumes_estimate(loaded);
            let answer = loaded.plans(request, console, |solution| {
                printed = self.print_plan(stream, &solution, assumes, console);
                if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            printed?;
            if !matches!(answer.outcome, Outcome::Found(_)) {
                self.print_line(stream, None, &answer, request, console)?;
            }
            Ok(answer)
        })?;
        console.print_stats(&algorithm(&answer));
        Ok(status_of(&answer))
    }

    fn print_plan(
        &self,
        stream: &mut Stream,
        solution: &Solution,
        assumes: bool,
        console: &Console,
    ) -> Result<()> {
        let drawings = self.trace.then(|| solution.drawings()).transpose()?;
        stream.print(|out| match console.json {
            true => json::Object::write_line(out, |object| {
                write_plan_json(object, solution, drawings.as_deref(), assumes)
            }),
            false => write_plan(out, solution, drawings.as_deref()),
        })?;
        stream.flush()
    }

    fn print_line(
        &self,
        stream: &mut Stream,
        title: Option<&str>,
        answer: &Answer,
        request: &SolveRequest,
        console: &Console,
    ) -> Result<()> {
        let drawings = self.drawings(answer)?;
        let trace = self.trace.then_some(&drawings[..]);
        stream.print(|out| match console.json {
            true => json::Object::write_line(out, |object| {
                title.map_or(Ok(()), |title| object.field("title", title))?;
                write_answer_json(object, answer, trace, request)
            }),
            false => {
                title.map_or(Ok(()), |title| write!(out, "{title}: "))?;
                write_answer(out, answer, trace, true)
            }
        })
    }

    fn drawings(&self, answer: &Answer) -> Result<Vec<String>> {
        let drawn = plan_of(answer).filter(|_| self.trace || !self.output.is_empty());
        Ok(drawn.map(Solution::drawings).transpose()?.unwrap_or_default())
    }
}

/// Prints the line of a level that has no answer. The whole of an error goes to standard error.
fn print_failure(stream: &mut Stream, title: &str, error: &Error, console: &Console) -> Result<()> {
    let text = error.to_string();
    let (line, report) = match error.kind() {
        Kind::Stopped(reason) => (text.clone(), stopped_json(reason)),
        _ => {
            log("error", format!("level {title}: {text}"));
            (
                format!("error: {}", text.lines().next().unwrap_or("")),
                json!({"status": "error", "error": text}),
            )
        }
    };
    stream.print(|out| match console.json {
        true => json::Object::write_line(out, |object| {
            object.field("title", title).and_then(|()| object.extend(&report))
        }),
        false => writeln!(out, "{title}: {line}"),
    })
}

fn status_of(answer: &Answer) -> Status {
    match answer.outcome {
        Outcome::Found(_) => Status::Answered,
        Outcome::Unreachable => Status::Unreachable,
        Outcome::Stopped(_) => Status::Stopped,
    }
}
