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
        assert!(
            routes
                .pairs
                .iter()
                .flatten()
                .all(|pair| map.grid.is_free(pair.0) && map.grid.is_free(pair.1))
        );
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
