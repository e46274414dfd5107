//! The notes that come with the answers on a rules file.

use std::collections::BTreeSet;

use fewest::rules::{Answer, Estimate, Rules};
use fewest::{Outcome, StopReason};
use fewest_io::{Note, Setting, message};

use crate::context::Context;

/// Whether `answer` holds only if the file's estimate is never too high.
pub fn assumes_estimate(answer: &Answer) -> bool {
    answer.guide().is_some_and(|guide| guide.is_written)
}

/// Notes that the ranges of these variables cut moves off.
pub fn note_cuts(variables: &[impl AsRef<str>], context: &impl Context) {
    let names: Vec<String> = variables.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    let listed = names.join(", ");
    let note = match names.len() {
        0 => return,
        1 => format!("the range of {listed} cut moves off; if it is too tight, widen it"),
        _ => format!("the ranges of {listed} cut moves off; if one is too tight, widen it"),
    };
    context.note(note.into());
}

pub(super) fn note_no_start(context: &impl Context) {
    let cause = "each failed a `require`, left a variable's range or missed the deadline";
    context.note(message!["there is no start: ", cause]);
}

/// Collects the notes on all answers of a request, so that each is given once.
#[derive(Default)]
pub(super) struct PendingNotes {
    /// The variables whose ranges cut moves off, each after its index.
    cuts: BTreeSet<(usize, String)>,
    has_estimate: bool,
    /// Why no heuristic could be derived.
    obstacle: Option<String>,
    lacks_start: bool,
    assumes_estimate: bool,
    /// The first limit that ended a search, and whether that search had a heuristic.
    stop: Option<(StopReason, bool)>,
}

impl PendingNotes {
    pub fn add(&mut self, answer: &Answer, cuts: &[String], rules: &Rules) {
        self.lacks_start |= !answer.has_start;
        self.assumes_estimate |= assumes_estimate(answer);
        self.has_estimate = rules.has_estimate();
        self.obstacle = self.obstacle.take().or_else(|| answer.obstacle.clone());
        let variables =
            rules.variables().enumerate().filter(|it| cuts.iter().any(|cut| cut == it.1));
        self.cuts.extend(variables.map(|(index, name)| (index, name.into())));
        if let Outcome::Stopped(stop) = &answer.outcome {
            self.stop.get_or_insert((stop.reason, answer.guide().is_some()));
        }
    }

    /// Gives the notes. `has_other_goal` says whether some query replaced the file's goal.
    pub fn emit(self, estimate: Estimate, has_other_goal: bool, context: &impl Context) {
        if self.lacks_start {
            note_no_start(context);
        }
        note_cuts(&Vec::from_iter(self.cuts.iter().map(|cut| &cut.1)), context);
        if let Some(why) =
            self.obstacle.as_ref().filter(|_| estimate == Estimate::Derived || self.stop.is_some())
        {
            context.note(message!["no heuristic could be derived: ", why.clone()]);
        }
        if has_other_goal && estimate.takes_written() && self.has_estimate {
            let note = "the file's estimate is for its own goal, so it is not used with ";
            context.note(message![note, Setting::To]);
        }
        if self.assumes_estimate {
            let note = "this rests on the file's estimate never being too high; ";
            let help = message!["exploring a small size with ", Setting::Verify, " checks that"];
            context.note(message![note, help]);
        }
        if let Some(advice) = self.advice_on_stop(estimate) {
            context.note(advice);
        }
    }

    fn advice_on_stop(&self, estimate: Estimate) -> Option<Note> {
        let allow = |setting: Setting| message!["allow more ", setting];
        Some(match self.stop? {
            (StopReason::Time, true) if self.assumes_estimate => {
                let derived = Setting::Estimate.with("derived");
                message![allow(Setting::Time), ", write a closer estimate, or try ", derived]
            }
            (StopReason::Time, true) => {
                message![allow(Setting::Time), ", or a plan that is further from the best with ", Setting::Suboptimal]
            }
            (StopReason::Memory, true) => {
                message![allow(Setting::Memory), ", or write a closer `estimate`"]
            }
            (StopReason::Time | StopReason::Memory, false) if estimate != Estimate::None => {
                "raise the limit, or write an `estimate` of the cost to the goal, which lets a search go further".into()
            }
            _ => return None,
        })
    }
}
