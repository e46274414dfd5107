//! Chooses the small tests from the inputs of the series.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::exposure::{MAX_CHEAP_WORK, Series, Target};
use crate::base::Error;
use crate::rules::contest::generate::Trial;
use crate::rules::contest::mutants::{Experiment, MAX_STATES, Mutant, Prediction};
use crate::rules::contest::{Problem, effort};

/// The suite has this many of the very smallest inputs.
const SMALLEST: usize = 6;
/// Further inputs that expose a mutant are added, up to this many, if they came no earlier than that
/// in their series. Those are rare, and tend to expose similar mistakes too.
const MAX_RARE: usize = 20;
const RARE_FROM: usize = 20;
/// So are this many inputs with no answer, which expose sums of infinities.
const MOST_DISCONNECTED: usize = 4;
/// Inputs of varied sizes and answers then bring the small tests to this many. They are for the
/// mistakes that no mutant is like.
const TESTS: usize = 100;
/// Shrinking one input may take this effort, and shrinking all of them that.
const SHRINK_EFFORT: u64 = effort::SECOND / 10;
const TOTAL_SHRINK_EFFORT: u64 = effort::SECOND / 3;

/// A target with the first input that exposed it, and that input's position in its series.
struct Exposed<'a> {
    target: &'a Target,
    witness: &'a Trial,
    position: usize,
}

/// Returns the small tests, smallest first, and marks the mutants that they expose.
pub(super) fn select(
    problem: &Problem,
    series: &[Series],
    is_exposed: &mut [bool],
) -> Result<Vec<Trial>, Error> {
    let mutants = problem.mutants()?;
    let exposed: Vec<Exposed> =
        (0..series[0].targets.len()).filter_map(|target| first_witness(series, target)).collect();
    exposed.iter().for_each(|it| is_exposed[it.target.mutant] = true);

    let mut tests: Vec<Trial> = series[0].inputs.iter().take(SMALLEST).cloned().collect();
    tests.extend(cover(problem, &mutants, exposed)?);
    let mut seen = HashSet::default();
    tests.retain(|test| seen.insert(test.input.clone()));
    let mut is_new = |trial: &&Trial| seen.insert(trial.input.clone());
    tests.extend(rare(series).into_iter().filter(&mut is_new).take(MAX_RARE).cloned());
    let disconnected = most_disconnected(series).into_iter().filter(&mut is_new);
    tests.extend(disconnected.take(MOST_DISCONNECTED).cloned());
    let wanted = TESTS.saturating_sub(tests.len());
    tests.extend(varied(series).into_iter().filter(is_new).take(wanted).cloned());
    tests.sort_by_key(|test| test.input.len());
    Ok(tests)
}

/// A wrong output is a better witness than a fault, which a real program may survive.
fn first_witness(series: &[Series], index: usize) -> Option<Exposed<'_>> {
    let earliest = |position: fn(&Target) -> Option<usize>| {
        let found = series.iter().filter_map(|series| {
            let target = &series.targets[index];
            position(target).map(|position| Exposed {
                target,
                witness: &series.inputs[position],
                position: series.offset + position,
            })
        });
        found.min_by_key(|exposed| exposed.position)
    };
    earliest(|target| target.witnesses.first().copied()).or_else(|| earliest(|target| target.fault))
}

/// Covers the targets greedily. The one that was hardest to expose gets its witness, shrunk, and
/// that input then also serves every other target that it exposes.
fn cover(
    problem: &Problem,
    mutants: &[Mutant],
    exposed: Vec<Exposed>,
) -> Result<Vec<Trial>, Error> {
    // A fault may be an endless loop, which is too slow to try again.
    let (faults, mut left): (Vec<_>, Vec<_>) =
        exposed.into_iter().partition(|it| it.target.witnesses.is_empty());
    let mut tests: Vec<Trial> = faults.iter().map(|it| it.witness.clone()).collect();
    left.sort_by_key(|exposed| exposed.position);
    let exposes = |experiment: &mut Experiment, target: &Target| {
        let prediction = experiment.predict(&mutants[target.mutant], target.variant)?;
        Ok::<bool, Error>(prediction.is_exposed() && prediction != Prediction::Fault)
    };
    let mut testing = 0;
    while let Some(Exposed { target, witness, .. }) = left.pop() {
        let limit = TOTAL_SHRINK_EFFORT.min(problem.generating_effort() + testing + SHRINK_EFFORT);
        let mut stop = None;
        let mut still_exposes = |trial: &Trial| -> Result<Option<bool>, Error> {
            if problem.generating_effort() + testing >= limit {
                return Ok(None);
            }
            let mut experiment = Experiment::new(problem, &trial.input, &trial.output, MAX_STATES)?;
            let is_exposed = exposes(&mut experiment, target)?;
            testing += experiment.effort();
            Ok(Some(is_exposed))
        };
        let test = problem.shrink(witness.clone(), &mut |trial| {
            still_exposes(trial).map_err(|error| stop = Some(error)).ok()?
        });
        stop.map_or(Ok(()), Err)?;
        left.retain(|other| other.witness.input != test.input);
        if test.work() <= MAX_CHEAP_WORK {
            let mut experiment =
                Experiment::new(problem, &test.input, &test.output, MAX_CHEAP_WORK)?;
            for other in std::mem::take(&mut left) {
                if experiment.effort() > SHRINK_EFFORT || !exposes(&mut experiment, other.target)? {
                    left.push(other);
                }
            }
        }
        tests.push(test);
    }
    Ok(tests)
}

/// The rare witnesses. Each mutant has one before any has a second.
fn rare(series: &[Series]) -> Vec<&Trial> {
    let mut of_mutant = BTreeMap::<usize, Vec<(usize, &Trial)>>::new();
    for Series { inputs, targets, offset, .. } in series {
        for target in targets {
            let late = target.witnesses.iter().filter(|&&position| offset + position >= RARE_FROM);
            of_mutant
                .entry(target.mutant)
                .or_default()
                .extend(late.map(|&position| (offset + position, &inputs[position])));
        }
    }
    let mut groups: Vec<_> = of_mutant.into_values().collect();
    for group in &mut groups {
        group.sort_by_key(|&(position, _)| Reverse(position));
        group.dedup_by_key(|(_, trial)| &trial.input);
    }
    groups.sort_by_key(|group| Reverse(group.first().map(|&(position, _)| position)));
    in_turns(groups).into_iter().map(|(_, trial)| trial).collect()
}

/// The inputs with no answer. The first reaches the least share of its states.
fn most_disconnected(series: &[Series]) -> Vec<&Trial> {
    let inputs = series.iter().flat_map(|series| &series.inputs);
    let mut trials: Vec<_> = inputs.filter(|trial| trial.disconnection().is_some()).collect();
    trials.sort_by_key(|trial| Reverse(trial.disconnection()));
    trials
}

/// All inputs, taken in turns from each order of magnitude of their length. Within one, the first
/// has the greatest answer, and the outputs take turns too, since the most common one is often trivial.
fn varied(series: &[Series]) -> Vec<&Trial> {
    let mut of_size = BTreeMap::<_, Vec<&Trial>>::new();
    for trial in series.iter().flat_map(|series| series.inputs.iter().rev()) {
        of_size.entry(Reverse(trial.input.len().checked_ilog2())).or_default().push(trial);
    }
    for group in of_size.values_mut() {
        let greatest = group.iter().map(|trial| trial.answer()).max();
        group.sort_by_key(|trial| Some(trial.answer()) != greatest);
        let mut repeats = HashMap::<&str, usize>::default();
        group.sort_by_cached_key(|trial| {
            *repeats.entry(&trial.output).and_modify(|count| *count += 1).or_default()
        });
    }
    in_turns(of_size.into_values().collect())
}

/// The first item of each group, then the second of each, and so on.
fn in_turns<T>(groups: Vec<Vec<T>>) -> Vec<T> {
    let mut all: Vec<(usize, T)> =
        groups.into_iter().flat_map(|group| group.into_iter().enumerate()).collect();
    all.sort_by_key(|&(turn, _)| turn);
    all.into_iter().map(|(_, item)| item).collect()
}
