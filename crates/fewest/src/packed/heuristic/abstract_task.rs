//! What can be derived from a model for one goal: its projections, and proofs that there is no plan.

use std::sync::{Arc, OnceLock};

use super::interface::gcd;
use super::model::{Model, Values};
use super::orbit::Orbit;
use super::pattern_database::CostPartition;
use super::projection::{Projection, Projections};
use super::pruning;
use crate::base::Budget;

/// The cases of a goal are the bits of a word. Any further cases are merged into the last.
const MAX_GOALS: usize = 64;
/// Costs are scaled down to about this at most, so that distances fit a byte.
const MAX_SCALED_COST: u64 = 16;
/// A goal of more cases than this gets no proof from permutation groups.
const MAX_ORBITS: usize = 4;

/// It is valid for the states that the given starts reach.
pub(crate) struct AbstractTask {
    original: Arc<Model>,
    pub(super) projections: Projections,
    /// The goal has few enough cases for each to be kept.
    pub(super) is_goal_exact: bool,
    goals: usize,
    /// The cost that 1 in a table stands for.
    pub(super) unit: u64,
    /// Each operator's cost in those units, rounded down.
    pub(super) costs: Vec<u8>,
    pub(super) has_free_moves: bool,
    orbits: OnceLock<Option<Vec<Orbit>>>,
    successors: [OnceLock<Vec<u64>>; 2],
}

impl AbstractTask {
    /// Takes about `work` steps at most.
    pub(crate) fn new(
        original: Arc<Model>,
        mut goals: Vec<Vec<Values>>,
        starts: &[&[u64]],
        work: usize,
        budget: &Budget,
    ) -> Self {
        let starts: Vec<_> = starts.iter().map(|start| original.values(start)).collect();
        let is_goal_exact = goals.len() <= MAX_GOALS;
        for extra in goals.split_off(goals.len().min(MAX_GOALS)) {
            goals[MAX_GOALS - 1].iter_mut().zip(extra).for_each(|(hull, values)| *hull |= values);
        }
        // `a[i] = 0` may move the piece 0, or set the position of piece `i`. Both readings are tried.
        let model = original.strengthened(&starts);
        let moved = model.with_constants_moved();
        let differs =
            model.operators.iter().zip(&moved.operators).any(|(a, b)| a.effects != b.effects);
        let mut projections = Projections::new(moved, &goals, &starts, work, budget);
        if differs {
            let other = Projections::new(model, &goals, &starts, work, budget);
            let merit =
                |it: &Projections| (it.unshared().len() > 1, it.are_additive, it.are_complete);
            if merit(&other) > merit(&projections) {
                projections = other;
            }
        }
        let costs = || projections.model.operators.iter().map(|operator| operator.cost);
        let unit =
            costs().fold(0, gcd).max(costs().max().unwrap_or(0).div_ceil(MAX_SCALED_COST)).max(1);
        Self {
            costs: costs().map(|cost| (cost / unit) as u8).collect(),
            has_free_moves: costs().any(|cost| cost == 0),
            original,
            projections,
            is_goal_exact,
            goals: goals.len(),
            unit,
            orbits: OnceLock::new(),
            successors: Default::default(),
        }
    }

    /// Whether the projections keep some part of the state.
    pub(crate) fn keep_something(&self) -> bool {
        self.projections.all.iter().any(|projection| projection.states.len() > 1)
            || self.projections.shared.goals == [0]
    }

    /// Whether the projections keep the whole state.
    pub(crate) fn keep_everything(&self) -> bool {
        self.projections.are_complete
    }

    /// Whether it is proved that there is no plan from `start`.
    pub(crate) fn rule_out(&self, start: &[u64], budget: &Budget) -> bool {
        let Some(projected) = self.locate(start) else { return false };
        let Some(shared) = self.projections.find(&self.projections.shared, &projected) else {
            return false;
        };
        let fitting = |projection: &Projection| {
            projection.abstraction.goals.iter().fold(0, |all, it| all | it)
        };
        if self.goals == 0
            || self.projections.all.iter().map(fitting).fold(u64::MAX, |all, it| all & it) == 0
        {
            return true;
        }
        if self.goals > MAX_ORBITS {
            return false;
        }
        let orbit = |goal| Orbit::new(&self.projections, goal, budget);
        let orbits = self.orbits.get_or_init(|| (0..self.goals).map(orbit).collect());
        orbits.as_ref().is_some_and(|all| !all.iter().any(|orbit| orbit.has(shared, &projected)))
    }

    /// Projects `start` onto each projection, if this task is valid for the states that it reaches.
    pub(super) fn locate(&self, start: &[u64]) -> Option<Vec<u16>> {
        let agrees = self.original.agrees(&self.projections.model, &self.original.values(start));
        self.projections.locate(start).filter(|_| agrees)
    }

    pub(super) fn successors(&self, keeps_ties: bool) -> &[u64] {
        let make = || pruning::successors(&self.projections.model, keeps_ties);
        self.successors[usize::from(keeps_ties)].get_or_init(make)
    }

    /// The costs of the operators in one table. In a sum, each table pays for the operators that
    /// change its own projections, and the first also for those that change only shared variables.
    pub(super) fn partition(&self, is_added: bool, is_first: bool) -> CostPartition<'_> {
        let pays = |field: &Option<usize>| !is_added || is_first && field.is_none();
        let mask =
            |some: &[Option<usize>]| some.iter().rfold(0, |all, it| all << 1 | u64::from(pays(it)));
        CostPartition {
            costs: &self.costs,
            always: self.projections.cost_owners.chunks(64).map(mask).collect(),
        }
    }
}
