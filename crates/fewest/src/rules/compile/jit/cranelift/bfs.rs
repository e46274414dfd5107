//! The whole loop of a BFS, which marks and enqueues each successor where it is made. Its plain twin
//! is `BfsQueue::expand`.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC::{NotEqual, SignedLessThan, UnsignedLessThan};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use cranelift_frontend::Variable;

use super::translator::{Hooks, Translator};
use crate::rules::compile::jit::frames::BfsFrame as Frame;
use crate::rules::compile::lower::ir::Operand;

const STATES: usize = offset_of!(Frame, states);
const ENDS: usize = offset_of!(Frame, ends);
const DEPTH: usize = offset_of!(Frame, depth);

struct Bfs {
    keeps_parents: bool,
    has_deadline: bool,
    /// The current state, and its index in the queue.
    state: Value,
    index: Value,
    tail: Variable,
}

pub(super) fn write(code: &mut Translator, keeps_parents: bool, has_deadline: bool) {
    let head = code.variable(offset_of!(Frame, head));
    let tail = code.variable(Translator::len_of(STATES));
    let [top, expand, next_layer] = [(); 3].map(|()| code.builder.create_block());
    code.enter(top);
    let index = code.builder.use_var(head);
    let until = code.field(offset_of!(Frame, until));
    code.unless(UnsignedLessThan, index, until, code.exit);
    let layer_end = code.field(offset_of!(Frame, layer_end));
    code.unless(UnsignedLessThan, index, layer_end, next_layer);
    code.enter(expand);
    let state = code.get_u32(STATES, index);
    code.body(&Bfs { keeps_parents, has_deadline, state, index, tail }, head, top);

    code.builder.switch_to_block(next_layer);
    let end = code.builder.use_var(tail);
    code.unless(UnsignedLessThan, index, end, code.exit);
    let depth = code.field(DEPTH);
    let depth = code.plus(depth, 1);
    let max_depth = code.field(offset_of!(Frame, max_depth));
    code.unless(UnsignedLessThan, depth, max_depth, code.exit);
    let layers = code.field(Translator::len_of(ENDS));
    code.check_room(ENDS, layers);
    code.set_u32(ENDS, layers, end);
    let layers = code.plus(layers, 1);
    code.set_field(Translator::len_of(ENDS), layers);
    code.set_field(DEPTH, depth);
    code.set_field(offset_of!(Frame, layer_end), end);
    code.builder.ins().jump(expand, &[]);
    code.finish();
}

impl Hooks for Bfs {
    fn word(&self, _: &mut Translator, _: usize) -> Value {
        self.state
    }

    fn emit(&self, code: &mut Translator, words: &[Operand], _: Operand, _: Operand) {
        let done = code.builder.create_block();
        if self.has_deadline {
            let (depth, deadline) = (code.field(DEPTH), code.value(words[1]));
            code.unless(SignedLessThan, depth, deadline, done);
        }
        let tail = code.builder.use_var(self.tail);
        code.check_room(STATES, tail);
        let (word, last) = (code.value(words[0]), code.fixed_field(offset_of!(Frame, last_state)));
        let successor = code.builder.ins().band(word, last);

        // The successor is always stored and is kept only if it is new, which takes no branch.
        let [one, three, seven] = [1, 3, 7].map(|number| code.constant(number));
        let byte = code.builder.ins().ushr(successor, three);
        let address = code.entry_of(offset_of!(Frame, seen), byte, 1);
        let before = code.builder.ins().uload8(I64, MemFlagsData::trusted(), address, 0);
        let place = code.builder.ins().band(successor, seven);
        let bit = code.builder.ins().ishl(one, place);
        let after = code.builder.ins().bor(before, bit);
        code.builder.ins().istore8(MemFlagsData::trusted(), after, address, 0);
        code.set_u32(STATES, tail, successor);
        if self.keeps_parents {
            code.set_u32(offset_of!(Frame, parents), tail, self.index);
        }
        let is_new = code.builder.ins().icmp(NotEqual, before, after);
        let is_new = code.builder.ins().uextend(I64, is_new);
        let tail = code.builder.ins().iadd(tail, is_new);
        code.builder.def_var(self.tail, tail);
        code.enter(done);
    }
}
