//! Reduced ordered binary decision diagrams (Bryant, 1986). Equal conditions get equal numbers.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::Limit;

/// A Boolean function of some atoms.
pub(crate) type Condition = u32;
pub(crate) const FALSE: Condition = 0;
pub(crate) const TRUE: Condition = 1;

/// An atom is a positive number. The greatest is tested first.
pub(super) type Atom = u64;

/// These keep the tables to about 20 MB, and the recursion to a small stack.
const MAX_NODES: usize = 1 << 18;
const MAX_DEPTH: usize = 1500;
/// About how many nanoseconds one step of the recursion takes.
const STEP_EFFORT: u64 = 40;

pub(super) struct Bdd {
    /// Each node's atom, and its successors where that is false and true.
    nodes: IndexSet<(Atom, Condition, Condition), foldhash::fast::RandomState>,
    known: HashMap<[Condition; 3], Condition>,
    /// The most nodes for now.
    max_nodes: usize,
    pub(super) effort_left: u64,
    /// Once this is set, every result is meaningless.
    pub(super) limit: Option<Limit>,
}

impl Bdd {
    pub(super) fn new(effort: u64) -> Self {
        let nodes = IndexSet::from_iter([(0, FALSE, FALSE), (0, TRUE, TRUE)]);
        Self {
            nodes,
            known: HashMap::default(),
            max_nodes: MAX_NODES,
            effort_left: effort,
            limit: None,
        }
    }

    #[inline]
    pub(super) fn spend(&mut self, effort: u64) {
        self.effort_left = self.effort_left.saturating_sub(effort);
        if self.effort_left == 0 {
            self.limit.get_or_insert(Limit::Effort);
        }
    }

    /// Allows only so many more nodes, so that conditions which grow exponentially fail early.
    pub(super) fn allow(&mut self, nodes: usize) {
        self.max_nodes = MAX_NODES.min(self.nodes.len().saturating_add(nodes));
    }

    pub(super) fn atom(&mut self, atom: Atom) -> Condition {
        self.node(atom, FALSE, TRUE)
    }

    /// The atom, if the condition is that or its negation, and whether it is the atom itself.
    pub(super) fn as_literal(&self, condition: Condition) -> Option<(Atom, bool)> {
        let (atom, low, high) = self.nodes[condition as usize];
        (condition > TRUE && low.max(high) == TRUE).then_some((atom, high == TRUE))
    }

    fn node(&mut self, atom: Atom, low: Condition, high: Condition) -> Condition {
        if low == high { low } else { self.nodes.insert_full((atom, low, high)).0 as Condition }
    }

    /// If `test` then `yes`, else `no`.
    pub(super) fn choose(&mut self, test: Condition, yes: Condition, no: Condition) -> Condition {
        self.choose_at([test, yes, no], 0)
    }

    fn choose_at(&mut self, parts: [Condition; 3], depth: usize) -> Condition {
        match parts {
            [TRUE, result, _] | [FALSE, _, result] | [result, TRUE, FALSE] => return result,
            [_, yes, no] if yes == no => return yes,
            _ => {}
        }
        self.spend(STEP_EFFORT);
        if let Some(&result) = self.known.get(&parts) {
            return result;
        }
        if self.nodes.len() > self.max_nodes || depth > MAX_DEPTH {
            self.limit.get_or_insert(Limit::Size);
        }
        if self.limit.is_some() {
            return FALSE;
        }
        let nodes = parts.map(|part| (part, self.nodes[part as usize]));
        let top = nodes.iter().fold(0, |top, (_, node)| node.0.max(top));
        let lows = nodes.map(|(part, (atom, low, _))| if atom == top { low } else { part });
        let highs = nodes.map(|(part, (atom, _, high))| if atom == top { high } else { part });
        let (low, high) = (self.choose_at(lows, depth + 1), self.choose_at(highs, depth + 1));
        let result = self.node(top, low, high);
        if self.known.len() > MAX_NODES {
            self.known.clear();
        }
        self.known.insert(parts, result);
        result
    }

    /// Whether the condition can hold. `truth` gives the atoms that are decided, and is asked about
    /// every atom that matters.
    pub(super) fn can_hold(
        &self,
        condition: Condition,
        mut truth: impl FnMut(Atom) -> Option<bool>,
    ) -> bool {
        let (mut stack, mut seen) = (Vec::new(), HashSet::default());
        let (mut next, mut holds) = (Some(condition), false);
        while let Some(node) = next.take().or_else(|| stack.pop()) {
            let (atom, low, high) = self.nodes[node as usize];
            if node <= TRUE {
                holds |= node == TRUE;
                continue;
            }
            match truth(atom) {
                Some(truth) => next = Some(if truth { high } else { low }),
                None if seen.insert(node) => stack.extend([low, high]),
                None => {}
            }
        }
        holds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_are_equal_exactly_if_their_truth_tables_are() {
        let (mut random, mut bdd) = (fastrand::Rng::with_seed(1), Bdd::new(u64::MAX));
        let table = |atom: u64| (0..16).fold(0u16, |all, row| all | (row >> (atom - 1) & 1) << row);
        let mut all = vec![(FALSE, 0), (TRUE, u16::MAX)];
        all.extend((1..=4).map(|atom| (bdd.atom(atom), table(atom))));
        for _ in 0..1000 {
            let [test, yes, no] = [(); 3].map(|()| all[random.usize(..all.len())]);
            let made = (bdd.choose(test.0, yes.0, no.0), test.1 & yes.1 | !test.1 & no.1);
            assert!(all.iter().all(|other| (other.0 == made.0) == (other.1 == made.1)));
            let holds = bdd.can_hold(made.0, |atom| (atom == 2).then_some(true));
            assert_eq!(holds, made.1 & table(2) != 0);
            all.push(made);
        }
    }
}
