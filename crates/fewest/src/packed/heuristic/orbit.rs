//! Proofs that a puzzle has no solution, such as the parity of the 15-puzzle.
//!
//! Each operator permutes the states of each atom. The sequences that bring the control back to
//! its place in the goal form a group, and a start can be solved only if it lies in the goal's
//! orbit. Guards outside the control are left out, which only makes the group larger.

use super::atoms::Atoms;
use super::coordinate::{Coordinate, NOWHERE, operators_in};
use super::schreier_sims::{Group, Permutation, inverse, then};
use crate::base::limits::Budget;

const MAX_POINTS: usize = 512;
/// About half a second.
const MAX_WORK: usize = 1 << 29;

pub(super) struct Orbit {
    group: Group,
    /// The atoms that take part, each with the first of its points.
    atoms: Vec<(usize, u16)>,
    /// For each state of the control, what some way from there to the goal's does to the points.
    homeward: Vec<Option<Permutation>>,
}

impl Orbit {
    /// For one case of the goal. `None` if nothing can be proved.
    pub(super) fn new(all: &Atoms, goal: usize, budget: &Budget) -> Option<Self> {
        let only_goal = |coordinate: &Coordinate| {
            let mut goals =
                (0..coordinate.len()).filter(|&it| coordinate.goals[it] >> goal & 1 != 0);
            goals.next().filter(|_| goals.next().is_none())
        };
        let control = &all.control;
        let home = only_goal(control)?;
        let takes_part = |atom: usize| {
            let own = &all.all[atom].coordinate;
            let wanted =
                only_goal(own).filter(|_| own.len() <= MAX_POINTS && own.previous().is_some())?;
            Some((atom, wanted as u16))
        };
        let taking_part: Vec<(usize, u16)> = all.free().filter_map(takes_part).collect();
        let merged = edges(
            control,
            &taking_part.iter().map(|it| &all.all[it.0].coordinate).collect::<Vec<_>>(),
            budget,
        )?;
        let mut edges: Vec<_> =
            merged.iter().map(|edge| (edge.from, Permutation::new(), edge.to)).collect();
        let mut points = 0;
        let mut atoms: Vec<(usize, u16)> = Vec::new();
        let mut distinct: Vec<(usize, u16)> = Vec::new();
        let mut base = Vec::new();
        for (place, &(atom, wanted)) in taking_part.iter().enumerate() {
            // Atoms that move alike, as tiles do, share their points.
            let is_alike = |other: &&(usize, u16)| {
                all.len_of(taking_part[other.0].0) == all.len_of(atom)
                    && merged.iter().all(|edge| edge.maps[other.0] == edge.maps[place])
            };
            let first = distinct.iter().find(is_alike).map_or(points as u16, |other| other.1);
            if usize::from(first) == points {
                if points + all.len_of(atom) > MAX_POINTS {
                    continue;
                }
                for (edge, merged) in edges.iter_mut().zip(&merged) {
                    edge.1.extend(completed(&merged.maps[place]).map(|to| first + to));
                }
                points += all.len_of(atom);
                distinct.push((place, first));
            }
            atoms.push((atom, first));
            base.push(first + wanted);
        }
        let mut homeward: Vec<Option<Permutation>> = vec![None; control.len()];
        homeward[home] = Some((0..points as u16).collect());
        let mut loops = Vec::new();
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, edges.len()) > edges.len() {
            edges.retain(|&(from, ref permutation, to)| {
                let Some(rest) = &homeward[to] else { return true };
                let way = then(permutation, rest);
                match &homeward[from] {
                    Some(known) => loops.push(then(&inverse(known), &way)),
                    None => homeward[from] = Some(way),
                }
                false
            });
        }
        Some(Self { group: Group::new(points, &base, loops, MAX_WORK, budget)?, atoms, homeward })
    }

    /// Whether the state with this control, and its atoms at `places`, may reach the goal.
    pub(super) fn has(&self, control: usize, places: &[u16]) -> bool {
        let points: Vec<u16> =
            self.atoms.iter().map(|&(atom, first)| first + places[atom]).collect();
        self.homeward[control]
            .as_ref()
            .is_some_and(|way| self.group.takes_to_base(then(&points, way)))
    }
}

/// A change of the control, with where it takes each state of each atom.
struct Edge {
    from: usize,
    to: usize,
    maps: Vec<Vec<u16>>,
}

/// The operators, with those joined that never disagree: the same slide of each tile is one edge.
fn edges(control: &Coordinate, atoms: &[&Coordinate], budget: &Budget) -> Option<Vec<Edge>> {
    let mut edges: Vec<Edge> = Vec::new();
    for from in 0..control.len() {
        for operator in operators_in(control.applies(from).iter().copied()) {
            budget.poll(0).ok()?;
            let to = usize::from(control.next(from)[operator]);
            let map =
                |atom: &&Coordinate| (0..atom.len()).map(|it| atom.next(it)[operator]).collect();
            let maps: Vec<Vec<u16>> = atoms.iter().map(map).collect();
            let agrees = |(known, map): (&Vec<u16>, &Vec<u16>)| {
                let fits = |(&old, &new)| {
                    new == NOWHERE || new == old || old == NOWHERE && !known.contains(&new)
                };
                known.iter().zip(map).all(fits)
            };
            let is_same = |it: &&mut Edge| {
                (it.from, it.to) == (from, to) && it.maps.iter().zip(&maps).all(agrees)
            };
            match edges.iter_mut().find(is_same) {
                Some(edge) => {
                    let both = edge.maps.iter_mut().flatten().zip(maps.iter().flatten());
                    both.for_each(|(old, new)| *old = *new.min(old));
                }
                None => edges.push(Edge { from, to, maps }),
            }
        }
    }
    Some(edges)
}

/// A map as a permutation: the states in which it does not apply go to those that are left.
fn completed(map: &[u16]) -> impl Iterator<Item = u16> {
    let mut left: Vec<u16> = (0..map.len() as u16).filter(|it| !map.contains(it)).collect();
    map.iter().map(move |&to| if to == NOWHERE { left.pop().unwrap_or(0) } else { to })
}
