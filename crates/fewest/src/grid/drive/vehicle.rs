//! The vehicle: its options, the checks of a query, and the call of the chosen kernel.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::a_star::AStar;
use super::bfs::BitBfs;
use super::dial::Dial;
use super::footprint::ConfigSpace;
use super::model::{Costs, Kernel, Model, State};
use super::polygon::Polygon;
use super::pose::{Stance, Trip};
use crate::base::{Error, Pool, Watch, answer_all, get_or_try_init};
use crate::grid::map::{Components, Direction, Distance, Distances, Grid, Steps};

/// The time to find where a footprint fits grows with its corners.
const MAX_CORNERS: usize = 64;

/// A robot that may also pay prices, face eight directions, back up, and have a shape. It comes
/// from [`Robot::vehicle`](crate::grid::Robot::vehicle), and by default gives the robot's plans.
/// Keep it between queries, since it caches where its footprint fits.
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
#[derive(Clone)]
#[must_use]
pub struct Vehicle {
    pub(super) model: Model,
    space: Arc<OnceLock<ConfigSpace>>,
    cache: Arc<Cache>,
}

/// What depends only on the map, and so outlasts a change of options.
#[derive(Default)]
struct Cache {
    components: OnceLock<Components>,
    bfs: Pool<BitBfs>,
    dial: Pool<Dial>,
}

impl Vehicle {
    pub(super) fn new(grid: &Grid) -> Self {
        let model = Model {
            grid: grid.clone(),
            stride: 3,
            costs: Costs { go: 1.into(), cell: 0.into(), turn: 1.into() },
            headings: 4,
            pays_prices: false,
            reverse_cost: None,
            footprint: None,
            watch: None,
        };
        Self { model, space: Arc::default(), cache: Arc::default() }
    }

    /// Sets the headings, 4 or 8. With 8, a turn is 45° at half the turn cost, and a diagonal cell
    /// is √2 long and cuts no corner.
    pub fn headings(self, headings: usize) -> Self {
        Self { model: Model { headings, ..self.model }, space: Arc::default(), ..self }
    }

    /// Multiplies the cell cost by the price of each cell entered.
    pub fn pay_prices(self) -> Self {
        Self { model: Model { pays_prices: true, ..self.model }, ..self }
    }

    /// Allows `back` commands, at `factor` times the cost of the same `go` command.
    pub fn reverse_cost(self, factor: impl Into<Distance>) -> Self {
        Self { model: Model { reverse_cost: Some(factor.into()), ..self.model }, ..self }
    }

    /// Makes it a rectangle of this size in cells, centred on its cell. It may touch a wall's cell
    /// or the map's edge, but never overlap one, while it stands, drives or turns.
    pub fn footprint(self, length: f64, width: f64) -> Self {
        // A size below 0 leaves no area, which a query refuses.
        let (ahead, left) = (length.max(0.0) / 2.0, width.max(0.0) / 2.0);
        self.outline(&[(ahead, left), (-ahead, left), (-ahead, -left), (ahead, -left)])
    }

    /// As [`footprint`](Self::footprint), for a polygon of up to 64 corners. Each is given in cells
    /// ahead and to the left of the point that the vehicle turns about.
    pub fn outline(self, corners: &[(f64, f64)]) -> Self {
        let model = Model { footprint: Some(corners.into()), ..self.model };
        Self { model, space: Arc::default(), ..self }
    }

    /// Reports the poses visited to `watch`, and stops when it is interrupted.
    pub fn watch(self, watch: &Watch) -> Self {
        Self { model: Model { watch: Some(watch.clone()), ..self.model }, ..self }
    }

    /// Names the kernel that these options choose, for people to read. The names may change.
    pub fn engine(&self) -> &'static str {
        match self.model.kernel() {
            Kernel::Bfs => "bit-parallel BFS",
            Kernel::Dial => "Dial's algorithm",
            Kernel::AStar => "A* over poses, guided by a distance field",
        }
    }

    /// A cheapest plan, or `None` if there is none. The time is at worst about linear in the poses.
    ///
    /// # Errors
    /// As [`Robot::drive`](crate::grid::Robot::drive), and [`Error::Invalid`] for an option out of
    /// range, or an end at which the footprint does not fit.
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
        let (starts, goals) = (&self.check(starts)?, &self.check(goals)?);
        let Self { model, cache, .. } = self;
        match model.kernel() {
            Kernel::Bfs => {
                cache.bfs.with(|| BitBfs::new(&model.grid), |bfs| bfs.plan(model, starts, goals))
            }
            Kernel::Dial => {
                cache.dial.with(|| Dial::new(&model.grid), |dial| dial.plan(model, starts, goals))
            }
            Kernel::AStar if model.has_whole_costs() => {
                AStar::<u64>::new(model, self.space()?)?.plan(starts, goals)
            }
            Kernel::AStar => AStar::<f64>::new(model, self.space()?)?.plan(starts, goals),
        }
    }

    /// Each pair's [`drive`](Self::drive), on the current rayon pool's threads.
    ///
    /// # Errors
    /// As [`drive`](Self::drive), for any pair.
    pub fn drives(&self, pairs: &[(Stance, Stance)]) -> Result<Vec<Option<Trip>>, Error> {
        for &(from, to) in pairs {
            self.check(&[from, to])?;
        }
        let bits = &self.model.grid.bits;
        let components =
            get_or_try_init(&self.cache.components, || Components::new(bits, Steps::default()))?;
        answer_all(pairs, self.model.watch.as_ref(), |&(from, to)| {
            let are_connected = components.are_connected(bits, from.cell, to.cell);
            if are_connected { self.drive(from, to) } else { Ok(None) }
        })
    }

    /// The cost from every pose to the nearest of `goals`, shaped rows × columns × headings, which
    /// go clockwise from north.
    ///
    /// # Errors
    /// As [`nearest`](Self::nearest).
    pub fn cost_to_go(&self, goals: &[Stance]) -> Result<Distances, Error> {
        let (model, goals) = (&self.model, &self.check(goals)?);
        match model.kernel() {
            Kernel::Bfs => Ok(Distances::I32(BitBfs::new(&model.grid)?.table(model, goals)?)),
            Kernel::Dial => Dial::new(&model.grid)?.table(model, goals),
            Kernel::AStar if model.has_whole_costs() => {
                AStar::<u64>::new(model, self.space()?)?.table(goals)
            }
            Kernel::AStar => AStar::<f64>::new(model, self.space()?)?.table(goals),
        }
    }

    /// Whether the vehicle fits at `stance`. A stance with no heading may take any.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an option out of range, and [`Error::Stopped`] if there is no memory.
    pub fn fits(&self, stance: impl Into<Stance>) -> Result<bool, Error> {
        let stance = stance.into();
        Ok(self.states(stance)?.next().is_some() && self.model.grid.is_free(stance.cell))
    }

    /// The states that `stance` allows, and at which the footprint fits.
    fn states(
        &self,
        Stance { cell, heading }: Stance,
    ) -> Result<impl Iterator<Item = State>, Error> {
        let space = self.space()?;
        let allows = move |index| heading.is_none_or(|only| only == self.model.direction(index));
        let fitting =
            (0..self.model.headings).filter(move |&it| allows(it) && space.fits(cell, it));
        Ok(fitting.map(move |index| (cell, index)))
    }

    fn space(&self) -> Result<&ConfigSpace, Error> {
        let Model { ref grid, headings, ref footprint, .. } = self.model;
        if !matches!(headings, 4 | 8) {
            return Err(Error::Invalid(format!(
                "the number of headings is {headings}, and must be 4 or 8"
            )));
        }
        let footprint = footprint.as_deref();
        footprint.map(check_outline).transpose()?;
        Ok(get_or_try_init(&self.space, || ConfigSpace::new(grid, headings, footprint))?)
    }

    /// Checks the options and one list of ends, and returns the states of those ends.
    fn check(&self, stances: &[Stance]) -> Result<Vec<State>, Error> {
        let Model { ref grid, stride, costs, headings, reverse_cost, .. } = self.model;
        let invalid = |why: &str| Err(Error::Invalid(why.into()));
        if stances.is_empty() {
            return invalid("a drive needs a start and a goal");
        }
        if grid.layers().is_some() {
            return invalid("a robot drives on a flat map, and this is a volume");
        }
        if stride == 0 {
            return invalid("the stride is 0, and must be 1 or more");
        }
        costs.go.checked("the go cost")?;
        costs.cell.checked("the cell cost")?;
        costs.turn.checked("the turn cost")?;
        stances.iter().try_for_each(|stance| grid.check(stance.cell))?;
        if let Some(factor) = reverse_cost {
            factor.checked("the reverse cost")?;
        }
        let mut states = Vec::new();
        for &stance in stances {
            let facing = || stance.heading.map_or("any direction".into(), |it| it.to_string());
            if headings == 4 && stance.heading.is_some_and(Direction::is_diagonal) {
                return invalid(&format!("the heading {} needs eight headings", facing()));
            }
            let count = states.len();
            states.extend(self.states(stance)?);
            if states.len() == count {
                let ((row, col), facing) = (stance.cell, facing());
                let why = match self.space()?.anywhere.free_cells() {
                    0 => "it fits nowhere on this map",
                    _ => "it would overlap a wall or leave the map",
                };
                return invalid(&format!(
                    "the footprint does not fit at {row},{col} facing {facing}: {why}"
                ));
            }
        }
        Ok(states)
    }
}

fn check_outline(corners: &[(f64, f64)]) -> Result<(), Error> {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let area: f64 = edges.map(|(from, to)| from.0 * to.1 - from.1 * to.0).sum();
    let why = if !(3..=MAX_CORNERS).contains(&corners.len()) {
        format!(
            "a footprint has from 3 to {MAX_CORNERS} corners, and this one has {}",
            corners.len()
        )
    } else if Polygon::facing(corners, 0.0).crosses_itself() {
        "the footprint's edges cross\nhelp: list its corners in their order around it".into()
    } else if area == 0.0 || corners.iter().any(|it| !it.0.is_finite() || !it.1.is_finite()) {
        "a footprint's length and width must be above 0".into()
    } else {
        return Ok(());
    };
    Err(Error::Invalid(why))
}

impl fmt::Debug for Vehicle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vehicle").field("model", &self.model).finish_non_exhaustive()
    }
}
