//! Contraction (Geisberger and others, 2008) of the nodes that need no witness search: dead ends,
//! corridors and forks. Such a node leaves the graph, and shortcuts join its neighbours.
//!
//! It keeps its own links, which then all lead to nodes that leave later, or to the core that stays.
//! No two neighbours leave in one round, so a corridor of n nodes ends up about log n deep.

use super::{Core, Hierarchy, leg};
use crate::StopReason;
use crate::base::memory::{filled, reserved};
use crate::base::watch::Progress;
use crate::grid::map::Direction;

/// A node with more links would be replaced by more shortcuts than it had links.
const MOST_LINKS: usize = 3;
/// Contraction ends once the shortcuts' steps take this many bytes a cell.
const STEPS_A_CELL: usize = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub(super) key: u64,
    pub(super) to: u32,
    pub(super) run: Shortcut,
}

/// Twice the number of a shortcut's steps in [`Hierarchy::runs`], plus 1 to walk them backwards.
/// Number 0 stands for the leg between two cells that see each other.
#[derive(Clone, Copy, Default)]
pub(super) struct Shortcut(u32);

impl Shortcut {
    pub(super) fn reversed(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Where a node's links are.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    first: u32,
    len: u32,
    room: u32,
    /// Its number in the core, if it is there.
    pub(super) site: Option<u32>,
}

impl Hierarchy {
    #[inline(always)]
    pub(super) fn links(&self, node: u32) -> &[Link] {
        let Node { first, len, .. } = self.nodes[node as usize];
        &self.links[first as usize..][..len as usize]
    }

    /// Links each subgoal to those that it sees. More than `most` links count as a lack of memory.
    pub(super) fn link_subgoals(
        &mut self,
        most: usize,
        progress: &mut Progress,
    ) -> Result<(), StopReason> {
        let mut nodes = filled(self.subgoals.len(), Node::default())?;
        let mut pairs = reserved(most / 2)?;
        for from in 0..nodes.len() as u32 {
            self.subgoals.each_seen(self.subgoals.cell(from), true, |to, _| {
                pairs.push([from, to]);
                nodes[from as usize].room += 1;
                nodes[to as usize].room += 1;
            });
            if 2 * pairs.len() > most {
                return Err(StopReason::Memory);
            }
            progress.add(1)?;
        }
        let mut len = 0;
        for node in &mut nodes {
            node.first = len;
            len += node.room;
        }
        self.nodes = nodes;
        self.links = reserved(len as usize * 3 / 2)?;
        self.links.resize(len as usize, Link::default());
        for [one, other] in pairs {
            let key = self.key(self.subgoals.cell(one), self.subgoals.cell(other));
            self.add(one, Link { key, to: other, run: Shortcut(0) });
            self.add(other, Link { key, to: one, run: Shortcut(0) });
        }
        Ok(())
    }

    pub(super) fn contract(&mut self, progress: &mut Progress) -> Result<(), StopReason> {
        const GONE: u32 = u32::MAX;
        // The last round in which a neighbour left.
        let mut rounds = filled(self.nodes.len(), 0)?;
        let mut round = 0;
        // Forks come last, since their shortcuts give other nodes more links.
        for most in 2..=MOST_LINKS {
            let mut waiting: Vec<u32> = (0..self.nodes.len() as u32).collect();
            while !waiting.is_empty() {
                round += 1;
                for node in std::mem::take(&mut waiting) {
                    if rounds[node as usize] >= round
                        || self.links(node).len() > most
                        || self.run_steps.len() > STEPS_A_CELL * self.grid.len()
                    {
                        continue;
                    }
                    rounds[node as usize] = GONE;
                    for link in self.links(node) {
                        if std::mem::replace(&mut rounds[link.to as usize], round) != round {
                            waiting.push(link.to);
                        }
                    }
                    self.bypass(node);
                    progress.add(1)?;
                }
            }
        }
        let stays = |&node: &u32| rounds[node as usize] != GONE;
        let core: Vec<u32> = (0..self.nodes.len() as u32).filter(stays).collect();
        for (site, &node) in (0..).zip(&core) {
            self.nodes[node as usize].site = Some(site);
        }
        self.core = Core::of(self, core)?;
        Ok(())
    }

    fn bypass(&mut self, node: u32) {
        let mut links = [Link::default(); MOST_LINKS];
        let links = &mut links[..self.links(node).len()];
        links.copy_from_slice(self.links(node));
        for (place, &one) in links.iter().enumerate() {
            self.remove(one.to, node);
            for &other in &links[..place] {
                let key = one.key + other.key;
                match self.links(one.to).iter().find(|link| link.to == other.to) {
                    Some(known) if known.key <= key => continue,
                    Some(_) => {
                        self.remove(one.to, other.to);
                        self.remove(other.to, one.to);
                    }
                    None => {}
                }
                self.copy_steps(one.to, node, one.run.reversed());
                self.copy_steps(node, other.to, other.run);
                let run = Shortcut(2 * self.runs.len() as u32);
                self.runs.push(self.run_steps.len() as u32);
                self.add(one.to, Link { key, to: other.to, run });
                self.add(other.to, Link { key, to: one.to, run: run.reversed() });
            }
        }
    }

    fn add(&mut self, from: u32, link: Link) {
        let node = &mut self.nodes[from as usize];
        if node.len == node.room {
            let first = self.links.len();
            self.links.extend_from_within(node.first as usize..(node.first + node.len) as usize);
            node.first = first as u32;
            node.room = 2 * node.room + 1;
            self.links.resize(first + node.room as usize, link);
        }
        self.links[(node.first + node.len) as usize] = link;
        node.len += 1;
    }

    fn remove(&mut self, from: u32, to: u32) {
        let place = self.links(from).iter().position(|link| link.to == to);
        let node = &mut self.nodes[from as usize];
        node.len -= 1;
        let links = &mut self.links[node.first as usize..];
        links[place.expect("links are mutual")] = links[node.len as usize];
    }

    /// Where a shortcut's steps are in [`Hierarchy::run_steps`], and whether they are reversed.
    #[inline(always)]
    pub(super) fn steps_of(
        &self,
        Shortcut(run): Shortcut,
    ) -> Option<(std::ops::Range<usize>, bool)> {
        let number = (run as usize / 2).checked_sub(1)?;
        Some((self.runs[number] as usize..self.runs[number + 1] as usize, run % 2 == 1))
    }

    fn copy_steps(&mut self, from: u32, to: u32, run: Shortcut) {
        let Some((range, is_reversed)) = self.steps_of(run) else {
            let (from, to) = (self.subgoals.cell(from), self.subgoals.cell(to));
            for (direction, count) in leg(from, to, self.steps) {
                self.run_steps.extend(std::iter::repeat_n(direction, count));
            }
            return;
        };
        let start = self.run_steps.len();
        self.run_steps.extend_from_within(range);
        if is_reversed {
            let copy = &mut self.run_steps[start..];
            copy.reverse();
            copy.iter_mut().for_each(|step| *step = Direction::opposite(*step));
        }
    }
}
