//! A local search for the mutants that no random input has exposed.
//!
//! It climbs towards inputs on which more of a mutant's search goes wrong, until the output does.
//! A mutant whose search never went wrong is most likely equivalent to the rules, and is left out.

use super::exposure::{
    MAX_CHEAP_WORK, MAX_INPUTS, MAX_SHORT_BYTES, MAX_SMALL_VISITS, Series, Target,
};
use crate::base::Error;
use crate::rules::contest::generate::{Generator, Trial};
use crate::rules::contest::mutants::{Experiment, Mutant, Prediction};
use crate::rules::contest::rng::Rng;
use crate::rules::contest::{Problem, effort};

/// The whole search ends at this effort, and the search for one mutant at that.
const MAX_EFFORT: u64 = 3 * effort::SECOND;
const MAX_MUTANT_EFFORT: u64 = 3 * effort::SECOND / 2;
/// A climb ends after this many steps without a gain, or at this effort.
const PATIENCE: usize = 120;
const MAX_CLIMB_EFFORT: u64 = effort::SECOND / 2;
/// A climb begins at the longest of this many inputs, since tiny ones have little room for change.
const DRAWS: usize = 2;

struct Climber<'a> {
    problem: &'a Problem,
    mutants: Vec<Mutant>,
    generator: Generator,
    /// The effort of its experiments.
    testing: u64,
}

/// Searches for the targets that the `series` have not exposed, and returns what it finds.
pub(super) fn search(problem: &Problem, seed: u64, series: &[&Series]) -> Result<Series, Error> {
    let problem = &problem.isolated();
    let mut climber = Climber {
        problem,
        mutants: problem.mutants()?,
        generator: Generator::new(problem, seed),
        testing: 0,
    };
    climber.generator.max_visits = Some(MAX_SMALL_VISITS);
    let blank = |it: &Target| Target::new(it.mutant, it.variant);
    let targets = series[0].targets.iter().map(blank).collect();
    let mut found = Series { inputs: Vec::new(), targets, offset: MAX_INPUTS, note: None };
    let mut open: Vec<(usize, Vec<&Trial>)> = (0..found.targets.len())
        .map(|target| (target, starts(series, target, &climber.mutants)))
        .collect();
    open.retain(|(_, starts)| !starts.is_empty());
    let mut rng = Rng::with_seed(seed);
    rng.shuffle(&mut open);
    let mut spent = vec![0; climber.mutants.len()];
    while !open.is_empty() && climber.effort() < MAX_EFFORT {
        let (index, starts) = open.remove(0);
        let target = &mut found.targets[index];
        let draws = (0..DRAWS).map(|_| starts[rng.u64(..starts.len() as u64) as usize]);
        let start = draws.max_by_key(|trial| trial.input.len()).unwrap_or(starts[0]);
        let before = climber.effort();
        let witness = climber.climb(start.clone(), target)?;
        spent[target.mutant] += climber.effort() - before;
        if let Some(witness) = witness {
            target.witnesses.push(found.inputs.len());
            found.inputs.push(witness);
        } else if spent[target.mutant] < MAX_MUTANT_EFFORT {
            open.push((index, starts));
        }
    }
    Ok(found)
}

/// The inputs to climb from. There are none for a target that is exposed, or that seems equivalent.
fn starts<'a>(series: &[&'a Series], target: usize, mutants: &[Mutant]) -> Vec<&'a Trial> {
    let all = || series.iter().map(|series| (&series.targets[target], &series.inputs));
    if all().any(|(target, _)| !target.witnesses.is_empty() || target.fault.is_some()) {
        return Vec::new();
    }
    let infected: Vec<&Trial> =
        all().flat_map(|(target, inputs)| target.infected.iter().map(|&it| &inputs[it])).collect();
    if !infected.is_empty() || !mutants[series[0].targets[target].mutant].changes_deadline {
        return infected;
    }
    let is_short =
        |trial: &&Trial| trial.input.len() < MAX_SHORT_BYTES && trial.work() <= MAX_CHEAP_WORK;
    let mut deepest: Vec<&Trial> = all().flat_map(|(_, inputs)| inputs).filter(is_short).collect();
    deepest.sort_by_key(|trial| trial.answer());
    deepest.split_off(deepest.len() * 9 / 10)
}

impl Climber<'_> {
    fn effort(&self) -> u64 {
        self.testing + self.generator.effort()
    }

    /// Returns an input that exposes `target`, if the climb from `best` finds one.
    fn climb(&mut self, mut best: Trial, target: &Target) -> Result<Option<Trial>, Error> {
        let (mut best_score, mut idle) = ((0, 0), 0);
        let end = self.effort() + MAX_CLIMB_EFFORT;
        while idle < PATIENCE && self.effort() < end {
            idle += 1;
            self.testing += effort::PER_CASE;
            let neighbour = self.generator.neighbour(&best);
            let Some(trial) =
                neighbour.filter(|it| it.input != best.input && it.work() <= MAX_CHEAP_WORK)
            else {
                continue;
            };
            let mut experiment =
                Experiment::new(self.problem, &trial.input, &trial.output, MAX_CHEAP_WORK)?;
            let prediction = experiment.predict(&self.mutants[target.mutant], target.variant)?;
            self.testing += experiment.effort();
            if matches!(prediction, Prediction::Fault | Prediction::GaveUp) {
                break;
            }
            if prediction.is_exposed() {
                return Ok(Some(trial));
            }
            let score = (experiment.infection(), experiment.depth());
            if score > best_score {
                idle = 0;
            }
            if score >= best_score {
                (best, best_score) = (trial, score);
            }
        }
        Ok(None)
    }
}
