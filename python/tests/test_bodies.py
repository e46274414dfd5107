"""What games and robots ask for: starting values, bodies, inflation and vehicles."""

import math
import pickle
import subprocess
import sys

import fewest
import numpy as np
import pytest

DEPOT = "examples/maps/depot.yaml"


def cave(seed=0, shape=(30, 41)):
    free = np.random.default_rng(seed).random(shape) > 0.15
    free[:2, :2] = True
    return free


def test_a_flee_map_equals_tcod_s():
    path = pytest.importorskip("tcod.path")
    field = fewest.field(cave(), (0, 0), moves=8, cut_corners="both")
    reached = field.distances >= 0
    # Its numbers are whole, so all are five times as large.
    theirs = np.where(reached, field.distances * -6, 2**31 - 1).astype(np.int32)
    theirs = path.dijkstra2d(theirs, cave().astype(int), 5, 5, out=theirs)
    starts = np.where(reached, field.distances * -1.2, np.inf)
    again = fewest.field(cave(), starts=starts, moves=8, cut_corners="both", verify=True)
    for ours in field.flee(1.2), pickle.loads(pickle.dumps(field.flee())), again:
        np.testing.assert_allclose(ours.distances, np.where(reached, theirs / 5, np.inf), atol=1e-9)


def test_starting_values_keep_whole_numbers_unless_they_are_negative():
    assert fewest.field([[1] * 4], starts=[[5, np.inf, 1, 7]]).distances.tolist() == [[3, 2, 1, 2]]
    signed = fewest.field([[1, 1, 0]], starts=np.ma.array([[-1, 0, 0]], mask=[[0, 1, 0]]))
    assert signed.distances.tolist() == [[-1, 0, np.inf]]
    for starts, message in ([[0, np.nan]], "0,1 is NaN"), ([[0], [1]], "shape 2×1"):
        with pytest.raises(ValueError, match=message):
            fewest.field([[1, 1]], starts=starts)


def test_paths_of_many_units_are_those_of_each():
    field = fewest.field(cave(), to=[(0, 0), (1, 1)], moves="octile")
    units = np.argwhere(np.ones(cave().shape))
    expected = [field.path(unit) for unit in units]
    assert [
        path is not None and list(map(tuple, path.tolist())) for path in field.paths(units)
    ] == [path or False for path in expected]


def test_a_body_needs_room_and_an_end_snaps_to_a_free_cell():
    rows = ["....", "..#.", "....", "...."]
    assert fewest.route(rows, (0, 0), (2, 2), size=2).path == [
        (0, 0),
        (1, 0),
        (2, 0),
        (2, 1),
        (2, 2),
    ]
    for size, message in (3, "fits nowhere"), (2, "does not fit at cell 0,1"):
        with pytest.raises(ValueError, match=message):
            fewest.route(rows, (0, 1), (2, 2), size=size)
    with pytest.warns(UserWarning, match="0,2 is a wall, so 0,1"):
        assert fewest.route(["S.#G", "..#."], to=(0, 2), snap=1).path[-1] == (0, 1)
    with pytest.warns(UserWarning):
        assert fewest.route_costs(["..###"], [(0, 0, 0, 4), (0, 0, 0, 2)], snap=1) == [None, 1]


def test_a_source_that_snaps_to_nothing_keeps_the_others_numbers():
    with pytest.warns(UserWarning, match="no free cell"):
        field = fewest.field([".###."], [(0, 2), (0, 0), (0, 4)], snap=1)
    assert (field.nearest.tolist(), field.sources) == ([[1, -1, -1, -1, 2]], [None, (0, 0), (0, 4)])


def test_results_keep_what_their_files_and_lists_held(tmp_path):
    heights, moves, sides = tmp_path / "heights.npy", tmp_path / "moves", [2, 3]
    np.save(heights, [[0, 3, 13]])
    moves.write_text("0 1\n")
    field = fewest.field([[1] * 3], (0, 0), elevation=heights, spacing=30, moves=f"@{moves}")
    route = fewest.route([[1] * 3], (0, 0), (0, 2), spacing=sides, moves=moves)
    heights.unlink()
    moves.unlink()
    sides[1] = 30
    assert pickle.loads(pickle.dumps(field))[0, 2] == pytest.approx(121.2)
    assert route.metres == 6


@pytest.mark.parametrize("spacing", [(0.05, 0.05), (0.04, 0.07)])
def test_inflated_prices_follow_the_formula(spacing):
    ndimage = pytest.importorskip("scipy.ndimage")
    free = np.random.default_rng(1).random((60, 70)) > 0.004
    distance = ndimage.distance_transform_edt(free, sampling=spacing)
    reach = math.ceil(0.73 / spacing[0]) * spacing[0]
    cost = np.trunc(252 * np.exp(-4 * (distance - 0.11))) * (distance <= reach + 1e-9)
    options = {"radius": "0.11m", "inflate": "0.73m", "falloff": 4, "weight": 5}
    grid = pickle.loads(pickle.dumps(fewest.Grid(free, spacing=spacing, **options)))
    np.testing.assert_allclose(grid.prices, (1 + 5 * cost / 252) * (distance > 0.11))


def test_unknown_cells_grow_by_the_radius_and_are_not_inflated(tmp_path):
    (tmp_path / "m.pgm").write_text("P2 7 1 255 0 254 254 254 254 254 205\n")
    keys = "resolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196"
    (tmp_path / "m.yaml").write_text(f"image: m.pgm\n{keys}\n")
    grid = fewest.Grid.load(tmp_path / "m.yaml", radius=1, inflate="2m", falloff=1)
    expected = [0, 0, 1 + 2 * 92 / 252, 1, 1, 0, 0]
    assert pickle.loads(pickle.dumps(grid)).prices[0].tolist() == pytest.approx(expected)


def test_a_robot_pays_prices_only_when_it_is_asked_to():
    grid = fewest.Grid([[1, 5, 7]], costs=True)
    ends = (0, 0, "E"), (0, 2)
    assert fewest.drive(grid, *ends).cost == 1
    assert fewest.drive(grid, *ends, costs=True).cost == 13
    assert fewest.drive(grid, *ends, inflate=1).cost == 3
    assert fewest.drive([[1, 5, 7]], *ends, costs=True, cell_cost=2, go_cost=0).cost == 24


def test_eight_headings_reversing_and_footprints():
    room = fewest.Grid(np.ones((5, 7)), spacing=0.5)
    drive = fewest.drive(room, (3, 1, "90deg"), (1, 3, "E"), headings=8, stride="1m")
    assert (drive.plan, drive.cost) == (["right 45", "go 2", "right 45"], 2)
    assert drive.metres == pytest.approx(math.sqrt(2))
    assert drive.waypoints == [
        (0.75, 0.75, math.pi / 2),
        (0.75, 0.75, math.pi / 4),
        (1.75, 1.75, 0),
    ]
    table = fewest.cost_to_go(room, (1, 3, "E"), headings=8)
    assert table[1, 3].tolist() == [1, 0.5, 0, 0.5, 1, 1.5, 2, 1.5]
    lane = {"footprint": "2.5mx1.5m", "reverse_cost": 3}
    assert fewest.drive(room, (1, 4, "E"), (1, 2), **lane).plan == ["back 2"]
    with pytest.raises(ValueError, match="does not fit at 1,4 facing N"):
        fewest.drive(room, (1, 4, "N"), (1, 2), **lane)
    with pytest.raises(ValueError, match="fits nowhere"):
        fewest.drive(room, (1, 4), (1, 2), footprint=(9, 1))
    with pytest.raises(ValueError, match="needs eight headings"):
        fewest.drive(room, (1, 4, "NE"), (1, 2))


def run_example(name, *arguments):
    command = [sys.executable, f"examples/{name}.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_monsters_close_in_and_then_run():
    gaps = [
        int(line.split()[-1]) for line in run_example("monsters").splitlines() if "away" in line
    ]
    turn = gaps.index(min(gaps))
    assert gaps[0] > gaps[turn] + 5 and gaps[-1] > gaps[turn] + 5


def test_the_robot_s_waypoints_are_clear_of_the_shelves(tmp_path):
    run_example("forklift", tmp_path / "waypoints.csv")
    points = np.loadtxt(tmp_path / "waypoints.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(points[[0, -1], :2], [[1.5, 10], [18.5, 10.5]], atol=0.1)
    depot = fewest.Grid.load(DEPOT)
    walls = np.array([depot.position(cell) for cell in np.argwhere(~depot.free)])
    for x, y, yaw in points:
        ahead = (walls - (x, y)) @ (math.cos(yaw), math.sin(yaw))
        aside = (walls - (x, y)) @ (-math.sin(yaw), math.cos(yaw))
        assert not ((abs(ahead) <= 0.5) & (abs(aside) <= 0.25)).any()


def test_a_drive_pays_the_inflation_of_its_grid():
    hall = np.ones((9, 15))
    hall[0] = hall[-1] = 0
    ends = (1, 0, "E"), (1, 14)
    asked = fewest.drive(hall, *ends, inflate=3)
    assert asked.cost > 14
    assert fewest.drive(fewest.Grid(hall, inflate=3), *ends).cost == asked.cost


def test_an_option_that_would_do_nothing_is_refused():
    with pytest.raises(TypeError, match="unknown"):
        fewest.Grid([[1]], unknown="free")
    with pytest.raises(TypeError, match="spacing"):
        fewest.Grid([[1]]).like([[1]], spacing=5)
    with pytest.raises(ValueError, match="5m"):
        fewest.Grid([[1]], spacing="5mm")
