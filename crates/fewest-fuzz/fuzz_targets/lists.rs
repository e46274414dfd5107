//! Any text as queries, a scenario, a place, an amount and the judge's input.
#![no_main]

use fewest::grid::Grid;
use fewest_app::maps::{Footprint, Spacing};
use fewest_fuzz::checked;
use fewest_io::map::{Crs, Format, Map, MapView, PriceList};
use fewest_io::{amounts, place};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let map =
        MapView::new(Map::new(Grid::from_rows(&["...", ".#.", "..."]).unwrap(), Format::Chars));
    if let Some(routes) = checked(map.route_queries(text, &mut Vec::new())) {
        let mut ends = routes.pairs.iter().flatten().flat_map(|&(from, to)| [from, to]);
        assert!(ends.all(|(row, col)| row < 3 && col < 3));
    }
    let mut placed = Map::clone(&map.source);
    placed
        .place_by_hand(Some(vec![30.0]), Some((500_000.0, 0.0)), None, Some("EPSG:32633"))
        .unwrap();
    for map in [&map, &MapView::new(placed)] {
        checked(map.points(text, &mut Vec::new(), |words, notes| map.pose(words, notes)));
    }
    checked(map.drive_queries(text, &mut Vec::new()));
    checked(map.source(&place::words(text)));
    let volume = MapView::new(Map::new(map.grid.in_layers(3).unwrap(), Format::Voxels));
    checked(volume.route_queries(text, &mut Vec::new()));
    checked(volume.source(&place::words(text)));
    checked(Crs::parse(text));
    checked(text.parse::<PriceList>());
    checked(text.parse::<Spacing>());
    checked(text.parse::<Footprint>());
    checked(amounts::time(text));
    checked(amounts::memory(text));
    checked(amounts::count(text));
});
