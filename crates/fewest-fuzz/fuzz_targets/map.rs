//! Any bytes as a map. The last byte chooses the options, and CRLF must change nothing in text.
#![no_main]

use fewest_fuzz::checked;
use fewest_io::Input;
use fewest_io::map::{Format, Map, Options};
use fewest_io::text::Labels;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, bytes)) = data.split_last() else { return };
    // YAML names another file, so it has a target of its own.
    if bytes.contains(&b':') && !bytes.starts_with(b"\x93NUMPY") {
        return;
    }
    let answer = |bits: u8| [None, None, Some(true), Some(false)][usize::from(bits & 3)];
    let formats = [Format::Chars, Format::Digits, Format::Numbers];
    let options = Options {
        format: formats.get(usize::from(!choice >> 5)).copied(),
        costs: choice & 16 != 0,
        labels: Labels { header: answer(choice), index: answer(choice >> 2) },
        ..Options::default()
    };
    let read = |bytes: &[u8]| checked(Map::read(Input::from_bytes("map", bytes), &options));
    let Some(map) = read(bytes) else { return };
    for note in &map.notes {
        assert!(!note.spelled(fewest_io::Spelling::Flags).contains(char::is_control));
    }
    assert!(map.starts.iter().chain(&map.goals).all(|&cell| map.grid.is_free(cell)));
    // With other control characters a file counts as binary, where a signature's offset matters.
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains(|c| matches!(c, '\0'..='\x08' | '\r'..='\x19'))
        && !matches!(map.format, Format::Image | Format::Tiff)
    {
        let twin = read(text.replace('\n', "\r\n").as_bytes()).expect("CRLF is accepted too");
        let outline = |map: &Map| (map.grid.rows(), map.grid.cols(), map.grid.free_cells());
        assert_eq!(outline(&map), outline(&twin));
    }
});
