//! Any text as a judge's input. The reader of dense arrays must agree with the plain reader, which
//! takes over where the gaps are no-break spaces.
#![no_main]

use std::sync::LazyLock;

use fewest::rules::{Problem, Rules};
use fewest_fuzz::checked;

const FORMS: [&str; 8] = [
    "[-1..=99; 40 * n]",
    "[[0..=2; 9 * n]; n]",
    "[-9_000_000_000_000_000_000..=9_000_000_000_000_000_000; 3 * n]",
    "[(0..300, -9..9); 5 * n]",
    "[digits(n, 0..=1); n]",
    "[text(n, \".#0\"); n]",
    "edges(3 * n, 1..=n + 4, 0..100) undirected simple",
    "edges(n, 0..=n) acyclic connected",
];

static PROBLEMS: LazyLock<[Problem; FORMS.len()]> = LazyLock::new(|| {
    let text = |form| {
        format!("input n: 1..=4\ninput a: {form}\ninput last: 0..10\noutput {{ print(a, last) }}")
    };
    FORMS.map(|form| Rules::builder(text(form)).problem().unwrap())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Valid inputs are too long to find by chance, so the text is also tried after some good numbers.
    for (count, problem) in
        [0, 35].into_iter().flat_map(|count| PROBLEMS.iter().map(move |it| (count, it)))
    {
        let text = if count == 0 { text.into() } else { format!("1 {}{text}", "1 ".repeat(count)) };
        let plain = checked(problem.judge(&text.replace(' ', "\u{a0}")));
        assert_eq!(checked(problem.judge(&text)), plain);
    }
});
