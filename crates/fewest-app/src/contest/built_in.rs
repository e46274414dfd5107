//! The built-in problems, which are the files of `problems/`.

use fewest_io::{Error, Result, printable};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct BuiltIn {
    /// A number of the Baekjoon Online Judge, or a judge and its name there, such as `cses/1193`.
    pub id: &'static str,
    pub rules: &'static str,
}

/// Every problem, in the order of their lessons.
pub const ALL: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/problems.rs"));

/// Three problems also have a name, with rules that take inputs beyond the statement's bounds.
const NAMED: [(&str, &str, &str); 3] = [
    ("dslr", "9019", include_str!("../../wide/dslr.few")),
    ("robot", "1726", include_str!("../../wide/robot.few")),
    ("distance", "14940", include_str!("../../wide/distance.few")),
];

/// The problem with this id in any case, or with this name.
pub fn find(name: &str) -> Option<BuiltIn> {
    let id = NAMED.iter().find(|named| named.0 == name).map_or(name, |named| named.1);
    ALL.iter().copied().find(|problem| problem.id.eq_ignore_ascii_case(id))
}

/// As [`find`], but a name gives its wide rules. Those suit inputs that are given, and not the making
/// of tests, which must keep to the statement.
pub fn find_wide(name: &str) -> Option<BuiltIn> {
    let named = NAMED.iter().find(|named| named.0 == name);
    named.map(|&(id, _, rules)| BuiltIn { id, rules }).or_else(|| find(name))
}

/// As [`find`], with an error if there is no such problem.
pub fn require(name: &str) -> Result<BuiltIn> {
    let help = "`fewest judge --list` names them; for any other, give a rules file";
    find(name).ok_or_else(|| {
        Error::new(format!("there is no built-in problem {}", printable(name))).help(help)
    })
}

/// Whether `name` has the form of an id, although there may be no such problem.
pub fn is_id(name: &str) -> bool {
    let judge = |id: &str| id.split_once('/').map(|(judge, _)| judge.to_ascii_lowercase());
    let is_known = |own: String| ALL.iter().any(|problem| judge(problem.id).as_ref() == Some(&own));
    name.parse::<u64>().is_ok() || !name.contains('.') && judge(name).is_some_and(is_known)
}

impl BuiltIn {
    /// What follows the colon in a line of the opening comment.
    fn heading(self, line: usize) -> &'static str {
        self.rules.lines().nth(line).and_then(|line| line.split_once(": ")).map_or("", |it| it.1)
    }

    /// Its place among the three problems that have a name, which a list shows first.
    pub fn rank_among_named(self) -> Option<usize> {
        NAMED.iter().position(|named| named.1 == self.id)
    }

    pub fn title(self) -> &'static str {
        self.heading(0)
    }

    /// The technique that its lesson teaches.
    pub fn technique(self) -> &'static str {
        self.heading(1)
    }

    /// Its JSON report in the list of problems.
    pub fn to_json(self) -> Value {
        json!({"problem": self.id, "title": self.title(), "technique": self.technique()})
    }
}

pub fn source_json(rules: &str) -> Value {
    json!({"status": "complete", "source": rules})
}
