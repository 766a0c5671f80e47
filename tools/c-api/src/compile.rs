//! Reads, writes, transforms and compiles the whole module.

use std::ffi::c_void;

use irloom::io::{Input, write_output};
use irloom::pipeline::{Pipeline, StepKind};
use irloom::prelude::*;
use irloom::syntax::ParseOptions;
use irloom_dialects::calico::x86::{Tier, emit_object};
use irloom_dialects::calico::{Module, from_llvm, to_llvm};
use rayon::ThreadPoolBuilder;

use crate::arguments::{List, Text};
use crate::module::{Handle, Outcome, Pointer, Session, empty_module};

const STACK_SIZE: usize = 16 << 20;

impl Session {
    /// The threads end with the call, so the library leaves none in its host, and needs little of its stack.
    fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T, Diagnostics> + Send) -> Outcome<T> {
        // Not `build_scoped`, which would allocate a handle for the host's thread that is never freed.
        let mut threads = Vec::new();
        let pool = ThreadPoolBuilder::new().num_threads(self.threads).spawn_handler(|thread| {
            threads.push(std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| thread.run())?);
            Ok(())
        });
        let outcome = pool.build().map(|pool| pool.install(work));
        for thread in threads {
            let _ = thread.join();
        }
        Ok(outcome.map_err(|fault| format!("cannot start a thread: {fault}"))??)
    }

    fn read(&mut self, read: impl FnOnce(&Context) -> Result<Ir, Diagnostics> + Send) -> Outcome<bool> {
        let context = self.ir.context();
        let ir = self.on_threads(|| read(context).and_then(|ir| ir.verify().map(|()| ir)))?;
        ensure!(ir.root().is::<Module>(&ir), "the text is not a `calico.module`");
        self.replace(ir);
        Ok(true)
    }
}

fn tier(number: i32) -> Outcome<Tier> {
    Ok(*[Tier::Fast, Tier::Optimized].get(number as usize).ok_or_else(|| format!("there is no tier {number}"))?)
}

exports! {
    fn calico_set_threads(m, count: u32) -> bool {
        m.threads = count as usize;
        Ok(true)
    }
    fn calico_parse(m, text: List<u8>, length: usize) -> bool {
        let input = Input::from_bytes("<text>", text.get(length)?);
        m.read(|context| Ir::parse_unverified(context, &input.into_text(context)?, &ParseOptions::new()))
    }
    fn calico_parse_llvm(m, text: List<u8>, length: usize) -> bool {
        let input = Input::from_bytes("<text>", text.get(length)?);
        m.read(|context| Ok(from_llvm(context, input)?))
    }
    fn calico_print(m) -> Pointer {
        let ir = &m.ir;
        m.lend(m.on_threads(|| Ok(ir.to_string()))?)
    }
    fn calico_print_llvm(m) -> Pointer {
        let ir = &m.ir;
        m.lend(m.on_threads(|| ir.verify().and_then(|()| Ok(to_llvm(ir)?)))?)
    }
    fn calico_verify(m) -> bool {
        let ir = &m.ir;
        m.on_threads(|| ir.verify().map(|()| true))
    }
    fn calico_run_passes(m, passes: Text) -> bool {
        let (context, passes) = (m.ir.context().clone(), passes.get()?);
        let plan = || -> Result<Pipeline<'_>, Diagnostics> {
            let mut pipeline = Pipeline::new(&context);
            for name in passes.split([',', ' ']).filter(|name| !name.is_empty()) {
                pipeline.add(name)?;
            }
            if let Some(step) = pipeline.steps().find(|step| step.kind() != StepKind::Pass) {
                return Err(format!("`{}` is not a pass", step.name()).into());
            }
            Ok(pipeline)
        };
        let ir = &m.ir;
        m.on_threads(|| plan().and_then(|_| ir.verify()))?;
        let ir = m.replace(empty_module(&context));
        m.ir = m.on_threads(|| plan()?.run_on(ir).result)?;
        Ok(true)
    }
    fn calico_write_object(m, number: i32, path: Text) -> bool {
        let (ir, tier, path) = (&m.ir, tier(number)?, path.get()?);
        m.on_threads(|| {
            let object = emit_object(ir, tier)?;
            Ok(write_output(path, |sink| sink.write_all(&object))?)
        })?;
        Ok(true)
    }

    fn calico_jit_define(m, name: Text, address: *const c_void) -> bool {
        let name = name.get()?;
        m.host = std::mem::take(&mut m.host).symbol(name, address);
        Ok(true)
    }
    fn calico_jit_perf_map(m, is_wanted: bool) -> bool {
        m.host = std::mem::take(&mut m.host).perf_map(is_wanted);
        Ok(true)
    }
    fn calico_jit(m, number: i32) -> bool {
        let (ir, builder) = (&m.ir, m.host.clone().tier(tier(number)?));
        let jit = m.on_threads(|| builder.compile(ir))?;
        // SAFETY: the header says that this call runs them.
        unsafe { jit.run_constructors() };
        m.jits.push(jit);
        Ok(true)
    }
    fn calico_jit_function(m, name: Text, signature: Handle) -> Pointer {
        let jit = m.jits.last().ok_or("nothing is compiled; call `calico_jit`")?;
        Ok(Pointer(jit.function_address(name.get()?, m.ty(signature)?)?))
    }
    fn calico_jit_symbol(m, name: Text, size: Option<&mut usize>) -> Pointer {
        let bytes = m.jits.last().ok_or("nothing is compiled; call `calico_jit`")?.symbol(name.get()?)?;
        if let Some(size) = size {
            *size = bytes.len();
        }
        Ok(Pointer(bytes.cast()))
    }
}
