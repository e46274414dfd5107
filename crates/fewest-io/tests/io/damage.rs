//! Damaged files are read or refused in printable words, and never panic.

use fewest_io::map::{Format, Options};
use fewest_io::text::Labels;
use fewest_io::{Input, Result};
use image::ImageFormat;

use crate::{images, lists, notes, npy, read};

fn damaged(random: &mut fastrand::Rng, sample: &[u8]) -> Vec<u8> {
    const PIECES: [&str; 16] = [
        "\n",
        " ",
        "\t",
        ",",
        ";",
        "\"",
        "#",
        "# ",
        "[",
        "]",
        "0",
        "-",
        "é",
        "\x1b",
        "\u{a0}",
        "99999999999",
    ];
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + [0, 1, 3, 20][random.usize(..4)]);
        let piece = match random.usize(..24) {
            known @ ..16 => PIECES[known].into(),
            16..20 => vec![random.u8(..)],
            _ => Vec::new(),
        };
        bytes.splice(start..end, piece);
    }
    bytes
}

fn assert_printable<T>(result: Result<T>) {
    let message = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.chars().all(|c| c == '\n' || !c.is_control()), "{message:?}");
}

#[test]
fn damaged_maps_never_panic() {
    let texts = [
        "2 3\nS.#\n..G\n",
        "Title\n,0,1,2\n0,1.5,0,\n1,\"2,5\",1,1\n",
        "# a b\n1 0\n0 1\n",
        "S;;#\n#;.;G\n",
        "array([[1, 0],\n [0, 1]])",
        "type octile\nheight 2\nwidth 2\nmap\n.@\nT.\n",
        "ncols 2\nnrows 1\nNODATA_value -1\n1 -1\n",
        "resolution: 1\norigin: [0, 0, 0]\nnegate: 0\nfree_thresh: 0\noccupied_thresh: 1\n",
        "P2 2 1 9 # c\n0 9",
    ];
    let mut samples = texts.map(Vec::from).to_vec();
    samples.push(npy::file(1, "'<i2'", "True", "(2, 2)", &[1; 8]));
    samples.extend([ImageFormat::Png, ImageFormat::Bmp].map(images::encoded));
    let mut random = fastrand::Rng::with_seed(1);
    for sample in samples.iter().cycle().take(30_000) {
        let mut answer = || [None, None, Some(true), Some(false)][random.usize(..4)];
        let labels = Labels { header: answer(), index: answer() };
        let formats =
            [Format::Chars, Format::Digits, Format::Numbers, Format::MovingAi, Format::Asc];
        let format = formats.get(random.usize(..15)).copied();
        let options = Options { format, labels, costs: random.bool(), ..Options::default() };
        assert_printable(read(damaged(&mut random, sample), &options));
    }
}

#[test]
fn a_ambiguous_header_is_quoted_like_any_other_text() {
    assert_printable(read("1,,a\x1b\n4,0,6\n7,8,9\n", &Options::default()));
    assert!(!notes("1,a\x1b,b,c,d\n1,0,1,1,1\n", &Options::default()).contains('\x1b'));
}

#[test]
fn damaged_lists_never_panic() {
    let samples = [
        "x1,y1,x2,y2\n1,2,3,4\n",
        "1 2 N 3 4 E\n",
        "version 1\n0 m 6 5 0 0 1 1 1.41\n",
        "2 2\n2 1\n0 1\n",
    ];
    let (map, mut random) = (lists::open_map(), fastrand::Rng::with_seed(2));
    for sample in samples.iter().cycle().take(10_000) {
        let bytes = damaged(&mut random, sample.as_bytes());
        let input = || Input::from_bytes("list", &bytes[..]);
        assert_printable(input().parse(|text| map.route_queries(text, &mut Vec::new())));
        assert_printable(input().parse(|text| map.drive_queries(text, &mut Vec::new())));
    }
}
