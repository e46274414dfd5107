//! Water on Moving AI maps.

use crate::support::Scratch;

fn lake() -> Scratch {
    Scratch::with_map("type octile/height 3/width 4/map/WWW./.SWT/....")
}

#[test]
fn a_query_stays_on_the_side_of_the_shore_where_it_starts() {
    let scratch = lake();
    assert_eq!(scratch.out("field map --from 0,0 --verify"), "0 1 2 -1\n-1 -1 3 -1\n-1 -1 -1 -1\n");
    assert_eq!(scratch.out("field map --to 1,0"), "-1 -1 -1 -1\n0 1 -1 -1\n1 2 3 4\n");
    assert_eq!(scratch.json("route map --from 0,0 --to 1,0 --to 1,2 --moves octile")["cost"], 3.0);
    assert_eq!(scratch.json("drive map --from 0,0,E --to 1,2")["cost"], 3);
    assert_eq!(scratch.json("drive map --to 0,0 -o table.npy")["reached"], 16);
    for command in ["route", "drive"] {
        for ends in ["--from 0,0 --to 1,0", "--from 1,0 --to 0,0", "--from 0,3 --to 1,0"] {
            scratch.run(&format!("{command} map {ends}")).with_status(1);
        }
    }
    scratch.refuses("field map --from 0,0 --from 1,0", &["both on land and on water"]);
    scratch.refuses("route map --from 0,0 --to 0,1 --size 2", &["size 2"]);
}

#[test]
fn a_batch_may_have_queries_on_both_sides() {
    let scratch = lake();
    let entries = ["0 0 2 1 3", "0 1 3 2 3.41421356", "0 0 0 1 0", "2 1 1 0 2"];
    scratch.write("scen", entries.map(|entry| format!("0 map 4 3 {entry}\n")).concat());
    scratch.run("route map --queries scen").with_status(0).telling(&["4 of 4 answers agree"]);
    scratch.write("queries", "0 0 1 2\n1 0 0 0\n2 0 2 3\n");
    assert_eq!(scratch.out("route map --queries queries"), "3\n-1\n3\n");
    assert_eq!(scratch.out("drive map --queries queries"), "3\n-1\n1\n");
}

#[test]
fn options_may_make_water_a_wall_or_land() {
    let (scratch, route) = (lake(), "route map --from 0,0 --to 1,0");
    scratch.refuses(&format!("{route} --wall @OTW"), &["is a wall"]);
    for option in ["--wall @OT", "--free .SW", "--price W=5"] {
        assert_eq!(scratch.json(&format!("{route} {option}"))["cost"], 1);
    }
}
