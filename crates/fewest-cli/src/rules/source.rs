//! Where rules come from: a file or a built-in problem, with its parameters.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use fewest::rules::{Engine, Problem};
use fewest_app::Context;
use fewest_app::contest::built_in::{self, BuiltIn};
use fewest_app::rules::{ENGINES, RequestLimits, RulesRequest, UserValue, by_name, load_problem};
use fewest_io::text::Labels;
use fewest_io::{Error, Result, quote, rules};

use crate::console::Console;
use crate::files::Files;
use crate::{allocator, interrupt};

#[derive(clap::Args)]
pub struct Settings {
    /// Give a parameter its value: JSON, a word, @FILE, @digits:FILE or @chars:FILE; may be
    /// repeated
    #[arg(long, value_name = "NAME=VALUE", help_heading = "The rules")]
    pub set: Vec<String>,
    /// How moves are run; auto compiles them once the search is long enough to gain
    #[arg(long, default_value = "auto", value_parser = PossibleValuesParser::new(ENGINES.map(|(name, _)| name)).try_map(|name| by_name(&ENGINES, &name, "an engine")), help_heading = "The rules")]
    engine: Engine,
    /// Whether the first row of an @FILE table names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true, hide_short_help = true, help_heading = "The rules")]
    header: Option<bool>,
    /// Whether the first column of an @FILE table names the rows
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true, hide_short_help = true, help_heading = "The rules")]
    index: Option<bool>,
    /// Whether the name of a built-in problem stands for its wide rules.
    #[arg(skip)]
    pub prefers_wide: bool,
}

/// Whether `path` is an executable. A solution is often named after its problem, and must not hide
/// the built-in rules.
fn is_program(path: &Path) -> bool {
    const MAGIC: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"#!/"];
    let mut head = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && MAGIC.iter().any(|magic| head.starts_with(magic))
}

/// Holds the whole process to `limits` from now on, and returns them.
pub fn enforce(limits: RequestLimits, console: &Console) -> RequestLimits {
    allocator::limit(limits.memory);
    interrupt::set_deadline(limits.deadline, console.watch().clone());
    limits
}

impl Settings {
    /// The name and the text of the rules in a file, or else of a built-in problem.
    pub fn text(
        &self,
        path: &Path,
        files: &mut Files,
        console: &Console,
    ) -> Result<(String, String)> {
        let find = if self.prefers_wide { built_in::find_wide } else { built_in::find };
        if let Some(BuiltIn { id, rules }) = path.to_str().and_then(find)
            && (!path.is_file() || is_program(path))
        {
            return Ok((format!("{id}.few"), rules.into()));
        }
        if let Some(number) = path.to_str().filter(|name| built_in::is_id(name))
            && !path.is_file()
        {
            built_in::require(number)?;
        }
        files.add_input(path)?;
        let input = console.open(path)?;
        Ok((input.name().into(), rules::text(input)?))
    }

    /// Loads the problem, and returns it with its name.
    pub fn load(
        &self,
        path: &Path,
        limits: RequestLimits,
        files: &mut Files,
        console: &Console,
    ) -> Result<(Problem, String)> {
        let request = self.request(path, limits, files, console)?;
        let problem = load_problem(&request, console)?;
        Ok((problem.limits(limits.for_search(console)), request.name))
    }

    pub fn request(
        &self,
        path: &Path,
        limits: RequestLimits,
        files: &mut Files,
        console: &Console,
    ) -> Result<RulesRequest> {
        let (name, text) = self.text(path, files, console)?;
        let labels = Labels { header: self.header, index: self.index };
        let mut request =
            RulesRequest { name, text, engine: self.engine, labels, limits, ..Default::default() };
        for setting in &self.set {
            let Some((name, text)) = setting.split_once('=') else {
                let cause = format!("--set: {} is not NAME=VALUE", quote(setting));
                return Err(Error::new(cause).help("write `--set n=10`"));
            };
            if let Some((_, path)) = rules::value_file(text) {
                files.add_input(path)?;
            }
            request.parameters.push((name.trim().into(), UserValue::Text(text.into())));
        }
        Ok(request)
    }
}
