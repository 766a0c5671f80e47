//! Walks the IR, and answers questions about it.

use std::ffi::c_void;

use irloom::analysis::DominatorTree;
use irloom::prelude::*;
use irloom_dialects::calico::Layout;

use crate::arguments::Text;
use crate::module::{Entity, Handle, NONE, Outcome, Pointer, Session, guard};

type Visitor = extern "C" fn(*mut Session, Handle, *mut c_void) -> bool;

/// The visitor calls back into the library, so no reference to the module is held while it runs.
#[unsafe(no_mangle)]
extern "C" fn calico_walk(module: *mut Session, root: Handle, visitor: Option<Visitor>, data: *mut c_void) -> bool {
    // SAFETY: the pointer is null or from `calico_module_new`, and this borrow ends before any visit.
    let ops = guard(unsafe { module.as_mut() }, |m| {
        let (root, visitor) =
            (m.optional(root, Session::op)?.unwrap_or(m.ir.root()), visitor.ok_or("the visitor is null")?);
        let ops: Vec<Op> = root.walk(&m.ir).collect();
        Ok(Some((visitor, ops.into_iter().map(|op| m.handle(Entity::Op(op))).collect::<Outcome<Vec<_>>>()?)))
    });
    ops.map(|(visitor, ops)| ops.into_iter().all(|op| visitor(module, op, data))).is_some()
}

impl Session {
    fn handle_or_none(&mut self, entity: Option<Entity>) -> Outcome<Handle> {
        entity.map_or(Ok(NONE), |entity| self.handle(entity))
    }

    fn dominator_tree(&mut self, block: Block) -> Outcome<&DominatorTree> {
        let (region, revision) =
            (block.parent_region(&self.ir).ok_or("the block is in no function")?, self.ir.control_flow_revision());
        self.dominators.take_if(|known| (known.0, known.1) != (region, revision));
        Ok(&self.dominators.get_or_insert_with(|| (region, revision, DominatorTree::new(&self.ir, region))).2)
    }
}

exports! {
    fn calico_op_name(m, op: Handle) -> Pointer { m.lend(m.op(op)?.name(&m.ir).into_owned()) }
    fn calico_op_symbol(m, op: Handle) -> Pointer {
        m.lend(m.op(op)?.symbol_name(&m.ir).ok_or("the op is not a symbol")?.bytes(&m.ir).to_vec())
    }
    fn calico_op_attribute(m, op: Handle, name: Text) -> Pointer {
        let (op, name) = (m.op(op)?, name.get()?);
        let attribute = op.attribute(&m.ir, m.ir.name(name)).ok_or_else(|| format!("the op has no attribute `{name}`"))?;
        m.lend(attribute.display(&m.ir))
    }
    fn calico_op_block(m, op: Handle) -> Handle { m.handle_or_none(m.op(op)?.block(&m.ir).map(Entity::Block)) }
    fn calico_op_result(m, op: Handle) -> Handle {
        m.handle_or_none(m.op(op)?.results(&m.ir).next().map(|result| Entity::Item(result.into())))
    }
    fn calico_op_operand(m, op: Handle, index: usize) -> Handle {
        let operand = m.op(op)?.operands(&m.ir).nth(index);
        m.handle_or_none(operand.map(Entity::Item))
    }
    fn calico_op_successor(m, op: Handle, index: usize) -> Handle {
        let successor = m.op(op)?.successors(&m.ir).nth(index);
        m.handle_or_none(successor.map(Entity::Block))
    }
    fn calico_value_type(m, value: Handle) -> Handle { m.handle(Entity::Type(m.item(value)?.ty(&m.ir))) }
    fn calico_value_op(m, value: Handle) -> Handle {
        m.handle_or_none(m.item(value)?.as_value().and_then(|value| value.defining_op(&m.ir)).map(Entity::Op))
    }
    fn calico_type_text(m, ty: Handle) -> Pointer { m.lend(m.ty(ty)?.display(&m.ir)) }
    fn calico_const_text(m, constant: Handle) -> Pointer { m.lend(m.constant(constant)?.display(&m.ir)) }
    fn calico_type_layout(m, ty: Handle, size: Option<&mut u64>, align: Option<&mut u64>) -> bool {
        let layout = Layout::of(&m.ir, m.value_type(ty)?);
        if let Some(size) = size {
            *size = layout.size;
        }
        if let Some(align) = align {
            *align = layout.align;
        }
        Ok(true)
    }

    fn calico_immediate_dominator(m, block: Handle) -> Handle {
        let block = m.block(block)?;
        let dominator = m.dominator_tree(block)?.immediate_dominator(block);
        m.handle_or_none(dominator.map(Entity::Block))
    }
    fn calico_dominates(m, dominator: Handle, block: Handle, answer: Option<&mut bool>) -> bool {
        let (dominator, block) = (m.block(dominator)?, m.block(block)?);
        ensure!(dominator.parent_region(&m.ir) == block.parent_region(&m.ir), "the blocks are in different functions");
        *answer.ok_or("the place for the answer is null")? = m.dominator_tree(block)?.dominates(dominator, block);
        Ok(true)
    }
}
