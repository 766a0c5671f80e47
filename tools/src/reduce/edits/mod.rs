//! The ways to make IR smaller. They know no dialect: what they cannot tell is left to the verifier and the test.

mod control_flow;
mod editor;
mod ops;
mod parts;

use std::ops::Range;

use irloom::Ir;

pub(super) use self::editor::Constants;
use self::editor::{Editor, StandIn};

/// One kind of edit. Its targets are numbered in an order that is the same in any copy of the IR.
pub(super) trait Edit {
    fn name(&self) -> &'static str;

    fn count(&self, ir: &Ir) -> usize;

    /// The IR with these targets edited, unless that changes nothing. It may be invalid.
    fn make(&self, ir: Ir, constants: &Constants, targets: Range<usize>) -> Option<Ir>;
}

struct Targeted<T, F> {
    name: &'static str,
    stand_in: StandIn,
    find: F,
    /// It must allow for a target that the edit of another has erased.
    edit: fn(&mut Editor<'_>, T),
}

impl<T, F: Fn(&Ir) -> Vec<T>> Edit for Targeted<T, F> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn count(&self, ir: &Ir) -> usize {
        (self.find)(ir).len()
    }

    fn make(&self, ir: Ir, constants: &Constants, targets: Range<usize>) -> Option<Ir> {
        let mut found = (self.find)(&ir);
        let revision = ir.revision();
        let mut editor = Editor::new(ir, constants, self.stand_in);
        // Backwards, so that users go before what they use, and indices stay right.
        found.drain(targets).rev().for_each(|target| (self.edit)(&mut editor, target));
        Some(editor.finish()).filter(|ir| ir.revision() != revision)
    }
}

fn edit<T: 'static>(
    name: &'static str,
    stand_in: StandIn,
    find: impl Fn(&Ir) -> Vec<T> + 'static,
    edit: fn(&mut Editor<'_>, T),
) -> Box<dyn Edit> {
    Box::new(Targeted { name, stand_in, find, edit })
}

/// Every kind of edit, those that remove the most first.
pub(super) fn all(ir: &Ir) -> Vec<Box<dyn Edit>> {
    use StandIn::{Number, Value};

    let erase = |depth, stand_in| edit("erase ops", stand_in, move |ir| ops::at_depth(ir, depth), ops::erase);
    let mut edits = vec![
        erase(1, Number(0)),
        edit("empty regions", Number(0), ops::filled_regions, ops::empty_region),
        edit("return early", Number(0), control_flow::branching_blocks, control_flow::return_early),
    ];
    let depths = 1..=ops::depth(ir);
    edits.extend(depths.clone().skip(1).map(|depth| erase(depth, Number(0))));
    edits.extend([
        edit("erase unreachable blocks", Number(0), control_flow::unreachable_blocks, control_flow::abandon),
        edit("merge blocks", Number(0), control_flow::blocks_with_one_predecessor, control_flow::merge),
        edit("settle branches", Number(0), control_flow::choices, control_flow::settle),
        edit("unwrap regions", Number(0), ops::wrappers, ops::unwrap),
        edit("erase last ops", Number(0), ops::possible_terminators, ops::erase),
    ]);
    edits.extend(depths.flat_map(|depth| [erase(depth, Value), erase(depth, Number(1))]));
    edits.extend([
        edit("drop operands", Value, parts::optional_operands, parts::drop_operand),
        edit("make operands constant", Number(0), parts::references, parts::make_constant),
        edit("make operands constant", Number(1), parts::references, parts::make_constant),
        edit("drop arguments", Value, parts::unused_arguments, parts::drop_argument),
        edit("drop attributes", Value, parts::attributes, parts::drop_attribute),
        edit("shorten lists", Value, parts::elements, parts::drop_element),
    ]);
    edits
}
