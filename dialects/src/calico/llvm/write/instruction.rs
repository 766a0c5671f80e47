//! A function's body, as LLVM's text. Values are `%v0`, blocks `%b0`, and labelled blocks `%l0`.

use std::fmt::Display;

use irloom::prelude::*;

use super::writer::{BlockName, Writer, keyword};
use crate::calico::ir::*;

impl Writer<'_> {
    pub(super) fn body(&mut self, function: Func) {
        let (ir, region) = (self.ir, function.body.region(self.ir));
        self.values.clear();
        self.blocks.clear();
        self.value_count = 0;
        for (number, block) in (0..).zip(region.blocks(ir)) {
            self.blocks[block] = BlockName { is_labelled: false, number };
        }
        for (number, block) in function.labels(ir) {
            self.blocks[block] = BlockName { is_labelled: true, number };
        }
        for parameter in region.entry(ir).into_iter().flat_map(|entry| entry.arguments(ir)) {
            self.number_of(parameter);
        }
        for block in region.blocks(ir) {
            self.block_name(block).put(":\n");
            let edges = block.phis(ir).next().map(|_| edge_counts(ir, block)).unwrap_or_default();
            for op in block.ops(ir) {
                match op.cast::<Inst>(ir) {
                    Some(Inst::Label(_)) => {}
                    Some(instruction) => _ = self.put("  ").instruction(instruction).put("\n"),
                    None if op.is::<Phi>(ir) => {
                        let pairs = op
                            .incoming(ir)
                            .flat_map(|pair| std::iter::repeat_n(pair, edges.get(&pair.1).copied().unwrap_or(1)));
                        self.put("  ").assign(op).put("phi ").ty(op.result(ir, 0).ty(ir)).put(" ");
                        self.list(pairs, |this, (item, from)| {
                            this.put("[ ").item(item).put(", %").block_name(from).put(" ]")
                        })
                        .put("\n");
                    }
                    None => self.remark(op, "  "),
                }
            }
        }
    }

    /// Values are numbered in the order in which they are first mentioned.
    #[inline]
    fn number_of(&mut self, value: Value) -> u32 {
        let known = &mut self.values[value];
        if *known == 0 {
            self.value_count += 1;
            *known = self.value_count;
        }
        *known - 1
    }

    fn block_name(&mut self, block: Block) -> &mut Self {
        let BlockName { is_labelled, number } = self.blocks[block];
        self.out.push(if is_labelled { 'l' } else { 'b' });
        self.small_number(number)
    }

    fn label(&mut self, block: Block) -> &mut Self {
        self.put("label %").block_name(block)
    }

    pub(super) fn item(&mut self, item: Item) -> &mut Self {
        match item {
            Item::Value(value) => {
                let number = self.number_of(value);
                self.put("%v").small_number(number)
            }
            Item::Constant(constant) => self.constant(constant),
        }
    }

    pub(super) fn typed(&mut self, item: Item) -> &mut Self {
        self.ty(item.ty(self.ir)).put(" ").item(item)
    }

    /// Writes `%result = `, if the op has one.
    pub(super) fn assign(&mut self, op: Op) -> &mut Self {
        match op.results(self.ir).next() {
            Some(result) => self.item(result.into()).put(" = "),
            None => self,
        }
    }

    /// The name of a value that only serves to compute `op`'s.
    pub(super) fn helper(&mut self, op: Op, role: impl Display) -> String {
        format!("%v{}.{role}", self.number_of(op.result(self.ir, 0)))
    }

    /// Begins a line that defines such a value. It ends with [`Self::next_line`].
    pub(super) fn define(&mut self, name: &str) -> &mut Self {
        self.put(name).put(" = ")
    }

    pub(super) fn next_line(&mut self) -> &mut Self {
        self.put("\n  ")
    }

    pub(super) fn operand_pair(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        self.put(" ").typed(op.operand(ir, 0)).put(", ").item(op.operand(ir, 1))
    }

    #[inline]
    fn access(&mut self, opcode: &str, atomic: Option<Ordering>, volatile: bool) -> &mut Self {
        self.put(opcode);
        if atomic.is_some() {
            self.put("atomic ");
        }
        if volatile { self.put("volatile ") } else { self }
    }

    fn access_end(&mut self, address: Item, atomic: Option<Ordering>, align: Option<u32>, ty: Type) -> &mut Self {
        let ir = self.ir;
        self.put(", ptr ").item(address);
        if let Some(ordering) = atomic {
            self.put(" ").put(keyword(ir, &ordering));
        }
        match align.map(u64::from).or(atomic.map(|_| Layout::of(ir, ty).align)) {
            Some(align) => self.put(", align ").number(align),
            None => self,
        }
    }

    fn instruction(&mut self, instruction: Inst) -> &mut Self {
        let (ir, op) = (self.ir, *instruction);
        match (instruction, instruction.binary_kind()) {
            (Inst::Gep(gep), _) => return self.gep(gep),
            (Inst::FpToSi(_), _) => return self.float_to_int(op, CastKind::FpToSi),
            (Inst::FpToUi(_), _) => return self.float_to_int(op, CastKind::FpToUi),
            (Inst::Math(math), _) => return self.math(math),
            (_, Some(kind)) => return self.binary(op, kind),
            _ => {}
        }
        self.assign(op);
        let operands = || op.operands(ir);
        let number = |number: u32| Some(Item::from(Attribute::int(ir, number, Type::I32)));
        let flag = |flag: bool| Some(Item::from(Attribute::bool(flag)));
        match instruction {
            Inst::Load(Load { address, result, align, volatile, atomic }) => {
                let (atomic, ty) = (atomic.get(ir), result.ty(ir));
                self.access("load ", atomic, volatile.get(ir)).ty(ty).access_end(
                    address.get(ir),
                    atomic,
                    align.get(ir),
                    ty,
                )
            }
            Inst::Store(Store { value, address, align, volatile, atomic }) => {
                let atomic = atomic.get(ir);
                self.access("store ", atomic, volatile.get(ir)).typed(value.get(ir));
                self.access_end(address.get(ir), atomic, align.get(ir), value.ty(ir))
            }
            Inst::Alloca(alloca) => {
                self.put("alloca ").ty(alloca.ty.get(ir));
                operands()
                    .fold(self, |this, count| this.put(", ").typed(count))
                    .put(", align ")
                    .number(alloca.alignment(ir))
            }
            Inst::ICmp(compare) => self.put("icmp ").put(keyword(ir, &compare.predicate.get(ir))).operand_pair(op),
            Inst::FCmp(compare) => self.put("fcmp ").put(keyword(ir, &compare.predicate.get(ir))).operand_pair(op),
            Inst::FNeg(_) | Inst::Select(_) | Inst::Freeze(_) => {
                self.put(&op.name(ir)["calico.".len()..]).put(" ").list(operands(), Self::typed)
            }
            Inst::ExtractValue(ExtractValue { index, .. }) | Inst::InsertValue(InsertValue { index, .. }) => {
                let (what, before_index) = if lanes(ir, op.operand(ir, 0).ty(ir)).is_some() {
                    ("element ", ", i32 ")
                } else {
                    ("value ", ", ")
                };
                self.put(&op.name(ir)["calico.".len()..])
                    .put(what)
                    .list(operands(), Self::typed)
                    .put(before_index)
                    .number(index.get(ir))
            }
            Inst::Blend(_) => self.put("select ").list(operands(), Self::typed),
            Inst::Shuffle(shuffle) => {
                let picks = shuffle.picks.get(ir);
                self.put("shufflevector ")
                    .list(operands(), Self::typed)
                    .put(", <")
                    .number(picks.len())
                    .put(" x i32> <");
                // LLVM would make a lane that is left open poison.
                self.list(picks, |this, pick| this.put("i32 ").number(pick.max(0))).put(">")
            }
            Inst::AtomicUpdate(update) => {
                self.access("atomicrmw ", None, update.volatile.get(ir))
                    .put(keyword(ir, &update.operation.get(ir)))
                    .put(" ");
                self.list(operands(), Self::typed).put(" ").put(keyword(ir, &update.ordering.get(ir)))
            }
            Inst::CompareExchange(exchange) => {
                self.access("cmpxchg ", None, exchange.volatile.get(ir)).list(operands(), Self::typed);
                self.put(" ")
                    .put(keyword(ir, &exchange.ordering.get(ir)))
                    .put(" ")
                    .put(keyword(ir, &exchange.failure.get(ir)))
            }
            Inst::Fence(fence) => self
                .put(if fence.single_thread.get(ir) { "fence syncscope(\"singlethread\") " } else { "fence " })
                .put(keyword(ir, &fence.ordering.get(ir))),
            Inst::Opaque(opaque) => self.opaque(opaque.input.get(ir)),
            Inst::FrameAddress(frame) => self.intrinsic(op, "frameaddress.p0", number(frame.depth.get(ir))),
            Inst::ReturnAddress(frame) => self.intrinsic(op, "returnaddress", number(frame.depth.get(ir))),
            Inst::SetJump(_) => self.intrinsic(op, "eh.sjlj.setjmp", None),
            Inst::LongJump(_) => self.intrinsic(op, "eh.sjlj.longjmp", None),
            Inst::RoundingMode(_) => self.intrinsic(op, "get.rounding", None),
            Inst::Call(call) => self.call(call),
            Inst::Branch(branch) => self.put("br ").label(branch.target.get(ir)),
            Inst::CondBranch(branch) => {
                self.put("br ").typed(branch.condition.get(ir)).put(", ").list(op.successors(ir), Self::label)
            }
            Inst::Switch(switch) => {
                self.put("switch ").typed(switch.value.get(ir)).put(", ").label(switch.default.get(ir)).put(" [");
                switch
                    .cases
                    .iter(ir)
                    .zip(switch.targets.iter(ir))
                    .fold(self, |this, (case, target)| this.put("\n    ").typed(case).put(", ").label(target))
                    .put(" ]")
            }
            Inst::IndirectBranch(branch) => self
                .put("indirectbr ")
                .typed(branch.address.get(ir))
                .put(", [")
                .list(op.successors(ir), Self::label)
                .put("]"),
            Inst::Return(_) if operands().len() == 0 => self.put("ret void"),
            Inst::Return(_) => self.put("ret ").list(operands(), Self::typed),
            Inst::Unreachable(_) => self.put("unreachable"),
            Inst::MemCopy(copy) => self.intrinsic(op, "memcpy.p0.p0.i64", flag(copy.volatile.get(ir))),
            Inst::MemMove(copy) => self.intrinsic(op, "memmove.p0.p0.i64", flag(copy.volatile.get(ir))),
            Inst::MemSet(fill) => self.intrinsic(op, "memset.p0.i64", flag(fill.volatile.get(ir))),
            Inst::StackSave(_) | Inst::StackRestore(_) | Inst::VaStart(_) | Inst::VaCopy(_) | Inst::VaEnd(_) => {
                self.intrinsic(op, &format!("{}.p0", &op.name(ir)["calico.".len()..]), None)
            }
            Inst::Trap(_) => self.intrinsic(op, "trap", None),

            _ => {
                let name = instruction.cast_kind().map_or("", CastKind::name);
                self.put(name).put(" ").typed(op.operand(ir, 0)).put(" to ").ty(op.result(ir, 0).ty(ir))
            }
        }
    }

    /// One `getelementptr` for each term, over a type of that many bytes, and one for the offset.
    fn gep(&mut self, gep: Gep) -> &mut Self {
        let (ir, op) = (self.ir, *gep);
        let (offset, term_count) = (gep.offset.get(ir), gep.indices.count(ir));
        let has_offset = offset != 0 || term_count == 0;
        // The address so far, unless it is still the base.
        let mut partial: Option<String> = None;
        let base = |this: &mut Self, partial: &Option<String>| match partial {
            Some(name) => _ = this.put(name),
            None => _ = this.item(gep.base.get(ir)),
        };
        for (step, (index, scale)) in gep.terms(ir).enumerate() {
            // No type has a negative size, so such a scale is multiplied in.
            let product = (!(0..1 << 47).contains(&scale)).then(|| self.helper(op, format_args!("m{step}")));
            if let Some(product) = &product {
                let widened = self.helper(op, format_args!("w{step}"));
                let number = self.helper(op, format_args!("i{step}"));
                self.define(&widened).put("getelementptr i8, ptr null, ").typed(index).next_line();
                self.define(&number).put("ptrtoint ptr ").put(&widened).put(" to i64").next_line();
                self.define(product).put("mul i64 ").put(&number).put(", ").number(scale).next_line();
            }
            let next = (has_offset || step + 1 < term_count).then(|| self.helper(op, step));
            match &next {
                Some(name) => self.define(name),
                None => self.assign(op),
            };
            if product.is_some() || scale == 1 {
                self.put("getelementptr i8, ptr ");
            } else {
                self.put("getelementptr [").number(scale).put(" x i8], ptr ");
            }
            base(self, &partial);
            match &product {
                Some(product) => self.put(", i64 ").put(product),
                None => self.put(", ").typed(index),
            };
            if next.is_some() {
                self.next_line();
            }
            partial = next;
        }
        if has_offset {
            self.assign(op).put("getelementptr i8, ptr ");
            base(self, &partial);
            self.put(", i64 ").number(offset);
        }
        self
    }

    /// Empty assembly, if a register holds the item. Any other is only passed on.
    fn opaque(&mut self, item: Item) -> &mut Self {
        let ty = item.ty(self.ir);
        let is_word = ty.int_width().is_some() || ty.is::<Ptr>(self.ir);
        let class = match bit_width(self.ir, ty) {
            Some(8 | 16 | 32 | 64) if is_word => "r",
            _ if ty.is_float() => "x",
            _ => return self.put("freeze ").typed(item),
        };
        self.put("call ").ty(ty).put(" asm sideeffect \"\", \"=").put(class).put(",0,~{memory}\"(").typed(item).put(")")
    }

    fn call(&mut self, call: Call) -> &mut Self {
        let (ir, passing) = (self.ir, call.passing.get(self.ir));
        self.put(if call.musttail.get(ir) { "musttail call " } else { "call " })
            .result_type(call.extension.get(ir), call.result.value(ir).map(|result| result.ty(ir)))
            .put(" ");
        if let Some(fixed) = call.fixed.get(ir).map(|fixed| fixed as usize) {
            self.put("(")
                .list(call.arguments.iter(ir).take(fixed).map(|argument| argument.ty(ir)), Self::ty)
                .ellipsis(true, fixed)
                .put(" ");
        }
        self.item(call.callee.get(ir)).put("(");
        self.list(call.arguments.iter(ir).enumerate(), |this, (index, argument)| {
            this.parameter(argument.ty(ir), index, &passing).put(" ").item(argument)
        });
        self.put(")");
        if call.returns_twice.get(ir) {
            self.put(" returns_twice");
        }
        if call.nobuiltin.get(ir) { self.put(" nobuiltin") } else { self }
    }

    /// Calls `llvm.NAME` with the op's operands, and then `last`.
    pub(super) fn intrinsic(&mut self, op: Op, name: &str, last: Option<Item>) -> &mut Self {
        let arguments = op.operands(self.ir).chain(last);
        self.begin_intrinsic(op, name, last).list(arguments, Self::typed).put(")")
    }

    /// Declares `llvm.NAME` for those arguments, and writes its call up to the first.
    pub(super) fn begin_intrinsic(&mut self, op: Op, name: &str, last: Option<Item>) -> &mut Self {
        let ir = self.ir;
        let mut declaration = Writer::new(self.ir, self.shared);
        let result = op.results(ir).next().map(|result| result.ty(ir));
        declaration.put("declare ").result_type(None, result).put(" @llvm.").put(name).put("(");
        declaration.list(op.operands(ir).chain(last).map(|argument| argument.ty(ir)), Writer::ty).put(")\n");
        self.intrinsics.insert(declaration.out);
        self.put("call ").result_type(None, result).put(" @llvm.").put(name).put("(")
    }
}

/// How many edges lead from each predecessor. LLVM's phis list it that often.
fn edge_counts(ir: &Ir, block: Block) -> hashbrown::HashMap<Block, usize> {
    let mut counts = hashbrown::HashMap::new();
    for predecessor in block.predecessors(ir) {
        *counts.entry(predecessor).or_default() += 1;
    }
    counts
}
