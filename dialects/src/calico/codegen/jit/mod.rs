//! Compiles a module into this process's memory.

mod load;
mod signature;
mod startup;
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), path = "unsupported.rs")]
mod system;

use std::ffi::{OsString, c_void};
use std::marker::PhantomData;

use hashbrown::HashMap;
use irloom::{Context, Diagnostic, Diagnostics, DialectType, Ir, Location, Type, did_you_mean};
pub use signature::{Function, Returned, Scalar, Signature};

use self::load::Loaded;
use self::startup::Startup;
use super::program::{DebugInfo, Destination, Options, Tier};
use super::{debug, object, targets};
use crate::calico::ir::{Alias, Func, FunctionType, PassingMode, Ptr};

/// How to compile a module, and what the host offers it.
#[derive(Clone, Debug, Default)]
pub struct JitBuilder {
    pub(super) options: Options,
    names_for_perf: bool,
    addresses: HashMap<Vec<u8>, usize>,
    signatures: HashMap<Vec<u8>, fn(&Context) -> FunctionType>,
}

impl JitBuilder {
    /// Chooses the tier.
    #[must_use]
    pub fn tier(mut self, tier: Tier) -> Self {
        self.options.tier = tier;
        self
    }

    /// Chooses which functions a debugger can follow line by line.
    #[must_use]
    pub fn debug_info(mut self, debug_info: DebugInfo) -> Self {
        self.options.debug_info = debug_info;
        self
    }

    /// Whether to list the functions in `/tmp/perf-PID.map`, from which `perf` takes their names.
    #[must_use]
    pub fn perf_map(self, names_for_perf: bool) -> Self {
        Self { names_for_perf, ..self }
    }

    /// Offers a function. The module's declaration of it must have the same signature.
    #[must_use]
    pub fn function<F: Signature>(self, name: &str, function: F) -> Self {
        let mut builder = self.symbol(name, function.address() as *const c_void);
        builder.signatures.insert(name.into(), F::function_type);
        builder
    }

    /// Offers a function or variable by its address, unchecked.
    #[must_use]
    pub fn symbol(mut self, name: &str, address: *const c_void) -> Self {
        self.signatures.remove(name.as_bytes());
        self.addresses.insert(name.into(), address as usize);
        self
    }

    /// Verifies and compiles a `calico.module`. What it uses without defining comes from the host, or else
    /// from the C library; if neither has it, that is an error.
    pub fn compile(&self, ir: &Ir) -> Result<Jit, Diagnostics> {
        ir.verify()?;
        self.compile_verified(ir)
    }

    fn compile_verified(&self, ir: &Ir) -> Result<Jit, Diagnostics> {
        system::check_platform()?;
        if let Some(module) = ir.root().cast(ir) {
            system::check_allocator(ir, module)?;
        }
        let mut program = targets::compile(ir, Destination::Memory, self.options)?;
        let Loaded { pages, symbols: addresses, sections, constructors, destructors } =
            load::load(ir, &program, &self.addresses)?;
        let unwind = debug::unwind_table(&mut program)?.resolve(&sections);
        let description = object::describe_loaded(ir, &program, &sections, &unwind)?;
        if self.names_for_perf {
            let name = |symbol: u32| &program.symbols.list[symbol as usize].name[..];
            system::name_for_perf(
                program
                    .functions
                    .iter()
                    .map(|own| (addresses[own.symbol as usize], own.definition.size, name(own.symbol))),
            )?;
        }
        let mut exports = HashMap::new();
        for ((symbol, definition), address) in program.symbols.list.into_iter().zip(program.definitions).zip(addresses)
        {
            let Some(op) = symbol.op.filter(|_| !symbol.is_thread_local) else { continue };
            let target = op.cast::<Alias>(ir).and_then(|alias| alias.resolve(ir)).filter(|&(_, offset)| offset == 0);
            let function = target.map_or(op, |(target, _)| target).cast::<Func>(ir);
            let export = Export {
                address,
                size: definition.map_or(0, |definition| definition.size as usize),
                signature: function.map(|function| function.signature.get(ir)),
                copies_arguments: function
                    .is_some_and(|function| function.passing.get(ir).iter().any(|own| own.mode == PassingMode::Byval)),
                location: op.location(ir),
            };
            if definition.is_some() {
                exports.insert(symbol.name, export);
            } else if let Some(offered) = self.signatures.get(&symbol.name) {
                export.check_for_rust(ir, &String::from_utf8_lossy(&symbol.name), offered(ir))?;
            }
        }
        let startup = Startup::new(constructors, destructors, pages.address());
        Ok(Jit {
            context: ir.context().clone(),
            exports,
            startup,
            _announcement: system::Announcement::new(unwind, description),
            _pages: pages,
        })
    }
}

#[derive(Debug)]
struct Export {
    address: usize,
    size: usize,
    signature: Option<Type>,
    copies_arguments: bool,
    location: Location,
}

impl Export {
    fn check_for_rust(&self, context: &Context, name: &str, wanted: FunctionType) -> Result<(), Diagnostic> {
        if self.copies_arguments {
            let fault = format!("`@{name}` has a `byval` parameter, which is no plain pointer");
            return Err(Diagnostic::error(self.location, fault));
        }
        self.check(context, name, wanted.intern(context))
    }

    fn check(&self, context: &Context, name: &str, wanted: Type) -> Result<(), Diagnostic> {
        let fault = match self.signature {
            None => format!("`@{name}` is not a function"),
            Some(own) if own != wanted => {
                format!("`@{name}` is `{}`, not `{}`", own.display(context), wanted.display(context))
            }
            Some(_) => return Ok(()),
        };
        Err(Diagnostic::error(self.location, fault))
    }
}

/// A compiled module. Its memory is never writable and executable at once. On drop, the handlers that it gave
/// to `atexit` and its destructors run, and the memory is given back.
///
/// ```
/// use irloom::{Context, Ir};
/// use irloom_dialects::calico::x86::Jit;
///
/// let text = "calico.module {
///   calico.func @add(%x: i32, %y: i32) -> i32 {
///     %sum = calico.add %x, %y : i32
///     calico.ret %sum : i32
///   }
/// }";
/// let ir = Ir::parse(&Context::new(irloom_dialects::registry()), text)?;
/// # if cfg!(all(target_arch = "x86_64", target_os = "linux")) {
/// let jit = Jit::builder().compile(&ir)?;
/// let add = jit.function::<extern "C" fn(i32, i32) -> i32>("add")?;
/// // SAFETY: it only adds.
/// assert_eq!(unsafe { add.call(10, 20) }, 30);
/// # }
/// # Ok::<(), irloom::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct Jit {
    context: Context,
    exports: HashMap<Vec<u8>, Export>,
    startup: Startup,
    /// Held so that the unwinder and a debugger know the code.
    _announcement: system::Announcement,
    /// Held so that the code stays mapped.
    _pages: system::Pages,
}

impl Jit {
    /// Starts with the optimised tier and no host functions.
    pub fn builder() -> JitBuilder {
        JitBuilder::default()
    }

    fn export(&self, name: &str) -> Result<&Export, Diagnostic> {
        self.exports.get(name.as_bytes()).ok_or_else(|| {
            let fault = Diagnostic::from(format!("the module does not define `@{name}`"));
            let mut names: Vec<&str> = self.exports.keys().filter_map(|name| str::from_utf8(name).ok()).collect();
            names.sort_unstable();
            did_you_mean(name, names)
                .into_iter()
                .fold(fault, |fault, near| fault.with_help(format!("did you mean `@{near}`?")))
        })
    }

    /// A function that the module defines, if its signature is `F`.
    pub fn function<F: Signature>(&self, name: &str) -> Result<Function<'_, F>, Diagnostic> {
        let export = self.export(name)?;
        export.check_for_rust(&self.context, name, F::function_type(&self.context))?;
        Ok(Function { address: export.address, startup: &self.startup, signature: PhantomData })
    }

    /// Runs the module's constructors, unless they have run. Only code that is reached by its address needs this first.
    ///
    /// # Safety
    /// They can do whatever C can.
    #[allow(unsafe_code)]
    pub unsafe fn run_constructors(&self) {
        // SAFETY: the caller's promise.
        unsafe { self.startup.run(&mut [std::ptr::null_mut()]) }
    }

    /// The address of a function that the module defines, if it has this [`FunctionType`].
    pub fn function_address(&self, name: &str, signature: Type) -> Result<*const c_void, Diagnostic> {
        let export = self.export(name)?;
        export.check(&self.context, name, signature).map(|()| export.address as *const c_void)
    }

    /// The address and size of a function or global that the module defines. It is valid until the drop.
    pub fn symbol(&self, name: &str) -> Result<*mut [u8], Diagnostic> {
        self.export(name).map(|export| std::ptr::slice_from_raw_parts_mut(export.address as *mut u8, export.size))
    }
}

/// Runs `entry` as a C program's `main`, and gives its exit status: what it returns, unless that is printed.
pub(super) fn run(
    ir: &Ir,
    builder: &JitBuilder,
    entry: &str,
    prints_result: bool,
    arguments: &[OsString],
) -> Result<i32, Diagnostics> {
    let jit = builder.compile_verified(ir)?;
    let export = jit.export(entry)?;
    let pointer = Ptr.intern(ir);
    let suits = |own: &&FunctionType| {
        [Type::I32, pointer, pointer].starts_with(&own.parameters)
            && !export.copies_arguments
            && own.result.is_none_or(|result| {
                result.int_width().is_some_and(|width| width <= 64) || prints_result && result.is_float()
            })
    };
    let Some(signature) = export.signature.and_then(|signature| signature.get::<FunctionType>(ir)).filter(suits) else {
        let fault = format!(
            "`@{entry}` must be a function that takes nothing or `main`'s parameters, and returns an integer or nothing"
        );
        return Err(Diagnostic::error(export.location, fault)
            .with_help("with --print-result, it may return an `f32` or `f64`")
            .into());
    };
    let status_bits = signature.result.and_then(Type::int_width).unwrap_or(0).min(32);
    let texts = std::iter::once(entry.as_bytes()).chain(arguments.iter().map(|argument| argument.as_encoded_bytes()));
    let mut texts: Vec<Vec<u8>> = texts.map(|text| [text, b"\0"].concat()).collect();
    let mut pointers: Vec<*mut u8> = texts.iter_mut().map(Vec::as_mut_ptr).chain([std::ptr::null_mut()]).collect();
    let address = export.address;
    Ok(system::run_program(|| {
        let returns_float = signature.result.is_some_and(Type::is_float);
        let bits = signature::start_program(address, &jit.startup, &mut pointers, returns_float);
        if let Some(ty) = signature.result.filter(|_| prints_result) {
            system::print_result(bits, ty);
            return 0;
        }
        (bits & ((1 << status_bits) - 1)) as i32
    })?)
}
