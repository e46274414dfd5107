//! The `fewest` command. It parses flags into requests for `fewest_app`, and prints the reports.
//!
//! It is a library only so that the Python package can bring the same command.

mod allocator;
mod console;
mod files;
mod interrupt;
mod judge;
mod maps;
mod rules;
mod status;
mod stderr;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use fewest_app::contest::CheckVerdict;
use fewest_io::Result;

use console::{Console, GlobalArguments};
use status::Status;

/// The fewest moves from here to there, and which they are: exact and fast.
#[derive(Parser)]
#[command(name = "fewest", bin_name = "fewest", version, max_term_width = 100)]
#[command(before_help = "Example: fewest route map.txt --from 0,0 --to 7,12 --moves octile")]
#[command(
    after_help = "Exit status: 0 answered, 1 no path or plan, 2 bad input, 3 stopped, 4 a result failed its check."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArguments,
}

#[derive(Subcommand)]
enum Command {
    Field(maps::field::Arguments),
    Route(maps::route::Arguments),
    Matrix(maps::matrix::Arguments),
    Drive(maps::drive::Arguments),
    Solve(rules::solve::Arguments),
    Explore(rules::explore::Arguments),
    Table(rules::table::Arguments),
    Judge(judge::Arguments),
    Check(judge::check::Arguments),
    Generate(judge::generate::Arguments),
    Stress(judge::stress::Arguments),
    Test(judge::test::Arguments),
    Package(judge::package::Arguments),
    /// Print a script that completes these commands in your shell
    #[command(
        before_help = "Example: fewest completions bash > ~/.local/share/bash-completion/completions/fewest"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The groups of commands, as `--help` lists them.
const GROUPS: [(&str, &[&str]); 4] = [
    ("Maps", &["field", "route", "matrix", "drive"]),
    ("Puzzles, from a rules file", &["solve", "explore", "table"]),
    ("Contest problems", &["test", "stress", "judge", "generate", "check", "package"]),
    ("Your shell", &["completions"]),
];

/// clap has no headings for subcommands, so they are listed in the template.
fn command() -> clap::Command {
    let command = Arguments::command();
    let (header, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut template = "{before-help}{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (group, names) in GROUPS {
        template += &format!("\n{header}{group}:{header:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(clap::Command::get_about);
            template += &format!("  {literal}{name:13}{literal:#}{}\n", about.unwrap_or_default());
        }
    }
    template += &format!("\n{header}Everywhere:{header:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

/// Runs a command line, of which the first word is the program, and returns the exit status.
/// `launcher` is the command that starts another process like this one.
pub fn run(words: impl IntoIterator<Item = OsString>, launcher: Vec<OsString>) -> u8 {
    let mut words: Vec<OsString> = words.into_iter().collect();
    if let [_, first, folder] = &words[..]
        && first == fewest_runner::SUPERVISE
    {
        return fewest_runner::supervise(folder.as_ref()).is_err().into();
    }
    allocator::exit_when_full();
    let is_command =
        |word: &&OsString| GROUPS.iter().flat_map(|group| group.1).any(|name| *word == name);
    let is_check = words.iter().skip(1).find(is_command).is_some_and(|word| word == "check");
    // testlib writes this long option with one dash.
    if let Some(word) =
        words.iter_mut().find(|word| is_check && word.eq_ignore_ascii_case("-appes"))
    {
        *word = "--appes".into();
    }
    let parsed = command().try_get_matches_from(&words);
    let parsed = parsed.and_then(|mut matches| Arguments::from_arg_matches_mut(&mut matches));
    let Arguments { command, global } = match parsed {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && is_check => {
            return judge::check::print_verdict(&CheckVerdict::Fail(error.to_string()));
        }
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let console = Console::new(global);
    let result = console.check_environment().and_then(|()| match command {
        Command::Field(arguments) => arguments.run(&console),
        Command::Route(arguments) => arguments.run(&console),
        Command::Matrix(arguments) => arguments.run(&console),
        Command::Drive(arguments) => arguments.run(&console),
        Command::Solve(arguments) => arguments.run(&console),
        Command::Explore(arguments) => arguments.run(&console),
        Command::Table(arguments) => arguments.run(&console),
        Command::Judge(arguments) => arguments.run(&console),
        Command::Check(arguments) => Ok(Status::Verdict(arguments.run(&console))),
        Command::Generate(arguments) => arguments.run(&console),
        Command::Stress(arguments) => arguments.run(&launcher, &console),
        Command::Test(arguments) => arguments.run(&launcher, &console),
        Command::Package(arguments) => arguments.run(&launcher, &console),
        Command::Completions { shell } => completions(shell, &console),
    });
    result.unwrap_or_else(|error| console.report(error)).code()
}

fn completions(shell: clap_complete::Shell, console: &Console) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "fewest", &mut script);
    console.print(|out| out.write_all(&script))?;
    Ok(Status::Answered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_every_command_in_a_group() {
        let help = command().render_help().to_string();
        for subcommand in command().get_subcommands() {
            let line =
                format!("\n  {:13}{}", subcommand.get_name(), subcommand.get_about().unwrap());
            assert!(help.contains(&line), "{help}");
        }
    }
}
