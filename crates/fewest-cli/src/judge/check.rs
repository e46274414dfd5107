//! `fewest check`: a checker with testlib's arguments, words and exit codes.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use fewest::{Limits, Watch};
use fewest_formats::{Input, quote};

use super::{Problem, distance, dslr, robot};
use crate::failure::{Failure, Result};
use crate::files::Files;

/// Is this program's output right?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest check dslr case.in mine.out")]
#[command(
    after_help = "Exit status, as testlib's: 0 ok, 1 wrong answer, 2 wrong output format, 3 FAIL."
)]
pub struct Arguments {
    problem: Problem,
    /// The judge's input
    input: PathBuf,
    /// The output to check
    output: PathBuf,
    /// The jury's output, which is checked too
    answer: Option<PathBuf>,
}

pub enum Verdict {
    Ok(String),
    Wrong(String),
    Malformed(String),
    Fail(String),
}

impl Verdict {
    /// Prints it, and returns the exit status.
    pub fn report(self) -> u8 {
        let (code, word, why) = match self {
            Self::Ok(why) => (0, "ok", why),
            Self::Wrong(why) => (1, "wrong answer", why),
            Self::Malformed(why) => (2, "wrong output format", why),
            Self::Fail(why) => (3, "FAIL", why),
        };
        let _ = writeln!(std::io::stderr(), "{word} {}", why.trim_end());
        code
    }
}

enum Expected {
    /// Each case, with a shortest word for it.
    Words(Vec<(dslr::Pair, String)>),
    /// Numbers, and how many make a row.
    Numbers(Vec<i64>, usize),
}

impl Arguments {
    pub fn run(self) -> Verdict {
        let expected = match self.expected() {
            Ok(expected) => expected,
            Err(Failure::Input(error)) => return Verdict::Fail(error.to_string()),
            Err(_) => return Verdict::Fail("the input is too large to solve here".into()),
        };
        match self.answer.map(|answer| expected.check(&answer)) {
            None | Some(Verdict::Ok(_)) => expected.check(&self.output),
            Some(Verdict::Wrong(why) | Verdict::Malformed(why) | Verdict::Fail(why)) => {
                Verdict::Fail(format!("the answer file is at fault: {why}"))
            }
        }
    }

    fn expected(&self) -> Result<Expected> {
        let mut files = Files::default();
        [&self.input, &self.output]
            .into_iter()
            .chain(&self.answer)
            .try_for_each(|path| files.reads(path))?;
        let (input, watch) = (Input::open(&self.input)?, Watch::new());
        Ok(match self.problem {
            Problem::Dslr => {
                let (pairs, mut solve) = (input.parse(dslr::read)?, dslr::solver(&Limits::new())?);
                Expected::Words(
                    pairs
                        .into_iter()
                        .map(|pair| (pair, solve(pair).moves().iter().collect()))
                        .collect(),
                )
            }
            Problem::Robot => Expected::Numbers(
                vec![robot::answer(input.parse(robot::Case::read)?.solve(&watch)?.as_ref())],
                1,
            ),
            Problem::Distance => {
                let case = input.parse(distance::Case::read)?;
                Expected::Numbers(
                    case.solve(&watch)?.into_iter().map(i64::from).collect(),
                    case.size.1,
                )
            }
        })
    }
}

impl Expected {
    fn check(&self, output: &Path) -> Verdict {
        let text = match Input::open(output).and_then(Input::into_text) {
            Ok(text) => text,
            // That is no fault of the program under test.
            Err(error) if error.io_kind() == Some(ErrorKind::OutOfMemory) => {
                return Verdict::Fail(error.to_string());
            }
            Err(error) => return Verdict::Malformed(error.to_string()),
        };
        let mut tokens = text.split_whitespace();
        let (fault, count) = match self {
            Self::Words(cases) => {
                // Where A is B the word is empty, and is no token.
                let mut asked = (1..).zip(cases).filter(|(_, (_, best))| !best.is_empty());
                (
                    asked.find_map(|(case, (pair, best))| {
                        word_fault(case, *pair, best, tokens.next())
                    }),
                    cases.len(),
                )
            }
            Self::Numbers(all, cols) => {
                let place = |index: usize| match all.len() {
                    1 => "the answer".into(),
                    _ => format!(
                        "row {}, column {} (counted from 1)",
                        index / cols + 1,
                        index % cols + 1
                    ),
                };
                (
                    all.iter().enumerate().find_map(|(index, &right)| {
                        number_fault(|| place(index), right, tokens.next())
                    }),
                    all.len(),
                )
            }
        };
        fault.unwrap_or_else(|| match tokens.next() {
            Some(extra) => Verdict::Malformed(format!("{} follows the last answer", quote(extra))),
            None => {
                Verdict::Ok(format!("{count} {}", if count == 1 { "answer" } else { "answers" }))
            }
        })
    }
}

fn word_fault(
    case: usize,
    (from, to): dslr::Pair,
    best: &str,
    word: Option<&str>,
) -> Option<Verdict> {
    let say = |why: String| format!("case {case} ({from} {to}): {why}; a right answer is {best}");
    let Some(word) = word else { return Some(Verdict::Malformed(say("the output ends".into()))) };
    match word.chars().try_fold(from, |register, command| dslr::apply(command, register)) {
        None => Some(Verdict::Malformed(say(format!(
            "{} has letters other than D, S, L and R",
            quote(word)
        )))),
        Some(end) if end != to => {
            Some(Verdict::Wrong(say(format!("{} leads to {end}", quote(word)))))
        }
        _ if word.len() > best.len() => Some(Verdict::Wrong(say(format!(
            "{} has {} commands, and {} are enough",
            quote(word),
            word.len(),
            best.len()
        )))),
        _ => None,
    }
}

fn number_fault(place: impl Fn() -> String, right: i64, token: Option<&str>) -> Option<Verdict> {
    let say = |found: &str| format!("{}: expected {right}, and found {found}", place());
    let Some(token) = token else { return Some(Verdict::Malformed(say("the end of the output"))) };
    // testlib refuses a plus sign, leading zeros and -0.
    let is_plain = !token.starts_with('+')
        && (token == "0" || !token.trim_start_matches('-').starts_with('0'));
    match token.parse::<i64>() {
        Ok(number) if is_plain => (number != right).then(|| Verdict::Wrong(say(token))),
        _ => Some(Verdict::Malformed(say(&quote(token)))),
    }
}
