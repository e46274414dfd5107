//! The names of moves: playing a list of them from the start, and checking that a plan reads back.

use crate::base::{Budget, Error};
use crate::packed::solve::Path;
use crate::packed::{Expansion, SuccessorGenerator};
use crate::rules::instance::{Instance, Machine, distinct};
use crate::rules::language::{Interpreter, plain};

/// How many of the moves that do apply a message lists.
const LISTED: usize = 12;
/// How many characters of a list of moves a message shows.
const MAX_SHOWN: usize = 60;

/// Splits a list of moves at the commas and line ends that are outside brackets and quotes.
fn listed(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0, false);
    let divides = move |letter: char| {
        is_quoted ^= letter == '"';
        if !is_quoted {
            depth += i64::from(letter == '[') - i64::from(letter == ']');
        }
        !is_quoted && depth == 0 && matches!(letter, ',' | '\n')
    };
    text.split(divides).map(str::trim).filter(|name| !name.is_empty())
}

/// A name's words, however they are spaced.
fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|it: char| it.is_whitespace() || "[],()\"".contains(it)).filter(|it| !it.is_empty())
}

/// A move that applies, with the state that it leads to.
struct Named {
    number: usize,
    name: String,
    after: Vec<u64>,
}

impl Named {
    /// How many of `wanted` its name's words are, if that list starts with them.
    fn words_in(&self, wanted: &[&str]) -> Option<usize> {
        let count = words(&self.name).count();
        words(&self.name).eq(wanted.get(..count)?.iter().copied()).then_some(count)
    }
}

impl Instance {
    /// The states that `moves` lead to, from those of `starts` in which they apply. Where no comma
    /// ends a name, the longest name that applies is taken.
    pub(super) fn after(
        &self,
        mut starts: Vec<u64>,
        moves: &str,
        budget: &Budget,
    ) -> Result<Vec<u64>, Error> {
        if let Some((what, span)) = self.timed_item() {
            let cause = format!("{what} counts from the start, so no moves can be played first");
            let fault = span.fault(cause);
            return Err(self.source.error(*fault.help("make the time part of the state"), None));
        }
        let (size, mut done) = (self.layout.words, 0);
        for part in listed(moves) {
            let all: Vec<&str> = words(part).collect();
            let mut wanted = &all[..];
            while !starts.is_empty() && !wanted.is_empty() {
                let options =
                    starts.chunks_exact(size).map(|state| self.named_moves(state, budget));
                let options = options.collect::<Result<Vec<_>, Error>>()?;
                let Some(count) =
                    options.iter().flatten().filter_map(|it| it.words_in(wanted)).max()
                else {
                    let text = if wanted.len() == all.len() { part } else { &wanted.join(" ") };
                    return Err(self.unplayable(done + 1, text, &starts[..size], &options));
                };
                let mut next = Vec::new();
                for (state, options) in starts.chunks_exact(size).zip(&options) {
                    if let Some(taken) =
                        options.iter().find(|it| it.words_in(wanted) == Some(count))
                    {
                        self.check_unique(taken, options, state)?;
                        let namesakes =
                            options.iter().filter(|it| it.words_in(wanted) == Some(count));
                        next.extend(namesakes.flat_map(|it| &it.after));
                    }
                }
                (starts, wanted, done) = (distinct(next, size), &wanted[count..], done + 1);
            }
        }
        Ok(starts)
    }

    /// Fails unless the names that `as` gives to a plan's moves would play that plan.
    pub(super) fn check_names(&self, path: &Path, budget: &Budget) -> Result<(), Error> {
        if !self.program.has_printed_names() {
            return Ok(());
        }
        for (state, &number) in path.states.chunks_exact(self.layout.words).zip(&path.moves) {
            let options = self.named_moves(state, budget)?;
            if let Some(taken) = options.iter().find(|it| it.number == number as usize) {
                self.check_unique(taken, &options, state)?;
            }
        }
        Ok(())
    }

    /// Fails if an `as` fails in a start, so that a long search does not end in that error.
    pub(super) fn check_first_names(&self, starts: &[u64], budget: &Budget) -> Result<(), Error> {
        match starts.get(..self.layout.words).filter(|_| self.program.has_printed_names()) {
            Some(start) => self.named_moves(start, budget).map(drop),
            None => Ok(()),
        }
    }

    fn named_moves(&self, state: &[u64], budget: &Budget) -> Result<Vec<Named>, Error> {
        let (mut out, mut all) = (Expansion::default(), Vec::new());
        budget.poll(0)?;
        Machine::new(self).expand(state, &mut out, budget);
        out.check()?;
        for (index, after) in out.states.chunks_exact(state.len()).enumerate() {
            let number = out.move_number(index) as usize;
            let context = |plain: &str| {
                format!("in the name of `{plain}`, in the state {}", self.state(state))
            };
            let name = self
                .printed_name(number, state)
                .map_err(|(plain, exit)| exit.into_error(&self.source, || context(&plain)))?;
            let schema = &self.moves_of(number).0.schema;
            if let Some(printed) = &schema.printed
                && (words(&name).next().is_none()
                    || name
                        .contains(|it: char| it.is_control() || it == char::REPLACEMENT_CHARACTER)
                    || !listed(&format!("{name},a")).eq([name.trim(), "a"]))
            {
                let fault = printed.span.fault(format!(
                    "the name \"{}\" cannot stand in a list of moves",
                    name.escape_debug()
                ));
                let help = "a name has a word, and no comma, open quote or open `[`; write `'0' + n` for a digit";
                return Err(self.source.error(*fault.help(help), Some(context(&schema.name))));
            }
            all.push(Named { number, name: name.into(), after: after.to_vec() });
        }
        Ok(all)
    }

    /// Fails if an `as` gives another of `options` the name of `taken`, and it leads elsewhere.
    fn check_unique(&self, taken: &Named, options: &[Named], state: &[u64]) -> Result<(), Error> {
        let namesakes = options
            .iter()
            .filter(|it| it.after != taken.after && words(&it.name).eq(words(&taken.name)));
        let mut printed = namesakes
            .flat_map(|other| [other, taken])
            .filter_map(|it| self.moves_of(it.number).0.schema.printed.as_ref());
        let Some(printed) = printed.next() else { return Ok(()) };
        let fault = printed
            .span
            .fault(format!("two moves print as `{}`, so a plan would be ambiguous", taken.name));
        let context = format!("both apply in the state {}", self.state(state));
        Err(self.source.error(*fault.help("give each of them a name of its own"), Some(context)))
    }

    /// Whether some move, which need not apply in `state`, may have a name that starts `wanted`.
    fn may_be_known(&self, wanted: &[&str], state: &[u64]) -> bool {
        let state = self.layout.unpack(&self.program.variables, state);
        let mut interpreter = Interpreter::new(&self.program, None);
        self.program.moves.iter().any(|moves| match &moves.schema.printed {
            None if !moves.rows.is_empty() => wanted.first() == Some(&&moves.schema.name[..]),
            Some(_) if !moves.rows.is_empty() || moves.schema.name_reads_state => true,
            _ => moves.choices.iter().any(|arguments| {
                let name = interpreter.move_name(&moves.schema, arguments, &state);
                name.is_ok_and(|name| wanted.starts_with(&Vec::from_iter(words(&name))))
            }),
        })
    }

    /// The error for the move at `position` of a list, where `text` is what is left of it.
    fn unplayable(
        &self,
        position: usize,
        text: &str,
        state: &[u64],
        options: &[Vec<Named>],
    ) -> Error {
        let names: indexmap::IndexSet<&str> =
            options.iter().flatten().map(|it| &it.name[..]).collect();
        let is_joined = |word: &str| names.iter().any(|&it| word != it && word.starts_with(it));
        let hint = match words(text).next().is_some_and(is_joined) {
            true => "; put spaces or commas between moves",
            false => "",
        };
        let mut listed: Vec<&str> = names.into_iter().take(LISTED + 1).collect();
        if let Some(more) = listed.get_mut(LISTED) {
            *more = "and more";
        }
        let help = if listed.is_empty() {
            "no move applies there".into()
        } else {
            format!("these moves apply there: {}", listed.join(", "))
        };
        let cause = match self.may_be_known(&Vec::from_iter(words(text)), state) {
            true => format!("does not apply in the state {}", self.state(state)),
            false => "is unknown".into(),
        };
        let shown: String = text.chars().take(MAX_SHOWN).map(plain).collect();
        Error::Invalid(format!("move {position}, `{shown}`, {cause}\nhelp: {help}{hint}"))
    }
}
