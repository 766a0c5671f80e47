//! One op against its definition.

use crate::core::definition::{Content, OpDef, Role};
use crate::core::{Attribute, AttributeKind, Diagnostic, Ir, Item, Op, Type, TypeKind};

/// The first way in which the op breaks its own definition.
pub(crate) fn first_own_fault(ir: &Ir, op: Op, definition: &'static OpDef) -> Option<Diagnostic> {
    let mut first = None;
    let report = &mut |fault| _ = first.get_or_insert(fault);
    if fits_table(ir, op, definition, report) {
        check_own_rules(ir, op, definition, report);
    }
    first.map(|fault| super::invalid(ir, op, fault))
}

#[inline]
fn type_at(ir: &Ir, op: Op, role: Role, index: usize) -> Type {
    if role == Role::Operand { op.operand(ir, index).ty(ir) } else { op.result(ir, index).ty(ir) }
}

#[inline]
fn unsuitable(ir: &Ir, item: Item) -> Option<Attribute> {
    item.as_constant().filter(|constant| !constant.suits_its_type(ir))
}

fn describe_unsuitable(ir: &Ir, field: &str, constant: Attribute) -> Diagnostic {
    let (ty, spelled) = (constant.ty(ir), constant.with_type(ir, Type::NONE).display(ir));
    let fault = Diagnostic::from(format!(
        "`{field}` is `{}`, which is no `{}`",
        spelled.trim_end_matches(" : none"),
        ty.display(ir)
    ));
    match (constant.kind(ir), ty.kind(ir)) {
        (AttributeKind::Dialect(..) | AttributeKind::Case(..), _) => {
            fault.with_help("an attribute can allow this with `#[attribute(types = ...)]`")
        }
        (_, TypeKind::Dialect(..)) => fault.with_help("a type can allow this with `#[ty(constants = ...)]`"),
        _ => fault,
    }
}

#[inline]
pub(super) fn constants_suit(ir: &Ir, op: Op) -> bool {
    op.operands(ir).all(|item| unsuitable(ir, item).is_none())
}

/// Checks all that the definition's table says, without running the author's own functions.
pub(crate) fn fits_table(ir: &Ir, op: Op, definition: &'static OpDef, report: &mut dyn FnMut(Diagnostic)) -> bool {
    let mut is_sound = true;
    let mut fault = |fault: Diagnostic| {
        is_sound = false;
        report(fault);
    };
    for role in [Role::Operand, Role::Result] {
        for (group, field) in definition.fields(role).iter().enumerate() {
            for index in op.group(ir, role, group) {
                match field.content() {
                    Content::Typed(rule) if !rule.accepts(ir, type_at(ir, op, role, index)) => {
                        fault(
                            format!(
                                "`{}` must be {}, not `{}`",
                                field.name(),
                                rule.description(),
                                type_at(ir, op, role, index).display(ir)
                            )
                            .into(),
                        );
                    }
                    Content::Typed(_) if role == Role::Operand => {
                        if let Some(constant) = unsuitable(ir, op.operand(ir, index)) {
                            fault(describe_unsuitable(ir, field.name(), constant));
                        }
                    }
                    Content::Constant(kind) if !matches!(op.operand(ir, index), Item::Constant(constant) if kind.admit(ir, constant) == Some(constant)) =>
                    {
                        fault(format!("`{}` must be {kind}", field.name()).into());
                    }
                    _ => {}
                }
            }
        }
    }
    for set in definition.same_types {
        let mut first = None;
        for &(role, group) in *set {
            for index in op.group(ir, role, group) {
                let (name, ty) = (definition.fields(role)[group].name(), type_at(ir, op, role, index));
                let &mut (first_name, first_type) = first.get_or_insert((name, ty));
                if ty != first_type {
                    fault(
                        format!(
                            "`{name}` is `{}` and `{first_name}` is `{}`, but they must have one type",
                            ty.display(ir),
                            first_type.display(ir)
                        )
                        .into(),
                    );
                    break;
                }
            }
        }
    }
    for &pair in definition.paired_types {
        let [first, second] =
            pair.map(|(role, group)| op.group(ir, role, group).map(move |index| type_at(ir, op, role, index)));
        if !first.clone().eq(second.clone()) {
            let [first_name, second_name] = pair.map(|(role, group)| definition.fields(role)[group].name());
            let [first, second] = [first, second].map(|types| Type::display_list(ir, types));
            fault(
                format!("`{first_name}` is {first} and `{second_name}` is {second}, but they must have the same types")
                    .into(),
            );
        }
    }
    let parents = definition.parents.iter().map(|parent| parent.get());
    if parents.len() > 0
        && op.parent(ir).is_some_and(|parent| !parents.clone().any(|allowed| parent.definition(ir) == Some(allowed)))
    {
        fault(
            format!("it must be directly inside `{}`", parents.map(OpDef::name).collect::<Vec<_>>().join("` or `"))
                .into(),
        );
    }
    is_sound
}

/// Runs the author's own functions, on an op that fits its table.
#[inline]
pub(super) fn check_own_rules(ir: &Ir, op: Op, definition: &'static OpDef, report: &mut dyn FnMut(Diagnostic)) {
    if let Some(Err(fault)) = definition.check.map(|check| check(ir, op)) {
        return report(fault);
    }
    match definition.infer.map(|infer| (infer(ir, op), op.result(ir, 0).ty(ir))) {
        Some((Some(wanted), found)) if wanted != found => {
            report(format!("its result must be `{}`, not `{}`", wanted.display(ir), found.display(ir)).into())
        }
        Some((None, _)) => report("no result type follows from these operands".into()),
        _ => {}
    }
}
