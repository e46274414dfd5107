"""Fields, routes and drives, against a plain Dijkstra's search."""

import heapq
import math
import pickle

import fewest
import numpy as np
import pytest


def dijkstra(prices, source, moves):
    rows, cols = prices.shape
    steps = [
        (r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if (r or c) and (moves != 4 or not (r and c))
    ]
    best, queue = np.full(prices.shape, np.inf), [(0.0, *source)]
    while queue:
        cost, row, col = heapq.heappop(queue)
        if cost < best[row, col]:
            best[row, col] = cost
            for down, right in steps:
                r, c = row + down, col + right
                if (
                    0 <= r < rows
                    and 0 <= c < cols
                    and prices[r, c]
                    and prices[row, c]
                    and prices[r, col]
                ):
                    length = math.hypot(down, right) if moves == "octile" else 1
                    heapq.heappush(queue, (cost + length * float(prices[r, c]), r, c))
    return best


def terrain(seed=0, shape=(23, 37)):
    prices = np.random.default_rng(seed).integers(0, 7, shape)
    prices[:2] = prices[:2].clip(1)
    return prices


@pytest.mark.parametrize("moves", [4, 8, "octile"])
@pytest.mark.parametrize("scale", [1, 0.37, 2**31])
def test_fields_routes_and_flows_agree_with_dijkstra(moves, scale):
    prices = terrain() * scale
    expected, grid = dijkstra(prices, (0, 0), moves), fewest.Grid(prices, costs=True)
    field = fewest.field(grid, [(0, 0)], moves=moves, verify=True)
    is_real = moves == "octile" or scale == 0.37
    assert field.distances.dtype == (
        np.float64 if is_real else np.int32 if scale == 1 else np.int64
    )
    np.testing.assert_allclose(
        field, expected if is_real else np.nan_to_num(expected, posinf=-1), rtol=1e-9
    )

    cells = [tuple(cell) for cell in np.argwhere(prices > 0)[::17]]
    costs = fewest.route_costs(grid, [((0, 0), cell) for cell in cells], moves=moves)
    for cell, cost in zip(cells, costs, strict=True):
        route = fewest.route(grid, (0, 0), cell, moves=moves)
        if route is None:
            assert (expected[cell], cost, field[cell], field.path(cell)) == (
                np.inf,
                None,
                None,
                None,
            )
            continue
        assert [route.cost, cost, field[cell]] == pytest.approx([expected[cell]] * 3)
        flow = [cell]
        while flow[-1] != (0, 0):
            flow.append(tuple(field.directions[flow[-1]] + np.array(flow[-1])))
        assert flow[::-1] == field.path(cell)
        for path in (route.path, flow[::-1]):
            lengths = np.hypot(*np.diff(path, axis=0).T) if moves == "octile" else 1
            assert np.sum(lengths * np.array([prices[step] for step in path[1:]])) == pytest.approx(
                cost
            )


def read_only(array):
    array.flags.writeable = False
    return array


def misaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


FORMS = {
    **{
        name: lambda a, name=name: a.astype(name)
        for name in ["i1", "u1", ">i2", "u2", "i4", ">u4", "u8", "f2", "f4", ">f8", "g"]
    },
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 3, axis=1)[:, ::3],
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "misaligned": misaligned,
    "masked": lambda a: np.ma.array(np.where(a == 0, 5, a), mask=a == 0),
    "negative": lambda a: np.where(a == 0, -3, a),
    "nan": lambda a: np.where(a == 0, np.nan, a),
    "inf": lambda a: np.where(a == 0, np.inf, a),
    "lists": lambda a: a.tolist(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("costs", [False, True])
def test_any_array_type_and_layout_works(form, costs):
    given = FORMS[form](terrain())
    before = pickle.dumps(given)
    found = np.nan_to_num(fewest.field(given, (0, 0), costs=costs).distances, posinf=-1)
    expected = dijkstra(terrain() if costs else terrain() > 0, (0, 0), 4)
    np.testing.assert_array_equal(found, np.nan_to_num(expected, posinf=-1))
    assert pickle.dumps(given) == before


def test_results_and_grids_own_their_memory():
    cells = np.ones((3, 4), bool)
    grid = fewest.Grid(cells)
    cells[:] = False
    first = fewest.field(grid, (0, 0))
    distances = first.distances
    fewest.field(grid, (2, 3)).distances[:] = 99
    assert distances[2, 3] == 5
    distances[:] = 0
    assert len(first.path((2, 3))) == 6


def test_sources_take_many_forms():
    row = np.ones((1, 5))
    for sources in (
        [(0, 0, 3), (0, 4)],
        {(0, 0): 3, (0, 4): 0},
        ["0,0+3", "x=4,y=0"],
        np.array([[0, 0, 3], [0, 4, 0]]),
    ):
        field = fewest.field(row, sources)
        assert (field.distances.tolist(), field.nearest.tolist()) == (
            [[3, 3, 2, 1, 0]],
            [[0, 1, 1, 1, 1]],
        )
    assert fewest.field(row, np.array([[True, False, False, False, True]])).max == 2
    assert fewest.field([[1, 3, 9]], to=(0, 0), costs=True).distances.tolist() == [[0, 1, 4]]
    assert fewest.field(["S2222"], costs=True, within=4).distances.tolist() == [[0, 2, 4, -1, -1]]
    assert fewest.field([[0, 0, 1, 0]], (0, 0), wall=1).distances.tolist() == [[0, 1, -1, -1]]


def test_drives_and_their_table():
    grid = fewest.Grid(["S.G#."])
    assert fewest.cost_to_go(grid, stride=1)[0, 0].tolist() == [3, 2, 3, 4]
    drive = fewest.drive(grid, (0, 0, "N"), (0, 2, "S"), turn_cost=0.25)
    assert (drive.cost, drive.plan, drive.poses[-1]) == (
        1.5,
        ["right", "go 2", "right"],
        (0, 2, "S"),
    )
    found = fewest.drives(grid, [(0, 0, "E", 0, 2, "E"), ((0, 0), (0, 4))])
    assert (found[0].plan, found[1]) == (["go 2"], None)


def test_a_ros_map_loads_with_a_radius_and_survives_pickling():
    grid = pickle.loads(pickle.dumps(fewest.Grid.load("examples/maps/depot.yaml", radius="0.3m")))
    assert grid.free.sum() < fewest.Grid.load("examples/maps/depot.yaml").free.sum()
    route = fewest.route(grid, "1m,1m", "1m,2m")
    assert route.metres == pytest.approx(1, abs=grid.resolution)
    assert grid.position(route.path[0]) == pytest.approx((1, 1), abs=grid.resolution)


def test_results_describe_and_draw_themselves(tmp_path):
    grid = fewest.Grid(["S.#", "..G"])
    for result in (grid, fewest.field(grid), fewest.route(grid), fewest.drive(grid)):
        assert repr(result).startswith(f"<fewest.{type(result).__name__} of ")
        assert result._repr_png_().startswith(b"\x89PNG")
    fewest.route(grid).save(tmp_path / "route.svg")
    assert "<svg" in (tmp_path / "route.svg").read_text()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fewest.field([[0, 1]], (0, 0)), "wall"),
        (lambda: fewest.field([[1, 1]], (1, 0)), "outside"),
        (lambda: fewest.field([[1, 1]], (-1, 0)), "-1"),
        (lambda: fewest.field([[1, 1]], (2**70, 0)), "not a cell"),
        (lambda: fewest.field([[1, 1]], []), "source"),
        (lambda: fewest.field([[1, 1], [1]], (0, 0)), "differ"),
        (lambda: fewest.field(np.ones((0, 3)), (0, 0)), "no cells"),
        (lambda: fewest.field(np.ones((2, 2, 2, 2)), (0, 0)), "three axes"),
        (lambda: fewest.field(np.ones((2, 2), complex), (0, 0)), "complex"),
        (lambda: fewest.field(np.broadcast_to(1, (2**20, 2**20)), (0, 0)), "limit"),
        (lambda: fewest.field([[1, 1]], (0, 0), moves=7), "octile"),
        (lambda: fewest.field([[1, 1]], (0, 0), within=float("nan")), "within"),
        (lambda: fewest.field([[2**62] * 4], (0, 0), costs=True), "too large"),
        (lambda: fewest.field(fewest.Grid([[1, 2]]), (0, 0), costs=True), "prepared"),
        (lambda: fewest.drive([[1, 1]], (0, 0, "Q"), (0, 1)), "heading"),
        (lambda: fewest.drive([[1, 1]], (0, 0), (0, 1), stride=0), "stride"),
        (lambda: fewest.routes([[1, 1]], [(0, 0, 0, 1), (0, 0, 5, 5)]), "query 1"),
        (lambda: fewest.Grid.load("absent.txt"), "absent.txt"),
    ],
)
def test_bad_input_raises_value_error(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("dtype", ["u1", "i2", "u8", "f4", "f8"])
def test_wall_values_are_those_of_a_file(dtype, tmp_path):
    cells = terrain().astype(dtype)
    np.save(tmp_path / "map.npy", cells)
    prices = fewest.Grid(cells, costs=True, wall=[0, 3]).prices
    np.testing.assert_array_equal(prices, np.where(cells == 3, 0, cells))
    loaded = fewest.Grid.load(tmp_path / "map.npy", costs=True, wall=[0, 3])
    assert prices.dtype == loaded.prices.dtype
    masked = fewest.Grid(np.ma.masked_equal(cells, 5), wall=3)
    np.testing.assert_array_equal(masked.free, (cells != 3) & (cells != 5))
    with pytest.raises(ValueError, match="add 0 to `wall`"):
        fewest.Grid(cells, costs=True, wall=3)


def test_messages_name_python_arguments(tmp_path):
    with pytest.raises(ValueError, match="there is no `start`, and the map marks no S"):
        fewest.route(["..G"])
    path = tmp_path / "map.txt"
    path.write_bytes("S.G\n".encode("utf-16le"))
    with pytest.raises(ValueError, match="`encoding="):
        fewest.Grid.load(path)
    assert fewest.route(fewest.Grid.load(path, encoding="utf-16le")).cost == 2


def test_the_robots_defaults_are_the_command_lines():
    cells = fewest.Grid(["S......", "######.", "G......"])
    unset = dict.fromkeys(["stride", "go_cost", "cell_cost", "turn_cost"])
    assert fewest.drive(cells) == fewest.drive(cells, **unset)


def test_water_is_passable_from_water_after_pickling_too():
    lake = fewest.Grid("type octile\nheight 2\nwidth 4\nmap\nWWWW\n.SS.\n")
    for grid in lake, pickle.loads(pickle.dumps(lake)):
        assert fewest.route(grid, (0, 0), (0, 3)).cost == 3
        assert fewest.route_costs(grid, [(0, 0, 0, 2), (1, 0, 0, 0), (1, 0, 1, 1)]) == [2, None, 1]
        assert fewest.field(grid, (0, 1)).distances.tolist() == [[1, 0, 1, 2], [-1] * 4]


def test_a_sparse_array_is_refused_by_name():
    sparse = pytest.importorskip("scipy.sparse")
    cells = np.ones((2, 3))
    for array in sparse.csr_array(cells), sparse.coo_matrix(cells), sparse.dok_array(cells):
        for call in (
            lambda given: fewest.field(given, (0, 0)),
            lambda given: fewest.field(cells, given),
            lambda given: fewest.field(cells, starts=given),
            lambda given: fewest.Grid(cells).like(given),
            lambda given: fewest.Rules.parse("param edges\nstate v: 0..2", edges=given),
        ):
            with pytest.raises(ValueError, match="a sparse array"):
                call(array)


def test_a_matrix_has_a_row_for_each_source():
    with pytest.warns(UserWarning, match="is a wall"):
        costs = fewest.matrix(
            [[1, 9, 0, 1]], [(0, 0), (0, 1), (0, 2)], [(0, 0), (0, 1)], costs=True
        )
    assert costs.tolist() == [[0, 9], [1, 0], [-1, -1]]
    assert fewest.matrix([".#."], [(0, 0), (0, 2)], spacing=2).tolist() == [
        [0, np.inf],
        [np.inf, 0],
    ]


def test_waypoints_exist_on_every_map():
    smooth = fewest.route(np.ones((4, 5)), (0, 0), (3, 4), smooth=True)
    assert smooth.cost == 5 and [point[:2] for point in smooth.waypoints] == [(0, 0), (4, 3)]
    assert fewest.route(np.ones((3, 2, 2)), (0, 1, 1), (2, 1, 1)).waypoints == [
        (0, 1, 1),
        (2, 1, 1),
    ]


def test_a_sparse_mask_is_the_same_in_either_order():
    mask = np.random.default_rng(0).random((19, 8, 31)) < 0.03
    assert (fewest.Grid(np.asfortranarray(mask)).free == mask).all()
