//! What many IRs share: the registry, the interners, source texts and the file auditor.

mod auditor;
mod dialect;
mod erased;
mod id_table;
mod interner;
mod name;
mod registry;
mod source;

use std::any::Any;
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

pub use auditor::{AuditError, FileAuditor, FoundFile};
pub use dialect::Dialect;
use erased::ErasedList;
pub(crate) use id_table::{IdTable, hash_name};
pub(crate) use interner::Interner;
pub use name::Name;
pub use registry::Registry;
pub use source::Source;

use crate::core::constant::{AssetData, AttributeData, TypeData};
use crate::core::location::LocationData;
use crate::core::{Attribute, AttributeKind};
use source::SourceData;

/// The registry of dialects and the interned names, types, attributes and locations.
///
/// A context only grows, and is `Send + Sync`. Cloning gives another handle to the same one.
/// Interned ids mean nothing in another context; [`Ir::import`](crate::Ir::import) translates them.
///
/// ```
/// use irloom::{Context, Registry};
///
/// let context = Context::new(Registry::new());
/// assert_eq!(context.name("main"), context.name("main"));
/// ```
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    /// No other context of this process has it.
    pub(crate) serial: u64,
    registry: Registry,
    auditor: FileAuditor,
    names: Interner<name::NameData>,
    sources: Interner<SourceData>,
    pub(crate) types: Interner<TypeData>,
    pub(crate) attributes: Interner<AttributeData>,
    pub(crate) locations: Interner<LocationData>,
    pub(crate) assets: Interner<AssetData>,
    call_sites: Interner<CallSite>,
    /// The dialects' rewrite rules once they are loaded, whose type only a higher floor knows.
    pub(crate) own_rules: OnceLock<Arc<dyn Any + Send + Sync>>,
}

/// A place in Rust code.
pub(crate) type CallSite = &'static std::panic::Location<'static>;

impl Context {
    /// A context in which input may name only files under its own folder.
    pub fn new(registry: Registry) -> Self {
        Self::with_search_paths(registry, [])
    }

    /// A context in which input may also name files under `search_paths`.
    pub fn with_search_paths(registry: Registry, search_paths: impl IntoIterator<Item = PathBuf>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let context = Self(Arc::new(Shared {
            serial: COUNT.fetch_add(1, Ordering::Relaxed),
            registry,
            auditor: FileAuditor::new(search_paths.into_iter().collect()),
            names: Interner::default(),
            sources: Interner::default(),
            types: Interner::default(),
            attributes: Interner::default(),
            locations: Interner::default(),
            assets: Interner::default(),
            call_sites: Interner::default(),
            own_rules: OnceLock::new(),
        }));
        Name::intern_well_known(&context);
        assert!(Attribute::untyped(&context, AttributeKind::List(&[])) == Attribute::EMPTY_LIST);
        context
    }

    /// The dialects and steps that this context knows.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// The guard on paths that input names.
    pub fn auditor(&self) -> &FileAuditor {
        &self.0.auditor
    }

    pub(crate) fn number_call_site(&self, site: CallSite) -> u32 {
        self.0.call_sites.intern(site, |&known| known == site, || site)
    }

    pub(crate) fn call_site(&self, number: u32) -> CallSite {
        self.0.call_sites.get(number)
    }

    /// Whether both are handles to one context.
    pub fn is_same(&self, other: &Context) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("registry", self.registry()).finish_non_exhaustive()
    }
}
