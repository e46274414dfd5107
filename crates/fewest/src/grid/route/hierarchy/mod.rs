//! What a large batch prepares on a map of one price: the subgoal graph, with its dead ends and
//! corridors contracted. A maze shrinks to nothing. On other maps a core stays, in which A* runs
//! with landmarks.
//!
//! A query climbs from the goal to the core, and then from the start until it meets that climb.
//! Plain twin: `Search::dijkstra` over a `Walk`.

mod contraction;
mod crossing;
mod search;
mod subgoals;

use crate::base::watch::Progress;
use crate::grid::cost::Key;
use crate::grid::map::{Cell, Corners, Direction, Grid, Moves, Steps, open_steps};
use crate::{StopReason, Watch};
use contraction::{Link, Node};
use crossing::Core;
pub(super) use search::Climbs;
use subgoals::Subgoals;

/// Where subgoals see more others than this in the mean, as along slanted walls, jump points are faster.
const MOST_LINKS_A_NODE: usize = 8;
const SAMPLES: usize = 256;

pub(super) struct Hierarchy {
    grid: Grid,
    steps: Steps,
    /// The keys of a straight and a diagonal step, and the greatest key that they keep exact.
    straight: u64,
    diagonal: u64,
    top: u64,
    subgoals: Subgoals,
    nodes: Vec<Node>,
    links: Vec<Link>,
    /// The steps of all shortcuts, and where each shortcut's end, after a first 0.
    run_steps: Vec<Direction>,
    runs: Vec<u32>,
    core: Core,
}

impl Hierarchy {
    pub(super) fn suits(steps: Steps) -> bool {
        !steps.has_diagonals() || steps.corners == Corners::No
    }

    /// `None` if the subgoals have too many links. If `is_short`, octile keys are those of landmarks,
    /// which hold only short ways exactly.
    pub(super) fn new(
        grid: &Grid,
        steps: Steps,
        is_short: impl FnOnce() -> bool,
        watch: Option<&Watch>,
    ) -> Result<Option<Self>, StopReason> {
        let subgoals = Subgoals::new(grid, steps)?;
        let sample = (0..subgoals.len() as u32).step_by(subgoals.len() / SAMPLES + 1);
        let (mut links, most_links) = (0, MOST_LINKS_A_NODE * sample.len());
        sample.for_each(|node| subgoals.each_seen(subgoals.cell(node), false, |_, _| links += 1));
        if links > most_links {
            return Ok(None);
        }
        let (straight, diagonal, top) = if steps.moves != Moves::Octile {
            (1, 1, u64::MAX)
        } else if is_short() {
            (u32::OCTILE.0.into(), u32::OCTILE.1.into(), u32::OCTILE.2.into())
        } else {
            u64::OCTILE
        };
        let mut hierarchy = Self {
            grid: grid.clone(),
            steps,
            straight,
            diagonal,
            top,
            subgoals,
            nodes: Vec::new(),
            links: Vec::new(),
            run_steps: Vec::new(),
            runs: vec![0],
            core: Core::EMPTY,
        };
        let mut progress = Progress::new(watch);
        hierarchy.link_subgoals(2 * MOST_LINKS_A_NODE * hierarchy.subgoals.len(), &mut progress)?;
        hierarchy.contract(&mut progress)?;
        Ok(Some(hierarchy))
    }

    /// Whether it has a core, and the keys of landmarks.
    pub(super) fn suits_landmarks(&self) -> bool {
        !self.core.nodes.is_empty() && self.straight <= u32::OCTILE.0.into()
    }

    /// The cell of each site of the core, as an index.
    pub(super) fn sites(&self) -> impl Iterator<Item = u32> {
        self.core.nodes.iter().map(|&node| self.grid.index(self.subgoals.cell(node)) as u32)
    }

    /// The key of the way across an empty map.
    #[inline(always)]
    fn key(&self, from: Cell, to: Cell) -> u64 {
        let (straight, diagonal) = open_steps(from, to, self.steps.has_diagonals());
        straight * self.straight + diagonal * self.diagonal
    }
}

/// The way across an empty map that turns once: two directions, each with its count of steps.
#[inline(always)]
fn leg(from: Cell, to: Cell, steps: Steps) -> [(Direction, usize); 2] {
    use Direction::*;
    let (down, across) = (from.0.abs_diff(to.0), from.1.abs_diff(to.1));
    let (is_down, is_right) = (usize::from(to.0 > from.0), usize::from(to.1 > from.1));
    let (vertical, horizontal) = ([North, South][is_down], [West, East][is_right]);
    if !steps.has_diagonals() {
        return [(vertical, down), (horizontal, across)];
    }
    let diagonal = [[NorthWest, NorthEast], [SouthWest, SouthEast]][is_down][is_right];
    let straight = if down > across { vertical } else { horizontal };
    [(diagonal, down.min(across)), (straight, down.abs_diff(across))]
}
