//! Modes that are at least as good as others, such as having broken fewer walls.
//!
//! One mode dominates another if it can answer each of that one's steps with the same step into a
//! mode that dominates again, and has its goals. This is the greatest simulation relation. A search
//! for a cost need not visit a cell in a mode once it has been there in one that dominates that.

use crate::rules::compile::walk::{Goals, Masks, Step, Walk};

/// With more modes than this, or more steps in all of them, comparing the pairs would take too long.
const MAX_MODES: usize = 64;
const MAX_STEPS: usize = 1024;

/// For each mode, the others that it dominates. It is empty if none dominates any.
pub(super) fn dominated(walk: &Walk, goals: &Goals) -> Vec<Vec<usize>> {
    let modes = &walk.modes;
    let steps: usize = modes.iter().map(|mode| mode.steps.len()).sum();
    // A search that skips states would also skip the errors in them.
    if modes.len() > MAX_MODES
        || steps > MAX_STEPS
        || modes.iter().any(|mode| mode.faults != Masks::EMPTY)
    {
        return Vec::new();
    }
    let may_dominate = |better: usize, worse: usize| {
        [Masks::EMPTY, goals.of_mode[better]].contains(&goals.of_mode[worse])
            && modes[better].deadline >= modes[worse].deadline
    };
    let row = |better| (0..modes.len()).map(|worse| may_dominate(better, worse)).collect();
    let mut dominates: Vec<Vec<bool>> = (0..modes.len()).map(row).collect();
    let pairs =
        || (0..modes.len()).flat_map(|better| (0..modes.len()).map(move |worse| (better, worse)));
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (better, worse) in pairs() {
            let is_answered = |step: &Step| {
                modes[better].steps.iter().any(|answer| {
                    (answer.offset, answer.mask) == (step.offset, step.mask)
                        && answer.cost <= step.cost
                        && dominates[answer.mode][step.mode]
                })
            };
            if dominates[better][worse] && !modes[worse].steps.iter().all(is_answered) {
                (dominates[better][worse], has_changed) = (false, true);
            }
        }
    }
    let mut all = vec![Vec::new(); modes.len()];
    for (better, worse) in
        pairs().filter(|&(one, other)| dominates[one][other] && !dominates[other][one])
    {
        all[better].push(worse);
    }
    if all.iter().all(Vec::is_empty) { Vec::new() } else { all }
}
