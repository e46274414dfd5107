//! Looking among the cheapest plans for one that prints as a given text, where replaying the text
//! does not settle that. The plans whose output is most like the text are tried first.

use std::collections::BinaryHeap;

use crate::Error;
use crate::packed::solve::Path;
use crate::packed::solve::best_plans::{BestPlans, Walk};

/// One order of search is given up once it has tried this many plans with no closer match, and
/// those have printed about this many tokens.
const PATIENCE_IN_PLANS: usize = 200;
const PATIENCE_IN_TOKENS: usize = 1 << 17;
/// Printing a plan takes as long as this many tokens, however short it is.
const TOKENS_PER_PLAN: usize = 8;

/// Whether the output of one case is right.
pub(super) enum Match {
    /// It is, and it ends at this position.
    EndsAt(usize),
    None,
    GaveUp,
}

/// A way to measure how alike two outputs are. A plan may be printed backwards, or below its length.
#[derive(Clone, Copy)]
struct Likeness {
    is_by_lines: bool,
    is_backwards: bool,
}

impl Likeness {
    fn of(self, ours: &str, theirs: &str) -> usize {
        if !self.is_by_lines {
            return self.common(ours, theirs);
        }
        let is_filled = |line: &&str| !line.trim().is_empty();
        let lines = ours.lines().filter(is_filled).zip(theirs.lines().filter(is_filled));
        lines.map(|(ours, theirs)| self.common(ours, theirs)).sum()
    }

    /// How many characters agree, from the start or the end of as many tokens as ours has.
    fn common(self, ours: &str, theirs: &str) -> usize {
        let theirs: String =
            theirs.split_whitespace().take(ours.split_whitespace().count()).collect();
        let ours: String = ours.split_whitespace().collect();
        let agree = |(one, other): &(char, char)| one == other;
        match self.is_backwards {
            true => ours.chars().rev().zip(theirs.chars().rev()).take_while(agree).count(),
            false => ours.chars().zip(theirs.chars()).take_while(agree).count(),
        }
    }
}

pub(super) struct PlanSearch<'a> {
    pub(super) plans: &'a BestPlans,
    /// The text, which may go on into later cases.
    pub(super) theirs: &'a str,
    pub(super) print: &'a mut dyn FnMut(Path) -> Result<String, Error>,
    /// Where an output ends in the text, if it matches.
    pub(super) matches: &'a dyn Fn(&str) -> Option<usize>,
}

impl PlanSearch<'_> {
    pub(super) fn run(mut self) -> Result<Match, Error> {
        for is_by_lines in [false, true] {
            for is_backwards in [false, true] {
                match self.in_order(Likeness { is_by_lines, is_backwards })? {
                    Match::GaveUp => {}
                    settled => return Ok(settled),
                }
            }
        }
        Ok(Match::GaveUp)
    }

    /// A best-first search, in which each walk stands for the best plan that begins with it. If it
    /// runs out of walks, it has tried every plan.
    fn in_order(&mut self, measure: Likeness) -> Result<Match, Error> {
        let plans = self.plans;
        let mut open = BinaryHeap::new();
        let mut fresh: Vec<Walk> =
            plans.starts().map(|start| Walk { start, edges: Vec::new() }).collect();
        let mut record = 0;
        let mut plans_tried = 0;
        let mut tokens_printed = 0;
        loop {
            for walk in fresh.drain(..) {
                let output = (self.print)(plans.completed(walk.clone()))?;
                if let Some(end) = (self.matches)(&output) {
                    return Ok(Match::EndsAt(end));
                }
                let likeness = measure.of(&output, self.theirs);
                plans_tried += 1;
                tokens_printed +=
                    TOKENS_PER_PLAN + walk.edges.len().max(output.split_whitespace().count());
                if likeness > record {
                    (record, plans_tried, tokens_printed) = (likeness, 0, 0);
                }
                open.push((likeness, walk.edges.len(), walk.start, walk.edges));
            }
            if plans_tried > PATIENCE_IN_PLANS && tokens_printed > PATIENCE_IN_TOKENS {
                return Ok(Match::GaveUp);
            }
            let Some((likeness, _, start, edges)) = open.pop() else { return Ok(Match::None) };
            let mut walk = Walk { start, edges };
            let state = plans.end(&walk);
            let Some(usual) = plans.best_edge(state) else { continue };
            for edge in plans.edges(state).filter(|&edge| edge != usual) {
                fresh.push(Walk { start, edges: [&walk.edges[..], &[edge]].concat() });
            }
            walk.edges.push(usual);
            open.push((likeness, walk.edges.len(), start, walk.edges));
        }
    }
}
