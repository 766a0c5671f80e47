//! LLVM's instructions, as calico's.

use irloom::definition::Parametric;
use irloom::prelude::*;
use smallvec::SmallVec;

use super::importer::{FunctionAttributes, Importer};
use super::scanner::{Read, Scanner};
use crate::calico::ir::*;

impl Importer<'_> {
    /// Reads one instruction and returns its value. A terminator clears `is_open`.
    pub(super) fn instruction(&mut self, is_open: &mut bool) -> Read<Option<Item>> {
        if self.at.eat_exactly("load ") {
            return self.load().map(Some);
        }
        if self.at.eat_exactly("store ") {
            return self.store().map(|()| None);
        }
        let start = self.at;
        let opcode = if self.at.eat_exactly("getelementptr ") { "getelementptr" } else { self.at.word() };
        let value = match opcode {
            "load" => return self.load().map(Some),
            "store" => return self.store().map(|()| None),
            "alloca" => return self.alloca().map(Some),
            "call" => self.call(false)?,
            "musttail" => self.at.expect_word("call").and_then(|()| self.call(true))?,
            "callbr" => {
                *is_open = false;
                self.assembly_branch()?
            }
            "atomicrmw" => return self.atomic_update().map(Some),
            "cmpxchg" => return self.compare_exchange().map(Some),
            "fence" => self.fence().map(|()| None)?,
            "tail" | "notail" => self.at.expect_word("call").and_then(|()| self.call(false))?,
            "br" | "ret" | "switch" | "indirectbr" | "unreachable" => {
                *is_open = false;
                self.terminator(opcode).map(|()| None)?
            }
            "" => return Err(start.expected("an instruction")),
            _ => self.skip_flags().and_then(|()| self.computation(opcode, start)).map(Some)?,
        };
        self.trailer(Type::I8).map(|_| value)
    }

    /// What follows an instruction after commas. Returns its alignment, unless that is the type's own.
    #[inline(always)]
    pub(super) fn trailer(&mut self, ty: Type) -> Read<Option<u32>> {
        // Most instructions end here.
        if self.at.peek() == b',' { self.alignment_and_metadata(ty) } else { Ok(None) }
    }

    fn alignment_and_metadata(&mut self, ty: Type) -> Read<Option<u32>> {
        let mut align = None;
        while self.at.peek() == b',' {
            if self.at.eat_exactly(", align ") || self.at.eat(b',') && self.at.eat_word("align") {
                align = Some(self.at.eat_small_number().map_or_else(|| self.at.number(), Ok)?);
            } else if self.at.peek() == b'!' {
                self.at.skip_line();
            } else if self.at.peek_word().is_empty() {
                return Err(self.at.expected("an alignment or metadata"));
            } else {
                return Err(self.at.refuse());
            }
        }
        Ok(align.filter(|&align| u64::from(align) != self.natural_alignment(ty)))
    }

    #[inline(always)]
    pub(super) fn after_comma<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.at.expect(b',')?;
        read(self)
    }

    /// The case of an enum whose keywords are LLVM's.
    pub(super) fn keyword<T: AttrValue + Parametric>(&mut self) -> Read<T> {
        let start = self.at;
        let word = self.at.word();
        let index = T::definition().cases().iter().position(|&case| case == word);
        let case = index.and_then(|index| {
            Attribute::untyped(self.context, AttributeKind::Case(T::definition(), index)).get(self.context)
        });
        case.ok_or_else(|| start.expected(&T::KIND.to_string()))
    }

    /// What follows the address of a load or store: its ordering, and its alignment.
    #[inline(always)]
    fn access_end(&mut self, is_atomic: bool, ty: Type) -> Read<(Option<Ordering>, Option<u32>)> {
        if !is_atomic {
            return Ok((None, self.trailer(ty)?));
        }
        let ordering = self.ordering()?;
        Ok((Some(ordering), self.atomic_trailer(ty)?))
    }

    fn load(&mut self) -> Read<Item> {
        let is_atomic = self.at.eat_word("atomic");
        let is_volatile = self.at.eat_word("volatile");
        let ty = self.ty()?;
        let (address, _) = self.after_comma(Self::typed_item)?;
        let (atomic, align) = self.access_end(is_atomic, ty)?;
        let load = Load::builder(&mut self.b, address, ty).maybe_align(align).maybe_atomic(atomic);
        let load = if is_volatile { load.volatile(true) } else { load };
        Ok(load.build().result.value(&self.b).into())
    }

    fn store(&mut self) -> Read<()> {
        let is_atomic = self.at.eat_word("atomic");
        let is_volatile = self.at.eat_word("volatile");
        let (value, ty) = self.typed_item()?;
        let (address, _) = self.after_comma(Self::typed_item)?;
        let (atomic, align) = self.access_end(is_atomic, ty)?;
        let store = Store::builder(&mut self.b, value, address).maybe_align(align).maybe_atomic(atomic);
        let store = if is_volatile { store.volatile(true) } else { store };
        store.build();
        Ok(())
    }

    fn alloca(&mut self) -> Read<Item> {
        let ty = self.ty()?;
        if ty != self.pointer && ty.int_width().is_none() {
            self.slot_types.push(ty);
        }
        let count = if self.at.eat_list_comma() { Some(self.typed_item()?.0) } else { None };
        let count = count.filter(|count| count.constant::<u64>(self.context) != Some(1));
        let align = self.trailer(ty)?;
        Ok(Alloca::builder(&mut self.b, ty).maybe_count(count).maybe_align(align).build().address.value(&self.b).into())
    }

    pub(super) fn target_label(&mut self) -> Read<Block> {
        self.at.expect_word("label")?;
        self.block()
    }

    fn terminator(&mut self, opcode: &str) -> Read<()> {
        match opcode {
            "br" if self.at.eat_word("label") => {
                let target = self.block()?;
                Branch::build(&mut self.b, target);
            }
            "br" => {
                let (condition, _) = self.typed_item()?;
                let if_true = self.after_comma(Self::target_label)?;
                let if_false = self.after_comma(Self::target_label)?;
                CondBranch::build(&mut self.b, condition, if_true, if_false);
            }
            "ret" => {
                let value = self.result_type()?.map(|ty| self.item(ty)).transpose()?;
                Return::builder(&mut self.b).maybe_value(value).build();
            }
            "switch" => {
                let (value, _) = self.typed_item()?;
                let default = self.after_comma(Self::target_label)?;
                let mut arms = Vec::new();
                self.at.expect(b'[')?;
                while !self.at.eat(b']') {
                    arms.push((self.typed_constant()?, self.after_comma(Self::target_label)?));
                }
                Switch::builder(&mut self.b, value, default, arms.iter().map(|arm| arm.1))
                    .cases(arms.iter().map(|arm| arm.0))
                    .build();
            }
            "indirectbr" => {
                let (address, _) = self.typed_item()?;
                let targets =
                    self.after_comma(|this| this.at.expect(b'[').and_then(|()| this.list(b']', Self::target_label)))?;
                IndirectBranch::build(&mut self.b, address, targets);
            }
            _ => _ = Unreachable::build(&mut self.b),
        }
        Ok(())
    }

    fn operand_pair(&mut self) -> Read<(Item, Item, Type)> {
        let (lhs, ty) = self.typed_item()?;
        Ok((lhs, self.after_comma(|this| this.item(ty))?, ty))
    }

    /// An instruction that has a value and no effect.
    pub(super) fn computation(&mut self, opcode: &str, start: Scanner<'_>) -> Read<Item> {
        let op: Op = match opcode {
            "getelementptr" => return self.gep(),
            "phi" => return self.phi(),
            "extractvalue" | "insertvalue" => return self.aggregate_access(opcode == "insertvalue"),
            "extractelement" | "insertelement" | "shufflevector" => return self.vector_access(opcode),
            "icmp" => {
                let predicate = self.keyword::<IntPredicate>()?;
                let (lhs, rhs, _) = self.operand_pair()?;
                *ICmp::build(&mut self.b, predicate, lhs, rhs)
            }
            "fcmp" => {
                let predicate = self.keyword::<FloatPredicate>()?;
                let (lhs, rhs, _) = self.operand_pair()?;
                *FCmp::build(&mut self.b, predicate, lhs, rhs)
            }
            "select" => {
                let (condition, ty) = self.typed_item()?;
                let (if_true, _) = self.after_comma(Self::typed_item)?;
                let (if_false, _) = self.after_comma(Self::typed_item)?;
                if lanes(self.context, ty).is_some() {
                    *Blend::build(&mut self.b, condition, if_true, if_false)
                } else {
                    *Select::build(&mut self.b, condition, if_true, if_false)
                }
            }
            "freeze" => self.typed_item().map(|(input, _)| *Freeze::build(&mut self.b, input))?,
            "fneg" => self.typed_item().map(|(input, _)| *FNeg::build(&mut self.b, input))?,
            _ => {
                if let Some(kind) = CastKind::named(if opcode == "ptrtoaddr" { "ptrtoint" } else { opcode }) {
                    let (input, from) = self.typed_item()?;
                    self.at.expect_word("to")?;
                    let to = self.ty()?;
                    return Ok(if from == to && kind == CastKind::Bitcast {
                        self.renamed(input)
                    } else {
                        kind.build(&mut self.b, input, to)
                    }
                    .into());
                }
                let kind = BinaryKind::named(opcode).ok_or_else(|| start.refuse())?;
                let (lhs, rhs, _) = self.operand_pair()?;
                return Ok(kind.build(&mut self.b, lhs, rhs).into());
            }
        };
        Ok(op.result(&self.b, 0).into())
    }

    /// A value for an instruction that only passes `input` on, which may itself be still undefined.
    pub(super) fn renamed(&mut self, input: Item) -> Value {
        Freeze::build(&mut self.b, input).result.value(&self.b)
    }

    pub(super) fn member(&mut self, aggregate: Item, index: u64) -> Item {
        ExtractValue::build(&mut self.b, aggregate, index).result.value(&self.b).into()
    }

    pub(super) fn with_member(&mut self, aggregate: Item, index: u64, member: Item) -> Item {
        InsertValue::build(&mut self.b, aggregate, index, member).result.value(&self.b).into()
    }

    fn gep(&mut self) -> Read<Item> {
        let pointee = self.ty()?;
        let (base, mut shape) = self.after_comma(Self::typed_item)?;
        let mut indices = SmallVec::<[Item; 2]>::new();
        let mut scales = Vec::new();
        let index = |this: &mut Self| {
            let (item, ty) = this.typed_item()?;
            if ty.int_width().is_none() {
                shape = ty;
            }
            Ok((item, ty))
        };
        let offset = self.gep_offset(pointee, index, |index, scale| {
            indices.push(index);
            scales.push(scale);
        })?;
        if shape != self.pointer && lanes(self.context, shape).is_some() {
            return Ok(self.vector_gep(shape, base, indices.into_iter().zip(scales), offset));
        }
        let gep = Gep::builder(&mut self.b, base)
            .indices(indices)
            .maybe_scales(Some(scales).filter(|scales| !scales.is_empty()));
        Ok(gep.maybe_offset(Some(offset).filter(|&offset| offset != 0)).build().result.value(&self.b).into())
    }

    fn phi(&mut self) -> Read<Item> {
        let ty = self.ty()?;
        let mut pairs = SmallVec::<[(Item, Block); 4]>::new();
        let mut seen = hashbrown::HashMap::new();
        while self.at.peek() == b'[' {
            let start = self.at;
            self.at.expect(b'[')?;
            let item = self.item(ty)?;
            let block = self.after_comma(Self::block)?;
            self.at.expect(b']')?;
            // LLVM lists a predecessor once for each of its edges.
            const FEW: usize = 8;
            let mut earlier = pairs.iter().take(FEW).find(|pair| pair.1 == block).map(|pair| pair.0);
            if earlier.is_none() && pairs.len() >= FEW {
                earlier = seen.insert(block, item);
            }
            match earlier {
                None => pairs.push((item, block)),
                Some(earlier) if earlier == item => {}
                Some(_) => return Err(start.error("this phi has two different values for one block")),
            }
            if !self.at.eat_list_comma() {
                break;
            }
        }
        Ok(Phi::builder(&mut self.b, ty).incoming(pairs).build().result.value(&self.b).into())
    }

    fn aggregate_access(&mut self, inserts: bool) -> Read<Item> {
        let (mut inner, mut ty) = self.typed_item()?;
        let member = if inserts { Some(self.after_comma(Self::typed_item)?) } else { None };
        let mut path = Vec::new();
        while self.at.eat_list_comma() {
            if let Some(&(whole, index)) = path.last() {
                inner = self.member(whole, index);
            }
            let start = self.at;
            let index = self.at.number()?;
            ty = member_type(self.context, ty, index)
                .ok_or_else(|| start.error(format!("`{}` has no member {index}", ty.display(self.context))))?;
            path.push((inner, index));
        }
        let &(whole, index) = path.last().ok_or_else(|| self.at.expected("an index"))?;
        Ok(match member {
            Some((member, _)) => {
                path.iter().rev().fold(member, |member, &(whole, index)| self.with_member(whole, index, member))
            }
            None => self.member(whole, index),
        })
    }

    /// A call's arguments in their parentheses, and the attributes after them.
    #[inline]
    pub(super) fn arguments(
        &mut self,
        arguments: &mut SmallVec<[Item; 8]>,
        passing: &mut Vec<Passing>,
    ) -> Read<FunctionAttributes> {
        self.at.expect(b'(')?;
        while self.at.peek() != b')' {
            if !arguments.is_empty() {
                self.at.expect(b',')?;
            }
            let ty = self.ty()?;
            passing.extend(self.parameter_attributes(arguments.len())?);
            arguments.push(self.item(ty)?);
        }
        let line = self.at.line;
        self.at.expect(b')')?;
        self.function_attributes(line)
    }

    fn call(&mut self, musttail: bool) -> Read<Option<Item>> {
        let (extension, result) = if self.at.eat_word("void") {
            (None, None)
        } else if self.at.peek_word() == "i32" || self.at.peek_word() == "ptr" {
            (None, Some(self.ty()?))
        } else {
            self.skip_flags()?;
            self.prefix()?;
            (self.result_attributes()?, self.result_type()?)
        };
        let mut fixed = None;
        if self.at.eat(b'(') {
            let parameters =
                self.list(b')', |this| if this.at.eat_word("...") { Ok(None) } else { this.ty().map(Some) })?;
            fixed = parameters.iter().position(Option::is_none).map(|count| count as u32);
        }
        let start = self.at;
        let mut ahead = self.at;
        if self.at.eat_word("asm") {
            return self.assembly(start, result);
        }
        let intrinsic = if ahead.eat_exactly("@llvm.") { Some(ahead.word()) } else { None };
        if intrinsic.is_some_and(super::intrinsic::is_hint) && result.is_none() {
            self.at.skip_line();
            return Ok(None);
        }
        let callee = self.item(self.pointer)?;
        if let Some(name) = intrinsic.and_then(|name| name.strip_prefix("experimental.constrained.")) {
            return self.strict_float_op(start, name, result).map(Some);
        }
        let mut arguments = SmallVec::new();
        let mut passing = Vec::new();
        let attributes = self.arguments(&mut arguments, &mut passing)?;
        if let Some(name) = intrinsic {
            if let Some(vector) = arguments.last().and_then(|last| lanes(self.context, last.ty(&self.b))) {
                self.spell_out_lanes(start, vector.length)?;
            }
            return self.intrinsic(name, &arguments, result).ok_or_else(|| start.refuse());
        }
        if attributes.strictfp {
            arguments.iter_mut().for_each(|argument| *argument = self.pinned(*argument));
        }
        let call = Call::builder(&mut self.b, callee)
            .arguments(arguments)
            .maybe_fixed(fixed)
            .maybe_passing(Some(passing).filter(|passing| !passing.is_empty()));
        let call = call.maybe_extension(extension).maybe_result(result);
        let call = if musttail { call.musttail(true) } else { call };
        let call = if attributes.returns_twice { call.returns_twice(true) } else { call };
        let call = if attributes.nobuiltin { call.nobuiltin(true) } else { call }.build();
        let result = call.result.value(&self.b).map(Item::Value);
        Ok(if attributes.strictfp && !musttail { result.map(|result| self.pinned(result)) } else { result })
    }
}
