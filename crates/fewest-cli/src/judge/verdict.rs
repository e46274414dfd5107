//! A checker's verdict, in testlib's words, exit codes and report files.

use std::io::{self, Write};

use serde_json::{Value, json};

pub enum Verdict {
    Ok(String),
    Wrong(String),
    Malformed(String),
    Fail(String),
}

impl Verdict {
    /// The exit status, the word that people read, the outcome that judging systems do, and the cause.
    fn parts(&self) -> (u8, &'static str, &'static str, &str) {
        match self {
            Self::Ok(why) => (0, "ok", "accepted", why.trim_end()),
            Self::Wrong(why) => (1, "wrong answer", "wrong-answer", why.trim_end()),
            Self::Malformed(why) => {
                (2, "wrong output format", "presentation-error", why.trim_end())
            }
            Self::Fail(why) => (3, "FAIL", "fail", why.trim_end()),
        }
    }

    /// Prints it, and returns the exit status.
    pub fn report(&self) -> u8 {
        let (code, word, _, why) = self.parts();
        let _ = writeln!(io::stderr(), "{word} {why}");
        code
    }

    pub fn object(&self) -> Value {
        let (_, word, outcome, why) = self.parts();
        json!({"status": "complete", "verdict": word, "outcome": outcome, "message": why})
    }

    pub fn write_report(&self, out: &mut dyn Write, as_xml: bool) -> io::Result<()> {
        let (_, _, outcome, why) = self.parts();
        if !as_xml {
            return out.write_all(why.as_bytes());
        }
        write!(
            out,
            r#"<?xml version="1.0" encoding="windows-1251"?><result outcome = "{outcome}">"#
        )?;
        for character in why.chars() {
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
        let verdict = super::Verdict::Wrong("\0\x1b\u{fffe}\u{ffff}\t<é😀]]>".into());
        verdict.write_report(&mut report, true).unwrap();
        let text = "\\u{0}\\u{1b}\\u{fffe}\\u{ffff}\t&#60;&#233;&#128512;]]&#62;";
        assert!(report.ends_with(format!("\"wrong-answer\">{text}</result>\n").as_bytes()));
    }
}
