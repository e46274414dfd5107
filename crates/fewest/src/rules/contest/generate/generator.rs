//! Generates one valid case, by trying until the judge accepts one.
//!
//! Rules can be too slow for some of their valid inputs, so an input may have a time limit. An
//! attempt that takes over half of the time left, or too much memory, is skipped for a smaller one.
//! Where the inputs must be the same on every machine, the limit is a count of states instead.

use foldhash::HashMap;
use web_time::Instant;

use super::builder::{CaseBuilder, no_values};
use super::plant::build_or_plant;
use super::sampler::{Distribution, Sampler, Sizes};
use super::shape::{MapShape, Shape, is_map};
use super::smallest::Smallest;
use super::structured::Palette;
use super::test_input::{INPUT_NAME, ValidCase};
use crate::base::{Budget, Error, StopReason, has_room};
use crate::rules::contest::Problem;
use crate::rules::contest::rng::Rng;
use crate::rules::language::{Data, Form, FormExpr, Inputs, only};

/// A small case gets this many attempts. Its sizes grow by 1 after every `ATTEMPTS_PER_SPAN`.
const SMALL_ATTEMPTS: u64 = 600;
const ATTEMPTS_PER_SPAN: u64 = 6;
/// A large case gets this many, and only the first `MAX_SIZE_ATTEMPTS` maximise every size.
const LARGE_ATTEMPTS: u64 = 120;
const MAX_SIZE_ATTEMPTS: u64 = 40;
/// A requested shape may allow no valid case, so it is dropped after this many attempts.
const SHAPE_ATTEMPTS: u64 = 4;
/// An input of at most this many numbers may be an end of a path.
const MAX_END_NUMBERS: usize = 4;
/// The sizes of the snake on which the palettes of a map are tried, above their least.
const PALETTE_TRIAL_SIZE: u64 = 8;
/// Rules that are still too slow after this many halvings are slow at any size.
const MAX_HALVINGS: u32 = 21;
/// Judging a case takes about this many copies of it: the builder's, the one that is parsed from
/// its text, and the constants and tables that the rules make of that.
const CASE_COPIES: usize = 4;

/// The bounds on sizes that repairs have found, each with the guarantee that sets it.
type SizeCaps = HashMap<usize, (i64, String)>;

/// Generates the inputs of a stress test.
pub struct Generator {
    pub(super) problem: Problem,
    pub(super) rng: Rng,
    /// The inputs that other forms, or the state's types, depend on.
    pub(super) size_inputs: Inputs,
    /// The number of small inputs so far.
    pub(super) turns: u64,
    /// How many of those were random, and how often a case of theirs had each output.
    pub(super) count: u64,
    pub(super) output_counts: HashMap<String, u32>,
    /// The smallest cases that are still to come.
    pub(super) smallest: Smallest,
    /// For each objective, the best short case so far, with its score.
    pub(super) champions: [Option<(u64, ValidCase)>; 3],
    /// Each map's symbols for floors and walls, once a shape has needed them.
    palettes: HashMap<usize, Palette>,
    /// The time by which the current input must be ready.
    pub(super) deadline: Option<Instant>,
    /// The most states that one attempt may visit, if that is the limit in place of time.
    pub(in crate::rules::contest) max_visits: Option<u64>,
    /// Whether a case that is unlikely to fit in memory is skipped without being tried.
    pub(super) checks_memory: bool,
    /// How often the greatest sizes have been halved, because the rules were too slow for them.
    pub halvings: u32,
    /// A sentence for each size that a guarantee kept below its greatest value, or for a shape that
    /// the guarantees did not allow.
    pub unmet: Vec<String>,
    /// Why the last of the largest inputs has fewer cases than it may have, if it does.
    pub fewer_cases: Option<String>,
    /// The number of attempts for which the rules took too much time or memory.
    pub skipped: u64,
    /// The first error of the rules themselves on an input that met their guarantees.
    pub fault: Option<Error>,
}

impl Generator {
    /// The same seed gives the same inputs.
    pub fn new(problem: &Problem, seed: u64) -> Self {
        let problem = problem.isolated();
        Self {
            problem: problem.clone(),
            rng: Rng::with_seed(seed),
            size_inputs: problem.prepared.template.sizes(),
            turns: 0,
            count: 0,
            output_counts: HashMap::default(),
            smallest: Smallest::new(problem.prepared.template.inputs.len()),
            champions: Default::default(),
            palettes: HashMap::default(),
            deadline: None,
            max_visits: None,
            checks_memory: false,
            halvings: 0,
            unmet: Vec::new(),
            fewer_cases: None,
            skipped: 0,
            fault: None,
        }
    }

    /// Returns one of `parts` equal shares of the time left, if the input has a time limit.
    pub(super) fn time_share(&self, parts: u32) -> Option<Budget> {
        let left = self.deadline?.saturating_duration_since(Instant::now());
        Some(self.problem.limits.clone().time(left / parts).start())
    }

    /// Returns the limits of one attempt, if an attempt that exceeds them is to be skipped.
    pub(super) fn attempt_budget(&self) -> Option<Budget> {
        let counted = |states| self.problem.limits.start().with_max_visits(states);
        self.max_visits.map(counted).or_else(|| self.time_share(2))
    }

    /// The effort of its work so far.
    pub(in crate::rules::contest) fn effort(&self) -> u64 {
        self.problem.generating_effort()
    }

    fn is_skipped(&self, reason: StopReason) -> bool {
        match reason {
            StopReason::MaxStates => self.max_visits.is_some(),
            StopReason::Time | StopReason::Memory => self.deadline.is_some(),
            _ => false,
        }
    }

    /// Generates a case from `wanted`, or from a looser distribution if that gives no valid one.
    pub(super) fn valid_case(
        &mut self,
        wanted: Distribution,
        budget: &Budget,
    ) -> Result<ValidCase, Error> {
        let is_large = matches!(wanted.sizes, Sizes::Max(_));
        let mut halvings = if is_large { self.halvings } else { 0 };
        let mut skips = 0;
        let mut size_caps = HashMap::default();
        let mut last_error = None;
        for attempt in 0..if is_large { LARGE_ATTEMPTS } else { SMALL_ATTEMPTS } {
            budget.poll(0)?;
            let distribution = loosen(wanted, attempt, halvings);
            let share = self.attempt_budget();
            let limit = share.as_ref().unwrap_or(budget);
            match self.attempt(distribution, halvings, &mut size_caps, limit) {
                Ok(case) => {
                    if is_large && halvings == 0 {
                        let lost_shape = wanted.shape != distribution.shape;
                        self.note_unmet(&case, &size_caps, last_error.as_ref(), lost_shape);
                    }
                    return Ok(case);
                }
                // Any other error says more about why no case is valid.
                Err(error) if error == no_values() => {}
                Err(error @ Error::Stopped(reason)) if self.is_skipped(reason) => {
                    self.skipped += 1;
                    // The next attempt has half the time, so its sizes must fall faster than that.
                    skips += 1;
                    halvings += skips;
                    if halvings > MAX_HALVINGS {
                        return Err(error);
                    }
                    if is_large {
                        self.halvings = halvings;
                    }
                    last_error = Some(error);
                }
                Err(error @ Error::Stopped(_)) => return Err(error),
                Err(error) => {
                    if let Error::Rules(_) = error {
                        self.fault.get_or_insert_with(|| error.clone());
                    }
                    last_error = Some(error);
                }
            }
        }
        Err(no_valid_input(last_error))
    }

    /// Says which sizes of a largest case are below their greatest, and why.
    fn note_unmet(
        &mut self,
        case: &ValidCase,
        caps: &SizeCaps,
        error: Option<&Error>,
        lost_shape: bool,
    ) {
        let rejection = match error {
            Some(Error::Invalid(message)) => Some(cause_of(message)),
            _ => None,
        };
        let mut notes = Vec::new();
        for (index, input) in self.problem.prepared.template.inputs.iter().enumerate() {
            let (&Form::Number(_, high), &Data::Number(size)) =
                (&case.forms[index], &case.values[index])
            else {
                continue;
            };
            let changed_by = case.size_causes.iter().rfind(|it| it.0 == index).map(|it| &it.1);
            let why = match (changed_by.or(caps.get(&index).map(|cap| &cap.1)), rejection) {
                (Some(cause), _) => format!("because of {cause}"),
                (None, Some(cause)) => format!("since with larger sizes {cause}"),
                (None, None) => continue,
            };
            let is_given = self.problem.prepared.given.contains_key(&input.name);
            if size < high && self.large_inputs() & only(index) != 0 && !is_given {
                notes.push(format!("`{}` is {size}, below its bound of {high}, {why}", input.name));
            }
        }
        if let Some(cause) = rejection.filter(|_| lost_shape) {
            notes.push(format!("a random input replaces a shape, since with that shape {cause}"));
        }
        for note in notes {
            // Each case of each input would repeat a note, with other numbers.
            let subject = |note: &String| note.split(' ').next().map(String::from);
            if !self.unmet.iter().any(|known| subject(known) == subject(&note)) {
                self.unmet.push(note);
            }
        }
    }

    /// The sizes that a largest input maximises. A number that only bounds another is not one.
    fn large_inputs(&self) -> Inputs {
        let template = &self.problem.prepared.template;
        let arrays =
            template.inputs.iter().filter(|input| !matches!(input.form, FormExpr::Number(_)));
        arrays.fold(template.types_use, |all, input| all | input.form.uses())
    }

    /// Chooses each map's palette, as the one with which a small snake has the greatest answer.
    pub(super) fn choose_palettes(&mut self, budget: &Budget) -> Result<(), Error> {
        let problem = self.problem.clone();
        let shape = Some(Shape::Map(MapShape::Snake));
        let snake =
            Distribution { sizes: Sizes::Exact(PALETTE_TRIAL_SIZE), shape, may_stretch: false };
        for (input, written) in problem.prepared.template.inputs.iter().enumerate() {
            if !is_map(&written.form) || self.palettes.contains_key(&input) {
                continue;
            }
            let Ok(sample) = self.sample(snake, 0, &SizeCaps::default(), &problem, budget) else {
                continue;
            };
            let mut best = None;
            for palette in Palette::candidates(sample.forms[input].leaf()) {
                self.palettes.insert(input, palette);
                let builder = self.sample(snake, 0, &SizeCaps::default(), &problem, budget);
                let answer =
                    builder.and_then(|builder| builder.build()).ok().map(|case| case.answer);
                if best.is_none_or(|(most, _)| answer > most) {
                    best = Some((answer, palette));
                }
            }
            self.palettes.extend(best.map(|(_, palette)| (input, palette)));
        }
        Ok(budget.poll(0)?)
    }

    /// Samples, repairs and judges one case.
    fn attempt(
        &mut self,
        distribution: Distribution,
        halvings: u32,
        size_caps: &mut SizeCaps,
        budget: &Budget,
    ) -> Result<ValidCase, Error> {
        let problem = self.problem.clone();
        let builder = self.sample(distribution, halvings, size_caps, &problem, budget)?;
        if let Some((size, cap)) = builder.size_cap {
            let cause = builder.size_causes.iter().rfind(|it| it.0 == size);
            size_caps.insert(size, (cap, cause.map_or(String::new(), |it| it.1.clone())));
        }
        build_or_plant(&builder, self.rng.fork())
    }

    /// Samples and repairs one case.
    fn sample<'a>(
        &mut self,
        distribution: Distribution,
        halvings: u32,
        size_caps: &SizeCaps,
        problem: &'a Problem,
        budget: &'a Budget,
    ) -> Result<CaseBuilder<'a>, Error> {
        let mut sampler = Sampler { rng: self.rng.fork(), distribution };
        let template = &problem.prepared.template;
        let is_large = matches!(distribution.sizes, Sizes::Max(_));
        let sizes = if is_large { self.large_inputs() } else { self.size_inputs };
        // A small input may stretch a size that does not make it any longer.
        let stretched = if distribution.may_stretch { sizes & !template.lengths() } else { 0 };
        let mut is_greatest = distribution.shape == Some(Shape::FarApart) && self.rng.bool();
        let has_room_for = |form: &Form| has_room(form.least_bytes().saturating_mul(CASE_COPIES));
        CaseBuilder::new(problem, self.rng.u64(..), budget, |input, form| {
            let written = &template.inputs[input].form;
            let is_end = form.least_size() <= MAX_END_NUMBERS && form.as_edges().is_none();
            let value = match (form, distribution.shape) {
                (&Form::Number(low, high), _) if low <= high && sizes & only(input) != 0 => {
                    let halved =
                        low.wrapping_add_unsigned(high.abs_diff(low).unbounded_shr(halvings));
                    let high = size_caps.get(&input).map_or(high, |cap| cap.0).clamp(low, halved);
                    Some(Data::Number(match stretched & only(input) {
                        0 => sampler.size(low, high),
                        _ => low.wrapping_add_unsigned(sampler.any_magnitude(high.abs_diff(low))),
                    }))
                }
                _ if self.checks_memory && !has_room_for(form) => {
                    return Err(StopReason::Memory.into());
                }
                (_, Some(Shape::Map(shape))) if let Some(&palette) = self.palettes.get(&input) => {
                    sampler.map(form, shape, palette)
                }
                // A vertex or a cell has a range that depends on the sizes.
                (_, Some(shape @ (Shape::Graph(_) | Shape::Map(_) | Shape::FarApart)))
                    if is_end && (shape == Shape::FarApart || written.uses() != 0) =>
                {
                    is_greatest = !is_greatest;
                    sampler.extreme(form, !is_greatest)
                }
                _ => sampler.value(form),
            };
            value.ok_or_else(no_values)
        })
    }
}

/// Returns the distribution to use after `attempt` failures with the `wanted` one.
fn loosen(wanted: Distribution, attempt: u64, halvings: u32) -> Distribution {
    let sizes = match wanted.sizes {
        Sizes::Small(span) => Sizes::Small((span + attempt / ATTEMPTS_PER_SPAN) >> halvings),
        Sizes::Max(percent) if attempt >= MAX_SIZE_ATTEMPTS => Sizes::Max(percent / 2),
        sizes => sizes,
    };
    Distribution { sizes, shape: wanted.shape.filter(|_| attempt < SHAPE_ATTEMPTS), ..wanted }
}

/// Returns the first line of a message about a rejected case, without its line and column.
fn cause_of(message: &str) -> &str {
    let first = message.lines().next().unwrap_or("");
    let rest = first.trim_start_matches(&format!("{INPUT_NAME}:"));
    rest.trim_start_matches(|c: char| c.is_ascii_digit() || ": ".contains(c))
}

pub(super) fn no_valid_input(last_error: Option<Error>) -> Error {
    let error = last_error.unwrap_or_else(no_values);
    let Error::Invalid(message) = &error else { return error };
    let help = "narrow the forms, or write the guarantee with comparisons of single numbers, \
        `count`, `sum`, `distinct`, `distinct_rows` or `contains`, which the generator meets by construction";
    Error::Invalid(format!("no valid input was found: {}\nhelp: {help}", cause_of(message)))
}
