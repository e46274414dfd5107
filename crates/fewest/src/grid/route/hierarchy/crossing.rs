//! A* with landmarks in the core of a hierarchy, on arrays that are narrow enough for the cache.
//!
//! The open list has buckets that are a small part of a step wide, in place of a heap. A node may
//! come up before its cost is final, and then comes up again.

use super::Hierarchy;
use crate::StopReason;
use crate::base::memory::{filled, prefetch, reserved};
use crate::grid::map::Cell;
use crate::grid::route::landmarks::Landmarks;
use crate::simd::Simd;

const BUCKETS_A_STEP: u32 = 16;
const NONE: u32 = u32::MAX;

/// A node's number in the core, and a key.
pub(super) type Reach = (u32, u32);

pub(super) struct Core {
    /// The number in the whole graph of each site.
    pub(super) nodes: Vec<u32>,
    /// Site `n` has `links[ends[n]..ends[n + 1]]`.
    ends: Vec<u32>,
    links: Vec<Reach>,
}

impl Core {
    pub(super) const EMPTY: Self = Self { nodes: Vec::new(), ends: Vec::new(), links: Vec::new() };

    pub(super) fn of(hierarchy: &Hierarchy, nodes: Vec<u32>) -> Result<Self, StopReason> {
        let mut ends = filled(1, 0)?;
        let mut links = reserved(nodes.iter().map(|&node| hierarchy.links(node).len()).sum())?;
        for &node in &nodes {
            links.extend(hierarchy.links(node).iter().map(|link| {
                let site = hierarchy.nodes[link.to as usize].site;
                (site.expect("the core is linked only to itself"), narrow(link.key))
            }));
            ends.push(links.len() as u32);
        }
        Ok(Self { nodes, ends, links })
    }
}

/// Landmarks cover only ways whose keys are below 2³¹, so no best way there has a greater one.
pub(super) fn narrow(key: u64) -> u32 {
    key.min(i32::MAX as u64) as u32
}

/// One way to a site.
#[derive(Clone, Copy)]
struct Label {
    site: u32,
    cost: u32,
    /// With the heuristic.
    total: u32,
    /// The label before it on that way, and the next in its bucket.
    parent: u32,
    next: u32,
}

/// The working memory of queries on one [`Core`].
pub(super) struct CoreSearch {
    costs: Vec<u32>,
    labels: Vec<Label>,
    lowered: Vec<Reach>,
    /// The last label to come to each bucket, which is 2^`shift` keys wide.
    buckets: Vec<u32>,
    shift: u32,
}

/// A way through the core from any of `entries` to any of `exits`, with a key below `bound`.
#[derive(Clone, Copy)]
pub(super) struct Crossing<'a> {
    pub(super) core: &'a Core,
    pub(super) landmarks: &'a Landmarks,
    pub(super) entries: &'a [Reach],
    pub(super) exits: &'a [Reach],
    pub(super) goal: Cell,
    pub(super) bound: u32,
}

impl CoreSearch {
    pub(super) fn new(core: &Core, straight: u32) -> Result<Self, StopReason> {
        let most_links = core.ends.array_windows().map(|[start, end]| end - start).max();
        Ok(Self {
            costs: filled(core.nodes.len(), u32::MAX)?,
            labels: Vec::new(),
            lowered: filled(most_links.unwrap_or(0) as usize, (0, 0))?,
            buckets: Vec::new(),
            shift: (straight / BUCKETS_A_STEP).max(1).ilog2(),
        })
    }

    /// How many labels the last query made.
    pub(super) fn reached(&self) -> usize {
        self.labels.len()
    }

    /// The best way's key, and its sites from the exit back to the entry.
    pub(super) fn run(
        &mut self,
        crossing: Crossing,
        simd: Simd,
    ) -> Option<(u32, impl Iterator<Item = u32>)> {
        for label in self.labels.drain(..) {
            self.costs[label.site as usize] = u32::MAX;
        }
        self.buckets.clear();
        let (key, last) = simd.widest(
            #[inline(always)]
            || self.search(crossing),
        )?;
        let labels = &self.labels;
        let parent = |&at: &u32| Some(labels[at as usize].parent).filter(|&it| it != NONE);
        Some((key, std::iter::successors(Some(last), parent).map(|at| labels[at as usize].site)))
    }

    /// The best way's key, and its last label.
    #[inline(always)]
    fn search(&mut self, crossing: Crossing) -> Option<(u32, u32)> {
        let Self { costs, labels, lowered, buckets, shift } = self;
        let (costs, lowered, shift) = (&mut costs[..], &mut lowered[..], *shift);
        let Crossing { core, landmarks, entries, exits, goal, mut bound } = crossing;
        let goal = landmarks.bearings_beyond(goal, exits);
        let total = |(site, cost): Reach| cost + landmarks.bearings(site as usize).gap(&goal);
        let least = entries.iter().copied().map(total).min()?;
        let farthest_exit = exits.iter().map(|exit| exit.1).max()?;
        let mut best = None;
        let mut current = 0;
        let (mut fresh, mut parent) = (entries, NONE);
        loop {
            for &(site, cost) in fresh {
                core.links.get(core.ends[site as usize] as usize).inspect(|&link| prefetch(link));
                let total = cost + landmarks.bearings(site as usize).gap(&goal);
                let bucket = ((total - least) >> shift) as usize;
                if bucket >= buckets.len() {
                    buckets.resize(bucket + 64, NONE);
                }
                costs[site as usize] = cost;
                let next = std::mem::replace(&mut buckets[bucket], labels.len() as u32);
                labels.push(Label { site, cost, total, parent, next });
            }
            let Label { site, cost, total, .. } = loop {
                let may_improve = least + ((current as u32) << shift) < bound;
                let Some(first) = buckets.get_mut(current).filter(|_| may_improve) else {
                    return best;
                };
                parent = *first;
                let Some(&label) = labels.get(parent as usize) else {
                    current += 1;
                    continue;
                };
                *first = label.next;
                if label.cost == costs[label.site as usize] && label.total < bound {
                    break label;
                }
            };
            if total - cost <= farthest_exit
                && let Some(&(_, rest)) = exits.iter().find(|exit| exit.0 == site)
                && cost + rest < bound
            {
                bound = cost + rest;
                best = Some((bound, parent));
            }
            // Few links lower a cost, and which do cannot be predicted.
            let links = core.ends[site as usize] as usize..core.ends[site as usize + 1] as usize;
            let mut count = 0;
            for &(site, key) in &core.links[links] {
                lowered[count] = (site, cost + key);
                count += usize::from(cost + key < costs[site as usize].min(bound));
            }
            fresh = &lowered[..count];
        }
    }
}
