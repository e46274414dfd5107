//! `fewest check`: a checker with testlib's arguments, words and exit codes.

use std::io::{self, Write};
use std::path::PathBuf;

use fewest_app::contest::{CheckRequest, CheckVerdict};
use fewest_app::rules::RequestLimits;
use fewest_io::output::Output;
use fewest_io::rules::value_file;
use fewest_io::{Result, json};

use crate::console::Console;
use crate::files::{Files, write_all};
use crate::rules::source::{Settings, enforce};

/// Is this program's output right?
#[derive(clap::Args)]
#[command(before_help = "Example: fewest check dslr case.in mine.out")]
#[command(
    after_help = "Exit status, as testlib's: 0 ok, 1 wrong answer, 2 wrong output format, 3 FAIL."
)]
pub struct Arguments {
    /// A rules file, or the number of a built-in problem
    problem: PathBuf,
    /// The judge's input
    input: PathBuf,
    /// The output to check
    output: PathBuf,
    /// The jury's output, which is checked too
    answer: Option<PathBuf>,
    /// Also write the message to this file; add -appes after it for testlib's XML
    report: Option<PathBuf>,
    #[arg(long, hide = true, requires = "report")]
    appes: bool,
    /// Be an output validator of the ICPC format: take INPUT ANSWER FEEDBACK_DIR, read the output
    /// from standard input, and exit with 42 or 43
    #[arg(long, requires = "answer", conflicts_with = "report")]
    kattis: bool,
    /// Ignored; judging systems pass it
    #[arg(long, value_name = "NAME")]
    testset: Option<String>,
    /// Ignored; judging systems pass it
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

impl Arguments {
    /// Returns the exit status.
    pub fn run(mut self, console: &Console) -> u8 {
        if self.kattis {
            self.report = self.answer.take().map(|folder| folder.join("judgemessage.txt"));
            self.answer = Some(std::mem::replace(&mut self.output, "-".into()));
        }
        self.settings.prefers_wide = true;
        self.fail_if_stopped(console.json);
        let mut files = Files::default();
        let mut verdict = self.verdict(&mut files, console).unwrap_or_else(CheckVerdict::from);
        let written = files
            .add_outputs(self.report.as_slice(), Output::ANY_EXTENSION)
            .and_then(|outputs| write_all(&outputs, |out| verdict.write_report(out, self.appes)));
        if let Err(error) = written {
            verdict = CheckVerdict::Fail(error.to_string());
        }
        if console.json {
            let _ = console.print(|out| json::write_line(out, &verdict.to_json()));
        }
        let status = print_verdict(&verdict);
        if self.kattis { verdict.kattis_status() } else { status }
    }

    /// Makes the verdict FAIL if the process is stopped, such as for lack of memory.
    fn fail_if_stopped(&self, as_json: bool) {
        let value_file = |setting: &String| Some(value_file(setting.split_once('=')?.1)?.1.into());
        let named = [&self.problem, &self.input, &self.output].into_iter().chain(&self.answer);
        let inputs: Vec<PathBuf> =
            named.cloned().chain(self.settings.set.iter().filter_map(value_file)).collect();
        let (report, appes) = (self.report.clone(), self.appes);
        crate::interrupt::report_with(move |reason| {
            let verdict = CheckVerdict::Fail(format!("the check was stopped: {reason}"));
            print_verdict(&verdict);
            if as_json {
                let _ = json::write_line(&mut io::stdout(), &verdict.to_json());
            }
            if let Some(Ok(output)) =
                report.map(|path| Output::check(&path, Output::ANY_EXTENSION, &inputs))
            {
                let _ = write_all(&[output], |out| verdict.write_report(out, appes));
            }
        });
    }

    fn verdict(&self, files: &mut Files, console: &Console) -> Result<CheckVerdict> {
        let input = files.input(&self.input)?;
        let output = files.input(&self.output)?;
        let request = CheckRequest { output, answer: files.optional_input(&self.answer)? };
        let limits = enforce(RequestLimits::default(), console);
        let (problem, _) = self.settings.load(&self.problem, limits, files, console)?;
        request.check(&problem, &input, console)
    }
}

/// Prints `verdict` to standard error, and returns its exit status.
pub fn print_verdict(verdict: &CheckVerdict) -> u8 {
    let (status, line) = verdict.status_and_line();
    let _ = writeln!(io::stderr(), "{line}");
    status
}
