//! The loop of Dijkstra's algorithm, which relaxes each successor where it is made. While every open
//! state costs 1 more than the current one, as in a 0–1 BFS, it also goes on to the next cost by
//! itself. Otherwise it returns for the heap to choose. Its plain twin is `DijkstraQueue::expand`.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC::*;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Variable;

use super::translator::{Hooks, Translator};
use crate::packed::TOO_FAR;
use crate::rules::compile::jit::frames::DijkstraFrame as Frame;
use crate::rules::compile::lower::ir::Operand;

const SETTLED: usize = offset_of!(Frame, settled);
const IMPROVED: usize = offset_of!(Frame, improved);
const FARTHEST: usize = offset_of!(Frame, farthest);
const IMPROVED_BYTES: usize = size_of::<[u64; 2]>();

struct Dijkstra {
    has_waits: bool,
    has_deadline: bool,
    state: Value,
    now: Value,
}

pub(super) fn write(code: &mut Translator, has_waits: bool, has_deadline: bool) {
    let head = code.variable(offset_of!(Frame, head));
    let cost = code.variable(offset_of!(Frame, now));
    let [top, next_cost] = [(); 2].map(|()| code.builder.create_block());
    code.enter(top);
    let index = code.builder.use_var(head);
    let until = code.field(offset_of!(Frame, until));
    code.unless(UnsignedLessThan, index, until, code.exit);
    let settled = code.field(Translator::len_of(SETTLED));
    code.unless(UnsignedLessThan, index, settled, next_cost);
    let (state, now) = (code.get_u32(SETTLED, index), code.builder.use_var(cost));
    code.body(&Dijkstra { has_waits, has_deadline, state, now }, head, top);
    code.builder.switch_to_block(next_cost);
    settle_improved(code, cost, top);
    code.finish();
}

/// The address of the cost of `state`, which is stored plus 1.
fn cost_address(code: &mut Translator, state: Value) -> Value {
    let last = code.fixed_field(offset_of!(Frame, last_state));
    let state = code.builder.ins().band(state, last);
    code.entry_of(offset_of!(Frame, costs), state, 8)
}

/// Goes on to the next cost, and settles the improved states that are not stale.
fn settle_improved(code: &mut Translator, cost: Variable, top: Block) {
    let now = code.builder.use_var(cost);
    let next = code.plus(now, 1);
    let farthest = code.field(FARTHEST);
    code.unless(Equal, farthest, next, code.exit);
    let max_cost = code.field(offset_of!(Frame, max_cost));
    code.unless(UnsignedLessThanOrEqual, next, max_cost, code.exit);
    let count = code.field(Translator::len_of(IMPROVED));
    let zero = code.constant(0);
    code.unless(NotEqual, count, zero, code.exit);
    let settled = code.field(Translator::len_of(SETTLED));
    let most = code.builder.ins().iadd(settled, count);
    code.check_room(SETTLED, most);
    code.builder.def_var(cost, next);
    code.set_field(Translator::len_of(IMPROVED), zero);

    let [each, done] = [(); 2].map(|()| code.builder.create_block());
    let [index, tail] = [(); 2].map(|()| code.builder.append_block_param(each, I64));
    code.builder.ins().jump(each, &[zero.into(), settled.into()]);
    code.builder.switch_to_block(each);
    code.unless(UnsignedLessThan, index, count, done);
    let entry = code.entry_of(IMPROVED, index, IMPROVED_BYTES);
    let state = code.load(entry, 8);
    code.set_u32(SETTLED, tail, state);
    let address = cost_address(code, state);
    let (stored, current) = (code.load(address, 0), code.plus(next, 1));
    let is_current = code.builder.ins().icmp(Equal, stored, current);
    let is_current = code.builder.ins().uextend(I64, is_current);
    let following = [code.plus(index, 1), code.builder.ins().iadd(tail, is_current)];
    code.builder.ins().jump(each, &following.map(Into::into));

    code.builder.switch_to_block(done);
    code.set_field(Translator::len_of(SETTLED), tail);
    code.builder.ins().jump(top, &[]);
}

/// The sum of a cost up to `TOO_FAR` and an amount below it, which cannot overflow.
fn add_cost(code: &mut Translator, cost: Value, amount: Value) -> Value {
    let (sum, too_far) = (code.builder.ins().iadd(cost, amount), code.constant(TOO_FAR as i64));
    code.builder.ins().umin(sum, too_far)
}

impl Dijkstra {
    /// The first time from now on at which a move is open.
    fn departure(&self, code: &mut Translator, opens: Operand, period: Operand) -> Value {
        let opens = code.value(opens);
        let earliest = code.builder.ins().umax(self.now, opens);
        if period == Operand::Constant(1) {
            return earliest;
        }
        let (period, zero) = (code.value(period), code.constant(0));
        let late = code.builder.ins().isub(earliest, opens);
        let since_last = code.builder.ins().urem(late, period);
        let until_next = code.builder.ins().isub(period, since_last);
        let wait = code.builder.ins().select(since_last, until_next, zero);
        add_cost(code, earliest, wait)
    }
}

impl Hooks for Dijkstra {
    fn word(&self, _: &mut Translator, _: usize) -> Value {
        self.state
    }

    fn emit(&self, code: &mut Translator, words: &[Operand], _: Operand, cost: Operand) {
        let [free, done] = [(); 2].map(|()| code.builder.create_block());
        let departure =
            if self.has_waits { self.departure(code, words[1], words[2]) } else { self.now };
        let step = code.value(cost);
        let arrival = add_cost(code, departure, step);
        if self.has_deadline {
            let (deadline, zero) = (code.value(words[words.len() - 1]), code.constant(0));
            code.unless(SignedLessThanOrEqual, zero, deadline, done);
            code.unless(UnsignedLessThanOrEqual, arrival, deadline, done);
        }
        let successor = code.value(words[0]);
        let address = cost_address(code, successor);
        let stored = code.load(address, 0);
        let known = code.plus(stored, -1);
        code.unless(UnsignedLessThan, arrival, known, done);
        let to_store = code.plus(arrival, 1);
        code.unless(NotEqual, arrival, self.now, free);

        let count = code.field(Translator::len_of(IMPROVED));
        code.check_room(IMPROVED, count);
        code.store(address, 0, to_store);
        let entry = code.entry_of(IMPROVED, count, IMPROVED_BYTES);
        code.store(entry, 0, arrival);
        code.store(entry, 8, successor);
        let count = code.plus(count, 1);
        code.set_field(Translator::len_of(IMPROVED), count);
        let farthest = code.field(FARTHEST);
        let farthest = code.builder.ins().umax(farthest, arrival);
        code.set_field(FARTHEST, farthest);
        code.builder.ins().jump(done, &[]);

        code.builder.switch_to_block(free);
        let tail = code.field(Translator::len_of(SETTLED));
        code.check_room(SETTLED, tail);
        code.store(address, 0, to_store);
        code.set_u32(SETTLED, tail, successor);
        let tail = code.plus(tail, 1);
        code.set_field(Translator::len_of(SETTLED), tail);
        code.enter(done);
    }
}
