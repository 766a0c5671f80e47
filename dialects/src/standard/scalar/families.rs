//! Macros for the many ops that differ only in name and meaning.

/// Gives an op of one result its [`Meaning`](super::Meaning), and the folder and the terms that follow from it.
macro_rules! computes {
    ($name:ident, |$op:pat_param, $ir:pat_param| $meaning:expr) => {
        impl $crate::standard::scalar::Arithmetic for $name {
            fn meaning(&self, $ir: &Ir, _: usize) -> Option<Meaning> {
                let $op = self;
                $meaning
            }
        }

        impl irloom::rules::Meaning for $name {
            fn meaning<'t>(&self, ir: &Ir, inputs: &irloom::rules::Inputs<'t>) -> Option<irloom::rules::Computed<'t>> {
                $crate::standard::scalar::terms(ir, **self, inputs)
            }
        }

        impl Fold for $name {
            fn fold(&self, known: &Known<'_>) -> Option<Item> {
                $crate::standard::scalar::fold(known, self.meaning(known, 0)?)
            }
        }
    };
}

/// Defines ops whose operands and result have one type. They share what stands in the first parentheses: the operands,
/// their constraint, the syntax, and any further fields.
macro_rules! same_typed {
    ($shared:tt $($(#[doc = $doc:literal])* $name:ident $text:literal $options:tt => $meaning:expr;)*) => {
        $(same_typed!(@one $shared $(#[doc = $doc])* $name $text $options $meaning);)*
    };
    (
        @one ($($operand:ident),+: $constraint:ident, $syntax:literal $(, $($fields:tt)*)?)
        $(#[doc = $doc:literal])* $name:ident $text:literal [$($options:tt)*] $meaning:expr
    ) => {
        $(#[doc = $doc])*
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $text, is(Elementwise), implements(Arithmetic, Fold, irloom::rules::Meaning), same_type($($operand,)+ result), $($options)*)]
        #[syntax($syntax)]
        pub struct $name {
            $(pub $operand: Operand<$constraint>,)+
            pub result: Output<$constraint>,
            $($($fields)*)?
        }

        computes!($name, |_, _| Some($meaning));
    };
}

/// Says of each op that it is undefined for some divisors.
macro_rules! divisions {
    ($($name:ident),*) => {$(
        impl Effects for $name {
            fn effect(&self, ir: &Ir) -> irloom::interfaces::Effect {
                $crate::standard::scalar::division_effect(ir, **self)
            }
        }
    )*};
}

pub(in super::super) use {computes, divisions, same_typed};
