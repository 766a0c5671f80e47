//! calico as a C library. `include/calico.h` documents each function, and what its pointers must be.

#![allow(unsafe_code)]

/// Defines C functions that take the module first. A body that fails or panics leaves a message in the module,
/// and gives zero.
macro_rules! exports {
    ($(fn $name:ident($module:ident $(, $parameter:ident: $ty:ty)*) -> $result:ty $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(module: Option<&mut $crate::module::Session> $(, $parameter: $ty)*) -> $result {
            $crate::module::guard(module, |$module| $body)
        }
    )*};
}

mod arguments;
mod compile;
mod constants;
mod inspect;
mod instructions;
mod module;
mod symbols;

#[unsafe(no_mangle)]
extern "C" fn calico_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

// The unwinder is linked in, so that the shared library needs no `libgcc_s`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}
