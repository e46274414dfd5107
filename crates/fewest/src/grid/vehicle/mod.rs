//! Commands for a robot that may also pay prices, face eight ways, back up, and have a shape.

mod footprint;
mod search;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use crate::base::memory::get_or_try_init;
use crate::grid::drive::{Command, Costs, Drive, Heading, Pose, Robot};
use crate::grid::map::{Cell, Direction, Distance, Distances};
use crate::{Error, Watch};
use footprint::Room;
use search::PoseSearch;

/// An end of a [`Trip`]. Make one from a [`Cell`], for any heading, or from a cell and a
/// [`Direction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stance {
    /// Where the vehicle's centre is.
    pub cell: Cell,
    /// The way that it faces; `None` for any.
    pub heading: Option<Direction>,
}

/// A cheapest plan for a [`Vehicle`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trip {
    /// The sum of the commands' costs.
    pub cost: Distance,
    /// The commands, in order.
    pub commands: Vec<Command>,
    /// The start, and the pose after each command.
    pub poses: Vec<(Cell, Direction)>,
}

/// A [`Robot`] with more to it, from [`Robot::vehicle`]. With none of its own options it gives the
/// robot's plans, as quickly. Keep it between queries, since it remembers where its footprint fits.
///
/// ```
/// use fewest::grid::{Command, Direction, Grid};
///
/// let vehicle = Grid::from_rows(&["....."; 3])?.robot().vehicle().footprint(3.0, 1.0);
/// let ends = (((1, 3), Direction::East), ((1, 1), Direction::East));
/// assert_eq!(vehicle.drive(ends.0, ends.1)?, None);
/// let trip = vehicle.reverse_cost(2).drive(ends.0, ends.1)?.expect("it can back up");
/// assert_eq!((trip.cost, trip.commands), (2.into(), vec![Command::Back(2)]));
/// # Ok::<(), fewest::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Vehicle {
    robot: Robot,
    headings: usize,
    pays_prices: bool,
    reverse_cost: Option<Distance>,
    footprint: Option<(f64, f64)>,
    room: Arc<OnceLock<Room>>,
}

impl Robot {
    /// This robot, with its stride and costs, as a [`Vehicle`].
    pub fn vehicle(self) -> Vehicle {
        let room = Arc::default();
        Vehicle {
            robot: self,
            headings: 4,
            pays_prices: false,
            reverse_cost: None,
            footprint: None,
            room,
        }
    }
}

impl Vehicle {
    /// Sets the headings, 4 or 8. With 8, a turn is 45° at half the turn cost, and a diagonal cell
    /// is √2 long and cuts no corner.
    pub fn headings(self, headings: usize) -> Self {
        Self { headings, room: Arc::default(), ..self }
    }

    /// Multiplies the cell cost by the price of each cell entered.
    pub fn pay_prices(self) -> Self {
        Self { pays_prices: true, ..self }
    }

    /// Allows [`Command::Back`], at `factor` times the cost of the same [`Command::Go`].
    pub fn reverse_cost(self, factor: impl Into<Distance>) -> Self {
        Self { reverse_cost: Some(factor.into()), ..self }
    }

    /// Makes it a rectangle of this size in cells, centred on its cell. It may touch a wall's cell
    /// or the map's edge, but never overlap one, while it stands, drives or turns.
    pub fn footprint(self, length: f64, width: f64) -> Self {
        Self { footprint: Some((length, width)), room: Arc::default(), ..self }
    }

    /// Reports the poses visited to `watch`, and stops when it is interrupted.
    pub fn watch(self, watch: &Watch) -> Self {
        Self { robot: self.robot.watch(watch), ..self }
    }

    /// Names the kernel that these options choose, for people to read. The names may change.
    pub fn engine(&self) -> &'static str {
        if self.is_plain() {
            self.robot.engine()
        } else {
            "A* over poses, guided by a distance field"
        }
    }

    /// A cheapest plan, or `None` if there is no way. The time is at worst about linear in the poses.
    ///
    /// # Errors
    /// As [`Robot::drive`], and [`Error::Invalid`] for an option out of range, or an end at which
    /// the footprint does not fit.
    pub fn drive(
        &self,
        from: impl Into<Stance>,
        to: impl Into<Stance>,
    ) -> Result<Option<Trip>, Error> {
        self.nearest(&[from.into()], &[to.into()])
    }

    /// The cheapest plan from any of `starts` to any of `goals`.
    ///
    /// # Errors
    /// As [`drive`](Self::drive), and [`Error::Invalid`] if either list is empty.
    pub fn nearest(&self, starts: &[Stance], goals: &[Stance]) -> Result<Option<Trip>, Error> {
        let (from, to) = (self.check(starts)?, self.check(goals)?);
        if self.is_plain() {
            return Ok(self.robot.nearest(&from, &to)?.map(Trip::from));
        }
        if self.has_whole_costs() {
            PoseSearch::<u64>::new(self, self.room()?)?.plan(starts, goals)
        } else {
            PoseSearch::<f64>::new(self, self.room()?)?.plan(starts, goals)
        }
    }

    /// Each pair's [`drive`](Self::drive), on the current rayon pool's threads.
    ///
    /// # Errors
    /// As [`drive`](Self::drive), for any pair.
    pub fn drives(&self, pairs: &[(Stance, Stance)]) -> Result<Vec<Option<Trip>>, Error> {
        let checked =
            |&(from, to): &(Stance, Stance)| self.check(&[from, to]).map(|it| (it[0], it[1]));
        let poses = pairs.iter().map(checked).collect::<Result<Vec<_>, _>>()?;
        if self.is_plain() {
            let drives = self.robot.drives(&poses)?;
            return Ok(drives.into_iter().map(|drive| drive.map(Trip::from)).collect());
        }
        self.robot.answer_connected(pairs, |stance| stance.cell, |from, to| self.drive(from, to))
    }

    /// The cost from every pose to the nearest of `goals`, shaped rows × columns × headings, which
    /// go clockwise from north.
    ///
    /// # Errors
    /// As [`nearest`](Self::nearest).
    pub fn cost_to_go(&self, goals: &[Stance]) -> Result<Distances, Error> {
        let poses = self.check(goals)?;
        if self.is_plain() {
            return self.robot.cost_to_go(&poses);
        }
        if self.has_whole_costs() {
            PoseSearch::<u64>::new(self, self.room()?)?.table(goals)
        } else {
            PoseSearch::<f64>::new(self, self.room()?)?.table(goals)
        }
    }

    /// Whether the vehicle has room at `stance`, with some heading if that has none.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an option out of range, and [`Error::Stopped`] if there is no memory.
    pub fn fits(&self, stance: impl Into<Stance>) -> Result<bool, Error> {
        let stance = stance.into();
        let room = self.room()?;
        let fits = |heading: usize| room.stands(stance.cell, heading);
        Ok(self.robot.grid.is_free(stance.cell) && self.choices(stance).any(fits))
    }

    fn is_plain(&self) -> bool {
        self.headings == 4
            && !self.pays_prices
            && self.reverse_cost.is_none()
            && self.footprint.is_none()
    }

    /// The costs of a `go`, of a cell, and of a turn to the next heading.
    fn costs(&self) -> Costs<Distance> {
        let Costs { go, cell, turn } = self.robot.costs;
        let turn = match turn.simplified() {
            quarter if self.headings == 4 => quarter,
            Distance::Whole(quarter) if quarter.is_multiple_of(2) => Distance::Whole(quarter / 2),
            quarter => Distance::Real(quarter.to_f64() / 2.0),
        };
        Costs { go: go.simplified(), cell: cell.simplified(), turn }
    }

    /// Whether every command costs a whole number.
    fn has_whole_costs(&self) -> bool {
        let Costs { go, cell, turn } = self.costs();
        let is_whole = |cost: Distance| matches!(cost, Distance::Whole(_));
        let has_whole_prices = !self.pays_prices || is_whole(self.robot.grid.prices.most);
        [go, cell, turn].into_iter().all(is_whole)
            && self.reverse_cost.map(Distance::simplified).is_none_or(is_whole)
            && (cell == 0.into() || (self.headings == 4 && has_whole_prices))
    }

    fn direction(&self, heading: usize) -> Direction {
        Direction::CLOCKWISE[heading * (8 / self.headings)]
    }

    /// The headings that `stance` allows, as places in the clockwise order.
    fn choices(&self, stance: Stance) -> impl Iterator<Item = usize> {
        (0..self.headings)
            .filter(move |&it| stance.heading.is_none_or(|only| only == self.direction(it)))
    }

    fn room(&self) -> Result<&Room, Error> {
        if !matches!(self.headings, 4 | 8) {
            return Err(Error::Invalid(format!(
                "there are {} headings, and must be 4 or 8",
                self.headings
            )));
        }
        let is_size = |size: f64| size > 0.0 && size.is_finite();
        if self.footprint.is_some_and(|(length, width)| !is_size(length) || !is_size(width)) {
            return Err(Error::Invalid("a footprint's length and width must be above 0".into()));
        }
        Ok(get_or_try_init(&self.room, || {
            Room::new(&self.robot.grid, self.headings, self.footprint)
        })?)
    }

    /// The stances as a plain robot takes them, if they are ends for this vehicle.
    fn check(&self, stances: &[Stance]) -> Result<Vec<Pose>, Error> {
        let pose = |stance: &Stance| Pose {
            cell: stance.cell,
            heading: Heading::ALL.into_iter().find(|it| Some(it.direction()) == stance.heading),
        };
        let poses: Vec<Pose> = stances.iter().map(pose).collect();
        self.robot.check(&poses)?;
        self.reverse_cost.map(|factor| factor.checked("the reverse cost")).transpose()?;
        for &stance in stances {
            let (row, col) = stance.cell;
            let facing = stance.heading.map_or("any way".into(), |heading| heading.to_string());
            if self.headings == 4 && stance.heading.is_some_and(Direction::is_diagonal) {
                return Err(Error::Invalid(format!("the heading {facing} needs eight headings")));
            }
            if !self.is_plain() && !self.fits(stance)? {
                let why = match self.room()?.anywhere.free_cells() {
                    0 => "it fits nowhere on this map",
                    _ => "it would overlap a wall or leave the map",
                };
                return Err(Error::Invalid(format!(
                    "the footprint does not fit at {row},{col} facing {facing}: {why}"
                )));
            }
        }
        Ok(poses)
    }
}

impl From<Cell> for Stance {
    fn from(cell: Cell) -> Self {
        Self { cell, heading: None }
    }
}

impl From<(Cell, Direction)> for Stance {
    fn from((cell, heading): (Cell, Direction)) -> Self {
        Self { cell, heading: Some(heading) }
    }
}

impl From<Drive> for Trip {
    fn from(Drive { cost, commands, poses }: Drive) -> Self {
        let poses = poses.into_iter().map(|(cell, heading)| (cell, heading.direction())).collect();
        Self { cost, commands, poses }
    }
}
