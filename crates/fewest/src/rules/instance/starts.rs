//! The starts of a program.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use indexmap::IndexSet;

use crate::base::{Budget, Error};
use crate::packed::Expansion;
use crate::rules::compile::jit::Driver;
use crate::rules::compile::layout::Layout;
use crate::rules::compile::lower::{Compiler, Tables};
use crate::rules::compile::tier::{Batch, Engine, Tier};
use crate::rules::language::{
    Data, Exit, Interpreter, Items, MAX_ELEMENTS, Program, Ran, Schema, Source, move_text,
};

/// The peak memory for each word of the starts, while their duplicates are removed.
const START_WORD_BYTES: usize = 48;
/// A `start` with fewer choices than this is not worth lowering.
const MIN_LOWERED: usize = 256;
/// Lowered code is run on this many choices at a time.
const BATCH: usize = 1024;

/// The file's starts, and for each variable whether its range cut one off.
pub(crate) fn starts(
    program: &Program,
    layout: &Layout,
    source: &Source,
    engine: Engine,
    budget: &Budget,
) -> Result<(Vec<u64>, Vec<bool>), Error> {
    let declared = program.declared_state();
    let cuts = declared.iter().map(|_| false.into()).collect();
    let mut list =
        StartList { program, layout, source, budget, declared, starts: Vec::new(), cuts };
    if program.defined.starts.is_empty() {
        layout.pack(&list.declared, &mut list.starts);
    }
    for schema in &program.defined.starts {
        list.add(schema, engine).map_err(|exit| exit.into_error(source, || "in `start`".into()))?;
    }
    let cuts = list.cuts.into_iter().map(AtomicBool::into_inner).collect();
    Ok((distinct(list.starts, layout.words), cuts))
}

struct StartList<'a> {
    program: &'a Program,
    layout: &'a Layout,
    source: &'a Source,
    budget: &'a Budget,
    declared: Vec<Data>,
    starts: Vec<u64>,
    cuts: Vec<AtomicBool>,
}

impl StartList<'_> {
    fn add(&mut self, schema: &Schema, engine: Engine) -> Ran<()> {
        let mut interpreter = Interpreter::new(self.program, Some(self.budget));
        if engine != Engine::Interpreter
            && let [range] = &schema.ranges[..]
            && self.add_lowered(schema, interpreter.items(range)?, engine)?
        {
            return Ok(());
        }
        let mut runner = Interpreter::new(self.program, Some(self.budget));
        let mut count = 0;
        interpreter.each_choice(schema, &mut |arguments| {
            count += 1;
            if count > MAX_ELEMENTS {
                let fault = schema.span.fault(format!("there are over {MAX_ELEMENTS} starts"));
                return Err(fault
                    .help("use fewer starts, and make the choice in a first move")
                    .into());
            }
            match runner.run_move(schema, arguments, &self.declared) {
                Ok(_) => self.layout.pack(&runner.state, &mut self.starts),
                Err(Exit::Cut(variable)) => self.cuts[variable].store(true, Relaxed),
                Err(Exit::Refused) => {}
                Err(exit) => {
                    let context = || format!("in `{}`", move_text(schema, arguments));
                    return Err(exit.into_error(self.source, context).into());
                }
            }
            self.check_memory()
        })
    }

    fn check_memory(&self) -> Ran<()> {
        let bytes = self.program.bytes + START_WORD_BYTES * self.starts.len();
        self.budget.check_bytes(bytes).map_err(Exit::Stopped)
    }

    /// Adds the starts for all `items` with lowered code, or returns false and adds none.
    fn add_lowered(&mut self, schema: &Schema, mut items: Items, engine: Engine) -> Ran<bool> {
        let Self { program, layout, budget, .. } = *self;
        let least = if engine == Engine::Compiled { 1 } else { MIN_LOWERED };
        let is_suitable = (least..=MAX_ELEMENTS).contains(&items.left()) && items.are_alike();
        let item = items.clone().next().filter(|it| is_suitable && !it.flat().is_empty());
        let Some(item) = item else { return Ok(false) };
        let code =
            Compiler { program, layout, budget, tables: &Tables::default() }.start(schema, &item);
        let emitted_words = program.emitted_words(layout.words);
        let tier = Tier::new(code, Driver::Batch { words: item.size(), emitted_words });
        let (earlier, mut words, mut out) = (self.starts.len(), Vec::new(), Expansion::default());
        while items.left() > 0 {
            items.take_words(BATCH, &mut words);
            out.clear();
            let mut batch = Batch {
                states: &words,
                next: 0,
                out: &mut out,
                cuts: &self.cuts,
                memory: &mut [0],
            };
            tier.run(&mut batch, engine, &tier, budget);
            if batch.next * item.size() < words.len() {
                self.starts.truncate(earlier);
                return Ok(false);
            }
            let emitted = out.states.chunks_exact(emitted_words);
            self.starts.extend(emitted.flat_map(|words| &words[..layout.words]));
            budget.poll(0).map_err(Exit::Stopped)?;
            self.check_memory()?;
        }
        Ok(true)
    }
}

/// The states in order, without repeats.
pub(crate) fn distinct(states: Vec<u64>, words: usize) -> Vec<u64> {
    if states.chunks_exact(words).is_sorted_by(|one, next| one < next) {
        return states;
    }
    let states: IndexSet<&[u64], foldhash::fast::RandomState> =
        states.chunks_exact(words).collect();
    states.into_iter().flatten().copied().collect()
}
