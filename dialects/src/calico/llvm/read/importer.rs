//! What the reader knows while it reads. The files beside this one each add the methods for one part of the language.

use hashbrown::HashMap;
use irloom::prelude::*;

use super::debug::DebugInfo;
use super::locals::Locals;
use super::scanner::{LocalName, Scanner};
use crate::calico::ir::{Layout, Module, StackProtector};

/// What is kept of a function's or a call's attributes.
#[derive(Clone, Copy, Default)]
pub(super) struct FunctionAttributes {
    pub(super) noinline: bool,
    pub(super) noreturn: bool,
    pub(super) returns_twice: bool,
    pub(super) nobuiltin: bool,
    pub(super) strictfp: bool,
    pub(super) noredzone: bool,
    pub(super) null_pointer_is_valid: bool,
    pub(super) stack_protector: Option<StackProtector>,
    pub(super) align: Option<u32>,
    pub(super) is_in_comdat: bool,
    pub(super) section: Option<Name>,
    /// The number of its `DISubprogram`.
    pub(super) subprogram: Option<u32>,
}

/// A `%name = type ...`, which is read when it is first used.
#[derive(Clone, Copy)]
pub(super) enum NamedType<'t> {
    Unread(Scanner<'t>),
    Reading,
    Read(Type),
}

pub(super) struct Importer<'t> {
    pub(super) context: &'t Context,
    pub(super) at: Scanner<'t>,
    pub(super) b: Builder<'t>,
    pub(super) module: Module,
    pub(super) pointer: Type,
    pub(super) depth: usize,
    pub(super) named_types: HashMap<&'t str, NamedType<'t>>,
    /// The named types that were used, each after those that it contains.
    pub(super) aliases: Vec<(&'t str, Type)>,
    /// The arrays and structs that `alloca`s hold.
    pub(super) slot_types: Vec<Type>,
    pub(super) layouts: HashMap<Type, Layout>,
    pub(super) field_offsets: HashMap<Type, Vec<u64>>,
    /// What each group says, or where it stands if it is still unread.
    pub(super) attribute_groups: HashMap<&'t str, Result<FunctionAttributes, Scanner<'t>>>,
    /// The number given to each `blockaddress`, and its first mention.
    pub(super) labels: HashMap<(Name, LocalName<'t>), (u32, Scanner<'t>)>,
    /// Every function's blocks, kept only if the file takes a block's address.
    pub(super) blocks: Option<HashMap<(Name, LocalName<'t>), Block>>,
    /// The symbols that `llvm.used` and `llvm.compiler.used` list.
    pub(super) used: Vec<Name>,
    /// Each constructor and destructor, after the section that lists it.
    pub(super) handlers: Vec<(String, Attribute)>,
    /// Some function looks at the frames of its callers.
    pub(super) walks_frames: bool,
    /// The lanes of long vectors that may have become an op or more each.
    pub(super) spelled_lanes: u32,
    /// Present from the first function that has debug information.
    pub(super) debug: Option<DebugInfo<'t>>,
    /// The function that is being read has it.
    pub(super) is_located: bool,
    /// That function's first block.
    pub(super) entry: Option<Block>,
    /// The metadata nodes that `llvm.module.flags` lists, and those that begin like a flag.
    pub(super) module_flags: Vec<&'t str>,
    pub(super) flag_nodes: HashMap<&'t str, Scanner<'t>>,
    pub(super) locals: Locals<'t>,
}
