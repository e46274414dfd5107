//! Rasters with a place in the world. The Python tests check the files against GDAL.

use serde_json::json;

use crate::support::Scratch;

const GRID: &str = "ncols 3/nrows 2/xllcorner 1000/yllcorner 2000/dx 30/dy 20/NODATA_value -5";

#[test]
fn a_field_keeps_its_place_through_every_format() {
    let scratch = Scratch::with_map(&format!("{GRID}/1 0 3/4 -5 6"));
    let field = "field map --gis --from 1000m,2040m";
    assert_eq!(scratch.out(&format!("{field} --within 60m")), "0 15 60\n50 -1 -1\n");
    scratch.out(&format!("{field} --moves 4 -o out.tif -o out.asc"));
    let expected = format!("{GRID}/0 15 60/50 -5 150/").replace('/', "\n");
    assert_eq!(String::from_utf8(scratch.read("out.asc")).unwrap(), expected);
    for file in ["out.tif", "out.asc"] {
        let route = scratch.json(&format!("route {file} --gis --from 0,0 --to 1089m,2021m"));
        assert_eq!(
            (&route["metres"], &route["positions"][2]),
            (&json!(60.0), &json!([1075.0, 2030.0]))
        );
    }
    assert_eq!(
        scratch.out("route map --wall -5 --from x=0,y=0 --to 0,1"),
        "cost 1\npath 0,0 0,1\n"
    );
    scratch.refuses("field map --from 0,0 --within 40m", &["not square", "--spacing file"]);
}

#[test]
fn sources_may_come_from_a_raster_and_routes_go_to_a_gis() {
    let scratch = Scratch::with_map(&format!("{GRID}/1 1 1/1 1 1"));
    scratch.write("sites", format!("{GRID}/41 0 -5/0 0 7").replace('/', "\n"));
    scratch.out("field map --gis --from @sites --background 0 --nearest zones.csv");
    assert_eq!(scratch.read("zones.csv"), b"41,41,7\n41,7,7\n");
    let route = "route map --gis --moves 4 --from 0,0 --to 0,2";
    scratch.refuses(&format!("{route} -o route.geojson"), &["longitude", ".csv"]);
    scratch.write("map.prj", r#"LOCAL_CS["the ""yard""",UNIT["metre",1]]"#);
    scratch.out(&format!("{route} -o route.csv"));
    assert_eq!(scratch.read("route.csv"), b"x,y,yaw\n1015,2030,0\n1075,2030,0\n");
    scratch.out("field map --gis --from 0,0 -o out.asc");
    assert_eq!(scratch.read("out.prj"), scratch.read("map.prj"));
}

#[test]
fn a_small_file_that_claims_a_huge_size_is_refused() {
    let scratch = Scratch::with_map("S.");
    scratch.out("field map -o small.tif");
    let mut bytes = scratch.read("small.tif");
    for tag in [256u16, 257, 278] {
        let entry = [&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0]].concat();
        let at = bytes.windows(8).position(|window| window == entry).unwrap() + 8;
        bytes[at..at + 4].copy_from_slice(&30_000u32.to_le_bytes());
    }
    scratch.write("huge.tif", bytes);
    scratch.refuses("field huge.tif --from 0,0", &["huge.tif", "30000×30000", "save it again"]);
}

#[test]
fn prices_and_free_values_may_be_named() {
    let scratch = Scratch::with_map("S~,#=G");
    assert_eq!(scratch.out("field map --price ~=3,,=0.5,#=0,==2"), "0 3 3.5 3.5 5.5 6.5\n");
    scratch.run("field map --price T=2").with_status(0).telling(&["`T`", "matches no cell"]);
    scratch.refuses("field map --price ~~=2", &["one character"]);
    scratch.refuses("field map --price ~=-2", &["0 or more"]);
    scratch.write("tiled.csv", "-1,-1,5\n0,-1,-1\n");
    assert_eq!(scratch.out("field tiled.csv --free=-1 --from 0,0"), "0 1 -1\n-1 2 3\n");
    scratch.refuses("field tiled.csv --free=-1 --wall 0 --from 0,0", &["--free", "--wall"]);
}
