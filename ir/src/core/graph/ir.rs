use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::handles::{Op, Region, Value};
use super::pool::{BodyId, NONE, Pool};
use super::preamble::Preamble;
use super::state::OpState;
use super::storage::{AttributeEntry, BlockData, Extra, OpData, RegionData, Slot, ValueData};
use crate::core::Context;
use crate::core::context::CallSite;

/// For each kind of analysis, the revision at which its results were made, and those results.
pub(crate) type Analyses = HashMap<TypeId, (u64, HashMap<Region, Arc<dyn Any + Send + Sync>>)>;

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
    pub(super) context: Context,
    /// Stamped into each handle, to catch its use with another `Ir`.
    pub(super) id: u32,
    pub(super) root: u32,
    pub(super) ops: Pool<OpData>,
    pub(super) extras: Pool<Extra>,
    pub(super) slots: Pool<Slot>,
    pub(super) attributes: Pool<AttributeEntry>,
    pub(super) values: Pool<ValueData>,
    pub(super) blocks: Pool<BlockData>,
    pub(super) regions: Pool<RegionData>,
    pub(super) body_count: u32,
    /// Where a node is kept that is made before its place is known: with the nodes that were made last.
    pub(super) current_body: BodyId,
    /// A reader has begun the op that may be the root, so any further module lies in another.
    pub(crate) has_begun_root: bool,
    /// How many ops are not erased. A lent body counts from 0.
    pub(super) op_count: isize,
    /// The places in Rust code that have erased something here, each with its number in the context.
    pub(super) erasers: Vec<(CallSite, u32)>,
    pub(super) edits: Option<Vec<Edit>>,
    /// Lent to each derived builder, which then neither makes nor moves one.
    pub(super) spare_state: Option<Box<OpState>>,
    pub(super) revision: u64,
    pub(super) control_flow_revision: u64,
    /// While a pattern runs, the revision at which it began.
    pub(crate) rewrite_began: Option<u64>,
    /// The last op that was found to hold no unreachable block, and the revision of control flow then.
    pub(crate) swept: Option<(Op, u64)>,
    /// The revision at which the root was last found valid.
    pub(crate) verified: AtomicU64,
    pub(crate) preamble: Preamble,
    pub(crate) analyses: Mutex<Analyses>,
}

/// One change to an [`Ir`]; see [`Ir::record_edits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    /// The op was put into a block, newly or by a move.
    Inserted(Op),
    /// The op's operands, successors, attributes or result types changed.
    Changed(Op),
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
            ops: Pool::default(),
            extras: Pool::default(),
            slots: Pool::default(),
            attributes: Pool::default(),
            values: Pool::default(),
            blocks: Pool::default(),
            regions: Pool::default(),
            body_count: 1,
            current_body: BodyId::MAIN,
            has_begun_root: false,
            op_count: 0,
            erasers: Vec::new(),
            edits: None,
            spare_state: None,
            revision: 0,
            control_flow_revision: 0,
            rewrite_began: None,
            swept: None,
            verified: AtomicU64::new(u64::MAX),
            preamble: Preamble::default(),
            analyses: Mutex::default(),
        }
    }

    /// The context of its names, types and attributes.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The outermost op: the one that is printed, verified and given to pipeline steps. In a local pass it is the
    /// function that the pass works on.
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

    /// Moves the edits recorded so far into `empty`.
    #[inline]
    pub(crate) fn take_edits(&mut self, empty: &mut Vec<Edit>) {
        if let Some(edits) = &mut self.edits {
            std::mem::swap(edits, empty);
        }
    }

    /// The stamp in its handles.
    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    pub(crate) fn has_root(&self) -> bool {
        self.root != NONE
    }

    #[inline]
    pub(super) fn note(&mut self, edit: Edit) {
        self.revision += 1;
        if let Some(edits) = &mut self.edits {
            edits.push(edit);
        }
    }

    #[inline]
    pub(super) fn note_control_flow(&mut self) {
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
