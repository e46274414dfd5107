//! The instructions for the ops of one state, and the pieces that the drivers' loops are built from.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};

use crate::rules::compile::jit::frames::{Context, List, Skeleton};
use crate::rules::compile::lower::ir::{BAIL, Instruction, Op, Operand, Pure};

const LEN: usize = offset_of!(List<u32>, len);
const CAPACITY: usize = offset_of!(List<u32>, capacity);

/// What a driver does for the ops that concern it.
pub(super) trait Hooks {
    fn word(&self, code: &mut Translator, word: usize) -> Value;
    fn emit(&self, code: &mut Translator, words: &[Operand], number: Operand, cost: Operand);
}

pub(super) struct Translator<'a, 'b> {
    pub(super) builder: &'a mut FunctionBuilder<'b>,
    skeleton: &'a Skeleton,
    context: Value,
    frame: Value,
    /// The block that returns, which is also where the code bails out to.
    pub(super) exit: Block,
    /// The fields that are kept in registers, each with its offset in the frame.
    variables: Vec<(usize, Variable)>,
    registers: Vec<Option<Value>>,
    blocks: Vec<Option<Block>>,
}

impl<'a, 'b> Translator<'a, 'b> {
    pub(super) fn new(builder: &'a mut FunctionBuilder<'b>, skeleton: &'a Skeleton) -> Self {
        let [entry, exit] = [(); 2].map(|()| builder.create_block());
        let [context, frame] = [(); 2].map(|()| builder.append_block_param(entry, I64));
        let mut blocks = vec![None; skeleton.labels];
        blocks[BAIL as usize] = Some(exit);
        builder.set_cold_block(exit);
        builder.switch_to_block(entry);
        let registers = vec![None; skeleton.registers];
        Self { builder, skeleton, context, frame, exit, variables: Vec::new(), registers, blocks }
    }

    /// Writes the exit, which stores the variables in the frame.
    pub(super) fn finish(&mut self) {
        self.builder.switch_to_block(self.exit);
        for (offset, variable) in std::mem::take(&mut self.variables) {
            let value = self.builder.use_var(variable);
            self.set_field(offset, value);
        }
        self.builder.ins().return_(&[]);
    }

    pub(super) fn constant(&mut self, number: i64) -> Value {
        self.builder.ins().iconst(I64, number)
    }

    pub(super) fn plus(&mut self, value: Value, number: i64) -> Value {
        let number = self.constant(number);
        self.builder.ins().iadd(value, number)
    }

    pub(super) fn load(&mut self, address: Value, offset: usize) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), address, offset as i32)
    }

    pub(super) fn store(&mut self, address: Value, offset: usize, value: Value) {
        self.builder.ins().store(MemFlagsData::trusted(), value, address, offset as i32);
    }

    /// Loads a word that does not change during a call, so that the load can be shared and moved.
    fn load_fixed(&mut self, address: Value, offset: usize) -> Value {
        let flags = MemFlagsData::trusted().with_readonly().with_can_move();
        self.builder.ins().load(I64, flags, address, offset as i32)
    }

    pub(super) fn field(&mut self, offset: usize) -> Value {
        self.load(self.frame, offset)
    }

    pub(super) fn fixed_field(&mut self, offset: usize) -> Value {
        self.load_fixed(self.frame, offset)
    }

    pub(super) fn set_field(&mut self, offset: usize, value: Value) {
        self.store(self.frame, offset, value);
    }

    /// Keeps a field in a register until the exit.
    pub(super) fn variable(&mut self, offset: usize) -> Variable {
        let (variable, value) = (self.builder.declare_var(I64), self.field(offset));
        self.builder.def_var(variable, value);
        self.variables.push((offset, variable));
        variable
    }

    /// The address of entry `index` of an array whose entries have this many `bytes`.
    pub(super) fn entry(&mut self, array: Value, index: Value, bytes: usize) -> Value {
        let size = self.constant(bytes as i64);
        let offset = self.builder.ins().imul(index, size);
        self.builder.ins().iadd(array, offset)
    }

    /// As [`entry`](Self::entry), for the array that a field points to.
    pub(super) fn entry_of(&mut self, field: usize, index: Value, bytes: usize) -> Value {
        let array = self.fixed_field(field);
        self.entry(array, index, bytes)
    }

    pub(super) fn get_u32(&mut self, field: usize, index: Value) -> Value {
        let entry = self.entry_of(field, index, 4);
        self.builder.ins().uload32(MemFlagsData::trusted(), entry, 0)
    }

    pub(super) fn set_u32(&mut self, field: usize, index: Value, value: Value) {
        let entry = self.entry_of(field, index, 4);
        self.builder.ins().istore32(MemFlagsData::trusted(), value, entry, 0);
    }

    /// The offset of the length of the [`List`] at `list`.
    pub(super) fn len_of(list: usize) -> usize {
        list + LEN
    }

    /// Exits unless the [`List`] at `list` has room at `index`.
    pub(super) fn check_room(&mut self, list: usize, index: Value) {
        let capacity = self.fixed_field(list + CAPACITY);
        self.unless(IntCC::UnsignedLessThan, index, capacity, self.exit);
    }

    /// Jumps to `to` unless the comparison holds.
    pub(super) fn unless(&mut self, comparison: IntCC, a: Value, b: Value, to: Block) {
        let condition = self.builder.ins().icmp(comparison, a, b);
        self.guard(condition, to);
    }

    fn guard(&mut self, condition: Value, to: Block) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], to, &[]);
        self.builder.switch_to_block(next);
    }

    /// Jumps to `block`, and goes on there.
    pub(super) fn enter(&mut self, block: Block) {
        self.builder.ins().jump(block, &[]);
        self.builder.switch_to_block(block);
    }

    pub(super) fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Constant(number) => self.constant(number),
            Operand::Register(register) => {
                self.registers[register as usize].expect("defined before it is used")
            }
        }
    }

    fn block(&mut self, label: u32) -> Block {
        *self.blocks[label as usize].get_or_insert_with(|| self.builder.create_block())
    }

    /// Writes the code for one state, and then moves `head` on and jumps to `top`.
    pub(super) fn body(&mut self, hooks: &dyn Hooks, head: Variable, top: Block) {
        for op in &self.skeleton.ops {
            self.op(op, hooks);
        }
        let done = self.builder.use_var(head);
        let next = self.plus(done, 1);
        self.builder.def_var(head, next);
        self.builder.ins().jump(top, &[]);
    }

    fn op(&mut self, op: &Op, hooks: &dyn Hooks) {
        match *op {
            Op::Nothing => {}
            Op::Define(register, pure) => {
                self.registers[register as usize] = Some(self.pure(pure, hooks))
            }
            Op::Label(label, ref parameters) => {
                let block = self.block(label);
                for &register in parameters.iter() {
                    self.registers[register as usize] =
                        Some(self.builder.append_block_param(block, I64));
                }
                self.builder.switch_to_block(block);
            }
            Op::Jump(label, ref arguments) => {
                let block = self.block(label);
                let arguments: Vec<BlockArg> =
                    arguments.iter().map(|&argument| self.value(argument).into()).collect();
                self.builder.ins().jump(block, &arguments);
            }
            Op::Unless { condition, to, cut: None } => {
                let condition = self.value(condition);
                let to = self.block(to);
                self.guard(condition, to);
            }
            Op::Unless { condition, to, cut: Some(variable) } => self.cut(condition, to, variable),
            Op::Spend(steps) => {
                let left = self.load(self.context, offset_of!(Context, steps));
                let spent = self.constant(steps as i64);
                self.unless(IntCC::SignedGreaterThan, left, spent, self.exit);
                let rest = self.builder.ins().isub(left, spent);
                self.store(self.context, offset_of!(Context, steps), rest);
            }
            Op::Write(index, value) => {
                let (address, value) = (self.in_memory(index), self.value(value));
                self.store(address, 0, value);
            }
            Op::Emit { ref words, number, cost } => hooks.emit(self, words, number, cost),
        }
    }

    /// Jumps to `to` unless `condition` holds, and flags the variable whose range cut the move off.
    /// The flag is written only once, so that threads do not contend for its cache line.
    fn cut(&mut self, condition: Operand, to: u32, variable: usize) {
        let [test, set, next] = [(); 3].map(|()| self.builder.create_block());
        let to = self.block(to);
        let condition = self.value(condition);
        self.builder.set_cold_block(set);
        self.builder.ins().brif(condition, next, &[], test, &[]);
        self.builder.switch_to_block(test);
        let cuts = self.load(self.context, offset_of!(Context, cuts));
        let is_set = self.builder.ins().load(I8, MemFlagsData::trusted(), cuts, variable as i32);
        self.builder.ins().brif(is_set, to, &[], set, &[]);
        self.builder.switch_to_block(set);
        let yes = self.builder.ins().iconst(I8, 1);
        self.builder.ins().store(MemFlagsData::trusted(), yes, cuts, variable as i32);
        self.builder.ins().jump(to, &[]);
        self.builder.switch_to_block(next);
    }

    fn argument(&mut self, index: usize) -> Value {
        let arguments = self.load_fixed(self.context, offset_of!(Context, arguments));
        self.load_fixed(arguments, 8 * index)
    }

    /// The address of an entry. Its index is in bounds, but the safety of memory does not rest on
    /// that proof.
    fn clamped(&mut self, [array, last]: [Value; 2], index: Operand, bytes: usize) -> Value {
        let index = self.value(index);
        let index = self.builder.ins().umin(index, last);
        self.entry(array, index, bytes)
    }

    fn in_memory(&mut self, index: Operand) -> Value {
        let fields = [offset_of!(Context, memory), offset_of!(Context, last_in_memory)];
        let extent = fields.map(|field| self.load_fixed(self.context, field));
        self.clamped(extent, index, 8)
    }

    fn pure(&mut self, pure: Pure, hooks: &dyn Hooks) -> Value {
        match pure {
            Pure::Word(word) => hooks.word(self, word),
            Pure::Copy(value) => self.value(value),
            Pure::Binary(instruction, a, b) => {
                let a = self.value(a);
                let b = self.value(b);
                self.binary(instruction, a, b)
            }
            Pure::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|operand| self.value(operand));
                self.builder.ins().select(condition, then, otherwise)
            }
            Pure::Load(table, index) => {
                let width = self.skeleton.widths[table];
                let extent = [2 * table, 2 * table + 1].map(|index| self.argument(index));
                let entry = self.clamped(extent, index, width);
                let kind = [I8, I16, I32, I64][width.ilog2() as usize];
                let flags = MemFlagsData::trusted().with_readonly().with_can_move();
                let value = self.builder.ins().load(kind, flags, entry, 0);
                if kind == I64 { value } else { self.builder.ins().sextend(I64, value) }
            }
            Pure::Argument(index) => self.argument(2 * self.skeleton.widths.len() + index),
            Pure::Read(index) => {
                let address = self.in_memory(index);
                self.load(address, 0)
            }
        }
    }

    fn binary(&mut self, instruction: Instruction, a: Value, b: Value) -> Value {
        let ins = self.builder.ins();
        let truth = match instruction {
            Instruction::Add => return ins.iadd(a, b),
            Instruction::Subtract => return ins.isub(a, b),
            Instruction::Multiply => return ins.imul(a, b),
            Instruction::UnsignedDivide => return ins.udiv(a, b),
            Instruction::UnsignedRemainder => return ins.urem(a, b),
            Instruction::SignedDivide => return ins.sdiv(a, b),
            Instruction::SignedRemainder => return ins.srem(a, b),
            Instruction::ShiftLeft => return ins.ishl(a, b),
            Instruction::SignedShiftRight => return ins.sshr(a, b),
            Instruction::UnsignedShiftRight => return ins.ushr(a, b),
            Instruction::And => return ins.band(a, b),
            Instruction::Or => return ins.bor(a, b),
            Instruction::Xor => return ins.bxor(a, b),
            Instruction::Popcount => return ins.popcnt(a),
            Instruction::Equal => ins.icmp(IntCC::Equal, a, b),
            Instruction::NotEqual => ins.icmp(IntCC::NotEqual, a, b),
            Instruction::Less => ins.icmp(IntCC::SignedLessThan, a, b),
            Instruction::AtMost => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            Instruction::UnsignedAtMost => ins.icmp(IntCC::UnsignedLessThanOrEqual, a, b),
            Instruction::AddOverflows => ins.sadd_overflow(a, b).1,
            Instruction::SubtractOverflows => ins.ssub_overflow(a, b).1,
            Instruction::MultiplyOverflows => ins.smul_overflow(a, b).1,
        };
        self.builder.ins().uextend(I64, truth)
    }
}
