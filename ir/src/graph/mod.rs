//! The IR itself: ops, blocks, regions and values, and every way to edit them.
//!
//! All nodes live in vectors inside one [`Ir`], and a place in them is never used twice. So a handle to
//! an erased node is always caught, and can say what it was and who erased it. The price is that erased
//! nodes keep their memory until the IR is copied, as [`Ir::compact`] and the pass manager do.

mod attributes;
mod block;
mod builder;
mod copy;
mod create;
mod equality;
mod erase;
mod layout;
mod op;
mod operands;
mod parts;
mod preamble;
mod region;
mod side_table;
mod storage;
mod symbols;
mod uses;
mod value;
mod walk;

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

pub use block::Block;
pub use builder::{Builder, InsertPoint};
pub use copy::Mapping;
pub use create::OpState;
use hashbrown::HashMap;
pub use op::Op;
pub use parts::OpParts;
pub(crate) use preamble::{Aliased, Preamble};
pub use region::Region;
pub use side_table::{Handle, SideTable};
use smallvec::SmallVec;
use storage::{AttributeEntry, BlockData, Extra, NONE, OpData, RegionData, Slot, ValueData};
pub use uses::Use;
pub(crate) use value::legal_name;
pub use value::{Item, Value};
pub use walk::Cursor;

use crate::{Context, Location, Name};

/// Owns ops and all that they hold. Handles such as [`Op`] and [`Value`] are ids into one `Ir`.
///
/// Reads take `&Ir` and edits `&mut Ir`. An `Ir` dereferences to its [`Context`].
///
/// ```
/// use irloom::builtin::{Comment, Module};
/// use irloom::{Builder, Context, Ir, Registry};
///
/// let mut ir = Ir::new(&Context::new(Registry::new()));
/// let module = Module::build(&mut Builder::detached(&mut ir));
/// ir.set_root(*module);
/// let body = module.body.block(&ir);
/// Comment::build(&mut Builder::at_end(&mut ir, body), "hello");
/// assert_eq!(ir.to_string(), "module {\n  comment \"hello\"\n}\n");
/// ```
pub struct Ir {
    context: Context,
    /// Stamped into each handle, to catch its use with another `Ir`.
    id: u32,
    root: u32,
    ops: Vec<OpData>,
    extras: Vec<Extra>,
    slots: Vec<Slot>,
    attributes: Vec<AttributeEntry>,
    values: Vec<ValueData>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    argument_locations: HashMap<u32, Location>,
    /// By region and name. A second op under one name is a fault, kept for the verifier to find.
    symbols: HashMap<(u32, Name), SmallVec<[u32; 1]>>,
    /// The places in Rust code that have erased something.
    erasers: Vec<&'static std::panic::Location<'static>>,
    edits: Option<Vec<Edit>>,
    /// Lent to each derived builder, which then neither makes nor moves one.
    spare_state: Option<Box<OpState>>,
    revision: u64,
    control_flow_revision: u64,
    pub(crate) preamble: Preamble,
    pub(crate) analyses: crate::analysis::Cache,
    /// While a local pass works on a copy of one op: the whole IR, and that op in it.
    pub(crate) outer: Option<(std::sync::Arc<Ir>, Op)>,
}

/// One change to an [`Ir`]; see [`Ir::record_edits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) enum Edit {
    /// The op was put into a block, newly or by a move.
    Inserted(Op),
    /// The op's operands, successors, attributes or result types changed.
    Changed(Op),
    /// The op was erased, with all that it held.
    Erased(Op),
    /// The value lost a use. It may since have been erased.
    Released(Value),
}

impl Ir {
    /// An IR without ops.
    pub fn new(context: &Context) -> Ir {
        static NEXT_ID: AtomicU32 = AtomicU32::new(1);
        Ir {
            context: context.clone(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            root: NONE,
            ops: Vec::new(),
            extras: Vec::new(),
            slots: Vec::new(),
            attributes: Vec::new(),
            values: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            argument_locations: HashMap::new(),
            symbols: HashMap::new(),
            erasers: Vec::new(),
            edits: None,
            spare_state: None,
            revision: 0,
            control_flow_revision: 0,
            preamble: Preamble::default(),
            analyses: Default::default(),
            outer: None,
        }
    }

    /// The context of its names, types and attributes.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The outermost op: the one that is printed, verified and given to pipeline steps.
    ///
    /// # Panics
    /// If none was set.
    #[track_caller]
    pub fn root(&self) -> Op {
        self.op(self.root).expect("this `Ir` has no root op yet; call `set_root`")
    }

    /// Makes `op` the outermost op.
    #[track_caller]
    pub fn set_root(&mut self, op: Op) {
        self.op_data(op);
        self.root = op.index;
        self.revision += 1;
    }

    /// A number that grows with every edit.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// A number that grows with every edit to blocks or to the edges between them.
    pub fn control_flow_revision(&self) -> u64 {
        self.control_flow_revision
    }

    /// Starts or stops the recording of edits, and returns whether it was on.
    pub(crate) fn record_edits(&mut self, on: bool) -> bool {
        let was_on = self.edits.is_some();
        if on != was_on {
            self.edits = on.then(Vec::new);
        }
        was_on
    }

    /// Moves the edits recorded so far to the end of `into`.
    pub(crate) fn take_edits(&mut self, into: &mut Vec<Edit>) {
        if let Some(edits) = &mut self.edits {
            into.append(edits);
        }
    }

    /// How many regions it has ever held.
    pub(crate) fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// Prints the root to standard error, for use in a debugger.
    pub fn dump(&self) {
        eprint!("{self}");
    }

    #[inline]
    fn note(&mut self, edit: Edit) {
        self.revision += 1;
        if let Some(edits) = &mut self.edits {
            edits.push(edit);
        }
    }

    #[inline]
    fn note_control_flow(&mut self) {
        self.revision += 1;
        self.control_flow_revision += 1;
    }
}

impl std::ops::Deref for Ir {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.context
    }
}

impl fmt::Display for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.op(self.root).map_or(Ok(()), |root| f.write_str(&root.to_text(self, &crate::syntax::PrintOptions::new())))
    }
}

impl fmt::Debug for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
