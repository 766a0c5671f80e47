//! Rust's function types as calico signatures, and the calls themselves.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use irloom::{Context, DialectType, Type};

use super::startup::Startup;
use crate::calico::ir::{FunctionType, Ptr};

mod sealed {
    pub trait Sealed {}
}

/// A Rust type that is passed like a calico type: an integer, `bool`, float or raw pointer.
pub trait Scalar: sealed::Sealed {
    /// That type.
    fn ty(context: &Context) -> Type;
}

/// A [`Scalar`], or `()` for no result.
pub trait Returned: sealed::Sealed {
    /// Its calico type.
    fn result(context: &Context) -> Option<Type>;
}

/// An `extern "C" fn` of up to twelve [`Scalar`]s.
pub trait Signature: Copy + sealed::Sealed {
    /// The same in calico.
    fn function_type(context: &Context) -> FunctionType;

    /// The function's address.
    fn address(self) -> usize;
}

macro_rules! scalars {
    ($($rust:ty => $ty:expr),*) => {$(
        impl sealed::Sealed for $rust {}

        impl Scalar for $rust {
            fn ty(_: &Context) -> Type {
                $ty
            }
        }
    )*};
}

scalars! {
    bool => Type::I1, i8 => Type::I8, u8 => Type::I8, i16 => Type::I16, u16 => Type::I16, i32 => Type::I32,
    u32 => Type::I32, i64 => Type::I64, u64 => Type::I64, isize => Type::I64, usize => Type::I64,
    i128 => Type::int(128), u128 => Type::int(128), f32 => Type::F32, f64 => Type::F64
}

impl<T> sealed::Sealed for *const T {}
impl<T> sealed::Sealed for *mut T {}
impl sealed::Sealed for () {}

impl<T> Scalar for *const T {
    fn ty(context: &Context) -> Type {
        Ptr.intern(context)
    }
}

impl<T> Scalar for *mut T {
    fn ty(context: &Context) -> Type {
        Ptr.intern(context)
    }
}

impl<T: Scalar> Returned for T {
    fn result(context: &Context) -> Option<Type> {
        Some(T::ty(context))
    }
}

impl Returned for () {
    fn result(_: &Context) -> Option<Type> {
        None
    }
}

/// A compiled function of type `F`, which cannot outlive its [`Jit`](super::Jit).
#[derive(Clone, Copy, Debug)]
pub struct Function<'jit, F> {
    pub(super) address: usize,
    pub(super) startup: &'jit Startup,
    pub(super) signature: PhantomData<F>,
}

macro_rules! signatures {
    () => { signatures!(@one); };
    ($first:ident $First:ident $($name:ident $Type:ident)*) => {
        signatures!(@one $first $First $($name $Type)*);
        signatures!($($name $Type)*);
    };
    (@one $($name:ident $Type:ident)*) => {
        impl<R: Returned, $($Type: Scalar),*> sealed::Sealed for extern "C" fn($($Type),*) -> R {}

        impl<R: Returned, $($Type: Scalar),*> Signature for extern "C" fn($($Type),*) -> R {
            fn function_type(context: &Context) -> FunctionType {
                FunctionType::new([$($Type::ty(context)),*], R::result(context))
            }

            fn address(self) -> usize {
                self as usize
            }
        }

        impl<R: Returned, $($Type: Scalar),*> Function<'_, extern "C" fn($($Type),*) -> R> {
            /// Calls it. The first call into a module runs its constructors.
            ///
            /// # Safety
            /// The module's code can do whatever C can. It must be sound for these arguments.
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(self, $($name: $Type),*) -> R {
                // SAFETY: the caller's promise.
                unsafe { self.startup.run(&mut [std::ptr::null_mut()]) };
                // SAFETY: the signature was checked, and the code lives as long as the borrow of its `Jit`.
                let function = unsafe { std::mem::transmute::<usize, extern "C" fn($($Type),*) -> R>(self.address) };
                function($($name),*)
            }
        }
    };
}

signatures!(a A b B c C d D e E f F g G h H i I j J k K l L);

/// Runs the constructors, and then a function that takes some of `main`'s parameters. Gives the register with its result.
pub(super) fn start_program(address: usize, startup: &Startup, arguments: &mut [*mut u8], returns_float: bool) -> u64 {
    // SAFETY: the user asked for this program to be run.
    unsafe {
        startup.run(arguments);
        super::system::call_entry(address, arguments, returns_float)
    }
}
