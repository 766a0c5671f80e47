//! `calico_module`: the IR, the handles that C holds, and the last error.

use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use irloom::prelude::*;
use irloom_dialects::calico::x86::{Jit, JitBuilder};
use irloom_dialects::calico::{self, Module};

/// Zero tells of a failure.
pub(crate) type Handle = u32;
/// Stands where something may be left out.
pub(crate) const NONE: Handle = u32::MAX;

pub(crate) enum Fault {
    New(Diagnostics),
    /// A handle is zero, so the message of the call that gave it is the one to keep.
    Earlier,
}

impl<T: Into<Diagnostics>> From<T> for Fault {
    fn from(fault: T) -> Self {
        Self::New(fault.into())
    }
}

pub(crate) type Outcome<T> = Result<T, Fault>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Entity {
    Type(Type),
    Item(Item),
    Block(Block),
    Op(Op),
}

pub(crate) struct Session {
    pub(crate) ir: Ir,
    pub(crate) position: Option<Block>,
    /// That of new ops.
    pub(crate) location: Location,
    pub(crate) threads: usize,
    pub(crate) host: JitBuilder,
    pub(crate) jits: Vec<Jit>,
    pub(crate) dominators: Option<(Region, u64, irloom::analysis::DominatorTree)>,
    /// By handle, less one. `None` once the IR that it named was replaced.
    entities: Vec<Option<Entity>>,
    handles: HashMap<Entity, Handle>,
    text: Vec<u8>,
    error: Vec<u8>,
}

pub(crate) fn empty_module(context: &Context) -> Ir {
    let mut ir = Ir::new(context);
    let module = Module::build(&mut Builder::detached(&mut ir));
    ir.set_root(*module);
    ir
}

impl Session {
    pub(crate) fn handle(&mut self, entity: Entity) -> Outcome<Handle> {
        Ok(*self.handles.entry(entity).or_insert_with(|| {
            self.entities.push(Some(entity));
            self.entities.len() as Handle
        }))
    }

    pub(crate) fn item_handle(&mut self, item: impl Into<Item>) -> Outcome<Handle> {
        self.handle(Entity::Item(item.into()))
    }

    fn find<T>(&self, handle: Handle, kind: &str, unpack: impl FnOnce(Entity) -> Option<T>) -> Outcome<T> {
        let index = handle.checked_sub(1).ok_or(Fault::Earlier)?;
        match self.entities.get(index as usize) {
            Some(None) => Err(format!("handle {handle} is from before the module was parsed or transformed").into()),
            found => Ok(found
                .and_then(|entity| unpack((*entity)?))
                .ok_or_else(|| format!("handle {handle} is not {kind}"))?),
        }
    }

    pub(crate) fn ty(&self, handle: Handle) -> Outcome<Type> {
        self.find(handle, "a type", |entity| if let Entity::Type(ty) = entity { Some(ty) } else { None })
    }

    pub(crate) fn item(&self, handle: Handle) -> Outcome<Item> {
        self.find(handle, "a value", |entity| if let Entity::Item(item) = entity { Some(item) } else { None })
    }

    pub(crate) fn constant(&self, handle: Handle) -> Outcome<Attribute> {
        Ok(self.item(handle)?.as_constant().ok_or_else(|| format!("handle {handle} is not a constant"))?)
    }

    pub(crate) fn block(&self, handle: Handle) -> Outcome<Block> {
        self.find(handle, "a block", |entity| if let Entity::Block(block) = entity { Some(block) } else { None })
    }

    pub(crate) fn op(&self, handle: Handle) -> Outcome<Op> {
        self.find(handle, "an op", |entity| if let Entity::Op(op) = entity { Some(op) } else { None })
    }

    pub(crate) fn optional<T>(&self, handle: Handle, find: fn(&Self, Handle) -> Outcome<T>) -> Outcome<Option<T>> {
        (handle != NONE).then(|| find(self, handle)).transpose()
    }

    pub(crate) fn all<T>(&self, handles: &[Handle], find: fn(&Self, Handle) -> Outcome<T>) -> Outcome<Vec<T>> {
        handles.iter().map(|&handle| find(self, handle)).collect()
    }

    /// Types and constants belong to the context, so their handles stay good.
    pub(crate) fn replace(&mut self, ir: Ir) -> Ir {
        let lasts = |entity: &Entity| matches!(entity, Entity::Type(_) | Entity::Item(Item::Constant(_)));
        self.handles.retain(|entity, _| lasts(entity));
        self.entities.iter_mut().for_each(|entity| *entity = entity.filter(lasts));
        (self.position, self.dominators) = (None, None);
        std::mem::replace(&mut self.ir, ir)
    }

    /// Keeps a string for C until the next one.
    pub(crate) fn lend(&mut self, text: impl Into<Vec<u8>>) -> Outcome<Pointer> {
        self.text = text.into();
        self.text.push(0);
        Ok(Pointer(self.text.as_ptr().cast()))
    }
}

#[repr(transparent)]
#[derive(Default)]
pub(crate) struct Pointer(pub(crate) *const c_void);

pub(crate) fn guard<T: Default>(session: Option<&mut Session>, body: impl FnOnce(&mut Session) -> Outcome<T>) -> T {
    let Some(session) = session else { return T::default() };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        body(session).map_err(|fault| match fault {
            Fault::New(faults) => Some(faults.render(&session.ir)),
            Fault::Earlier => session.error.is_empty().then(|| "error: a handle is zero".to_owned()),
        })
    }));
    let message = match outcome {
        Ok(Ok(result)) => return result,
        Ok(Err(message)) => message,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Some(format!("internal error: {}", text.unwrap_or("unknown")))
        }
    };
    if let Some(message) = message {
        session.error = message.trim_end().bytes().filter(|&byte| byte != 0).chain([0]).collect();
    }
    T::default()
}

#[unsafe(no_mangle)]
extern "C" fn calico_module_new() -> Option<Box<Session>> {
    let new = || Session {
        ir: empty_module(&Context::new(Registry::new().with_dialect(calico::dialect()))),
        position: None,
        location: Location::UNKNOWN,
        threads: 1,
        host: Jit::builder(),
        jits: Vec::new(),
        dominators: None,
        entities: Vec::new(),
        handles: HashMap::new(),
        text: Vec::new(),
        error: Vec::new(),
    };
    catch_unwind(|| Box::new(new())).ok()
}

#[unsafe(no_mangle)]
extern "C" fn calico_module_free(session: Option<Box<Session>>) {
    _ = catch_unwind(AssertUnwindSafe(|| drop(session)));
}

#[unsafe(no_mangle)]
extern "C" fn calico_error(session: Option<&Session>) -> *const c_char {
    match session {
        None => c"error: the module is null".as_ptr(),
        Some(session) if session.error.is_empty() => c"".as_ptr(),
        Some(session) => session.error.as_ptr().cast(),
    }
}
