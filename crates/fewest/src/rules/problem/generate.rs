//! Valid inputs, from a seed.
//!
//! Judging a small case is far quicker than running someone's program on it. So several are drawn
//! for each run, and the one with the rarest output is kept; some are changes to the case with the
//! longest plan so far, which climbs towards the limits of a problem.

use fastrand::Rng;
use foldhash::HashMap;

use super::Problem;
use super::dice::{Dice, MIXES, Scale};
use super::draft::Draft;
use super::judge::Judge;
use crate::base::limits::Budget;
use crate::rules::compile::Text;
use crate::rules::language::data::Data;
use crate::rules::language::input::Form;
use crate::rules::language::template::{Cases, Inputs, only};
use crate::{Error, Watch};

/// A problem with more cases than this has no real bound on them. Its largest inputs then end once
/// they have taken `MUCH_WORK` states.
const MANY_CASES: u64 = 100;
const MUCH_WORK: u64 = 200_000;
/// Further candidates for a case are drawn only while those so far took fewer states than this.
const LITTLE_WORK: u64 = 300;
const CANDIDATES: usize = 3;
/// A change is tried this many times as often, since most do not lengthen the plan.
const CLIMB: usize = 5;

/// How large a generated input is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputSize {
    /// Small enough to check by eye, where the problem allows that.
    #[default]
    Small,
    /// Every size is the greatest that the guarantees allow.
    Max,
}

/// One valid case.
#[derive(Clone)]
pub(super) struct Drawn {
    pub(super) values: Vec<Data>,
    pub(super) forms: Vec<Form>,
    text: String,
    output: String,
    depth: u64,
}

/// A valid input with its right output.
#[derive(Clone)]
pub struct Trial {
    /// As the judge would give it.
    pub input: String,
    /// One that is right.
    pub output: String,
    pub(super) cases: Vec<Drawn>,
}

/// Draws the inputs of a stress test.
pub struct Generator {
    problem: Problem,
    watch: Watch,
    rng: Rng,
    /// The inputs that other forms, or the state's types, depend on.
    sizes: Inputs,
    count: u64,
    /// How often each output has been tried.
    outputs: HashMap<String, u32>,
    longest: Option<Drawn>,
    /// The first error of the rules themselves on an input that kept their guarantees.
    pub fault: Option<Error>,
}

impl Problem {
    /// A valid input, which is the same for the same seed within a release.
    ///
    /// # Errors
    /// [`Error::Invalid`] if none turns up, with the guarantee that was broken. [`Error::Stopped`]
    /// if a limit is reached.
    pub fn generate(&self, seed: u64, size: InputSize) -> Result<String, Error> {
        let mut generator = Generator::new(self, seed);
        let scale = match size {
            InputSize::Small => Scale::Small(generator.rng.u64(2..8)),
            InputSize::Max => Scale::Largest(100),
        };
        Ok(generator.trial(scale, |this, budget| this.case(scale, None, false, budget))?.input)
    }

    /// Judges a draft as one case. `None` if there is no draft.
    pub(super) fn drawn(
        &self,
        draft: Option<Draft>,
        budget: &Budget,
    ) -> Result<Option<Drawn>, Error> {
        let Some(draft) = draft else { return Ok(None) };
        let text = draft.text();
        let judge = Judge {
            problem: self,
            input: Text { name: "the input", text: &text },
            budget,
            explains: false,
        };
        let judged = judge.all(judge.read(None)?)?.remove(0);
        Ok(Some(Drawn {
            values: draft.values(),
            forms: draft.forms,
            text,
            output: judged.output,
            depth: judged.depth,
        }))
    }

    /// The input that holds `cases`.
    pub(super) fn joined(&self, cases: Vec<Drawn>) -> Result<Trial, Error> {
        let texts: String = cases.iter().map(|case| &case.text[..]).collect();
        let input = match &self.prepared.template.cases {
            Some(Cases::Counted(_)) => format!("{}\n{texts}", cases.len()),
            Some(Cases::Until(last)) => format!("{texts}{last}\n"),
            _ => texts,
        };
        let input = input.trim_end_matches('\n').to_owned() + "\n";
        let output = match self.prepared.template.cases {
            Some(_) => self.judge(&input)?,
            None => cases[0].output.clone(),
        };
        Ok(Trial { input, output, cases })
    }
}

impl Generator {
    /// The same seed gives the same inputs.
    pub fn new(problem: &Problem, seed: u64) -> Self {
        let watch = problem.limits.watch.clone().unwrap_or_default();
        let template = &problem.prepared.template;
        Self {
            problem: problem.clone().limits(problem.limits.clone().watch(&watch)),
            watch,
            rng: Rng::with_seed(seed),
            sizes: template
                .inputs
                .iter()
                .fold(template.types_use, |all, input| all | input.form.uses()),
            count: 0,
            outputs: HashMap::default(),
            longest: None,
            fault: None,
        }
    }

    /// The next input. They start at the smallest sizes, and grow.
    pub fn small(&mut self) -> Result<Trial, Error> {
        self.count += 1;
        let usual = (self.count / 5).min(7 + self.count / 400);
        let scale = Scale::Small(match self.count {
            count @ 40.. if count % 10 == 0 => self.rng.u64(usual..=count.min(2000) / 4),
            // Some mistakes need room: one that shows on 1 map of 8×8 in 500 does on 1 of 25×25 in 25.
            count @ 60.. if count % 3 == 2 => self.rng.u64(20..=count.min(120) / 3),
            _ => self.rng.u64(usual / 2..=usual + 1),
        });
        let may_stretch = self.count > 30 && self.count % 10 == 5;
        self.trial(scale, |this, budget| this.rare_case(scale, may_stretch, budget))
    }

    /// An input of the largest size. The first few have very different mixes of symbols.
    pub fn largest(&mut self, number: u64) -> Result<Trial, Error> {
        let scale = Scale::Largest(100);
        self.trial(scale, |this, budget| this.case(scale, Some(number % MIXES), false, budget))
    }

    fn trial(
        &mut self,
        scale: Scale,
        mut case: impl FnMut(&mut Self, &Budget) -> Result<Drawn, Error>,
    ) -> Result<Trial, Error> {
        let budget = self.problem.limits.start();
        let prepared = self.problem.prepared.clone();
        let (least, most) = match &prepared.template.cases {
            None => (1, 1),
            Some(Cases::Counted(interval)) => {
                prepared.base.interval(interval, &budget).map_err(|it| prepared.error(it))?
            }
            Some(_) => (1, i64::MAX),
        };
        let least = least.max(1).min(most).max(0) as u64;
        let most = (most.max(0) as u64).max(least);
        let wanted = match scale {
            Scale::Small(_) => most.min(least + self.rng.choice([0, 1, 1, 2]).unwrap_or(0)),
            Scale::Largest(_) => most.min(least.max(MANY_CASES)),
        };
        let mut joined = None;
        for _ in 0..20 {
            let before = self.watch.done();
            let mut cases = Vec::new();
            for count in 0..wanted {
                if count >= least.max(3)
                    && most > MANY_CASES
                    && self.watch.done() - before > MUCH_WORK
                {
                    break;
                }
                cases.push(case(self, &budget)?);
            }
            // A case may look like the end of the input.
            match self.problem.joined(cases) {
                Err(error @ Error::Invalid(_)) => joined = Some(error),
                trial => return trial,
            }
        }
        Err(none_valid(joined))
    }

    fn rare_case(
        &mut self,
        scale: Scale,
        may_stretch: bool,
        budget: &Budget,
    ) -> Result<Drawn, Error> {
        let before = self.watch.done();
        let is_change = self.count > 20 && self.count % 3 == 1;
        let mut best: Option<(u32, Drawn)> = None;
        let patience = if is_change { CLIMB } else { 1 };
        for _ in 0..patience * CANDIDATES {
            let changed = if is_change { self.changed(budget) } else { None };
            let case = changed.map_or_else(|| self.case(scale, None, may_stretch, budget), Ok)?;
            let is_small = case.text.len() < 200;
            if is_small && self.longest.as_ref().is_none_or(|longest| case.depth >= longest.depth) {
                self.longest = Some(case.clone());
            }
            let seen = self.outputs.get(&case.output).copied().unwrap_or(0);
            // A change that spoils the longest plan may have stepped just past a limit.
            let is_enough = seen == 0
                || !is_small && case.depth > 0
                || is_change && case.depth == 0 && self.count.is_multiple_of(2);
            if is_enough || best.as_ref().is_none_or(|best| seen < best.0) {
                best = Some((seen, case));
            }
            if is_enough || self.watch.done() - before > patience as u64 * LITTLE_WORK {
                break;
            }
        }
        let (seen, case) = best.expect("there was a candidate");
        self.outputs.insert(case.output.clone(), seen + 1);
        Ok(case)
    }

    /// The case with the longest plan, with a number or two exchanged or drawn again.
    fn changed(&mut self, budget: &Budget) -> Option<Drawn> {
        let Drawn { mut values, forms, .. } = self.longest.clone()?;
        let input = (0..values.len())
            .filter(|&input| self.sizes & only(input) == 0)
            .max_by_key(|&input| self.rng.usize(..=8 * values[input].size()))?;
        let mut numbers = Some(values[input].flat()).filter(|numbers| !numbers.is_empty())?;
        let mut dice =
            Dice { rng: self.rng.fork(), scale: Scale::Small(5), mix: None, may_stretch: false };
        let fresh = dice.value(&forms[input])?.flat();
        for _ in 0..self.rng.usize(1..4) {
            let [one, other] = [(); 2].map(|()| self.rng.usize(..numbers.len()));
            match fresh.get(one) {
                Some(&number) if self.rng.bool() => numbers[one] = number,
                _ => numbers.swap(one, other),
            }
        }
        values[input] = values[input].refilled(numbers);
        let draft = Draft::new(&self.problem.prepared, self.rng.u64(..), budget, |input, _| {
            Some(values[input].clone())
        });
        self.problem.drawn(draft.ok()?, budget).ok()?
    }

    /// Where `scale` or `mix` gives nothing valid, others are tried.
    fn case(
        &mut self,
        scale: Scale,
        mix: Option<u64>,
        may_stretch: bool,
        budget: &Budget,
    ) -> Result<Drawn, Error> {
        let mut last = None;
        for tries in 0..if let Scale::Small(_) = scale { 600 } else { 120 } {
            budget.poll(0)?;
            let scale = match scale {
                Scale::Small(span) => Scale::Small(span + tries / 6),
                Scale::Largest(_) => Scale::Largest(if tries < 40 { 100 } else { 50 }),
            };
            let mut dice =
                Dice { rng: self.rng.fork(), scale, mix: mix.filter(|_| tries < 2), may_stretch };
            let value = |input, form: &Form| match *form {
                Form::Number(low, high) if low <= high && self.sizes & only(input) != 0 => {
                    Some(Data::Number(dice.size(low, high)))
                }
                _ => dice.value(form),
            };
            let draft = Draft::new(&self.problem.prepared, self.rng.u64(..), budget, value);
            match draft.and_then(|draft| self.problem.drawn(draft, budget)) {
                Ok(Some(case)) => return Ok(case),
                Ok(None) => {}
                Err(error @ Error::Stopped(_)) => return Err(error),
                Err(error) => {
                    if let Error::Rules(_) = error {
                        self.fault.get_or_insert_with(|| error.clone());
                    }
                    last = Some(error);
                }
            }
        }
        Err(none_valid(last))
    }
}

fn none_valid(last: Option<Error>) -> Error {
    let why = match last {
        Some(Error::Invalid(why)) => why
            .lines()
            .next()
            .unwrap_or("")
            .trim_start_matches("the input:")
            .trim_start_matches(|c: char| c.is_ascii_digit() || ": ".contains(c))
            .to_owned(),
        Some(error) => return error,
        None => "a form has no values".into(),
    };
    let help = "narrow the forms, or say it with `count`, `distinct`, `contains` or `==`, which are met by construction";
    Error::Invalid(format!("no valid input turned up: {why}\nhelp: {help}"))
}
