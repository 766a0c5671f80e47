//! A function's body, as LLVM's text. Values are `%v0`, blocks `%b0`, and labelled blocks `%l0`.

use irloom::prelude::*;

use super::export::{Writer, keyword};
use crate::calico::ir::*;

/// In the table of blocks: the rest is the number of a label.
const LABELLED: u32 = 1 << 31;

impl Writer<'_> {
    pub(super) fn body(&mut self, function: Func) -> Result<(), Diagnostic> {
        let (ir, region) = (self.ir, function.body.region(self.ir));
        self.values.clear();
        self.blocks.clear();
        let values =
            region.blocks(ir).flat_map(|block| block.arguments(ir).chain(block.ops(ir).flat_map(|op| op.results(ir))));
        (0..).zip(values).for_each(|(number, value)| self.values[value] = number);
        (0..).zip(region.blocks(ir)).for_each(|(number, block)| self.blocks[block] = number);
        for (number, block) in function.labels(ir) {
            ensure!(number < LABELLED, "the label {number} is too large");
            self.blocks[block] = LABELLED | number;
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
                    None => self.foreign(op, "  ")?,
                }
            }
        }
        Ok(())
    }

    fn block_name(&mut self, block: Block) -> &mut Self {
        let number = self.blocks[block];
        self.put(if number & LABELLED == 0 { "b" } else { "l" }).number(number & !LABELLED)
    }

    fn label(&mut self, block: Block) -> &mut Self {
        self.put("label %").block_name(block)
    }

    #[inline]
    fn item(&mut self, item: impl Into<Item>) -> &mut Self {
        match item.into() {
            Item::Value(value) => {
                let number = self.values[value];
                self.put("%v").number(number)
            }
            Item::Constant(constant) => self.constant(constant),
        }
    }

    #[inline]
    fn typed(&mut self, item: Item) -> &mut Self {
        self.ty(item.ty(self.ir)).put(" ").item(item)
    }

    /// Writes `%result = `, if the op has one.
    fn assign(&mut self, op: Op) -> &mut Self {
        op.results(self.ir).fold(self, |this, result| this.item(result).put(" = "))
    }

    fn operand_pair(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        self.put(" ").typed(op.operand(ir, 0)).put(", ").item(op.operand(ir, 1))
    }

    fn access(&mut self, opcode: &str, atomic: Option<Ordering>, volatile: bool) -> &mut Self {
        self.put(opcode).put(if atomic.is_some() { " atomic" } else { "" }).put(if volatile {
            " volatile "
        } else {
            " "
        })
    }

    fn access_end(&mut self, address: Item, atomic: Option<Ordering>, align: Option<u32>, ty: Type) -> &mut Self {
        let ir = self.ir;
        self.put(", ptr ").item(address);
        atomic.inspect(|ordering| _ = self.put(" ").put(keyword(ir, ordering)));
        align
            .map(u64::from)
            .or(atomic.map(|_| Layout::of(ir, ty).align))
            .into_iter()
            .fold(self, |this, align| this.put(", align ").number(align))
    }

    fn instruction(&mut self, instruction: Inst) -> &mut Self {
        let (ir, op) = (self.ir, *instruction);
        if let Inst::Gep(gep) = instruction {
            return self.gep(gep);
        }
        self.assign(op);
        let operands = || op.operands(ir);
        let flag = |flag: bool| Some(Item::from(Attribute::bool(flag)));
        match instruction {
            Inst::Load(Load { address, result, align, volatile, atomic }) => self
                .access("load", atomic.get(ir), volatile.get(ir))
                .ty(result.ty(ir))
                .access_end(address.get(ir), atomic.get(ir), align.get(ir), result.ty(ir)),
            Inst::Store(Store { value, address, align, volatile, atomic }) => self
                .access("store", atomic.get(ir), volatile.get(ir))
                .typed(value.get(ir))
                .access_end(address.get(ir), atomic.get(ir), align.get(ir), value.ty(ir)),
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
                let (what, before_index) =
                    if op.operand(ir, 0).ty(ir).is::<Float2>(ir) { ("element ", ", i32 ") } else { ("value ", ", ") };
                self.put(&op.name(ir)["calico.".len()..])
                    .put(what)
                    .list(operands(), Self::typed)
                    .put(before_index)
                    .number(index.get(ir))
            }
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
            Inst::Math(math) => {
                use MathFunction::*;
                let (function, input, result) = (math.function.get(ir), op.operand(ir, 0).ty(ir), math.result.ty(ir));
                let overloads = [
                    matches!(function, Scmp | Ucmp | Lround | Lrint).then_some(result),
                    Some(input),
                    (function == Ldexp).then_some(Type::I32),
                ];
                let name = overloads
                    .into_iter()
                    .flatten()
                    .fold(function.name().replace('_', "."), |name, ty| format!("{name}.{}", ty.display(ir)));
                self.intrinsic(op, &name, flag(false).filter(|_| matches!(function, Abs | Ctlz | Cttz)))
            }
            _ => match instruction.cast_kind() {
                Some(kind) => {
                    self.put(kind.name()).put(" ").list(operands(), Self::typed).put(" to ").ty(op.result(ir, 0).ty(ir))
                }
                None => self.put(&op.name(ir)["calico.".len()..]).operand_pair(op),
            },
        }
    }

    /// One `getelementptr` for each term, over a type of that many bytes.
    fn gep(&mut self, gep: Gep) -> &mut Self {
        let (ir, result) = (self.ir, gep.result.value(self.ir));
        let offset = (gep.offset.get(ir) != 0 || gep.indices.count(ir) == 0)
            .then(|| (Attribute::int(ir, gep.offset.get(ir), Type::I64).into(), 1));
        let count = gep.indices.count(ir) + usize::from(offset.is_some());
        for (step, (index, scale)) in gep.terms(ir).chain(offset).enumerate() {
            let name = |this: &mut Self, step: usize| {
                _ = if step + 1 < count { this.item(result).put(".").number(step) } else { this.item(result) }
            };
            self.put(if step > 0 { "\n  " } else { "" });
            // No type has a negative size, so such a scale is multiplied in.
            if !(0..1 << 47).contains(&scale) {
                self.item(result).put(".w").number(step).put(" = getelementptr i8, ptr null, ").typed(index);
                self.put("\n  ")
                    .item(result)
                    .put(".i")
                    .number(step)
                    .put(" = ptrtoint ptr ")
                    .item(result)
                    .put(".w")
                    .number(step)
                    .put(" to i64");
                self.put("\n  ")
                    .item(result)
                    .put(".m")
                    .number(step)
                    .put(" = mul i64 ")
                    .item(result)
                    .put(".i")
                    .number(step)
                    .put(", ")
                    .number(scale)
                    .put("\n  ");
            }
            name(self, step);
            match scale {
                0 | 2..0x8000_0000_0000 => self.put(" = getelementptr [").number(scale).put(" x i8], ptr "),
                _ => self.put(" = getelementptr i8, ptr "),
            };
            if step == 0 {
                _ = self.item(gep.base.get(ir))
            } else {
                name(self, step - 1)
            }
            if (0..1 << 47).contains(&scale) {
                self.put(", ").typed(index)
            } else {
                self.put(", i64 ").item(result).put(".m").number(step)
            };
        }
        self
    }

    fn call(&mut self, call: Call) -> &mut Self {
        let (ir, passing) = (self.ir, call.passing.get(self.ir));
        self.put("call ")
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
        self.put(if call.returns_twice.get(ir) { ") returns_twice" } else { ")" })
    }

    /// Calls `llvm.NAME` with the op's operands, and then `last`.
    fn intrinsic(&mut self, op: Op, name: &str, last: Option<Item>) -> &mut Self {
        let (ir, mut declaration) = (self.ir, Writer::new(self.ir, self.type_names));
        let (result, arguments) = (op.results(ir).next().map(|result| result.ty(ir)), op.operands(ir).chain(last));
        declaration
            .put("declare ")
            .result_type(None, result)
            .put(" @llvm.")
            .put(name)
            .put("(")
            .list(arguments.clone().map(|argument| argument.ty(ir)), Writer::ty)
            .put(")\n");
        self.intrinsics.insert(declaration.out);
        self.put("call ")
            .result_type(None, result)
            .put(" @llvm.")
            .put(name)
            .put("(")
            .list(arguments, Self::typed)
            .put(")")
    }
}

/// How many edges lead from each predecessor. LLVM's phis list it that often.
fn edge_counts(ir: &Ir, block: Block) -> hashbrown::HashMap<Block, usize> {
    let mut counts = hashbrown::HashMap::new();
    block.predecessors(ir).for_each(|predecessor| *counts.entry(predecessor).or_default() += 1);
    counts
}
