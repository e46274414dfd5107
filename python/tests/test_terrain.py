"""Cost rasters, against scikit-image, and GeoTIFF files, against rasterio."""

import gzip
import pickle

import fewest
import numpy as np
import pytest

rasterio = pytest.importorskip("rasterio")
PLACE = rasterio.Affine(30, 0, 500_000, 0, -20, 4_600_000)
LEAST = float(np.finfo(np.float32).min)


def write(path, values, transform=PLACE, crs="EPSG:32633", driver="GTiff", **options):
    values = values.reshape(-1, *values.shape[-2:])
    count, height, width = values.shape
    profile = {"count": count, "height": height, "width": width, "dtype": values.dtype}
    with rasterio.open(
        path, "w", driver, transform=transform, crs=crs, **profile, **options
    ) as out:
        out.write(values)
    return path


def prices(seed=0, shape=(37, 45)):
    values = np.random.default_rng(seed).integers(0, 100, shape)
    values[0, 0] = 1
    return values


@pytest.mark.parametrize("seed", range(6))
def test_gis_fields_equal_those_of_scikit_image(seed):
    graph = pytest.importorskip("skimage.graph")
    rng = np.random.default_rng(seed)
    values = rng.uniform(-1, 9, (40, 53)) * (rng.random((40, 53)) > 0.1 * seed)
    values[3, 4] = 1
    theirs = graph.MCP_Geometric(values, sampling=(20, 30)).find_costs([(3, 4)])[0]
    ours = fewest.field(values, (3, 4), gis=True, spacing=(20, 30), verify=True)
    np.testing.assert_allclose(ours.distances, theirs, rtol=1e-12)
    assert ours.path(ours.farthest)[0] == (3, 4)


def test_means_and_slopes_have_the_manual_s_values():
    options = {"costs": True, "moves": "octile", "pay": "mean", "spacing": (20, 30)}
    mean = fewest.field([[1, 2, 3], [4, 5, 6]], (0, 0), **options)
    np.testing.assert_allclose(mean, [[0, 45, 120], [50, 108.1665, 189.2221]], atol=1e-4)
    hill = {"elevation": [[0, 3, 13]], "spacing": 30}
    np.testing.assert_allclose(fewest.field([[1] * 3], (0, 0), **hill), [[0, 39.6, 121.2]])
    np.testing.assert_allclose(fewest.field([[1] * 3], (0, 2), **hill), [[57.1986, 41.598, 0]])
    assert fewest.field([[1] * 3], to=(0, 0), **hill)[0, 2] == pytest.approx(57.1986)
    gap = np.ma.array([[0, -3, 1]], mask=[[0, 0, 1]])
    assert fewest.field([[1] * 3], (0, 0), elevation=gap, spacing=30).reached == 2


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"])
@pytest.mark.parametrize("compress", ["none", "lzw", "deflate", "packbits", "zstd"])
def test_every_kind_of_geotiff_gives_its_cells(tmp_path, dtype, compress):
    values = prices().astype(dtype)
    predictors = [1, 2, 3][: 2 + (dtype[0] == "f")] if compress not in ("none", "packbits") else [1]
    tiles = {"tiled": True, "blockxsize": 16, "blockysize": 32}
    for predictor in predictors:
        for layout in {"blockysize": 5}, {**tiles, "bigtiff": "yes"}, {"endianness": "big"}:
            options = {"compress": compress, "predictor": predictor, "nodata": 7, **layout}
            grid = fewest.Grid.load(write(tmp_path / "a.tif", values, **options), gis=True)
            expected = np.where(values == 7, np.nan, values)
            np.testing.assert_array_equal(grid.prices, expected, err_msg=str(options))
            assert grid.transform == tuple(PLACE)[:6]


def test_nodata_of_the_whole_tiff_is_a_barrier(tmp_path):
    path = write(tmp_path / "a.tif", np.array([[1, 3, 1]], "u1"))
    with rasterio.open(path, "r+") as raster:
        raster.update_tags(NODATA_VALUES="3")
    with rasterio.open(path) as raster:
        assert raster.read_masks(1).tolist() == [[255, 0, 255]]
    assert fewest.Grid.load(path, gis=True).free.tolist() == [[True, False, True]]


def test_overviews_palettes_masks_and_gaps_are_understood(tmp_path):
    values = prices().astype("u1")
    path = write(tmp_path / "a.tif", values)
    with rasterio.open(path, "r+") as raster:
        raster.write_colormap(1, {value: (value, 0, 0) for value in range(100)})
        raster.build_overviews([2, 4])
    packed = tmp_path / "a.tif.gz"
    packed.write_bytes(gzip.compress(path.read_bytes()))
    for name in path, packed:
        assert np.array_equal(fewest.Grid.load(name, costs=True).prices, values)

    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True),
        rasterio.open(write(path, values), "r+") as out,
    ):
        out.write_mask(values != 9)
    assert np.array_equal(fewest.Grid.load(path, gis=True).free, values != 9)

    values[:16, :16] = 255
    write(path, values, nodata=255, tiled=True, blockxsize=16, blockysize=16, sparse_ok=True)
    assert np.array_equal(fewest.Grid.load(path, gis=True).free, values != 255)
    write(path, values % 2, nbits=1)
    assert np.array_equal(fewest.Grid.load(path).free, values % 2)


@pytest.mark.parametrize("nodata", [np.nan, LEAST, -9999.0])
@pytest.mark.parametrize("extension", ["tif", "asc"])
def test_results_lie_where_their_map_does(tmp_path, nodata, extension):
    values = np.where(prices() < 10, nodata, prices()).astype("f4")
    values[0, 0] = 1
    path = write(tmp_path / "cost.tif", values, nodata=nodata)
    with rasterio.open(path, "r+") as raster:
        raster.update_tags(AREA_OR_POINT="Point")
    grid = pickle.loads(pickle.dumps(fewest.Grid.load(path, gis=True)))
    field = fewest.field(grid, "500015m,4599990m")
    field.save(tmp_path / f"out.{extension}")
    field.save_nearest(tmp_path / f"zones.{extension}")
    for name, expected in ("out", field.distances), ("zones", field.nearest):
        with rasterio.open(tmp_path / f"{name}.{extension}") as out:
            assert (out.transform, out.crs.to_epsg()) == (PLACE, 32633)
            if extension == "tif" or not np.isnan(nodata):
                np.testing.assert_equal(out.nodata, nodata)
            found = out.read(1, masked=True)
        assert np.array_equal(found.mask, np.isinf(field.distances))
        np.testing.assert_allclose(found.compressed(), expected[~found.mask], rtol=1e-6)


def test_a_place_comes_from_any_format_and_goes_to_any(tmp_path):
    values = prices().astype("i4") + 1
    square = rasterio.Affine(30, 0, 500_000, 0, -30, 4_600_000)
    crs = rasterio.CRS.from_epsg(32633)
    grids = [
        fewest.Grid.load(write(tmp_path / "a.asc", values, square, driver="AAIGrid"), gis=True),
        fewest.Grid(values, gis=True, transform=square, crs=crs),
        fewest.Grid(values, gis=True, spacing=30, origin=(500_000, 4_598_890), crs="EPSG:32633"),
    ]
    for grid in [*grids, grids[0].like(values * 1)]:
        assert grid.cell("500030m,4599970m") == (1, 1)
        route = fewest.route(grid, (0, 0), (3, 3))
        assert route.positions[0] == route.waypoints[0][:2] == (500_015, 4_599_985)
        assert route.metres == pytest.approx(np.hypot(*np.diff(route.positions, axis=0).T).sum())
        fewest.field(grid, (0, 0)).save(tmp_path / "out.tif")
        with rasterio.open(tmp_path / "out.tif") as out:
            assert (out.transform, out.crs.to_epsg()) == (square, 32633)


def test_labels_allocate_and_a_corridor_holds_the_best_route(tmp_path):
    labels = np.zeros((37, 45), "i2")
    labels[0, 0], labels[30, 30:33] = 41, 7
    grid = fewest.Grid.load(write(tmp_path / "cost.tif", prices()), gis=True)
    zones = fewest.field(grid, labels=labels)
    assert np.array_equal(zones.nearest == 41, fewest.field(grid, labels != 0).nearest == 0)
    assert np.array_equal(
        fewest.field(grid, write(tmp_path / "l.tif", labels)).nearest, zones.nearest
    )
    corridor = fewest.field(grid, (0, 0), to=(30, 30), corridor=True)
    route = fewest.route(grid, (0, 0), (30, 30))
    assert [corridor[cell] for cell in route.path] == pytest.approx([route.cost] * len(route.path))
    assert corridor.distances.min() == pytest.approx(route.cost)


def test_named_prices_and_free_values():
    rows = ["S~T", "#.="]
    grid = fewest.Grid(rows, prices={"~": 3, "#": 0, "=": 0.5})
    assert grid.prices.tolist() == [[1, 3, 1], [0, 1, 0.5]] and grid.free.all()
    assert pickle.loads(pickle.dumps(grid)).free.all() and grid.like(grid.prices).free.all()
    assert fewest.Grid(["S~T"], wall=["~", "T"]).free.tolist() == [[True, False, False]]
    assert fewest.Grid(rows, free=".~").free.tolist() == [[True, True, False], [False, True, False]]
    tiled = np.array([[-1, 0, 41]])
    assert fewest.Grid(tiled, free=-1).free.tolist() == [[True, False, False]]
    assert fewest.Grid(tiled, free=[-1], prices={41: 5}).prices.tolist() == [[1, 0, 5]]


def test_large_starting_values_stay_exact(tmp_path):
    large = 2**53 + 1
    np.save(tmp_path / "starts.npy", np.asfortranarray([[large + 8, large], [large + 8] * 2]))
    for starts in (
        [[np.inf, large], [np.inf] * 2],
        np.load(tmp_path / "starts.npy"),
        tmp_path / "starts.npy",
    ):
        field = fewest.field(np.ones((2, 2)), starts=starts)
        assert field.distances.tolist() == [[large + 1, large], [large + 2, large + 1]]


def test_a_fraction_needs_its_unit_on_a_map_with_a_scale():
    cells = np.ones((9, 9))
    grid = fewest.Grid(cells, spacing=0.05)
    for call in [
        lambda: fewest.Grid(cells, spacing=0.05, radius=0.9),
        lambda: fewest.field(grid, (4, 4), inflate=0.9),
        lambda: fewest.drive(grid, (4, 4, "E"), (4, 5), footprint=(0.9, 0.8)),
    ]:
        with pytest.raises(ValueError, match=r"`0\.9m` or `0\.9cells`"):
            call()
    assert fewest.Grid(cells, spacing=0.05, radius="1.5cells").free.all()


def test_rasters_that_cannot_be_used_say_what_to_do(tmp_path):
    values = prices().astype("f4")
    cost = fewest.Grid.load(write(tmp_path / "cost.tif", values), gis=True)

    def field(values, *arguments, **options):
        grid = fewest.Grid.load(write(tmp_path / "a.tif", values, *arguments, **options), gis=True)
        return fewest.field(grid, (0, 0))

    shifted = write(
        tmp_path / "dem.tif", values, rasterio.Affine(30, 0, 500_015, 0, -20, 4_600_000)
    )
    for call, message in [
        (lambda: field(values, rasterio.Affine(1, 0, 15, 0, -1, 99), "EPSG:4326"), "beyond a pole"),
        (lambda: field(values, rasterio.Affine(30, 5, 0, 5, -30, 0)), "rotated"),
        (lambda: field(np.stack([values] * 2)), "2 bands"),
        (lambda: fewest.field(cost, (0, 0), elevation=shifted), "not aligned"),
        (lambda: fewest.field(cost, (0, 0), elevation=values.T), "45×37"),
        (lambda: fewest.field(cost, labels=np.full(cost.shape, 2**53 + 1)), "rounded"),
        (lambda: fewest.Grid(values, transform=PLACE.to_gdal()), "from_gdal"),
        (lambda: fewest.field(cost, (0, 0), elevation=values, walk=(0.1, 6, 2, -1)), "negative"),
        (lambda: fewest.field(cost, "499999m,4599990m"), "x runs from 500000m"),
        (lambda: fewest.field(cost, (500_015, 4_599_990)), "coordinates"),
        (lambda: fewest.field(values, (0, 0), spacing="file"), "how large"),
        (lambda: fewest.field(fewest.Grid(values, costs=True), (0, 0), gis=True), "read without"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
