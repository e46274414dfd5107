//! Runs the long loops of constants and `output` as lowered code.
//!
//! The code works on a copy of the loop's variables. If it bails out, that copy is dropped, and the
//! interpreter goes on from where it offered the loop, and finds the error.

use foldhash::HashMap;

use super::jit::Driver;
use super::layout::Layout;
use super::lower::ir::Op;
use super::lower::loop_variables::{Binding, HAS_ENDED, MAX_SMALL, Surroundings};
use super::lower::{CHARACTER, Compiler, Tables};
use super::tier::{Batch, Engine, Tier};
use crate::base::Budget;
use crate::packed::Expansion;
use crate::rules::language::{
    Accelerate, Accelerator, Data, Exit, Interpreter, Items, Loop, MAX_ELEMENTS, Numbers,
    OFFER_INTERVAL, Ran, character, write_number,
};

/// A loop with fewer iterations to go than this is not worth a call.
const MIN_ITERATIONS: usize = 16;
/// A loop is lowered once it has this many iterations to go, or behind it in all its runs.
const ITERATIONS_TO_LOWER: usize = 256;
/// It is tried again once it has this many times as many behind it.
const BACK_OFF: usize = 4;
/// Copying this many numbers in and out takes about as long as interpreting an iteration.
const COPIES_PER_ITERATION: usize = 8;
/// An iteration with a loop of its own counts as this many.
const INNER_ITERATIONS: usize = 16;
/// A local array of up to this many numbers is copied in if only its elements are used, so that the
/// code serves for its later values too.
const MAX_COPIED: usize = 1024;
/// One call runs this many iterations, unless they have loops of their own.
const BATCH: usize = 1024;
/// The clock is read once in this many steps.
const POLL_STEPS: usize = 1 << 16;

pub(crate) fn accelerate(engine: Engine) -> Accelerate {
    fn new(engine: Engine) -> Option<Box<dyn Accelerator>> {
        Some(Box::new(Loops { engine, sites: HashMap::default(), tables: Tables::default() }))
    }
    match engine {
        Engine::Auto => || new(Engine::Auto),
        Engine::Compiled => || new(Engine::Compiled),
        Engine::Interpreter => || None,
    }
}

struct Loops {
    engine: Engine,
    /// The loops that have been offered, by the address of their syntax.
    sites: HashMap<*const (), Site>,
    tables: Tables,
}

/// One loop of the file.
#[derive(Default)]
struct Site {
    may_end_early: bool,
    has_inner_loop: bool,
    /// How many iterations have been interpreted, and at which count to lower it again.
    iterations: usize,
    next_attempt: usize,
    has_failed: bool,
    body: Option<Body>,
}

/// The code of one iteration.
struct Body {
    tier: Tier,
    bindings: Vec<Binding>,
    memory_len: usize,
    /// An item of the shape that the code takes, and the lengths of what it collects for each.
    item: Data,
    lengths: Vec<usize>,
    /// The most that one iteration of a loop inside it spends, if there is such a loop.
    inner_steps: Option<usize>,
}

impl Accelerator for Loops {
    fn finish(
        &mut self,
        interpreter: &mut Interpreter,
        which: Loop,
        done: usize,
        items: &Items,
    ) -> Ran<Option<Data>> {
        let is_eager = self.engine == Engine::Compiled;
        let least = if is_eager { 1 } else { MIN_ITERATIONS };
        let Some(budget) = interpreter.budget.filter(|_| items.left() >= least) else {
            return Ok(None);
        };
        let address = match which {
            Loop::For(body) | Loop::While(_, body) => std::ptr::from_ref(body).cast(),
            Loop::Each(each, _) => std::ptr::from_ref(each).cast(),
        };
        let site = self.sites.entry(address).or_insert_with(|| Site {
            may_end_early: which.may_end_early(),
            has_inner_loop: which.has_inner_loop(),
            next_attempt: if is_eager { 0 } else { ITERATIONS_TO_LOWER },
            ..Site::default()
        });
        let expected = if site.may_end_early { done.min(items.left()) } else { items.left() };
        let Some(item) = items.clone().next().filter(|_| expected >= least) else {
            return Ok(None);
        };
        site.iterations += expected.min(OFFER_INTERVAL);
        site.body.take_if(|body| !body.suits(interpreter, &item));
        let locals = &interpreter.locals[interpreter.frame..];
        if site.body.is_none() && site.is_due(expected, locals, is_eager) {
            let lower = |most| Body::new(interpreter, which, &item, most, &self.tables, budget);
            site.body = [MAX_COPIED, MAX_SMALL].into_iter().find_map(lower);
            // Lowering gives up at a limit without saying so.
            budget.poll(0).map_err(Exit::Stopped)?;
            self.tables.drop_unused();
            site.postpone();
        }
        let iterations =
            expected.saturating_mul(if site.has_inner_loop { INNER_ITERATIONS } else { 1 });
        let is_worth_copying =
            |body: &&Body| is_eager || body.memory_len / COPIES_PER_ITERATION <= iterations;
        let Some(body) = site.body.as_ref().filter(is_worth_copying) else { return Ok(None) };
        let printed = interpreter.text().len();
        let value = body.run(self.engine, interpreter, which, items.clone(), budget)?;
        if value.is_none() {
            interpreter.text().truncate(printed);
            site.body = None;
            site.postpone();
        }
        Ok(value)
    }
}

impl Site {
    /// Whether to lower the loop now, with this many iterations `expected`. That may copy any of the
    /// `locals`, and must not cost more than the loop does.
    fn is_due(&self, expected: usize, locals: &[Data], is_eager: bool) -> bool {
        let copies = || locals.iter().map(Data::size).sum::<usize>();
        let is_long =
            expected >= ITERATIONS_TO_LOWER && copies() / COPIES_PER_ITERATION <= expected;
        self.iterations >= self.next_attempt || !self.has_failed && (is_eager || is_long)
    }

    /// Records an attempt, and puts the next off for so long that failures cost little in all.
    fn postpone(&mut self) {
        self.has_failed = self.body.is_none();
        self.next_attempt = BACK_OFF * self.iterations;
    }
}

impl Body {
    fn new(
        interpreter: &Interpreter,
        which: Loop,
        item: &Data,
        max_copied: usize,
        tables: &Tables,
        budget: &Budget,
    ) -> Option<Self> {
        let (program, locals) = (interpreter.program, &interpreter.locals[interpreter.frame..]);
        let words = Some(item.flat().len()).filter(|words| (1..=MAX_SMALL).contains(words))?;
        let (mut bindings, memory_len) = which.bindings(locals, max_copied)?;
        let mut variables = interpreter.state.clone();
        variables.resize(program.variables.len(), Data::Number(0));
        variables.extend_from_slice(locals);
        let distance_table = &|of: &_| interpreter.distance_table(of).cloned();
        let compiler = Compiler { program, layout: &Layout::new(&[]), budget, tables };
        let surroundings = Surroundings { bindings: &bindings, distance_table };
        let (code, lengths) = compiler.iteration(which, surroundings, &variables, item)?;
        let spent = |op: &Op| if let Op::Spend(steps) = *op { Some(steps) } else { None };
        let inner_steps = code.ops.iter().filter_map(spent).max();
        // A sample that shared a variable's array would make the interpreter copy that.
        for binding in bindings.iter_mut().filter(|it| it.offset.is_some()) {
            binding.sample = binding.sample.refilled([]);
        }
        let tier = Tier::new(Some(code), Driver::Batch { words, emitted_words: 0 });
        Some(Self { tier, bindings, memory_len, item: item.clone(), lengths, inner_steps })
    }

    fn suits(&self, interpreter: &Interpreter, item: &Data) -> bool {
        let locals = &interpreter.locals[interpreter.frame..];
        self.item.has_shape_of(item) && self.bindings.iter().all(|it| it.admits(&locals[it.local]))
    }

    /// Returns `None` if the interpreter must run the loop after all.
    fn run(
        &self,
        engine: Engine,
        interpreter: &mut Interpreter,
        which: Loop,
        mut items: Items,
        budget: &Budget,
    ) -> Ran<Option<Data>> {
        let mut collected = Numbers::with_capacity(0);
        if let Loop::Each(each, earlier) = which {
            let has_shape = |item: &Data| {
                item.axes().unwrap_or_default() == self.lengths
                    && item.depth() == self.lengths.len()
            };
            if !earlier.iter().all(has_shape) {
                return Ok(None);
            }
            let expected = if each.filter.is_some() { 0 } else { items.left().min(MAX_ELEMENTS) };
            collected = Numbers::with_capacity(earlier.len() + expected);
            earlier.iter().for_each(|item| item.each_number(|number| collected.push(number)));
        }
        if !items.are_alike() {
            return Ok(None);
        }
        let mut memory = vec![0; self.memory_len];
        for (binding, mut offset) in self.in_memory() {
            interpreter.locals[interpreter.frame + binding.local].each_number(|number| {
                memory[offset] = number;
                offset += 1;
            });
        }

        let batch_len = if self.inner_steps.is_some() { 1 } else { BATCH };
        let (mut words, mut out) = (Vec::new(), Expansion::default());
        // Only iterations are counted, so these steps are never more than the interpreter's.
        let (mut steps, mut polled) = (0, 0);
        while items.left() > 0 && memory[HAS_ENDED] == 0 {
            let count = batch_len.min(items.left());
            items.take_words(count, &mut words);
            out.clear();
            let mut batch =
                Batch { states: &words, next: 0, out: &mut out, cuts: &[], memory: &mut memory };
            let spent = self.tier.run(&mut batch, engine, &self.tier, budget).unwrap_or(0);
            let finished = batch.next;
            steps += self.inner_steps.map_or(0, |most| spent / most);
            steps += if memory[HAS_ENDED] == 0 { count } else { 0 };
            match which {
                Loop::Each(..) => collected.extend_from_words(&out.costs),
                _ => print(&out, interpreter.text()),
            }
            if finished < count
                || steps > interpreter.steps_left()
                || collected.len() > MAX_ELEMENTS
            {
                return Ok(None);
            }
            if steps - polled >= POLL_STEPS {
                polled = steps;
                budget.poll(0).map_err(Exit::Stopped)?;
                let bytes = interpreter.text().len() + collected.as_bytes().len();
                budget.check_bytes(bytes).map_err(Exit::Stopped)?;
            }
        }

        interpreter.add_steps(steps);
        for (binding, offset) in self.in_memory().filter(|it| it.0.is_changed) {
            let local = &mut interpreter.locals[interpreter.frame + binding.local];
            *local = local.refilled(memory[offset..].iter().copied());
        }
        Ok(Some(match which {
            Loop::Each(..) if collected.len() == 0 => Data::numbers([]),
            Loop::Each(..) => Data::dense(collected, &self.lengths),
            _ => Data::Number(0),
        }))
    }

    fn in_memory(&self) -> impl Iterator<Item = (&Binding, usize)> {
        self.bindings.iter().filter_map(|binding| Some((binding, binding.offset?)))
    }
}

fn print(out: &Expansion, text: &mut String) {
    for (index, &value) in out.costs.iter().enumerate() {
        match out.move_number(index) {
            CHARACTER => text.push(character(value as i64)),
            _ => write_number(text, value as i64),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::language::{ValueKind, syntax};

    #[test]
    fn each_kind_of_loop_leaves_the_interpreter() {
        for body in [
            "for i in 0..5000 { all[i % 100] += sum([i, 1, 2, 3]) }",
            "let i = 0; while i < 5000 { i += sum([1, 0, 0, 0]); all[i % 100] = i }",
            "all[0] = max([sum([i, 1, 2, 3]) for i in 0..5000 if i % 9])",
        ] {
            let text = format!(
                "fn f() {{ let all = [0; 100]; {body}; return all }}; const A = f(); state x: 0..2"
            );
            let (template, budget) = (syntax::parse(&text).ok().unwrap(), Budget::unlimited());
            let program = template.base(&Default::default(), || None, &budget).ok().unwrap();
            let ValueKind::Constant { value: Some(call), .. } = &template.values[0].kind else {
                panic!()
            };
            let [plain, lowered] = [Engine::Interpreter, Engine::Auto].map(|engine| {
                let mut interpreter = Interpreter::new(&program, Some(&budget));
                (interpreter.accelerate(accelerate(engine)).value(call).ok(), interpreter.steps())
            });
            // Lowered code counts only its iterations as steps.
            assert!(plain.0.is_some() && plain.0 == lowered.0 && lowered.1 < plain.1 / 2, "{body}");
        }
    }
}
