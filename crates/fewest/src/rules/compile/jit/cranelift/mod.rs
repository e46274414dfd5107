//! The Cranelift back end. `translator` turns the ops for one state into instructions, and each other
//! file writes the loop of one driver around them.

mod batch;
mod bfs;
mod dijkstra;
mod translator;

use std::sync::{LazyLock, Mutex};

use cranelift_codegen::ir::AbiParam;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use translator::Translator;

use super::frames::{Context, Driver, Skeleton};

/// This processor, if it can run generated code.
static TARGET: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed").ok()?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }).ok()?;
    // A frame may be larger than the guard page, so each of its pages is touched in turn.
    flags.set("enable_probestack", "true").ok()?;
    flags.set("probestack_strategy", "inline").ok()?;
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    (isa.pointer_type() == I64).then_some(isa)
});

type Entry = unsafe extern "C" fn(*mut Context, *mut u8);

/// Frees a module's code when it is dropped. The lock is never taken; it lets threads share it.
struct OwnedModule(Mutex<Option<JITModule>>);

impl Drop for OwnedModule {
    fn drop(&mut self) {
        if let Ok(Some(module)) = self.0.get_mut().map(Option::take) {
            // SAFETY: the code is reached only through the `Function` that is being dropped.
            unsafe { module.free_memory() };
        }
    }
}

pub(super) struct Function {
    entry: Entry,
    _module: OwnedModule,
}

impl Function {
    /// Returns `None` if this processor or system cannot run generated code.
    pub(super) fn compile(skeleton: &Skeleton) -> Option<Self> {
        let options =
            JITBuilder::with_isa(TARGET.clone()?, cranelift_module::default_libcall_names());
        let mut owned = OwnedModule(Some(JITModule::new(options)).into());
        let module = owned.0.get_mut().ok()?.as_mut()?;
        let mut context = module.make_context();
        let mut scratch = FunctionBuilderContext::new();
        context.func.signature.params.extend([AbiParam::new(I64); 2]);
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let mut translator = Translator::new(&mut builder, skeleton);
        match skeleton.driver {
            Driver::Batch { words, .. } => batch::write(&mut translator, words),
            Driver::Bfs { keeps_parents, has_deadline } => {
                bfs::write(&mut translator, keeps_parents, has_deadline)
            }
            Driver::Dijkstra { has_waits, has_deadline } => {
                dijkstra::write(&mut translator, has_waits, has_deadline)
            }
        }
        builder.seal_all_blocks();
        builder.finalize(module.target_config());
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: the function was made with this signature, in the platform's calling convention.
        let entry =
            unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) };
        Some(Self { entry, _module: owned })
    }

    /// # Safety
    /// `frame` must be that of the function's driver. The pointers in it and in `context` must be
    /// valid for the lengths that go with them.
    #[inline]
    pub(super) unsafe fn call<F>(&self, context: &mut Context, frame: &mut F) {
        // SAFETY: the caller vouches for both arguments, and the module keeps the code alive.
        unsafe { (self.entry)(context, std::ptr::from_mut(frame).cast()) }
    }
}
