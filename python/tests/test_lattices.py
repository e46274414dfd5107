"""Hexes, tori, custom moves and volumes, against tcod and dijkstra3d."""

import pickle

import fewest
import numpy as np
import pytest

KNIGHT = [(r, c) for r in (-2, -1, 1, 2) for c in (-2, -1, 1, 2) if abs(r) != abs(c)]
AXIAL = [(0, 1), (0, -1), (1, 0), (-1, 0), (-1, 1), (1, -1)]


def prices(seed, shape, least=0):
    values = np.random.default_rng(seed).integers(least, 10, shape)
    values.flat[0] = 1
    return values


@pytest.mark.parametrize(
    ("options", "lengths"),
    [
        ({"moves": "knight"}, dict.fromkeys(KNIGHT, 1)),
        ({"moves": "hex", "layout": "axial"}, dict.fromkeys(AXIAL, 1)),
        ({"moves": KNIGHT[3:]}, dict.fromkeys(KNIGHT[3:], 1)),
        ({"moves": {(0, 1): 2, (1, -1): 3, (2, 0): 7}}, {(0, 1): 2, (1, -1): 3, (2, 0): 7}),
    ],
)
def test_fields_equal_those_of_tcod_s_edge_map(options, lengths):
    path = pytest.importorskip("tcod.path")
    edges = np.zeros((5, 5), int)
    for (down, right), length in lengths.items():
        edges[2 + down, 2 + right] = length
    for seed in range(5):
        values = prices(seed, (17, 23))
        theirs = path.maxarray(values.shape, dtype=np.int32)
        theirs[0, 0] = 0
        theirs = path.dijkstra2d(theirs, values, edge_map=edges, out=theirs)
        corners = "no" if isinstance(options["moves"], str) else "both"
        ours = fewest.field(values, (0, 0), costs=True, cut_corners=corners, verify=True, **options)
        assert np.array_equal(np.where(theirs == 2**31 - 1, -1, theirs), ours.distances)


@pytest.mark.parametrize("moves", [6, 18, 26])
def test_volumes_equal_those_of_dijkstra3d(moves):
    dijkstra3d = pytest.importorskip("dijkstra3d")
    values = prices(moves, (7, 9, 11), least=1)
    ours = fewest.field(values, (1, 2, 3), costs=True, moves=moves, cut_corners="both")
    theirs = dijkstra3d.distance_field(values, (1, 2, 3), connectivity=moves)
    assert np.array_equal(theirs, ours.distances)

    mask = prices(moves, (7, 9, 11)) > 2
    mask[0, 0, 0] = True
    ours = fewest.field(mask, (0, 0, 0), moves=26, cut_corners="both", spacing=(4, 2, 1.5))
    theirs = dijkstra3d.euclidean_distance_field(mask, (0, 0, 0), anisotropy=(4, 2, 1.5))
    np.testing.assert_allclose(theirs[mask], ours.distances[mask], rtol=1e-5)


def test_a_volume_is_the_same_in_any_order_of_memory(tmp_path):
    values = prices(0, (4, 5, 6))
    expected = fewest.field(values, (0, 0, 0), costs=True, moves=18).distances
    wide = np.repeat(values, 2, axis=1)
    turned = np.ascontiguousarray(values.transpose(2, 0, 1)).transpose(1, 2, 0)
    for twin in np.asfortranarray(values), wide[:, ::2], turned, values.tolist():
        np.save(tmp_path / "v.npy", twin)
        for grid in fewest.Grid(twin, costs=True), fewest.Grid.load(tmp_path / "v.npy", costs=True):
            assert np.array_equal(fewest.field(grid, (0, 0, 0), moves=18), expected)


def test_cells_of_a_volume_have_three_parts(tmp_path):
    grid = pickle.loads(pickle.dumps(fewest.Grid(np.ones((2, 3, 4)), spacing=(2, 1, 1))))
    field = fewest.field(grid, {(0, 0, 0): 1, (1, 2, 3): 0})
    assert (field.sources, field[0, 0, 1], field.max) == ([(0, 0, 0), (1, 2, 3)], 2, 3)
    assert field[field.farthest] == 3
    assert (field.direction((0, 2, 3)), field.directions.shape) == ((1, 0, 0), (2, 3, 4, 3))
    assert field.paths([(0, 2, 3)])[0].tolist() == [[1, 2, 3], [0, 2, 3]]
    assert fewest.field(grid, field.distances == 3).sources[0] == field.farthest
    route = fewest.route(grid, (0, 0, 0), (1, 0, 1), moves=26, spacing="file")
    assert (route.path, route.cost) == ([(0, 0, 0), (1, 0, 1)], pytest.approx(5**0.5))
    assert fewest.route_costs(grid, [(0, 0, 0, 1, 2, 3)]) == [6]
    field.save(tmp_path / "f.tif")
    assert np.array_equal(fewest.Grid.load(tmp_path / "f.tif", costs=True).prices, field.distances)
    assert field._repr_png_()[1:4] == route._repr_png_()[1:4] == b"PNG"


def test_a_thin_array_in_a_file_is_flat_until_its_moves_say_otherwise(tmp_path):
    np.save(tmp_path / "thin.npy", np.ones((3, 1, 4)))
    grid = fewest.Grid.load(tmp_path / "thin.npy")
    with pytest.warns(UserWarning, match="head start"):
        assert fewest.field(grid, (0, 0, 1)).distances.shape == (3, 4)
    assert fewest.field(grid, (0, 0, 1), moves=6).distances.shape == (3, 1, 4)
    assert fewest.Grid(np.ones((3, 1, 4))).shape == (3, 1, 4)


def test_the_radius_and_the_steps_cross_a_seam():
    grid = pickle.loads(pickle.dumps(fewest.Grid(["#.....", "......"], radius=1)))
    assert fewest.field(grid, (0, 3)).distances[0].tolist() == [-1, -1, 1, 0, 1, 2]
    assert fewest.field(grid, (0, 3), wrap="x").distances[0].tolist() == [-1, -1, 1, 0, 1, -1]
    flow = fewest.field(np.ones((1, 5)), to=(0, 4), wrap="x")
    assert (flow.direction((0, 0)), flow.path((0, 0))) == ((0, -1), [(0, 0), (0, 4)])
    far = fewest.field(np.ones((1, 400)), to=(0, 300), moves=[(0, 300)])
    assert far.directions[0, 0].tolist() == [0, 300]


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((3, 4), {"moves": "hex", "wrap": "y"}, "even count of rows"),
        ((3, 4), {"layout": "odd-q"}, 'needs `moves="hex"`'),
        ((3, 4), {"moves": "hex", "spacing": (1, 2)}, "one spacing"),
        ((3, 4), {"moves": "knight", "cut_corners": "one"}, "no corner rule"),
        ((3, 4), {"moves": [(0, 0)]}, "another cell"),
        ((3, 4), {"moves": [(0, 1, 2)]}, "3 parts"),
        ((3, 4), {"moves": {(0, 1): -1}}, "not a move"),
        ((3, 4), {"moves": [(0.5, 1)]}, "not a move"),
        ((3, 4), {"spacing": (1, 2, 3)}, "2 axes"),
        ((3, 4), {"spacing": 0}, "above 0"),
        ((2, 3, 4), {"moves": 8}, "for flat maps"),
        ((2, 3, 4), {"moves": 26, "cut_corners": "one"}, "for flat maps"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(shape, options, message):
    cell = (0,) * len(shape)
    with pytest.raises(ValueError, match=message):
        fewest.field(np.ones(shape), cell, **options)
    with pytest.raises(ValueError, match=message):
        fewest.route(np.ones(shape), cell, cell, **options)


def test_a_volume_past_the_limit_takes_no_memory():
    with pytest.raises(ValueError, match="over the limit"):
        fewest.Grid(np.broadcast_to(1, (2000, 2000, 2000)))
    with pytest.raises(TypeError, match="warp"):
        fewest.field([[1]], (0, 0), warp="x")
