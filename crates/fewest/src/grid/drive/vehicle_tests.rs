use std::collections::{BTreeSet, HashMap};
use std::f64::consts::{FRAC_PI_4, SQRT_2};

use fastrand::Rng;

use crate::grid::testing::{assert_agrees, cells, free_cell};
use crate::grid::*;

/// A cell, and a bearing in eighths of a turn.
type Pose = (Cell, usize);

const OUTLINES: [&[(f64, f64)]; 6] = [
    &[(1.15, 0.45), (-1.15, 0.45), (-1.15, -0.45), (1.15, -0.45)],
    &[(2.05, 1.0), (-2.05, 1.0), (-2.05, -1.0), (2.05, -1.0)],
    &[(0.35, 1.5), (-0.35, 1.5), (-0.35, -1.5), (0.35, -1.5)],
    &[(1.8, 0.4), (-0.3, 0.4), (-0.3, -0.9), (1.8, -0.9)],
    &[(1.3, 0.1), (-0.2, -1.7), (-0.4, 0.9)],
    &[(1.4, 1.2), (0.2, 0.0), (1.4, -0.8), (-0.3, -0.8), (-0.3, 1.2)],
];

/// The manual's rules, written out again.
struct Reference {
    grid: Grid,
    headings: usize,
    stride: usize,
    costs: [f64; 3],
    pays_prices: bool,
    reverse: Option<f64>,
    footprint: Option<&'static [(f64, f64)]>,
}

impl Reference {
    fn any(rng: &mut Rng) -> Self {
        let (rows, cols) =
            (rng.usize(1..11), if rng.u32(0..12) == 0 { 70 } else { rng.usize(1..11) });
        let density = rng.choice([0.0, 0.03, 0.2]).unwrap();
        let mut prices: Vec<u8> =
            (0..rows * cols).map(|_| rng.u8(1..6) * u8::from(rng.f64() >= density)).collect();
        prices[0] = 1;
        Self {
            grid: Grid::from_prices(rows, cols, &prices).unwrap(),
            headings: rng.choice([4, 8]).unwrap(),
            stride: rng.choice([1, 2, 3, usize::MAX]).unwrap(),
            costs: [0; 3].map(|_| rng.choice([0.0, 1.0, 1.0, 2.0, 0.3]).unwrap()),
            pays_prices: rng.bool(),
            reverse: rng.choice([None, None, Some(0.5), Some(3.0)]).unwrap(),
            footprint: rng.choice(OUTLINES).filter(|_| rng.u32(0..3) > 0),
        }
    }

    fn vehicle(&self) -> Vehicle {
        let [go, cell, turn] = self.costs;
        let robot =
            self.grid.robot().stride(self.stride).go_cost(go).cell_cost(cell).turn_cost(turn);
        let mut vehicle = robot.vehicle().headings(self.headings);
        if self.pays_prices {
            vehicle = vehicle.pay_prices();
        }
        if let Some(factor) = self.reverse {
            vehicle = vehicle.reverse_cost(factor);
        }
        self.footprint.into_iter().fold(vehicle, Vehicle::outline)
    }

    fn is_clear(&self, cell: Cell, eighths: f64) -> bool {
        self.is_clear_at([cell.0 as f64, cell.1 as f64], eighths)
    }

    /// Clips the outline to each wall's cell nearby. Off the map all is wall.
    fn is_clear_at(&self, centre: [f64; 2], eighths: f64) -> bool {
        let Some(outline) = self.footprint else { return true };
        let (sin, cos) = (eighths * FRAC_PI_4).sin_cos();
        let placed = |&(ahead, left): &(f64, f64)| {
            [centre[0] - ahead * cos - left * sin, centre[1] + ahead * sin - left * cos]
        };
        let corners: Vec<_> = outline.iter().map(placed).collect();
        let overlaps = |wall: [i32; 2]| {
            let mut polygon = corners.to_vec();
            for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
                let depth = |at: [f64; 2]| 0.5 - 1e-7 - sign * (at[axis] - f64::from(wall[axis]));
                let mut clipped = Vec::new();
                for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                    clipped.extend((depth(from) > 0.0).then_some(from));
                    if (depth(from) > 0.0) != (depth(to) > 0.0) {
                        let part = depth(from) / (depth(from) - depth(to));
                        clipped
                            .push([0, 1].map(|axis| from[axis] + part * (to[axis] - from[axis])));
                    }
                }
                polygon = clipped;
            }
            // Clipping a concave outline can leave a line with no area.
            let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
            edges.map(|(from, to)| from[0] * to[1] - from[1] * to[0]).sum::<f64>().abs() > 1e-11
        };
        let span = |axis: usize| {
            let ends = || corners.iter().map(|corner| corner[axis].round() as i32);
            ends().min().unwrap()..=ends().max().unwrap()
        };
        let near = span(0).flat_map(|row| span(1).map(move |col| [row, col]));
        !near.filter(|&[row, col]| !self.grid.is_free((row as usize, col as usize))).any(overlaps)
    }

    /// Where a command leads and what it costs, if it is allowed.
    fn apply(&self, (mut cell, bearing): Pose, command: Command) -> Option<(Pose, f64)> {
        let (cells, direction, factor) = match command {
            Command::Go(cells) => (cells, bearing, 1.0),
            Command::Back(cells) => (cells, (bearing + 4) % 8, self.reverse?),
            _ => {
                let size =
                    if matches!(command, Command::Left | Command::Right) { 2.0 } else { 1.0 };
                let turn =
                    if matches!(command, Command::Left | Command::HalfLeft) { -size } else { size };
                let is_clear = (0..=64)
                    .all(|it| self.is_clear(cell, bearing as f64 + turn * f64::from(it) / 64.0));
                let end = (cell, (bearing as f64 + turn + 8.0) as usize % 8);
                return (is_clear && size == 8.0 / self.headings as f64)
                    .then_some((end, self.costs[2] * size / 2.0));
            }
        };
        let mut cost = self.costs[0];
        for _ in 0..cells {
            let next = Direction::CLOCKWISE[direction].from(cell);
            let is_open =
                [next, (next.0, cell.1), (cell.0, next.1)].iter().all(|&it| self.grid.is_free(it));
            if cells > self.stride || !is_open {
                return None;
            }
            let between = |share: f64| {
                [(cell.0, next.0), (cell.1, next.1)]
                    .map(|(a, b)| a as f64 + (b as f64 - a as f64) * share)
            };
            if !(0..=32).all(|it| self.is_clear_at(between(f64::from(it) / 32.0), bearing as f64)) {
                return None;
            }
            let price = if self.pays_prices { self.grid.price(next)?.to_f64() } else { 1.0 };
            cost += self.costs[1] * price * [1.0, SQRT_2][direction % 2];
            cell = next;
        }
        Some(((cell, bearing), cost * factor))
    }

    fn poses(&self) -> impl Iterator<Item = Pose> {
        cells(&self.grid)
            .flat_map(|cell| (0..8).step_by(8 / self.headings).map(move |it| (cell, it)))
    }

    fn costs_to(&self, goals: &[Pose]) -> HashMap<Pose, f64> {
        let mut into: HashMap<Pose, Vec<(Pose, f64)>> = HashMap::new();
        for pose in self
            .poses()
            .filter(|&(cell, it)| self.grid.is_free(cell) && self.is_clear(cell, it as f64))
        {
            let turns = match self.headings {
                4 => [Command::Left, Command::Right],
                _ => [Command::HalfLeft, Command::HalfRight],
            };
            let runs =
                |run: fn(usize) -> Command| (1..).map_while(move |it| self.apply(pose, run(it)));
            let turned = turns.into_iter().filter_map(|turn| self.apply(pose, turn));
            for (end, cost) in turned.chain(runs(Command::Go)).chain(runs(Command::Back)) {
                into.entry(end).or_default().push((pose, cost));
            }
        }
        let mut open: BTreeSet<(u64, Pose)> = goals.iter().map(|&goal| (0, goal)).collect();
        let mut found = HashMap::new();
        while let Some((bits, pose)) = open.pop_first() {
            let cost = *found.entry(pose).or_insert(f64::from_bits(bits));
            let before = into.remove(&pose).unwrap_or_default();
            open.extend(before.into_iter().map(|(pose, step)| ((cost + step).to_bits(), pose)));
        }
        found
    }
}

#[test]
fn plans_and_tables_equal_a_plain_dijkstra_and_replay() {
    let mut replayed = 0;
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let reference = Reference::any(rng);
        let vehicle = reference.vehicle();
        let end = |rng: &mut Rng| {
            let cell = free_cell(rng, &reference.grid);
            let only =
                rng.bool().then(|| rng.usize(0..reference.headings) * 8 / reference.headings);
            let is_meant = |&(at, it): &Pose| at == cell && only.is_none_or(|only| only == it);
            let poses: Vec<Pose> = reference
                .poses()
                .filter(is_meant)
                .filter(|it| reference.is_clear(cell, it.1 as f64))
                .collect();
            let stance = Stance { cell, heading: only.map(|it| Direction::CLOCKWISE[it]) };
            assert_eq!(vehicle.fits(stance), Ok(!poses.is_empty()), "seed {seed}");
            assert_eq!(vehicle.drive(stance, stance).is_ok(), !poses.is_empty(), "seed {seed}");
            (stance, poses)
        };
        let ends: Vec<_> = (0..6).map(|_| end(rng)).filter(|end| !end.1.is_empty()).collect();
        let Some(((goal, goals), starts)) = ends.split_first() else { continue };
        let expected = reference.costs_to(goals);
        let table = vehicle.cost_to_go(&[*goal]).unwrap();
        for (index, pose) in reference.poses().enumerate() {
            assert_agrees(table.get(index), expected.get(&pose).copied(), seed);
        }
        for (start, poses) in starts {
            let least =
                poses.iter().filter_map(|pose| expected.get(pose).copied()).reduce(f64::min);
            let trip = vehicle.drives(&[(*start, *goal)]).unwrap().remove(0);
            assert_agrees(trip.as_ref().map(|trip| trip.cost), least, seed);
            let Some(Trip { cost, commands, poses: stops }) = trip else { continue };
            let bearing =
                |direction| Direction::CLOCKWISE.iter().position(|&it| it == direction).unwrap();
            let stops: Vec<Pose> =
                stops.into_iter().map(|(cell, direction)| (cell, bearing(direction))).collect();
            assert!(
                poses.contains(&stops[0]) && goals.contains(&stops[commands.len()]),
                "seed {seed}"
            );
            let mut paid = 0.0;
            for (&command, &[from, to]) in commands.iter().zip(stops.array_windows()) {
                let (end, step) = reference.apply(from, command).expect("a legal command");
                assert_eq!(end, to, "seed {seed}");
                paid += step;
            }
            assert_agrees(Some(cost), Some(paid), seed);
            replayed += 1;
        }
    }
    assert!(replayed > 500, "{replayed}");
}

#[test]
fn a_footprint_may_touch_a_wall_s_cell_but_not_overlap_it() {
    let lane = Grid::from_rows(&["#####", ".....", ".....", ".....", "#####"]).unwrap();
    let fits = |width| lane.robot().vehicle().footprint(1.0, width).fits(((2, 2), Direction::East));
    assert_eq!([3.0, 3.01].map(fits), [Ok(true), Ok(false)]);
}

#[test]
fn a_short_footprint_does_not_jump_a_wall_on_a_diagonal_step() {
    let grid =
        Grid::from_rows(&["......", "....#.", "......", "......", "......", "......"]).unwrap();
    let ends = [(2, 2), (3, 3)].map(|cell| Stance::from((cell, Direction::SouthEast)));
    for (width, is_direct) in [(2.8, true), (3.0, false)] {
        let vehicle = grid.robot().vehicle().headings(8).footprint(0.5, width);
        let trip = vehicle.drive(ends[0], ends[1]).unwrap();
        assert_eq!(trip.is_some_and(|trip| trip.commands == [Command::Go(1)]), is_direct);
    }
}

#[test]
fn whole_costs_are_exact_up_to_63_bits() {
    let drive = |prices: &[u64], go: u64| {
        let grid = Grid::from_prices(1, prices.len(), prices).unwrap();
        let vehicle = grid.robot().go_cost(go).cell_cost(1).vehicle().pay_prices();
        vehicle.drive((0, 0), (0, 2)).map(|trip| trip.unwrap().cost)
    };
    let most = i64::MAX as u64;
    assert_eq!(drive(&[1, 1 << 53, 2], 1), Ok(((1u64 << 53) + 3).into()));
    assert_eq!(drive(&[1, 1, 1], most - 2), Ok(most.into()));
    assert_eq!(drive(&[1, 1, 1], most - 1), Err(crate::Error::Overflow));
    assert_eq!(drive(&[1, 1, 1], u64::MAX), Err(crate::Error::Overflow));
    assert_eq!(drive(&[1, 1, 1, most, most], 1), Ok(3.into()));

    let robot = Grid::from_rows(&[".."]).unwrap().robot().turn_cost((1u64 << 54) + 6);
    let table = robot.vehicle().headings(8).cost_to_go(&[((0, 0), Direction::North).into()]);
    assert_eq!(table.unwrap().get(1), Some(((1u64 << 53) + 3).into()));
}
