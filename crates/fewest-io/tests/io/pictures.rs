//! Pictures, decoded again and probed.

use fewest::grid::{Direction, Field};
use fewest_io::map::MapView;
use fewest_io::picture::{Bars, Heat, Screen, Track};
use fewest_io::way::Way;
use image::RgbImage;

use crate::{costs, read};

const SCREEN: Screen = Screen { width: 40, height: 12, true_colour: true };
const WALL: [u8; 3] = [24, 24, 28];
const START: [u8; 3] = [225, 40, 40];
const GOAL: [u8; 3] = [20, 150, 70];
const ROUTE: [u8; 3] = [25, 100, 230];

fn bytes(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

fn decoded(png: &[u8]) -> RgbImage {
    image::load_from_memory(png).unwrap().into_rgb8()
}

fn field(map: &MapView) -> Field {
    map.grid.field_from([(0, 0)]).compute().unwrap()
}

#[test]
fn the_last_frame_of_the_wave_is_the_heat_map() {
    let map = MapView::new(read("..#.\n.3..\n", &costs()).unwrap());
    let field = field(&map);
    let still = decoded(&bytes(|out| Heat::new(&map, &field).write_png(out)));
    let animation = bytes(|out| Heat::new(&map, &field).write_gif(out));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut frames, mut shown) = (options.read_info(&animation[..]).unwrap(), still.clone());
    shown.fill(0);
    while let Some(frame) = frames.read_next_frame().unwrap() {
        let changes = shown.pixels_mut().zip(frame.buffer.chunks(4)).filter(|(_, new)| new[3] > 0);
        changes.for_each(|(pixel, new)| pixel.0.copy_from_slice(&new[..3]));
    }
    assert!(shown == still);
}

#[test]
fn a_route_is_drawn_on_its_cells_and_no_path_shows_its_ends() {
    let map = MapView::new(read("...#.\n", &costs()).unwrap());
    let centres = |way: Way| {
        let image = decoded(&bytes(|out| Track::new(&way).write_png(out)));
        let side = image.width() / 5;
        [0, 1, 2, 3, 4].map(|col| image.get_pixel(col * side + side / 2, side / 2).0)
    };
    assert_eq!(
        centres(Way::route(&map, None, &[(0, 0), (0, 1), (0, 2)]))[..4],
        [START, ROUTE, GOAL, WALL]
    );
    let apart = centres(Way::route(&map, None, &[]).between(vec![(0, 0)], vec![(0, 4)]));
    assert_eq!([apart[0], apart[4]], [START, GOAL]);
    let poses = [((0, 0), Direction::East), ((0, 2), Direction::East), ((0, 2), Direction::North)];
    let shown = Track::new(&Way::drive(&map, None, &poses)).on_screen(&SCREEN);
    assert_eq!(shown.replace(|it| !"<>^v-|".contains(it), ""), ">-^");
}

#[test]
fn a_thin_wall_shows_wherever_it_stands() {
    for col in 200..210 {
        let row = format!("{}#{}\n", ".".repeat(col), ".".repeat(399 - col));
        let map = MapView::new(read(row.repeat(40), &costs()).unwrap());
        assert!(
            Heat::new(&map, &field(&map)).on_screen(&SCREEN).contains("24;24;28"),
            "column {col}"
        );
    }
}

#[test]
fn maps_of_any_shape_can_be_drawn() {
    for (rows, cols) in [(1, 1), (1, 70_000), (70_000, 1), (3, 1025)] {
        let map =
            MapView::new(read(format!("{}\n", ".".repeat(cols)).repeat(rows), &costs()).unwrap());
        let (field, path) = (field(&map), [(0, 0), (rows - 1, cols - 1)]);
        let way = Way::route(&map, None, &path);
        let (heat, track) = (Heat::new(&map, &field), Track::new(&way));
        assert!(decoded(&bytes(|out| heat.write_png(out))).width() <= 4096);
        assert!(decoded(&bytes(|out| track.write_png(out))).height() <= 4096 + 64);
        assert!(bytes(|out| track.write_svg(out)).ends_with(b"</svg>\n"));
        for text in [heat.on_screen(&SCREEN), track.on_screen(&SCREEN)] {
            assert!((1..=SCREEN.height).contains(&text.lines().count()));
        }
    }
}

#[test]
fn a_chart_has_a_bar_for_each_distance() {
    for (distances, counts) in [(&[][..], &[][..]), (&[0], &[1]), (&[0, 1 << 60], &[1, u64::MAX])] {
        let svg =
            String::from_utf8(bytes(|out| Bars { distances, counts }.write_svg(out))).unwrap();
        assert_eq!(svg.matches("<title>").count(), counts.len());
        assert!(!svg.contains("NaN") && !svg.contains("inf"));
    }
}
