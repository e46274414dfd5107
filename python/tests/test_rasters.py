"""Reference systems, units and side files, against GDAL's and PROJ's reading of the same files."""

import json
import pickle
from pathlib import Path

import fewest
import numpy as np
import pytest
from command import run

rasterio = pytest.importorskip("rasterio")
pyproj = pytest.importorskip("pyproj")
pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

Affine = rasterio.Affine
UTM = Affine(10, 0, 500_000, 0, -10, 4_600_000)
GROUND = pyproj.Geod(ellps="WGS84")
ONES = np.ones((4, 5), "uint8")
BARRIER = np.tile(np.array([1, 1, 7, 1, 1], "uint8"), (4, 1))

# Each system comes with a longitude and a latitude that it suits.
PLANES = [
    ("EPSG:32633", 15.2, 45),
    ("EPSG:32756", 151, -33),
    ("EPSG:2263", -73.5, 40.8),
    ("EPSG:2222", -110, 33),
    ("EPSG:9748", -85.8, 32),
    ("EPSG:2263+5703", -73.5, 40.8),
    ("EPSG:26918+6360", -75, 41),
    ("EPSG:7415", 5, 52),
    ("EPSG:27700", -1, 53),
    ("EPSG:2056", 8, 47),
    ("EPSG:2100", 24, 38),
    ("EPSG:2039", 35, 32),
    ("EPSG:2154", 2, 47),
    ("EPSG:27572", 2, 47),
    ("EPSG:31467", 9, 50),
    ("EPSG:2314", -61.3, 10.5),
    ("EPSG:3035", 10, 50),
    ("EPSG:5070", -100, 40),
    ("EPSG:3413", -40, 75),
    ("EPSG:3031", 100, -80),
    ("ESRI:102003", -100, 40),
    ("+proj=aea +lat_1=29.5 +lat_2=45.5 +lat_0=23 +lon_0=-96 +datum=WGS84", -90, 39),
    ("+proj=tmerc +lon_0=15 +x_0=1000 +k=0.999 +ellps=GRS80 +units=yd", 16, 40),
    ("+proj=tmerc +lon_0=9 +ellps=bessel +towgs84=598,74,418 +to_meter=0.2", 9.5, 50),
    ("+proj=lcc +lat_1=33 +lat_2=45 +lat_0=39 +lon_0=-96 +y_0=9e5 +datum=NAD83 +units=ft", -95, 40),
    ("+proj=lcc +lat_1=20 +lat_0=20 +lon_0=80 +k_0=0.998 +datum=WGS84 +units=km", 81, 21),
    ("+proj=laea +lat_0=-30 +lon_0=20 +datum=WGS84", 22, -31),
    ("+proj=aeqd +lat_0=60 +lon_0=5 +datum=WGS84", 6, 61),
    ("+proj=stere +lat_0=-90 +lat_ts=-70 +lon_0=30 +datum=WGS84", 50, -75),
    ("+proj=sterea +lat_0=46 +lon_0=25 +k=0.99975 +datum=WGS84", 24, 45),
    ("+proj=omerc +lat_0=4 +lonc=102 +alpha=323 +gamma=323 +k=0.9998 +datum=WGS84", 102, 5),
    ("+proj=utm +zone=18 +datum=WGS84 +units=us-ft", -75, 41),
    ("+proj=sinu +R=6371007.181", 2, 3),
]
BY_ROW = [
    ("EPSG:4326", 15, 45),
    ("EPSG:4326", -70, -55),
    ("EPSG:4326", 100, 88),
    ("EPSG:4269", -100, 40),
    ("EPSG:5498", -100, 40),
    ("EPSG:4979", 30, 1),
    ("EPSG:4277", -1, 53),
    ("+proj=longlat +ellps=GRS80", 20, -20),
    ("EPSG:3857", 10, 60),
    ("EPSG:3857", -60, -40),
    ("EPSG:3395", 10, 70),
    ("+proj=merc +lat_ts=41 +lon_0=50 +datum=WGS84 +units=ft", 52, 30),
]
FORMS = ["tif", "tif 1.1", "aux.xml", "tfw", "WKT1_ESRI", "WKT1_GDAL", "WKT2_2019", "array"]


def write(path, values=ONES, transform=UTM, crs="EPSG:32633", driver="GTiff", band=None, **options):
    values = values.reshape(-1, *values.shape[-2:])
    count, height, width = values.shape
    profile = {"count": count, "height": height, "width": width, "dtype": values.dtype, **options}
    with rasterio.open(path, "w", driver, transform=transform, crs=crs, **profile) as out:
        out.write(values)
        for name, value in (band or {}).items():
            setattr(out, name, [value])
    return path


def placed(folder, form, system, longitude, latitude, side):
    """A map whose first cell's centre is there, with its transform and its horizontal system."""
    crs = pyproj.CRS(system)
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(longitude, latitude)
    transform = Affine(side, 0, x - side / 2, 0, -side, y + side / 2)
    if form == "array":
        return fewest.Grid(ONES, gis=True, transform=transform, crs=crs), transform, crs.to_2d()
    if form == "WKT1_ESRI" and crs.is_bound:
        pytest.skip("ESRI's WKT cannot hold a datum shift")
    if form.startswith("WKT"):
        path = write(folder / "a.asc", ONES, transform, None, "AAIGrid")
        try:
            (folder / "a.prj").write_text(crs.to_wkt(form, pretty=form == "WKT2_2019"))
        except pyproj.exceptions.CRSError:
            pytest.skip(f"{form} cannot hold {system}")
    elif form == "tfw":
        path = write(folder / "a.tif", ONES, transform, None, profile="baseline", tfw=True)
        (folder / "a.tif.aux.xml").unlink(missing_ok=True)
        (folder / "a.PRJ").write_text(crs.to_wkt())
    else:
        options = {"aux.xml": {"profile": "baseline"}, "tif 1.1": {"geotiff_version": "1.1"}}
        path = write(folder / "a.tif", ONES, transform, system, **options.get(form, {}))
    return fewest.Grid.load(path, gis=True), transform, crs.to_2d()


def check_outputs(folder, grid, transform, crs):
    """GDAL finds a field, and a route, where PROJ puts the map."""
    to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
    grid = pickle.loads(pickle.dumps(grid))
    assert grid.transform == pytest.approx(tuple(transform)[:6])
    ends = np.array([to_degrees(*rasterio.transform.xy(transform, 0, col)) for col in (0, 4)])

    field = fewest.field(grid, (0, 0))
    for name in "out.tif", "out.asc":
        field.save(folder / name)
        again = fewest.Grid.load(folder / name, gis=True).like(ONES)
        np.testing.assert_allclose(fewest.field(again, (0, 0)), field, rtol=1e-6)
    with rasterio.open(folder / "out.tif") as out:
        theirs = pyproj.Transformer.from_crs(out.crs.to_wkt(), 4326, always_xy=True)
        assert GROUND.inv(*theirs.transform(*out.xy(0, 0)), *ends[0])[2] < 5

    pyogrio = pytest.importorskip("pyogrio.raw")
    fewest.route(grid, (0, 0), (0, 4), moves=4).save(folder / "way.geojson")
    meta, _, (line,), _ = pyogrio.read(folder / "way.geojson")
    points = np.frombuffer(line[9:], "<f8").reshape(-1, 2)
    assert meta["crs"] == "EPSG:4326"
    # Two published shifts between a pair of datums differ by a few metres.
    assert max(GROUND.inv(*points[[0, -1]].T, *ends.T)[2]) < 10


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("system", "longitude", "latitude"), PLANES)
def test_a_projection_keeps_its_own_unit(tmp_path, form, system, longitude, latitude):
    grid, transform, crs = placed(tmp_path, form, system, longitude, latitude, 10)
    side = 10 * crs.axis_info[0].unit_conversion_factor
    field = fewest.field(grid, (0, 0))
    assert (field[0, 1], field[1, 0]) == pytest.approx((side, side), rel=1e-9)
    check_outputs(tmp_path, grid, transform, crs)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("system", "longitude", "latitude"), BY_ROW)
def test_degrees_and_mercator_are_measured_on_the_ground(
    tmp_path, form, system, longitude, latitude
):
    side = 0.25 if pyproj.CRS(system).is_geographic else 30_000
    grid, transform, crs = placed(tmp_path, form, system, longitude, latitude, side)
    to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
    for start, goal in ((0, 0), (0, 4)), ((3, 4), (3, 0)), ((0, 1), (3, 1)), ((3, 0), (0, 4)):
        route = fewest.route(grid, start, goal)
        ground = GROUND.line_length(*to_degrees(*np.transpose(route.positions)))
        assert (route.cost, route.metres) == pytest.approx((ground, ground), rel=1e-3)
        assert fewest.field(grid, start, verify=True)[goal] == pytest.approx(route.cost)
    check_outputs(tmp_path, grid, transform, crs)


def test_a_global_raster_has_poles_and_an_antimeridian(tmp_path):
    globe = Affine(1, 0, -0.5, 0, -1, 90.5)
    grid = fewest.Grid(np.ones((181, 360)), gis=True, transform=globe, crs="EPSG:4326")
    field = fewest.field(grid, "0deg,90deg", wrap="x", verify=True)
    assert field["-120deg,-90deg"] == pytest.approx(GROUND.inv(0, 90, 0, -90)[2], rel=1e-3)
    fewest.route(grid, "178deg,0deg", "-178°,0°").save(tmp_path / "way.geojson")
    lines = json.loads((tmp_path / "way.geojson").read_text())["features"][0]["geometry"]
    ends = [(line[0], line[-1]) for line in lines["coordinates"]]
    assert ends == [([178, 0], [180, 0]), ([-180, 0], [-178, 0])]
    with pytest.raises(ValueError, match="differ in size"):
        fewest.field(grid, (0, 0), snap="100m")


@pytest.mark.parametrize(
    ("system", "longitude", "latitude", "zone"),
    [
        ("EPSG:3413", -40, 50, "EPSG:32624"),
        ("EPSG:6933", 20, -60, "EPSG:32734"),
        ("EPSG:4087", 100, 40, "EPSG:32647"),
        ("EPSG:32633", 50, 10, "EPSG:32639"),
        ("ESRI:54009", -100, 50, "EPSG:32614"),
        ("+proj=sinu +R=6371007.181", 130, -25, "EPSG:32752"),
    ],
)
def test_a_distorted_projection_names_its_utm_zone(tmp_path, system, longitude, latitude, zone):
    grid, _, _ = placed(tmp_path, "tif", system, longitude, latitude, 10)
    with pytest.raises(ValueError, match=f"(?s)scale is off.*{zone}.*spacing"):
        fewest.field(grid, (0, 0))
    assert fewest.route(grid, (0, 0), (0, 4), spacing=7).metres == 28


@pytest.mark.parametrize(
    "prj",
    [
        "",
        "not a reference system",
        'PROJCS["no unit"]',
        "Projection UTM\nZone 18\nUnits CUBITS\n",
        "Projection MERCATOR\nUnits METERS\n",
        pyproj.CRS("ESRI:54029").to_wkt(),
        "EPSG:65000",
        "A[" * 100_000,
    ],
    ids=lambda prj: prj[:20],
)
def test_an_unknown_unit_is_never_taken_for_metres(tmp_path, prj):
    path = write(tmp_path / "a.asc", crs=None, driver="AAIGrid")
    (tmp_path / "a.prj").write_text(prj)
    grid = pickle.loads(pickle.dumps(fewest.Grid.load(path, gis=True)))
    with pytest.raises(ValueError, match="spacing"):
        fewest.field(grid, (0, 0))
    route = fewest.route(grid, (0, 0), (0, 1), spacing=3)
    assert route.cost == 3
    with pytest.raises(ValueError, match=r"\.csv"):
        route.save(tmp_path / "way.geojson")


@pytest.mark.parametrize("side", [1 / 3600, 0.005, 2.5 / 60])
def test_degrees_without_a_system_are_not_taken_for_metres(tmp_path, side):
    path = write(tmp_path / "a.tif", transform=Affine(side, 0, 15, 0, -side, 45), crs=None)
    with pytest.raises(ValueError, match=r"(?s)look like degrees.*spacing"):
        fewest.field(fewest.Grid.load(path, gis=True), (0, 0))


@pytest.mark.parametrize(
    "prj",
    [
        "Projection UTM\nZone 18\nDatum NAD83\nUnits METERS\nZunits NO\nParameters\n",
        "Projection UTM\nZone 18\nDatum WGS84\nUnits FEET\nParameters\n",
        "Projection STATEPLANE\nFipszone 3104\nDatum NAD83\nUnits FEET\nParameters\n",
    ],
)
def test_arcinfo_s_keywords_give_gdal_s_unit(tmp_path, prj):
    path = write(tmp_path / "a.asc", crs=None, driver="AAIGrid")
    (tmp_path / "a.prj").write_text(prj)
    with rasterio.open(path) as raster:
        side = 10 * raster.crs.linear_units_factor[1]
    assert fewest.field(fewest.Grid.load(path, gis=True), (0, 0))[0, 1] == pytest.approx(side)


def test_a_position_is_in_the_raster_s_unit_or_in_metres(tmp_path):
    feet = fewest.Grid(ONES, transform=Affine(10, 0, 1e6, 0, -10, 2e5), crs="EPSG:2263")
    for position in "1000025ft,199985ft", "1000025m,199985m", "304808.2m,60955.5m":
        assert feet.cell(position) == (1, 2)
    with pytest.raises(ValueError, match="x runs from 1000000ft"):
        feet.cell("1ft,1ft")
    with pytest.raises(ValueError, match="1000005ft,199995ft"):
        feet.cell("15deg,45deg")
    near = fewest.Grid(ONES, transform=Affine(10, 0, 0, 0, -10, 40), crs="EPSG:2263")
    with pytest.raises(ValueError, match="may be in metres"):
        near.cell("5m,5m")
    (tmp_path / "ends.csv").write_text("y,x\n199985ft,1000025ft\n")
    (tmp_path / "ends.txt").write_text("1000025ft,199985ft\n1000005ft,199995ft\n")
    for name in "ends.csv", "ends.txt":
        assert fewest.field(feet, tmp_path / name)[1, 2] == 0


@pytest.mark.parametrize("profile", ["GDALGeoTIFF", "baseline"])
@pytest.mark.parametrize(
    ("crs", "band", "metres"),
    [
        ("EPSG:32633", {}, 1),
        ("EPSG:32633+8228", {}, 0.3048),
        ("EPSG:32633+6360", {}, 1200 / 3937),
        ("EPSG:32633+5715", {}, -1),
        ("EPSG:32633+5703", {"scales": 0.25, "offsets": -3}, 1),
        ("EPSG:32633+8228", {"scales": 2}, 0.3048),
        ("EPSG:32633", {"scales": 0.1, "offsets": 100}, 1),
        ("EPSG:32633", {"units": "ft"}, 0.3048),
        ("EPSG:32633", {"units": "US survey foot"}, 1200 / 3937),
        ("EPSG:32633", {"units": "Centimeters", "scales": 3}, 0.01),
    ],
)
def test_heights_are_scaled_and_in_metres(tmp_path, profile, crs, band, metres):
    stored = np.random.default_rng(0).integers(-9, 9, ONES.shape, "int16")
    dem = write(tmp_path / "dem.tif", stored, crs=crs, band=band, profile=profile)
    with rasterio.open(dem) as raster:
        heights = (raster.read(1) * raster.scales[0] + raster.offsets[0]) * metres
    grid = fewest.Grid.load(write(tmp_path / "cost.tif"), gis=True)
    expected = fewest.field(grid, (0, 0), elevation=heights)
    np.testing.assert_allclose(fewest.field(grid, (0, 0), elevation=dem), expected)


def test_heights_in_an_unknown_unit_or_another_system_are_refused(tmp_path):
    grid = fewest.Grid.load(write(tmp_path / "cost.tif"), gis=True)
    for options, message in [
        ({"band": {"units": "cubit"}}, "`cubit`"),
        ({"crs": "EPSG:32634"}, "not aligned"),
        ({"crs": "+proj=tmerc +lon_0=16 +x_0=500000 +datum=WGS84"}, "not aligned"),
    ]:
        with pytest.raises(ValueError, match=message):
            fewest.field(grid, (0, 0), elevation=write(tmp_path / "dem.tif", **options))
    fewest.field(grid, (0, 0), elevation=write(tmp_path / "dem.asc", driver="AAIGrid"))


@pytest.mark.filterwarnings("ignore:the map has many")
def test_a_map_that_is_its_own_dem_holds_only_heights(tmp_path):
    dem = np.tile(np.array([2, 1, 0, -1, 2], "int16"), (4, 1))
    path = write(tmp_path / "dem.tif", dem)
    expected = fewest.field(ONES, (0, 0), elevation=dem, spacing=10)
    for grid, heights in [
        (dem, dem),
        (fewest.Grid(dem, costs=True), dem),
        (fewest.Grid.load(path), path),
    ]:
        field = fewest.field(grid, (0, 0), elevation=heights, spacing=10)
        np.testing.assert_allclose(pickle.loads(pickle.dumps(field)), expected)
    for sea in 0, -1:
        field = fewest.field(fewest.Grid.load(path, wall=sea), (0, 0), elevation=path, spacing=10)
        assert np.isinf(pickle.loads(pickle.dumps(field))[:, 2 - sea :]).all()
        assert field[0, 1 - sea] == expected[0, 1 - sea]


def with_mask(path, is_internal, driver="GTiff"):
    write(path, BARRIER, driver=driver)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=is_internal), rasterio.open(path, "r+") as out:
        out.write_mask(BARRIER != 7)
    return path


def with_aux_xml(path, band, driver="GTiff", **options):
    write(path, BARRIER, driver=driver, **options)
    xml = f'<PAMDataset><PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>'
    path.with_name(path.name + ".aux.xml").write_text(xml)
    return path


def with_alpha(path, interleave):
    bands = np.stack([BARRIER, (BARRIER != 7) * np.uint8(255)])
    return write(path, bands, alpha="yes", interleave=interleave)


def with_rounded_no_data(path, value, written):
    """rasterio would write the NODATA in full, so a stand-in as long is replaced."""
    write(path, np.where(BARRIER == 7, value, 1).astype("float32"), nodata=1234567890123456)
    with rasterio.open(path) as raster:
        stand_in = f"{raster.nodata:.0f}".encode()
    path.write_bytes(path.read_bytes().replace(stand_in, written.ljust(len(stand_in), b"\0")))
    return path


RASTERS = {
    "internal mask": lambda path: with_mask(path, True),
    "external mask": lambda path: with_mask(path, False),
    "alpha by pixel": lambda path: with_alpha(path, "pixel"),
    "alpha by band": lambda path: with_alpha(path, "band"),
    "NODATA beside": lambda path: with_aux_xml(path, "<NoDataValue>7.0E+00</NoDataValue>"),
    "NODATA overridden": lambda path: with_aux_xml(path, "<NoDataValue>7</NoDataValue>", nodata=1),
    "scale beside": lambda path: with_aux_xml(path, "<Offset>2</Offset><Scale>0.5</Scale>"),
    "scale beside a grid": lambda path: with_aux_xml(path, "<Scale>3</Scale>", "AAIGrid"),
    "scale and NODATA": lambda path: write(path, BARRIER, band={"scales": 7}, nodata=7),
    "offset": lambda path: write(path, -BARRIER.astype("int16"), band={"offsets": 100}),
    "rounded greatest": lambda path: with_rounded_no_data(path, 3.4028234e38, b"3.40282e+38"),
    "rounded NODATA": lambda path: with_rounded_no_data(path, 9.96921e36, b"9.969212e+36"),
    "float16": lambda path: write(path, BARRIER / np.float32(4), nbits=16, nodata=1.75),
    "south up": lambda path: write(path, BARRIER, Affine(10, 0, 500_000, 0, 10, 4_600_000)),
    "world file": lambda path: write(path, BARRIER, crs=None, profile="baseline", tfw=True),
    "image": lambda path: write(path, BARRIER, driver="PNG"),
}


@pytest.mark.parametrize("kind", RASTERS)
def test_values_masks_and_places_are_gdal_s(tmp_path, kind):
    path = RASTERS[kind](tmp_path / "a.tif")
    grid = fewest.Grid.load(path, gis=True)
    with rasterio.open(path) as raster:
        values = raster.read(1, masked=True).astype(float) * raster.scales[0] + raster.offsets[0]
        assert grid.position((3, 4)) == raster.xy(3, 4)
    np.testing.assert_array_equal(grid.prices, values.filled(np.nan))


def test_pixels_that_are_points_lie_where_gdal_puts_them(tmp_path):
    with rasterio.open(write(tmp_path / "a.tif"), "r+") as raster:
        raster.update_tags(AREA_OR_POINT="Point")
    assert fewest.Grid.load(tmp_path / "a.tif").transform == tuple(UTM)[:6]


@pytest.mark.parametrize("options", [{}, {"profile": "baseline"}])
@pytest.mark.parametrize(
    ("transform", "message"),
    [(Affine(8, 6, 0, 6, -8, 0), "rotated"), (Affine(-10, 0, 0, 0, -10, 0), "mirrored")],
)
def test_a_turned_raster_is_refused_by_name(tmp_path, options, transform, message):
    with pytest.raises(ValueError, match=message):
        fewest.Grid.load(write(tmp_path / "a.tif", transform=transform, **options))


@pytest.mark.parametrize("bits", [1, 8])
def test_white_paper_is_free(tmp_path, bits):
    ink = (BARRIER == 7) * np.uint8(2**bits - 1)
    path = write(tmp_path / "a.tif", ink, photometric="miniswhite", nbits=bits)
    assert np.array_equal(fewest.Grid.load(path).free, ink == 0)
    assert np.array_equal(fewest.Grid.load(path, wall=2**bits - 1).free, ink == 0)


@pytest.mark.parametrize("name", ["out.tif", "out.asc"])
def test_an_old_result_s_side_files_go_with_it(tmp_path, name):
    driver = "GTiff" if name == "out.tif" else "AAIGrid"
    path = with_aux_xml(tmp_path / name, "<Scale>3</Scale>", driver)
    for extension in "msk", "ovr":
        write(tmp_path / f"{name}.{extension}", ONES * 0)
    field = fewest.field(ONES, (0, 0))
    field.save(path)
    assert [file.name for file in tmp_path.iterdir()] == [name]
    with rasterio.open(path) as raster:
        assert np.array_equal(raster.read(1, masked=True), field) and raster.crs is None


def test_a_source_may_be_numbered_0():
    labels = np.full(ONES.shape, np.nan)
    labels[0, 0], labels[3, 4] = 0, 1
    with pytest.raises(ValueError, match='background="nodata"'):
        fewest.field(ONES, labels=labels)
    assert fewest.field(ONES, labels=labels, background="nodata").nearest[0, 1] == 0
    assert fewest.field(ONES, labels=labels, background=0).nearest[0, 1] == 1
    labels[:3] = 0
    assert fewest.field(ONES, labels=labels).nearest[0, 1] == 1


def test_geopandas_gives_points_and_opens_paths(tmp_path):
    geopandas = pytest.importorskip("geopandas")
    from shapely.geometry import shape

    raster = Path("examples/maps/valley-cost.tif").resolve()
    valley = fewest.Grid.load(raster, gis=True)
    xy = np.array([[500315.0, 4599295.0], [503915.0, 4599685.0], [501005.0, 4598005.0]])
    columns = {"name": ["mill", "café", "=x"], "beds": [1, np.nan, 3]}
    points = geopandas.GeoDataFrame(
        columns, geometry=geopandas.points_from_xy(*xy.T), crs=valley.crs
    )
    cells = valley.cells(xy)
    assert [valley.position(cell) for cell in cells] == list(map(tuple, xy))
    for frame in points, points.to_crs(4326), points.to_crs(3035), points.get_coordinates():
        assert (valley.cells(frame) == cells).all()
    assert fewest.field(valley, points).labels == columns["name"]
    costs = fewest.matrix(valley, points)
    route = fewest.route(valley, cells[0], cells[1])
    assert costs[0, 1] == pytest.approx(route.cost)
    assert shape(route).length == pytest.approx(route.metres)
    first, second = points.geometry[:2]
    assert fewest.route_costs(valley, [(first, second)])[0] == pytest.approx(route.cost)
    assert len(fewest.field(valley, first).path(second)) == len(route.path)
    assert fewest.field(valley, points.assign(head_start=[5, 0, 0]))[tuple(cells[0])] == 5
    table = points.get_coordinates()
    assert fewest.matrix(valley, table.assign(id="#").iloc[:1, ::-1]).shape == (1, 1)
    with pytest.raises(ValueError, match="3: `,` is not a point"):
        valley.cells(table.reindex([0, 7, 1]))

    points.to_file(tmp_path / "points.geojson")
    paths = tmp_path / "paths.geojson"
    run("matrix", raster, "--gis", "--from", f"@{tmp_path / 'points.geojson'}", "-o", paths)
    found = geopandas.read_file(paths).to_crs(valley.crs).set_index(["from", "to"])
    assert len(found) == 6 and found["cost"]["café", "=x"] == pytest.approx(costs[1, 2])
    ends = np.array(found.geometry["mill", "café"].coords)[[0, -1]]
    np.testing.assert_allclose(ends, xy[:2], atol=0.01)


def test_a_smoothed_route_on_degrees_has_the_length_of_its_cost():
    ones, transform = np.ones((40, 60)), (0.5, 0, -20, 0, -0.5, 65)
    grid = fewest.Grid(ones, gis=True, transform=transform, crs="EPSG:4326")
    route = fewest.route(grid, (0, 0), (39, 59), smooth=True)
    assert len(route.path) < 9 and route.metres == pytest.approx(route.cost, rel=1e-4)
