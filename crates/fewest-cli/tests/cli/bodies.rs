//! Footprints and inflation on maps in metres.

use crate::support::Scratch;

/// A ROS map `m.yaml` with cells of 5 cm, where `#` is occupied.
fn ros_map(rows: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let greys = rows.concat().replace('#', "0 ").replace('.', "254 ");
    scratch.write("m.pgm", format!("P2 {} {} 255 {greys}", rows[0].len(), rows.len()));
    let thresholds = "occupied_thresh: 0.65\nfree_thresh: 0.196";
    let place = "resolution: 0.05\norigin: [0, 0, 0]";
    scratch.write("m.yaml", format!("image: m.pgm\n{place}\nnegate: 0\n{thresholds}\n"));
    scratch
}

#[test]
fn a_body_wider_than_a_lane_does_not_fit() {
    let [wall, floor] = ["#", "."].map(|cell| cell.repeat(30));
    let scratch = ros_map(&[&wall, &floor, &floor, &floor, &floor, &floor, &wall]);
    let drive = "drive m.yaml --from 3,8,E --to 3,20,E --footprint";
    assert_eq!(scratch.json(&format!("{drive} 0.4mx0.25m"))["cost"], 4);
    scratch.refuses(&format!("{drive} 0.4mx0.29m"), &["does not fit"]);
}

#[test]
fn inflation_reaches_to_a_whole_cell() {
    let scratch = ros_map(&["#......."]);
    let price = |reach: &str, col: usize| {
        let line = format!("route m.yaml --inflate {reach} --from 0,{} --to 0,{col}", col + 1);
        scratch.json(&line)["cost"].as_f64().unwrap()
    };
    // At 0.15 m, Nav2's cost is trunc(252 · exp(−3 · 0.15)) = 160.
    for reach in ["0.12m", "0.15m"] {
        assert!((price(reach, 3) - (1.0 + 2.0 * 160.0 / 252.0)).abs() < 1e-12);
        assert_eq!(price(reach, 4), 1.0);
    }
}
