//! Any text as a parameter's file, a collection of levels, a state and a batch of queries for rules.
#![no_main]

use std::sync::LazyLock;

use fewest::rules::Rules;
use fewest_io::Input;
use fewest_io::rules::{Collection, Queries, parameter, state};

use fewest_fuzz::checked;

static RULES: LazyLock<[Rules; 2]> = LazyLock::new(|| {
    ["state n: 0..100", "state n: 0..9\nstate p: permutation(3)"]
        .map(|states| Rules::parse(&format!("{states}\nmove up {{ n += 1 }}")).unwrap())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    for rules in &*RULES {
        checked(state(rules, text));
        checked(Queries::new(rules, text, &mut Vec::new()).iter().collect::<Result<Vec<_>, _>>());
    }
    for format in [None, Some("lines"), Some("digits")] {
        let input = Input::from_bytes("levels", text);
        let levels = checked(Collection { path: "levels", format }.read(input, Default::default()));
        for level in levels.into_iter().flatten() {
            assert!(level.line >= 1 && !level.title.is_empty());
            checked(level.value);
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    for kind in ["", "digits:", "chars:"] {
        let argument = format!("@{kind}{}", file.path().display());
        checked(parameter(&argument, Default::default(), &mut Vec::new()));
    }
});
