//! Both kernels, against the generic search over the robot's commands.

use fastrand::Rng;

use super::*;
use crate::Simd;
use crate::grid::testing::{assert_agrees, free_cell, uniform_grid};
use crate::{Search, Space, Successors};

impl Space for Robot {
    type State = (Cell, Heading);
    type Move = Command;
    type Cost = f64;

    fn successors(&self, &(cell, heading): &Self::State, out: &mut Successors<Self>) {
        let Costs { go, cell: per_cell, turn } = self.costs;
        out.push_with_cost(Command::Left, (cell, heading.turned(3)), turn.to_f64());
        out.push_with_cost(Command::Right, (cell, heading.turned(1)), turn.to_f64());
        let mut at = cell;
        for cells in 1..=self.stride {
            at = heading.direction().from(at);
            if !self.grid.is_free(at) {
                break;
            }
            out.push_with_cost(
                Command::Go(cells),
                (at, heading),
                go.to_f64() + cells as f64 * per_cell.to_f64(),
            );
        }
    }
}

fn any_robot(rng: &mut Rng) -> Robot {
    let robot =
        uniform_grid(rng).robot().stride([1, 2, 3, 7, 8, 9, 30, usize::MAX][rng.usize(0..8)]);
    let mut cost = || [0.0, 0.0, 1.0, 1.0, 2.0, 7.0, 0.25, 1.1, 5e9][rng.usize(0..9)];
    let priced = robot.clone().go_cost(cost()).cell_cost(cost()).turn_cost(cost());
    if rng.bool() { robot } else { priced }
}

fn any_pose(rng: &mut Rng, grid: &Grid) -> Pose {
    Pose { cell: free_cell(rng, grid), heading: Heading::ALL.get(rng.usize(0..6)).copied() }
}

fn each(poses: &[Pose]) -> Vec<(Cell, Heading)> {
    poses.iter().flat_map(|pose| pose.headings().map(|heading| (pose.cell, heading))).collect()
}

#[test]
fn plans_replay_at_the_least_cost() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let robot = any_robot(&mut rng);
        for count in [1, 2, 1] {
            let [starts, goals]: [Vec<Pose>; 2] =
                [(); 2].map(|()| (0..count).map(|_| any_pose(&mut rng, &robot.grid)).collect());
            let drive = match count {
                1 => robot.drives(&[(starts[0], goals[0])]).unwrap().remove(0),
                _ => robot.nearest(&starts, &goals).unwrap(),
            };
            let (starts, goals) = (each(&starts), each(&goals));
            let plain =
                Search::new(&robot).dijkstra(starts.clone(), |pose| goals.contains(pose)).unwrap();
            assert_agrees(
                drive.as_ref().map(|drive| drive.cost),
                plain.plan().map(|plan| plan.cost()),
                seed,
            );
            let Some(Drive { cost, commands, poses }) = drive else { continue };
            assert!(
                starts.contains(&poses[0]) && goals.contains(&poses[commands.len()]),
                "seed {seed}"
            );
            let replay = |(command, [from, to]): (Command, &[_; 2])| {
                let mut options = Successors::new();
                let found =
                    options.of(&robot, from).find(|option| (option.0, option.1) == (command, *to));
                found.expect("a legal command").2
            };
            assert_agrees(
                Some(cost),
                Some(commands.into_iter().zip(poses.array_windows()).map(replay).sum()),
                seed,
            );
        }
    }
}

#[test]
fn the_table_holds_every_poses_cost() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let robot = any_robot(&mut rng);
        let goals = [any_pose(&mut rng, &robot.grid), any_pose(&mut rng, &robot.grid)];
        let table = robot.cost_to_go(&goals).unwrap();
        // A plan run backwards is a plan for a robot that faces the other way.
        let sources =
            each(&goals).into_iter().map(|(cell, heading)| ((cell, heading.turned(2)), 0.0));
        let mut expected = vec![None; 4 * robot.grid.len()];
        for ((cell, heading), cost) in Search::new(&robot).distances(sources).unwrap() {
            expected[4 * robot.grid.index(cell) + heading.turned(2) as usize] = Some(cost);
        }
        for (index, expected) in expected.into_iter().enumerate() {
            assert_agrees(table.get(index), expected, seed);
        }
    }
}

#[test]
fn a_cost_past_63_bits_is_an_error_and_not_no_way() {
    let robot = Grid::from_rows(&["...."]).unwrap().robot().stride(1).go_cost(1u64 << 62);
    assert_eq!(robot.drive((0, 0), (0, 1)).unwrap().unwrap().cost, Distance::Whole(1 << 62));
    assert_eq!(robot.drive((0, 0), (0, 3)), Err(Error::Overflow));
    assert_eq!(robot.cost_to_go(&[(0, 0).into()]), Err(Error::Overflow));
}

#[test]
fn every_vector_level_gives_the_same_table() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let grid = crate::grid::testing::uniform_grid(&mut rng);
        let goals = [free_cell(&mut rng, &grid).into()];
        let table = |simd| {
            let mut bfs = BitBfs::new(&grid).unwrap();
            bfs.simd = simd;
            bfs.table(1 + seed as usize % 3, &goals, Progress::new(None)).unwrap()
        };
        assert!(Simd::supported().all(|simd| table(simd) == table(Simd::Scalar)), "seed {seed}");
    }
}

#[test]
fn depths_that_lie_far_apart_in_one_tile_are_kept_and_cleared() {
    let [lane, wall] = [".".repeat(700), "#".repeat(699) + "."];
    let robot = Grid::from_rows(&[&lane, &wall, &lane]).unwrap().robot().stride(1);
    let table = robot.cost_to_go(&[(0, 0).into()]).unwrap();
    for col in [0, 300, 5] {
        let expected = Distance::Whole(699 - col as u64 + 4 + 699);
        assert_eq!(table.get(4 * (1400 + col) + Heading::East as usize), Some(expected));
        assert_eq!(robot.drive(((2, col), Heading::East), (0, 0)).unwrap().unwrap().cost, expected);
    }
}
