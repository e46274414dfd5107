//! What every search over poses shares: the options, the choice of a kernel, the numbering of
//! poses, and the conversion of results to plans and tables.

use super::depths::SIDE;
use super::pose::{Command, Trip};
use crate::base::{StopReason, Watch, reserved};
use crate::grid::cost::Rank;
use crate::grid::map::{Cell, Direction, Distance, Distances, Grid};

/// BFS keeps depths in 31 bits, and a map has four poses for each cell.
const MAX_CELLS_FOR_BFS: usize = 1 << 29;

/// A cell, and the index of a heading in clockwise order from north.
pub(super) type State = (Cell, usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct Costs<T> {
    pub(super) go: T,
    pub(super) cell: T,
    pub(super) turn: T,
}

/// A vehicle's map and options.
#[derive(Clone, Debug)]
pub(super) struct Model {
    pub(super) grid: Grid,
    pub(super) stride: usize,
    pub(super) costs: Costs<Distance>,
    pub(super) headings: usize,
    pub(super) pays_prices: bool,
    pub(super) reverse_cost: Option<Distance>,
    /// The corners of its outline, each as cells ahead and to the left.
    pub(super) footprint: Option<Vec<(f64, f64)>>,
    pub(super) watch: Option<Watch>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kernel {
    Bfs,
    Dial,
    AStar,
}

impl Model {
    /// Only A* supports a vehicle's own options. Dial's algorithm needs no heuristic and reuses its
    /// memory, which makes it several times faster for tables and for short plans.
    pub(super) fn kernel(&self) -> Kernel {
        let has_shape = self.headings != 4 || self.footprint.is_some();
        if has_shape || self.pays_prices || self.reverse_cost.is_some() {
            return Kernel::AStar;
        }
        let Costs { go, cell, turn } = self.costs;
        let [go, cell, turn] = [go, cell, turn].map(Distance::to_f64);
        let go_costs_one = (go, cell) == (1.0, 0.0) || (self.stride, go, cell) == (1, 0.0, 1.0);
        let fits_bfs = self.stride <= SIDE && self.grid.len() < MAX_CELLS_FOR_BFS;
        if go_costs_one && turn == 1.0 && fits_bfs { Kernel::Bfs } else { Kernel::Dial }
    }

    /// The costs of a `go`, of a cell, and of a turn to the next heading.
    pub(super) fn command_costs(&self) -> Costs<Distance> {
        let Costs { go, cell, turn } = self.costs;
        let turn = match turn.simplified() {
            quarter if self.headings == 4 => quarter,
            Distance::Whole(quarter) if quarter.is_multiple_of(2) => Distance::Whole(quarter / 2),
            quarter => Distance::Real(quarter.to_f64() / 2.0),
        };
        Costs { go: go.simplified(), cell: cell.simplified(), turn }
    }

    /// Whether every command costs a whole number.
    pub(super) fn has_whole_costs(&self) -> bool {
        let Costs { go, cell, turn } = self.command_costs();
        let is_whole = |cost: Distance| matches!(cost, Distance::Whole(_));
        let has_whole_prices = !self.pays_prices || is_whole(self.grid.prices.most);
        [go, cell, turn].into_iter().all(is_whole)
            && self.reverse_cost.map(Distance::simplified).is_none_or(is_whole)
            && (cell == 0.into() || (self.headings == 4 && has_whole_prices))
    }

    pub(super) fn direction(&self, heading: usize) -> Direction {
        Direction::CLOCKWISE[heading * (8 / self.headings)]
    }

    #[inline]
    pub(super) fn number(&self, (cell, heading): State) -> usize {
        self.grid.index(cell) * self.headings + heading
    }

    #[inline]
    pub(super) fn state(&self, number: usize) -> State {
        (self.grid.cell(number >> self.headings.ilog2()), number & (self.headings - 1))
    }

    /// Converts the rank of each pose's cost to a table. An unreached pose has the greatest rank,
    /// which becomes -1 or infinity.
    pub(super) fn table(
        &self,
        ranks: impl ExactSizeIterator<Item = u64> + Clone,
    ) -> Result<Distances, StopReason> {
        fn collect<T>(costs: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, StopReason> {
            let mut all = reserved(costs.len())?;
            all.extend(costs);
            Ok(all)
        }
        if !self.has_whole_costs() {
            let real = |rank: u64| f64::from_rank(rank.min(f64::INFINITY.rank()));
            collect(ranks.map(real)).map(Distances::F64)
        } else if ranks.clone().any(|rank| rank as i64 > i32::MAX.into()) {
            collect(ranks.map(|rank| rank as i64)).map(Distances::I64)
        } else {
            collect(ranks.map(|rank| rank as i32)).map(Distances::I32)
        }
    }

    /// The plan through `stops`, each of which is one turn or one straight run from the last. Runs
    /// are merged and split again into the fewest strides, which never costs more.
    pub(super) fn trip(&self, cost: Distance, stops: &[State]) -> Trip {
        let mut commands = Vec::new();
        let mut poses = vec![(stops[0].0, self.direction(stops[0].1))];
        for &[(mut at, heading), (end, next)] in stops.array_windows() {
            let facing = self.direction(next);
            if heading != next {
                commands.push(match (self.headings, (heading + 1) % self.headings == next) {
                    (4, false) => Command::Left,
                    (4, true) => Command::Right,
                    (_, false) => Command::HalfLeft,
                    (_, true) => Command::HalfRight,
                });
                poses.push((end, facing));
            }
            let gap = |at: Cell| at.0.abs_diff(end.0).max(at.1.abs_diff(end.1));
            let is_forward = gap(facing.from(at)) < gap(at);
            while at != end {
                at = if is_forward { facing } else { facing.opposite() }.from(at);
                match (commands.last_mut(), is_forward) {
                    (Some(Command::Go(cells)), true) | (Some(Command::Back(cells)), false)
                        if *cells < self.stride =>
                    {
                        *cells += 1;
                        poses.pop();
                    }
                    (_, true) => commands.push(Command::Go(1)),
                    (_, false) => commands.push(Command::Back(1)),
                }
                poses.push((at, facing));
            }
        }
        Trip { cost, commands, poses }
    }
}
