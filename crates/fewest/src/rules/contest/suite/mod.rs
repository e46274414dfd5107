//! A problem's test suite: its samples, small inputs that expose its mutants, and large inputs of
//! each shape.
//!
//! The suite must be the same on every machine. So it is made by jobs that each run on one thread
//! with a seed of their own, and whose limits count states, never time or free memory.

mod directed;
mod exposure;
mod selection;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) use exposure::MAX_SMALL_VISITS;
use exposure::Series;

use super::generate::{Generator, Trial};
use super::mutants::Experiment;
use super::{Problem, effort};
use crate::base::{Error, StopReason};
use crate::rules::contest::rng::Rng;

/// This many series of random small inputs are searched, and as many local searches follow them.
const SERIES: usize = 2;
/// No more jobs than this run at once, since each may need much memory.
const MAX_THREADS: usize = 4;
/// Searches size their tables by the memory limit, so a job has this one unless it is given less.
const JOB_MEMORY: u64 = 4 << 30;
/// A large case is made smaller if it has more states than this for each second of the time limit,
/// since no plain search would pass it. The count is kept within the bounds.
const VISITS_PER_SECOND: f64 = 2e7;
const VISIT_BOUNDS: [f64; 2] = [3e7, 1e8];
/// A shape gets a second input if its first took less effort than this.
const QUICK_EFFORT: u64 = effort::SECOND / 100;
/// The first large input has this shape. The others take its sizes.
const FIRST_SHAPE: &str = "random";

/// The tests of a problem, smallest first.
#[derive(Default, PartialEq)]
pub struct Suite {
    /// The tests.
    pub tests: Vec<Test>,
    /// How many mutants some test exposes.
    pub exposed: usize,
    /// The other mutants, each with its line of the rules. Most have the right answers everywhere.
    pub unexposed: Vec<(String, usize)>,
    /// Warnings about what the suite lacks.
    pub notes: Vec<String>,
}

/// A valid input with a right output.
#[derive(PartialEq)]
pub struct Test {
    /// [`Test::SAMPLE`], [`Test::SMALL`], or the shape of a large input.
    pub kind: String,
    /// The text that a program reads.
    pub input: String,
    /// One of the right outputs. If the rules give no answers, only a sample has one.
    pub output: String,
}

impl Test {
    /// The kind of a test from the file's `sample` items.
    pub const SAMPLE: &str = "sample";
    /// The kind of a small generated test.
    pub const SMALL: &str = "small";

    /// Whether it has one of the problem's shapes.
    pub fn is_large(&self) -> bool {
        self.kind != Self::SAMPLE && self.kind != Self::SMALL
    }

    fn new(kind: &str, Trial { input, output, .. }: Trial) -> Self {
        Self { kind: kind.into(), input, output }
    }
}

/// The large inputs of one shape.
#[derive(Default)]
struct Shaped {
    /// Each test with its greatest answer.
    tests: Vec<(Test, u64)>,
    halvings: u32,
    notes: Vec<String>,
}

impl Problem {
    /// Builds the suite that `seed` selects.
    #[doc(hidden)]
    pub fn suite(&self, seed: u64) -> Result<Suite, Error> {
        let memory = self.limits.memory.map_or(JOB_MEMORY, |given| given.min(JOB_MEMORY));
        let problem = self.clone().limits(self.limits.clone().memory(memory));
        let mut suite = Suite { tests: problem.sample_tests()?, ..Suite::default() };
        let (series, mut shaped) = problem.run_jobs(seed)?;

        let mutants = problem.mutants()?;
        let mut is_exposed = vec![false; mutants.len()];
        let small =
            on_one_thread(|| selection::select(&problem.isolated(), &series, &mut is_exposed))??;
        suite.tests.extend(small.into_iter().map(|trial| Test::new(Test::SMALL, trial)));
        let mut large: Vec<(Test, u64)> =
            shaped.iter_mut().flat_map(|it| it.tests.drain(..)).collect();
        large.sort_by_key(|(test, _)| test.input.len());
        let mut greatest = Experiment::without_search(
            &problem,
            "",
            "",
            large.iter().map(|it| it.1).max().unwrap_or(0),
        );
        for (mutant, is_exposed) in mutants.into_iter().zip(is_exposed) {
            if is_exposed || greatest.predict(&mutant, 0)?.is_exposed() {
                suite.exposed += 1;
            } else {
                suite.unexposed.push((mutant.description, mutant.line));
            }
        }
        suite.tests.extend(large.into_iter().map(|(test, _)| test));
        remove_repeats(&mut suite.tests);
        for note in shaped
            .into_iter()
            .flat_map(|it| it.notes)
            .chain(series.into_iter().flat_map(|it| it.note))
        {
            if !suite.notes.contains(&note) {
                suite.notes.push(note);
            }
        }
        Ok(suite)
    }

    fn sample_tests(&self) -> Result<Vec<Test>, Error> {
        if self.has_answers() {
            self.check_samples()?;
        }
        let mut tests = Vec::new();
        for sample in self.samples() {
            let input = self.in_generated_layout("the sample", &sample.input)?;
            let output = match self.has_answers() {
                true => self.judge(&input)?,
                false => sample.output.clone(),
            };
            tests.push(Test { kind: Test::SAMPLE.into(), input, output });
        }
        Ok(tests)
    }

    /// Searches for the mutants and makes each shape, on as many threads as the current pool has.
    fn run_jobs(&self, seed: u64) -> Result<(Vec<Series>, Vec<Shaped>), Error> {
        let mut shapes = self.shapes();
        shapes.sort_by_key(|&shape| shape != FIRST_SHAPE);
        let mut rng = Rng::with_seed(seed);
        let seeds: Vec<u64> = (0..2 * SERIES + shapes.len()).map(|_| rng.u64(..)).collect();
        // Each result is made once. A job that needs that of another waits for it.
        let series: [OnceLock<Result<Series, Error>>; 2 * SERIES] = Default::default();
        let shaped: Vec<OnceLock<Result<Shaped, Error>>> =
            shapes.iter().map(|_| OnceLock::new()).collect();
        let random = |index: usize| {
            once(&series[index], || exposure::search(self, seeds[index], index == 0))
        };
        let directed = |index: usize| {
            let earlier = (0..SERIES).map(random).collect::<Result<Vec<_>, _>>()?;
            once(&series[index], || directed::search(self, seeds[index], &earlier))
        };
        let first = || once(&shaped[0], || self.shaped(shapes[0], seeds[2 * SERIES], 0));
        let later = |index: usize| {
            once(&shaped[index], || match first()? {
                first if first.tests.is_empty() => Ok(Shaped::default()),
                first => self.shaped(shapes[index], seeds[2 * SERIES + index], first.halvings),
            })
        };
        in_parallel(2 * SERIES + shapes.len(), |job| match job.checked_sub(1) {
            None => first().map(drop),
            Some(index) if index < SERIES => random(index).map(drop),
            Some(index) if index < 2 * SERIES => directed(index).map(drop),
            Some(_) => later(job - 2 * SERIES).map(drop),
        })?;
        let series =
            series.into_iter().filter_map(OnceLock::into_inner).collect::<Result<_, _>>()?;
        Ok((series, shaped.into_iter().filter_map(OnceLock::into_inner).collect::<Result<_, _>>()?))
    }

    fn shaped(&self, shape: &str, seed: u64, halvings: u32) -> Result<Shaped, Error> {
        let mut generator = Generator::new(self, seed);
        let visits = self.statement_limits().time.as_secs_f64() * VISITS_PER_SECOND;
        generator.max_visits = Some(visits.clamp(VISIT_BOUNDS[0], VISIT_BOUNDS[1]) as u64);
        generator.halvings = halvings;
        let mut made = Shaped::default();
        for _ in 0..2 {
            match generator.shaped(shape, None) {
                Ok(trial) => {
                    let answer = trial.answer();
                    made.tests.push((Test::new(shape, trial), answer));
                    if generator.effort() >= QUICK_EFFORT {
                        break;
                    }
                }
                Err(error @ Error::Stopped(reason)) if reason != StopReason::MaxStates => {
                    return Err(error);
                }
                Err(error) => {
                    let cause = error.to_string();
                    let cause = cause.lines().next().unwrap_or("");
                    made.notes.push(format!(
                        "the suite has no large input of the shape `{shape}`: {cause}"
                    ));
                    break;
                }
            }
        }
        made.halvings = generator.halvings;
        if made.halvings > halvings && !made.tests.is_empty() {
            let divisor = 1u64 << made.halvings;
            made.notes.push(format!(
                "the largest inputs have too many states for a plain search, so their sizes are 1/{divisor} of their range"
            ));
        }
        Ok(made)
    }
}

fn remove_repeats(tests: &mut Vec<Test>) {
    let mut seen = foldhash::HashSet::default();
    let is_new: Vec<bool> = tests.iter().map(|test| seen.insert(&test.input)).collect();
    let mut is_new = is_new.into_iter();
    tests.retain(|_| is_new.next() == Some(true));
}

fn once<T>(
    cell: &OnceLock<Result<T, Error>>,
    make: impl FnOnce() -> Result<T, Error>,
) -> Result<&T, Error> {
    cell.get_or_init(make).as_ref().map_err(Error::clone)
}

/// Runs `work` so that its searches have one thread, and so count their states alike everywhere.
fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    if rayon::current_num_threads() == 1 {
        return Ok(work());
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    Ok(pool.or(Err(StopReason::Memory))?.install(work))
}

/// Runs the jobs `0..count` in order on several threads, and begins none after one has failed.
fn in_parallel(count: usize, job: impl Fn(usize) -> Result<(), Error> + Sync) -> Result<(), Error> {
    let next = AtomicUsize::new(0);
    let work = || loop {
        match next.fetch_add(1, Relaxed) {
            index if index < count => job(index).inspect_err(|_| next.store(count, Relaxed))?,
            _ => return Ok(()),
        }
    };
    let results = rayon::broadcast(|thread| match thread.index() < MAX_THREADS {
        true => on_one_thread(work)?,
        false => Ok(()),
    });
    results.into_iter().collect()
}
