//! Writes calico. Its methods take `&self`, so that they nest as the expressions do that they build.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::iter::once;

use irloom::prelude::*;

use crate::calico::{
    Alloca, Array, BinaryKind, Branch, Call, CastKind, CondBranch, Constant, Func, FunctionType, Gep, Global, ICmp,
    IntPredicate, Linkage, Load, Module, Phi, Ptr, Return, Select, Store, Unreachable,
};

pub(super) struct Emitter {
    pub(super) context: Context,
    pub(super) pointer: Type,
    /// Of the ops to come.
    pub(super) location: Cell<Location>,
    ir: RefCell<Ir>,
    module: Module,
    block: Cell<Block>,
    strings: RefCell<HashMap<Vec<u8>, Item>>,
    /// The functions of the C library that the code calls. Those that only the back end names have no signature.
    library: RefCell<BTreeMap<String, Option<Type>>>,
}

/// A loop whose body is being written.
pub(super) struct OpenLoop {
    header: Block,
    exit: Block,
    step: Item,
    pub(super) counter: Item,
    pub(super) carried: Vec<Item>,
}

impl Emitter {
    pub(super) fn new(context: &Context, location: Location) -> Self {
        let mut ir = Ir::new(context);
        let module = Module::build(Builder::detached(&mut ir).set_location(location));
        ir.set_root(*module);
        Self {
            context: context.clone(),
            pointer: Ptr.intern(context),
            location: Cell::new(location),
            block: Cell::new(module.body.block(&ir)),
            ir: RefCell::new(ir),
            module,
            strings: RefCell::default(),
            library: RefCell::default(),
        }
    }

    pub(super) fn library_names(&self) -> BTreeSet<String> {
        self.library.borrow().keys().cloned().collect()
    }

    pub(super) fn finish(self) -> Ir {
        for (name, signature) in self.library.take() {
            let name = self.context.name(name);
            if let Some(signature) = signature.filter(|_| self.module.body.lookup(&self.ir.borrow(), name).is_none()) {
                self.build_in_module(|b| Func::build(b, name, signature));
            }
        }
        self.ir.into_inner()
    }

    fn build_at<R>(&self, point: InsertPoint, make: impl FnOnce(&mut Builder<'_>) -> R) -> R {
        make(Builder::new(&mut self.ir.borrow_mut(), point).set_location(self.location.get()))
    }

    pub(super) fn build<R>(&self, make: impl FnOnce(&mut Builder<'_>) -> R) -> R {
        self.build_at(InsertPoint::End(self.block.get()), make)
    }

    pub(super) fn build_in_module<R>(&self, make: impl FnOnce(&mut Builder<'_>) -> R) -> R {
        let body = self.module.body.block(&self.ir.borrow());
        self.build_at(InsertPoint::End(body), make)
    }

    /// The only result of the op that `make` builds.
    pub(super) fn value(&self, make: impl FnOnce(&mut Builder<'_>) -> Op) -> Item {
        self.build(|b| make(b).result(b, 0).into())
    }

    pub(super) fn ty(&self, item: Item) -> Type {
        item.ty(&self.ir.borrow())
    }

    pub(super) fn set_name(&self, item: Item, name: Name) {
        let mut ir = self.ir.borrow_mut();
        if let Some(value) = item.as_value().filter(|value| value.name(&ir).is_none()) {
            value.set_name(&mut ir, name.bytes(&self.context));
        }
    }

    pub(super) fn int(&self, number: impl Into<i128>, ty: Type) -> Item {
        Attribute::int(&self.context, number, ty).into()
    }

    pub(super) fn word(&self, number: i64) -> Item {
        self.int(number, Type::I64)
    }

    /// A constant with the type of `other`, which may be a float.
    pub(super) fn like(&self, other: Item, number: i64) -> Item {
        self.int(number, self.ty(other))
    }

    pub(super) fn address_of(&self, name: Name) -> Item {
        Attribute::symbol(&self.context, name, self.pointer).into()
    }

    /// The address of these bytes, followed by a zero.
    pub(super) fn string(&self, text: impl AsRef<[u8]>) -> Item {
        let (bytes, mut strings) = ([text.as_ref(), b"\0"].concat(), self.strings.borrow_mut());
        let number = strings.len();
        *strings.entry(bytes).or_insert_with_key(|bytes| {
            let (context, name) = (&self.context, self.context.name(format!(".text.{number}")));
            let ty = Array::new(bytes.len() as u64, Type::I8).intern(context);
            let value = Attribute::new(context, AttributeKind::String(context.name(bytes)), ty);
            self.build_in_module(|b| Global::builder(b, name, value).linkage(Linkage::Private).constant(true).build());
            self.address_of(name)
        })
    }

    pub(super) fn binary(&self, kind: BinaryKind, a: Item, b: Item) -> Item {
        self.build(|builder| kind.build(builder, a, b).into())
    }

    /// The same, with a constant on the right.
    pub(super) fn with(&self, kind: BinaryKind, a: Item, b: i64) -> Item {
        self.binary(kind, a, self.like(a, b))
    }

    /// A sum of words. Strides and offsets are mostly constants, so this folds them.
    pub(super) fn add(&self, a: Item, b: Item) -> Item {
        match [a, b].map(|item| item.constant::<i64>(&self.context)) {
            [Some(a), Some(b)] => self.word(a.wrapping_add(b)),
            [Some(0), _] => b,
            [_, Some(0)] => a,
            _ => self.binary(BinaryKind::Add, a, b),
        }
    }

    /// A product of words, likewise.
    pub(super) fn multiply(&self, a: Item, b: Item) -> Item {
        match [a, b].map(|item| item.constant::<i64>(&self.context)) {
            [Some(a), Some(b)] => self.word(a.wrapping_mul(b)),
            [Some(1), _] | [_, Some(0)] => b,
            [_, Some(1)] | [Some(0), _] => a,
            _ => self.binary(BinaryKind::Mul, a, b),
        }
    }

    pub(super) fn cast(&self, kind: CastKind, item: Item, ty: Type) -> Item {
        if self.ty(item) == ty { item } else { self.build(|b| kind.build(b, item, ty).into()) }
    }

    /// Cuts an integer, or widens it by `extension`.
    pub(super) fn resize(&self, extension: CastKind, item: Item, ty: Type) -> Item {
        self.cast(if self.ty(item).int_width() > ty.int_width() { CastKind::Trunc } else { extension }, item, ty)
    }

    pub(super) fn compare(&self, predicate: IntPredicate, a: Item, b: Item) -> Item {
        self.value(|builder| *ICmp::build(builder, predicate, a, b))
    }

    /// The same, with a constant on the right.
    pub(super) fn is(&self, a: Item, predicate: IntPredicate, b: i64) -> Item {
        self.compare(predicate, a, self.like(a, b))
    }

    pub(super) fn select(&self, condition: Item, a: Item, b: Item) -> Item {
        if a == b { a } else { self.value(|builder| *Select::build(builder, condition, a, b)) }
    }

    /// `base + index * scale`, in bytes.
    pub(super) fn step_from(&self, base: Item, index: Item, scale: i64) -> Item {
        match index.constant::<i64>(&self.context) {
            Some(0) => base,
            Some(index) => self.value(|b| *Gep::builder(b, base).offset(index.wrapping_mul(scale)).build()),
            None => self.value(|b| *Gep::builder(b, base).indices([index]).scales(vec![scale]).build()),
        }
    }

    pub(super) fn load(&self, address: Item, ty: Type) -> Item {
        self.value(|b| *Load::build(b, address, ty))
    }

    pub(super) fn store(&self, item: Item, address: Item) {
        self.build(|b| Store::build(b, item, address));
    }

    /// Memory in this function's frame, which a loop does not take again.
    pub(super) fn slot(&self, ty: Type) -> Item {
        let ir = self.ir.borrow();
        let entry = self.block.get().parent_region(&ir).and_then(|region| region.entry(&ir));
        let point = InsertPoint::start_of(&ir, entry.expect("a function is being written"));
        drop(ir);
        self.build_at(point, |b| Alloca::build(b, ty).address.value(b).into())
    }

    /// Calls a function. `fixed` is the number of parameters of a variadic one.
    pub(super) fn call(&self, callee: Item, arguments: &[Item], fixed: Option<u32>, result: Option<Type>) -> Vec<Item> {
        self.build(|b| {
            let call = Call::builder(b, callee).arguments(arguments.iter().copied()).maybe_fixed(fixed);
            call.maybe_result(result).build().results(b).map(Item::from).collect()
        })
    }

    /// The same, for one of the C library.
    pub(super) fn call_c(&self, name: &str, arguments: &[Item], fixed: Option<u32>, result: Option<Type>) -> Vec<Item> {
        let parameters = arguments.iter().take(fixed.map_or(usize::MAX, |count| count as usize));
        let signature = FunctionType::new(parameters.map(|&item| self.ty(item)), result).with_variadic(fixed.is_some());
        self.library.borrow_mut().insert(name.to_owned(), Some(signature.intern(&self.context)));
        self.call(self.address_of(self.context.name(name)), arguments, fixed, result)
    }

    /// Notes that the back end may call this function of the C library.
    pub(super) fn relies_on(&self, name: &str) {
        self.library.borrow_mut().entry(name.to_owned()).or_default();
    }

    /// Ends the program with a message, unless `condition` holds.
    pub(super) fn require(&self, condition: Item, message: &[u8]) {
        let (failed, passed) = (self.block(&[]), self.block(&[]));
        self.branch(condition, passed, failed);
        self.enter(failed);
        self.call_c("fflush", &[Constant::zero(&self.context, self.pointer).into()], None, Some(Type::I32));
        let arguments = [self.int(2, Type::I32), self.string("%s\n"), self.string(message)];
        self.call_c("dprintf", &arguments, Some(2), Some(Type::I32));
        self.call_c("abort", &[], None, None);
        self.build(Unreachable::build);
        self.enter(passed);
    }

    /// Begins a function, and gives its parameters.
    pub(super) fn begin_function(&self, name: Name, signature: &FunctionType, linkage: Linkage) -> Vec<Item> {
        let ty = signature.clone().intern(&self.context);
        self.build_in_module(|b| {
            let entry = Func::builder(b, name, ty).linkage(linkage).build().body.add_block(b, &signature.parameters);
            self.block.set(entry);
            entry.arguments(b).map(Item::from).collect()
        })
    }

    pub(super) fn leave(&self, result: Option<Item>) {
        self.build(|b| Return::builder(b).maybe_value(result).build());
    }

    /// A new block of this function, with a phi of each type.
    pub(super) fn block(&self, types: &[Type]) -> Block {
        self.build(|b| {
            let region = self.block.get().parent_region(b).expect("a function is being written");
            let block = region.add_block(b, &[]);
            for &ty in types {
                Phi::build(&mut b.inside(block), ty);
            }
            block
        })
    }

    /// Goes on writing in `block`, and gives its phis.
    pub(super) fn enter(&self, block: Block) -> Vec<Item> {
        let mut ir = self.ir.borrow_mut();
        block.move_after(&mut ir, self.block.replace(block));
        block.phis(&ir).map(|phi| phi.result(&ir, 0).into()).collect()
    }

    pub(super) fn jump(&self, target: Block, items: &[Item]) {
        self.build(|b| {
            for (phi, &item) in Vec::from_iter(target.phis(b)).into_iter().zip(items) {
                phi.add_incoming(b, item, self.block.get());
            }
            Branch::build(b, target);
        });
    }

    /// Neither block may have phis.
    pub(super) fn branch(&self, condition: Item, if_true: Block, if_false: Block) {
        self.build(|b| CondBranch::build(b, condition, if_true, if_false));
    }

    /// Jumps to a new block that takes `items`, and gives it with its phis.
    pub(super) fn pass_on(&self, items: &[Item]) -> (Block, Vec<Item>) {
        let block = self.block(&Vec::from_iter(items.iter().map(|&item| self.ty(item))));
        self.jump(block, items);
        (block, self.enter(block))
    }

    /// What `then` computes if the condition holds, and else `otherwise`.
    pub(super) fn when(&self, condition: Item, otherwise: &[Item], then: impl FnOnce() -> Vec<Item>) -> Vec<Item> {
        let (taken, skipped) = (self.block(&[]), self.block(&[]));
        let after = self.block(&Vec::from_iter(otherwise.iter().map(|&item| self.ty(item))));
        self.branch(condition, taken, skipped);
        self.enter(taken);
        self.jump(after, &then());
        self.enter(skipped);
        self.jump(after, otherwise);
        self.enter(after)
    }

    /// Begins a loop that goes on while its counter is `below` the upper bound.
    pub(super) fn open_loop(&self, [lower, upper, step]: [Item; 3], below: IntPredicate, starts: &[Item]) -> OpenLoop {
        let (header, mut carried) = self.pass_on(&Vec::from_iter(once(lower).chain(starts.iter().copied())));
        let (counter, body, exit) = (carried.remove(0), self.block(&[]), self.block(&[]));
        self.branch(self.compare(below, counter, upper), body, exit);
        self.enter(body);
        OpenLoop { header, exit, step, counter, carried }
    }

    /// Begins a loop from 0 up to a word.
    pub(super) fn open_count(&self, count: Item) -> OpenLoop {
        self.open_loop([self.word(0), count, self.word(1)], IntPredicate::Slt, &[])
    }

    /// Ends a loop whose round yields `next`, and gives what it carries at its end.
    pub(super) fn close_loop(&self, open: OpenLoop, next: &[Item]) -> Vec<Item> {
        let counter = self.binary(BinaryKind::Add, open.counter, open.step);
        self.jump(open.header, &[&[counter], next].concat());
        self.enter(open.exit);
        open.carried
    }
}
