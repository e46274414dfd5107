//! Checking a program's output, with the verdicts and report files of testlib.

use std::io::{self, ErrorKind, Write};

use fewest::rules::Problem;
use fewest::rules::judging::Verdict;
use fewest_io::{Error, Input, Kind, Result};
use serde_json::{Value, json};

use crate::context::{Context, InputFile, on_lazy_threads};

pub struct CheckRequest {
    pub output: InputFile,
    /// The jury's output, which is checked first.
    pub answer: Option<InputFile>,
}

/// A checker's verdict, with its message.
pub enum CheckVerdict {
    Ok(String),
    /// The output is well formed, but wrong.
    Wrong(String),
    /// The output is not in the problem's format.
    Malformed(String),
    /// The check itself failed, which says nothing of the output.
    Fail(String),
}

impl CheckRequest {
    /// Checks the outputs for `input` by the rules of `problem`.
    pub fn check(
        &self,
        problem: &Problem,
        input: &InputFile,
        context: &impl Context,
    ) -> Result<CheckVerdict> {
        let (name, text) = input.read(context)?;
        let check = |output: &str| -> Result<_> {
            Ok(match on_lazy_threads(context, || problem.check(&name, &text, output))?? {
                Verdict::Right(1) => CheckVerdict::Ok("1 answer".into()),
                Verdict::Right(cases) => CheckVerdict::Ok(format!("{cases} answers")),
                Verdict::Wrong(cause) => CheckVerdict::Wrong(cause),
                Verdict::Malformed(cause) => CheckVerdict::Malformed(cause),
                Verdict::Undecided(cause) => CheckVerdict::Fail(cause),
            })
        };
        let check_file = |file: &InputFile| match file.open(context).and_then(Input::into_text) {
            Ok(text) => check(&text),
            // A lack of memory is not the fault of the program under test.
            Err(error) if error.kind() == Kind::Io(ErrorKind::OutOfMemory) => Err(error),
            Err(error) => Ok(CheckVerdict::Malformed(error.to_string())),
        };
        if let Some(answer) = &self.answer
            && let CheckVerdict::Wrong(cause) | CheckVerdict::Malformed(cause) = check_file(answer)?
        {
            return Ok(CheckVerdict::Fail(format!("the answer file is at fault: {cause}")));
        }
        check_file(&self.output)
    }
}

impl From<Error> for CheckVerdict {
    fn from(error: Error) -> Self {
        match error.kind() {
            Kind::Stopped(_) => Self::Fail("the input is too large to solve here".into()),
            _ => Self::Fail(error.to_string()),
        }
    }
}

impl CheckVerdict {
    /// The exit status, the verdict for people, the outcome for judging systems, and the message.
    fn parts(&self) -> (u8, &'static str, &'static str, &str) {
        match self {
            Self::Ok(cause) => (0, "ok", "accepted", cause.trim_end()),
            Self::Wrong(cause) => (1, "wrong answer", "wrong-answer", cause.trim_end()),
            Self::Malformed(cause) => {
                (2, "wrong output format", "presentation-error", cause.trim_end())
            }
            Self::Fail(cause) => (3, "FAIL", "fail", cause.trim_end()),
        }
    }

    /// The exit status and the line of standard error that testlib gives for this verdict.
    pub fn status_and_line(&self) -> (u8, String) {
        let (status, word, _, cause) = self.parts();
        (status, format!("{word} {cause}"))
    }

    /// The exit status of an output validator of the ICPC format. Any other than 42 or 43 is a failure.
    pub fn kattis_status(&self) -> u8 {
        match self {
            Self::Ok(_) => 42,
            Self::Wrong(_) | Self::Malformed(_) => 43,
            Self::Fail(_) => self.parts().0,
        }
    }

    pub fn to_json(&self) -> Value {
        let (_, word, outcome, cause) = self.parts();
        json!({"status": "complete", "verdict": word, "outcome": outcome, "message": cause})
    }

    /// Writes the report file: the message alone, or testlib's XML.
    pub fn write_report(&self, out: &mut dyn Write, as_xml: bool) -> io::Result<()> {
        let (_, _, outcome, cause) = self.parts();
        if !as_xml {
            return out.write_all(cause.as_bytes());
        }
        write!(
            out,
            r#"<?xml version="1.0" encoding="windows-1251"?><result outcome = "{outcome}">"#
        )?;
        for character in cause.chars() {
            match character {
                // XML forbids these characters, even as references.
                '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}' => {
                    write!(out, "{}", character.escape_unicode())?;
                }
                '<' | '>' | '&' | '"' | '\r' | '\u{7f}'.. => {
                    write!(out, "&#{};", u32::from(character))?
                }
                _ => write!(out, "{character}")?,
            }
        }
        writeln!(out, "</result>")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_report_holds_only_characters_that_xml_allows() {
        let mut report = Vec::new();
        let verdict = super::CheckVerdict::Wrong("\0\x1b\u{fffe}\u{ffff}\t<é😀]]>".into());
        verdict.write_report(&mut report, true).unwrap();
        let text = "\\u{0}\\u{1b}\\u{fffe}\\u{ffff}\t&#60;&#233;&#128512;]]&#62;";
        assert!(report.ends_with(format!("\"wrong-answer\">{text}</result>\n").as_bytes()));
    }
}
