//! Files of points, matrices, batches with outputs, and smoothed routes.

use serde_json::{Value, json};

use crate::support::Scratch;

const VALLEY: &str = "examples/maps/valley-cost.tif --gis";
const DEPOT: &str = "examples/maps/depot.yaml";

fn text(scratch: &Scratch, name: &str) -> String {
    String::from_utf8(scratch.read(name)).unwrap()
}

#[test]
fn points_give_one_matrix_however_they_are_saved() {
    let scratch = Scratch::new();
    let feature = |name, x, y| json!({"type": "Feature", "id": "0", "properties": {"Name": name}, "geometry": {"type": "Point", "coordinates": [x, y]}});
    let degrees = json!({"features": [feature("a", 15.003775, 41.545319), feature("b", 15.046939, 41.548823)]});
    let own = json!({
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}},
        "features": [feature("a", 500315.0, 4599295.0), feature("b", 503915.0, 4599685.0)],
    });
    let mut tables = Vec::new();
    for points in [
        "name,x,y\na,500315,4599295\nb,503915,4599685\n",
        "\u{feff}Name;Y;X;beds\r\na;4599295,5;500315,5;12\r\nb;4599685;503915;7\r\n;;;\r\n",
        ",id,name,lat,lon\n0,7,a,41.545319,15.003775\n1,7,b,41.548823,15.046939\n",
        "name,geometry\na,POINT (500315 4599295)\nb,POINT Z (503915 4599685 12)\n",
        "X,Y,name\n15.003775,41.545319,a\n15.046939,41.548823,b\n",
        "name,x,y,z\na,500315m,4599295m,\nb,503915m,4599685m,80\n",
        &format!("{degrees:#}"),
        &own.to_string(),
    ] {
        scratch.write("points", points);
        tables.push(scratch.run(&format!("matrix {VALLEY} --from @points")).with_status(0).out);
    }
    let cost = &scratch
        .json(&format!("route {VALLEY} --from 500315m,4599295m --to 503915m,4599685m"))["cost"];
    assert!(
        tables[0].starts_with(&format!("from,a,b\na,0,{}", &cost.to_string()[..10])),
        "{tables:?}"
    );
    assert!(tables.iter().all(|table| *table == tables[0]), "{tables:?}");
}

#[test]
fn a_bad_point_gets_its_line_and_the_fix() {
    let scratch = Scratch::new();
    let line = json!({"type": "LineString", "coordinates": []});
    for (map, points, words) in [
        (DEPOT, "x,y\n1.5,10\n150.5,10\n", &["points:3", "outside the map", "x runs from"][..]),
        (DEPOT, "name,x,y\na,1.5,10\na,2.5,10\n", &["points:3", "also on line 2", "help"]),
        (DEPOT, "lon,lat\n15.5,10\n", &["points:1", "no reference system", "`x,y`"]),
        (DEPOT, "x,y\n2,10\n", &["points:1", "cells or positions", "2m,10m"]),
        (DEPOT, "x,y\n1.5,10\n,\n2.5,\n", &["points:4", "not a point"]),
        (DEPOT, "name,x,y\na,,\nb,2.5,10\n", &["points:2", "not a point"]),
        (DEPOT, "id,x,y\n1,1.5,10\n,2.5,10\n", &["points:2", "number of a point that has none"]),
        (DEPOT, "x,y,head_start\n1.5,10,3\n", &["points:2", "only the sources of a field"]),
        (VALLEY, "easting,northing\n10,23\n", &["points:2", "outside the map"]),
        (VALLEY, "lon,lat\n41.545,15.003\n", &["points:2", "longitude, or x, comes first"]),
        (VALLEY, &format!("{{\"features\": [\n\n{line}]}}"), &["points:3", "`LineString`"]),
    ] {
        scratch.write("points", points);
        scratch.refuses(&format!("matrix {map} --from @points"), words);
    }
    scratch.write("points", "1,1\n".repeat(1 << 20));
    scratch
        .refuses("matrix examples/maps/marsh.txt --from @points", &["1048576 by 1048576", "GiB"]);
}

#[test]
fn what_is_left_out_of_a_file_of_points_gets_a_note() {
    let scratch = Scratch::new();
    for (points, words) in [
        ("x,y\n500315,4599295\n,\n503915,4599685\n", "line 3 is empty cells"),
        ("x,y,lon,lat\n1,2,15.003775,41.545319\n", "not used: `x`, `y`"),
        ("id,x,y\n#1,500315,4599295\n2,503915,4599685\n", "put that in quotes"),
    ] {
        scratch.write("points", points);
        scratch.run(&format!("matrix {VALLEY} --from @points")).with_status(0).telling(&[words]);
    }
    scratch.write("points", "\"# a, b\"\nid,x,y\n\"#1\",500315,4599295\n");
    assert!(scratch.out(&format!("matrix {VALLEY} --from @points")).starts_with("from,#1\n"));
}

#[test]
fn a_feature_s_properties_give_its_heading_and_its_head_start() {
    let scratch = Scratch::new();
    for (name, value, command) in [("yaw", 3.0, "drive --to 2.5m,9m"), ("head_start", 7.0, "field")]
    {
        let geometry = json!({"type": "Point", "coordinates": [1.5, 10]});
        scratch
            .write("json", json!({"geometry": geometry, "properties": {name: value}}).to_string());
        scratch.write("csv", format!("x,y,{name}\n1.5,10,{value}\n"));
        let answer =
            |from| scratch.run(&format!("{command} {DEPOT} --from {from}")).with_status(0).out;
        assert!(answer("@json") == answer("@csv") && answer("@json") != answer("1.5m,10m"));
    }
}

#[test]
fn labels_stay_text() {
    let scratch = Scratch::with_map("..#./..#.");
    scratch.write("points", "name,row,col\n=1+1,0,0\n\"<b>, \"\"x\"\"\",1,1\n007,0,3\nwall,0,2\n");
    let ended = scratch.run("matrix map --from @points --to 1,1 -o paths.svg").with_status(0);
    let out = ended.telling(&["`wall` has no paths"]).out;
    assert_eq!(out, "from,0\n'=1+1,2\n\"<b>, \"\"x\"\"\",0\n007,-1\nwall,-1\n");
    assert!(text(&scratch, "paths.svg").contains("&lt;b&gt;"));

    scratch.write("points", "name,row,col\n@a,0,0\n007,0,3\n");
    scratch
        .run("field map --from @points --nearest n.csv --nearest n.npy")
        .telling(&["n.npy cannot hold"]);
    assert_eq!(text(&scratch, "n.csv"), "'@a,'@a,-1,007\n".repeat(2));
    scratch.write("points", "id,row,col\n70,0,0\n9,0,3\n");
    scratch.out("field map --from @points --nearest n.csv");
    assert_eq!(text(&scratch, "n.csv"), "70,70,-1,9\n".repeat(2));
    scratch.write("points", "id,row,col\n9,0,0\n9,0,3\n");
    scratch.run("field map --from @points").with_status(0);
    scratch.refuses("field map --from @points --nearest n.csv", &["points:3"]);
    scratch.write("points", "id,row,col\n-1,0,0\n");
    scratch.refuses("field map --from @points --nearest n.csv", &["the label -1"]);
}

#[test]
fn a_route_s_own_file_reads_back() {
    let scratch = Scratch::with_map("..../..../....");
    for (map, ends) in
        [("map", "--from 0,0,S --to 2,3,N"), (DEPOT, "--from 1.5m,10m,S --to 2.5m,9m,N")]
    {
        let plan = scratch.json(&format!("drive {map} {ends} -o plan.csv"));
        let csv = text(&scratch, "plan.csv");
        let lines: Vec<&str> = csv.lines().collect();
        scratch.write("start", format!("{}\n{}", lines[0], lines[1]));
        scratch.write("goal", format!("{}\n{}", lines[0], lines[lines.len() - 1]));
        assert_eq!(scratch.json(&format!("drive {map} --from @start --to @goal")), plan);
        assert_eq!(scratch.json(&format!("route {map} --from @start --to @plan.csv"))["cost"], 0);
    }
}

#[test]
fn a_yaw_is_rounded_to_one_of_the_robot_s_headings() {
    let scratch = Scratch::with_map("../..");
    for (yaw, options, heading) in [
        ("1.57rad", "", "N"),
        ("30deg", "", "E"),
        ("30deg", "--headings 8", "NE"),
        ("-3rad", "", "W"),
    ] {
        let ended = scratch.run(&format!("drive map --from 0,0,{yaw} --to 0,0 --json {options}"));
        assert_eq!(ended.telling(&["rounded"]).json()["poses"][0][2], heading);
    }
}

#[test]
fn a_footprint_may_be_a_polygon() {
    let scratch = Scratch::new();
    let drive = |shape| {
        scratch.json(&format!(
            "drive {DEPOT} --from 1.5m,10m,S --to 18.5m,10.5m,N --footprint {shape}"
        ))
    };
    assert_eq!(
        drive("[[0.5m,0.25m],[0.5m,-0.25m],[-0.5m,-0.25m],[-0.5m,0.25m]]"),
        drive("1.0mx0.5m")
    );
    let scratch = Scratch::with_map("..#");
    let nose = "--footprint [[1.4,0],[0,0.3],[0,-0.3]]";
    assert_eq!(scratch.json(&format!("drive map --from 0,1,W --to 0,1 {nose}"))["cost"], 0);
    scratch.refuses(&format!("drive map --from 0,1,E --to 0,1 {nose}"), &["does not fit"]);
    scratch.refuses("drive map --footprint [[1m,0],[0,1],[0,-1]]", &["not a footprint"]);
    scratch.refuses(
        "drive map --from 0,0 --to 0,1 --footprint [[2,1],[2,-1],[-1,2],[-1,-1]]",
        &["edges cross"],
    );
}

#[test]
fn a_batch_goes_on_past_a_wall_and_writes_its_paths() {
    let scratch = Scratch::with_map("..#./....");
    scratch.write("q", "name,r1,c1,r2,c2\nin,0,0,0,2\nby,0,0,0,1\n");
    let ended = scratch.run("route map --queries q -o paths.csv -o paths.png").with_status(0);
    assert_eq!(ended.telling(&["in on line 2 has no path: cell 0,2 is a wall"]).out, "-1\n1\n");
    assert_eq!(text(&scratch, "paths.csv"), "query,x,y,yaw\nby,0,0,0\nby,1,0,0\n");
    assert_eq!(scratch.run("drive map --queries q").telling(&["line 2"]).out, "-1\n1\n");
    assert_eq!(scratch.run("route map --queries q --closest").out, "1\n1\n");
}

#[test]
fn the_closest_cell_is_the_nearest_and_then_the_cheapest() {
    let scratch = Scratch::with_map("...../.###./.#.#./.###./.....");
    for (ends, end) in [
        ("--from 4,3 --to 2,2", [4, 2]),
        ("--from 3,0 --to 2,2", [2, 0]),
        ("--from 0,0 --to 3,2", [4, 2]),
    ] {
        let answer = scratch
            .run(&format!("route map {ends} --closest --json"))
            .telling(&["closest cell"])
            .json();
        assert_eq!(
            (answer["path"].as_array().unwrap().last(), &answer["closest"]),
            (Some(&json!(end)), &Value::Bool(true))
        );
    }
    assert_eq!(scratch.json("route map --from 0,0 --to 4,4 --closest")["closest"], false);
}

#[test]
fn a_smoothed_route_has_its_cost_and_its_waypoints() {
    let scratch = Scratch::with_map("...../...../...../.....");
    let answer = scratch.json("route map --from 0,0 --to 3,4 --smooth --spacing 2");
    let yaw = 3f64.atan2(4.0);
    assert_eq!(answer["cost"], 10.0);
    assert_eq!(answer["waypoints"], json!([[0.0, 0.0, yaw], [4.0, 3.0, yaw]]));
    scratch.refuses("route map --from 0,0 --to 3,4 --smooth --moves hex", &["--smooth", "hexes"]);
}
