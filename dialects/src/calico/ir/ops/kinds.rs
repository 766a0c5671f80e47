//! Enums that name one of a family of ops.

/// Defines such an enum, from each op's doc, type and name.
macro_rules! op_kinds {
    ($(#[$kind_doc:meta])* $kind:ident: $($(#[$doc:meta])* $op:ident $name:literal)*) => {
        $(#[$kind_doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $kind {
            $($(#[$doc])* $op,)*
        }

        impl $kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$op),*];

            /// Its name without `calico.`, which is also LLVM's.
            #[inline]
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$op => &$name["calico.".len()..],)*
                }
            }

            /// The kind that has this [name](Self::name).
            #[inline]
            pub fn named(name: &str) -> Option<Self> {
                $(if name == Self::$op.name() {
                    return Some(Self::$op);
                })*
                None
            }
        }
    };
}

pub(super) use op_kinds;
