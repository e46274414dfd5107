//! Computes the output for an input. Cases with the same states and moves share their machine code.
//! If they differ only in one start and one goal, they also share one table of all moves.

use std::sync::{Arc, PoisonError};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::Problem;
use super::searches::Searches;
use crate::base::{Budget, Error, StopReason};
use crate::packed::solve::Path;
use crate::rules::instance::{Case, Instance, Machine, Rules, Text, starts};
use crate::rules::language::{
    Accept, Asks, Cases, Exit, Expr, Interpreter, Kind, Operator, Program, Results, Root,
    with_stack,
};
use crate::rules::query::Solution;

/// One table of moves answers this many cases at a time, which bounds the memory of their paths.
const BATCH_CASES: usize = 1 << 14;
/// Up to this many cases are judged on one thread, so that each can use all the memory.
const MAX_SERIAL_CASES: usize = 8;
/// An output of up to this many bytes is covered by the memory that was counted for its case.
const SHORT_OUTPUT_BYTES: usize = 64;
/// A path takes about this many bytes for each word of its states, with its moves.
const PATH_BYTES_PER_WORD: usize = 12;
/// Rules with more constants than this are not kept for the next generated case.
const MAX_KEPT_BYTES: usize = 1 << 20;

/// What is wanted of each case beside its output.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// The moves of its plan, if its output searches for one.
    pub has_plans: bool,
    /// Its plan with the states, and the rules that draw them.
    pub explains: bool,
}

/// The result of one case.
pub struct Judged {
    /// The text that the case prints.
    pub output: String,
    /// The cost of the goal, if it was searched for and reached.
    pub cost: Option<u64>,
    /// Whether the goal was searched for.
    pub was_sought: bool,
    /// The searches that were run, for people to read. Cases that share one name it once.
    pub searches: Vec<String>,
    /// The moves to the goal, if plans were requested.
    pub plan: Vec<String>,
    /// The plan, if an explanation was requested.
    pub solution: Option<Box<Solution>>,
    /// The cost of the goal, or else that of the farthest state if all states were searched.
    pub(super) depth: u64,
}

impl Judged {
    /// Counts the output against the memory limit.
    fn count_in(mut self, budget: &Budget) -> Result<Self, Error> {
        if self.output.len() > SHORT_OUTPUT_BYTES {
            self.output.shrink_to_fit();
            budget.hold(self.output.len())?;
        }
        if !self.plan.is_empty() {
            budget.hold(self.plan.iter().map(|name| size_of::<String>() + name.len()).sum())?;
        }
        Ok(self)
    }
}

/// Parses and runs the cases of one input.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) problem: &'a Problem,
    input: Text<'a>,
    pub(super) budget: &'a Budget,
    detail: Detail,
}

/// A case with its index in the input.
type Indexed<'a> = (usize, &'a Case);

impl Problem {
    /// Returns the output for `input`.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an invalid input, with its line and column. [`Error::Rules`] if the
    /// rules fail on it, and [`Error::Stopped`] if a limit is reached.
    pub fn judge(&self, input: &str) -> Result<String, Error> {
        Judge::new(self, "input", input, &self.limits.start()).whole_output()
    }

    /// Returns the result of each case of an input, which messages call `name`.
    #[doc(hidden)]
    pub fn judge_cases(
        &self,
        name: &str,
        text: &str,
        detail: Detail,
    ) -> Result<Vec<Judged>, Error> {
        let budget = self.limits.start();
        let judge = Judge { detail, ..Judge::new(self, name, text, &budget) };
        judge.run_all(judge.parse()?)
    }
}

impl<'a> Judge<'a> {
    pub(super) fn new(of: &'a Problem, name: &'a str, text: &'a str, budget: &'a Budget) -> Self {
        Self { problem: of, input: Text { name, text }, budget, detail: Detail::default() }
    }

    pub(super) fn whole_output(self) -> Result<String, Error> {
        Ok(self.run_all(self.parse()?)?.into_iter().map(|case| case.output).collect())
    }

    pub(super) fn parse(self) -> Result<Vec<Case>, Error> {
        self.parse_as(self.problem.prepared.template.cases.as_ref())
    }

    /// Parses the text as a single case, whatever `cases` says.
    pub(super) fn parse_one(self) -> Result<Case, Error> {
        Ok(self.parse_as(None)?.remove(0))
    }

    fn parse_as(self, framing: Option<&Cases>) -> Result<Vec<Case>, Error> {
        let prepared = &self.problem.prepared;
        let (name, defined) = (&prepared.source.name, &prepared.template.defined);
        if defined.output.is_none()
            && defined.goal.is_none()
            && !prepared.template.states.is_empty()
        {
            let help = "add a line such as `goal n == 0`, or `output { print(reached) }`";
            let message = format!("{name}: there is no goal and no output\nhelp: {help}");
            return Err(Error::Invalid(message));
        }
        with_stack(|| prepared.cases(self.input, framing, self.budget))
    }

    pub(super) fn asks(self) -> Asks {
        let output = self.problem.prepared.template.defined.output.as_ref();
        let asks = output.map(|output| output.asks).unwrap_or_default();
        Asks { plan: asks.plan || self.detail.has_plans || self.detail.explains, ..asks }
    }

    /// Compiles one case, with the code of `like` if that is given.
    pub(super) fn rules(self, program: Program, like: Option<&Rules>) -> Result<Rules, Error> {
        let like = like.map(|rules| &*rules.0);
        let instance = with_stack(|| self.problem.prepared.instance(program, like, self.budget))?;
        Ok(Rules(Arc::new(instance)))
    }

    /// Compiles a generated case. Many in a row have the same moves, and then share their code.
    pub(super) fn generated_rules(self, program: Program) -> Result<Rules, Error> {
        let Problem { prepared, last_generated, .. } = self.problem;
        let last = || last_generated.lock().unwrap_or_else(PoisonError::into_inner);
        let like =
            last().take().filter(|it| prepared.space(&it.0.program) == prepared.space(&program));
        let rules = self.rules(program, like.as_ref())?;
        *last() = (rules.0.program.bytes < MAX_KEPT_BYTES).then(|| rules.clone());
        Ok(rules)
    }

    /// Runs a case that is the only one of its input.
    fn run_alone(self, case: Case) -> Result<Judged, Error> {
        self.run(&self.rules(case.program, None)?, 0, case.at)
    }

    pub(super) fn run_all(self, mut cases: Vec<Case>) -> Result<Vec<Judged>, Error> {
        if cases.len() == 1 {
            return Ok(vec![self.run_alone(cases.remove(0))?]);
        }
        let mut spaces = IndexMap::<_, Vec<Indexed>, foldhash::fast::RandomState>::default();
        for (index, case) in cases.iter().enumerate() {
            let space = self.problem.prepared.space(&case.program);
            spaces.entry(space).or_default().push((index, case));
        }
        let groups: Vec<_> = spaces.into_values().collect();
        // Every output is kept to the end, so each counts against the memory from then on.
        let outputs = &self.budget.share(1);
        let serial = Judge { budget: outputs, ..self };
        let mut results: Vec<_> = if cases.len() > MAX_SERIAL_CASES {
            let judge = Judge { budget: &outputs.share(rayon::current_num_threads()), ..self };
            groups.par_iter().flat_map_iter(|it| judge.run_group(it, outputs)).collect()
        } else {
            groups.iter().flat_map(|group| serial.run_group(group, outputs)).collect()
        };
        results.sort_unstable_by_key(|result| result.0);
        let retry = |(index, result): (usize, _)| match result {
            // The case may fit now that it has all the memory.
            Err(Error::Stopped(StopReason::Memory)) => {
                let rules = serial.rules(cases[index].program.clone(), None)?;
                serial.run(&rules, index, cases[index].at)?.count_in(outputs)
            }
            result => result,
        };
        results.into_iter().map(retry).collect()
    }

    /// Runs cases that have the same states and moves, and counts what they print in `outputs`.
    fn run_group(self, cases: &[Indexed], outputs: &Budget) -> Vec<(usize, Result<Judged, Error>)> {
        let first = self.rules(cases[0].1.program.clone(), None).ok();
        let run_one = |&(index, case): &Indexed| {
            let rules = match &first {
                Some(first) if index == cases[0].0 => Ok(first.clone()),
                like => self.rules(case.program.clone(), like.as_ref()),
            };
            (index, rules.and_then(|rules| self.run(&rules, index, case.at)?.count_in(outputs)))
        };
        let mut results = Vec::with_capacity(cases.len());
        for batch in cases.chunks(BATCH_CASES) {
            if let Some(first) = &first
                && let Some(paths) = self.batch_paths(first, batch)
            {
                for (&(index, case), path) in batch.iter().zip(paths) {
                    let searches = Searches::new(first, index + 1, self.asks(), self.budget);
                    searches.path.get_or_init(|| path);
                    let judged = self.print(&case.program, &searches, case.at);
                    results.push((index, judged.and_then(|judged| judged.count_in(outputs))));
                }
            } else if batch.len() > MAX_SERIAL_CASES {
                results.par_extend(batch.par_iter().map(run_one));
            } else {
                results.extend(batch.iter().map(run_one));
            }
        }
        results
    }

    /// Finds the paths of all `cases` together, if each needs just one path between two states.
    fn batch_paths(self, first: &Rules, cases: &[Indexed]) -> Option<Vec<Option<Path>>> {
        let asks = self.asks();
        if asks.best_plans || asks.everything || self.detail.explains || cases.len() < 2 {
            return None;
        }
        let prepared = &self.problem.prepared;
        let Instance { layout, program: shared, .. } = &*first.0;
        let values = goal_values(shared)?;
        let mut all_starts = Vec::new();
        let mut goals = Vec::new();
        for (_, case) in cases {
            let program =
                prepared.template.complete(case.program.clone(), Some(shared), self.budget).ok()?;
            let (start, _) =
                starts(&program, layout, &prepared.source, first.0.engine, self.budget).ok()?;
            let mut goal = Vec::with_capacity(values.len());
            for (value, variable) in values.iter().zip(&program.variables) {
                let value = program.value(value, self.budget).ok()?;
                variable.check(&value).ok()?;
                goal.push(value);
            }
            all_starts.extend(start);
            layout.pack(&goal, &mut goals);
            if all_starts.len() != goals.len() {
                return None;
            }
        }
        let machine = Machine::new(&first.0);
        let (name, paths) = first.paths_together(&machine, &all_starts, &goals, self.budget)?;
        first.0.note_search(name);
        let held = self.budget.share(1);
        let mut all = Vec::with_capacity(cases.len());
        for path in paths {
            let words = path.as_ref().map_or(0, |path| path.states.len());
            held.hold(PATH_BYTES_PER_WORD * words).ok()?;
            all.push(path);
        }
        Some(all)
    }

    /// Runs the case that has this `index` and starts at this byte `offset` of the input.
    pub(super) fn run(self, rules: &Rules, index: usize, offset: usize) -> Result<Judged, Error> {
        let budget = self.budget.share(1);
        budget.hold(rules.0.program.bytes)?;
        let searches = Searches::new(rules, index + 1, self.asks(), &budget);
        let mut judged = self.print(&rules.0.program, &searches, offset)?;
        if self.detail.explains && rules.has_goal() {
            let solution =
                |path: &Path| Box::new(Solution { rules: rules.clone(), path: path.clone() });
            judged.solution = searches.path()?.map(solution);
        }
        Ok(judged)
    }

    /// Runs the `output`, which starts the searches that it needs.
    pub(super) fn print(
        self,
        program: &Program,
        searches: &Searches,
        offset: usize,
    ) -> Result<Judged, Error> {
        let prepared = &self.problem.prepared;
        let output = match &program.defined.output {
            None if prepared.template.states.is_empty() => String::new(),
            None => searches.path()?.map_or("-1\n".into(), |path| format!("{}\n", path.cost)),
            Some(output) => Interpreter::new(program, Some(self.budget))
                .accelerate(prepared.accelerate())
                .printed(&output.block, &[], Some(searches))
                .map_err(|exit| match exit {
                    Exit::Broken(span) => prepared.broken(self.input, offset, "this case", span),
                    exit => exit.into_error(&prepared.source, || "in `output`".into()),
                })?,
        };
        let mut plan = Vec::new();
        let is_explained = self.detail.explains && program.defined.goal.is_some();
        if is_explained || self.detail.has_plans && searches.path.get().is_some() {
            searches.each_move(&mut |name| plan.push(name.into()))?;
        }
        let path = searches.path.get();
        let cost = path.and_then(|path| Some(path.as_ref()?.cost));
        if let (Some(Accept { span, max_cost: Some(bound) }), Some(cost)) =
            (&program.defined.accept, cost)
            && i128::from(cost)
                > program.number(bound, self.budget).map_err(|it| prepared.error(it))?.into()
        {
            return Err(prepared.broken(
                self.input,
                offset,
                "the cheapest plan of this case",
                *span,
            ));
        }
        let depth = cost.or(searches.extent.get().map(|extent| extent.1)).unwrap_or(0);
        let searches = searches.rules.0.take_searches();
        Ok(Judged {
            searches,
            output,
            cost,
            was_sought: path.is_some(),
            plan,
            solution: None,
            depth,
        })
    }
}

/// If the goal is `x == a && y == b && …` for all state variables, returns `a`, `b` and so on.
fn goal_values(program: &Program) -> Option<Vec<&Expr>> {
    let goal = program.defined.goal.as_ref()?;
    let mut values = vec![None; program.variables.len()];
    for part in goal.joined_by(Operator::And).unwrap_or(vec![goal]) {
        let (left, Operator::Equal, value) = part.as_binary()? else { return None };
        let Kind::Variable(Root::State(variable)) = left.kind else { return None };
        let may_read_state =
            value.any(&mut |kind| matches!(kind, Kind::Variable(Root::State(_)) | Kind::Call(..)));
        if may_read_state || values[variable].is_some() {
            return None;
        }
        values[variable] = Some(value);
    }
    values.into_iter().collect()
}
