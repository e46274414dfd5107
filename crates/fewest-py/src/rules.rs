//! Rules files.

use std::ops::ControlFlow;
use std::path::PathBuf;

use fewest::Outcome;
use fewest::rules::{Answer, Exploration, Problem, Solution, State, Value};
use fewest_app::contest::{Wanted, built_in};
use fewest_app::rules::{
    self, EachRequest, ExploreRequest, LoadedRules, RulesRequest, SolveRequest, StateQueries,
    TableRequest, assumes_estimate,
};
use fewest_io::output::Output;
use fewest_io::picture::Bars;
use fewest_io::rules::Collection;
use fewest_io::text::Labels;
use fewest_io::{Encoding, Input, Spelling};
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::arguments::{self, Any, request_limits, state};
use crate::call;
use crate::failure::{Failure, Result};
use crate::judging::{ProgramOptions, SuiteOptions};

type Dict<'py> = Bound<'py, PyDict>;
/// The cost, the moves, the states, the count of plans, whether the plan assumes the estimate, and the lower bound.
type Plan<'py> = (u64, Vec<String>, Vec<Dict<'py>>, Option<String>, bool, u64);
/// A level's title, and its plan or its exception.
type Solved<'py> = (String, Option<Plan<'py>>, Option<Py<PyBaseException>>);
/// `count`, `table`, `after`, `estimate`, `work_dir` and `suboptimal`.
type Options = (bool, Option<PathBuf>, Option<String>, String, Option<PathBuf>, Option<f64>);
/// The encoding, the header, the index and the format of the parameters' files.
type Reading = (Option<String>, Option<bool>, Option<bool>, Option<String>);
/// The distances, the counts, the farthest states, the ranges that cut moves off, and the states with no plan.
type Counts<'py> = (Vec<u64>, Vec<u64>, Vec<Dict<'py>>, Vec<String>, Option<u64>);

#[pyclass(frozen, module = "fewest._native")]
pub struct Rules {
    problem: Problem,
    name: String,
    /// `None` while an `input` has no value.
    loaded: Option<LoadedRules>,
}

#[pymethods]
impl Rules {
    #[new]
    fn new(
        py: Python,
        text: String,
        name: String,
        parameters: Vec<(String, Any)>,
        engine: &str,
        reading: Reading,
    ) -> Result<Self> {
        let (request, encoding) = rules_request((text, name, parameters, engine.into(), reading))?;
        // Loading runs on another thread, so that this one can see Ctrl-C.
        let load = |call: &call::Call| {
            let problem = rules::load_problem(&request, call)?;
            let loaded = (!problem.needs_input())
                .then(|| LoadedRules::new(&problem, &request.name, None, call));
            Ok(Self { loaded: loaded.transpose()?, problem, name: request.name.clone() })
        };
        call::run_spelled(py, Some(1), encoding, Spelling::PythonRules, |call| {
            fewest_app::on_threads(call, || load(call))?
        })
    }

    fn parameter(&self, name: &str) -> Option<PyValue> {
        self.problem.given(name).as_ref().map(py_value)
    }

    fn judge(
        &self,
        py: Python,
        text: &str,
        limits: [Any; 4],
        threads: Option<i128>,
    ) -> Result<String> {
        self.run(py, limits, threads, |problem| problem.judge(text.trim_start_matches('\u{feff}')))
    }

    fn generate(
        &self,
        py: Python,
        seed: u64,
        size: Option<&str>,
        shape: Option<&str>,
        limits: [Any; 4],
    ) -> Result<String> {
        let wanted = Wanted::new(size, shape)?;
        self.run(py, limits, None, |problem| match wanted {
            Wanted::Size(size) => problem.generate(seed, size),
            Wanted::Shape(shape) => problem.generate_shape(seed, shape),
        })
    }

    fn suite(&self, py: Python, suite: SuiteOptions) -> Result<Vec<(String, String, String)>> {
        suite.suite(py, &self.problem, &self.name)
    }

    fn test(
        &self,
        py: Python,
        file: PathBuf,
        suite: SuiteOptions,
        options: ProgramOptions,
    ) -> Result<String> {
        suite.test(py, (&self.problem, &self.name), file, options)
    }

    fn shapes(&self) -> Vec<&'static str> {
        self.problem.shapes()
    }

    #[staticmethod]
    fn built_in(name: &str) -> Result<(&'static str, &'static str)> {
        let problem = built_in::require(name)?;
        Ok((problem.id, problem.rules))
    }

    #[staticmethod]
    fn text(path: PathBuf, encoding: Option<String>) -> Result<String> {
        let input = Input::open(&path)?.with_encoding(arguments::encoding(encoding)?);
        fewest_io::rules::text(input).map_err(Failure::of_rules)
    }

    #[staticmethod]
    fn draw(
        py: Python,
        distances: Vec<u64>,
        counts: Vec<u64>,
        path: Option<PathBuf>,
    ) -> Result<Vec<u8>> {
        call::export(py, path, &[], || Bars { distances: &distances, counts: &counts })
    }

    fn variables(&self) -> Vec<&str> {
        self.problem.variables().collect()
    }

    fn move_count(&self) -> Option<usize> {
        Some(self.loaded.as_ref()?.rules.move_count())
    }

    fn solve<'py>(
        &self,
        py: Python<'py>,
        queries: Vec<(Any, Any)>,
        options: Options,
        limits: [Any; 4],
        threads: Option<i128>,
    ) -> Result<Vec<Option<Plan<'py>>>> {
        let mut request = solve_request(options, limits)?;
        // A batch divides the memory among its queries, and a single query should have all of it.
        if let [(from, to)] = &queries[..] {
            request.from = state(from)?;
            request.to = state(to)?;
        } else {
            let pairs = queries.iter().map(|(from, to)| Ok((state(from)?, state(to)?)));
            request.queries = Some(StateQueries::Pairs(pairs.collect::<Result<_>>()?));
        }
        let mut answers = Vec::new();
        let keep = |answer| {
            answers.push(answer);
            Ok(())
        };
        self.search(py, threads, |rules, call| rules.solve(&request, call, keep))?;
        answers.into_iter().map(|answer| plan(py, answer)).collect()
    }

    #[staticmethod]
    fn solve_each<'py>(
        py: Python<'py>,
        source: Source,
        levels: (String, String, bool),
        options: Options,
        limits: [Any; 4],
        threads: Option<i128>,
    ) -> Result<Vec<Solved<'py>>> {
        let (parameter, path, is_by_lines) = levels;
        let ((rules, encoding), solve) = (rules_request(source)?, solve_request(options, limits)?);
        let levels = Collection { path: &path, format: is_by_lines.then_some("lines") };
        let request = EachRequest {
            rules,
            parameter: &parameter,
            levels,
            input: None,
            time: solve.limits.time_left(),
            solve,
        };
        let mut all = Vec::new();
        let keep = |title: &str, answer| {
            all.push((title.to_owned(), answer));
            Ok(())
        };
        call::run(py, threads, encoding, |call| rules::solve_each(request, call, keep))?;
        let solved = |(title, answer): (String, fewest_io::Result<Answer>)| match answer
            .map_err(Failure::of_rules)
            .and_then(|it| plan(py, it))
        {
            Ok(plan) => (title, plan, None),
            Err(failure) => (title, None, Some(PyErr::from(failure).into_value(py))),
        };
        Ok(all.into_iter().map(solved).collect())
    }

    fn plans<'py>(
        &self,
        py: Python<'py>,
        ends: (Any, Any),
        options: Options,
        most: Option<usize>,
        limits: [Any; 4],
        threads: Option<i128>,
    ) -> Result<Vec<Plan<'py>>> {
        let request = SolveRequest {
            from: state(&ends.0)?,
            to: state(&ends.1)?,
            ..solve_request(options, limits)?
        };
        let mut all = Vec::new();
        let keep = |solution| {
            all.push(solution);
            if Some(all.len()) == most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let answer = self.search(py, threads, |rules, call| rules.plans(&request, call, keep))?;
        let assumes = assumes_estimate(&answer);
        plan(py, answer)?;
        all.iter().map(|solution| found(py, solution, assumes)).collect()
    }

    fn explore<'py>(
        &self,
        py: Python<'py>,
        start: Any,
        work_dir: Option<PathBuf>,
        options: (bool, bool),
        limits: [Any; 4],
        threads: Option<i128>,
    ) -> Result<Counts<'py>> {
        let (verify, to_goal) = options;
        let request = ExploreRequest {
            from: state(&start)?,
            work_dir,
            verify,
            to_goal,
            limits: request_limits(limits)?,
        };
        let found = self.search(py, threads, |rules, call| rules.explore(&request, call))?;
        let found = complete(found)?;
        let farthest = found.farthest.iter().map(|state| dict(py, state)).collect::<Result<_>>()?;
        Ok((found.distances, found.counts, farthest, found.cut_by, found.unsolvable))
    }

    fn states<'py>(
        &self,
        py: Python<'py>,
        start: Any,
        to_goal: bool,
        limits: [Any; 4],
        threads: Option<i128>,
    ) -> Result<Vec<(u64, Dict<'py>)>> {
        let (from, limits) = (state(&start)?, request_limits(limits)?);
        let request = ExploreRequest { from, limits, to_goal, ..ExploreRequest::default() };
        let mut all = Vec::new();
        let keep = |distance, state| {
            all.push((distance, state));
            ControlFlow::Continue(())
        };
        complete(self.search(py, threads, |rules, call| rules.list(&request, call, keep))?)?;
        all.into_iter().map(|(distance, state)| Ok((distance, dict(py, &state)?))).collect()
    }

    fn table(
        &self,
        py: Python,
        paths: (PathBuf, Vec<PathBuf>),
        start: Any,
        to: Any,
        limits: [Any; 4],
        threads: Option<i128>,
    ) -> Result<u64> {
        let (path, inputs) = paths;
        let output = Output::check(&path, Output::ANY_EXTENSION, &inputs)?;
        let request =
            TableRequest { from: state(&start)?, to: state(&to)?, limits: request_limits(limits)? };
        self.search(py, threads, |rules, call| {
            let table = rules.table(&request, call)?.value;
            output.stage(|out| out.write_all(table.as_bytes()))?.commit()?;
            Ok(table.states())
        })
    }
}

impl Rules {
    /// Runs a search on the rules. It fails, with advice, if an `input` has no value.
    fn search<T: Send>(
        &self,
        py: Python,
        threads: Option<i128>,
        search: impl FnOnce(&LoadedRules, &call::Call) -> fewest_io::Result<T> + Send,
    ) -> Result<T> {
        call::run(py, threads, Encoding::default(), |call| match &self.loaded {
            Some(loaded) => search(loaded, call),
            None => search(&LoadedRules::new(&self.problem, &self.name, None, call)?, call),
        })
    }

    fn run(
        &self,
        py: Python,
        limits: [Any; 4],
        threads: Option<i128>,
        request: impl FnOnce(Problem) -> std::result::Result<String, fewest::Error> + Send,
    ) -> Result<String> {
        let limits = request_limits(limits)?;
        call::run(py, threads, Encoding::default(), |call| {
            Ok(fewest_app::on_threads(call, || {
                request(self.problem.clone().limits(limits.for_search(call)))
            })??)
        })
    }
}

fn complete(found: Exploration) -> Result<Exploration> {
    match found.stopped {
        Some(reason) => Err(Failure::stopped(reason, None, Some((found.distances, found.counts)))),
        None => Ok(found),
    }
}

/// The rules' text, their name, the parameters, the engine, and how files are read.
type Source<'py> = (String, String, Vec<(String, Any<'py>)>, String, Reading);

fn rules_request(
    (text, name, parameters, engine, reading): Source,
) -> Result<(RulesRequest, Encoding)> {
    let (encoding, header, index, format) = reading;
    let (engine, labels) =
        (rules::by_name(&rules::ENGINES, &engine, "an engine")?, Labels { header, index });
    let mut request = RulesRequest { text, name, engine, labels, format, ..Default::default() };
    for (name, given) in parameters {
        request.parameters.push((name, arguments::parameter(&given)?));
    }
    Ok((request, arguments::encoding(encoding)?))
}

fn solve_request(options: Options, limits: [Any; 4]) -> Result<SolveRequest> {
    let (count, table, after, estimate, work_dir, suboptimal) = options;
    let estimate = rules::by_name(&rules::ESTIMATES, &estimate, "a kind of estimate")?;
    let limits = request_limits(limits)?;
    Ok(SolveRequest {
        count,
        table,
        after,
        estimate,
        work_dir,
        suboptimal,
        limits,
        ..SolveRequest::default()
    })
}

fn found<'py>(py: Python<'py>, solution: &Solution, assumes: bool) -> Result<Plan<'py>> {
    let states = solution.states().map(|state| dict(py, &state)).collect::<Result<_>>()?;
    Ok((
        solution.cost(),
        solution.moves(),
        states,
        solution.ways(),
        assumes,
        solution.lower_bound(),
    ))
}

fn plan(py: Python, answer: Answer) -> Result<Option<Plan>> {
    match &answer.outcome {
        Outcome::Found(solution) => found(py, solution, assumes_estimate(&answer)).map(Some),
        Outcome::Unreachable => Ok(None),
        Outcome::Stopped(stop) => {
            let error = PyErr::from(Failure::stopped(stop.reason, Some(stop.lower_bound), None));
            if let Some(best) = answer.best() {
                let convert = py.import("fewest._rules")?.getattr("_solution")?;
                error
                    .value(py)
                    .setattr("best", convert.call1(found(py, best, assumes_estimate(&answer))?)?)?;
            }
            Err(error.into())
        }
    }
}

#[derive(IntoPyObject)]
enum PyValue {
    Number(i64),
    Text(String),
    List(Vec<PyValue>),
}

fn py_value(value: &Value) -> PyValue {
    match value {
        Value::Number(number) => PyValue::Number(*number),
        Value::Text(text) => PyValue::Text(text.clone()),
        Value::List(items) => PyValue::List(items.iter().map(py_value).collect()),
    }
}

fn dict<'py>(py: Python<'py>, state: &State) -> Result<Dict<'py>> {
    Ok(state.iter().map(|(name, value)| (name, py_value(value))).into_py_dict(py)?)
}
