//! Commands for a robot that has a heading.
//!
//! Every search runs backwards from the goal, so that one kernel serves a plan and a table:
//! bit-parallel BFS where each command costs 1, and Dial's algorithm otherwise.

mod bfs;
mod depths;
mod dial;
mod pose;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use pose::{Command, Heading, Pose};

use crate::base::memory::get_or_try_init;
use crate::base::pool::{Pool, answer_all};
use crate::base::watch::Progress;
use crate::grid::map::{Cell, Components, Distance, Distances, Grid, Steps};
use crate::{Error, Watch};
use bfs::BitBfs;
pub(super) use dial::Costs;
use dial::Dial;

/// A cheapest plan for a [`Robot`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drive {
    /// The sum of the commands' costs.
    pub cost: Distance,
    /// The commands, in order.
    pub commands: Vec<Command>,
    /// The start, and the pose after each command.
    pub poses: Vec<(Cell, Heading)>,
}

/// A robot on a map, from [`Grid::robot`]. It goes forward over free cells and makes quarter
/// turns; the map's prices play no part. Keep it between queries, to reuse its memory.
///
/// ```
/// use fewest::grid::{Command, Grid, Heading};
///
/// let robot = Grid::from_rows(&["....."])?.robot();
/// let drive = robot.drive(((0, 0), Heading::North), (0, 4))?.expect("there is a way");
/// assert_eq!(drive.commands, [Command::Right, Command::Go(3), Command::Go(1)]);
/// # Ok::<(), fewest::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Robot {
    pub(super) grid: Grid,
    pub(super) stride: usize,
    pub(super) costs: Costs<Distance>,
    pub(super) watch: Option<Watch>,
    prepared: Arc<Prepared>,
}

#[derive(Default)]
struct Prepared {
    components: OnceLock<Components>,
    bfs: Pool<BitBfs>,
    dial: Pool<Dial>,
}

impl Grid {
    /// A robot that goes 1 to 3 cells at a time, and whose commands all cost 1.
    pub fn robot(&self) -> Robot {
        let costs = Costs { go: 1.into(), cell: 0.into(), turn: 1.into() };
        Robot { grid: self.clone(), stride: 3, costs, watch: None, prepared: Arc::default() }
    }
}

impl Robot {
    /// Sets the most cells in one [`Command::Go`]; `usize::MAX` is no limit.
    pub fn stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// Sets the cost of a [`Command::Go`] of any length; the default is 1.
    pub fn go_cost(mut self, cost: impl Into<Distance>) -> Self {
        self.costs.go = cost.into();
        self
    }

    /// Sets what each cell adds to the cost of a [`Command::Go`]; the default is 0.
    pub fn cell_cost(mut self, cost: impl Into<Distance>) -> Self {
        self.costs.cell = cost.into();
        self
    }

    /// Sets the cost of a quarter turn; the default is 1.
    pub fn turn_cost(mut self, cost: impl Into<Distance>) -> Self {
        self.costs.turn = cost.into();
        self
    }

    /// Reports the poses visited to `watch`, and stops when it is interrupted.
    pub fn watch(self, watch: &Watch) -> Self {
        Self { watch: Some(watch.clone()), ..self }
    }

    /// Names the kernel that these options choose, for people to read. The names may change.
    pub fn engine(&self) -> &'static str {
        if self.suits_bfs() { "bit-parallel BFS" } else { "Dial's algorithm" }
    }

    /// A cheapest plan, or `None` if there is no way. The time is linear in the poses that are no
    /// farther from the goal than the start is.
    ///
    /// # Errors
    /// [`Error::Outside`] or [`Error::OnWall`] for an end; [`Error::Invalid`] for a stride of 0 or
    /// a negative cost; [`Error::Overflow`]; [`Error::Stopped`] if interrupted or out of memory.
    pub fn drive(
        &self,
        from: impl Into<Pose>,
        to: impl Into<Pose>,
    ) -> Result<Option<Drive>, Error> {
        self.nearest(&[from.into()], &[to.into()])
    }

    /// The cheapest plan from any of `starts` to any of `goals`.
    ///
    /// # Errors
    /// As [`drive`](Self::drive), and [`Error::Invalid`] if either list is empty.
    pub fn nearest(&self, starts: &[Pose], goals: &[Pose]) -> Result<Option<Drive>, Error> {
        self.check(starts)?;
        self.check(goals)?;
        self.plan(starts, goals)
    }

    /// Each pair's [`drive`](Self::drive), on the current rayon pool's threads.
    ///
    /// # Errors
    /// As [`drive`](Self::drive), for any pair.
    pub fn drives(&self, pairs: &[(Pose, Pose)]) -> Result<Vec<Option<Drive>>, Error> {
        for &(from, to) in pairs {
            self.check(&[from, to])?;
        }
        self.answer_connected(pairs, |pose| pose.cell, |from, to| self.plan(&[from], &[to]))
    }

    /// Answers a batch, with no search for ends that no steps join.
    pub(super) fn answer_connected<E: Copy + Sync, A: Send>(
        &self,
        pairs: &[(E, E)],
        cell: impl Fn(E) -> Cell + Sync,
        answer: impl Fn(E, E) -> Result<Option<A>, Error> + Sync,
    ) -> Result<Vec<Option<A>>, Error> {
        let bits = &self.grid.bits;
        let components =
            get_or_try_init(&self.prepared.components, || Components::new(bits, Steps::default()))?;
        answer_all(pairs, self.watch.as_ref(), |&(from, to)| {
            if components.are_connected(bits, cell(from), cell(to)) {
                answer(from, to)
            } else {
                Ok(None)
            }
        })
    }

    /// The cost from every pose to the nearest of `goals`, shaped rows × columns × 4, with the
    /// headings in the order of [`Heading::ALL`]. The time is linear in the cells.
    ///
    /// # Errors
    /// As [`nearest`](Self::nearest).
    pub fn cost_to_go(&self, goals: &[Pose]) -> Result<Distances, Error> {
        self.check(goals)?;
        let progress = Progress::new(self.watch.as_ref());
        if self.suits_bfs() {
            return Ok(Distances::I32(BitBfs::new(&self.grid)?.table(
                self.stride,
                goals,
                progress,
            )?));
        }
        Dial::new(self.grid.len())?.table(self, goals, progress)
    }

    pub(super) fn check(&self, poses: &[Pose]) -> Result<(), Error> {
        if poses.is_empty() {
            return Err(Error::Invalid("a drive needs a start and a goal".into()));
        }
        if self.grid.layers().is_some() {
            return Err(Error::Invalid(
                "a robot drives on a flat map, and this is a volume".into(),
            ));
        }
        if self.stride == 0 {
            return Err(Error::Invalid("the stride is 0, and must be 1 or more".into()));
        }
        let Costs { go, cell, turn } = self.costs;
        go.checked("the go cost")?;
        cell.checked("the cell cost")?;
        turn.checked("the turn cost")?;
        poses.iter().try_for_each(|pose| self.grid.check(pose.cell))
    }

    fn suits_bfs(&self) -> bool {
        let Costs { go, cell, turn } = self.costs;
        let go_is_one = (go.to_f64(), cell.to_f64()) == (1.0, 0.0)
            || (self.stride, go.to_f64(), cell.to_f64()) == (1, 0.0, 1.0);
        go_is_one && turn.to_f64() == 1.0 && self.stride <= bfs::SIDE && self.grid.len() < 1 << 29
    }

    fn plan(&self, starts: &[Pose], goals: &[Pose]) -> Result<Option<Drive>, Error> {
        let Self { grid, stride, prepared, .. } = self;
        let progress = Progress::new(self.watch.as_ref());
        let found = if self.suits_bfs() {
            let plan = |bfs: &mut BitBfs| Ok(bfs.plan(*stride, starts, goals, progress)?);
            prepared.bfs.with(|| BitBfs::new(grid), plan)?
        } else {
            let plan = |dial: &mut Dial| dial.plan(self, starts, goals, progress);
            prepared.dial.with(|| Dial::new(grid.len()), plan)?
        };
        Ok(found.map(|Stops { cost, poses }| self.commands(cost, &poses)))
    }

    /// The commands through `stops`. Each run is cut anew into the fewest strides, which never
    /// costs more.
    fn commands(&self, cost: Distance, stops: &[(Cell, Heading)]) -> Drive {
        let mut drive = Drive { cost, commands: Vec::new(), poses: Vec::new() };
        for run in stops.chunk_by(|one, next| one.1 == next.1) {
            let (mut at, heading) = run[0];
            let (end, _) = run[run.len() - 1];
            if let Some(&(_, before)) = drive.poses.last() {
                let is_right = before.turned(1) == heading;
                drive.commands.push(if is_right { Command::Right } else { Command::Left });
            }
            drive.poses.push((at, heading));
            while at != end {
                let cells = (at.0.abs_diff(end.0) + at.1.abs_diff(end.1)).min(self.stride);
                for _ in 0..cells {
                    at = heading.direction().from(at);
                }
                drive.commands.push(Command::Go(cells));
                drive.poses.push((at, heading));
            }
        }
        if let Distance::Real(_) = cost {
            drive.cost = Distance::Real(self.real_cost(&drive.commands));
        }
        drive
    }

    /// Three products round far less than the search's sum, which adds a cell at a time.
    fn real_cost(&self, commands: &[Command]) -> f64 {
        let mut goes = 0;
        let mut cells = 0;
        let mut turns = 0;
        for command in commands {
            if let Command::Go(length) = command {
                goes += 1;
                cells += length;
            } else {
                turns += 1;
            }
        }
        // A cost that is never paid may be infinite.
        let paid = |count: usize, cost: Distance| {
            if count > 0 { count as f64 * cost.to_f64() } else { 0.0 }
        };
        paid(goes, self.costs.go) + paid(cells, self.costs.cell) + paid(turns, self.costs.turn)
    }
}

/// A plan's cost, and poses on it that are each a turn or a run from the last.
struct Stops {
    cost: Distance,
    poses: Vec<(Cell, Heading)>,
}

impl fmt::Debug for Robot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Robot")
            .field("grid", &self.grid)
            .field("stride", &self.stride)
            .finish_non_exhaustive()
    }
}
