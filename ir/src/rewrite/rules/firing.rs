//! Matching one variant, and making its result.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::super::Rewriter;
use super::attributes::flag_bits;
use super::rule::{Class, Expr, ExprKind, OTHER_TYPE, OpPart, PartKind, Setting, Variant};
use super::trial::{Signature, Trials};
use crate::core::builtin::{DenseElements, ShapedKind};
use crate::core::definition::OpDef;
use crate::core::{Attribute, Context, Ir, Item, Op, Type};
use crate::terms::{Bits, Number, Sort};

/// The number that a constant is, or that each of its elements is.
#[inline]
pub(super) fn number_of(context: &Context, constant: Attribute) -> Option<Number> {
    match Sort::of_number(context, constant.ty(context)) {
        Some(sort) => Some(Number { bits: sort.bits_of(context, constant)?, sort }),
        None => match DenseElements::of(context, constant).ok()??.values[..] {
            [each] if each.ty(context) != constant.ty(context) => number_of(context, each),
            _ => None,
        },
    }
}

/// A variant whose pattern and conditions hold.
pub(crate) struct Match<'v> {
    variant: &'v Variant,
    items: SmallVec<[Option<Item>; 8]>,
    /// For vectors and tensors, those of the elements.
    types: Cow<'v, [Type]>,
    /// The type of one of those vectors or tensors.
    shape: Option<Type>,
}

impl<'v> Match<'v> {
    pub(super) fn find(variant: &'v Variant, order: u32, ir: &Ir, root: Op) -> Option<Self> {
        let items = SmallVec::from_elem(None, variant.parts.len());
        let mut found = Self { variant, items, types: Cow::Borrowed(&[]), shape: None };
        found.items[0] = Some(root.result(ir, 0).into());
        found.bind_op(ir, variant.root(), root, order)?;
        let is_proved_type = found.find_types(ir)?;
        let stated = variant.parts.iter().enumerate().all(|(index, part)| match &part.kind {
            PartKind::Constant(Some(stated)) => found.compute(ir, stated) == found.bits(ir, index),
            _ => true,
        });
        if !stated || variant.conditions.iter().any(|condition| found.compute(ir, condition) != Some(Bits::ONE)) {
            return None;
        }
        // Where order does not limit uses, the root may be its own operand.
        if matches!(variant.result.kind, ExprKind::Part(part) if found.items[part] == found.items[0]) {
            return None;
        }
        let was_checked = is_proved_type && found.shape.is_none() && !computes_attributes(&variant.result);
        (was_checked || found.is_valid(ir, &variant.result, &mut Trials::new(ir))).then_some(found)
    }

    fn bind(&mut self, ir: &Ir, part: usize, item: Item, order: u32) -> Option<()> {
        if let Some(bound) = self.items[part].replace(item) {
            return (bound.folded(ir) == item.folded(ir)).then_some(());
        }
        match &self.variant.parts[part].kind {
            PartKind::Value | PartKind::Attribute => Some(()),
            PartKind::Constant(_) => self.bits(ir, part).map(drop),
            PartKind::Op(_) if Some(item) == self.items[0] => None,
            PartKind::Op(wanted) => self.bind_op(ir, wanted, item.as_value()?.defining_op(ir)?, order),
        }
    }

    /// The index has seen to the op's kind and its number of operands.
    fn bind_op(&mut self, ir: &Ir, wanted: &OpPart, op: Op, order: u32) -> Option<()> {
        for (index, setting) in wanted.attributes.iter().enumerate() {
            let found = op.field_attribute(ir, index);
            let fits = match *setting {
                Setting::Is(value) => found == value,
                Setting::AtLeast(least) => found == least || flag_bits(ir, least) & !flag_bits(ir, found) == 0,
                Setting::Bound(part) => self.bind(ir, part, found.into(), order).is_some(),
                Setting::Computed(_) => false,
            };
            if !fits {
                return None;
            }
        }
        (0..)
            .zip(wanted.operands_in(order))
            .try_for_each(|(index, part)| self.bind(ir, part, op.operand(ir, index), order))
    }

    /// Finds the typing that the match has, and returns whether that names each of its types.
    fn find_types(&mut self, ir: &Ir) -> Option<bool> {
        let variant = self.variant;
        let mut found = SmallVec::<[(Class, Type); 8]>::new();
        for (part, item) in variant.parts.iter().zip(&self.items) {
            if !matches!(part.kind, PartKind::Attribute) {
                found.push((part.class, item.as_ref()?.ty(ir)));
            }
        }
        let whole = found[0].1;
        if variant.is_elementwise && whole.shaped(ir).is_some_and(|shaped| shaped.kind != ShapedKind::MemRef) {
            for (_, ty) in &mut found {
                let element = ty.element(ir);
                *ty = (whole.with_element(ir, element) == *ty).then_some(element)?;
            }
            self.shape = Some(whole);
        }
        let fits = |wanted: Type, ty: Type| wanted == ty || wanted == OTHER_TYPE && Sort::of_number(ir, ty).is_none();
        let typing = variant.typings.iter().find(|typing| found.iter().all(|&(class, ty)| fits(typing[class], ty)))?;
        self.types = Cow::Borrowed(typing);
        if !typing.contains(&OTHER_TYPE) {
            return Some(true);
        }
        let type_of = |class: Class| found.iter().find(|known| known.0 == class).map(|known| known.1);
        if variant
            .equal_classes
            .iter()
            .any(|&[first, second]| type_of(first).zip(type_of(second)).is_some_and(|(first, second)| first != second))
        {
            return None;
        }
        let types = self.types.to_mut();
        found.iter().for_each(|&(class, ty)| types[class] = ty);
        variant.leaders.iter().enumerate().for_each(|(class, &leader)| types[class] = types[leader]);
        Some(false)
    }

    fn bits(&self, ir: &Ir, part: usize) -> Option<Bits> {
        Some(number_of(ir, self.items[part]?.folded(ir).as_constant()?)?.bits)
    }

    fn compute(&self, ir: &Ir, expr: &Expr) -> Option<Bits> {
        expr.compute(&|class| Sort::of(ir, self.types[class]), &|leaf| match &leaf.kind {
            ExprKind::Part(part) => self.bits(ir, *part),
            ExprKind::Fact(fact) => {
                let items: SmallVec<[Item; 3]> =
                    fact.arguments.iter().map(|argument| self.leaf(ir, argument)).collect::<Option<_>>()?;
                Some((fact.test)(ir, &items).into())
            }
            _ => None,
        })
    }

    fn ty(&self, ir: &Ir, class: Class) -> Type {
        self.shape.map_or(self.types[class], |shape| shape.with_element(ir, self.types[class]))
    }

    fn scalar(&self, ir: &Ir, expr: &Expr) -> Option<Attribute> {
        let ty = self.types[expr.class];
        Some(Sort::of(ir, ty).constant(ir, self.compute(ir, expr)?, ty))
    }

    /// An operand that is no new op.
    fn leaf(&self, ir: &Ir, expr: &Expr) -> Option<Item> {
        if let ExprKind::Part(part) = expr.kind {
            return self.items[part];
        }
        let (scalar, ty) = (self.scalar(ir, expr)?, self.ty(ir, expr.class));
        let Some(shaped) = ty.shaped(ir) else { return Some(scalar.into()) };
        shaped.element_count().map(|_| DenseElements { ty, values: vec![scalar] }.to_attribute(ir).into())
    }

    fn signature(
        &self,
        ir: &Ir,
        definition: &'static OpDef,
        settings: &[Setting],
        operands: &[Expr],
        class: Class,
    ) -> Option<Signature> {
        let attribute = |setting: &Setting| match setting {
            Setting::Is(value) | Setting::AtLeast(value) => Some(*value),
            Setting::Bound(part) => self.items[*part]?.as_constant(),
            Setting::Computed(number) => self.scalar(ir, number),
        };
        let attributes = settings.iter().map(attribute).collect::<Option<_>>()?;
        let operands = operands.iter().map(|operand| self.ty(ir, operand.class)).collect();
        Some(Signature { definition, attributes, operands, result: self.ty(ir, class) })
    }

    /// Whether the result can be made, where loading the rule could not tell.
    fn is_valid(&self, ir: &Ir, expr: &Expr, trials: &mut Trials) -> bool {
        let ExprKind::Op(definition, settings, operands) = &expr.kind else {
            return self.leaf(ir, expr).is_some_and(|item| item.ty(ir) == self.ty(ir, expr.class));
        };
        operands.iter().all(|operand| self.is_valid(ir, operand, trials))
            && self
                .signature(ir, definition, settings, operands, expr.class)
                .is_some_and(|signature| trials.op(signature).is_ok())
    }

    fn make(&self, rewriter: &mut Rewriter<'_>, expr: &Expr) -> Option<Item> {
        let ExprKind::Op(definition, settings, operands) = &expr.kind else { return self.leaf(rewriter, expr) };
        let items = self.make_each(rewriter, operands)?;
        let op = self.signature(rewriter, definition, settings, operands, expr.class)?.build(rewriter, &items).ok()?;
        Some(op.result(rewriter, 0).into())
    }

    fn make_each(&self, rewriter: &mut Rewriter<'_>, operands: &[Expr]) -> Option<SmallVec<[Item; 3]>> {
        operands.iter().map(|operand| self.make(rewriter, operand)).collect()
    }

    /// Replaces the root. One that stays the same kind of op is edited in place, and so keeps its other attributes.
    pub(crate) fn rewrite(&self, rewriter: &mut Rewriter<'_>) -> Option<()> {
        let (root, old, result) = (rewriter.root(), self.variant.root(), &self.variant.result);
        match &result.kind {
            ExprKind::Op(definition, settings, operands)
                if *definition == old.definition && operands.len() == old.operands.len() =>
            {
                let before = rewriter.revision();
                let signature = self.signature(rewriter, definition, settings, operands, result.class)?;
                for (index, item) in self.make_each(rewriter, operands)?.into_iter().enumerate() {
                    if root.operand(rewriter, index).folded(rewriter) != item.folded(rewriter) {
                        root.set_operand(rewriter, index, item);
                    }
                }
                (0..)
                    .zip(signature.attributes)
                    .for_each(|(index, value)| root.set_field_attribute(rewriter, index, value));
                (rewriter.revision() != before).then_some(())
            }
            _ => {
                let item = self.make(rewriter, result)?;
                rewriter.replace_root(item);
                Some(())
            }
        }
    }
}

fn computes_attributes(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Op(_, settings, operands) => {
            settings.iter().any(|setting| !matches!(setting, Setting::Is(_)))
                || operands.iter().any(computes_attributes)
        }
        _ => false,
    }
}
