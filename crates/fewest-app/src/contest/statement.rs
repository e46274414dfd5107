//! A problem's statement, from the comment that opens its rules.

/// The title and the paragraphs of the statement.
pub struct Statement {
    pub(super) title: String,
    lines: Vec<String>,
}

impl Statement {
    /// The first line of the comment is the title. Rules with no comment have their `name` as that.
    pub fn of(rules: &str, name: &str) -> Self {
        let comment = rules.trim_start().lines().map_while(|line| line.strip_prefix('#'));
        let mut lines = comment.map(str::trim).filter(|line| !line.starts_with("Lesson "));
        let title = lines.next().filter(|title| !title.is_empty()).unwrap_or(name);
        Self { title: title.trim_end_matches('.').into(), lines: lines.map(String::from).collect() }
    }

    /// Its paragraphs. An empty line, `Input:` and `Output:` each begin one.
    pub fn paragraphs(&self) -> Vec<String> {
        let goes_on = |_: &String, next: &String| {
            !(next.is_empty() || next.starts_with("Input: ") || next.starts_with("Output: "))
        };
        let all = self.lines.chunk_by(goes_on).map(|lines| lines.join(" ").trim().to_owned());
        all.filter(|paragraph| !paragraph.is_empty()).collect()
    }

    /// The statement as the ICPC format has it. `Input:` and `Output:` begin its sections.
    pub(super) fn to_latex(&self) -> String {
        let mut text = format!("\\problemname{{{}}}\n", escape(&self.title));
        for mut line in self.lines.iter().map(String::as_str) {
            for heading in ["Input", "Output"] {
                if let Some(rest) =
                    line.strip_prefix(heading).and_then(|rest| rest.strip_prefix(": "))
                {
                    text += &format!("\n\\section*{{{heading}}}\n");
                    line = rest;
                }
            }
            text += &(escape(line) + "\n");
        }
        text
    }
}

/// Writes `text` so that LaTeX takes none of it for a command.
fn escape(text: &str) -> String {
    let escaped = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '<' | '>' | '|' => format!("${character}$"),
        '×' => "$\\times$".into(),
        '−' => "$-$".into(),
        '≤' => "$\\le$".into(),
        '≥' => "$\\ge$".into(),
        _ if character.is_control() => " ".into(),
        _ => character.into(),
    };
    text.chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_stays_text() {
        let rules = "# 100% \\input{x}.\n#\n# a_b ^^5c\n# Input: $n$\ninput n: 0..9 # later";
        let expected = "\\problemname{100\\% \\textbackslash{}input\\{x\\}}\n\n\
            a\\_b \\textasciicircum{}\\textasciicircum{}5c\n\n\\section*{Input}\n\\$n\\$\n";
        assert_eq!(super::Statement::of(rules, "rules").to_latex(), expected);
    }
}
