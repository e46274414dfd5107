//! The smallest abstractions of a model, of which all others are made.
//!
//! A fact is a field with one of its values, and an effect turns one fact into another. An atom is
//! a set of facts that only turn into each other: the places of one tile, the pegs of one disc,
//! the twists of all corners. Whatever else a field holds is merged into one value, which passes
//! any guard that one of the merged values would. So each real move is a move of the abstraction,
//! and distances there are lower bounds.

use std::ops::Range;

use indexmap::IndexSet;

use super::coordinate::{Coordinate, MAX_ENTRIES, MAX_STATES, NOWHERE, operators_in};
use super::model::{Model, NO_VALUE, Values};
use crate::base::limits::Budget;
use crate::base::members::members;
use crate::base::memory::{reserve, reserved};
use crate::packed::registry::hash;

/// The most states of the control.
const MAX_CONTROL: usize = 1 << 10;
/// How many states of an atom are expanded between two looks at the clock.
const STATES_A_POLL: usize = 32;

/// The facts of an atom: some fields, each with some values.
pub(crate) type Facts = Vec<(usize, Values)>;

pub(super) struct Atom {
    pub(super) facts: Facts,
    /// In order. Each has a value for each field of `facts`, or `NO_VALUE`.
    pub(super) states: Vec<Vec<u8>>,
    pub(super) coordinate: Coordinate,
}

pub(super) struct Atoms {
    pub(super) model: Model,
    pub(super) all: Vec<Atom>,
    /// Keeps the first atoms: those of which each operator applies in only one state, such as the
    /// gap's place. Every table has it.
    pub(super) control: Coordinate,
    /// No atom was too large, so together they are the whole state.
    pub(super) are_all: bool,
    /// For each operator, the field whose atom pays for it when tables are added.
    pub(super) charged: Vec<Option<usize>>,
    /// No operator changes two atoms outside the control, so adding tables loses little.
    pub(super) add_up: bool,
}

/// What a fact adds to the key of a coordinate's state.
pub(super) fn key(field: usize, value: usize) -> u64 {
    hash(&[field as u64 + 1, value as u64])
}

impl Atoms {
    /// Takes about `work` steps at most.
    pub(super) fn new(
        model: Model,
        goals: &[Vec<Values>],
        starts: &[Vec<Values>],
        mut work: usize,
        budget: &Budget,
    ) -> Self {
        let components = components(&model, starts);
        let count = components.len();
        let found = components.into_iter().filter_map(|facts| {
            let atom = Atom::new(&model, facts, goals, starts, work / 4, budget);
            let size = atom
                .as_ref()
                .map_or(work / 4, |atom| atom.coordinate.next.len() * atom.facts.len());
            work = work.saturating_sub(size);
            atom
        });
        let found: Vec<Atom> = found.collect();
        let are_all = found.len() == count;
        let mut control = Coordinate::trivial(model.operators.len(), starts.len());
        let mut all = Vec::new();
        let mut others = Vec::new();
        for mut atom in found {
            atom.coordinate.atoms = vec![all.len()];
            let larger = atom.is_pinned().then(|| control.times(&atom.coordinate)).flatten();
            match larger.filter(|larger| larger.len() <= MAX_CONTROL) {
                Some(larger) => {
                    control = larger;
                    all.push(atom);
                }
                None => others.push(atom),
            }
        }
        let mut in_control = vec![0; model.fields.len()];
        for &(field, values) in all.iter().flat_map(|atom| &atom.facts) {
            in_control[field] |= values;
        }
        let mut add_up = true;
        let mut charged = Vec::new();
        for operator in &model.operators {
            let sources = operator.effects.iter().map(|effect| effect.source);
            let mut moving = sources.filter(|&it| operator.allowed[it] & !in_control[it] != 0);
            let first = moving.next();
            let owner = |field: usize| {
                others.iter().position(|atom| operator.allowed[field] & !atom.values(field) == 0)
            };
            add_up &= moving.all(|it| owner(it).is_some() && owner(it) == first.and_then(owner));
            charged.push(first);
        }
        for mut atom in others {
            atom.coordinate.atoms = vec![all.len()];
            atom.charge(&charged);
            all.push(atom);
        }
        Self { model, all, control, are_all, charged, add_up }
    }

    /// The atoms outside the control.
    pub(super) fn free(&self) -> Range<usize> {
        self.control.atoms.len()..self.all.len()
    }

    pub(super) fn len_of(&self, atom: usize) -> usize {
        self.all[atom].states.len()
    }

    /// The most fields that an operator which moves `atom` has a guard on.
    pub(super) fn guards_on(&self, atom: usize) -> usize {
        let paid = self.all[atom].coordinate.pays.chunks(self.control.width().max(1));
        let guards = |operator: usize| {
            let allowed = self.model.operators[operator].allowed.iter().zip(&self.model.fields);
            allowed.filter(|(allowed, field)| **allowed != field.all()).count()
        };
        paid.flat_map(|paid| operators_in(paid.iter().copied())).map(guards).max().unwrap_or(0)
    }

    pub(super) fn share_fields(&self, one: usize, other: usize) -> bool {
        self.all[one].facts.iter().any(|fact| self.all[other].values(fact.0) != 0)
    }

    /// The fields that a state of `coordinate` has its pieces in, modulo 128.
    pub(super) fn taken(&self, coordinate: &Coordinate, state: usize) -> u128 {
        let parts = coordinate.atoms.iter().zip(coordinate.parts(state));
        let fields = parts.flat_map(|(&atom, &state)| self.all[atom].fields(state.into()));
        fields.fold(0, |all, field| all | 1 << (field % 128))
    }

    /// Each atom's state in a real one; `None` if the starts did not reach it.
    pub(super) fn locate(&self, state: &[u64]) -> Option<Vec<u16>> {
        let values = self.model.values(state);
        let mut covered = vec![0; values.len()];
        for &(field, kept) in self.all.iter().flat_map(|atom| &atom.facts) {
            covered[field] |= kept;
        }
        if self.are_all && values.iter().zip(covered).any(|(value, covered)| value & covered == 0) {
            return None;
        }
        let place = |atom: &Atom| atom.states.binary_search(&project(&atom.facts, &values)).ok();
        self.all.iter().map(|atom| Some(place(atom)? as u16)).collect()
    }

    /// The state of `coordinate` in which the atoms are at `places`.
    pub(super) fn find(&self, coordinate: &Coordinate, places: &[u16]) -> Option<usize> {
        let keys = coordinate
            .atoms
            .iter()
            .map(|&it| self.all[it].coordinate.keys[usize::from(places[it])]);
        let state = usize::from(*coordinate.numbers.get(&keys.fold(0, u64::wrapping_add))?);
        let wanted = coordinate.atoms.iter().map(|&atom| &places[atom]);
        coordinate.parts(state).iter().eq(wanted).then_some(state)
    }
}

/// The sets of facts that effects join, without those that never hold.
fn components(model: &Model, starts: &[Vec<Values>]) -> Vec<Facts> {
    let mut leaders: Vec<usize> = (0..64 * model.fields.len()).collect();
    fn leader(leaders: &mut [usize], mut fact: usize) -> usize {
        while leaders[fact] != fact {
            leaders[fact] = leaders[leaders[fact]];
            fact = leaders[fact];
        }
        fact
    }
    let mut used = vec![0; model.fields.len()];
    for values in starts.iter().chain(model.operators.iter().map(|it| &it.allowed)) {
        used.iter_mut().zip(values).for_each(|(used, values)| *used |= values);
    }
    for operator in &model.operators {
        for effect in &operator.effects {
            for value in members(operator.allowed[effect.source]) {
                let from = leader(&mut leaders, 64 * effect.source + value);
                let to = leader(&mut leaders, 64 * effect.target + usize::from(effect.map[value]));
                leaders[from.max(to)] = from.min(to);
                used[effect.target] |= 1 << effect.map[value];
            }
        }
    }
    let mut components = std::collections::BTreeMap::<usize, Facts>::new();
    for (field, &used) in used.iter().enumerate() {
        for value in members(used) {
            let facts = components.entry(leader(&mut leaders, 64 * field + value)).or_default();
            match facts.last_mut() {
                Some((last, values)) if *last == field => *values |= 1 << value,
                _ => facts.push((field, 1 << value)),
            }
        }
    }
    components.into_values().collect()
}

fn project(facts: &Facts, state: &[Values]) -> Vec<u8> {
    let value = |&(field, kept): &(usize, Values)| members(state[field] & kept).next();
    facts.iter().map(|fact| value(fact).map_or(NO_VALUE, |value| value as u8)).collect()
}

fn passes(facts: &Facts, state: &[u8], allowed: &[Values]) -> bool {
    facts.iter().zip(state).all(|(&(field, kept), &value)| {
        allowed[field] & if value == NO_VALUE { !kept } else { 1 << value } != 0
    })
}

impl Atom {
    /// `None` if it is too large, takes more than `work` steps, or the work must stop.
    fn new(
        model: &Model,
        facts: Facts,
        goals: &[Vec<Values>],
        starts: &[Vec<Values>],
        work: usize,
        budget: &Budget,
    ) -> Option<Self> {
        let operators = model.operators.len();
        let most = MAX_STATES.min(MAX_ENTRIES.min(work / facts.len()) / operators.max(1));
        let mut places = vec![None; model.fields.len()];
        facts.iter().enumerate().for_each(|(place, fact)| places[fact.0] = Some(place));
        let mut found = IndexSet::<Vec<u8>, foldhash::fast::RandomState>::default();
        let roots: Vec<usize> =
            starts.iter().map(|it| found.insert_full(project(&facts, it)).0).collect();
        let mut next = Vec::new();
        let mut after = Vec::new();
        let mut done = 0;
        while let Some(state) = found.get_index(done).cloned() {
            if found.len() > most || done % STATES_A_POLL == 0 && budget.poll(0).is_err() {
                return None;
            }
            reserve(&mut next, operators).ok()?;
            for operator in &model.operators {
                if !passes(&facts, &state, &operator.allowed) {
                    next.push(NOWHERE);
                    continue;
                }
                after.clone_from(&state);
                for effect in &operator.effects {
                    let Some(target) = places[effect.target] else { continue };
                    let value = places[effect.source].map_or(NO_VALUE, |source| state[source]);
                    after[target] = effect.map.get(usize::from(value)).copied().unwrap_or(NO_VALUE);
                }
                let to = found.get_index_of(&after);
                // A number that does not fit is past `most`, and the atom is then given up.
                next.push(to.unwrap_or_else(|| found.insert_full(after.clone()).0) as u16);
            }
            done += 1;
        }
        // In order, so that the numbers do not depend on the starts.
        let mut order: Vec<usize> = (0..found.len()).collect();
        order.sort_by_key(|&state| &found[state]);
        let mut numbers = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&state, number)| numbers[state] = number);
        let states: Vec<Vec<u8>> = order.iter().map(|&state| found[state].clone()).collect();
        let rows = order.iter().flat_map(|state| &next[state * operators..][..operators]);
        let mut renumbered = reserved(next.len()).ok()?;
        renumbered.extend(rows.map(|&to| numbers.get(usize::from(to)).copied().unwrap_or(NOWHERE)));
        let fitting = |state: &Vec<u8>| {
            goals.iter().rfold(0, |all, goal| all << 1 | u64::from(passes(&facts, state, goal)))
        };
        let sum_of_keys = |state: &Vec<u8>| {
            let held = facts.iter().zip(state).filter(|pair| *pair.1 != NO_VALUE);
            held.map(|(fact, &value)| key(fact.0, value.into())).fold(0, u64::wrapping_add)
        };
        let coordinate = Coordinate {
            parts: (0..states.len() as u16).collect(),
            operators,
            next: renumbered,
            pays: vec![0; states.len() * operators.div_ceil(64)],
            goals: states.iter().map(fitting).collect(),
            keys: states.iter().map(sum_of_keys).collect(),
            roots: roots.into_iter().map(|root| numbers[root]).collect(),
            ..Coordinate::default()
        };
        Some(Self { facts, states, coordinate: coordinate.indexed()? })
    }

    fn values(&self, field: usize) -> Values {
        self.facts.iter().find(|fact| fact.0 == field).map_or(0, |fact| fact.1)
    }

    /// The fields in which it has a value in `state`.
    fn fields(&self, state: usize) -> impl Iterator<Item = usize> {
        let values = self.facts.iter().zip(&self.states[state]);
        values.filter(|pair| *pair.1 != NO_VALUE).map(|pair| pair.0.0)
    }

    fn is_pinned(&self) -> bool {
        let mut seen = vec![0; self.coordinate.width()];
        (0..self.states.len()).all(|state| {
            let mut both = seen.iter_mut().zip(self.coordinate.applies(state));
            both.all(|(seen, applies)| std::mem::replace(seen, *seen | applies) & applies == 0)
        })
    }

    /// A field holds a fact of just one atom, so no move is paid for twice.
    fn charge(&mut self, charged: &[Option<usize>]) {
        let width = self.coordinate.width();
        for state in 0..self.states.len() {
            let fields: Vec<usize> = self.fields(state).collect();
            for (operator, field) in charged.iter().enumerate() {
                let pays = field.is_some_and(|field| fields.contains(&field));
                self.coordinate.pays[state * width + operator / 64] |=
                    u64::from(pays) << (operator % 64);
            }
        }
    }
}
